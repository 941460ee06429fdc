//! The contents of a string or a collection, measured once.

use std::cmp::Ordering;
use std::ops::Deref;
use std::sync::Arc;

use super::{Member, Value};
use crate::budget::Lease;

/// What the two allocations of a `Shared` take beside its contents, in bytes.
const OVERHEAD: usize = 80;

#[derive(Clone, Copy)]
pub struct Extent {
    /// The bytes that a value would take if it shared nothing.
    pub size: usize,
    pub depth: usize,
}

impl Extent {
    pub const SCALAR: Self = Self { size: size_of::<Value>(), depth: 0 };

    fn around<'a>(parts: impl Iterator<Item = &'a Value>) -> Self {
        parts.map(Value::extent).fold(Self { depth: 1, ..Self::SCALAR }, |whole, part| Self {
            size: whole.size.saturating_add(part.size),
            depth: whole.depth.max(part.depth + 1),
        })
    }
}

pub struct Shared<T: ?Sized>(Arc<Measured<T>>);

struct Measured<T: ?Sized> {
    contents: Box<T>,
    extent: Extent,
    _lease: Lease,
}

impl<T: ?Sized> Shared<T> {
    fn new(extent: Extent, contents: Box<T>) -> Self {
        let lease = Lease::new(OVERHEAD + size_of_val(&*contents));
        Self(Arc::new(Measured { contents, extent, _lease: lease }))
    }

    pub fn extent(&self) -> Extent {
        self.0.extent
    }
}

impl Shared<str> {
    pub(super) fn text(text: Box<str>) -> Self {
        Self::new(Extent { size: Extent::SCALAR.size + text.len(), depth: 0 }, text)
    }
}

impl Shared<[Value]> {
    pub(super) fn items(items: Box<[Value]>) -> Self {
        Self::new(Extent::around(items.iter()), items)
    }
}

impl Shared<[Member]> {
    pub(super) fn members(members: Box<[Member]>) -> Self {
        Self::new(Extent::around(members.iter().flat_map(|(key, value)| [key, value])), members)
    }
}

impl<T: ?Sized> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: ?Sized> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.contents
    }
}

impl<T: ?Sized + Ord> Ord for Shared<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        if Arc::ptr_eq(&self.0, &other.0) { Ordering::Equal } else { (**self).cmp(other) }
    }
}

impl<T: ?Sized + Ord> PartialOrd for Shared<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: ?Sized + Eq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

impl<T: ?Sized + Eq> Eq for Shared<T> {}
