//! An engine's state going into its stored forms, and coming out of them.

use super::{HostState, Snapshot, form::Form, version::Version};
use crate::{
    engine::{Engine, groups::is_group, state::export},
    model::{location, time::ms},
};

impl Engine {
    /// The whole state, to store. Requests in flight are not part of it.
    pub fn snapshot(&self, now: u64) -> Snapshot {
        Snapshot {
            version: Version::CURRENT,
            at: now,
            hosts: self.hosts.iter().filter_map(|entry| self.state_of(&entry.name, now)).collect(),
            totals: Form::of(&self.totals),
            watch: Form::of(&self.watch),
            network: Form::of(&self.export_network(ms(now))),
        }
    }

    /// Starts from a snapshot, in place of any state so far. Pauses and breakers hold; slots and probes are free.
    #[must_use]
    pub fn with_snapshot(self, snapshot: Snapshot) -> Self {
        let Snapshot { at, hosts, totals, watch, network, .. } = snapshot;
        let mut engine =
            Self { seed: self.seed, totals: totals.open(), watch: watch.open(), ..Self::with_rules(self.rules) };
        for state in &hosts {
            engine.restore_host(state, at);
        }
        engine.restore_network(network.open(), ms(at));
        engine
    }

    /// One host's state, given its name or a URL on it. `None` if nothing is known of it.
    pub fn export_host(&self, host: &str, now: u64) -> Option<HostState> {
        self.state_of(&location::named_host(host)?, now)
    }

    /// What a group knows is stored with each of its hosts.
    fn state_of(&self, name: &str, now: u64) -> Option<HostState> {
        let host = self.view(name).filter(|_| !is_group(name))?;
        Some(HostState::of(name, &export(&host, ms(now))))
    }

    /// Takes in another engine's view of a host, as of `now`: the longer pause, and the newer breaker, probe, quota
    /// and pace. Merging the same state again changes nothing.
    pub fn merge_host(&mut self, state: &HostState, now: u64) {
        self.take_in(state.host(), state.open(), ms(now));
    }

    /// Takes in a host's state as it was saved at `at` by an engine that is gone.
    pub(crate) fn restore_host(&mut self, state: &HostState, at: u64) {
        let mut host = state.open();
        host.free_probes();
        self.take_in(state.host(), host, ms(at));
    }
}
