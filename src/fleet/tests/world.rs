//! Workers, a store and a host in virtual time. Each worker's clock is minutes out, and each trip takes its own time.

use super::{
    super::{
        Clearance,
        exchange::{Answer, Offer},
    },
    store::Store,
};
use crate::{
    engine::Engine,
    model::{Action, Admission, Job, Permit, Response, hash},
    policy::Policy,
};

const HOST: &str = "a.example";
const START: u64 = 1_700_000_000_000;

#[derive(Clone, Debug)]
pub(super) struct Setup {
    pub(super) workers: usize,
    pub(super) pages: usize,
    pub(super) policy: Policy,
    pub(super) latency: u64,
    /// The longest way to or from the store.
    pub(super) trip: u64,
    /// The most jobs that a worker has in hand.
    pub(super) in_hand: usize,
    pub(super) seed: u64,
}

impl Default for Setup {
    fn default() -> Self {
        Self { workers: 4, pages: 800, policy: Policy::default(), latency: 20, trip: 3, in_hand: 64, seed: 1 }
    }
}

pub(super) type Reply = (u16, Vec<(&'static str, String)>);

#[derive(Debug, Default)]
pub(super) struct Run {
    pub(super) pages: usize,
    pub(super) ms: u64,
    /// The time and the status of each request.
    pub(super) requests: Vec<(u64, u16)>,
    pub(super) most_in_flight: usize,
    pub(super) exchanges: u32,
}

enum Trip {
    Out(Box<Offer>),
    Back(Answer),
}

struct Worker {
    engine: Engine,
    skew: u64,
    left: std::iter::StepBy<std::ops::Range<usize>>,
    queue: Vec<(u64, Job)>,
    flying: Vec<(u64, Permit, Reply)>,
    trip: Option<(u64, Trip)>,
    asleep_until: u64,
    idle_until: u64,
}

impl Worker {
    fn collect(&mut self, time: u64, run: &mut Run) {
        let now = time + self.skew;
        while let Some(index) = self.flying.iter().position(|(due, ..)| *due <= time) {
            let (_, permit, (status, headers)) = self.flying.swap_remove(index);
            let decision = self.engine.report(permit, Response::new(status).headers(headers), now).unwrap();
            match decision.action {
                Action::Accept => run.pages += 1,
                Action::Wait { wait_ms } => self.queue.push((time + wait_ms, decision.job)),
                Action::RetryNow => self.queue.push((time, decision.job)),
                _ => {}
            }
            self.asleep_until = 0;
        }
    }

    /// Sends what may go. Returns whether a job is waiting for an exchange.
    fn send(&mut self, time: u64, mut host: impl FnMut() -> (u64, Reply)) -> bool {
        let now = time + self.skew;
        while time >= self.asleep_until
            && let Some(index) = self.queue.iter().position(|(due, _)| *due <= time)
        {
            let job = &self.queue[index].1;
            match self.engine.clear(job, now as f64) {
                Clearance::Exchange => return true,
                Clearance::Wait(wait) => self.asleep_until = time + wait.ceil() as u64,
                Clearance::Clear => match self.engine.admit(job, now) {
                    Admission::Wait { wait_ms, .. } => self.asleep_until = time + wait_ms,
                    Admission::Send { permit, .. } => {
                        let (due, reply) = host();
                        self.flying.push((due, permit, reply));
                        self.queue.remove(index);
                    }
                    _ => _ = self.queue.remove(index),
                },
            }
        }
        false
    }
}

/// Deals the pages out, and runs until they have all ended. `host` answers a request at a time.
pub(super) fn run(setup: &Setup, mut host: impl FnMut(u64) -> Reply) -> Run {
    let chance = |a: u64, b: usize| hash::mix(hash::mix(setup.seed, a), b as u64);
    let worker = |index: usize| {
        let mut engine = Engine::new(setup.policy.clone()).unwrap().with_seed(chance(0, index) >> 11);
        engine.join(None);
        let (skew, left) = (START + chance(1, index) % 600_000, (index..setup.pages).step_by(setup.workers));
        Worker {
            engine,
            skew,
            left,
            queue: vec![],
            flying: vec![],
            trip: None,
            idle_until: 0,
            asleep_until: chance(2, index) % 30,
        }
    };
    let mut workers: Vec<Worker> = (0..setup.workers).map(worker).collect();
    let (mut store, mut run) = (Store::default(), Run::default());
    for time in 0..600_000 {
        for (index, worker) in workers.iter_mut().enumerate() {
            if time < worker.idle_until {
                continue;
            }
            let now = (time + worker.skew) as f64;
            let arrives = time + chance(time, index) % (setup.trip + 1);
            match worker.trip.take_if(|(due, _)| *due <= time) {
                Some((_, Trip::Out(offer))) => {
                    worker.trip = Some((arrives, Trip::Back(store.exchange(index, *offer, (START + time) as f64))));
                }
                Some((_, Trip::Back(answer))) => _ = worker.engine.hear(HOST, answer, now),
                None => {}
            }
            worker.collect(time, &mut run);
            let room = setup.in_hand - worker.queue.len() - worker.flying.len();
            let job = |page: usize| (time, Job::new(format!("https://{HOST}/{page}")).unwrap());
            worker.queue.extend(worker.left.by_ref().take(room).map(job));
            let is_asked = worker.send(time, || {
                let reply = host(time);
                run.requests.push((time, reply.0));
                (time + if reply.0 == 429 { 2 } else { setup.latency }, reply)
            });
            if worker.trip.is_none() && (is_asked || worker.engine.exchange_due(HOST, now).is_some_and(|at| at <= now))
            {
                worker.trip = worker.engine.offer(HOST, now).map(|offer| (arrives, Trip::Out(Box::new(offer))));
            }
            let due = worker.engine.exchange_due(HOST, now).map(|at| (at as u64).saturating_sub(worker.skew));
            let job = worker.queue.iter().map(|job| job.0.max(worker.asleep_until)).min();
            let trip = worker.trip.as_ref().map(|trip| trip.0);
            let times = worker.flying.iter().map(|each| each.0).chain(due).chain(job).chain(trip);
            worker.idle_until = times.min().unwrap_or(u64::MAX);
        }
        run.most_in_flight = run.most_in_flight.max(workers.iter().map(|worker| worker.flying.len()).sum());
        (run.ms, run.exchanges) = (time, store.exchanges);
        if workers.iter().all(|worker| worker.queue.is_empty() && worker.flying.is_empty()) {
            break;
        }
    }
    run
}
