//! conftest's conventions: which rules are asked, and which of their values object.

use std::collections::BTreeMap;

use crate::budget::{Budget, Text};
use crate::compile::{Compiled, Read};
use crate::error::Result;
use crate::eval::Evaluation;
use crate::tree::{Kind, NodeId, Tree};
use crate::value::{Plain, Value};
use crate::{Objection, Severity, Subject};

const EXCEPTION: &str = "exception";
/// The package that conftest asks unless it is told otherwise.
const MAIN: &str = "main";

/// A rule that is asked.
pub struct Verdict {
    pub subject: Subject,
    severity: Severity,
    pub rule: NodeId,
    /// What an exception calls it, such as `untagged`.
    suffix: String,
    exception: Option<NodeId>,
    /// Whether it may be there for other rules, so that only what conftest would report counts.
    may_be_helper: bool,
}

/// Of a name such as `deny` or `warn_untagged`, with what follows the underscore.
fn severity(name: &str) -> Option<(Severity, &str)> {
    let is_word = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric());
    let (start, suffix) = name.split('_').all(is_word).then(|| name.split_once('_').unwrap_or((name, "")))?;
    match start {
        "deny" | "violation" => Some((Severity::Deny, suffix)),
        "warn" => Some((Severity::Warn, suffix)),
        _ => None,
    }
}

/// A rule with the name of a verdict.
struct Candidate<'a> {
    package: NodeId,
    rule: NodeId,
    severity: Severity,
    suffix: &'a str,
}

pub fn find(compiled @ Compiled { program, uses, .. }: &Compiled, budget: &Budget) -> Result<Vec<Verdict>> {
    let tree = &program.tree;
    let candidates = candidates(compiled);
    let referred_to = uses.referred_to();
    let users = users(compiled, &candidates);
    let mut verdicts = Vec::new();
    for Candidate { package, rule, severity, suffix } in candidates {
        budget.check()?;
        let is_single = tree[rule].kind == Kind::Single;
        let is_constant = is_single && !uses.reads([rule]).any(|read| matches!(read, Read::Input(_)));
        let serves_verdict = users.get(&rule).into_iter().flatten().any(|&user| is_single || user != package);
        let is_in_main = tree[package].path.keys == [MAIN.into()];
        if suffix.is_empty() || is_in_main || !(is_constant || serves_verdict) {
            verdicts.push(Verdict {
                subject: Subject::of_package(&tree[package].path.keys),
                severity,
                rule,
                suffix: suffix.into(),
                exception: tree.child(package, EXCEPTION),
                may_be_helper: !suffix.is_empty() && (is_constant || referred_to.contains(&rule)),
            });
        }
    }
    Ok(verdicts)
}

/// Those of one package are next to each other.
fn candidates(Compiled { program, names, .. }: &Compiled) -> Vec<Candidate<'_>> {
    let named = names.iter().flat_map(|(&package, names)| names.iter().map(move |name| (package, name)));
    let candidates = named.filter_map(|(package, name)| {
        let (severity, suffix) = severity(name)?;
        let rule = program.tree.child(package, name).filter(|&rule| !program.tree[rule].kind.is_function())?;
        Some(Candidate { package, rule, severity, suffix })
    });
    candidates.collect()
}

/// For each rule, the packages whose verdicts and exceptions need it at any remove.
fn users(Compiled { program, uses, .. }: &Compiled, candidates: &[Candidate]) -> BTreeMap<NodeId, Vec<NodeId>> {
    let mut users: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for siblings in candidates.chunk_by(|one, other| one.package == other.package) {
        let package = siblings[0].package;
        let needs = siblings.iter().flat_map(|candidate| uses.needs(candidate.rule));
        for id in uses.closure(needs.chain(program.tree.child(package, EXCEPTION))) {
            users.entry(id).or_default().push(package);
        }
    }
    users
}

impl Verdict {
    /// The rules that asking it evaluates.
    pub fn rules(&self) -> impl Iterator<Item = NodeId> {
        self.exception.into_iter().chain([self.rule])
    }

    pub fn ask(
        &self,
        tree: &Tree,
        evaluation: &Evaluation,
        object: &mut impl FnMut(Objection) -> Result<()>,
    ) -> Result<()> {
        let exceptions = self.exception.map_or(Ok(None), |id| evaluation.document(&tree[id].path.keys))?;
        let mut excepted = exceptions.iter().flat_map(Value::values).flat_map(Value::values);
        if excepted.any(|name| name.as_str() == Some(&self.suffix)) {
            return Ok(());
        }
        let path = &tree[self.rule].path;
        match evaluation.document(&path.keys)? {
            Some(Value::Array(items) | Value::Set(items)) if self.may_be_helper => {
                items.iter().filter_map(|item| self.worded(item)).try_for_each(object)
            }
            None | Some(Value::Number(_)) => Ok(()),
            Some(_) if self.may_be_helper => Ok(()),
            Some(value) => self.report(&value, &format!("{path} holds").into(), object),
        }
    }

    /// Whatever is not false or null objects, so that a rule of an unusual shape is not lost. `label` words a `true`.
    fn report(&self, value: &Value, label: &Value, object: &mut impl FnMut(Objection) -> Result<()>) -> Result<()> {
        let in_own_words = |value| Ok(self.objection(Text::of(Plain(value))?));
        match (self.worded(value), value) {
            (Some(objection), _) => object(objection),
            (_, Value::Null | Value::Bool(false)) => Ok(()),
            (_, Value::Bool(true)) => object(self.worded(label).map_or_else(|| in_own_words(label), Ok)?),
            (_, Value::Object(members)) => members.iter().try_for_each(|(key, value)| self.report(value, key, object)),
            (_, Value::Array(items) | Value::Set(items)) => items.iter().try_for_each(|item| match item {
                Value::Object(_) if self.worded(item).is_none() => object(in_own_words(item)?),
                _ => self.report(item, label, object),
            }),
            _ => object(in_own_words(value)?),
        }
    }

    /// From a message, or from an object with a `msg`.
    fn worded(&self, value: &Value) -> Option<Objection> {
        let message = value.as_str().or_else(|| value.as_object().and(value.member("msg"))?.as_str())?;
        let resource = value.member("resource").and_then(|resource| {
            [Some(resource), resource.member("address"), resource.member("id")].into_iter().find_map(|it| it?.as_str())
        });
        Some(Objection { resource: resource.map(String::from), ..self.objection(message.into()) })
    }

    fn objection(&self, message: String) -> Objection {
        Objection { severity: self.severity, message, resource: None }
    }
}
