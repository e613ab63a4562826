//! A learned rate as it is stored.

use super::parts::Change;
use crate::{
    format::form::stored,
    host::pacer::{self, rate, trial},
};

stored! {
    #[derive(Default)]
    #[serde(default)]
    Pacer for pacer::Pacer, without [generation] {
        #[serde(skip_serializing_if = "Option::is_none")]
        next_at: Option<f64>,
        last_sent: f64,
        span: Span,
        strain: f64,
        noise: f64,
        wary: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        learned: Option<Box<Learned>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        change: Option<Change>,
    }

    #[derive(Default)]
    #[serde(default)]
    Learned for pacer::Learned {
        rate: Rate,
        trial: Trial,
        has_passed: bool,
        is_from_503: bool,
    }

    #[derive(Default)]
    #[serde(default)]
    Span for rate::Span {
        began: f64,
        first: f64,
        last: f64,
        accepted: f64,
        refused: f64,
        first_refused: f64,
        before_refused: f64,
    }

    #[derive(Default)]
    #[serde(default)]
    Rate for rate::Rate {
        per_second: f64,
        told: f64,
        limit: f64,
        lessons: u32,
        climbed: f64,
        horizon: f64,
        step: f64,
        pause_ms: f64,
        opening: (f64, f64),
        earlier: (f64, f64),
        is_shut: bool,
    }

    #[derive(Default)]
    #[serde(default)]
    Trial for trial::Trial {
        doubts: u32,
        accepted: f64,
        refused: f64,
        cures: u32,
        left: f64,
        strikes: u32,
        run: u32,
    }
}
