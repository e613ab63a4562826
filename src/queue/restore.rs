//! A job that comes back from a store, where the clock may have been another and a digit may have changed.

use super::Progress;

/// A stored time on this clock. If that reads earlier than `stored_at`, no time has passed since.
pub(crate) fn follow_clock(time: u64, stored_at: Option<u64>, now: u64) -> u64 {
    time.saturating_sub(stored_at.map_or(0, |at| at.saturating_sub(now)))
}

impl Progress {
    /// When it was stored; or, where that was not recorded, the last moment that it is known to have seen.
    fn stored_at(&self) -> Option<u64> {
        self.at.or(self.job.memo().failed_at.max(self.job.details().patient_from))
    }

    /// Moves its times back with a clock that has been set back, so that no wait is longer than it was.
    pub(super) fn on_clock(mut self, now: u64) -> Self {
        let stored_at = self.stored_at();
        if stored_at.is_some_and(|at| at > now) {
            let details = self.job.edit();
            let memo = &mut details.memo;
            for time in [&mut self.not_before, &mut details.patient_from, &mut memo.failed_at, &mut memo.redirected_at]
            {
                *time = time.map(|time| follow_clock(time, stored_at, now));
            }
        }
        if self.job.details().patient_from.is_some_and(|from| from > now) {
            self.job.edit().patient_from = Some(now);
        }
        self
    }

    /// What shows that its times are damaged, if anything does. `wait_ms` is its wait, if that was stored beside them.
    #[cfg(feature = "wasm")]
    pub(crate) fn flaw(&self, wait_ms: Option<u64>, now: u64) -> Option<&'static str> {
        /// A job has no longer wait of its own. A longer one is its host's, and is stored with that.
        const LONGEST_WAIT_MS: u64 = 86_400_000;
        let wait_from = |at: u64| self.not_before.map_or(0, |until| until.saturating_sub(at));
        let is_wait_wrong = match (self.at, wait_ms) {
            (Some(at), Some(wait_ms)) => wait_from(at) != wait_ms,
            _ => wait_from(self.stored_at().unwrap_or(0).max(now)) > LONGEST_WAIT_MS,
        };
        let past = self.job.memo().failed_at.max(self.job.details().patient_from);
        let is_ahead = |at: u64| past.is_some_and(|past| past > at.max(now).saturating_add(LONGEST_WAIT_MS));
        if is_wait_wrong {
            Some("its wait does not end when it should")
        } else {
            self.at.is_some_and(is_ahead).then_some("its history lies in the future")
        }
    }
}
