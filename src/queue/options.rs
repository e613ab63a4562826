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
    /// The hosts that the pump can sign in to, written as for the policy option `hosts`: see
    /// [`Output::Login`](crate::Output::Login).
    pub logins: Vec<String>,
    /// In a crawl, whether the jobs of any other host whose login has run out wait, without limit, for
    /// [`handle_login`](crate::Queue::handle_login). Otherwise they become dead letters.
    pub awaits_logins: bool,
    /// How many proxies the pump has. Each attempt names [one](crate::Attempt::proxy) that is well.
    pub proxies: u32,
    /// Callers with one number here have the same proxies.
    pub(crate) proxy_list: u32,
    /// Its requests are those of a sign-in, so a sign-in page is what they are after.
    pub(crate) signs_in: bool,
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
            logins: Vec::new(),
            awaits_logins: false,
            proxies: 0,
            proxy_list: 0,
            signs_in: false,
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
    /// The size of what the pump keeps for it, such as its body. The input is read ahead by bytes too.
    pub payload_bytes: u32,
}
