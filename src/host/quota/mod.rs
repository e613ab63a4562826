//! Counts down advertised quotas, so that the host never has to refuse.
//!
//! A host may name several, such as one for search and one for the rest. Each is counted apart, and one that is used up
//! holds only the requests that draw on it. Which those are is learned from the responses: see [`route`].

pub(crate) mod route;

use self::route::Route;
use super::{
    change::{Change, Seen},
    pause::{self, Pause},
};
use crate::model::{
    Job, Quota,
    time::{instants, ms},
};

/// A busy worker may read a response this much later than another reads a newer one. Resets are told no more finely.
const TOGETHER_MS: f64 = 1000.0;
/// GitHub has about ten. A host that names one for each URL must not fill the memory.
const MOST_COUNTS: usize = 32;

/// The quotas of one identity on one host.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Allowance {
    /// The one last heard of is last.
    pub(crate) counts: Vec<Count>,
}
instants!(Allowance: counts);

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Count {
    /// The least that the host has said is left in this window.
    pub(crate) remaining: u32,
    /// The whole quota, or the most that has been seen left of it.
    pub(crate) limit: u32,
    pub(crate) reset_at: Option<f64>,
    pub(crate) change: Change,
    /// Its name, hashed. Every request draws on one that has none.
    pub(crate) name: Option<u32>,
    /// What the requests that drew on it have in common.
    pub(crate) route: Route,
    /// The wait for it, where that does not hold the other quotas' requests.
    pub(crate) pause: Option<Box<Pause>>,
}
instants!(Count: reset_at, change, pause);

impl Count {
    fn remaining(&self, now: f64) -> u32 {
        if self.reset_at.is_some_and(|at| at <= now) { self.limit } else { self.remaining }
    }

    fn is_holding(&self, now: f64) -> bool {
        pause::running(&self.pause, now).is_some()
    }

    /// Takes the other's figures, and keeps its own route and pause.
    fn take_figures(&mut self, &Self { remaining, limit, reset_at, change, .. }: &Self) {
        (self.remaining, self.limit, self.reset_at, self.change) = (remaining, limit, reset_at, change);
    }
}

impl Allowance {
    /// What is left of the quota last heard of.
    pub(crate) fn remaining(&self, now: f64) -> u32 {
        self.counts.last().map_or(u32::MAX, |count| count.remaining(now))
    }

    /// The most requests that it lets be in flight. The host may have counted some of them already, which errs on the
    /// safe side. It is never 0: a spent quota is a pause, and after that only a request brings news.
    pub(crate) fn slots(&self, now: f64) -> u32 {
        self.remaining(now).max(1)
    }

    /// The same for the quotas that a job draws on.
    pub(crate) fn slots_for(&self, job: &Job, now: f64) -> u32 {
        let draws_on = self.draws_on(job);
        let left = self.counts.iter().filter(|count| draws_on(count)).map(|count| count.remaining(now));
        left.min().unwrap_or(u32::MAX).max(1)
    }

    /// The longest running wait for a quota that the job draws on.
    pub(crate) fn pause_for(&self, job: &Job, now: f64) -> Option<&Pause> {
        let draws_on = self.draws_on(job);
        let pauses =
            self.counts.iter().filter(|count| draws_on(count)).filter_map(|count| pause::running(&count.pause, now));
        pauses.reduce(|longest, each| if each.until > longest.until { each } else { longest })
    }

    pub(crate) fn is_holding(&self, now: f64) -> bool {
        self.counts.iter().any(|count| count.is_holding(now))
    }

    /// Where to keep the wait for a quota that this job's response shows to be used up. `None` if the wait must hold
    /// every request: no request is known to be free of that quota, or those that draw on it cannot be told apart.
    pub(crate) fn pause_apart(&mut self, quota: Quota, job: &Job) -> Option<&mut Option<Box<Pause>>> {
        let name = quota.name.filter(|_| quota.remaining == 0)?;
        let (draws_on, named) = (self.draws_on(job), self.counts.iter().filter(|count| count.name.is_some()).count());
        let count = self.counts.iter_mut().find(|count| count.name == Some(name))?;
        (draws_on(count) && (named > 1 || route::bears(&count.route, name))).then_some(&mut count.pause)
    }

    /// Tells the quotas that a job draws on: of those with a name, all whose routes fit it best.
    fn draws_on(&self, job: &Job) -> impl Fn(&Count) -> bool + use<> {
        let steps = if self.counts.iter().any(|count| count.name.is_some()) { route::of(job) } else { Route::new() };
        let fit = move |count: &Count| route::fit(&count.route, count.name?, &steps);
        let best = self.counts.iter().filter_map(&fit).max();
        move |count| count.name.is_none() || (best.is_some() && fit(count) == best)
    }

    /// Makes this the quota last heard of. Returns it, and whether it was known.
    fn hear_of(&mut self, name: Option<u32>, route: &Route, now: f64) -> (&mut Count, bool) {
        let known = self.counts.iter().position(|count| count.name == name);
        let mut count = known.map_or_else(
            || Count { name, route: route.clone(), ..Count::default() },
            |index| self.counts.remove(index),
        );
        route::widen(&mut count.route, route);
        if self.counts.len() >= MOST_COUNTS {
            self.counts.remove(self.counts.iter().position(|count| !count.is_holding(now)).unwrap_or(0));
        }
        let last = self.counts.len();
        self.counts.push(count);
        (&mut self.counts[last], known.is_some())
    }
}

/// Takes in a response's quota. Responses overtake each other, so a higher figure counts only if its request went
/// after the lower one had arrived.
pub(crate) fn update(allowance: &mut Option<Box<Allowance>>, quota: Quota, job: &Job, sent_at: f64, change: Change) {
    let route = if quota.name.is_some() { route::of(job) } else { Route::new() };
    let (count, is_known) = allowance.get_or_insert_default().hear_of(quota.name, &route, change.at);
    if is_known && quota.remaining > count.remaining(change.at) && sent_at < count.change.at {
        return;
    }
    let limit = quota.limit.unwrap_or(count.limit.max(quota.remaining.saturating_add(1)));
    let reset_at = quota.reset_ms.map(|delay| change.at + ms(delay));
    count.take_figures(&Count { remaining: quota.remaining, limit, reset_at, change, ..Count::default() });
}

/// Notes a request that came back with no word of a quota, and may have used some.
pub(crate) fn spend(allowance: &mut Option<Box<Allowance>>, job: &Job, now: f64) {
    let Some(known) = allowance else { return };
    let draws_on = known.draws_on(job);
    known.counts.retain_mut(|count| {
        if !draws_on(count) {
            return true;
        }
        count.remaining = count.remaining.saturating_sub(1);
        count.reset_at.is_some_and(|at| at > now) || count.is_holding(now)
    });
    allowance.take_if(|known| known.counts.is_empty());
}

pub(super) fn merge(ours: &mut Option<Box<Allowance>>, theirs: &Option<Box<Allowance>>, seen: &mut Seen, part: u32) {
    for new in theirs.iter().flat_map(|theirs| &theirs.counts) {
        let known = ours.as_deref().and_then(|ours| ours.counts.iter().find(|count| count.name == new.name));
        let is_later = known.is_none_or(|known| {
            let (lead, now) = (new.change.at - known.change.at, new.change.at.max(known.change.at));
            // Two engines' responses overtake each other too: of figures that came together, the lower is the later.
            if lead.abs() < TOGETHER_MS { new.remaining(now) < known.remaining(now) } else { lead > 0.0 }
        });
        let part = part ^ new.name.unwrap_or(0);
        if seen.is_news(known.map(|known| known.change), new.change, part) && is_later {
            ours.get_or_insert_default().hear_of(new.name, &new.route, new.change.at).0.take_figures(new);
        }
        if let Some(count) = ours.iter_mut().flat_map(|ours| &mut ours.counts).find(|count| count.name == new.name) {
            route::widen(&mut count.route, &new.route);
            pause::merge(&mut count.pause, &new.pause, seen, !part);
        }
    }
}
