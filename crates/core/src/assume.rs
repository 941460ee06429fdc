//! How a kind is made for a stack that takes one from outside, such as a VPC that it looks up.
//!
//! It is made as a real resource, by calls, so that what uses it can still be judged.

use std::collections::BTreeMap;

use mocklord_wire::error::{Error, Result};
use mocklord_wire::model::Fields;
pub use serde_json::{Value as Json, json};

use crate::ids::Entropy;
use crate::store::{Kind, Rule, Snapshot, Values};

/// A key whose private half nobody holds.
pub const PUBLIC_KEY: &str = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIIN/sSQ3ty11LeOqqS9h5VsikOoHjKzT6T+OCOJcYA20 guessed";

/// Makes a resource with this ID or name.
pub type Make = fn(&mut dyn Assumer, &str, &Wanted) -> Result<()>;

/// Lifts the protection of the resource with this ID from deletion.
pub type Unprotect = fn(&mut dyn Assumer, &str) -> Result<()>;

/// Gives a resource that has been rebuilt what no configuration could, from its attributes in Terraform's state.
pub type Restore = fn(&mut dyn Assumer, &Json) -> Result<()>;

/// Nothing is known of an assumed resource but its ID, so it is taken to suit a call that it would make fail.
pub type Adapt = fn(&mut dyn Assumer, &str, &Fields, &Error) -> Option<Adapted>;

/// If these attributes in Terraform's state are those of one that a region starts with, the values that give it their IDs.
pub type AsDefault = fn(&Json) -> Values;

#[derive(Debug)]
pub struct Assumption {
    pub make: Make,
    pub when_named: WhenNamed,
    pub look_ups: &'static [LookUp],
    pub adapt: Option<Adapt>,
    /// Present if one that is made from the attributes of its data source has all that calls are judged by.
    pub exact: Option<AsDefault>,
}

/// Something that others have to do for a stack's own resource, and that is taken as done.
#[derive(Debug)]
pub struct Presumption {
    /// It is off, since it would wait for them.
    pub rule: Rule,
    /// With a resource of this Terraform type, the stack does that by itself.
    pub unless: &'static str,
    /// Whether the resource with these attributes in Terraform's state depends on it.
    pub applies: fn(&Json) -> bool,
    /// As a report says it.
    pub assumes: &'static str,
}

/// What follows when a call names one that is not there.
#[derive(Debug, Clone, Copy)]
pub enum WhenNamed {
    /// The refusal stands, since a name is too little to make one from.
    Refuse,
    Assume,
    /// It is made, and is a fault by this rule until the user declares it. Such a name is easily wrong.
    Demand(Rule),
}

pub enum Adapted {
    /// The resource was changed, so the call can be tried again.
    Changed,
    /// The rule that refused cannot judge the call.
    BeyondRule,
}

/// A data source of Terraform's that looks for this kind.
#[derive(Debug)]
pub struct LookUp {
    pub data_source: &'static str,
    /// What is assumed when it finds nothing, as a report says it.
    pub assumes: &'static str,
    pub finds: Finds,
}

#[derive(Debug)]
pub enum Finds {
    /// One, and takes its ID in this argument.
    ById(&'static str),
    /// One, by the name in this argument.
    ByName(&'static str),
    /// The IDs of several, of which this many are assumed.
    Ids(u8),
    /// Something that takes steps of its own. Without an answer, every attribute is made up.
    Otherwise(fn(&mut dyn Assumer, &Wanted) -> Option<Answer>),
}

/// How to answer a look-up once its resource is there.
pub enum Answer {
    /// The provider reads it by these arguments.
    ReadBy(Json),
    /// These attributes are known, and the rest are made up.
    Known(Json),
}

/// What a look-up asks for.
#[derive(Debug, Clone, Default)]
pub struct Wanted {
    /// The arguments of its data source.
    pub arguments: Json,
    /// Tells it from any other, and keys the IDs that are made for it.
    pub key: Vec<u8>,
}

/// Makes calls in one account and region on a stack's behalf, without the admission rules.
pub trait Assumer {
    fn snapshot(&self) -> Snapshot;

    /// Calls `service:Action`, with given values in place of generated ones.
    fn call_with(&mut self, action: &str, parameters: Json, values: Values) -> Result<()>;

    /// Makes a resource of the kind with this name. Returns whether it did, which it does not if there is one.
    fn assume(&mut self, kind: &str, id: &str, wanted: &Wanted) -> bool;

    /// The IDs of this kind that have been assumed here, oldest first.
    fn assumed(&self, kind: &Kind) -> Vec<String>;

    /// The first ID of this kind that the stack names and does not create.
    fn first_named(&self, kind: &Kind) -> Option<String>;

    /// Whether the stack has a resource of this kind.
    fn is_in_stack(&self, kind: &Kind) -> bool;

    /// A value that suits the first of these names that says anything.
    fn guess(&mut self, names: &[&str]) -> String;

    /// Notes that no real account need have this value.
    fn note_made_up(&mut self, value: &str);
}

impl dyn Assumer + '_ {
    pub fn call(&mut self, action: &str, parameters: Json) -> Result<()> {
        self.call_with(action, parameters, Values::new())
    }

    /// Calls an action that generates an ID of this kind, and has it take this one.
    pub fn create(&mut self, kind: &Kind, id: &str, action: &str, parameters: Json) -> Result<()> {
        self.call_with(action, parameters, Values::from([(kind.type_name().to_owned(), id.to_owned())]))
    }

    /// Makes resources with made-up IDs, and returns those.
    pub fn several(&mut self, kind: &str, prefix: &str, count: u8, wanted: &Wanted) -> Vec<String> {
        let ids: Vec<String> = (0..count).map(|index| Entropy::keyed(&[&wanted.key, &[index]]).id(prefix)).collect();
        for id in &ids {
            self.assume(kind, id, wanted);
            self.note_made_up(id);
        }
        ids
    }

    /// Makes one resource with a made-up ID, and returns that.
    pub fn one(&mut self, kind: &Kind, wanted: &Wanted) -> String {
        self.several(kind.name, kind.id_prefix(), 1, wanted).concat()
    }

    /// Makes what a look-up of this kind has not found.
    pub fn answer(&mut self, kind: &Kind, finds: &Finds, wanted: &Wanted) -> Option<Answer> {
        Some(match *finds {
            Finds::ById(argument) => Answer::ReadBy(json!({argument: self.one(kind, wanted)})),
            Finds::ByName(argument) => {
                let name = wanted.text(argument).map_or_else(|| wanted.made_up_name(), str::to_owned);
                self.assume(kind.name, &name, wanted);
                Answer::ReadBy(json!({argument: name}))
            }
            Finds::Ids(count) => {
                Answer::Known(json!({"ids": self.several(kind.name, kind.id_prefix(), count, wanted)}))
            }
            Finds::Otherwise(answer) => answer(self, wanted)?,
        })
    }
}

impl Assumption {
    pub const fn new(make: Make, when_named: WhenNamed, look_ups: &'static [LookUp]) -> Self {
        Self { make, when_named, look_ups, adapt: None, exact: None }
    }

    pub const fn adapting(self, adapt: Adapt) -> Self {
        Self { adapt: Some(adapt), ..self }
    }

    pub const fn exact(self, as_default: AsDefault) -> Self {
        Self { exact: Some(as_default), ..self }
    }
}

impl LookUp {
    pub const fn new(data_source: &'static str, assumes: &'static str, finds: Finds) -> Self {
        Self { data_source, assumes, finds }
    }
}

impl Wanted {
    /// Anything, with IDs that follow from this text.
    pub fn keyed(key: &str) -> Self {
        Self { arguments: Json::Null, key: key.into() }
    }

    pub fn text(&self, argument: &str) -> Option<&str> {
        self.arguments[argument].as_str().filter(|text| !text.is_empty())
    }

    /// The value of an argument, or else of one of these filters. A wildcard stands for as little as it can.
    pub fn find(&self, argument: &str, filters: &[&str]) -> Option<String> {
        let filtered = self.filters().find(|(name, _)| filters.contains(name)).map(|(_, value)| value);
        self.text(argument).or(filtered).map(without_wildcards).filter(|text| !text.is_empty())
    }

    pub fn tags(&self) -> BTreeMap<&str, String> {
        let by_filter = self.filters().filter_map(|(name, value)| Some((name.strip_prefix("tag:")?, value)));
        let given = self.arguments["tags"].as_object().into_iter().flatten();
        let by_argument = given.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)));
        by_filter.chain(by_argument).map(|(key, value)| (key, without_wildcards(value))).collect()
    }

    pub fn made_up_name(&self) -> String {
        format!("assumed-{}", Entropy::keyed(&[&self.key]).hex(8))
    }

    /// The name and the first value of each.
    fn filters(&self) -> impl Iterator<Item = (&str, &str)> {
        let filters = self.arguments["filter"].as_array().into_iter().flatten();
        filters.filter_map(|filter| Some((filter["name"].as_str()?, filter["values"][0].as_str()?)))
    }
}

fn without_wildcards(pattern: &str) -> String {
    pattern.replace('*', "").replace('?', "0")
}
