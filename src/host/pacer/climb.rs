//! The learned rate: where a pause puts it, and how it climbs from there.

use super::{Cycle, Stop};
use crate::model::time::within;

/// One request an hour is the least that a day's quota could call for. Past the most, no timer can space them.
const SLOWEST: f64 = 1.0 / 3600.0;
const FASTEST: f64 = 100_000.0;
/// A host that refuses before it has served this many pages gives nothing to measure, and starts at this rate.
const MEASURABLE: f64 = 3.0;
const UNMEASURED: f64 = 1.5;
/// A climb starts this far under the estimate, which covers the error of counting whole pages.
const MARGIN: f64 = 0.04;
/// What a refusal is held to cost beside its pause, in pages, so that even free ones stay under 2% or so.
const REFUSAL_PRICE: f64 = 3.0;
/// The pages in which the rate doubles, as a multiple of the pause's price, by the lessons that have agreed so far. The
/// first search costs about as much as one more pause would. In the end, pauses take a few percent of the time.
const TRUST: [f64; 4] = [0.5, 6.0, 32.0, 64.0];
/// After this many pages at full speed, a pause's refusals are few beside them, and to wait for a quota is quicker than
/// to spread it. After that many such pauses the last burst gains little, and it is time to see if they are bans.
pub(super) const SPRINT_PAGES: f64 = 600.0;
const SPRINTS: u32 = 5;
/// A pause of fewer intervals than this is a limiter that had only just run dry, and no ban.
const BRIEF: f64 = 4.0;
/// The share of a climb that may have been over the limit of such a limiter, paid for by what it had saved.
const SAVED: f64 = 0.3;
/// A refusal that was put up with may have been the limit's. A rate a tenth too high meets one in this many pages.
const FAULT_PAGES: f64 = 10.0;
/// A rate that lasted once and has now been banned keeps this much: a second ban costs more than the caution.
const BANNED: f64 = 0.7;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Climb {
    /// Where it started, in requests a second: just under the estimated limit.
    pub(crate) start: f64,
    /// The pages served at the full rate since then, and about how many of them double the rate. Under 0, it is flat.
    pub(crate) pages: f64,
    pub(crate) doubles_in: f64,
    /// The pages that the host lets through at any speed. Only a rate that outlasts them proves anything.
    pub(crate) burst: f64,
    /// The highest rate that has done so.
    pub(crate) lasted: f64,
    /// The highest start of the lessons that have agreed.
    pub(crate) best: f64,
    /// The length of the last pause, or half of what this was before if that is more.
    pub(crate) pause_ms: f64,
    /// The lessons so far, and those in a row that have agreed on the limit.
    pub(crate) lessons: u32,
    pub(crate) agreed: u32,
    /// Every cycle so far has been run at full speed, because its pause was cheap.
    pub(crate) is_sprint: bool,
    /// The last pause began with failures, and not with 429s, 403s or a block page.
    pub(crate) is_from_failures: bool,
}

impl Climb {
    /// A rate of which nothing else is known.
    pub(crate) fn from(start: f64, doubles_in: f64) -> Self {
        Self { start, doubles_in, lessons: 1, ..Self::default() }
    }

    pub(crate) fn per_second(&self) -> f64 {
        self.after(self.pages)
    }

    /// The curve is flat at first, where the limit probably is. A search then goes on in a straight line, so as not to
    /// overshoot by much. Past a limit that was agreed on, it gets ever steeper, for that limit has been raised.
    fn after(&self, pages: f64) -> f64 {
        let progress = pages.max(0.0) / self.doubles_in.max(1.0);
        let bend = if self.agreed == 0 { 1.0 / (1.0 + progress / 3.0) } else { 1.0 + progress };
        within(self.start * (1.0 + progress * progress * bend), SLOWEST, FASTEST)
    }

    /// Whether the rate is still under the estimate, where the limit itself would not refuse.
    pub(super) fn is_under_limit(&self) -> bool {
        self.per_second() * (1.0 - MARGIN) < self.start
    }

    /// The highest rate that this climb has shown the host to bear: the one that it had a burst before its end.
    fn lasted(&self, cycle: &Cycle, stop: &Stop, burst: f64) -> f64 {
        let is_brief = stop.length_ms() / 1000.0 * self.per_second() < BRIEF;
        let paced = self.pages.min(cycle.pages);
        // The last pages went before the rate had risen for those that were out with them.
        let late = stop.refused - f64::from(stop.probes) - 1.0;
        let over = if is_brief { burst.max(SAVED * paced) } else { burst } + late + FAULT_PAGES * cycle.faults;
        // A bucket's burst has paid for a part of that rate, and a window's for none. A ban may be either's.
        let paid = if paced > burst { burst / paced * if is_brief { 1.0 } else { 0.5 } } else { 1.0 };
        let lasted = self.after(self.pages - over).min(1000.0 / cycle.gap_ms) * (1.0 - paid);
        lasted.max(if !is_brief && cycle.pages >= burst / 2.0 { self.lasted * BANNED } else { 0.0 })
    }

    /// What a cycle and its pause teach.
    pub(super) fn learn(cycle: &Cycle, stop: &Stop) -> Self {
        let full_speed =
            Self { start: 1000.0 / cycle.gap_ms.max(1000.0 / FASTEST), is_sprint: true, ..Self::default() };
        let before = stop.before.as_ref().unwrap_or(&full_speed);
        let (refused_at, pause_ms) = (before.per_second(), stop.length_ms());

        let least = if before.lessons == 0 && cycle.pages < MEASURABLE { UNMEASURED } else { 0.0 };
        let average = (cycle.pages.max(1.0) * 1000.0 / (cycle.open_ms + pause_ms)).max(least);
        let burst = if before.burst > 0.0 { before.burst } else { cycle.pages };
        let lasted = before.lasted(cycle, stop, burst);
        let is_sprint = before.is_sprint && before.lessons < SPRINTS && cycle.pages >= SPRINT_PAGES;
        let limit = if is_sprint { refused_at } else { average.max(lasted).min(refused_at) };

        // Whether the limit has fallen, or chance has worn the estimate down, it is time to search again.
        let is_news = before.is_sprint || limit < before.best / 2.0;
        let agreed = if is_news { 0 } else { before.agreed.saturating_add(1) };
        let pause_ms = pause_ms.max(before.pause_ms / 2.0);
        let price = pause_ms / 1000.0 * limit + REFUSAL_PRICE;
        // The further the estimate is from the rate that was refused, the less it is trusted.
        let closeness = if is_news { 1.0 } else { (limit / refused_at).max(0.5) };
        let start = within(limit * (1.0 - MARGIN), SLOWEST, FASTEST);
        Self {
            start,
            best: if is_news { start } else { start.max(before.best) },
            pages: 0.0,
            doubles_in: price * closeness * TRUST[(agreed as usize).min(TRUST.len() - 1)],
            burst,
            lasted,
            pause_ms,
            lessons: before.lessons.saturating_add(1),
            agreed,
            is_sprint,
            is_from_failures: stop.is_failure,
        }
    }
}
