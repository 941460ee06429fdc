//! What a plan that should be empty holds, and whose doing that is.

use mocklord_terraform::plan::{Plan, ResourceChange};

use crate::Settings;
use crate::diagnosis::{self, entry};
use crate::judge::Court;
use crate::report::{Category, Finding, Place, Report, Verdict};
use crate::stack::Stack;
use crate::stack::address::Address;

pub fn finding(settings: &Settings, stack: &Stack, plan: &Plan, court: &Court, report: &mut Report) -> Finding {
    let unmodelled = court.referee.ledger().unmodelled.clone();
    let letters = |name: &str| name.replace(['_', '.'], "").to_lowercase();
    let is_unmodelled = |attribute: &String| {
        unmodelled.iter().any(|(_, name)| letters(attribute).contains(letters(name).trim_end_matches('s')))
    };
    let mut faults: Vec<&ResourceChange> = Vec::new();
    for change in plan.changes() {
        let address = Address::of_instance(&change.address);
        let attributes = change.attributes();
        let excuse = if attributes.iter().any(is_unmodelled) {
            "over a parameter that Mocklord does not model"
        } else if diagnosis::may_drift_by_doubt(stack, &address, &attributes) {
            "perhaps over a made-up value"
        } else {
            faults.push(change);
            continue;
        };
        let declared = stack.configuration.declarations(&address);
        let place = declared
            .first()
            .map_or_else(Place::default, |(source, block)| source.place(&block.own_span, Some(change.address.clone())));
        let reason = format!("the next plan is not empty, {excuse}: {change}");
        report.add_entry(Category::Unjudged, entry(settings, Category::Unjudged, address.to_string(), reason, place));
    }
    report.notes.extend(plan.changed_outputs().map(|name| format!("the next plan would change the output {name}")));
    match &faults[..] {
        [] => Finding::passed("the next plan changes no resource that is judged"),
        _ => Finding::new(Verdict::Failed, "the next plan is not empty").with(faults),
    }
}
