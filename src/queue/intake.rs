//! Reads the input only as far ahead as it takes to keep the slots busy.
//!
//! Idle slots and a backlog that hardly moves mean that its hosts are paused or slow. Others may lie further on, so the
//! look-ahead then doubles.

use super::{
    CallerId, OWN, Queue,
    caller::{Caller, Callers},
    timers::{Alarm, Timers},
};

/// Enough to fill the slots from a list in any order, and little to lose at a stop.
const FIRST_AHEAD: u32 = 1000;
/// The furthest look-ahead, which bounds what an endless input costs: about 80 MB.
const MOST_AHEAD: u32 = 200_000;
/// The same where each job is stored as it is read, as it is in a run that is meant to last the night.
const MOST_AHEAD_STORED: u32 = 2_000_000;
/// A backlog that would take longer than this is hardly moving.
const LONGEST_BACKLOG_MS: u32 = 10_000;
/// Ten doublings then take a few seconds.
const REVIEW_MS: u32 = 250;
/// The input is topped up once this share of the look-ahead is free, not for each job that ends.
const TOP_UP_AT: u32 = 16;

#[derive(Debug)]
pub(super) struct Intake {
    ahead: u32,
    is_pulling: bool,
    review_at: Option<u64>,
    /// Jobs that have ended since the review was set.
    pub(super) ended: u32,
}

impl Caller {
    fn most_ahead(&self) -> u32 {
        if self.options.stores_input { MOST_AHEAD_STORED } else { MOST_AHEAD }
    }

    /// How many jobs to pull now, if any.
    fn pull(&mut self, timers: &mut Timers) -> Option<u32> {
        let (most, is_idle) = (self.most_ahead(), self.has_free_slot());
        let intake = self.intake.as_mut().filter(|intake| !intake.is_pulling && self.options.concurrency > 0)?;
        let room = intake.ahead.saturating_sub(self.unfinished);
        intake.is_pulling = room > intake.ahead / TOP_UP_AT;
        if !intake.is_pulling && is_idle && intake.ahead < most && intake.review_at.is_none() {
            (intake.review_at, intake.ended) = (Some(timers.set(REVIEW_MS.into(), Alarm::Intake(self.id))), 0);
        }
        intake.is_pulling.then_some(room)
    }

    pub(super) fn review_intake(&mut self) {
        let (most, is_idle) = (self.most_ahead(), self.has_free_slot());
        let Some(intake) = &mut self.intake else { return };
        let is_slow = intake.ended.saturating_mul(LONGEST_BACKLOG_MS / REVIEW_MS) < intake.ahead;
        if is_slow && is_idle && !intake.is_pulling {
            intake.ahead = (intake.ahead * 2).min(most);
        }
        intake.review_at = None;
    }

    pub(super) fn close_input(&mut self, timers: &mut Timers) {
        timers.cancel(self.intake.take().and_then(|intake| intake.review_at), Alarm::Intake(self.id));
    }
}

impl Callers {
    pub(super) fn pull(&mut self, timers: &mut Timers) -> Option<(CallerId, u32)> {
        self.0.iter_mut().find_map(|caller| Some((caller.id, caller.pull(timers)?)))
    }
}

impl Queue {
    /// Says that there is an input to read jobs from. [`Output::Pull`](crate::Output::Pull) then says when, and the
    /// queue does not finish before the input has.
    pub fn open_input(&mut self) {
        self.open_input_for(OWN);
    }

    /// Answers a [`Pull`](crate::Output::Pull), once its jobs have been pushed.
    pub fn handle_pulled(&mut self, has_more: bool) {
        self.handle_pulled_for(OWN, has_more);
    }

    pub(crate) fn open_input_for(&mut self, caller: CallerId) {
        let new = Intake { ahead: FIRST_AHEAD, is_pulling: false, review_at: None, ended: 0 };
        self.callers[caller].intake.get_or_insert(new);
    }

    pub(crate) fn handle_pulled_for(&mut self, caller: CallerId, has_more: bool) {
        let Some(caller) = self.callers.get_mut(caller) else { return };
        match &mut caller.intake {
            Some(intake) if has_more => intake.is_pulling = false,
            _ => caller.close_input(&mut self.timers),
        }
    }
}
