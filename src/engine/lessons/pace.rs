//! Feeds the two controllers, rate and concurrency, and tells when either moves.

use super::Reading;
use crate::{
    engine::attempt::Attempt,
    host::{Host, pacer::Sample},
    model::{Event, PaceReason},
    observe::verdict::Verdict,
};

pub(super) fn sample(attempt: &Attempt, reading: &Reading, host: &Host, is_late: bool) -> Sample {
    let calm_ms = host.concurrency.calm_ms();
    Sample {
        sent_at: reading.sent_at,
        serial: attempt.ticket.serial,
        member: host.group.as_ref().map(|_| attempt.job().host_hash as u32),
        is_paced: attempt.ticket.is_paced,
        is_late,
        latency: if calm_ms > 0.0 { calm_ms } else { (attempt.now - reading.sent_at).max(1.0) },
        load: attempt.ticket.load,
        weight: host.lease.as_ref().map_or(1.0, |lease| lease.unheard + 1.0),
    }
}

/// It changes the host's concurrency and, where a queue at the server explains its refusals, the identity's pacer.
pub(super) fn learn_concurrency(attempt: &Attempt, reading: &Reading, host: &mut Host) -> Option<PaceReason> {
    if reading.verdict != Verdict::Good || reading.hold.is_some() {
        return None;
    }
    let Attempt { ticket, seen, policy, change, now, .. } = *attempt;
    let first_byte = seen.first_byte_ms().unwrap_or(now - reading.sent_at);
    let is_strained = host.lane_mut(ticket.job.identity()).pacer.is_strained();
    let moved = host.concurrency.observe(first_byte, ticket.load, policy.pace.concurrency, is_strained, change);
    if moved == Some(PaceReason::Latency) {
        host.lane_mut(ticket.job.identity()).pacer.forgive(change);
    }
    moved
}

/// The event for a controller that has moved.
pub(super) fn news(attempt: &Attempt, host: &Host, reason: PaceReason) -> Event {
    let learned = host.lane(attempt.job().identity()).and_then(|lane| lane.pacer.per_second());
    let per_second = learned.into_iter().chain(attempt.policy.pace.per_second).reduce(f64::min);
    let concurrency = host.slots(attempt.policy);
    Event::PaceChanged { host: attempt.host(), identity: attempt.identity(), per_second, concurrency, reason }
}
