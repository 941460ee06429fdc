//! The traits that join Rust types to shapes, and their implementations for everything but generated types.

use std::collections::BTreeMap;

use super::{Blob, Fields, Member, Shape, Type, Value};
use crate::clock::Timestamp;

pub trait Typed {
    const TYPE: Type;
}

pub trait Decode: Sized {
    /// Builds the typed form of a member's value. Fails if it is absent but required, or of another type.
    fn decode(value: Option<&Value>) -> Option<Self>;
}

/// The input of an action.
pub trait Input: Typed + Decode + 'static {
    const ACTION: &'static str;
    type Output: Typed + Encode + Send + Sync + 'static;
}

/// A value that can be written in any protocol.
pub trait Encode {
    fn view(&self) -> View<'_>;

    /// Shows the visitor what a list, a map or a structure holds.
    fn visit(&self, _visitor: &mut dyn Visitor) {}
}

#[derive(Debug, Clone, Copy)]
pub enum View<'a> {
    Absent,
    Text(&'a str),
    Bool(bool),
    Integer(i64),
    Double(f64),
    Time(Timestamp),
    Blob(&'a [u8]),
    List { is_empty: bool },
    Map { is_empty: bool },
    Structure,
}

impl View<'_> {
    /// Whether a reply leaves out a member with this value.
    pub fn is_left_out(self, member: &Member) -> bool {
        match self {
            Self::Absent => true,
            Self::List { is_empty } | Self::Map { is_empty } => is_empty && member.is_sparse,
            _ => false,
        }
    }
}

pub trait Visitor {
    fn item(&mut self, value: &dyn Encode);
    fn entry(&mut self, key: &str, value: &dyn Encode);
    fn member(&mut self, member: &'static Member, value: &dyn Encode);

    /// Visits those of a structure's members that a reply shows.
    fn members(&mut self, shape: &'static Shape, values: &[&dyn Encode]) {
        for (member, value) in shape.members.iter().zip(values) {
            if !value.view().is_left_out(member) {
                self.member(member, *value);
            }
        }
    }
}

macro_rules! scalar {
    ($rust:ty, $ty:ident, $variant:ident, |$given:ident| $decode:expr, |$own:ident| $view:expr) => {
        impl Typed for $rust {
            const TYPE: Type = Type::$ty;
        }

        impl Decode for $rust {
            fn decode(value: Option<&Value>) -> Option<Self> {
                match value? {
                    Value::$variant($given) => Some($decode),
                    _ => None,
                }
            }
        }

        impl Encode for $rust {
            fn view(&self) -> View<'_> {
                let $own = self;
                View::$variant($view)
            }
        }
    };
}

scalar!(String, Text, Text, |text| text.clone(), |text| text);
scalar!(bool, Bool, Bool, |flag| *flag, |flag| *flag);
scalar!(i32, Integer, Integer, |number| (*number).try_into().ok()?, |number| (*number).into());
scalar!(i64, Long, Integer, |number| *number, |number| *number);
scalar!(f64, Double, Double, |number| *number, |number| *number);
scalar!(Timestamp, Time, Time, |time| *time, |time| *time);
scalar!(Blob, Blob, Blob, |blob| blob.clone(), |blob| &blob.0);

/// The output of an action that has none.
impl Typed for () {
    const TYPE: Type = Type::Structure(&Shape { name: "Unit", members: &[] });
}

impl Encode for () {
    fn view(&self) -> View<'_> {
        View::Absent
    }
}

impl<T: Typed> Typed for Option<T> {
    const TYPE: Type = T::TYPE;
}

impl<T: Decode> Decode for Option<T> {
    fn decode(value: Option<&Value>) -> Option<Self> {
        value.map_or(Some(None), |value| T::decode(Some(value)).map(Some))
    }
}

impl<T: Encode> Encode for Option<T> {
    fn view(&self) -> View<'_> {
        self.as_ref().map_or(View::Absent, T::view)
    }

    fn visit(&self, visitor: &mut dyn Visitor) {
        if let Some(value) = self {
            value.visit(visitor);
        }
    }
}

impl<T: Typed> Typed for Vec<T> {
    const TYPE: Type = Type::List(&T::TYPE);
}

impl<T: Decode> Decode for Vec<T> {
    fn decode(value: Option<&Value>) -> Option<Self> {
        let mut list = Self::new();
        match value {
            None => {}
            Some(Value::List(items)) => {
                for item in items {
                    list.push(T::decode(Some(item))?);
                }
            }
            Some(_) => return None,
        }
        Some(list)
    }
}

impl<T: Encode> Encode for Vec<T> {
    fn view(&self) -> View<'_> {
        View::List { is_empty: self.is_empty() }
    }

    fn visit(&self, visitor: &mut dyn Visitor) {
        for item in self {
            visitor.item(item);
        }
    }
}

impl<T: Typed> Typed for BTreeMap<String, T> {
    const TYPE: Type = Type::Map(&T::TYPE);
}

impl<T: Decode> Decode for BTreeMap<String, T> {
    fn decode(value: Option<&Value>) -> Option<Self> {
        match value {
            None => Some(Self::new()),
            Some(Value::Map(map)) => {
                map.iter().map(|(key, value)| Some((key.clone(), T::decode(Some(value))?))).collect()
            }
            Some(_) => None,
        }
    }
}

impl<T: Encode> Encode for BTreeMap<String, T> {
    fn view(&self) -> View<'_> {
        View::Map { is_empty: self.is_empty() }
    }

    fn visit(&self, visitor: &mut dyn Visitor) {
        for (key, value) in self {
            visitor.entry(key, value);
        }
    }
}

impl Encode for Value {
    fn view(&self) -> View<'_> {
        match self {
            Self::Text(text) => text.view(),
            Self::Bool(flag) => flag.view(),
            Self::Integer(number) => number.view(),
            Self::Double(number) => number.view(),
            Self::Time(time) => time.view(),
            Self::Blob(blob) => blob.view(),
            Self::List(items) => items.view(),
            Self::Map(entries) => entries.view(),
            Self::Structure(fields) => fields.view(),
        }
    }

    fn visit(&self, visitor: &mut dyn Visitor) {
        match self {
            Self::List(items) => items.visit(visitor),
            Self::Map(entries) => entries.visit(visitor),
            Self::Structure(fields) => fields.visit(visitor),
            _ => {}
        }
    }
}

impl Encode for Fields {
    fn view(&self) -> View<'_> {
        View::Structure
    }

    fn visit(&self, visitor: &mut dyn Visitor) {
        for (member, value) in self.iter() {
            visitor.member(member, value);
        }
    }
}
