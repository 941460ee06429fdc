//! Rego policies, with conftest's conventions: what a `deny` or `violation` rule gives fails, and what a `warn` rule gives
//! does not. This crate knows nothing of their input.

mod calls;
mod error;

use std::collections::BTreeSet;
use std::fmt;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use regorus::unstable::{Module, Rule, RuleHead};
use regorus::utils::limits::ExecutionTimerConfig;
use regorus::{Engine, Value};
use serde_json::Value as Json;

pub use self::error::Error;

/// How many steps of an evaluation pass between two looks at the clock.
const STEPS_UNTIMED: NonZeroU32 = NonZeroU32::new(64).unwrap();

/// The text of one policy, and what errors call it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    pub name: String,
    pub text: String,
}

/// What a policy is asked about. Its package says which.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// One changing call, in the package `admission` and those below it.
    Call,
    /// All resources, in any other package.
    State,
}

impl Subject {
    fn of_package(package: &str) -> Self {
        if package.split('.').next() == Some("admission") { Self::Call } else { Self::State }
    }

    fn time_limit(self) -> Duration {
        Duration::from_secs(match self {
            Self::Call => 1,
            Self::State => 30,
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Deny,
    Warn,
}

impl Severity {
    /// Of a rule such as `deny` or `warn_untagged`.
    fn of_rule(name: &str) -> Option<Self> {
        match name.split('_').next()? {
            "deny" | "violation" => Some(Self::Deny),
            "warn" => Some(Self::Warn),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Objection {
    pub severity: Severity,
    pub message: String,
    /// The ID or address of the resource that it is about, if the rule says.
    pub resource: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct EntryPoint {
    subject: Subject,
    severity: Severity,
    /// Such as `data.main.deny`.
    path: String,
}

pub struct Policies {
    /// Ready to evaluate, so that a clone of it is.
    engine: Engine,
    entry_points: BTreeSet<EntryPoint>,
}

impl Policies {
    /// Takes both syntaxes of Rego: that of version 1, and the older one without `if`.
    pub fn compile(sources: &[Source]) -> Result<Self, Error> {
        let mut engine = Engine::new();
        engine.set_strict_builtin_errors(false);
        engine.set_gather_prints(true);
        for source in sources {
            let mut add = |is_old: bool| {
                engine.set_rego_v0(is_old);
                let added = engine.add_policy(source.name.clone(), source.text.clone());
                added.map_err(|error| Error::of_engine(&error).within(&source.name))
            };
            add(false).or_else(|error| if error.is_of_old_syntax() { add(true) } else { Err(error) })?;
        }
        engine.set_rego_v0(false);
        let modules = engine.get_modules().clone();
        calls::check(&modules)?;
        engine.eval_query("true".into(), false).map_err(|error| Error::of_engine(&error))?;
        let entry_points: BTreeSet<_> = modules.iter().flat_map(|module| entry_points(module)).collect();
        if entry_points.is_empty() {
            return Err(Error::new("no policy has a rule called deny, violation or warn"));
        }
        Ok(Self { engine, entry_points })
    }

    /// Whether any rule is about this subject.
    pub fn cover(&self, subject: Subject) -> bool {
        self.entry_points.iter().any(|entry| entry.subject == subject)
    }

    /// What the rules about this subject object to, with the denials first.
    pub fn evaluate(&self, subject: Subject, input: Json) -> Result<BTreeSet<Objection>, Error> {
        let mut engine = self.engine.clone();
        engine.set_input(input.into());
        let deadline = Instant::now() + subject.time_limit();
        let mut objections = BTreeSet::new();
        for entry in self.entry_points.iter().filter(|entry| entry.subject == subject) {
            let limit = deadline.saturating_duration_since(Instant::now());
            engine.set_execution_timer_config(ExecutionTimerConfig { limit, check_interval: STEPS_UNTIMED });
            let answer = engine.eval_query(entry.path.clone(), false).map_err(|error| {
                if Instant::now() < deadline {
                    return Error::of_engine(&error);
                }
                Error::new(format!("{} ran past the limit of {} s", entry.path, subject.time_limit().as_secs()))
            })?;
            let expressions = answer.result.iter().flat_map(|result| &result.expressions);
            objections.extend(expressions.flat_map(|expression| entry.objections(&expression.value)));
        }
        Ok(objections)
    }
}

impl fmt::Debug for Policies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.entry_points.iter().map(|entry| &entry.path)).finish()
    }
}

impl EntryPoint {
    /// A rule gives messages, or objects with a `msg`. Anything else that is not false objects too, in its own words.
    fn objections(&self, value: &Value) -> Vec<Objection> {
        let text = |value: &Value| value.as_string().ok().map(ToString::to_string);
        let objection = |message: String| Objection { severity: self.severity, message, resource: None };
        match value {
            Value::Undefined | Value::Null | Value::Bool(false) => Vec::new(),
            Value::Bool(true) => vec![objection(format!("{} holds", self.path))],
            Value::Set(items) => items.iter().flat_map(|item| self.objections(item)).collect(),
            Value::Array(items) => items.iter().flat_map(|item| self.objections(item)).collect(),
            Value::Object(members) => match text(&value["msg"]) {
                Some(message) => {
                    let resource = &value["resource"];
                    let resource = [resource, &resource["address"], &resource["id"]].into_iter().find_map(text);
                    vec![Objection { resource, ..objection(message) }]
                }
                // `deny[message] if …` gives an object whose keys are the messages.
                None if members.iter().all(|(_, holds)| *holds == Value::Bool(true)) => {
                    members.iter().flat_map(|(key, _)| self.objections(key)).collect()
                }
                None => vec![objection(value.to_string())],
            },
            _ => vec![objection(text(value).unwrap_or_else(|| value.to_string()))],
        }
    }
}

fn entry_points(module: &Module) -> impl Iterator<Item = EntryPoint> {
    let package = module.package.refr.span().text();
    module.policy.iter().filter_map(move |rule| {
        let Rule::Spec { head: RuleHead::Compr { refr, .. } | RuleHead::Set { refr, .. }, .. } = &**rule else {
            return None;
        };
        let name = refr.span().text().split(['.', '[']).next()?;
        let severity = Severity::of_rule(name)?;
        Some(EntryPoint { subject: Subject::of_package(package), severity, path: format!("data.{package}.{name}") })
    })
}

#[cfg(test)]
mod tests;
