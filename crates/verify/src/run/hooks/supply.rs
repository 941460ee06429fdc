//! Creates what is assumed to exist, in the way that each kind states.

use std::collections::BTreeMap;

use mocklord_core::assume::{Assumer, Json, Wanted};
use mocklord_core::scope::Scope;
use mocklord_core::service::Services;
use mocklord_core::store::{Kind, Snapshot, Values, Verb};
use mocklord_engine::cloud::{Call, CallContext};
use mocklord_engine::sandbox::Sandbox;
use mocklord_wire::error::{Error, Result};
use mocklord_wire::model::json as shapes;

use super::Ledger;
use crate::guess::Guesser;
use crate::trace::Origin;

/// What has been supplied to one sandbox.
#[derive(Clone, Default)]
pub struct Supplies {
    /// Oldest first, and without their parts.
    resources: Vec<(Scope, &'static Kind, String)>,
    /// For each kind, the first ID from outside that the stack names.
    pub first_named: BTreeMap<&'static str, String>,
    calls: Vec<(Call, Values)>,
}

impl Supplies {
    /// For a sandbox that has them already.
    #[must_use]
    pub fn without_calls(&self) -> Self {
        Self { calls: Vec::new(), ..self.clone() }
    }

    /// Supplies the same to another sandbox.
    pub fn repeat_in(&self, sandbox: &Sandbox) {
        for (call, values) in &self.calls {
            // What failed here is supplied again when it is needed.
            let _ = sandbox.provide(call, values.clone());
        }
    }

    pub fn has(&self, kind: &Kind, id: &str) -> bool {
        self.resources.iter().any(|(_, of, supplied)| of.name == kind.name && supplied == id)
    }

    /// Whether one was made of the kind that a data source looks for.
    pub fn has_any_for(&self, data_source: &str) -> bool {
        self.resources.iter().any(|(_, kind, _)| kind.terraform_types.first() == Some(&data_source))
    }

    /// Keeps one from being changed to suit a call.
    pub fn forget(&mut self, id: &str) {
        self.resources.retain(|(_, _, supplied)| supplied != id);
    }

    pub fn kind_of(&self, id: &str) -> Option<&'static Kind> {
        self.resources.iter().find(|(_, _, supplied)| supplied == id).map(|&(_, kind, _)| kind)
    }
}

pub struct Supplier<'a> {
    sandbox: &'a Sandbox,
    scope: Scope,
    pub ledger: &'a mut Ledger,
}

impl<'a> Supplier<'a> {
    pub fn new(sandbox: &'a Sandbox, scope: Scope, ledger: &'a mut Ledger) -> Self {
        Self { sandbox, scope, ledger }
    }

    pub fn services(&self) -> Services {
        self.sandbox.cloud.services
    }

    pub fn still_refuses(&self, call: &Call, error: &Error) -> bool {
        let Sandbox { cloud, clock, .. } = self.sandbox;
        cloud.execute(&self.sandbox.state(), call, CallContext::live(clock.now())).is_err_and(|now| now == *error)
    }

    fn prepare(&self, action: &str, parameters: &Json) -> Result<Call> {
        let (service, action) = action.split_once(':').unwrap_or_default();
        let service = self.services().find(service).ok_or_else(|| Error::internal(format!("no service {service}")))?;
        Call::new(self.scope.clone(), service, action, |shape| shapes::read(shape, parameters))
    }
}

impl Assumer for Supplier<'_> {
    fn snapshot(&self) -> Snapshot {
        self.sandbox.cloud.snapshot(&self.sandbox.state(), self.scope.clone(), self.sandbox.clock.now())
    }

    fn call_with(&mut self, action: &str, parameters: Json, values: Values) -> Result<()> {
        let call = self.prepare(action, &parameters)?;
        let (_, changes) = self.sandbox.provide(&call, values.clone())?;
        for change in changes.iter().filter(|change| change.verb == Verb::Created) {
            self.ledger.provenance.set(change.key.space, &change.key.name, Origin::Assumed);
        }
        self.ledger.set_ups.add(&call, &changes);
        self.ledger.supplies.calls.extend((!changes.is_empty()).then_some((call, values)));
        Ok(())
    }

    fn assume(&mut self, kind: &str, id: &str, wanted: &Wanted) -> bool {
        let Some(kind) = self.services().kind(kind).filter(|kind| self.snapshot().location(kind, id).is_none()) else {
            return false;
        };
        let is_made = kind.assumption.is_some_and(|assumption| (assumption.make)(self, id, wanted).is_ok());
        self.ledger.supplies.resources.extend(is_made.then(|| (self.scope.clone(), kind, id.to_owned())));
        is_made
    }

    fn assumed(&self, kind: &Kind) -> Vec<String> {
        let resources = self.ledger.supplies.resources.iter();
        resources
            .filter(|(scope, of, _)| *scope == self.scope && of.name == kind.name)
            .map(|(.., id)| id.clone())
            .collect()
    }

    fn first_named(&self, kind: &Kind) -> Option<String> {
        self.ledger.supplies.first_named.get(kind.name).cloned()
    }

    fn is_in_stack(&self, kind: &Kind) -> bool {
        kind.terraform_types.iter().any(|name| self.ledger.types_in_stack.contains(*name))
    }

    fn guess(&mut self, names: &[&str]) -> String {
        let value = Guesser::in_region(&self.scope.region).text(names);
        self.note_made_up(&value);
        value
    }

    fn note_made_up(&mut self, value: &str) {
        self.ledger.provenance.note_made_up(value);
    }
}
