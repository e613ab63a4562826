//! One request that the caller wants answered, with what the engine must remember of its earlier tries.

use std::{borrow::Cow, ops::Range, sync::Arc};

use crate::model::{Error, Reason, hash, location, time::ms};

/// A request to admit. After each report, go on with the job in the [`Decision`](crate::Decision).
///
/// ```
/// let job = forbear::Job::new("https://example.com/search")?.with_method("POST").with_idempotent(true);
/// assert_eq!(job.host(), "example.com");
/// # Ok::<(), forbear::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    url: Arc<str>,
    host: HostName,
    pub(crate) url_hash: u64,
    pub(crate) host_hash: u64,
    pub(crate) attempts: u32,
    /// `None` for a plain GET on its first try, which keeps the common job small and free to clone.
    details: Option<Box<Details>>,
}

#[derive(Clone, Debug, PartialEq)]
enum HostName {
    Within(Range<u32>),
    Respelled(Arc<str>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Details {
    pub(crate) method: Cow<'static, str>,
    pub(crate) identity: Option<String>,
    pub(crate) idempotent: Option<bool>,
    /// Its body is a stream, which cannot be sent twice.
    pub(crate) once: bool,
    pub(crate) hops: u32,
    pub(crate) first_url: Option<String>,
    /// A redirect has led away from the first URL's origin, and a later one may have led back.
    pub(crate) left_origin: bool,
    pub(crate) rank: i32,
    pub(crate) patient_from: Option<u64>,
    pub(crate) memo: Memo,
}

/// Those of a plain GET on its first try.
pub(crate) static PLAIN: Details = Details {
    method: Cow::Borrowed("GET"),
    identity: None,
    idempotent: None,
    once: false,
    hops: 0,
    first_url: None,
    left_origin: false,
    rank: 0,
    patient_from: None,
    memo: Memo::BLANK,
};

/// The engine's notes on a job. They travel with the job, so the engine keeps nothing for one that waits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Memo {
    /// What went wrong first, and when.
    pub(crate) cause: Option<Reason>,
    pub(crate) failed_at: Option<u64>,
    /// The breaker's streak in which this job has been counted.
    pub(crate) streak: Option<u32>,
    /// The last block episode that caught this job, and how many have.
    pub(crate) blocked_in: Option<u32>,
    pub(crate) blocks: u32,
    /// The network watch's streak in which this job could not connect, and the attempts that cost it.
    pub(crate) cut_off_in: Option<u32>,
    pub(crate) cut_off: u32,
    /// It is not idempotent and has been answered, so it must not go again even if the answer is lost.
    pub(crate) answered: bool,
    /// A redirect has turned it into a GET, so it cannot start over from its first URL.
    pub(crate) became_get: bool,
    /// When its first URL was answered with a redirect.
    pub(crate) redirected_at: Option<u64>,
    /// When it was last sent and got a plain 403, and how many of those the host's own state does not explain.
    pub(crate) denied_at: Option<u64>,
    pub(crate) denials: u32,
}

impl Memo {
    pub(crate) const BLANK: Self = Self {
        cause: None,
        failed_at: None,
        streak: None,
        blocked_in: None,
        blocks: 0,
        cut_off_in: None,
        cut_off: 0,
        answered: false,
        became_get: false,
        redirected_at: None,
        denied_at: None,
        denials: 0,
    };

    /// Without the episodes, which belong to one host.
    fn for_another_host(self) -> Self {
        let Self { cause, failed_at, became_get, redirected_at, .. } = self;
        Self { cause, failed_at, became_get, redirected_at, ..Self::BLANK }
    }
}

impl Job {
    /// A GET for an absolute `http` or `https` URL.
    pub fn new(url: impl AsRef<str>) -> Result<Self, Error> {
        let url = url.as_ref();
        let host = match location::plain_host(url) {
            Some(range) => HostName::Within(range.start as u32..range.end as u32),
            None => HostName::Respelled(location::host(url).ok_or(Error::InvalidUrl)?.into()),
        };
        let job = Self { url: url.into(), host, url_hash: hash::text(url), host_hash: 0, attempts: 0, details: None };
        Ok(Self { host_hash: hash::text(job.host()), ..job })
    }

    /// Sets the HTTP method, in any letter case.
    #[must_use]
    pub fn with_method(mut self, method: &str) -> Self {
        if !method.eq_ignore_ascii_case(self.method()) {
            self.edit().method = method.to_ascii_uppercase().into();
        }
        self
    }

    /// Names the proxy or account that sends it. Blocks and rate limits are kept apart for each identity.
    #[must_use]
    pub fn with_identity(mut self, identity: impl Into<String>) -> Self {
        self.edit().identity = Some(identity.into());
        self
    }

    /// Says whether sending it twice is harmless, whatever its method.
    #[must_use]
    pub fn with_idempotent(mut self, idempotent: bool) -> Self {
        self.edit().idempotent = Some(idempotent);
        self
    }

    /// Says that its body is a stream, so that it is sent only once.
    #[must_use]
    pub fn with_stream_body(mut self) -> Self {
        self.edit().once = true;
        self
    }

    /// Counts the host's patience from this time at the earliest, and gives back its attempts if they are spent. For a
    /// dead letter that is queued again. One whose decision had a `not_before` has that time already.
    #[must_use]
    pub fn with_patient_from(mut self, now: u64) -> Self {
        self.edit().patient_from = Some(now);
        self
    }

    /// The URL to request.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The host that the engine files it under: the name, and the port unless that is 80 or 443.
    pub fn host(&self) -> &str {
        match &self.host {
            HostName::Within(range) => &self.url[range.start as usize..range.end as usize],
            HostName::Respelled(host) => host,
        }
    }

    /// The HTTP method, in capitals.
    pub fn method(&self) -> &str {
        &self.details().method
    }

    /// The proxy or account that sends it.
    pub fn identity(&self) -> Option<&str> {
        self.details().identity.as_deref()
    }

    /// Whether it may be sent again after it may have taken effect.
    pub fn is_idempotent(&self) -> bool {
        let by_method = || matches!(self.method(), "GET" | "HEAD" | "OPTIONS" | "TRACE" | "PUT" | "DELETE");
        self.details.as_ref().is_none_or(|details| details.idempotent.unwrap_or_else(by_method))
    }

    /// The attempts spent so far.
    pub fn attempts(&self) -> u32 {
        self.attempts
    }

    /// The redirects followed so far.
    pub fn hops(&self) -> u32 {
        self.details().hops
    }

    /// The URL first asked for, before any redirect.
    pub fn first_url(&self) -> &str {
        self.details().first_url.as_deref().unwrap_or(&self.url)
    }

    /// Of the jobs that wait for one host, admit the lowest rank first. A new job has rank 0.
    pub fn rank(&self) -> i32 {
        self.details().rank
    }

    /// A hash of its URL and its identity.
    pub(crate) fn digest(&self) -> u64 {
        self.url_hash ^ self.identity().map_or(0, hash::text)
    }

    pub(crate) fn first_url_hash(&self) -> u64 {
        self.details().first_url.as_deref().map_or(self.url_hash, hash::text)
    }

    pub(crate) fn details(&self) -> &Details {
        self.details.as_deref().unwrap_or(&PLAIN)
    }

    pub(crate) fn edit(&mut self) -> &mut Details {
        self.details.get_or_insert_with(|| Box::new(PLAIN.clone()))
    }

    /// A job with its history, as it was stored.
    pub(crate) fn resumed(url: &str, attempts: u32, details: Details) -> Result<Self, Error> {
        Ok(Self { attempts, details: (details != PLAIN).then(|| Box::new(details)), ..Self::new(url)? })
    }

    pub(crate) fn memo(&self) -> &Memo {
        &self.details().memo
    }

    pub(crate) fn shared_url(&self) -> Arc<str> {
        self.url.clone()
    }

    /// The next hop, by the Fetch standard's rules for the method.
    pub(crate) fn redirected(&self, status: u16, url: &str) -> Result<Self, Error> {
        let mut next = Self { attempts: self.attempts, details: self.details.clone(), ..Self::new(url)? };
        let is_same_host = next.host() == self.host();
        let details = next.edit();
        details.hops = details.hops.saturating_add(1);
        details.first_url = Some(self.first_url().to_owned());
        details.left_origin = self.has_left_origin();
        details.rank = -1;
        if !is_same_host {
            details.memo = details.memo.for_another_host();
        }
        let becomes_get = match status {
            301 | 302 => self.method() == "POST",
            303 => !matches!(self.method(), "GET" | "HEAD"),
            _ => false,
        };
        if becomes_get {
            (details.method, details.idempotent, details.once) = (PLAIN.method.clone(), None, false);
            details.memo.became_get = true;
        }
        Ok(next)
    }

    /// Whether any of its redirects has led to another origin.
    pub(crate) fn has_left_origin(&self) -> bool {
        let is_away = || location::origin(self.first_url()) != location::origin(self.url());
        self.hops() > 0 && (self.details().left_origin || is_away())
    }

    pub(crate) fn has_become_get(&self) -> bool {
        self.hops() > 0 && self.memo().became_get
    }

    /// The same hop, with no history of tries.
    pub(crate) fn repeated(&self, rank: i32) -> Self {
        let memo = Memo { became_get: self.has_become_get(), ..Memo::BLANK };
        let details = Details { rank, patient_from: None, memo, ..self.details().clone() };
        Self { attempts: 0, details: Some(Box::new(details)), ..self.clone() }
    }

    /// The time from which its patience counts, once that has come.
    pub(crate) fn patient_from(&self, now: f64) -> Option<f64> {
        self.details().patient_from.map(ms).filter(|&from| from <= now)
    }

    /// The job with its attempts anew, if it has been queued again since it began to fail.
    pub(crate) fn revived(&self, now: u64) -> Option<Self> {
        let from = self.details().patient_from?;
        (self.memo().failed_at? < from && from <= now).then(|| self.repeated(0).with_patient_from(from))
    }

    /// The job for a new pass: from its first URL, unless a redirect has turned it into a GET.
    pub(crate) fn afresh(&self) -> Self {
        let job = self.repeated(0);
        let details = Details { hops: 0, first_url: None, left_origin: false, ..job.details().clone() };
        Self::resumed(self.first_url(), 0, details).ok().filter(|_| !job.has_become_get()).unwrap_or(job)
    }

    /// The job as it was before the redirects, if they have come back to its first host and left its method alone.
    pub(crate) fn started_over(&self) -> Option<Self> {
        self.at_first_url().filter(|first| first.host() == self.host())
    }

    /// The job as it was before the redirects, if there were any and they have left its method alone.
    pub(crate) fn at_first_url(&self) -> Option<Self> {
        let first = Self::new(self.details().first_url.as_ref().filter(|_| !self.memo().became_get)?).ok()?;
        let mut details = Details { hops: 0, first_url: None, left_origin: false, ..self.details().clone() };
        if first.host() != self.host() {
            details.memo = details.memo.for_another_host();
        }
        Some(Self { attempts: self.attempts, details: Some(Box::new(details)), ..first })
    }
}
