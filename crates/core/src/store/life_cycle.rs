//! The transitional states, such as `pending` and `deleting`, as handlers see them.
//!
//! A record always holds its final state. A handler [begins](Tx::begin) a transition, and `describe` asks for the
//! [state to show](Snapshot::state_of). The transition ends with the call's reply, unless its kind has been made slow.

use std::collections::BTreeMap;
use std::fmt::Display;

use mocklord_wire::error;
use mocklord_wire::error::{Code, Result};
use smol_str::{SmolStr, ToSmolStr};

use super::underway::Lasting;
use super::{Key, Kind, Location, Resource, Snapshot, Tx};
use crate::ids::Id;
use crate::rules::RESOURCE_STATE;

/// What is in a transition: a resource, or a part of one that has no record of its own, such as an attachment.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Subject {
    pub location: Location,
    pub part: Option<SmolStr>,
}

impl Subject {
    pub fn whole(location: &Location) -> Self {
        Self { location: location.clone(), part: None }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Transition {
    /// AWS's word for it.
    pub state: SmolStr,
    /// Whether it takes a part out of its resource.
    pub is_removal: bool,
}

/// The transitions that the running call has begun.
pub(super) type Begun = BTreeMap<Subject, Transition>;

impl Tx {
    /// Has a resource pass through a transitional state, on its way to the one that is stored or to being gone.
    pub fn begin<T: Resource>(&mut self, id: &Id<T>, state: impl Display) {
        self.begin_any(T::KIND, id.as_str(), None, Transition { state: state.to_smolstr(), is_removal: false });
    }

    /// [Begins](Self::begin) a transition, and describes the resource in it.
    pub fn shown_as<T: Resource>(&mut self, record: &T, state: impl Display) -> T::Description {
        self.begin(record.id(), state);
        record.describe(self)
    }

    /// Has a part pass through a transitional state, and gives that back. Any name that tells the parts apart will do.
    pub fn begin_part<T: Resource, S: Display>(&mut self, id: &Id<T>, part: &str, state: S) -> S {
        self.begin_any(T::KIND, id.as_str(), Some(part), Transition { state: state.to_smolstr(), is_removal: false });
        state
    }

    /// Like [`begin_part`](Self::begin_part), for a part that the call takes out of the record. Clients go on seeing
    /// the record as it was, until the transition ends or another call changes it.
    pub fn begin_removal<T: Resource, S: Display>(&mut self, id: &Id<T>, part: &str, state: S) -> S {
        self.begin_any(T::KIND, id.as_str(), Some(part), Transition { state: state.to_smolstr(), is_removal: true });
        state
    }

    fn begin_any(&mut self, kind: &Kind, id: &str, part: Option<&str>, transition: Transition) {
        debug_assert!(kind.transition_time.is_some(), "{} does not state how long its transitions take", kind.name);
        let subject = self.subject(kind, id, part);
        self.snapshot.begun.insert(subject, transition);
    }
}

impl Snapshot {
    /// The transitional state that a resource is in, for a reply to show.
    pub fn transition<T: Resource>(&self, id: &Id<T>) -> Option<&str> {
        self.transition_of_any(T::KIND, id.as_str(), None)
    }

    /// A resource's state as a member of a reply: the transitional one, or else the settled one.
    pub fn state_of<T: Resource, S: for<'a> From<&'a str>>(&self, id: &Id<T>, settled: S) -> Option<S> {
        Some(self.transition(id).map_or(settled, S::from))
    }

    /// The state of a [part](Tx::begin_part): the transitional one, or else the settled one.
    pub fn state_of_part<T: Resource, S: for<'a> From<&'a str>>(&self, id: &Id<T>, part: &str, settled: S) -> S {
        self.transition_of_any(T::KIND, id.as_str(), Some(part)).map_or(settled, S::from)
    }

    /// Whether an earlier call has left a resource in this transitional state.
    pub fn is_still<T: Resource>(&self, id: &Id<T>, state: &str) -> bool {
        self.lasting_transition(T::KIND, id.as_str()).is_some_and(|lasting| lasting.state == state)
    }

    /// Whether this is the first read by a client since an earlier call left a resource in a transitional state.
    pub fn is_first_to_see<T: Resource>(&self, id: &Id<T>) -> bool {
        self.reads.is_some() && self.lasting_transition(T::KIND, id.as_str()).is_some_and(|it| it.reads() == 0)
    }

    /// Refuses a call while an earlier one has left the resource in any transitional state.
    pub fn admit_settled<T: Resource>(&self, id: &Id<T>, code: Code) -> Result<()> {
        self.admit_transition(T::KIND, id.as_str(), None, code)
    }

    /// Like [`admit_settled`](Self::admit_settled), for one transitional state.
    pub fn admit_past<T: Resource>(&self, id: &Id<T>, state: &str, code: Code) -> Result<()> {
        self.admit_transition(T::KIND, id.as_str(), Some(state), code)
    }

    fn subject(&self, kind: &Kind, id: &str, part: Option<&str>) -> Subject {
        Subject { location: self.locate(kind, Key::new(kind, id)), part: part.map(SmolStr::new) }
    }

    fn transition_of_any(&self, kind: &Kind, id: &str, part: Option<&str>) -> Option<&str> {
        if self.begun.is_empty() && self.store.underway.is_none() {
            return None;
        }
        let subject = self.subject(kind, id, part);
        if let Some(transition) = self.begun.get(&subject) {
            return Some(&transition.state);
        }
        let lasting = self.store.underway.as_ref()?.transition(&subject, self.now())?;
        if let Some(reads) = &self.reads {
            reads.note(subject);
        }
        Some(&lasting.state)
    }

    fn lasting_transition(&self, kind: &Kind, id: &str) -> Option<&Lasting> {
        self.store.underway.as_ref()?.transition(&self.subject(kind, id, None), self.now())
    }

    fn admit_transition(&self, kind: &Kind, id: &str, refused: Option<&str>, code: Code) -> Result<()> {
        match self.lasting_transition(kind, id).map(|lasting| lasting.state.as_str()) {
            Some(state) if refused.is_none_or(|refused| refused == state) && self.enforces(RESOURCE_STATE) => {
                let noun = kind.type_name();
                let refusal = error!(
                    code,
                    [kind.conflict(id)],
                    "The {noun} '{id}' is in the '{state}' state, which is not valid for this operation."
                );
                Err(RESOURCE_STATE.refusal(refusal))
            }
            _ => Ok(()),
        }
    }
}
