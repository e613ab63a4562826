//! Notices hosts of one domain that are refused together, as they are behind one limiter.
//!
//! Tenants of one domain are often unrelated, and some are dead. So it takes a run of refusals on several of them, all
//! beginning within a moment, with no request served in between.

use crate::model::location;

/// The refusals that make a run, and the hosts that must be in it.
const REFUSALS: u32 = 6;
const HOSTS: f64 = 2.0;
/// A failure or a 403 from a host that has never delivered counts for this much of a host: dead links come in bunches.
const STRANGER: f64 = 1.0 / 12.0;
/// Refusals are together if no more than this, and two rounds of the host's requests, lie between them.
const MOMENT_MS: f64 = 2000.0;
/// Only so many domains are in trouble at one moment. The oldest run makes way.
const MOST_RUNS: usize = 32;

/// The name without its first label and its port, or the whole name if it has only two labels. An address has none.
pub(crate) fn domain(host: &str) -> Option<&str> {
    let (name, _) = location::split_port(host);
    let (_, rest) =
        name.split_once('.').filter(|_| !name.ends_with(|last: char| last.is_ascii_digit() || last == ']'))?;
    Some(if rest.contains('.') { rest } else { name })
}

#[derive(Clone, Copy)]
pub(crate) struct Refusal<'a> {
    pub(crate) host: &'a str,
    /// Orders the engine's requests.
    pub(crate) serial: u64,
    /// It is no dead host's: it is a 429 or a block page, or the host has delivered.
    pub(crate) is_plain: bool,
    /// The host was open until now.
    pub(crate) is_news: bool,
    /// The host's interval and latency together.
    pub(crate) round_ms: f64,
}

#[derive(Debug, Default)]
struct Run {
    /// The domain and the identity, hashed.
    key: u64,
    first_serial: u64,
    last_at: f64,
    refusals: u32,
    hosts: Vec<String>,
    weight: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Siblings(Vec<Run>);

impl Siblings {
    pub(crate) fn is_watching(&self) -> bool {
        !self.0.is_empty()
    }

    /// A request that went after the first refusal, and was served, ends the run.
    pub(crate) fn serve(&mut self, key: u64, serial: u64) {
        self.0.retain(|run| run.key != key || serial < run.first_serial);
    }

    /// Returns the hosts in the run, if it now shows that they are refused together.
    pub(crate) fn refuse(&mut self, key: u64, refusal: Refusal, now: f64) -> Option<Vec<String>> {
        self.0.retain(|run| run.key != key || (now - run.last_at).abs() <= MOMENT_MS + 2.0 * refusal.round_ms);
        let found = self.0.iter().position(|run| run.key == key);
        let is_counted = found.is_some_and(|at| self.0[at].hosts.iter().any(|host| host == refusal.host));
        if !is_counted && !refusal.is_news {
            return None;
        }
        let at = found.unwrap_or_else(|| {
            self.0.drain(..self.0.len().saturating_sub(MOST_RUNS - 1));
            self.0.push(Run { key, first_serial: refusal.serial, ..Run::default() });
            self.0.len() - 1
        });
        let run = &mut self.0[at];
        run.refusals += 1;
        if !is_counted {
            run.hosts.push(refusal.host.to_owned());
            (run.last_at, run.weight) = (now, run.weight + if refusal.is_plain { 1.0 } else { STRANGER });
        }
        (run.refusals >= REFUSALS && run.weight >= HOSTS).then(|| self.0.remove(at).hosts)
    }
}
