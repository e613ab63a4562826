//! Everything known about one host. One 429 concerns every request to it, so this is where trouble is remembered.

pub(crate) mod blocks;
pub(crate) mod breaker;
pub(crate) mod budget;
pub(crate) mod canary;
pub(crate) mod change;
pub(crate) mod concurrency;
pub(crate) mod denials;
#[cfg_attr(not(feature = "wasm"), allow(dead_code, reason = "only the npm package has a store to share through"))]
pub(crate) mod lease;
pub(crate) mod pacer;
pub(crate) mod pause;
pub(crate) mod quota;
pub(crate) mod siblings;
pub(crate) mod table;
pub(crate) mod timers;
pub(crate) mod watch;

use self::{
    blocks::Blocks, breaker::Breaker, budget::Budget, canary::Canary, change::Seen, concurrency::Concurrency,
    denials::Denials, pacer::Pacer, pause::Pause, quota::Allowance, timers::Timers, watch::Watch,
};
use crate::{
    model::time::{instants, later},
    policy::Policy,
};

/// Past this many identities on one host, those at rest are forgotten.
const MOST_LANES: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Host {
    pub(crate) in_flight: u32,
    /// The last send or report.
    pub(crate) touched: f64,
    /// What `touched` was before the clock ran far back, until the next send or report.
    pub(crate) set_back_from: Option<f64>,
    /// It has answered at least once.
    pub(crate) answered: bool,
    /// It has served a request at least once.
    pub(crate) delivered: bool,
    /// The earliest next send under `pace.perSecond`.
    pub(crate) next_at: Option<f64>,
    /// A wait that a failing server asked for. It holds for every identity.
    pub(crate) pause: Option<Box<Pause>>,
    pub(crate) breaker: Breaker,
    pub(crate) budget: Budget,
    pub(crate) concurrency: Concurrency,
    pub(crate) timers: Timers,
    pub(crate) watch: Watch,
    /// For requests with no identity.
    pub(crate) lane: Lane,
    /// Sorted by name.
    pub(crate) identities: Vec<Named>,
    /// The group whose lanes stand in for its own.
    pub(crate) group: Option<String>,
    /// For a group of siblings: how many of them were refused before they had delivered.
    pub(crate) strangers: u32,
    pub(crate) seen: Seen,
    /// This worker's part in it, in a fleet.
    pub(crate) lease: Option<Box<crate::host::lease::Lease>>,
}
instants!(Host: touched, next_at, pause, breaker, budget, concurrency, lane, identities);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Named {
    pub(crate) identity: String,
    pub(crate) lane: Lane,
}
instants!(Named: lane);

/// What a host holds against one identity: its rate limits and its blocks.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Lane {
    pub(crate) in_flight: u32,
    pub(crate) pause: Option<Box<Pause>>,
    pub(crate) blocks: Blocks,
    pub(crate) quota: Option<Box<Allowance>>,
    pub(crate) pacer: Pacer,
    pub(crate) denials: Denials,
    pub(crate) canary: Option<Box<Canary>>,
}
instants!(Lane: pause, blocks, quota, pacer, denials, canary);

impl Lane {
    /// A URL that the host has served, and that may be asked for again.
    pub(crate) fn good_url(&self) -> Option<&str> {
        self.canary.as_ref()?.good_url()
    }

    /// Whether the host is known to limit by dropping requests, and the policy lets that shorten its timers.
    pub(crate) fn drops(&self, policy: &Policy) -> bool {
        policy.learns_drops() && self.pacer.drops()
    }

    /// Adds in what a sibling has been served.
    pub(crate) fn pool(&mut self, sibling: &Self, now: f64) {
        self.pacer.cycle.pool(&sibling.pacer.cycle, now);
        self.denials.served_at = later(self.denials.served_at, sibling.denials.served_at);
    }

    fn is_holding(&self, now: f64) -> bool {
        self.in_flight > 0
            || pause::running(&self.pause, now).is_some()
            || self.blocks.gate.is_holding(now)
            || self.quota.as_ref().is_some_and(|quota| quota.is_holding(now))
    }

    fn has_trouble(&self) -> bool {
        self.blocks.has_trouble() || self.pacer.per_second().is_some()
    }

    fn merge(&mut self, other: &Self, seen: &mut Seen, salt: u32) {
        pause::merge(&mut self.pause, &other.pause, seen, salt);
        if self.blocks.gate.merge(&other.blocks.gate, seen, salt ^ 1) {
            self.blocks.cause = other.blocks.cause;
        }
        self.pacer.merge(&other.pacer, seen, salt ^ 2);
        quota::merge(&mut self.quota, &other.quota, seen, salt ^ 3);
    }
}

impl Host {
    fn position(&self, identity: &str) -> Result<usize, usize> {
        self.identities.binary_search_by(|named| named.identity.as_str().cmp(identity))
    }

    pub(crate) fn lane(&self, identity: Option<&str>) -> Option<&Lane> {
        let Some(identity) = identity else { return Some(&self.lane) };
        self.position(identity).ok().map(|index| &self.identities[index].lane)
    }

    #[inline]
    pub(crate) fn lane_mut(&mut self, identity: Option<&str>) -> &mut Lane {
        match identity {
            None => &mut self.lane,
            Some(identity) => self.named_lane_mut(identity),
        }
    }

    #[inline(never)]
    fn named_lane_mut(&mut self, identity: &str) -> &mut Lane {
        if self.identities.len() >= MOST_LANES && self.position(identity).is_err() {
            let now = self.touched;
            self.identities.retain(|named| named.lane.is_holding(now) || named.lane.has_trouble());
            if self.identities.len() >= MOST_LANES {
                self.identities.retain(|named| named.lane.is_holding(now));
            }
        }
        let index = self.position(identity).unwrap_or_else(|index| {
            self.identities.insert(index, Named { identity: identity.to_owned(), lane: Lane::default() });
            index
        });
        &mut self.identities[index].lane
    }

    pub(crate) fn lanes(&self) -> impl Iterator<Item = (Option<&str>, &Lane)> {
        let named = self.identities.iter().map(|named| (Some(named.identity.as_str()), &named.lane));
        std::iter::once((None, &self.lane)).chain(named)
    }

    pub(crate) fn lanes_mut(&mut self) -> impl Iterator<Item = &mut Lane> {
        std::iter::once(&mut self.lane).chain(self.identities.iter_mut().map(|named| &mut named.lane))
    }

    /// It has no pause and no gate that is not closed, for this lane. Nearly every request finds it so.
    pub(crate) fn is_clear(&self, lane: Option<&Lane>) -> bool {
        let is_lane_clear = |lane: &Lane| lane.pause.is_none() && lane.blocks.gate.is_closed();
        self.pause.is_none() && self.breaker.is_closed() && lane.is_none_or(is_lane_clear)
    }

    /// Swaps what the hosts of a group share. Only a group that the user has set shares its slots and its fixed rate.
    pub(crate) fn trade(&mut self, other: &mut Self, is_set: bool) {
        std::mem::swap(&mut self.lane, &mut other.lane);
        std::mem::swap(&mut self.identities, &mut other.identities);
        std::mem::swap(&mut self.lease, &mut other.lease);
        if is_set {
            std::mem::swap(&mut self.in_flight, &mut other.in_flight);
            std::mem::swap(&mut self.next_at, &mut other.next_at);
            std::mem::swap(&mut self.concurrency, &mut other.concurrency);
        }
    }

    /// Whether failures or refusals have stopped it, so that a request to it is a probe.
    pub(crate) fn is_shut(&self, identity: Option<&str>) -> bool {
        !self.breaker.is_closed() || self.lane(identity).is_some_and(|lane| lane.pacer.stop.is_some())
    }

    /// Whether it is in a group that has been served since its own outage began.
    pub(crate) fn is_down_alone(&self, lane: &Lane) -> bool {
        self.group.is_some() && !self.breaker.is_closed() && lane.denials.served_at > self.breaker.since()
    }

    pub(crate) fn touch(&mut self, now: f64) {
        (self.touched, self.set_back_from) = (self.touched.max(now), None);
    }

    /// Frees the slot of an attempt that has ended.
    pub(crate) fn release(&mut self, identity: Option<&str>) {
        self.in_flight = self.in_flight.saturating_sub(1);
        let lane = self.lane_mut(identity);
        lane.in_flight = lane.in_flight.saturating_sub(1);
    }

    /// The most requests that may be in flight now.
    pub(crate) fn slots(&self, policy: &Policy) -> u32 {
        let learned = self.concurrency.limit().filter(|_| policy.pace.learn);
        learned.map_or(policy.pace.concurrency, |limit| limit.max(1).min(policy.pace.concurrency))
    }

    /// The most requests that the identity's advertised quota lets be in flight.
    pub(crate) fn quota_left(&self, identity: Option<&str>, now: f64) -> u32 {
        self.lane(identity).and_then(|lane| lane.quota.as_ref()).map_or(u32::MAX, |quota| quota.slots(now))
    }

    /// Forgetting it would let a request go that must not.
    fn is_holding(&self, now: f64) -> bool {
        self.in_flight > 0
            || self.next_at.is_some_and(|at| at > now)
            || pause::running(&self.pause, now).is_some()
            || self.breaker.is_holding(now)
            || self.lanes().any(|(_, lane)| lane.is_holding(now))
    }

    /// Forgetting it would lose a lesson.
    fn has_trouble(&self) -> bool {
        self.breaker.has_episode()
            || self.concurrency.limit().is_some()
            || self.lanes().any(|(_, lane)| lane.has_trouble())
    }

    /// Forgets the attempts of the engine that saved this state.
    pub(crate) fn free_probes(&mut self) {
        self.breaker.free_probe();
        for lane in self.lanes_mut() {
            lane.blocks.gate.free_probe();
        }
    }

    /// Takes in what another engine knows: the longer pause, and the newer breaker, rate, quota and concurrency.
    pub(crate) fn merge(&mut self, other: &Self) {
        let mut seen = std::mem::take(&mut self.seen);
        pause::merge(&mut self.pause, &other.pause, &mut seen, 4);
        self.breaker.merge(&other.breaker, &mut seen, 5);
        self.concurrency.merge(&other.concurrency, &mut seen, 6);
        for (identity, lane) in other.lanes() {
            self.lane_mut(identity).merge(lane, &mut seen, 0);
        }
        seen.trim(self.identities.len() + 1);
        self.seen = seen;
    }

    /// A copy without what only means something to this engine.
    pub(crate) fn portable(&self) -> Self {
        let mut copy = Self { in_flight: 0, set_back_from: None, seen: Seen::default(), lease: None, ..self.clone() };
        copy.breaker.disown();
        for lane in copy.lanes_mut() {
            lane.in_flight = 0;
            lane.blocks.gate.disown();
            lane.pacer.generation = 0;
            if let Some(canary) = &mut lane.canary {
                canary.disown();
            }
        }
        copy
    }

    /// Puts stored state back in the order that the engine relies on.
    pub(crate) fn repair(&mut self) {
        for Named { identity, lane } in std::mem::take(&mut self.identities) {
            *self.lane_mut(Some(&identity)) = lane;
        }
    }
}
