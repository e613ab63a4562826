//! Failures, and the second pass that a dead letter gets when all else has ended.
//!
//! It takes a few attempts to show that our own network is down. The jobs that were lost to those go again at once,
//! and keep their second pass.

use super::{
    Failure, Output, Queue,
    entry::{Pass, State},
};
use crate::model::{Event, Job, Reason};

/// One caller's dead letters.
#[derive(Debug, Default)]
pub(super) struct Passes {
    dead: Vec<u32>,
    /// Those of them that reached nobody, with no answer yet to a request sent after them.
    unreached: Vec<u32>,
}

impl Passes {
    pub(super) fn is_empty(&self) -> bool {
        self.dead.is_empty()
    }

    #[cfg(feature = "wasm")]
    pub(super) fn letters(&self) -> impl Iterator<Item = u32> {
        self.dead.iter().copied()
    }

    pub(super) fn remove(&mut self, index: u32) {
        for list in [&mut self.dead, &mut self.unreached] {
            list.iter().rposition(|&each| each == index).map(|at| list.remove(at));
        }
    }
}

impl Queue {
    pub(super) fn give_up(&mut self, index: u32, reason: Reason) {
        self.fail(index, reason, None, false);
    }

    pub(super) fn dead_letter(&mut self, index: u32, reason: Reason, not_before: Option<u64>) {
        self.fail(index, reason, Some(not_before), false);
    }

    pub(super) fn fail_at_deadline(&mut self, index: u32) {
        self.fail(index, Reason::Timeout, Some(None), true);
    }

    /// `later` is set if it may work later, and holds the time before which it will not.
    pub(super) fn fail(&mut self, index: u32, reason: Reason, later: Option<Option<u64>>, is_overdue: bool) {
        if self.entries[index].is_canary() {
            return self.end(index);
        }
        if let Some(fetch) = self.entries[index].extra().robots {
            return self.miss_robots(index, fetch, reason, later);
        }
        if self.breaks_off(index) {
            return;
        }
        self.stop_deadline(index);
        self.set_state(index, State::Failing);
        let (id, entry) = (self.id(index), &mut self.entries[index]);
        let is_crawl = self.callers[entry.caller].options.is_crawl;
        // A POST whose redirect led nowhere is no dead letter: starting it again would repeat the POST.
        let is_unknown = later.is_some() && entry.extra().may_have_effect;
        let (host, attempts) = (entry.job.host().to_owned(), entry.attempts());
        let extra = entry.edit();
        (extra.is_retryable, extra.not_before) = (later.is_some() && !is_unknown, later.flatten());
        self.outputs.push_back(Output::Fail(Failure {
            id,
            reason: if is_unknown && is_crawl { Reason::OutcomeUnknown } else { reason },
            retryable: extra.is_retryable,
            not_before: extra.not_before,
            host,
            attempts,
            junk: extra.junk.take().map(|junk| *junk),
            requeued: extra.pass != Pass::First,
            is_overdue,
        }));
    }

    /// The pump has handled a failure.
    pub(super) fn after_failure(&mut self, index: u32, now: u64) {
        let entry = &self.entries[index];
        let (extra, caller) = (entry.extra(), entry.caller);
        let may_be_excused = self.callers[caller].options.is_crawl && extra.unreached_at.is_some() && !extra.is_excused;
        if !extra.is_retryable || !(may_be_excused || self.is_owed_a_pass(index)) {
            self.end(index);
        } else if may_be_excused && self.is_offline {
            self.excuse(index, now);
        } else {
            self.bury(index, extra.not_before);
            self.callers[caller].passes.unreached.extend(may_be_excused.then_some(index));
        }
    }

    pub(super) fn bury(&mut self, index: u32, not_before: Option<u64>) {
        self.set_state(index, State::Dead);
        let entry = &mut self.entries[index];
        entry.edit().not_before = not_before;
        self.callers[entry.caller].passes.dead.push(index);
    }

    pub(super) fn is_owed_a_pass(&self, index: u32) -> bool {
        let entry = &self.entries[index];
        self.callers[entry.caller].options.second_pass && entry.extra().pass != Pass::Second
    }

    /// Notes whether a job's attempt reached anybody.
    pub(super) fn note_reach(&mut self, index: u32, is_answered: bool, events: &[Event], now: u64) {
        let extra = self.entries[index].edit();
        extra.unreached_at = (!is_answered).then_some(now);
        let sent_at = extra.sent_at;
        if is_answered {
            self.is_offline = false;
            for caller in &mut self.callers.0 {
                caller.passes.unreached.retain(|&each| self.entries[each].extra().unreached_at > Some(sent_at));
            }
        } else if events.iter().any(|event| matches!(event, Event::NetworkDown { .. })) {
            self.is_offline = true;
            for at in 0..self.callers.0.len() {
                for letter in std::mem::take(&mut self.callers.0[at].passes.unreached).into_iter().rev() {
                    self.callers.0[at].passes.remove(letter);
                    self.excuse(letter, now);
                }
            }
        }
    }

    fn excuse(&mut self, index: u32, now: u64) {
        let extra = self.entries[index].edit();
        (extra.is_excused, extra.not_before) = (true, None);
        self.reopen(index, now);
    }

    /// Gives the dead letters of a caller that has no other work their second pass. Returns whether there were any.
    pub(super) fn begin_second_pass(&mut self, now: u64) -> bool {
        let mut running = self.callers.0.iter_mut().filter(|caller| caller.options.concurrency > 0);
        let Some(caller) = running.find(|caller| caller.has_run_dry() && !caller.passes.is_empty()) else {
            return false;
        };
        for index in std::mem::take(&mut caller.passes).dead {
            let entry = &self.entries[index];
            if self.is_owed_a_pass(index) && self.is_due(&entry.job, entry.extra().not_before, now) {
                let attempts = entry.attempts();
                let extra = self.entries[index].edit();
                (extra.pass, extra.earlier_attempts, extra.is_excused) = (Pass::Second, attempts, false);
                self.reopen(index, now);
            } else {
                self.end(index);
            }
        }
        true
    }

    /// Another pass comes with fresh patience, so a dead letter gets one if it is due within that.
    pub(crate) fn is_due(&self, job: &Job, not_before: Option<u64>, now: u64) -> bool {
        not_before.is_none_or(|at| self.engine.waits_for_dead_letter(job, at, now))
    }

    fn reopen(&mut self, index: u32, now: u64) {
        let entry = &mut self.entries[index];
        entry.job = entry.job.afresh().with_patient_from(now);
        let extra = entry.edit();
        extra.unreached_at = None;
        let wait_ms = extra.not_before.take().map_or(0, |at| at.saturating_sub(now));
        self.enqueue(index, wait_ms, Reason::ServerWait);
        self.outputs.push_back(Output::Reopen { id: self.id(index), progress: self.progress_of(index) });
    }
}
