//! Whether a request may go now. Only a send changes anything, so a caller may ask as often as it likes.

use super::{CLOCK_SLACK_MS, Engine, lessons::canary::is_canary, obstacle::Obstacle, patience};
use crate::{
    engine::permits::{Generations, Ticket},
    host::{Host, Lane, breaker::Gate, pacer, table::HostId},
    model::{
        Admission, Job, Reason, Timeouts,
        time::{later, ms, whole, within},
    },
    policy::Policy,
};

/// A permit outlasts the total timer by at least this, so that a report of that timer is still in time.
const GRACE_MS: f64 = 5000.0;
/// A job that is suspected of being blocked for its own sake waits this many intervals, so that the rate is not why.
const FAIR_TRIAL: f64 = 2.0;
/// A group's canary is in another host's line, so the others stand back for this long to let it be the probe.
const CANARY_LEAD_MS: f64 = 50.0;
/// A job's last tries get the configured timers, so that a slow page arrives even if one of them is dropped.
const FULL_TRIES: u32 = 2;

fn wait(reason: Reason, wait_ms: f64) -> Admission {
    Admission::Wait { wait_ms: whole(wait_ms).max(1), reason }
}

/// How soon a caller that polls should ask again: sooner while the host is lively.
pub(crate) fn polling_hint(idle_ms: f64) -> f64 {
    within(idle_ms / 2.0, 50.0, 5000.0)
}

pub(crate) fn configured_timeouts(policy: &Policy) -> Timeouts {
    let timeouts = &policy.timeouts;
    Timeouts {
        connect_ms: timeouts.connect_ms,
        silence_ms: timeouts.silence_ms,
        total_ms: timeouts.total_ms,
        min_bytes_per_second: timeouts.min_bytes_per_second,
        is_firm: !timeouts.stretch && timeouts.total_ms == crate::policy::DEFAULT_TOTAL_MS,
    }
}

pub(super) fn has_learned_timers(lane: Option<&Lane>, policy: &Policy) -> bool {
    policy.timeouts.learn || lane.is_some_and(|lane| lane.drops(policy))
}

/// For a request that may risk learned timers, how often they are doubled. It must be one that can be repeated with the
/// full ones. A retry risks them only on a host that is known to drop requests.
fn misses(host: &Host, job: &Job, policy: &Policy) -> Option<u32> {
    let is_repeatable = policy.retry.attempts > 1 && job.is_idempotent() && !job.details().once;
    let lane = host.lane(job.identity());
    let dropping = lane.filter(|lane| lane.drops(policy));
    let has_spare = dropping.is_some() && job.attempts.saturating_add(FULL_TRIES) < policy.retry.attempts;
    let probes = dropping.and_then(|lane| lane.pacer.stop.as_ref()).map_or(0, |stop| stop.probes);
    let may_hurry = has_learned_timers(lane, policy) && is_repeatable && host.breaker.is_closed();
    (may_hurry && (job.attempts == 0 || has_spare)).then_some(job.attempts.max(probes))
}

/// When a permit expires. It is rounded up to a second, so that permits expire in batches.
fn expiry(full: &Timeouts, now: f64) -> f64 {
    let at = (now + ms(full.total_ms) + GRACE_MS) as i64;
    ((at + 999) / 1000 * 1000) as f64
}

impl Engine {
    /// Asks whether a job may be sent now.
    pub fn admit(&mut self, job: &Job, now: u64) -> Admission {
        let now = ms(now);
        let seed = self.seed();
        let id = self.find_member(job, now);
        let group = id.and_then(|id| {
            self.follow_clock(id, now);
            self.group_of(id, now)
        });
        self.expire_permits(now);
        let rules = id.map_or_else(|| self.rules.find(job.host()), |id| self.hosts[id].rules);
        let policy = self.rules.get(rules);
        if job.memo().answered {
            return Admission::GiveUp { reason: Reason::OutcomeUnknown };
        }
        if job.attempts >= policy.retry.attempts {
            return match job.revived(whole(now)) {
                Some(job) => self.admit(&job, whole(now)),
                None => Admission::DeadLetter { reason: Reason::AttemptsSpent, not_before: None },
            };
        }
        self.network.follow_clock(now, CLOCK_SLACK_MS);
        let refusal = match self.network.gate(job.host_hash, now, ms(self.rules.base().patience_ms)) {
            Gate::Open { until, length, .. } => Some(wait(Reason::NetworkDown, (until - now).min(length))),
            Gate::Probing { .. } => Some(wait(Reason::NetworkDown, polling_hint(2000.0))),
            Gate::Closed | Gate::Ajar { .. } => id.and_then(|id| {
                self.trade(id, group, job.identity());
                let refusal = self.refusal(&self.hosts[id].host, job, self.rules.get(rules), seed, now);
                self.trade(id, group, job.identity());
                refusal
            }),
        };
        refusal.unwrap_or_else(|| {
            let id = id.unwrap_or_else(|| self.hosts.insert(job.host(), job.host_hash, rules, now));
            self.replace_silent_probes(id, group.unwrap_or(id), job, now);
            self.trade(id, group, job.identity());
            let send = self.send(id, job, seed, now);
            self.trade(id, group, job.identity());
            group.into_iter().for_each(|group| self.count_send(id, group, now));
            send
        })
    }

    pub(crate) fn refusal(&self, host: &Host, job: &Job, policy: &Policy, seed: u64, now: f64) -> Option<Admission> {
        let lane = host.lane(job.identity());
        if let Some(obstacle) = Obstacle::find(host, lane, now).or_else(|| Obstacle::of_quota(lane?, job, now)) {
            return Some(if !obstacle.is_bearable(host, job, policy, now) {
                Admission::DeadLetter { reason: obstacle.verdict(host, lane), not_before: Some(whole(obstacle.until)) }
            } else if obstacle.reason == Reason::Probing {
                wait(Reason::Probing, polling_hint(now - host.touched).min(obstacle.until - now))
            } else {
                wait(obstacle.reason, obstacle.until - now + obstacle.spread * Self::chance(seed, job, job.attempts))
            });
        }
        let is_out = |(slot, serial)| self.permits.is_out(slot, serial);
        let replaced = u32::from(!host.is_clear(lane) && silent_probes(host, lane, now).any(is_out));
        let is_over_quota = |lane: &Lane| {
            lane.quota
                .as_ref()
                .is_some_and(|quota| lane.in_flight.saturating_sub(replaced) >= quota.slots_for(job, now))
        };
        // Those in flight will show whether a run of refusals goes on.
        let is_full = |lane: &Lane| is_over_quota(lane) || (lane.in_flight > replaced && lane.pacer.is_startled());
        if host.in_flight.saturating_sub(replaced) >= host.slots(policy) || lane.is_some_and(is_full) {
            return Some(wait(Reason::HostBusy, polling_hint(now - host.touched)));
        }
        // A canary for a 403 goes at once, to meet the host as that request did.
        let is_prompt = |lane: &&Lane| is_canary(job) && lane.blocks.cause == Some(Reason::Forbidden);
        let is_wanted = |lane: &&Lane| host.group.is_some() && lane.denials.canary_tries > 0 && !is_canary(job);
        let canary_due = lane.filter(is_wanted).and_then(|lane| lane.blocks.gate.open_until());
        if let Some(at) = canary_due.map(|at| at + CANARY_LEAD_MS).filter(|&at| at > now) {
            return Some(wait(Reason::Pace, at - now));
        }
        let learned = lane.filter(|lane| !is_prompt(lane)).and_then(|lane| {
            let trial = lane.pacer.per_second().filter(|_| lane.blocks.suspects(job.memo(), &lane.pacer));
            Some(lane.pacer.next_at? + trial.map_or(0.0, |per_second| FAIR_TRIAL * 1000.0 / per_second))
        });
        if let Some(at) = later(host.next_at, learned).filter(|&at| at > now) {
            return Some(wait(Reason::Pace, at - now));
        }
        let is_budgeted = job.attempts > 0 && policy.retry.budget.is_some();
        host.budget.ready_at(now).filter(|_| is_budgeted).map(|at| wait(Reason::RetryBudget, at - now))
    }

    /// `paced_as` has the host's lanes.
    fn replace_silent_probes(&mut self, id: HostId, paced_as: HostId, job: &Job, now: f64) {
        let (host, lane) = (&self.hosts[id].host, self.hosts[paced_as].host.lane(job.identity()));
        if !host.is_clear(lane) {
            for (slot, serial) in silent_probes(host, lane, now).collect::<Vec<_>>() {
                self.permits.lapse(slot, serial, |id, job| self.hosts.release(id, job.identity()));
            }
        }
    }

    fn send(&mut self, id: HostId, job: &Job, seed: u64, now: f64) -> Admission {
        let entry = &mut self.hosts[id];
        let (host, policy) = (&mut entry.host, self.rules.get(entry.rules));
        let permit @ (_, serial) = self.permits.upcoming();
        let change = Self::change(seed, serial, job.digest(), now);
        let full = configured_timeouts(policy);
        let timeouts = misses(host, job, policy).map_or(full, |misses| host.timers.shorten(full, misses));
        let lease = [ms(full.connect_ms) + ms(full.silence_ms), ms(full.total_ms)];
        let patience = patience::of(host, host.lane(job.identity()), policy);

        let network_patience = ms(self.rules.base().patience_ms);
        if self.network.is_down(now, network_patience) {
            self.network.gate.send(permit, lease, network_patience, change);
        }
        host.breaker.send(permit, lease, patience, change);
        host.touch(now);
        host.in_flight += 1;
        host.next_at = policy.pace.per_second.map(|per_second| pacer::space(host.next_at, per_second, now));
        match policy.retry.budget {
            Some(share) if job.attempts == 0 => host.budget.earn(share),
            Some(_) => host.budget.spend(now),
            None => {}
        }
        let elsewhere = host.lease.as_ref().map_or(0, |lease| lease.slots.taken());
        let (breaker, load) = (host.breaker.generation, host.in_flight.saturating_add(elsewhere));
        let fleet_rate = host.lease.as_mut().and_then(|lease| lease.send(job.identity(), host.in_flight, now));
        let host_gap = gap_after_pause(&host.pause, policy, now);

        let lane = host.lane_mut(job.identity());
        lane.in_flight += 1;
        lane.blocks.gate.send(permit, lease, patience, change);
        let is_learned =
            |_: &f64| lane.pacer.per_second().is_some_and(|rate| policy.pace.per_second.is_none_or(|most| rate < most));
        let is_paced = fleet_rate.filter(is_learned).is_some() | space_lane(lane, host_gap, policy, now);
        let generations = Generations::of(breaker, lane, &self.network);

        self.totals.requests = self.totals.requests.saturating_add(1);
        self.totals.retries = self.totals.retries.saturating_add(u64::from(job.attempts > 0));
        let (job, expires_at, hurried) = (job.clone(), expiry(&full, now), timeouts != full);
        let ticket =
            Ticket { job, serial, host: Some(id), sent_at: now, expires_at, generations, load, is_paced, hurried };
        Admission::Send { permit: self.permits.issue(ticket, seed), timeouts }
    }
}

/// The permits of probes that have been silent for too long, and that the next send replaces.
fn silent_probes(host: &Host, lane: Option<&Lane>, now: f64) -> impl Iterator<Item = (u32, u64)> + use<> {
    let gates = [Some(host.breaker.gate(now)), lane.map(|lane| lane.blocks.gate.gate(now))];
    gates.into_iter().filter_map(|gate| if let Some(Gate::Ajar { replaces }) = gate { replaces } else { None })
}

/// The gap between sends while waiters are leaving a pause.
fn gap_after_pause(pause: &Option<Box<crate::host::pause::Pause>>, policy: &Policy, now: f64) -> Option<f64> {
    let pause = pause.as_deref().filter(|pause| now < pause.until + pause.spread())?;
    Some(pause.spread() / f64::from(policy.pace.concurrency))
}

/// Sets the lane's next send. Returns whether this one went as soon as a learned rate allowed.
fn space_lane(lane: &mut Lane, host_gap: Option<f64>, policy: &Policy, now: f64) -> bool {
    let (due, per_second) = (lane.pacer.next_at, lane.pacer.per_second().filter(|_| policy.pace.learn));
    let after_gap = later(host_gap, gap_after_pause(&lane.pause, policy, now)).map(|gap| now + gap);
    lane.pacer.next_at = later(after_gap, per_second.map(|rate| pacer::space(due, rate, now)));
    per_second.is_some_and(|rate| due.is_some_and(|due| now - due <= (500.0 / rate).max(2.0)))
}
