//! Terraform's values as they travel: MessagePack, with an extension for what is not known yet.

pub use rmpv::Value;
use serde_json::Value as Json;

use super::messages::DynamicValue;

pub fn decode(encoded: Option<&DynamicValue>) -> Value {
    encoded.and_then(|encoded| rmpv::decode::read_value(&mut &encoded.msgpack[..]).ok()).unwrap_or(Value::Nil)
}

pub fn encode(value: &Value) -> Option<DynamicValue> {
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, value).ok()?;
    Some(DynamicValue { msgpack: bytes.into(), ..DynamicValue::default() })
}

pub fn unknown() -> Value {
    Value::Ext(0, vec![0])
}

/// What is unknown becomes null.
pub fn to_json(value: &Value) -> Json {
    match value {
        Value::Boolean(flag) => (*flag).into(),
        Value::Integer(number) => number.as_i64().into(),
        Value::F32(_) | Value::F64(_) => value.as_f64().into(),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(to_json).collect(),
        Value::Map(_) => value.members().map(|(name, member)| (name, to_json(member))).collect(),
        Value::Nil | Value::Binary(_) | Value::Ext(..) => Json::Null,
    }
}

pub fn from_json(json: &Json) -> Value {
    match json {
        Json::Null => Value::Nil,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Value::from),
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => items.iter().map(from_json).collect(),
        Json::Object(members) => {
            Value::Map(members.iter().map(|(name, member)| (name.as_str().into(), from_json(member))).collect())
        }
    }
}

/// What Terraform's values can do beyond MessagePack's. Indexing by a name that is absent gives null.
pub trait ValueExt {
    fn is_unknown(&self) -> bool;

    /// Whether anything within it is unknown.
    fn has_unknown(&self) -> bool;

    /// Whether it is neither null nor empty.
    fn is_given(&self) -> bool;

    /// Whether it is null, empty, zero or false. Providers write any of these for what was never set.
    fn is_blank(&self) -> bool;

    /// Whether another value has all that this one gives. The order of items does not count.
    fn is_part_of(&self, other: &Value) -> bool;

    /// Its items, if it is a list or a set.
    fn items(&self) -> &[Value];

    /// Its members, if it is an object or a map.
    fn members(&self) -> impl Iterator<Item = (&str, &Value)>;

    fn members_mut(&mut self) -> impl Iterator<Item = (&str, &mut Value)>;

    /// Replaces a member, if it has one of that name.
    fn set(&mut self, name: &str, value: impl Into<Value>);

    /// A member that is text, and not empty.
    fn text(&self, name: &str) -> Option<&str>;

    /// Every text within it.
    fn texts(&self) -> Vec<&str>;
}

impl ValueExt for Value {
    fn is_unknown(&self) -> bool {
        self.is_ext()
    }

    fn has_unknown(&self) -> bool {
        self.is_unknown() || self.items().iter().chain(self.members().map(|(_, value)| value)).any(Self::has_unknown)
    }

    fn is_given(&self) -> bool {
        match self {
            Self::Nil => false,
            Self::String(text) => !text.as_bytes().is_empty(),
            Self::Array(items) => !items.is_empty(),
            Self::Map(members) => !members.is_empty(),
            _ => true,
        }
    }

    fn is_blank(&self) -> bool {
        !self.is_given() || self.as_bool() == Some(false) || self.as_f64() == Some(0.0)
    }

    fn is_part_of(&self, other: &Value) -> bool {
        match self {
            Self::Nil => true,
            Self::Array(items) if items.len() != other.items().len() => false,
            Self::Array(items) => {
                let is_at_its_place = |index: usize| items[index].is_part_of(&other[index]);
                let is_elsewhere = |index: usize| other.items().iter().any(|it| items[index].is_part_of(it));
                (0..items.len()).all(|index| is_at_its_place(index) || is_elsewhere(index))
            }
            Self::Map(_) => self.members().all(|(name, member)| member.is_part_of(&other[name])),
            _ => self == other || self.is_blank() && other.is_blank(),
        }
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn members(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.as_map().into_iter().flatten().filter_map(|(name, value)| Some((name.as_str()?, value)))
    }

    fn members_mut(&mut self) -> impl Iterator<Item = (&str, &mut Value)> {
        let members = if let Self::Map(members) = self { &mut members[..] } else { &mut [] };
        members.iter_mut().filter_map(|(name, value)| Some((name.as_str()?, value)))
    }

    fn set(&mut self, name: &str, value: impl Into<Value>) {
        if let Some((_, member)) = self.members_mut().find(|(own, _)| *own == name) {
            *member = value.into();
        }
    }

    fn text(&self, name: &str) -> Option<&str> {
        self[name].as_str().filter(|text| !text.is_empty())
    }

    fn texts(&self) -> Vec<&str> {
        let inner = self.items().iter().chain(self.members().map(|(_, value)| value));
        self.as_str().into_iter().chain(inner.flat_map(Self::texts)).collect()
    }
}
