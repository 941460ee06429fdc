//! The result of a look-up in a catalog list, which may be incomplete.

/// Only `Wrong` is a reason to refuse a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lookup<T> {
    Known(T),
    /// We lack it, and AWS may well have it.
    Unknown,
    /// AWS does not have it here.
    Wrong,
}

impl<T> Lookup<T> {
    pub fn known(self) -> Option<T> {
        match self {
            Self::Known(found) => Some(found),
            Self::Unknown | Self::Wrong => None,
        }
    }

    pub fn is_wrong(&self) -> bool {
        matches!(self, Self::Wrong)
    }
}
