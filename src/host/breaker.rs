//! Closed, open, then one probe: an outage parks a host's work instead of burning its attempts.
//!
//! The same gate serves a host's outages, an identity's blocks and our own network.

use super::change::{Change, Seen};
use crate::model::time::instants;

/// Trouble that nobody has met for this long, or for the patience if that is longer, is a new episode.
const STALE_MS: f64 = 60_000.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Breaker {
    /// Numbers the episodes, so that a job can tell whether it has been counted in this one.
    pub(crate) streak: u32,
    pub(crate) episode: Option<Box<Episode>>,
    /// When it last opened, closed or let a probe go.
    pub(crate) change: Option<Change>,
    pub(crate) generation: u32,
    /// A body has failed after its accept, and none has been whole since. A good head then shows nothing yet.
    pub(crate) cuts_late: bool,
}
instants!(Breaker: episode, change);

/// From a first failure to the next success.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Episode {
    pub(crate) since: f64,
    /// The last failure, or the end of the time for which it opened.
    pub(crate) last: f64,
    pub(crate) failures: u32,
    pub(crate) open: Option<Open>,
}
instants!(Episode: since, last, open);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Open {
    pub(crate) until: f64,
    pub(crate) length_ms: f64,
    pub(crate) probe_until: Option<f64>,
    /// A replaced probe succeeded after all: the host is slow, not silent, so later probes get their full time.
    pub(crate) slow: bool,
    /// The probe's permit, if it is this engine's.
    pub(crate) permit: Option<(u32, u64)>,
}
instants!(Open: until, probe_until);

/// What the breaker says to a request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Gate {
    Closed,
    Open {
        since: f64,
        until: f64,
        length: f64,
    },
    /// The next request is the probe. It may take the place of a silent one, whose permit is given.
    Ajar {
        replaces: Option<(u32, u64)>,
    },
    Probing {
        since: f64,
        until: f64,
    },
}

impl Episode {
    fn renew_if_stale(&mut self, now: f64, patience: f64) {
        if now - self.last > patience.max(STALE_MS) {
            self.since = now;
        }
        self.last = self.last.max(now);
    }
}

impl Breaker {
    fn open(&self) -> Option<&Open> {
        self.episode.as_ref()?.open.as_ref()
    }

    fn open_mut(&mut self) -> Option<&mut Open> {
        self.episode.as_mut()?.open.as_mut()
    }

    pub(crate) fn gate(&self, now: f64) -> Gate {
        let Some(&Episode { since, open: Some(open), .. }) = self.episode.as_deref() else { return Gate::Closed };
        match open.probe_until {
            _ if open.until > now => Gate::Open { since, until: open.until, length: open.length_ms },
            Some(until) if until > now => Gate::Probing { since, until },
            _ => Gate::Ajar { replaces: open.permit },
        }
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.open().is_none()
    }

    pub(crate) fn is_holding(&self, now: f64) -> bool {
        matches!(self.gate(now), Gate::Open { .. } | Gate::Probing { .. })
    }

    pub(crate) fn has_episode(&self) -> bool {
        self.episode.is_some()
    }

    pub(crate) fn since(&self) -> Option<f64> {
        self.episode.as_ref().map(|episode| episode.since)
    }

    /// When its last time of being open ends, or ended.
    pub(crate) fn open_until(&self) -> Option<f64> {
        self.open().map(|open| open.until)
    }

    pub(crate) fn open_length(&self) -> Option<f64> {
        self.open().map(|open| open.length_ms)
    }

    pub(crate) fn changed_at(&self) -> Option<f64> {
        self.change.map(|change| change.at)
    }

    pub(crate) fn failures(&self) -> u32 {
        self.episode.as_ref().map_or(0, |episode| episode.failures)
    }

    fn mark(&mut self, change: Change) {
        self.change = Some(change);
        self.generation = self.generation.wrapping_add(1);
    }

    /// Notes a failure. `counts` is false for a job that has failed in this episode before.
    pub(crate) fn fail(&mut self, counts: bool, now: f64, patience: f64) {
        let new = || Box::new(Episode { since: now, last: now, failures: 0, open: None });
        let episode = self.episode.get_or_insert_with(new);
        episode.renew_if_stale(now, patience);
        episode.failures = episode.failures.saturating_add(u32::from(counts));
    }

    /// Opens after a failure: for `first` ms, or for twice as long as last time, up to `longest`. Returns how long.
    pub(crate) fn trip(&mut self, first: f64, longest: f64, change: Change) -> f64 {
        let length_ms = self.open().map_or(first, |open| first.max(open.length_ms * 2.0)).min(longest);
        let slow = self.open().is_some_and(|open| open.slow);
        if let Some(episode) = &mut self.episode {
            episode.last = change.at + length_ms;
            episode.open = Some(Open { until: episode.last, length_ms, probe_until: None, slow, permit: None });
        }
        self.mark(change);
        length_ms
    }

    /// Ends the episode. Returns whether the breaker was open.
    pub(crate) fn succeed(&mut self, change: Change) -> bool {
        let Some(episode) = self.episode.take() else { return false };
        self.streak = self.streak.wrapping_add(1);
        if episode.open.is_some() {
            self.mark(change);
        }
        episode.open.is_some()
    }

    /// Makes this send the probe, if one is due. It is replaced after `silent` ms, or `total` on a slow host.
    pub(crate) fn send(&mut self, permit: (u32, u64), [silent, total]: [f64; 2], patience: f64, change: Change) {
        let Some(episode) = self.episode.as_mut().filter(|episode| episode.open.is_some()) else { return };
        episode.renew_if_stale(change.at, patience);
        if let Some(open) = &mut episode.open {
            open.probe_until = Some(change.at + if open.slow { total } else { silent });
            open.permit = Some(permit);
        }
        self.mark(change);
    }

    /// Makes the probe due at once. Returns when it would have been.
    pub(crate) fn cut_short(&mut self, change: Change) -> f64 {
        let Some(open) = self.open_mut().filter(|open| open.until > change.at) else { return change.at };
        let until = std::mem::replace(&mut open.until, change.at);
        self.mark(change);
        until
    }

    /// The probe ended without showing anything, so another may go.
    pub(crate) fn withdraw_probe(&mut self, change: Change) {
        if !self.is_closed() {
            self.free_probe();
            self.mark(change);
        }
    }

    pub(crate) fn note_slow(&mut self) {
        if let Some(open) = self.open_mut() {
            open.slow = true;
        }
    }

    pub(crate) fn free_probe(&mut self) {
        if let Some(open) = self.open_mut() {
            (open.probe_until, open.permit) = (None, None);
        }
    }

    /// Frees a probe that another engine sent.
    pub(crate) fn free_foreign_probe(&mut self) {
        if self.open().is_some_and(|open| open.permit.is_none()) {
            self.free_probe();
        }
    }

    pub(crate) fn disown(&mut self) {
        self.generation = 0;
        if let Some(open) = self.open_mut() {
            open.permit = None;
        }
    }

    /// Returns whether the other has taken its place.
    pub(super) fn merge(&mut self, other: &Self, seen: &mut Seen, part: u32) -> bool {
        let is_newer = seen.supersedes(self.change, other.change, part);
        if is_newer {
            let generation = self.generation.wrapping_add(1);
            *self = Self { streak: self.streak.max(other.streak), generation, ..other.clone() };
        }
        is_newer
    }
}
