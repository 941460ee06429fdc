//! A provider's schema: whole in the cache, and cut to the types that a stack names for Terraform.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use prost::Message;

pub use super::block::{Attribute, Block, NestedBlock, Type};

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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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

    pub fn has_resource(&self, type_name: &str) -> bool {
        self.types.resources.contains_key(type_name)
    }

    pub fn provider(&self) -> Block {
        self.block(self.types.provider.as_ref())
    }

    pub(super) fn of(&self, mode: Mode, type_name: &str) -> Block {
        let types = match mode {
            Mode::Managed => &self.types.resources,
            Mode::Data => &self.types.data_sources,
            Mode::Ephemeral => &self.types.ephemerals,
        };
        self.block(types.get(type_name))
    }

    fn block(&self, schema: Option<&Bytes>) -> Block {
        schema.map(|bytes| Block::decode(bytes.clone(), self.protocol)).unwrap_or_default()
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
