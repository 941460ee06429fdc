//! What has happened in the store, and has yet to happen for its clients: slow transitions, and new resources that lag.
//!
//! All of it lies over the tables, which hold the final state. It can change what a reply shows and it can refuse a
//! call, but never changes what a call stores. So a recording leads to the same resources at any pace.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use mocklord_wire::time::Timestamp;
use smol_str::SmolStr;

use super::life_cycle::{Subject, Transition};
use super::{Change, Draft, Entry, Location, Map, Ownership, Store, Verb};
use crate::limits;

/// How long a transition lasts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Delay {
    Time(Duration),
    /// Until this many reads have shown it.
    Reads(u32),
}

/// How slow a sandbox is.
#[derive(Debug, Clone, Default)]
pub struct Pace {
    /// By the name of the kind.
    pub slow: BTreeMap<String, Delay>,
    /// For how long what a call creates is not found, by the name of its service.
    pub lag: BTreeMap<&'static str, Duration>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Underway {
    transitions: Map<Subject, Lasting>,
    /// What a slow call has deleted or has taken a part out of, as it was, and for whose transition it stays so.
    lingering: Map<Location, (Entry, Subject)>,
    /// What is not found yet, and from when it is.
    lagging: Map<Location, Timestamp>,
}

/// A transition that outlasts its call.
#[derive(Debug, Clone)]
pub(super) struct Lasting {
    pub state: SmolStr,
    began: Timestamp,
    delay: Delay,
    /// How many reads have shown it. That is no part of the state: all copies share it, and no recording holds it.
    reads: Arc<AtomicU32>,
}

impl Lasting {
    pub fn reads(&self) -> u32 {
        self.reads.load(Ordering::Relaxed)
    }

    fn holds_at(&self, now: Timestamp) -> bool {
        match self.delay {
            Delay::Time(duration) => now < self.began + duration,
            Delay::Reads(count) => self.reads() < count,
        }
    }
}

impl Underway {
    pub fn transition(&self, subject: &Subject, now: Timestamp) -> Option<&Lasting> {
        self.transitions.get(subject).filter(|lasting| lasting.holds_at(now))
    }

    fn size(&self) -> usize {
        self.transitions.size() + self.lingering.size() + self.lagging.size()
    }

    fn forget_ended(&mut self, now: Timestamp) {
        retain(&mut self.transitions, |_, lasting| lasting.holds_at(now));
        retain(&mut self.lingering, |_, (_, owner)| self.transitions.contains_key(owner));
        retain(&mut self.lagging, |_, time| now < *time);
    }

    fn forget(&mut self, location: &Location) {
        let from_whole = self.transitions.range(Subject::whole(location)..).map(|(subject, _)| subject);
        for subject in Vec::from_iter(from_whole.take_while(|subject| subject.location == *location).cloned()) {
            self.transitions.remove_mut(&subject);
        }
        self.lingering.remove_mut(location);
        self.lagging.remove_mut(location);
    }

    fn linger(&mut self, before: &Store, location: &Location, owner: &Subject) {
        if let Some(entry) = before.entry_at(location) {
            self.lingering.insert_mut(location.clone(), (entry.clone(), owner.clone()));
        }
    }

    fn unless_empty(self) -> Option<Arc<Self>> {
        (self.size() > 0).then(|| Arc::new(self))
    }
}

fn retain<K: Ord + Clone, V>(map: &mut Map<K, V>, is_kept: impl Fn(&K, &V) -> bool) {
    let others = map.iter().filter(|(key, value)| !is_kept(key, value));
    for key in Vec::from_iter(others.map(|(key, _)| key.clone())) {
        map.remove_mut(&key);
    }
}

impl Draft {
    /// Lets the call's transitions last, and what it created lag, as the pace has it for a call of this service.
    /// Returns the delays in time that were used, which a replay needs.
    pub fn keep_pace(
        &mut self,
        before: &Store,
        pace: &Pace,
        service: &str,
        now: Timestamp,
    ) -> BTreeMap<String, Duration> {
        let mut underway = self.store.underway.take().map(Arc::unwrap_or_clone).unwrap_or_default();
        underway.forget_ended(now);
        self.with_verb(Verb::Created).chain(self.with_verb(Verb::Deleted)).for_each(|it| underway.forget(&it));
        for location in self.with_verb(Verb::Changed) {
            underway.lingering.remove_mut(&location);
        }
        for subject in self.begun.keys() {
            underway.transitions.remove_mut(subject);
        }
        let mut used = BTreeMap::new();
        if underway.size() < limits::UNDERWAY {
            used = self.slow_down(&mut underway, before, pace, now);
            if let Some(&lag) = pace.lag.get(service).filter(|_| self.can_lag()) {
                self.with_verb(Verb::Created).for_each(|location| underway.lagging.insert_mut(location, now + lag));
            }
        }
        self.store.underway = underway.unless_empty();
        used
    }

    fn slow_down(
        &self,
        underway: &mut Underway,
        before: &Store,
        pace: &Pace,
        now: Timestamp,
    ) -> BTreeMap<String, Duration> {
        let mut used = BTreeMap::new();
        let mut first = None;
        for (subject, Transition { state, is_removal }) in &self.begun {
            let kind = subject.location.key.space;
            let Some(&delay) = pace.slow.get(kind) else { continue };
            if let Delay::Time(duration) = delay {
                used.insert(kind.to_owned(), duration);
            }
            first.get_or_insert(subject);
            let lasting = Lasting { state: state.clone(), began: now, delay, reads: Arc::default() };
            underway.transitions.insert_mut(subject.clone(), lasting);
            if *is_removal {
                underway.linger(before, &subject.location, subject);
            }
        }
        for location in self.with_verb(Verb::Deleted) {
            let own = Subject::whole(&location);
            if let Some(owner) = if underway.transitions.contains_key(&own) { Some(&own) } else { first } {
                underway.linger(before, &location, owner);
            }
        }
        used
    }

    /// Whether the call created a resource of the user's, and not only a setting or what is found at once.
    fn can_lag(&self) -> bool {
        let mut created = self.with_verb(Verb::Created).filter_map(|location| self.store.entry_at(&location));
        created.any(|entry| entry.record.kind().can_lag && entry.record.current_ownership() == Ownership::Owned)
    }

    fn with_verb(&self, verb: Verb) -> impl Iterator<Item = Location> {
        let changes = self.changes.iter().filter(move |change| change.verb == verb);
        changes.map(|Change { key, home, .. }| Location { key: key.clone(), home: home.clone() })
    }
}

impl Store {
    /// Whether anything may be slow or lagging.
    pub fn is_underway(&self) -> bool {
        self.underway.is_some()
    }

    /// Brings each transition and each lag this much nearer to its end. Returns whether any has come to that.
    pub fn skip(&mut self, time: Duration, now: Timestamp) -> bool {
        let Some(mut underway) = self.underway.take().map(Arc::unwrap_or_clone) else { return false };
        let earlier = underway.clone();
        for (subject, lasting) in &earlier.transitions {
            if let Delay::Time(whole) = lasting.delay {
                let delay = Delay::Time(whole.saturating_sub(time));
                underway.transitions.insert_mut(subject.clone(), Lasting { delay, ..lasting.clone() });
            }
        }
        for (location, end) in &earlier.lagging {
            underway.lagging.insert_mut(location.clone(), now + end.since(now).saturating_sub(time));
        }
        underway.forget_ended(now);
        let has_ended = underway.size() < earlier.size();
        self.underway = underway.unless_empty();
        has_ended
    }

    /// The kind of each resource that is in a transition.
    pub fn kinds_in_transition(&self, now: Timestamp) -> impl Iterator<Item = &'static str> {
        let transitions = self.underway.iter().flat_map(|underway| &underway.transitions);
        transitions.filter(move |(_, lasting)| lasting.holds_at(now)).map(|(subject, _)| subject.location.key.space)
    }

    /// The store with what is still being deleted, if anything is.
    pub fn with_lingering(&self, now: Timestamp) -> Option<Self> {
        let underway = self.underway.as_ref()?;
        let mut store = None;
        for (location, (entry, owner)) in &underway.lingering {
            if underway.transition(owner, now).is_some() {
                store.get_or_insert_with(|| self.clone()).restore(location, entry);
            }
        }
        store
    }

    /// The store without what is not found yet, if there is any such thing.
    pub fn without_lagging(&self, now: Timestamp) -> Option<Self> {
        let mut store = None;
        for (location, _) in self.underway.as_ref()?.lagging.iter().filter(|(_, time)| now < **time) {
            store.get_or_insert_with(|| self.clone()).hide(location);
        }
        store
    }

    /// The store as it is once all that is under way has ended.
    pub fn settled(&self) -> Self {
        let mut store = self.clone();
        store.underway = None;
        store
    }

    /// Ends the transitions of these kinds, and with them what lingers.
    pub fn settle(&mut self, kinds: &[String]) {
        let Some(mut underway) = self.underway.take().map(Arc::unwrap_or_clone) else { return };
        retain(&mut underway.transitions, |subject, _| kinds.iter().all(|kind| kind != subject.location.key.space));
        self.underway = underway.unless_empty();
    }

    /// Counts one read for each transition that it has shown.
    pub fn count_read(&self, reads: &Reads) {
        let Some(underway) = &self.underway else { return };
        for lasting in reads.lock().iter().filter_map(|subject| underway.transitions.get(subject)) {
            lasting.reads.update(Ordering::Relaxed, Ordering::Relaxed, |count| count.saturating_add(1));
        }
    }
}

/// The transitions that one read has shown.
#[derive(Debug, Default)]
pub struct Reads(Mutex<BTreeSet<Subject>>);

impl Reads {
    pub(super) fn note(&self, subject: Subject) {
        self.lock().insert(subject);
    }

    fn lock(&self) -> MutexGuard<'_, BTreeSet<Subject>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
