//! Workers that are each polite are, together, an attack. This is how they divide a host between them.
//!
//! Each host has one record in a store, and a worker's only move is an *exchange*: it writes its own claim and any
//! news, and reads back everybody else's, in one atomic step. Nothing is compared and set, so no write is ever
//! refused or repeated. The store decides nothing: what a claim has won is worked out here, from the claims that
//! were there before it.
//!
//! A worker sends only on a view that is a moment old, which is how a pause reaches it without a subscription.

pub(crate) mod slots;
pub(crate) mod turns;

use self::{slots::Slots, turns::Track};
use crate::model::hash;

/// A worker sends for this long on one exchange. With two trips to the store, a pause then spreads within 100 ms.
pub(crate) const FRESH_MS: f64 = 60.0;
/// A claim lasts this long past the exchange that should have renewed it: what a dead worker costs the others.
pub(crate) const LEASE_MS: f64 = 3000.0;
pub(crate) const RENEW_MS: f64 = 1000.0;
/// A small claim on a quiet host is this brief, so that it can be left to lapse: that saves a lone request one trip.
pub(crate) const BRIEF_MS: f64 = 1500.0;
/// The size taken for a fleet that this worker has never been able to count.
const UNCOUNTED: u32 = 4;

/// What an engine knows of its fleet as a whole.
#[derive(Debug, Default)]
pub(crate) struct Fleet {
    /// The store's clock less ours. It is never too high, so what follows a piece of news is never dated before it.
    pub(crate) offset: Option<f64>,
    /// The size that the user gave.
    pub(crate) workers: Option<u32>,
    /// The most workers seen on one host.
    pub(crate) counted: u32,
}

impl Fleet {
    /// The store's clock read `time` at some moment between `asked_at` and `now`. Returns the offset.
    pub(crate) fn set_clock(&mut self, time: f64, asked_at: f64, now: f64) -> f64 {
        let (least, most) = (time.floor() - now - 1.0, time - asked_at + 1.0);
        *self.offset.insert(self.offset.filter(|&known| known <= most).map_or(least, |known| known.max(least)))
    }

    /// Among how many to divide a host when the others cannot be asked. Some may have joined since, so at least two.
    pub(crate) fn cautious_size(&self) -> u32 {
        self.workers.unwrap_or(if self.counted == 0 { UNCOUNTED } else { self.counted.max(2) }).max(1)
    }
}

/// One worker's part in one host.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Lease {
    pub(crate) slots: Slots,
    pub(crate) probe: Probe,
    pub(crate) tracks: Vec<Track>,
    /// The identity that last asked, whose quota bounds the slots.
    pub(crate) identity: Option<String>,
    /// When the last exchange began, and when the last one ended.
    pub(crate) asked_at: f64,
    pub(crate) heard_at: f64,
    /// How long one usually takes.
    pub(crate) trip_ms: f64,
    /// How long the claim lasts from when it was asked.
    pub(crate) length_ms: f64,
    /// Nobody will miss the slots before it ends.
    pub(crate) may_lapse: bool,
    /// The newest revision of the record that has been merged.
    pub(crate) revision: f64,
    /// The host's fingerprint when the record last had all our news.
    pub(crate) told: u64,
    /// There is news that can wait for the next exchange.
    pub(crate) has_news: bool,
    /// There is something to tell at once.
    pub(crate) is_urgent: bool,
    /// The exchange under way carries news, which is not told until it succeeds.
    pub(crate) is_telling: bool,
    /// Jobs that have failed in a row since the last exchange, and whether a success came before them.
    pub(crate) failed: u32,
    pub(crate) has_succeeded: bool,
    /// The last exchange failed. In a cluster that may be so for some hosts only.
    pub(crate) is_cut_off: bool,
    /// The record is in a format that we cannot read. It is left alone until then.
    pub(crate) shunned_until: f64,
    pub(crate) sent_at: f64,
    /// The workers whose outcomes cannot be heard, and are taken to be like ours.
    pub(crate) unheard: f64,
}

/// The right to probe one gate: the host's breaker, or an identity's block. Gates are numbered from 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Probe {
    pub(crate) wanted: u32,
    pub(crate) claimed: u32,
    pub(crate) held: u32,
}

/// The number of an identity in the record. 0 is for requests with none.
pub(crate) fn lane_number(identity: Option<&str>) -> u32 {
    identity.map_or(0, |name| (hash::text(name) >> 33) as u32 + 1)
}

impl Lease {
    pub(crate) fn track(&mut self, identity: Option<&str>) -> &mut Track {
        let index = self.tracks.iter().position(|track| track.identity.as_deref() == identity).unwrap_or_else(|| {
            self.tracks.push(Track::new(identity));
            self.tracks.len() - 1
        });
        &mut self.tracks[index]
    }

    /// Notes a send. Returns the rate of its turn, if it queued for one.
    pub(crate) fn send(&mut self, identity: Option<&str>, in_flight: u32, now: f64) -> Option<f64> {
        self.sent_at = now;
        self.slots.note_send(in_flight);
        self.track(identity).send(now)
    }
}
