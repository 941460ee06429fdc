//! Asks the policies about each changing call of a client, between its transaction and its commit.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mocklord_core::store::Change;
use mocklord_policy::{Policies, Severity, Subject};
use mocklord_wire::error::{Error, Result};
use mocklord_wire::model::json::{self, Style};
use mocklord_wire::time::Timestamp;
use serde_json::{Value as Json, json};

use crate::access;
use crate::cloud::{Call, Cloud, Commit, State};
use crate::inventory::Item;
use crate::text::OneLine;

/// What a denial is filed under. Unlike an admission rule, it cannot be turned off.
pub const RULE: &str = "policy";
/// How many different warnings are kept.
const WARNINGS_KEPT: usize = 1000;

#[derive(Debug)]
pub struct Admission {
    policies: Arc<Policies>,
    warnings: Mutex<BTreeSet<String>>,
    is_quiet: AtomicBool,
}

impl Admission {
    /// None if no policy is about calls.
    pub fn new(policies: &Arc<Policies>) -> Option<Arc<Self>> {
        let admission = Self { policies: Arc::clone(policies), warnings: Mutex::default(), is_quiet: false.into() };
        policies.cover(Subject::Call).then(|| admission.into())
    }

    /// Keeps warnings out of the log, for an owner who reports them.
    pub fn keep_quiet(&self) {
        self.is_quiet.store(true, Ordering::Relaxed);
    }

    /// What the policies have warned of, each once.
    pub fn warnings(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `commit` is what the call would lead to. A policy that cannot be evaluated denies the call.
    pub(crate) fn review(
        &self,
        cloud: &Cloud,
        before: &State,
        call: &Call,
        commit: Option<&Commit>,
        time: Timestamp,
    ) -> Result<()> {
        if call.waived_rules.contains(&RULE) {
            return Ok(());
        }
        let shown = |state: &State, change: &Change| {
            let cx = cloud.snapshot(state, change.home.scope_near(&call.scope), time);
            cx.entry(&change.key).map(|entry| super::resource(Item::new(&cx, entry)))
        };
        let changes = commit.into_iter().flat_map(|commit| {
            commit.changes.iter().map(|change| {
                json!({
                    "verb": change.verb.as_str(),
                    "kind": change.key.space,
                    "id": &*change.key.name,
                    "before": shown(before, change),
                    "after": shown(&commit.state, change),
                })
            })
        });
        let input = json!({
            "service": call.service.model.signing_name,
            "action": call.action.name,
            "account": call.scope.account.to_string(),
            "region": &*call.scope.region,
            "parameters": json::to_value(call.fields(), Style::Masked),
            "changes": changes.collect::<Json>(),
        });
        let objections = self.policies.evaluate(Subject::Call, input);
        let objections = objections.map_err(|error| denial(call, &format!("The policy has failed: {error}")))?;
        let messages = |severity| objections.iter().filter(move |it| it.severity == severity).map(|it| &*it.message);
        let denials: Vec<&str> = messages(Severity::Deny).collect();
        if !denials.is_empty() {
            return Err(denial(call, &denials.join("; ")));
        }
        messages(Severity::Warn).for_each(|message| self.warn(message));
        Ok(())
    }

    fn warn(&self, message: &str) {
        let mut warnings = self.warnings();
        let is_new = warnings.len() == WARNINGS_KEPT || warnings.insert(message.into());
        if is_new && !self.is_quiet.load(Ordering::Relaxed) {
            tracing::warn!("policy: {}", OneLine(message));
        }
    }
}

/// As if a service control policy had denied it.
fn denial(call: &Call, reason: &str) -> Error {
    let action = format!("{}:{}", call.service.prefix(), call.action.name);
    let what = format!("{action} with an explicit deny in a service control policy: {reason}");
    access::denial(call, &call.scope.global_arn("iam", "root"), &what).with_rule(RULE)
}
