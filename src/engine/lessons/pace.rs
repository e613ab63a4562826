//! Feeds the two controllers, rate and concurrency, and tells when either moves.

use super::Turn;
use crate::{
    engine::permits::Ticket,
    host::{
        Host,
        pacer::{Refusal, Sample},
    },
    model::{Event, PaceReason},
    observe::verdict::Verdict,
};

impl Sample {
    pub(in crate::engine) fn of(ticket: &Ticket, host: &Host, late: bool, now: f64) -> Self {
        let calm_ms = host.concurrency.calm_ms();
        Self {
            sent_at: ticket.sent_at,
            paced_at: ticket.paced_at,
            late,
            is_outage: !host.breaker.is_closed(),
            latency: if calm_ms > 0.0 { calm_ms } else { (now - ticket.sent_at).max(1.0) },
            load: ticket.load,
            weight: host.lease.as_ref().map_or(1.0, |lease| lease.unheard + 1.0),
        }
    }
}

impl Turn<'_> {
    pub(super) fn is_late_for_pace(&mut self) -> bool {
        let generation = self.lane().pacer.generation;
        !self.is_current(self.ticket.generations.pace, generation)
    }

    /// The refusal that this outcome is, unless an advertised quota already explains it.
    fn refusal(&self, block_pause: Option<f64>) -> Option<Refusal> {
        match (self.verdict, self.seen.server_wait()) {
            (Verdict::Blocked, _) => block_pause.map(Refusal::Block),
            _ if self.seen.quota_wait().is_some() => None,
            (Verdict::Throttled, wait) => Some(wait.map_or(Refusal::Bare, Refusal::Timed)),
            (Verdict::Failed(_), wait) if self.seen.status == Some(503) => {
                Some(wait.map_or(Refusal::Unavailable, Refusal::Timed))
            }
            _ => None,
        }
    }

    pub(super) fn learn_pace(&mut self, late: bool, block_pause: Option<f64>) {
        if self.ticket.host.is_none() {
            return;
        }
        let (change, elapsed) = (self.change, self.now - self.ticket.sent_at);
        let sample = Sample::of(self.ticket, self.host, late, self.now);

        if self.verdict == Verdict::Good && self.hold.is_none() {
            let first_byte = self.seen.first_byte_ms().unwrap_or(elapsed);
            let (is_strained, ceiling) = (self.lane().pacer.is_strained(), self.policy.pace.concurrency);
            let moved = self.host.concurrency.observe(first_byte, self.ticket.load, ceiling, is_strained, change);
            if moved == Some(PaceReason::Latency) {
                self.lane().pacer.forgive(change);
            }
            self.tell(moved);
        }
        let is_admitted = self.verdict.is_served() && self.hold.is_none();
        let moved = match self.refusal(block_pause) {
            Some(refusal) => self.lane().pacer.refuse(refusal, sample, change),
            None if self.is_stubborn => self.lane().pacer.retract(change),
            None if is_admitted => self.lane().pacer.accept(sample, change),
            None => None,
        };
        self.tell(moved);
    }

    fn tell(&mut self, moved: Option<PaceReason>) {
        let Some(reason) = moved else { return };
        let per_second = self.lane().pacer.per_second().into_iter().chain(self.policy.pace.per_second).reduce(f64::min);
        let (host, identity, concurrency) = (self.name.to_owned(), self.identity(), self.host.slots(self.policy));
        self.events.push(Event::PaceChanged { host, identity, per_second, concurrency, reason });
    }
}
