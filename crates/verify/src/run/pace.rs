//! How time passes in a run.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::Result;
use mocklord_engine::conditions::{Conditions, Slow};
use mocklord_engine::sandbox::Sandbox;
use mocklord_terraform::clock::{self, Clock};

use super::hooks::Hooks;
use crate::Settings;

/// Without a clock, what takes this long on AWS takes [`MOMENT`], so that it still ends after the quick things beside it.
const MINUTES: Duration = Duration::from_secs(120);
const MOMENT: Duration = Duration::from_secs(1);

/// Why waits cannot be skipped, though the user has not asked for them.
pub fn obstacle(settings: &Settings) -> Option<&'static str> {
    let of_endpoints = settings.allowances.endpoints.then_some("--allow-endpoints lets in servers with their own time");
    of_endpoints.or_else(Clock::obstacle).filter(|_| !settings.has_real_waits)
}

pub fn skips_waits(settings: &Settings) -> bool {
    !settings.has_real_waits && obstacle(settings).is_none()
}

/// How long resources take.
pub fn slow(settings: &Settings) -> Slow {
    let is_skipped = skips_waits(settings);
    Slow::by_kind(settings.services, |on_aws| match on_aws {
        _ if is_skipped => on_aws,
        _ if on_aws >= MINUTES => MOMENT,
        _ => Duration::ZERO,
    })
}

/// Makes a sandbox's resources slow, and starts its clock if it gets one.
pub fn start(settings: &Settings, sandbox: &Arc<Sandbox>, hooks: &Arc<Hooks>) -> Result<Option<Clock>> {
    sandbox.catch_up();
    sandbox.set_conditions(Conditions { slow: slow(settings), ..Conditions::default() })?;
    if !skips_waits(settings) {
        return Ok(None);
    }
    sandbox.schedule.iter().for_each(|schedule| schedule.stop_listening());
    let server = Server { sandbox: Arc::downgrade(sandbox), hooks: Arc::clone(hooks), changes: AtomicU64::new(0) };
    Clock::start(server).map(Some)
}

struct Server {
    sandbox: Weak<Sandbox>,
    hooks: Arc<Hooks>,
    /// The count at the latest skip.
    changes: AtomicU64,
}

impl clock::Server for Server {
    fn release(&self, calls: usize) -> bool {
        self.sandbox.upgrade().is_some_and(|it| it.schedule.as_ref().is_some_and(|schedule| schedule.release(calls)))
    }

    fn skip(&self, time: Duration) -> bool {
        let changes = self.hooks.ledger().changes;
        let has_changed = self.changes.swap(changes, Ordering::Relaxed) != changes;
        self.sandbox.upgrade().is_some_and(|sandbox| sandbox.skip(time)) || has_changed
    }
}
