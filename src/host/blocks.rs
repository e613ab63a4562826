//! Tells a host that is blocking us from a URL that is always refused, which bounds the cost of a false alarm.

use serde::{Deserialize, Serialize};

use super::breaker::Breaker;
use crate::{job::Memo, time::instants};

/// Plain refusals in a row, each on another URL, that show the host is refusing us and not them.
const DENIALS: usize = 5;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Blocks {
    pub(crate) gate: Breaker,
    /// The last episode caught one job only.
    was_lone: bool,
    /// The URLs, hashed, of the plain refusals since the last success.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    denied: Vec<u32>,
}
instants!(Blocks: gate);

impl Blocks {
    /// Whether another block would be this job's own: other URLs have succeeded since its last, and either that one
    /// caught nobody else or this has happened twice.
    pub(crate) fn suspects(&self, memo: &Memo) -> bool {
        let Some(episode) = memo.blocked_in.filter(|_| self.gate.is_closed()) else { return false };
        let was_lone = self.was_lone && episode.wrapping_add(1) == self.gate.streak;
        episode != self.gate.streak && (was_lone || memo.blocks >= 2)
    }

    /// Counts a job into the running episode.
    pub(crate) fn catch(&mut self, memo: &mut Memo, now: f64, patience: f64) {
        let is_new = memo.blocked_in != Some(self.gate.streak);
        self.gate.fail(is_new, now, patience);
        self.was_lone = self.gate.failures() == 1;
        memo.blocked_in = Some(self.gate.streak);
        memo.blocks = memo.blocks.saturating_add(u32::from(is_new));
    }

    /// Notes a plain refusal. Returns whether there have now been enough to pause the host.
    pub(crate) fn deny(&mut self, url_hash: u64) -> bool {
        if self.denied.len() < DENIALS && !self.denied.contains(&(url_hash as u32)) {
            self.denied.push(url_hash as u32);
        }
        self.denied.len() >= DENIALS
    }

    pub(crate) fn clear_denials(&mut self) {
        self.denied.clear();
    }
}
