//! Counts down an advertised quota, so that the host never has to refuse.

use super::change::{Change, Seen};
use crate::model::{
    Quota,
    time::{instants, ms},
};

const TOGETHER_MS: f64 = 100.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Allowance {
    /// The least that the host has said is left in this window.
    pub(crate) remaining: u32,
    /// The whole quota, or the most that has been seen left of it.
    pub(crate) limit: u32,
    pub(crate) reset_at: Option<f64>,
    pub(crate) change: Change,
}
instants!(Allowance: reset_at, change);

impl Allowance {
    pub(crate) fn remaining(&self, now: f64) -> u32 {
        if self.reset_at.is_some_and(|at| at <= now) { self.limit } else { self.remaining }
    }

    /// The most requests that may be in flight. The host may have counted some of them already, which errs on the
    /// safe side. It is never 0: a spent quota is a pause, and after that only a request brings news.
    pub(crate) fn slots(&self, now: f64) -> u32 {
        self.remaining(now).max(1)
    }
}

/// Takes in a response's quota. Responses overtake each other, so a higher figure counts only if its request went
/// after the lower one had arrived.
pub(crate) fn update(allowance: &mut Option<Box<Allowance>>, quota: Quota, sent_at: f64, change: Change) {
    let most_seen = allowance.as_ref().map_or(0, |known| known.limit).max(quota.remaining.saturating_add(1));
    let reset_at = quota.reset_ms.map(|delay| change.at + ms(delay));
    let new = Allowance { remaining: quota.remaining, limit: quota.limit.unwrap_or(most_seen), reset_at, change };
    match allowance {
        Some(known) if quota.remaining > known.remaining(change.at) && sent_at < known.change.at => {}
        Some(known) => **known = new,
        None => *allowance = Some(Box::new(new)),
    }
}

/// Notes a request that came back with no word of the quota, and may have used some.
pub(crate) fn spend(allowance: &mut Option<Box<Allowance>>, now: f64) {
    if let Some(known) = allowance {
        known.remaining = known.remaining.saturating_sub(1);
        if known.reset_at.is_none_or(|at| at <= now) {
            *allowance = None;
        }
    }
}

pub(super) fn merge(ours: &mut Option<Box<Allowance>>, theirs: &Option<Box<Allowance>>, seen: &mut Seen, part: u32) {
    let Some(new) = theirs.as_deref() else { return };
    let is_later = ours.as_deref().is_none_or(|known| {
        let (lead, now) = (new.change.at - known.change.at, new.change.at.max(known.change.at));
        // Two engines' responses overtake each other too: of figures that came together, the lower is the later.
        if lead.abs() < TOGETHER_MS { new.remaining(now) < known.remaining(now) } else { lead > 0.0 }
    });
    if seen.is_news(ours.as_ref().map(|ours| ours.change), new.change, part) && is_later {
        ours.clone_from(theirs);
    }
}
