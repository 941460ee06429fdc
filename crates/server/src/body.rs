//! The bodies of the server's own routes, which are JSON objects.

use std::fmt::Display;

use mocklord_engine::text;
use mocklord_wire::error::{About, Error, Result};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::code;

pub type Members = serde_json::Map<String, Json>;

pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let mut members: Members = serde_json::from_str(&text::decode(body).map_err(invalid)?).map_err(invalid)?;
    members.values_mut().for_each(make_integers);
    typed(&members).map_err(invalid)
}

/// The members as a `T`, or which of them is wrong and why.
pub fn typed<T: DeserializeOwned>(members: &Members) -> Result<T, String> {
    serde_path_to_error::deserialize(members).map_err(|error| error.to_string())
}

fn invalid(why: impl Display) -> Error {
    Error::new(code::INVALID_REQUEST, &[About::Request], format!("The body is not valid: {why}"))
}

/// To JSON Schema, `7.0` is an integer too.
fn make_integers(value: &mut Json) {
    match value {
        Json::Array(items) => items.iter_mut().for_each(make_integers),
        Json::Object(members) => members.values_mut().for_each(make_integers),
        Json::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|it| it.fract() == 0.0 && (0.0..u64::MAX as f64).contains(it));
            if let Some(whole) = whole {
                *number = (whole as u64).into();
            }
        }
        _ => {}
    }
}
