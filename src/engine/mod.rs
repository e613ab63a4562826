//! The state machine. Everyone asks it before sending, and tells it what came of that.

mod admit;
mod attempt;
mod backoff;
mod canary;
mod decide;
mod denials;
pub(crate) mod groups;
mod inspect;
mod lessons;
pub(crate) mod network;
pub(crate) mod obstacle;
pub(crate) mod patience;
mod permits;
mod probe;
pub(crate) mod report;
mod reprieve;
mod rest;
pub(crate) mod state;
pub(crate) mod totals;

pub(crate) use self::admit::configured_timeouts;
use self::obstacle::Obstacle;
use crate::{
    engine::{network::Network, permits::Permits, totals::Totals},
    host::{
        Host,
        change::Change,
        siblings::Siblings,
        table::{HostId, Table},
        watch::Watch,
    },
    model::{Error, Job, hash, time::Shift},
    policy::{Policy, Rules},
};

/// A clock that runs back by less than this is taken to be callers racing, and is sat out.
pub(crate) const CLOCK_SLACK_MS: f64 = 2000.0;

/// Whether the clock has been set back since the host's last send or report.
fn is_set_back(host: &Host, now: f64) -> bool {
    now < host.touched - CLOCK_SLACK_MS
}

/// Turns outcomes into decisions. It reads no clock and does no I/O: each call takes `now`, in Unix milliseconds,
/// and the same policy, seed and calls always give the same answers.
///
/// For each attempt: [`admit`](Self::admit) the job, send it, then [`report`](Self::report) or
/// [`cancel`](Self::cancel) its permit.
#[derive(Debug)]
pub struct Engine {
    pub(crate) rules: Rules,
    pub(crate) seed: Option<u64>,
    pub(crate) hosts: Table,
    pub(crate) siblings: Siblings,
    /// Some siblings have become a group.
    pub(crate) has_siblings: bool,
    pub(crate) permits: Permits,
    pub(crate) network: Network,
    pub(crate) watch: Watch,
    pub(crate) totals: Totals,
    pub(crate) fleet: Option<Box<crate::host::lease::Fleet>>,
}

impl Engine {
    /// An engine with a random seed. It fails if an option is out of range.
    pub fn new(policy: Policy) -> Result<Self, Error> {
        Ok(Self::with_rules(Rules::checked(&policy)?))
    }

    pub(crate) fn with_rules(rules: Rules) -> Self {
        Self {
            rules,
            seed: None,
            hosts: Table::default(),
            siblings: Siblings::default(),
            has_siblings: false,
            permits: Permits::default(),
            network: Network::default(),
            watch: Watch::default(),
            totals: Totals::default(),
            fleet: None,
        }
    }

    /// Fixes the seed from which jitter is drawn. Call it before the first [`admit`](Self::admit).
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// The policy in force.
    pub fn policy(&self) -> &Policy {
        self.rules.base()
    }

    /// The policy in force for a job's host.
    pub fn policy_for(&self, job: &Job) -> &Policy {
        self.rules.get(self.rules.find(job.host()))
    }

    /// The seed, given or drawn. Some runtimes refuse randomness while they start up, so one is drawn only when it is
    /// first needed. It then has 53 bits, which JavaScript can hold.
    pub(crate) fn seed(&mut self) -> u64 {
        *self.seed.get_or_insert_with(|| getrandom::u64().unwrap_or_default() >> 11)
    }

    /// The mark for whatever the start or the end of one attempt changes. `news` is a hash of what happened, so that
    /// two engines with one seed do not mark different things alike.
    pub(crate) fn change(seed: u64, serial: u64, news: u64, now: f64) -> Change {
        Change { id: hash::mix(hash::mix(seed ^ now.to_bits(), serial), news) as u32, at: now }
    }

    /// A number from 0 to 1 that is fixed for one attempt of one job, so that asking again changes nothing.
    fn chance(seed: u64, job: &Job, attempts: u32) -> f64 {
        hash::unit(hash::mix(hash::mix(seed, job.url_hash), u64::from(attempts)))
    }

    pub(crate) fn expire_permits(&mut self, now: f64) {
        if self.permits.has_expired(now) {
            self.permits.expire(now, |id, job| self.hosts.release(id, job.identity()));
        }
    }

    /// If the clock has been set back, moves the host's times with it, so that no pause outlasts its length. If it
    /// then leaps to where it was, the early time was a glitch, and must not have cut a pause short.
    fn follow_clock(&mut self, id: HostId, now: f64) {
        let host = &mut self.hosts[id].host;
        let before = host.touched;
        let by = match host.set_back_from {
            Some(from) if now >= from - CLOCK_SLACK_MS => from - before,
            _ if is_set_back(host, now) => now - before,
            _ => return,
        };
        host.shift(by);
        // After a short step back, a caller who sits out the pause gets to the old time too.
        let is_far = by < 0.0 && host.lanes().all(|(_, lane)| Obstacle::find(host, Some(lane), before).is_none());
        host.set_back_from = is_far.then_some(host.set_back_from.unwrap_or(before));
        if host.in_flight > 0 {
            self.permits.shift_host(id, by);
        }
    }

    pub(crate) fn find_or_add(&mut self, name: &str, hash: u64, now: f64) -> HostId {
        self.hosts.find(name, hash).unwrap_or_else(|| self.hosts.insert(name, hash, self.rules.find(name), now))
    }
}
