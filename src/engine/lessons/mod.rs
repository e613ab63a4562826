//! What one outcome teaches about its host. Each part takes its own lesson, and none from a result that is late for it.

mod blocks;
mod fleet;
mod pace;

use super::{Engine, report::Turn};
use crate::{
    engine::backoff,
    host::{Lane, pause, quota},
    model::{
        Event, Fault, Reason,
        time::{ms, whole},
    },
    observe::verdict::Verdict,
};

impl Turn<'_> {
    pub(super) fn lane(&mut self) -> &mut Lane {
        self.host.lane_mut(self.ticket.job.identity())
    }

    fn identity(&self) -> Option<String> {
        self.ticket.job.identity().map(str::to_owned)
    }

    /// Whether the permit is still good, and the part has not changed since it was issued.
    fn is_current(&self, issued: u32, current: u32) -> bool {
        self.ticket.host.is_some() && issued == current
    }

    pub(super) fn learn(&mut self) {
        self.watch_network();
        if self.is_excused {
            return self.withdraw_probes();
        }
        self.consult_canary();
        self.heed_server();
        let is_late_for_pace = self.is_late_for_pace();
        let block_pause = self.judge_block();
        self.judge_outage(is_late_for_pace);
        if self.policy.pace.learn {
            self.learn_pace(is_late_for_pace, block_pause);
        }
        if self.policy.timeouts.learn && self.verdict.is_served() {
            self.host.timers.observe(self.seen.timings.as_ref(), self.now - self.ticket.sent_at);
        }
        self.watch_ratios();
    }

    fn watch_network(&mut self) {
        if self.seen.status.is_some() {
            self.network.count_answer(self.host);
        }
        if !self.base.watches_network() {
            return;
        }
        let patience = ms(self.base.patience_ms);
        if self.seen.status.is_some() {
            if self.network.hear(self.change) {
                self.events.push(Event::NetworkUp { host: self.name.to_owned() });
            }
            return;
        }
        let is_probe = self.is_current(self.ticket.generations.network, self.network.gate.generation);
        let is_fault = matches!(self.verdict, Verdict::Failed(_) | Verdict::Absent(_));
        if self.network.is_down(self.now, patience) {
            self.is_excused = is_fault;
            match (is_probe, is_fault) {
                (true, true) => self.network.reopen(self.ticket.job.host_hash, self.change),
                (true, false) => self.network.gate.withdraw_probe(self.change),
                (false, _) => {}
            }
        } else if self.host.answered && self.seen.may_be_cut_off() {
            // A name that answered a moment ago has not ceased to exist.
            self.verdict = Verdict::Failed(self.verdict.reason());
            if self.network.lose(self.ticket.job.host_hash, patience, self.change) {
                self.is_excused = true;
                self.events.push(Event::NetworkDown { host: self.name.to_owned() });
            }
        }
    }

    fn withdraw_probes(&mut self) {
        let (generations, change) = (self.ticket.generations, self.change);
        if self.is_current(generations.breaker, self.host.breaker.generation) {
            self.host.breaker.withdraw_probe(change);
        }
        if self.is_current_for_blocks() {
            self.lane().blocks.gate.withdraw_probe(change);
        }
    }

    /// Quotas and waits are the server's own word, so they count however late they come.
    fn heed_server(&mut self) {
        let (seen, sent_at, change) = (self.seen, self.ticket.sent_at, self.change);
        match seen.quota {
            Some(quota) => quota::update(&mut self.lane().quota, quota, sent_at, change),
            None => quota::spend(&mut self.lane().quota, change.at),
        }
        let asked = seen.server_wait().filter(|_| self.verdict.heeds_retry_after());
        // Where no rate is learned, a bare 429 holds the whole host for as long as its own job waits.
        let is_bare = self.verdict == Verdict::Throttled && !self.policy.pace.learn;
        let job = &self.ticket.job;
        let chance = || Engine::chance(self.seed, job, job.attempts.saturating_add(1));
        let bare = is_bare.then(|| backoff::delay(&self.policy.retry, job.attempts, chance()));
        let (length, reason) = match (asked, seen.quota_wait(), bare) {
            (Some(wait), ..) => (wait, Reason::ServerWait),
            (_, Some(wait), _) => (wait, Reason::QuotaSpent),
            (.., Some(wait)) => (wait.min(ms(self.policy.retry.max_server_wait_ms)), Reason::RateLimited),
            _ => return,
        };
        let length = length.min(ms(self.policy.pace.max_pause_ms));
        let is_outage = matches!(self.verdict, Verdict::Failed(_));
        let slot = if is_outage { &mut self.host.pause } else { &mut self.lane().pause };
        if pause::extend(slot, length, reason, change) {
            let identity = self.identity().filter(|_| !is_outage);
            self.events.push(Event::HostPaused {
                host: self.name.to_owned(),
                identity,
                reason,
                wait_ms: whole(length),
            });
        }
    }

    fn judge_outage(&mut self, is_late_for_pace: bool) {
        let breaker = &self.host.breaker;
        let has_answered = self.verdict.is_served() || matches!(self.verdict, Verdict::Denied(_));
        if !self.is_current(self.ticket.generations.breaker, breaker.generation) {
            if has_answered && self.ticket.host.is_none() {
                self.host.breaker.note_slow();
            }
            return;
        }
        // A 503 for a rate that has since been lowered, or a timer that we shortened, is no sign of an outage.
        let is_ours = (self.seen.status == Some(503) && is_late_for_pace && breaker.is_closed())
            || (self.ticket.hurried && self.seen.fault == Some(Fault::Timeout));
        if has_answered {
            if self.host.breaker.succeed(self.change) {
                let now = self.now;
                self.lane().pacer.recover(now);
                self.events.push(Event::BreakerClosed { host: self.name.to_owned() });
            }
        } else if matches!(self.verdict, Verdict::Failed(_)) && !is_ours {
            self.count_failure();
        } else {
            self.host.breaker.withdraw_probe(self.change);
        }
    }

    #[cold]
    fn count_failure(&mut self) {
        let (breaker, policy) = (&mut self.host.breaker, self.policy);
        let counted_in = self.ticket.job.edit().memo.streak.replace(breaker.streak);
        breaker.fail(counted_in != Some(breaker.streak), self.now, ms(policy.patience_ms));
        if !breaker.is_closed() || breaker.failures() >= policy.breaker.failures {
            let longest = ms(policy.breaker.max_open_ms.min(policy.pace.max_pause_ms));
            let length = breaker.trip(ms(policy.breaker.open_ms), longest, self.change);
            self.events.push(Event::BreakerOpened { host: self.name.to_owned(), wait_ms: whole(length) });
        }
    }

    fn watch_ratios(&mut self) {
        let is_forbidden = self.seen.status == Some(403);
        let hits = [
            is_forbidden && self.verdict != Verdict::Blocked,
            matches!(self.verdict, Verdict::Blocked | Verdict::Denied(Reason::Blocked | Reason::LoginRequired)),
            self.seen.fault == Some(Fault::Timeout),
            self.verdict == Verdict::Final(Reason::InvalidContent),
            self.ticket.job.attempts > 0,
        ];
        let source = self.ticket.job.host_hash as u32 | 1;
        for (watch, source, host) in [(&mut self.host.watch, 0, Some(self.name)), (&mut *self.overall, source, None)] {
            watch.observe(hits, source, |jump| {
                let host = host.map(str::to_owned);
                self.events.push(Event::Alert {
                    host,
                    signal: jump.signal,
                    ratio: jump.ratio,
                    baseline: jump.baseline,
                });
            });
        }
    }
}
