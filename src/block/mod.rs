//! Block pages: a refusal that arrives looking like content, and would be stored as data.

use serde::{Deserialize, Serialize};

use crate::Response;

/// No more of a body than this is ever read.
pub(crate) const SCAN_BYTES: usize = 64 * 1024;

/// What a block page asks of its visitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BlockKind {
    /// An interstitial that a browser would pass by running a script.
    Challenge,
    /// A puzzle for a person.
    Captcha,
    /// A flat refusal.
    Denied,
    /// A refusal that names too many requests as its cause.
    RateLimit,
    /// A redirect to a sign-in page.
    Login,
}

/// A recognised block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Block {
    /// What the page asks of its visitor.
    pub kind: BlockKind,
    /// The anti-bot product that served it, if known.
    pub vendor: Option<String>,
    /// What was seen, in words that can be checked against the response.
    pub evidence: String,
}

/// The user's additions to the built-in rules.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extras<'a> {
    pub(crate) markers: &'a [String],
    pub(crate) login_paths: &'a [String],
}

/// What one pass over a response found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inspection {
    pub(crate) block: Option<Block>,
    /// Set for a text body with little visible text: a hash that is equal for two servings of the same page, even
    /// where their tokens, ids, numbers or an echoed URL differ. `None` for pages with real content, and binaries.
    pub(crate) likeness: Option<u32>,
}

pub(crate) fn inspect(_response: &Response, _request_url: Option<&str>, _extras: Extras) -> Inspection {
    Inspection::default()
}

/// Says whether a response is a block page. `request_url` is the URL first asked for, before any redirect.
pub fn detect_block(response: &Response, request_url: Option<&str>) -> Option<Block> {
    inspect(response, request_url, Extras::default()).block
}
