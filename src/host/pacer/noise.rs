//! Tells a limit from faults that come at any speed. To slow down for those would only make a crawl crawl.
//!
//! Chance scatters its refusals, and a limit sends them in a run or a steady stream. On a host that is known to limit,
//! one is enough, unless refusals have been coming under the estimated limit too.

use super::{Cycle, Kind};
use crate::model::time::within;

/// Refusals that outnumber the pages by this many are no chance: at one fault in five, one run in 1,000 gets there.
const RUN: f64 = 5.0;
/// Nor is a stream of them, once this many have come on top of one in 20.
const STREAM: f64 = 20.0;
const STREAM_LEAK: f64 = 0.05;
/// The share is a mean over about this many requests: enough to hold several faults, and gone within a few climbs.
const MEMORY: f64 = 60.0;
/// A share up to the first is what an estimate that is a little too high leaves. More than the second is never chance.
const SHARES: (f64, f64) = (0.02, 0.25);
/// How much longer a run and a stream have to be for each unit of share, so that chance seldom makes one.
const ALLOWANCES: (f64, f64) = (40.0, 100.0);
/// A pause that came above the estimate shows a limit at work, and leaves only this much of the share.
const DISPROVED: f64 = 0.7;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Noise {
    /// The share of requests that is refused although they keep under the estimated limit.
    pub(crate) share: f64,
    /// Refusals, less what the pages since have made up for: one for one, and slowly.
    pub(crate) run: f64,
    pub(crate) stream: f64,
}

impl Noise {
    fn excess(&self) -> f64 {
        within(self.share - SHARES.0, 0.0, SHARES.1)
    }

    /// Whether one refusal may be chance, on a host that is known to limit.
    pub(super) fn is_likely(&self) -> bool {
        self.excess() > 0.0
    }

    /// The pages for which the next climb is to stay under the estimate, to see whether a cycle's many faults go on.
    pub(super) fn trial(&self, cycle: &Cycle) -> f64 {
        if self.is_likely() && cycle.faults >= STREAM / 2.0 { MEMORY } else { 0.0 }
    }

    /// Takes in a request that went under the estimated limit. Only the start of a run is put down to chance.
    pub(super) fn measure(&mut self, is_refused: bool) {
        if !is_refused || self.run <= 1.0 {
            self.share += (f64::from(u8::from(is_refused)) - self.share) / MEMORY;
        }
    }

    /// Counts a refusal. Returns whether there have been too many for chance. `is_expected` says that the host is known
    /// to limit in this way.
    pub(super) fn refuse(&mut self, kind: Kind, is_expected: bool) -> bool {
        let (run, stream) = (1.0 + ALLOWANCES.0 * self.excess(), 1.0 + ALLOWANCES.1 * self.excess());
        let (run, stream) = if is_expected { (run, stream) } else { (run.max(RUN), STREAM) };
        self.run = (self.run + 1.0).min(run.ceil());
        // Scattered failures are far more often chance than 429s are, and scattered silences nearly always are.
        self.stream += match kind {
            Kind::Failure if !is_expected => 2.0 / 3.0,
            Kind::Silence if !is_expected => 0.0,
            _ => 1.0,
        };
        self.run >= run || self.stream >= stream
    }

    /// Makes the next refusal one too many.
    pub(crate) fn provoke(&mut self) {
        self.run = RUN;
    }

    /// Counts a page. Until there is a rate, the share may be a limit's doing, and excuses nothing.
    pub(super) fn accept(&mut self, has_rate: bool) {
        let leak = STREAM_LEAK + if has_rate { 1.5 * self.excess() } else { 0.0 };
        (self.run, self.stream) = ((self.run - 1.0).max(0.0), (self.stream - leak).max(0.0));
    }

    /// Takes in a cycle that a pause has ended. `was_under_limit` is `None` if it had no rate.
    pub(super) fn review(&mut self, cycle: &Cycle, was_under_limit: Option<bool>) {
        self.share = match was_under_limit {
            _ if 2.0 * (cycle.faults + 1.0) > cycle.pages && cycle.faults > 0.0 => 0.0,
            None => self.share.max(cycle.faults / (cycle.faults + cycle.pages).max(MEMORY)),
            Some(true) => self.share,
            Some(false) => self.share * DISPROVED,
        };
    }
}
