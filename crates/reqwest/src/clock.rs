//! The core's Unix milliseconds, counted on tokio's clock: it never jumps, and a test can pause it.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use tokio::time::Instant;

/// A timer for any later time is set for this long and then set again, since an `Instant` can overflow.
const LONGEST_TIMER: Duration = Duration::from_secs(365 * 86_400);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    start: Instant,
    start_ms: u64,
}

impl Clock {
    #[expect(clippy::disallowed_methods, reason = "a pump keeps the time")]
    pub(crate) fn new() -> Self {
        Self { start: Instant::now(), start_ms: SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, millis) }
    }

    pub(crate) fn now(self) -> u64 {
        self.start_ms + millis(self.start.elapsed())
    }

    pub(crate) fn instant(self, at: u64) -> Instant {
        self.start + Duration::from_millis(at.saturating_sub(self.start_ms)).min(self.start.elapsed() + LONGEST_TIMER)
    }
}

fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}
