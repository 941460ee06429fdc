//! References between resources, and the other names that a resource goes by. Both are entries of one index.

use std::fmt::Display;
use std::marker::PhantomData;

use smol_str::{SmolStr, StrExt, ToSmolStr};

use super::{Kind, Resource};
use crate::ids::Id;

/// A name within a space of names: a resource's ID within its kind, or a value within an [`Alias`].
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// First, since it tells two keys apart sooner.
    pub name: SmolStr,
    pub space: &'static str,
}

impl Key {
    pub fn new(kind: &Kind, id: &str) -> Self {
        Self { space: kind.name, name: if kind.ignores_case { id.to_lowercase_smolstr() } else { id.into() } }
    }

    pub fn of<T: Resource>(id: &Id<T>) -> Self {
        Self::new(T::KIND, id.as_str())
    }
}

/// A second way to find a `T`: by its name, one of its addresses, or the ID of one of its associations.
#[derive(Debug)]
pub struct Alias<T> {
    name: &'static str,
    kind: PhantomData<fn() -> T>,
}

impl<T> Alias<T> {
    /// The name tells it from the kind's other aliases, and names the values that are drawn for it in a recording.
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

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Links(Vec<(Key, Relation)>);

impl Links {
    /// The target cannot be deleted while this resource exists.
    pub fn holds<T: Resource>(&mut self, target: &Id<T>) {
        self.0.push((Key::of(target), Relation::Holds));
    }

    /// This resource is deleted together with the target.
    pub fn part_of<T: Resource>(&mut self, target: &Id<T>) {
        self.0.push((Key::of(target), Relation::PartOf));
    }

    /// The target can go, and leave this resource naming something that is no more.
    pub fn mentions<T: Resource>(&mut self, target: &Id<T>) {
        self.0.push((Key::of(target), Relation::Mentions));
    }

    /// A link whose relation depends on the resource's state.
    pub fn to<T: Resource>(&mut self, target: &Id<T>, relation: Relation) {
        self.0.push((Key::of(target), relation));
    }

    pub fn alias<T>(&mut self, alias: &Alias<T>, value: impl Display) {
        self.0.push((alias.key(value), Relation::Alias));
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Key, Relation)> {
        self.0.iter()
    }

    /// Sorted, with only the strongest link to each target.
    pub(super) fn normalised(mut self) -> Self {
        self.0.sort_unstable();
        self.0.dedup_by(|(later, _), (earlier, _)| later == earlier);
        self
    }

    /// The links that `other` lacks. Both are normalised.
    pub(super) fn without<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a (Key, Relation)> {
        self.iter().filter(|link| other.0.binary_search(link).is_err())
    }
}
