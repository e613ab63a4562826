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
/// What a job counts for beside its URL and its payload: its place here, in its line and in the pump's set of keys.
const JOB_BYTES: u32 = 128;
/// The look-ahead's limit in bytes is this much, and as much again for each 65,536 jobs that it holds. So a list of
/// uploads is read a few at a time, and a list of URLs is not held back.
const AHEAD_BYTES: u64 = 32 << 20;
const AHEAD_BYTES_A_JOB: u64 = AHEAD_BYTES >> 16;
/// What a queue can hold: ten million links of a hundred characters, within wasm's 4 GB.
const MOST_BYTES: u64 = 2_500_000_000;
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

    /// How many jobs to pull now, if any, and how many bytes of them.
    fn pull(&mut self, timers: &mut Timers) -> Option<(u32, u64)> {
        let (most, is_idle) = (self.most_ahead(), self.has_free_slot());
        let intake = self.intake.as_mut().filter(|intake| !intake.is_pulling && self.options.concurrency > 0)?;
        let room = intake.ahead.saturating_sub(self.unfinished);
        let is_short = room > intake.ahead / TOP_UP_AT;
        let bytes =
            (AHEAD_BYTES + AHEAD_BYTES_A_JOB * u64::from(self.unfinished)).saturating_sub(self.unfinished_bytes);
        // However large the jobs are, each slot gets one.
        intake.is_pulling = is_short && (bytes > 0 || (is_idle && self.unfinished < self.options.concurrency));
        if !is_short && is_idle && intake.ahead < most && intake.review_at.is_none() {
            (intake.review_at, intake.ended) = (Some(timers.set(REVIEW_MS.into(), Alarm::Intake(self.id))), 0);
        }
        intake.is_pulling.then_some((room, bytes))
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
    pub(super) fn pull(&mut self, timers: &mut Timers) -> Option<(CallerId, (u32, u64))> {
        self.0.iter_mut().find_map(|caller| Some((caller.id, caller.pull(timers)?)))
    }
}

impl Queue {
    /// Counts a new job's memory.
    pub(super) fn count_bytes(&mut self, index: u32, payload_bytes: u32) {
        let entry = &mut self.entries[index];
        entry.bytes = (JOB_BYTES + entry.job.url().len() as u32).saturating_add(payload_bytes);
        self.bytes += u64::from(entry.bytes);
        self.callers[entry.caller].unfinished_bytes += u64::from(entry.bytes);
    }

    /// Whether its jobs and their payloads come to 2.5 GB. A pump that takes in links without bound refuses them then.
    pub fn is_full(&self) -> bool {
        self.bytes >= MOST_BYTES
    }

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
