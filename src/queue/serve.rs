//! A job's way to its next attempt: its own wait, its line, and the engine's answer.

use super::{
    Attempt, JobId, Output, Queue,
    entry::State,
    hop,
    lines::{Awaits, Line},
    timers::Alarm,
};
use crate::{
    fleet::Clearance,
    model::{Admission, Error, Permit, Reason, Timeouts, time},
};

impl Queue {
    /// Has a job sit out `wait_ms`, and then join its line.
    pub(super) fn enqueue(&mut self, index: u32, wait_ms: u64, reason: Reason) {
        if wait_ms == 0 {
            return self.join_line(index);
        }
        self.set_state(index, State::Delayed);
        self.note_wait(self.entries[index].caller, wait_ms);
        let extra = self.entries[index].edit();
        (extra.not_before, extra.waits_for) = (Some(self.timers.set(wait_ms, Alarm::Delay(index))), reason);
    }

    pub(super) fn join_line(&mut self, index: u32) {
        self.set_state(index, State::InLine);
        let entry = &mut self.entries[index];
        if self.callers[entry.caller].options.postpones {
            entry.edit().in_line_at = self.timers.now();
        }
        self.lines.join(entry, index, &mut self.callers, &mut self.timers);
    }

    /// Answers the first job of a line, or puts the line to sleep.
    pub(super) fn serve(&mut self, line: u32, now: u64) {
        let mut wait = (Reason::RetryBudget, u64::MAX);
        for rank in 0..self.lines[line].ranks.len() {
            let index = self.next_in(line, rank);
            if self.holds.stop(&self.entries[index]) {
                return self.lines.sleep(line, Awaits::Canary, Reason::Probing, &mut self.callers);
            }
            if self.engine.is_forbidden(&self.entries[index].job) {
                self.detach(index, now);
                return self.give_up(index, Reason::Forbidden);
            }
            if !self.clear_with_login(line, index, now) || !self.clear_with_proxies(line, index, now) {
                return;
            }
            if !self.clear_with_robots(line, index, now) || !self.clear_with_fleet(line, index, now) {
                return;
            }
            let (reason, not_before, is_retryable) = match self.engine.admit(&self.entries[index].job, now) {
                Admission::Send { permit, timeouts } => return self.send(line, index, permit, timeouts, now),
                // The budget holds retries only, so a first try behind them may still go.
                Admission::Wait { reason: Reason::RetryBudget, wait_ms } => {
                    wait.1 = wait.1.min(wait_ms);
                    continue;
                }
                // Only one of the host's quotas is spent, so the jobs behind this one may draw on another.
                Admission::Wait { reason: reason @ (Reason::QuotaSpent | Reason::ServerWait), wait_ms }
                    if self.pause_ms(index, now) == 0 =>
                {
                    self.detach(index, now);
                    return if self.postpones(index, wait_ms) {
                        self.postpone(index, wait_ms)
                    } else {
                        self.enqueue(index, wait_ms, reason)
                    };
                }
                Admission::Wait { reason, wait_ms } => {
                    wait = (reason, wait_ms);
                    break;
                }
                Admission::DeadLetter { reason, not_before } => (reason, not_before, true),
                Admission::GiveUp { reason } => (reason, None, false),
            };
            self.detach(index, now);
            return if is_retryable {
                self.dead_letter(index, reason, not_before)
            } else {
                self.give_up(index, reason)
            };
        }
        let (reason, wait_ms) = wait;
        // A report of our own will come. Only a slot or a probe that somebody else holds needs the timer.
        let is_ours = reason != Reason::NetworkDown && self.lines.in_flight(self.lines[line].host_hash) > 0;
        self.rest(line, reason, Some(wait_ms).filter(|_| !(reason.awaits_report() && is_ours)), now);
    }

    /// The first job of a rank, unless the engine wants a probe from elsewhere among the jobs that have not been tried.
    fn next_in(&self, line: u32, rank: usize) -> u32 {
        let ranks = &self.lines[line].ranks;
        let first = ranks[rank].1[0];
        let Some((_, untried)) = ranks.iter().find(|(rank, _)| *rank == 0) else { return first };
        let place = self.engine.probe_place(&self.entries[first].job);
        place.map_or(first, |share| untried[((untried.len() - 1) as f64 * share) as usize])
    }

    /// Whether the fleet, if there is one, lets the job be admitted. If not, its line is put to sleep.
    fn clear_with_fleet(&mut self, line: u32, index: u32, now: u64) -> bool {
        if self.engine.fleet.is_none() {
            return true;
        }
        let job = &self.entries[index].job;
        let clearance = self.engine.clear(job, time::ms(now));
        if clearance != Clearance::Clear {
            self.to_share.push_back((job.host().to_owned(), clearance == Clearance::Exchange));
        }
        match clearance {
            Clearance::Clear => return true,
            Clearance::Exchange => self.lines.sleep(line, Awaits::News, Reason::HostBusy, &mut self.callers),
            Clearance::Wait(wait) => self.rest(line, Reason::HostBusy, Some(time::whole(wait).max(1)), now),
        }
        false
    }

    /// The exchange with the fleet that a line has waited for has ended.
    #[cfg(feature = "wasm")]
    pub(crate) fn handle_news(&mut self, host: &str) {
        self.lines.hear_news(crate::model::hash::text(host), &mut self.callers, &mut self.timers);
    }

    /// A pool has a slot free for a caller that borrows them.
    #[cfg(feature = "wasm")]
    pub(crate) fn handle_offer(&mut self, caller: super::CallerId) {
        if let Some(caller) = self.callers.get_mut(caller) {
            caller.has_offer = true;
        }
    }

    /// Puts a line to sleep for `wait_ms`, or else until the next report on its host.
    pub(super) fn rest(&mut self, line: u32, reason: Reason, wait_ms: Option<u64>, now: u64) {
        let postpones = self.callers[self.lines[line].caller].options.postpones;
        let wait_ms = if postpones { Some(super::places::next_look(wait_ms)) } else { wait_ms };
        self.note_wait(self.lines[line].caller, wait_ms.unwrap_or(0));
        let awaits = wait_ms.map_or(Awaits::Report, |ms| Awaits::Time(self.timers.set(ms, Alarm::Line(line))));
        let group = self.lines[line].jobs().next().and_then(|index| self.engine.group_hash(&self.entries[index].job));
        self.lines.set_group(line, group);
        self.lines.sleep(line, awaits, reason, &mut self.callers);
        if postpones {
            self.postpone_waiters(line, now);
        }
    }

    fn send(&mut self, line: u32, index: u32, permit: Permit, timeouts: Timeouts, now: u64) {
        self.lines.take_turn(line);
        self.detach(index, now);
        self.set_state(index, State::Out);
        self.start_deadline(index);
        let (id, canary_of) = (self.id(index), self.entries[index].extra().canary_of.map(|of| self.id(of.witness)));
        let fetch = self.entries[index].extra().robots;
        let (cookies, robots_for) = (self.cookies_for(index), fetch.map(|fetch| self.id(fetch.asker)));
        self.start_crawl_delay(index);
        let proxy = self.take_proxy(index);
        self.number_request(index);
        let bypass_cache = self.must_bypass_cache(index, now);
        let entry = &mut self.entries[index];
        let (resume, streamed) = entry.begin_attempt();
        if self.callers[entry.caller].options.postpones {
            self.places.note_send(entry.lane_key(), self.timers.now());
        }
        let job = entry.job.clone();
        // No more of a robots.txt is read than a pump reads ahead, and a page's limit is not meant for it.
        let max_body_bytes = self.engine.policy_for(&job).guard.max_body_bytes.filter(|_| fetch.is_none());
        let extra = entry.edit();
        let must_record = !job.is_idempotent();
        extra.may_have_effect |= must_record;
        (extra.permit, extra.sent_at) = (Some(permit), now);
        self.outputs.push_back(Output::Send(Attempt {
            id,
            canary_of,
            robots_for,
            drop_headers: hop::dropped_headers(&job, fetch, self.engine.policy()),
            has_body: !job.has_become_get() && fetch.is_none(),
            bypass_cache,
            cookies,
            resume,
            must_record,
            proxy,
            timeouts,
            max_body_bytes: max_body_bytes.map(|most| most.saturating_sub(streamed)),
            job,
        }));
    }

    /// Cancels the permit of a job that is out.
    pub(super) fn take_back(&mut self, index: u32, now: u64) {
        self.give_back_proxy(index);
        let entry = &mut self.entries[index];
        if let Some(permit) = entry.edit().permit.take() {
            // A permit that has long expired holds nothing.
            _ = self.engine.cancel(permit, now);
        }
        self.finish(index);
    }

    /// Notes the end of a job's attempt, and wakes the lines that it may have freed: its host's and its group's.
    pub(super) fn finish(&mut self, index: u32) {
        let entry = &self.entries[index];
        self.lines.finish(entry, &mut self.callers, &mut self.timers);
        if let group @ Some(_) = self.engine.group_hash(&entry.job) {
            let is_freed = |line: &Line| line.group == group && line.reason.awaits_report() && line.is_asleep();
            self.lines.wake_all(is_freed, &mut self.callers, &mut self.timers);
        }
    }

    /// For a pump that has not sent an [`Attempt`] at once: whether it may still go. If its host has been paused
    /// meanwhile it may not, and the job waits again, at no cost.
    pub fn handle_delay(&mut self, id: JobId, now: u64) -> Result<bool, Error> {
        let index = self.find(id, |state| state == State::Out)?;
        let is_paused = self.pause_ms(index, now) > 0;
        if is_paused {
            self.handle_dropped(id, false, now)?;
        }
        Ok(!is_paused)
    }

    /// Says that an attempt was dropped with no outcome, as at a stop. It costs no attempt, and the host is not blamed.
    /// `was_sent` is `false` only if the request provably did not go out.
    pub fn handle_dropped(&mut self, id: JobId, was_sent: bool, now: u64) -> Result<(), Error> {
        self.timers.tick(now);
        let index = self.find(id, |state| state == State::Out)?;
        self.detach(index, now);
        let entry = &mut self.entries[index];
        if entry.job.is_idempotent() {
            self.join_line(index);
        } else if was_sent {
            self.give_up(index, Reason::OutcomeUnknown);
        } else {
            self.go_again(index, 0, Reason::Aborted);
        }
        Ok(())
    }

    /// Answers an [`Again`](Output::Again) for a redirect that the user does not want followed. Call it before the next
    /// `poll`. The job fails, and nothing is sent to the target.
    pub fn handle_out_of_scope(&mut self, id: JobId, now: u64) -> Result<(), Error> {
        self.timers.tick(now);
        let index = self.find(id, |state| matches!(state, State::InLine | State::Delayed))?;
        self.detach(index, now);
        self.give_up(index, Reason::OutOfScope);
        Ok(())
    }

    pub(super) fn start_deadline(&mut self, index: u32) {
        let entry = &mut self.entries[index];
        let is_due = entry.extra().deadline.is_none() && !entry.is_streaming() && !entry.is_errand();
        if let Some(ms) = self.callers[entry.caller].options.deadline_ms.filter(|_| is_due) {
            entry.edit().deadline = Some(self.timers.set(ms, Alarm::Deadline(index)));
        }
    }

    pub(super) fn stop_deadline(&mut self, index: u32) {
        let entry = &mut self.entries[index];
        if entry.extra().deadline.is_some() {
            self.timers.cancel(entry.edit().deadline.take(), Alarm::Deadline(index));
        }
    }
}
