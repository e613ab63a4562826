//! A request that has got no page.

use std::{
    fmt,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use forbear::{Junk, Reason, Report};
use reqwest::StatusCode;

use crate::BoxError;

/// A request that has got no page. Its `source` is the error of its last attempt, if that had one.
#[derive(Debug)]
pub struct Failure {
    pub(crate) url: String,
    pub(crate) reason: Reason,
    pub(crate) attempts: u32,
    pub(crate) is_retryable: bool,
    pub(crate) not_before: Option<u64>,
    pub(crate) junk: Option<Box<Junk>>,
    pub(crate) last: Last,
}

/// What a job's last attempt came to.
#[derive(Debug, Default)]
pub(crate) struct Last {
    pub(crate) cause: Option<Reason>,
    pub(crate) status: Option<StatusCode>,
    pub(crate) error: Option<BoxError>,
}

impl Last {
    pub(crate) fn new(report: Option<&Report>, status: Option<StatusCode>, error: Option<BoxError>) -> Self {
        Self { cause: report.map(|Report { decision, .. }| decision.cause.unwrap_or(decision.reason)), status, error }
    }
}

impl Failure {
    pub(crate) fn new(url: &str, failure: &forbear::Failure, last: Last) -> Self {
        let &forbear::Failure { reason, attempts, retryable, not_before, .. } = failure;
        let junk = failure.junk.clone().map(Box::new);
        Self { url: url.to_owned(), reason, attempts, is_retryable: retryable, not_before, junk, last }
    }

    /// For a request that cannot be made.
    pub(crate) fn unsent(url: &str, reason: Reason, error: impl Into<BoxError>) -> Self {
        let last = Last { error: Some(error.into()), ..Last::default() };
        Self { url: url.to_owned(), reason, attempts: 0, is_retryable: false, not_before: None, junk: None, last }
    }

    /// The URL that was asked for, before any redirect.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Why it has ended.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// What its last attempt came to, where that is not the reason: the timeout behind `AttemptsSpent`, say.
    pub fn cause(&self) -> Option<Reason> {
        self.last.cause.filter(|&cause| cause != self.reason)
    }

    /// The status of its last attempt, if that got a response.
    pub fn status(&self) -> Option<StatusCode> {
        self.last.status
    }

    /// What its last response was, if that was junk.
    pub fn junk(&self) -> Option<&Junk> {
        self.junk.as_deref()
    }

    /// The attempts that it took, over all passes.
    pub fn attempts(&self) -> u32 {
        self.attempts
    }

    /// Whether it is a dead letter, which may work later.
    pub fn is_retryable(&self) -> bool {
        self.is_retryable
    }

    /// The time before which it will not.
    pub fn not_before(&self) -> Option<SystemTime> {
        UNIX_EPOCH.checked_add(Duration::from_millis(self.not_before?))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} failed: {}", self.url.escape_debug(), self.reason)?;
        match (self.cause(), self.status().map(|status| status.as_u16())) {
            (Some(cause), Some(status)) => write!(f, " ({cause}, status {status})"),
            (Some(cause), None) => write!(f, " ({cause})"),
            (None, Some(status)) => write!(f, " (status {status})"),
            (None, None) => Ok(()),
        }
    }
}

impl std::error::Error for Failure {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.last.error.as_deref()?)
    }
}
