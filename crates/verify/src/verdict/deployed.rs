//! A fault that is deployed already, and that the change leaves alone, is a note.

use std::collections::{BTreeMap, BTreeSet};

use super::Diagnosis;
use crate::configuration::Address;
use crate::report::{Fault, Place};
use crate::trace::Trace;

/// By their cause.
#[derive(Clone, Default)]
pub struct DeployedFaults(BTreeMap<String, Fault>);

/// The instances that a change creates, updates, moves, forgets or destroys, and their resources.
#[derive(Clone, Default)]
pub struct Touched(BTreeSet<String>);

impl Touched {
    /// By the commands of the present check.
    pub fn by(trace: &Trace) -> Self {
        trace.latest().iter().flat_map(|command| &command.planned).collect()
    }

    pub fn has(&self, address: &str) -> bool {
        self.0.contains(address)
    }

    fn leaves_alone(&self, place: &Place) -> bool {
        place.address.as_deref().is_some_and(|address| !self.has(address))
    }
}

impl<'a> FromIterator<&'a String> for Touched {
    fn from_iter<I: IntoIterator<Item = &'a String>>(instances: I) -> Self {
        Self(instances.into_iter().flat_map(|it| [it.clone(), Address::of_instance(it).to_string()]).collect())
    }
}

impl DeployedFaults {
    pub fn add(&mut self, diagnosis: &Diagnosis) {
        for (cause, fault) in &diagnosis.faults {
            self.0.entry(cause.clone()).or_insert_with(|| fault.clone()).places.extend(fault.places.iter().cloned());
        }
    }

    pub fn has_one_at(&self, instance: &str) -> bool {
        self.0.values().any(|fault| is_at(fault, instance))
    }
}

impl Diagnosis<'_> {
    /// Adds those of the resources that are left alone, for which no call is made. `place_of` tells where each is now.
    pub fn add_deployed(&mut self, deployed: &DeployedFaults, touched: &Touched, place_of: impl Fn(&str) -> Place) {
        for (cause, fault) in &deployed.0 {
            let addresses = fault.places.iter().filter(|it| touched.leaves_alone(it)).flat_map(|it| &it.address);
            for address in addresses {
                if !self.faults.get(cause).is_some_and(|fault| is_at(fault, address)) {
                    self.add_fault(
                        cause.clone(),
                        Fault { places: BTreeSet::new(), ..fault.clone() },
                        place_of(address),
                    );
                }
            }
        }
    }

    /// Turns them into notes, which give this reason.
    pub fn spare(&mut self, deployed: &DeployedFaults, touched: &Touched, why: &str) {
        for (cause, fault) in &mut self.faults {
            let Some(old) = deployed.0.get(cause) else { continue };
            let is_deployed =
                |place: &Place| touched.leaves_alone(place) && place.address.iter().any(|it| is_at(old, it));
            let spared = fault.places.extract_if(.., is_deployed);
            self.notes.extend(spared.map(|place| format!("{place}: {why}: {}", fault.message)));
        }
        self.faults.retain(|_, fault| !fault.places.is_empty());
    }
}

fn is_at(fault: &Fault, instance: &str) -> bool {
    let resource = Address::of_instance(instance);
    fault.places.iter().flat_map(|place| &place.address).any(|own| Address::of_instance(own) == resource)
}
