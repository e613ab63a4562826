//! What the pacer measures: a cycle in which the host is open, and the stop that ends it.

use super::{Kind, Refusal, Sample, climb::Climb};
use crate::model::time::{instants, later};

const MINUTE_MS: f64 = 60_000.0;
/// The recent gap between requests is a mean of about this many: a few under a rate, which spaces them evenly, and
/// several rounds of a host's slots without one.
const RECENT: [f64; 2] = [4.0, 32.0];
/// Past a minute, the gap between probes is the pause so far in this many parts: a sixth too late on average, and
/// about 25 probes for an hour. Between sprints there are pages enough to pay for more.
const PARTS: f64 = 3.0;
const SPRINT_PARTS: f64 = 8.0;
/// The answers of a burst's last pages and of its first refusals overtake each other, and so leave a few faults.
const FEW_FAULTS: f64 = 5.0;
/// Requests that went after a lone refusal and were served, which show it to be a stray.
const STRAY_PROOF: u32 = 2;

/// The time for which the host has been open, since its last pause.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cycle {
    pub(crate) pages: f64,
    /// The refusals that have been put up with.
    pub(crate) faults: f64,
    /// Time with no work, or behind an announced quota, is left out.
    pub(crate) open_ms: f64,
    /// The recent gap between requests.
    pub(crate) gap_ms: f64,
    pub(crate) last_sent: Option<f64>,
    /// It began after a rest, and not after a pause.
    pub(crate) is_rested: bool,
}
instants!(Cycle: last_sent);

impl Cycle {
    /// The gap before the first probe of a host with no rate. What it saves up in the time that its burst took is not
    /// lost, up to a second. After a stream of refusals there was no burst.
    pub(super) fn first_gap_ms(&self, sample: Sample) -> f64 {
        if self.faults > FEW_FAULTS { sample.latency } else { self.open_ms.min(1000.0).max(sample.latency) }
    }

    /// Adds in a sibling's cycle, if that has just ended too.
    pub(crate) fn pool(&mut self, other: &Self, now: f64) {
        if other.last_sent.is_some_and(|last| now - last < MINUTE_MS) {
            (self.pages, self.open_ms) = (self.pages + other.pages, self.open_ms.max(other.open_ms));
            (self.gap_ms, self.last_sent) =
                (self.open_ms / self.pages.max(1.0), later(self.last_sent, other.last_sent));
        }
    }

    /// Counts the time up to a request. After a rest of a minute the limiter has forgotten us, and a new cycle begins.
    pub(super) fn count_time(&mut self, sample: Sample, interval_ms: f64) {
        let gap = self.last_sent.map_or(0.0, |last| (sample.sent_at - last).max(0.0));
        // Neither the rate nor a full host holds a request back for longer than this.
        let busy_ms = 2.0 * (interval_ms + sample.latency) + 1000.0;
        if gap >= MINUTE_MS.max(2.0 * busy_ms) {
            *self = Self { is_rested: true, ..Self::default() };
        } else if self.last_sent.is_some() {
            self.open_ms += gap.min(busy_ms);
            let recent = RECENT[usize::from(!sample.is_paced)].min(self.pages).max(1.0);
            self.gap_ms += (gap.min(busy_ms) / sample.weight - self.gap_ms) / recent;
        }
        self.last_sent = Some(self.last_sent.map_or(sample.sent_at, |last| last.max(sample.sent_at)));
    }
}

/// From the refusal that ends a cycle to the next page.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stop {
    pub(crate) since: f64,
    /// When the next probe is due, and the gap before it.
    pub(crate) until: f64,
    pub(crate) gap_ms: f64,
    /// The requests refused, and the probes among them.
    pub(crate) refused: f64,
    pub(crate) probes: u32,
    /// All of them were failures.
    pub(crate) is_failure: bool,
    /// In a group: the member that refused first, and whether another has too.
    pub(crate) member: Option<u32>,
    pub(crate) is_shared: bool,
    /// The climb that it ended.
    pub(crate) before: Option<Climb>,
    /// The first request refused, and how many that went after it were served.
    pub(crate) serial: u64,
    pub(crate) passed: u32,
}
instants!(Stop: since, until);

impl Stop {
    /// It ends when a probe could have gone, whether or not there was work for one.
    pub(super) fn length_ms(&self) -> f64 {
        (self.until - self.since).max(1.0)
    }

    pub(super) fn is_stray(&self) -> bool {
        self.before.is_none() && self.refused <= 1.0 && self.passed >= STRAY_PROOF
    }

    /// Takes in a refused probe. Gaps double up to a minute and then grow with the pause, because some bans end only in
    /// silence and some count the probes.
    pub(super) fn lengthen(&mut self, refusal: Refusal, cycle: &Cycle, now: f64) {
        self.probes = self.probes.saturating_add(1);
        self.is_failure &= refusal.kind != Kind::Limit;
        // A host that has served a whole burst again is likely to stay shut for as long as it did before.
        let before = self.before.as_ref().filter(|before| cycle.pages >= before.burst / 2.0);
        let (so_far, known_ms) = (now - self.since, before.map_or(0.0, |before| before.pause_ms));
        let is_sprint = before.is_some_and(|before| before.is_sprint) && so_far <= 1.5 * known_ms;
        let part = so_far.max(known_ms) / if is_sprint { SPRINT_PARTS } else { PARTS };
        self.gap_ms = (2.0 * self.gap_ms).min(MINUTE_MS).max(part).min(refusal.longest_gap_ms);
        self.until = now + refusal.wait_ms.unwrap_or(self.gap_ms);
    }
}
