//! What a queue asks about URLs that may be at fault themselves. It can drop a job, or change the order of a line, and so spare the host requests.

use super::{
    Engine,
    lessons::{canary::is_canary, refusals::has_good_url},
};
use crate::{
    host::{Lane, denials::Alibi},
    model::{Job, Reason, time::ms},
};

/// Steps of the golden ratio leave no stretch of a line untried for long.
const GOLDEN: f64 = 0.618;

impl Engine {
    fn lane_of(&self, job: &Job) -> Option<&Lane> {
        self.hosts[self.paced_as(self.hosts.find(job.host(), job.host_hash)?)].host.lane(job.identity())
    }

    /// Whether the job's 403s have proved to be its URL's own, since it got the last. If it is sent all the same, the
    /// next one ends it.
    pub(crate) fn is_forbidden(&self, job: &Job) -> bool {
        job.memo().denials > 0 && self.lane_of(job).is_some_and(|lane| lane.denials.convicts(job.memo()))
    }

    /// For a host whose refusals may be those of one stretch of its line: the share of the way down that line from
    /// which the next request should be taken.
    pub(crate) fn probe_place(&self, job: &Job) -> Option<f64> {
        let entry = &self.hosts[self.hosts.find(job.host(), job.host_hash)?];
        let (lane, policy) = (self.lane_of(job)?, self.rules.get(entry.rules));
        let probes = lane.pacer.stop.as_ref().map(|stop| stop.probes);
        let steps = if lane.blocks.cause == Some(Reason::Forbidden) && probes.is_some() {
            probes.filter(|_| lane.good_url().is_none())?
        } else {
            let has_reopened = entry.host.breaker.open_length().is_some_and(|it| it > ms(policy.breaker.open_ms));
            let is_stuck = (has_reopened || probes > Some(0)) && !has_good_url(lane);
            let is_due = is_stuck || lane.denials.alibi == Alibi::Asked;
            (is_due && policy.has_canary() && !is_canary(job)).then_some(lane.denials.unserved)?
        };
        Some(1.0 - (f64::from(steps) * GOLDEN).fract())
    }
}
