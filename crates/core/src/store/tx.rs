//! A writing handler's draft of the cloud.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;
use std::sync::Arc;

use mocklord_wire::error::Result;

use super::life_cycle::Begun;
use super::room::Growth;
use super::tables::Tables;
use super::{
    AnyResource, Entry, GeneratedValues, Key, Kind, Link, Links, Location, Relation, Resource, Snapshot, Store, Stored,
    Tags,
};
use crate::ids::{Id, Names};
use crate::scope::{Home, Level, Scope};

/// A [`Snapshot`] that can be changed. Nobody else sees the changes unless the handler succeeds, so a handler may
/// refuse a call at any point, with nothing to undo.
pub struct Tx {
    pub(super) snapshot: Snapshot,
    pub(super) generated: GeneratedValues,
    pub(super) growth: Growth,
    /// Each with its place in the order of first touch.
    pub(super) changes: BTreeMap<Location, (Verb, usize)>,
    /// Where records have been stored, each with the one that was there at the start.
    pub(super) stored: BTreeMap<Location, Option<Arc<dyn AnyResource>>>,
}

/// What a transaction leaves for its caller to commit.
pub struct Draft {
    pub store: Store,
    pub changes: Vec<Change>,
    pub generated: GeneratedValues,
    pub(super) begun: Begun,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    pub verb: Verb,
    pub key: Key,
    pub home: Home,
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
    pub fn new(snapshot: Snapshot, generated: GeneratedValues) -> Self {
        Self { snapshot, generated, growth: Growth::default(), changes: BTreeMap::new(), stored: BTreeMap::new() }
    }

    /// Holds each record that has been stored to its [own rules](Resource::validate). One that broke them before, as it may
    /// if a rule was off, does not stand in the way of a change.
    pub fn validate(&self) -> Result<()> {
        for (location, old) in &self.stored {
            let Some(entry) = self.entry_at(location) else { continue };
            let scope = location.home.scope_near(self.scope());
            let elsewhere = (scope != *self.scope()).then(|| self.at(scope));
            let cx = elsewhere.as_ref().unwrap_or(self);
            if let Err(error) = entry.record.validate_record(cx)
                && old.as_ref().is_none_or(|old| old.validate_record(cx).is_ok())
            {
                return Err(error);
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Draft {
        let store = self.snapshot.current_store();
        let mut changes = Vec::from_iter(self.changes);
        changes.sort_by_key(|&(_, order)| order);
        let changes =
            changes.into_iter().map(|(Location { key, home }, (verb, _))| Change { verb, key, home }).collect();
        Draft { store, changes, generated: self.generated, begun: self.snapshot.begun }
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
        self.ensure_not_overgrown()?;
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

    pub fn set_tags(&mut self, resource: &impl Stored, tags: Tags) {
        self.set_tags_at(resource.location(self), tags);
    }

    /// Adds [the links of one child](Resource::child_links) of a stored resource, which has to be put with that child.
    pub fn link_child<T: Resource>(&mut self, parent: &Id<T>, declare: impl FnOnce(&mut Links)) {
        self.reindex(&parent.location(self), &[], &self.links_of(parent, declare));
    }

    /// Takes them away again.
    pub fn unlink_child<T: Resource>(&mut self, parent: &Id<T>, declare: impl FnOnce(&mut Links)) {
        self.reindex(&parent.location(self), &self.links_of(parent, declare), &[]);
    }

    fn links_of<T: Resource>(&self, parent: &Id<T>, declare: impl FnOnce(&mut Links)) -> Vec<Link> {
        let mut links = Links::new(self.origin(parent), T::KIND.level);
        declare(&mut links);
        links.finish()
    }

    /// Lets the resources of this region that link to one [react](Resource::react) to its change.
    pub fn announce<T: Resource>(&mut self, id: &Id<T>) -> Result<()> {
        let target = self.locate(T::KIND, Key::of(id));
        self.tell_referrers(&target, &|record, tx| record.react_to_change(tx, &target.key))
    }

    /// Lets those that link to one [let go](Resource::let_go) of it.
    pub fn ask_for_release<T: Resource>(&mut self, id: &Id<T>) -> Result<()> {
        let target = self.locate(T::KIND, Key::of(id));
        self.tell_referrers(&target, &|record, tx| record.release_held(tx, &target.key))
    }

    fn tell_referrers(
        &mut self,
        target: &Location,
        tell: &dyn Fn(&dyn AnyResource, &mut Self) -> Result<()>,
    ) -> Result<()> {
        let keys: Vec<Key> = self.regional.referrers(target).map(|(key, _)| key).collect();
        for key in keys {
            if let Some(record) = self.regional.get(&key).map(|entry| Arc::clone(&entry.record)) {
                tell(&*record, self)?;
            }
        }
        Ok(())
    }

    /// A transaction whose changes are thrown away, to learn whether some work would succeed.
    pub fn trial(cx: &Snapshot) -> Self {
        Self::new(cx.clone(), GeneratedValues::new(Vec::new(), super::Values::new()))
    }

    /// Does part of the work in another account or region.
    pub fn within<R>(&mut self, scope: Scope, work: impl FnOnce(&mut Self) -> R) -> R {
        let home = self.scope().clone();
        self.snapshot = self.snapshot.at(scope);
        let result = work(self);
        self.snapshot = self.snapshot.at(home);
        result
    }

    fn set_tags_at(&mut self, location: Location, tags: Tags) {
        // A call that is bound to be refused must not go on to tag thousands of resources.
        if self.entry_at(&location).is_some() && !self.is_overgrown() {
            self.change_tables(&location.home, |tables| tables.set_tags(&location.key, tags));
            self.note(location, Verb::Changed);
        }
    }

    /// A record that replaces another keeps that one's tags and origin.
    fn put_any(&mut self, kind: &Kind, record: Arc<dyn AnyResource>) {
        let location = self.locate(kind, record.key());
        let old = self.snapshot.tables(kind).get(&location.key);
        self.stored.entry(location.clone()).or_insert_with(|| old.map(|old| Arc::clone(&old.record)));
        let (verb, old_links, entry) = match old {
            Some(old) => {
                (Verb::Changed, old.own_links(&location.home), Entry::new(record, old.tags.clone(), old.origin.clone()))
            }
            None => {
                let origin = (kind.level != Level::Regional).then(|| Arc::new(self.scope().clone()));
                (Verb::Created, Vec::new(), Entry::new(record, Tags::default(), origin))
            }
        };
        self.reindex(&location, &old_links, &entry.own_links(&location.home));
        self.change_tables(&location.home, |tables| tables.insert(&location.key, entry));
        self.note(location, verb);
    }

    fn delete_any(&mut self, kind: &Kind, key: Key) -> Result<()> {
        let root = self.locate(kind, key);
        let deleted = self.with_parts(kind, &root)?;
        self.note(root, Verb::Deleted);
        for location in deleted {
            let entry = self.tables_of(&location.home).get(&location.key);
            let links = entry.map(|entry| entry.links(&location.home)).unwrap_or_default();
            self.reindex(&location, &links, &[]);
            self.change_tables(&location.home, |tables| tables.remove(&location.key));
            self.note(location, Verb::Deleted);
        }
        Ok(())
    }

    /// The resource and all that goes with it, provided that nothing else holds any of them.
    fn with_parts(&self, kind: &Kind, root: &Location) -> Result<BTreeSet<Location>> {
        let mut deleted = BTreeSet::from([root.clone()]);
        let mut holders = Vec::new();
        let mut unvisited = vec![root.clone()];
        while let Some(target) = unvisited.pop() {
            for (referrer, relation) in self.referrers(&target) {
                match relation {
                    Relation::PartOf if deleted.insert(referrer.clone()) => unvisited.push(referrer),
                    Relation::Holds => holders.push(referrer),
                    _ => {}
                }
            }
        }
        match holders.iter().find(|holder| !deleted.contains(holder)) {
            Some(holder) => Err(kind.held(&root.key.name, &holder.key)),
            None => Ok(deleted),
        }
    }

    fn reindex(&mut self, source: &Location, old: &[Link], new: &[Link]) {
        self.change_tables(&source.home, |tables| tables.reindex(&source.key, old, new));
        self.snapshot.store.reindex_crossings(source, old, new);
    }

    fn change_tables(&mut self, home: &Home, change: impl FnOnce(&mut Tables)) {
        let Self { snapshot, growth, .. } = self;
        let weighed = |tables: &mut Tables| {
            let before = tables.weight;
            change(tables);
            growth.note(before, tables.weight);
        };
        match home {
            Home::Regional(scope) if *scope == snapshot.scope => weighed(&mut snapshot.regional),
            _ => snapshot.store.change_home(home, weighed),
        }
    }

    fn note(&mut self, location: Location, verb: Verb) {
        let order = self.changes.len();
        let (noted, _) = self.changes.entry(location).or_insert((verb, order));
        if verb != Verb::Changed {
            *noted = verb;
        }
    }
}
