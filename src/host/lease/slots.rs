//! Divides a host's slots. A worker keeps what it uses, down to an equal share when others are short, and where there
//! are more workers than slots they take it in turns.

use serde::{Deserialize, Serialize};

/// How long a worker keeps a slot for which others have none.
const SLICE_MS: f64 = 1000.0;
/// How often the worker that has waited longest looks for a slot. Those behind it look less often.
const POLL_MS: f64 = 100.0;
/// How long an unused slot is kept: briefly if somebody is short of one.
const IDLE_MS: f64 = 250.0;
const IDLE_CONTENDED_MS: f64 = 20.0;

/// What there is to divide.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    pub(crate) slots: u32,
    /// The most workers that may hold slots.
    pub(crate) senders: u32,
}

impl Limit {
    /// Where a rate is what holds the fleet back, a slot that lies idle for a moment costs nothing: the other senders
    /// take its turns. So slots change hands at leisure, which saves trips to the store.
    fn leisure(self) -> f64 {
        if self.senders < self.slots { 2.5 } else { 1.0 }
    }
}

/// A worker's entry in the record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Claim {
    /// Others treat these as taken, whether or not they were won.
    pub(crate) slots: u32,
    pub(crate) wanted: u32,
    /// When it began to hold slots, or to wait for one.
    pub(crate) since: f64,
    /// The gate that it is probing, or 0.
    pub(crate) probe: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Slots {
    pub(crate) others: Vec<Claim>,
    /// Our entry, as last written.
    pub(crate) claim: Claim,
    /// The most that may be in flight.
    pub(crate) allowed: u32,
    /// What the exchange under way is to allow.
    aim: u32,
    /// The most that have been wanted at once since the last exchange.
    demand: u32,
    /// The last moment at which one was, or will be, of use.
    needed_until: f64,
    /// Having given way, it takes none before this.
    resting_until: f64,
}

impl Slots {
    fn count(&self, test: impl Fn(&Claim) -> bool) -> u32 {
        self.others.iter().filter(|claim| test(claim)).count() as u32
    }

    /// The slots that others have.
    pub(crate) fn taken(&self) -> u32 {
        self.others.iter().fold(0, |sum, claim| claim.slots.saturating_add(sum))
    }

    /// The workers that are sending, this one included.
    pub(crate) fn senders(&self) -> u32 {
        self.count(|claim| claim.slots > 0) + 1
    }

    pub(crate) fn has_claim(&self) -> bool {
        self.claim.slots > 0 || self.claim.wanted > 0 || self.claim.probe > 0
    }

    /// Whether at least half the slots are free, and nobody is waiting for one.
    pub(crate) fn are_plenty(&self, limit: Limit) -> bool {
        self.taken().saturating_add(self.claim.slots) <= limit.slots / 2 && self.count(|claim| claim.slots == 0) == 0
    }

    pub(crate) fn note_send(&mut self, in_flight: u32) {
        self.demand = self.demand.max(in_flight);
    }

    pub(crate) fn need_until(&mut self, time: f64) {
        self.needed_until = self.needed_until.max(time);
    }

    /// Gives up the idle slots, and those that the exchange under way would renew: the others take these for unspent.
    pub(crate) fn keep_only(&mut self, in_flight: u32) {
        (self.allowed, self.aim) = (self.allowed.min(in_flight), self.aim.min(in_flight));
    }

    /// No job is about to want one, so they need not be kept for it.
    pub(crate) fn release(&mut self) {
        self.needed_until = f64::MIN;
    }

    /// A job wants a slot. Returns whether there is one for it.
    pub(crate) fn ask(&mut self, in_flight: u32, now: f64) -> bool {
        let has_room = in_flight < self.allowed;
        // The length of the queue is not known, so the demand doubles until it is met.
        self.demand = self.demand.max(in_flight + if has_room { 1 } else { self.allowed.max(1) });
        self.need_until(now);
        has_room
    }

    /// When the slots are given back, unless they are used again.
    pub(crate) fn idle_at(&self) -> f64 {
        self.needed_until + if self.count(|claim| claim.slots < claim.wanted) > 0 { IDLE_CONTENDED_MS } else { IDLE_MS }
    }

    /// The time between looks for a free slot. Any worker may take one, but the longest wait has the best chance.
    pub(crate) fn poll_ms(&self, limit: Limit) -> f64 {
        let ahead = self.count(|claim| self.allowed == 0 && claim.slots == 0 && claim.since < self.claim.since);
        POLL_MS * limit.leisure() * (1.0 + f64::from(ahead) * (8.0 / f64::from(limit.senders)).min(1.0))
    }

    /// The senders that began before this one.
    fn elders(&self) -> u32 {
        self.count(|claim| claim.slots > 0 && claim.since < self.claim.since)
    }

    /// Whether it is one sender too many, or has had its time and is among those who have had the longest.
    pub(crate) fn must_give_way(&self, limit: Limit, now: f64) -> bool {
        let free = limit.slots.saturating_sub(self.taken().saturating_add(self.claim.slots));
        let unserved =
            self.count(|claim| claim.slots == 0).saturating_sub(free.min(limit.senders.saturating_sub(self.senders())));
        let is_crowded = self.others.len() as u32 >= limit.senders;
        let has_had_time =
            is_crowded && now - self.claim.since > SLICE_MS * limit.leisure() && self.elders() < unserved;
        self.allowed > 0 && (has_had_time || self.elders() >= limit.senders)
    }

    /// The most that it would be right to claim.
    pub(crate) fn share(&self, limit: Limit, now: f64) -> u32 {
        if now < self.resting_until || (self.allowed == 0 && self.senders() > limit.senders) {
            return 0;
        }
        let equal = (limit.slots / (self.others.len() as u32 + 1).min(limit.senders)).max(1);
        let is_anybody_short = self.count(|claim| claim.slots < claim.wanted.min(equal)) > 0;
        let room = limit.slots.saturating_sub(self.taken());
        if is_anybody_short { room.min(equal) } else { room }
    }

    pub(crate) fn give_way(&mut self, limit: Limit, now: f64) {
        (self.allowed, self.claim.since) = (0, now);
        self.resting_until = now + self.poll_ms(limit).max(1.5 * POLL_MS * limit.leisure());
    }

    /// Makes the entry for the next exchange. Slots that it gives up are gone at once.
    pub(crate) fn stake(&mut self, in_flight: u32, limit: Limit, now: f64) {
        if !self.has_claim() {
            self.claim.since = now;
            self.others.clear();
        }
        let least = in_flight.max(u32::from(now < self.idle_at()));
        let wanted = if least == 0 { 0 } else { self.demand.max(least).min(limit.slots) };
        self.aim = wanted.min(self.share(limit, now));
        self.allowed = self.allowed.min(self.aim);
        self.demand = 0;
        (self.claim.slots, self.claim.wanted) = (self.aim.max(in_flight), wanted);
    }

    /// Takes in the claims that were in the record when ours was written. Every later one will have seen ours.
    pub(crate) fn settle(&mut self, others: Vec<Claim>, limit: Limit, now: f64) {
        self.others = others;
        let won = self.aim.min(limit.slots.saturating_sub(self.taken()));
        if self.allowed == 0 && won > 0 {
            self.claim.since = now;
        }
        self.allowed = self.allowed.max(won).min(limit.slots);
    }

    /// Whether the record shows slots as ours that we may not use, and for which others may be waiting.
    pub(crate) fn has_surplus(&self, in_flight: u32) -> bool {
        self.claim.slots > self.allowed.max(in_flight)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_that_is_given_up_during_an_exchange_does_not_come_back_with_the_answer() {
        let (mut slots, limit) = (Slots::default(), Limit { slots: 2, senders: 2 });
        slots.note_send(2);
        slots.stake(2, limit, 0.0);
        slots.keep_only(1);
        slots.settle(Vec::new(), limit, 1.0);
        assert_eq!(slots.allowed, 1);
    }
}
