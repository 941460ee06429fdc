//! A reading handler's view of the cloud.

use std::any::Any;
use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use mocklord_wire::error::{Error, Result};
use mocklord_wire::time::Timestamp;

use super::life_cycle::Begun;
use super::tables::{Tables, keys_after};
use super::{
    Alias, AnyResource, Entry, Key, Kind, Location, Ownership, Reads, Relation, Resource, Store, Tags, World, typed,
};
use crate::ids::{Id, Names};
use crate::known::Known;
use crate::scope::{Home, Level, Scope};
use crate::views::{Source, View};

static NO_TABLES: LazyLock<Tables> = LazyLock::new(Tables::default);

type Records<'a> = Box<dyn Iterator<Item = Arc<dyn AnyResource>> + 'a>;

/// What has passed without a check and why, as a report says it.
pub type Unchecked = Arc<Mutex<BTreeSet<String>>>;

/// Where a call has looked for resources, whether it has found them or not.
pub type LookUps = Arc<Mutex<BTreeSet<Location>>>;

/// The whole cloud at one instant, seen from one account and region. Resources come in the order of their IDs.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) world: Arc<World>,
    pub(super) store: Store,
    pub(super) scope: Scope,
    /// The tables of this scope. A transaction changes them here, and those of other homes in the store.
    pub(super) regional: Tables,
    pub(super) is_admitted: bool,
    pub(super) waived_rules: Vec<&'static str>,
    pub(super) begun: Begun,
    pub(super) reads: Option<Arc<Reads>>,
    full_zones: Vec<String>,
    unchecked: Option<Unchecked>,
    look_ups: Option<LookUps>,
    now: Timestamp,
    access_key: Option<Arc<str>>,
}

/// What names one resource: a typed ID or its record, or the entry or location of one of any kind.
pub trait Stored {
    fn location(&self, cx: &Snapshot) -> Location;
    fn entry<'a>(&self, cx: &'a Snapshot) -> Option<&'a Entry>;
}

impl<T: Resource> Stored for Id<T> {
    fn location(&self, cx: &Snapshot) -> Location {
        cx.locate(T::KIND, Key::of(self))
    }

    fn entry<'a>(&self, cx: &'a Snapshot) -> Option<&'a Entry> {
        cx.entry_of(T::KIND, self.as_str())
    }
}

/// An entry that was found in the caller's own account and region.
impl Stored for Entry {
    fn location(&self, cx: &Snapshot) -> Location {
        cx.locate(self.record.kind(), self.record.key())
    }

    fn entry<'a>(&self, cx: &'a Snapshot) -> Option<&'a Entry> {
        cx.entry_at(&self.location(cx))
    }
}

impl<T: Resource> Stored for Arc<T> {
    fn location(&self, cx: &Snapshot) -> Location {
        self.id().location(cx)
    }

    fn entry<'a>(&self, cx: &'a Snapshot) -> Option<&'a Entry> {
        self.id().entry(cx)
    }
}

impl Stored for Location {
    fn location(&self, _: &Snapshot) -> Location {
        self.clone()
    }

    fn entry<'a>(&self, cx: &'a Snapshot) -> Option<&'a Entry> {
        cx.entry_at(self)
    }
}

impl Snapshot {
    pub fn new(world: &Arc<World>, store: &Store, scope: Scope, now: Timestamp) -> Self {
        let regional = world.tables(store, &scope);
        Self {
            world: Arc::clone(world),
            store: store.clone(),
            scope,
            regional,
            is_admitted: false,
            waived_rules: Vec::new(),
            begun: Begun::new(),
            reads: None,
            full_zones: Vec::new(),
            unchecked: None,
            look_ups: None,
            now,
            access_key: None,
        }
    }

    /// Marks the call as having passed the admission rules before, so that they are not applied again.
    pub fn admitted(self, is_admitted: bool) -> Self {
        Self { is_admitted, ..self }
    }

    /// Whether the call comes from a recording, which has to open whatever limits have been set since.
    pub fn is_admitted(&self) -> bool {
        self.is_admitted
    }

    /// Turns these admission rules off for the call.
    pub fn waiving(self, rules: &[&'static str]) -> Self {
        Self { waived_rules: rules.to_vec(), ..self }
    }

    /// Has the values that the catalog cannot check noted there.
    pub fn with_unchecked(self, unchecked: Option<Unchecked>) -> Self {
        Self { unchecked, ..self }
    }

    /// Says that a value passes only because the catalog cannot tell whether AWS would take it.
    pub fn note_unchecked(&self, what: fmt::Arguments) {
        self.note_gap(format_args!("{what}, which Mocklord's catalog does not know"));
    }

    /// Says that something passes without a check, and why.
    pub fn note_gap(&self, what: fmt::Arguments) {
        if let Some(unchecked) = &self.unchecked {
            unchecked.lock().unwrap_or_else(PoisonError::into_inner).insert(what.to_string());
        }
    }

    /// Has each look-up of a resource noted there.
    pub fn with_look_ups(self, look_ups: Option<LookUps>) -> Self {
        Self { look_ups, ..self }
    }

    /// Takes these zones to be out of capacity for the call.
    pub fn with_full_zones(self, zones: &[String]) -> Self {
        Self { full_zones: zones.to_vec(), ..self }
    }

    pub fn is_full(&self, zone: &str) -> bool {
        self.full_zones.iter().any(|full| full == zone)
    }

    /// Refuses to start something in a zone that an injected fault has filled.
    pub fn ensure_capacity(&self, zone: &str, refusal: impl FnOnce() -> Error) -> Result<()> {
        if self.is_full(zone) { Err(refusal().with_fault("capacity")) } else { Ok(()) }
    }

    /// Notes there each transition that the call shows.
    pub fn noting(self, reads: &Arc<Reads>) -> Self {
        Self { reads: Some(Arc::clone(reads)), ..self }
    }

    pub fn signed_by(self, access_key: Option<Arc<str>>) -> Self {
        Self { access_key, ..self }
    }

    /// The same instant, seen from another account or region.
    pub fn at(&self, scope: Scope) -> Self {
        let elsewhere = Self::new(&self.world, &self.current_store(), scope, self.now);
        Self { begun: self.begun.clone(), reads: self.reads.clone(), look_ups: self.look_ups.clone(), ..elsewhere }
            .admitted(self.is_admitted)
            .waiving(&self.waived_rules)
            .with_full_zones(&self.full_zones)
            .with_unchecked(self.unchecked.clone())
    }

    /// Every account and region in which a call has changed something.
    pub fn scopes(&self) -> impl Iterator<Item = &Scope> {
        self.store.scopes()
    }

    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    pub fn region(&self) -> &str {
        &self.scope.region
    }

    /// The account as a member of a reply.
    pub fn owner(&self) -> Option<String> {
        Some(self.scope.account.to_string())
    }

    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// The caller's access key. Recordings do not keep it, so only reading handlers are told.
    pub fn access_key(&self) -> Option<&str> {
        self.access_key.as_deref()
    }

    /// The read-only data that the sandbox was set up with, such as the catalog, if it is a `T`.
    pub fn reference_data<T: Any>(&self) -> Option<&T> {
        self.world.reference_data.downcast_ref()
    }

    pub fn find<T: Resource>(&self, id: impl Names<T>) -> Option<Arc<T>> {
        typed(self.record(T::KIND, id.text())?)
    }

    /// Like [`find`](Self::find), but refuses an ID that names nothing with the kind's own error.
    pub fn get<T: Resource>(&self, id: impl Names<T>) -> Result<Arc<T>> {
        self.find(&id).ok_or_else(|| T::KIND.not_found(id.text()))
    }

    /// Like [`get`](Self::get), for many IDs.
    pub fn get_all(&self, kind: &Kind, ids: &[String]) -> Result<Vec<Arc<dyn AnyResource>>> {
        ids.iter().map(|id| self.record(kind, id).ok_or_else(|| kind.not_found(id))).collect()
    }

    pub fn all<T: Resource>(&self) -> impl Iterator<Item = Arc<T>> {
        self.all_after(None)
    }

    /// The resources whose keys sort after the given one.
    pub fn all_after<'a, T: Resource>(&'a self, key: Option<&str>) -> impl Iterator<Item = Arc<T>> + use<'a, T> {
        self.listed(T::KIND, key).filter_map(typed)
    }

    /// Like [`all_after`](Self::all_after), with the resource that has the key.
    pub fn all_from<'a, T: Resource>(&'a self, key: Option<&str>) -> impl Iterator<Item = Arc<T>> + use<'a, T> {
        key.and_then(|key| self.find(key)).into_iter().chain(self.all_after(key))
    }

    pub fn count<T: Resource>(&self) -> usize {
        self.tables(T::KIND).count(T::KIND.name)
    }

    /// The `T`s that link to the target, such as the subnets of a VPC.
    pub fn linked<'a, T: Resource, U: Resource>(
        &'a self,
        target: &Id<U>,
    ) -> impl Iterator<Item = Arc<T>> + use<'a, T, U> {
        self.linked_after(target, None)
    }

    pub(crate) fn linked_after<'a, T: Resource, U: Resource>(
        &'a self,
        target: &Id<U>,
        key: Option<&str>,
    ) -> impl Iterator<Item = Arc<T>> + use<'a, T, U> {
        self.linked_to(self.locate(U::KIND, Key::of(target)), key)
    }

    pub(crate) fn linked_to<'a, T: Resource>(
        &'a self,
        target: Location,
        after: Option<&str>,
    ) -> impl Iterator<Item = Arc<T>> + use<'a, T> {
        self.indexed(T::KIND, target, after).filter_map(typed)
    }

    pub fn count_linked<T: Resource, U: Resource>(&self, target: &Id<U>) -> usize {
        self.count_indexed(T::KIND, self.locate(U::KIND, Key::of(target)))
    }

    pub fn find_by<T: Resource>(&self, alias: &Alias<T>, value: impl Display) -> Option<Arc<T>> {
        typed(self.indexed(T::KIND, self.locate(T::KIND, alias.key(value)), None).next()?)
    }

    pub fn count_by<T: Resource>(&self, alias: &Alias<T>, value: impl Display) -> usize {
        self.count_indexed(T::KIND, self.locate(T::KIND, alias.key(value)))
    }

    /// For an alias that several resources can share.
    pub fn all_by<'a, T: Resource>(
        &'a self,
        alias: &Alias<T>,
        value: &dyn Display,
    ) -> impl Iterator<Item = Arc<T>> + use<'a, T> {
        self.all_by_after(alias, value, None)
    }

    /// The last so many of [those](Self::all_by).
    pub fn last_by<T: Resource>(&self, alias: &Alias<T>, value: impl Display, count: usize) -> Vec<Arc<T>> {
        let ids = self.tables(T::KIND).linked(self.locate(T::KIND, alias.key(value)), T::KIND.name);
        let last = Vec::from_iter(ids.into_iter().flat_map(|ids| ids.keys().rev()).take(count));
        last.into_iter().rev().filter_map(|id| self.find(id.as_str())).collect()
    }

    pub(crate) fn all_by_after<'a, T: Resource>(
        &'a self,
        alias: &Alias<T>,
        value: &dyn Display,
        key: Option<&str>,
    ) -> impl Iterator<Item = Arc<T>> + use<'a, T> {
        self.indexed(T::KIND, self.locate(T::KIND, alias.key(value)), key).filter_map(typed)
    }

    pub fn tags(&self, resource: &impl Stored) -> Tags {
        resource.entry(self).map(|entry| entry.tags.clone()).unwrap_or_default()
    }

    /// The regional resource with this ID, whatever its kind, among those of one service.
    pub fn find_any(&self, service: &str, id: &str) -> Option<&Entry> {
        self.regional.find_in_service(service, id)
    }

    /// The resource with this key, whatever its kind.
    pub fn entry(&self, key: &Key) -> Option<&Entry> {
        [Level::Regional, Level::Global, Level::Shared].into_iter().find_map(|level| self.tables_at(level).get(key))
    }

    /// Whether another service has the resource with this ID, and it is not gone.
    pub fn has(&self, kind: &Known, id: &str) -> bool {
        self.find_known(kind, id).is_some()
    }

    /// Where that resource is.
    pub fn find_known(&self, kind: &Known, id: &str) -> Option<Location> {
        let location = Location { key: Key::of_known(kind, id), home: kind.level.home(&self.scope) };
        (self.entry_at(&location)?.record.current_ownership() != Ownership::Gone).then_some(location)
    }

    pub fn entry_at(&self, location: &Location) -> Option<&Entry> {
        self.tables_of(&location.home).get(&location.key)
    }

    /// What links to a resource, in any home.
    pub fn referrers<'a>(&'a self, target: &'a Location) -> impl Iterator<Item = (Location, Relation)> {
        let neighbours = self.tables_of(&target.home).referrers(target);
        let neighbours = neighbours.map(|(key, relation)| (Location { key, home: target.home.clone() }, relation));
        neighbours.chain(self.store.referrers_from_elsewhere(target))
    }

    /// What another service shows of the thing that a reference names, if there is such a thing.
    pub fn view<V: View>(&self, reference: V::Reference<'_>) -> Option<V> {
        let Source(make) =
            self.world.views.iter().find_map(|&source| (source as &dyn Any).downcast_ref::<Source<V>>())?;
        make(self, reference)
    }

    /// The account and region in which a resource was created.
    pub fn origin<T: Resource>(&self, id: &Id<T>) -> &Scope {
        let entry = self.tables(T::KIND).get(&Key::of(id));
        entry.and_then(|entry| entry.origin.as_deref()).unwrap_or(&self.scope)
    }

    /// Every resource that belongs to this very scope.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.regional.entries()
    }

    /// Like [`entries`](Self::entries), from the resource of this kind and ID on, be it there or not.
    pub fn entries_from<'a>(&'a self, kind: &'a str, id: &'a str) -> impl Iterator<Item = &'a Entry> {
        self.regional.entries_from(kind, id)
    }

    pub(super) fn tables(&self, kind: &Kind) -> &Tables {
        self.tables_at(kind.level)
    }

    fn tables_at(&self, level: Level) -> &Tables {
        match level {
            Level::Regional => &self.regional,
            Level::Global | Level::Shared => self.tables_of(&level.home(&self.scope)),
        }
    }

    pub(super) fn tables_of(&self, home: &Home) -> &Tables {
        match home {
            Home::Regional(scope) if *scope == self.scope => &self.regional,
            _ => self.store.homes.get(home).unwrap_or(&NO_TABLES),
        }
    }

    pub(crate) fn locate(&self, kind: &Kind, key: Key) -> Location {
        Location { key, home: kind.level.home(&self.scope) }
    }

    /// The store, with what a transaction has changed so far.
    pub(super) fn current_store(&self) -> Store {
        let mut store = self.store.clone();
        store.set_home(Home::Regional(self.scope.clone()), self.regional.clone());
        store
    }

    /// That store's weight.
    pub(super) fn weight(&self) -> usize {
        self.store.weight_with(&Home::Regional(self.scope.clone()), &self.regional)
    }

    // What follows is not generic, so that it is compiled once and not for every kind.

    pub(super) fn record(&self, kind: &Kind, id: &str) -> Option<Arc<dyn AnyResource>> {
        Some(self.entry_of(kind, id)?.record.clone())
    }

    fn entry_of(&self, kind: &Kind, id: &str) -> Option<&Entry> {
        let key = Key::new(kind, id);
        if let Some(look_ups) = &self.look_ups {
            look_ups.lock().unwrap_or_else(PoisonError::into_inner).insert(self.locate(kind, key.clone()));
        }
        self.tables(kind).get(&key)
    }

    fn count_indexed(&self, kind: &Kind, target: Location) -> usize {
        self.tables(kind).linked(target, kind.name).map_or(0, |ids| ids.size())
    }

    fn indexed(&self, kind: &'static Kind, target: Location, after: Option<&str>) -> Records<'_> {
        let ids = self.tables(kind).linked(target, kind.name).map(|ids| ids.range(keys_after(after)));
        Box::new(ids.into_iter().flatten().filter_map(|(id, _)| self.record(kind, id)))
    }

    fn listed(&self, kind: &Kind, after: Option<&str>) -> Records<'_> {
        Box::new(self.tables(kind).of_kind(kind.name, after).map(|entry| entry.record.clone()))
    }
}
