//! Tells a URL that is forbidden from a host that says 403 for "too fast". A 403 is about the URL only if the host
//! serves another at the same moment.

use crate::model::{
    job::Memo,
    time::{instants, ms},
};

/// It takes two 403s to tell a forbidden URL from a stray, and three where the host has sent good URLs one.
const ENOUGH: [u32; 2] = [2, 3];

/// A request that goes straight after a failure, to show whether that was its URL's own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Alibi {
    #[default]
    None,
    Asked,
    /// It was served, and nothing else has been since.
    Given,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Denials {
    /// When the latest request that was served went.
    pub(crate) served_at: Option<f64>,
    /// When the host was last known to refuse everything. The 403s until then say nothing of their URLs.
    pub(crate) shut_at: Option<f64>,
    /// A URL that was good has got a 403.
    pub(crate) is_limit: bool,
    /// The refusals and failures since the last request that was served.
    pub(crate) unserved: u32,
    /// When the first of those that said how long to wait came.
    pub(crate) put_off_at: Option<f64>,
    /// The tries left of a canary that is to see whether the host serves at all.
    pub(crate) canary_tries: u32,
    pub(crate) alibi: Alibi,
}
instants!(Denials: served_at, shut_at, put_off_at);

impl Denials {
    /// The job's 403s that still count against it.
    pub(crate) fn against(&self, memo: &Memo) -> u32 {
        if memo.denied_at.map(ms) > self.shut_at { memo.denials } else { 0 }
    }

    /// Whether the job has had enough 403s, if only the host was serving.
    pub(crate) fn accuses(&self, memo: &Memo) -> bool {
        self.against(memo) >= ENOUGH[usize::from(self.is_limit)]
    }

    /// Whether the job's URL is forbidden: the host has served a request that went after its last 403.
    pub(crate) fn convicts(&self, memo: &Memo) -> bool {
        self.accuses(memo) && self.served_at >= memo.denied_at.map(ms)
    }

    /// Notes that the host is refusing good URLs. One that has never served has shown no such thing.
    pub(crate) fn shut(&mut self, now: f64) {
        self.shut_at = self.served_at.and(Some(now));
    }

    pub(crate) fn serve(&mut self, sent_at: f64) {
        self.served_at = Some(self.served_at.map_or(sent_at, |at| at.max(sent_at)));
        (self.unserved, self.put_off_at, self.canary_tries) = (0, None, 0);
    }
}
