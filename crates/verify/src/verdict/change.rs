//! What a plan does to what is deployed, and which of that loses data.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mocklord_catalog::changes;
use mocklord_core::service::Services;
use mocklord_terraform::plan::{Action, Plan, ResourceChange};
use mocklord_terraform::plugin::value::{self, ValueExt};
use serde_json::Value as Json;

use super::{DeployedFaults, Diagnosis, Doubts};
use crate::configuration::{Address, Configuration, Flow};
use crate::report::{Category, Changed, Entry, Fault, Place};
use crate::trace::{Step, Trace};

/// The rule that a known fault names, to accept a loss.
pub const DATA_LOSS: &str = "data-loss";
/// The attributes that hold what a person calls a resource.
const NAMES: &[&str] =
    &["bucket", "cluster_id", "cluster_identifier", "domain_name", "identifier", "name", "replication_group_id"];

/// One version of a stack.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub trace: &'a Trace,
    pub configuration: &'a Configuration,
}

/// The gravest come first. An update that only marks a value as sensitive is left out.
pub fn list(plan: &Plan, configuration: &Configuration) -> Vec<Changed> {
    let moves = moves(plan);
    let describe = |change: &ResourceChange| {
        let action = change.action()?;
        let arguments = Vec::from_iter(change.arguments().into_iter().chain(change.reason().map(str::to_owned)));
        let outage = |name: &String| changes::outage(&change.type_name, name, change.before(), change.after());
        let outages = BTreeSet::from_iter(arguments.iter().filter(|_| action == Action::Update).filter_map(outage));
        (action != Action::Update || !arguments.is_empty()).then(|| Changed {
            action,
            place: configuration.place_of(&change.address),
            arguments,
            outages: outages.into_iter().collect(),
            moved_to: moves.get(&*change.address).map(|&address| address.to_owned()),
            judged: true,
        })
    };
    let mut all = Vec::from_iter(plan.changes().filter_map(describe));
    all.sort_by_key(|it| (!it.is_disruptive(), std::cmp::Reverse(it.action)));
    all
}

/// `old` is absent if a state tells what is deployed.
pub fn steps(plan: &Plan, new: Version, old: Option<Version>) -> BTreeMap<String, Step> {
    let unsure = Doubts::of_outside(new.trace, new.configuration);
    let was_unsure = old.map(|old| Doubts::of_outside(old.trace, old.configuration));
    let step = |change: &ResourceChange| {
        let action = change.action()?;
        let updated = change.arguments().into_iter().filter(|_| action == Action::Update);
        let before = updated.map(|name| (name.clone(), change.before()[name].clone())).collect();
        let made_up_cause = made_up_cause(change, &unsure, was_unsure.as_ref());
        Some((change.address.clone(), Step { action, creates_first: change.creates_first(), before, made_up_cause }))
    };
    plan.changes().filter(|change| change.deposed.is_none()).filter_map(step).collect()
}

pub struct Losses<'a> {
    pub services: Services,
    pub new: Version<'a>,
    /// Absent if a state tells what is deployed.
    pub old: Option<Version<'a>>,
    pub deployed_faults: &'a DeployedFaults,
}

impl Losses<'_> {
    pub fn judge(&self, plan: &Plan, diagnosis: &mut Diagnosis) {
        let moves = moves(plan);
        let old_doubts = self.old.map(|old| Doubts::new(old.trace, old.configuration));
        for change in plan.changes().filter(|change| self.loses_data(change)) {
            let address = Address::of_instance(&change.address);
            if self.deployed_faults.has_one_at(&change.address)
                && old_doubts.as_ref().is_some_and(|it| mends(it, change))
            {
                continue;
            }
            let place = self.place(change);
            let message = message(change);
            let step = self.new.trace.start.steps.get(&change.address);
            if let Some(source) = step.and_then(|step| step.made_up_cause.as_ref()) {
                let reason = format!("it depends on something made up, {source}, so this may not happen: {message}");
                diagnosis.add_entry(Category::Unjudged, Entry::new(address, reason, place).because(DATA_LOSS));
                continue;
            }
            let hint = Some(hint(&change.address, moves.get(&*change.address).copied()));
            diagnosis.add_fault(
                message.clone(),
                Fault { rule: Some(DATA_LOSS.into()), hint, ..Fault::new(message) },
                place,
            );
        }
    }

    fn loses_data(&self, change: &ResourceChange) -> bool {
        let name = &*change.type_name;
        let is_stateful = || {
            changes::is_stateful(name)
                || self.services.kinds().any(|it| it.holds_data && it.terraform_types.first() == Some(&name))
        };
        matches!(change.action(), Some(Action::Replace | Action::Destroy))
            && is_stateful()
            && !changes::keeps_its_data(name, change.before())
    }

    /// The line of an argument that forces it, or else that of the resource.
    fn place(&self, change: &ResourceChange) -> Place {
        let configuration = self.new.configuration;
        let forcing = change.arguments();
        let arguments = configuration.arguments(&Address::of_instance(&change.address));
        let argument = arguments.iter().find(|it| it.path.first().is_some_and(|name| forcing.contains(*name)));
        argument.map_or_else(|| configuration.place_of(&change.address), |it| it.place(Some(change.address.clone())))
    }
}

fn message(change: &ResourceChange) -> String {
    let causes = Vec::from_iter(change.arguments().into_iter().chain(change.reason().map(str::to_owned))).join(", ");
    let what = match change.action() {
        Some(Action::Replace) => format!("replaced because of {causes}"),
        _ => "destroyed".into(),
    };
    format!("{} would be {what}, and its data lost; {}", change.address, changes::what_is_left(change.before()))
}

fn hint(address: &str, moved_to: Option<&str>) -> String {
    match moved_to {
        Some(to) => {
            format!("{to} is the same resource; to keep it, add this block:\n{}", Changed::moved_block(address, to))
        }
        None => format!(
            "if that is meant, add a [[known-fault]] to mocklord.toml with address = {address:?}, error = {DATA_LOSS:?} and a reason"
        ),
    }
}

/// Whether the old version could never have been deployed, because of what the change puts right.
fn mends(old: &Doubts, change: &ResourceChange) -> bool {
    let address = Address::of_instance(&change.address);
    let arguments = change.arguments();
    old.is_consequence(&address)
        || !arguments.is_empty() && arguments.iter().all(|it| old.is_consequence(&address.argument(it)))
}

/// A guess or an assumption that may be all that forces a change, since only one of the two versions rests on it.
fn made_up_cause(change: &ResourceChange, new: &Flow, old: Option<&Flow>) -> Option<Address> {
    let address = Address::of_instance(&change.address);
    let source = |flow: &Flow, name: Option<&str>| {
        name.map_or_else(|| repetition(flow, &address), |name| flow.of_path(&address, &[name]))
    };
    let in_one = |name: Option<&str>| {
        let (new, old) = (source(new, name), old.and_then(|old| source(old, name)));
        (new != old).then(|| new.or(old)).flatten()
    };
    if change.action() == Some(Action::Destroy) {
        return in_one(None);
    }
    change.arguments().iter().map(|name| in_one(Some(name))).collect::<Option<Vec<_>>>()?.pop()
}

/// Of the `count` or `for_each` of a resource, or of a module that it is in.
fn repetition(flow: &Flow, address: &Address) -> Option<Address> {
    let mut blocks = std::iter::successors(Some(address.clone()), |block| Address::call_of(&block.module));
    blocks.find_map(|block| flow.of_repetition(&block))
}

/// For each resource that is destroyed, the address at which the same one is created.
fn moves(plan: &Plan) -> HashMap<&str, &str> {
    let with =
        |action| plan.changes().filter(move |change| change.action() == Some(action) && change.deposed.is_none());
    let mut created: HashMap<(&str, Option<&str>), Vec<&ResourceChange>> = HashMap::new();
    for change in with(Action::Create) {
        created.entry((&change.type_name, name_in(change.after()))).or_default().push(change);
    }
    let mut moves = HashMap::new();
    for old in with(Action::Destroy) {
        let name = name_in(old.before()).filter(|&name| created.contains_key(&(&*old.type_name, Some(name))));
        let Some(candidates) = created.get_mut(&(&*old.type_name, name)) else { continue };
        let before = value::from_json(old.before());
        // Only what stands by itself has a name that no other of its type can have.
        let is_unique = name.is_some() && old.before()["arn"].is_string();
        let is_same = |new: &&ResourceChange| is_unique || value::from_json(new.after()).is_part_of(&before);
        if let Some(index) = candidates.iter().position(is_same) {
            moves.insert(&*old.address, &*candidates.remove(index).address);
        }
    }
    moves
}

fn name_in(attributes: &Json) -> Option<&str> {
    NAMES.iter().find_map(|&name| attributes[name].as_str().filter(|text| !text.is_empty()))
}
