//! A learned rate as it is stored.

use serde::Deserialize;

use super::parts::Change;
use crate::{
    format::form::{is_default, stored},
    host::pacer::{self, climb, cycle, noise},
};

stored! {
    #[derive(Default)]
    #[serde(default)]
    Pacer for pacer::Pacer, without [generation], formerly [learned: Learned => migrate] {
        #[serde(skip_serializing_if = "Option::is_none")]
        next_at: Option<f64>,
        #[serde(skip_serializing_if = "is_default")]
        cycle: Cycle,
        #[serde(skip_serializing_if = "Option::is_none")]
        stop: Option<Box<Stop>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        climb: Option<Box<Climb>>,
        /// In version 1, `noise` was a number.
        #[serde(rename = "chance", skip_serializing_if = "is_default")]
        noise: Noise,
        #[serde(skip_serializing_if = "is_default")]
        failed_ms: f64,
        #[serde(skip_serializing_if = "is_default")]
        failed_after: f64,
        #[serde(skip_serializing_if = "is_default")]
        had_stray: bool,
        #[serde(skip_serializing_if = "is_default")]
        was_silent: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        change: Option<Change>,
    }

    #[derive(Default)]
    #[serde(default)]
    Cycle for cycle::Cycle, without [is_rested] {
        pages: f64,
        faults: f64,
        open_ms: f64,
        gap_ms: f64,
        last_sent: Option<f64>,
    }

    #[derive(Default)]
    #[serde(default)]
    Stop for cycle::Stop, without [serial] {
        since: f64,
        until: f64,
        gap_ms: f64,
        refused: f64,
        probes: u32,
        is_failure: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        member: Option<u32>,
        #[serde(skip_serializing_if = "is_default")]
        is_shared: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        before: Option<Climb>,
        passed: u32,
    }

    #[derive(Default)]
    #[serde(default)]
    Noise for noise::Noise {
        share: f64,
        run: f64,
        stream: f64,
    }

    #[derive(Default)]
    #[serde(default)]
    Climb for climb::Climb {
        start: f64,
        pages: f64,
        doubles_in: f64,
        burst: f64,
        lasted: f64,
        best: f64,
        pause_ms: f64,
        lessons: u32,
        agreed: u32,
        is_sprint: bool,
        is_from_failures: bool,
    }
}

/// What version 1 knew of a rate. Only the rate itself means anything to today's controller.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Learned {
    rate: Rate,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Rate {
    per_second: f64,
}

/// Version 1 could take idle time or a stray for a limit, and never climb back. So its rate holds, but is not trusted:
/// it doubles after this many seconds' worth of pages.
const DISTRUST_SECONDS: f64 = 10.0;

fn migrate(Learned { rate }: &Learned, pacer: &mut pacer::Pacer) {
    pacer.climb = Some(Box::new(climb::Climb::from(rate.per_second, rate.per_second * DISTRUST_SECONDS)));
}
