//! One job in the queue, and the part of it that outlives a process.

use serde::Serialize;

use super::{CallerId, JobOptions, cookies::Cookies, download::Download, links::Link, proxies::Route, robots::Fetch};
use crate::model::{Job, Junk, Permit, Reason, hash};

/// Names a job in a [`Queue`](crate::Queue), from its push until [`Output::Forget`](crate::Output::Forget).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct JobId(pub(crate) u64);

impl JobId {
    /// With the 32 bits of the place, this many bits of the serial number make the 53 that JavaScript can hold.
    const SERIAL_BITS: u32 = 21;

    pub(super) fn new(index: u32, serial: u32) -> Self {
        Self(u64::from(serial % (1 << Self::SERIAL_BITS)) << 32 | u64::from(index))
    }

    pub(super) fn index(self) -> u32 {
        self.0 as u32
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Pass {
    #[default]
    First,
    /// It is a dead letter that awaits its second pass.
    Between,
    Second,
}

/// How far a job has got. Store it with serde, and give it to [`Queue::push_with`](crate::Queue::push_with) to go on.
#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    pub(crate) job: Job,
    /// The Unix time at which its own wait ends.
    pub(crate) not_before: Option<u64>,
    /// The Unix time at which it stood so, if that is known.
    pub(crate) at: Option<u64>,
    /// An unsafe request has gone out for it, and has not been shown to have had no effect.
    pub(crate) may_have_effect: bool,
    pub(crate) pass: Pass,
    /// Those of earlier passes.
    pub(crate) earlier_attempts: u32,
}

impl Progress {
    /// The job as it will next be admitted.
    pub fn job(&self) -> &Job {
        &self.job
    }

    /// Whether an unsafe request may have gone through for it, so that it must not be begun afresh.
    pub fn may_have_effect(&self) -> bool {
        self.may_have_effect
    }
}

impl From<Job> for Progress {
    fn from(job: Job) -> Self {
        Self { job, not_before: None, at: None, may_have_effect: false, pass: Pass::First, earlier_attempts: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    /// Between two of the others, within one call.
    Loose,
    /// It sits out its own wait.
    Delayed,
    InLine,
    /// An attempt is out.
    Out,
    /// The pump is finding out whether it took effect.
    Confirming,
    /// Its page waits for a canary.
    Held,
    /// It was refused for want of a login, and waits for what becomes of that.
    Parked,
    /// The pump has its page.
    Delivering,
    /// The pump has its failure.
    Failing,
    /// A dead letter that may get another pass.
    Dead,
    /// It is kept only because a canary may need its payload.
    Ended,
}

impl State {
    pub(super) fn takes_slot(self) -> bool {
        matches!(self, Self::Out | Self::Delivering | Self::Failing)
    }

    pub(super) fn is_unfinished(self) -> bool {
        !matches!(self, Self::Dead | Self::Ended)
    }
}

#[derive(Debug)]
pub(super) struct Entry {
    pub(super) job: Job,
    pub(super) caller: CallerId,
    pub(super) serial: u32,
    /// What it counts for in memory, here and in the pump.
    pub(super) bytes: u32,
    pub(super) state: State,
    /// The lanes and canaries that need its payload.
    pub(super) pins: u16,
    /// `None` for a new job that waits in line, as nearly all of a large frontier do.
    extra: Option<Box<Extra>>,
}

#[derive(Debug)]
pub(super) struct Extra {
    pub(super) options: JobOptions,
    pub(super) permit: Option<Permit>,
    /// When its last attempt was sent, on the caller's clock.
    pub(super) sent_at: u64,
    /// That attempt was accepted before its body had ended.
    pub(super) is_partial: bool,
    /// When it joined its line, where jobs are postponed.
    pub(super) in_line_at: u64,
    /// When its own wait ends, on the timers' clock, and what that is for. A dead letter's is on the caller's clock.
    pub(super) not_before: Option<u64>,
    pub(super) waits_for: Reason,
    /// The wait that follows if it proves to have had no effect.
    pub(super) resend_after_ms: u64,
    pub(super) deadline: Option<u64>,
    pub(super) may_have_effect: bool,
    pub(super) pass: Pass,
    pub(super) earlier_attempts: u32,
    /// It goes again for a block page or a sign-in page, which a cache may have kept.
    pub(super) was_refused: bool,
    /// Its last failure may pass with time.
    pub(super) is_retryable: bool,
    /// When its last attempt ended, if that reached nobody.
    pub(super) unreached_at: Option<u64>,
    /// It has been given a pass for an outage of our own network, which it gets once.
    pub(super) is_excused: bool,
    pub(super) canary_of: Option<CanaryOf>,
    pub(super) robots: Option<Fetch>,
    /// The number of the request that began its chain of hops, or 0.
    pub(super) request: u64,
    /// The login that has it, while it is parked.
    pub(super) parked_by: u32,
    /// It has been refused by a login that had run out.
    pub(super) was_signed_out: bool,
    pub(super) route: Option<Box<Route>>,
    /// What its last response was, if junk.
    pub(super) junk: Option<Box<Junk>>,
    pub(super) link: Link,
    pub(super) cookies: Option<Box<Cookies>>,
    pub(super) download: Option<Box<Download>>,
}

/// The job whose request a canary repeats, and the lane that asked for it.
#[derive(Clone, Copy, Debug)]
pub(super) struct CanaryOf {
    pub(super) witness: u32,
    pub(super) lane: u64,
}

const BLANK: Extra = Extra {
    options: JobOptions { delivers_redirect: false, can_confirm: false, payload_bytes: 0 },
    permit: None,
    sent_at: 0,
    is_partial: false,
    in_line_at: 0,
    not_before: None,
    waits_for: Reason::Ok,
    resend_after_ms: 0,
    deadline: None,
    may_have_effect: false,
    pass: Pass::First,
    earlier_attempts: 0,
    was_refused: false,
    is_retryable: false,
    unreached_at: None,
    is_excused: false,
    canary_of: None,
    robots: None,
    request: 0,
    parked_by: 0,
    was_signed_out: false,
    route: None,
    junk: None,
    link: Link::Unused,
    cookies: None,
    download: None,
};

impl Entry {
    pub(super) fn new(job: Job, caller: CallerId, serial: u32) -> Self {
        Self { job, caller, serial, bytes: 0, state: State::Loose, pins: 0, extra: None }
    }

    pub(super) fn extra(&self) -> &Extra {
        self.extra.as_deref().unwrap_or(&BLANK)
    }

    pub(super) fn edit(&mut self) -> &mut Extra {
        self.extra.get_or_insert_with(|| Box::new(BLANK))
    }

    pub(super) fn is_canary(&self) -> bool {
        self.extra().canary_of.is_some()
    }

    /// It is the queue's own: a canary, or the fetch of a robots.txt. The pump hears only of its attempts.
    pub(super) fn is_errand(&self) -> bool {
        self.is_canary() || self.extra().robots.is_some()
    }

    /// Its request can be sent again, whatever came of the last one.
    pub(super) fn is_repeatable(&self) -> bool {
        self.job.is_idempotent() && !self.job.details().once
    }

    /// Over all passes.
    pub(super) fn attempts(&self) -> u32 {
        self.extra().earlier_attempts.saturating_add(self.job.attempts)
    }

    /// The same for all jobs of one identity on one host.
    pub(super) fn lane_key(&self) -> u64 {
        hash::mix(self.job.host_hash, self.job.identity().map_or(0, hash::text))
    }

    /// Each caller has lines of its own, so that they take turns. So have errands, which nothing may hold up.
    pub(super) fn line_key(&self) -> u64 {
        hash::mix(self.lane_key(), u64::from(self.caller) << 1 | u64::from(self.is_errand()))
    }
}
