//! State going out of an engine and coming into one. Outside it, times are relative to the moment of export.

use super::{CLOCK_SLACK_MS, Engine, is_set_back, network::Network};
use crate::{
    host::Host,
    model::{
        hash,
        time::{FOREVER_MS, Shift, ms},
    },
    policy::Policy,
};

/// Probes, quotas and slow rates may reach this far ahead, however short the longest pause is.
const DAY_MS: u64 = 86_400_000;

/// Makes stored times absolute. None ends up further ahead than a pause could, so damage cannot lock a host for ever.
/// Returns the earliest time at which they can all have been set.
fn anchor(state: &mut impl Shift, longest_pause_ms: u64, now: f64) -> f64 {
    let (furthest, mut latest) = (ms(longest_pause_ms.max(DAY_MS)), f64::MIN);
    state.each_instant(&mut |instant| {
        *instant = now + instant.min(furthest).max(-ms(FOREVER_MS));
        latest = latest.max(*instant);
    });
    latest - furthest
}

/// A copy of a host for another engine, with its times relative to `now`.
pub(crate) fn export(host: &Host, now: f64) -> Host {
    let mut copy = host.portable();
    copy.shift(if is_set_back(&copy, now) { -copy.touched } else { -now });
    copy
}

/// Puts a host that was exported at `now` on this engine's clock.
pub(crate) fn import(mut host: Host, policy: &Policy, now: f64) -> Host {
    host.repair();
    let earliest = anchor(&mut host, policy.pace.max_pause_ms, now);
    host.touched = host.touched.max(earliest).min(now);
    host
}

impl Engine {
    pub(crate) fn export_network(&self, now: f64) -> Network {
        let mut network = self.network.clone();
        network.follow_clock(now, CLOCK_SLACK_MS);
        network.shift(-now);
        network
    }

    /// Takes over the network as it was exported at `at` by an engine that is gone. Restore the hosts first: it has
    /// counted those that answered.
    pub(crate) fn restore_network(&mut self, mut network: Network, at: f64) {
        if !self.rules.base().watches_network() {
            network.forget_outage();
        }
        network.gate.free_probe();
        anchor(&mut network, 0, at);
        self.network = network;
    }

    /// Merges a host that was exported at `now`.
    pub(crate) fn take_in(&mut self, name: &str, exported: Host, now: f64) {
        let theirs = import(exported, self.rules.get(self.rules.find(name)), now);
        let hash = hash::text(name);
        let id = self.hosts.find(name, hash).unwrap_or_else(|| {
            let id = self.find_or_add(name, hash, now);
            self.hosts[id].host = Host { group: None, strangers: 0, ..theirs.clone() };
            self.network.answered = self.network.answered.saturating_add(u32::from(theirs.answered));
            id
        });
        self.follow_clock(id, now);
        if !self.take_in_shared(id, &theirs, now) {
            self.hosts[id].host.merge(&theirs);
        }
    }
}
