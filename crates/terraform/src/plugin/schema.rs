//! A provider's schema: whole in the cache, and cut to the types that a stack names for Terraform.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use prost::Message;
use serde_json::Value as Json;

/// The replies to the two calls for schemas, as the cache keeps them. A type's schema stays encoded until it is needed.
#[derive(Clone, Message)]
pub struct Schemas {
    #[prost(uint32, tag = "1")]
    pub(super) protocol: u32,
    #[prost(message, required, tag = "2")]
    pub(super) types: Types,
    #[prost(message, required, tag = "3")]
    pub(super) identities: Identities,
}

#[derive(Clone, Message)]
pub(super) struct Types {
    #[prost(bytes = "bytes", optional, tag = "1")]
    provider: Option<Bytes>,
    #[prost(btree_map = "string, bytes", tag = "2")]
    resources: BTreeMap<String, Bytes>,
    #[prost(btree_map = "string, bytes", tag = "3")]
    data_sources: BTreeMap<String, Bytes>,
    #[prost(bytes = "bytes", repeated, tag = "4")]
    diagnostics: Vec<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "5")]
    provider_meta: Option<Bytes>,
    #[prost(message, required, tag = "6")]
    pub capabilities: Capabilities,
    #[prost(btree_map = "string, bytes", tag = "7")]
    functions: BTreeMap<String, Bytes>,
    #[prost(btree_map = "string, bytes", tag = "8")]
    ephemerals: BTreeMap<String, Bytes>,
    #[prost(btree_map = "string, bytes", tag = "9")]
    lists: BTreeMap<String, Bytes>,
    #[prost(btree_map = "string, bytes", tag = "11")]
    actions: BTreeMap<String, Bytes>,
}

#[derive(Clone, Message)]
pub(super) struct Capabilities {
    #[prost(bool, tag = "1")]
    plan_destroy: bool,
    /// Whether a process works without having been asked for its schema.
    #[prost(bool, tag = "2")]
    pub schema_is_optional: bool,
    #[prost(bool, tag = "3")]
    move_resource_state: bool,
}

#[derive(Clone, Message)]
pub(super) struct Identities {
    #[prost(btree_map = "string, bytes", tag = "1")]
    resources: BTreeMap<String, Bytes>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Managed,
    Data,
    Ephemeral,
}

impl Schemas {
    /// A part of the cache's key. It goes up with each new field, which the entries so far would lack.
    pub(super) const FORMAT: u32 = 2;

    /// Keeps only the types among these words.
    pub(super) fn retain(&mut self, words: &BTreeSet<String>) {
        let Types { resources, data_sources, ephemerals, lists, actions, .. } = &mut self.types;
        for types in [resources, data_sources, ephemerals, lists, actions, &mut self.identities.resources] {
            types.retain(|name, _| words.contains(name));
        }
    }

    pub fn provider(&self) -> Block {
        Block::of(self.types.provider.as_ref())
    }

    pub fn of(&self, mode: Mode, type_name: &str) -> Block {
        let types = match mode {
            Mode::Managed => &self.types.resources,
            Mode::Data => &self.types.data_sources,
            Mode::Ephemeral => &self.types.ephemerals,
        };
        Block::of(types.get(type_name))
    }
}

/// Adds every word of a text that could name a type. Finding too many costs nothing, so no parser is needed.
pub fn collect_words(text: &[u8], words: &mut BTreeSet<String>) {
    let all = text.split(|&byte| !(byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')));
    for word in all.filter_map(|word| str::from_utf8(word).ok()) {
        if !words.contains(word) {
            words.insert(word.to_owned());
        }
    }
}

#[derive(Clone, Message)]
struct Schema {
    #[prost(message, required, tag = "2")]
    block: Block,
}

#[derive(Clone, Message)]
pub struct Block {
    #[prost(message, repeated, tag = "2")]
    pub attributes: Vec<Attribute>,
    #[prost(message, repeated, tag = "3")]
    pub blocks: Vec<NestedBlock>,
}

#[derive(Clone, Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    /// As JSON, or empty if it has nested attributes.
    #[prost(bytes = "bytes", tag = "2")]
    encoded_type: Bytes,
    #[prost(bool, tag = "6")]
    pub is_computed: bool,
}

#[derive(Clone, Message)]
pub struct NestedBlock {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    pub block: Block,
    #[prost(int32, tag = "3")]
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
    /// One that the schema does not tell: dynamic, a tuple, or with nested attributes.
    Other,
}

impl Block {
    fn of(schema: Option<&Bytes>) -> Self {
        schema.and_then(|bytes| Schema::decode(bytes.clone()).ok()).unwrap_or_default().block
    }

    pub fn implied_type(&self) -> Type {
        let attributes = self.attributes.iter().map(|attribute| {
            let json = serde_json::from_slice(&attribute.encoded_type).unwrap_or_default();
            (attribute.name.clone(), Type::from_json(&json))
        });
        Type::Object(attributes.chain(self.blocks.iter().map(|it| (it.name.clone(), it.implied_type()))).collect())
    }
}

impl NestedBlock {
    fn implied_type(&self) -> Type {
        const LIST: i32 = 2;
        const SET: i32 = 3;
        const MAP: i32 = 4;
        let object = self.block.implied_type();
        match self.nesting {
            LIST | SET => Type::List(object.into()),
            MAP => Type::Map(object.into()),
            _ => object,
        }
    }
}

impl Type {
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
