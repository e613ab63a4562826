//! The end of an attempt: its permit comes back, the host learns from it, and the job gets its decision.

use super::{
    Engine,
    attempt::Attempt,
    decide::{Case, Ruling},
    lessons, reprieve,
};
use crate::{
    host::table::HostId,
    model::{Action, Decision, Error, Observation, Outcome, Permit, time::ms},
    observe::verdict::Verdict,
};

impl Engine {
    /// Says what came of an attempt, and gets the decision for its job.
    ///
    /// A result that comes after its permit has expired still gets one, and a wait that it asks for still counts.
    pub fn report<'a>(&mut self, permit: Permit, outcome: impl Into<Outcome<'a>>, now: u64) -> Result<Decision, Error> {
        self.settle(&permit, &mut outcome.into(), now)
    }

    /// Reduces an outcome to what its decision depends on, and changes nothing. Log the result, and report it in the
    /// outcome's place, to keep a record that can be replayed.
    pub fn observe<'a>(
        &self,
        permit: &Permit,
        outcome: impl Into<Outcome<'a>>,
        now: u64,
    ) -> Result<Observation, Error> {
        let mut outcome = outcome.into();
        self.reduce(permit, &mut outcome, now)?;
        Ok(outcome.known)
    }

    /// Returns the permit's host, unless it has expired.
    pub(crate) fn reduce(&self, permit: &Permit, outcome: &mut Outcome, now: u64) -> Result<Option<HostId>, Error> {
        let ticket = self.permits.get(permit, self.seed.ok_or(Error::PermitForeign)?)?;
        let policy =
            ticket.host.map_or_else(|| self.policy_for(&ticket.job), |id| self.rules.get(self.hosts[id].rules));
        outcome.reduce(&ticket.job, policy, now);
        Ok(ticket.host)
    }

    /// [`report`](Self::report), which leaves the outcome reduced for a caller that logs it.
    pub(crate) fn settle(&mut self, permit: &Permit, outcome: &mut Outcome, now: u64) -> Result<Decision, Error> {
        let host = self.reduce(permit, outcome, now)?;
        let (seen, now) = (&outcome.known, ms(now));
        let seed = self.seed();
        let id = self.check_in(permit, host, now)?;
        let ticket = &self.permits.remove(permit.slot).ok_or(Error::PermitUsed)?;
        self.watch_siblings(id, ticket, seen, now);
        let group = self.group_of(id, now);
        group.into_iter().for_each(|group| self.hosts[group].host.touch(now));
        self.trade(id, group, ticket.job.identity());
        let (policy, base) = (self.rules.get(self.hosts[id].rules), self.rules.base());
        let change = Self::change(seed, ticket.serial, ticket.job.digest() ^ seen.digest(), now);
        let attempt = &Attempt { ticket, seen, policy, base, change, seed, now };

        let (host, mut events) = (&mut self.hosts[id].host, Vec::new());
        let findings = &lessons::learn(attempt, host, &mut self.network, &mut self.watch, &mut events);
        let Ruling { action, reason, cause, resend_after_ms, job } =
            reprieve::grant(attempt).unwrap_or_else(|| Case { attempt, findings, host, network: &self.network }.rule());
        if matches!(action, Action::GiveUp | Action::DeadLetter { .. }) && !findings.reading.verdict.is_served() {
            lessons::canary::abandon(attempt, host.lane_mut(job.identity()).canary.as_deref_mut(), &mut events);
        }
        let junk = seen.junk.clone().filter(|_| policy.junk.is_some() && findings.reading.verdict != Verdict::Blocked);
        self.trade(id, group, ticket.job.identity());
        let decision =
            Decision { action, reason, cause, resend_after_ms, job, hold: findings.reading.hold, junk, events };
        self.totals.count(&decision, now);
        Ok(decision)
    }

    /// Gives back a permit whose request was abandoned. It costs no attempt, and the host is not blamed.
    pub fn cancel(&mut self, permit: Permit, now: u64) -> Result<(), Error> {
        let (seed, now) = (self.seed(), ms(now));
        let id = self.check_in(&permit, self.permits.get(&permit, seed)?.host, now)?;
        let (ticket, paced_as) = (self.permits.get(&permit, seed)?, self.paced_as(id));
        let change = Self::change(seed, ticket.serial, !ticket.job.digest(), now);
        let withdraw = |gate: &mut crate::host::breaker::Breaker, generation: u32| {
            if gate.generation == generation && ticket.host.is_some() {
                gate.withdraw_probe(change);
            }
        };
        withdraw(&mut self.hosts[id].host.breaker, ticket.generations.breaker);
        withdraw(&mut self.hosts[paced_as].host.lane_mut(ticket.job.identity()).blocks.gate, ticket.generations.block);
        withdraw(&mut self.network.gate, ticket.generations.network);
        self.permits.remove(permit.slot);
        Ok(())
    }

    /// Frees a valid permit's slot on its host. `host` is the one on its ticket, which is left for the caller to remove.
    fn check_in(&mut self, permit: &Permit, host: Option<HostId>, now: f64) -> Result<HostId, Error> {
        if let Some(id) = host {
            self.follow_clock(id, now);
        }
        self.expire_permits(now);
        let ticket = self.permits.ticket_mut(permit.slot, permit.serial).ok_or(Error::PermitUsed)?;
        let id = if let Some(id) = ticket.host {
            self.hosts[id].host.touch(now);
            self.hosts.release(id, ticket.job.identity());
            id
        } else {
            let job = ticket.job.clone();
            let id = self.find_or_add(job.host(), job.host_hash, now);
            self.follow_clock(id, now);
            self.hosts[id].host.touch(now);
            id
        };
        Ok(id)
    }
}
