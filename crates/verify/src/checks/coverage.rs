//! What a verdict rests on beside its trace: the versions, the guessed inputs, and the parts that the copy has left out.

use std::collections::BTreeSet;

use mocklord_terraform::hcl::Block;
use serde_json::Value as Json;

use super::missing;
use crate::configuration::Address;
use crate::report::{Category, Entry, Place, Report};
use crate::state::{self, Instance};
use crate::verdict::{Diagnosis, Touched};
use crate::workspace::Stack;
use crate::workspace::terragrunt::Unit;
use crate::{Settings, run};

pub fn describe(settings: &Settings, stack: &Stack, report: &mut Report) {
    report.folder.clone_from(&stack.copy.original);
    let program = &stack.terraform.program;
    report.versions.insert(program.name().into(), program.version.clone());
    report.notes.extend(stack.notes.iter().cloned());
    report.versions.extend(stack.packages.iter().map(|package| (package.source().to_owned(), package.version.clone())));
    if !report.checks.iter().any(|check| check.name == super::APPLIES) {
        report.resources.total = stack.configuration.blocks("resource").count();
    }
    let mut add = |category, entry| report.add_entry(category, settings.accepted.mark(category, entry));
    for guess in &stack.guesses {
        add(Category::Guessed, Entry::new(missing::name(guess), guess.reason(), guess.place.clone()));
    }
    for hook in stack.unit.iter().flat_map(Unit::hooks) {
        add(
            Category::Unjudged,
            Entry::new(format!("hook {hook}"), "Terragrunt's hooks are never run", Place::default()),
        );
    }
}

/// For each resource that an apply has touched, what was taken as done and what the copy has lost.
pub fn add_what_is_left_out(
    settings: &Settings,
    stack: &Stack,
    state: &Json,
    touched: &Touched,
    diagnosis: &mut Diagnosis,
) {
    let configuration = &stack.configuration;
    let applied = || managed(state).filter(|instance| touched.has(&instance.address));
    for (kind, presumption) in run::presumptions(settings, stack) {
        let of_kind = applied().filter(|instance| kind.terraform_types.contains(&instance.type_name));
        for Instance { address, .. } in of_kind.filter(|instance| (presumption.applies)(instance.attributes)) {
            let entry =
                Entry::new(Address::of_instance(&address), presumption.assumes, configuration.place_of(&address));
            diagnosis.add_entry(Category::Assumed, entry);
        }
    }
    let in_use: BTreeSet<Address> = applied().map(|instance| Address::of_instance(&instance.address)).collect();
    let imported = configuration.imported();
    for (address, source, block) in configuration.blocks("resource").filter(|(address, ..)| in_use.contains(address)) {
        let entry =
            |name: String, reason: &str, block: &Block| Entry::new(name, reason, source.place(&block.own_span, None));
        if imported.contains(&address) {
            let reason = "it is imported, and was created from its arguments";
            diagnosis.add_entry(Category::Assumed, entry(address.to_string(), reason, block));
        }
        for provisioner in block.body.blocks("provisioner").filter(|_| !settings.allowances.provisioners) {
            let reason = "it was left out; --allow-provisioners runs it";
            diagnosis.add_entry(Category::Unjudged, entry(format!("provisioner of {address}"), reason, provisioner));
        }
        for trigger in block.body.blocks("lifecycle").flat_map(|lifecycle| lifecycle.body.blocks("action_trigger")) {
            for action in trigger.body.value("actions").into_iter().flat_map(|actions| actions.references()) {
                let name = format!("{} of {address}", action[..action.len().min(3)].join("."));
                diagnosis.add_entry(Category::Unjudged, entry(name, "its action_trigger was left out", trigger));
            }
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
