//! A request's parameters once they are checked against their shape, whichever protocol brought them.

use std::collections::BTreeMap;

use aws_smithy_types::base64;

use super::{Member, Shape, Type};
use crate::clock::Timestamp;

/// Bytes, which travel as base64.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Blob(pub Vec<u8>);

#[derive(Debug, Clone)]
pub enum Value {
    Text(String),
    Bool(bool),
    Integer(i64),
    Double(f64),
    Time(Timestamp),
    Blob(Blob),
    List(Vec<Value>),
    Map(BTreeMap<String, Value>),
    Structure(Fields),
}

impl Value {
    /// Reads a scalar from its text form.
    pub fn parse(ty: Type, text: &str) -> Option<Self> {
        Some(match ty {
            Type::Text | Type::Enum(_) => Self::Text(text.to_owned()),
            Type::Bool if text.eq_ignore_ascii_case("true") => Self::Bool(true),
            Type::Bool if text.eq_ignore_ascii_case("false") => Self::Bool(false),
            Type::Integer => Self::Integer(text.parse::<i32>().ok()?.into()),
            Type::Long => Self::Integer(text.parse().ok()?),
            Type::Double => Self::Double(text.parse().ok().filter(|number: &f64| number.is_finite())?),
            Type::Time => Self::Time(text.parse().ok()?),
            Type::Blob => Self::Blob(Blob(base64::decode(text).ok()?)),
            Type::Bool | Type::List(_) | Type::Map(_) | Type::Structure(_) => return None,
        })
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Replaces each text, at any depth, for which `replace` has another.
    pub fn replace_texts(&mut self, replace: &impl Fn(&str) -> Option<String>) {
        match self {
            Self::Text(text) => *text = replace(text).unwrap_or_else(|| std::mem::take(text)),
            Self::List(items) => items.iter_mut().for_each(|item| item.replace_texts(replace)),
            Self::Map(entries) => entries.values_mut().for_each(|value| value.replace_texts(replace)),
            Self::Structure(fields) => fields.given.iter_mut().for_each(|(_, value)| value.replace_texts(replace)),
            _ => {}
        }
    }

    /// The scalars and structures that this value is, or holds in lists and maps.
    pub fn elements(&self) -> Box<dyn Iterator<Item = &Self> + '_> {
        match self {
            Self::List(items) => Box::new(items.iter().flat_map(Self::elements)),
            Self::Map(entries) => Box::new(entries.values().flat_map(Self::elements)),
            _ => Box::new(std::iter::once(self)),
        }
    }
}

/// The members of a structure that were given, sorted by name.
#[derive(Debug, Clone)]
pub struct Fields {
    shape: &'static Shape,
    given: Vec<(&'static Member, Value)>,
}

impl Fields {
    pub fn new(shape: &'static Shape, mut given: Vec<(&'static Member, Value)>) -> Self {
        given.sort_by_key(|(member, _)| member.name);
        Self { shape, given }
    }

    pub fn shape(&self) -> &'static Shape {
        self.shape
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.given.iter().find_map(|(member, value)| (member.name == name).then_some(value))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static Member, &Value)> {
        self.given.iter().map(|(member, value)| (*member, value))
    }

    /// Visits this structure and every structure within it, until the visitor fails.
    pub fn try_each<E>(&self, visit: &mut impl FnMut(&Self) -> Result<(), E>) -> Result<(), E> {
        visit(self)?;
        let mut nested =
            self.iter().filter(|(_, value)| matches!(value, Value::List(_) | Value::Map(_) | Value::Structure(_)));
        nested.try_for_each(|(_, value)| {
            value.elements().try_for_each(|element| match element {
                Value::Structure(fields) => fields.try_each(visit),
                _ => Ok(()),
            })
        })
    }
}

/// What a reader makes of a request.
#[derive(Debug, Clone)]
pub struct Parameters {
    pub fields: Fields,
    /// The names that the shape lacks.
    pub unknown: Vec<String>,
}
