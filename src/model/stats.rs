//! What the engine shows of itself: totals, and the state of each host.

use serde::{Deserialize, Serialize};

use crate::model::{Reason, Timeouts};

/// How the whole run is going.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Stats {
    /// Requests sent, redirect hops included.
    pub requests: u64,
    /// Those that were retries.
    pub retries: u64,
    /// Responses accepted.
    pub accepted: u64,
    /// Requests in flight.
    pub in_flight: u64,
    /// Hosts remembered.
    pub hosts: u64,
    /// The hosts to which nothing may go now.
    pub paused: Vec<PausedHost>,
    /// Whether all work is held because our own network is down.
    pub network_down: bool,
    /// Recent ratios over all hosts.
    pub ratios: Ratios,
    /// What retrying has gained, by the cause of the first failure.
    pub rescued: Vec<Rescued>,
}

/// A host to which nothing may go now.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PausedHost {
    /// The host.
    pub host: String,
    /// The identity that is paused, if it has a name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<String>,
    /// Why.
    pub reason: Reason,
    /// The time left.
    pub wait_ms: u64,
}

/// Pages that failed at first for one cause, and arrived in the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Rescued {
    /// What went wrong first.
    pub cause: Reason,
    /// How many pages.
    pub pages: u64,
    /// The retries that they took.
    pub retries: u64,
    /// The time from first failure to arrival, added up.
    pub delay_ms: u64,
}

/// The state of a host's breaker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BreakerState {
    /// Requests go.
    Closed,
    /// Nothing goes.
    Open,
    /// One probe goes.
    HalfOpen,
}

/// What the engine knows of one host, as one identity meets it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HostStatus {
    /// The host.
    pub host: String,
    /// The state of its breaker.
    pub breaker: BreakerState,
    /// Jobs that have failed in a row.
    pub failures: u32,
    /// Why nothing may go to it now, if that is so.
    pub paused: Option<Reason>,
    /// The time left of that pause, or 0.
    pub wait_ms: u64,
    /// Requests in flight.
    pub in_flight: u32,
    /// The most that may be, learned or configured.
    pub concurrency: u32,
    /// The most requests a second, learned or configured, if there is a limit.
    pub per_second: Option<f64>,
    /// What is left of its advertised quota, if it has one.
    pub quota_remaining: Option<u32>,
    /// The timers that a first try gets.
    pub timeouts: Timeouts,
    /// Attempts reported.
    pub requests: u64,
    /// Its recent ratios.
    pub ratios: Ratios,
}

/// A ratio that the engine watches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Signal {
    /// Responses with status 403.
    Forbidden,
    /// Block pages.
    Blocked,
    /// Attempts that timed out.
    Timeout,
    /// Responses that failed the caller's check.
    InvalidContent,
    /// Attempts that were retries.
    Retry,
}

/// The share of recent attempts, from 0 to 1, that showed each signal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Ratios {
    /// Status 403.
    pub forbidden: f64,
    /// A block page.
    pub blocked: f64,
    /// A timeout.
    pub timeout: f64,
    /// A failed check.
    pub invalid_content: f64,
    /// The attempt was a retry.
    pub retry: f64,
}
