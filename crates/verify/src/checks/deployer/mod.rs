//! The check `deployer`, and the policy that would pass it. Both come from the audit, once the stack is destroyed.

mod actor;

use std::collections::{BTreeMap, BTreeSet};

use mocklord_core::policy::{Actor, Decision};
use mocklord_core::scope::{AccountId, Scope};
use serde_json::Value as Json;

use super::sequence::Site;
use super::{Checks, DEPLOYER};
use crate::access;
use crate::access::attribution::Attribution;
use crate::access::least_privilege::Grants;
use crate::access::patterns::Patterns;
use crate::report::{Fault, Finding, Verdict};
use crate::run::audit::{Audited, Log};
use crate::text::{counted, first_few};
use crate::trace::{Cause, Outcome};
use crate::verdict::Diagnosis;

/// The deployer as it is while the stack stands.
pub struct Found {
    /// An error says why there is none.
    actor: Option<Result<Actor, String>>,
    account: AccountId,
    /// How many calls come before the destroy.
    applied: usize,
}

/// The calls of a whole run.
struct Calls<'a> {
    log: &'a Log,
    /// That of the deployer.
    account: AccountId,
    /// How many of the first can have faults.
    blamed: usize,
    patterns: Patterns<'a>,
}

impl Calls<'_> {
    /// The deployer's, each with its number.
    fn own(&self) -> impl Iterator<Item = (usize, &Audited)> {
        self.log.calls.iter().enumerate().filter(|(_, call)| call.scope.account == self.account)
    }
}

impl Checks<'_> {
    /// None unless the calls are audited.
    pub(super) fn find_deployer(&self, site: &Site, state: &Json) -> Option<Found> {
        let log = site.mock.shared.audit.get()?.log();
        let mut counts: BTreeMap<AccountId, usize> = BTreeMap::new();
        log.calls.iter().for_each(|call| *counts.entry(call.scope.account).or_default() += 1);
        let busiest = counts.into_iter().max_by_key(|(_, count)| *count).map(|(account, _)| account);
        let account = busiest.unwrap_or(self.settings.sandbox.account);
        let region = log.calls.first().map_or(Scope::DEFAULT_REGION, |call| &call.scope.region);
        let actor = self.settings.deployer.as_ref().map(|it| actor::find(it, site, state, Scope::new(account, region)));
        let own = actor.iter().flatten().find_map(|actor| actor.caller.account()?.parse().ok());
        Some(Found { actor, account: own.unwrap_or(account), applied: log.calls.len() })
    }

    /// A change is not there to be destroyed, so what only its destroy lacks is a note.
    pub(super) fn deployer(&mut self, site: &Site, found: Option<Found>, is_change: bool) {
        let shared = &site.mock.shared;
        let Some((Found { actor, account, applied }, audit)) = found.zip(shared.audit.get()) else { return };
        let log = &*audit.log();
        let blamed = if is_change { applied } else { log.calls.len() };
        let calls = Calls { log, account, blamed, patterns: Patterns::new(site.stack, shared) };
        self.note_unseen(site, &calls);
        if self.settings.writes_policy {
            self.write_policy(&calls);
        }
        match actor {
            Some(Ok(actor)) => self.hold_to_policies(site, &calls, &actor),
            Some(Err(why)) => self.add(DEPLOYER, Finding::new(Verdict::CouldNotRun, why)),
            None => {}
        }
    }

    fn hold_to_policies(&mut self, site: &Site, calls: &Calls, actor: &Actor) {
        let cx = site.mock.sandbox().snapshot(Scope::new(calls.account, Scope::DEFAULT_REGION));
        let attribution = Attribution::new(calls.log, &site.stack.trace);
        let mut diagnosis = Diagnosis::new(&self.settings.accepted);
        let mut doubts: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
        let (mut actions, mut for_destroy) = (BTreeSet::new(), BTreeSet::new());
        for (number, call) in calls.own() {
            let mut lacking: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
            for permission in call.permissions.all.iter().filter(|permission| permission.is_certain) {
                let action = &*permission.request().action;
                actions.insert(action);
                match access::decide(&cx, actor, permission, &calls.patterns.blur) {
                    Decision::Allowed(_) => {}
                    Decision::Unknown(doubt) => doubts.entry(doubt).or_default().extend([action]),
                    Decision::Denied(_) if number >= calls.blamed => for_destroy.extend([action]),
                    Decision::Denied(why) => {
                        lacking
                            .entry((action, why.to_string()))
                            .or_default()
                            .insert(calls.patterns.of(permission.request()));
                    }
                }
            }
            for ((action, why), arns) in lacking {
                let place = attribution.address(number).map(|address| site.stack.configuration.place_of(address));
                let fault = fault(call, action, &arns, &why);
                diagnosis.add_fault(fault.message.clone(), fault, place.unwrap_or_default());
            }
        }
        for (doubt, actions) in doubts {
            let actions = first_few(actions);
            self.report.add_gap(&format!("whether the deployer is allowed {actions}, which turns on {doubt}"));
        }
        if !for_destroy.is_empty() {
            let actions = Vec::from_iter(for_destroy).join(", ");
            diagnosis.notes.insert(format!("to destroy the stack, the deployer would also need {actions}"));
        }
        let summary = format!("none of {} is denied", counted(actions.len(), "action"));
        self.conclude(DEPLOYER, diagnosis, Finding::passed(summary));
    }

    fn write_policy(&mut self, calls: &Calls) {
        let mut grants = Grants::default();
        for permission in calls.own().flat_map(|(_, call)| &call.permissions.all) {
            grants.add(&permission.request().action, calls.patterns.of(permission.request()));
        }
        if grants.is_empty() {
            return;
        }
        let summary = format!("the written policy allows {}", counted(grants.actions(), "action"));
        let (note, json) = match <[Json; 1]>::try_from(grants.documents()) {
            Ok([only]) => (summary, only),
            Err(several) => (
                format!("{summary}, as a list of {} policies, since IAM limits their size", several.len()),
                several.into(),
            ),
        };
        self.report.notes.push(note);
        self.report.needed_policy = Some(format!("{json:#}\n"));
    }

    /// What has made no calls here, or none as the deployer.
    fn note_unseen(&mut self, site: &Site, &Calls { log, account, .. }: &Calls) {
        let incidents = site.stack.trace.incidents().filter(|it| it.type_name.starts_with("aws_"));
        let unseen = incidents.filter(|it| it.outcome != Outcome::Real && !matches!(it.cause, Cause::Assumed(_)));
        let mut unseen = BTreeSet::from_iter(unseen.map(|incident| incident.address().to_string()));
        let from_state = site.mock.shared.memory().read_from_state.clone();
        unseen.extend(from_state.iter().filter(|it| it.starts_with("aws_")).map(|it| format!("data.{it}")));
        if !unseen.is_empty() {
            let unseen = Vec::from_iter(unseen).join(", ");
            self.report.add_gap(&format!("the permissions for what Mocklord could not see: {unseen}"));
        }
        let others = BTreeSet::from_iter(log.calls.iter().map(|call| call.scope.account).filter(|it| *it != account));
        others.iter().for_each(|other| self.report.add_gap(&format!("the permissions in the account {other}")));
        let linked = BTreeSet::from_iter(log.calls.iter().filter_map(|call| call.permissions.linked_role));
        if !linked.is_empty() {
            let services = Vec::from_iter(linked).join(", ");
            self.report
                .notes
                .push(format!("an account's first use of {services} also takes iam:CreateServiceLinkedRole"));
        }
    }
}

fn fault(call: &Audited, action: &str, arns: &BTreeSet<String>, why: &str) -> Fault {
    let occasion = if action.ends_with(call.action) { String::new() } else { format!(", which {} needs", call.action) };
    let arns = first_few(arns.iter().map(String::as_str));
    let message = format!("the deployer is not allowed {action} on {arns}{occasion}: {why}");
    Fault { code: Some("AccessDenied".into()), rule: Some(DEPLOYER.into()), ..Fault::new(message) }
}
