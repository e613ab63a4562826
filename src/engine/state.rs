//! State going out of an engine and coming into one.

use super::{CLOCK_SLACK_MS, Engine};
use crate::{
    HostState, Snapshot, hash,
    host::{Host, table::Entry},
    location,
    snapshot::VERSION,
    time::{Shift, ms},
};

pub(super) fn export(entry: &Entry, now: f64) -> HostState {
    let mut state = entry.host.portable();
    state.shift(if now < state.touched - CLOCK_SLACK_MS { -state.touched } else { -now });
    HostState { version: VERSION, host: entry.name.clone(), state }
}

pub(super) fn import(exported: &HostState, now: f64) -> Host {
    let mut host = exported.state.clone();
    host.repair();
    host.shift(now);
    host.touched = host.touched.min(now);
    host
}

impl Engine {
    /// The whole state, to store. Requests in flight are not part of it.
    pub fn snapshot(&self, now: u64) -> Snapshot {
        let mut network = self.network.clone();
        network.gate.disown();
        network.shift(-ms(now));
        let hosts = self.hosts.iter().map(|entry| export(entry, ms(now))).collect();
        Snapshot { version: VERSION, at: now, hosts, totals: self.totals.clone(), watch: self.watch.clone(), network }
    }

    /// Starts from a snapshot, in place of any state so far. Pauses and breakers hold; slots and probes are free.
    #[must_use]
    pub fn with_snapshot(self, snapshot: Snapshot) -> Self {
        let Snapshot { at, hosts, totals, watch, mut network, .. } = snapshot;
        network.gate.free_probe();
        network.shift(ms(at));
        let mut engine = Self { seed: self.seed, totals, watch, network, ..Self::with_rules(self.rules) };
        for state in &hosts {
            engine.restore_host(state, at);
        }
        engine
    }

    /// Takes in a host's state as it was saved at `at` by an engine that is gone.
    pub(crate) fn restore_host(&mut self, state: &HostState, at: u64) {
        let mut host = import(state, ms(at));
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
        self.take_in(&state.host, import(state, ms(now)), ms(now));
    }

    fn take_in(&mut self, name: &str, theirs: Host, now: f64) {
        let hash = hash::text(name);
        let id = self.hosts.find(name, hash).unwrap_or_else(|| {
            let id = self.find_or_add(name, hash, now);
            self.hosts[id].host.clone_from(&theirs);
            id
        });
        self.follow_clock(id, now);
        self.hosts[id].host.merge(&theirs);
    }
}
