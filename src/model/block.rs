//! A page that turns us away, as it is told to the caller.

use serde::{Deserialize, Serialize};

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
    /// A refusal by the visitor's country or region. It does not pass with time.
    Geo,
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
