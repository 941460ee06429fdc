//! Lengths of time and numbers of reads, as users write them.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use mocklord_core::store::Delay;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value as Json;

/// Each unit with its milliseconds, the longest first.
const UNITS: [(&str, u64); 5] = [("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1_000), ("ms", 1)];
const MOST_DIGITS: usize = 9;

/// A length of time: a whole number with a unit, or without one for seconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span(pub Duration);

/// How long a transition lasts: a [`Span`], or a number of reads such as `3reads`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Wait(pub Delay);

/// A number, and the word that follows it.
fn split(text: &str) -> Option<(u32, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let (number, unit) = text.split_at(digits);
    number.parse().ok().filter(|_| digits <= MOST_DIGITS).map(|number| (number, unit))
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let millis = split(text).and_then(|(number, unit)| {
            let unit = if unit.is_empty() { "s" } else { unit };
            UNITS.iter().find(|(name, _)| *name == unit).map(|(_, millis)| u64::from(number) * millis)
        });
        let millis =
            millis.ok_or_else(|| format!("'{text}' is not a length of time such as 200ms, 30s, 5m, 2h or 7d"))?;
        Ok(Self(Duration::from_millis(millis)))
    }
}

impl FromStr for Wait {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match split(text) {
            Some((count, "read" | "reads")) => Ok(Self(Delay::Reads(count))),
            _ => text.parse().map(|Span(time)| Self(Delay::Time(time))).map_err(|why| format!("{why}, or 3reads")),
        }
    }
}

/// In the longest unit that loses nothing.
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let millis = self.0.as_millis();
        let unit = UNITS.into_iter().find(|&(_, length)| millis > 0 && millis.is_multiple_of(length.into()));
        let (name, length) = unit.unwrap_or(("s", 1_000));
        write!(f, "{}{name}", millis / u128::from(length))
    }
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Delay::Time(time) => Span(time).fmt(f),
            Delay::Reads(count) => write!(f, "{count}reads"),
        }
    }
}

/// Has a type travel in JSON as its text, or as a number of seconds.
macro_rules! as_text {
    ($type:ident, $units:literal) => {
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let parsed = match Json::deserialize(deserializer)? {
                    Json::String(text) => text.parse(),
                    other => other.to_string().parse(),
                };
                parsed.map_err(de::Error::custom)
            }
        }

        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({"anyOf": [
                    {"type": "string", "pattern": format!("^[0-9]{{1,{MOST_DIGITS}}}({})?$", $units), "examples": ["30s"]},
                    {"type": "integer", "minimum": 0, "maximum": 999_999_999, "description": "Seconds."},
                ]})
            }
        }
    };
}

as_text!(Span, "ms|s|m|h|d");
as_text!(Wait, "ms|s|m|h|d|read|reads");
