//! What becomes of a job, once its host has learned from the attempt.

use super::{Engine, admit::polling_hint, obstacle::Obstacle, report::Turn};
use crate::{
    engine::backoff,
    host::{breaker::Gate, pause},
    model::{
        Action, Reason,
        time::{later, ms, whole},
    },
    observe::verdict::Verdict,
};

/// A blocked job comes back this long after the pause, so that another URL is the probe if there is one.
const STAND_BACK_MS: f64 = 50.0;

/// The part of a [`Decision`](crate::Decision) that the turn does not already hold.
pub(super) struct Ruling {
    pub(super) action: Action,
    pub(super) reason: Reason,
    pub(super) cause: Option<Reason>,
    pub(super) resend_after_ms: Option<u64>,
}

impl Turn<'_> {
    pub(super) fn decide(&mut self) -> Ruling {
        let cause = self.verdict.reason();
        self.charge();
        let mut resend_after_ms = None;
        let (action, reason) = match self.verdict {
            Verdict::Good => (Action::Accept, cause),
            Verdict::Redirect => self.follow(),
            Verdict::Final(_) | Verdict::Denied(_) | Verdict::Hopeless(_) => (Action::GiveUp, cause),
            Verdict::Absent(_) if !self.is_excused => (Action::DeadLetter { not_before: None }, cause),
            Verdict::Blocked | Verdict::Throttled | Verdict::Failed(_) | Verdict::Mishap(_) | Verdict::Absent(_) => {
                let ruling = self.retry();
                if self.ticket.job.is_idempotent() || self.seen.had_no_effect() {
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
        if matches!(action, Action::GiveUp | Action::DeadLetter { .. }) && !self.verdict.is_served() {
            self.abandon_holds();
        }
        let job = &mut self.ticket.job;
        // The page that a blocked request was sent to is a block page whenever it is asked for.
        if (self.hold.is_some() || (self.verdict == Verdict::Blocked && action != Action::GiveUp))
            && let Some(first) = job.started_over()
        {
            *job = first;
        }
        if action == Action::Accept && (!job.is_idempotent() || job.details().once) {
            job.edit().memo.answered = true;
        }
        if self.hold.is_some() {
            job.edit().rank = 1;
        }
        let cause = (cause != reason).then_some(cause);
        Ruling { action, reason, cause, resend_after_ms }
    }

    /// Counts the attempt, and gives back those that an outage of our own network cost before it was noticed.
    fn charge(&mut self) {
        let job = &mut self.ticket.job;
        let is_free = self.is_excused || self.verdict == Verdict::Redirect;
        job.attempts = job.attempts.saturating_add(u32::from(!is_free));
        if job.memo().cut_off_in.is_some_and(|streak| self.network.was_outage(streak)) {
            job.attempts = job.attempts.saturating_sub(job.memo().cut_off);
            (job.edit().memo.cut_off_in, job.edit().memo.cut_off) = (None, 0);
        }
        if self.base.watches_network() && !is_free && self.network.gate.is_closed() && self.seen.may_be_cut_off() {
            let (memo, streak) = (&mut job.edit().memo, Some(self.network.gate.streak));
            memo.cut_off = if memo.cut_off_in == streak { memo.cut_off.saturating_add(1) } else { 1 };
            memo.cut_off_in = streak;
        }
    }

    #[cold]
    fn follow(&mut self) -> (Action, Reason) {
        let (job, status) = (&self.ticket.job, self.seen.status.unwrap_or_default());
        let reason = match job.redirected(status, self.seen.location.as_deref().unwrap_or_default()) {
            Ok(mut next) if next.hops() <= self.policy.guard.max_redirects => {
                if next.hops() == 1 {
                    next.edit().memo.redirected_at = Some(whole(self.now));
                }
                self.ticket.job = next;
                return (Action::Follow, Reason::Redirect);
            }
            Ok(_) => Reason::TooManyRedirects,
            Err(_) if self.policy.guard.public_only => Reason::AddressRefused,
            Err(_) => Reason::BadRedirect,
        };
        self.ticket.job.attempts = self.ticket.job.attempts.saturating_add(1);
        (Action::GiveUp, reason)
    }

    #[cold]
    fn retry(&mut self) -> (Action, Reason) {
        let (cause, retry, now) = (self.verdict.reason(), &self.policy.retry, self.now);
        let memo = &mut self.ticket.job.edit().memo;
        if memo.cause.is_none() {
            (memo.cause, memo.failed_at) = (Some(cause), Some(whole(now)));
        }
        // An isolated fault is retried first, so that it does not hold up the end of a run. A job that the host
        // refused goes behind those that have been tried less, so that no one job pays for every probe.
        let is_limited = self.verdict == Verdict::Throttled
            && (!self.policy.pace.learn
                || self.seen.server_wait().is_some()
                || self.lane().pacer.per_second().is_some());
        let is_isolated = !is_limited && self.host.breaker.failures() < 3;
        let attempts = self.ticket.job.attempts;
        self.ticket.job.edit().rank = if is_isolated && attempts <= 2 { -1 } else { attempts.min(1000) as i32 };

        let job = &self.ticket.job;
        if job.details().once {
            return (Action::GiveUp, cause);
        }
        let is_listed = |status: u16| (status != 429 && status < 500) || retry.statuses.contains(&status);
        if self.verdict != Verdict::Blocked && self.seen.fault.is_none() && !self.seen.status.is_none_or(is_listed) {
            return (Action::GiveUp, cause);
        }
        if self.is_excused {
            let gate = self.network.gate(job.host_hash, now, ms(self.base.patience_ms));
            let wait = if let Gate::Open { until, .. } = gate { until - now } else { polling_hint(2000.0) };
            return (Action::Wait { wait_ms: whole(wait) }, Reason::NetworkDown);
        }

        let asked = self.seen.server_wait();
        let obstacle = Obstacle::find(self.host, self.host.lane(job.identity()), now);
        let not_before = later(asked.map(|wait| now + wait), obstacle.map(|each| each.until));
        let dead_letter = Action::DeadLetter { not_before: not_before.map(whole) };
        if self.is_stubborn {
            return (dead_letter, cause);
        }
        if asked.is_some_and(|wait| wait > ms(retry.max_server_wait_ms)) {
            return (dead_letter, Reason::ServerWait);
        }
        if job.attempts >= retry.attempts {
            return (dead_letter, Reason::AttemptsSpent);
        }
        if let Some(obstacle) = obstacle.filter(|obstacle| !obstacle.is_bearable(job, self.policy, now)) {
            return (dead_letter, obstacle.verdict(self.host));
        }

        let chance = Engine::chance(self.seed, job, job.attempts);
        let skipped = u32::from(retry.immediate && self.seen.is_broken_connection());
        let own = match (asked, job.attempts.checked_sub(1 + skipped)) {
            (Some(wait), _) => wait + pause::spread(wait) * chance,
            (None, Some(retries)) => backoff::delay(retry, retries, chance),
            (None, None) => 0.0,
        };
        let stand_back = if self.verdict == Verdict::Blocked { STAND_BACK_MS } else { 0.0 };
        let shared = obstacle.filter(|obstacle| obstacle.reason != Reason::Probing);
        // The pause for a bare 429 is a job's own backoff, which has its jitter already.
        let spread = |each: Obstacle| if each.reason == Reason::RateLimited { 0.0 } else { each.spread * chance };
        match whole(shared.map_or(own, |each| own.max(each.until - now + spread(each) + stand_back))) {
            0 => (Action::RetryNow, cause),
            wait_ms => (Action::Wait { wait_ms }, cause),
        }
    }
}
