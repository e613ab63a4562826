//! Notices when the fault is on our side, so that a dropped Wi-Fi link does not dead-letter a whole crawl.

use crate::{
    host::{
        Host,
        breaker::{Breaker, Gate},
        change::Change,
    },
    model::time::{Shift, instants},
};

/// Fewer hosts than this prove nothing; this many prove it however many there are.
const FEWEST: u32 = 3;
const ENOUGH: u32 = 10;
/// Probes go this soon at first, and then no further apart than this.
const PROBE_MS: [f64; 2] = [1000.0, 15_000.0];
/// The host that failed last probes this much later than the others, since it may be down itself.
const STAND_BACK_MS: f64 = 250.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Network {
    pub(crate) gate: Breaker,
    /// How many hosts have ever answered.
    pub(crate) answered: u32,
    /// Those of them, hashed, that have been out of reach since anybody last answered.
    pub(crate) lost: Vec<u32>,
    /// The last streak that proved to be our own outage.
    pub(crate) outage: Option<u32>,
    /// The host, hashed, whose failure last opened the gate.
    pub(crate) failed_last: u64,
}
instants!(Network: gate);

impl Network {
    /// Whether all work is held. Past the patience it is not, and each host is judged by itself again.
    pub(crate) fn is_down(&self, now: f64, patience: f64) -> bool {
        !self.gate.is_closed() && self.gate.since().is_some_and(|since| now < since + patience)
    }

    /// Counts a host among those that have answered, the first time that it does.
    pub(crate) fn count_answer(&mut self, host: &mut Host) {
        if !std::mem::replace(&mut host.answered, true) {
            self.answered = self.answered.saturating_add(1);
        }
    }

    /// What the gate says to a request for this host.
    pub(crate) fn gate(&self, host_hash: u64, now: f64, patience: f64) -> Gate {
        if !self.is_down(now, patience) {
            return Gate::Closed;
        }
        let delay = if host_hash == self.failed_last { STAND_BACK_MS } else { 0.0 };
        match self.gate.gate(now - delay) {
            Gate::Open { since, until, length } => Gate::Open { since, until: until + delay, length: length + delay },
            _ => self.gate.gate(now),
        }
    }

    /// If the clock has been set back by more than `slack`, moves the outage with it.
    pub(crate) fn follow_clock(&mut self, now: f64, slack: f64) {
        if let Some(at) = self.gate.changed_at().filter(|at| now < at - slack) {
            self.shift(now - at);
        }
    }

    /// For an engine that does not watch the network, and so would never see the outage end.
    pub(crate) fn forget_outage(&mut self) {
        *self = Self { answered: self.answered, ..Self::default() };
    }

    pub(crate) fn was_outage(&self, streak: u32) -> bool {
        self.outage == Some(streak)
    }

    /// Notes that a host which answered before is out of reach. Returns whether that shows the network is down.
    pub(crate) fn lose(&mut self, host_hash: u64, patience: f64, change: Change) -> bool {
        if !self.gate.is_closed() {
            return false;
        }
        if !self.lost.contains(&(host_hash as u32)) {
            self.lost.push(host_hash as u32);
        }
        self.gate.fail(true, change.at, patience);
        let is_down =
            self.lost.len() as u32 >= (self.answered / 5 * 4 + self.answered % 5 * 4 / 5).clamp(FEWEST, ENOUGH);
        if is_down {
            self.outage = Some(self.gate.streak);
            self.reopen(host_hash, change);
        }
        is_down
    }

    pub(crate) fn reopen(&mut self, host_hash: u64, change: Change) {
        self.failed_last = host_hash;
        self.gate.trip(PROBE_MS[0], PROBE_MS[1], change);
    }

    /// Notes an answer from any host. Returns whether the network had been down.
    pub(crate) fn hear(&mut self, change: Change) -> bool {
        self.lost.clear();
        self.gate.succeed(change)
    }
}
