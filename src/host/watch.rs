//! Raises an alert when a ratio jumps from its own baseline, while there is still time to stop the run.
//!
//! Each signal has a cumulative sum that rises with every hit and leaks at a rate set by the baseline. Requests join
//! the baseline only once the sum is back at zero, so a jump cannot hide by raising its own baseline.

use crate::model::{Ratios, Signal, time::within};

/// Requests that only form the baseline.
const WARM_UP: f64 = 50.0;
/// The baseline follows about this many requests, and the current ratio about `WINDOW`.
const MEMORY: f64 = 2000.0;
const WINDOW: f64 = 100.0;
const ALARM: f64 = 6.0;

pub(crate) const SIGNALS: [Signal; 5] =
    [Signal::Forbidden, Signal::Blocked, Signal::Timeout, Signal::InvalidContent, Signal::Retry];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Watch {
    pub(crate) requests: f64,
    /// One for each of `SIGNALS`, from the first hit on.
    pub(crate) meters: Vec<Meter>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Meter {
    pub(crate) recent: f64,
    pub(crate) base_hits: f64,
    pub(crate) base_requests: f64,
    pub(crate) sum: f64,
    /// Since the sum left zero.
    pub(crate) hits: f64,
    pub(crate) requests: f64,
    /// The one host, hashed, from which those hits came; 0 if from several.
    pub(crate) source: u32,
    pub(crate) alerted: bool,
}

pub(crate) struct Jump {
    pub(crate) signal: Signal,
    pub(crate) ratio: f64,
    pub(crate) baseline: f64,
}

impl Meter {
    fn observe(&mut self, hit: f64, source: u32, total: f64) {
        self.recent += (hit - self.recent) / total.min(WINDOW);
        if self.recent < 1e-6 {
            self.recent = 0.0;
        }
        if hit > 0.0 {
            self.source = if self.hits == 0.0 || self.source == source { source } else { 0 };
        }
        (self.hits, self.requests) = (self.hits + hit, self.requests + 1.0);
        if total > WARM_UP {
            let usual = (self.base_hits + 1.5) / (self.base_requests + 10.0);
            let leak = (0.025 + 3.0 * usual).min((1.0 + usual) / 2.0);
            self.sum = within(self.sum + hit - leak, 0.0, 2.0 * ALARM);
        }
        if self.sum == 0.0 {
            if !self.alerted {
                let fade = if self.base_requests > MEMORY { 0.5 } else { 1.0 };
                self.base_hits = self.base_hits * fade + self.hits;
                self.base_requests = self.base_requests * fade + self.requests;
            }
            (self.hits, self.requests, self.alerted) = (0.0, 0.0, false);
        }
    }
}

impl Watch {
    /// Takes in one attempt. `source` is 0 for a host's own watch. For the overall one it is the host's hash, and a
    /// jump that comes from one host is left to that host's watch.
    pub(crate) fn observe(&mut self, hits: [bool; 5], source: u32, mut alert: impl FnMut(Jump)) {
        if self.meters.is_empty() && hits.contains(&true) {
            self.meters = vec![Meter { base_requests: self.requests.min(MEMORY), ..Meter::default() }; SIGNALS.len()];
        }
        self.requests += 1.0;
        for ((meter, hit), signal) in self.meters.iter_mut().zip(hits).zip(SIGNALS) {
            meter.observe(f64::from(u8::from(hit)), source, self.requests.max(1.0));
            if meter.sum >= ALARM && meter.source == 0 && !meter.alerted {
                meter.alerted = true;
                let baseline = meter.base_hits / meter.base_requests.max(1.0);
                alert(Jump { signal, ratio: meter.hits / meter.requests.max(1.0), baseline });
            }
        }
    }

    pub(crate) fn ratios(&self) -> Ratios {
        let [forbidden, blocked, timeout, invalid_content, retry] =
            std::array::from_fn(|index| self.meters.get(index).map_or(0.0, |meter| meter.recent));
        Ratios { forbidden, blocked, timeout, invalid_content, retry }
    }
}
