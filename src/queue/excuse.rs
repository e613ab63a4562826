//! What the queue knows of an attempt and the engine cannot. It goes into the observation, so a log replays alike.

use super::Queue;
use crate::{
    engine::configured_timeouts,
    model::{Fault, Observation, Reason},
};

impl Queue {
    /// Adds whether a response falls short of the job's page, and whether a failure is excused.
    pub(super) fn weigh(&mut self, index: u32, mut seen: Observation, now: u64) -> Observation {
        let entry = &mut self.entries[index];
        let (policy, caller) = (self.engine.policy_for(&entry.job), &mut self.callers[entry.caller]);
        seen.shortfall = entry.shortfall(&seen, caller.options.is_crawl);
        seen.excused = if seen.fault == Some(Fault::LocalShortage) {
            let is_harmless = entry.is_repeatable() || (seen.had_no_effect() && !entry.job.details().once);
            (caller.room.shrink() && is_harmless).then_some(Reason::LocalShortage)
        } else if entry.has_lapsed(&seen, policy) {
            Some(Reason::LinkExpired)
        } else {
            caller.room.grow();
            entry.note_bytes(&seen, configured_timeouts(policy), now)
        };
        seen
    }
}

/// How many attempts this process has open files for. It is found by running out, and probed again slowly.
#[derive(Debug, Default)]
pub(super) struct Room {
    pub(super) out: u32,
    most: Option<u32>,
    /// Attempts that have ended well since `most` last moved.
    credit: u32,
}

impl Room {
    pub(super) fn is_left(&self) -> bool {
        self.most.is_none_or(|most| self.out < most)
    }

    /// An attempt that is out found no room. Returns whether there are others, whose end will make some.
    fn shrink(&mut self) -> bool {
        let others = self.out.saturating_sub(1);
        (self.most, self.credit) = (Some(others.max(1)), 0);
        others > 0
    }

    fn grow(&mut self) {
        let Some(most) = &mut self.most else { return };
        self.credit += 1;
        if self.credit >= *most {
            (*most, self.credit) = (most.saturating_add(1), 0);
        }
    }
}
