//! The smallest pump: each attempt is answered by a function, after a latency.

use forbear::{
    Attempt, Engine, Failure, Job, JobId, Observation, Outcome, Output, Policy, Queue, QueueOptions, Reason,
};
use serde_json::{Value, json};

pub const START: u64 = 1_800_000_000_000;

pub fn seen(value: Value) -> Observation {
    serde_json::from_value(value).unwrap()
}

pub fn article() -> Value {
    json!({ "status": 200, "bytes": 50_000 })
}

/// A page with little to read, which is like every other with this number.
pub fn small(likeness: u32) -> Value {
    json!({ "status": 200, "bytes": 300, "likeness": likeness })
}

pub fn redirect(status: u16, to: &str) -> Value {
    json!({ "status": status, "location": to })
}

pub fn get(url: &str) -> Job {
    Job::new(url).unwrap()
}

pub fn post(url: &str) -> Job {
    get(url).with_method("POST")
}

pub struct Rig {
    pub queue: Queue,
    pub now: u64,
    pub sent: Vec<(u64, Attempt)>,
    pub delivered: Vec<JobId>,
    pub failed: Vec<Failure>,
    /// When it was asked to sign in.
    pub sign_ins: Vec<u64>,
    /// Whether a sign-in works. With `None` it hangs.
    pub signs_in: Option<bool>,
}

impl Rig {
    pub fn new(change: impl FnOnce(&mut Policy, &mut QueueOptions)) -> Self {
        let (mut policy, mut options) = (Policy::crawl(), QueueOptions::crawl());
        policy.pace.learn = false;
        change(&mut policy, &mut options);
        let queue = Queue::new(Engine::new(policy).unwrap().with_seed(1), options);
        Self {
            queue,
            now: START,
            sent: Vec::new(),
            delivered: Vec::new(),
            failed: Vec::new(),
            sign_ins: Vec::new(),
            signs_in: Some(true),
        }
    }

    pub fn push(&mut self, url: &str) -> JobId {
        self.queue.push(Job::new(url).unwrap(), self.now)
    }

    pub fn push_pages(&mut self, count: usize) -> Vec<JobId> {
        (0..count).map(|page| self.push(&format!("https://a.test/{page}"))).collect()
    }

    /// Runs to the end. `answer` gives an observation, which may have a `latency` other than 50 ms, and `cut` if its
    /// body fails once it is delivered.
    pub fn run(&mut self, mut answer: impl FnMut(&Attempt) -> Value) {
        self.run_with(|attempt, _| {
            let answer = answer(attempt);
            (answer.clone(), seen(answer).into())
        });
    }

    /// The same for an `answer` that is told the time, and gives any outcome beside its `latency` and `cut`.
    pub fn run_with(&mut self, mut answer: impl FnMut(&Attempt, u64) -> (Value, Outcome<'static>)) {
        self.run_watching(|attempt, rig| answer(attempt, rig.now));
    }

    /// The same for an `answer` that sees all that has happened so far.
    pub fn run_watching(&mut self, mut answer: impl FnMut(&Attempt, &Self) -> (Value, Outcome<'static>)) {
        let mut out: Vec<(u64, JobId, (Value, Outcome))> = Vec::new();
        let mut cut = Vec::new();
        loop {
            let wake_at = match self.queue.poll(self.now) {
                Output::Send(attempt) => {
                    let answer = answer(&attempt, self);
                    out.push((self.now + answer.0["latency"].as_u64().unwrap_or(50), attempt.id, answer));
                    self.sent.push((self.now, attempt));
                    continue;
                }
                Output::Deliver { id, .. } if cut.contains(&id) => {
                    cut.retain(|&each| each != id);
                    self.queue.handle_body_fault(id, forbear::Fault::BodyCut, self.now).unwrap();
                    continue;
                }
                Output::Deliver { id, .. } => {
                    self.delivered.push(id);
                    self.queue.handle_done(id, self.now).unwrap();
                    continue;
                }
                Output::Fail(failure) => {
                    out.retain(|(_, id, _)| *id != failure.id);
                    self.queue.handle_done(failure.id, self.now).unwrap();
                    self.failed.push(failure);
                    continue;
                }
                Output::Login { host, identity, .. } => {
                    self.sign_ins.push(self.now);
                    if let Some(is_renewed) = self.signs_in {
                        self.queue.handle_login(&host, identity.as_deref(), is_renewed, self.now);
                    }
                    continue;
                }
                Output::Finished => return,
                Output::Sleep { until, .. } => until,
                Output::Idle => u64::MAX,
                _ => continue,
            };
            match (0..out.len()).min_by_key(|&at| out[at].0).filter(|&at| out[at].0 <= wake_at) {
                Some(at) => {
                    let (now, id, (answer, outcome)) = out.remove(at);
                    self.now = now;
                    cut.extend((answer["cut"] == true).then_some(id));
                    self.queue.handle_outcome(id, outcome, now).unwrap();
                }
                None if wake_at == u64::MAX => panic!("the queue is idle with nothing out"),
                None => self.now = wake_at,
            }
        }
    }

    /// Sits out every wait until the next attempt, which the test then answers. No job may end meanwhile.
    #[track_caller]
    pub fn next_attempt(&mut self) -> Attempt {
        loop {
            match self.queue.poll(self.now) {
                Output::Send(attempt) => return attempt,
                Output::Sleep { until, .. } => self.now = until,
                other @ (Output::Deliver { .. } | Output::Fail(_) | Output::Idle | Output::Finished) => {
                    panic!("nothing is sent: {other:?}")
                }
                _ => {}
            }
        }
    }

    /// Answers an attempt that is out.
    #[track_caller]
    pub fn answer(&mut self, id: JobId, answer: Value) {
        self.queue.handle_outcome(id, seen(answer), self.now).unwrap();
    }

    /// Why each job that failed did, and whether it is a dead letter.
    pub fn failures(&self) -> Vec<(Reason, bool)> {
        self.failed.iter().map(|failure| (failure.reason, failure.retryable)).collect()
    }

    pub fn urls(&self) -> Vec<&str> {
        self.sent.iter().map(|(_, attempt)| attempt.job.url()).collect()
    }
}
