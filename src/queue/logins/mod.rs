//! A login that has run out is neither a ban nor any one job's fault. Its jobs wait while the pump signs in again,
//! once for them all, and then go on at no cost.
//!
//! This file has a login's stages. `refusals` tells a login that has run out from a URL that is always refused.

mod refusals;

use super::{
    CallerId, OWN, Output, Queue,
    entry::{Pass, State},
    lines::Awaits,
    slab::Keyed,
    timers::Alarm,
};
use crate::model::{Decision, Reason, hash};

/// Enough for a few requests or a browser's start, unless `timeouts.total_ms` is less.
const LOGIN_MS: u64 = 60_000;
/// A login may outlast that this many times over, while its own requests wait for their host.
const MOST_EXTENSIONS: u32 = 15;
/// Sign-ins in a row that may fail or be of no help. Sites lock an account after three to five.
const MOST_FRUITLESS: u32 = 2;
/// The rest between those in a crawl, which outlasts a hiccup.
const REST_MS: u64 = 2000;
/// After those, the time until one more may be tried.
const COOL_MS: u64 = 30_000;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    /// Jobs go, unless so many have been refused that those still out must first be heard.
    Valid,
    /// Jobs wait until it is time to ask the pump.
    Resting,
    /// Jobs wait for the pump, whose time has been extended this often.
    Renewing(u32),
    /// Nobody can renew it now. A crawl's jobs become dead letters, but for probes at doubling gaps.
    Lost { skip: u32, gap: u32 },
}

/// One caller's login to one host, under one identity. Times are on the timers' clock.
#[derive(Debug)]
struct Login {
    #[cfg_attr(not(feature = "wasm"), expect(dead_code, reason = "only the npm package closes a caller"))]
    key: u64,
    caller: CallerId,
    host: String,
    host_hash: u64,
    identity: Option<String>,
    /// The URL that was refused last.
    url: String,
    /// Its place in the caller's `logins`.
    pattern: Option<u32>,
    stage: Stage,
    alarm: Option<u64>,
    /// Jobs that were refused, each with what becomes of it if that proves to be its URL's own doing.
    parked: Vec<Parked>,
    /// Refusals since a page was last served.
    run: u32,
    /// The answer to a request up to this number says nothing of the present stage.
    stale_to: u64,
    /// Sign-ins since one was seen to help.
    fruitless: u32,
    cool_at: u64,
    /// No job went again after the last sign-in, so any page shows that it helped.
    has_no_witness: bool,
    has_had_second_pass: bool,
    /// A page was served while it was taken for lost, so the host has pages that need none.
    has_open_pages: bool,
}

#[derive(Debug)]
struct Parked {
    index: u32,
    /// The number of the last request that had left when it was refused.
    after: u64,
    /// A login had run out for it before.
    is_repeat: bool,
    /// The engine's decision, where nobody can sign in.
    ruling: Option<Decision>,
}

#[derive(Debug, Default)]
pub(super) struct Logins {
    /// Only those that have been refused.
    all: Keyed<Login>,
    /// Those that are valid, and have refusals that are still to be explained.
    doubted: Vec<u32>,
    /// Numbers the requests, in the order in which they leave.
    requests: u64,
}

fn key_of(caller: CallerId, host_hash: u64, identity: Option<&str>) -> u64 {
    hash::mix(hash::mix(host_hash, identity.map_or(0, hash::text)), caller.into())
}

impl Queue {
    /// Answers a [`Login`](Output::Login): whether the pump has signed in. It may also be called unasked, at any time,
    /// when the user has signed in by other means.
    pub fn handle_login(&mut self, host: &str, identity: Option<&str>, is_renewed: bool, now: u64) {
        self.handle_login_for(OWN, host, identity, is_renewed, now);
    }

    pub(crate) fn handle_login_for(
        &mut self,
        caller: CallerId,
        host: &str,
        identity: Option<&str>,
        is_renewed: bool,
        now: u64,
    ) {
        self.timers.tick(now);
        let Some(id) = self.logins.all.find(key_of(caller, hash::text(host), identity)) else { return };
        let is_crawl = self.callers.get(caller).is_some_and(|caller| caller.options.is_crawl);
        let login = self.login(id);
        if is_renewed {
            login.has_no_witness = login.parked.is_empty();
            self.move_to(id, Stage::Valid, None);
            for Parked { index, .. } in std::mem::take(&mut self.login(id).parked) {
                self.go_signed_in(index);
            }
        } else if matches!(login.stage, Stage::Renewing(_)) {
            if is_crawl && login.pattern.is_some() && login.fruitless < MOST_FRUITLESS {
                self.move_to(id, Stage::Resting, Some(REST_MS));
            } else {
                self.lose_login(id, false);
            }
        }
    }

    fn login(&mut self, id: u32) -> &mut Login {
        &mut self.logins.all.items[id]
    }

    /// Begins a stage, which ends after `alarm_ms` at the latest, and lets the login's line ask again.
    fn move_to(&mut self, id: u32, stage: Stage, alarm_ms: Option<u64>) {
        self.set_login_alarm(id, alarm_ms);
        self.logins.doubted.retain(|&each| each != id);
        let requests = self.logins.requests;
        let login = self.login(id);
        (login.stage, login.run, login.stale_to) = (stage, 0, requests);
        self.wake_login(id);
    }

    fn set_login_alarm(&mut self, id: u32, after_ms: Option<u64>) {
        let login = &mut self.logins.all.items[id];
        self.timers.cancel(login.alarm.take(), Alarm::Login(id));
        login.alarm = after_ms.map(|ms| self.timers.set(ms, Alarm::Login(id)));
    }

    fn wake_login(&mut self, id: u32) {
        let host_hash = self.login(id).host_hash;
        let waits = |line: &super::lines::Line| line.host_hash == host_hash && line.awaits == Awaits::Login;
        self.lines.wake_all(waits, &mut self.callers, &mut self.timers);
    }

    fn may_renew(&self, id: u32) -> bool {
        let login = &self.logins.all.items[id];
        match login.pattern {
            Some(_) => login.fruitless < MOST_FRUITLESS || self.timers.now() >= login.cool_at,
            None => self.callers.get(login.caller).is_some_and(|caller| caller.options.awaits_logins),
        }
    }

    /// The login has run out. The pump is asked to renew it, if it can and has not been asked too often.
    fn renew_login(&mut self, id: u32) {
        if !self.may_renew(id) {
            return self.lose_login(id, false);
        }
        let (limit_ms, time) = (self.login_limit_ms(id), self.timers.now());
        let login = self.login(id);
        (login.fruitless, login.cool_at) = (login.fruitless.saturating_add(1), time + COOL_MS);
        let (host, identity, url) = (login.host.clone(), login.identity.clone(), login.url.clone());
        let (caller, pattern) = (login.caller, login.pattern);
        self.for_callers.push_back((caller, Output::Login { host, identity, url, pattern }));
        self.move_to(id, Stage::Renewing(0), limit_ms);
    }

    /// A person may take any time.
    fn login_limit_ms(&self, id: u32) -> Option<u64> {
        let (login, rules) = (&self.logins.all.items[id], &self.engine.rules);
        login.pattern.map(|_| LOGIN_MS.min(rules.get(rules.find(&login.host)).timeouts.total_ms))
    }

    fn lose_login(&mut self, id: u32, is_overdue: bool) {
        let time = self.timers.now();
        let login = self.login(id);
        if is_overdue {
            (login.fruitless, login.cool_at) = (login.fruitless.max(MOST_FRUITLESS), time + COOL_MS);
        }
        // On a host with open pages it is lost anew at each run of closed ones, which is no news.
        if !login.has_open_pages || login.stage != Stage::Valid {
            let (caller, host, identity) = (login.caller, login.host.clone(), login.identity.clone());
            self.for_callers.push_back((caller, Output::LoginLost { host, identity, is_overdue }));
        }
        self.move_to(id, Stage::Lost { skip: 0, gap: 0 }, None);
        for Parked { index, .. } in std::mem::take(&mut self.login(id).parked) {
            self.fail_signed_out(index);
        }
    }

    pub(super) fn ring_login(&mut self, id: u32) {
        let is_held_up = self.callers.0.iter().any(|each| each.options.signs_in && each.unfinished > each.busy);
        let login = self.login(id);
        login.alarm = None;
        match login.stage {
            Stage::Valid => self.settle_doubt(id),
            Stage::Resting => self.renew_login(id),
            Stage::Renewing(times) if is_held_up && times < MOST_EXTENSIONS => {
                login.stage = Stage::Renewing(times + 1);
                self.set_login_alarm(id, self.login_limit_ms(id));
            }
            Stage::Renewing(_) => self.lose_login(id, true),
            Stage::Lost { .. } => {}
        }
    }

    /// The page that a refused job was sent to may lead to the sign-in page whenever it is asked for.
    fn go_signed_in(&mut self, index: u32) {
        let entry = &mut self.entries[index];
        if let Some(first) = entry.job.at_first_url().filter(|_| entry.is_repeatable()) {
            entry.job = first;
        }
        entry.job.edit().rank = -1;
        entry.edit().was_signed_out = true;
        self.go_again(index, 0, Reason::LoginRequired);
    }

    fn fail_signed_out(&mut self, index: u32) {
        self.entries[index].edit().was_signed_out = true;
        self.fail_harmlessly(index, Reason::LoginRequired, None);
    }

    /// Whether its login lets the head of a line be admitted. If not, the job has failed or the line sleeps.
    pub(super) fn clear_with_login(&mut self, line: u32, index: u32, now: u64) -> bool {
        let entry = &self.entries[index];
        let Some(id) = self.login_of(entry, entry.job.host_hash) else { return true };
        let (is_second, is_last) = (entry.extra().pass == Pass::Second, self.lines[line].len() == 1);
        let is_crawl = self.callers[entry.caller].options.is_crawl;
        let is_probing = self.lines.in_flight(entry.job.host_hash) > 0;
        let login = &mut self.logins.all.items[id];
        if is_second && !std::mem::replace(&mut login.has_had_second_pass, true) {
            login.cool_at = 0;
            if let Stage::Lost { skip, gap } = &mut login.stage {
                (*skip, *gap) = (0, 0);
            }
        }
        let awaits = match &mut login.stage {
            Stage::Valid if login.run < refusals::WALL => return true,
            Stage::Valid | Stage::Resting | Stage::Renewing(_) => Awaits::Login,
            // Somebody waits for a call, and a page that may be open is not passed over twice.
            Stage::Lost { .. } if !is_crawl || (is_second && login.has_open_pages) => return true,
            Stage::Lost { .. } if is_probing => Awaits::Report,
            Stage::Lost { skip, .. } if *skip == 0 || is_last => return true,
            Stage::Lost { skip, .. } => {
                *skip -= 1;
                self.detach(index, now);
                self.dead_letter(index, Reason::LoginRequired, None);
                return false;
            }
        };
        self.lines.sleep(line, awaits, Reason::LoginRequired, &mut self.callers);
        false
    }

    /// Takes a job out of those that its login has parked.
    pub(super) fn unpark(&mut self, index: u32) {
        debug_assert_eq!(self.entries[index].state, State::Parked);
        let id = self.entries[index].extra().parked_by;
        self.login(id).parked.retain(|parked| parked.index != index);
    }

    /// The hosts and identities on which a caller's jobs wait for a person to sign in.
    #[cfg(feature = "wasm")]
    pub(super) fn awaited_logins(&self, caller: CallerId) -> impl Iterator<Item = (u64, Option<&str>)> {
        let own = self.logins.all.items.iter().map(|(_, login)| login).filter(move |login| login.caller == caller);
        own.filter(|login| login.pattern.is_none() && matches!(login.stage, Stage::Renewing(_)))
            .map(|login| (login.host_hash, login.identity.as_deref()))
    }

    /// Forgets the logins of a caller that has no jobs left.
    #[cfg(feature = "wasm")]
    pub(super) fn forget_logins(&mut self, caller: CallerId) {
        let own = self.logins.all.items.iter().filter(|(_, login)| login.caller == caller);
        for (id, key) in own.map(|(id, login)| (id, login.key)).collect::<Vec<_>>() {
            self.set_login_alarm(id, None);
            self.logins.doubted.retain(|&each| each != id);
            self.logins.all.remove(key);
        }
    }
}
