//! Holds a definition to the Amazon States Language, as far as AWS is known to refuse it.
//!
//! `grammar` has the fields of each kind of object, `values` judges what one field holds, and this file walks the states.

mod grammar;
mod task;
#[cfg(test)]
mod tests;
mod values;

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use serde_json::{Map, Value as Json};

use self::grammar::{Form, Language, Object};
pub use self::task::{Pattern, Task};

/// AWS lists no more either.
const MOST_FAULTS: usize = 100;

/// That of a field. It is cut short, since each item below it gets a copy.
fn place(parent: &str, name: &str) -> String {
    if parent.len() > 512 { parent.into() } else { format!("{parent}/{name:.80}") }
}

const SCHEMA: &str = "SCHEMA_VALIDATION_FAILED";
const LONGEST_NAME: usize = 80;

type Fields = Map<String, Json>;

#[derive(Default)]
pub struct Review {
    pub faults: Vec<Fault>,
    pub tasks: Vec<Task>,
    /// Whether it has JSONata, of which only the delimiters are checked.
    pub has_expressions: bool,
}

pub struct Fault {
    pub code: &'static str,
    pub message: String,
    pub location: String,
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} at {}", self.code, self.message, self.location)
    }
}

pub fn review(definition: &str, is_express: bool) -> Review {
    let mut walk = Walk { is_express, ..Walk::default() };
    // What follows the first value is not read.
    match serde_json::Deserializer::from_str(definition).into_iter::<Json>().next() {
        Some(Ok(machine)) => {
            walk.machine_language = Language::of(&machine).unwrap_or_default();
            walk.language = walk.machine_language;
            walk.flow(&machine, &grammar::MACHINE, "");
        }
        Some(Err(error)) => walk.fault("INVALID_JSON_DESCRIPTION", "", error),
        None => walk.fault("MISSING_DESCRIPTION", "", "The definition is empty"),
    }
    walk.review
}

#[derive(Default)]
struct Walk {
    review: Review,
    is_express: bool,
    machine_language: Language,
    /// That of the state at hand.
    language: Language,
    /// Those of the states so far, at any depth.
    names: BTreeSet<String>,
    /// Where the states of the flow at hand lead: each name, and the place that has it.
    transitions: Vec<(String, String)>,
}

/// A field that is null counts as left out.
fn has(fields: &Fields, name: &str) -> bool {
    fields.get(name).is_some_and(|value| !value.is_null())
}

fn is_terminal(state: &Json) -> bool {
    state["End"] == true || state["Type"] == "Succeed" || state["Type"] == "Fail"
}

impl Walk {
    fn fault(&mut self, code: &'static str, at: &str, message: impl Display) {
        if self.review.faults.len() >= MOST_FAULTS {
            return;
        }
        let location = if at.is_empty() { "/" } else { at }.to_owned();
        self.review.faults.push(Fault { code, message: message.to_string(), location });
    }

    fn require(&mut self, holds: bool, at: &str, message: impl Display) {
        if !holds {
            self.fault(SCHEMA, at, message);
        }
    }

    /// A machine, a branch or a map's processor, whose states lead only to each other.
    fn flow(&mut self, flow: &Json, object: &Object, at: &str) {
        let outer = (std::mem::take(&mut self.transitions), self.language);
        self.object(flow, object, at);
        if let Some(states) = flow["States"].as_object() {
            for (name, state) in states {
                self.state(name, state, &place(&format!("{at}/States"), name));
            }
            self.connect(states, at);
        }
        (self.transitions, self.language) = outer;
    }

    fn connect(&mut self, states: &Fields, at: &str) {
        const MISSING: &str = "MISSING_TRANSITION_TARGET";
        let transitions = std::mem::take(&mut self.transitions);
        for (target, at) in transitions.iter().filter(|(target, _)| !states.contains_key(target)) {
            self.fault(MISSING, at, format_args!("Missing 'Next' target: {target}"));
        }
        let targets: BTreeSet<&String> = transitions.iter().map(|(target, _)| target).collect();
        for name in states.keys().filter(|name| !targets.contains(name)) {
            self.fault(MISSING, &format!("{at}/States/{name}"), format_args!("State \"{name}\" is not reachable."));
        }
        if !states.values().any(is_terminal) {
            self.fault("MISSING_END_STATE", at, "Workflow has no terminal state");
        }
    }

    fn state(&mut self, name: &str, state: &Json, at: &str) {
        if name.chars().count() > LONGEST_NAME {
            self.fault("INVALID_STATE_NAME", at, format_args!("Name exceeds the {LONGEST_NAME}-character limit"));
        }
        if !self.names.insert(name.into()) {
            self.fault("DUPLICATE_STATE_NAME", at, format_args!("Duplicate State name: {name}"));
        }
        self.language = Language::of(state).unwrap_or(self.machine_language);
        self.require(
            self.machine_language == Language::Path || self.language == Language::Jsonata,
            at,
            "'QueryLanguage' can not be 'JSONPath' if set to 'JSONata' for whole state machine",
        );
        let Some(object) = state["Type"].as_str().and_then(grammar::state) else {
            return self.fault(SCHEMA, at, "The field 'Type' should have one of these values: [Task, Wait, Pass, Succeed, Fail, Choice, Parallel, Map]");
        };
        self.object(state, object, at);
        if object.form_of("End").is_some() {
            let (goes_on, ends) = (!state["Next"].is_null(), state["End"] == true);
            self.require(goes_on || ends, at, "There should be one of the following fields: [Next, End]");
            self.require(!(goes_on && ends), at, "There should only be one of the following fields: [Next, End]");
        }
        if state["Type"] == "Task" {
            self.task(state, at);
        }
    }

    fn object(&mut self, value: &Json, object: &Object, at: &str) {
        let Some(fields) = value.as_object() else { return self.fault(SCHEMA, at, "Expected value of type [OBJECT]") };
        for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            self.field(name, value, object.form_of(name), at);
        }
        let count = |names: &[&str]| names.iter().filter(|name| has(fields, name)).count();
        for names in object.required.iter().filter(|names| count(names) == 0) {
            self.fault(SCHEMA, at, format_args!("These fields are required: [{}]", names.join(" or ")));
        }
        for names in object.required.iter().chain(object.exclusive).filter(|names| count(names) > 1) {
            self.fault(
                SCHEMA,
                at,
                format_args!("There should only be one of the following fields: [{}]", names.join(", ")),
            );
        }
    }

    fn field(&mut self, name: &str, value: &Json, form: Option<Form>, at: &str) {
        let Some(form) = form else { return self.fault(SCHEMA, at, format_args!("Field '{name}' is not supported")) };
        let language = self.language;
        match Language::owning(name).filter(|owner| *owner != language) {
            None => self.value(value, form, &format!("{at}/{name}")),
            Some(owner) => self.fault(
                SCHEMA,
                at,
                format_args!(
                    "The QueryLanguage is set to '{language}', but field '{name}' is only supported for the '{owner}' \
                     QueryLanguage"
                ),
            ),
        }
    }

    /// The items of an array, each with its place.
    fn items<'a>(&mut self, value: &'a Json, at: &str) -> Vec<(&'a Json, String)> {
        self.require(value.is_array(), at, "Expected value of type [ARRAY]");
        let items = value.as_array().into_iter().flatten();
        items.enumerate().map(|(index, item)| (item, format!("{at}[{index}]"))).collect()
    }

    /// Retriers or catchers.
    fn handlers(&mut self, value: &Json, object: &Object, at: &str) {
        let handlers = self.items(value, at);
        for (index, (handler, at)) in handlers.iter().enumerate() {
            self.object(handler, object, at);
            let errors = handler["ErrorEquals"].as_array().map(Vec::as_slice).unwrap_or_default();
            let stands_last = errors.len() == 1 && index + 1 == handlers.len();
            let takes_all = errors.iter().any(|error| error == "States.ALL");
            self.require(!takes_all || stands_last, at, "States.ALL must appear alone and at end of list");
        }
    }

    fn choice_rule(&mut self, rule: &Json, is_outermost: bool, at: &str) {
        let Some(fields) = rule.as_object() else { return self.fault(SCHEMA, at, "Expected value of type [OBJECT]") };
        let object = if is_outermost { &grammar::CHOICE_RULE } else { &grammar::INNER_RULE };
        for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            self.field(name, value, object.form_of(name).or_else(|| grammar::comparison(name)), at);
        }
        let comparisons = fields.keys().filter(|name| has(fields, name) && grammar::comparison(name).is_some()).count();
        let others = ["And", "Or", "Not", "Condition"].iter().filter(|name| has(fields, name)).count();
        self.require(
            comparisons + others == 1,
            at,
            "There should be exactly one comparison, And, Or, Not or Condition",
        );
        self.require(comparisons == 0 || has(fields, "Variable"), at, "These fields are required: [Variable]");
        self.require(!is_outermost || has(fields, "Next"), at, "These fields are required: [Next]");
    }

    fn processor(&mut self, processor: &Json, at: &str) {
        self.flow(processor, &grammar::PROCESSOR, at);
        let (config, at) = (&processor["ProcessorConfig"], format!("{at}/ProcessorConfig"));
        let has_type = !config["ExecutionType"].is_null();
        if config["Mode"] == "DISTRIBUTED" {
            self.require(has_type, &at, "These fields are required: [ExecutionType]");
            self.require(
                !self.is_express,
                &at,
                "Express state machine does not support a Map state in DISTRIBUTED mode",
            );
        }
        self.require(config["Mode"] != "INLINE" || !has_type, &at, "Field 'ExecutionType' is not supported");
    }
}
