//! Writes what a command has shown into the stack's trace.

use std::collections::BTreeMap;

use mocklord_terraform::output::Output;
use serde_json::Value as Json;

use super::relay::{Shared, incident_number};
use crate::report::Place;
use crate::state;
use crate::trace::{Command, End, Failure, Incident, Trace};
use crate::verdict::sensitive;
use crate::workspace::Stack;

/// How Terraform and OpenTofu call an assertion of a `check` block that does not hold.
const FAILED_ASSERTION: &str = "Check block assertion failed";

impl Shared {
    /// `state` is Terraform's after an apply. The secrets in all of it are noted, and only then is the log written.
    pub fn record(&self, stack: &Stack, trace: &mut Trace, output: &Output, state: Option<&Json>) {
        let own = output.diagnostics.iter().filter(|it| incident_number(&it.summary).is_none());
        let (errors, warnings): (Vec<_>, Vec<_>) = own.partition(|it| it.is_error());
        let mut errors = Vec::from_iter(errors.into_iter().map(Failure::from));
        errors.sort_by_cached_key(|error| (error.place.position(), error.text()));
        errors.dedup_by_key(|error| (error.place.position(), error.text()));
        let instances = Vec::from_iter(state.into_iter().flat_map(state::instances));
        let command = Command {
            incidents: self.located(trace, output),
            errors,
            failed_assertions: warnings
                .into_iter()
                .filter(|it| it.summary == FAILED_ASSERTION)
                .map(Failure::from)
                .collect(),
            end: end(stack, output),
            planned: output.planned.clone(),
            applied: state.map(|_| instances.iter().filter(|it| it.is_managed).map(|it| it.address.clone()).collect()),
        };
        trace.instances.extend(instances.iter().map(|it| (it.address.clone(), it.attributes.clone())));
        trace.is_region_open |= self.memory().has_used_fallback_region;

        state.into_iter().flat_map(state::sensitive_values).for_each(|value| self.hide(value));
        sensitive::in_command(&command, &stack.configuration, |value| self.is_public(value), &stack.secrets);
        self.release_log(&stack.secrets);
        trace.commands.push(command);
    }

    /// The command's incidents, each with the place that Terraform gave its marker. Terraform keeps quiet about some of
    /// what a destroy reads, and then an earlier incident of the same resource tells.
    fn located(&self, trace: &Trace, output: &Output) -> Vec<Incident> {
        let markers = output.diagnostics.iter().filter(|it| it.address.is_some());
        let marked = BTreeMap::from_iter(
            markers.filter_map(|it| Some((incident_number(&it.summary)?, Failure::from(it).place))),
        );
        let mut incidents = std::mem::take(&mut self.memory().incidents);
        incidents.iter_mut().for_each(|(number, it)| it.place = marked.get(number).cloned().unwrap_or_default());
        let resource = |it: &Incident| format!("{} {}", it.type_name, it.values);
        let mut known = BTreeMap::new();
        if incidents.values().any(|it| it.place.address.is_none()) {
            let placed = trace.incidents().chain(incidents.values()).filter(|it| it.place.address.is_some());
            known.extend(placed.map(|it| (resource(it), it.place.clone())));
        }
        for incident in incidents.values_mut().filter(|it| it.place.address.is_none()) {
            let id = incident.values["id"].as_str().unwrap_or_default();
            let namesakes = output.addresses.get(&(incident.type_name.clone(), id.into()));
            let address = address_among(namesakes.into_iter().flatten(), &trace.instances, &incident.values);
            incident.place = known.get(&resource(incident)).cloned().unwrap_or(Place { address, ..Place::default() });
        }
        incidents.into_values().collect()
    }
}

/// Of the instances that share a type and an ID, the one with these values.
fn address_among<'a>(
    namesakes: impl Iterator<Item = &'a String>,
    instances: &BTreeMap<String, Json>,
    values: &Json,
) -> Option<String> {
    let is_it = |own: &Json| ["arn", "region"].iter().all(|name| own[name] == values[name]);
    namesakes.max_by_key(|address| instances.get(*address).is_some_and(is_it)).cloned()
}

fn end(stack: &Stack, output: &Output) -> End {
    match () {
        () if output.has_timed_out => End::TimedOut(output.unfinished.clone()),
        () if output.is_success() => End::Succeeded,
        () if stack.copy.is_out_of_space() => End::OutOfSpace,
        () => End::Failed(output.complaints().map(str::to_owned).collect()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn tells_namesakes_of_two_regions_apart() {
        let in_region = |region: &str| json!({"id": "cache", "arn": format!("arn:aws:elasticache:{region}")});
        let instances =
            BTreeMap::from([("east".into(), in_region("us-east-1")), ("west".into(), in_region("eu-west-1"))]);
        for (address, values) in &instances {
            assert_eq!(address_among(instances.keys(), &instances, values).as_ref(), Some(address));
        }
    }
}
