//! Every time at which the queue has something to do, so that its pump needs one timer.

use super::{CallerId, slab::Ordered};
use crate::engine::CLOCK_SLACK_MS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Alarm {
    /// A job's deadline.
    Deadline(u32),
    /// The end of a job's own wait.
    Delay(u32),
    /// The end of a line's wait.
    Line(u32),
    /// A review of how far ahead a caller's input is read.
    Intake(CallerId),
    /// A look for long waits to tell of. There is one for all, so its number is 0.
    Notice(u32),
    /// The end of a stage of a login.
    Login(u32),
}

impl Alarm {
    const KINDS: [fn(u32) -> Self; 6] =
        [Self::Deadline, Self::Delay, Self::Line, Self::Intake, Self::Notice, Self::Login];

    fn key(self, at: u64) -> (u64, u64, u32) {
        match self {
            Self::Deadline(index) => (at, 0, index),
            Self::Delay(index) => (at, 1, index),
            Self::Line(index) => (at, 2, index),
            Self::Intake(index) => (at, 3, index),
            Self::Notice(index) => (at, 4, index),
            Self::Login(index) => (at, 5, index),
        }
    }
}

/// Its times are the caller's, plus however far the caller's clock has been set back. So no wait outlasts its length.
#[derive(Debug, Default)]
pub(super) struct Timers {
    alarms: Ordered,
    now: u64,
    set_back: u64,
}

impl Timers {
    pub(super) fn tick(&mut self, now: u64) {
        let behind = self.now.saturating_sub(now.saturating_add(self.set_back));
        if behind as f64 > CLOCK_SLACK_MS {
            self.set_back += behind;
        }
        self.now = self.now.max(now.saturating_add(self.set_back));
    }

    pub(super) fn now(&self) -> u64 {
        self.now
    }

    /// One of its times, on the caller's clock.
    pub(super) fn outside(&self, at: u64) -> u64 {
        at.saturating_sub(self.set_back)
    }

    /// Returns the time that it is set for, which `cancel` takes.
    pub(super) fn set(&mut self, after_ms: u64, alarm: Alarm) -> u64 {
        let at = self.now.saturating_add(after_ms);
        self.alarms.insert(alarm.key(at));
        at
    }

    pub(super) fn cancel(&mut self, at: Option<u64>, alarm: Alarm) {
        if let Some(at) = at {
            self.alarms.remove(&alarm.key(at));
        }
    }

    /// Earliest first, on the caller's clock.
    pub(super) fn iter(&self) -> impl Iterator<Item = (u64, Alarm)> {
        self.alarms.iter().map(|&(at, kind, index)| (self.outside(at), Alarm::KINDS[kind as usize](index)))
    }

    pub(super) fn first(&self) -> Option<(u64, Alarm)> {
        self.iter().next()
    }

    pub(super) fn pop_due(&mut self) -> Option<Alarm> {
        let key @ (_, kind, index) = *self.alarms.first().filter(|(at, ..)| *at <= self.now)?;
        self.alarms.remove(&key);
        Some(Alarm::KINDS[kind as usize](index))
    }
}
