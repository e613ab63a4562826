//! One simulated host, and a crawl of it in virtual time.

use std::collections::{BTreeMap, VecDeque};

use forbear::{Action, Admission, Engine, Event, Job, Permit, Policy, Response};

pub struct Random(pub u64);

impl Random {
    pub fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let x = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (x >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[(self.unit() * choices.len() as f64) as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Limit {
    None,
    Bucket { burst: f64 },
    Fixed { seconds: f64 },
    Sliding { seconds: f64 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Says {
    Bare429,
    Bare503,
    /// 429 with `Retry-After`: a second or so for a bucket, the time left for a window.
    RetryAfter,
    /// A challenge, until the host has been left alone for 2.5 s.
    BlockPage,
}

#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub limit: Limit,
    pub per_second: f64,
    /// After this many seconds, the rate is multiplied by this.
    pub change: Option<(f64, f64)>,
    pub says: Says,
    /// The share of requests refused at random.
    pub noise: f64,
    pub latency_ms: f64,
    /// How far one latency strays from that, as a share of it.
    pub spread: f64,
    /// Above this many requests at once, latency grows faster than the load.
    pub capacity: f64,
    pub pages: u32,
}

pub const CONCURRENCY: u32 = 16;
const START: u64 = 1_800_000_000_000;

impl Site {
    fn rate(&self, seconds: f64) -> f64 {
        self.per_second * self.change.filter(|(at, _)| seconds >= *at).map_or(1.0, |(_, factor)| factor)
    }

    /// The least time in which any client could get every page.
    pub fn ideal_seconds(&self) -> f64 {
        let pages = f64::from(self.pages);
        let at_once = match self.limit {
            Limit::None => pages,
            Limit::Bucket { burst } => burst,
            Limit::Fixed { seconds } | Limit::Sliding { seconds } => (self.per_second * seconds).round(),
        };
        let (at, factor) = self.change.unwrap_or((0.0, 1.0));
        let limited = at + (pages - at_once - self.per_second * at) / (self.per_second * factor);
        let work = pages / (1.0 - self.noise) * self.latency_ms / 1000.0 / self.capacity.min(f64::from(CONCURRENCY));
        work.max(limited + self.latency_ms / 1000.0)
    }
}

struct Server {
    site: Site,
    random: Random,
    tokens: f64,
    last: f64,
    /// Where its first fixed window began.
    phase: f64,
    admitted: VecDeque<f64>,
    blocked_until: f64,
}

impl Server {
    /// `Err` has the seconds until a request would pass.
    fn take(&mut self, now: f64) -> Result<(), f64> {
        let rate = self.site.rate(now);
        let (window_start, seconds) = match self.site.limit {
            Limit::None => return Ok(()),
            Limit::Bucket { burst } => {
                self.tokens = (self.tokens + (now - self.last).max(0.0) * rate).min(burst);
                self.last = now.max(self.last);
                if self.tokens < 1.0 {
                    return Err((1.0 - self.tokens) / rate);
                }
                self.tokens -= 1.0;
                return Ok(());
            }
            Limit::Fixed { seconds } => (((now / seconds + self.phase).floor() - self.phase) * seconds, seconds),
            Limit::Sliding { seconds } => (now - seconds, seconds),
        };
        while self.admitted.front().is_some_and(|&at| at < window_start) {
            self.admitted.pop_front();
        }
        if self.admitted.len() as f64 >= (rate * seconds).round() {
            let frees = if matches!(self.site.limit, Limit::Fixed { .. }) { window_start } else { self.admitted[0] };
            return Err(frees + seconds - now);
        }
        self.admitted.push_back(now);
        Ok(())
    }

    fn answer(&mut self, now: f64) -> (Response<'static>, bool) {
        let verdict = if now < self.blocked_until { Err(0.0) } else { self.take(now) };
        let Some(wait) = verdict.err().or((self.random.unit() < self.site.noise).then_some(1.0)) else {
            return (Response::new(200), false);
        };
        let refusal = match self.site.says {
            Says::Bare429 => Response::new(429),
            Says::Bare503 => Response::new(503),
            Says::RetryAfter => Response::new(429).header("retry-after", wait.ceil().max(1.0).to_string()),
            Says::BlockPage => {
                self.blocked_until = now + 2.5;
                Response::new(403).header("cf-mitigated", "challenge")
            }
        };
        (refusal, true)
    }
}

#[derive(Debug, Default)]
pub struct Run {
    pub pages: u32,
    pub refused: u32,
    pub seconds: f64,
    pub events: Vec<(f64, Event)>,
}

enum Due {
    Answer(Permit, Response<'static>),
    Retry(Job),
    Wake,
}

/// Fetches every page, as `crawl` would. With `restart_at`, the engine is rebuilt from its snapshot at that page.
pub fn crawl(mut policy: Policy, site: Site, seed: u64, restart_at: Option<u32>) -> Run {
    (policy.pace.concurrency, policy.patience_ms) = (CONCURRENCY, 900_000);
    policy.block.as_mut().unwrap().pause_ms = 3000;
    let new_engine = || Engine::new(policy.clone()).unwrap().with_seed(seed);
    let mut engine = new_engine();
    let mut random = Random(seed);
    let (tokens, phase) = (f64::MAX, random.unit());
    let mut server = Server { site, random, tokens, last: 0.0, phase, admitted: VecDeque::new(), blocked_until: 0.0 };

    let job = |page: u32| ((0, u64::from(page)), Job::new(format!("https://site.test/{page}")).unwrap());
    let mut queue: BTreeMap<(i32, u64), Job> = (0..site.pages).map(job).collect();
    let mut agenda: BTreeMap<(u64, u64), Due> = BTreeMap::new();
    let (mut run, mut now, mut serial, mut in_flight) = (Run::default(), 0, u64::from(site.pages), 0.0);
    let (mut restart_at, mut wake) = (restart_at, None);
    loop {
        let is_draining = restart_at.is_some_and(|page| run.pages >= page);
        if is_draining && in_flight == 0.0 {
            let stored = serde_json::to_string(&engine.snapshot(START + now)).unwrap();
            (engine, restart_at) = (new_engine().with_snapshot(serde_json::from_str(&stored).unwrap()), None);
            continue;
        }
        wake.take().map(|key| agenda.remove(&key));
        while let Some(head) = queue.first_entry().filter(|_| !is_draining) {
            serial += 1;
            match engine.admit(head.get(), START + now) {
                Admission::Send { permit, .. } => {
                    in_flight += 1.0;
                    // The network delays each request by up to a millisecond more than the last.
                    let (response, is_refused) =
                        server.answer((now as f64 + server.random.0 as f64 % 1000.0 / 1000.0) / 1000.0);
                    let crowding = (in_flight / site.capacity).max(1.0);
                    let chance = 1.0 + site.spread * (2.0 * server.random.unit() - 1.0);
                    let latency = site.latency_ms * chance * crowding * crowding.sqrt();
                    run.refused += u32::from(is_refused);
                    agenda.insert((now + latency.ceil() as u64, serial), Due::Answer(permit, response));
                }
                Admission::Wait { wait_ms, .. } => {
                    agenda.insert(*wake.insert((now + wait_ms, serial)), Due::Wake);
                    break;
                }
                Admission::DeadLetter { .. } | Admission::GiveUp { .. } => {}
            }
            head.remove();
        }
        let Some(((at, _), due)) = agenda.pop_first() else { return run };
        (now, serial) = (at, serial + 1);
        match due {
            Due::Wake => {}
            Due::Retry(job) => _ = queue.insert((job.rank(), serial), job),
            Due::Answer(permit, response) => {
                in_flight -= 1.0;
                run.seconds = now as f64 / 1000.0;
                let decision = engine.report(permit, response, START + now).unwrap();
                run.events.extend(decision.events.into_iter().map(|event| (run.seconds, event)));
                match decision.action {
                    Action::Accept => run.pages += 1,
                    Action::RetryNow => _ = agenda.insert((now, serial), Due::Retry(decision.job)),
                    Action::Wait { wait_ms } => _ = agenda.insert((now + wait_ms, serial), Due::Retry(decision.job)),
                    _ => {}
                }
            }
        }
    }
}
