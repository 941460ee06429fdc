//! Values to and from JSON and YAML.

use std::collections::BTreeMap;
use std::{fmt, io};

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, Serialize, Serializer};
use serde_json::ser::PrettyFormatter;
use serde_saphyr::granit_parser::ErrorKind;
use serde_saphyr::{DuplicateKeyPolicy, ExternalMessageSource};

use super::{Number, Plain, Value};
use crate::budget::{MIB, Text, ensure_length, too_long};
use crate::error::{Error, Result};

/// How many of a YAML parser's events aliases may stand for.
const MOST_ALIASED: usize = 200_000;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{0}")]
    Malformed(String),
    /// It may well be valid.
    #[error("{0}")]
    OverLimit(String),
}

/// How JSON is laid out.
pub enum Layout<'a> {
    Compact,
    Indented(&'a str),
}

impl Value {
    pub fn from_json(text: &str) -> Result<Self, ReadError> {
        serde_json::from_str(text).map_err(|error| match serde_json::from_str::<de::IgnoredAny>(text) {
            Ok(_) => ReadError::OverLimit(error.to_string()),
            Err(_) => ReadError::Malformed(error.to_string()),
        })
    }

    /// The first document, in which `yes` is true and `010` is 8, as they are for OPA.
    pub fn from_yaml(text: &str) -> Result<Self, ReadError> {
        let options = serde_saphyr::options! {
            budget: serde_saphyr::budget! {
                enforce_alias_anchor_ratio: false,
                max_recorded_anchor_events: MOST_ALIASED,
                max_total_scalar_bytes: 32 * MIB,
            },
            alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MOST_ALIASED },
            duplicate_keys: DuplicateKeyPolicy::LastWins,
            legacy_octal_numbers: true,
            skip_null_documents: false,
            with_snippet: false,
        };
        // What is wrong at the end of the first document only shows when the next is asked for.
        let documents: Result<Vec<Self>, _> = serde_saphyr::iter_from_str_with_options(text, options).take(2).collect();
        documents.map(|documents| documents.into_iter().next().unwrap_or(Self::Null)).map_err(|error| {
            if is_malformed(&error) {
                ReadError::Malformed(error.to_string())
            } else {
                ReadError::OverLimit(error.to_string())
            }
        })
    }

    pub fn to_json(&self, layout: Layout) -> Result<String> {
        let mut bytes = Bytes(Vec::new());
        let written = match layout {
            Layout::Compact => serde_json::to_writer(&mut bytes, self),
            Layout::Indented(indent) => {
                let formatter = PrettyFormatter::with_indent(indent.as_bytes());
                self.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter))
            }
        };
        written.map_err(Error::new)?;
        String::from_utf8(bytes.0).map_err(Error::new)
    }

    pub fn to_yaml(&self) -> Result<Text> {
        let mut text = Text::default();
        serde_saphyr::to_fmt_writer(&mut text, self).map_err(|_| too_long())?;
        Ok(text)
    }
}

fn is_malformed(error: &serde_saphyr::Error) -> bool {
    match error {
        serde_saphyr::Error::ExternalMessage { source, .. } => {
            matches!(&**source, ExternalMessageSource::Parser(scan) if *scan.kind() != ErrorKind::RecursionLimitExceeded)
        }
        serde_saphyr::Error::UnknownAnchor { .. } | serde_saphyr::Error::MergeValueNotMapOrSeqOfMaps { .. } => true,
        _ => false,
    }
}

/// Takes no more than a string may have.
struct Bytes(Vec<u8>);

impl io::Write for Bytes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        ensure_length(self.0.len() + bytes.len()).map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A set is written as an array, and a key that is no string as its JSON.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(holds) => serializer.serialize_bool(*holds),
            Self::Number(Number::Integer(integer)) => serializer.serialize_i128(*integer),
            Self::Number(Number::Float(float)) => serializer.serialize_f64(*float),
            Self::String(text) => serializer.serialize_str(text),
            Self::Array(items) | Self::Set(items) => serializer.collect_seq(items.iter()),
            Self::Object(members) => {
                let name = |key: &Self| key.as_str().map_or_else(|| key.to_json(Layout::Compact), Text::of);
                let named = members.iter().map(|(key, value)| Ok((name(key)?, value)));
                let named: BTreeMap<_, _> = named.collect::<Result<_>>().map_err(ser::Error::custom)?;
                serializer.collect_map(named)
            }
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("what JSON can hold")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, holds: bool) -> Result<Value, E> {
        Ok(holds.into())
    }

    fn visit_i64<E>(self, integer: i64) -> Result<Value, E> {
        Ok(i128::from(integer).into())
    }

    fn visit_u64<E>(self, integer: u64) -> Result<Value, E> {
        Ok(i128::from(integer).into())
    }

    fn visit_f64<E: de::Error>(self, float: f64) -> Result<Value, E> {
        if float.is_finite() { Ok(Number::Float(float).into()) } else { Err(E::custom(Number::too_large())) }
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element::<Value>()? {
            items.push(item);
        }
        Ok(Value::array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = access.next_entry::<Value, Value>()? {
            let name = if key.as_str().is_some() { key } else { Plain(&key).to_string().into() };
            members.push((name, value));
        }
        Ok(Value::object(members))
    }
}
