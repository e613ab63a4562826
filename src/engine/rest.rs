//! The end of a body that was still streaming when it was accepted. Only that shows whether its host is well.

use super::{Engine, lessons::outage};
use crate::model::{Event, Fault, Job, time::ms};

impl Engine {
    /// Gives the breaker the lesson that was kept back from the attempt that went at `sent_at`.
    pub(crate) fn report_rest(&mut self, job: &mut Job, sent_at: u64, fault: Option<Fault>, now: u64) -> Vec<Event> {
        let (now, mut events) = (ms(now), Vec::new());
        let change = Self::change(self.seed(), sent_at, job.digest(), now);
        let Some(id) = self.hosts.find(job.host(), job.host_hash) else { return events };
        let policy = self.rules.get(self.hosts[id].rules);
        let host = &mut self.hosts[id].host;
        if host.breaker.changed_at().is_some_and(|at| at > ms(sent_at)) {
            return events;
        }
        if fault.is_some_and(|fault| fault != Fault::BodyTooLarge) {
            let name = job.host().to_owned();
            outage::count_failure(name, policy, change, &mut host.breaker, &mut job.edit().memo, &mut events);
        } else if host.breaker.succeed(change) {
            events.push(Event::BreakerClosed { host: job.host().to_owned() });
        }
        events
    }
}
