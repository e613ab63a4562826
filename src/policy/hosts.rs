//! A checked policy, and which of its overrides a host gets.

use super::Policy;
use crate::model::{Error, location};

#[derive(Debug)]
pub(crate) struct Rules {
    policy: Policy,
    /// One for each of `policy.hosts`.
    patterns: Vec<Pattern>,
}

#[derive(Debug)]
struct Pattern {
    /// A whole name, or the ending `.example.org`.
    name: String,
    port: Option<u16>,
}

impl Pattern {
    fn parse(text: &str) -> Option<Self> {
        let (dot, host) = text.strip_prefix("*.").map_or(("", text), |host| (".", host));
        let (name, port) = location::split_port(host);
        let name = location::named_host(name).filter(|_| !host.contains(['*', '/', '@', '?', '#']))?;
        Some(Self { name: [dot, &name].concat(), port: port.map(str::parse).transpose().ok()? })
    }

    /// The place of the one that fits a host most closely.
    fn best(patterns: &[Self], host: &str) -> Option<u32> {
        let (name, port) = location::split_port(host);
        let port = port.and_then(|port| port.parse().ok());
        let matching = patterns.iter().zip(0..).filter(|(pattern, _)| pattern.matches(name, port));
        matching.max_by_key(|(pattern, _)| (pattern.name.len(), pattern.port.is_some())).map(|(_, index)| index)
    }

    fn matches(&self, name: &str, port: Option<u16>) -> bool {
        let is_named = if self.name.starts_with('.') { name.ends_with(&self.name) } else { name == self.name };
        is_named && self.port.is_none_or(|own| port.map_or(own == 80 || own == 443, |port| port == own))
    }
}

impl Rules {
    pub(crate) fn new(policy: Policy) -> Result<Self, Error> {
        let pattern = |(text, _): &(String, Policy)| {
            let problem = "must be a host such as \"api.example.com\", \"example.com:8080\" or \"*.example.org\"";
            Pattern::parse(text).ok_or_else(|| Error::policy(problem).under(text).under("hosts"))
        };
        Ok(Self { patterns: policy.hosts.iter().map(pattern).collect::<Result<_, _>>()?, policy })
    }

    /// Checks a policy whose fields were set by hand, by reading it back as options.
    pub(crate) fn checked(policy: &Policy) -> Result<Self, Error> {
        Self::new(Policy::default().merged(&policy.with_ceilings_raised().to_value(), &[])?)
    }

    pub(crate) fn base(&self) -> &Policy {
        &self.policy
    }

    /// The number that `get` takes for this host: 0 for the base policy.
    pub(crate) fn find(&self, host: &str) -> u32 {
        if self.patterns.is_empty() {
            return 0;
        }
        Pattern::best(&self.patterns, host).map_or(0, |index| index + 1)
    }

    /// The place of a host among other patterns than the policy's. One that is no pattern matches nothing.
    pub(crate) fn find_among(texts: &[String], host: &str) -> Option<u32> {
        let parse = |text: &String| Pattern::parse(text).unwrap_or(Pattern { name: String::new(), port: None });
        Pattern::best(&texts.iter().map(parse).collect::<Vec<_>>(), host)
    }

    pub(crate) fn get(&self, index: u32) -> &Policy {
        self.policy.hosts.get((index as usize).wrapping_sub(1)).map_or(&self.policy, |(_, policy)| policy)
    }
}
