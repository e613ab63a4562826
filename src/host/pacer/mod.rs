//! Learns a host's rate limit from its refusals, because a fixed guess is either slow or gets us banned.
//!
//! A host has no rate until it refuses. Refusals that are no chance ([`noise`]) end a *cycle* with a *stop*, in which
//! single probes go at growing gaps ([`cycle`]). The host sustains at least the cycle's pages ÷ (its open time + the
//! stop), or the last rate that outlasted its burst if that is more. The rate starts again just under that, and *climbs*
//! ([`climb`]): fast at first, and then the more slowly the more a stop costs and the more stops have agreed. Nothing
//! is learned from a stray, from a first outage, or from a stop that was cheap for the pages before it.

pub(crate) mod climb;
pub(crate) mod cycle;
pub(crate) mod noise;

use self::{
    climb::{Climb, SPRINT_PAGES},
    cycle::{Cycle, Stop},
    noise::Noise,
};
use super::change::{Change, Seen};
use crate::model::{PaceReason, time::instants};

/// A run of failures that lasts this many times longer than any before it is an outage, and not their limit again.
const OUTAGE: f64 = 4.0;
/// Bans grow too. A host that fails for this long twice, each time after less than a sprint's pages, is taken to ban.
const BAN_MS: f64 = 60_000.0;
/// A cycle of fewer pages than this is too short to be measured without all of them.
const FEW_PAGES: f64 = 24.0;
/// Two engines' changes this close together may each have been made without knowing of the other.
const RACE_MS: f64 = 2000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// A 429, a 403 or a block page.
    Limit,
    /// A 5xx or a broken connection, which may as well be an outage.
    Failure,
    /// A failure that is a timeout.
    Silence,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Refusal {
    pub(crate) kind: Kind,
    /// It cannot be chance: it is a block page, says how long to wait, or has turned away a URL that was good.
    pub(crate) is_plain: bool,
    /// It is silence, and the policy lets that shorten the host's timers.
    pub(crate) is_drop: bool,
    /// The wait that the server, the breaker or the block has set already.
    pub(crate) wait_ms: Option<f64>,
    /// The longest gap between probes.
    pub(crate) longest_gap_ms: f64,
}

impl Refusal {
    /// A 429 that says no more.
    pub(crate) const BARE: Self =
        Self { kind: Kind::Limit, is_plain: false, is_drop: false, wait_ms: None, longest_gap_ms: f64::MAX };
}

/// One attempt, as the pacer sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub(crate) sent_at: f64,
    /// Orders this engine's requests.
    pub(crate) serial: u64,
    /// Its host, hashed, if the pacer is a group's.
    pub(crate) member: Option<u32>,
    /// It went as soon as the learned rate allowed.
    pub(crate) is_paced: bool,
    /// It went before the last refusal that counted.
    pub(crate) is_late: bool,
    /// The host's usual latency.
    pub(crate) latency: f64,
    /// The host's requests in flight when it went.
    pub(crate) load: u32,
    /// How many requests it stands for: 1, unless other workers share the host.
    pub(crate) weight: f64,
}

/// What a refusal calls for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reaction {
    pub(crate) moved: Option<PaceReason>,
    /// Nothing is to go for this long, and then one probe.
    pub(crate) gap_ms: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Pacer {
    /// The earliest next send.
    pub(crate) next_at: Option<f64>,
    pub(crate) cycle: Cycle,
    pub(crate) stop: Option<Box<Stop>>,
    pub(crate) climb: Option<Box<Climb>>,
    pub(crate) noise: Noise,
    /// The longest stop that was all failures, and the pages of the cycle before it.
    pub(crate) failed_ms: f64,
    pub(crate) failed_after: f64,
    /// A stop has been put down to a stray. A second is not.
    pub(crate) had_stray: bool,
    /// The last stop began with a drop.
    pub(crate) was_silent: bool,
    pub(crate) change: Option<Change>,
    pub(crate) generation: u32,
}
instants!(Pacer: next_at, cycle, stop, change);

impl Pacer {
    pub(crate) fn per_second(&self) -> Option<f64> {
        self.climb.as_ref().map(|climb| climb.per_second())
    }

    /// The time between sends, or 0.
    pub(crate) fn interval_ms(&self) -> f64 {
        self.per_second().map_or(0.0, |per_second| 1000.0 / per_second)
    }

    pub(crate) fn lessons(&self) -> u32 {
        self.climb.as_ref().map_or(0, |climb| climb.lessons)
    }

    pub(crate) fn is_strained(&self) -> bool {
        self.noise.run >= 2.0
    }

    /// Whether a host with no rate and no faults so far has begun a run of refusals.
    pub(crate) fn is_startled(&self) -> bool {
        self.is_strained() && self.stop.is_none() && self.climb.is_none() && self.cycle.faults <= self.noise.run
    }

    /// Whether the host is known to limit in this way.
    fn expects(&self, kind: Kind) -> bool {
        self.climb.as_ref().is_some_and(|climb| kind == Kind::Limit || climb.is_from_failures)
    }

    /// Whether the host is known to limit by dropping requests, so that silence need not be sat out to be believed.
    pub(crate) fn drops(&self) -> bool {
        self.was_silent && self.expects(Kind::Silence)
    }

    /// Whether it takes a run or a stream of such refusals to stop the host, and not just one.
    pub(crate) fn tolerates(&self, kind: Kind) -> bool {
        !self.expects(kind) || self.noise.is_likely()
    }

    /// Whether so few pages have followed the lesson that the next would be wrong without any one of them.
    pub(crate) fn is_fresh(&self) -> bool {
        self.climb.is_some() && (self.stop.is_some() || self.cycle.pages < FEW_PAGES)
    }

    /// Whether the host has refused more than once, so that there is a limit and not just one bad URL.
    pub(crate) fn is_proven(&self) -> bool {
        self.lessons() > 1
    }

    fn is_under_limit(&self) -> bool {
        self.climb.as_ref().is_some_and(|climb| climb.is_under_limit())
    }

    /// The rate in steps that are worth an event. Its exponent and three bits of its fraction make them 7 to 12%.
    fn notch(&self) -> Option<u64> {
        self.per_second().map(|per_second| per_second.to_bits() >> 49)
    }

    pub(crate) fn accept(&mut self, sample: Sample, change: Change) -> Option<PaceReason> {
        if sample.is_late {
            let stop = self.stop.as_mut()?;
            stop.passed = stop.passed.saturating_add(u32::from(sample.serial > stop.serial));
            self.cycle.pages += sample.weight;
            return None;
        }
        let before = self.notch();
        if let Some(stop) = self.stop.take() {
            self.resume(*stop, sample);
            self.change = Some(change);
        }
        self.cycle.count_time(sample, self.interval_ms());
        self.cycle.pages += sample.weight;
        self.noise.accept(self.climb.is_some());
        if self.is_under_limit() {
            self.noise.measure(false);
        }
        // A rate that holds nothing back has not been tested.
        let reach = 2.0 * (f64::from(sample.load) + 1.0) * sample.weight * 1000.0 / sample.latency;
        // Nor has one that is paid for by the burst that the host saved up in a rest.
        let is_tested =
            |climb: &Climb| climb.per_second() <= reach && !(self.cycle.is_rested && self.cycle.pages < climb.burst);
        if let Some(climb) = self.climb.as_mut().filter(|climb| sample.is_paced && is_tested(climb)) {
            climb.pages += sample.weight;
        }
        let moved = match self.notch() {
            after if after == before => return None,
            None => PaceReason::NoCure,
            after if after > before && before.is_some() => PaceReason::Raised,
            Some(_) => PaceReason::Refused,
        };
        self.change = Some(change);
        Some(moved)
    }

    /// Draws the lesson of a stop, now that its length is known.
    fn resume(&mut self, stop: Stop, sample: Sample) {
        let (cycle, interval_ms) = (std::mem::take(&mut self.cycle), self.interval_ms());
        self.noise.review(&cycle, stop.before.as_ref().map(Climb::is_under_limit));
        let is_relapse = self.failed_ms >= BAN_MS && cycle.pages.max(self.failed_after) < SPRINT_PAGES;
        let is_outage = stop.is_failure && stop.probes > 0 && stop.length_ms() > OUTAGE * self.failed_ms && !is_relapse;
        let is_stray = stop.is_stray() && !std::mem::replace(&mut self.had_stray, true);
        // One member's failures, which another's page has ended, were that member's own.
        let is_own = stop.is_failure && stop.refused > 1.0 && !stop.is_shared && stop.member != sample.member;
        if stop.is_failure && !is_own && stop.length_ms() > self.failed_ms {
            (self.failed_ms, self.failed_after) = (stop.length_ms(), cycle.pages);
        }
        // The run of refusals is kept, so if they come straight back, a few are enough.
        if is_outage || is_stray || is_own {
            (self.climb, self.next_at) = (stop.before.map(Box::new), None);
            return;
        }
        self.climb = Some(Box::new(Climb { pages: -self.noise.trial(&cycle), ..Climb::learn(&cycle, &stop) }));
        (self.noise.run, self.noise.stream) = (0.0, 0.0);
        self.next_at = Some(self.next_at.map_or(sample.sent_at, |at| at - interval_ms) + self.interval_ms());
    }

    #[cold]
    pub(crate) fn refuse(&mut self, refusal: Refusal, sample: Sample, change: Change) -> Reaction {
        // The first run of failures is taken for an outage, which is the breaker's business.
        let may_be_outage = refusal.kind != Kind::Limit && !refusal.is_plain && self.failed_ms == 0.0;
        let needs_gap = refusal.wait_ms.is_none() && !may_be_outage;
        if let Some(stop) = &mut self.stop {
            stop.refused += sample.weight;
            stop.is_shared |= stop.member != sample.member;
            if sample.is_late {
                stop.until = stop.until.max(change.at + refusal.wait_ms.unwrap_or(0.0));
                return Reaction::default();
            }
            stop.lengthen(refusal, &self.cycle, change.at);
            self.change = Some(change);
            return Reaction {
                moved: None,
                gap_ms: (needs_gap || (stop.is_shared && refusal.wait_ms.is_none())).then_some(stop.gap_ms),
            };
        }
        if sample.is_late || self.puts_up_with(refusal, sample) {
            return Reaction::default();
        }

        // Under a rate, the next request is the first probe. With none, it has to be held back. So it has
        // after a drop, or many would follow it before it was known to be refused.
        let is_paced = self.climb.is_some();
        let gap_ms =
            if is_paced { self.interval_ms() } else { self.cycle.first_gap_ms(sample) }.min(refusal.longest_gap_ms);
        // Silence is heard late: the stop began when its request went, whatever has been sent since.
        let since = self.cycle.last_sent.filter(|_| refusal.kind != Kind::Silence).unwrap_or(sample.sent_at);
        let due = if is_paced { change.at.max(since + gap_ms) } else { change.at + gap_ms };
        let stop = Stop {
            since,
            until: refusal.wait_ms.map_or(due, |wait| change.at + wait),
            gap_ms,
            refused: self.noise.run,
            is_failure: refusal.kind != Kind::Limit,
            before: self.climb.as_deref().cloned(),
            serial: sample.serial,
            member: sample.member,
            ..Stop::default()
        };
        // Until the stop is over, the rate is what it would teach if the first probe were served.
        if !may_be_outage {
            self.climb = Some(Box::new(Climb::learn(&self.cycle, &stop)));
            self.next_at = Some(since + self.interval_ms());
        }
        (self.stop, self.was_silent) = (Some(Box::new(stop)), refusal.is_drop);
        self.mark(change);
        Reaction {
            moved: (!may_be_outage).then_some(PaceReason::Refused),
            gap_ms: (needs_gap && (!is_paced || refusal.is_drop)).then_some(gap_ms),
        }
    }

    /// Counts a refusal into the cycle. Returns whether it may be chance.
    fn puts_up_with(&mut self, refusal: Refusal, sample: Sample) -> bool {
        self.cycle.count_time(sample, self.interval_ms());
        let (is_expected, may_be_chance) =
            (self.expects(refusal.kind), self.tolerates(refusal.kind) && !refusal.is_plain);
        if is_expected && !refusal.is_plain && self.is_under_limit() {
            self.noise.measure(true);
        }
        let is_chance = !self.noise.refuse(refusal.kind, is_expected) && may_be_chance;
        // The run that ends a cycle was no chance after all.
        self.cycle.faults = (self.cycle.faults + if is_chance { sample.weight } else { 1.0 - self.noise.run }).max(0.0);
        is_chance
    }

    fn mark(&mut self, change: Change) {
        self.change = Some(change);
        self.generation = self.generation.wrapping_add(1);
    }

    fn lift(&mut self, change: Change) -> PaceReason {
        (self.climb, self.stop, self.next_at, self.cycle) = (None, None, None, Cycle::default());
        self.mark(change);
        PaceReason::NoCure
    }

    /// The failures so far were for too many requests at once, which has been dealt with.
    pub(crate) fn forgive(&mut self, change: Change) {
        let is_failing = self.stop.as_ref().is_some_and(|stop| stop.is_failure && stop.before.is_none());
        if is_failing || self.climb.as_ref().is_some_and(|climb| climb.is_from_failures) {
            self.lift(change);
        }
        (self.noise, self.failed_ms) = (Noise::default(), 0.0);
    }

    /// The refusals that began the stop have proved to be their URLs' own, so all is as it was before them.
    pub(crate) fn acquit(&mut self, change: Change) -> Option<PaceReason> {
        let (before, stop) = (self.notch(), self.stop.take()?);
        (self.climb, self.noise.run, self.noise.stream) = (stop.before.map(Box::new), 0.0, 0.0);
        self.mark(change);
        (self.notch() != before).then_some(PaceReason::NoCure)
    }

    /// A block has proved to be one URL's own. If that was the only lesson, there is no rate limit.
    pub(crate) fn retract(&mut self, change: Change) -> Option<PaceReason> {
        (self.lessons() == 1).then(|| self.lift(change))
    }

    pub(super) fn merge(&mut self, other: &Self, seen: &mut Seen, part: u32) {
        let Some(theirs) = other.change.filter(|&theirs| seen.is_news(self.change, theirs, part)) else { return };
        let lead = self.change.map_or(f64::MAX, |ours| theirs.at - ours.at);
        // A raise must not undo a lesson that it had not heard of.
        let lessons = self.climb.as_ref().zip(other.climb.as_ref()).filter(|_| lead.abs() < RACE_MS);
        let order = lessons.map(|(ours, theirs)| theirs.lessons.cmp(&ours.lessons));
        if order.filter(|order| order.is_ne()).map_or(lead >= 0.0, |order| order.is_gt()) {
            *self = Self { next_at: self.next_at, generation: self.generation.wrapping_add(1), ..other.clone() };
        }
    }
}

/// When the send after this one may go, at this rate. A timer that fires a moment late does not cost that moment,
/// and a send that goes early gains nothing.
pub(crate) fn space(next_at: Option<f64>, per_second: f64, now: f64) -> f64 {
    let interval = 1000.0 / per_second;
    let slack = if interval < 10.0 { 2.0 } else { 0.999 };
    next_at.filter(|at| now - at <= slack).unwrap_or(now) + interval
}
