//! Junk that no one page shows: many URLs of a host that all come to the same thing.
//!
//! A site may answer whatever it lacks with one page, in any words, or send it to its home page or to a stand-in
//! image. The first few such URLs cannot be told from aliases, and pass.

use super::{Queue, slab::Keyed};
use crate::{
    model::{Job, Junk, JunkKind, Outcome, hash, location},
    observe::page::words::excerpt,
};

/// A page may well have a few addresses: with a slash, a language or an old name.
const SAME_PAGE_URLS: usize = 5;
/// A deep link that ends on the home page, or on another's image, is suspect already.
const REDIRECTED_URLS: usize = 3;
/// The answers remembered of one host. A repeat is seen if it comes within this many other pages.
const MOST_ANSWERS: usize = 64;
/// Past this many hosts all are forgotten, which bounds the memory to about 12 MB.
const MOST_HOSTS: usize = 4096;

/// What a URL came to.
#[derive(Debug)]
struct Answer {
    id: u64,
    /// The different URLs, hashed, that came to it, until they are enough.
    urls: [u32; SAME_PAGE_URLS],
    count: usize,
}

#[derive(Debug, Default)]
pub(super) struct Repeats {
    /// For each host, the most recent last.
    hosts: Keyed<Vec<Answer>>,
}

impl Repeats {
    /// Returns how many URLs have come to this answer, and whether the host has given any other.
    fn count(&mut self, host: &str, id: u64, url: &str) -> (usize, bool) {
        if self.hosts.len() >= MOST_HOSTS && self.hosts.find(hash::text(host)).is_none() {
            self.hosts = Keyed::default();
        }
        let answers = self.hosts.or_default(hash::text(host));
        let known = answers.iter().position(|answer| answer.id == id).map(|at| answers.remove(at));
        let mut answer = known.unwrap_or(Answer { id, urls: [0; SAME_PAGE_URLS], count: 0 });
        if answer.count < SAME_PAGE_URLS && !answer.urls.contains(&hash::name(url)) {
            answer.urls[answer.count] = hash::name(url);
            answer.count += 1;
        }
        if answers.len() == MOST_ANSWERS {
            answers.remove(answers.iter().position(|answer| answer.count == 1).unwrap_or(0));
        }
        let found = (answer.count, !answers.is_empty());
        answers.push(answer);
        found
    }

    fn judge(&mut self, job: &Job, outcome: &Outcome) -> Option<Junk> {
        let response = outcome.response.as_ref()?;
        let (first, last) = (job.first_url(), response.url.unwrap_or(job.url()));
        let (host, asked) = (location::host(first)?, path(first));
        let is_redirected = asked != path(last) || location::host(last).as_ref() != Some(&host);
        let is_image = response.headers.get("content-type").is_some_and(|media| media.starts_with("image/"));
        let junk = |kind, count: usize, what: &[&str]| Junk {
            kind,
            evidence: [&count.to_string(), " or more URLs of this host ", what.concat().as_str()].concat(),
        };
        if is_home(first) {
            None
        } else if is_redirected && is_image {
            // A query may choose the image, and may hold a signature, which evidence must not show.
            let (count, _) = self.count(&host, hash::text(last), asked);
            let evidence = ["redirect to the one image \"", &excerpt(path(last)), "\""];
            (count >= REDIRECTED_URLS).then(|| junk(JunkKind::Placeholder, REDIRECTED_URLS, &evidence))
        } else if is_redirected && is_home(last) && is_same_site(&host, last) {
            let (count, _) = self.count(&host, 0, first);
            (count >= REDIRECTED_URLS)
                .then(|| junk(JunkKind::NotFound, REDIRECTED_URLS, &["redirect to its home page"]))
        } else {
            // URLs that differ only in their query, as by a tracking code or a search with no results, count as one.
            let (count, has_others) = self.count(&host, outcome.print?, asked);
            let kind = if has_others { JunkKind::NotFound } else { JunkKind::Placeholder };
            (count >= SAME_PAGE_URLS).then(|| junk(kind, SAME_PAGE_URLS, &["give this same page"]))
        }
    }
}

/// Of an absolute URL, without a slash at either end.
fn path(url: &str) -> &str {
    url.split(['?', '#']).next().and_then(|url| url.splitn(4, '/').nth(3)).unwrap_or_default().trim_end_matches('/')
}

/// The root, or a usual name for it: a language, or an index. With a query it may be any page.
fn is_home(url: &str) -> bool {
    let is_alias = |segment: &str| match segment.as_bytes() {
        [] => true,
        [a, b] | [a, b, b'-' | b'_', _, _] if a.is_ascii_lowercase() && b.is_ascii_lowercase() => true,
        _ => matches!(segment.split('.').next(), Some("index" | "default" | "home")),
    };
    !url.contains('?') && path(url).split('/').count() <= 2 && path(url).split('/').all(is_alias)
}

/// A link shortener leads to others' home pages on purpose.
fn is_same_site(host: &str, url: &str) -> bool {
    location::host(url).is_some_and(|other| other.trim_start_matches("www.") == host.trim_start_matches("www."))
}

impl Queue {
    /// Adds to a crawl's reduced outcome the junk that only the pages before it show.
    pub(super) fn compare(&mut self, index: u32, outcome: &mut Outcome) {
        let (entry, seen) = (&self.entries[index], &outcome.known);
        // A site's page sent in place of its robots.txt says only that there is none.
        if entry.extra().robots.is_some() {
            outcome.known.junk = None;
            return;
        }
        let is_page = matches!(seen.status, Some(200 | 203)) && seen.block.is_none() && seen.junk.is_none();
        if is_page
            && self.callers[entry.caller].options.is_crawl
            && !entry.is_canary()
            && entry.job.method() == "GET"
            && self.engine.policy_for(&entry.job).junk.is_some()
        {
            outcome.known.junk = self.repeats.judge(&entry.job, outcome);
        }
    }
}
