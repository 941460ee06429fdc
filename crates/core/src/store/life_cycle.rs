//! The transitional states, such as `pending` and `deleting`, as handlers see them.
//!
//! A record always holds its final state. A handler [begins](Tx::begin) a transition, and `describe` asks for the
//! [state to show](Snapshot::state_of). The transition ends with the call's reply, unless its kind has been made slow.

use std::collections::BTreeMap;
use std::fmt::Display;

use mocklord_wire::error;
use mocklord_wire::error::{Code, Result};
use smol_str::{SmolStr, ToSmolStr};

use super::{Key, Kind, Location, Resource, Snapshot, Tx};
use crate::ids::Id;
use crate::rules::RESOURCE_STATE;

/// The transitions that the running call has begun, each with AWS's word for it.
pub(super) type Begun = BTreeMap<Location, SmolStr>;

impl Tx {
    /// Has a resource pass through a transitional state, on its way to the one that is stored or to being gone.
    pub fn begin<T: Resource>(&mut self, id: &Id<T>, state: impl Display) {
        self.begin_any(T::KIND, id.as_str(), &state);
    }

    /// [Begins](Self::begin) a transition, and describes the resource in it.
    pub fn shown_as<T: Resource>(&mut self, record: &T, state: impl Display) -> T::Description {
        self.begin(record.id(), state);
        record.describe(self)
    }

    fn begin_any(&mut self, kind: &Kind, id: &str, state: &dyn Display) {
        let location = self.locate(kind, Key::new(kind, id));
        self.snapshot.begun.insert(location, state.to_smolstr());
    }
}

impl Snapshot {
    /// The transitional state that a resource is in, for a reply to show.
    pub fn transition<T: Resource>(&self, id: &Id<T>) -> Option<&str> {
        self.transition_of_any(T::KIND, id.as_str())
    }

    /// A resource's state as a member of a reply: the transitional one, or else the settled one.
    pub fn state_of<T: Resource, S: for<'a> From<&'a str>>(&self, id: &Id<T>, settled: S) -> Option<S> {
        Some(self.transition(id).map_or(settled, S::from))
    }

    /// Whether an earlier call has left a resource in this transitional state.
    pub fn is_still<T: Resource>(&self, id: &Id<T>, state: &str) -> bool {
        self.lasting_transition(T::KIND, id.as_str()) == Some(state)
    }

    /// Refuses a call while an earlier one has left the resource in any transitional state.
    pub fn admit_settled<T: Resource>(&self, id: &Id<T>, code: Code) -> Result<()> {
        self.admit_transition(T::KIND, id.as_str(), None, code)
    }

    /// Like [`admit_settled`](Self::admit_settled), for one transitional state.
    pub fn admit_past<T: Resource>(&self, id: &Id<T>, state: &str, code: Code) -> Result<()> {
        self.admit_transition(T::KIND, id.as_str(), Some(state), code)
    }

    fn transition_of_any(&self, kind: &Kind, id: &str) -> Option<&str> {
        if self.begun.is_empty() && self.store.underway.is_none() {
            return None;
        }
        let location = self.locate(kind, Key::new(kind, id));
        if let Some(state) = self.begun.get(&location) {
            return Some(state);
        }
        let state = self.lasting_transition(kind, id)?;
        if let Some(reads) = &self.reads {
            reads.note(location);
        }
        Some(state)
    }

    fn lasting_transition(&self, kind: &Kind, id: &str) -> Option<&str> {
        self.store.underway.as_ref()?.state(&self.locate(kind, Key::new(kind, id)), self.now())
    }

    fn admit_transition(&self, kind: &Kind, id: &str, refused: Option<&str>, code: Code) -> Result<()> {
        match self.lasting_transition(kind, id) {
            Some(state) if refused.is_none_or(|refused| refused == state) && self.enforces(RESOURCE_STATE) => {
                let noun = kind.type_name();
                let refusal =
                    error!(code, "The {noun} '{id}' is in the '{state}' state, which is not valid for this operation.");
                Err(RESOURCE_STATE.refusal(refusal))
            }
            _ => Ok(()),
        }
    }
}
