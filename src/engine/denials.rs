//! What a queue asks about plain 403s. It can drop a job, or change the order of a line, and so spare the host requests.

use super::Engine;
use crate::{
    host::Lane,
    model::{Job, Reason},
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

    /// For a host that answers only 403, and has no good URL to vouch for it: the share of the way down its line from
    /// which the next probe should be taken.
    pub(crate) fn probe_place(&self, job: &Job) -> Option<f64> {
        let lane = self.lane_of(job).filter(|lane| lane.blocks.cause == Some(Reason::Forbidden))?;
        let stop = lane.pacer.stop.as_ref().filter(|_| lane.good_url().is_none())?;
        Some(1.0 - (f64::from(stop.probes) * GOLDEN).fract())
    }
}
