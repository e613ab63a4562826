//! What happened to a host. Events come beside an action, because the request still needs one.

use serde::Serialize;

use crate::model::{Block, Job, Reason, Signal};

/// Something that an attempt changed or showed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum Event {
    /// The host is failing. Nothing goes to it for a while, and then one probe.
    #[non_exhaustive]
    BreakerOpened {
        /// The host.
        host: String,
        /// The time until the probe.
        wait_ms: u64,
    },
    /// A probe succeeded.
    #[non_exhaustive]
    BreakerClosed {
        /// The host.
        host: String,
    },
    /// Nothing goes to the host for a while, because it asked for that or is refusing us.
    #[non_exhaustive]
    HostPaused {
        /// The host.
        host: String,
        /// The identity that is paused, if the pause is for one that has a name.
        #[serde(skip_serializing_if = "Option::is_none")]
        identity: Option<String>,
        /// Why.
        reason: Reason,
        /// For how long.
        wait_ms: u64,
    },
    /// A response was a block page, a plain 403 or a redirect to a sign-in page.
    #[non_exhaustive]
    SoftBlock {
        /// The host.
        host: String,
        /// The URL that got it.
        url: String,
        /// What was recognised.
        #[serde(flatten)]
        block: Block,
    },
    /// The learned rate or concurrency has moved.
    #[non_exhaustive]
    PaceChanged {
        /// The host.
        host: String,
        /// The identity whose rate this is, if it has a name.
        #[serde(skip_serializing_if = "Option::is_none")]
        identity: Option<String>,
        /// Requests a second, or `None` for no limit.
        per_second: Option<f64>,
        /// Requests at once.
        concurrency: u32,
        /// What moved it.
        reason: PaceReason,
    },
    /// A ratio has jumped from its own baseline. Raised once until it settles again.
    #[non_exhaustive]
    Alert {
        /// The host, or `None` if the jump is spread over several.
        host: Option<String>,
        /// Which ratio.
        signal: Signal,
        /// Its value since the jump began, from 0 to 1.
        ratio: f64,
        /// Its value before.
        baseline: f64,
    },
    /// Pages are being held, or it is unclear whether the host or its URLs are refused. Admit `job`, a GET that was
    /// good before, and report it like any other.
    #[non_exhaustive]
    CanaryWanted {
        /// The host.
        host: String,
        /// The job's URL.
        url: String,
        /// The job.
        job: Job,
    },
    /// The pages under this hold are real: use them.
    #[non_exhaustive]
    HoldReleased {
        /// The host.
        host: String,
        /// The number in their decisions.
        hold: u32,
    },
    /// The pages under this hold are not to be trusted: drop them, and admit their jobs again.
    #[non_exhaustive]
    HoldRejected {
        /// The host.
        host: String,
        /// The number in their decisions.
        hold: u32,
    },
    /// Nearly every host that answered before is out of reach. All work waits, and failures cost no attempt.
    #[non_exhaustive]
    NetworkDown {
        /// The host whose failure showed it.
        host: String,
    },
    /// A host has answered again.
    #[non_exhaustive]
    NetworkUp {
        /// That host.
        host: String,
    },
    /// A [`Queue`](crate::Queue) has read a robots.txt that changes the least gap between requests to the host.
    #[non_exhaustive]
    CrawlDelay {
        /// The host.
        host: String,
        /// The gap that is kept.
        delay_ms: u64,
        /// The gap that the file asks for, which may be more.
        asked_ms: u64,
    },
}

/// What moved a host's pace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PaceReason {
    /// The host refused requests.
    Refused,
    /// Latency grew with load.
    Latency,
    /// The host has kept up, so the pace has been raised.
    Raised,
    /// Slowing down did not help, so it was undone.
    NoCure,
}
