//! Keeps retries in proportion to new work, so that a struggling host does not get a storm of them.

use crate::model::time::instants;

/// Time alone earns a retry this often, until there are `RESERVE` in hand.
const EARN_MS: f64 = 100.0;
const RESERVE: f64 = 20.0;
/// First tries earn more, up to this many.
const MOST: f64 = 200.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Budget {
    /// Retries earned by first tries.
    pub(crate) earned: f64,
    /// When the reserve will be full again.
    pub(crate) full_at: Option<f64>,
}
instants!(Budget: full_at);

impl Budget {
    /// When the next retry may go, if not now.
    pub(crate) fn ready_at(&self, now: f64) -> Option<f64> {
        self.full_at.map(|at| at - (RESERVE - 1.0) * EARN_MS).filter(|&at| at > now && self.earned < 1.0)
    }

    pub(crate) fn earn(&mut self, share: f64) {
        self.earned = (self.earned + share).min(MOST);
    }

    pub(crate) fn spend(&mut self, now: f64) {
        if self.earned >= 1.0 {
            self.earned -= 1.0;
        } else {
            self.full_at = Some(self.full_at.map_or(now, |at| at.max(now)) + EARN_MS);
        }
    }
}
