//! The one place that reads the time. A call is handed it once, and a replayed call gets that of its recording.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use mocklord_wire::time::Timestamp;

/// Its clones all show the same time.
#[derive(Debug, Clone, Default)]
pub struct Clock {
    /// By how many milliseconds it is ahead of the machine's. It follows the published state.
    lead: Arc<AtomicU64>,
}

impl Clock {
    #[expect(clippy::disallowed_methods, reason = "this is the clock")]
    pub fn now(&self) -> Timestamp {
        Timestamp::from(SystemTime::now()) + Duration::from_millis(self.lead.load(Ordering::Relaxed))
    }

    pub(super) fn set_lead(&self, lead: Duration) {
        self.lead.store(lead.as_millis().try_into().unwrap_or(u64::MAX), Ordering::Relaxed);
    }
}
