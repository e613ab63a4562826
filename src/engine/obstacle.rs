//! What stands between a job and its host for longer than a moment, and whether the job should sit it out.

use super::patience;
use crate::{
    host::{
        Host, Lane,
        breaker::Gate,
        pause::{self, Pause},
    },
    model::{Job, Reason, time::ms},
    policy::Policy,
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Obstacle {
    pub(crate) reason: Reason,
    pub(crate) until: f64,
    /// The time after `until` over which its waiters leave.
    pub(crate) spread: f64,
    /// When the outage or the block began. `None` for a wait that the server asked for.
    since: Option<f64>,
}

impl Obstacle {
    /// The one that ends last. A probe in flight counts only where there is nothing else, since it may end any moment.
    pub(crate) fn find(host: &Host, lane: Option<&Lane>, now: f64) -> Option<Self> {
        if host.is_clear(lane) {
            return None;
        }
        let asked =
            |pause: &Pause| Self { reason: pause.reason, until: pause.until, spread: pause.spread(), since: None };
        let gated = |gate: Gate, reason: Reason| match gate {
            Gate::Open { since, until, .. } => Some(Self { reason, until, spread: 0.0, since: Some(since) }),
            Gate::Probing { since, until } => {
                Some(Self { reason: Reason::Probing, until, spread: 0.0, since: Some(since) })
            }
            Gate::Closed | Gate::Ajar { .. } => None,
        };
        // Jobs that have sat out the server's own wait also sit out the probe that follows it.
        let is_asked = host.pause.as_ref().zip(host.breaker.open_until()).is_some_and(|(pause, at)| pause.until >= at);
        let outage = |each: Self| Self { since: each.since.filter(|_| !is_asked), ..each };
        let all = [
            pause::running(&host.pause, now).map(asked),
            lane.and_then(|lane| pause::running(&lane.pause, now)).map(asked),
            gated(host.breaker.gate(now), Reason::BreakerOpen).map(outage),
            lane.and_then(|lane| gated(lane.blocks.gate.gate(now), lane.blocks.cause.unwrap_or(Reason::Blocked))),
        ];
        let order = |obstacle: &Self| (obstacle.reason != Reason::Probing, obstacle.until);
        all.into_iter().flatten().reduce(|longest, each| if order(&each) > order(&longest) { each } else { longest })
    }

    /// The wait for a quota that holds only some of the lane's jobs, if this is one of them.
    pub(crate) fn of_quota(lane: &Lane, job: &Job, now: f64) -> Option<Self> {
        let pause = lane.quota.as_ref()?.pause_for(job, now)?;
        Some(Self { reason: pause.reason, until: pause.until, spread: pause.spread(), since: None })
    }

    /// Whether the job waits for it, or is dead-lettered with the time left.
    pub(crate) fn is_bearable(&self, host: &Host, job: &Job, policy: &Policy, now: f64) -> bool {
        let lane = host.lane(job.identity());
        let Some(since) = self.since else {
            let put_off_at = lane.and_then(|lane| lane.denials.put_off_at);
            let is_believed = put_off_at.is_none_or(|at| now - at < patience::ANNOUNCED_MS);
            return is_believed && self.until - now <= ms(policy.retry.max_server_wait_ms);
        };
        let deadline = patience::deadline(host, job, policy, since, now);
        self.verdict(host, lane) == Reason::Pace
            || if self.reason == Reason::Probing { now < deadline } else { self.until <= deadline }
    }

    /// The reason to give with a dead letter: the trouble itself, and not that a probe is looking into it.
    pub(crate) fn verdict(&self, host: &Host, lane: Option<&Lane>) -> Reason {
        match self.reason {
            Reason::Probing if host.breaker.is_closed() => {
                lane.and_then(|lane| lane.blocks.cause).unwrap_or(Reason::Blocked)
            }
            Reason::Probing => Reason::BreakerOpen,
            reason => reason,
        }
    }
}
