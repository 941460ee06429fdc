//! Tells a stack that is wrong from one that Mocklord cannot judge.

use mocklord_engine::sandbox::activity::Tally;
use mocklord_wire::error::Code;

use super::report::{Finding, Verdict};
use crate::cli::counted;
use crate::cli::terraform::plan::{Plan, ResourceChange};
use crate::cli::terraform::process::{Diagnostic, Outcome, Stop};

/// Terraform's errors that are about how it was called.
const ABOUT_THE_CALL: &[&str] = &[
    "No value for required variable",
    "Value for undeclared variable",
    "Failed to read variables file",
    "Invalid -var option",
    "Failed to load plugin schemas",
];

/// Why a command did not succeed.
pub fn failure(outcome: &Outcome, tally: &Tally) -> Finding {
    let unfinished = outcome.unfinished.iter().map(|address| format!("{address} did not finish"));
    match &outcome.stopped {
        Some(Stop::Stuck(refusal)) => {
            let details = [refusal.clone()].into_iter().chain(unfinished);
            return Finding::new(
                Verdict::Failed,
                "stopped: the provider keeps retrying a call that AWS refuses",
                details,
            );
        }
        Some(Stop::TimedOut) => {
            return Finding::new(Verdict::CannotJudge, "stopped: it took longer than --timeout", unfinished);
        }
        None => {}
    }
    let Some(verdict) = outcome.errors.iter().map(|error| verdict_on(error, tally)).max() else {
        return Finding::new(Verdict::CouldNotRun, "Terraform failed", lines(&outcome.stderr));
    };
    let summary = match verdict {
        Verdict::CannotJudge if !tally.unsupported.is_empty() => {
            format!("not supported: {}", Vec::from_iter(tally.unsupported.iter().cloned()).join(", "))
        }
        _ => counted(outcome.errors.len(), "error"),
    };
    Finding::new(verdict, summary, outcome.errors.iter().flat_map(|error| explained(error, tally)))
}

/// What a plan that should be empty holds.
pub fn drift(plan: &Plan, tally: &Tally) -> Finding {
    let letters = |name: &str| name.replace(['_', '.'], "").to_lowercase();
    let is_our_doing = |change: &ResourceChange| {
        let attributes = change.attributes();
        let is_about =
            |attribute: &String, parameter: &str| letters(attribute).contains(letters(parameter).trim_end_matches('s'));
        tally.unmodelled.iter().any(|(_, parameter)| attributes.iter().any(|attribute| is_about(attribute, parameter)))
    };
    let outputs = plan.changed_outputs().map(|name| format!("the output {name} would change"));
    let details: Vec<String> = plan.changes().map(ToString::to_string).chain(outputs).collect();
    if plan.changes().next().is_some() && plan.changes().all(is_our_doing) {
        Finding::new(
            Verdict::CannotJudge,
            "the next plan is not empty, over parameters that Mocklord does not model",
            details,
        )
    } else {
        Finding::new(Verdict::Failed, "the next plan is not empty", details)
    }
}

pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty())
}

fn verdict_on(error: &Diagnostic, tally: &Tally) -> Verdict {
    let text = format!("{} {}", error.summary, error.detail);
    // A client of a protocol that Mocklord lacks may not find the code in the reply, but it does name the service.
    let operation =
        text.split_once("operation error ").and_then(|(_, rest)| rest.split_once(':')).map(|(service, _)| service);
    let is_of_unknown_service = operation.is_some()
        && tally.unsupported.iter().any(|name| name.ends_with(":?"))
        && !tally.refusals().any(|refusal| text.contains(refusal.error.message()));
    if ABOUT_THE_CALL.contains(&&*error.summary) {
        Verdict::CouldNotRun
    } else if [Code::NOT_IMPLEMENTED.as_str(), Code::INTERNAL.as_str(), "request send failed"]
        .iter()
        .any(|sign| text.contains(sign))
        || is_of_unknown_service
    {
        Verdict::CannotJudge
    } else {
        Verdict::Failed
    }
}

/// The place, the error, and the server's advice on it.
fn explained(error: &Diagnostic, tally: &Tally) -> Vec<String> {
    let (place, text) = (error.place(), error.to_string());
    let hint = tally
        .refusals()
        .find(|refusal| text.contains(refusal.error.message()))
        .and_then(|refusal| refusal.error.hint());
    let lines = [
        Some(place).filter(|place| !place.is_empty()),
        Some(format!("  {text}")),
        hint.map(|hint| format!("  ({hint})")),
    ];
    lines.into_iter().flatten().collect()
}
