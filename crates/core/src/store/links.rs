//! References between resources, and the other names that a resource goes by. Both are entries of one index.

use std::fmt::Display;
use std::marker::PhantomData;

use smol_str::{SmolStr, StrExt, ToSmolStr};

use super::{Kind, Resource};
use crate::arn::Arn;
use crate::ids::Id;
use crate::known::Known;
use crate::scope::{Home, Level, Scope};

/// A name within a space of names: a resource's ID within its kind, or a value within an [`Alias`].
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// First, since it tells two keys apart sooner.
    pub name: SmolStr,
    pub space: &'static str,
}

impl Key {
    pub fn new(kind: &Kind, id: &str) -> Self {
        Self::within(kind.name, kind.ignores_case, id)
    }

    pub fn of_known(kind: &Known, id: &str) -> Self {
        Self::within(kind.name, kind.ignores_case, id)
    }

    fn within(space: &'static str, ignores_case: bool, id: &str) -> Self {
        Self { space, name: if ignores_case { id.to_lowercase_smolstr() } else { id.into() } }
    }

    pub fn of<T: Resource>(id: &Id<T>) -> Self {
        Self::new(T::KIND, id.as_str())
    }
}

/// Names one resource in the whole cloud.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub key: Key,
    pub home: Home,
}

/// A second way to find a `T`: by its name, one of its addresses, or the ID of one of its associations.
#[derive(Debug)]
pub struct Alias<T> {
    name: &'static str,
    kind: PhantomData<fn() -> T>,
}

impl<T> Alias<T> {
    /// The name tells it from the kind's other aliases, and names the values that are generated for it in a recording.
    pub const fn new(name: &'static str) -> Self {
        Self { name, kind: PhantomData }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub(super) fn key(&self, value: impl Display) -> Key {
        Key { space: self.name, name: value.to_smolstr() }
    }
}

/// How a resource stands to what it links to. The strongest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    PartOf,
    Holds,
    Mentions,
    Alias,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub target: Location,
    pub relation: Relation,
}

/// The links of one resource. A target is looked for from the scope in which that resource was created.
#[derive(Debug)]
pub struct Links<'a> {
    origin: &'a Scope,
    level: Level,
    links: Vec<Link>,
}

impl<'a> Links<'a> {
    pub(super) fn new(origin: &'a Scope, level: Level) -> Self {
        Self { origin, level, links: Vec::new() }
    }

    /// The target cannot be deleted while this resource exists.
    pub fn holds<T: Resource>(&mut self, target: &Id<T>) {
        self.to(target, Relation::Holds);
    }

    /// This resource is deleted together with the target.
    pub fn part_of<T: Resource>(&mut self, target: &Id<T>) {
        self.to(target, Relation::PartOf);
    }

    /// The target can be deleted, which leaves this resource with a dangling reference.
    pub fn mentions<T: Resource>(&mut self, target: &Id<T>) {
        self.to(target, Relation::Mentions);
    }

    /// A link whose relation depends on the resource's state.
    pub fn to<T: Resource>(&mut self, target: &Id<T>, relation: Relation) {
        self.to_other(self.origin, target, relation);
    }

    /// A link to a resource of another account or region.
    pub fn to_other<T: Resource>(&mut self, scope: &Scope, target: &Id<T>, relation: Relation) {
        let target = Location { key: Key::of(target), home: T::KIND.level.home(scope) };
        self.links.push(Link { target, relation });
    }

    /// A link to another service's resource, by its ID.
    pub fn to_known(&mut self, kind: &Known, id: &str, relation: Relation) {
        let target = Location { key: Key::of_known(kind, id), home: kind.level.home(self.origin) };
        self.links.push(Link { target, relation });
    }

    /// Like [`mentions`](Self::mentions), for another service's resource. An ARN of any other kind is passed over.
    pub fn mentions_arn(&mut self, kind: &Known, arn: &str) {
        kind.id_in(arn).into_iter().for_each(|id| self.to_known(kind, id, Relation::Mentions));
    }

    /// The same for [`holds`](Self::holds).
    pub fn holds_arn(&mut self, kind: &Known, arn: &str) {
        kind.id_in(arn).into_iter().for_each(|id| self.to_known(kind, id, Relation::Holds));
    }

    /// Like [`holds_arn`](Self::holds_arn), in the account and the region that the ARN names.
    pub fn holds_elsewhere(&mut self, kind: &Known, arn: &str) {
        if let Some((id, scope)) = kind.id_in(arn).zip(Arn::parse(arn).and_then(|arn| arn.scope())) {
            let target = Location { key: Key::of_known(kind, id), home: kind.level.home(&scope) };
            self.links.push(Link { target, relation: Relation::Holds });
        }
    }

    pub fn alias<T>(&mut self, alias: &Alias<T>, value: impl Display) {
        let target = Location { key: alias.key(value), home: self.level.home(self.origin) };
        self.links.push(Link { target, relation: Relation::Alias });
    }

    /// Sorted, with only the strongest link to each target.
    pub(super) fn finish(mut self) -> Vec<Link> {
        self.links.sort_unstable();
        self.links.dedup_by(|later, earlier| later.target == earlier.target);
        self.links
    }
}
