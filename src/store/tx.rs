//! A writing handler's draft of the cloud.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;
use std::sync::Arc;

use super::tables::Tables;
use super::{AnyResource, Draws, Key, Kind, Relation, Resource, Snapshot, Store, Tags};
use crate::error::Result;
use crate::ids::{Id, Names};
use crate::scope::Scope;

/// A [`Snapshot`] that can be changed. Nobody else sees the changes unless the handler succeeds, so a handler may
/// refuse a call at any point, with nothing to undo.
pub struct Tx {
    snapshot: Snapshot,
    pub(super) draws: Draws,
    /// Each with its place in the order of first touch.
    changes: BTreeMap<Key, (Verb, usize)>,
}

/// What a transaction leaves for its caller to commit.
pub struct Draft {
    pub store: Store,
    pub changes: Vec<Change>,
    pub draws: Draws,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    pub verb: Verb,
    pub key: Key,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    Created,
    Deleted,
    Changed,
}

impl Verb {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Deleted => "deleted",
            Self::Changed => "changed",
        }
    }
}

impl Deref for Tx {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.snapshot
    }
}

impl Tx {
    pub fn new(snapshot: Snapshot, draws: Draws) -> Self {
        Self { snapshot, draws, changes: BTreeMap::new() }
    }

    pub fn finish(self) -> Draft {
        let store = self.snapshot.current_store();
        let mut changes = Vec::from_iter(self.changes);
        changes.sort_by_key(|&(_, order)| order);
        let changes = changes.into_iter().map(|(key, (verb, _))| Change { verb, key }).collect();
        Draft { store, changes, draws: self.draws }
    }

    /// Stores a record, new or changed.
    pub fn put<T: Resource>(&mut self, record: T) -> Arc<T> {
        let record = Arc::new(record);
        self.put_any(T::KIND, record.clone());
        record
    }

    /// Stores a new record with its tags.
    pub fn create<T: Resource>(&mut self, record: T, tags: Tags) -> Arc<T> {
        let record = self.put(record);
        self.set_tags(record.id(), tags);
        record
    }

    /// A copy of a record, to change and [`put`](Self::put) back.
    pub fn edit<T: Resource>(&self, id: impl Names<T>) -> Result<T> {
        self.get(id).map(Arc::unwrap_or_clone)
    }

    pub fn update<T: Resource>(&mut self, id: impl Names<T>, change: impl FnOnce(&mut T)) -> Result<Arc<T>> {
        let mut record = self.edit(id)?;
        change(&mut record);
        Ok(self.put(record))
    }

    /// Deletes a resource and its parts, unless something else holds one of them.
    pub fn delete<T: Resource>(&mut self, id: impl Names<T>) -> Result<Arc<T>> {
        let record = self.get(id)?;
        self.delete_any(T::KIND, Key::of(record.id()))?;
        Ok(record)
    }

    pub fn set_tags<T: Resource>(&mut self, id: &Id<T>, tags: Tags) {
        let key = Key::of(id);
        if self.tables_mut(T::KIND).set_tags(&key, tags) {
            self.note(key, Verb::Changed);
        }
    }

    /// Sets the tags of a regional resource of any kind.
    pub fn set_tags_of_any(&mut self, key: Key, tags: Tags) {
        if self.snapshot.regional.set_tags(&key, tags) {
            self.note(key, Verb::Changed);
        }
    }

    /// Does part of the work in another account or region.
    pub fn within<R>(&mut self, scope: Scope, work: impl FnOnce(&mut Self) -> R) -> R {
        let home = self.scope().clone();
        self.snapshot = self.snapshot.at(scope);
        let result = work(self);
        self.snapshot = self.snapshot.at(home);
        result
    }

    fn put_any(&mut self, kind: &Kind, record: Arc<dyn AnyResource>) {
        let key = record.key();
        let is_new = self.tables_mut(kind).put(&key, record);
        self.note(key, if is_new { Verb::Created } else { Verb::Changed });
    }

    fn delete_any(&mut self, kind: &Kind, key: Key) -> Result<()> {
        let doomed = self.with_parts(kind, key.clone())?;
        self.note(key, Verb::Deleted);
        for key in doomed {
            self.tables_mut(kind).remove(&key);
            self.note(key, Verb::Deleted);
        }
        Ok(())
    }

    /// The resource and all that goes with it, provided that nothing else holds any of them.
    fn with_parts(&self, kind: &Kind, root: Key) -> Result<BTreeSet<Key>> {
        let (mut doomed, mut holders) = (BTreeSet::from([root.clone()]), Vec::new());
        let mut unvisited = vec![root.clone()];
        while let Some(key) = unvisited.pop() {
            for (referrer, relation) in self.tables(kind).referrers(&key) {
                match relation {
                    Relation::PartOf if doomed.insert(referrer.clone()) => unvisited.push(referrer),
                    Relation::Holds => holders.push(referrer),
                    _ => {}
                }
            }
        }
        match holders.iter().find(|holder| !doomed.contains(holder)) {
            Some(holder) => Err(kind.held(&root.name, holder)),
            None => Ok(doomed),
        }
    }

    fn tables_mut(&mut self, kind: &Kind) -> &mut Tables {
        if kind.is_global { &mut self.snapshot.global } else { &mut self.snapshot.regional }
    }

    fn note(&mut self, key: Key, verb: Verb) {
        let order = self.changes.len();
        let (noted, _) = self.changes.entry(key).or_insert((verb, order));
        if verb != Verb::Changed {
            *noted = verb;
        }
    }
}
