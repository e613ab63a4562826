//! What a pump says of its work. How hosts are treated is in the engine's policy.

/// How a [`Queue`](crate::Queue) runs its jobs. The default is for calls, each of which somebody awaits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct QueueOptions {
    /// The most jobs at once, over all hosts. A job counts while it is sent, and until the pump has handled its page or
    /// its failure.
    pub concurrency: u32,
    /// A limit for one job, with its waits and retries. For a call it runs from the push, and in a crawl from the
    /// first send.
    pub deadline_ms: Option<u64>,
    /// Whether dead letters get one more pass when all else has ended.
    pub second_pass: bool,
    /// Whether a page that may be a block is held back until a canary has been answered, where `block.canary` is on.
    pub canaries: bool,
    /// Whether the pump stores each job as it reads it. The input is then read further ahead.
    pub stores_input: bool,
    /// The product token, such as `mybot` or `*`, for which each origin's robots.txt is fetched and obeyed. See
    /// [`Attempt::robots_for`](crate::Attempt::robots_for).
    pub robots: Option<String>,
    /// Nobody awaits a single job, so a page that is cut while it is delivered can be fetched again.
    pub(crate) is_crawl: bool,
    /// The slots are those of another library's pool, which offers them one at a time.
    pub(crate) borrows_slots: bool,
    /// A job that waits keeps a worker's place from other hosts, so one that would wait long is handed back.
    pub(crate) postpones: bool,
}

impl Default for QueueOptions {
    fn default() -> Self {
        Self {
            concurrency: u32::MAX,
            deadline_ms: None,
            second_pass: false,
            canaries: false,
            stores_input: false,
            robots: None,
            is_crawl: false,
            borrows_slots: false,
            postpones: false,
        }
    }
}

impl QueueOptions {
    /// Four hosts at their default pace, which is also well under a process's usual limit on open files.
    const CRAWL_CONCURRENCY: u32 = 32;

    /// For a crawl: 32 jobs at once, with canaries and a second pass.
    pub fn crawl() -> Self {
        let concurrency = Self::CRAWL_CONCURRENCY;
        Self { concurrency, second_pass: true, canaries: true, is_crawl: true, ..Self::default() }
    }
}

/// What a pump says of one job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct JobOptions {
    /// Deliver a redirect, and do not follow it.
    pub delivers_redirect: bool,
    /// The pump can find out whether an unsafe request took effect: see [`Output::Confirm`](crate::Output::Confirm).
    pub can_confirm: bool,
}
