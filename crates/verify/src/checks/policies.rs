//! What a user's policies say of the applied stack.

use mocklord_engine::policies::{RULE, Severity};
use serde_json::Value as Json;

use crate::Settings;
use crate::configuration::{Address, Flow};
use crate::policy::Review;
use crate::report::{Category, Entry, Fault, Finding, Verdict};
use crate::run::relay::Shared;
use crate::text::{counted, is_distinctive, mentions, scalars, words};
use crate::trace::Origin;
use crate::verdict::{Diagnosis, Doubts};
use crate::workspace::{Stack, plan};

/// Warnings become notes.
pub async fn check<'a>(
    settings: &'a Settings,
    stack: &Stack,
    state: &Json,
    plan: Option<Json>,
    shared: &Shared,
    review: &Review,
) -> (Diagnosis<'a>, Finding) {
    let mut diagnosis = Diagnosis::new(&settings.accepted);
    if review.reads_plan() && plan.is_none() {
        return (diagnosis, Finding::new(Verdict::CouldNotRun, "a policy reads the plan, and none could be made"));
    }
    let plan = plan.map(|plan| plan::as_written(plan, &stack.configuration));
    let is_assumed = |id: &str| shared.ledger().provenance.has(id, Origin::Assumed);
    let outcome = match review.judge(&shared.sandbox, std::slice::from_ref(state), plan, is_assumed).await {
        Ok(outcome) => outcome,
        Err(error) => return (diagnosis, Finding::new(Verdict::CouldNotRun, error.to_string())),
    };
    let guesses = Doubts::of_guesses(&stack.trace, &stack.configuration);
    let guessed =
        Vec::from_iter(stack.guesses.iter().flat_map(|it| scalars(&it.value)).filter(|it| is_distinctive(it)));
    for (objection, instance) in outcome.objections {
        let message = objection.message;
        let place = instance.as_deref().map(|instance| stack.configuration.place_of(instance)).unwrap_or_default();
        let is_quoted = guessed.iter().any(|value| mentions(&message, value));
        let in_doubt = instance.as_deref().map(Address::of_instance).and_then(|address| {
            let argument = guessed_argument(&guesses, &address, |word| is_quoted || review.mentions(word))?;
            Some((address, argument))
        });
        match (objection.severity, in_doubt) {
            (Severity::Warn, _) if instance.is_none() => diagnosis.notes.extend([format!("policy: {message}")]),
            (Severity::Warn, _) => diagnosis.notes.extend([format!("policy: {place}: {message}")]),
            (Severity::Deny, Some((address, argument))) => {
                let reason = format!("its {argument} is guessed, so this may not be its fault: {message}");
                let entry = Entry::new(format!("policy on {address}"), reason, place);
                diagnosis.add_entry(Category::Unjudged, entry.because(&format!("denied over {argument}")));
            }
            (Severity::Deny, None) => {
                diagnosis.add_fault(message.clone(), Fault { rule: Some(RULE.into()), ..Fault::new(message) }, place);
            }
        }
    }
    (diagnosis, Finding::passed(format!("no fault in {}", counted(outcome.count, "resource"))))
}

/// A policy does not say what it is about. So it may be any guessed argument that `is_looked_at` by a word of its name.
fn guessed_argument(guesses: &Flow, address: &Address, is_looked_at: impl Fn(&str) -> bool) -> Option<String> {
    let arguments = guesses.arguments(address);
    let guessed = arguments.iter().filter(|it| guesses.of_argument(address, it, &[]).is_some());
    let mut names = guessed.filter(|it| words(&it.path.join(".")).iter().any(|word| is_looked_at(word)));
    names.next().map(|argument| argument.path[0].to_owned())
}
