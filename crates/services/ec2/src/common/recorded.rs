//! Shapes as values of a recording.

use mocklord_wire::error::{Error, Result};
use mocklord_wire::model::{Decode, Encode, Typed, json};

/// A shape that a handler takes from the catalog. A recording keeps it as JSON.
pub struct Recorded<T>(pub T);

impl<T: Encode> std::fmt::Display for Recorded<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        json::to_value(&self.0, json::Style::Plain).fmt(f)
    }
}

impl<T: Typed + Decode> std::str::FromStr for Recorded<T> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        json::decode(&serde_json::from_str(text).map_err(|error| Error::internal(error.to_string()))?).map(Self)
    }
}
