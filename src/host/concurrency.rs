//! Lowers the requests in flight when they only make the host slower, and raises them again.
//!
//! One slow page shows nothing. A queue at the server makes every response slow, so the sign is a run of them.

use super::change::{Change, Seen};
use crate::model::{PaceReason, time::instants};

/// A response is slow if it is above the calm latency by this factor and by this much.
const SLOW_FACTOR: f64 = 1.3;
const SLOW_MS: f64 = 50.0;
/// The most rounds to stay put after a raise has failed.
const LONGEST_REST: u32 = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Concurrency {
    /// The latency without a queue.
    pub(crate) calm_ms: f64,
    /// The run of slow responses: how many, and the sums of their latencies and loads.
    pub(crate) run: (u32, f64, f64),
    pub(crate) lowered: Option<Box<Lowered>>,
    pub(crate) change: Option<Change>,
}
instants!(Concurrency: change);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lowered {
    pub(crate) limit: u32,
    /// The limit that the last cut set.
    pub(crate) cut_to: u32,
    /// The lowest that any cut has set. Only loads up to it may raise the calm latency, or that would creep up.
    pub(crate) lowest: u32,
    /// The latency that caused the cut, until a quick response shows that it helped.
    pub(crate) unproven_ms: Option<f64>,
    /// Quick responses at the limit since it last moved, and the rounds of them that earn a raise.
    pub(crate) quick: u32,
    pub(crate) rest: u32,
}

impl Concurrency {
    pub(crate) fn limit(&self) -> Option<u32> {
        self.lowered.as_ref().map(|lowered| lowered.limit)
    }

    pub(crate) fn calm_ms(&self) -> f64 {
        self.calm_ms
    }

    /// Whether a response may have stood in a queue of our making.
    fn is_slow(&self, latency: f64, load: u32) -> bool {
        load > 1 && latency > (self.calm_ms * SLOW_FACTOR).max(self.calm_ms + SLOW_MS)
    }

    /// Takes in a healthy response. `strained` says that the host is also refusing, so less proof is needed.
    pub(crate) fn observe(
        &mut self,
        latency: f64,
        load: u32,
        ceiling: u32,
        strained: bool,
        change: Change,
    ) -> Option<PaceReason> {
        let limit = self.limit().unwrap_or(ceiling);
        if load > limit {
            return None;
        }
        let moved = if self.calm_ms == 0.0 {
            self.calm_ms = latency.max(1.0);
            None
        } else if self.is_slow(latency, load) {
            self.run = (self.run.0.saturating_add(1), self.run.1 + latency, self.run.2 + f64::from(load));
            let needed = if strained { 3 } else { limit.max(if self.lowered.is_some() { 6 } else { 12 }) };
            (self.run.0 >= needed).then(|| self.cut(strained))
        } else {
            // A run that ends by itself was chance, and belongs to the calm latency as much as this response does.
            let (count, latencies, _) = std::mem::take(&mut self.run);
            let count = f64::from(count) + 1.0;
            let mean = ((latencies + latency) / count).max(1.0);
            if mean < self.calm_ms || self.lowered.as_ref().is_none_or(|lowered| load <= lowered.lowest) {
                self.calm_ms += (mean - self.calm_ms) * count / (count + 10.0);
            }
            (load == limit && self.raise(ceiling)).then_some(PaceReason::Raised)
        };
        if moved.is_some() {
            self.change = Some(change);
        }
        moved
    }

    fn cut(&mut self, strained: bool) -> PaceReason {
        let (count, latencies, loads) = std::mem::take(&mut self.run);
        let (latency, load) = (latencies / f64::from(count), loads / f64::from(count));
        let before = self.lowered.take();
        if before.as_ref().and_then(|before| before.unproven_ms).is_some_and(|was| !strained && latency > was * 0.85) {
            self.calm_ms = latency;
            return PaceReason::NoCure;
        }
        let limit =
            (load * 1.15 * self.calm_ms / latency).max(load / 2.0).ceil().min(load.ceil() - 1.0).max(1.0) as u32;
        let lowest = before.as_ref().map_or(limit, |before| before.lowest.min(limit));
        let rest = before.map_or(2, |before| before.rest.saturating_mul(4).clamp(2, LONGEST_REST));
        self.lowered =
            Some(Box::new(Lowered { limit, cut_to: limit, lowest, unproven_ms: Some(latency), quick: 0, rest }));
        PaceReason::Latency
    }

    fn raise(&mut self, ceiling: u32) -> bool {
        let Some(lowered) = &mut self.lowered else { return false };
        lowered.unproven_ms = None;
        lowered.quick = lowered.quick.saturating_add(1);
        // The first step up is the one that failed before. Once that holds, the rest follow quickly.
        if lowered.limit > lowered.cut_to {
            lowered.rest = lowered.rest.min(if lowered.quick >= lowered.limit { 1 } else { LONGEST_REST });
        }
        if lowered.quick < lowered.limit.saturating_mul(lowered.rest) {
            return false;
        }
        let step = lowered.limit.saturating_sub(lowered.cut_to).max(1);
        (lowered.limit, lowered.quick) = (lowered.limit.saturating_add(step), 0);
        if lowered.limit >= ceiling {
            self.lowered = None;
        }
        true
    }

    pub(super) fn merge(&mut self, other: &Self, seen: &mut Seen, part: u32) {
        if seen.supersedes(self.change, other.change, part) {
            self.clone_from(other);
        }
    }
}
