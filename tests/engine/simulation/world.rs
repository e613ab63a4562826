//! A caller that does things in any order, and writes down each call with its answer.

use std::collections::BTreeSet;

use forbear::{Action, Admission, BreakerState, Event, HostStatus, Job, Permit, Reason};
use serde_json::{Value, json};

use super::{
    outcomes::{self, MOODS, Mood},
    rules::{Call, Rules},
};
use crate::rig::*;

struct Flight {
    job: Job,
    permit: Permit,
    twin_permit: Option<Permit>,
    /// Where the trace has its send.
    sent: usize,
}

pub struct World {
    pub rig: Rig,
    /// Gets the same calls, except those that were told to wait, and must give the same answers. A poll does show the
    /// engine that the clock has been set back, so a run with such jumps has no twin.
    twin: Option<Rig>,
    seed: u64,
    dice: Dice,
    mood: Mood,
    elapsed: u64,
    pub waiting: Vec<Job>,
    flying: Vec<Flight>,
    rules: Rules,
    pub trace: Vec<Value>,
    /// The actions, reasons and events that have come up.
    pub met: BTreeSet<String>,
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}, after:", self.trace[0]);
            self.trace[self.trace.len().saturating_sub(8)..]
                .iter()
                .for_each(|call| eprintln!("{:.900}", call.to_string()));
        }
    }
}

pub fn step_json(admission: &Admission, host: &str) -> Value {
    match admission {
        Admission::Send { timeouts, .. } => json!({ "action": "send", "host": host, "timeouts": timeouts }),
        Admission::Wait { wait_ms, reason } => {
            json!({ "action": "wait", "host": host, "reason": reason, "waitMs": wait_ms })
        }
        Admission::DeadLetter { reason, not_before: None } => {
            json!({ "action": "dead_letter", "host": host, "reason": reason })
        }
        Admission::DeadLetter { reason, not_before } => {
            json!({ "action": "dead_letter", "host": host, "reason": reason, "notBefore": not_before })
        }
        Admission::GiveUp { reason } => json!({ "action": "give_up", "host": host, "reason": reason }),
    }
}

impl World {
    pub fn new(policy: Value, seed: u64, jumps_back: bool) -> Self {
        Self {
            rig: Rig::seeded(policy.clone(), seed),
            twin: (!jumps_back).then(|| Rig::seeded(policy.clone(), seed)),
            seed,
            dice: Dice::new(seed),
            mood: Mood::Well,
            elapsed: 0,
            waiting: Vec::new(),
            flying: Vec::new(),
            rules: Rules::default(),
            trace: vec![json!({ "call": "start", "policy": policy, "seed": seed })],
            met: BTreeSet::new(),
        }
    }

    pub fn step(&mut self) {
        match self.dice.below(200) {
            0..=79 => {
                let is_new = self.waiting.is_empty() || (self.waiting.len() < 20 && self.dice.one_in(2));
                let job = if is_new { outcomes::job(&mut self.dice) } else { take(&mut self.waiting, &mut self.dice) };
                self.admit(job);
            }
            80..=149 if !self.flying.is_empty() => {
                let outcome = outcomes::draw(self.mood, &mut self.dice);
                self.report(outcome);
            }
            150..=153 if !self.flying.is_empty() => self.cancel(),
            154..=159 => self.mood = self.dice.pick(&MOODS),
            160 => self.restart(),
            161..=162 => self.echo(),
            163 if self.twin.is_none() => self.rig.now -= self.dice.pick(&[1, 1900, 2100, MINUTE, 30 * HOUR]),
            164..=167 => {
                let jump = self.dice.pick(&[5000, 41_000, 2 * MINUTE, 11 * MINUTE, 25 * HOUR]);
                self.pass(jump);
            }
            _ => {
                let most = self.dice.pick(&[5, 100, 2000]);
                let moment = self.dice.below(most);
                self.pass(moment);
            }
        }
    }

    /// Every host recovers, and the caller does as it is told. Then every job must end, and every hold be settled.
    pub fn drain(&mut self) {
        for _ in 0..2000 {
            if !self.flying.is_empty() {
                self.report(outcomes::article());
            } else if let Some(job) = self.waiting.pop() {
                let wait_ms = self.admit(job);
                self.pass(wait_ms);
            } else {
                assert_eq!(self.engine_in_flight(), 0, "a slot has leaked");
                return assert_eq!(self.rules.holds, BTreeSet::new(), "a hold was never settled");
            }
        }
        panic!("the run does not end");
    }

    fn engine_in_flight(&self) -> u64 {
        self.rig.engine.stats(self.rig.now).in_flight
    }

    fn pass(&mut self, ms: u64) {
        self.rig.now += ms;
        self.elapsed += ms;
    }

    fn status(&self, job: &Job) -> HostStatus {
        self.rig.engine.host(job.url(), job.identity(), self.rig.now).unwrap()
    }

    fn record(&mut self, call: &str, mut entry: Value) {
        (entry["call"], entry["now"]) = (json!(call), json!(self.rig.now));
        let answer = &entry["answer"];
        let kinds = answer["events"].as_array().into_iter().flatten().map(|event| &event["type"]);
        let words = kinds.chain([&answer["action"], &answer["reason"]]).filter_map(Value::as_str);
        self.met.extend(words.map(str::to_owned));
        self.trace.push(entry);
    }

    /// Returns the wait that the job was given.
    fn admit(&mut self, job: Job) -> u64 {
        let (before, now) = (self.status(&job), self.rig.now);
        let admission = self.rig.admit(&job);
        let answer = step_json(&admission, job.host());
        self.record("admit", json!({ "job": job, "answer": answer }));
        let is_probe = before.breaker == BreakerState::HalfOpen;
        let (status, policy) = ([before, self.status(&job)], self.rig.engine.policy_for(&job));
        self.rules.check_admission(&Call { job: &job, policy, status, now, elapsed: self.elapsed }, &admission);

        let twin = self.twin.as_mut().filter(|_| !matches!(admission, Admission::Wait { .. }));
        let twin_permit = twin.and_then(|twin| {
            let admission = twin.engine.admit(&job, now);
            assert_eq!(step_json(&admission, job.host()), answer, "a wait changed something");
            if let Admission::Send { permit, .. } = admission { Some(permit) } else { None }
        });
        match admission {
            Admission::Send { permit, .. } => {
                let other = get(job.url()).with_identity("bystander");
                assert!(!is_probe || !matches!(self.rig.admit(&other), Admission::Send { .. }), "a second probe");
                self.flying.push(Flight { job, permit, twin_permit, sent: self.trace.len() - 1 });
            }
            Admission::Wait { wait_ms, .. } => {
                self.waiting.push(job);
                return wait_ms;
            }
            // A canary that the host will not take yet is asked for again later.
            Admission::DeadLetter { reason, not_before: Some(at) } if self.is_holding(&job) => {
                assert_ne!(reason, Reason::AttemptsSpent);
                self.waiting.push(job);
                return at - now;
            }
            Admission::DeadLetter { .. } | Admission::GiveUp { .. } => {}
        }
        0
    }

    fn is_holding(&self, job: &Job) -> bool {
        self.rules.holds.iter().any(|((host, _), _)| host == job.host())
    }

    fn report(&mut self, outcome: Value) {
        let Flight { job, permit, twin_permit, sent } = take(&mut self.flying, &mut self.dice);
        let (before, now) = (self.status(&job), self.rig.now);
        let bystander = get(job.url()).with_identity("bystander");
        let spared = self.status(&bystander);
        let decision = self.rig.report(permit, outcomes::native(&outcome));
        let after = self.status(&job);
        self.record("report", json!({ "sent": sent, "outcome": outcome, "answer": decision, "status": after }));
        let call = Call {
            job: &job,
            policy: self.rig.engine.policy_for(&job),
            status: [before, after],
            now,
            elapsed: self.elapsed,
        };
        self.rules.check_decision(&call, &outcome, &decision);
        if matches!(decision.cause.unwrap_or(decision.reason), Reason::RateLimited | Reason::Blocked) {
            assert_eq!(self.status(&bystander).paused, spared.paused, "another identity pays");
        }
        if let Some((twin, permit)) = self.twin.as_mut().zip(twin_permit) {
            let same = twin.engine.report(permit, outcomes::native(&outcome), now).unwrap();
            assert_eq!(same, decision, "a wait changed something");
        }

        for event in decision.events {
            if let Event::CanaryWanted { job, .. } = event {
                self.waiting.push(job);
            }
        }
        if matches!(decision.action, Action::Follow | Action::RetryNow | Action::Wait { .. }) {
            self.waiting.push(through_json(&decision.job));
        }
    }

    fn cancel(&mut self) {
        let Flight { job, permit, twin_permit, sent } = take(&mut self.flying, &mut self.dice);
        let failures = self.status(&job).failures;
        self.rig.engine.cancel(permit, self.rig.now).unwrap();
        self.record("cancel", json!({ "sent": sent }));
        assert_eq!(self.status(&job).failures, failures);
        if let Some((twin, permit)) = self.twin.as_mut().zip(twin_permit) {
            twin.engine.cancel(permit, self.rig.now).unwrap();
        }
        self.waiting.push(job);
    }

    /// The process dies, and a new one goes on from a snapshot.
    fn restart(&mut self) {
        let (snapshot, now) = (self.rig.engine.snapshot(self.rig.now), self.rig.now);
        self.record("restart", json!({ "answer": snapshot }));
        if let Some(twin) = &self.twin {
            assert_eq!(twin.engine.snapshot(now), snapshot, "a wait changed something");
        }
        let paused = self.rig.engine.stats(now).paused;
        for rig in self.twin.iter_mut().chain([&mut self.rig]) {
            let fresh = forbear::Engine::new(rig.engine.policy().clone()).unwrap();
            rig.engine = fresh.with_seed(self.seed).with_snapshot(through_json(&snapshot));
        }
        assert_eq!((self.rig.engine.stats(now).paused, self.engine_in_flight()), (paused, 0));
        self.waiting.extend(self.flying.drain(..).map(|flight| flight.job));
        self.rules.holds.clear();
    }

    /// The engine hears its own state back.
    fn echo(&mut self) {
        let (host, now) = (self.dice.pick(&["a.test", "b.test"]), self.rig.now);
        let Some(state) = self.rig.engine.export_host(host, now) else { return };
        let paused = self.rig.engine.stats(now).paused;
        self.rig.engine.merge_host(&through_json(&state), now);
        self.record("echo", json!({ "host": host, "answer": state }));
        assert_eq!(self.rig.engine.stats(now).paused, paused, "its own news changed something");
    }
}

fn take<T>(from: &mut Vec<T>, dice: &mut Dice) -> T {
    from.swap_remove(dice.below(from.len() as u64) as usize)
}
