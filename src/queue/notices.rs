//! A long wait in a crawl is never silent: it is told once, with what stands behind it and when that should be done.

use std::collections::VecDeque;

use serde::Serialize;

use super::{CallerId, Queue, Wait, lines::Awaits, slab::Keyed, timers::Alarm};
use crate::model::{Reason, time};

/// A person who sees nothing for this long takes the program to be hung.
const LONG_MS: u64 = 30_000;
/// A wait is told this long after it begins, by when the requests that were out with it have come back.
const SETTLE_MS: u64 = 1000;
/// A slow pace is a long wait before every request. It is told this often.
const PACE_TOLD_EVERY_MS: u64 = 600_000;
/// Past this many lanes all are forgotten, which costs only that some waits are told twice.
const MOST_LANES: usize = 200_000;

/// A wait of over 30 seconds that has just begun.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LongWait {
    /// The wait. Its `jobs` include those that sit out a wait of their own.
    #[serde(flatten)]
    pub wait: Wait,
    /// The input has not ended, so there may be more jobs behind it.
    pub may_be_more: bool,
    /// An estimate of the Unix time in milliseconds at which those jobs will be done, if the host keeps to the rate and
    /// the quota that it has shown.
    pub ends_at: u64,
}

#[derive(Debug, Default)]
struct Told {
    /// Until when nothing more is said of the lane.
    until: u64,
    /// Its longest wait for a quota, which is the best guess at the quota's window.
    window_ms: u64,
}

#[derive(Debug, Default)]
pub(super) struct Notices {
    review_at: Option<u64>,
    told: Keyed<Told>,
    pub(super) ready: VecDeque<(CallerId, LongWait)>,
}

/// The jobs of one caller in one lane.
struct Behind {
    /// The job that can go first, and when and why it waits.
    index: u32,
    until: u64,
    reason: Reason,
    jobs: u64,
}

impl Queue {
    /// Notes that a line or a job of this caller has begun to wait.
    pub(super) fn note_wait(&mut self, caller: CallerId, wait_ms: u64) {
        if wait_ms > LONG_MS && self.callers[caller].options.is_crawl && self.notices.review_at.is_none() {
            self.notices.review_at = Some(self.timers.set(SETTLE_MS, Alarm::Notice(0)));
        }
    }

    /// With nothing left to wait for, there is nothing to tell.
    pub(super) fn drop_needless_review(&mut self) {
        if self.notices.review_at.is_some() && self.timers.iter().nth(1).is_none() {
            self.timers.cancel(self.notices.review_at.take(), Alarm::Notice(0));
        }
    }

    /// Tells each long wait that has not been told. It looks at every line and every timer.
    pub(super) fn review_waits(&mut self, now: u64) {
        self.notices.review_at = None;
        if self.notices.told.len() > MOST_LANES {
            self.notices.told = Keyed::default();
        }
        let lanes = self.jobs_by_lane(now);
        for (_, &Behind { index, until, reason, jobs }) in lanes.items.iter() {
            let entry = &self.entries[index];
            let caller = &self.callers[entry.caller];
            if until - now + SETTLE_MS <= LONG_MS || !caller.options.is_crawl {
                continue;
            }
            let Ok(host) = self.engine.host(entry.job.url(), entry.job.identity(), now) else { continue };
            let told = self.notices.told.or_default(entry.line_key());
            // Jobs leave a pause spread out, so its end moves a little without being news.
            if until < told.until + LONG_MS {
                continue;
            }
            let reason = host.paused.unwrap_or(reason);
            let is_pace = matches!(reason, Reason::Pace | Reason::CrawlDelay);
            told.until = if is_pace { until.max(now + PACE_TOLD_EVERY_MS) } else { until };
            if host.quota_remaining == Some(0) {
                told.window_ms = told.window_ms.max(until - now + SETTLE_MS);
            }
            let renewed = self.engine.host(entry.job.url(), entry.job.identity(), until).ok();
            let quota = renewed.and_then(|host| host.quota_remaining).map_or(u64::MAX, |most| most.max(1).into());
            let by_rate = host.per_second.map_or(0, |per_second| time::whole(jobs as f64 * 1000.0 / per_second));
            let by_rate = by_rate.max((jobs - 1) * caller.sites.gap_ms(entry.job.host_hash));
            let ends_at = until.saturating_add(by_rate.max(((jobs - 1) / quota).saturating_mul(told.window_ms)));
            let identity = entry.job.identity().map(str::to_owned);
            let wait = Wait { host: host.host, identity, reason, until: Some(until), jobs };
            self.notices.ready.push_back((caller.id, LongWait { wait, may_be_more: caller.intake.is_some(), ends_at }));
        }
    }

    fn jobs_by_lane(&self, now: u64) -> Keyed<Behind> {
        let in_line = self.lines.iter().filter_map(|(_, line)| {
            let until = if let Awaits::Time(at) = line.awaits { self.timers.outside(at) } else { now };
            Some(Behind { index: line.jobs().next()?, until, reason: line.reason, jobs: line.len() as u64 })
        });
        let delayed = self.timers.iter().filter_map(|(until, alarm)| {
            let Alarm::Delay(index) = alarm else { return None };
            Some(Behind {
                index,
                until: until.max(now + self.pause_ms(index, now)),
                reason: self.reason_of(alarm),
                jobs: 1,
            })
        });
        let mut lanes = Keyed::default();
        for each in in_line.chain(delayed).filter(|each| !self.entries[each.index].is_errand()) {
            let until = each.until.max(now);
            let at = lanes.find_or_insert(self.entries[each.index].line_key(), || Behind { jobs: 0, until, ..each });
            let lane: &mut Behind = &mut lanes.items[at];
            lane.jobs += each.jobs;
            if until < lane.until {
                (lane.index, lane.until, lane.reason) = (each.index, until, each.reason);
            }
        }
        lanes
    }
}
