//! The end of a body that was still streaming when it was accepted.
//!
//! Its head counts as a success, since many a caller never reads on. But once a host has cut such a body, only a whole
//! one shows that it is well.

use super::{Engine, lessons::outage};
use crate::model::{Event, Fault, Job, time::ms};

impl Engine {
    /// Gives the breaker the last lesson of the attempt that went at `sent_at`.
    pub(crate) fn report_rest(&mut self, job: &mut Job, sent_at: u64, fault: Option<Fault>, now: u64) -> Vec<Event> {
        let (now, mut events) = (ms(now), Vec::new());
        let change = Self::change(self.seed(), sent_at, job.digest(), now);
        let Some(id) = self.hosts.find(job.host(), job.host_hash) else { return events };
        let policy = self.rules.get(self.hosts[id].rules);
        let host = &mut self.hosts[id].host;
        host.delivered |= fault.is_none();
        host.breaker.cuts_late = fault.is_some_and(|fault| fault != Fault::BodyTooLarge);
        if host.breaker.changed_at().is_some_and(|at| at > ms(sent_at)) {
            return events;
        }
        if host.breaker.cuts_late {
            let (name, patience) = (job.host().to_owned(), super::patience::of(host, None, policy));
            outage::count_failure(name, policy, patience, change, &mut host.breaker, &mut job.edit().memo, &mut events);
        } else if host.breaker.succeed(change) {
            events.push(Event::BreakerClosed { host: job.host().to_owned() });
        }
        events
    }
}
