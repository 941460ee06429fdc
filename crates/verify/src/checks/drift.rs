//! What a plan that should be empty holds, and whose doing that is.

use mocklord_terraform::plan::Plan;

use crate::Settings;
use crate::diagnosis::{self, entry};
use crate::judge::Court;
use crate::report::{Category, Fault, Finding, Place, Report, Verdict};
use crate::stack::Stack;
use crate::stack::address::Address;

const NOT_EMPTY: &str = "the next plan is not empty";

pub fn finding(settings: &Settings, stack: &Stack, plan: &Plan, court: &Court, report: &mut Report) -> Finding {
    let unmodelled = court.referee.ledger().unmodelled.clone();
    let letters = |name: &str| name.replace(['_', '.'], "").to_lowercase();
    let is_unmodelled = |attribute: &String| {
        unmodelled.iter().any(|(_, name)| letters(attribute).contains(letters(name).trim_end_matches('s')))
    };
    let mut details = Vec::new();
    for change in plan.changes() {
        let address = Address::of_instance(&change.address);
        let attributes = change.attributes();
        let declared = stack.configuration.declarations(&address);
        let position = declared.first().map(|(source, block)| source.place(&block.own_span, None));
        let place = Place { address: Some(change.address.clone()), ..position.unwrap_or_default() };
        let excuse = if attributes.iter().any(is_unmodelled) {
            "over a parameter that Mocklord does not model"
        } else if diagnosis::may_drift_by_doubt(stack, &address, &attributes) {
            "perhaps over a made-up value"
        } else {
            let mut fault = Fault { places: [place].into(), ..Fault::new(format!("{NOT_EMPTY}: {change}")) };
            report.known.extend(fault.take_known(&settings.accepted.faults));
            if !fault.places.is_empty() {
                details.push(change);
                report.faults.push(fault);
            }
            continue;
        };
        let reason = format!("{NOT_EMPTY}, {excuse}: {change}");
        report.add_entry(Category::Unjudged, entry(settings, Category::Unjudged, address.to_string(), reason, place));
    }
    report.notes.extend(plan.changed_outputs().map(|name| format!("the next plan would change the output {name}")));
    match &details[..] {
        [] => Finding::passed("the next plan changes no resource that is judged"),
        _ => Finding::new(Verdict::Failed, NOT_EMPTY).with(details),
    }
}
