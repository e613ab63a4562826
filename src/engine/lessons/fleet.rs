//! Counts an outcome for the other workers of a fleet.

use super::Turn;
use crate::{model::Event, observe::verdict::Verdict};

impl Turn<'_> {
    /// Counts the outcome for the others. `failures` is the breaker's count before it.
    pub(in crate::engine) fn tally(&mut self, failures: u32) {
        let Some(mut lease) = self.host.lease.take() else { return };
        let (host, identity) = (&*self.host, self.ticket.job.identity());
        lease.slots.need_until(self.now);
        match host.lane(identity).map(|lane| &lane.pacer) {
            Some(pacer) if pacer.generation != self.ticket.generations.pace => {}
            Some(pacer) if self.verdict.is_served() && self.hold.is_none() => {
                lease.track(identity).untold.served += 1.0;
                lease.is_urgent |= pacer.is_green() && lease.slots.senders() > 1;
            }
            Some(pacer) if self.verdict == Verdict::Throttled && pacer.is_weighing() => {
                lease.track(identity).untold.refused += 1.0;
                lease.is_urgent = true;
            }
            _ => {}
        }
        if host.breaker.failures() > failures {
            (lease.failed, lease.is_urgent) = (lease.failed + 1, true);
        } else if host.breaker.failures() == 0 && self.seen.status.is_some() {
            (lease.failed, lease.has_succeeded) = (0, true);
            lease.is_urgent |= failures > 0;
        }
        let is_paced = self.events.iter().any(|event| matches!(event, Event::PaceChanged { .. }));
        lease.has_news |= is_paced || self.seen.quota.is_some();
        // Near the end of a quota a slot is good for one request, and goes back with word of what is left.
        if host.quota_left(identity, self.now) / 2 <= host.slots(self.policy) {
            lease.slots.allowed = lease.slots.allowed.min(host.in_flight);
            lease.is_urgent = true;
        }
        self.host.lease = Some(lease);
    }
}
