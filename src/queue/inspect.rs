//! Looks at the queue without changing it.

use serde::Serialize;

use super::{
    JobId, Progress, Queue,
    entry::{Pass, State},
    lines::Awaits,
    timers::Alarm,
};
use crate::model::{Job, Reason};

/// How soon a pump that can stop should look again whether a person has signed in. Each look costs a few refusals.
#[cfg(feature = "wasm")]
const SIGN_IN_LOOK_MS: u64 = 300_000;

/// The jobs that wait in line for one host.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Wait {
    /// The host.
    pub host: String,
    /// The jobs' identity, if it has a name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<String>,
    /// What they wait for.
    pub reason: Reason,
    /// The Unix time in milliseconds at which that ends. `None` if it ends with another attempt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<u64>,
    /// How many there are.
    pub jobs: u64,
}

impl Queue {
    /// Each line, and why it waits.
    pub fn waits(&self) -> impl Iterator<Item = Wait> {
        self.lines.iter().filter_map(|(_, line)| {
            let job = &self.entries[line.jobs().next()?].job;
            let (reason, until) = match line.awaits {
                Awaits::Time(at) => (line.reason, Some(self.timers.outside(at))),
                Awaits::Report | Awaits::Login | Awaits::Canary | Awaits::Robots => (line.reason, None),
                Awaits::Nothing | Awaits::Slot(_) | Awaits::News => (Reason::HostBusy, None),
            };
            let (host, identity) = (job.host().to_owned(), job.identity().map(str::to_owned));
            Some(Wait { host, identity, reason, until, jobs: line.len() as u64 })
        })
    }

    /// A job as it stands. A pump need keep no payload for one that is only a URL.
    pub fn job(&self, id: JobId) -> Option<&Job> {
        Some(&self.entries[self.find(id, |_| true).ok()?].job)
    }

    /// How far a job has got. `None` if it has ended, or will when its failure has been handled.
    pub fn progress(&self, id: JobId) -> Option<Progress> {
        let index = self.find(id, |state| state != State::Ended).ok()?;
        let entry = &self.entries[index];
        let has_failed = matches!(entry.state, State::Failing | State::Dead);
        let is_over = has_failed && !(self.is_owed_a_pass(index) && entry.extra().is_retryable);
        (!is_over && !entry.is_errand()).then(|| self.progress_of(index))
    }

    pub(super) fn progress_of(&self, index: u32) -> Progress {
        let entry = &self.entries[index];
        let (extra, mut job) = (entry.extra(), entry.job.clone());
        let (pass, not_before) = match entry.state {
            State::Failing | State::Dead => (Pass::Between, extra.not_before),
            State::Delayed => (extra.pass, extra.not_before.map(|at| self.timers.outside(at))),
            _ => (extra.pass, None),
        };
        // A page that is lost before the user has it was no failed attempt.
        job.attempts = job.attempts.saturating_sub(u32::from(matches!(entry.state, State::Held | State::Delivering)));
        Progress {
            job,
            not_before,
            at: Some(self.timers.outside(self.timers.now())),
            may_have_effect: extra.may_have_effect,
            pass,
            earlier_attempts: extra.earlier_attempts,
        }
    }

    pub(super) fn reason_of(&self, alarm: Alarm) -> Reason {
        match alarm {
            Alarm::Deadline(_) => Reason::Timeout,
            Alarm::Delay(index) => self.entries[index].extra().waits_for,
            Alarm::Line(line) => self.lines[line].reason,
            Alarm::Login(_) => Reason::LoginRequired,
            Alarm::Intake(_) => Reason::HostBusy,
            Alarm::Notice(_) => self.timers.iter().nth(1).map_or(Reason::HostBusy, |(_, next)| self.reason_of(next)),
        }
    }

    /// The time left of a pause on a job's host, or 0.
    pub(super) fn pause_ms(&self, index: u32, now: u64) -> u64 {
        let job = &self.entries[index].job;
        self.engine.host(job.url(), job.identity(), now).map_or(0, |host| host.wait_ms)
    }

    /// When one of a caller's jobs can next be sent, or `None` if it has no work left.
    #[cfg(feature = "wasm")]
    pub(crate) fn next_send_at(&self, caller: super::CallerId, now: u64) -> Option<u64> {
        let own = self.callers.get(caller)?;
        let owed = own.passes.letters().any(|index| self.is_owed_a_pass(index));
        if own.unfinished == 0 || own.busy > 0 {
            return (own.unfinished > 0 || owed).then_some(now);
        }
        let awaited: Vec<_> = self.awaited_logins(caller).collect();
        let may_go = |&(_, index): &(u64, u32)| {
            let entry = &self.entries[index];
            entry.caller == caller && !awaited.contains(&(entry.job.host_hash, entry.job.identity()))
        };
        let heads = self.lines.iter().filter_map(|(_, line)| Some((now, line.jobs().next()?)));
        let delayed = self.timers.iter().filter_map(|(at, alarm)| match alarm {
            Alarm::Delay(index) => Some((at, index)),
            _ => None,
        });
        let mut earliest = (!awaited.is_empty()).then_some(now + SIGN_IN_LOOK_MS);
        for (at, index) in heads.chain(delayed).filter(may_go) {
            if earliest.is_some_and(|earliest| earliest <= at) {
                break;
            }
            earliest = Some(earliest.unwrap_or(u64::MAX).min(at.max(now + self.pause_ms(index, now))));
        }
        earliest.or(Some(now))
    }
}
