//! Obeys robots.txt. A line stops at a job whose origin's file is not known, while the queue fetches that as a job of
//! its own, with the headers of the one that asked. So the file is paced, retried and redirected like any page.
//!
//! A file that cannot be read forbids everything. If the host does not answer at all, the job that asked fails in the
//! file's place, as it would have by itself. If it answers with an error or a block page, its jobs wait while the file
//! is asked for again. When the host's patience is spent, they all become dead letters.

use std::collections::VecDeque;

use super::{
    Queue,
    entry::{Pass, State},
    lines::Awaits,
    slab::Keyed,
};
use crate::{
    model::{Action, Block, BlockKind, Decision, Event, Job, Observation, Reason},
    robots::{self, Robots},
};

/// How long a file is good for (RFC 9309, 2.4).
const FRESH_MS: u64 = 24 * 3_600_000;
/// How much longer one is used, each time that it cannot be read again.
const STALE_MS: u64 = 3_600_000;
/// The rest after a fetch has spent its attempts. It is short beside a crawl's patience, and long beside a retry.
const REST_MS: u64 = 30_000;
/// The longest `Crawl-delay` that is kept to. Of the sites that set one, 99% ask for no more; the others ask for up to a
/// week, at which no run would end.
const MOST_DELAY_MS: u64 = 300_000;
/// As many sites are remembered as the engine remembers hosts.
const MOST_SITES: usize = 50_000;

/// What one caller knows of each host's files.
#[derive(Debug, Default)]
pub(super) struct Sites {
    sites: Keyed<Site>,
    /// Their keys, oldest first.
    order: VecDeque<u64>,
}

/// Times are on the timers' clock.
#[derive(Debug, Default)]
struct Site {
    /// One for each scheme.
    files: Vec<File>,
    /// The keys of the lines that wait for a fetch.
    waiting: Vec<u64>,
    sent_at: Option<u64>,
}

#[derive(Debug, Default)]
struct File {
    origin: String,
    rules: Option<Robots>,
    delay_ms: u64,
    /// When to fetch it next.
    due_at: u64,
    is_fetching: bool,
    /// On the caller's clock, as patience is.
    failing_since: Option<u64>,
    /// Until it is due, jobs become dead letters for this reason. A pass after this one has patience of its own.
    refusal: Option<(Reason, Pass)>,
}

/// Marks a job as the fetch of a robots.txt.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fetch {
    /// The job whose headers it borrows.
    pub(super) asker: u32,
    /// Redirects had led that job away from its first origin.
    pub(super) is_away: bool,
    site: u64,
    file: u8,
}

impl Site {
    fn gap_ms(&self) -> u64 {
        self.files.iter().map(|file| file.delay_ms).max().unwrap_or(0)
    }
}

impl Sites {
    /// The least time between two requests to a host.
    pub(super) fn gap_ms(&self, host_hash: u64) -> u64 {
        self.sites.get(host_hash).map_or(0, Site::gap_ms)
    }

    /// A site, and the place in it of an origin's file.
    fn find(&mut self, key: u64, origin: &str) -> (&mut Site, usize) {
        if self.sites.find(key).is_none() {
            if self.sites.len() >= MOST_SITES
                && let Some(oldest) = self.order.pop_front()
            {
                match self.sites.get(oldest) {
                    Some(site) if site.files.iter().any(|file| file.is_fetching) => self.order.push_back(oldest),
                    _ => _ = self.sites.remove(oldest),
                }
            }
            self.order.push_back(key);
        }
        let site = self.sites.or_default(key);
        let at = site.files.iter().position(|file| file.origin == origin).unwrap_or_else(|| {
            site.files.push(File { origin: origin.to_owned(), ..File::default() });
            site.files.len() - 1
        });
        (site, at)
    }
}

/// What a host has in place of a file is often its home page, in which no line is meant as a rule.
fn is_web_page(body: &[u8]) -> bool {
    let start = body.strip_prefix(b"\xef\xbb\xbf").unwrap_or(body).trim_ascii_start();
    let begins = |tag: &[u8]| start.get(..tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag));
    begins(b"<!doctype html") || begins(b"<html")
}

/// Whether an answer says that the host has no file for us, as a 4xx or a loop of redirects does (RFC 9309, 2.3.1).
fn is_missing(decision: &Decision, seen: &Observation) -> bool {
    use Reason::{BadRedirect, ClientError, Forbidden, LoginRequired, NotFound, TooManyRedirects};
    let is_no = matches!(decision.reason, NotFound | ClientError | Forbidden | LoginRequired);
    let is_nowhere = matches!(decision.reason, TooManyRedirects | BadRedirect);
    decision.action == Action::GiveUp && (is_no || is_nowhere) && !seen.block.as_ref().is_some_and(is_aimed_at_us)
}

/// A server's stock 403, or a bucket's "Access Denied" for a key that it lacks, refuses the file and not the crawler.
fn is_aimed_at_us(block: &Block) -> bool {
    let is_worded = || ["block", "banned"].iter().any(|word| block.evidence.to_ascii_lowercase().contains(word));
    match block.kind {
        BlockKind::Login => false,
        BlockKind::Denied => block.vendor.is_some() || is_worded(),
        _ => true,
    }
}

/// Parses what a fetch has got, and corrects what was made of it as if it were a page.
pub(super) fn parse(body: &[u8], seen: &mut Observation) -> Robots {
    let rules = if matches!(seen.status, Some(200..=299)) && !is_web_page(body) { body } else { &[] };
    let rules = Robots::parse(rules);
    // Its comments may well speak of bots, blocks and limits.
    if rules.has_groups() {
        (seen.block, seen.throttled) = (None, false);
    }
    // With no size it is never held, and never becomes a canary: walls let this one file through.
    seen.bytes = None;
    rules
}

impl Queue {
    /// Whether robots.txt lets the head of a line be admitted. If not, the job has failed or the line sleeps.
    pub(super) fn clear_with_robots(&mut self, line: u32, index: u32, now: u64) -> bool {
        let (entry, time) = (&self.entries[index], self.timers.now());
        let caller = &mut self.callers[entry.caller];
        let Some(agent) = caller.options.robots.as_deref().filter(|_| entry.extra().robots.is_none()) else {
            return true;
        };
        let Some((origin, path)) = robots::split(entry.job.url()) else { return true };
        let (site, at) = caller.sites.find(entry.job.host_hash, &origin);
        let gap_left_ms = site.sent_at.map_or(0, |at| (at + site.gap_ms()).saturating_sub(time));
        let file = &mut site.files[at];
        let is_new_pass = file.refusal.is_some_and(|(_, pass)| pass == Pass::First && entry.extra().pass != pass);
        match (&file.rules, file.refusal) {
            // A canary repeats what was allowed, and shares its line with the fetches.
            _ if entry.is_canary() && gap_left_ms == 0 => return true,
            _ if entry.is_canary() => self.rest(line, Reason::CrawlDelay, Some(gap_left_ms), now),
            _ if file.is_fetching || time >= file.due_at || is_new_pass => {
                if !site.waiting.contains(&entry.line_key()) {
                    site.waiting.push(entry.line_key());
                }
                let was_fetching = std::mem::replace(&mut file.is_fetching, true);
                self.lines.sleep(line, Awaits::Robots, Reason::RobotsUnread, &mut self.callers);
                if !was_fetching {
                    self.start_fetch(index, &origin, at);
                }
            }
            (None, None) => {
                let rest_ms = file.due_at - time;
                self.rest(line, Reason::RobotsUnread, Some(rest_ms), now);
            }
            (None, Some((reason, _))) => {
                self.detach(index, now);
                self.dead_letter(index, reason, None);
            }
            (Some(rules), _) if !rules.allows_path(&path, robots::token(agent)) => {
                self.detach(index, now);
                self.give_up(index, Reason::RobotsDisallowed);
            }
            _ if gap_left_ms > 0 => self.rest(line, Reason::CrawlDelay, Some(gap_left_ms), now),
            _ => return true,
        }
        false
    }

    /// Begins the gap that follows a request.
    pub(super) fn start_crawl_delay(&mut self, index: u32) {
        let entry = &self.entries[index];
        let site = self.callers[entry.caller].sites.sites.get_mut(entry.job.host_hash);
        if let Some(site) = site.filter(|_| entry.extra().robots.is_none()) {
            site.sent_at = Some(self.timers.now());
        }
    }

    fn start_fetch(&mut self, asker: u32, origin: &str, file: usize) {
        let entry = &mut self.entries[asker];
        let mut job = Job::new([origin, "/robots.txt"].concat()).expect("a job's origin is a URL");
        job.edit().identity = entry.job.details().identity.clone();
        job.edit().patient_from = entry.job.details().patient_from;
        entry.pins += 1;
        let fetch = Fetch { asker, is_away: entry.job.has_left_origin(), site: entry.job.host_hash, file: file as u8 };
        let caller = entry.caller;
        let index = self.insert(job, caller);
        self.entries[index].edit().robots = Some(fetch);
        self.join_line(index);
    }

    fn file_of(&mut self, index: u32, fetch: Fetch) -> &mut File {
        let site = self.callers[self.entries[index].caller].sites.sites.get_mut(fetch.site);
        &mut site.expect("a site stays while it is fetched from").files[usize::from(fetch.file)]
    }

    /// Ends a fetch if its attempt has shown what the rules are. Returns whether it has.
    pub(super) fn read_robots(
        &mut self,
        index: u32,
        decision: &mut Decision,
        seen: &Observation,
        rules: Robots,
    ) -> bool {
        let is_known = decision.action == Action::Accept || is_missing(decision, seen);
        let Some(fetch) = self.entries[index].extra().robots.filter(|_| is_known) else { return false };
        let agent = self.callers[self.entries[index].caller].options.robots.as_deref().map_or("", robots::token);
        let (asked_ms, rules) = (rules.crawl_delay_ms(agent).unwrap_or(0), Some(rules.narrowed(agent)));
        let (delay_ms, due_at) = (asked_ms.min(MOST_DELAY_MS), self.timers.now() + FRESH_MS);
        let host = self.entries[fetch.asker].job.host().to_owned();
        let file = self.file_of(index, fetch);
        if delay_ms != file.delay_ms {
            decision.events.push(Event::CrawlDelay { host, delay_ms, asked_ms });
        }
        *file = File { origin: std::mem::take(&mut file.origin), rules, delay_ms, due_at, ..File::default() };
        self.end(index);
        true
    }

    /// Ends a fetch that has failed. `later` is as for any failure.
    pub(super) fn miss_robots(&mut self, index: u32, fetch: Fetch, reason: Reason, later: Option<Option<u64>>) {
        let (entry, asker, time) = (&self.entries[index], &self.entries[fetch.asker], self.timers.now());
        let (now, pass, can_fail) = (self.timers.outside(time), asker.extra().pass, asker.state == State::InLine);
        let cause = entry.job.memo().cause.unwrap_or(reason);
        let is_there = entry.job.attempts > 0 && entry.extra().unreached_at.is_none();
        let (patience_ms, patient_from) =
            (self.engine.policy_for(&asker.job).patience_ms, asker.job.details().patient_from);
        let rest_ms = later.flatten().map_or(0, |at| at.saturating_sub(now)).max(REST_MS);
        let file = self.file_of(index, fetch);
        let failing_ms = now.saturating_sub(patient_from.unwrap_or(0).max(*file.failing_since.get_or_insert(now)));
        file.refusal = None;
        if file.rules.is_some() {
            file.due_at = time + STALE_MS;
        } else if is_there {
            file.due_at = time.saturating_add(rest_ms);
            file.refusal = (failing_ms.saturating_add(rest_ms) > patience_ms).then_some((Reason::RobotsUnread, pass));
        } else if later.is_some() && failing_ms > patience_ms {
            (file.due_at, file.refusal) = (time + REST_MS, Some((cause, pass)));
        } else if can_fail {
            file.due_at = time;
            self.detach(fetch.asker, now);
            self.fail(fetch.asker, cause, later, false);
        }
        self.end(index);
    }

    /// Lets the lines that have waited for a fetch ask again.
    pub(super) fn end_fetch(&mut self, index: u32, fetch: Fetch) {
        self.file_of(index, fetch).is_fetching = false;
        let site = self.callers[self.entries[index].caller].sites.sites.or_default(fetch.site);
        for key in std::mem::take(&mut site.waiting) {
            self.lines.wake_by_key(key, &mut self.callers, &mut self.timers);
        }
        self.entries.remove(index);
        self.unpin(fetch.asker);
    }
}
