//! A few workers, step by step: what each may do when another dies, or the store forgets or is out of reach.

use super::{super::Clearance, store::Store};
use crate::{
    engine::Engine,
    host::lease::{Fleet, LEASE_MS, RENEW_MS},
    model::{Admission, Job, Permit, Response},
    policy::Policy,
};

const HOST: &str = "a.example";

struct Rig {
    workers: Vec<Engine>,
    store: Store,
    now: u64,
    identity: Option<&'static str>,
}

impl Rig {
    fn new(change: impl FnOnce(&mut Policy)) -> Self {
        let mut policy = Policy::default();
        policy.pace.learn = false;
        change(&mut policy);
        let mut workers: Vec<_> = (0..3).map(|seed| Engine::new(policy.clone()).unwrap().with_seed(seed)).collect();
        workers.iter_mut().for_each(|worker| worker.join(Some(4)));
        Self { workers, store: Store::default(), now: 1_700_000_000_000, identity: None }
    }

    fn job(&self) -> Job {
        let job = Job::new(format!("https://{HOST}/{}", self.now)).unwrap();
        self.identity.map_or(job.clone(), |identity| job.with_identity(identity))
    }

    fn clear(&mut self, worker: usize) -> Clearance {
        let job = self.job();
        self.workers[worker].clear(&job, self.now as f64)
    }

    /// Returns whether the record was found lost.
    fn exchange(&mut self, worker: usize) -> bool {
        let (engine, now) = (&mut self.workers[worker], self.now as f64);
        let answer = self.store.exchange(worker, engine.offer(HOST, now).unwrap(), now);
        engine.hear(HOST, answer, now)
    }

    fn is_due(&self, worker: usize) -> bool {
        self.workers[worker].exchange_due(HOST, self.now as f64).is_some_and(|at| at <= self.now as f64)
    }

    /// Makes the exchanges that are due.
    fn tend(&mut self, worker: usize) {
        for _ in 0..5 {
            if !self.is_due(worker) {
                return;
            }
            self.exchange(worker);
        }
        panic!("worker {worker} never comes to rest");
    }

    /// Sends now, if it may.
    fn try_send(&mut self, worker: usize) -> Option<Permit> {
        for _ in 0..5 {
            match self.clear(worker) {
                Clearance::Exchange => _ = self.exchange(worker),
                Clearance::Wait(_) => return None,
                Clearance::Clear => {
                    let job = self.job();
                    let Admission::Send { permit, .. } = self.workers[worker].admit(&job, self.now) else {
                        return None;
                    };
                    return Some(permit);
                }
            }
        }
        None
    }

    /// Sends as soon as it may. Returns how long that took.
    fn send(&mut self, worker: usize) -> (u64, Permit) {
        let start = self.now;
        while self.now < start + 100_000 {
            if let Some(permit) = self.try_send(worker) {
                return (self.now - start, permit);
            }
            self.now += 5;
        }
        panic!("worker {worker} is never let send");
    }

    fn answer(&mut self, worker: usize, permit: Permit, response: Response) {
        _ = self.workers[worker].report(permit, response, self.now).unwrap();
        self.tend(worker);
    }

    fn pause(&mut self, worker: usize, seconds: &'static str) {
        let (_, permit) = self.send(worker);
        self.answer(worker, permit, Response::new(429).header("retry-after", seconds));
    }

    fn paused_ms(&self, worker: usize) -> u64 {
        self.workers[worker].host(HOST, self.identity, self.now).unwrap().wait_ms
    }

    fn miss(&mut self, worker: usize, is_cut_off: bool) {
        assert_eq!(self.clear(worker), Clearance::Exchange);
        self.workers[worker].offer(HOST, self.now as f64);
        self.workers[worker].miss(HOST, is_cut_off, self.now as f64);
    }
}

#[test]
fn a_pause_reaches_a_worker_whose_view_is_over_60_ms_old_and_is_watched_while_it_lasts() {
    let mut rig = Rig::new(|_| {});
    let (_, permit) = rig.send(1);
    rig.answer(1, permit, Response::new(200));
    rig.pause(0, "30");
    rig.now += 61;
    assert!(rig.try_send(1).is_none());
    let is_watched = |rig: &Rig| [0, 1].map(|worker| rig.workers[worker].needs_watching(HOST, rig.now as f64));
    assert_eq!(is_watched(&rig), [true; 2]);
    assert!((29_000..36_000).contains(&rig.send(1).0));
    assert_eq!(is_watched(&rig), [false; 2]);
}

#[test]
fn a_lost_pause_is_written_back_even_over_a_newcomers_news() {
    for has_newcomer in [false, true] {
        let mut rig = Rig::new(|_| {});
        rig.pause(0, "1000");
        assert!(!rig.exchange(0) && !rig.is_due(0));
        rig.store = Store::default();
        if has_newcomer {
            rig.pause(1, "1");
            rig.pause(1, "1");
        }
        assert_eq!(rig.exchange(0), !has_newcomer);
        rig.tend(0);
        rig.now += 20_000;
        assert!(rig.try_send(2).is_none(), "{has_newcomer}");
    }
}

#[test]
fn a_record_outlasts_its_pause_and_one_with_only_claims_goes_soon() {
    let mut rig = Rig::new(|_| {});
    let keep_ms = |rig: &mut Rig, worker: usize| rig.workers[worker].offer(HOST, rig.now as f64).unwrap().keep_ms;
    _ = rig.send(1);
    assert_eq!(keep_ms(&mut rig, 1), 60_000.0);
    rig.pause(0, "7200");
    assert!(keep_ms(&mut rig, 0) >= 7_200_000.0 + 3_600_000.0);
}

#[test]
fn a_live_worker_keeps_its_slot_and_a_dead_one_loses_it() {
    let mut rig = Rig::new(|policy| policy.pace.concurrency = 1);
    _ = rig.send(0);
    for _ in 0..200 {
        rig.now += 100;
        rig.tend(0);
        assert!(rig.try_send(1).is_none());
    }
    let (waited, _) = rig.send(1);
    assert!((LEASE_MS..LEASE_MS + RENEW_MS + 500.0).contains(&(waited as f64)), "{waited}");
}

#[test]
fn failures_count_together_and_a_dead_workers_probe_passes_on() {
    let mut rig = Rig::new(|_| {});
    for worker in [0, 1, 0, 1, 0] {
        let (waited, permit) = rig.send(worker);
        assert!(waited < 500, "it opened too soon");
        rig.answer(worker, permit, Response::new(500));
        rig.now += 100;
    }
    assert!(rig.send(2).0 > 0, "the breaker is open for a worker that met no failure");
    rig.tend(2);
    let (waited, _) = rig.send(1);
    assert!((1000.0..LEASE_MS + RENEW_MS + 500.0).contains(&(waited as f64)), "{waited}");
}

#[test]
fn a_worker_that_is_cut_off_takes_its_share_of_that_host_alone_and_tells_afterwards() {
    let mut rig = Rig::new(|policy| policy.pace.per_second = Some(10.0));
    rig.miss(0, true);
    let [(_, first), (gap, _)] = [rig.send(0), rig.send(0)];
    assert_eq!(gap, 400);
    rig.now += 1000;
    assert!(rig.try_send(0).is_none(), "two of eight slots are its share");
    let elsewhere = Job::new("https://b.example/").unwrap();
    assert_eq!(rig.workers[0].clear(&elsewhere, rig.now as f64), Clearance::Exchange);
    assert!(rig.is_due(0));
    rig.answer(0, first, Response::new(429).header("retry-after", "1000"));
    assert!(rig.try_send(1).is_none() && rig.paused_ms(1) > 900_000);
}

#[test]
fn a_record_that_cannot_be_read_is_left_alone_for_a_minute() {
    let mut rig = Rig::new(|_| {});
    rig.miss(0, false);
    rig.pause(0, "10");
    assert!(!rig.workers[0].needs_watching(HOST, rig.now as f64));
    rig.now += 59_999;
    assert_eq!((rig.clear(0), rig.store.exchanges), (Clearance::Clear, 0));
    rig.now += 1;
    assert_eq!(rig.clear(0), Clearance::Exchange);
}

#[test]
fn a_set_rate_spaces_all_identities_and_a_pause_stops_only_its_own() {
    let mut rig = Rig::new(|policy| policy.pace.per_second = Some(2.0));
    rig.identity = Some("one");
    rig.pause(0, "1000");
    rig.identity = Some("two");
    let (waited, _) = rig.send(1);
    // The paused identity may have booked one more turn.
    assert!((480..=1020).contains(&waited), "{waited}");
    rig.identity = Some("one");
    assert!(rig.try_send(1).is_none() && rig.paused_ms(1) > 900_000);
}

#[test]
fn the_stores_clock_is_never_taken_for_later_than_it_is_and_follows_a_step_back() {
    let mut fleet = Fleet::default();
    assert_eq!(fleet.set_clock(5050.0, 0.0, 100.0), 4949.0);
    assert_eq!(fleet.set_clock(5201.0, 200.0, 202.0), 4998.0);
    assert_eq!(fleet.set_clock(5350.0, 300.0, 400.0), 4998.0);
    assert_eq!(fleet.set_clock(1501.0, 500.0, 502.0), 998.0);
}

#[test]
fn a_fleet_that_cannot_be_counted_is_taken_for_the_size_given_or_seen() {
    let size = |workers, counted| Fleet { workers, counted, ..Fleet::default() }.cautious_size();
    assert_eq!([size(None, 0), size(None, 1), size(None, 9), size(Some(1), 9)], [4, 2, 9, 1]);
    let mut rig = Rig::new(|_| {});
    (0..3).for_each(|worker| _ = rig.send(worker));
    assert_eq!(rig.workers[2].fleet.as_ref().unwrap().counted, 3);
}

#[test]
fn a_success_on_one_worker_ends_the_run_of_failures_for_all() {
    let mut rig = Rig::new(|_| {});
    for (worker, status) in [(0, 500), (0, 500), (0, 500), (0, 500), (1, 200), (0, 500), (0, 500), (1, 200)] {
        let (waited, permit) = rig.send(worker);
        assert!(waited < 500, "the breaker has opened");
        rig.answer(worker, permit, Response::new(status));
        rig.now += 100;
    }
}

#[test]
fn news_whose_exchange_failed_is_told_again() {
    let mut rig = Rig::new(|_| {});
    let (_, permit) = rig.send(0);
    _ = rig.workers[0].report(permit, Response::new(429).header("retry-after", "1000"), rig.now).unwrap();
    rig.workers[0].offer(HOST, rig.now as f64);
    rig.workers[0].miss(HOST, true, rig.now as f64);
    rig.tend(0);
    assert!(rig.try_send(1).is_none() && rig.paused_ms(1) > 900_000);
}

#[test]
fn a_worker_that_was_suspended_past_its_claim_does_not_use_the_slot_again() {
    let mut rig = Rig::new(|policy| policy.pace.concurrency = 1);
    let (_, permit) = rig.send(0);
    _ = rig.workers[0].report(permit, Response::new(200), rig.now).unwrap();
    rig.now += 5000;
    assert_eq!(rig.send(1).0, 0);
    assert!(rig.try_send(0).is_none());
}

#[test]
fn a_busy_worker_gives_way_to_one_that_waits_and_keeps_only_an_equal_share() {
    for (slots, within_ms, expected) in [(1, 2000, 1), (8, 500, 4)] {
        let mut rig = Rig::new(|policy| policy.pace.concurrency = slots);
        let (mut first, mut second) = (Vec::new(), Vec::new());
        for step in 0..(100 + within_ms / 10) {
            rig.now += 10;
            if let Some(permit) = first.pop() {
                _ = rig.workers[0].report(permit, Response::new(200), rig.now).unwrap();
            }
            first.extend(std::iter::from_fn(|| rig.try_send(0)));
            if step >= 100 {
                second.extend(std::iter::from_fn(|| rig.try_send(1)));
            }
            rig.tend(0);
            rig.tend(1);
            assert!(first.len() + second.len() <= slots as usize);
        }
        assert!(second.len() >= expected, "{} of {slots}", second.len());
    }
}
