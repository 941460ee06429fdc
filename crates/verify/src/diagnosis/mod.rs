//! Sorts what went wrong in a command into faults, assumptions, and what cannot be judged.

mod blame;
mod case;
mod doubt;
mod repair;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use mocklord_terraform::output::{Diagnostic, Output};
use mocklord_terraform::plugin::value::ValueExt;

use self::case::Case;
pub use self::doubt::Doubts;
use self::repair::Triage;
use crate::Settings;
use crate::incident::{self, Cause, Incident};
use crate::judge::Court;
use crate::report::{Category, Entry, Fault, Finding, Known, Place, Verdict, counted};
use crate::settings::is_among;
use crate::stack::Stack;
use crate::stack::address::Address;

/// The findings of one check, which may take several tries.
#[derive(Default)]
pub struct Diagnosis {
    /// By their cause.
    pub faults: BTreeMap<String, Fault>,
    pub entries: Vec<(Category, Entry)>,
    /// The instances that were not judged.
    pub unjudged: BTreeSet<String>,
    /// Why the latest try did not reach its end, unless that was a fault.
    pub stop: Option<Finding>,
    /// The region of a zone that was refused, while nobody has named a region.
    pub likely_region: Option<String>,
    /// What the account would have to hold, and the user has not declared.
    pub undeclared: Vec<Entry>,
    has_stuck_call: bool,
}

impl Diagnosis {
    /// Adds what one try showed. Returns whether the copy was repaired, so that another try would get further.
    pub fn add(
        &mut self,
        settings: &Settings,
        stack: &mut Stack,
        court: &Court,
        output: &Output,
        since: usize,
    ) -> Result<bool> {
        let incidents = located(&court.referee.ledger().incidents, output, since, &mut stack.places);
        for (incident, place) in &incidents {
            // Nothing is known of a key pair or an image that could bear on what depends on its user.
            let is_harmless = matches!(&incident.cause, Cause::Uses(supplied) if supplied.refusal.is_some());
            stack.uncertain.extend(place.address.as_deref().filter(|_| !is_harmless).map(Address::of_instance));
        }
        let is_region_open = court.findings().has_used_fallback_region;
        let ledger = court.referee.ledger();
        let case = Case {
            settings,
            stack,
            ledger: &ledger,
            doubts: Doubts::new(&stack.configuration, &stack.uncertain),
            is_region_open,
        };
        incidents.into_iter().for_each(|(incident, place)| case.weigh(&incident, place, self));
        drop(ledger);
        stack.stand_ins.extend(self.unjudged.iter().map(|instance| Address::of_instance(instance)));

        let mut is_repaired = false;
        let mut standing = Vec::new();
        let mut seen = BTreeSet::new();
        for error in output.errors().filter(|error| seen.insert((place_of(error).position(), error.text()))) {
            match repair::triage(stack, error)? {
                Triage::Stands(verdict) => standing.push((verdict, error)),
                Triage::Repaired(left_out) => {
                    is_repaired = true;
                    if let Some((address, reason)) = left_out {
                        self.unjudged.extend(error.address.clone());
                        self.add_entry(settings, Category::Unjudged, address.to_string(), reason, place_of(error));
                    }
                }
            }
        }
        standing.iter().filter(|(verdict, _)| *verdict == Verdict::Failed).for_each(|(_, error)| self.add_error(error));
        standing.retain(|(verdict, _)| *verdict != Verdict::Failed);
        court.referee.ledger().made_up.append(&mut stack.replacements);
        self.stop = stop(output, &standing);
        Ok(is_repaired)
    }

    /// Adds a fault that Terraform itself has found.
    pub fn add_error(&mut self, error: &Diagnostic) {
        let fault = Fault::new(error.text());
        self.add_fault(error.text(), fault, place_of(error));
    }

    /// Takes out the faults that the user has accepted.
    pub fn take_known(&mut self, settings: &Settings) -> Vec<Known> {
        let known = self.faults.values_mut().flat_map(|fault| fault.take_known(&settings.accepted.faults)).collect();
        self.faults.retain(|_, fault| !fault.places.is_empty());
        known
    }

    /// The check's finding, unless nothing went wrong.
    pub fn failure(&mut self) -> Option<Finding> {
        let stop = self.stop.take();
        if self.faults.is_empty() {
            return stop;
        }
        let count = counted(self.faults.len(), "fault");
        let summary = if self.has_stuck_call {
            format!("stopped: the provider keeps retrying a call that AWS refuses; {count}")
        } else {
            count
        };
        Some(Finding::new(Verdict::Failed, summary).with(self.sorted_faults().flat_map(Fault::lines)))
    }

    /// In the order of the files.
    pub fn sorted_faults(&self) -> impl Iterator<Item = &Fault> {
        let mut faults: Vec<&Fault> = self.faults.values().collect();
        faults.sort_by_key(|fault| fault.places.first());
        faults.into_iter()
    }

    pub fn add_fault(&mut self, cause: String, fault: Fault, place: Place) {
        let places = &mut self.faults.entry(cause).or_insert(fault).places;
        // Validation names a resource, and the plan each of its instances.
        let is_whole = |whole: &Place, part: &Place| {
            let addresses = whole.address.as_ref().zip(part.address.as_deref());
            whole.line == part.line
                && addresses.is_some_and(|(whole, part)| *whole == Address::of_instance(part).to_string())
        };
        if !places.iter().any(|known| is_whole(known, &place)) {
            places.insert(place);
        }
    }

    pub fn add_entry(&mut self, settings: &Settings, category: Category, name: String, reason: String, place: Place) {
        self.entries.push((category, entry(settings, category, name, reason, place)));
    }
}

pub fn entry(settings: &Settings, category: Category, name: String, reason: String, place: Place) -> Entry {
    let patterns = match category {
        Category::Assumed => &settings.accepted.exists,
        Category::Guessed => &settings.accepted.guessed,
        Category::Unjudged => &settings.accepted.unjudged,
    };
    Entry { accepted: is_among(&name, patterns), is_secret: false, name, reason, places: [place].into() }
}

/// Whether a resource may differ from its configuration because of something made up. With no attributes named, it would
/// be created or destroyed.
pub fn may_drift_by_doubt(stack: &Stack, address: &Address, attributes: &BTreeSet<String>) -> bool {
    let in_doubt = Doubts::new(&stack.configuration, &stack.uncertain).arguments_of(address);
    let is_in_doubt = |path: &String| in_doubt.contains(path.split('.').next().unwrap_or_default());
    let is_stand_in = stack.stand_ins.contains(address);
    is_stand_in || if attributes.is_empty() { !in_doubt.is_empty() } else { attributes.iter().all(is_in_doubt) }
}

/// The incidents from this number on, each with the place that Terraform gave it. It keeps quiet about some of what a
/// destroy reads, so `known` has the places of earlier incidents, by their resource's type and values.
fn located(
    incidents: &[Incident],
    output: &Output,
    since: usize,
    known: &mut BTreeMap<String, Place>,
) -> Vec<(Incident, Place)> {
    let markers: BTreeMap<usize, &Diagnostic> =
        output.diagnostics.iter().filter_map(|it| Some((incident::number_in(it)?, it))).collect();
    let mut located = Vec::new();
    for incident in incidents.iter().skip(since) {
        let resource = format!("{} {}", incident.type_name, incident.values);
        let marked =
            markers.get(&incident.number).map(|marker| place_of(marker)).filter(|place| place.address.is_some());
        known.extend(marked.clone().map(|place| (resource.clone(), place)));
        let id = incident.values.text("id").unwrap_or_default();
        let address = output.addresses.get(&(incident.type_name.clone(), id.into())).cloned();
        let by_id = address.map(|address| Place { address: Some(address), ..Place::default() });
        located
            .push((incident.clone(), marked.or_else(|| known.get(&resource).cloned()).or(by_id).unwrap_or_default()));
    }
    located
}

fn place_of(diagnostic: &Diagnostic) -> Place {
    let range = diagnostic.range.as_ref();
    Place {
        file: range.map(|it| it.filename.clone()),
        line: range.map(|it| it.start.line),
        address: diagnostic.address.clone(),
    }
}

fn stop(output: &Output, standing: &[(Verdict, &Diagnostic)]) -> Option<Finding> {
    if output.has_timed_out {
        let unfinished = output.unfinished.iter().map(|address| format!("{address} did not finish"));
        return Some(Finding::new(Verdict::CannotJudge, "stopped: it took longer than --timeout").with(unfinished));
    }
    if output.is_success() && output.errors().next().is_none() {
        return None;
    }
    let lines = |error: &Diagnostic| [place_of(error).to_string(), format!("  {}", error.text())];
    Some(match standing.iter().map(|(verdict, _)| *verdict).max() {
        Some(verdict) => {
            let lines = standing.iter().flat_map(|(_, error)| lines(error)).filter(|line| !line.is_empty());
            Finding::new(
                verdict,
                format!("stopped by {} that may not be the stack's fault", counted(standing.len(), "error")),
            )
            .with(lines)
        }
        None if output.errors().next().is_some() => {
            Finding::new(Verdict::CannotJudge, "stopped: made-up values keep failing")
                .with(output.errors().flat_map(lines))
        }
        None => Finding::new(Verdict::CouldNotRun, "Terraform failed").with(output.complaints()),
    })
}
