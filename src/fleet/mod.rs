//! An engine's part in a fleet: what must hold, beyond its own rules, before a job is admitted. See `host::lease`.

mod exchange;
#[cfg(test)]
mod tests;

#[cfg(feature = "wasm")]
pub(crate) use self::exchange::{Answer, LaneAnswer, LaneOffer, Offer};
use crate::{
    engine::{Engine, obstacle::Obstacle},
    host::{
        Host,
        breaker::Gate,
        lease::{FRESH_MS, Fleet, Lease, lane_number, slots::Limit, turns::LEAD_MS},
        table::HostId,
    },
    model::{Admission, Job, Reason, hash},
    policy::Policy,
};

/// How often a worker looks for the result of another's probe.
const PROBE_POLL_MS: f64 = 250.0;
const BREAKER: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Clearance {
    /// The fleet has no objection: admit the job.
    Clear,
    /// Make an exchange for the host, then ask again.
    Exchange,
    /// Ask again after this long, or after a report on the host.
    Wait(f64),
}

fn block_gate(identity: Option<&str>) -> u32 {
    lane_number(identity) + BREAKER + 1
}

/// The gate that a request would be the probe of, or 0.
fn gate_ajar(host: &Host, identity: Option<&str>, now: f64) -> u32 {
    let is_ajar = |gate: Gate| matches!(gate, Gate::Ajar { .. });
    match host.lane(identity) {
        _ if is_ajar(host.breaker.gate(now)) => BREAKER,
        Some(lane) if is_ajar(lane.blocks.gate.gate(now)) => block_gate(identity),
        _ => 0,
    }
}

/// What the whole fleet may have in flight. While a rate holds it back, it has only as many senders as keep up with
/// that: each more would book its turns further ahead, and the rate would be slower to follow what is learned.
fn limit(host: &Host, lease: &Lease, identity: Option<&str>, policy: &Policy, now: f64) -> Limit {
    let slots = host.slots(policy).min(host.quota_left(identity, now));
    let (number, interval) = timeline(host, identity, policy);
    let is_whole_host = number == 0 && (host.identities.is_empty() || policy.pace.per_second.is_some());
    let is_queued =
        lease.tracks.iter().any(|track| track.is_queued) || (lease.slots.allowed > 0 && host.lane.pacer.is_fresh());
    let enough = ((host.concurrency.calm_ms() + FRESH_MS + 2.0 * lease.trip_ms) / interval).ceil() + 1.0;
    Limit { slots, senders: if is_whole_host && is_queued { slots.min(enough as u32) } else { slots } }
}

/// The intervals between sends: the one that is set for the host, and the one learned for this identity. 0 for none.
fn intervals(host: &Host, identity: Option<&str>, policy: &Policy) -> (f64, f64) {
    let learned = host.lane(identity).and_then(|lane| lane.pacer.per_second()).filter(|_| policy.pace.learn);
    let interval = |per_second: Option<f64>| per_second.map_or(0.0, |per_second| 1000.0 / per_second);
    (interval(policy.pace.per_second), interval(learned))
}

/// The timeline on which an identity books its turns, and the interval between them. A rate that is set is for all
/// identities together, so they then share one timeline.
fn timeline(host: &Host, identity: Option<&str>, policy: &Policy) -> (u32, f64) {
    match intervals(host, identity, policy) {
        (fixed, _) if fixed > 0.0 && identity.is_some() => (0, fixed),
        (fixed, learned) => (lane_number(identity), fixed.max(learned)),
    }
}

/// Changes whenever there is something that the others must hear at once.
fn fingerprint(host: &Host) -> u64 {
    let until = |pause: &Option<Box<crate::host::pause::Pause>>| pause.as_ref().map_or(0, |pause| pause.until as u64);
    let part = |sum: u64, values: &[u64]| {
        values.iter().fold(sum, |sum, &value| if value == 0 { sum } else { hash::mix(sum, value) })
    };
    let whole = part(0, &[until(&host.pause), host.breaker.generation.into()]);
    host.lanes().fold(whole, |sum, (_, lane)| {
        part(sum, &[until(&lane.pause), lane.blocks.gate.generation.into(), lane.pacer.generation.into()])
    })
}

impl Engine {
    /// Makes it one of a fleet, of `workers` if that is known.
    pub(crate) fn join(&mut self, workers: Option<u32>) {
        self.fleet = Some(Box::new(Fleet { workers, ..Fleet::default() }));
    }

    /// Runs `work` on a host and its lease, which is apart from it meanwhile.
    fn with_lease<T>(&mut self, id: HostId, work: impl FnOnce(&mut Self, &mut Lease) -> T) -> T {
        let mut lease = self.hosts[id].host.lease.take().unwrap_or_default();
        let result = work(self, &mut lease);
        self.hosts[id].host.lease = Some(lease);
        result
    }

    /// Asks whether the fleet lets a job go. Call it before each [`admit`](Self::admit).
    pub(crate) fn clear(&mut self, job: &Job, now: f64) -> Clearance {
        let id = self.find_or_add(job.host(), job.host_hash, now);
        self.expire_permits(now);
        let group = self.group_of(id, now);
        self.trade(id, group, job.identity());
        let clearance = self.with_lease(id, |engine, lease| {
            let clearance = engine.clearance(id, lease, job, now);
            if lease.identity.as_deref() != job.identity() {
                lease.identity = job.identity().map(str::to_owned);
            }
            clearance
        });
        self.trade(id, group, job.identity());
        clearance
    }

    fn clearance(&mut self, id: HostId, lease: &mut Lease, job: &Job, now: f64) -> Clearance {
        let seed = self.seed();
        let Some(fleet) = &self.fleet else { return Clearance::Clear };
        let (host, policy) = (&self.hosts[id].host, self.rules.get(self.hosts[id].rules));
        let identity = job.identity();
        let is_alone = lease.is_cut_off || now < lease.shunned_until;
        let size = fleet.cautious_size();
        lease.unheard = if is_alone { f64::from(size - 1) } else { 0.0 };
        let age = now - lease.heard_at;
        let is_fresh = (0.0..=FRESH_MS).contains(&age);

        match Obstacle::find(host, host.lane(identity), now) {
            Some(obstacle) if obstacle.reason == Reason::Probing && !is_alone && lease.probe.held == 0 => {
                return match (is_fresh, obstacle.is_bearable(host, job, policy, now)) {
                    (true, false) => Clearance::Clear,
                    (_, true) if age < PROBE_POLL_MS => Clearance::Wait(PROBE_POLL_MS - age),
                    _ => Clearance::Exchange,
                };
            }
            // No news can shorten it.
            Some(_) => return Clearance::Clear,
            None => {}
        }
        let own_wait = match self.refusal(host, job, policy, seed, now) {
            None => 0.0,
            Some(Admission::Wait { reason: Reason::Pace, wait_ms }) => wait_ms as f64,
            Some(_) => {
                lease.slots.note_send(host.in_flight);
                return Clearance::Clear;
            }
        };
        let (limit, gate) = (limit(host, lease, identity, policy, now), gate_ajar(host, identity, now));
        // A probe takes the place of a silent one.
        let in_flight = host.in_flight.saturating_sub(u32::from(gate != 0 && lease.probe.held == gate));
        let (fixed, learned) = intervals(host, identity, policy);

        if is_alone {
            let due = (lease.sent_at + fixed * f64::from(size))
                .max(lease.track(identity).sent_at + learned * f64::from(size));
            return match due - now {
                _ if gate == 0 && in_flight >= (limit.slots / size).max(1) => Clearance::Wait(PROBE_POLL_MS),
                wait if wait > 0.0 => Clearance::Wait(wait),
                _ => Clearance::Clear,
            };
        }

        if gate != 0 && lease.probe.held != gate {
            let is_taken = lease.probe.held != 0 || lease.slots.others.iter().any(|claim| claim.probe == gate);
            if is_taken {
                return if age < PROBE_POLL_MS { Clearance::Wait(PROBE_POLL_MS - age) } else { Clearance::Exchange };
            }
        }
        let senders = lease.slots.senders();
        let has_slot = lease.slots.ask(in_flight, now);
        let could_have_slot = has_slot || !lease.slots.has_claim() || lease.slots.share(limit, now) > in_flight;
        let track = lease.track(identity);
        track.is_active = true;
        track.wants_turn |= could_have_slot;
        let (_, interval) = timeline(host, identity, policy);
        let turn = if interval > 0.0 { track.next(interval, now) } else { Some(now) };
        // An identity that books at the rate that is set keeps to its share of the one that it has learned.
        let own_turn = if learned > interval { track.sent_at + learned * f64::from(senders) } else { now };

        let wait = if !has_slot {
            if could_have_slot { 0.0 } else { lease.slots.poll_ms(limit) - age }
        } else if gate != 0 && lease.probe.held != gate {
            lease.probe.wanted = if is_fresh { gate } else { 0 };
            0.0
        } else if own_turn > now + LEAD_MS {
            lease.track(identity).wants_turn = false;
            own_turn - now - LEAD_MS
        } else if let Some(turn) = turn {
            match (turn.max(own_turn) - now).max(own_wait) {
                wait if !is_fresh || age + wait > FRESH_MS => wait - LEAD_MS,
                wait if wait > 0.0 => wait,
                _ => return Clearance::Clear,
            }
        } else {
            0.0
        };
        if wait <= 0.0 {
            return Clearance::Exchange;
        }
        lease.slots.need_until(now + wait);
        Clearance::Wait(wait)
    }
}
