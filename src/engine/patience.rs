//! How long trouble is waited out. Nobody can tell a long outage from a dead host except by waiting, so a crawl goes by
//! what the host has shown.

use crate::{
    host::{Host, Lane},
    model::{Job, Reason, time::ms},
    policy::Policy,
};

const MINUTE_MS: f64 = 60_000.0;
const HOUR_MS: f64 = 60.0 * MINUTE_MS;

/// For a host that has never delivered: a restart or a block's first pause, and three timeouts. Dead links are common,
/// and must not keep a run from ending.
const STRANGER_MS: f64 = 2.0 * MINUTE_MS;
/// For one that has: a ban or an outage of three hours, and the probe that finds it over.
const KNOWN_MS: f64 = 4.5 * HOUR_MS;
/// For one that has, and now says 429: a day's quota, and the probe that finds it back.
const LIMITED_MS: f64 = 26.0 * HOUR_MS;
/// A patience that the user sets is for outages and blocks. However short it is, a 429 gets a minute's window, the probe
/// that finds it open, and one to spare.
const WINDOW_MS: f64 = 3.0 * MINUTE_MS;
/// A host that announces one wait after another, and never serves, is believed for this long.
pub(super) const ANNOUNCED_MS: f64 = 72.0 * HOUR_MS;
/// A second pass adds only this, for the host has had all its time.
const SECOND_PASS_MS: f64 = MINUTE_MS;
/// Probes are never further apart than this, nor than the share below of the patience, so that several fit into it.
const LONGEST_GAP_MS: f64 = HOUR_MS;
const GAPS_IN_PATIENCE: f64 = 5.0;

/// How long after its first refusal a host is waited for.
pub(crate) fn of(host: &Host, lane: Option<&Lane>, policy: &Policy) -> f64 {
    let is_vouched_for =
        |lane: &Lane| host.group.is_some() && lane.denials.served_at.is_some() && !host.is_down_alone(lane);
    let is_limited =
        lane.is_some_and(|lane| lane.blocks.cause == Some(Reason::RateLimited)) && host.breaker.is_closed();
    if !policy.learns_patience() {
        ms(policy.patience_ms).max(if is_limited { WINDOW_MS } else { 0.0 })
    } else if !host.delivered && !lane.is_some_and(is_vouched_for) {
        STRANGER_MS.max(ms(policy.breaker.open_ms)).max(policy.block.as_ref().map_or(0.0, |block| ms(block.pause_ms)))
    } else if is_limited {
        LIMITED_MS
    } else {
        KNOWN_MS
    }
}

/// When a job stops waiting for trouble that began at `since`.
pub(super) fn deadline(host: &Host, job: &Job, policy: &Policy, since: f64, now: f64) -> f64 {
    let patience = of(host, host.lane(job.identity()), policy);
    let fresh = if policy.learns_patience() { SECOND_PASS_MS } else { patience };
    job.patient_from(now).map_or(f64::MIN, |from| from + fresh).max(since + patience)
}

pub(super) fn longest_gap(host: &Host, lane: Option<&Lane>, policy: &Policy) -> f64 {
    let gap =
        if policy.is_unattended() { (of(host, lane, policy) / GAPS_IN_PATIENCE).min(LONGEST_GAP_MS) } else { 0.0 };
    gap.max(MINUTE_MS).min(ms(policy.pace.max_pause_ms))
}

impl super::Engine {
    /// Whether a dead letter is due soon enough to get another pass.
    pub(crate) fn waits_for_dead_letter(&self, job: &Job, not_before: u64, now: u64) -> bool {
        let (policy, unknown) = (self.policy_for(job), Host::default());
        let host = self.hosts.find(job.host(), job.host_hash).map_or(&unknown, |id| &self.hosts[id].host);
        ms(not_before.saturating_sub(now)) <= of(host, None, policy).min(ms(policy.patience_ms))
    }
}
