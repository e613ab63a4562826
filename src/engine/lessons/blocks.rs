//! The answer to a block: pause the identity, and settle the pages that were held on suspicion.

use super::Turn;
use crate::{
    host::{Lane, canary::Hold},
    model::{
        Block, BlockKind, Event, Job, Reason, location,
        time::{ms, whole},
    },
    observe::verdict::Verdict,
};

impl Turn<'_> {
    pub(super) fn is_current_for_blocks(&mut self) -> bool {
        let generation = self.lane().blocks.gate.generation;
        self.is_current(self.ticket.generations.block, generation)
    }

    fn is_hop_in_block(&mut self) -> bool {
        self.verdict == Verdict::Redirect
            && self.lane().blocks.gate.has_episode()
            && self.seen.location.as_deref().and_then(location::host).as_deref() == Some(self.name)
    }

    /// Returns the length of the pause, if this outcome began one.
    pub(super) fn judge_block(&mut self) -> Option<f64> {
        let policy = self.policy.block.as_ref()?;
        let (is_current, change, verdict) = (self.is_current_for_blocks(), self.change, self.verdict);
        let url_hash = self.ticket.job.first_url_hash();
        if !matches!(verdict, Verdict::Blocked | Verdict::Denied(_)) {
            // A redirect may yet end at a block page, so it does not break a run of refusals, and within the host it
            // leaves the probing to the next hop.
            let is_served = verdict.is_served() && self.hold.is_none() && !self.is_hop_in_block();
            let (is_page, is_lapsed) = (is_served && verdict != Verdict::Redirect, self.ticket.host.is_none());
            let blocks = &mut self.lane().blocks;
            match (is_current, is_served) {
                (true, true) => _ = blocks.gate.succeed(change),
                (true, false) => blocks.gate.withdraw_probe(change),
                (false, true) if is_lapsed => blocks.gate.note_slow(),
                (false, _) => {}
            }
            if is_current && is_page {
                blocks.serve(url_hash);
            }
            return None;
        }

        let block = match &self.seen.block {
            None if verdict == Verdict::Blocked => quiet_block(),
            _ => self.seen.flagged(),
        };
        self.events.push(Event::SoftBlock { host: self.name.to_owned(), url: self.ticket.job.url().to_owned(), block });
        if policy.pause_ms == 0 {
            self.is_stubborn = verdict == Verdict::Blocked;
            return None;
        }
        // A hop that has sat out a pause was sent to its block page long ago, and shows nothing of the host today.
        let is_old = |at: u64| self.ticket.sent_at - ms(at) > ms(policy.pause_ms) / 2.0;
        let job = &mut self.ticket.job;
        let is_stale = job.memo().redirected_at.is_some_and(is_old) && job.started_over().is_some();
        let Lane { blocks, pacer, .. } = self.host.lane_mut(job.identity());
        let memo = &mut job.edit().memo;
        if verdict == Verdict::Blocked && (is_stale || blocks.blames(url_hash, memo, pacer)) {
            self.is_stubborn = !is_stale;
            if is_current {
                blocks.gate.withdraw_probe(change);
            }
            return None;
        }
        let is_host_wide =
            verdict == Verdict::Blocked || (is_current && (blocks.deny(url_hash) || !blocks.gate.is_closed()));
        if is_host_wide && (is_current || !blocks.gate.is_closed()) {
            blocks.catch(memo, self.now, ms(self.policy.patience_ms));
        }
        if !(is_host_wide && is_current) {
            return None;
        }
        let longest = ms(policy.max_pause_ms.min(self.policy.pace.max_pause_ms));
        let length = blocks.gate.trip(ms(policy.pause_ms), longest, change);
        let (host, identity) = (self.name.to_owned(), self.identity());
        self.events.push(Event::HostPaused { host, identity, reason: Reason::Blocked, wait_ms: whole(length) });
        Some(length)
    }

    /// Holds a page that is out of character, and settles earlier holds if this is the request that was asked for.
    pub(super) fn consult_canary(&mut self) {
        if !self.policy.block.as_ref().is_some_and(|block| block.canary) {
            return;
        }
        let (job, seen, sent_at) = (&self.ticket.job, self.seen, self.ticket.sent_at);
        let canary = self.host.lane_mut(job.identity()).canary.get_or_insert_default();
        let is_page = matches!(self.verdict, Verdict::Good | Verdict::Final(Reason::InvalidContent))
            && matches!(seen.status, Some(200..=203))
            && job.method() != "HEAD";
        let is_answer = canary.is_answer(job, sent_at);
        if is_page && is_answer {
            canary.convict(seen.likeness);
        }
        let is_sent_there = is_answer && self.verdict == Verdict::Redirect && canary.convict_redirect();
        if is_sent_there || (is_page && canary.knows_as_block(seen.likeness)) {
            self.verdict = Verdict::Blocked;
        }

        let host = || self.name.to_owned();
        if self.verdict == Verdict::Blocked || (is_answer && matches!(self.verdict, Verdict::Denied(_))) {
            let holds = canary.reject();
            // The refusals began with the first page that was held.
            self.ticket.sent_at = holds.first().map_or(sent_at, |hold| hold.sent_at);
            self.events.extend(holds.iter().map(|hold| rejected(self.name, hold)));
        } else if is_answer && self.verdict.is_served() {
            let holds = canary.release(sent_at);
            self.events.extend(
                holds.iter().map(|hold| Event::HoldReleased { host: host(), hold: Hold::number(hold.likeness) }),
            );
        } else if let Some(bytes) = seen.bytes.filter(|_| is_page && self.verdict == Verdict::Good) {
            self.hold = canary.screen(job, bytes as f64, seen.likeness, [sent_at, self.now]).map(Hold::number);
        }

        if let Some(mut wanted) = canary.ask().and_then(|url| Job::new(url).ok()) {
            let details = wanted.edit();
            (details.identity, details.rank) = (job.identity().map(str::to_owned), -2);
            self.events.push(Event::CanaryWanted { host: host(), url: wanted.url().to_owned(), job: wanted });
        }
    }

    /// The job has ended. If it was the canary and proved nothing, its holds must not wait for ever.
    pub(in crate::engine) fn abandon_holds(&mut self) {
        let (job, sent_at) = (&self.ticket.job, self.ticket.sent_at);
        let canary = self.host.lane_mut(job.identity()).canary.as_mut();
        if let Some(canary) = canary.filter(|canary| canary.is_answer(job, sent_at)) {
            self.events.extend(canary.reject().iter().map(|hold| rejected(self.name, hold)));
        }
    }
}

fn rejected(host: &str, hold: &Hold) -> Event {
    Event::HoldRejected { host: host.to_owned(), hold: Hold::number(hold.likeness) }
}

fn quiet_block() -> Block {
    let evidence = "a URL that was good before got the same small page".into();
    Block { kind: BlockKind::Denied, vendor: None, evidence }
}
