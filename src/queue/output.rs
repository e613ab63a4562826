//! What the queue tells its pump.

use serde::Serialize;

use super::{JobId, LongWait, Progress, Resume};
use crate::model::{Decision, Job, Junk, Observation, Reason, Timeouts};

/// The answer to [`Queue::poll`](crate::Queue::poll).
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[must_use]
#[non_exhaustive]
pub enum Output {
    /// Make an attempt, and then call [`handle_outcome`](crate::Queue::handle_outcome).
    Send(Attempt),
    /// Give the job's last response to the user, and then call [`handle_done`](crate::Queue::handle_done) or
    /// [`handle_body_fault`](crate::Queue::handle_body_fault).
    #[non_exhaustive]
    Deliver {
        /// The job.
        id: JobId,
        /// The attempts that it took, over all passes.
        attempts: u32,
        /// The page is junk, and the option `junk` flags it.
        #[serde(skip_serializing_if = "Option::is_none")]
        junk: Option<Junk>,
    },
    /// Drop any attempt of the job that is out, tell the user, and then call [`handle_done`](crate::Queue::handle_done).
    Fail(Failure),
    /// The job goes on without its last response, which can be dropped.
    #[non_exhaustive]
    Again {
        /// The job.
        id: JobId,
        /// Why.
        reason: Reason,
        /// What to store, in place of what was.
        progress: Progress,
    },
    /// The rest of a body that was [cut](crate::Queue::handle_cut) cannot be had. Fail the user's read, and call
    /// [`handle_body_fault`](crate::Queue::handle_body_fault).
    #[non_exhaustive]
    BreakOff {
        /// The job.
        id: JobId,
    },
    /// A job that had failed gets another pass.
    #[non_exhaustive]
    Reopen {
        /// The job.
        id: JobId,
        /// What to store, in place of what was.
        progress: Progress,
    },
    /// An unsafe request may have gone through. Find out, and call [`handle_effect`](crate::Queue::handle_effect).
    /// Only for a job with [`can_confirm`](crate::JobOptions::can_confirm).
    #[non_exhaustive]
    Confirm {
        /// The job.
        id: JobId,
    },
    /// The job has left this queue, to be pushed again when its wait is over. Only the npm package asks for this.
    #[doc(hidden)]
    #[non_exhaustive]
    Postpone { id: JobId, wait_ms: u64, progress: Progress },
    /// Drop the job's payload. It is said once of each job, after all else: much later, if a canary may repeat it.
    #[non_exhaustive]
    Forget {
        /// The job.
        id: JobId,
    },
    /// A login has run out, and its jobs wait. Sign in, and then call [`handle_login`](crate::Queue::handle_login).
    #[non_exhaustive]
    Login {
        /// The host.
        host: String,
        /// The jobs' identity, if it has a name.
        #[serde(skip_serializing_if = "Option::is_none")]
        identity: Option<String>,
        /// A URL that was refused.
        url: String,
        /// The host's place in [`logins`](crate::QueueOptions::logins). `None` if it is only
        /// [awaited](crate::QueueOptions::awaits_logins).
        #[serde(skip_serializing_if = "Option::is_none")]
        pattern: Option<u32>,
    },
    /// A login has run out and cannot be renewed for now, so its jobs fail. Drop any sign-in that is under way.
    #[non_exhaustive]
    LoginLost {
        /// The host.
        host: String,
        /// The jobs' identity, if it has a name.
        #[serde(skip_serializing_if = "Option::is_none")]
        identity: Option<String>,
        /// The sign-in has taken too long.
        is_overdue: bool,
    },
    /// A proxy has failed, or is back. It is news for the user, and asks for nothing.
    #[non_exhaustive]
    Proxy {
        /// Its place in the pump's list.
        proxy: u32,
        /// How long it rests before it is probed. `None` if it is back.
        #[serde(skip_serializing_if = "Option::is_none")]
        rest_ms: Option<u64>,
        /// How many of the list are well.
        healthy: u32,
    },
    /// Push up to this many jobs from the input, and then call [`handle_pulled`](crate::Queue::handle_pulled).
    #[non_exhaustive]
    Pull {
        /// How many.
        count: u32,
        /// Stop sooner once their [`payload_bytes`](crate::JobOptions::payload_bytes) come to more than this.
        bytes: u64,
    },
    /// In a crawl, a long wait has begun. Tell the user, who might otherwise take it for a hang.
    LongWait(LongWait),
    /// Poll again at this time, or after the next call.
    #[non_exhaustive]
    Sleep {
        /// A Unix time in milliseconds.
        until: u64,
        /// What ends then.
        reason: Reason,
    },
    /// Poll again after the next call: all that is left waits for the pump.
    Idle,
    /// Every job has ended, and no input is open.
    Finished,
}

/// One request to send. Build it from the job's *first* request: take the URL and the method from `job`, leave out
/// `drop_headers`, and leave out the body unless `has_body`.
#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Attempt {
    /// The job.
    pub id: JobId,
    /// For a canary, the earlier job whose request it repeats. Its response is only reported, and is then dropped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub canary_of: Option<JobId>,
    /// For a robots.txt, the job whose request to build it from. Report the response with at least the first
    /// [`Robots::MAX_BYTES`](crate::Robots::MAX_BYTES) of its body and one more, and then drop it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub robots_for: Option<JobId>,
    /// What to ask for, after any redirects.
    pub job: Job,
    /// The headers that a redirect has left behind, in lower case.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drop_headers: Vec<String>,
    /// No redirect has left the body behind.
    pub has_body: bool,
    /// The cookies that its redirects have set, each as `name=value`. They take the place of the request's own of the
    /// same name: see [`cookie_header`](Self::cookie_header).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cookies: Vec<String>,
    /// It asks for the rest of a body. If it does not, drop any bytes of one that are held.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resume: Option<Resume>,
    /// The request must not be repeated. A pump that can be stopped stores the job's
    /// [`progress`](crate::Queue::progress) before it sends.
    pub must_record: bool,
    /// The proxy to send it through, by its place among the pump's [`proxies`](crate::QueueOptions::proxies).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proxy: Option<u32>,
    /// The answer must be the server's own, and not that of an HTTP cache.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub bypass_cache: bool,
    /// The timers to run it under: see [`Transfer`](crate::Transfer).
    pub timeouts: Timeouts,
    /// The largest body to take.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_body_bytes: Option<u64>,
}

/// A job that has got no page.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Failure {
    /// The job.
    pub id: JobId,
    /// Why.
    pub reason: Reason,
    /// It is a dead letter: it may work later, and [`Output::Reopen`] may follow.
    pub retryable: bool,
    /// The Unix time in milliseconds before which it will not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_before: Option<u64>,
    /// The host of its last hop.
    pub host: String,
    /// The attempts that it took, over all passes.
    pub attempts: u32,
    /// It has had its second pass.
    pub requeued: bool,
    /// [`deadline_ms`](crate::QueueOptions::deadline_ms) has passed.
    pub is_overdue: bool,
    /// Its last response was junk, and the option `junk` rejects it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub junk: Option<Junk>,
}

/// What came of an attempt, for logs. What to do next comes from [`Queue::poll`](crate::Queue::poll).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The engine's decision, with its events.
    pub decision: Decision,
    /// The outcome as the engine saw it.
    pub observation: Observation,
}
