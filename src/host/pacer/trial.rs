//! Tells a rate limit from random refusals, by halving the rate for a while and seeing whether they stop.

use crate::model::time::within;

/// Refusals in a row that are a shut window, and no matter of chance.
const WALL: u32 = 5;
/// Separate refusals in a trial that show it is no cure. With no cure, about seven would be due.
const STRIKES: u32 = 3;
/// The doubts that call for a trial.
const DOUBTS: u32 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Trial {
    /// Recent lessons that came below the estimated limit, where a real limit would not refuse, and their requests.
    pub(crate) doubts: u32,
    pub(crate) accepted: f64,
    pub(crate) refused: f64,
    /// Trials that ended in a cure. Each makes the next one longer, since the cure may have been luck.
    pub(crate) cures: u32,
    /// While one runs: the successes that will prove a cure, its refusals so far, and those in a row.
    pub(crate) left: f64,
    pub(crate) strikes: u32,
    pub(crate) run: u32,
}

pub(super) enum Finding {
    Open,
    /// It is a limit after all.
    Limit,
    /// This share of requests is refused whatever the rate.
    Noise(f64),
}

impl Trial {
    pub(super) fn is_running(&self) -> bool {
        self.left > 0.0
    }

    fn share(&self) -> f64 {
        self.refused / (self.accepted + self.refused).max(1.0)
    }

    /// Makes the lesson that follows, and one more doubtful one, enough for a trial.
    pub(super) fn suspect(&mut self) {
        self.doubts = DOUBTS - 2;
    }

    /// Notes a lesson. Returns whether a trial begins.
    pub(super) fn doubt(&mut self, is_doubtful: bool, accepted: f64, refused: f64) -> bool {
        let fade = if self.doubts == 0 { 0.0 } else { 1.0 };
        (self.accepted, self.refused) = (self.accepted * fade + accepted, self.refused * fade + refused);
        self.doubts = if is_doubtful { self.doubts.saturating_add(1) } else { self.doubts / 2 };
        if self.doubts >= DOUBTS && self.share() < 0.6 {
            (self.left, self.strikes, self.run) =
                (within(7.0 / self.share(), 20.0, 140.0) * f64::from(self.cures.min(3) + 1), 0, 0);
        }
        self.is_running()
    }

    pub(super) fn refuse(&mut self, weight: f64) -> Finding {
        (self.refused, self.run) = (self.refused + weight, self.run.saturating_add(1));
        if self.run >= WALL { self.end(Finding::Limit) } else { Finding::Open }
    }

    pub(super) fn accept(&mut self, weight: f64) -> Finding {
        self.strikes = self.strikes.saturating_add(std::mem::take(&mut self.run).min(1));
        (self.accepted, self.left) = (self.accepted + weight, self.left - weight);
        if self.strikes >= STRIKES {
            self.end(Finding::Noise(self.share()))
        } else if self.is_running() {
            Finding::Open
        } else {
            self.cures = self.cures.saturating_add(1);
            self.end(Finding::Limit)
        }
    }

    fn end(&mut self, finding: Finding) -> Finding {
        *self = Self { cures: self.cures, ..Self::default() };
        finding
    }
}
