//! Looks at the engine without changing it.

use super::{
    Engine,
    admit::{configured_timeouts, has_learned_timers},
    groups::is_group,
    obstacle::Obstacle,
};
use crate::{
    host::{Host, Lane, breaker::Gate},
    model::{
        BreakerState, Error, HostStatus, PausedHost, Reason, Stats, hash, location,
        time::{ms, whole},
    },
};

/// The time by the host's own records, which have not yet followed a clock that was set back.
fn time_of(host: &Host, now: f64) -> f64 {
    if super::is_set_back(host, now) { host.touched } else { now }
}

/// Why nothing may go and for how long.
fn pause(host: &Host, lane: Option<&Lane>, now: f64) -> Option<(Reason, u64)> {
    let now = time_of(host, now);
    let obstacle = Obstacle::find(host, lane, now)
        .filter(|obstacle| !matches!(obstacle.reason, Reason::Probing | Reason::Pace))?;
    Some((obstacle.reason, whole(obstacle.until - now)))
}

impl Engine {
    /// What is known of a host, given as a URL or by name, as requests with this identity meet it.
    pub fn host(&self, url: &str, identity: Option<&str>, now: u64) -> Result<HostStatus, Error> {
        let (name, now) = (location::named_host(url).ok_or(Error::InvalidUrl)?, ms(now));
        let id = self.hosts.find(&name, hash::text(&name));
        let host = &*self.view(&name).unwrap_or_default();
        let overdue = self.permits.overdue(now).filter(|&each| Some(each) == id).count();
        let (lane, policy) = (host.lane(identity), self.rules.get(self.rules.find(&name)));
        let learned = lane.and_then(|lane| lane.pacer.per_second()).filter(|_| policy.pace.learn);
        let (paused, full) = (pause(host, lane, now), configured_timeouts(policy));
        Ok(HostStatus {
            host: name,
            breaker: match host.breaker.gate(time_of(host, now)) {
                Gate::Closed => BreakerState::Closed,
                Gate::Open { .. } => BreakerState::Open,
                Gate::Ajar { .. } | Gate::Probing { .. } => BreakerState::HalfOpen,
            },
            failures: host.breaker.failures(),
            paused: paused.map(|(reason, _)| reason),
            wait_ms: paused.map_or(0, |(_, wait_ms)| wait_ms),
            in_flight: host.in_flight.saturating_sub(overdue as u32),
            concurrency: host.slots(policy),
            per_second: learned.into_iter().chain(policy.pace.per_second).reduce(f64::min),
            quota_remaining: lane.and_then(|lane| lane.quota.as_ref()).map(|quota| quota.remaining(time_of(host, now))),
            timeouts: if has_learned_timers(lane, policy) { host.timers.shorten(full, 0) } else { full },
            requests: whole(host.watch.requests),
            ratios: host.watch.ratios(),
        })
    }

    /// Totals for the whole run, and the hosts that are paused. It looks at every host.
    pub fn stats(&self, now: u64) -> Stats {
        let (now, mut paused, mut in_flight) = (ms(now), Vec::new(), 0);
        let entries = || self.hosts.iter().filter(|entry| !is_group(&entry.name));
        for entry in entries() {
            let view = entry.host.group.as_ref().and_then(|_| self.view(&entry.name));
            let host = view.as_deref().unwrap_or(&entry.host);
            in_flight += u64::from(entry.host.in_flight);
            let everyone = pause(host, None, now);
            for (identity, lane) in host.lanes() {
                let own = pause(host, Some(lane), now).filter(|own| identity.is_none() || Some(*own) != everyone);
                if let Some((reason, wait_ms)) = own {
                    paused.push(PausedHost {
                        host: entry.name.clone(),
                        identity: identity.map(str::to_owned),
                        reason,
                        wait_ms,
                    });
                }
            }
        }
        Stats {
            requests: self.totals.requests,
            retries: self.totals.retries,
            accepted: self.totals.accepted,
            in_flight: in_flight.saturating_sub(self.permits.overdue(now).count() as u64),
            hosts: entries().count() as u64,
            paused,
            network_down: self.network.is_down(now, ms(self.rules.base().patience_ms)),
            ratios: self.watch.ratios(),
            rescued: self.totals.rescued.clone(),
        }
    }
}
