//! Marks on the parts of a host's state, so that merging a copy twice, or hearing our own news back, changes nothing.
//!
//! Times are relative in exported state, so an old copy merged later would look new. The id tells that it is not.

use crate::model::time::instants;

/// Changes remembered for each identity of a host.
const REMEMBERED: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Change {
    pub(crate) id: u32,
    pub(crate) at: f64,
}
instants!(Change: at);

/// The changes that a host has already taken in.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Seen(Vec<u32>);

impl Seen {
    /// Whether `theirs` is met for the first time. `part` tells apart the parts that one report changed together.
    pub(crate) fn is_news(&mut self, ours: Option<Change>, theirs: Change, part: u32) -> bool {
        if let Some(ours) = ours {
            self.note(ours.id ^ part);
        }
        self.note(theirs.id ^ part)
    }

    /// Whether `theirs` is news, and no older than `ours`.
    pub(crate) fn supersedes(&mut self, ours: Option<Change>, theirs: Option<Change>, part: u32) -> bool {
        theirs.is_some_and(|theirs| self.is_news(ours, theirs, part) && ours.is_none_or(|ours| theirs.at >= ours.at))
    }

    fn note(&mut self, id: u32) -> bool {
        let known = self.0.iter().position(|&each| each == id);
        if let Some(index) = known {
            self.0.remove(index);
        }
        self.0.push(id);
        known.is_none()
    }

    pub(crate) fn trim(&mut self, lanes: usize) {
        self.0.drain(..self.0.len().saturating_sub(REMEMBERED * lanes));
    }
}
