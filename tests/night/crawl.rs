//! A crawl of one site in virtual time, scored from the site's side.

use std::collections::BTreeMap;

use forbear::{Engine, Event, Fault, HostState, Job, Outcome, Output, Policy, Queue, QueueOptions, Response, Timer};

use crate::{
    random::Random,
    site::{Gate, Refusal, Says, Site},
};

const START: u64 = 1_800_000_000_000;
/// A request is rude only if word of the wait had arrived this much earlier.
const GRACE_MS: f64 = 100.0;

#[derive(Debug, Default)]
pub struct Night {
    pub lost: u32,
    /// Requests turned away by a limit, a ban or an outage, and those for a forbidden URL after its second.
    pub refused: u32,
    pub rude: u32,
    pub bans: usize,
    pub ms: f64,
    pub ideal_ms: f64,
    /// When each request went, counted from the start, whether it was refused, and the rate in force.
    pub requests: Vec<(f64, bool, Option<f64>)>,
}

impl Night {
    pub fn ratio(&self) -> f64 {
        self.ms / self.ideal_ms
    }
}

impl std::fmt::Display for Night {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self { lost, rude, refused, bans, .. }, seconds, ratio) = (self, self.ms / 1000.0, self.ratio());
        write!(f, "{lost} lost, {rude} rude, {refused} refused, {bans} bans, {seconds:.0} s, {ratio:.2} × ideal")
    }
}

struct Server<'a> {
    site: &'a Site,
    gate: Gate<'a>,
    random: Random,
    asks: Vec<u32>,
    /// For each host name, the wait that it has announced: when word of it arrived, and when it ends.
    announced: Vec<(f64, f64)>,
    night: Night,
}

impl Server<'_> {
    /// The outcome, and when it is known. `quiet_ms` is how long the client waits in silence.
    fn answer(&mut self, url: u32, quiet_ms: f64, now: f64) -> (Outcome<'static>, f64, bool) {
        let at = now + (self.site.latency_ms * (0.8 + 0.4 * self.random.unit())).ceil();
        let host = url as usize % self.announced.len();
        self.night.rude += u32::from(now > self.announced[host].0 + GRACE_MS && now < self.announced[host].1);
        let is_cached = self.site.is_cached && self.asks[url as usize] > 0;
        let refusal = if is_cached { None } else { self.gate.request(now) };
        let noise = self.site.noise.filter(|&(share, _)| refusal.is_none() && self.random.unit() < share);
        let says = refusal.map(|refusal| refusal.says).or(noise.map(|(_, says)| says));
        let (asks, is_forbidden) = (&mut self.asks[url as usize], self.site.forbids(url));
        *asks += u32::from(says.is_none());
        self.gate.pages += u32::from(says.is_none() && *asks == 1 && !is_forbidden);
        let is_refused = refusal.is_some() || (is_forbidden && *asks > 2);
        self.night.refused += u32::from(is_refused);

        let mut response = match says.or(self.site.broken.filter(|_| is_forbidden)) {
            Some(Says::Reset) => return (Fault::ConnectionLost.into(), at, is_refused),
            Some(Says::NoConnection) => return (Fault::ConnectFailed.into(), at, is_refused),
            Some(Says::Silence) => return (Outcome::timeout(Timer::Silence), now + quiet_ms, is_refused),
            Some(Says::BlockPage) => Response::new(403).header("cf-mitigated", "challenge"),
            Some(Says::Status(status)) => Response::new(status),
            Some(Says::Wait) => Response::new(429),
            None => Response::new(if is_forbidden { 403 } else { 200 }),
        };
        let seconds = |until: f64| ((until - now) / 1000.0).ceil().max(1.0).to_string();
        let mut shut_until = 0.0;
        if let Some(Refusal { says: Says::Wait, until }) = refusal {
            (response, shut_until) = (response.header("retry-after", seconds(until)), until);
        }
        if let Some((left, until)) = self.gate.quota(now) {
            response =
                response.header("ratelimit-remaining", left.to_string()).header("ratelimit-reset", seconds(until));
            shut_until = if left == 0.0 { until.max(shut_until) } else { shut_until };
        }
        if shut_until > now && now >= self.announced[host].1 {
            self.announced[host] = (at, shut_until);
        }
        (Outcome::from(response).bytes(4000), at, is_refused)
    }
}

fn number(job: &Job) -> u32 {
    job.url().rsplit('/').next().unwrap().parse().unwrap()
}

pub fn crawl(site: &Site, policy: Policy, seed: u64) -> Night {
    crawl_from(site, policy, seed, None)
}

/// A crawl that begins with what an earlier one knew.
pub fn crawl_from(site: &Site, policy: Policy, seed: u64, known: Option<&HostState>) -> Night {
    let mut random = Random(seed);
    let start = START + (random.unit() * 86_400_000.0) as u64;
    let night = Night { ideal_ms: site.ideal_ms(start as f64), ..Night::default() };
    let (asks, announced) = (vec![0; site.urls as usize], vec![(0.0, 0.0); site.subdomains.max(1) as usize]);
    let mut server = Server { site, gate: Gate::new(site), random, asks, announced, night };
    let mut queue = Queue::new(Engine::new(policy).unwrap().with_seed(seed), QueueOptions::crawl());
    known.into_iter().for_each(|state| queue.engine_mut().merge_host(state, start));
    let job = |url: u32| Job::new(format!("https://h{}.site.test/{url}", url % site.subdomains.max(1))).unwrap();
    (0..site.urls).for_each(|url| _ = queue.push(job(url), start));

    let (mut now, mut rate, mut delivered, mut answers) = (start, None, 0, BTreeMap::new());
    loop {
        let wake = match queue.poll(now) {
            Output::Send(attempt) => {
                let quiet_ms = (attempt.timeouts.connect_ms + attempt.timeouts.silence_ms) as f64;
                let (outcome, at, is_refused) = server.answer(number(&attempt.job), quiet_ms, now as f64);
                server.night.requests.push(((now - start) as f64, is_refused, rate));
                answers.insert((at as u64, server.night.requests.len()), (attempt.id, outcome));
                continue;
            }
            Output::Deliver { id, .. } => {
                delivered += 1;
                queue.handle_done(id, now).unwrap();
                continue;
            }
            Output::Fail(failure) => {
                queue.handle_done(failure.id, now).unwrap();
                continue;
            }
            Output::Sleep { until, .. } => until,
            Output::Idle => u64::MAX,
            Output::Finished => break,
            _ => continue,
        };
        let Some(answer) = answers.first_entry().filter(|answer| answer.key().0 <= wake) else {
            assert!(wake < u64::MAX, "the crawl hangs on {site:?}");
            now = wake;
            continue;
        };
        let ((at, _), (id, outcome)) = answer.remove_entry();
        now = at;
        for event in queue.handle_outcome(id, outcome, now).unwrap().decision.events {
            if let Event::PaceChanged { per_second, .. } = event {
                rate = per_second;
            }
        }
    }
    let lost = (0..site.urls).filter(|&url| !site.forbids(url)).count() as u32 - delivered;
    Night { lost, bans: server.gate.bans, ms: (now - start) as f64, ..server.night }
}
