//! Tells URLs that always fail from a host that is shut. Left alone, such URLs would pass for a limit that ever tightens.
//!
//! A probe has the better chance, since the host has had a rest before it. So if it fails, and a *witness* is served
//! straight after it, the failures were the URLs' own. The witness is an untried URL from elsewhere in the host's line.
//! Only when there is none is it a canary, which a cache may serve although the host is down.

use super::{
    Reading,
    canary::is_canary,
    refusals::{CHECK_EVERY, ask_canary},
    withdraw_probes,
};
use crate::{
    engine::attempt::Attempt,
    host::{Host, Lane, denials::Alibi},
    model::{Event, PaceReason},
    observe::verdict::Verdict,
};

pub(super) fn applies_to(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Failed(_) | Verdict::Throttled)
}

/// Calls for a witness, if the attempt may have failed for its own sake. Returns whether it has. The host is then
/// judged by the witness, and not by this attempt.
pub(super) fn ask(attempt: &Attempt, verdict: Verdict, host: &mut Host, events: &mut Vec<Event>) -> bool {
    let (job, seen) = (attempt.job(), attempt.seen);
    let is_explained = seen.server_wait().is_some() || seen.quota_wait().is_some();
    if !applies_to(verdict) || is_explained || !attempt.policy.has_canary() || is_canary(job) {
        return false;
    }
    let (is_probe, lane) = (host.is_shut(job.identity()), host.lane_mut(job.identity()));
    let (alibi, unserved) = (lane.denials.alibi, lane.denials.unserved.saturating_add(1));
    // While only witnesses are served, each pause is in doubt from its first probe.
    let is_suspect = is_probe && alibi == Alibi::Given;
    // A job of a higher rank, or in its second pass, goes only when no URL is untried.
    let is_tried = job.rank() > 0 || job.patient_from(attempt.now).is_some();
    // A witness that cannot go again would be a page lost.
    let can_spare = job.is_idempotent() && attempt.policy.retry.attempts > 1;
    let is_called = match alibi {
        Alibi::Asked => false,
        _ if is_tried || !can_spare => ask_canary(attempt, unserved, is_suspect, lane, events),
        _ => is_suspect || (is_probe && unserved.is_multiple_of(CHECK_EVERY)),
    };
    if is_called {
        (lane.denials.alibi, lane.pacer.next_at) = (Alibi::Asked, None);
        withdraw_probes(attempt, host);
    }
    is_called
}

/// Whether a job that has just called for a witness keeps its attempt. After so many refusals in a row, the host is at fault.
pub(super) fn spares(lane: &Lane) -> bool {
    lane.denials.unserved >= CHECK_EVERY && lane.denials.canary_tries > 0
}

/// Takes in an outcome that is not late. Returns how the rate has moved.
pub(super) fn hear(attempt: &Attempt, reading: &Reading, lane: &mut Lane) -> Option<PaceReason> {
    let (is_witness, is_served) = (lane.denials.alibi == Alibi::Asked, reading.is_served());
    if is_witness || is_served {
        lane.denials.alibi = if is_witness && is_served { Alibi::Given } else { Alibi::None };
    }
    if is_witness && is_served { lane.pacer.acquit(attempt.change) } else { None }
}
