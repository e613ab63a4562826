//! The stored parts of a host. Each field means what the working field of its name does.

use crate::{
    format::form::{is_default, stored},
    host::{blocks, breaker, budget, canary, change, concurrency, denials, pause, timers, watch},
    model::Reason,
};

stored! {
    Change for change::Change {
        id: u32,
        at: f64,
    }

    Pause for pause::Pause {
        until: f64,
        reason: Reason,
        change: Change,
    }

    #[derive(Default)]
    #[serde(default)]
    Breaker for breaker::Breaker, without [generation, cuts_late] {
        streak: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        episode: Option<Box<Episode>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        change: Option<Change>,
    }

    Episode for breaker::Episode {
        since: f64,
        last: f64,
        failures: u32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        open: Option<Open>,
    }

    Open for breaker::Open, without [permit] {
        until: f64,
        length_ms: f64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        probe_until: Option<f64>,
        #[serde(default)]
        slow: bool,
    }

    #[derive(Default)]
    #[serde(default)]
    Blocks for blocks::Blocks {
        gate: Breaker,
        #[serde(skip_serializing_if = "Option::is_none")]
        cause: Option<Reason>,
        was_lone: bool,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        denied: Vec<u32>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        stubborn: Vec<u32>,
    }

    #[derive(Default)]
    #[serde(default)]
    Denials for denials::Denials, without [unserved, put_off_at, canary_tries, alibi] {
        served_at: Option<f64>,
        shut_at: Option<f64>,
        is_limit: bool,
    }

    #[derive(Default)]
    #[serde(default)]
    Canary for canary::Canary, without [good, last, asked, holds] {
        usual_bytes: f64,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        cleared: Vec<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        block: Option<u32>,
    }

    #[derive(Default)]
    #[serde(default)]
    Budget for budget::Budget {
        earned: f64,
        #[serde(skip_serializing_if = "Option::is_none")]
        full_at: Option<f64>,
    }

    #[derive(Default)]
    #[serde(default)]
    Concurrency for concurrency::Concurrency {
        calm_ms: f64,
        #[serde(skip_serializing_if = "is_default")]
        run: (u32, f64, f64),
        #[serde(skip_serializing_if = "Option::is_none")]
        lowered: Option<Box<Lowered>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        change: Option<Change>,
    }

    Lowered for concurrency::Lowered {
        limit: u32,
        cut_to: u32,
        lowest: u32,
        unproven_ms: Option<f64>,
        quick: u32,
        rest: u32,
    }

    #[derive(Default)]
    #[serde(default)]
    Timers for timers::Timers {
        samples: u32,
        connect_ms: f64,
        silence_ms: f64,
    }

    #[derive(Default)]
    #[serde(default)]
    Watch for watch::Watch {
        requests: f64,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        meters: Vec<Meter>,
    }

    #[derive(Default)]
    #[serde(default)]
    Meter for watch::Meter {
        recent: f64,
        base_hits: f64,
        base_requests: f64,
        sum: f64,
        hits: f64,
        requests: f64,
        source: u32,
        alerted: bool,
    }
}
