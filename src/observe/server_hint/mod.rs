//! Reads when a server wants to be asked again, so that no request is sent early.

pub(crate) mod date;
mod quota;
#[cfg(test)]
mod tests;
mod value;
pub(super) mod vendors;

use crate::model::{Headers, Quota};
use value::Unit;

/// What a response's headers say about waiting. Every time is a delay from now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Hints {
    /// From `Retry-After` and its kin, or else from a reset time that comes with no count.
    /// `None` if absent, unreadable, negative or past.
    pub(crate) retry_after_ms: Option<u64>,
    pub(crate) quota: Option<Quota>,
}

/// `reset_in_ms` says that this host gives a reset delay in milliseconds, which its size cannot show.
pub(crate) fn read(headers: &Headers, now: u64, reset_in_ms: bool) -> Hints {
    // Most responses say nothing, and two scans of the text show that.
    if !headers.0.contains("retry-after") && !headers.0.contains("limit") {
        return Hints::default();
    }
    let server_now = server_now(headers, now);
    let retry_after_ms = headers
        .iter()
        .filter_map(|(name, text)| Some(value::delays(text, retry_after_unit(name)?, server_now)))
        .flatten()
        .flatten()
        .max();

    // A cache repeats the quota as it stood for someone else, some time ago.
    if headers.get("age").and_then(value::count).is_some_and(|age| age > 0) {
        return Hints { retry_after_ms, quota: None };
    }
    let limits = quota::read(headers, if reset_in_ms { Unit::Millis } else { Unit::Seconds }, server_now);
    let quota = limits.tightest().or_else(|| vendors::bucket(headers));
    let quota = quota.map(|quota| Quota { name: vendors::quota_name(headers), ..quota });
    let bare_reset_ms = limits.bare_reset_ms().filter(|_| quota.is_none());
    Hints { retry_after_ms: retry_after_ms.or(bare_reset_ms), quota }
}

/// An instant is on the server's clock, which may be hours from ours.
fn server_now(headers: &Headers, now: u64) -> u64 {
    headers.get("date").and_then(|text| date::parse(text, now)).unwrap_or(now)
}

/// Knows `Retry-After` and `Retry-After-Ms` under any vendor's prefix.
fn retry_after_unit(name: &str) -> Option<Unit> {
    if name.ends_with("retry-after") {
        Some(Unit::Seconds)
    } else {
        name.ends_with("retry-after-ms").then_some(Unit::Millis)
    }
}
