//! Logic with a third value, for what turns on something that cannot be known here.

use std::ops::Not;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Truth {
    No,
    /// With what it turns on, such as `the key aws:SourceIp`.
    Maybe(String),
    Yes,
}

impl Truth {
    pub fn and(self, other: Self) -> Self {
        Self::all([self, other])
    }

    pub fn or(self, other: Self) -> Self {
        Self::any([self, other])
    }

    /// Like [`and`](Self::and), but the other is worked out only if it matters.
    pub fn and_then(self, other: impl FnOnce() -> Self) -> Self {
        if self == Self::No { self } else { self.and(other()) }
    }

    pub fn any(truths: impl IntoIterator<Item = Self>) -> Self {
        let mut so_far = Self::No;
        for truth in truths {
            match truth {
                Self::Yes => return truth,
                Self::Maybe(_) if so_far == Self::No => so_far = truth,
                _ => {}
            }
        }
        so_far
    }

    pub fn all(truths: impl IntoIterator<Item = Self>) -> Self {
        !Self::any(truths.into_iter().map(Not::not))
    }

    pub fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { !self } else { self }
    }

    /// Says what a doubt is about, unless that has been said.
    pub fn about(self, subject: impl FnOnce() -> String) -> Self {
        if self == Self::UNEXPLAINED { Self::Maybe(subject()) } else { self }
    }

    /// A doubt that its caller has yet to [explain](Self::about).
    pub const UNEXPLAINED: Self = Self::Maybe(String::new());
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Yes => Self::No,
            doubt => doubt,
        }
    }
}
