//! Why a policy cannot be used, or an expression has no value.

use std::fmt;
use std::sync::Arc;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone)]
pub struct Place {
    pub file: Arc<str>,
    pub line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{}{message}", .place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default())]
pub struct Error {
    place: Option<Box<Place>>,
    message: Box<str>,
}

impl Error {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { place: None, message: message.to_string().into() }
    }

    pub(crate) fn at(place: &Place, message: impl fmt::Display) -> Self {
        Self::new(message).within(place)
    }

    /// An error without a place gets this one.
    pub(crate) fn within(self, place: &Place) -> Self {
        Self { place: self.place.or_else(|| Some(place.clone().into())), ..self }
    }
}

/// Why there is no value. `?` turns an error into `Failed`, so nothing is undefined unless the code says that it is.
#[derive(Debug)]
pub enum Fault {
    /// OPA has no value here either.
    Undefined,
    /// The operand at this index is not what a built-in function wants. That is undefined if it came from the input,
    /// and a mistake if the policy spells it out.
    Unfit {
        index: u8,
        wanted: &'static str,
    },
    Failed(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub trait OrUndefined<T> {
    /// None if it is undefined.
    fn defined(self) -> Result<Option<T>>;
}

impl<T> OrUndefined<T> for Result<T, Fault> {
    fn defined(self) -> Result<Option<T>> {
        match self {
            Ok(value) => Ok(Some(value)),
            Err(Fault::Undefined | Fault::Unfit { .. }) => Ok(None),
            Err(Fault::Failed(error)) => Err(error),
        }
    }
}
