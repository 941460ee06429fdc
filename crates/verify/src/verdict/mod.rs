//! Sorts what a trace holds into faults, assumptions, and what cannot be judged. Nothing here reads or writes anything.

pub mod change;
mod coverage;
mod deployed;
mod doubts;
pub mod drift;
pub mod errors;
mod excuse;
mod incidents;
pub mod parameters;
pub mod remedy;
pub mod sensitive;

use std::collections::{BTreeMap, BTreeSet};

pub use self::deployed::{DeployedFaults, Touched};
pub use self::doubts::Doubts;
use self::incidents::Incidents;
use crate::Accepted;
use crate::configuration::{Address, Configuration};
use crate::report::{Category, Coverage, Entry, Fault, Finding, Known, Place, Verdict};
use crate::text::counted;
use crate::trace::Trace;

/// What the commands of the trace's present check have shown.
pub fn judge<'a>(trace: &Trace, configuration: &Configuration, accepted: &'a Accepted) -> Diagnosis<'a> {
    let doubts = Doubts::new(trace, configuration);
    let mut diagnosis = Diagnosis::new(accepted);
    Incidents::new(trace, configuration, &doubts).judge(&mut diagnosis);
    errors::judge(trace, configuration, &doubts, &mut diagnosis);
    coverage::count(trace, configuration, &mut diagnosis);
    diagnosis
}

/// The findings of one check.
pub struct Diagnosis<'a> {
    accepted: &'a Accepted,
    /// By their cause.
    faults: BTreeMap<String, Fault>,
    pub entries: Vec<(Category, Entry)>,
    pub notes: BTreeSet<String>,
    /// Why the latest try did not reach its end, unless that was a fault.
    pub stop: Option<Finding>,
    /// After an apply.
    pub coverage: Option<Coverage>,
    /// The region of a zone that was refused, while nobody has named a region.
    pub likely_region: Option<String>,
    /// What the account would have to hold, and the user has not declared.
    pub undeclared: Vec<Entry>,
    /// The instances that were not judged.
    unjudged: BTreeSet<String>,
    has_stuck_call: bool,
}

impl<'a> Diagnosis<'a> {
    pub fn new(accepted: &'a Accepted) -> Self {
        Self {
            accepted,
            faults: BTreeMap::new(),
            entries: Vec::new(),
            notes: BTreeSet::new(),
            stop: None,
            coverage: None,
            likely_region: None,
            undeclared: Vec::new(),
            unjudged: BTreeSet::new(),
            has_stuck_call: false,
        }
    }

    /// Takes out the faults that the user has accepted.
    pub fn take_known(&mut self) -> Vec<Known> {
        let known = self.faults.values_mut().flat_map(|fault| fault.take_known(&self.accepted.faults)).collect();
        self.faults.retain(|_, fault| !fault.places.is_empty());
        known
    }

    pub fn has_faults(&self) -> bool {
        !self.faults.is_empty()
    }

    /// The check's finding, unless nothing went wrong.
    pub fn failure(&self) -> Option<Finding> {
        if self.faults.is_empty() {
            return self.stop.clone();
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
        let whole = place.address.as_deref().map(|instance| Address::of_instance(instance).to_string());
        if !places.contains(&Place { address: whole, ..place.clone() }) {
            places.insert(place);
        }
    }

    pub fn add_entry(&mut self, category: Category, entry: Entry) {
        self.entries.push((category, self.accepted.mark(category, entry)));
    }

    /// Adds an entry about a resource, which then does not count as judged.
    fn leave_unjudged(&mut self, entry: Entry) {
        self.unjudged.extend(entry.places.iter().flat_map(|place| place.address.clone()));
        self.add_entry(Category::Unjudged, entry);
    }
}
