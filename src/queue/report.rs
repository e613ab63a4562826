//! What becomes of a job once its attempt has ended: it goes again, is delivered, or fails.

use super::{JobId, Output, Queue, Report, Transfer, entry::State, robots};
use crate::model::{Action, Decision, Error, Event, Fault, Outcome, Reason};
use crate::policy::JunkPolicy;

impl Queue {
    /// Says what came of an [`Attempt`](crate::Attempt). Keep a response until `poll` says what becomes of it.
    pub fn handle_outcome<'a>(
        &mut self,
        id: JobId,
        outcome: impl Into<Outcome<'a>>,
        now: u64,
    ) -> Result<Report, Error> {
        self.settle(id, outcome.into(), now)
    }

    fn settle(&mut self, id: JobId, mut outcome: Outcome, now: u64) -> Result<Report, Error> {
        self.timers.tick(now);
        let index = self.find(id, |state| state == State::Out)?;
        let entry = &mut self.entries[index];
        // The rest of an errand's body is not read.
        outcome.known.partial &= !entry.is_errand();
        let file = entry.extra().robots.map(|_| outcome.response.as_ref().and_then(|it| it.body).unwrap_or_default());
        let mut rules = None;
        let permit = entry.edit().permit.take().ok_or(Error::UnexpectedJob)?;
        if let Some(response) = &outcome.response {
            entry.note_cookies(response, now);
        }
        let mut refusal = None;
        let reported = self.engine.reduce(&permit, &mut outcome, now).and_then(|_| {
            self.compare(index, &mut outcome);
            let mut observation = outcome.known;
            rules = file.map(|file| robots::parse(file, &mut observation));
            let mut observation = self.weigh(index, observation, now);
            self.weigh_proxy(index, &mut observation);
            refusal = self.weigh_login(index, &mut observation);
            Ok(Report { decision: self.engine.report(permit, observation.clone(), now)?, observation })
        });
        self.finish(index);
        self.set_state(index, State::Loose);
        // The engine has forgotten a permit that expired long ago.
        let mut report = reported.inspect_err(|_| {
            self.give_back_proxy(index);
            self.dead_letter(index, Reason::Timeout, None);
        })?;

        let Report { decision, observation } = &mut report;
        self.note_reach(index, observation.status.is_some(), &decision.events, now);
        self.hear_of_holds(index, decision);
        if let Some(refusal) = refusal {
            self.hear_refusal(index, refusal, decision);
            return Ok(report);
        }
        self.hear_served(index, decision);
        let renewal_ms = if decision.reason == Reason::LinkExpired { self.time_renewal(index, now) } else { 0 };
        self.entries[index].job = decision.job.clone();
        self.entries[index].note_link(decision.reason);
        self.entries[index].edit().is_partial = observation.partial;
        self.entries[index].edit().junk = decision.junk.clone().map(Box::new);
        if renewal_ms > 0 && self.is_in_time(index, renewal_ms) {
            self.go_again(index, renewal_ms, Reason::LinkExpired);
        } else if !rules.is_some_and(|rules| self.read_robots(index, decision, observation, rules)) {
            self.act(index, decision, observation.bytes.unwrap_or(0));
        }
        Ok(report)
    }

    pub(super) fn act(&mut self, index: u32, decision: &Decision, bytes: u64) {
        let (entry, reason) = (&mut self.entries[index], decision.reason);
        let options = entry.extra().options;
        match decision.action {
            // A redirect is answer enough. Where a spent link leads is no page of the host's, and must not be held as one.
            Action::Accept | Action::Follow if entry.is_canary() => self.end(index),
            Action::Accept => match decision.hold.filter(|_| self.callers[entry.caller].options.canaries) {
                Some(hold) => self.hold(index, hold, bytes),
                None => self.deliver(index),
            },
            Action::Follow if options.delivers_redirect => self.deliver(index),
            Action::Follow if entry.job.details().once => self.give_up(index, Reason::CallerError),
            Action::Follow | Action::RetryNow => self.go_again(index, 0, reason),
            Action::Wait { wait_ms } if self.is_in_time(index, wait_ms) => self.go_again(index, wait_ms, reason),
            Action::Wait { .. } => self.fail_harmlessly(index, reason, None),
            Action::DeadLetter { not_before } => self.fail_harmlessly(index, reason, not_before),
            Action::GiveUp => match decision.resend_after_ms.filter(|_| options.can_confirm) {
                Some(wait_ms) if self.is_in_time(index, wait_ms) => {
                    self.entries[index].edit().resend_after_ms = wait_ms;
                    self.set_state(index, State::Confirming);
                    self.outputs.push_back(Output::Confirm { id: self.id(index) });
                }
                _ => self.give_up(index, reason),
            },
        }
    }

    /// A wait that would pass the deadline is not begun.
    fn is_in_time(&self, index: u32, wait_ms: u64) -> bool {
        self.entries[index].extra().deadline.is_none_or(|at| self.timers.now().saturating_add(wait_ms) < at)
    }

    /// The engine lets an unsafe request go on or again only if it had no effect, or as the GET after a 303.
    pub(super) fn clear_effect(&mut self, index: u32) {
        let entry = &mut self.entries[index];
        if !entry.job.is_idempotent() && !entry.job.memo().answered {
            entry.edit().may_have_effect = false;
        }
    }

    /// For a pump that can tell whether the request of an [`Attempt`](crate::Attempt) has left: `false` as it begins, and
    /// `true` just before it writes. An unsafe job whose deadline passes in between is then known to have had no effect.
    pub fn handle_departure(&mut self, id: JobId, has_left: bool) -> Result<(), Error> {
        let index = self.find(id, |state| state == State::Out)?;
        if !has_left {
            self.clear_effect(index);
        } else if !self.entries[index].job.is_idempotent() {
            self.entries[index].edit().may_have_effect = true;
        }
        Ok(())
    }

    pub(super) fn fail_harmlessly(&mut self, index: u32, reason: Reason, not_before: Option<u64>) {
        self.clear_effect(index);
        self.dead_letter(index, reason, not_before);
    }

    pub(super) fn go_again(&mut self, index: u32, wait_ms: u64, reason: Reason) {
        self.clear_effect(index);
        if self.is_orphan(index) {
            return self.drop_canary(index);
        }
        if self.postpones(index, wait_ms) {
            return self.postpone(index, wait_ms);
        }
        self.entries[index].edit().was_refused |= matches!(reason, Reason::Blocked | Reason::LoginRequired);
        self.enqueue(index, wait_ms, reason);
        if !self.entries[index].is_errand() {
            self.outputs.push_back(Output::Again { id: self.id(index), reason, progress: self.progress_of(index) });
        }
    }

    pub(super) fn deliver(&mut self, index: u32) {
        let entry = &self.entries[index];
        // Junk that was held as a possible block has proved to be only junk.
        if entry.extra().junk.is_some() && self.engine.policy_for(&entry.job).junk == Some(JunkPolicy::Reject) {
            return self.give_up(index, Reason::JunkPage);
        }
        let junk = self.entries[index].edit().junk.take().map(|junk| *junk);
        self.stop_deadline(index);
        self.set_state(index, State::Delivering);
        self.outputs.push_back(Output::Deliver { id: self.id(index), attempts: self.entries[index].attempts(), junk });
    }

    /// Answers a [`Confirm`](Output::Confirm). Say `false` only if the request is known to have had no effect.
    pub fn handle_effect(&mut self, id: JobId, took_effect: bool, now: u64) -> Result<(), Error> {
        self.timers.tick(now);
        let index = self.find(id, |state| state == State::Confirming)?;
        if took_effect {
            self.give_up(index, Reason::OutcomeUnknown);
        } else {
            self.go_again(index, self.entries[index].extra().resend_after_ms, Reason::OutcomeUnknown);
        }
        Ok(())
    }

    /// Says that a job's page or failure has been handled, which frees its slot. Returns what that did to its host: a
    /// body that was still streaming when it was accepted shows only now that the host is well.
    pub fn handle_done(&mut self, id: JobId, now: u64) -> Result<Vec<Event>, Error> {
        self.timers.tick(now);
        // The user may stop reading a body while its rest is being fetched.
        if self.find(id, |state| state != State::Delivering).is_ok_and(|index| self.entries[index].is_streaming()) {
            return self.cancel(id, now).map(|()| Vec::new());
        }
        let index = self.find(id, |state| matches!(state, State::Delivering | State::Failing))?;
        if self.entries[index].state == State::Failing {
            self.after_failure(index, now);
            return Ok(Vec::new());
        }
        let events = self.report_rest(index, None, now);
        self.end(index);
        Ok(events)
    }

    /// Says that the rest of a delivered body failed. It counts against the host like any fault, and in a crawl the
    /// page is fetched again. Returns what it did to the host.
    pub fn handle_body_fault(&mut self, id: JobId, fault: Fault, now: u64) -> Result<Vec<Event>, Error> {
        self.timers.tick(now);
        let index = self.find(id, |state| state == State::Delivering)?;
        let events = self.report_rest(index, Some(fault), now);
        self.forget_bytes(index);
        if !self.callers[self.entries[index].caller].options.is_crawl {
            self.end(index);
        } else if fault == Fault::BodyTooLarge {
            self.give_up(index, fault.into());
        } else if fault == Fault::Timeout && Transfer::has_run_too_long(None, self.entries[index].extra().sent_at, now)
        {
            self.dead_letter(index, fault.into(), None);
        } else {
            self.go_again(index, 0, fault.into());
        }
        Ok(events)
    }

    pub(super) fn report_rest(&mut self, index: u32, fault: Option<Fault>, now: u64) -> Vec<Event> {
        let entry = &mut self.entries[index];
        if !std::mem::take(&mut entry.edit().is_partial) {
            return Vec::new();
        }
        let sent_at = entry.extra().sent_at;
        let events = self.engine.report_rest(&mut entry.job, sent_at, fault, now);
        if events.is_empty() {
            self.lines.wake_line_of(entry, &mut self.callers, &mut self.timers);
        } else {
            let host_hash = entry.job.host_hash;
            self.lines.wake_all(|line| line.host_hash == host_hash, &mut self.callers, &mut self.timers);
        }
        events
    }
}
