//! Learns how long a healthy request takes, so that a stuck one costs seconds and not the configured worst case.

use crate::model::{Timeouts, Timings, time::whole};

/// Healthy requests to see before trusting them.
const SAMPLES: u32 = 10;
const HEADROOM: f64 = 1.5;
/// One lost packet costs about this much, however quick the host is.
const FLOOR_MS: f64 = 1000.0;
/// Each request fades the slowest one a little: by half in about 700.
const FADE: f64 = 0.999;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Timers {
    pub(crate) samples: u32,
    pub(crate) connect_ms: f64,
    pub(crate) silence_ms: f64,
}

impl Timers {
    pub(crate) fn observe(&mut self, timings: Option<&Timings>, elapsed: f64) {
        let first_byte = timings.and_then(|timings| timings.first_byte_ms).unwrap_or(elapsed);
        let longest_silence = timings.and_then(|timings| timings.longest_silence_ms).unwrap_or(0.0);
        let phases = timings.and_then(|timings| {
            [timings.dns_ms, timings.connect_ms, timings.tls_ms].into_iter().flatten().reduce(|a, b| a + b)
        });
        self.samples = self.samples.saturating_add(1);
        self.silence_ms = (self.silence_ms * FADE).max(first_byte).max(longest_silence);
        // A client that does not time its phases has the connection inside its first byte.
        match phases {
            Some(connect) => self.connect_ms = (self.connect_ms * FADE).max(connect),
            None if self.samples == 1 => self.connect_ms = first_byte,
            None => {}
        }
    }

    /// The learned timers, doubled for each of the `misses` that have gone before.
    pub(crate) fn shorten(&self, full: Timeouts, misses: u32) -> Timeouts {
        if self.samples < SAMPLES {
            return full;
        }
        let growth = 2u64.saturating_pow(misses);
        let learned =
            |slowest: f64, most: u64| whole((slowest * HEADROOM).max(FLOOR_MS)).saturating_mul(growth).min(most);
        Timeouts {
            connect_ms: learned(self.connect_ms, full.connect_ms),
            silence_ms: learned(self.silence_ms, full.silence_ms),
            ..full
        }
    }
}
