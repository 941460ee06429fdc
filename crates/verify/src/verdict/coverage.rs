//! How many resources an apply has judged.

use std::collections::BTreeSet;

use super::Diagnosis;
use crate::configuration::{Address, Configuration};
use crate::report::{Category, Coverage, Entry, Place};
use crate::trace::{End, Trace};

pub fn count(trace: &Trace, configuration: &Configuration, diagnosis: &mut Diagnosis) {
    let Some((last, applied)) = trace.latest().last().and_then(|it| Some((it, it.applied.as_ref()?))) else { return };
    let is_stopped = last.end != End::Succeeded;
    let planned = BTreeSet::from_iter(trace.latest().iter().flat_map(|command| &command.planned));
    let unreached = Vec::from_iter(planned.into_iter().filter(|address| is_stopped && !applied.contains(*address)));

    let faulty = BTreeSet::from_iter(diagnosis.faults.values().flat_map(|it| &it.places).flat_map(|it| &it.address));
    let is_judged = |address: &&String| faulty.contains(address) || !diagnosis.unjudged.contains(*address);
    let total = match applied.len() + unreached.len() {
        0 if is_stopped => configuration.blocks("resource").count(),
        total => total,
    };
    diagnosis.coverage = Some(Coverage { judged: applied.iter().filter(is_judged).count(), total });

    for instance in unreached {
        let place = Place { address: Some(instance.clone()), ..Place::default() };
        let entry = Entry::new(Address::of_instance(instance), Entry::UNREACHED, place);
        // No line accepts it.
        diagnosis.entries.push((Category::Unjudged, Entry { group: Some(Entry::UNREACHED), ..entry }));
    }
}
