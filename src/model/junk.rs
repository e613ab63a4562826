//! A page that is not the one that was wanted, as it is told to the caller.

use serde::{Deserialize, Serialize};

/// What came in place of the page. It prints and serialises as a stable snake_case code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum JunkKind {
    /// What was asked for is missing, or has been removed.
    NotFound,
    /// There is next to nothing to read until scripts run.
    ScriptShell,
    /// The site is down for work.
    Maintenance,
    /// A server, gateway, database or program has failed.
    Error,
    /// A parked, suspended or unbuilt site, a server's default page, or a stand-in image.
    Placeholder,
}

impl std::fmt::Display for JunkKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// Recognised junk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Junk {
    /// What came in place of the page.
    pub kind: JunkKind,
    /// What was seen, in words that can be checked against the response.
    pub evidence: String,
}

impl Junk {
    /// Whether the real page may come if it is asked for again.
    pub(crate) fn may_pass(&self) -> bool {
        matches!(self.kind, JunkKind::Maintenance | JunkKind::Error)
    }
}
