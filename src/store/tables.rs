//! The data itself, in persistent maps: a copy costs a reference count, and a change copies one path.

use std::hash::{DefaultHasher, Hasher};
use std::ops::Bound;
use std::sync::Arc;

use smol_str::SmolStr;

use super::{AnyResource, Key, Links, Relation, Tags};
use crate::scope::Scope;

pub type Map<K, V> = rpds::RedBlackTreeMapSync<K, V>;

/// Every scope that a call has changed. The others are as [`World`](super::World) furnishes them.
#[derive(Debug, Clone, Default)]
pub struct Store(pub(super) Map<Scope, Tables>);

impl Store {
    pub fn scopes(&self) -> impl Iterator<Item = &Scope> {
        self.0.keys()
    }
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub record: Arc<dyn AnyResource>,
    pub tags: Tags,
}

/// The resources of one scope.
#[derive(Debug, Clone, Default)]
pub(super) struct Tables {
    by_kind: Map<&'static str, Map<SmolStr, Entry>>,
    /// For each target of a link and each kind of resource, those that have that link.
    index: Map<(Target, &'static str), Map<SmolStr, Relation>>,
}

/// A key behind its hash, so that a search compares numbers and not texts.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Target(u64, Key);

impl Target {
    fn new(key: Key) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(key.name.as_bytes());
        Self(hasher.finish(), key)
    }
}

impl Tables {
    pub fn get(&self, key: &Key) -> Option<&Entry> {
        self.by_kind.get(key.space)?.get(&key.name)
    }

    pub fn count(&self, kind: &str) -> usize {
        self.by_kind.get(kind).map_or(0, Map::size)
    }

    /// One kind's entries in the order of their keys, from just after `after`.
    pub fn of_kind<'a>(&'a self, kind: &str, after: Option<&str>) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let start = after.map_or(Bound::Unbounded, |name| Bound::Excluded(SmolStr::from(name)));
        let range = self.by_kind.get(kind).map(|table| table.range((start, Bound::Unbounded)));
        range.into_iter().flatten().map(|(_, entry)| entry)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.by_kind.values().flat_map(Map::values)
    }

    /// The entry with this ID, whatever its kind, among those of one service.
    pub fn find_in_service(&self, service: &str, id: &str) -> Option<&Entry> {
        let is_of_service = |kind: &str| kind.strip_prefix(service).is_some_and(|rest| rest.starts_with(':'));
        let mut tables = self.by_kind.iter().filter(|(kind, _)| is_of_service(kind));
        tables.find_map(|(_, table)| table.get(id))
    }

    /// The resources of one kind that link to the target.
    pub fn linked(&self, target: Key, kind: &'static str) -> Option<&Map<SmolStr, Relation>> {
        self.index.get(&(Target::new(target), kind))
    }

    /// The resources of any kind that link to the target.
    pub fn referrers<'a>(&'a self, target: &'a Key) -> impl Iterator<Item = (Key, Relation)> + 'a {
        let groups = self.index.range((Target::new(target.clone()), "")..);
        let groups = groups.take_while(move |((Target(_, key), _), _)| key == target);
        groups.flat_map(|(&(_, space), ids)| {
            ids.iter().map(move |(id, &relation)| (Key { space, name: id.clone() }, relation))
        })
    }

    /// Stores a record, keeping the tags of the one that it replaces. Returns whether it is new.
    pub fn put(&mut self, key: &Key, record: Arc<dyn AnyResource>) -> bool {
        let old = self.get(key).cloned();
        self.reindex(key, &old.as_ref().map(|old| old.record.all_links()).unwrap_or_default(), &record.all_links());
        let is_new = old.is_none();
        let entry = Entry { record, tags: old.map(|old| old.tags).unwrap_or_default() };
        insert_nested(&mut self.by_kind, key.space, key.name.clone(), entry);
        is_new
    }

    /// Returns whether there is such a resource.
    pub fn set_tags(&mut self, key: &Key, tags: Tags) -> bool {
        let entry = self.by_kind.get_mut(key.space).and_then(|table| table.get_mut(&key.name));
        entry.map(|entry| entry.tags = tags).is_some()
    }

    pub fn remove(&mut self, key: &Key) {
        let Some(links) = self.get(key).map(|entry| entry.record.all_links()) else { return };
        self.reindex(key, &links, &Links::default());
        remove_nested(&mut self.by_kind, &key.space, &key.name);
    }

    fn reindex(&mut self, key: &Key, old: &Links, new: &Links) {
        for (target, _) in old.without(new) {
            remove_nested(&mut self.index, &(Target::new(target.clone()), key.space), &key.name);
        }
        for (target, relation) in new.without(old) {
            insert_nested(&mut self.index, (Target::new(target.clone()), key.space), key.name.clone(), *relation);
        }
    }
}

fn insert_nested<K: Ord + Clone, V>(outer: &mut Map<K, Map<SmolStr, V>>, key: K, id: SmolStr, value: V) {
    let mut inner = outer.get(&key).cloned().unwrap_or_default();
    inner.insert_mut(id, value);
    outer.insert_mut(key, inner);
}

fn remove_nested<K: Ord + Clone, V>(outer: &mut Map<K, Map<SmolStr, V>>, key: &K, id: &SmolStr) {
    match outer.get(key).map(|inner| inner.remove(id)) {
        Some(inner) if !inner.is_empty() => outer.insert_mut(key.clone(), inner),
        _ => drop(outer.remove_mut(key)),
    }
}
