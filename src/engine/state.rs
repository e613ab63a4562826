//! State going out of an engine and coming into one.

use super::{CLOCK_SLACK_MS, Engine, is_set_back};
use crate::{
    format::{HostState, Snapshot, snapshot::VERSION},
    host::{Host, table::Entry},
    model::{
        hash, location,
        time::{FOREVER_MS, Shift, ms},
    },
    policy::Rules,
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

pub(crate) fn export(entry: &Entry, now: f64) -> HostState {
    let mut state = entry.host.portable();
    state.shift(if is_set_back(&state, now) { -state.touched } else { -now });
    HostState { version: VERSION, host: entry.name.clone(), state }
}

pub(crate) fn import(exported: &HostState, rules: &Rules, now: f64) -> Host {
    let mut host = exported.state.clone();
    host.repair();
    let earliest = anchor(&mut host, rules.get(rules.find(&exported.host)).pace.max_pause_ms, now);
    host.touched = host.touched.max(earliest).min(now);
    host
}

impl Engine {
    /// The whole state, to store. Requests in flight are not part of it.
    pub fn snapshot(&self, now: u64) -> Snapshot {
        let mut network = self.network.clone();
        network.disown();
        network.follow_clock(ms(now), CLOCK_SLACK_MS);
        network.shift(-ms(now));
        let hosts = self.hosts.iter().map(|entry| export(entry, ms(now))).collect();
        Snapshot { version: VERSION, at: now, hosts, totals: self.totals.clone(), watch: self.watch.clone(), network }
    }

    /// Starts from a snapshot, in place of any state so far. Pauses and breakers hold; slots and probes are free.
    #[must_use]
    pub fn with_snapshot(self, snapshot: Snapshot) -> Self {
        let Snapshot { at, hosts, totals, watch, mut network, .. } = snapshot;
        if !self.rules.base().watches_network() {
            network.forget_outage();
        }
        network.gate.free_probe();
        anchor(&mut network, 0, ms(at));
        let mut engine = Self { seed: self.seed, totals, watch, ..Self::with_rules(self.rules) };
        for state in &hosts {
            engine.restore_host(state, at);
        }
        Self { network, ..engine }
    }

    /// Takes in a host's state as it was saved at `at` by an engine that is gone.
    pub(crate) fn restore_host(&mut self, state: &HostState, at: u64) {
        let mut host = import(state, &self.rules, ms(at));
        host.free_probes();
        self.take_in(&state.host, host, ms(at));
    }

    /// One host's state, given its name or a URL on it. `None` if nothing is known of it.
    pub fn export_host(&self, host: &str, now: u64) -> Option<HostState> {
        let name = location::named_host(host)?;
        Some(export(&self.hosts[self.hosts.find(&name, hash::text(&name))?], ms(now)))
    }

    /// Takes in another engine's view of a host, as of `now`: the longer pause, and the newer breaker, probe, quota
    /// and pace. Merging the same state again changes nothing.
    pub fn merge_host(&mut self, state: &HostState, now: u64) {
        self.take_in(&state.host, import(state, &self.rules, ms(now)), ms(now));
    }

    fn take_in(&mut self, name: &str, theirs: Host, now: f64) {
        let hash = hash::text(name);
        let id = self.hosts.find(name, hash).unwrap_or_else(|| {
            let id = self.find_or_add(name, hash, now);
            self.hosts[id].host.clone_from(&theirs);
            self.network.answered = self.network.answered.saturating_add(u32::from(theirs.answered));
            id
        });
        self.follow_clock(id, now);
        self.hosts[id].host.merge(&theirs);
    }
}
