//! A clock that skips waiting.
//!
//! Providers spend most of an apply asleep between polls. Whenever Terraform, the providers and the sandbox are all waiting,
//! the clock moves them all ahead. Only elapsed time moves: the date stays the machine's, as it does for Terraform.

#[cfg(test)]
mod tests;
mod threads;
mod vdso;

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use anyhow::Result;

use self::threads::Family;
use self::vdso::Patch;

const SHORTEST_STEP: Duration = Duration::from_secs(2);
/// A provider's shortest limit. Within it, a queue has to be found gone in 15 polls that are up to 10 s apart.
const SHORTEST_LIMIT: Duration = Duration::from_secs(180);
const LONGEST_EARLY_STEP: Duration = Duration::from_secs(5);
const LONGEST_STEP: Duration = Duration::from_secs(30);
/// How soon it looks whether all are waiting. It looks less often while they are at work.
const SHORTEST_PAUSE: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(4);

/// What keeps time along with the providers.
pub trait Server: Send + Sync + 'static {
    /// Its process, if that is not this one.
    fn process(&self) -> Option<u32> {
        None
    }

    /// Everything waits, with this many calls to providers under way. Returns whether it has let something go on, so that
    /// no time has to pass.
    fn release(&self, _calls: usize) -> bool {
        false
    }

    /// Moves it ahead. Returns whether anything in it may have changed since the last time.
    fn skip(&self, time: Duration) -> bool;
}

/// Its clones are all the same clock, which runs for as long as any of them is there.
#[derive(Clone)]
pub struct Clock(Arc<Owner>);

struct Owner(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    members: BTreeMap<u64, Member>,
    /// Goes up whenever a member comes or goes.
    changes: u64,
    /// Why a provider sleeps in real time, if one does.
    failure: Option<String>,
    has_ended: bool,
}

enum Member {
    Terraform(u32),
    Provider(Arc<Provider>),
    /// A call to a provider. Without one, nothing is waiting for time to pass.
    Call,
    /// Something that takes real time, so that none may be skipped.
    Hold,
}

struct Provider {
    process: u32,
    patch: Option<Patch>,
    wake: Box<dyn Fn() + Send + Sync>,
}

/// The clock reckons with something until this is dropped.
#[must_use]
pub struct Membership(Weak<Shared>, u64);

impl Clock {
    /// Why there can be no clock on this machine, if there cannot.
    pub fn obstacle() -> Option<&'static str> {
        vdso::obstacle()
    }

    pub fn start(server: impl Server) -> Result<Self> {
        let shared = Arc::<Shared>::default();
        let clock = Self(Arc::new(Owner(Arc::clone(&shared))));
        thread::Builder::new().name(threads::OF_A_CLOCK.into()).spawn(move || shared.run(&server))?;
        Ok(clock)
    }

    /// Keeps time from being skipped.
    pub fn hold(&self) -> Membership {
        self.add(Member::Hold)
    }

    pub fn failure(&self) -> Option<String> {
        self.0.0.lock().failure.clone()
    }

    pub(crate) fn add_terraform(&self, process: u32) -> Membership {
        self.add(Member::Terraform(process))
    }

    pub(crate) fn add_call(&self) -> Membership {
        self.add(Member::Call)
    }

    /// `wake` makes a child of ours look at its timers.
    pub(crate) fn add_provider(&self, process: u32, wake: impl Fn() + Send + Sync + 'static) -> Membership {
        let patch = Patch::apply(process).inspect_err(|error| self.0.0.lock().failure = Some(format!("{error:#}")));
        self.add(Member::Provider(Arc::new(Provider { process, patch: patch.ok(), wake: Box::new(wake) })))
    }

    fn add(&self, member: Member) -> Membership {
        let shared = &self.0.0;
        let mut state = shared.lock();
        state.changes += 1;
        let number = state.changes;
        state.members.insert(number, member);
        shared.changed.notify_one();
        Membership(Arc::downgrade(shared), number)
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        let Some(shared) = self.0.upgrade() else { return };
        let mut state = shared.lock();
        state.members.remove(&self.1);
        state.changes += 1;
        shared.changed.notify_one();
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.lock().has_ended = true;
        self.0.changed.notify_one();
    }
}

impl State {
    fn calls(&self) -> usize {
        self.members.values().filter(|member| matches!(member, Member::Call)).count()
    }

    fn may_skip(&self) -> bool {
        self.calls() > 0 && !self.members.values().any(|member| matches!(member, Member::Hold))
    }

    fn providers(&self) -> Vec<Arc<Provider>> {
        let provider = |it: &Member| if let Member::Provider(it) = it { Some(Arc::clone(it)) } else { None };
        self.members.values().filter_map(provider).collect()
    }

    fn family(&self, server: Option<u32>) -> Family {
        let terraform = |it: &Member| if let Member::Terraform(process) = it { Some(*process) } else { None };
        Family {
            providers: self.providers().iter().map(|provider| provider.process).collect(),
            terraforms: self.members.values().filter_map(terraform).collect(),
            servers: [std::process::id()].into_iter().chain(server).collect(),
        }
    }
}

impl Shared {
    fn run(&self, server: &impl Server) {
        let mut pause = SHORTEST_PAUSE;
        // How much has been skipped since anything happened. The longer a wait has been, the longer its steps are.
        let (mut waited, mut changes_seen) = (Duration::ZERO, 0);
        while let Some(changes) = self.next_chance() {
            thread::sleep(pause);
            let state = self.lock();
            let (calls, mut providers, family) = (state.calls(), state.providers(), state.family(server.process()));
            let is_quiet = state.changes == changes;
            drop(state);
            if !is_quiet || !family.is_waiting() || self.lock().changes != changes {
                pause = LONGEST_PAUSE.min(pause + SHORTEST_PAUSE + pause / 4);
                continue;
            }
            pause = SHORTEST_PAUSE;
            if server.release(calls) {
                continue;
            }
            if std::mem::replace(&mut changes_seen, changes) != changes {
                waited = Duration::ZERO;
            }
            let longest = if waited < SHORTEST_LIMIT { LONGEST_EARLY_STEP } else { LONGEST_STEP };
            let step = Duration::from_secs(waited.as_secs() / 4).clamp(SHORTEST_STEP, longest);
            waited = if server.skip(step) { Duration::ZERO } else { waited + step };
            // All are moved before any is woken. One that has ended meanwhile needs no time.
            providers.retain(|provider| provider.patch.as_ref().is_some_and(|patch| patch.skip(step).is_ok()));
            providers.iter().for_each(|provider| (provider.wake)());
        }
    }

    /// Waits until time may be skipped, and returns the count of changes then. None once the clock has ended.
    fn next_chance(&self) -> Option<u64> {
        let state = self.changed.wait_while(self.lock(), |state| !state.has_ended && !state.may_skip());
        let state = state.unwrap_or_else(PoisonError::into_inner);
        (!state.has_ended).then_some(state.changes)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
