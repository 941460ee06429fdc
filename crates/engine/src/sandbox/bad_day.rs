//! Answers a client's call under the sandbox's [conditions](crate::conditions), and changes those.

use std::collections::BTreeSet;
use std::sync::Arc;

use mocklord_core::service::Output;
use mocklord_core::store::{Change, Delay};
use mocklord_wire::error::{About, Error, Result};

use super::Sandbox;
use crate::cloud::Call;
use crate::code;
use crate::conditions::{Active, Conditions, FaultKind};
use crate::recording::Event;

pub struct Answer {
    pub result: Result<(Output, Vec<Change>)>,
    /// The faults that struck the call without refusing it. One that did is named by its [error](Error::fault).
    pub faults: Vec<FaultKind>,
}

impl Sandbox {
    /// Runs a client's [call](Self::call), unless a fault is in the way.
    pub async fn answer(&self, call: &Call) -> Answer {
        match self.active.load_full() {
            None => Answer { result: self.call(call).await, faults: Vec::new() },
            Some(active) => Box::pin(self.answer_under(&active, call)).await,
        }
    }

    async fn answer_under(&self, active: &Active, call: &Call) -> Answer {
        let seed = self.state().seed();
        let picked = Vec::from_iter(active.faults.iter().filter(|armed| armed.picks(call, seed)));
        let of_kind = |kind| picked.iter().filter(move |armed| armed.fault.kind == kind);
        let mut faults = Vec::new();

        for armed in &picked {
            if let Some(delay) = armed.fault.delay.filter(|_| armed.strike()) {
                tokio::time::sleep(delay.0).await;
                faults.push(FaultKind::Latency);
            }
        }
        if let Some(error) = picked.iter().find_map(|it| it.fault.refusal(call.service).filter(|_| it.strike())) {
            return Answer { result: Err(error), faults };
        }

        let mut call = call.clone();
        call.full_zones = picked.iter().filter_map(|armed| armed.fault.zone.clone()).collect();
        let result = self.call(&call).await;
        match &result {
            Ok(_) => faults.extend(of_kind(FaultKind::Drop).any(|armed| armed.strike()).then_some(FaultKind::Drop)),
            Err(error) => {
                let is_named = |zone: &String| error.fault().is_some() && error.message().contains(zone);
                if let Some(armed) = of_kind(FaultKind::Capacity).find(|it| it.fault.zone.iter().any(is_named)) {
                    armed.strike();
                }
            }
        }
        Answer { result, faults }
    }

    pub fn conditions(&self) -> Conditions {
        self.active.load().as_ref().map(|active| active.conditions.clone()).unwrap_or_default()
    }

    /// How long the transitions of a kind last, if it is slow.
    pub fn delay_of(&self, kind: &str) -> Option<Delay> {
        self.active.load().as_ref()?.pace.slow.get(kind).copied()
    }

    /// Replaces the conditions, and starts every count again. This blocks, as [`control`](Self::control) does.
    pub fn set_conditions(&self, conditions: Conditions) -> Result<()> {
        self.activate(|_| Active::new(&self.cloud, conditions, &[]))
    }

    /// Like [`set_conditions`](Self::set_conditions), but the faults that stay go on counting.
    pub fn change_conditions(&self, change: impl FnOnce(&mut Conditions)) -> Result<()> {
        self.activate(|earlier| {
            let mut conditions = self.conditions();
            change(&mut conditions);
            Active::new(&self.cloud, conditions, earlier.map_or(&[], |earlier| &earlier.faults))
        })
    }

    /// The transitions of a kind that is no longer slow end at once.
    fn activate(&self, next: impl FnOnce(Option<&Active>) -> anyhow::Result<Option<Active>>) -> Result<()> {
        self.control(|writer| {
            let next = next(self.active.load().as_deref());
            let next =
                next.map_err(|error| Error::new(code::INVALID_CONDITIONS, &[About::Request], format!("{error:#}")))?;
            let is_slow = |kind: &str| next.as_ref().is_some_and(|next| next.pace.slow.contains_key(kind));
            let ended: BTreeSet<_> =
                writer.state().kinds_in_transition(self.clock.now()).filter(|it| !is_slow(it)).collect();
            if !ended.is_empty() {
                writer.apply(&Event::Settle { kinds: ended.into_iter().map(String::from).collect() })?;
            }
            self.active.store(next.map(Arc::new));
            Ok(())
        })
    }
}
