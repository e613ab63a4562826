//! Catches a block page that has no telltale wording, by asking again for a URL that was good.
//!
//! A small page from a host of large ones may be a block, or "not found" sent as 200. If the good URL now gets that
//! page too, it is a block.

use std::sync::Arc;

use crate::model::{Job, time::instants};

/// A page is out of character if the host's usual page is this many times larger.
const SMALLER: f64 = 4.0;
/// Once this many small pages have proved real, they are in character, and only a repeated one is held.
const IN_CHARACTER: usize = 3;
const REMEMBERED: usize = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Canary {
    pub(crate) usual_bytes: f64,
    /// The last GET that gave a page of its own. URLs can hold secrets, so it is not stored.
    pub(crate) good: Option<Page>,
    /// The last small page that was let through.
    pub(crate) last: Option<Page>,
    /// The GET that has been asked for.
    pub(crate) asked: Option<Page>,
    pub(crate) holds: Vec<Hold>,
    /// Small pages proved real.
    pub(crate) cleared: Vec<u32>,
    /// The small page proved to be a block.
    pub(crate) block: Option<u32>,
}
instants!(Canary: holds);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Page {
    url: Arc<str>,
    likeness: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hold {
    pub(crate) likeness: u32,
    /// When its first page was requested, and when it arrived.
    pub(crate) sent_at: f64,
    since: f64,
    /// A redirect led to it.
    is_redirected: bool,
}
instants!(Hold: sent_at, since);

impl Hold {
    /// The number that decisions and events show. It is never 0, so it can be tested for truth.
    pub(crate) fn number(likeness: u32) -> u32 {
        likeness.max(1)
    }
}

impl Canary {
    /// Whether this is the page that has been proved to be a block.
    pub(crate) fn knows_as_block(&self, likeness: Option<u32>) -> bool {
        likeness.is_some() && likeness == self.block
    }

    /// Whether this request is the one that was asked for.
    pub(crate) fn is_answer(&self, job: &Job, sent_at: f64) -> bool {
        self.asked.as_ref().is_some_and(|asked| *asked.url == *job.url())
            && self.holds.first().is_some_and(|hold| sent_at >= hold.since)
    }

    /// Convicts the page that the good URL got, if it is one of those held.
    pub(crate) fn convict(&mut self, likeness: Option<u32>) {
        if self.holds.iter().any(|hold| Some(hold.likeness) == likeness) {
            self.block = likeness;
        }
    }

    /// Convicts the held page that redirects led to, now that the good URL is redirected too. Returns whether there
    /// is one.
    pub(crate) fn convict_redirect(&mut self) -> bool {
        let held = self.holds.iter().find(|hold| hold.is_redirected).map(|hold| hold.likeness);
        self.convict(held);
        held.is_some()
    }

    /// Ends every hold, unproved.
    pub(crate) fn reject(&mut self) -> Vec<Hold> {
        self.asked = None;
        std::mem::take(&mut self.holds)
    }

    /// Ends the holds that began before the good URL was requested, and remembers their pages as real.
    pub(crate) fn release(&mut self, sent_at: f64) -> Vec<Hold> {
        self.asked = None;
        let released: Vec<_> = self.holds.extract_if(.., |hold| hold.since <= sent_at).collect();
        self.cleared.extend(released.iter().map(|hold| hold.likeness));
        self.cleared.drain(..self.cleared.len().saturating_sub(REMEMBERED));
        released
    }

    /// Takes in an accepted page. Returns its likeness if it must be held.
    pub(crate) fn screen(&mut self, job: &Job, bytes: f64, likeness: Option<u32>, times: [f64; 2]) -> Option<u32> {
        let page = || Page { url: job.shared_url(), likeness };
        let Some(likeness) = likeness else {
            self.keep(job, bytes, page());
            return None;
        };
        if self.cleared.contains(&likeness) {
            return None;
        }
        if self.holds.iter().any(|hold| hold.likeness == likeness) {
            return Some(likeness);
        }
        let is_small = bytes * SMALLER < self.usual_bytes && self.cleared.len() < IN_CHARACTER;
        let is_repeat =
            self.last.as_ref().is_some_and(|last| last.likeness == Some(likeness) && *last.url != *job.url());
        if (is_small || is_repeat) && self.good.as_ref().is_some_and(|good| good.likeness != Some(likeness)) {
            self.holds.push(Hold { likeness, sent_at: times[0], since: times[1], is_redirected: job.hops() > 0 });
            return Some(likeness);
        }
        // A small page may yet turn out to be the block, so it is trusted only when a different one follows.
        if let Some(last) = self.last.take().filter(|last| last.likeness != Some(likeness))
            && self.good.as_ref().is_none_or(|good| good.likeness.is_some())
        {
            self.good = Some(last);
        }
        self.last = (job.method() == "GET" && job.is_idempotent()).then(page);
        self.note_size(bytes);
        None
    }

    fn keep(&mut self, job: &Job, bytes: f64, page: Page) {
        if job.method() == "GET" && job.is_idempotent() {
            self.good = Some(page);
        }
        self.note_size(bytes);
    }

    fn note_size(&mut self, bytes: f64) {
        self.usual_bytes += (bytes - self.usual_bytes) / if self.usual_bytes == 0.0 { 1.0 } else { 8.0 };
    }

    /// A URL that has been served.
    pub(super) fn good_url(&self) -> Option<&str> {
        self.good.as_ref().or(self.last.as_ref()).map(|good| &*good.url)
    }

    /// The URL to request, if pages are held and none has been asked for.
    pub(crate) fn ask(&mut self) -> Option<Arc<str>> {
        if self.holds.is_empty() || self.asked.is_some() {
            return None;
        }
        self.asked.clone_from(&self.good);
        self.asked.as_ref().map(|asked| asked.url.clone())
    }

    /// Each URL that has been asked for, or may be.
    pub(crate) fn urls(&self) -> [Option<Arc<str>>; 3] {
        [&self.good, &self.last, &self.asked].map(|page| Some(page.as_ref()?.url.clone()))
    }

    /// Forgets the URLs, and the holds, whose pages only this engine's caller has.
    pub(crate) fn disown(&mut self) {
        (self.good, self.last, self.asked, self.holds) = (None, None, None, Vec::new());
    }
}
