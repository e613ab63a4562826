//! An engine with a clock, and short words for jobs and outcomes.

use forbear::{Action, Admission, Decision, Engine, HostStatus, Job, Outcome, Permit, Reason, Response, Timeouts};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

pub use crate::dice::Dice;

pub const START: u64 = 1_800_000_000_000;
pub const MINUTE: u64 = 60_000;
pub const HOUR: u64 = 60 * MINUTE;

pub struct Rig {
    pub engine: Engine,
    pub now: u64,
}

impl Rig {
    pub fn new(options: Value) -> Self {
        Self::seeded(options, 1)
    }

    /// The default policy with no learned pace, whose tuning would move exact waits.
    pub fn fixed() -> Self {
        Self::new(json!({ "pace": { "learn": false } }))
    }

    pub fn seeded(options: Value, seed: u64) -> Self {
        Self { engine: Engine::new(serde_json::from_value(options).unwrap()).unwrap().with_seed(seed), now: START }
    }

    /// A new engine with this one's policy, started from its snapshot.
    pub fn restarted(&self) -> Self {
        let snapshot = through_json(&self.engine.snapshot(self.now));
        let engine = Engine::new(self.engine.policy().clone()).unwrap().with_seed(1).with_snapshot(snapshot);
        Self { engine, now: self.now }
    }

    pub fn admit(&mut self, job: &Job) -> Admission {
        self.engine.admit(job, self.now)
    }

    /// The job must be let go at once.
    #[track_caller]
    pub fn send_timed(&mut self, job: &Job) -> (Permit, Timeouts) {
        match self.admit(job) {
            Admission::Send { permit, timeouts } => (permit, timeouts),
            other => panic!("{} was not sent: {other:?}", job.url()),
        }
    }

    #[track_caller]
    pub fn send(&mut self, job: &Job) -> Permit {
        self.send_timed(job).0
    }

    /// Sends pages 0 to `count` at once.
    #[track_caller]
    pub fn send_pages(&mut self, count: u32) -> Vec<Permit> {
        (0..count).map(|number| self.send(&page(number))).collect()
    }

    /// The job must be told to wait, for this reason. Returns how long.
    #[track_caller]
    pub fn waits(&mut self, job: &Job, why: Reason) -> u64 {
        match self.admit(job) {
            Admission::Wait { wait_ms, reason } if reason == why => wait_ms,
            other => panic!("{} does not wait for {why}: {other:?}", job.url()),
        }
    }

    #[track_caller]
    pub fn report<'a>(&mut self, permit: Permit, outcome: impl Into<Outcome<'a>>) -> Decision {
        self.engine.report(permit, outcome, self.now).unwrap()
    }

    /// One attempt, which must be let go at once.
    #[track_caller]
    pub fn attempt<'a>(&mut self, job: &Job, outcome: impl Into<Outcome<'a>>) -> Decision {
        let permit = self.send(job);
        self.report(permit, outcome)
    }

    /// Sits out every wait, and sends.
    #[track_caller]
    pub fn send_when_ready(&mut self, job: &Job) -> Permit {
        for _ in 0..1000 {
            match self.admit(job) {
                Admission::Send { permit, .. } => return permit,
                Admission::Wait { wait_ms, .. } => self.now += wait_ms,
                other => panic!("{} was refused: {other:?}", job.url()),
            }
        }
        panic!("{} waits for ever", job.url())
    }

    /// One attempt, after whatever wait the host needs.
    #[track_caller]
    pub fn fetch<'a>(&mut self, job: &Job, outcome: impl Into<Outcome<'a>>) -> Decision {
        let permit = self.send_when_ready(job);
        self.report(permit, outcome)
    }

    /// Sits out a decision's wait, and makes the job's next attempt.
    #[track_caller]
    pub fn retry<'a>(&mut self, decision: &Decision, outcome: impl Into<Outcome<'a>>) -> Decision {
        self.now += wait_of(decision);
        self.fetch(&decision.job, outcome)
    }

    /// Fails this many jobs in a row, and returns the last decision.
    #[track_caller]
    pub fn fail(&mut self, jobs: u32) -> Decision {
        (0..jobs).map(|number| self.fetch(&page(900 + number), status(500))).reduce(|_, last| last).unwrap()
    }

    /// The state of the host that `page` is on.
    pub fn host(&self) -> HostStatus {
        self.engine.host("a.test", None, self.now).unwrap()
    }

    /// Why that host is paused, and for how long.
    pub fn pause(&self) -> Option<(Reason, u64)> {
        let host = self.host();
        host.paused.map(|reason| (reason, host.wait_ms))
    }
}

pub fn get(url: impl AsRef<str>) -> Job {
    Job::new(url).unwrap()
}

pub fn page(number: u32) -> Job {
    get(format!("https://a.test/{number}"))
}

pub fn post() -> Job {
    get("https://a.test/orders").with_method("POST")
}

pub fn status(status: u16) -> Response<'static> {
    Response::new(status)
}

pub fn retry_after(code: u16, seconds: u64) -> Response<'static> {
    status(code).header("Retry-After", seconds.to_string())
}

pub fn redirect(code: u16, location: &str) -> Response<'static> {
    status(code).header("Location", location)
}

pub fn challenge() -> Response<'static> {
    status(403).header("cf-mitigated", "challenge")
}

pub fn quota(code: u16, remaining: u32, reset_seconds: u64) -> Response<'static> {
    status(code)
        .header("RateLimit-Remaining", remaining.to_string())
        .header("RateLimit-Reset", reset_seconds.to_string())
}

/// The wait before a retry.
#[track_caller]
pub fn wait_of(decision: &Decision) -> u64 {
    match decision.action {
        Action::RetryNow | Action::Follow => 0,
        Action::Wait { wait_ms } => wait_ms,
        _ => panic!("the job does not go on: {decision:?}"),
    }
}

pub fn verdict(decision: &Decision) -> (Action, Reason) {
    (decision.action, decision.reason)
}

pub fn dead_letter(not_before: Option<u64>) -> Action {
    Action::DeadLetter { not_before }
}

/// The decision's events of one type, as JavaScript gets them.
pub fn events(decision: &Decision, kind: &str) -> Vec<Value> {
    decision.events.iter().map(|event| json!(event)).filter(|event| event["type"] == kind).collect()
}

#[track_caller]
pub fn assert_between(value: u64, low: u64, high: u64) {
    assert!((low..=high).contains(&value), "{value} is not from {low} to {high}");
}

pub fn through_json<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}
