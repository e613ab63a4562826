//! One host's record, as the script in js/redis/record.ts keeps it.

use std::collections::BTreeMap;

use super::super::exchange::{Answer, LaneAnswer, Offer};
use crate::host::{
    Host,
    lease::{slots::Claim, turns::Tally},
};

#[derive(Default)]
pub(super) struct Store {
    claims: BTreeMap<usize, (f64, Claim)>,
    states: Vec<(f64, (f64, Host))>,
    revision: f64,
    failed: u32,
    tallies: BTreeMap<u32, Tally>,
    timelines: BTreeMap<u32, f64>,
    pub(super) exchanges: u32,
}

impl Store {
    pub(super) fn exchange(&mut self, worker: usize, offer: Offer, time: f64) -> Answer {
        self.exchanges += 1;
        self.claims.retain(|&each, (until, _)| each != worker && *until >= time);
        let others = self.claims.values().map(|&(_, claim)| claim).collect();
        self.claims.extend(offer.claim.map(|claim| (worker, (time + offer.lease_ms, claim))));

        let is_new = |(revision, _): &(f64, _)| *revision > offer.revision;
        let states = self.states.iter().filter(|each| is_new(each)).map(|(_, state)| state.clone()).collect();
        if let Some(state) = offer.state {
            self.states.retain(is_new);
            self.revision += 1.0;
            self.states.push((self.revision, state));
        }
        self.failed = offer.failed + if offer.has_succeeded { 0 } else { self.failed };
        let lanes = offer.lanes.iter().map(|lane| {
            let tally = self.tallies.entry(lane.lane).or_default();
            (tally.served, tally.refused) = (tally.served + lane.tally.served, tally.refused + lane.tally.refused);
            let end = self.timelines.entry(lane.timeline).or_default();
            let start = end.max(time);
            *end = start + lane.length_ms;
            LaneAnswer { total: *tally, start }
        });
        Answer { time, revision: self.revision, failed: self.failed, lanes: lanes.collect(), others, states }
    }
}
