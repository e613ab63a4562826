//! The arithmetic of a learned rate: what a run of successes proves, and how fast to probe beyond it.
//!
//! It takes the host for a token bucket, which lets through at most `burst + rate × time`. Fixed and sliding windows
//! obey the same bound.

use super::{Refusal, Sample};
use crate::model::time::{instants, within};

const SLOWEST: f64 = 1.0 / 600.0;
const FASTEST: f64 = 100_000.0;
/// The rate is set this far under the estimate.
const MARGIN: f64 = 0.04;
/// A span with fewer successes than this is measured together with those before it.
const STEADY: f64 = 12.0;
/// The longest gap between requests while the host refuses them all.
const LONGEST_GAP_MS: f64 = 60_000.0;

/// The requests since the last lesson.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Span {
    pub(crate) began: f64,
    /// When the first and the last of those accepted were sent.
    pub(crate) first: f64,
    pub(crate) last: f64,
    pub(crate) accepted: f64,
    pub(crate) refused: f64,
    /// When the first of those refused was sent, and the successes until then.
    pub(crate) first_refused: f64,
    pub(crate) before_refused: f64,
}
instants!(Span: began, first, last, first_refused);

impl Span {
    pub(super) fn new(now: f64) -> Self {
        Self { began: now, first: now, last: now, first_refused: now, ..Self::default() }
    }

    /// Forgets the older half, and its stray refusals.
    pub(super) fn halve(&mut self, now: f64) {
        *self = Self { last: self.last, accepted: self.accepted / 2.0, ..Self::new((self.began + now) / 2.0) };
    }

    pub(super) fn refuse(&mut self, sample: Sample) {
        if self.refused == 0.0 {
            (self.first_refused, self.before_refused) = (sample.sent_at, self.accepted);
        }
        self.refused += sample.weight;
    }

    /// The part from the first refusal on, if enough has got through since then to measure it.
    pub(super) fn since_refused(&self, latency: f64) -> Option<Self> {
        let (began, accepted) = (self.first_refused, self.accepted - self.before_refused);
        let is_long = accepted >= 2.0 * STEADY && self.last - began > 2.0 * latency;
        is_long.then_some(Self { began, first: began, accepted, ..*self })
    }

    pub(super) fn before_refused(&self) -> Self {
        Self { last: self.first_refused, accepted: self.before_refused, refused: 0.0, ..*self }
    }

    pub(super) fn accept(&mut self, sample: Sample) {
        if self.accepted == 0.0 {
            self.first = sample.sent_at;
        }
        self.last = self.last.max(sample.sent_at);
        self.accepted += sample.weight;
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Rate {
    pub(crate) per_second: f64,
    /// The rate in the last event.
    pub(crate) told: f64,
    /// The best estimate of the limit.
    pub(crate) limit: f64,
    pub(crate) lessons: u32,
    /// Successes at the full rate since the lesson, and how many of them bring the rate back up to `limit`.
    pub(crate) climbed: f64,
    pub(crate) horizon: f64,
    /// The last step up, as a share of the rate.
    pub(crate) step: f64,
    /// The wait that a refusal costs.
    pub(crate) pause_ms: f64,
    /// The successes before the first lesson and the seconds that they took, which bound the host's burst.
    pub(crate) opening: (f64, f64),
    /// The same for the spans before the last lesson. They steady the measure of a short span.
    pub(crate) earlier: (f64, f64),
    /// Every request since the lesson has been refused.
    pub(crate) is_shut: bool,
}

impl Rate {
    pub(super) fn per_second(&self) -> f64 {
        self.per_second.max(SLOWEST)
    }

    pub(super) fn is_guess(&self) -> bool {
        self.lessons <= 1
    }

    /// Whether a real limit would have let this request through.
    pub(super) fn is_below_limit(&self, sample: Sample) -> bool {
        self.lessons > 0 && self.rate_of(sample) < self.limit
    }

    fn rate_of(&self, sample: Sample) -> f64 {
        sample.paced_at.unwrap_or(self.per_second).min(self.per_second)
    }

    /// Draws a lesson from a span that ended in a refusal.
    pub(super) fn learn(&mut self, span: &Span, refusal: Refusal, sample: Sample, noise: f64) {
        let seconds = (sample.sent_at.max(span.last) - span.began).max(1.0) / 1000.0;
        let passed = span.accepted / (1.0 - noise).max(0.1);
        self.pause_ms = if let Refusal::Block(ms) | Refusal::Timed(ms) = refusal { ms } else { 0.0 };
        if self.lessons == 0 {
            (self.opening, self.earlier) = ((passed, seconds), (passed, seconds));
            self.guess(refusal, sample.latency);
        } else {
            let refused_at = self.rate_of(sample);
            let proven = self.measure(span, passed, seconds, refused_at).min(refused_at);
            // A climb from far below leaves much of the limit unused, and so unproven. Where a refusal is cheap,
            // it is quicker to try between the two bounds than to climb again.
            let is_loose = self.pause_ms == 0.0 && proven > 1.3 * self.limit;
            let limit = if is_loose { (proven * refused_at).sqrt() } else { proven };
            let costs = 1.0 + limit * (sample.latency + self.pause_ms) / 1000.0;
            // The more that is known of the limit, and the dearer a refusal, the longer until it is tested again.
            let trust = if limit > 0.85 * refused_at { 6.0 } else { (1.0 + self.pause_ms / 1000.0).min(3.0) };
            (self.limit, self.horizon) = (limit, (40.0 + 12.0 * costs).min(trust * self.earlier.0));
        }
        self.lessons = self.lessons.saturating_add(1);
        self.is_shut = false;
        self.restart(1.0 - MARGIN);
    }

    /// The first refusal shows the host's burst, and little of its rate. Most hosts allow about a second's worth.
    fn guess(&mut self, refusal: Refusal, latency: f64) {
        let (passed, seconds) = self.opening;
        let (share, least) = match refusal {
            Refusal::Block(_) => (0.6, 1.5),
            Refusal::Timed(_) => (1.0, 3.0),
            Refusal::Bare | Refusal::Unavailable => (1.0, within(500.0 / latency, 3.0, 30.0)),
        };
        self.limit = (share * passed).max(least) / (seconds + 1.0);
        self.horizon = (passed * passed / 4.0).min(3.0 * passed).max(1.0);
    }

    /// The highest rate that the span proves the host to sustain.
    fn measure(&mut self, span: &Span, passed: f64, seconds: f64, refused_at: f64) -> f64 {
        let burst = (self.opening.0 - passed / seconds * self.opening.1).max(1.0);
        // The bucket was empty at each refusal, so what got through was earned in between.
        let has_fallen = (passed + 1.0) / seconds < self.earlier.0 / self.earlier.1.max(0.001);
        let wanted = if self.is_guess() || has_fallen { 0.0 } else { (burst.max(STEADY) - passed).max(0.0) };
        let share = (wanted / self.earlier.0.max(1.0)).min(1.0);
        self.earlier = (passed + share * self.earlier.0, seconds + share * self.earlier.1);
        let between_refusals = self.earlier.0 / self.earlier.1.max(0.001);
        // A pause fills the bucket and spills the rest, so leave out the pause and one burst.
        let after_pause = (passed - burst) * 1000.0 / (span.last - span.first).max(1.0);
        // A climb overshoots by no more than it takes to use up one burst.
        let overshoot = (4.0 * self.step * (burst - 0.7)).sqrt();
        let before_overshoot = refused_at / (1.0 + self.step + overshoot + overshoot * overshoot * 2.0 / 3.0);
        let has_climbed = passed > 3.0 * burst + 1.0 && refused_at > self.limit;
        between_refusals.max(after_pause).max(if has_climbed { before_overshoot } else { 0.0 })
    }

    /// Takes the first refusal for a lesson that set no rate, so that what followed it can be measured.
    pub(super) fn open(&mut self, span: &Span) {
        self.opening = (span.accepted, (span.last - span.began).max(0.0) / 1000.0);
        (self.lessons, self.limit, self.per_second) = (1, FASTEST, FASTEST);
    }

    /// Begins a new climb from this share of the limit.
    pub(super) fn restart(&mut self, share: f64) {
        self.per_second = within(self.limit * share, SLOWEST, FASTEST);
        (self.told, self.climbed, self.step) = (self.per_second, 0.0, 0.0);
    }

    /// Notes another refusal with no success since the lesson. Returns the gap before the next request, which grows
    /// with the time that the host has been shut.
    pub(super) fn meet_wall(&mut self, shut_ms: f64) -> f64 {
        self.is_shut = true;
        (shut_ms * 0.6).min(LONGEST_GAP_MS)
    }

    /// Notes a success. After a run of refusals a window has reopened, and what got through before had to last until
    /// now. Returns whether that lowers the rate.
    pub(super) fn pass_wall(&mut self, span: &Span, sample: Sample) -> bool {
        let lasted =
            (self.earlier.0 + span.accepted) / (self.earlier.1 + (sample.sent_at - span.began) / 1000.0).max(0.001);
        let is_lower = std::mem::take(&mut self.is_shut) && lasted < self.limit;
        if is_lower {
            self.limit = lasted;
            self.restart(1.0 - MARGIN);
        }
        is_lower
    }

    /// A success that was sent before the refusal, and overtaken by it, belongs to the span before.
    pub(super) fn accept_earlier(&mut self, sample: Sample) {
        self.earlier.0 += sample.weight;
        if self.is_guess() {
            self.opening.0 += sample.weight;
        }
    }

    /// Raises the rate after a success. Returns whether it has moved enough to tell.
    pub(super) fn climb(&mut self, sample: Sample) -> bool {
        // A rate that holds nothing back has not been tested.
        let is_out_of_reach =
            self.per_second * sample.latency / 1000.0 > 2.0 * (f64::from(sample.load) + 1.0) * sample.weight;
        if sample.paced_at.is_none() || is_out_of_reach {
            return false;
        }
        self.climbed += sample.weight;
        let progress = self.climbed / self.horizon.max(1.0);
        let beyond = if self.is_guess() { progress } else { (progress - 1.0).max(0.0) };
        let wanted = self.limit * (1.0 - MARGIN + MARGIN * progress + beyond * beyond * (0.5 + beyond / 4.0));
        // News of a refusal takes a while to arrive, and the dearer one is, the less it is risked.
        let blind = self.per_second * (sample.latency + self.pause_ms / 8.0) / 1000.0;
        let most = (0.6 / (1.0 + blind)).min(0.4);
        self.step = ((wanted / self.per_second() - 1.0) / sample.weight).max(0.0).min(most);
        self.per_second = (self.per_second() * (1.0 + self.step * sample.weight)).min(FASTEST);
        let is_news = self.per_second > self.told * 1.1;
        if is_news {
            self.told = self.per_second;
        }
        is_news
    }
}
