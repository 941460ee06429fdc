//! Rego policies, with conftest's conventions: what a `deny` or `violation` rule gives fails, and what a `warn` rule gives
//! does not.
//!
//! A text is parsed (`syntax`), planned as a `program` (`compile`) and run (`eval`), all within a `budget`.

mod budget;
mod builtins;
mod compile;
mod data;
mod error;
mod eval;
mod program;
mod syntax;
mod tree;
mod value;
mod verdicts;

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value as Json;

use self::budget::{Limits, MIB};
use self::builtins::{Patterns, Services};
use self::compile::Read;
use self::data::Wanted;
pub use self::data::{DataFile, Format};
pub use self::error::Error;
use self::eval::Evaluation;
use self::program::Program;
use self::value::Value;
use self::verdicts::Verdict;

/// For reading the policies and their data.
const LOADING: Limits = Limits { time: Duration::from_secs(30), memory: 512 * MIB };
/// The members of the input that do not come from a plan.
const BESIDE_PLAN: [&str; 2] = ["resources", "existing"];

/// The text of one file, and what errors call it.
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
    fn of_package(package: &[Value]) -> Self {
        if package.first().and_then(Value::as_str) == Some("admission") { Self::Call } else { Self::State }
    }

    fn limits(self) -> Limits {
        match self {
            Self::Call => Limits { time: Duration::from_secs(1), memory: 128 * MIB },
            Self::State => Limits { time: Duration::from_secs(30), memory: 512 * MIB },
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Deny,
    Warn,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Objection {
    pub severity: Severity,
    pub message: String,
    /// The ID or address of the resource that it is about, if the rule says.
    pub resource: Option<String>,
}

pub struct Policies {
    program: Program,
    verdicts: Vec<Verdict>,
    reads_plan: bool,
    wanted: Wanted,
    data: Value,
    patterns: Patterns,
    /// All of their sources, in lower case.
    text: String,
}

impl Policies {
    /// Takes both syntaxes of Rego: that of version 1, and the older one without `if`.
    pub fn compile(sources: &[Source]) -> Result<Self, Error> {
        LOADING.impose(|budget| {
            let modules = sources.iter().map(|source| syntax::parse(source, budget)).collect::<Result<Vec<_>, _>>()?;
            let compiled = compile::compile(&modules, budget)?;
            let verdicts = verdicts::find(&compiled, budget)?;
            if verdicts.is_empty() {
                return Err(Error::new("no policy has a rule called deny, violation or warn"));
            }
            let of_state = verdicts.iter().filter(|verdict| verdict.subject == Subject::State);
            let reads_plan = compiled.uses.reads(of_state.flat_map(Verdict::rules)).any(may_be_of_plan);
            let reads = compiled.uses.reads(verdicts.iter().flat_map(Verdict::rules));
            let wanted = Wanted::new(reads.filter_map(Read::of_data), &compiled.program.tree);
            let (program, data, patterns) = (compiled.program, data::initial(), Patterns::default());
            let text = sources.iter().map(|source| source.text.to_lowercase()).collect();
            Ok(Self { program, verdicts, reads_plan, wanted, data, patterns, text })
        })
    }

    /// Whether a word in lower case stands anywhere in their sources, in any letter case.
    pub fn mention(&self, word: &str) -> bool {
        self.text.contains(word)
    }

    /// Whether a policy can read anything of a data file in these folders.
    pub fn reads_data_in(&self, folders: &[String]) -> bool {
        self.wanted.includes(&data::path_of(folders))
    }

    pub fn with_data(self, files: &[DataFile]) -> Result<Self, Error> {
        let data = LOADING.impose(|_| data::load(self.data.clone(), files, &self.wanted, &self.program.tree))?;
        Ok(Self { data, ..self })
    }

    /// Whether any rule is about this subject.
    pub fn cover(&self, subject: Subject) -> bool {
        self.verdicts.iter().any(|verdict| verdict.subject == subject)
    }

    /// False only if the rules about the state can read nothing of their input but `resources` and `existing`.
    pub fn reads_plan(&self) -> bool {
        self.reads_plan
    }

    /// What the rules about this subject object to, with the denials first.
    pub fn evaluate(&self, subject: Subject, input: Json) -> Result<BTreeSet<Objection>, Error> {
        let input = Value::deserialize(input).map_err(Error::new)?;
        subject.limits().impose(|budget| {
            let services = Services::new(budget, &self.patterns);
            let evaluation = Evaluation::new(&self.program, &services, input, self.data.clone());
            let mut objections = BTreeSet::new();
            let mut object = |objection: Objection| {
                budget.spend(size_of::<Objection>() + objection.message.len())?;
                objections.insert(objection);
                Ok(())
            };
            let mut verdicts = self.verdicts.iter().filter(|verdict| verdict.subject == subject);
            verdicts.try_for_each(|verdict| verdict.ask(&self.program.tree, &evaluation, &mut object))?;
            Ok(objections)
        })
    }
}

impl fmt::Debug for Policies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.verdicts.iter().map(|verdict| self.program.tree[verdict.rule].path.to_string()))
            .finish()
    }
}

fn may_be_of_plan(read: &Read) -> bool {
    let Read::Input(member) = read else { return false };
    !member.as_ref().and_then(Value::as_str).is_some_and(|member| BESIDE_PLAN.contains(&member))
}

#[cfg(test)]
mod tests;
