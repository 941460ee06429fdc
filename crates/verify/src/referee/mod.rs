//! Watches every call to a sandbox. It supplies what the stack takes from outside, stops retries that lead nowhere, and
//! lets a refused call through once that refusal has been counted as a fault.
//!
//! A refusal always reaches the provider first. The provider provokes some on purpose and retries others, so only one
//! that makes a resource fail is held against the stack.

mod outside;
mod protection;
mod streaks;
pub mod supply;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use mocklord_core::rules::RESOURCE_STATE;
use mocklord_core::store::{Change, Verb};
use mocklord_engine::cloud::{Call, Digest};
use mocklord_engine::sandbox::Sandbox;
use mocklord_engine::sandbox::referee::{self, Ruling};
use mocklord_wire::error::{About, Code, Error};
use mocklord_wire::model::Value;

pub use self::protection::lift_protection;
use self::streaks::Streaks;
use self::supply::{Supplier, Supplies};
use crate::incident::{Cause, Incident, Supplied, mentions};

/// What a call gets in place of one more retry. No client retries it.
const STOPPED: Code = Code::new("MocklordStopped");
/// How long a call that has come too soon waits before it is tried again.
const PAUSE: Duration = Duration::from_millis(200);
/// How often a client is told that a call has come too early, before the call is held until it is time. The provider
/// polls without pause here, so it would use up its retries at once.
const EARLY_REFUSALS: u32 = 2;
/// How many refusals are kept to be matched with the provider's errors.
const REFUSALS_KEPT: usize = 4096;

pub struct Referee(Mutex<Ledger>);

/// All that is known of one sandbox's run.
#[derive(Default)]
pub struct Ledger {
    /// The names and IDs of what the stack creates or has created, in lower case.
    own: BTreeSet<String>,
    /// Values that no real account need have: guesses, and those of stand-ins.
    pub made_up: BTreeSet<String>,
    /// The names and IDs of resources that were created in part, or could not be deleted, and then got a stand-in. Each
    /// has the number of the first incident that it can have caused.
    pub remains: BTreeMap<String, usize>,
    /// What was supplied because the stack names it.
    pub named: Vec<Supplied>,
    pub supplies: Supplies,
    pub incidents: Vec<Incident>,
    /// As pairs of action and parameter.
    pub unmodelled: BTreeSet<(String, String)>,
    /// Rules that are off for every call.
    pub waived_rules: Vec<&'static str>,
    pub calls: u64,
    refusals: VecDeque<Refusal>,
    /// The rules that each call is let through, since their refusal is counted.
    waivers: BTreeMap<Digest, Vec<&'static str>>,
    streaks: Streaks,
    /// How often each call was refused for slowness or lag.
    early: BTreeMap<Digest, u32>,
}

struct Refusal {
    /// The number of the call.
    number: u64,
    call: Digest,
    /// What the client was told.
    sent: String,
    /// None for a call that succeeded, and was polled until it was stopped.
    error: Option<Error>,
    was_retried: bool,
}

impl Referee {
    pub fn new(patience: Duration, inherited: &Ledger) -> Self {
        Self(Mutex::new(Ledger { streaks: Streaks::new(patience), ..inherited.for_next_stack() }))
    }

    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl referee::Referee for Referee {
    fn review(&self, sandbox: &Sandbox, call: &Call, result: Result<&[Change], &Error>) -> Ruling {
        let mut ledger = self.ledger();
        ledger.calls += 1;
        let digest = Digest::canonical(call);
        match result {
            Ok(changes) if !changes.is_empty() => {
                ledger.note_changes(call, changes);
                return Ruling::Uphold;
            }
            Ok(_) => {}
            Err(error) if is_injected(error) => {
                if ledger.has_been_early(digest) {
                    return after_a_pause(ledger);
                }
            }
            Err(error) => {
                if let Some(ruling) = ledger.get_past(sandbox, call, digest, error) {
                    return ruling;
                }
            }
        }
        let error = result.err();
        let is_hopeless =
            error.is_some_and(|error| call.action.is_write() && ledger.is_about_unreal(error, usize::MAX));
        let is_stuck = ledger.streaks.is_stuck(
            digest,
            sandbox.clock.now(),
            call.action.is_write() && error.is_some(),
            is_hopeless,
        );
        if let Some(rule) = error.filter(|it| !is_stuck && comes_sooner_than_on_aws(call, it)).and_then(Error::rule) {
            // In another order no call can overtake this one, and the first apply has judged the policy.
            if sandbox.schedule.is_some() {
                return Ruling::Waive(rule);
            }
            return after_a_pause(ledger);
        }
        let number = ledger.calls;
        let stop =
            is_stuck.then(|| Error::new(STOPPED, &[About::Request], format!("call {number} was repeated to no end")));
        if let Some(sent) = stop.as_ref().or(error) {
            let sent = sent.message().split_whitespace().collect::<Vec<_>>().join(" ");
            ledger.keep(Refusal { number, call: digest, sent, error: error.cloned(), was_retried: is_stuck });
        }
        stop.map_or(Ruling::Uphold, Ruling::Replace)
    }
}

fn after_a_pause(ledger: MutexGuard<'_, Ledger>) -> Ruling {
    drop(ledger);
    thread::sleep(PAUSE);
    Ruling::Retry
}

impl Ledger {
    /// What still holds for a stack that is applied on top of this one.
    #[must_use]
    pub fn for_next_stack(&self) -> Self {
        Self {
            own: self.own.clone(),
            made_up: self.made_up.clone(),
            remains: self.remains.keys().map(|name| (name.clone(), 0)).collect(),
            named: self.named.clone(),
            supplies: self.supplies.without_calls(),
            ..Self::default()
        }
    }

    pub fn note_own(&mut self, name: &str) {
        self.own.insert(name.to_lowercase());
    }

    /// For a resource that turns out to get a stand-in, and so is not created after all.
    pub fn forget_own(&mut self, name: &str) {
        self.own.remove(&name.to_lowercase());
    }

    /// Whether the stack creates what this name, ID or ARN stands for.
    pub fn is_own(&self, reference: &str) -> bool {
        let reference = reference.to_lowercase();
        let name = reference.strip_prefix("arn:").and_then(|arn| arn.rsplit(['/', ':']).next());
        self.own.contains(&reference) || name.is_some_and(|name| self.own.contains(name))
    }

    /// Notes that a provider has finished with a resource, so that reads which repeat are no sign of being stuck.
    pub fn note_progress(&mut self) {
        self.streaks.forget_reads();
    }

    /// Whether a text is made up, or names the remains of an incident before the one with this number.
    pub fn is_unreal(&self, text: &str, incident: usize) -> bool {
        self.made_up.contains(text) || self.remains.get(text).is_some_and(|first| *first <= incident)
    }

    pub fn is_about_unreal(&self, error: &Error, incident: usize) -> bool {
        let texts = [error.message(), error.hint().unwrap_or_default()];
        let mut candidates = self.made_up.iter().chain(self.remains.keys());
        candidates.any(|value| texts.iter().any(|text| mentions(text, value)) && self.is_unreal(value, incident))
    }

    /// The cause of a provider's error, if that is a refusal since the call with this number. If it is an admission
    /// rule's, the call will be let through from now on, and `true` says that trying again is worthwhile.
    pub fn explain(&mut self, text: &str, since: u64) -> Option<(Cause, bool)> {
        let mut recent = self.refusals.iter().rev().take_while(|refusal| refusal.number > since);
        let refusal = recent.find(|refusal| text.contains(&refusal.sent))?;
        let Some(error) = refusal.error.clone() else {
            return Some((
                Cause::Unjudged("the provider keeps waiting for something that Mocklord does not model".into()),
                false,
            ));
        };
        let text = text.replace(&format!("{STOPPED}: {}", refusal.sent), &error.to_string());
        let was_retried = refusal.was_retried;
        self.waivers.entry(refusal.call).or_default().extend(error.rule());
        let is_waived = error.rule().is_some();
        Some((Cause::Refused { error, text, was_retried }, is_waived))
    }

    fn note_changes(&mut self, call: &Call, changes: &[Change]) {
        self.streaks.forget_all();
        for change in changes.iter().filter(|change| change.verb != Verb::Changed) {
            self.note_own(&change.key.name);
        }
        // A parameter that is off or empty asks for nothing that could go unchecked.
        let asks_something = |name: &String| match call.fields().get(name) {
            Some(Value::Bool(flag)) => *flag,
            Some(Value::Text(text)) => !text.is_empty(),
            Some(Value::List(items)) => !items.is_empty(),
            _ => true,
        };
        let action = format!("{}:{}", call.service.model.name, call.action.name);
        self.unmodelled.extend(call.unmodelled().into_iter().filter(asks_something).map(|name| (action.clone(), name)));
    }

    fn get_past(&mut self, sandbox: &Sandbox, call: &Call, digest: Digest, error: &Error) -> Option<Ruling> {
        let is_waived = |rule: &&str| {
            self.waived_rules.contains(rule) || self.waivers.get(&digest).is_some_and(|it| it.contains(rule))
        };
        if let Some(rule) = error.rule().filter(is_waived) {
            return Some(Ruling::Waive(rule));
        }
        outside::get_past(&mut Supplier::new(sandbox, call.scope.clone(), self), call, error)
    }

    /// Counts a call that has come too early, and says whether its client has been told so often enough.
    fn has_been_early(&mut self, call: Digest) -> bool {
        let count = self.early.entry(call).or_default();
        *count += 1;
        *count > EARLY_REFUSALS
    }

    fn keep(&mut self, refusal: Refusal) {
        if self.refusals.len() == REFUSALS_KEPT {
            self.refusals.pop_front();
        }
        self.refusals.push_back(refusal);
    }
}

/// On AWS a load balancer takes minutes to start, and by then its log bucket has its policy, even if nothing waits for it.
fn comes_sooner_than_on_aws(call: &Call, error: &Error) -> bool {
    call.action.name == "ModifyLoadBalancerAttributes" && error.message().starts_with("Access Denied for bucket")
}

/// Whether a call was refused only because the sandbox was made to have a bad day.
pub fn is_injected(error: &Error) -> bool {
    error.fault().is_some() || error.rule() == Some(RESOURCE_STATE.name)
}
