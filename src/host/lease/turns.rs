//! Divides a rate. Workers that each sent at a share of it would fall into step, so they book their sends on one
//! timeline instead: the fleet is then as evenly spaced as a single engine, and an idle worker wastes nothing.

use serde::{Deserialize, Serialize};

use super::FRESH_MS;

/// A worker looks at the record this long before its turn, so that the trip does not make it late.
pub(crate) const LEAD_MS: f64 = 15.0;
/// A turn may be taken this late, or by half an interval. After that it would crowd the next.
const LATE_MS: f64 = 30.0;
/// At a longer interval than this, a turn that might go unused is worth more than a trip to the store.
const BOOK_AHEAD_MS: f64 = 500.0;

/// What a pacer learns from: successes, and the refusals that were not yet a lesson.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub(crate) served: f64,
    pub(crate) refused: f64,
}

/// One identity's turns on a host, and its part in the fleet's count of outcomes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Track {
    pub(crate) identity: Option<String>,
    /// Soonest first, each with the interval at which it was booked.
    turns: Vec<(f64, f64)>,
    interval: f64,
    /// How many to book at once. It grows while none is wasted.
    batch: u32,
    /// The timeline was booked up when it was last seen, so the rate is what holds the fleet back.
    pub(crate) is_queued: bool,
    /// The rate of the last turn taken since the last lesson, if it was queued for.
    pub(crate) paced_at: Option<f64>,
    /// A job has wanted a slot, or a turn, since the last exchange.
    pub(crate) is_active: bool,
    pub(crate) wants_turn: bool,
    pub(crate) sent_at: f64,
    /// Outcomes that have not been told.
    pub(crate) untold: Tally,
    /// The fleet's count of them, as last heard, and when.
    pub(crate) heard: Option<(Tally, f64)>,
    /// When the state was exported whose pacer took the place of ours: it had counted those up to then.
    pub(crate) counted_to: f64,
    /// The outcomes and the turns in the exchange under way.
    pub(crate) pending: Option<(Tally, u32)>,
}

impl Track {
    pub(crate) fn new(identity: Option<&str>) -> Self {
        Self { identity: identity.map(str::to_owned), batch: 1, ..Self::default() }
    }

    pub(crate) fn has_business(&self) -> bool {
        self.is_active || self.untold != Tally::default()
    }

    /// The next turn. Those that were missed, or booked at a rate that has since been lowered, are dropped.
    pub(crate) fn next(&mut self, interval: f64, now: f64) -> Option<f64> {
        let before = self.turns.len();
        self.turns.retain(|&(at, booked)| interval <= booked * 1.15 && now - at <= LATE_MS.max(interval / 2.0));
        if self.turns.len() < before {
            self.batch = 1;
        }
        self.turns.first().map(|&(at, _)| at)
    }

    pub(crate) fn has_turns(&self, now: f64) -> bool {
        self.turns.last().is_some_and(|&(at, _)| at > now - LATE_MS)
    }

    pub(crate) fn send(&mut self, now: f64) -> Option<f64> {
        self.sent_at = now;
        let (_, interval) = (!self.turns.is_empty()).then(|| self.turns.remove(0))?;
        self.paced_at = self.is_queued.then(|| 1000.0 / interval);
        self.paced_at
    }

    /// How many turns to book. The look before one turn books the next, so that a request costs one trip at most.
    /// `at_once` is how many in a row this worker could take.
    pub(crate) fn book(&mut self, interval: f64, at_once: u32, now: f64) -> u32 {
        let is_due = self.next(interval, now).is_none()
            || (self.is_queued && interval <= BOOK_AHEAD_MS && self.turns.iter().all(|&(at, _)| at < now + FRESH_MS));
        if !(self.wants_turn && is_due) {
            return 0;
        }
        let count = self.batch.min(at_once).min(((FRESH_MS - LEAD_MS) / interval) as u32).max(1);
        (self.interval, self.batch) = (interval, count + u32::from(self.is_queued));
        count
    }

    /// The time that `count` turns take on the timeline.
    pub(crate) fn length(&self, count: u32) -> f64 {
        self.interval * f64::from(count)
    }

    /// Takes in the turns that were booked from `start`. One that came while the store was being asked is not missed.
    pub(crate) fn settle(&mut self, count: u32, start: f64, now: f64) {
        let interval = self.interval;
        self.turns.extend((0..count).map(|index| (start + interval * f64::from(index), interval)));
        let mut earliest = now;
        for (at, interval) in &mut self.turns {
            *at = at.max(earliest);
            earliest = *at + *interval;
        }
    }
}
