//! Which of a stack's values may be other than they would be on AWS.

use std::collections::BTreeSet;
use std::ops::Deref;

use super::parameters::Resource;
use crate::configuration::{Address, Configuration, Flow, Sources};
use crate::trace::{Cause, Incident, Outcome, Trace};

/// The flow from all that is guessed, assumed, stood in for, or refused and then let through.
pub struct Doubts<'a> {
    flow: Flow<'a>,
    /// The resources and data sources that no provider has answered for.
    pub stand_ins: BTreeSet<Address>,
    /// The sources that are no guess and no assumption, but the result of a fault or of something unjudged.
    consequences: BTreeSet<Address>,
}

impl<'a> Doubts<'a> {
    pub fn new(trace: &Trace, configuration: &'a Configuration) -> Self {
        let [mut stand_ins, mut assumed, mut consequences] = [const { BTreeSet::new() }; 3];
        for incident in trace.incidents() {
            let address = incident.address();
            match &incident.cause {
                Cause::Unsuitable { .. } => {}
                // Nothing is known of a key pair or an image that could bear on what depends on its user.
                Cause::Uses(supplied) if supplied.refusal.is_some() => {}
                Cause::Uses(_) => assumed.extend(arguments_at_issue(incident, &address)),
                Cause::Assumed(_) => assumed.extend([address]),
                _ if incident.outcome == Outcome::Real => consequences.extend(arguments_at_issue(incident, &address)),
                _ => stand_ins.extend([address]),
            }
        }
        consequences.extend(stand_ins.iter().cloned());
        let sources = Sources { values: trace.made_up.clone(), results: &assumed | &consequences, functions: &[] };
        Self { flow: Flow::new(configuration, sources), stand_ins, consequences }
    }

    /// The flow from guesses alone.
    pub fn of_guesses(trace: &Trace, configuration: &'a Configuration) -> Flow<'a> {
        Flow::new(configuration, Sources { values: trace.made_up.clone(), ..Sources::default() })
    }

    /// The flow from guesses, and from look-ups that were assumed.
    pub fn of_outside(trace: &Trace, configuration: &'a Configuration) -> Flow<'a> {
        let results = trace.incidents().map(Incident::address).filter(Address::is_data_source).collect();
        Flow::new(configuration, Sources { values: trace.made_up.clone(), results, functions: &[] })
    }

    pub fn is_consequence(&self, source: &Address) -> bool {
        self.consequences.contains(source)
    }
}

impl<'a> Deref for Doubts<'a> {
    type Target = Flow<'a>;

    fn deref(&self) -> &Flow<'a> {
        &self.flow
    }
}

fn arguments_at_issue(incident: &Incident, address: &Address) -> Vec<Address> {
    let resource = Resource::new(&incident.values);
    resource.at_issue(&incident.cause).iter().flat_map(|it| it.path.first()).map(|it| address.argument(it)).collect()
}
