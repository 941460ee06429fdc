//! Quantities such as `10GiB`, and versions.

use semver::Version;

use super::numbers::multiply;
use super::{Builtin, Call, Outcome, builtin};
use crate::error::Fault;
use crate::value::Number;

pub const ALL: &[Builtin] = &[
    builtin("units.parse", 1, parse),
    builtin("units.parse_bytes", 1, parse_bytes),
    builtin("semver.compare", 2, |call| Ok((version(call, 0)?.cmp_precedence(&version(call, 1)?) as i128).into())),
    builtin("semver.is_valid", 1, |call| Ok(version(call, 0).is_ok().into())),
];

const NO_QUANTITY: Fault = Fault::Unfit { index: 0, wanted: "a quantity such as 10Gi" };

fn version(call: &Call, index: u8) -> Outcome<Version> {
    call.operand(index, "a version such as 1.2.3", |value| {
        let text = value.as_str()?;
        text.strip_prefix('v').unwrap_or(text).parse().ok()
    })
}

fn parse(call: &Call) -> Outcome {
    let (amount, unit) = quantity(call)?;
    Ok(match unit.as_str() {
        "m" => Number::of_float(amount.as_float() / 1000.0)?,
        unit => scaled(amount, &unit.to_lowercase())?,
    }
    .into())
}

fn parse_bytes(call: &Call) -> Outcome {
    let (amount, unit) = quantity(call)?;
    let unit = unit.to_lowercase();
    Ok(match scaled(amount, unit.strip_suffix('b').filter(|prefix| !prefix.is_empty()).unwrap_or(&unit))? {
        Number::Float(float) => Number::of_float(float.trunc())?,
        whole => whole,
    }
    .into())
}

/// The amount and the unit.
fn quantity(call: &Call) -> Outcome<(Number, String)> {
    let text = call.text(0)?.replace('"', "");
    let (amount, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    Ok((Number::parse(amount).ok_or(NO_QUANTITY)??, unit.into()))
}

/// By a prefix such as `k` or `gi`.
fn scaled(amount: Number, prefix: &str) -> Outcome<Number> {
    let binary = prefix.strip_suffix('i').filter(|letter| !letter.is_empty());
    let (letter, base) = binary.map_or((prefix, 1000_i128), |letter| (letter, 1024));
    let power = ["", "k", "m", "g", "t", "p", "e"].iter().position(|it| *it == letter).ok_or(NO_QUANTITY)?;
    multiply(amount, Number::Integer(base.pow(power as u32)))
}
