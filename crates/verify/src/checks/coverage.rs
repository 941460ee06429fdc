//! What a verdict covers: the resources that were judged, and the versions and inputs that it was reached with.

use std::collections::BTreeSet;

use mocklord_terraform::output::Output;
use serde_json::Value as Json;

use super::missing;
use crate::Settings;
use crate::diagnosis::{Diagnosis, entry};
use crate::report::{Category, Coverage, Place, Report};
use crate::stack::Stack;
use crate::stack::address::Address;
use crate::stack::terragrunt::Unit;
use crate::state::{self, Instance};

pub fn describe(settings: &Settings, stack: &Stack, report: &mut Report) {
    report.folder.clone_from(&stack.copy.original);
    let program = &stack.terraform.program;
    report.versions.insert(program.name().into(), program.version.clone());
    report.notes.extend(stack.notes.iter().cloned());
    report.versions.extend(stack.packages.iter().map(|package| (package.source().to_owned(), package.version.clone())));
    for guess in &stack.guesses {
        let guessed =
            entry(settings, Category::Guessed, missing::name(guess), guess.reason.clone(), guess.place.clone());
        report.add_entry(Category::Guessed, guessed);
    }
    if !report.checks.iter().any(|check| check.name == super::APPLIES) {
        report.resources.total = stack.configuration.blocks("resource").count();
    }
    for hook in stack.unit.iter().flat_map(Unit::hooks) {
        let reason = "Terragrunt's hooks are never run".into();
        let left_out = entry(settings, Category::Unjudged, format!("hook {hook}"), reason, Place::default());
        report.add_entry(Category::Unjudged, left_out);
    }
}

/// Counts the resources after an apply, and names those of its parts that the copy left out.
pub fn count(
    settings: &Settings,
    stack: &Stack,
    state: &Json,
    output: &Output,
    diagnosis: &Diagnosis,
    report: &mut Report,
) {
    let applied: BTreeSet<String> = managed(state).map(|instance| instance.address).collect();
    let faulty: BTreeSet<&String> =
        diagnosis.faults.values().flat_map(|fault| &fault.places).flat_map(|place| &place.address).collect();
    let is_stopped = !output.is_success();
    let unreached: Vec<&String> = output.planned.difference(&applied).filter(|_| is_stopped).collect();
    let is_judged = |address: &&String| faulty.contains(address) || !diagnosis.unjudged.contains(*address);
    report.resources =
        Coverage { judged: applied.iter().filter(is_judged).count(), total: applied.len() + unreached.len() };
    if is_stopped && report.resources.total == 0 {
        report.resources.total = stack.configuration.blocks("resource").count();
    }

    let mut add = |category, name: String, reason: &str, place| {
        report.add_entry(category, entry(settings, category, name, reason.into(), place));
    };
    for instance in unreached {
        let place = Place { address: Some(instance.clone()), ..Place::default() };
        add(Category::Unjudged, Address::of_instance(instance).to_string(), "the apply stopped before it", place);
    }
    let in_use: BTreeSet<Address> = applied.iter().map(|instance| Address::of_instance(instance)).collect();
    for (address, source, block) in
        stack.configuration.blocks("resource").filter(|(address, ..)| in_use.contains(address))
    {
        if stack.imported.contains(&address) {
            add(
                Category::Assumed,
                address.to_string(),
                "it is imported, and was created from its arguments",
                source.place(&block.own_span, None),
            );
        }
        for provisioner in block.body.blocks("provisioner").filter(|_| !settings.allowances.provisioners) {
            let reason = "it was left out; --allow-provisioners runs it";
            add(
                Category::Unjudged,
                format!("provisioner of {address}"),
                reason,
                source.place(&provisioner.own_span, None),
            );
        }
    }
}

/// The IDs of the resources that ask to outlive a destroy.
pub fn kept_on_purpose(state: &Json) -> impl Iterator<Item = String> {
    let kept = managed(state).filter(|instance| instance.attributes["skip_destroy"] == true);
    kept.filter_map(|instance| instance.text("id").map(str::to_owned))
}

fn managed(state: &Json) -> impl Iterator<Item = Instance<'_>> {
    state::instances(state).filter(|instance| instance.is_managed)
}
