//! Probes: the one request that finds out whether a pause of our own choosing can end.

use super::Engine;
use crate::{
    host::pause,
    model::{Job, hash, time::ms},
};

impl Engine {
    /// Whether the job, which has just been admitted, goes to a host that is still taken to be down or blocking.
    pub(crate) fn is_probe(&self, job: &Job, now: u64) -> bool {
        let is_shut = |id| {
            let lane = self.hosts[self.paced_as(id)].host.lane(job.identity());
            !self.hosts[id].host.breaker.is_closed() || lane.is_some_and(|lane| !lane.blocks.gate.is_closed())
        };
        self.hosts.find(job.host(), job.host_hash).is_some_and(is_shut)
            || self.network.is_down(ms(now), ms(self.rules.base().patience_ms))
    }

    /// Makes a host's probes due now. Returns when the last of them would have been, or `None`, with nothing changed,
    /// while the server's own wait runs.
    pub(crate) fn bring_probes_forward(&mut self, name: &str, now: u64) -> Option<u64> {
        let Some(id) = self.hosts.find(name, hash::text(name)) else { return Some(now) };
        let (seed, now) = (self.seed(), ms(now));
        self.follow_clock(id, now);
        let paced = self.group_of(id, now).unwrap_or(id);
        let (host, shared) = (&self.hosts[id].host, &self.hosts[paced].host);
        let is_asked = |pause| pause::running(pause, now).is_some();
        if is_asked(&host.pause) || shared.lanes().any(|(_, lane)| is_asked(&lane.pause)) {
            return None;
        }
        let change = Self::change(seed, 0, hash::text(name), now);
        let outage = self.hosts[id].host.breaker.cut_short(change);
        let lanes = self.hosts[paced].host.lanes_mut();
        let blocks = lanes.map(|lane| {
            let until = lane.blocks.gate.cut_short(change);
            // The slow pace that the block has taught is for the requests after the probe.
            lane.pacer.next_at.take_if(|_| until > now);
            until
        });
        Some(blocks.fold(outage, f64::max) as u64)
    }
}
