//! The one gate through which every admission rule passes.
//!
//! An admission rule refuses what AWS refuses although the state could hold it. Users can turn it off by name, and a
//! replay skips it for calls that have passed it once.

use std::collections::{BTreeMap, BTreeSet};

use mocklord_wire::error::{About, Code, Error, Result};

use super::Snapshot;
use crate::policy::{Actor, Decision, Denial, Request};
use crate::scope::AccountId;

#[derive(Debug, Clone, Copy)]
pub struct Rule {
    pub name: &'static str,
    /// What holds while the rule is on, as a sentence for the docs.
    pub summary: &'static str,
    pub judges: Judges,
    /// Whether it judges by the catalog, so that `--catalog` is a remedy too.
    pub uses_catalog: bool,
}

/// What a rule looks at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Judges {
    /// Values that were given for one resource, whatever else exists.
    Values,
    /// How a call's values go with other resources, or with the account.
    Relation,
    /// Whether something that a call names is there and can be used. It may lie outside what is mocked.
    Reference,
}

/// A limit that a new account has.
#[derive(Debug, Clone, Copy)]
pub struct Quota {
    pub name: &'static str,
    pub summary: &'static str,
    pub default: usize,
}

/// Declares a service's admission rules, and `ALL` of them. Each says what it [judges](Judges), and those that judge by
/// the catalog end in `using catalog`.
#[macro_export]
macro_rules! rules {
    ($($constant:ident = $name:literal on $judges:ident: $summary:literal $(using $catalog:ident)?;)*) => {
        $(
            #[doc = $summary]
            pub const $constant: $crate::store::Rule = $crate::store::Rule {
                name: $name,
                summary: $summary,
                judges: $crate::store::Judges::$judges,
                uses_catalog: !stringify!($($catalog)?).is_empty(),
            };
        )*
        pub const ALL: &[$crate::store::Rule] = &[$($constant),*];
    };
}

/// Declares a service's quotas, and `ALL` of them.
#[macro_export]
macro_rules! quotas {
    ($($constant:ident = $name:literal: $default:literal, $summary:literal;)*) => {
        $(
            #[doc = $summary]
            pub const $constant: $crate::store::Quota = $crate::store::Quota { name: $name, summary: $summary, default: $default };
        )*
        pub const ALL: &[$crate::store::Quota] = &[$($constant),*];
    };
}

/// An admission rule: refuses the call unless the condition holds or the rule is off.
#[macro_export]
macro_rules! admit {
    ($cx:expr, $rule:expr, $holds:expr, $($error:tt)+) => {{
        let holds: bool = !$cx.enforces($rule) || $holds;
        if !holds {
            return Err($rule.refusal($crate::prelude::error!($($error)+)));
        }
    }};
}

pub const QUOTAS: Rule = Rule {
    name: "quotas",
    summary: "The default quotas of a new account hold.",
    judges: Judges::Relation,
    uses_catalog: false,
};

impl Rule {
    /// Marks an error as this rule's, so that the log can say how to get past it.
    pub fn refusal(self, error: Error) -> Error {
        let catalog = if self.uses_catalog { "--catalog FILE adds to the catalog, and " } else { "" };
        error.with_rule(self.name).with_hint(format!("{catalog}--skip-rule {} turns this check off", self.name))
    }

    /// Like [`refusal`](Self::refusal), where a policy may be the cause. AWS does not say which statement has decided.
    pub fn denial(self, error: Error, denial: Option<&Denial>) -> Error {
        let error = self.refusal(error);
        let hint = denial.map(|denial| denial.to_string()).into_iter().chain(error.hint().map(str::to_owned));
        let hint = Vec::from_iter(hint).join("; ");
        error.with_hint(hint)
    }
}

/// Which rules the user has turned off, and which quotas raised.
#[derive(Debug, Clone, Default)]
pub struct RuleSettings {
    pub is_lenient: bool,
    pub skipped: BTreeSet<&'static str>,
    pub quotas: BTreeMap<&'static str, usize>,
    /// An account that only stands in for the user's real one, which policies may name.
    pub unnamed_account: Option<AccountId>,
}

impl Snapshot {
    pub fn enforces(&self, rule: Rule) -> bool {
        let is_off = self.world.rules.is_lenient || self.skips(rule) || self.waived_rules.contains(&rule.name);
        !(self.is_admitted || is_off)
    }

    /// Whether the user has turned this very rule off.
    pub fn skips(&self, rule: Rule) -> bool {
        self.world.rules.skipped.contains(rule.name)
    }

    /// Passes on a check's refusal while the rule is on. While it is off, a failed check gives `None`.
    pub fn admit<T>(&self, rule: Rule, check: Result<T>) -> Result<Option<T>> {
        match check {
            Ok(value) => Ok(Some(value)),
            Err(error) if self.enforces(rule) => Err(rule.refusal(error)),
            Err(_) => Ok(None),
        }
    }

    /// The evaluator's answer, with the benefit of the doubt in an account that nobody has named.
    pub fn decide(&self, actor: &Actor, request: &Request) -> Decision {
        match self.world.rules.unnamed_account.filter(|account| *account == self.scope.account) {
            Some(account) => actor.decide_in_unnamed(account, request),
            None => actor.decide(request),
        }
    }

    pub fn limit(&self, quota: Quota) -> usize {
        self.world.rules.quotas.get(quota.name).copied().unwrap_or(quota.default)
    }

    /// Refuses a call that would bring a count to `total`, if that is over the quota.
    pub fn admit_quota(&self, quota: Quota, total: usize, code: Code, message: &str) -> Result<()> {
        let limit = self.limit(quota);
        if total <= limit || !self.enforces(QUOTAS) {
            return Ok(());
        }
        Err(Error::new(code, &[About::Account], message)
            .with_rule(QUOTAS.name)
            .with_hint(format!("the quota is {limit}; --quota {}=N raises it", quota.name)))
    }
}
