//! Whatever turns away a URL that should be good teaches the rate, and pauses the identity until a probe is served.

use super::{Reading, alibi, blocks::Finding, canary};
use crate::{
    engine::{attempt::Attempt, patience},
    host::{
        Host, Lane,
        breaker::Gate,
        pacer::{Kind, Reaction, Refusal, Sample},
    },
    model::{
        Event, Fault, Job, PaceReason, Phase, Reason,
        job::Memo,
        time::{ms, whole},
    },
    observe::verdict::Verdict,
};

/// A shorter pause than this is part of keeping the pace, and not worth an event.
const NEWSWORTHY_MS: f64 = 1000.0;
/// Plain 403s in a row that call for a canary, where the host is known to limit with them. Elsewhere it takes five.
const DENIALS_OF_A_LIMIT: u32 = 2;
/// One in this many refusals is checked, in case they have all been for bad URLs. More would waste a quota.
pub(super) const CHECK_EVERY: u32 = 8;

/// What the other lessons have made of the outcome.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub(super) sample: Sample,
    pub(super) block: Finding,
    /// It went after the identity's gate and the host's breaker last moved.
    pub(super) is_current: bool,
}

/// Whether the outcome is a plain 403 that is not taken at its word.
pub(in crate::engine) fn is_doubted(attempt: &Attempt, verdict: Verdict) -> bool {
    let policy = attempt.policy;
    let pauses = policy.block.as_ref().is_some_and(|block| block.pause_ms > 0);
    verdict == Verdict::Denied(Reason::Forbidden) && policy.has_canary() && pauses
}

/// Whether the host has a URL that could vouch for it, and has not yet failed to.
pub(in crate::engine) fn has_good_url(lane: &Lane) -> bool {
    lane.good_url().is_some() && lane.denials.unserved < CHECK_EVERY
}

/// How long a job that got a plain 403 stands back, so that another URL shows whether the host is serving. After its
/// last, that includes the time until a canary is due.
pub(in crate::engine) fn witness_ms(lane: &Lane, job: &Job) -> f64 {
    let requests = if lane.denials.accuses(job.memo()) { 2 * CHECK_EVERY } else { 2 };
    f64::from(requests) * lane.pacer.interval_ms()
}

/// Returns how the rate has moved.
pub(super) fn learn(
    attempt: &Attempt,
    reading: &Reading,
    context: Context,
    host: &mut Host,
    memo: &mut Memo,
    events: &mut Vec<Event>,
) -> Option<PaceReason> {
    let (identity, verdict) = (attempt.job().identity(), reading.verdict);
    if reading.is_served() {
        return serve(attempt, context.sample, host.lane_mut(identity), memo);
    }
    if context.block == Finding::Stubborn {
        return host.lane_mut(identity).pacer.retract(attempt.change);
    }
    let is_doubted = is_doubted(attempt, verdict);
    let may_refuse = is_doubted || matches!(verdict, Verdict::Blocked | Verdict::Throttled | Verdict::Failed(_));
    if may_refuse && attempt.policy.learns_patience() && attempt.seen.server_wait().is_some() {
        host.lane_mut(identity).denials.put_off_at.get_or_insert(attempt.now);
    }
    // An advertised quota explains a refusal, and says when it ends.
    if !may_refuse || (attempt.seen.quota_wait().is_some() && verdict != Verdict::Blocked) {
        return None;
    }

    let is_run = is_doubted && note_denial(attempt, context, host.lane_mut(identity), memo);
    let refusal = refusal(attempt, verdict, context, is_run, host);
    let lane = host.lane_mut(identity);
    // Of the requests that are out together, only the first to be refused lengthens a stop.
    let is_late =
        context.sample.is_late || (!context.is_current && (lane.pacer.stop.is_some() || verdict == Verdict::Blocked));
    lane.denials.unserved = lane.denials.unserved.saturating_add(u32::from(context.is_current && !is_late));
    let sample = Sample { is_late, ..context.sample };
    let Reaction { moved, mut gap_ms } =
        refusal.map(|refusal| lane.pacer.refuse(refusal, sample, attempt.change)).unwrap_or_default();
    if refusal.is_some() && lane.pacer.stop.is_some() {
        lane.denials.shut(attempt.now);
    }

    if context.is_current && canary::is_canary(attempt.job()) {
        lane.denials.canary_tries = lane.denials.canary_tries.saturating_sub(1);
    }
    let is_suspect = is_run && refusal.is_none();
    let may_ask = context.is_current && !alibi::applies_to(verdict);
    if may_ask && ask_canary(attempt, lane.denials.unserved, is_suspect, lane, events) && is_doubted {
        // It goes at once, to meet the host as this request did, and nothing else goes until it has answered.
        gap_ms = Some(0.0);
    }
    if let Some(gap_ms) = gap_ms {
        pause(attempt, verdict, gap_ms, host, events);
    }
    moved
}

fn serve(attempt: &Attempt, mut sample: Sample, lane: &mut Lane, memo: &Memo) -> Option<PaceReason> {
    let mut moved = None;
    // Its 403 was no matter of the URL, and so was a refusal.
    if lane.denials.against(memo) > 0 && lane.pacer.stop.is_none() {
        lane.denials.is_limit = true;
        lane.denials.shut(attempt.now);
        moved = lane.pacer.refuse(Refusal::BARE, Sample { is_late: false, ..sample }, attempt.change).moved;
        sample.is_late &= moved.is_none();
    }
    lane.denials.serve(sample.sent_at);
    let accepted = lane.pacer.accept(sample, attempt.change);
    moved.or(accepted)
}

/// Notes a plain 403 on its job. Returns whether there are now too many to go on as if each were its URL's own.
fn note_denial(attempt: &Attempt, context: Context, lane: &mut Lane, memo: &mut Memo) -> bool {
    let denials = &mut lane.denials;
    (memo.denials, memo.denied_at) = (denials.against(memo).saturating_add(1), Some(whole(context.sample.sent_at)));
    denials.is_limit |= canary::is_canary(attempt.job());
    let is_usual = denials.is_limit && denials.unserved + 1 >= DENIALS_OF_A_LIMIT;
    context.is_current && (lane.blocks.deny(attempt.job().first_url_hash()) || is_usual || lane.pacer.stop.is_some())
}

/// The refusal that the outcome is, if it may be the host's doing. `is_run` is for a plain 403.
fn refusal(attempt: &Attempt, verdict: Verdict, context: Context, is_run: bool, host: &Host) -> Option<Refusal> {
    let Attempt { ticket, seen, policy, now, .. } = *attempt;
    let lane = host.lane(ticket.job.identity())?;
    let (asked, is_canary) = (seen.server_wait(), canary::is_canary(&ticket.job));
    let longest_gap_ms = patience::longest_gap(host, Some(lane), policy);
    let refusal = Refusal { is_plain: is_canary || asked.is_some(), wait_ms: asked, longest_gap_ms, ..Refusal::BARE };
    match (verdict, context.block) {
        (Verdict::Blocked, Finding::Paused(length)) => {
            Some(Refusal { is_plain: true, wait_ms: Some(length.max(asked.unwrap_or(0.0))), ..refusal })
        }
        (Verdict::Blocked, _) => (!context.is_current).then_some(refusal),
        (Verdict::Failed(_), _) if host.is_down_alone(lane) => None,
        (Verdict::Failed(_), _) => {
            let open_ms = if let Gate::Open { until, .. } = host.breaker.gate(now) { Some(until - now) } else { None };
            let kind = failure(attempt, lane).or(is_canary.then_some(Kind::Failure))?;
            let longest_gap_ms = longest_gap_ms.min(ms(policy.breaker.max_open_ms));
            // A member's breaker, and the wait that it asks for when it fails, do not hold its group.
            Some(Refusal {
                kind,
                is_drop: kind == Kind::Silence && policy.learns_drops(),
                wait_ms: asked.or(open_ms).filter(|_| host.group.is_none()),
                longest_gap_ms,
                ..refusal
            })
        }
        (Verdict::Denied(_), _) => {
            let is_shut = lane.pacer.stop.is_some() && lane.blocks.cause == Some(Reason::Forbidden);
            (is_canary || is_shut || (is_run && !has_good_url(lane))).then_some(Refusal { is_plain: true, ..refusal })
        }
        _ => Some(refusal),
    }
}

/// The kind of a failure by which limiters refuse. A 500 is a bug, and a body that breaks off was let through. A timer
/// that we shortened may have met a slow page, and counts only on a host that is known to drop requests.
fn failure(attempt: &Attempt, lane: &Lane) -> Option<Kind> {
    let seen = attempt.seen;
    let had_begun = seen.status.is_some() || seen.phase == Some(Phase::Body);
    let is_believed = !attempt.ticket.hurried || lane.drops(attempt.policy);
    match seen.fault {
        None => (seen.status != Some(500)).then_some(Kind::Failure),
        Some(Fault::Timeout) => (!had_begun && is_believed).then_some(Kind::Silence),
        Some(Fault::ConnectFailed | Fault::TlsFailed | Fault::ConnectionLost | Fault::NetworkError) => {
            (!had_begun).then_some(Kind::Failure)
        }
        Some(_) => None,
    }
}

/// Asks for a URL that was good, if it is not clear whether the host or its URLs are to blame. Returns whether it has.
/// `unserved` counts this attempt.
pub(super) fn ask_canary(
    attempt: &Attempt,
    unserved: u32,
    is_suspect: bool,
    lane: &mut Lane,
    events: &mut Vec<Event>,
) -> bool {
    let job = attempt.job();
    // A job that has come round again, with nothing served in between, may be the last: the canary spares its attempts.
    let is_last = (job.rank() > 0 || job.attempts >= 2) && unserved >= 2 && lane.in_flight == 0;
    let is_due = unserved > 0 && unserved.is_multiple_of(CHECK_EVERY);
    let is_wanted = is_suspect || (attempt.seen.server_wait().is_none() && (is_last || is_due));
    let may_ask = is_wanted && attempt.policy.has_canary() && lane.denials.canary_tries == 0 && !canary::is_canary(job);
    let Some(wanted) = lane.good_url().filter(|_| may_ask).and_then(|url| canary::wanted(attempt, url)) else {
        return false;
    };
    events.push(wanted);
    lane.denials.canary_tries = if is_last { attempt.policy.retry.attempts } else { 1 };
    true
}

fn pause(attempt: &Attempt, verdict: Verdict, gap_ms: f64, host: &mut Host, events: &mut Vec<Event>) {
    let (policy, identity) = (attempt.policy, attempt.job().identity());
    // To a caller who is waiting, the gaps are part of the pace, and each request's own attempts bound them.
    let reason = if policy.is_unattended() { verdict.reason() } else { Reason::Pace };
    host.lane_mut(identity).blocks.cause = Some(reason);
    let patience = patience::of(host, host.lane(identity), policy);
    let gate = &mut host.lane_mut(identity).blocks.gate;
    gate.fail(false, attempt.now, patience);
    gate.trip(gap_ms, gap_ms, attempt.change);
    if reason != Reason::Pace && gap_ms >= NEWSWORTHY_MS {
        let (host, identity, wait_ms) = (attempt.host(), attempt.identity(), whole(gap_ms));
        events.push(Event::HostPaused { host, identity, reason, wait_ms });
    }
}
