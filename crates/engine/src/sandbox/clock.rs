//! The one place that reads the time. A call is handed it once, and a replayed call gets that of its recording.

use std::time::SystemTime;

use mocklord_wire::time::Timestamp;

#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Clock {}

impl Clock {
    #[expect(clippy::disallowed_methods, reason = "this is the clock")]
    pub fn now(&self) -> Timestamp {
        SystemTime::now().into()
    }
}
