//! The parts of a policy document, and whether one statement is about a request.

use super::condition::Condition;
use super::context::Keys;
use super::pattern::{Pattern, Wildcards, variables_in};
use super::truth::Truth;
use crate::glob;

#[derive(Debug, Clone)]
pub struct Document {
    pub statements: Vec<Statement>,
    /// Whether its version is one in which `${…}` is a variable.
    pub has_variables: bool,
}

#[derive(Debug, Clone)]
pub struct Statement {
    pub id: Option<String>,
    pub effect: Effect,
    pub principals: Clause<Principal>,
    pub actions: Clause<String>,
    pub resources: Clause<String>,
    pub conditions: Vec<Condition>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Allow,
    Deny,
}

/// An element such as `Action`, or its negation such as `NotAction`. One that is absent is empty.
#[derive(Debug, Clone)]
pub struct Clause<T> {
    pub is_negated: bool,
    pub items: Vec<T>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Principal {
    Anyone,
    /// An account's ID, or the ARN of an account, a user or a role.
    Aws(String),
    Service(String),
    Federated(String),
    CanonicalUser(String),
}

impl Document {
    pub fn principals(&self) -> impl Iterator<Item = &Principal> {
        self.statements.iter().flat_map(|statement| &statement.principals.items)
    }

    /// The condition keys that it reads.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.statements.iter().flat_map(|statement| statement.keys(self.has_variables))
    }
}

impl Statement {
    pub(super) fn keys(&self, has_variables: bool) -> impl Iterator<Item = &str> {
        let texts = self.resources.items.iter().chain(self.conditions.iter().flat_map(|it| &it.values));
        let variables = texts.filter(move |_| has_variables).flat_map(|text| variables_in(text));
        self.conditions.iter().map(|condition| &*condition.key).chain(variables)
    }

    pub(super) fn covers_action(&self, action: &str) -> bool {
        self.actions.items.iter().any(|pattern| glob::matches_in_any_case(pattern, action)) != self.actions.is_negated
    }

    /// A trust policy names none, and is about its own role.
    pub(super) fn covers_resource(&self, arn: &str, variables: Option<Keys>) -> Truth {
        if self.resources.items.is_empty() {
            return Truth::Yes;
        }
        let patterns = self.resources.items.iter().filter_map(|it| Pattern::new(it, Wildcards::Special, variables));
        let truth = Truth::any(patterns.map(|pattern| pattern.fits_arn(arn)));
        truth.negated_if(self.resources.is_negated).about(|| "the resource's ARN".into())
    }
}
