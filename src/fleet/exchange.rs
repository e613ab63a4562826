//! One trip to the store for one host: when to make it, what to write, and what to make of the answer.

use serde::{Deserialize, Serialize};

use super::{BREAKER, block_gate, fingerprint, gate_ajar, intervals, limit, timeline};
use crate::{
    engine::{
        Engine,
        obstacle::Obstacle,
        patience,
        state::{export, import},
    },
    host::{
        Host, Lane,
        breaker::{Breaker, Gate},
        change::Change,
        lease::{
            BRIEF_MS, LEASE_MS, Lease, RENEW_MS, lane_number,
            slots::{Claim, Limit},
            turns::{Tally, Track},
        },
        pacer::{Kind, Pacer, Refusal, Sample},
        table::HostId,
    },
    model::{
        hash,
        time::{later, within},
    },
    policy::Policy,
};

/// How long a record outlasts its last use: one with nothing but claims, and one with a lesson, past any pause.
const KEEP_CLAIMS_MS: f64 = 60_000.0;
const KEEP_STATE_MS: f64 = 3_600_000.0;
/// How long to leave a record that cannot be read before looking again.
const SHUN_MS: f64 = 60_000.0;
/// An identity that has not been used for this long is no longer followed.
const FOLLOW_MS: f64 = 60_000.0;
/// Holds that differ by less are one, seen through two clocks or told by two refusals.
const SAME_HOLD_MS: f64 = 2000.0;
/// The most outcomes of other workers that one exchange teaches.
const MOST_HEARD: u32 = 1000;

/// Times in an offer and an answer are on the store's clock.
#[derive(Debug)]
pub(crate) struct Offer {
    /// The states up to this revision have been merged, so `state` takes their place.
    pub(crate) revision: f64,
    pub(crate) keep_ms: f64,
    pub(crate) lease_ms: f64,
    /// `None` takes ours out of the record.
    pub(crate) claim: Option<Claim>,
    /// News, and the time to which it is relative.
    pub(crate) state: Option<(f64, Host)>,
    /// Jobs to add to the run of failures.
    pub(crate) failed: u32,
    /// A success came before them, so the run starts again.
    pub(crate) has_succeeded: bool,
    pub(crate) lanes: Vec<LaneOffer>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LaneOffer {
    pub(crate) lane: u32,
    pub(crate) tally: Tally,
    pub(crate) timeline: u32,
    /// The time to book on it.
    pub(crate) length_ms: f64,
}

#[derive(Debug)]
pub(crate) struct Answer {
    pub(crate) time: f64,
    pub(crate) revision: f64,
    pub(crate) failed: u32,
    /// One for each lane of the offer.
    pub(crate) lanes: Vec<LaneAnswer>,
    pub(crate) others: Vec<Claim>,
    /// Those that are new to us.
    pub(crate) states: Vec<(f64, Host)>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct LaneAnswer {
    /// The whole fleet's counts.
    pub(crate) total: Tally,
    /// Where the booking begins.
    pub(crate) start: f64,
}

fn gates(host: &mut Host) -> impl Iterator<Item = (u32, &mut Breaker)> {
    let named =
        host.identities.iter_mut().map(|named| (block_gate(Some(&named.identity)), &mut named.lane.blocks.gate));
    [(BREAKER, &mut host.breaker), (block_gate(None), &mut host.lane.blocks.gate)].into_iter().chain(named)
}

/// Whether the host has had no trouble, has no rate, and has slots to spare.
fn is_quiet(lease: &Lease, limit: Limit, policy: &Policy) -> bool {
    lease.revision == 0.0 && policy.pace.per_second.is_none() && lease.slots.are_plenty(limit)
}

/// The time left of the longest pause, or of whatever else stops an identity.
fn held_ms(host: &Host, now: f64) -> f64 {
    let obstacles = host.lanes().filter_map(|(_, lane)| Obstacle::find(host, Some(lane), now));
    obstacles.fold(0.0, |longest, obstacle| longest.max(obstacle.until - now))
}

fn is_probing(gate: &Breaker, now: f64) -> bool {
    matches!(gate.gate(now), Gate::Probing { .. })
}

impl Engine {
    fn leased(&self, name: &str) -> Option<HostId> {
        self.hosts.find(name, hash::text(name)).filter(|&id| self.hosts[id].host.lease.is_some())
    }

    fn lease_mut(&mut self, name: &str) -> Option<&mut Lease> {
        let id = self.leased(name)?;
        self.hosts[id].host.lease.as_deref_mut()
    }

    /// When a host needs its next exchange, if no job asks for one sooner.
    pub(crate) fn exchange_due(&self, name: &str, now: f64) -> Option<f64> {
        let host = &self.hosts[self.leased(name)?].host;
        let lease = host.lease.as_ref().filter(|lease| now >= lease.shunned_until)?;
        let slots = &lease.slots;
        let has_lost_probe = lease.probe.claimed != lease.probe.held;
        let has_to_tell = lease.is_urgent || lease.told != fingerprint(host);
        if has_to_tell || lease.is_cut_off || has_lost_probe || slots.has_surplus(host.in_flight) {
            return Some(now);
        }
        let renewal = lease.asked_at + RENEW_MS.min(lease.length_ms / 2.0);
        match (host.in_flight, slots.claim.slots) {
            (1.., _) => Some(renewal),
            _ if !lease.has_news && (lease.may_lapse || !slots.has_claim()) => None,
            (_, 0) => Some(slots.idle_at()),
            _ => Some(renewal.min(slots.idle_at())),
        }
    }

    /// Whether the host is held by something that its record must keep. Nobody who knows of that has a reason to look at
    /// the record, so it needs watching: if the store lost it, a newcomer would send.
    pub(crate) fn needs_watching(&self, name: &str, now: f64) -> bool {
        self.leased(name).map(|id| &self.hosts[id].host).is_some_and(|host| {
            host.lease.as_ref().is_some_and(|lease| now >= lease.shunned_until) && held_ms(host, now) > 0.0
        })
    }

    /// The work is over: idle slots that others could miss are due to be given back at once.
    pub(crate) fn release(&mut self, name: &str) {
        if let Some(lease) = self.lease_mut(name) {
            lease.slots.release();
        }
    }

    /// Begins an exchange. End it with [`hear`](Self::hear) or [`miss`](Self::miss) before the host's next.
    pub(crate) fn offer(&mut self, name: &str, now: f64) -> Option<Offer> {
        self.expire_permits(now);
        let id = self.leased(name)?;
        Some(self.with_lease(id, |engine, lease| engine.make_offer(id, lease, now)))
    }

    fn make_offer(&mut self, id: HostId, lease: &mut Lease, now: f64) -> Offer {
        let offset = self.fleet.as_ref().and_then(|fleet| fleet.offset);
        let entry = &mut self.hosts[id];
        let (host, policy) = (&mut entry.host, self.rules.get(entry.rules));
        let limit = limit(host, lease, lease.identity.as_deref(), policy, now);

        if now - lease.asked_at > lease.length_ms {
            (lease.slots.allowed, lease.slots.claim, lease.probe.held) = (0, Claim::default(), 0);
        }
        let is_leaving = lease.slots.must_give_way(limit, now) && lease.probe.held == 0;
        if is_leaving && !lease.tracks.iter().any(|track| track.has_turns(now)) {
            lease.slots.give_way(limit, now);
        }
        let is_newcomer = lease.slots.allowed == 0;
        lease.slots.stake(host.in_flight, limit, now);

        let probe = &mut lease.probe;
        let is_out = gates(host).any(|(number, gate)| number == probe.held && is_probing(gate, now));
        let is_about_to_go =
            gate_ajar(host, lease.identity.as_deref(), now) == probe.held && now < lease.slots.idle_at();
        if !is_out && !is_about_to_go {
            probe.held = 0;
        }
        let wanted = std::mem::take(&mut probe.wanted);
        probe.claimed = if probe.held == 0 { wanted } else { probe.held };
        lease.slots.claim.probe = probe.claimed;

        let claim = lease.slots.claim;
        let is_asked = lease.tracks.iter().any(|track| track.is_active);
        lease.length_ms = match claim.slots {
            0 => LEASE_MS + lease.slots.poll_ms(limit),
            _ if is_asked && is_quiet(lease, limit, policy) => BRIEF_MS,
            _ => LEASE_MS + RENEW_MS,
        };
        lease.tracks.retain(|track| track.has_business() || now - track.sent_at < FOLLOW_MS);
        let mut lanes = Vec::new();
        for track in lease.tracks.iter_mut().filter(|track| track.has_business()) {
            let (timeline, interval) = timeline(host, track.identity.as_deref(), policy);
            let at_once = if host.concurrency.calm_ms() < interval { u32::MAX } else { claim.slots };
            // A rate that is still being found must not be booked far ahead by workers that then prove too many.
            let is_fresh = host.lane(track.identity.as_deref()).is_some_and(|lane| lane.pacer.is_fresh());
            let may_book = interval > 0.0 && claim.slots > 0 && !is_leaving && !(is_newcomer && is_fresh);
            let count = if may_book { track.book(interval, at_once, now) } else { 0 };
            let tally = std::mem::take(&mut track.untold);
            (track.pending, track.is_active, track.wants_turn) = (Some((tally, count)), false, false);
            let lane = lane_number(track.identity.as_deref());
            lanes.push(LaneOffer { lane, tally, timeline, length_ms: track.length(count) });
        }

        let told = std::mem::replace(&mut lease.told, fingerprint(host));
        lease.is_telling = std::mem::take(&mut lease.has_news) || told != lease.told;
        (lease.asked_at, lease.is_urgent) = (now, false);
        let held_ms = held_ms(host, now);
        Offer {
            revision: lease.revision,
            keep_ms: if lease.is_telling || lease.revision > 0.0 { held_ms + KEEP_STATE_MS } else { KEEP_CLAIMS_MS },
            lease_ms: lease.length_ms,
            claim: lease.slots.has_claim().then(|| Claim { since: offset.map_or(0.0, |by| claim.since + by), ..claim }),
            state: offset.filter(|_| lease.is_telling).map(|by| (now + by, export(host, now))),
            failed: std::mem::take(&mut lease.failed),
            has_succeeded: std::mem::take(&mut lease.has_succeeded),
            lanes,
        }
    }

    /// Ends an exchange that failed: because the store is slow or down, or else because its record cannot be read.
    pub(crate) fn miss(&mut self, name: &str, is_cut_off: bool, now: f64) {
        let Some(lease) = self.lease_mut(name) else { return };
        *lease = Lease {
            told: lease.told,
            has_news: lease.has_news || lease.is_telling || lease.revision > 0.0,
            is_cut_off,
            shunned_until: if is_cut_off { 0.0 } else { now + SHUN_MS },
            sent_at: lease.sent_at,
            tracks: std::mem::take(&mut lease.tracks),
            ..Lease::default()
        };
        for track in &mut lease.tracks {
            (track.pending, track.heard) = (None, None);
        }
    }

    /// Ends an exchange with the store's answer. Returns whether the store has lost the record, as it may have others.
    pub(crate) fn hear(&mut self, name: &str, answer: Answer, now: f64) -> bool {
        self.leased(name).is_some_and(|id| {
            self.with_lease(id, |engine, lease| {
                let is_lost = answer.revision < lease.revision;
                engine.take_answer(id, lease, answer, now);
                is_lost
            })
        })
    }

    fn take_answer(&mut self, id: HostId, lease: &mut Lease, mut answer: Answer, now: f64) {
        let change = Self::change(self.seed(), 0, 0, now);
        let Some(fleet) = &mut self.fleet else { return };
        // News cannot be dated before the store's clock is known, and a store that has lost ours needs it again.
        let must_retell = (lease.is_telling && fleet.offset.is_none()) || answer.revision < lease.revision;
        let offset = fleet.set_clock(answer.time, lease.asked_at, now);
        lease.is_cut_off = false;
        fleet.counted = fleet.counted.max(answer.others.len() as u32 + 1);
        let entry = &mut self.hosts[id];
        let (host, policy) = (&mut entry.host, self.rules.get(entry.rules));
        if must_retell || lease.told != fingerprint(host) {
            (lease.has_news, lease.is_urgent) = (true, true);
        }
        lease.trip_ms += (now - lease.asked_at - lease.trip_ms) / 4.0;
        (lease.heard_at, lease.revision, lease.is_telling) = (now, answer.revision, false);

        let (ours, mut theirs) = (held_ms(host, now), None);
        for (at, state) in answer.states {
            let state = import(state, policy, at - offset);
            theirs = later(theirs, Some(held_ms(&state, now)));
            merge(host, lease, &state, at - offset);
        }
        // A newcomer's news may have begun the record again, so that its revision does not show the loss.
        if theirs.is_some_and(|theirs| theirs + SAME_HOLD_MS < ours.min(held_ms(host, now))) {
            (lease.has_news, lease.is_urgent) = (true, true);
        }
        let mut lanes = answer.lanes.iter();
        let load = host.in_flight.saturating_add(lease.slots.taken());
        for track in &mut lease.tracks {
            let Some((ours, count)) = track.pending.take() else { continue };
            let Some(&LaneAnswer { total, start }) = lanes.next() else { break };
            let (fixed, learned) = intervals(host, track.identity.as_deref(), policy);
            track.is_queued = start > answer.time;
            track.settle(count, start - offset, now);
            let Some((before, since)) = track.heard.replace((total, now)).filter(|_| policy.pace.learn) else {
                continue;
            };
            let from = since.max(track.counted_to).min(now - 1.0);
            let part = ((now - from) / (now - since)).min(1.0);
            let served = (total.served - before.served - ours.served) * part;
            let refused = (total.refused - before.refused - ours.refused) * part;
            let is_paced = track.paced_at.is_some() && learned > fixed && lease.slots.allowed > 0;
            let is_late = Obstacle::find(host, host.lane(track.identity.as_deref()), now).is_some();
            let latency = host.concurrency.calm_ms().max(1.0);
            let sample =
                Sample { sent_at: now, serial: 0, member: None, is_paced, is_late, latency, load, weight: 1.0 };
            let Lane { pacer, pause, .. } = host.lane_mut(track.identity.as_deref());
            let from = pause.as_ref().map_or(from, |pause| within(pause.until, from, now));
            let generation = pacer.generation;
            lease.has_news |= teach(pacer, Tally { served, refused }, sample, from, change);
            lease.is_urgent |= pacer.generation != generation;
        }
        if !lease.has_succeeded {
            let failed = answer.failed.saturating_add(lease.failed).min(MOST_HEARD);
            let patience = patience::of(host, None, policy);
            count_failures(&mut host.breaker, failed, patience, change);
        }

        let probe = &mut lease.probe;
        let is_claimed = |number: u32| answer.others.iter().any(|claim| claim.probe == number);
        if !is_claimed(probe.claimed) {
            probe.held = probe.claimed;
        }
        // A probe that nobody claims has died with its worker.
        for (_, gate) in gates(host).filter(|(number, _)| *number != probe.held && !is_claimed(*number)) {
            gate.free_foreign_probe();
        }
        for claim in &mut answer.others {
            claim.since = if claim.since > 0.0 { claim.since - offset } else { now };
        }
        let limit = limit(host, lease, lease.identity.as_deref(), policy, now);
        lease.slots.settle(answer.others, limit, now);
        lease.may_lapse = lease.length_ms == BRIEF_MS && is_quiet(lease, limit, policy);
        lease.told = fingerprint(host);
    }
}

/// Merges a state that was exported at `at`.
fn merge(host: &mut Host, lease: &mut Lease, theirs: &Host, at: f64) {
    let pacer = |host: &mut Host, track: &Track| {
        let pacer = &host.lane_mut(track.identity.as_deref()).pacer;
        (pacer.generation, pacer.lessons())
    };
    let before: Vec<(u32, u32)> = lease.tracks.iter().map(|track| pacer(host, track)).collect();
    host.merge(theirs);
    host.delivered |= theirs.delivered;
    host.strangers = host.strangers.max(theirs.strangers);
    for (identity, lane) in theirs.lanes() {
        let served_at = &mut host.lane_mut(identity).denials.served_at;
        *served_at = served_at.or(lane.denials.served_at);
    }
    for (track, before) in lease.tracks.iter_mut().zip(before) {
        let after = pacer(host, track);
        if after.0 != before.0 {
            track.counted_to = at;
        }
        if after.1 == before.1 {
            // Only a lesson makes the requests in flight late.
            host.lane_mut(track.identity.as_deref()).pacer.generation = before.0;
        } else {
            (track.untold, track.paced_at) = (Tally::default(), None);
        }
    }
}

/// Gives a pacer the other workers' outcomes as if they were its own, spread evenly from `from` to the sample's time.
/// Returns whether it has moved.
fn teach(pacer: &mut Pacer, heard: Tally, sample: Sample, from: f64, change: Change) -> bool {
    let (served, refused) = (heard.served.round() as u32, heard.refused.round() as u32);
    let (all, generation) = (served.saturating_add(refused), pacer.generation);
    let mut has_moved = false;
    for index in 0..all.min(MOST_HEARD) {
        let sample =
            Sample { sent_at: from + (sample.sent_at - from) * f64::from(index + 1) / f64::from(all), ..sample };
        let refusals_in = |count: u32| u64::from(count) * u64::from(refused) / u64::from(all);
        has_moved |= if pacer.generation != generation {
            break;
        } else if refusals_in(index + 1) == refusals_in(index) {
            pacer.accept(sample, change).is_some()
        } else {
            pacer.tolerates(Kind::Limit)
                && pacer.stop.is_none()
                && pacer.refuse(Refusal::BARE, sample, change).moved.is_some()
        };
    }
    has_moved
}

/// Makes a closed breaker's count the fleet's, so that it opens as soon as a single engine's would.
fn count_failures(breaker: &mut Breaker, failed: u32, patience: f64, change: Change) {
    if !breaker.is_closed() {
        return;
    }
    if failed < breaker.failures() {
        breaker.succeed(change);
    }
    for _ in breaker.failures()..failed {
        breaker.fail(true, change.at, patience);
    }
}
