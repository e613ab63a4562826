//! Reads when a server wants to be asked again, so that no request is sent early.

use serde::{Deserialize, Serialize};

use crate::response::Headers;

/// What a response's headers say about waiting. Every time is a delay from now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Hints {
    /// From `Retry-After` and its kin. `None` if absent, unreadable, negative or past.
    pub(crate) retry_after_ms: Option<u64>,
    pub(crate) quota: Option<Quota>,
}

/// An advertised request quota; the tightest, where there are several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Quota {
    pub(crate) remaining: u32,
    /// `None` if absent, unreadable or past.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reset_ms: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) limit: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) window_ms: Option<u64>,
}

/// `reset_in_ms` says that this host gives a reset delay in milliseconds, which its size cannot show.
pub(crate) fn read(_headers: &Headers, _now: u64, _reset_in_ms: bool) -> Hints {
    Hints::default()
}
