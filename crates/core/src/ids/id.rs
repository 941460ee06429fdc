//! The ID of one kind of resource.

use std::cmp::Ordering;
use std::convert::Infallible;
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use smol_str::SmolStr;

/// What identifies a `T` in its scope: a generated ID, or a name where AWS goes by names.
pub struct Id<T> {
    text: SmolStr,
    kind: PhantomData<fn() -> T>,
}

impl<T> Id<T> {
    pub fn new(text: impl Into<SmolStr>) -> Self {
        Self { text: text.into(), kind: PhantomData }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The ID as a member of a reply.
    pub fn shown(&self) -> Option<String> {
        Some(self.as_str().to_owned())
    }
}

/// What a `T` can be looked up by: its own kind of ID, or text from a request, but not the ID of another kind.
pub trait Names<T> {
    fn text(&self) -> &str;
}

impl<T> Names<T> for Id<T> {
    fn text(&self) -> &str {
        self.as_str()
    }
}

impl<T> Names<T> for str {
    fn text(&self) -> &str {
        self
    }
}

impl<T> Names<T> for String {
    fn text(&self) -> &str {
        self
    }
}

impl<T, N: Names<T> + ?Sized> Names<T> for &N {
    fn text(&self) -> &str {
        N::text(self)
    }
}

impl<T> From<&Id<T>> for SmolStr {
    fn from(id: &Id<T>) -> Self {
        id.text.clone()
    }
}

// Derives would ask the same traits of `T`.

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        Self::new(self.text.clone())
    }
}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.text.cmp(&other.text)
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl<T> fmt::Display for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl<T> FromStr for Id<T> {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::new(text))
    }
}
