//! Learns a host's rate limit from its refusals, because a fixed guess is either slow or gets us banned.
//!
//! A host has no rate until it refuses. Each run of refusals is then one lesson: it sets the rate a little under the
//! most that the host has been seen to sustain. Successes raise it again, quickly while the limit is vague and slowly
//! once it is known.

use serde::{Deserialize, Serialize};

use super::change::{Change, Seen};
use crate::{PaceReason, time::instants};

const SLOWEST: f64 = 1.0 / 600.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Refusal {
    /// A block page, with the pause that it costs.
    Block(f64),
    /// A refusal that said how long to wait.
    Timed(f64),
    /// A bare 429.
    Bare,
    /// A bare 503, which may as well be an outage.
    Unavailable,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Pacer {
    /// The earliest next send.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) next_at: Option<f64>,
    /// When the count began: at the last lesson, or after a rest.
    began: f64,
    accepted: f64,
    refused: f64,
    /// Rises with each refusal and leaks with each success. A lesson is drawn when it is high.
    strain: f64,
    /// The share of refusals that slowing down does not cure.
    noise: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    learned: Option<Box<Learned>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<Change>,
    #[serde(skip)]
    pub(crate) generation: u32,
}
instants!(Pacer: next_at, began, change);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Learned {
    per_second: f64,
    gain: f64,
    told: f64,
}

impl Pacer {
    pub(crate) fn per_second(&self) -> Option<f64> {
        self.learned.as_ref().map(|learned| learned.per_second.max(SLOWEST))
    }

    pub(crate) fn is_strained(&self) -> bool {
        self.strain >= 2.0
    }

    pub(crate) fn send(&mut self, now: f64) {
        if self.accepted + self.refused == 0.0 && self.learned.is_none() {
            self.began = now;
        }
    }

    pub(crate) fn accept(&mut self, sample: Sample, change: Change) -> Option<PaceReason> {
        self.accepted += 1.0;
        self.strain = (self.strain - 0.25).max(0.0);
        let learned = self.learned.as_mut().filter(|_| sample.paced && !sample.late)?;
        learned.per_second *= 1.0 + learned.gain;
        (learned.per_second > learned.told * 1.1).then(|| {
            learned.told = learned.per_second;
            self.change = Some(change);
            PaceReason::Raised
        })
    }

    pub(crate) fn refuse(&mut self, refusal: Refusal, sample: Sample, change: Change) -> Option<PaceReason> {
        if sample.late || refusal == Refusal::Unavailable {
            return None;
        }
        let seconds = (sample.sent_at - self.began) / 1000.0 + f64::from(u8::from(self.learned.is_none()));
        let per_second = (self.accepted.max(1.0) / seconds.max(0.1)).min(self.per_second().unwrap_or(1e9)) * 0.9;
        self.learned = Some(Box::new(Learned { per_second, gain: 0.005, told: per_second }));
        (self.began, self.accepted, self.change) = (sample.sent_at, 0.0, Some(change));
        self.generation = self.generation.wrapping_add(1);
        Some(PaceReason::Refused)
    }

    pub(crate) fn recover(&mut self, _now: f64) {}

    pub(crate) fn forgive(&mut self) {
        self.strain = 0.0;
    }

    pub(crate) fn retract(&mut self, _change: Change) -> Option<PaceReason> {
        None
    }

    pub(super) fn merge(&mut self, other: &Self, seen: &mut Seen, part: u32) {
        if seen.supersedes(self.change, other.change, part) {
            *self = Self { next_at: self.next_at, generation: self.generation.wrapping_add(1), ..other.clone() };
        }
    }
}

/// One attempt, as the pacer sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub(crate) sent_at: f64,
    /// It went as soon as the rate allowed.
    pub(crate) paced: bool,
    /// It went before the last lesson.
    pub(crate) late: bool,
    /// The host's usual latency.
    pub(crate) latency: f64,
}

/// When the send after this one may go, at this rate. A timer that fires a moment late does not cost that moment.
pub(crate) fn space(next_at: Option<f64>, per_second: f64, now: f64) -> f64 {
    let interval = 1000.0 / per_second;
    let slack = if interval < 10.0 { 2.0 } else { 0.999 };
    next_at.filter(|at| now - at <= slack).map_or(now, |at| at.min(now)) + interval
}
