//! What a user's policies say of the applied stack.

use mocklord_engine::policies::{RULE, Severity};
use serde_json::Value as Json;

use crate::Settings;
use crate::diagnosis::{Diagnosis, Doubts};
use crate::judge::Court;
use crate::policy::Review;
use crate::report::{Category, Fault, Finding, Verdict, counted};
use crate::stack::address::Address;
use crate::stack::{Stack, plan};

/// Warnings become notes.
pub async fn check(
    settings: &Settings,
    stack: &Stack,
    state: &Json,
    plan: Option<Json>,
    court: &Court,
    review: &Review,
    notes: &mut Vec<String>,
) -> (Diagnosis, Finding) {
    let assumed = court.referee.ledger().supplies.names.clone();
    if review.reads_plan() && plan.is_none() {
        return (
            Diagnosis::default(),
            Finding::new(Verdict::CouldNotRun, "a policy reads the plan, and none could be made"),
        );
    }
    let plan = plan.map(|plan| plan::as_written(plan, &stack.configuration));
    let outcome = match review.judge(&court.sandbox, std::slice::from_ref(state), plan, &assumed).await {
        Ok(outcome) => outcome,
        Err(error) => return (Diagnosis::default(), Finding::new(Verdict::CouldNotRun, error.to_string())),
    };
    let guessed = stack.guesses.iter().map(|guess| guess.subject.address()).collect();
    let doubts = Doubts::new(&stack.configuration, &guessed);
    let mut diagnosis = Diagnosis::default();
    for (objection, instance) in outcome.objections {
        let place = instance.as_deref().map(|instance| stack.configuration.place_of(instance)).unwrap_or_default();
        let address = instance.as_deref().map(Address::of_instance);
        match (objection.severity, address.filter(|address| !doubts.arguments_of(address).is_empty())) {
            (Severity::Warn, _) if instance.is_none() => notes.push(format!("policy: {}", objection.message)),
            (Severity::Warn, _) => notes.push(format!("policy: {place}: {}", objection.message)),
            (Severity::Deny, Some(address)) => {
                let reason = format!("it has guessed values, so this may not be its fault: {}", objection.message);
                diagnosis.add_entry(settings, Category::Unjudged, format!("policy on {address}"), reason, place);
            }
            (Severity::Deny, None) => {
                let fault = Fault { rule: Some(RULE), ..Fault::new(&objection.message) };
                diagnosis.add_fault(objection.message, fault, place);
            }
        }
    }
    (diagnosis, Finding::passed(format!("no fault in {}", counted(outcome.count, "resource"))))
}
