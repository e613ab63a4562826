//! What one outcome teaches about its host. Each lesson is given only the piece of the host that it changes, and takes
//! nothing from a result that is late for that piece.

mod alibi;
mod blocks;
pub(super) mod canary;
mod fleet;
mod network;
pub(super) mod outage;
mod pace;
mod ratios;
pub(super) mod refusals;
mod server;

use super::{attempt::Attempt, network::Network, patience};
use crate::{
    host::{Host, watch::Watch},
    model::{Event, job::Memo},
    observe::verdict::Verdict,
};

/// What the outcome proves to be, in the light of what was known before.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub(super) verdict: Verdict,
    /// The page is held back under this number, until a canary has answered.
    pub(super) hold: Option<u32>,
    /// When the request went or, if it proves held pages to have been a block, when the first of those did.
    pub(super) sent_at: f64,
}

impl Reading {
    /// The host served the request, and there is no doubt of that.
    fn is_served(&self) -> bool {
        self.verdict.is_served() && self.hold.is_none()
    }
}

/// What the lessons have found, for the ruling on the job.
pub(super) struct Findings {
    pub(super) reading: Reading,
    /// Our own network is down, so the attempt costs nothing.
    pub(super) is_excused: bool,
    /// It was a probe of a long pause, and costs no attempt either.
    pub(super) is_spared: bool,
    /// The job is blocked while its neighbours are not.
    pub(super) is_stubborn: bool,
    /// The job's notes, with the episodes in which it has now been counted.
    pub(super) memo: Memo,
}

/// Gives each lesson in turn. `overall` watches the ratios of all hosts together.
pub(super) fn learn(
    attempt: &Attempt,
    host: &mut Host,
    network: &mut Network,
    overall: &mut Watch,
    events: &mut Vec<Event>,
) -> Findings {
    let failures = host.breaker.failures();
    if attempt.seen.status.is_some() {
        network.count_answer(host);
    }
    let (verdict, is_excused) = network::judge(attempt, network, host.answered, events);
    let findings = if is_excused || attempt.seen.excused.is_some() {
        withdraw_probes(attempt, host);
        let reading = Reading { verdict, hold: None, sent_at: attempt.ticket.sent_at };
        Findings { reading, is_excused, is_spared: false, is_stubborn: false, memo: *attempt.job().memo() }
    } else {
        let findings = teach_host(attempt, verdict, host, events);
        ratios::watch(attempt, findings.reading.verdict, &mut host.watch, overall, events);
        findings
    };
    if let Some(mut lease) = host.lease.take() {
        fleet::tally(attempt, &findings.reading, &mut lease, host, failures, events);
        host.lease = Some(lease);
    }
    findings
}

fn teach_host(attempt: &Attempt, verdict: Verdict, host: &mut Host, events: &mut Vec<Event>) -> Findings {
    let Attempt { ticket, seen, policy, now, .. } = *attempt;
    let (identity, mut memo) = (ticket.job.identity(), *ticket.job.memo());

    let lane = host.lane_mut(identity);
    let reading = canary::consult(attempt, verdict, &mut lane.canary, events);
    server::count_quota(attempt, &reading, &mut lane.quota);
    let is_late = !attempt.is_current(ticket.generations.pace, lane.pacer.generation);
    if let Some(wait) = server::wait(attempt, reading.verdict) {
        let apart = lane.quota.as_mut().zip(seen.quota).and_then(|(all, quota)| all.pause_apart(quota, &ticket.job));
        let pause = apart.unwrap_or(&mut lane.pause);
        let pause = if wait.is_for_everyone { &mut host.pause } else { pause };
        wait.heed(attempt, pause, events);
    }

    host.delivered |= reading.is_served() && !seen.partial;
    let patience = patience::of(host, host.lane(identity), policy);
    let is_current = attempt.is_current(ticket.generations.breaker, host.breaker.generation);
    let is_current =
        is_current && attempt.is_current(ticket.generations.block, host.lane_mut(identity).blocks.gate.generation);
    if is_current && !is_late && alibi::ask(attempt, reading.verdict, host, events) {
        let is_spared = alibi::spares(host.lane_mut(identity));
        return Findings { reading, is_excused: false, is_spared, is_stubborn: false, memo };
    }
    let lane = host.lane_mut(identity);
    let block = blocks::judge(attempt, &reading, &mut lane.blocks, &lane.pacer, &mut memo, patience, events);
    let is_slowed = is_late && (lane.pacer.per_second().is_some() || attempt.is_lapsed());
    outage::judge(attempt, reading.verdict, is_slowed, &mut host.breaker, &mut memo, patience, events);
    if policy.pace.learn && !attempt.is_lapsed() {
        let sample = pace::sample(attempt, &reading, host, is_late);
        let context = refusals::Context { sample, block, is_current };
        let moved = (is_current && !is_late).then(|| alibi::hear(attempt, &reading, host.lane_mut(identity)));
        events.extend(moved.flatten().map(|reason| pace::news(attempt, host, reason)));
        let moved = pace::learn_concurrency(attempt, &reading, host);
        events.extend(moved.map(|reason| pace::news(attempt, host, reason)));
        let moved = refusals::learn(attempt, &reading, context, host, &mut memo, events);
        events.extend(moved.map(|reason| pace::news(attempt, host, reason)));
    }
    if (policy.timeouts.learn || host.lane_mut(identity).pacer.was_silent) && reading.verdict.is_served() {
        host.timers.observe(seen.timings.as_ref(), now - reading.sent_at);
    }
    Findings { reading, is_excused: false, is_spared: false, is_stubborn: block == blocks::Finding::Stubborn, memo }
}

/// The attempt shows nothing of its host, so if it was a probe another may go.
fn withdraw_probes(attempt: &Attempt, host: &mut Host) {
    let generations = attempt.ticket.generations;
    if attempt.is_current(generations.breaker, host.breaker.generation) {
        host.breaker.withdraw_probe(attempt.change);
    }
    let gate = &mut host.lane_mut(attempt.job().identity()).blocks.gate;
    if attempt.is_current(generations.block, gate.generation) {
        gate.withdraw_probe(attempt.change);
    }
}
