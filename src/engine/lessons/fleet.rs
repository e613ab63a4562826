//! Counts an outcome for the other workers of a fleet.

use super::Reading;
use crate::{
    engine::attempt::Attempt,
    host::{Host, lease::Lease, pacer::Kind},
    model::Event,
    observe::verdict::Verdict,
};

/// `host` has learned from the outcome, and `events` tell of that. `failures` is its breaker's count before.
pub(super) fn tally(
    attempt: &Attempt,
    reading: &Reading,
    lease: &mut Lease,
    host: &Host,
    failures: u32,
    events: &[Event],
) {
    let Attempt { ticket, seen, policy, now, .. } = *attempt;
    let identity = ticket.job.identity();
    lease.slots.need_until(now);
    match host.lane(identity).map(|lane| &lane.pacer) {
        Some(pacer) if pacer.generation != ticket.generations.pace => {}
        Some(pacer) if reading.is_served() => {
            lease.track(identity).untold.served += 1.0;
            lease.is_urgent |= pacer.is_fresh() && lease.slots.senders() > 1;
        }
        Some(pacer) if reading.verdict == Verdict::Throttled && pacer.tolerates(Kind::Limit) => {
            lease.track(identity).untold.refused += 1.0;
            lease.is_urgent = true;
        }
        _ => {}
    }
    if host.breaker.failures() > failures {
        (lease.failed, lease.is_urgent) = (lease.failed + 1, true);
    } else if host.breaker.failures() == 0 && seen.status.is_some() {
        (lease.failed, lease.has_succeeded) = (0, true);
        lease.is_urgent |= failures > 0;
    }
    let is_paced = events.iter().any(|event| matches!(event, Event::PaceChanged { .. }));
    lease.has_news |= is_paced || seen.quota.is_some();
    // Near the end of a quota a slot is good for one request, and goes back with word of what is left.
    if host.quota_left(identity, now) / 2 <= host.slots(policy) {
        lease.slots.keep_only(host.in_flight);
        lease.is_urgent = true;
    }
}
