//! What the engine answers. Every wait, retry and refusal carries its reason.

use serde::{Deserialize, Serialize};

use crate::model::{Event, Fault, Job, Junk, Permit};

/// The answer to [`Engine::admit`](crate::Engine::admit).
#[derive(Debug, PartialEq)]
#[must_use]
pub enum Admission {
    /// Send the request now, then report or cancel the permit.
    Send {
        /// Stands for the attempt until it is reported.
        permit: Permit,
        /// The timers to run it under.
        timeouts: Timeouts,
    },
    /// Ask again later. Nothing is reserved.
    Wait {
        /// How long. If [`Reason::awaits_report`], it is only a hint: ask again after each report on the host.
        wait_ms: u64,
        /// What it waits for.
        reason: Reason,
    },
    /// Not now, but it may work later.
    DeadLetter {
        /// Why not.
        reason: Reason,
        /// The Unix time in milliseconds before which it will not.
        not_before: Option<u64>,
    },
    /// Asking again will not help.
    GiveUp {
        /// Why not.
        reason: Reason,
    },
}

/// The timers of one attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Timeouts {
    /// For the lookup, the connection and the handshake together.
    pub connect_ms: u64,
    /// For the first byte, and for each gap in the body.
    pub silence_ms: u64,
    /// For the whole attempt.
    pub total_ms: u64,
    /// A body that flows slower than this counts as silent.
    pub min_bytes_per_second: u32,
    /// `total_ms` has the default's value, and is a hard limit all the same.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_firm: bool,
}

/// What to do with a job after an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "action", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Action {
    /// Use the response, unless [`Decision::hold`] is set.
    Accept,
    /// A redirect: admit the decision's job, which has the new URL.
    Follow,
    /// Admit the decision's job again at once.
    RetryNow,
    /// Admit the decision's job again later.
    Wait {
        /// How much later.
        wait_ms: u64,
    },
    /// Asking again will not help.
    GiveUp,
    /// Stop for now; it may work later.
    DeadLetter {
        /// The Unix time in milliseconds before which it will not.
        #[serde(skip_serializing_if = "Option::is_none")]
        not_before: Option<u64>,
    },
}

/// The answer to [`Engine::report`](crate::Engine::report).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[must_use]
#[non_exhaustive]
pub struct Decision {
    /// What to do with the job.
    #[serde(flatten)]
    pub action: Action,
    /// Why.
    pub reason: Reason,
    /// What the attempt itself came to, where that is not the reason: the timeout behind `AttemptsSpent`, say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Reason>,
    /// With [`Reason::OutcomeUnknown`]: if the request proves to have had no effect, the job may be admitted again
    /// after this long. `None` if it would not be retried even then.
    #[serde(rename = "waitMs", skip_serializing_if = "Option::is_none")]
    pub resend_after_ms: Option<u64>,
    /// The job to admit next.
    pub job: Job,
    /// The page may be a block. Keep it back until [`Event::HoldReleased`] or [`Event::HoldRejected`] has this number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold: Option<u32>,
    /// The page is junk, where the option `junk` is on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub junk: Option<Junk>,
    /// What happened to the host.
    pub events: Vec<Event>,
}

/// Why the engine decided as it did. It prints and serialises as a stable snake_case code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// A response to use.
    Ok,
    /// A redirect to follow.
    Redirect,
    /// A redirect to something that is not an `http` or `https` URL or, in a crawl, to nowhere.
    BadRedirect,
    /// 404 or 410.
    NotFound,
    /// A plain 403.
    Forbidden,
    /// Another 4xx.
    ClientError,
    /// A 5xx, or a status that HTTP does not know.
    ServerError,
    /// 429, or another refusal that names a rate limit.
    RateLimited,
    /// A block page.
    Blocked,
    /// A redirect to a sign-in page, or a login that has run out.
    LoginRequired,
    /// The caller's own check failed.
    InvalidContent,
    /// The name does not exist.
    NameNotFound,
    /// The lookup failed in a way that may pass.
    DnsFailed,
    /// The connection was refused, or there is no route.
    ConnectFailed,
    /// The handshake broke off.
    TlsFailed,
    /// The certificate is expired, untrusted or for another name.
    BadCertificate,
    /// The connection closed before a response.
    ConnectionLost,
    /// The body stopped short.
    BodyCut,
    /// The peer does not speak the protocol.
    BadResponse,
    /// A timer fired.
    Timeout,
    /// A network fault of which the client says no more.
    NetworkError,
    /// The proxy failed, not the host.
    ProxyFailed,
    /// More redirects than `guard.maxRedirects`.
    TooManyRedirects,
    /// The guard refused the address or the scheme.
    AddressRefused,
    /// The body is over `guard.maxBodyBytes`.
    BodyTooLarge,
    /// The caller cancelled the request.
    Aborted,
    /// A bad argument, or a bug in the caller.
    CallerError,
    /// The job's URL is not an absolute `http` or `https` URL.
    InvalidUrl,
    /// The request is not idempotent, and may have taken effect.
    OutcomeUnknown,
    /// The job has had `retry.attempts`.
    AttemptsSpent,
    /// The server asked for a wait.
    ServerWait,
    /// The host's advertised quota is used up.
    QuotaSpent,
    /// The host is failing, and its breaker is open.
    BreakerOpen,
    /// Another request is finding out whether the host is back.
    Probing,
    /// The host has as many requests in flight as it may.
    HostBusy,
    /// The host's rate does not allow another request yet.
    Pace,
    /// The host's retry budget is used up.
    RetryBudget,
    /// No host can be reached, so the fault is on our side.
    NetworkDown,
    /// The server has turned down our TLS offer, for want of a cipher or a name in common.
    TlsRefused,
    /// This process or machine has run out of open files or buffers.
    LocalShortage,
    /// A redirect's target was refused after a wait, so the job goes back to its first URL for a new one.
    LinkExpired,
    /// The response is only a part of the body, and not one that was asked for.
    PartialContent,
    /// The origin's robots.txt forbids the URL.
    RobotsDisallowed,
    /// The origin's robots.txt has not been read, so nothing else may be asked of it.
    RobotsUnread,
    /// The `Crawl-delay` of the host's robots.txt has not passed.
    CrawlDelay,
    /// A redirect to a URL that the user does not want.
    OutOfScope,
    /// The page is junk, and the option `junk` rejects it.
    JunkPage,
    /// The site refuses visitors from this country or region.
    GeoBlocked,
}

impl Reason {
    /// Whether a wait for this reason may end early, when another attempt is reported or cancelled.
    pub fn awaits_report(self) -> bool {
        matches!(self, Self::Probing | Self::HostBusy | Self::NetworkDown)
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl From<Fault> for Reason {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::NameNotFound => Self::NameNotFound,
            Fault::DnsFailed => Self::DnsFailed,
            Fault::ConnectFailed => Self::ConnectFailed,
            Fault::TlsFailed => Self::TlsFailed,
            Fault::BadCertificate => Self::BadCertificate,
            Fault::ConnectionLost => Self::ConnectionLost,
            Fault::BodyCut => Self::BodyCut,
            Fault::BadResponse => Self::BadResponse,
            Fault::Timeout => Self::Timeout,
            Fault::NetworkError => Self::NetworkError,
            Fault::ProxyFailed => Self::ProxyFailed,
            Fault::TooManyRedirects => Self::TooManyRedirects,
            Fault::AddressRefused => Self::AddressRefused,
            Fault::BodyTooLarge => Self::BodyTooLarge,
            Fault::Aborted => Self::Aborted,
            Fault::CallerError => Self::CallerError,
            Fault::TlsRefused => Self::TlsRefused,
            Fault::LocalShortage => Self::LocalShortage,
        }
    }
}
