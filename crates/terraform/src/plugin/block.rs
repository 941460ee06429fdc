//! The schema of one resource type, or of a provider's own settings.

use std::collections::BTreeMap;

use bytes::Bytes;
use prost::Message;
use serde_json::Value as Json;

use super::value::{self, Value, ValueExt};

#[derive(Debug, Clone, Default)]
pub struct Block {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<NestedBlock>,
}

#[derive(Debug, Clone)]
pub struct Attribute {
    pub name: String,
    pub ty: Type,
    pub is_required: bool,
    pub is_optional: bool,
    pub is_computed: bool,
    pub is_deprecated: bool,
    pub is_sensitive: bool,
    /// Whether its value is handed to the provider, and is in no plan and no state.
    pub is_write_only: bool,
    /// The attributes within it, if the schema describes them one by one.
    nested: Option<NestedBlock>,
}

#[derive(Debug, Clone)]
pub struct NestedBlock {
    pub name: String,
    pub block: Block,
    nesting: i32,
}

/// The type of a value.
#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Text,
    Number,
    Bool,
    /// A list or a set.
    List(Box<Type>),
    Map(Box<Type>),
    Object(BTreeMap<String, Type>),
    /// One that the schema does not tell: dynamic, or a tuple.
    Other,
}

impl Block {
    pub(super) fn decode(schema: Bytes, protocol: u32) -> Self {
        Self::of(encoded::Schema::decode(schema).unwrap_or_default().block, protocol)
    }

    fn of(block: encoded::Block, protocol: u32) -> Self {
        let nested = |it: encoded::NestedBlock| NestedBlock {
            name: it.name,
            block: Self::of(it.block, protocol),
            nesting: it.nesting,
        };
        Self {
            attributes: block.attributes.into_iter().map(|bytes| Attribute::decode(bytes, protocol)).collect(),
            blocks: block.blocks.into_iter().map(nested).collect(),
        }
    }

    pub fn implied_type(&self) -> Type {
        let attributes = self.attributes.iter().map(|attribute| (attribute.name.clone(), attribute.ty.clone()));
        Type::Object(attributes.chain(self.blocks.iter().map(|it| (it.name.clone(), it.implied_type()))).collect())
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// The attribute that a path leads to or into, and how many of its names lead to that.
    pub fn attribute_at(&self, path: &[&str]) -> Option<(usize, &Attribute)> {
        let (first, rest) = path.split_first()?;
        let within = || self.blocks.iter().find(|it| it.name == *first)?.block.attribute_at(rest);
        self.attribute(first).map(|attribute| (0, attribute)).or_else(within).map(|(depth, it)| (depth + 1, it))
    }

    pub fn has_block(&self, name: &str) -> bool {
        self.blocks.iter().any(|block| block.name == name)
    }

    /// An object of this schema, from JSON that another version of the schema may have written. What does not fit is null.
    pub fn conform(&self, json: &Json) -> Value {
        let attributes = self.attributes.iter().map(|it| (&it.name, it.ty.conform(&json[&it.name])));
        let blocks = self.blocks.iter().map(|it| (&it.name, it.conform(&json[&it.name])));
        object(BTreeMap::from_iter(attributes.chain(blocks)))
    }

    /// Visits the value of each attribute, at any depth.
    pub fn for_each_attribute(&self, object: &mut Value, visit: &mut dyn FnMut(&Attribute, &mut Value)) {
        for (name, value) in object.members_mut().filter(|(_, value)| !value.is_nil()) {
            let attribute = self.attribute(name);
            attribute.into_iter().for_each(|attribute| visit(attribute, value));
            let nested =
                attribute.map_or_else(|| self.blocks.iter().find(|it| it.name == name), |it| it.nested.as_ref());
            nested.into_iter().for_each(|nested| nested.for_each_attribute(value, visit));
        }
    }
}

impl Attribute {
    /// Whether a configuration can set it.
    pub fn is_argument(&self) -> bool {
        self.is_required || self.is_optional
    }

    fn decode(bytes: Bytes, protocol: u32) -> Self {
        let common = encoded::Attribute::decode(bytes.clone()).unwrap_or_default();
        let (is_write_only, object) = match protocol {
            5 => (encoded::Attribute5::decode(bytes).unwrap_or_default().is_write_only, None),
            _ => encoded::Attribute6::decode(bytes).map(|it| (it.is_write_only, it.object)).unwrap_or_default(),
        };
        let nested = object.map(|encoded::Object { attributes, nesting }| NestedBlock {
            name: common.name.clone(),
            block: Block::of(encoded::Block { attributes, blocks: Vec::new() }, protocol),
            nesting,
        });
        let plain = || Type::from_json(&serde_json::from_slice(&common.ty).unwrap_or_default());
        Self {
            ty: nested.as_ref().map_or_else(plain, NestedBlock::implied_type),
            name: common.name,
            is_required: common.is_required,
            is_optional: common.is_optional,
            is_computed: common.is_computed,
            is_deprecated: common.is_deprecated,
            is_sensitive: common.is_sensitive,
            is_write_only,
            nested,
        }
    }
}

impl NestedBlock {
    const LIST: i32 = 2;
    const SET: i32 = 3;
    const MAP: i32 = 4;

    fn implied_type(&self) -> Type {
        let object = self.block.implied_type();
        match self.nesting {
            Self::LIST | Self::SET => Type::List(object.into()),
            Self::MAP => Type::Map(object.into()),
            _ => object,
        }
    }

    /// A list of blocks is never null.
    fn conform(&self, json: &Json) -> Value {
        match self.nesting {
            Self::LIST | Self::SET => json.as_array().into_iter().flatten().map(|it| self.block.conform(it)).collect(),
            Self::MAP => object(json.as_object().into_iter().flatten().map(|(key, it)| (key, self.block.conform(it)))),
            _ if json.is_null() => Value::Nil,
            _ => self.block.conform(json),
        }
    }

    fn for_each_attribute(&self, value: &mut Value, visit: &mut dyn FnMut(&Attribute, &mut Value)) {
        let mut within = |object: &mut Value| self.block.for_each_attribute(object, visit);
        match value {
            Value::Array(items) => items.iter_mut().for_each(within),
            _ if self.nesting == Self::MAP => value.members_mut().for_each(|(_, object)| within(object)),
            _ => within(value),
        }
    }
}

impl Type {
    /// Takes out of a value in a state file what is not of this type.
    pub fn prune(&self, json: &mut Json) {
        match (self, json) {
            (Self::List(ty), Json::Array(items)) => items.iter_mut().for_each(|item| ty.prune(item)),
            (Self::Map(ty), Json::Object(members)) => members.values_mut().for_each(|member| ty.prune(member)),
            (Self::Object(types), Json::Object(members)) => {
                members.retain(|name, member| types.get(name).inspect(|ty| ty.prune(member)).is_some());
            }
            (Self::Other, _) => {}
            (Self::Text | Self::Number | Self::Bool, Json::String(_) | Json::Number(_) | Json::Bool(_)) => {}
            (_, other) => *other = Json::Null,
        }
    }

    fn conform(&self, json: &Json) -> Value {
        match (self, json) {
            (Self::Text, Json::String(_)) | (Self::Number, Json::Number(_)) | (Self::Bool, Json::Bool(_)) => {
                value::from_json(json)
            }
            (Self::List(ty), Json::Array(items)) => items.iter().map(|item| ty.conform(item)).collect(),
            (Self::Map(ty), Json::Object(members)) => {
                object(members.iter().map(|(name, member)| (name, ty.conform(member))))
            }
            (Self::Object(types), Json::Object(_)) => {
                object(types.iter().map(|(name, ty)| (name, ty.conform(&json[name]))))
            }
            _ => Value::Nil,
        }
    }

    fn from_json(json: &Json) -> Self {
        match (json.as_str().or(json[0].as_str()), &json[1]) {
            (Some("string"), _) => Self::Text,
            (Some("number"), _) => Self::Number,
            (Some("bool"), _) => Self::Bool,
            (Some("list" | "set"), item) => Self::List(Self::from_json(item).into()),
            (Some("map"), item) => Self::Map(Self::from_json(item).into()),
            (Some("object"), Json::Object(members)) => {
                Self::Object(members.iter().map(|(name, json)| (name.clone(), Self::from_json(json))).collect())
            }
            _ => Self::Other,
        }
    }
}

fn object<'a>(members: impl IntoIterator<Item = (&'a String, Value)>) -> Value {
    Value::Map(members.into_iter().map(|(name, value)| (name.as_str().into(), value)).collect())
}

/// The messages. The two versions of the protocol number an attribute's later fields differently.
mod encoded {
    use super::{Bytes, Message};

    #[derive(Clone, Message)]
    pub struct Schema {
        #[prost(message, required, tag = "2")]
        pub block: Block,
    }

    #[derive(Clone, Message)]
    pub struct Block {
        #[prost(bytes = "bytes", repeated, tag = "2")]
        pub attributes: Vec<Bytes>,
        #[prost(message, repeated, tag = "3")]
        pub blocks: Vec<NestedBlock>,
    }

    #[derive(Clone, Message)]
    pub struct NestedBlock {
        #[prost(string, tag = "1")]
        pub name: String,
        #[prost(message, required, tag = "2")]
        pub block: Block,
        #[prost(int32, tag = "3")]
        pub nesting: i32,
    }

    #[derive(Clone, Message)]
    pub struct Attribute {
        #[prost(string, tag = "1")]
        pub name: String,
        /// As JSON.
        #[prost(bytes = "bytes", tag = "2")]
        pub ty: Bytes,
        #[prost(bool, tag = "4")]
        pub is_required: bool,
        #[prost(bool, tag = "5")]
        pub is_optional: bool,
        #[prost(bool, tag = "6")]
        pub is_computed: bool,
        #[prost(bool, tag = "7")]
        pub is_sensitive: bool,
        #[prost(bool, tag = "9")]
        pub is_deprecated: bool,
    }

    #[derive(Clone, Message)]
    pub struct Attribute5 {
        #[prost(bool, tag = "10")]
        pub is_write_only: bool,
    }

    #[derive(Clone, Message)]
    pub struct Attribute6 {
        #[prost(message, optional, tag = "10")]
        pub object: Option<Object>,
        #[prost(bool, tag = "11")]
        pub is_write_only: bool,
    }

    #[derive(Clone, Message)]
    pub struct Object {
        #[prost(bytes = "bytes", repeated, tag = "1")]
        pub attributes: Vec<Bytes>,
        #[prost(int32, tag = "3")]
        pub nesting: i32,
    }
}
