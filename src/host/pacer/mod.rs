//! Learns a host's rate limit from its refusals, because a fixed guess is either slow or gets us banned.
//!
//! A host has no rate until it refuses. Each burst of refusals is then one lesson, which sets the rate a little under
//! the most that the host has been seen to sustain. Refusals that go on however far the rate is cut are noise: the
//! rate is lifted, and that share of them is put up with. docs/learning.md has the whole story.

pub(crate) mod rate;
pub(crate) mod trial;

use self::{
    rate::{Rate, Span},
    trial::{Finding, Trial},
};
use super::change::{Change, Seen};
use crate::model::{PaceReason, time::instants};

/// With no rate yet, each success takes this much off the strain, so only a dense run of bare refusals is a lesson.
const LEAK: f64 = 0.6;
/// A thin stream of them is one too, once this many have come at more than the noise.
const PERSISTENT: f64 = 20.0;
/// With no rate yet, counting starts again after a rest this long, and follows about this much time.
const REST_MS: f64 = 5000.0;
const MEMORY_MS: f64 = 120_000.0;
/// After an outage of 503s, more within this many successes or milliseconds show that it was a rate limit.
const WARY_FOR: (f64, f64) = (100.0, 10_000.0);
/// A span of fewer successes than this is too short to be measured without all of them.
const GREEN: f64 = 24.0;
/// Two engines' changes this close together may each have been made without knowing of the other.
const RACE_MS: f64 = 2000.0;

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

/// One attempt, as the pacer sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub(crate) sent_at: f64,
    /// The rate in force, if it went as soon as that allowed.
    pub(crate) paced_at: Option<f64>,
    /// It went before the last lesson.
    pub(crate) late: bool,
    /// The breaker is open, so the refusals so far may be an outage.
    pub(crate) is_outage: bool,
    /// The host's usual latency.
    pub(crate) latency: f64,
    /// The host's requests in flight when it went.
    pub(crate) load: u32,
    /// How many requests it stands for: 1, unless other workers share the host.
    pub(crate) weight: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Pacer {
    /// The earliest next send.
    pub(crate) next_at: Option<f64>,
    pub(crate) last_sent: f64,
    pub(crate) span: Span,
    /// Rises with each refusal and leaks with each success.
    pub(crate) strain: f64,
    /// The share of refusals that slowing down does not cure.
    pub(crate) noise: f64,
    /// The breaker has just closed after 503s.
    pub(crate) wary: bool,
    pub(crate) learned: Option<Box<Learned>>,
    pub(crate) change: Option<Change>,
    pub(crate) generation: u32,
}
instants!(Pacer: next_at, last_sent, span, change);

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Learned {
    pub(crate) rate: Rate,
    pub(crate) trial: Trial,
    /// A request sent since the last lesson has got through.
    pub(crate) has_passed: bool,
    /// The last lesson was from bare 503s, which an overloaded host sends too.
    pub(crate) is_from_503: bool,
}

impl Pacer {
    pub(crate) fn per_second(&self) -> Option<f64> {
        self.learned.as_ref().map(|learned| learned.rate.per_second())
    }

    pub(crate) fn lessons(&self) -> u32 {
        self.learned.as_ref().map_or(0, |learned| learned.rate.lessons)
    }

    pub(crate) fn is_strained(&self) -> bool {
        self.strain >= 2.0
    }

    /// Whether it is judging refusals by their share of all requests, and not one by one.
    pub(crate) fn is_weighing(&self) -> bool {
        self.learned.as_ref().is_none_or(|learned| learned.trial.is_running())
    }

    /// Whether so few successes have followed the lesson that the next would be wrong without any one of them.
    pub(crate) fn is_green(&self) -> bool {
        self.learned.is_some() && self.span.accepted < GREEN
    }

    pub(crate) fn send(&mut self, now: f64) {
        let rested = now - std::mem::replace(&mut self.last_sent, now);
        if self.learned.is_some() {
            return;
        }
        let span = &mut self.span;
        if span.accepted + span.refused == 0.0 || rested > REST_MS && span.refused == 0.0 {
            *span = Span::new(now);
        } else if now - span.began > MEMORY_MS && span.accepted > 50.0 * span.refused {
            span.halve(now);
        }
    }

    pub(crate) fn accept(&mut self, sample: Sample, change: Change) -> Option<PaceReason> {
        // One that slipped out before the pause was known would make the span seem to have run through it.
        let pause_ms = self.learned.as_ref().map_or(0.0, |learned| learned.rate.pause_ms);
        if sample.late && sample.sent_at <= self.span.began + pause_ms {
            self.learned.as_mut()?.rate.accept_earlier(sample);
            return None;
        }
        self.span.accept(sample);
        let Some(learned) = &mut self.learned else {
            // 503s prove a rate limit only once a success shows that the host is up.
            if self.strain >= self.threshold(Refusal::Unavailable) && !sample.is_outage {
                return Some(self.learn(Refusal::Unavailable, sample, change));
            }
            if !sample.is_outage {
                self.relax(LEAK);
            }
            return None;
        };
        if sample.late {
            return None;
        }
        learned.has_passed = true;
        let moved = if learned.trial.is_running() {
            match learned.trial.accept(sample.weight) {
                Finding::Open => return None,
                Finding::Noise(noise) => {
                    self.noise = noise.max(self.noise);
                    return Some(self.lift(change));
                }
                Finding::Limit => learned.rate.restart(0.9),
            }
            self.span = Span::new(sample.sent_at);
            Some(PaceReason::Raised)
        } else if learned.rate.pass_wall(&self.span, sample) {
            Some(PaceReason::Refused)
        } else {
            learned.rate.climb(sample).then_some(PaceReason::Raised)
        };
        self.relax(0.05);
        self.change = moved.map(|_| change).or(self.change);
        moved
    }

    fn relax(&mut self, leak: f64) {
        if self.strain != 0.0 {
            self.strain = (self.strain - leak.max(2.5 * self.noise / (1.0 - self.noise).max(0.1))).max(0.0);
        }
        self.wary &= self.span.accepted < WARY_FOR.0 || self.span.last - self.span.began < WARY_FOR.1;
        self.noise *= 0.9998;
    }

    #[cold]
    pub(crate) fn refuse(&mut self, refusal: Refusal, sample: Sample, change: Change) -> Option<PaceReason> {
        if sample.late {
            return None;
        }
        self.span.refuse(sample);
        let is_block = matches!(refusal, Refusal::Block(_));
        if let Some(learned) = &mut self.learned {
            if learned.trial.is_running() && matches!(learned.trial.refuse(sample.weight), Finding::Open) && !is_block {
                return None;
            }
            // Nothing has got through since the lesson, so there is nothing to measure: only wait longer.
            if !learned.has_passed {
                if !is_block {
                    let gap = learned.rate.meet_wall(sample.sent_at - self.span.began);
                    self.next_at = self.next_at.map(|at| at.max(sample.sent_at + gap));
                }
                return None;
            }
        }
        self.strain += 1.0;
        let Span { accepted, refused, .. } = self.span;
        let is_persistent = refused >= PERSISTENT && refused / (accepted + refused) > 0.05 + 1.5 * self.noise;
        let may_be_outage = refusal == Refusal::Unavailable && self.learned.is_none() && !self.wary;
        let is_lesson = if may_be_outage {
            is_persistent && self.strain < 2.0
        } else {
            is_persistent || self.strain >= self.threshold(refusal)
        };
        is_lesson.then(|| self.learn(refusal, sample, change))
    }

    /// The strain at which refusals of this kind are a lesson.
    fn threshold(&self, refusal: Refusal) -> f64 {
        match refusal {
            Refusal::Block(_) => 1.0,
            _ if self.noise > 0.005 => 4.0 + 16.0 * self.noise,
            Refusal::Timed(_) => 1.0,
            _ if self.learned.is_some() => 1.0,
            Refusal::Unavailable if self.wary => 3.0,
            Refusal::Unavailable => 5.5,
            Refusal::Bare => 4.5,
        }
    }

    fn learn(&mut self, refusal: Refusal, sample: Sample, change: Change) -> PaceReason {
        let mut span = std::mem::replace(&mut self.span, Span::new(sample.sent_at));
        let stream = span.since_refused(sample.latency).filter(|_| self.learned.is_none());
        let Learned { rate, trial, has_passed, is_from_503 } = &mut **self.learned.get_or_insert_default();
        if let Some(stream) = stream {
            // A thin stream of refusals measures a limit well, and is also just what noise looks like.
            rate.open(&span.before_refused());
            trial.suspect();
            span = stream;
        }
        let is_doubtful = (stream.is_some() || rate.is_below_limit(sample)) && !matches!(refusal, Refusal::Block(_));
        rate.learn(&span, refusal, sample, self.noise);
        if trial.doubt(is_doubtful, span.accepted, span.refused) {
            rate.restart(0.5);
        }
        *is_from_503 = refusal == Refusal::Unavailable;
        (*has_passed, self.next_at) = (false, Some(self.last_sent + 1000.0 / rate.per_second()));
        self.mark(change);
        PaceReason::Refused
    }

    fn mark(&mut self, change: Change) {
        (self.strain, self.wary, self.change) = (0.0, false, Some(change));
        self.generation = self.generation.wrapping_add(1);
    }

    fn lift(&mut self, change: Change) -> PaceReason {
        (self.learned, self.next_at, self.span) = (None, None, Span::new(change.at));
        self.mark(change);
        PaceReason::NoCure
    }

    /// The breaker has closed: the refusals so far were an outage, unless they come straight back.
    pub(crate) fn recover(&mut self, now: f64) {
        if self.learned.is_none() {
            (self.wary, self.strain, self.span) = (self.is_strained(), 0.0, Span::new(now));
        }
    }

    /// The refusals so far were for too many requests at once, which has been dealt with.
    pub(crate) fn forgive(&mut self, change: Change) {
        if self.learned.as_ref().is_some_and(|learned| learned.is_from_503) {
            self.lift(change);
        }
        (self.strain, self.span.refused) = (0.0, 0.0);
    }

    /// Whether the host has refused more than once, so that there is a limit and not just one bad URL.
    pub(crate) fn is_proven(&self) -> bool {
        self.learned.as_ref().is_some_and(|learned| !learned.rate.is_guess())
    }

    /// A block has proved to be one URL's own. If that was the only lesson, there is no rate limit.
    pub(crate) fn retract(&mut self, change: Change) -> Option<PaceReason> {
        (self.learned.is_some() && !self.is_proven()).then(|| self.lift(change))
    }

    pub(super) fn merge(&mut self, other: &Self, seen: &mut Seen, part: u32) {
        let Some(theirs) = other.change.filter(|&theirs| seen.is_news(self.change, theirs, part)) else { return };
        let lead = self.change.map_or(f64::MAX, |ours| theirs.at - ours.at);
        // A raise must not undo a lesson that it had not heard of.
        let lessons = self.learned.as_ref().zip(other.learned.as_ref()).filter(|_| lead.abs() < RACE_MS);
        let order = lessons.map(|(ours, theirs)| theirs.rate.lessons.cmp(&ours.rate.lessons));
        if order.filter(|order| order.is_ne()).map_or(lead >= 0.0, |order| order.is_gt()) {
            *self = Self { next_at: self.next_at, generation: self.generation.wrapping_add(1), ..other.clone() };
        }
    }
}

/// When the send after this one may go, at this rate. A timer that fires a moment late does not cost that moment.
pub(crate) fn space(next_at: Option<f64>, per_second: f64, now: f64) -> f64 {
    let interval = 1000.0 / per_second;
    let slack = if interval < 10.0 { 2.0 } else { 0.999 };
    next_at.filter(|at| now - at <= slack).map_or(now, |at| at.min(now)) + interval
}
