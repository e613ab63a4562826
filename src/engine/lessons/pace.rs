//! Feeds the two controllers, rate and concurrency, and tells when either moves.

use super::{Reading, blocks::Finding};
use crate::{
    engine::attempt::Attempt,
    host::{
        Host,
        pacer::{Pacer, Refusal, Sample},
    },
    model::{Event, Observation, PaceReason},
    observe::verdict::Verdict,
};

pub(super) fn sample(attempt: &Attempt, reading: &Reading, host: &Host, late: bool) -> Sample {
    let calm_ms = host.concurrency.calm_ms();
    Sample {
        sent_at: reading.sent_at,
        paced_at: attempt.ticket.paced_at,
        late,
        is_outage: !host.breaker.is_closed(),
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

pub(super) fn learn_rate(
    attempt: &Attempt,
    reading: &Reading,
    block: Finding,
    sample: Sample,
    pacer: &mut Pacer,
) -> Option<PaceReason> {
    match refusal(attempt.seen, reading.verdict, block) {
        Some(refusal) => pacer.refuse(refusal, sample, attempt.change),
        None if block == Finding::Stubborn => pacer.retract(attempt.change),
        None if reading.is_served() => pacer.accept(sample, attempt.change),
        None => None,
    }
}

/// The refusal that this outcome is, unless an advertised quota already explains it.
fn refusal(seen: &Observation, verdict: Verdict, block: Finding) -> Option<Refusal> {
    let timed = seen.server_wait().map(Refusal::Timed);
    match (verdict, block) {
        (Verdict::Blocked, Finding::Paused(length)) => Some(Refusal::Block(length)),
        _ if seen.quota_wait().is_some() => None,
        (Verdict::Throttled, _) => timed.or(Some(Refusal::Bare)),
        (Verdict::Failed(_), _) if seen.status == Some(503) => timed.or(Some(Refusal::Unavailable)),
        _ => None,
    }
}

/// The event for a controller that has moved.
pub(super) fn news(attempt: &Attempt, host: &Host, reason: PaceReason) -> Event {
    let learned = host.lane(attempt.job().identity()).and_then(|lane| lane.pacer.per_second());
    let per_second = learned.into_iter().chain(attempt.policy.pace.per_second).reduce(f64::min);
    let concurrency = host.slots(attempt.policy);
    Event::PaceChanged { host: attempt.host(), identity: attempt.identity(), per_second, concurrency, reason }
}
