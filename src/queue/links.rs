//! A redirect often leads to a signed link that is good for a minute. If we made it wait and it is then refused, the
//! fault may be ours, and the first URL would give a new one.

use super::{Queue, entry::Entry};
use crate::{
    model::{Observation, Reason, time::whole},
    observe::verdict::Verdict,
    policy::Policy,
};

/// No link is good for less than this, so one that is refused sooner has not expired.
const SHORTEST_LIFE_MS: u64 = 1000;
/// What stores answer to a link that has expired: Google's 400, a token's 401, Amazon's and Azure's 403, nginx's 410.
const EXPIRED: [u16; 4] = [400, 401, 403, 410];
/// Ahead of other hops. A new link would otherwise expire behind the old ones.
const RENEWED_RANK: i32 = -2;
/// A new link is asked for this long before its host's next turn: enough to get it, and less than a link lasts.
const LEAD_MS: u64 = 3000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Link {
    Unused,
    /// It has been sent before, which may have used it up.
    Used,
    /// The job has gone back for it, which it does once.
    Renewed,
}

impl Entry {
    /// Whether its attempt was refused in a way that a new link could mend, and it can safely go back for one.
    pub(super) fn has_lapsed(&self, seen: &Observation, policy: &Policy) -> bool {
        let (job, extra) = (&self.job, self.extra());
        let Some(redirected_at) = job.memo().redirected_at else { return false };
        let is_stale = match extra.link {
            Link::Unused => extra.sent_at.saturating_sub(redirected_at) >= SHORTEST_LIFE_MS,
            Link::Used => true,
            Link::Renewed => false,
        };
        is_stale
            && seen.status.is_some_and(|status| EXPIRED.contains(&status))
            && matches!(Verdict::of(seen, policy), Verdict::Denied(_) | Verdict::Final(_))
            && self.is_repeatable()
            && !self.is_errand()
            && job.at_first_url().is_some()
    }

    /// Notes what an attempt has done to its link. The job is the one that goes next.
    pub(super) fn note_link(&mut self, reason: Reason) {
        match (reason, self.extra().link) {
            (Reason::LinkExpired, _) => self.edit().link = Link::Renewed,
            (Reason::Redirect, Link::Renewed) => self.job.edit().rank = RENEWED_RANK,
            (Reason::Redirect, _) => self.edit().link = Link::Unused,
            (_, Link::Unused) => self.edit().link = Link::Used,
            _ => {}
        }
    }
}

impl Queue {
    /// How long a job whose link has just been refused waits before it asks for a new one. A host's turns may be further
    /// apart than its links last.
    pub(super) fn time_renewal(&self, index: u32, now: u64) -> u64 {
        let entry = &self.entries[index];
        let is_elsewhere = entry.job.started_over().is_none();
        let Some(host) = self.engine.host(entry.job.url(), entry.job.identity(), now).ok().filter(|_| is_elsewhere)
        else {
            return 0;
        };
        let turn_at = entry.extra().sent_at.saturating_add(host.per_second.map_or(0, |rate| whole(1000.0 / rate)));
        turn_at.saturating_sub(now).max(host.wait_ms).saturating_sub(LEAD_MS)
    }
}
