//! The short way for nearly every request: a plain GET that a host in no trouble lets go and answers well.
//!
//! Each function does exactly what the long way would, or nothing. tests/engine/simulation/twins.rs holds them to that.

use super::{
    Engine,
    admit::{configured_timeouts, expiry},
    is_set_back,
};
use crate::{
    engine::permits::{Generations, Ticket},
    host::{Host, change::Change, pacer::Sample, table::HostId},
    model::{Admission, Job, Observation, Permit},
    policy::Policy,
};

/// No part of the host is holding requests back or waiting for news, and its clock has not jumped.
#[inline(always)]
fn is_at_ease(host: &Host, policy: &Policy, now: f64) -> bool {
    let lane = &host.lane;
    let is_held = host.pause.is_some() | lane.pause.is_some() | lane.quota.is_some() | host.lease.is_some();
    let is_troubled = host.breaker.has_episode() | lane.blocks.gate.has_episode() | host.concurrency.limit().is_some();
    let is_paced = policy.pace.per_second.is_some() | host.next_at.is_some() | !lane.pacer.is_idle();
    let has_jumped = host.set_back_from.is_some() | is_set_back(host, now);
    !(is_held | is_troubled | is_paced | has_jumped | policy.timeouts.learn)
}

/// A success that shows nothing else.
pub(super) fn is_good(seen: &Observation) -> bool {
    let is_bare = seen.fault.is_none() & seen.block.is_none() & seen.invalid.is_none() & seen.quota.is_none();
    is_bare && matches!(seen.status, Some(200..=299))
}

impl Engine {
    /// Whether nothing outside the job's host needs attention.
    #[inline(always)]
    pub(super) fn is_routine(&self, job: &Job, now: f64) -> bool {
        job.is_plain() && job.attempts == 0 && self.network.is_quiet(now) && !self.permits.has_expired(now)
    }

    /// For a job that `is_routine`.
    #[inline(always)]
    pub(super) fn send_routinely(&mut self, id: HostId, job: &Job, seed: u64, now: f64) -> Option<Admission> {
        let entry = &mut self.hosts[id];
        let (host, policy) = (&mut entry.host, self.rules.get(entry.rules));
        if !is_at_ease(host, policy, now) || host.in_flight >= policy.pace.concurrency {
            return None;
        }
        host.touch(now);
        host.in_flight += 1;
        host.lane.in_flight += 1;
        host.lane.pacer.send(now);
        if let Some(share) = policy.retry.budget {
            host.budget.earn(share);
        }
        self.totals.requests = self.totals.requests.saturating_add(1);
        let timeouts = configured_timeouts(policy);
        let ticket = Ticket {
            job: job.clone(),
            serial: self.permits.upcoming().1,
            host: Some(id),
            sent_at: now,
            expires_at: expiry(&timeouts, now),
            generations: Generations::of(host.breaker.generation, &host.lane, &self.network),
            load: host.in_flight,
            paced_at: None,
            hurried: false,
        };
        Some(Admission::Send { permit: self.permits.issue(ticket, seed), timeouts })
    }

    /// For an outcome that `is_good`. Gives back the job if it is accepted with nothing else to tell.
    #[inline(always)]
    pub(crate) fn accept_routinely(&mut self, permit: &Permit, first_byte: Option<f64>, now: f64) -> Option<Job> {
        let ticket = self.permits.get(permit, self.seed?).ok().filter(|ticket| self.is_routine(&ticket.job, now))?;
        let entry = &mut self.hosts[ticket.host?];
        let (host, policy) = (&mut entry.host, self.rules.get(entry.rules));
        let first_byte = first_byte.unwrap_or(now - ticket.sent_at);
        let is_current = ticket.generations == Generations::of(host.breaker.generation, &host.lane, &self.network);
        let may_tell = policy.block.as_ref().is_some_and(|block| block.canary)
            | host.concurrency.is_slow(first_byte, ticket.load)
            | host.watch.is_roused()
            | self.watch.is_roused();
        if !(is_at_ease(host, policy, now) && is_current) || may_tell {
            return None;
        }

        host.touch(now);
        host.release(None);
        self.network.count_answer(host);
        if policy.block.is_some() {
            host.lane.blocks.serve(ticket.job.url_hash);
        }
        if policy.pace.learn {
            // Neither controller can move here, so no change needs a mark.
            let (sample, change) = (Sample::of(ticket, host, false, now), Change::default());
            host.concurrency.observe(first_byte, ticket.load, policy.pace.concurrency, false, change);
            host.lane.pacer.accept(sample, change);
        }
        host.watch.observe_nothing();
        self.watch.observe_nothing();
        self.totals.accepted = self.totals.accepted.saturating_add(1);
        let mut job = self.permits.remove(permit.slot)?;
        job.attempts = 1;
        Some(job)
    }
}
