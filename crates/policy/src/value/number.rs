//! Numbers: exact integers of 128 bits, and finite floats of 64.

use std::cmp::Ordering;
use std::fmt;

use crate::error::{Error, Result};

/// `1.0` equals `1`, but stays a float, since `sprintf` tells them apart.
#[derive(Clone, Copy)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    pub const ZERO: Self = Self::Integer(0);

    /// None if the text is no decimal number, and an error if it is one that does not fit.
    pub fn parse(text: &str) -> Option<Result<Self>> {
        if let Ok(integer) = text.parse() {
            return Some(Ok(Self::Integer(integer)));
        }
        let has_digit = text.contains(|c: char| c.is_ascii_digit());
        let float: f64 = text.parse().ok().filter(|_| has_digit)?;
        let fits = float.is_finite() && text.contains(['.', 'e', 'E']);
        Some(if fits { Ok(Self::Float(float)) } else { Err(Self::too_large()) })
    }

    /// The result of a calculation, which is an integer if it is whole. OPA calculates more finely, so that `0.1 + 0.2`
    /// is `0.3`. For that, a result that only rounding parts from a short decimal is taken for it.
    pub fn of_float(float: f64) -> Result<Self> {
        if !float.is_finite() {
            return Err(Self::too_large());
        }
        let is_near = |short: &f64| float.fract() != 0.0 && (short - float).abs() <= 2.0 * f64::EPSILON * float.abs();
        let number = Self::Float(format!("{float:.12e}").parse().ok().filter(is_near).unwrap_or(float));
        Ok(number.as_integer().map_or(number, Self::Integer))
    }

    pub fn too_large() -> Error {
        Error::new("a number is too large: an integer may have 128 bits, and any other number 64")
    }

    pub fn as_integer(self) -> Option<i128> {
        match self {
            Self::Integer(integer) => Some(integer),
            Self::Float(float) => (float.fract() == 0.0 && float.abs() < i128::MAX as f64).then_some(float as i128),
        }
    }

    pub fn as_float(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }

    /// Calculates exactly if both are whole.
    pub fn combine(
        self,
        other: Self,
        exact: fn(i128, i128) -> Option<i128>,
        rough: fn(f64, f64) -> f64,
    ) -> Result<Self> {
        match self.as_integer().zip(other.as_integer()) {
            Some((left, right)) => exact(left, right).map(Self::Integer).ok_or_else(Self::too_large),
            None => Self::of_float(rough(self.as_float(), other.as_float())),
        }
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.as_integer(), other.as_integer()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => self.as_float().total_cmp(&other.as_float()),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => write!(f, "{integer}"),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}
