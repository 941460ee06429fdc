//! Holds back changing calls and lets them through one at a time, to find a stack that only works in a lucky order.
//!
//! A call is let through once the client has gone quiet, which means that it has sent all that it can. The newest call
//! goes first, so one chain of dependent resources runs to its end while the others wait. Among calls of one age the
//! seed decides. Neighbouring seeds decide the opposite way, so of two independent chains each gets to go first.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use mocklord_core::ids::Entropy;
use mocklord_core::store::Verb;
use mocklord_wire::error::Code;
use mocklord_wire::model::json::{self, Style};
use mocklord_wire::time::Timestamp;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use super::Sandbox;
use crate::cloud::{Call, CallContext, Cloud, Commit, Digest, Outcome, State};

/// How long a client has to be silent to count as waiting, unless the schedule is told when it does.
const QUIET: Duration = Duration::from_millis(200);
/// The longest wait for silence, since a client that polls is never silent.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// For how much skipped time a call is held while the client waits for something else. It would give up after minutes.
const LONGEST_HOLD: Duration = Duration::from_secs(45);

pub struct Schedule {
    seed: u64,
    queue: Mutex<Queue>,
    turn_taken: Notify,
}

/// A call that went first, and a held one that would have changed its outcome.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Race {
    pub first: String,
    pub second: String,
}

struct Queue {
    held: Vec<Held>,
    turns: u64,
    last_heard: Instant,
    last_turn: Instant,
    gate: Gate,
    refused: BTreeSet<Digest>,
    races: BTreeSet<Race>,
    /// The latest call that overtook others, and those.
    last_overtaking: Vec<Race>,
}

/// What lets the next call go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gate {
    /// The client's silence does.
    Listening,
    /// Nothing does, until the schedule is told that the client waits.
    Closed,
    /// It has been told so, and one call may go.
    Released,
}

struct Held {
    call: Arc<Call>,
    priority: Priority,
    skipped: Duration,
}

/// The greatest goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Priority {
    /// A retry waits for the others. On AWS too, what it needs would arrive while the provider keeps trying.
    is_first_try: bool,
    urgency: Urgency,
    /// How many calls had gone when it came.
    arrival: u64,
    lot: u64,
}

/// Every other schedule sorts calls by how likely it is that a stack forgets to wait for them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    /// It creates nothing that could be referred to: an attachment, a route, a policy.
    Last,
    /// It modifies a resource, most often one that Terraform is still setting up and that others wait for.
    Later,
    Usual,
}

/// A held call's place. Dropping it, after the call or because its client left, lets the next one go.
pub struct Turn<'a> {
    schedule: &'a Schedule,
    call: Arc<Call>,
}

impl Schedule {
    pub fn new(seed: u64) -> Self {
        let now = Instant::now();
        let queue = Queue {
            held: Vec::new(),
            turns: 0,
            last_heard: now,
            last_turn: now,
            gate: Gate::Listening,
            refused: BTreeSet::new(),
            races: BTreeSet::new(),
            last_overtaking: Vec::new(),
        };
        Self { seed, queue: Mutex::new(queue), turn_taken: Notify::new() }
    }

    /// The calls whose order mattered, or failing that, the last ones that were reordered.
    pub fn races(&self) -> Vec<Race> {
        let queue = self.lock();
        if queue.races.is_empty() { queue.last_overtaking.clone() } else { queue.races.iter().cloned().collect() }
    }

    /// Notes that the client is still at work, so that its silence does not count as waiting.
    pub fn note_activity(&self) {
        self.lock().last_heard = Instant::now();
    }

    /// From now on calls go only when they are [released](Self::release).
    pub fn stop_listening(&self) {
        self.lock().gate = Gate::Closed;
    }

    /// For when the client waits, with this many resources under way. Lets the next call go and returns true, unless
    /// none is held, or one of the resources sleeps and may yet send a call that overtakes them.
    pub fn release(&self, resources: usize) -> bool {
        let mut queue = self.lock();
        let is_overdue = queue.held.iter().any(|held| held.skipped >= LONGEST_HOLD);
        let lets_go = !queue.held.is_empty() && (is_overdue || resources <= queue.held.len());
        if lets_go {
            queue.gate = Gate::Released;
            self.turn_taken.notify_waiters();
        }
        lets_go
    }

    pub(super) fn skip(&self, time: Duration) {
        self.lock().held.iter_mut().for_each(|held| held.skipped = held.skipped.saturating_add(time));
    }

    /// Returns when the call may run. A read may at once.
    pub(super) async fn wait(&self, sandbox: &Sandbox, call: &Call) -> Option<Turn<'_>> {
        self.note_activity();
        if !call.action.is_write() {
            return None;
        }
        let turn = self.hold(sandbox, call);
        loop {
            let taken = self.turn_taken.notified();
            let due = {
                let mut queue = self.lock();
                let due = queue.due();
                let next = queue.held.iter().max_by_key(|held| held.priority);
                if due <= Instant::now() && next.is_some_and(|next| Arc::ptr_eq(&next.call, &turn.call)) {
                    queue.note_races(&sandbox.cloud, &sandbox.state(), &turn.call);
                    (queue.last_heard, queue.last_turn) = (Instant::now(), Instant::now());
                    if queue.gate == Gate::Released {
                        queue.gate = Gate::Closed;
                    }
                    return Some(turn);
                }
                if due <= Instant::now() { Instant::now() + QUIET } else { due }
            };
            // Running out of time is one of the two reasons to look again.
            let _ = timeout_at(due, taken).await;
        }
    }

    fn hold(&self, sandbox: &Sandbox, call: &Call) -> Turn<'_> {
        let urgency = if self.seed.is_multiple_of(2) { Urgency::Usual } else { urgency(sandbox, call) };
        let lot = Entropy::keyed(&[&(self.seed / 4).to_le_bytes(), Digest::canonical(call).as_bytes()]).below(u64::MAX);
        let lot = if matches!(self.seed % 4, 0 | 1) { lot } else { !lot };

        let (call, mut queue) = (Arc::new(call.clone()), self.lock());
        if queue.held.is_empty() {
            queue.last_turn = Instant::now();
        }
        let is_first_try = !queue.refused.contains(&Digest::canonical(&call));
        let priority = Priority { is_first_try, urgency, arrival: queue.turns, lot };
        queue.held.push(Held { call: Arc::clone(&call), priority, skipped: Duration::ZERO });
        Turn { schedule: self, call }
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut queue = self.schedule.lock();
        queue.held.retain(|held| !Arc::ptr_eq(&held.call, &self.call));
        queue.turns += 1;
        self.schedule.turn_taken.notify_waiters();
    }
}

impl Queue {
    /// When the next call may go. The last of those that were left for last gets the longest wait: on a busy machine,
    /// a short silence does not prove that the calls which overtook it have come to their end.
    fn due(&self) -> Instant {
        let latest = self.last_turn + LONGEST_WAIT;
        let was_overtaken = |priority: &Priority| priority.urgency == Urgency::Last && priority.arrival < self.turns;
        match (self.gate, &self.held[..]) {
            (Gate::Released, _) => self.last_turn,
            (Gate::Closed, _) => Instant::now() + LONGEST_WAIT,
            (Gate::Listening, [only]) if was_overtaken(&only.priority) => latest,
            (Gate::Listening, _) => latest.min(self.last_heard + QUIET),
        }
    }

    /// Tries the call on copies of the state: as it is, and after each call that it overtakes.
    fn note_races(&mut self, cloud: &Cloud, state: &State, first: &Arc<Call>) {
        let overtaken: Vec<&Call> =
            self.held.iter().filter(|held| !Arc::ptr_eq(&held.call, first)).map(|held| &*held.call).collect();
        let race = |second: &Call| Race { first: label(first), second: label(second) };
        let as_it_is = result(cloud, state, first);
        self.refused.extend(as_it_is.is_err().then(|| Digest::canonical(first)));
        for second in overtaken.iter().filter(|second| Digest::canonical(second) != Digest::canonical(first)) {
            let after = rehearse(cloud, state, second).ok().and_then(|outcome| outcome.commit);
            if after.is_some_and(|after| result(cloud, &after.state, first) != as_it_is) {
                self.races.insert(race(second));
            }
        }
        if !overtaken.is_empty() {
            self.last_overtaking = overtaken.into_iter().map(race).collect();
        }
    }
}

fn urgency(sandbox: &Sandbox, call: &Call) -> Urgency {
    let creates = |commit: Commit| commit.changes.iter().any(|change| change.verb == Verb::Created);
    if rehearse(&sandbox.cloud, &sandbox.state(), call).map_or(true, |outcome| outcome.commit.is_some_and(creates)) {
        Urgency::Usual
    } else if call.action.name.starts_with("Modify") {
        Urgency::Later
    } else {
        Urgency::Last
    }
}

fn rehearse(cloud: &Cloud, state: &State, call: &Call) -> mocklord_wire::error::Result<Outcome> {
    cloud.execute(state, call, CallContext::live(Timestamp::GENESIS))
}

/// The call's error code, or how the resources that it creates look afterwards.
fn result(cloud: &Cloud, state: &State, call: &Call) -> Result<Vec<serde_json::Value>, Code> {
    let Some(commit) = rehearse(cloud, state, call).map_err(|error| error.code())?.commit else {
        return Ok(Vec::new());
    };
    let cx = cloud.snapshot(&commit.state, call.scope.clone(), Timestamp::GENESIS);
    let created =
        commit.changes.iter().filter(|change| change.verb == Verb::Created).filter_map(|change| cx.entry(&change.key));
    Ok(created.map(|entry| json::to_value(&*entry.record.description(&cx), Style::Plain)).collect())
}

/// The action, and the names and IDs that it was given.
fn label(call: &Call) -> String {
    let named = call.fields().iter().filter(|(member, _)| {
        !member.is_sensitive
            && ["Id", "Name", "Identifier", "Arn", "CidrBlock"].iter().any(|end| member.name.ends_with(end))
    });
    let values: Vec<&str> = named.filter_map(|(_, value)| value.as_text()).collect();
    format!("{}({})", call.action.name, values.join(", "))
}
