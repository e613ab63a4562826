//! Keeps back pages that may be a block with no wording, while a URL that was good is requested again.
//!
//! The canary is that earlier job's own request, so the queue keeps the few jobs of each lane that the engine may ask
//! for: its *witnesses*. A canary that can no longer be had, as with a link that works once, proves nothing. Its pages
//! then wait for the host's next clear answer, and are delivered if there is to be none.

use std::collections::VecDeque;

use super::{
    OWN, Queue,
    entry::{CanaryOf, Entry, State},
    lines::Awaits,
    slab::Keyed,
};
use crate::model::{Action, Decision, Event, Job, Reason};

/// Past this much in all, a host that has pages held is sent nothing but its canary.
const MOST_HELD_BYTES: u64 = 64 << 20;
/// What the pump's own record of a held page is counted as, so that the bound holds for tiny pages too.
const PAGE_OVERHEAD_BYTES: u64 = 4096;
/// As many lanes keep their witnesses as the engine remembers hosts.
const MOST_LANES: usize = 50_000;

#[derive(Debug)]
struct Page {
    index: u32,
    /// The engine's number for its hold. `None` once a canary has proved nothing of it.
    hold: Option<u32>,
    bytes: u64,
}

/// One identity on one host.
#[derive(Debug, Default)]
struct Lane {
    /// Each with the hop that was good, since its job may go on.
    witnesses: Vec<(u32, Job)>,
    pages: Vec<Page>,
    /// The canary that the engine has asked for, and has had no answer to.
    wanted: Option<Job>,
    canaries: u32,
    /// A canary has ended with the engine none the wiser, so no other goes for the pages that are held.
    is_unanswered: bool,
}

#[derive(Debug, Default)]
pub(super) struct Holds {
    lanes: Keyed<Lane>,
    /// The lanes' keys, oldest first.
    order: VecDeque<u64>,
    bytes: u64,
    /// The lanes that have pages.
    holding: Vec<u64>,
}

impl Holds {
    /// Whether a job must wait because too much is held.
    pub(super) fn stop(&self, entry: &Entry) -> bool {
        self.bytes >= MOST_HELD_BYTES && !entry.is_errand() && self.holding.contains(&entry.lane_key())
    }

    fn lane(&mut self, key: u64) -> &mut Lane {
        if self.lanes.find(key).is_none() {
            self.order.push_back(key);
        }
        self.lanes.or_default(key)
    }
}

impl Queue {
    /// Acts on what a decision says of its lane's held pages. `index` is the job as it was sent.
    pub(super) fn hear_of_holds(&mut self, index: u32, decision: &Decision) {
        let entry = &self.entries[index];
        let (key, is_canary, caller) = (entry.lane_key(), entry.is_canary(), entry.caller);
        let cause = decision.cause.unwrap_or(decision.reason);
        let is_pause = |event: &Event| matches!(event, Event::HostPaused { reason: Reason::Blocked, .. });
        let is_blocked = cause == Reason::Blocked || decision.events.iter().any(is_pause);
        // The host has turned this one URL away, with another answer than the held pages got.
        let is_spent =
            is_canary && !is_blocked && matches!(cause, Reason::Forbidden | Reason::LoginRequired | Reason::GeoBlocked);
        let is_page = decision.action == Action::Accept && decision.hold.is_none() && entry.extra().robots.is_none();
        if is_blocked || is_page {
            self.settle_pages(key, None, is_page);
        }
        if is_page && !is_canary && self.callers[caller].options.canaries {
            self.keep_witnesses(key, index);
        }
        for event in &decision.events {
            match event {
                Event::HoldReleased { hold, .. } | Event::HoldRejected { hold, .. } => {
                    let (lane, is_real) = (self.holds.lane(key), matches!(event, Event::HoldReleased { .. }));
                    lane.wanted = None;
                    if is_spent && !is_real {
                        lane.pages.iter_mut().filter(|page| page.hold == Some(*hold)).for_each(|page| page.hold = None);
                    } else {
                        self.settle_pages(key, Some(*hold), is_real);
                    }
                }
                Event::CanaryWanted { job, .. } => {
                    self.holds.lane(key).wanted = Some(job.clone());
                    if self.callers[caller].options.canaries || is_canary {
                        self.start_canary(key);
                    }
                }
                _ => {}
            }
        }
    }

    /// Keeps those of a lane's good jobs, this one included, that the engine may yet ask for.
    fn keep_witnesses(&mut self, key: u64, index: u32) {
        let urls = self.engine.canary_urls(&self.entries[index].job);
        if urls.iter().all(Option::is_none) {
            return;
        }
        let lane = self.holds.lane(key);
        let newest = &self.entries[index].job;
        let is_needless = |(_, job): &mut (u32, Job)| {
            job.url() == newest.url() || !urls.iter().any(|kept| kept.as_deref() == Some(job.url()))
        };
        let needless: Vec<_> = lane.witnesses.extract_if(.., is_needless).collect();
        if urls.iter().any(|kept| kept.as_deref() == Some(newest.url())) {
            lane.witnesses.push((index, newest.clone()));
            self.entries[index].pins += 1;
        }
        needless.into_iter().for_each(|(each, _)| self.unpin(each));

        if self.holds.lanes.len() > MOST_LANES
            && let Some(oldest) = self.holds.order.pop_front()
        {
            match self.holds.lanes.get(oldest) {
                Some(lane) if lane.canaries > 0 || !lane.pages.is_empty() => self.holds.order.push_back(oldest),
                _ => self
                    .holds
                    .lanes
                    .remove(oldest)
                    .iter()
                    .flat_map(|lane| &lane.witnesses)
                    .for_each(|&(each, _)| self.unpin(each)),
            }
        }
    }

    pub(super) fn unpin(&mut self, index: u32) {
        self.entries[index].pins -= 1;
        self.forget_if_unused(index);
    }

    pub(super) fn hold(&mut self, index: u32, hold: u32, bytes: u64) {
        self.stop_deadline(index);
        self.set_state(index, State::Held);
        let (key, bytes) = (self.entries[index].lane_key(), bytes.saturating_add(PAGE_OVERHEAD_BYTES));
        self.holds.bytes += bytes;
        if !self.holds.holding.contains(&key) {
            self.holds.holding.push(key);
        }
        let lane = self.holds.lane(key);
        lane.pages.push(Page { index, hold: Some(hold), bytes });
        lane.is_unanswered = false;
    }

    /// Queues the canary that is wanted, as a repeat of its witness. With no witness it cannot be had.
    fn start_canary(&mut self, key: u64) {
        let lane = self.holds.lane(key);
        let Some(wanted) = &lane.wanted else { return };
        let found = lane.witnesses.iter().find(|(_, job)| job.url() == wanted.url());
        let Some((witness, job)) = found.map(|(each, job)| (*each, job.repeated(wanted.rank()))) else {
            return self.give_up_canary(key);
        };
        lane.canaries += 1;
        // Held pages may fill a borrowed pool, so there the canary needs no slot of it.
        let caller = self.callers.get(self.entries[witness].caller).filter(|caller| !caller.options.borrows_slots);
        let index = self.insert(job, caller.map_or(OWN, |caller| caller.id));
        self.entries[witness].pins += 1;
        self.entries[index].edit().canary_of = Some(CanaryOf { witness, lane: key });
        self.join_line(index);
    }

    /// Whether it is the canary of calls that have all ended. Their caller would not expect more requests.
    pub(super) fn is_orphan(&self, index: u32) -> bool {
        let entry = &self.entries[index];
        let is_unawaited = |of: CanaryOf| !self.holds.holding.contains(&of.lane);
        !self.callers[entry.caller].options.is_crawl && entry.extra().canary_of.is_some_and(is_unawaited)
    }

    /// Ends a canary that is not to be sent.
    pub(super) fn drop_canary(&mut self, index: u32) {
        if let Some(canary_of) = self.entries[index].extra().canary_of {
            self.give_up_canary(canary_of.lane);
        }
        self.end(index);
    }

    /// The canary that is wanted cannot be had.
    fn give_up_canary(&mut self, key: u64) {
        let lane = self.holds.lane(key);
        if let Some(wanted) = lane.wanted.take() {
            self.engine.forget_canary(&wanted);
        }
        lane.pages.iter_mut().for_each(|page| page.hold = None);
    }

    pub(super) fn end_canary(&mut self, index: u32, CanaryOf { witness, lane }: CanaryOf) {
        self.entries.remove(index);
        if let Some(lane) = self.holds.lanes.get_mut(lane) {
            lane.canaries -= 1;
            lane.is_unanswered = true;
        }
        self.unpin(witness);
    }

    /// Sees that no page is held with nothing on its way that could settle it. Returns whether anything has changed.
    pub(super) fn review_holds(&mut self) -> bool {
        let Some((key, is_unproved)) = self.holds.holding.iter().find_map(|&key| self.stranded(key)) else {
            return false;
        };
        let lane = self.holds.lane(key);
        if is_unproved {
            self.settle_pages(key, None, true);
        } else if lane.wanted.is_none() {
            self.give_up_canary(key);
        } else if !lane.is_unanswered {
            self.start_canary(key);
        } else if let Some(hold) = lane.pages.iter().find_map(|page| page.hold) {
            // With no answer the pages are not to be trusted, and are fetched again.
            self.settle_pages(key, Some(hold), false);
        }
        true
    }

    /// If a lane's pages wait for nothing: its key, and whether a canary has already proved nothing of them all.
    fn stranded(&self, key: u64) -> Option<(u64, bool)> {
        let lane = self.holds.lanes.get(key).filter(|lane| lane.canaries == 0)?;
        let entry = &self.entries[lane.pages.first()?.index];
        if lane.pages.iter().any(|page| page.hold.is_some()) {
            return Some((key, false));
        }
        let has_more = self.lines.in_flight(entry.job.host_hash) > 0 || self.lines.has_line_of(entry);
        // A call, or a page that fills a borrowed pool, cannot wait for the others.
        let can_wait = self.callers[entry.caller].options.is_crawl && self.holds.bytes < MOST_HELD_BYTES;
        (!(has_more && can_wait)).then_some((key, true))
    }

    /// Delivers the pages under one hold, or has them fetched again.
    fn settle_pages(&mut self, key: u64, hold: Option<u32>, are_real: bool) {
        for index in self.take_pages(key, |page| page.hold == hold) {
            if are_real { self.deliver(index) } else { self.go_again(index, 0, Reason::Blocked) }
        }
    }

    pub(super) fn drop_held(&mut self, index: u32) {
        self.take_pages(self.entries[index].lane_key(), |page| page.index == index);
    }

    fn take_pages(&mut self, key: u64, is_meant: impl Fn(&Page) -> bool) -> Vec<u32> {
        let Holds { lanes, bytes, holding, .. } = &mut self.holds;
        let Some(lane) = lanes.get_mut(key).filter(|lane| !lane.pages.is_empty()) else { return Vec::new() };
        let was_full = *bytes >= MOST_HELD_BYTES;
        let taken = lane.pages.extract_if(.., |page| is_meant(page)).inspect(|page| *bytes -= page.bytes);
        let taken: Vec<u32> = taken.map(|page| page.index).collect();
        if lane.pages.is_empty() {
            holding.retain(|&each| each != key);
        }
        if was_full && !taken.is_empty() {
            self.lines.wake_all(|line| line.awaits == Awaits::Canary, &mut self.callers, &mut self.timers);
        }
        taken
    }

    /// Lets go of a caller's witnesses.
    #[cfg(feature = "wasm")]
    pub(super) fn forget_witnesses(&mut self, caller: super::CallerId) {
        for at in 0..self.holds.order.len() {
            let Some(lane) = self.holds.lanes.get_mut(self.holds.order[at]) else { continue };
            let own = lane.witnesses.extract_if(.., |(each, _)| self.entries[*each].caller == caller);
            own.collect::<Vec<_>>().into_iter().for_each(|(each, _)| self.unpin(each));
        }
    }
}
