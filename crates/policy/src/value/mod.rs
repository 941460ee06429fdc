//! Rego's values. They never change, are cheap to copy, and know how large they are.

mod display;
mod formats;
mod number;
mod shared;

use std::collections::BTreeMap;

pub use self::display::{Plain, Quoted};
pub use self::formats::{Layout, ReadError};
pub use self::number::Number;
use self::shared::{Extent, Shared};

pub type Member = (Value, Value);

/// The variants are in the order in which Rego sorts them.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Null,
    Bool(bool),
    Number(Number),
    String(Shared<str>),
    Array(Shared<[Value]>),
    /// Sorted by key, with each key once.
    Object(Shared<[Member]>),
    /// Sorted, with each item once.
    Set(Shared<[Value]>),
}

impl Value {
    pub fn array(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::Array(Shared::items(items.into_iter().map(Into::into).collect()))
    }

    pub fn set(items: impl IntoIterator<Item = Self>) -> Self {
        let mut items = Vec::from_iter(items);
        items.sort();
        items.dedup();
        Self::Set(Shared::items(items.into()))
    }

    /// Of two members with one key, the later stays.
    pub fn object(members: impl IntoIterator<Item = (impl Into<Self>, Self)>) -> Self {
        let members: BTreeMap<Self, Self> = members.into_iter().map(|(key, value)| (key.into(), value)).collect();
        Self::Object(Shared::members(members.into_iter().collect()))
    }

    pub fn empty_object() -> Self {
        Self::Object(Shared::members([].into()))
    }

    pub fn extent(&self) -> Extent {
        match self {
            Self::Null | Self::Bool(_) | Self::Number(_) => Extent::SCALAR,
            Self::String(text) => text.extent(),
            Self::Array(items) | Self::Set(items) => items.extent(),
            Self::Object(members) => members.extent(),
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Number(_) => "number",
            Self::String(_) => "string",
            Self::Array(_) => "array",
            Self::Object(_) => "object",
            Self::Set(_) => "set",
        }
    }

    pub fn is_collection(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Object(_) | Self::Set(_))
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_number(&self) -> Option<Number> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Self]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    pub fn as_set(&self) -> Option<&[Self]> {
        if let Self::Set(items) = self { Some(items) } else { None }
    }

    pub fn as_object(&self) -> Option<&[Member]> {
        if let Self::Object(members) = self { Some(members) } else { None }
    }

    /// Those of an array or a set.
    pub fn as_items(&self) -> Option<&[Self]> {
        self.as_array().or(self.as_set())
    }

    /// What `self[key]` is.
    pub fn get(&self, key: &Self) -> Option<&Self> {
        match self {
            Self::Array(items) => items.get(usize::try_from(key.as_number()?.as_integer()?).ok()?),
            Self::Set(items) => items.get(items.binary_search(key).ok()?),
            Self::Object(members) => Some(&members[members.binary_search_by(|(it, _)| it.cmp(key)).ok()?].1),
            _ => None,
        }
    }

    pub fn member(&self, name: &str) -> Option<&Self> {
        self.get(&name.into())
    }

    pub fn at(&self, path: &[Self]) -> Option<&Self> {
        path.iter().try_fold(self, Self::get)
    }

    /// Each key with what it leads to. A scalar has none.
    pub fn entries(&self) -> impl Iterator<Item = (Self, &Self)> {
        let items = self.as_array().unwrap_or_default().iter().enumerate().map(|(index, item)| (index.into(), item));
        let elements = self.as_set().unwrap_or_default().iter().map(|item| (item.clone(), item));
        let members = self.as_object().unwrap_or_default().iter().map(|(key, value)| (key.clone(), value));
        items.chain(elements).chain(members)
    }

    pub fn values(&self) -> impl Iterator<Item = &Self> {
        let members = self.as_object().unwrap_or_default().iter().map(|(_, value)| value);
        self.as_items().unwrap_or_default().iter().chain(members)
    }

    /// With `value` at this path. What is in the way and is no object gives way to one.
    pub fn with(&self, path: &[Self], value: Self) -> Self {
        let Some((key, rest)) = path.split_first() else { return value };
        let members = self.as_object().unwrap_or_default();
        let inner = self.get(key).unwrap_or(&Self::Null).with(rest, value);
        Self::object(members.iter().cloned().chain([(key.clone(), inner)]))
    }

    /// Joins objects at every depth. Where one of the two is something else, `other` stays.
    pub fn merged(&self, other: &Self) -> Self {
        let (Self::Object(ours), Self::Object(theirs)) = (self, other) else { return other.clone() };
        let merged = |(key, value): &Member| {
            let value = self.get(key).map_or_else(|| value.clone(), |ours| ours.merged(value));
            (key.clone(), value)
        };
        Self::object(ours.iter().cloned().chain(theirs.iter().map(merged)))
    }
}

impl From<bool> for Value {
    fn from(holds: bool) -> Self {
        Self::Bool(holds)
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<i128> for Value {
    fn from(integer: i128) -> Self {
        Self::Number(Number::Integer(integer))
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::from(count as i128)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(Shared::text(text.into()))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(Shared::text(text.into()))
    }
}

impl From<&Self> for Value {
    fn from(value: &Self) -> Self {
        value.clone()
    }
}
