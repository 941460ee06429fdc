//! Whether a refusal is the stack's fault. It is, unless a value that it is about is made up.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use mocklord_terraform::plan::Action;
use serde_json::Value as Json;

use super::Doubts;
use super::parameters::{Leaf, Resource};
use super::remedy::Resources;
use crate::configuration::{Address, Configuration, Flow};
use crate::state::top_level_texts;
use crate::text::{is_distinctive, mentions, names_in, scalars};
use crate::trace::{Cause, Evidence, Incident, Origin, Outcome, Parameter, Trace};

/// The attributes of a resource in the state that may hold what the sandbox calls it.
const NAMES: &[&str] = &["id", "arn", "identifier", "name"];

/// Why a refusal is not held against the stack.
pub struct Excuse {
    /// What it rests on, in a word that stays the same from run to run.
    pub subject: String,
    pub text: String,
    /// Whether it only follows from something else that the report has.
    pub is_consequence: bool,
}

impl Excuse {
    fn new(subject: &str, text: impl Into<String>) -> Self {
        Self { subject: subject.into(), text: text.into(), is_consequence: false }
    }

    fn consequence_of(subject: &str, cause: impl std::fmt::Display) -> Self {
        let text = format!("it depends on {cause}, which has a fault or is not judged");
        Self { is_consequence: true, ..Self::new(subject, text) }
    }
}

pub struct Excuses<'a> {
    trace: &'a Trace,
    configuration: &'a Configuration,
    doubts: &'a Doubts<'a>,
    imported: BTreeSet<Address>,
    pub resources: Resources<'a>,
    /// The instances that have each text at their top level, by that text in lower case.
    holders: HashMap<String, Vec<(&'a str, &'a Json)>>,
}

impl<'a> Excuses<'a> {
    pub fn new(trace: &'a Trace, configuration: &'a Configuration, doubts: &'a Doubts<'a>) -> Self {
        let mut holders: HashMap<_, Vec<_>> = HashMap::new();
        let has_refusal = trace.incidents().any(|incident| matches!(incident.cause, Cause::Refused(..)));
        for (address, attributes) in trace.instances.iter().filter(|_| has_refusal) {
            let texts = BTreeSet::from_iter(top_level_texts(attributes).flat_map(names_in));
            texts.into_iter().for_each(|text| holders.entry(text).or_default().push((&**address, attributes)));
        }
        Self {
            trace,
            configuration,
            doubts,
            imported: configuration.imported(),
            resources: Resources::new(trace),
            holders,
        }
    }

    /// `leaves` are the resource's arguments that the refusal is about.
    pub fn of(&self, incident: &Incident, leaves: &[Leaf]) -> Option<Excuse> {
        let address = incident.address();
        let own = leaves.iter().find_map(|leaf| Some(self.over(leaf, source_of(self.doubts, &address, leaf)?)));
        let by_evidence = || match &incident.cause {
            Cause::Refused(_, evidence) => self.by_evidence(incident, evidence, leaves),
            _ => None,
        };
        let by_others = || self.by_repetition(incident).or_else(|| self.by_place(incident, &address));
        own.or_else(by_evidence).or_else(by_others)
    }

    /// For an argument that the sandbox has otherwise than the state: the resource's own, or one of something that it meets.
    fn by_rebuild(&self, incident: &Incident, evidence: &Evidence, leaves: &[Leaf]) -> Option<Excuse> {
        let inexact = |address: &str, leaves: &[Leaf]| {
            let arguments = self.trace.start.inexact.get(address)?;
            let name = leaves.iter().flat_map(|leaf| leaf.path.first()).find(|name| arguments.contains(**name))?;
            Some(Excuse::new(name, format!("{name} of {address} was not rebuilt exactly")))
        };
        let of_others = evidence.parameters.iter().filter_map(|parameter| Some((parameter, parameter.of.as_ref()?)));
        let mut of_others =
            of_others.flat_map(|(parameter, id)| self.resources.named(id).iter().map(move |it| (parameter, it)));
        let own = inexact(incident.place.address.as_deref()?, leaves);
        own.or_else(|| {
            of_others.find_map(|(parameter, (address, attributes))| {
                inexact(address, &Resource::new(attributes).behind(parameter))
            })
        })
    }

    fn over(&self, leaf: &Leaf, source: Address) -> Excuse {
        let argument = leaf.path.first().copied().unwrap_or_default();
        if self.doubts.is_consequence(&source) {
            return Excuse::consequence_of(argument, source);
        }
        let its = if argument.contains('.') { "" } else { "its " };
        Excuse::new(argument, format!("{its}{argument} depends on something made up, {source}"))
    }

    fn by_evidence(&self, incident: &Incident, evidence: &Evidence, leaves: &[Leaf]) -> Option<Excuse> {
        let argument = leaves.iter().find_map(|leaf| leaf.path.first().copied()).unwrap_or("another resource");
        let unreal = evidence.unreal.as_ref().map(|(name, origin)| match origin {
            Origin::StandIn | Origin::Remains => Excuse::consequence_of(argument, name),
            _ => Excuse::new(argument, format!("it meets something made up, {name}")),
        });
        let set_up = || evidence.parameters.iter().find_map(|parameter| self.by_set_up(incident, parameter));
        let unfinished = || Some(Excuse::consequence_of(argument, self.unfinished_before(incident, evidence)?));
        let region = || {
            let is_guessed = self.trace.is_region_open || self.is_region_made_up(incident);
            (evidence.depends_on_region && is_guessed).then(|| Excuse::new("region", "its region is a guess"))
        };
        let outsider = || {
            let is_named = evidence.resources.iter().any(|resource| resource.is_from_outside) && !leaves.is_empty();
            is_named.then(|| Excuse::new(argument, "it names something that the account may hold"))
        };
        let rebuilt = || self.by_rebuild(incident, evidence, leaves);
        unreal.or_else(set_up).or_else(rebuilt).or_else(unfinished).or_else(region).or_else(outsider)
    }

    /// A value that was refused and then let through may be refused again, in what uses its resource.
    fn by_repetition(&self, incident: &Incident) -> Option<Excuse> {
        let is_about = |value: &String| match &incident.cause {
            Cause::Refused(_, evidence) => evidence.texts().any(|own| own == value),
            _ => incident.message().is_some_and(|text| mentions(text, value)),
        };
        let held = OnceCell::new();
        let is_used = |other: &Incident| {
            let instance = other.place.address.as_ref().and_then(|address| self.trace.instances.get(address));
            let mut names = instance.into_iter().flat_map(|it| NAMES.iter().filter_map(|name| it[name].as_str()));
            names.any(|name| held.get_or_init(|| self.held_by(&incident.values)).contains(name))
        };
        let cause = self.earlier(incident).find(|other| {
            let Cause::Refused(_, evidence) = &other.cause else { return false };
            let mut refused = evidence.texts().filter(|value| is_distinctive(value) && is_about(value));
            other.outcome == Outcome::Real && refused.any(|it| scalars(&other.values).contains(it)) && is_used(other)
        })?;
        Some(Excuse::consequence_of("another resource", cause.address()))
    }

    /// The incidents of other resources before this one.
    fn earlier(&self, incident: &Incident) -> impl Iterator<Item = &'a Incident> {
        let earlier = self.trace.incidents().take_while(move |other| !std::ptr::eq(*other, incident));
        earlier.filter(|other| other.place.address != incident.place.address)
    }

    /// For a parameter with which another resource was set up.
    fn by_set_up(&self, incident: &Incident, parameter: &Parameter) -> Option<Excuse> {
        let id = parameter.of.as_ref()?;
        self.holders.get(id)?.iter().find_map(|&(instance, attributes)| {
            let address = Address::of_instance(instance);
            let resource = Resource::new(attributes);
            let is_it =
                NAMES.iter().filter_map(|name| attributes[name].as_str()).flat_map(names_in).any(|it| it == *id);
            let leaves = if is_it { resource.behind(parameter) } else { resource.passed_on_as(parameter) };
            let is_written = |leaf: &&Leaf| self.doubts.arguments(&address).iter().any(|it| it.bears_on(&leaf.path));
            leaves.iter().filter(is_written).find_map(|leaf| {
                // What has become of the refused resource itself cannot be the cause.
                let result = self.doubts.of_attribute(&address, &leaf.path).filter(|_| address != incident.address());
                let result =
                    result.filter(|source| source.module == address.module && source.name.starts_with(&address.name));
                let source = source_of(self.doubts, &address, leaf).or(result)?;
                let argument = address.argument(leaf.path.first()?).to_string();
                Some(self.over(&Leaf { path: vec![&argument], value: None }, source))
            })
        })
    }

    /// A resource that had failed before, and so has not added to what the refusal is about, or has not let go of it.
    fn unfinished_before(&self, incident: &Incident, evidence: &Evidence) -> Option<Address> {
        let mut others = self.earlier(incident).filter(|other| other.outcome != Outcome::Real);
        let has_not_added = |other: &Incident| {
            let mut resources = evidence.resources.iter().filter(|it| it.added_to_by.contains(&other.type_name));
            other.type_name != incident.type_name
                && resources.any(|it| scalars(&other.values).iter().any(|text| mentions(text, &it.reference)))
        };
        let has_not_let_go = |other: &Incident| {
            let is_left = matches!(other.outcome, Outcome::HalfMade | Outcome::NotDeleted);
            incident.outcome == Outcome::NotDeleted && is_left && {
                let held = self.held_by(&other.values);
                let values = evidence.parameters.iter().filter(|it| it.of.is_none()).flat_map(|it| &it.values);
                let own = NAMES.iter().filter_map(|name| incident.values[name].as_str());
                values.map(String::as_str).chain(own).any(|name| held.contains(name))
            }
        };
        others.find(|other| has_not_added(other) || has_not_let_go(other)).map(Incident::address)
    }

    /// What a resource refers to, directly or through the resources that it names.
    fn held_by(&self, values: &Json) -> BTreeSet<String> {
        let mut held = BTreeSet::new();
        let mut unvisited = scalars(values);
        while let Some(text) = unvisited.pop() {
            let holders = self.holders.get(&text.to_lowercase()).into_iter().flatten();
            let named = holders.filter(|(_, attributes)| attributes["id"] == *text || attributes["arn"] == *text);
            let within: Vec<String> = named.flat_map(|(_, attributes)| scalars(attributes)).collect();
            if held.insert(text) {
                unvisited.extend(within);
            }
        }
        held
    }

    fn is_region_made_up(&self, incident: &Incident) -> bool {
        let blocks = [incident.address(), Address::new("", Incident::PROVIDER)];
        blocks.iter().any(|block| self.doubts.of_path(block, &["region"]).is_some())
    }

    fn by_place(&self, incident: &Incident, address: &Address) -> Option<Excuse> {
        let step = incident.place.address.as_ref().and_then(|instance| self.trace.start.steps.get(instance));
        if let Some(source) = step.and_then(|step| step.made_up_cause.as_ref()) {
            return Some(Excuse::new("change", format!("it changes only through something made up, {source}")));
        }
        let is_new = step.is_none_or(|step| step.action == Action::Create);
        if is_new && self.imported.contains(address) && matches!(incident.cause, Cause::Refused(..)) {
            return Some(Excuse::new("import", "it is imported, and so exists already"));
        }
        let is_lost = self.configuration.declarations(address).is_empty() && incident.values["id"].is_null();
        (is_lost && !self.trace.made_up.is_empty()).then(|| Excuse::new("place", "its place in the stack is not known"))
    }
}

/// The source of one of a resource's values. One that is written out has none, whatever stands beside it.
pub fn source_of(flow: &Flow, resource: &Address, leaf: &Leaf) -> Option<Address> {
    let is_spelt = |value: &String| flow.arguments(resource).iter().any(|it| it.spells(&leaf.path, value));
    if leaf.path.is_empty() || leaf.value.as_ref().is_some_and(is_spelt) {
        return None;
    }
    match leaf.path[..] {
        ["tags_all", ref key @ ..] => flow.of_path(resource, &[&["tags"], key].concat()).or_else(|| {
            flow.of_path(&Address::new("", Incident::PROVIDER), &[&["default_tags", "tags"], key].concat())
        }),
        _ => flow.of_path(resource, &leaf.path),
    }
}
