//! Calls while something is slow or lagging. A client then sees the store with what is still being deleted, and without
//! what is too new to be found.
//!
//! A write is only tried on that view, to learn whether AWS would refuse it. It then runs on the store as it is.

use std::sync::Arc;
use std::time::Duration;

use mocklord_core::rules::RESOURCE_STATE;
use mocklord_core::service::Output;
use mocklord_core::store::{Reads, Snapshot, Store};
use mocklord_wire::error::Result;
use mocklord_wire::time::Timestamp;

use super::{Call, CallContext, Cloud, State};

/// The name of the fault behind a refusal that only lag has caused.
pub const LAG: &str = "lag";

/// A call's handler, with its input.
type Run<'a> = &'a dyn Fn(Snapshot) -> Result<Output>;

impl State {
    /// The state as it is once all that is slow or lagging has caught up.
    pub fn settled(&self) -> Self {
        Self { store: self.store.settled(), ..self.clone() }
    }

    /// Whether anything may be slow or lagging.
    pub fn is_underway(&self) -> bool {
        self.store.is_underway()
    }

    /// The state with what is still being deleted.
    pub fn with_lingering(&self, now: Timestamp) -> Self {
        Self { store: self.store.with_lingering(now).unwrap_or_else(|| self.store.clone()), ..self.clone() }
    }

    /// The kind of each resource that is in a transition.
    pub fn kinds_in_transition(&self, now: Timestamp) -> impl Iterator<Item = &'static str> {
        self.store.kinds_in_transition(now)
    }

    /// Lets time pass for what is slow or lagging. Returns whether anything has caught up.
    pub fn skip(&mut self, time: Duration, now: Timestamp) -> bool {
        self.store.skip(time, now)
    }

    /// Ends the transitions of these kinds.
    pub fn settle(&mut self, kinds: &[String]) {
        self.store.settle(kinds);
    }
}

impl Cloud {
    pub(super) fn read_apparent(&self, state: &State, call: &Call, context: &CallContext, read: Run) -> Result<Output> {
        let whole = state.with_lingering(context.time).store;
        let lagging = without_lagging(&whole, context);
        let reads = Arc::new(Reads::default());
        match read(self.view(lagging.as_ref().unwrap_or(&whole), call, context).noting(&reads)) {
            Ok(output) => {
                whole.count_read(&reads);
                Ok(output)
            }
            Err(error) if lagging.is_some() && read(self.view(&whole, call, context)).is_ok() => {
                Err(error.with_fault(LAG))
            }
            Err(error) => Err(error),
        }
    }

    /// Refuses a write for which it is too early.
    pub(super) fn admit_apparent(&self, state: &State, call: &Call, context: &CallContext, write: Run) -> Result<()> {
        let refusal = |store: &Store| write(self.view(store, call, context)).err();
        if self.view(&state.store, call, context).enforces(RESOURCE_STATE)
            && let Some(error) = state.store.with_lingering(context.time).as_ref().and_then(refusal)
            && refusal(&state.store).as_ref() != Some(&error)
        {
            return Err(RESOURCE_STATE.refusal(error));
        }
        match without_lagging(&state.store, context).as_ref().and_then(refusal) {
            Some(error) if refusal(&state.store).is_none() => Err(error.with_fault(LAG)),
            _ => Ok(()),
        }
    }
}

/// Lag ends for all resources when it is turned off.
fn without_lagging(store: &Store, context: &CallContext) -> Option<Store> {
    context.pace.as_ref().filter(|pace| !pace.lag.is_empty()).and_then(|_| store.without_lagging(context.time))
}
