//! Conditions while they hold: checked, and with a count of what each fault has struck.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use mocklord_core::ids::Entropy;
use mocklord_core::limits;
use mocklord_core::store::Pace;

use super::{Conditions, Fault};
use crate::cloud::{Call, Cloud, Digest};

/// For how many different calls a fault remembers how often they came.
const CALLS_REMEMBERED: usize = 10_000;
/// How finely a share is drawn.
const LOTS: u32 = 1_000_000;

pub struct Active {
    pub conditions: Conditions,
    pub pace: Arc<Pace>,
    pub faults: Vec<Arc<Armed>>,
}

pub struct Armed {
    pub fault: Fault,
    /// Its place among the faults, so that two with one share do not pick the same calls.
    position: usize,
    struck: AtomicU32,
    attempts: Mutex<BTreeMap<Digest, u64>>,
}

impl Active {
    /// Nothing, if the conditions ask for nothing. A fault that is also among the `earlier` ones goes on counting.
    pub fn new(cloud: &Cloud, conditions: Conditions, earlier: &[Arc<Armed>]) -> Result<Option<Self>> {
        if conditions == Conditions::default() {
            return Ok(None);
        }
        ensure!(conditions.faults.len() <= limits::FAULTS, "there can be at most {} faults", limits::FAULTS);
        let mut faults = Vec::new();
        for (position, fault) in conditions.faults.iter().enumerate() {
            let checked = fault.check(cloud.services, &|region| cloud.zones(region));
            checked.with_context(|| format!("cannot use fault {} ({})", position + 1, fault.kind.name()))?;
            let new = || Armed { fault: fault.clone(), position, struck: 0.into(), attempts: Mutex::default() };
            faults.push(earlier.get(position).filter(|it| it.fault == *fault).cloned().unwrap_or_else(|| new().into()));
        }
        Ok(Some(Self { pace: conditions.pace(cloud.services)?.into(), conditions, faults }))
    }
}

impl Armed {
    /// Whether the call is among those that the fault is after, and the fault is not over.
    pub fn picks(&self, call: &Call, seed: u64) -> bool {
        self.fault.fits(call)
            && self.has_more(self.struck.load(Ordering::Relaxed))
            && self.fault.share.is_none_or(|share| self.draw(call, self.fault.seed.unwrap_or(seed)) < share)
    }

    /// Counts a strike, unless other calls have taken the last one.
    pub fn strike(&self) -> bool {
        let next = |struck: u32| self.has_more(struck).then(|| struck.saturating_add(1));
        self.struck.try_update(Ordering::Relaxed, Ordering::Relaxed, next).is_ok()
    }

    fn has_more(&self, struck: u32) -> bool {
        self.fault.count.is_none_or(|count| struck < count)
    }

    /// A number from 0 to below 1. Like an ID, it depends on the call and how often that came, not on what came between.
    fn draw(&self, call: &Call, seed: u64) -> f64 {
        let digest = Digest::canonical(call);
        let mut attempts = self.attempts.lock().unwrap_or_else(PoisonError::into_inner);
        if attempts.len() >= CALLS_REMEMBERED && !attempts.contains_key(&digest) {
            attempts.clear();
        }
        let attempt = attempts.entry(digest).or_default();
        *attempt += 1;
        let key = [seed, self.position as u64, *attempt].map(u64::to_le_bytes);
        Entropy::keyed(&[key.as_flattened(), digest.as_bytes()]).below(LOTS.into()) as f64 / f64::from(LOTS)
    }
}
