//! For a worker of an outside queue, which has few places: a job that waits for its host keeps one from all other
//! hosts. So only the jobs that will go in a moment wait here. The rest are handed back, spaced so that they return in
//! their turn.

use super::{Output, Queue, slab::Keyed};
use crate::model::time;

/// The longest wait that is worth sitting out in place: about what a trip through the outside queue costs.
const HOLD_MS: u64 = 500;
/// A line that waits in place is looked at twice within that.
const LOOK_MS: u64 = HOLD_MS / 2;
/// A job that has waited this long gives up its place. A lone one stays longer, since its turn may be booked.
const PLACE_MS: u64 = 1000;
const LAST_PLACE_MS: u64 = 5000;
/// The spacing of the jobs that return to a host with no known rate.
const SPACING_MS: u64 = 10;
/// Past this many lanes all are forgotten, which costs only that some jobs return early once.
const MOST_LANES: usize = 10_000;

#[derive(Debug, Default)]
struct Lane {
    sent_at: u64,
    /// When the last of the jobs that were handed back will return.
    returns_at: u64,
}

#[derive(Debug, Default)]
pub(super) struct Places(Keyed<Lane>);

impl Places {
    fn lane(&mut self, key: u64) -> &mut Lane {
        if self.0.len() >= MOST_LANES && self.0.find(key).is_none() {
            self.0 = Keyed::default();
        }
        self.0.or_default(key)
    }

    pub(super) fn note_send(&mut self, key: u64, now: u64) {
        self.lane(key).sent_at = now;
    }
}

/// How long a line may sleep before its jobs are looked at again.
pub(super) fn next_look(wait_ms: Option<u64>) -> u64 {
    wait_ms.map_or(LOOK_MS, |ms| ms.min(LOOK_MS))
}

impl Queue {
    /// Whether a job is handed back for a wait of its own.
    pub(super) fn postpones(&self, index: u32, wait_ms: u64) -> bool {
        wait_ms > HOLD_MS && self.callers[self.entries[index].caller].options.postpones
    }

    pub(super) fn postpone(&mut self, index: u32, wait_ms: u64) {
        self.outputs.push_back(Output::Postpone { id: self.id(index), wait_ms, progress: self.progress_of(index) });
        self.end(index);
    }

    /// Hands back those of a waiting line's jobs that will not go in a moment.
    pub(super) fn postpone_waiters(&mut self, line: u32, now: u64) {
        let jobs: Vec<u32> = self.lines[line].jobs().collect();
        let head = &self.entries[jobs[0]];
        let Ok(host) = self.engine.host(head.job.url(), head.job.identity(), now) else { return };
        let gap = host.per_second.map_or(0, |per_second| time::whole(1000.0 / per_second));
        let (key, clock) = (head.lane_key(), self.timers.now());
        let mut expected_ms = host.wait_ms.max((self.places.lane(key).sent_at + gap).saturating_sub(clock));
        let longest_ms = if jobs.len() > 1 { PLACE_MS } else { LAST_PLACE_MS };
        for index in jobs {
            if expected_ms <= HOLD_MS && clock - self.entries[index].extra().in_line_at <= longest_ms {
                expected_ms += gap;
                continue;
            }
            let lane = self.places.lane(key);
            lane.returns_at = (lane.returns_at + gap.max(SPACING_MS)).max(clock + expected_ms.max(HOLD_MS));
            let wait_ms = lane.returns_at - clock;
            self.detach(index, now);
            self.postpone(index, wait_ms);
        }
    }
}
