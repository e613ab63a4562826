//! Tells URLs that always fail from a host that is shut. Left alone, such URLs would pass for a limit that ever tightens.
//!
//! A probe has the better chance, since the host has had a rest before it. So if it fails, and a URL that was good is
//! served straight after it, the failures were the URLs' own.

use super::{Reading, canary::is_canary, refusals, withdraw_probes};
use crate::{
    engine::attempt::Attempt,
    host::{Host, Lane, denials::Alibi},
    model::{Event, PaceReason},
    observe::verdict::Verdict,
};

/// Whether a canary for this verdict goes at once, and acquits the host if it is served.
pub(super) fn applies_to(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Failed(_) | Verdict::Throttled)
}

/// Asks for a canary, if the attempt may have failed for its own sake. Returns whether it has. The host is then judged
/// by the canary, and not by this attempt.
pub(super) fn ask(attempt: &Attempt, verdict: Verdict, host: &mut Host, events: &mut Vec<Event>) -> bool {
    let (job, seen) = (attempt.job(), attempt.seen);
    if !applies_to(verdict) || seen.server_wait().is_some() || seen.quota_wait().is_some() {
        return false;
    }
    let (is_probe, lane) = (host.is_shut(job.identity()), host.lane_mut(job.identity()));
    // While only canaries are served, each pause is in doubt from its first probe.
    let is_suspect = is_probe && lane.denials.alibi == Alibi::Given;
    if !refusals::ask_canary(attempt, lane.denials.unserved.saturating_add(1), is_suspect, lane, events) {
        return false;
    }
    (lane.denials.alibi, lane.pacer.next_at) = (Alibi::Asked, None);
    withdraw_probes(attempt, host);
    true
}

/// Takes in an outcome that is not late. Returns how the rate has moved.
pub(super) fn hear(attempt: &Attempt, reading: &Reading, lane: &mut Lane) -> Option<PaceReason> {
    let (was_asked, is_served) = (lane.denials.alibi == Alibi::Asked, reading.is_served());
    let is_given = was_asked && is_served && is_canary(attempt.job());
    if was_asked || is_served {
        lane.denials.alibi = if is_given { Alibi::Given } else { Alibi::None };
    }
    if is_given { lane.pacer.acquit(attempt.change) } else { None }
}
