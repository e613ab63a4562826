//! Every option, declared once. After a change, run `UPDATE=1 cargo test reference` to write js/policy.ts and the docs.

use super::{
    JunkPolicy, Value,
    setting::{Group, Limit::*, Setting, options},
};
use crate::model::Error;

/// Ten minutes: far more than any page takes, and little in a night.
pub(crate) const DEFAULT_TOTAL_MS: u64 = 600_000;

options! {
    /// How the engine decides.
    Policy {
        /// When and how often a request is sent again.
        "retry" retry: RetryPolicy = RetryPolicy::default(), Any;
        /// The timers of each attempt.
        "timeouts" timeouts: TimeoutPolicy = TimeoutPolicy::default(), Any;
        /// When a failing host is left alone.
        "breaker" breaker: BreakerPolicy = BreakerPolicy::default(), Any;
        /// How hard each host is driven.
        "pace" pace: PacePolicy = PacePolicy::default(), Any;
        /// How block pages are found and answered. It can be switched off.
        "block" block: Option<BlockPolicy> = Some(BlockPolicy::default()), Any;
        /// What is done with a 2xx page that is not the one wanted, such as an empty script shell or "not found":
        /// `"flag"` delivers it and says so, `"reject"` does not deliver it. `crawl` sets `"flag"`.
        "junk" junk: Option<JunkPolicy> = None, Any;
        /// Limits for URLs and servers that you do not trust.
        "guard" guard: GuardPolicy = GuardPolicy::default(), Any;
        /// How long after its first failure an outage or a block is waited out. Past that, jobs fail at once and only
        /// probes go. `crawl` sets 15 minutes, for when it does not learn its patience.
        "patienceMs" patience_ms: u64 = 300_000, Any;
        /// Let the patience follow what a host has shown: hours for one that has delivered, a day if it says 429, and
        /// minutes for one that never has. `crawl` switches it on. It needs `pace.learn`, and setting `patienceMs`
        /// switches it off.
        "learnPatience" learn_patience: bool = false, Any;
        /// Hold all work, at no cost in attempts, when nearly every host that answered before is out of reach.
        /// `crawl` switches it on.
        "watchNetwork" watch_network: bool = false, Any;
        + hosts: Vec<(String, Policy)>;
    }

    /// When and how often a request is sent again.
    RetryPolicy {
        /// The most times that a request is sent, the first included. Redirects and waits do not count.
        "attempts" attempts: u32 = 5, AtLeast(1.0);
        /// The statuses that are retried. Other refusals are too, when they name a rate limit or say how long to wait.
        "statuses" statuses: Vec<u16> = vec![408, 420, 425, 429, 430, 500, 502, 503, 504, 520, 521, 522, 523, 524, 529], Between(300.0, 999.0);
        /// The first wait between attempts, before jitter.
        "baseMs" base_ms: u64 = 300, Any;
        /// How many times longer each wait is than the last.
        "factor" factor: f64 = 3.0, AtLeast(1.0);
        /// The longest wait between attempts. It does not shorten a wait that the server asked for.
        "maxMs" max_ms: u64 = 60_000, Any;
        /// The share of each wait that chance may take off: 0 for none, 1 for full jitter.
        "jitter" jitter: f64 = 0.5, Between(0.0, 1.0);
        /// Send the first retry at once after a timeout or a broken connection.
        "immediate" immediate: bool = true, Any;
        /// The longest wait asked for by a server that is sat out. Past it the job is dead-lettered, never sent early.
        /// While `crawl` learns its patience, it is 25 hours.
        "maxServerWaitMs" max_server_wait_ms: u64 = 300_000, Any;
        /// The retries that each first try earns its host, on top of 10 a second. Retries over the budget wait.
        /// It can be switched off.
        "budget" budget: Option<f64> = Some(0.5), Any;
    }

    /// The timers of each attempt.
    TimeoutPolicy {
        /// For the lookup, the connection and the handshake. A plain fetch does not say when it has connected, so
        /// there this and the silence timer add up until the first byte.
        "connectMs" connect_ms: u64 = 10_000, Positive;
        /// For the first byte, and for each gap in the body.
        "silenceMs" silence_ms: u64 = 30_000, Positive;
        /// For the whole attempt, to the end of the body.
        "totalMs" total_ms: u64 = DEFAULT_TOTAL_MS, Positive;
        /// Let a body that keeps moving earn time beyond the default `totalMs`. Setting `totalMs` switches it off.
        "stretch" stretch: bool = true, Any;
        /// A body that flows slower than this counts as silent.
        "minBytesPerSecond" min_bytes_per_second: u32 = 64, Any;
        /// Shorten the connect and silence timers of first tries to a little above the host's slowest healthy request.
        "learn" learn: bool = false, Any;
        /// Shorten them on a host that has been found to limit by dropping requests, for early retries and probes too.
        /// `crawl` switches it on. It needs `pace.learn`, and setting `timeouts.learn` to `false` switches it off.
        "learnDrops" learn_drops: bool = false, Any;
    }

    /// When a failing host is left alone.
    BreakerPolicy {
        /// How many jobs must fail in a row to open the breaker.
        "failures" failures: u32 = 5, AtLeast(1.0);
        /// How long it stays open before one probe goes. Each failed probe doubles it.
        "openMs" open_ms: u64 = 1000, Any;
        /// The longest that it stays open.
        "maxOpenMs" max_open_ms: u64 = 300_000, Any;
    }

    /// How hard each host is driven.
    PacePolicy {
        /// The most requests in flight to one host.
        "concurrency" concurrency: u32 = 8, AtLeast(1.0);
        /// The most requests a second to one host, evenly spaced. It can be switched off.
        "perSecond" per_second: Option<f64> = None, Positive;
        /// Find each host's rate from its refusals and its concurrency from its latency, below the two limits above.
        "learn" learn: bool = true, Any;
        /// Hosts with one name here share one rate, concurrency, quota and pause. Outages stay each host's own.
        /// It can be switched off.
        "group" group: Option<String> = None, NotBlank;
        /// The longest that a host is paused, for any cause. While `crawl` learns its patience, it is three days.
        "maxPauseMs" max_pause_ms: u64 = 86_400_000, Any;
        /// Read the delay in a rate-limit reset header as milliseconds. A few APIs send it so.
        "resetInMs" reset_in_ms: bool = false, Any;
    }

    /// How block pages are found and answered.
    BlockPolicy {
        /// How long a block pauses the host; 0 for no pause. Each probe that is blocked too doubles it.
        "pauseMs" pause_ms: u64 = 120_000, Any;
        /// The longest pause for a block.
        "maxPauseMs" max_pause_ms: u64 = 1_800_000, Any;
        /// Phrases of your own that mark a block page, in any letter case.
        "markers" markers: Vec<String> = Vec::new(), NotBlank;
        /// Paths of your own that are sign-in pages.
        "loginPaths" login_paths: Vec<String> = Vec::new(), NotBlank;
        /// Hold back a page that is far out of character for its host, until a URL that was good has been requested
        /// again. `crawl` switches it on; `createFetch` holds nothing back.
        "canary" canary: bool = false, Any;
    }

    /// Limits for URLs and servers that you do not trust.
    GuardPolicy {
        /// Connect to public addresses only. It needs a transport that can enforce it, such as `nodeTransport()`.
        "publicOnly" public_only: bool = false, Any;
        /// Address ranges, in CIDR form, that are allowed although they are not public.
        "allow" allow: Vec<String> = Vec::new(), AddressRange;
        /// The largest body, in decoded bytes. It can be switched off.
        "maxBodyBytes" max_body_bytes: Option<u64> = None, Any;
        /// The most redirects followed for one request.
        "maxRedirects" max_redirects: u32 = 20, Any;
        /// Headers to treat like `Authorization` and `Cookie`: dropped on a redirect to another origin, never stored.
        "secretHeaders" secret_headers: Vec<String> = Vec::new(), NotBlank;
    }
}
