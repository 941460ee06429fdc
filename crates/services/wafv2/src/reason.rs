//! The reasons that WAF gives for an invalid parameter.

use std::fmt::Display;

use mocklord_core::prelude::*;

use super::code;

#[derive(Debug, Clone, Copy)]
pub enum Reason {
    Arn,
    BelowMinimum,
    Duplicate,
    Format,
    Nested,
    NotExactlyOne,
    OverCapacity,
    Reference,
    Required,
    Scope,
}

impl Reason {
    fn text(self) -> &'static str {
        match self {
            Self::Arn => "The ARN isn't valid.",
            Self::BelowMinimum => "You haven't met a minimum requirement for a threshold setting.",
            Self::Duplicate => "You have duplicated some of the information in the parameter.",
            Self::Format => "The parameter contains formatting that is not valid.",
            Self::Nested => "You have nested a statement that cannot be nested.",
            Self::NotExactlyOne => "You have used none or multiple values for a field that requires exactly one value.",
            Self::OverCapacity => "You exceeded the capacity limit for a rule group or web ACL.",
            Self::Reference => "A reference in your rule statement is not valid.",
            Self::Required => "A required field is missing from the parameter.",
            Self::Scope => "The scope is not valid.",
        }
    }

    /// Refuses a value of a parameter for this reason, unless `holds`.
    pub fn unless(self, holds: bool, parameter: &'static str, value: impl Display) -> Result<()> {
        ensure!(
            holds,
            code::WAF_INVALID_PARAMETER_EXCEPTION,
            [About::parameter(parameter), About::value(&value)],
            "Error reason: {}, field: {parameter}, parameter: {value}",
            self.text()
        );
        Ok(())
    }
}

/// Refuses a structure that does not have exactly one of its members.
pub fn exactly_one<const N: usize>(parameter: &'static str, members: [bool; N]) -> Result<()> {
    Reason::NotExactlyOne.unless(members.into_iter().filter(|&is_given| is_given).count() == 1, parameter, parameter)
}
