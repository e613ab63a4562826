//! The cookies that one chain of redirects sets. Many sites set one and redirect to the same page, and would loop
//! without it. They go only where their own scope allows (RFC 6265), end with the job, and are never stored.

use super::{Attempt, Queue, entry::Entry};
use crate::{
    model::{Headers, Response, location},
    observe::server_hint::date,
};

/// What RFC 6265 asks a client to keep for one site, and the size of each.
const MOST_COOKIES: usize = 50;
const MOST_BYTES: usize = 4096;

#[derive(Clone, Debug)]
struct Cookie {
    /// `name=value`.
    pair: String,
    domain: String,
    has_subdomains: bool,
    path: String,
    is_secure: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Cookies(Vec<Cookie>);

struct Place<'a> {
    is_secure: bool,
    host: &'a str,
    path: &'a str,
}

impl<'a> Place<'a> {
    /// `url` is in standard form.
    fn of(url: &'a str) -> Self {
        let (scheme, rest) = url.split_once("://").unwrap_or_default();
        let rest = rest.split(['?', '#']).next().unwrap_or_default();
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (host, _) = location::split_port(authority.rsplit('@').next().unwrap_or_default());
        Self { is_secure: scheme == "https", host, path }
    }

    fn is_under(&self, domain: &str) -> bool {
        let is_address = self.host.ends_with(|last: char| last.is_ascii_digit() || last == ']');
        !is_address && self.host.strip_suffix(domain).is_some_and(|rest| rest.ends_with('.'))
    }
}

fn name_of(pair: &str) -> &str {
    pair.split('=').next().unwrap_or_default().trim_ascii()
}

impl Cookie {
    /// The cookie, and whether the line is there to delete it. `None` if this place may not set it.
    fn read(line: &str, from: &Place, now: u64) -> Option<(Self, bool)> {
        let mut parts = line.split(';').map(str::trim_ascii);
        let is_sendable = |pair: &&str| pair.len() <= MOST_BYTES && !pair.bytes().any(|byte| byte.is_ascii_control());
        let pair = parts.next().filter(|pair| pair.contains('=') && !name_of(pair).is_empty()).filter(is_sendable)?;
        let folder = from.path.rfind('/').filter(|&at| at > 0).map_or("/", |at| &from.path[..at]);
        let (pair, domain, path) = (pair.to_owned(), from.host.to_owned(), folder.to_owned());
        let mut cookie = Self { pair, domain, has_subdomains: false, path, is_secure: false };
        let (mut by_age, mut by_date) = (None, None);
        for part in parts {
            let (name, value) = part.split_once('=').unwrap_or((part, ""));
            match (name.trim_ascii().to_ascii_lowercase().as_str(), value.trim_ascii()) {
                ("domain", domain) if !domain.is_empty() => {
                    (cookie.domain, cookie.has_subdomains) =
                        (domain.trim_start_matches('.').to_ascii_lowercase(), true);
                }
                ("path", path) if path.starts_with('/') => cookie.path = path.to_owned(),
                ("secure", _) => cookie.is_secure = true,
                ("max-age", age) => by_age = Some(age.starts_with('-') || age == "0"),
                ("expires", text) => by_date = date::parse(text, now).map(|at| at <= now),
                _ => {}
            }
        }
        // With no list of public suffixes, only a bare one such as `com` is known. The chain's own host has chosen the
        // next hop, and could as well have put the value in its URL.
        let is_own = cookie.domain == from.host || (from.is_under(&cookie.domain) && cookie.domain.contains('.'));
        is_own.then_some((cookie, by_age.or(by_date).unwrap_or(false)))
    }

    fn goes_to(&self, to: &Place) -> bool {
        let below = to.path.strip_prefix(self.path.as_str());
        (self.domain == to.host || (self.has_subdomains && to.is_under(&self.domain)))
            && below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || self.path.ends_with('/'))
            && (to.is_secure || !self.is_secure)
    }
}

impl Cookies {
    /// Takes in what a response from `url` sets.
    fn hear(&mut self, headers: &Headers, url: &str, now: u64) {
        // An expiry is on the server's clock.
        let now = headers.get("date").and_then(|text| date::parse(text, now)).unwrap_or(now);
        for (_, line) in headers.iter().filter(|(name, _)| *name == "set-cookie") {
            let Some((cookie, is_deleted)) = Cookie::read(line, &Place::of(url), now) else { continue };
            self.0.retain(|old| {
                name_of(&old.pair) != name_of(&cookie.pair) || old.domain != cookie.domain || old.path != cookie.path
            });
            if !is_deleted && self.0.len() < MOST_COOKIES {
                // The longest path goes first.
                let at = self.0.iter().take_while(|old| old.path.len() >= cookie.path.len()).count();
                self.0.insert(at, cookie);
            }
        }
    }

    /// Each `name=value` to send to `url`.
    fn sent_to(&self, url: &str) -> Vec<String> {
        self.0.iter().filter(|cookie| cookie.goes_to(&Place::of(url))).map(|cookie| cookie.pair.clone()).collect()
    }
}

impl Entry {
    /// Keeps what a redirect sets. The first URL begins a new chain.
    pub(super) fn note_cookies(&mut self, response: &Response, now: u64) {
        if self.job.hops() == 0 {
            self.edit().cookies = None;
        }
        if matches!(response.status, 300..=399)
            && response.headers.get("set-cookie").is_some()
            && let Some(url) = location::resolve(response.url.unwrap_or(self.job.url()), None)
        {
            self.edit().cookies.get_or_insert_default().hear(&response.headers, &url, now);
        }
    }
}

impl Queue {
    /// A canary repeats its witness's hop, cookies and all.
    pub(super) fn cookies_for(&self, index: u32) -> Vec<String> {
        let entry = &self.entries[index];
        let cookies = self.entries[entry.extra().canary_of.map_or(index, |of| of.witness)].extra().cookies.as_ref();
        cookies.filter(|_| entry.job.hops() > 0).map_or(Vec::new(), |cookies| cookies.sent_to(entry.job.url()))
    }
}

impl Attempt {
    /// The `Cookie` header to send, where it would be `own` without any redirect's. `None` if that stands as it is.
    pub fn cookie_header(&self, own: Option<&str>) -> Option<String> {
        let is_kept = |pair: &&str| !pair.is_empty() && self.cookies.iter().all(|new| name_of(new) != name_of(pair));
        let kept = own.unwrap_or_default().split(';').map(str::trim_ascii).filter(is_kept);
        let pairs: Vec<&str> = kept.chain(self.cookies.iter().map(String::as_str)).collect();
        (!self.cookies.is_empty()).then(|| pairs.join("; "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(lines: &[&str], from: &str, to: &str) -> String {
        let mut cookies = Cookies::default();
        let response = Response::new(302).headers(lines.iter().map(|line| ("Set-Cookie", line)));
        cookies.hear(&response.headers, from, 1_800_000_000_000);
        cookies.sent_to(to).join("; ")
    }

    #[test]
    fn a_cookie_goes_only_within_its_scope() {
        const FROM: &str = "https://www.a.test/shop/cart?x=/y/z";
        for (line, to, goes) in [
            ("k=1", "http://www.a.test:8080/shop", true),
            ("k=1", "https://www.a.test/shopping", false),
            ("k=1", "https://www.a.test/", false),
            ("k=1; Path=/", "https://www.a.test/other", true),
            ("k=1; Path=/", "https://sub.www.a.test/", false),
            ("k=1; path=/; Domain=.A.test", "https://a.test/", true),
            ("k=1; Path=/; Domain=a.test", "https://login.a.test/", true),
            ("k=1; Path=/; Domain=a.test", "https://nota.test/", false),
            ("k=1; Path=/; Domain=b.test", "https://b.test/", false),
            ("k=1; Path=/; Domain=test", "https://b.test/", false),
            ("k=1; Path=/; Secure", "https://www.a.test/", true),
            ("k=1; Path=/; Secure", "http://www.a.test/", false),
            ("k=1; Path=/; Expires=Thu, 01-Jan-1970 00:00:01 GMT", "https://www.a.test/", false),
            ("k=1; Path=/; Expires=Thu, 01 Jan 1970 00:00:01 GMT; Max-Age=60", "https://www.a.test/", true),
        ] {
            assert_eq!(sent(&[line], FROM, to), if goes { "k=1" } else { "" }, "{line} to {to}");
        }
        assert_eq!(sent(&["k=1; Domain=0.0.1"], "http://127.0.0.1/", "http://10.0.0.1/"), "");
    }

    #[test]
    fn a_later_line_replaces_or_deletes_an_earlier_one() {
        let lines = ["a=1", "b=2", "c=3; Path=/x", "a=4", "b=; Max-Age=0", "junk", "d=\u{1}"];
        assert_eq!(sent(&lines, "https://a.test/", "https://a.test/x"), "c=3; a=4");
    }
}
