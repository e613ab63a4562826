//! A crawl's defaults for waiting, and how they give way to a user's own.

use super::{Policy, Value};

/// The patience of a crawl that does not learn it, and of a crawl whose own network is down.
const CRAWL_PATIENCE_MS: u64 = 900_000;
/// A day's quota, with an hour to spare for a change of the clocks.
const CRAWL_SERVER_WAIT_MS: u64 = 25 * 3_600_000;
/// A pause that is cut to its longest must still be too long to sit out, or a week's wait would pass for a day's.
const CRAWL_PAUSE_MS: u64 = 72 * 3_600_000;

pub(super) fn sets(options: &Value, key: &str) -> bool {
    options.get(key).is_some_and(|value| *value != Value::Null)
}

impl Policy {
    pub(super) fn make_patient(&mut self) {
        (self.learn_patience, self.patience_ms) = (true, CRAWL_PATIENCE_MS);
        (self.retry.max_server_wait_ms, self.pace.max_pause_ms) = (CRAWL_SERVER_WAIT_MS, CRAWL_PAUSE_MS);
    }

    /// Whether the patience follows what each host has shown.
    pub(crate) fn learns_patience(&self) -> bool {
        self.learn_patience && self.pace.learn
    }

    /// Whether a URL that was good may be requested again, to tell a host that refuses from URLs that are refused.
    pub(crate) fn has_canary(&self) -> bool {
        self.pace.learn && self.block.as_ref().is_some_and(|block| block.canary)
    }

    /// Whether nobody waits for a single request, so that a host which refuses may be paused for as long as it takes.
    pub(crate) fn is_unattended(&self) -> bool {
        self.learns_patience() || self.has_canary()
    }

    /// For a policy into which `options` have just been merged: they show what the user set.
    pub(super) fn reconcile_patience(&mut self, options: &Value) {
        self.learn_patience &= !sets(options, "patienceMs") || sets(options, "learnPatience");
    }

    /// For a policy into which all these levels of options have been merged.
    pub(super) fn reconcile_server_wait(&mut self, levels: &[&Value]) {
        let is_set = |group, key| levels.iter().any(|options| options.get(group).is_some_and(|group| sets(group, key)));
        if !is_set("retry", "maxServerWaitMs") {
            self.shorten_server_wait();
        }
        if !is_set("pace", "maxPauseMs") {
            self.shorten_pause();
        }
    }

    /// For a policy whose fields were set by hand. The patience was set if it is not the one that it began with.
    pub(super) fn respect_patience(&mut self) {
        let was_learned = self.learn_patience;
        let is_crawl =
            self.retry.max_server_wait_ms == CRAWL_SERVER_WAIT_MS || self.pace.max_pause_ms == CRAWL_PAUSE_MS;
        self.learn_patience &=
            self.patience_ms == CRAWL_PATIENCE_MS || (!is_crawl && self.patience_ms == Self::default().patience_ms);
        if was_learned {
            self.shorten_server_wait();
            self.shorten_pause();
        }
    }

    fn shorten_pause(&mut self) {
        if self.pace.max_pause_ms == CRAWL_PAUSE_MS && !self.learns_patience() {
            self.pace.max_pause_ms = Self::default().pace.max_pause_ms;
        }
    }

    /// A crawl that no longer learns its patience sits out the usual waits, or those within a long patience that was set.
    fn shorten_server_wait(&mut self) {
        if self.retry.max_server_wait_ms == CRAWL_SERVER_WAIT_MS && !self.learns_patience() {
            let usual = Self::default().retry.max_server_wait_ms;
            self.retry.max_server_wait_ms =
                if self.pace.learn && self.patience_ms > CRAWL_PATIENCE_MS { self.patience_ms } else { usual };
        }
    }
}
