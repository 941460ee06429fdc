//! What a create refuses, a change refuses too.
//!
//! The recordings of all other tests are searched for a call that creates a resource and one that changes it. Each parameter
//! that the two share is given many values, in both. `cargo xtask test` fails on a value that only the change accepts.

use mocklord_testing::{note_lenient, recordings_of_tests};
use std::collections::{BTreeMap, BTreeSet};

use mocklord_core::rules::PARAMETER_VALUE;
use mocklord_core::scope::Scope;
use mocklord_core::service::{Action, Service};
use mocklord_core::store::{Change, Verb};
use mocklord_engine::cloud::{Call, CallContext, Cloud, Commit, State};
use mocklord_wire::error::Result;
use mocklord_wire::model::{Member, Shape, Type, json};
use mocklord_wire::time::Timestamp;

use crate::fixtures::{Aws, Json, json};

const CHANGING_VERBS: [&str; 6] = ["Change", "Modify", "Put", "Replace", "Set", "Update"];
const TEXTS: [&str; 6] = ["?", "absent", "0", "{}", "arn:aws:iam::123456789012:role/absent", "sg-0123456789abcdef0"];
const NUMBERS: [i32; 9] = [-2, 0, 1, 3, 13, 61, 999, 70_000, 2_000_000_000];
/// How far into a parameter's structures the values go.
const DEPTH: usize = 3;

/// A call that has changed something.
struct Step {
    scope: Scope,
    service: &'static Service,
    action: &'static Action,
    parameters: Json,
    time: Timestamp,
    before: State,
    after: State,
    changes: Vec<Change>,
}

/// An example of each lenient parameter, under `service:Action.Parameter`.
#[derive(Default)]
struct Findings {
    examples: BTreeMap<String, String>,
    tried: BTreeSet<String>,
}

impl Findings {
    fn search(&mut self, cloud: &Cloud, recording: &str) {
        let steps = steps(cloud, recording);
        for (index, create) in steps.iter().enumerate() {
            for change in steps[index..].iter().filter(|change| change.changes_what_is_made_by(create)) {
                let given = Vec::from_iter(create.parameters.as_object().unwrap().keys());
                if self.tried.insert(format!("{} {} {given:?}", create.name(), change.name())) {
                    self.compare(cloud, create, change);
                }
            }
        }
    }

    fn compare(&mut self, cloud: &Cloud, create: &Step, change: &Step) {
        let shared = shared_members(create.action.input, change.action.input);
        let mut base = change.parameters.clone();
        // The change sets nothing new, so both calls describe one resource.
        for (own, other) in shared.iter().filter(|(_, other)| change.parameters.get(other.name).is_some()) {
            match create.parameters.get(own.name) {
                Some(value) => base[other.name] = fitted(value, own, other),
                None if !other.is_required => drop(base.as_object_mut().unwrap().remove(other.name)),
                None => {}
            }
        }
        if create.run(cloud, &create.before, &create.parameters).is_err() {
            return;
        }
        let is_modelled =
            |member: &Member| change.service.model.unread_in(change.action.input).all(|name| name != member.name);
        for (own, other) in shared.into_iter().filter(|(_, other)| is_modelled(other)) {
            let key = format!("{}.{}", change.name(), other.name);
            let present = create.parameters.get(own.name).or_else(|| change.parameters.get(own.name));
            let mut lenient = variants(own, own.ty, present, 0).into_iter().filter_map(|value| {
                let changed = with(&base, other.name, fitted(&value, own, other));
                let commit = change.run(cloud, &create.after, &changed).ok()??;
                create.has_made_all_that_changes(&commit).then_some(())?;
                let error =
                    create.run(cloud, &create.before, &with(&create.parameters, own.name, value.clone())).err()?;
                // AWS's model says for each action what its bounds are.
                (error.rule() != Some(PARAMETER_VALUE.name))
                    .then(|| format!("{value}, where {} says: {error}", create.name()))
            });
            if !self.examples.contains_key(&key) {
                self.examples.extend(lenient.next().map(|example| (key, example)));
            }
        }
    }
}

impl Step {
    fn name(&self) -> String {
        format!("{}:{}", self.service.model.name, self.action.name)
    }

    fn run(&self, cloud: &Cloud, state: &State, parameters: &Json) -> Result<Option<Commit>> {
        let call =
            Call::new(self.scope.clone(), self.service, self.action.name, |shape| json::read(shape, parameters))?;
        Ok(cloud.execute(state, &call, CallContext::live(self.time))?.commit)
    }

    fn has_made_all_that_changes(&self, commit: &Commit) -> bool {
        let is_own =
            |change: &Change| self.changes.iter().any(|own| own.verb == Verb::Created && own.key == change.key);
        let mut changed = commit.changes.iter().filter(|change| change.verb == Verb::Changed).peekable();
        changed.peek().is_some() && changed.all(is_own)
    }

    /// A call such as `PutMetricAlarm` changes what it has itself made, when it is sent again.
    fn changes_what_is_made_by(&self, create: &Self) -> bool {
        let is_change = CHANGING_VERBS.iter().any(|verb| self.action.name.starts_with(verb));
        let mut made = create.changes.iter().filter(|change| change.verb == Verb::Created);
        is_change
            && self.service.model.name == create.service.model.name
            && made.any(|made| self.changes.iter().any(|change| change.key == made.key))
    }
}

/// Runs the calls of a recording, up to the first one that needs more than the calls before it.
fn steps(cloud: &Cloud, recording: &str) -> Vec<Step> {
    let mut state = State::default();
    let mut steps = Vec::new();
    for line in recording.lines().map(|line| serde_json::from_str::<Json>(line).unwrap()) {
        if let Some(seed) = line["seed"].as_u64() {
            state = state.seeded(seed);
        }
        let Some(action) = line["action"].as_str() else { continue };
        let text = |name: &str| line[name].as_str().unwrap();
        let service = cloud.services.find(text("service")).unwrap();
        let mut step = Step {
            scope: Scope::new(text("account").parse().unwrap(), text("region")),
            service,
            action: &service.actions[action],
            parameters: line["parameters"].clone(),
            time: Timestamp::parse_spaced(text("time")).unwrap(),
            before: state.clone(),
            after: state,
            changes: Vec::new(),
        };
        let Ok(Some(commit)) = step.run(cloud, &step.before, &step.parameters) else { break };
        state = commit.state;
        (step.after, step.changes) = (state.clone(), commit.changes);
        steps.push(step);
    }
    steps
}

/// Each member of a create, with the member that stands for it in a change.
fn shared_members(create: &Shape, change: &Shape) -> Vec<(&'static Member, &'static Member)> {
    let named = |name: String| change.members.iter().find(|other| other.name == name);
    let pairs = create
        .members
        .iter()
        .flat_map(|own| ["", "New"].map(|start| Some((own, named(format!("{start}{}", own.name))?))));
    pairs.flatten().filter(|(own, _)| !["ContentMD5", "DryRun"].contains(&own.name)).collect()
}

/// EC2 wraps many a new value in a structure.
fn fitted(value: &Json, own: &Member, other: &Member) -> Json {
    match (own.ty, other.ty) {
        (Type::Structure(_), _) => value.clone(),
        (_, Type::Structure(_)) => json!({ "Value": value }),
        _ => value.clone(),
    }
}

fn with(object: &Json, name: &str, value: Json) -> Json {
    let mut object = object.clone();
    object[name] = value;
    object
}

/// Values for a member, each of which differs from the present one in one place.
fn variants(member: &Member, ty: Type, present: Option<&Json>, depth: usize) -> Vec<Json> {
    match ty {
        Type::Bool => vec![json!(true), json!(false)],
        Type::Enum(values) => values.iter().take(12).map(|value| json!(value)).collect(),
        Type::Integer | Type::Long | Type::Double => {
            NUMBERS.iter().map(|number| json!(number.clamp(&member.range.0, &member.range.1))).collect()
        }
        Type::Text => {
            let near =
                present.and_then(Json::as_str).map(|text| [format!("{text}0"), format!("{text} "), text.repeat(30)]);
            TEXTS.map(str::to_owned).into_iter().chain(near.into_iter().flatten()).map(Json::from).collect()
        }
        Type::List(item) => {
            let items = present.and_then(Json::as_array).map_or(&[][..], Vec::as_slice);
            let (first, rest) = items.split_first().map_or((None, items), |(first, rest)| (Some(first), rest));
            let lists = variants(member, *item, first, depth).into_iter().map(|it| [&[it], rest].concat());
            let resized = first.map(|first| [vec![first.clone()], [items, items].concat()]);
            lists.chain(resized.into_iter().flatten()).map(Json::from).collect()
        }
        Type::Map(value) => {
            variants(member, *value, None, depth).into_iter().map(|it| json!({ "absent": it })).collect()
        }
        Type::Structure(shape) if depth < DEPTH => {
            let base = present.filter(|present| present.is_object()).cloned().unwrap_or_else(|| json!({}));
            let of_member = |inner: &Member| {
                let values = variants(inner, inner.ty, base.get(inner.name), depth + 1);
                Vec::from_iter(values.into_iter().map(|value| with(&base, inner.name, value)))
            };
            shape.members.iter().flat_map(of_member).collect()
        }
        Type::Structure(_) | Type::Time | Type::Blob | Type::Content => Vec::new(),
    }
}

#[test]
#[ignore = "`cargo xtask test` runs it once the other tests have left their recordings"]
fn search_for_lenient_changes() {
    let aws = Aws::start();
    let mut findings = Findings::default();
    recordings_of_tests().for_each(|recording| findings.search(&aws.sandbox().cloud, &recording));
    assert!(findings.tried.len() > 100, "only {} pairs of calls were found", findings.tried.len());
    for (parameter, example) in findings.examples {
        println!("{parameter} takes {example}");
        note_lenient(&parameter);
    }
}
