//! Tells a host that is blocking us from a URL that is always refused, which bounds the cost of a false alarm.

use super::{breaker::Breaker, pacer::Pacer};
use crate::model::{Reason, job::Memo, time::instants};

/// Plain refusals in a row, each on another URL, that show the host is refusing us and not them.
const DENIALS: usize = 5;
const MOST_STUBBORN: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Blocks {
    /// The identity's pause, with its one probe.
    pub(crate) gate: Breaker,
    /// What last opened it, if that was a refusal and not a block.
    pub(crate) cause: Option<Reason>,
    /// The last episode caught one job only.
    pub(crate) was_lone: bool,
    /// The URLs, hashed, of the plain refusals since the last success.
    pub(crate) denied: Vec<u32>,
    /// The URLs, hashed, that stayed blocked while their neighbours succeeded. Asking for one again pauses nothing.
    pub(crate) stubborn: Vec<u32>,
}
instants!(Blocks: gate);

impl Blocks {
    /// Whether another block would be this job's own: other URLs have succeeded since its last, and either that one
    /// caught nobody else or this has happened twice.
    pub(crate) fn suspects(&self, memo: &Memo, pacer: &Pacer) -> bool {
        let Some(episode) = memo.blocked_in.filter(|_| self.gate.is_closed()) else { return false };
        // On a host that blocks for speed, a lone block is usual, and may hit one URL twice by chance.
        let was_lone = self.was_lone && !pacer.is_proven() && episode.wrapping_add(1) == self.gate.streak;
        episode != self.gate.streak && (was_lone || memo.blocks >= 2)
    }

    /// Whether this block is the URL's own, by what is known of the URL or of its job.
    pub(crate) fn blames(&mut self, url_hash: u64, memo: &Memo, pacer: &Pacer) -> bool {
        let is_known = self.stubborn.contains(&(url_hash as u32));
        let is_new = !is_known && self.suspects(memo, pacer);
        if is_new {
            self.stubborn.drain(..self.stubborn.len().saturating_sub(MOST_STUBBORN - 1));
            self.stubborn.push(url_hash as u32);
        }
        is_known || is_new
    }

    /// Whether a block holds the gate open.
    pub(crate) fn is_blocked(&self) -> bool {
        !self.gate.is_closed() && self.cause.is_none()
    }

    pub(crate) fn has_trouble(&self) -> bool {
        self.gate.has_episode() || !self.stubborn.is_empty()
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

    /// Notes a page that was served: it ends the run of refusals, and clears its URL's name.
    pub(crate) fn serve(&mut self, url_hash: u64) {
        self.denied.clear();
        self.stubborn.retain(|&each| each != url_hash as u32);
    }
}
