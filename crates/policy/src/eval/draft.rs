//! A collection that the solutions of rules or of a comprehension add to.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use crate::budget::Tally;
use crate::error::{Error, Result};
use crate::syntax::Shape;
use crate::value::Value;

pub enum Draft {
    Whole(Value),
    Array(Vec<Value>),
    Set(BTreeSet<Value>),
    Object(BTreeMap<Value, Draft>),
}

impl Draft {
    pub fn empty(shape: Shape) -> Self {
        match shape {
            Shape::Array => Self::Array(Vec::new()),
            Shape::Set => Self::Set(BTreeSet::new()),
            Shape::Object => Self::Object(BTreeMap::new()),
        }
    }

    /// Even with one entry, a B-tree has room for about a dozen.
    fn inner(shape: Shape, tally: &mut Tally) -> Self {
        tally.count_bytes(12 * size_of::<(Value, Self)>());
        Self::empty(shape)
    }

    /// `outputs` are the keys of a place, and then the value that it has, or that is added to what is there.
    pub fn add(&mut self, mut outputs: Vec<Value>, is_additive: bool, tally: &mut Tally) -> Result<()> {
        let conflict = || Error::new("an object is given two values for one key");
        let Some(value) = outputs.pop() else { return Ok(()) };
        let mut place = self;
        let mut keys = outputs.into_iter().peekable();
        while let Some(key) = keys.next() {
            let Self::Object(members) = place else { return Err(conflict()) };
            place = match members.entry(key) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    tally.count(entry.key().clone())?;
                    entry.insert(match keys.peek() {
                        Some(_) => Self::inner(Shape::Object, tally),
                        None if is_additive => Self::inner(Shape::Set, tally),
                        None => Self::Whole(tally.count(value.clone())?),
                    })
                }
            };
        }
        match place {
            Self::Whole(known) if !is_additive && *known == value => {}
            Self::Array(items) => items.push(tally.count(value)?),
            Self::Set(items) if is_additive => {
                if items.insert(value.clone()) {
                    tally.count(value)?;
                }
            }
            _ => return Err(conflict()),
        }
        Ok(())
    }
}

impl From<Draft> for Value {
    fn from(draft: Draft) -> Self {
        match draft {
            Draft::Whole(value) => value,
            Draft::Array(items) => Self::array(items),
            Draft::Set(items) => Self::set(items),
            Draft::Object(members) => Self::object(members.into_iter().map(|(key, draft)| (key, draft.into()))),
        }
    }
}
