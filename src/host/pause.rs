//! A wait that the server asked for. It holds every request, and nothing shortens it.

use super::change::{Change, Seen};
use crate::model::{Reason, time::instants};

/// A burst of refusals lengthens a pause by moments at a time. Less than this is not worth an event.
const NEWSWORTHY_MS: f64 = 900.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pause {
    pub(crate) until: f64,
    pub(crate) reason: Reason,
    pub(crate) change: Change,
}
instants!(Pause: until, change);

impl Pause {
    /// The time after its end over which waiters leave, so that they do not arrive as a wave.
    pub(crate) fn spread(&self) -> f64 {
        spread(self.until - self.change.at)
    }
}

pub(crate) fn spread(length: f64) -> f64 {
    (length / 10.0).min(2000.0)
}

pub(crate) fn running(pause: &Option<Box<Pause>>, now: f64) -> Option<&Pause> {
    pause.as_deref().filter(|pause| pause.until > now)
}

/// Pauses for `length` from now, unless a longer pause is running. Returns whether that is worth telling.
pub(crate) fn extend(pause: &mut Option<Box<Pause>>, length: f64, reason: Reason, change: Change) -> bool {
    let until = change.at + length;
    let before = running(pause, change.at).map(|pause| pause.until);
    if until <= before.unwrap_or(change.at) {
        return false;
    }
    **pause.get_or_insert_with(|| Box::new(Pause { until, reason, change })) = Pause { until, reason, change };
    before.is_none_or(|before| until - before > NEWSWORTHY_MS)
}

pub(crate) fn keep_longer(pause: &mut Option<Box<Pause>>, other: Option<Box<Pause>>) {
    if other.as_ref().map(|other| other.until) > pause.as_ref().map(|pause| pause.until) {
        *pause = other;
    }
}

pub(super) fn merge(ours: &mut Option<Box<Pause>>, theirs: &Option<Box<Pause>>, seen: &mut Seen, part: u32) {
    if let Some(pause) = theirs
        && seen.is_news(ours.as_ref().map(|ours| ours.change), pause.change, part)
        && ours.as_ref().is_none_or(|ours| pause.until > ours.until)
    {
        ours.clone_from(theirs);
    }
}
