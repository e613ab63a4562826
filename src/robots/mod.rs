//! A robots.txt, read as RFC 9309 says, with `Crawl-delay` and `Sitemap`.

mod lines;
mod pattern;

use self::{lines::Field, pattern::Pattern};
use crate::model::location;

/// A parsed robots.txt. A [`Queue`](crate::Queue) fetches and obeys them by itself, with
/// [`QueueOptions::robots`](crate::QueueOptions::robots).
///
/// ```
/// let robots = forbear::Robots::parse(b"User-agent: *\nDisallow: /cart\nCrawl-delay: 1.5");
/// assert!(!robots.allows("https://example.com/cart/7", "mybot"));
/// assert_eq!(robots.crawl_delay_ms("mybot"), Some(1500));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Robots {
    groups: Vec<Group>,
    sitemaps: Vec<String>,
}

#[derive(Clone, Debug, Default)]
struct Group {
    /// Each with the delay that follows its name. Such a line does not end a group, but those who write one between two
    /// names mean it for the first.
    agents: Vec<(String, Option<u64>)>,
    rules: Vec<Rule>,
}

#[derive(Clone, Debug)]
struct Rule {
    pattern: Pattern,
    allows: bool,
}

const ANYONE: &str = "*";

/// The product token at the start of a name: `mybot` of `mybot/1.0`.
pub(crate) fn token(name: &str) -> &str {
    let end = name.find(|c: char| !(c.is_ascii_alphabetic() || c == '-' || c == '_')).unwrap_or(name.len());
    if name.split_ascii_whitespace().next() == Some(ANYONE) { ANYONE } else { &name[..end] }
}

/// The origin of a URL, and the path and query that rules are matched against.
pub(crate) fn split(url: &str) -> Option<(String, String)> {
    let mut origin = location::without_credentials(location::resolve(url, Some("http://any"))?);
    origin.truncate(origin.find('#').unwrap_or(origin.len()));
    let path = origin.split_off(origin.match_indices('/').nth(2)?.0);
    Some((origin, path))
}

impl Robots {
    /// What follows this many bytes of a file is ignored. It is twice what the RFC asks for.
    pub const MAX_BYTES: usize = 1 << 20;

    /// Reads a file. Nothing is an error: a line that makes no sense is passed over.
    pub fn parse(file: &[u8]) -> Self {
        let (mut robots, mut is_naming) = (Self::default(), false);
        for (field, value) in lines::read(&lines::content(file)) {
            let text = || String::from_utf8_lossy(value);
            if field == Field::Agent && !std::mem::replace(&mut is_naming, true) {
                robots.groups.push(Group::default());
            }
            match (field, robots.groups.last_mut()) {
                (Field::Sitemap, _) if !value.is_empty() => robots.sitemaps.push(text().into_owned()),
                (Field::Agent, Some(group)) => group.agents.push((token(&text()).to_owned(), None)),
                (Field::Delay, Some(group)) => {
                    if let Some(ms) = lines::milliseconds(value) {
                        let named_since = group.agents.iter_mut().rev().take_while(|(_, delay)| delay.is_none());
                        named_since.for_each(|(_, delay)| *delay = Some(ms));
                    }
                }
                (Field::Allow | Field::Disallow, Some(group)) => {
                    is_naming = false;
                    if !value.is_empty() {
                        group.rules.push(Rule { pattern: Pattern::new(value), allows: field == Field::Allow });
                    }
                }
                _ => {}
            }
        }
        robots
    }

    /// Whether the crawler with this product token may fetch a URL, or a path. The URL's host is not looked at.
    pub fn allows(&self, url: &str, agent: &str) -> bool {
        split(url).is_some_and(|(_, path)| self.allows_path(&path, agent))
    }

    pub(crate) fn allows_path(&self, path: &str, agent: &str) -> bool {
        let (path, name) = (pattern::subject(path), self.name_for(agent));
        let rules = self.groups.iter().filter(|group| group.names(name)).flat_map(|group| &group.rules);
        let longest = rules.filter(|rule| rule.pattern.matches(&path)).map(|rule| (rule.pattern.len(), rule.allows));
        path == "/robots.txt" || longest.max().is_none_or(|(_, allows)| allows)
    }

    /// The gap between requests that the file asks of this crawler, however long.
    pub fn crawl_delay_ms(&self, agent: &str) -> Option<u64> {
        let name = self.name_for(agent);
        let agents = self.groups.iter().flat_map(|group| &group.agents);
        agents.filter(|(each, _)| each.eq_ignore_ascii_case(name)).filter_map(|&(_, delay)| delay).max()
    }

    /// The sitemaps that it names, as they are written. Many are relative.
    pub fn sitemaps(&self) -> &[String] {
        &self.sitemaps
    }

    pub(crate) fn has_groups(&self) -> bool {
        !self.groups.is_empty()
    }

    /// Only what concerns one crawler, which is all that a crawl of many sites has room for.
    pub(crate) fn narrowed(mut self, agent: &str) -> Self {
        let name = self.name_for(agent);
        self.groups.retain(|group| group.names(name));
        self.groups.shrink_to_fit();
        Self { sitemaps: Vec::new(), ..self }
    }

    /// A group that names the crawler, even an empty one, replaces those for everyone.
    fn name_for<'a>(&self, agent: &'a str) -> &'a str {
        let name = agent.split(['/', ' ']).next().unwrap_or(agent);
        if !name.is_empty() && self.groups.iter().any(|group| group.names(name)) { name } else { ANYONE }
    }
}

impl Group {
    fn names(&self, name: &str) -> bool {
        self.agents.iter().any(|(each, _)| each.eq_ignore_ascii_case(name))
    }
}
