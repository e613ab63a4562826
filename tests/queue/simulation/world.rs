//! A pump that does things in a random order, and keeps its own account of each job to hold the queue against.

use std::collections::{BTreeMap, BTreeSet};

use forbear::{
    Action, Admission, Attempt, Engine, Fault, Job, JobId, JobOptions, Output, Policy, Progress, Queue, QueueOptions,
    Reason,
};
use serde_json::{Value, json};

use super::answers::{HOSTS, MOODS, Mood, draw, may_have_had_effect};
use crate::{
    dice::Dice,
    rig::{START, seen},
};

const JOBS: usize = 60;
/// After this many steps the hosts are well and nothing is stopped, so the run must end.
const TROUBLED_STEPS: u32 = 600;
/// Those who leave a pause are spread over this long at most.
const SPREAD_MS: u64 = 2000;

#[derive(Default)]
struct Account {
    /// Delivered, cancelled, or failed and not reopened.
    has_ended: bool,
    /// The unsafe requests for it that may have taken effect.
    effects: u32,
    not_before: u64,
    is_held: bool,
}

/// What the queue waits for the pump to do.
#[allow(clippy::large_enum_variant, reason = "there are only a few at a time")]
enum Duty {
    Answer(Attempt),
    Deliver(JobId),
    Fail(JobId),
    Confirm(JobId),
}

impl Duty {
    fn id(&self) -> JobId {
        match self {
            Self::Answer(attempt) => attempt.id,
            Self::Deliver(id) | Self::Fail(id) | Self::Confirm(id) => *id,
        }
    }
}

pub struct World {
    pub trace: Vec<Value>,
    pub met: BTreeSet<String>,
    seed: u64,
    dice: Dice,
    policy: Policy,
    options: QueueOptions,
    queue: Queue,
    now: u64,
    moods: [Mood; 4],
    accounts: Vec<Account>,
    /// The account of each job that has not been forgotten.
    jobs: BTreeMap<JobId, usize>,
    duties: Vec<Duty>,
    /// The end of the longest wait that each host has asked for.
    asked: BTreeMap<String, u64>,
    /// The engine has said that our network is down, and not yet that it is up.
    is_offline: bool,
}

impl World {
    pub fn run(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let (mut policy, mut options) = (Policy::crawl(), QueueOptions::crawl());
        (policy.pace.learn, policy.pace.concurrency) = (dice.one_in(2), dice.pick(&[1, 3, 8]));
        policy.pace.per_second = dice.pick(&[None, None, Some(5.0)]);
        policy.patience_ms = dice.pick(&[10_000, 900_000]);
        (options.concurrency, options.deadline_ms) = (dice.pick(&[1, 4, 32]), dice.pick(&[None, None, Some(3000)]));
        let queue = Queue::new(Engine::new(policy.clone()).unwrap().with_seed(seed), options.clone());
        let start = json!({ "call": "start", "policy": queue.engine().policy(), "seed": seed,
            "options": { "isCrawl": true, "concurrency": options.concurrency, "deadlineMs": options.deadline_ms } });
        let (trace, met, moods) = (vec![start], BTreeSet::new(), [Mood::Well; 4]);
        let (accounts, jobs, duties, asked, is_offline) = Default::default();
        let mut world = Self {
            trace,
            met,
            seed,
            dice,
            policy,
            options,
            queue,
            now: START,
            moods,
            accounts,
            jobs,
            duties,
            asked,
            is_offline,
        };
        for step in 0.. {
            assert!(step < 50_000, "seed {seed} does not end");
            if world.step(step < TROUBLED_STEPS) {
                break;
            }
        }
        assert!(world.accounts.iter().all(|account| account.has_ended), "seed {seed} lost a job");
        world
    }

    /// Returns whether the run is over.
    fn step(&mut self, is_troubled: bool) -> bool {
        if !is_troubled {
            self.moods = [Mood::Well; 4];
        } else if self.dice.one_in(25) {
            match self.dice.pick(&MOODS) {
                mood @ (Mood::Offline | Mood::Well) => self.moods = [mood; 4],
                mood => self.moods[self.dice.below(4) as usize] = mood,
            }
        }
        if self.accounts.len() < JOBS && self.dice.one_in(2) {
            let job = Job::new(format!("https://{}/{}", self.dice.pick(&HOSTS), self.accounts.len())).unwrap();
            let job = if self.dice.one_in(5) { job.with_method("POST") } else { job };
            self.accounts.push(Account::default());
            self.push(job.into(), self.accounts.len() - 1);
        }
        let last = self.drain();
        self.check_nothing_could_go();
        if is_troubled && self.dice.one_in(120) {
            self.restore();
        } else if is_troubled && self.dice.one_in(150) {
            self.cancel();
        } else if !self.duties.is_empty() {
            self.now += self.dice.pick(&[0, 0, 10, 100]);
            // Whatever has come due meanwhile is heard of first, as a pump's timer would see to.
            _ = self.drain();
            if !self.duties.is_empty() {
                let duty = self.duties.swap_remove(self.dice.below(self.duties.len() as u64) as usize);
                self.fulfil(duty);
            }
        } else if let Output::Sleep { until, .. } = last {
            assert!(until > self.now);
            self.now = until;
        } else {
            assert_eq!(last, Output::Finished, "seed {}: it waits for nothing", self.seed);
            return self.accounts.len() == JOBS;
        }
        false
    }

    fn note(&mut self, call: &str, mut details: Value) {
        (details["call"], details["now"]) = (call.into(), self.now.into());
        self.trace.push(details);
    }

    fn push(&mut self, progress: Progress, account: usize) {
        let mut options = JobOptions::default();
        options.can_confirm = self.dice.one_in(2);
        let id = self.queue.push_with(progress.clone(), options, self.now);
        self.note("push", json!({ "progress": progress, "canConfirm": options.can_confirm, "answer": id }));
        assert_eq!(self.jobs.insert(id, account), None);
    }

    fn account(&mut self, id: JobId) -> &mut Account {
        &mut self.accounts[self.jobs[&id]]
    }

    fn end(&mut self, id: JobId) {
        assert!(!std::mem::replace(&mut self.account(id).has_ended, true), "seed {}: a job ended twice", self.seed);
    }

    /// Polls until the queue sleeps, and returns how it does.
    fn drain(&mut self) -> Output {
        loop {
            let output = self.queue.poll(self.now);
            let told = json!(output);
            self.met.insert(told["type"].as_str().unwrap().to_owned());
            self.note("poll", json!({ "answer": told }));
            match output {
                Output::Send(attempt) => self.check_send(attempt),
                Output::Deliver { id, .. } => self.duties.push(Duty::Deliver(id)),
                Output::Confirm { id, .. } => self.duties.push(Duty::Confirm(id)),
                Output::Fail(failure) => {
                    self.met.insert(if failure.is_overdue { "overdue".into() } else { failure.reason.to_string() });
                    self.duties.retain(|duty| duty.id() != failure.id);
                    self.duties.push(Duty::Fail(failure.id));
                    self.account(failure.id).not_before = failure.not_before.unwrap_or(0);
                }
                Output::Again { id, .. } => self.account(id).is_held = false,
                Output::Reopen { id, .. } => {
                    assert!(std::mem::take(&mut self.account(id).has_ended));
                    // One that was lost to our own network is excused, and goes again at once.
                    if self.is_offline {
                        self.account(id).not_before = 0;
                    }
                }
                Output::Forget { id, .. } => assert!(self.accounts[self.jobs.remove(&id).unwrap()].has_ended),
                Output::LongWait(told) => assert!(told.wait.jobs > 0 && Some(told.ends_at) >= told.wait.until),
                other => return other,
            }
        }
    }

    fn check_send(&mut self, attempt: Attempt) {
        let (seed, now) = (self.seed, self.now);
        assert!(self.asked.get(attempt.job.host()).is_none_or(|&until| until <= now), "seed {seed}: sent in a pause");
        if let Some(witness) = attempt.canary_of {
            assert!(self.jobs.contains_key(&witness) && attempt.job.is_idempotent());
            self.met.insert("canary".into());
        } else {
            let account = self.account(attempt.id);
            assert!(!account.has_ended && account.not_before <= now, "seed {seed}: sent in its own wait");
            assert_eq!(attempt.must_record, attempt.job.method() == "POST");
            account.effects += u32::from(attempt.must_record);
            assert!(account.effects <= 1, "seed {seed}: a POST was repeated");
        }
        self.duties.push(Duty::Answer(attempt));
        let busy = self.duties.iter().filter(|duty| matches!(duty, Duty::Answer(_))).count();
        assert!(busy <= self.options.concurrency as usize);
    }

    fn fulfil(&mut self, duty: Duty) {
        let (id, now) = (duty.id(), self.now);
        match duty {
            Duty::Answer(attempt) => self.answer(&attempt),
            Duty::Confirm(_) => {
                let took_effect = self.dice.one_in(2);
                self.account(id).effects -= u32::from(!took_effect);
                self.queue.handle_effect(id, took_effect, now).unwrap();
                self.note("effect", json!({ "id": id, "tookEffect": took_effect }));
            }
            Duty::Deliver(_) if self.dice.one_in(15) => {
                let events = self.queue.handle_body_fault(id, Fault::BodyCut, now).unwrap();
                self.met.insert("cut".into());
                self.note("done", json!({ "id": id, "fault": "body_cut", "answer": events }));
            }
            Duty::Deliver(_) | Duty::Fail(_) => {
                self.end(id);
                let events = self.queue.handle_done(id, now).unwrap();
                self.note("done", json!({ "id": id, "answer": events }));
            }
        }
    }

    fn answer(&mut self, Attempt { id, job, canary_of, must_record, .. }: &Attempt) {
        let (id, now) = (*id, self.now);
        let answer = draw(self.moods[HOSTS.iter().position(|&host| host == job.host()).unwrap()], &mut self.dice);
        let report = self.queue.handle_outcome(id, seen(answer.clone()), now).unwrap();
        for event in json!(report.decision.events).as_array().unwrap() {
            self.met.insert(event["type"].as_str().unwrap().to_owned());
            self.is_offline = (self.is_offline || event["type"] == "network_down") && event["type"] != "network_up";
        }
        if let Some(wait) = answer["retryAfterMs"].as_u64() {
            let until = self.asked.entry(job.host().to_owned()).or_default();
            *until = (*until).max(now + wait);
        }
        if canary_of.is_none() {
            let account = self.account(id);
            account.effects -= u32::from(*must_record && !may_have_had_effect(&answer));
            account.is_held = report.decision.hold.is_some();
            if let Action::Wait { wait_ms } = report.decision.action {
                account.not_before = now + wait_ms;
            }
        }
        self.note("outcome", json!({ "id": id, "said": answer, "answer": report }));
    }

    fn cancel(&mut self) {
        let open: Vec<JobId> =
            self.jobs.iter().filter(|(_, at)| !self.accounts[**at].has_ended).map(|(id, _)| *id).collect();
        if !open.is_empty() {
            let id = self.dice.pick(&open);
            self.queue.cancel(id, self.now).unwrap();
            self.note("cancel", json!({ "id": id }));
            self.duties.retain(|duty| duty.id() != id);
            self.end(id);
        }
    }

    /// Goes on in a new queue from what a pump would have stored. What was under way is lost.
    fn restore(&mut self) {
        while let Some(at) = self.duties.iter().position(|duty| matches!(duty, Duty::Fail(_))) {
            let duty = self.duties.swap_remove(at);
            self.fulfil(duty);
            _ = self.drain();
        }
        let stored = |id| serde_json::from_value::<Progress>(json!(self.queue.progress(id)?)).ok();
        let jobs: Vec<_> = self.jobs.iter().filter_map(|(&id, &account)| Some((stored(id)?, account))).collect();
        let engine = Engine::new(self.policy.clone()).unwrap().with_seed(self.seed);
        self.queue = Queue::new(engine.with_snapshot(self.queue.engine().snapshot(self.now)), self.options.clone());
        (self.jobs, self.duties) = Default::default();
        self.met.insert("restore".into());
        self.note("restore", json!({}));
        for (progress, account) in jobs {
            self.accounts[account].is_held = false;
            self.push(progress, account);
        }
    }

    /// With a slot free, the engine must have a reason against each job that has none of its own. Asking it changes
    /// nothing unless it says to send, which fails the test.
    fn check_nothing_could_go(&mut self) {
        let busy = self.duties.iter().filter(|duty| !matches!(duty, Duty::Confirm(_))).count();
        if busy >= self.options.concurrency as usize {
            return;
        }
        let waits: Vec<_> = self.queue.waits().collect();
        for (&id, &at) in &self.jobs {
            let account = &self.accounts[at];
            let is_elsewhere = account.has_ended || account.is_held || self.duties.iter().any(|duty| duty.id() == id);
            let Some(progress) = self.queue.progress(id).filter(|_| !is_elsewhere) else { continue };
            if let Some(until) = json!(progress)["notBefore"].as_u64() {
                assert!(until > self.now, "seed {}: a job sleeps past its time", self.seed);
                continue;
            }
            let mut lines = waits.iter().filter(|wait| wait.host == progress.job().host()).peekable();
            assert!(lines.peek().is_some(), "seed {}: a job is in no line", self.seed);
            // A line leaves a pause spread out and keeps its order, so for a moment a job in it may be free to go.
            let is_in_turn = lines.any(|wait| match wait.reason {
                Reason::ServerWait | Reason::RateLimited => wait.until <= Some(self.now + SPREAD_MS),
                Reason::Pace | Reason::RetryBudget => wait.jobs > 1,
                // The engine names the next probe, even where its patience with our network runs out before that.
                Reason::NetworkDown => self.is_offline && !self.queue.engine().stats(self.now).network_down,
                _ => false,
            });
            if !is_in_turn {
                let admission = self.queue.engine_mut().admit(progress.job(), self.now);
                assert!(
                    !matches!(admission, Admission::Send { .. }),
                    "seed {}: {progress:?} could go: {waits:?}",
                    self.seed
                );
            }
        }
    }
}
