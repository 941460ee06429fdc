//! The ways in which a request can fail to fit its shape.

use super::{Member, Type};
use crate::about::About;

/// A fault of form. Each service has its own error code for each of these.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Malformed(String),
    /// It is over a limit of Mocklord's own.
    #[error("{0}")]
    OverLimit(Box<Self>),
    #[error("The request must contain the parameter {0}")]
    Missing(&'static str),
    #[error("The parameter {0} is not recognized")]
    Unknown(String),
    #[error("Value ({value}) for parameter {parameter} is invalid. Expected {expected}.")]
    Invalid { parameter: String, value: String, expected: String },
}

impl Fault {
    /// How much of an offending value a message repeats.
    const QUOTED_CHARS: usize = 200;

    pub fn invalid(member: &Member, parameter: &str, value: &str, expected: impl Into<String>) -> Self {
        let value = if member.is_sensitive { "hidden" } else { value };
        let value = value.chars().take(Self::QUOTED_CHARS).collect();
        Self::Invalid { parameter: parameter.to_owned(), value, expected: expected.into() }
    }

    pub fn about(&self) -> Vec<About> {
        match self {
            Self::Malformed(_) | Self::Unknown(_) => vec![About::Request],
            Self::OverLimit(_) => vec![About::OwnLimit],
            Self::Missing(name) => vec![About::parameter(name)],
            Self::Invalid { parameter, value, .. } => vec![About::parameter(parameter), About::value(value)],
        }
    }

    pub fn mistyped(member: &Member, parameter: &str, value: &str, ty: Type) -> Self {
        Self::invalid(member, parameter, value, ty.noun())
    }
}
