//! What becomes of a job, once its host has learned from the attempt. Nothing but the job is changed here.

use super::{
    Engine,
    admit::polling_hint,
    attempt::Attempt,
    backoff,
    lessons::{Findings, canary::is_canary, refusals},
    network::Network,
    obstacle::Obstacle,
    patience,
};
use crate::{
    host::{Host, breaker::Gate, pause},
    model::{
        Action, Job, Reason,
        time::{later, ms, whole},
    },
    observe::verdict::Verdict,
};

/// A blocked job comes back this long after the pause, so that another URL is the probe if there is one.
const STAND_BACK_MS: f64 = 50.0;

/// All that a ruling is made from.
pub(super) struct Case<'a> {
    pub(super) attempt: &'a Attempt<'a>,
    pub(super) findings: &'a Findings,
    pub(super) host: &'a Host,
    pub(super) network: &'a Network,
}

/// The part of a [`Decision`](crate::Decision) that concerns the job.
pub(super) struct Ruling {
    pub(super) action: Action,
    pub(super) reason: Reason,
    pub(super) cause: Option<Reason>,
    pub(super) resend_after_ms: Option<u64>,
    pub(super) job: Job,
}

impl Case<'_> {
    pub(super) fn rule(&self) -> Ruling {
        let Findings { reading, is_excused, memo, .. } = self.findings;
        let (verdict, cause) = (reading.verdict, reading.verdict.reason());
        let mut job = self.attempt.job().clone();
        if job.memo() != memo {
            job.edit().memo = *memo;
        }
        self.charge(&mut job);
        let mut resend_after_ms = None;
        let (action, reason) = match verdict {
            Verdict::Good => (Action::Accept, cause),
            Verdict::Redirect => follow(self.attempt, &mut job),
            Verdict::Denied(_) if self.may_be_refusal(&job) => {
                self.note_failure(&mut job);
                self.retry(&job)
            }
            Verdict::Final(_) | Verdict::Denied(_) | Verdict::Hopeless(_) => (Action::GiveUp, cause),
            Verdict::Absent(_) if !is_excused => (Action::DeadLetter { not_before: None }, cause),
            Verdict::Blocked | Verdict::Throttled | Verdict::Failed(_) | Verdict::Mishap(_) | Verdict::Absent(_) => {
                self.note_failure(&mut job);
                let ruling = self.retry(&job);
                if job.is_idempotent() || self.attempt.seen.had_no_effect() {
                    ruling
                } else {
                    resend_after_ms = match ruling.0 {
                        Action::RetryNow => Some(0),
                        Action::Wait { wait_ms } => Some(wait_ms),
                        _ => None,
                    };
                    (Action::GiveUp, Reason::OutcomeUnknown)
                }
            }
        };
        // The page that a blocked request was sent to is a block page whenever it is asked for.
        if (reading.hold.is_some() || (verdict == Verdict::Blocked && action != Action::GiveUp))
            && let Some(first) = job.started_over()
        {
            job = first;
        }
        if action == Action::Accept && (!job.is_idempotent() || job.details().once) {
            job.edit().memo.answered = true;
        }
        // It is told when to come back, so from then on it has its patience and its attempts anew.
        if let Action::DeadLetter { not_before: Some(at) } = action {
            job.edit().patient_from = Some(at);
        }
        if reading.hold.is_some() {
            job.edit().rank = 1;
        }
        Ruling { action, reason, cause: (cause != reason).then_some(cause), resend_after_ms, job }
    }

    /// Whether a plain 403 is worth another try, because it may be the host's way of saying "too fast".
    fn may_be_refusal(&self, job: &Job) -> bool {
        let is_repeatable = job.is_idempotent() && !job.details().once;
        let Some(lane) = self.host.lane(job.identity()).filter(|_| is_repeatable) else { return false };
        let (denials, memo) = (&lane.denials, job.memo());
        // With no attempt left, or no URL that could vouch for the host, the job's own 403s have to decide.
        let is_settled = if job.attempts >= self.attempt.policy.retry.attempts {
            denials.against(memo) == job.attempts || denials.accuses(memo)
        } else {
            denials.convicts(self.attempt.job().memo()) || (denials.served_at.is_none() && denials.accuses(memo))
        };
        refusals::is_doubted(self.attempt, self.findings.reading.verdict) && !is_settled
    }

    /// Counts the attempt, and gives back those that an outage of our own network cost before it was noticed.
    fn charge(&self, job: &mut Job) {
        let (Attempt { seen, base, .. }, network) = (self.attempt, self.network);
        let is_free =
            self.findings.is_excused || self.findings.is_spared || self.findings.reading.verdict == Verdict::Redirect;
        job.attempts = job.attempts.saturating_add(u32::from(!is_free));
        if job.memo().cut_off_in.is_some_and(|streak| network.was_outage(streak)) {
            job.attempts = job.attempts.saturating_sub(job.memo().cut_off);
            (job.edit().memo.cut_off_in, job.edit().memo.cut_off) = (None, 0);
        }
        if base.watches_network() && !is_free && network.gate.is_closed() && seen.may_be_cut_off() {
            let (memo, streak) = (&mut job.edit().memo, Some(network.gate.streak));
            memo.cut_off = if memo.cut_off_in == streak { memo.cut_off.saturating_add(1) } else { 1 };
            memo.cut_off_in = streak;
        }
    }

    /// Notes what went wrong first, and gives the job its place in its host's line.
    fn note_failure(&self, job: &mut Job) {
        let (Attempt { seen, policy, now, .. }, verdict) = (*self.attempt, self.findings.reading.verdict);
        let memo = &mut job.edit().memo;
        if memo.cause.is_none() {
            (memo.cause, memo.failed_at) = (Some(verdict.reason()), Some(whole(now)));
        }
        // An isolated fault is retried first, so that it does not hold up the end of a run. A job that the host
        // refused goes behind those that have been tried less, so that no one job pays for every probe.
        let lane = self.host.lane(job.identity()).filter(|lane| lane.pacer.stop.is_some());
        let is_limited = lane.is_some_and(|lane| lane.blocks.cause.is_some())
            || verdict == Verdict::Throttled && (!policy.pace.learn || seen.server_wait().is_some() || lane.is_some());
        let is_isolated = !is_limited && self.host.breaker.failures() < 3;
        if policy.has_canary() && is_canary(job) {
            return;
        }
        job.edit().rank = if is_isolated && job.attempts <= 2 { -1 } else { job.attempts.min(1000) as i32 };
    }

    fn retry(&self, job: &Job) -> (Action, Reason) {
        let Attempt { seen, policy, base, seed, now, .. } = *self.attempt;
        let verdict = self.findings.reading.verdict;
        let (cause, retry) = (verdict.reason(), &policy.retry);
        if job.details().once {
            return (Action::GiveUp, cause);
        }
        if verdict != Verdict::Blocked && seen.fault.is_none() && !seen.is_retried(policy) {
            return (Action::GiveUp, cause);
        }
        if self.findings.is_excused {
            let gate = self.network.gate(job.host_hash, now, ms(base.patience_ms));
            let wait = if let Gate::Open { until, .. } = gate { until - now } else { polling_hint(2000.0) };
            return (Action::Wait { wait_ms: whole(wait) }, Reason::NetworkDown);
        }

        let asked = seen.server_wait();
        let lane = self.host.lane(job.identity());
        let obstacle = Obstacle::find(self.host, lane, now);
        let not_before = later(asked.map(|wait| now + wait), obstacle.map(|each| each.until));
        let dead_letter = Action::DeadLetter { not_before: not_before.map(whole) };
        if self.findings.is_stubborn {
            return (dead_letter, cause);
        }
        if asked.is_some_and(|wait| wait > ms(retry.max_server_wait_ms)) {
            return (dead_letter, Reason::ServerWait);
        }
        if job.attempts >= retry.attempts {
            return (dead_letter, Reason::AttemptsSpent);
        }
        if let Some(obstacle) = obstacle.filter(|obstacle| !obstacle.is_bearable(self.host, job, policy, now)) {
            return (dead_letter, obstacle.verdict(self.host, lane));
        }
        // A host with too few URLs to open its breaker gets no more time than one with many.
        let failing_since = self.host.breaker.since().filter(|_| policy.learns_patience() && asked.is_none());
        if failing_since.is_some_and(|since| now >= patience::deadline(self.host, job, policy, since, now)) {
            return (dead_letter, cause);
        }
        if let Some(lane) = lane.filter(|lane| {
            policy.has_canary()
                && is_canary(job)
                && !lane.canary.as_ref().is_some_and(|canary| canary.is_answer(job, now))
        }) {
            if lane.denials.canary_tries == 0 {
                return (dead_letter, cause);
            } else if asked.is_none() && obstacle.is_some() {
                return (Action::RetryNow, cause);
            }
        }

        let chance = Engine::chance(seed, job, job.attempts);
        let skipped = u32::from(retry.immediate && seen.is_broken_connection());
        let own = match (asked, job.attempts.checked_sub(1 + skipped)) {
            (Some(wait), _) => wait + pause::spread(wait) * chance,
            (None, Some(retries)) => backoff::delay(retry, retries, chance),
            (None, None) => 0.0,
        };
        let own = own
            + lane
                .filter(|_| matches!(verdict, Verdict::Denied(_)))
                .map_or(0.0, |lane| refusals::witness_ms(lane, job));
        let stand_back = if verdict == Verdict::Blocked { STAND_BACK_MS } else { 0.0 };
        let shared = obstacle.filter(|obstacle| obstacle.reason != Reason::Probing);
        // The pause for a bare 429 is a job's own backoff, which has its jitter already.
        let spread = |each: Obstacle| if each.reason == Reason::RateLimited { 0.0 } else { each.spread * chance };
        match whole(shared.map_or(own, |each| own.max(each.until - now + spread(each) + stand_back))) {
            0 => (Action::RetryNow, cause),
            wait_ms => (Action::Wait { wait_ms }, cause),
        }
    }
}

/// Makes the job its next hop, or charges it for a redirect that cannot be followed.
fn follow(attempt: &Attempt, job: &mut Job) -> (Action, Reason) {
    let Attempt { seen, policy, now, .. } = *attempt;
    let reason = match job.redirected(seen.status.unwrap_or_default(), seen.location.as_deref().unwrap_or_default()) {
        Ok(mut next) if next.hops() <= policy.guard.max_redirects => {
            if next.hops() == 1 {
                next.edit().memo.redirected_at = Some(whole(now));
            }
            *job = next;
            return (Action::Follow, Reason::Redirect);
        }
        Ok(_) => Reason::TooManyRedirects,
        Err(_) if policy.guard.public_only => Reason::AddressRefused,
        Err(_) => Reason::BadRedirect,
    };
    job.attempts = job.attempts.saturating_add(1);
    (Action::GiveUp, reason)
}
