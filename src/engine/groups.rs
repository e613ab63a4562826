//! Hosts that are paced as one: those that the policy gives one `pace.group`, and siblings that are refused together.
//!
//! A group is an entry in the table of hosts, under a name that no host has. For the length of one call, a member
//! *trades* its own lanes for the group's, so every rule works on a group just as it does on a host. Its breaker, its
//! timers and its canary stay its own.

use std::borrow::Cow;

use super::{
    Engine,
    permits::{Generations, Ticket},
};
use crate::{
    host::{Host, Lane, pause, siblings, table::HostId},
    model::{Job, Observation, Reason, hash},
    observe::verdict::Verdict,
    policy::Policy,
};

/// `.invalid` is reserved for names that cannot exist.
const GROUP: &str = ".group.invalid";
const SIBLINGS: &str = ".siblings.group.invalid";
/// Once this many siblings have been refused their very first request, the limit is plainly the whole domain's.
const STRANGERS: u32 = 6;

pub(crate) fn is_group(name: &str) -> bool {
    name.ends_with(GROUP)
}

/// The name of the group that a policy sets. It must pass for a host's, so any other text is hashed.
fn named(policy: &Policy) -> Option<String> {
    let name = policy.pace.group.as_deref()?;
    let is_plain = name.len() < 64 && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    Some(if is_plain { [name, GROUP].concat() } else { format!("g-{}{GROUP}", hash::text(name)) })
}

fn of_siblings(host: &str) -> Option<String> {
    Some([siblings::domain(host)?, SIBLINGS].concat())
}

impl Engine {
    fn find(&self, name: &str) -> Option<HostId> {
        self.hosts.find(name, hash::text(name))
    }

    /// The group that a host with none so far is due to join.
    fn group_due(&self, name: &str, policy: &Policy) -> Option<String> {
        let is_open = |group: &String| self.find(group).is_some_and(|id| self.hosts[id].host.strangers >= STRANGERS);
        let open = || of_siblings(name).filter(is_open);
        named(policy).or_else(|| (self.has_siblings && policy.pace.learn).then(open)?).filter(|_| !is_group(name))
    }

    /// The name under which a host is paced, if that is not its own.
    pub(crate) fn group_name(&self, name: &str) -> Option<String> {
        let joined = self.find(name).and_then(|id| self.hosts[id].host.group.clone());
        joined.or_else(|| self.group_due(name, self.rules.get(self.rules.find(name))))
    }

    /// The group that a job's host has joined, hashed.
    pub(crate) fn group_hash(&self, job: &Job) -> Option<u64> {
        self.hosts[self.hosts.find(job.host(), job.host_hash)?].host.group.as_deref().map(hash::text)
    }

    /// The entry that has a host's lanes: its group's, or its own.
    pub(crate) fn paced_as(&self, id: HostId) -> HostId {
        self.hosts[id].host.group.as_deref().and_then(|group| self.find(group)).unwrap_or(id)
    }

    /// A job's host. One that is due to join a group is added, since the group may hold it back.
    pub(super) fn find_member(&mut self, job: &Job, now: f64) -> Option<HostId> {
        let id = self.hosts.find(job.host(), job.host_hash);
        let is_due = id.is_none() && self.group_due(job.host(), self.policy_for(job)).is_some();
        if is_due { Some(self.find_or_add(job.host(), job.host_hash, now)) } else { id }
    }

    /// A host's group, which it joins now if that is due.
    pub(crate) fn group_of(&mut self, id: HostId, now: f64) -> Option<HostId> {
        let entry = &self.hosts[id];
        let group = match entry.host.group.clone() {
            Some(name) => self.group_entry(id, &name, now),
            None => self.enrol(id, self.group_due(&entry.name, self.rules.get(entry.rules))?, now),
        };
        self.follow_clock(group, now);
        Some(group)
    }

    fn group_entry(&mut self, member: HostId, name: &str, now: f64) -> HostId {
        let (hash, rules) = (hash::text(name), self.hosts[member].rules);
        self.hosts.find(name, hash).unwrap_or_else(|| self.hosts.insert_beside(member, name, hash, rules, now))
    }

    /// The group takes over the host's requests in flight and its pauses. What it had learned alone is dropped.
    fn enrol(&mut self, id: HostId, name: String, now: f64) -> HostId {
        let group_id = self.group_entry(id, &name, now);
        self.has_siblings |= name.ends_with(SIBLINGS);
        let [member, group] = self.hosts.pair(id, group_id);
        group.in_flight += member.in_flight;
        for identity in member.lanes().map(|(identity, _)| identity.map(str::to_owned)).collect::<Vec<_>>() {
            let (own, shared) = (member.lane_mut(identity.as_deref()), group.lane_mut(identity.as_deref()));
            let Lane { in_flight, pause, canary, .. } = std::mem::take(own);
            own.canary = canary;
            shared.in_flight += in_flight;
            pause::keep_longer(&mut shared.pause, pause);
        }
        member.group = Some(name);
        group_id
    }

    /// Swaps what a host shares for its group's. The same call swaps it back.
    pub(crate) fn trade(&mut self, id: HostId, group: Option<HostId>, identity: Option<&str>) {
        let Some(group) = group else { return };
        let is_set = !self.hosts[group].name.ends_with(SIBLINGS);
        let [member, group] = self.hosts.pair(id, group);
        std::mem::swap(&mut member.lane_mut(identity).canary, &mut group.lane_mut(identity).canary);
        member.trade(group, is_set);
    }

    /// Counts a send, made while they had traded, for whichever of the two has not counted it.
    pub(super) fn count_send(&mut self, id: HostId, group: HostId, now: f64) {
        let uncounted = if self.hosts[group].name.ends_with(SIBLINGS) { group } else { id };
        self.hosts[uncounted].host.in_flight += 1;
        self.hosts[group].host.touch(now);
    }

    /// A host as its requests meet it: with what it shares taken from its group.
    pub(crate) fn view(&self, name: &str) -> Option<Cow<'_, Host>> {
        let own = self.find(name).map(|id| &self.hosts[id].host);
        let group = self.group_name(name).and_then(|group| self.find(&group));
        let Some(group) = group.map(|id| &self.hosts[id]) else { return own.map(Cow::Borrowed) };
        let mut view = own.cloned().unwrap_or_default();
        let (in_flight, mut shared) = (view.in_flight, group.host.portable());
        view.trade(&mut shared, !group.name.ends_with(SIBLINGS));
        for (identity, lane) in shared.lanes() {
            view.lane_mut(identity).canary.clone_from(&lane.canary);
        }
        view.touched = view.touched.max(group.host.touched);
        Some(Cow::Owned(Host { in_flight, strangers: group.host.strangers, group: Some(group.name.clone()), ..view }))
    }

    /// Gives the shared part of a host's state to its group, if it has one here. That is the group that this engine's
    /// policy sets, or else the siblings' that the state names. Returns whether it has.
    pub(super) fn take_in_shared(&mut self, id: HostId, theirs: &Host, now: f64) -> bool {
        let (entry, policy) = (&self.hosts[id], self.rules.get(self.hosts[id].rules));
        let is_free = entry.host.group.is_none() && policy.pace.learn && policy.pace.group.is_none();
        if let Some(name) = of_siblings(&entry.name).filter(|name| is_free && theirs.group.as_ref() == Some(name)) {
            self.enrol(id, name, now);
        }
        let Some(group) = self.group_of(id, now) else { return false };
        let [member, group] = self.hosts.pair(id, group);
        let (mut own, mut shared) = (theirs.clone(), Host::default());
        own.trade(&mut shared, true);
        member.merge(&own);
        group.merge(&shared);
        group.strangers = group.strangers.max(theirs.strangers);
        for (identity, lane) in shared.lanes() {
            let served_at = &mut group.lane_mut(identity).denials.served_at;
            *served_at = served_at.or(lane.denials.served_at);
        }
        true
    }

    /// Notes an outcome among those of its host's siblings, before the host learns from it. If that shows them to be
    /// refused together, they become a group, and it is the group that learns.
    pub(super) fn watch_siblings(&mut self, id: HostId, ticket: &Ticket, seen: &Observation, now: f64) {
        let (entry, job) = (&self.hosts[id], &ticket.job);
        let (host, policy) = (&entry.host, self.rules.get(entry.rules));
        let is_bad = seen.status.is_none_or(|status| status >= 400) || seen.block.is_some() || seen.throttled;
        if !(is_bad || self.siblings.is_watching()) || !policy.pace.learn || host.group.is_some() {
            return;
        }
        let Some(name) = of_siblings(job.host()).filter(|_| ticket.host.is_some()) else { return };
        let key = hash::text(&name) ^ job.identity().map_or(0, hash::text);
        let is_plain = match Verdict::of(seen, policy) {
            verdict if verdict.is_served() => return self.siblings.serve(key, ticket.serial),
            Verdict::Throttled | Verdict::Blocked => true,
            Verdict::Failed(_) | Verdict::Denied(Reason::Forbidden) if policy.is_unattended() => host.delivered,
            _ => return,
        };
        let is_stopped = |host: &Host| host.lane(job.identity()).is_some_and(|lane| lane.pacer.stop.is_some());
        let is_stranger = !host.delivered;
        if let Some(group) = self.find(&name).filter(|&group| is_plain && is_stopped(&self.hosts[group].host)) {
            self.hosts[group].host.strangers += u32::from(is_stranger);
            self.enrol(id, name, now);
            return;
        }
        let is_news = !is_stopped(host) && host.breaker.is_closed();
        let round_ms =
            host.lane(job.identity()).map_or(0.0, |lane| lane.pacer.interval_ms()) + host.concurrency.calm_ms();
        let refusal = siblings::Refusal { host: job.host(), serial: ticket.serial, is_plain, is_news, round_ms };
        if let Some(hosts) = self.siblings.refuse(key, refusal, now) {
            self.form(id, name, &hosts, ticket, now);
        }
    }

    /// Makes a group of the siblings in a run of refusals. `ticket` is for the last of those, on the host `id`.
    fn form(&mut self, id: HostId, name: String, hosts: &[String], ticket: &Ticket, now: f64) {
        let (identity, domain) = (ticket.job.identity(), siblings::domain(ticket.job.host()));
        // All that the domain has just served came out of the one limit.
        let mut pooled = Lane::default();
        for entry in self.hosts.iter().filter(|entry| siblings::domain(&entry.name) == domain) {
            entry.host.lane(identity).into_iter().for_each(|lane| pooled.pool(lane, now));
        }
        let group = self.group_entry(id, &name, now);
        for host in hosts {
            if let Some(member) = self.find(host).filter(|&member| self.hosts[member].host.group.is_none()) {
                self.hosts[group].host.strangers += u32::from(!self.hosts[member].host.delivered);
                self.enrol(member, name.clone(), now);
            }
        }
        let lane = self.hosts[group].host.lane_mut(identity);
        if lane.pacer.climb.is_none() && lane.pacer.stop.is_none() {
            let Generations { block, pace, .. } = ticket.generations;
            (lane.pacer, lane.denials) = (pooled.pacer, pooled.denials);
            lane.pacer.noise.provoke();
            (lane.blocks.gate.generation, lane.pacer.generation) = (block, pace);
        }
    }
}
