//! Sends each attempt through a proxy that is well. One that fails is rested and then probed with a real job, and its
//! work goes to the others at no cost. This is for health alone: a host's pauses hold for the whole list.
//!
//! Only a proxy that cannot be reached, or wants another password, has surely failed. A refused tunnel, a silence or a
//! 502 may as well be the host's doing, so the job asks another proxy, and the first is blamed only if that gets through.

use super::{JobId, Output, Queue, entry::State, lines::Line, slab::Keyed};
use crate::model::{Error, Fault, Observation, Reason, Timer, hash};

/// A proxy's first rest, which doubles up to the longest. A probe costs no host anything, so they are short.
const REST_MS: [u64; 2] = [1000, 60_000];
/// A proxy that has been well is rested after this many failures in a row that may have been the host's.
const MOST_DOUBTS: u32 = 3;
/// The most proxies that one attempt is made through, so that a dead host is not asked by every one of a long list.
const MOST_OPINIONS: usize = 4;
/// If none has ever worked, the list is taken to be wrong once each has failed this often, and nothing is waited for.
const FAILURES_OF_A_WRONG_LIST: u32 = 3;

#[derive(Clone, Copy, Debug, Default)]
struct Proxy {
    out: u32,
    /// The number of its latest attempt, and of the last to have left before its latest rest began.
    turn: u64,
    stale_to: u64,
    /// The number of the latest to have got through.
    served: u64,
    /// When its rest ends, on the timers' clock. It stays set until a probe has got through.
    rests_until: Option<u64>,
    rests: u32,
    doubts: u32,
    /// It has got through since its last rest.
    is_proven: bool,
}

/// One list of proxies.
#[derive(Debug, Default)]
pub(super) struct Pool {
    proxies: Vec<Proxy>,
    /// Each identity's proxy.
    kept: Keyed<u32>,
    turns: u64,
    has_worked: bool,
    /// When the last that was well began to rest.
    down_since: u64,
}

/// A job's dealings with the proxies.
#[derive(Clone, Debug, Default)]
pub(super) struct Route {
    /// That of its latest attempt, and the attempt's number.
    proxy: u32,
    turn: u64,
    /// The proxy was reached, and asked for a tunnel.
    is_tunnelling: bool,
    /// Those that have failed it in a way that may have been the host's.
    suspects: Vec<u32>,
}

impl Pool {
    fn healthy(&self) -> u32 {
        self.proxies.iter().filter(|proxy| proxy.is_well()).count() as u32
    }

    /// The proxy for an attempt. `own` is the one that it would rather keep.
    fn choose(&self, own: Option<u32>, suspects: &[u32], may_probe: bool, time: u64) -> Option<u32> {
        let all = || (0..).zip(&self.proxies);
        let is_well = |&(at, proxy): &(u32, &Proxy)| proxy.is_well() && !suspects.contains(&at);
        let due = all().find(|(_, proxy)| proxy.out == 0 && proxy.rests_until.is_some_and(|at| at <= time));
        // The fewest attempts out, so that a proxy that hangs does not gather all of a host's slots. One that fails at
        // once has the fewest of all, so a second opinion is asked of the last to have got through.
        let order = |(_, proxy): &(u32, &Proxy)| {
            (if suspects.is_empty() { 0 } else { u64::MAX - proxy.served }, proxy.out, proxy.turn)
        };
        let kept = all().filter(is_well).find(|&(at, _)| Some(at) == own);
        let best = kept.or(due.filter(|_| may_probe)).or_else(|| all().filter(is_well).min_by_key(order));
        best.or_else(|| all().find(|(_, proxy)| proxy.is_well())).or(due).map(|(at, _)| at)
    }
}

impl Queue {
    /// Says that an attempt's proxy was reached and asked for a tunnel, and has not answered 407. If the attempt then
    /// fails as [`ProxyFailed`](Fault::ProxyFailed), the host may be why.
    pub fn handle_tunnel(&mut self, id: JobId) -> Result<(), Error> {
        let index = self.find(id, |state| state == State::Out)?;
        if let Some(route) = &mut self.entries[index].edit().route {
            route.is_tunnelling = true;
        }
        Ok(())
    }

    /// The number of the job's list, if it has one.
    fn pool_of(&mut self, index: u32) -> Option<u32> {
        let options = &self.callers.get(self.entries[index].caller)?.options;
        let new = || Pool { proxies: vec![Proxy::default(); options.proxies as usize], ..Pool::default() };
        (options.proxies > 0).then(|| self.pools.find_or_insert(hash::mix(0, options.proxy_list.into()), new))
    }

    fn proxy_for(&self, index: u32, pool: u32) -> Option<u32> {
        let (entry, pool) = (&self.entries[index], &self.pools.items[pool]);
        let route = entry.extra().route.as_deref();
        let suspects = route.map_or(&[][..], |route| &route.suspects);
        // A link that a redirect has given may be good for one address only.
        let of_chain = route.filter(|_| entry.job.hops() > 0).map(|route| route.proxy);
        let own = entry.job.identity().and_then(|name| pool.kept.get(hash::text(name))).copied().or(of_chain);
        pool.choose(own, suspects, entry.is_repeatable() && suspects.is_empty(), self.timers.now())
    }

    /// Whether every proxy has been down for longer than the job will wait.
    fn is_out_of_proxies(&self, index: u32, pool: u32) -> bool {
        let (job, pool, time) = (&self.entries[index].job, &self.pools.items[pool], self.timers.now());
        let is_wrong = !pool.has_worked && pool.proxies.iter().all(|each| each.rests >= FAILURES_OF_A_WRONG_LIST);
        let since = self.timers.outside(pool.down_since).max(job.details().patient_from.unwrap_or(0));
        let is_late = self.timers.outside(time) >= since.saturating_add(self.engine.policy_for(job).patience_ms);
        pool.healthy() == 0 && (is_wrong || is_late)
    }

    /// Whether there is a proxy for the head of a line. If not, the job has failed or the line sleeps.
    pub(super) fn clear_with_proxies(&mut self, line: u32, index: u32, now: u64) -> bool {
        let Some(pool) = self.pool_of(index).filter(|&pool| self.proxy_for(index, pool).is_none()) else { return true };
        if self.is_out_of_proxies(index, pool) {
            self.detach(index, now);
            self.dead_letter(index, Reason::ProxyFailed, None);
        } else {
            let time = self.timers.now();
            let ends = self.pools.items[pool].proxies.iter().filter_map(|proxy| proxy.rests_until);
            let wait_ms = ends.filter(|&at| at > time).min().map_or(REST_MS[0], |at| at - time);
            self.rest(line, Reason::ProxyFailed, Some(wait_ms), now);
        }
        false
    }

    /// Gives an attempt that leaves its proxy.
    pub(super) fn take_proxy(&mut self, index: u32) -> Option<u32> {
        let pool = self.pool_of(index)?;
        let at = self.proxy_for(index, pool)?;
        let (entry, pool) = (&mut self.entries[index], &mut self.pools.items[pool]);
        if let Some(name) = entry.job.identity() {
            let kept = pool.kept.find_or_insert(hash::text(name), || at);
            if pool.proxies[pool.kept.items[kept] as usize].rests_until.is_some() {
                pool.kept.items[kept] = at;
            }
        }
        pool.turns += 1;
        let proxy = &mut pool.proxies[at as usize];
        (proxy.out, proxy.turn) = (proxy.out + 1, pool.turns);
        let route = entry.edit().route.get_or_insert_default();
        (route.proxy, route.turn, route.is_tunnelling) = (at, pool.turns, false);
        Some(at)
    }

    /// An attempt has ended. Returns its list's number and the job's route, which is taken from it.
    pub(super) fn give_back_proxy(&mut self, index: u32) -> Option<(u32, Route)> {
        let pool = self.pool_of(index)?;
        let route = self.entries[index].edit().route.as_deref_mut()?;
        let proxy = &mut self.pools.items[pool].proxies[route.proxy as usize];
        proxy.out = proxy.out.saturating_sub(1);
        Some((pool, Route { suspects: std::mem::take(&mut route.suspects), ..*route }))
    }

    /// Learns what an attempt shows of its proxy, and excuses a failure that is the proxy's or may be.
    pub(super) fn weigh_proxy(&mut self, index: u32, seen: &mut Observation) {
        let Some((id, mut route)) = self.give_back_proxy(index) else { return };
        let (entry, pool) = (&self.entries[index], &self.pools.items[id]);
        let proxy = pool.proxies[route.proxy as usize];
        let is_harmless = entry.is_repeatable() || (seen.had_no_effect() && !entry.job.details().once);
        let is_current = route.turn > proxy.stale_to;
        // Within a tunnel, a status is the host's. Many hosts say 503 for "too fast", and Squid says it for any fault.
        let is_in_clear = entry.job.url().starts_with("http:") && seen.server_wait().is_none() && seen.block.is_none();
        // A proxy that works answers for a host that hangs up. One that has been seen to work may have its own ways.
        let hangs_up = is_in_clear && !pool.has_worked && seen.fault == Some(Fault::ConnectionLost);
        let is_sure =
            hangs_up || seen.status == Some(407) || (seen.fault == Some(Fault::ProxyFailed) && !route.is_tunnelling);
        // A 503 is the host's, unless this proxy has brought nothing else while another is served.
        let is_503 = is_in_clear && seen.status == Some(503);
        let is_served = |each: &Proxy| each.is_proven && each.doubts == 0;
        let stands_out = !proxy.is_proven || (proxy.doubts >= MOST_DOUBTS && pool.proxies.iter().any(is_served));
        let is_doubtful = match seen.fault {
            Some(Fault::Timeout) => seen.timeout != Some(Timer::Total),
            Some(fault) => matches!(
                fault,
                Fault::ProxyFailed | Fault::ConnectionLost | Fault::BodyCut | Fault::TlsFailed | Fault::NetworkError
            ),
            None => (is_in_clear && matches!(seen.status, Some(502 | 504))) || (is_503 && stands_out),
        };

        let mut is_excused = false;
        if is_sure {
            if is_current {
                self.rest_proxy(index, id, route.proxy);
            }
            // With no patience left, a job whose probe has failed ends here, and does not go on to the next that is due.
            if self.is_out_of_proxies(index, id) {
                self.pools.items[id].proxies.iter_mut().for_each(|each| each.put_off(self.timers.now()));
            }
            is_excused = is_harmless;
        } else if is_doubtful {
            // Several may have died together. A status may be from a host that is overloaded, which is spared.
            let wants_another = route.suspects.is_empty() || !proxy.is_proven || seen.status.is_none();
            route.suspects.push(route.proxy);
            let has_other = (0..).zip(&pool.proxies).any(|(at, each)| each.is_well() && !route.suspects.contains(&at));
            is_excused = is_harmless && wants_another && has_other && route.suspects.len() < MOST_OPINIONS;
            if is_current && !proxy.is_well() {
                self.rest_proxy(index, id, route.proxy);
            }
        } else if is_503 {
            self.pools.items[id].proxies[route.proxy as usize].doubts += 1;
        } else if seen.status.is_some() {
            self.praise_proxy(index, id, &route, is_current);
        }
        if is_excused && let Some(own) = &mut self.entries[index].edit().route {
            own.suspects = route.suspects;
            seen.excused = seen.excused.or(Some(Reason::ProxyFailed));
        }
    }

    /// A proxy has got through, so those that did not are to blame.
    fn praise_proxy(&mut self, index: u32, id: u32, route: &Route, is_current: bool) {
        let pool = &mut self.pools.items[id];
        pool.has_worked = true;
        let proxy = &mut pool.proxies[route.proxy as usize];
        if is_current {
            (proxy.rests, proxy.doubts, proxy.is_proven) = (0, 0, true);
            proxy.served = proxy.served.max(route.turn);
            if proxy.rests_until.take().is_some() {
                self.tell_of_proxy(index, id, route.proxy, None);
            }
        }
        for &at in route.suspects.iter().filter(|&&at| at != route.proxy) {
            let suspect = &mut self.pools.items[id].proxies[at as usize];
            suspect.doubts += 1;
            if suspect.is_well() && (!suspect.is_proven || suspect.doubts >= MOST_DOUBTS) {
                self.rest_proxy(index, id, at);
            }
        }
    }

    fn rest_proxy(&mut self, index: u32, id: u32, at: u32) {
        let (pool, time) = (&mut self.pools.items[id], self.timers.now());
        let proxy = &mut pool.proxies[at as usize];
        let rest_ms = (REST_MS[0] << proxy.rests.min(16)).min(REST_MS[1]);
        if proxy.rests_until.replace(time + rest_ms).is_none() {
            pool.down_since = time;
        }
        (proxy.rests, proxy.doubts, proxy.is_proven, proxy.stale_to) = (proxy.rests + 1, 0, false, pool.turns);
        self.tell_of_proxy(index, id, at, Some(rest_ms));
    }

    fn tell_of_proxy(&mut self, index: u32, id: u32, proxy: u32, rest_ms: Option<u64>) {
        let healthy = self.pools.items[id].healthy();
        self.for_callers.push_back((self.entries[index].caller, Output::Proxy { proxy, rest_ms, healthy }));
        self.lines.wake_all(|line: &Line| line.reason == Reason::ProxyFailed, &mut self.callers, &mut self.timers);
    }
}

impl Proxy {
    fn is_well(&self) -> bool {
        self.rests_until.is_none()
    }

    fn put_off(&mut self, time: u64) {
        self.rests_until = self.rests_until.map(|at| at.max(time + REST_MS[0]));
    }
}
