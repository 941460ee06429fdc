//! Who stands in a call's way, in Terraform's addresses, and what usually gets a change past that.

use std::cell::OnceCell;
use std::collections::HashMap;

use mocklord_terraform::plan::Action;
use serde_json::Value as Json;

use super::parameters::Leaf;
use crate::configuration::Address;
use crate::report::Changed;
use crate::state;
use crate::text::scalar;
use crate::trace::{Evidence, Incident, Step, Trace};

/// The resources of the stack and of its neighbours.
pub struct Resources<'a> {
    trace: &'a Trace,
    /// By each of their names, in lower case.
    named: OnceCell<HashMap<String, Vec<(&'a str, &'a Json)>>>,
}

impl<'a> Resources<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        Self { trace, named: OnceCell::new() }
    }

    /// The address and the attributes of those that the sandbox may call so.
    pub fn named(&self, id: &str) -> &[(&'a str, &'a Json)] {
        let named = self.named.get_or_init(|| {
            let mut named: HashMap<_, Vec<_>> = HashMap::new();
            for (address, attributes) in self.trace.instances.iter().chain(&self.trace.start.neighbours) {
                let names = state::names(attributes).map(str::to_lowercase);
                names.for_each(|name| named.entry(name).or_default().push((&**address, attributes)));
            }
            named
        });
        named.get(&id.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    /// The one that a refusal says is in the way, or that it was made for.
    pub fn holder(&self, evidence: &Evidence) -> Option<&'a str> {
        let mut owners = evidence.resources.iter().flat_map(|resource| &resource.owners);
        owners.find_map(|(id, types)| {
            let is_of_type = |address: &&str| types.iter().any(|it| Address::of_instance(address).type_name() == it);
            self.named(id).iter().map(|(address, _)| *address).find(is_of_type)
        })
    }

    /// `leaves` are the arguments that the refusal is about.
    pub fn remedy(&self, incident: &Incident, evidence: &Evidence, leaves: &[Leaf]) -> Option<String> {
        let address = incident.place.address.as_deref()?;
        let step = self.trace.start.steps.get(address);
        let holder = self.holder(evidence);
        // Only a delete has no arguments, and is known by its state.
        if incident.values["id"].is_string() {
            return holder
                .filter(|holder| *holder != address)
                .map(|it| self.for_held(incident, it, step))
                .or_else(|| for_protected(leaves, step?));
        }
        match (step, holder.or_else(|| self.namesake(incident, leaves))) {
            (Some(Step { action: Action::Update, before, .. }), _) => {
                let (name, value) = leaves
                    .iter()
                    .flat_map(|it| it.path.first())
                    .find_map(|name| Some((name, scalar(before.get(*name)?)?)))?;
                let advice = "; if that has moved on since the code was written, take that value, or list the argument under ignore_changes";
                Some(format!(
                    "what is deployed has {name} = {value}{}",
                    if self.trace.start.has_state { advice } else { "" }
                ))
            }
            (Some(Step { creates_first: true, .. }), Some(holder)) if holder == address => Some(format!(
                "the old one is still there, because of create_before_destroy; give the new one {}",
                another_name(incident)
            )),
            (_, Some(holder)) if self.trace.start.steps.get(holder).is_some_and(|it| it.action == Action::Destroy) => {
                Some(format!(
                    "it meets {holder}, which the change destroys; if that is the same resource, add this block:\n{}",
                    Changed::moved_block(holder, address)
                ))
            }
            (_, Some(holder)) if holder != address => Some(format!("it meets {holder}")),
            _ => None,
        }
    }

    /// One of the same type that has the very name which is refused.
    fn namesake(&self, incident: &Incident, leaves: &[Leaf]) -> Option<&'a str> {
        leaves.iter().find_map(|leaf| {
            let (&[name], Some(value)) = (&leaf.path[..], &leaf.value) else { return None };
            let mut same = self.named(value).iter().filter(|(_, attributes)| attributes[name] == *value);
            let is_another = |address: &str| {
                incident.place.address.as_deref() != Some(address)
                    || self.trace.start.steps.get(address).is_some_and(|it| it.creates_first)
            };
            same.find(|(address, _)| {
                Address::of_instance(address).type_name() == incident.type_name && is_another(address)
            })
            .map(|it| it.0)
        })
    }

    fn for_held(&self, incident: &Incident, holder: &str, step: Option<&Step>) -> String {
        let advice = match step {
            _ if self.trace.start.neighbours.contains_key(holder) => "; apply a change to that stack first".into(),
            Some(Step { action: Action::Replace, creates_first: false, .. }) => {
                format!(
                    "; give this one create_before_destroy = true and {}, so that its users move first",
                    another_name(incident)
                )
            }
            Some(Step { action: Action::Destroy, .. }) => "; take it off that resource in an earlier apply".into(),
            _ => String::new(),
        };
        format!("{holder} still uses it{advice}")
    }
}

fn for_protected(leaves: &[Leaf], step: &Step) -> Option<String> {
    let is_on = |leaf: &&Leaf| leaf.value.as_deref() == Some("true") && step.action >= Action::Replace;
    let name = leaves.iter().filter(is_on).flat_map(|leaf| leaf.path.first()).next()?;
    Some(format!("if it is meant to go, turn {name} off in an earlier apply"))
}

fn another_name(incident: &Incident) -> String {
    let names = incident.values.as_object().into_iter().flat_map(|members| members.keys());
    let mut prefixes = names.filter_map(|name| Some((name, name.strip_suffix("_prefix")?)));
    match prefixes.find(|(_, name)| incident.values.get(name).is_some()) {
        Some((prefix, name)) => format!("{prefix} in place of {name}"),
        None => "a name or block of its own".into(),
    }
}
