//! A 401, or a redirect to a sign-in page, means that the login has run out, or that this URL is not for us.
//!
//! Where a sign-in has helped before, the first refusal asks for another. Otherwise the job is parked until more is
//! known: a page that is served to a later request shows that the refusal was its URL's own, and a wall of refusals
//! that it was the login's.

use super::{Login, Parked, Stage, key_of};
use crate::{
    model::{Action, BlockKind, Decision, Job, Observation, Reason},
    observe::verdict::Verdict,
    policy::Rules,
    queue::{
        Queue,
        entry::{Entry, State},
    },
};

/// Refusals in a row that make a wall: as many as the engine takes for a block.
pub(super) const WALL: u32 = 5;
/// So do this many, if nothing is left to send.
const LAST_WALL: u32 = 2;
/// The longest that a refusal waits to be explained. Nearly every answer that is out comes within it.
const DOUBT_MS: u64 = 10_000;

/// An attempt that was refused for want of a login.
#[derive(Clone, Copy)]
pub(in crate::queue) struct Refusal {
    login: u32,
    /// The request can go again. A POST that is sent to a sign-in page may have had its effect first.
    is_harmless: bool,
}

impl Queue {
    /// Numbers an attempt that leaves. A hop has its chain's number, since it follows from the login of that time.
    pub(in crate::queue) fn number_request(&mut self, index: u32) {
        self.logins.requests += 1;
        let entry = &mut self.entries[index];
        if entry.job.hops() == 0 || entry.extra().request == 0 {
            entry.edit().request = self.logins.requests;
        }
    }

    pub(super) fn login_of(&self, entry: &Entry, host_hash: u64) -> Option<u32> {
        let all = Some(&self.logins.all).filter(|all| all.len() > 0 && !entry.is_errand())?;
        all.find(key_of(entry.caller, host_hash, entry.job.identity()))
    }

    /// If the attempt was refused for want of a login, marks it so that the engine does not take it for a block.
    pub(in crate::queue) fn weigh_login(&mut self, index: u32, seen: &mut Observation) -> Option<Refusal> {
        let entry = &self.entries[index];
        let options = &self.callers[entry.caller].options;
        if options.signs_in {
            // Its pages are no sample of the host's, and their URLs may hold secrets that a canary would keep.
            seen.block.take_if(|block| block.kind == BlockKind::Login);
            (seen.bytes, seen.likeness) = (None, None);
            return None;
        }
        let verdict = Verdict::of(seen, self.engine.policy_for(&entry.job));
        let is_sent_away = verdict == Verdict::Denied(Reason::LoginRequired);
        let is_401 = seen.status == Some(401) && matches!(verdict, Verdict::Final(_));
        if !(is_sent_away || is_401) || seen.excused.is_some() || entry.is_errand() {
            return None;
        }
        // A site may send its visitors to another host to sign in.
        let first = Job::new(entry.job.first_url()).ok().filter(|_| is_sent_away);
        let listed = |job: &Job| Some((job.clone(), Rules::find_among(&options.logins, job.host())?));
        let (owner, pattern) = match first.as_ref().and_then(listed).or_else(|| listed(&entry.job)) {
            Some((job, pattern)) => (job, Some(pattern)),
            None if options.is_crawl => (first.unwrap_or_else(|| entry.job.clone()), None),
            None => return None,
        };
        let (caller, identity) = (entry.caller, entry.job.identity());
        let key = key_of(caller, owner.host_hash, identity);
        let id = self.logins.all.find_or_insert(key, || Login {
            key,
            caller,
            host: owner.host().to_owned(),
            host_hash: owner.host_hash,
            identity: identity.map(str::to_owned),
            url: String::new(),
            pattern,
            stage: Stage::Valid,
            alarm: None,
            parked: Vec::new(),
            run: 0,
            stale_to: 0,
            fruitless: 0,
            cool_at: 0,
            has_no_witness: false,
            has_had_second_pass: false,
            has_open_pages: false,
        });
        let is_harmless = entry.is_repeatable() || (is_401 && !entry.job.details().once);
        let login = &mut self.logins.all.items[id];
        owner.url().clone_into(&mut login.url);
        let is_lone = pattern.is_none() && login.run == 0 && login.stage == Stage::Valid;
        seen.excused = (is_harmless && pattern.is_some()).then_some(Reason::LoginRequired);
        seen.signed_out = is_sent_away && !is_lone;
        Some(Refusal { login: id, is_harmless })
    }

    /// Decides what becomes of a job that was refused, in the engine's place. It costs no attempt.
    pub(in crate::queue) fn hear_refusal(&mut self, index: u32, refusal: Refusal, decision: &Decision) {
        let Refusal { login: id, is_harmless } = refusal;
        let (entry, login) = (&mut self.entries[index], &mut self.logins.all.items[id]);
        let is_stale = std::mem::take(&mut entry.edit().request) <= login.stale_to;
        let (is_repeat, is_crawl) = (entry.extra().was_signed_out, self.callers[entry.caller].options.is_crawl);
        let (stage, can_sign_in) = (login.stage, login.pattern.is_some());
        let is_trusted = can_sign_in && !is_repeat && (login.fruitless == 0 || (!is_crawl && self.may_renew(id)));
        let renews = match stage {
            Stage::Valid => is_trusted && !is_stale,
            Stage::Lost { .. } => !is_stale && self.may_renew(id),
            Stage::Resting | Stage::Renewing(_) => false,
        };

        if !is_harmless {
            self.entries[index].job = decision.job.clone();
            self.act(index, decision, 0);
        } else if stage == Stage::Valid && is_stale {
            self.go_signed_in(index);
        } else if matches!(stage, Stage::Lost { .. }) && !renews {
            self.fail_refused(index, decision);
        } else {
            let (after, ruling) = (self.logins.requests, (!can_sign_in).then(|| decision.clone()));
            self.login(id).parked.push(Parked { index, after, is_repeat, ruling });
            self.entries[index].edit().parked_by = id;
            self.clear_effect(index);
            self.set_state(index, State::Parked);
        }

        let login = self.login(id);
        match &mut login.stage {
            _ if renews => self.renew_login(id),
            _ if is_stale => {}
            Stage::Lost { skip, gap } => {
                *gap = gap.saturating_mul(2).max(1);
                *skip = *gap;
            }
            Stage::Valid => {
                login.run += 1;
                if !self.logins.doubted.contains(&id) {
                    self.logins.doubted.push(id);
                    self.set_login_alarm(id, Some(DOUBT_MS));
                }
            }
            Stage::Resting | Stage::Renewing(_) => {}
        }
    }

    fn fail_refused(&mut self, index: u32, decision: &Decision) {
        self.entries[index].job = decision.job.clone();
        self.fail_signed_out(index);
    }

    /// Takes in an attempt that was not refused. A page shows that the login was good when its request left.
    pub(in crate::queue) fn hear_served(&mut self, index: u32, decision: &Decision) {
        let entry = &self.entries[index];
        if self.logins.all.len() == 0 || decision.action != Action::Accept {
            return;
        }
        let first = Job::new(entry.job.first_url()).ok().and_then(|first| self.login_of(entry, first.host_hash));
        let Some(id) = first.or_else(|| self.login_of(entry, entry.job.host_hash)) else { return };
        let (request, was_refused) = (entry.extra().request, entry.extra().was_signed_out);
        let login = self.login(id);
        match login.stage {
            _ if request <= login.stale_to => {}
            Stage::Resting | Stage::Renewing(_) => {}
            Stage::Lost { .. } => {
                login.has_open_pages = true;
                self.move_to(id, Stage::Valid, None);
            }
            Stage::Valid => {
                // An open page would be served to a login that is no good.
                if was_refused || login.has_no_witness {
                    login.fruitless = 0;
                }
                if std::mem::take(&mut login.run) >= WALL {
                    self.wake_login(id);
                }
                self.refuse_own(id, request);
            }
        }
    }

    /// Fails the parked jobs that were refused before the request with this number left.
    fn refuse_own(&mut self, id: u32, request: u64) {
        let own: Vec<Parked> = self.login(id).parked.extract_if(.., |parked| parked.after < request).collect();
        for Parked { index, is_repeat, ruling, .. } in own {
            match ruling.filter(|_| !is_repeat) {
                Some(decision) => {
                    self.entries[index].job = decision.job.clone();
                    self.act(index, &decision, 0);
                }
                None => self.fail_signed_out(index),
            }
        }
        if self.login(id).parked.is_empty() {
            self.logins.doubted.retain(|&each| each != id);
            self.set_login_alarm(id, None);
        }
    }

    /// Settles a doubt that no further answer can. Returns whether there was one.
    pub(in crate::queue) fn review_logins(&mut self) -> bool {
        let is_stranded = |&id: &u32| {
            let login = &self.logins.all.items[id];
            let has_line = || login.parked.iter().any(|parked| self.lines.has_line_of(&self.entries[parked.index]));
            // A page that is being handled may yet add links.
            let is_idle = || self.callers.get(login.caller).is_none_or(|own| !own.options.is_crawl || own.busy == 0);
            self.lines.in_flight(login.host_hash) == 0 && (login.run >= WALL || (!has_line() && is_idle()))
        };
        let Some(id) = self.logins.doubted.iter().copied().find(is_stranded) else { return false };
        self.settle_doubt(id);
        true
    }

    pub(super) fn settle_doubt(&mut self, id: u32) {
        let login = self.login(id);
        let is_untried = login.fruitless == 0 || login.parked.iter().any(|parked| !parked.is_repeat);
        let has_run_out = match login.pattern {
            Some(_) => login.run >= WALL || (is_untried && !login.parked.is_empty()),
            None => login.run >= LAST_WALL,
        };
        if has_run_out { self.renew_login(id) } else { self.refuse_own(id, u64::MAX) }
    }
}
