//! Notices a call that is repeated while nothing changes. Unless its waits are skipped, the provider would go on for up to an hour.

use std::collections::BTreeMap;
use std::time::Duration;

use mocklord_engine::cloud::Digest;
use mocklord_wire::time::Timestamp;

/// How often a refused change has to come.
const RETRIES: u32 = 3;
/// Waiters poll for a while even when all is well, so a read has to come more often, and for longer.
const POLLS: u32 = 10;
const POLLING_FACTOR: u32 = 4;

#[derive(Default)]
pub struct Streaks {
    patience: Duration,
    streaks: BTreeMap<Digest, Streak>,
}

struct Streak {
    start: Timestamp,
    count: u32,
    is_refused_change: bool,
}

impl Streaks {
    pub fn new(patience: Duration) -> Self {
        Self { patience, streaks: BTreeMap::new() }
    }

    /// Counts a call that changed nothing. One that `is_hopeless` is stuck as soon as it is retried.
    pub fn is_stuck(&mut self, call: Digest, now: Timestamp, is_refused_change: bool, is_hopeless: bool) -> bool {
        let streak = self.streaks.entry(call).or_insert(Streak { start: now, count: 0, is_refused_change });
        streak.count += 1;
        let (count, duration) = match (is_hopeless, is_refused_change) {
            (true, _) => (2, Duration::ZERO),
            (false, true) => (RETRIES, self.patience),
            (false, false) => (POLLS, self.patience.saturating_mul(POLLING_FACTOR)),
        };
        streak.count >= count && now.since(streak.start) >= duration
    }

    /// Whether a change has been refused again and again since anything changed.
    pub fn was_retried(&self, call: Digest) -> bool {
        self.streaks.get(&call).is_some_and(|streak| streak.is_refused_change && streak.count >= RETRIES)
    }

    pub fn forget_all(&mut self) {
        self.streaks.clear();
    }

    pub fn forget_reads(&mut self) {
        self.streaks.retain(|_, streak| streak.is_refused_change);
    }
}
