//! A plain GET on a host in no trouble takes a short way through the engine. Saying that it is idempotent means
//! nothing for a GET, but makes it take the long way. The two must never be told apart.

use forbear::{Action, Admission, Job, Permit};
use serde_json::{Value, json};

use super::{
    outcomes::{MOODS, Mood, article, draw, native},
    policies,
};
use crate::rig::{Dice, Rig, get};

/// As JSON, without the mark that tells the twins' jobs apart.
fn unmarked(mut value: Value) -> Value {
    value["job"].as_object_mut().unwrap().remove("idempotent");
    value
}

struct Twins {
    rigs: [Rig; 2],
    dice: Dice,
    waiting: Vec<[Job; 2]>,
    out: Vec<[Permit; 2]>,
    mood: Mood,
}

impl Twins {
    fn admit(&mut self) {
        let jobs = self.waiting.pop_if(|_| self.dice.one_in(2)).unwrap_or_else(|| {
            let job =
                get(format!("https://{}.test/{}", self.dice.pick(&["a", "a", "b", "c", "d"]), self.dice.below(99)));
            [job.clone(), job.with_idempotent(true)]
        });
        let [short, long] = [0, 1].map(|twin| self.rigs[twin].admit(&jobs[twin]));
        assert_eq!(short, long);
        if let (Admission::Send { permit: short, .. }, Admission::Send { permit: long, .. }) = (short, long) {
            self.out.push([short, long]);
        }
    }

    fn report(&mut self) {
        if self.out.is_empty() {
            return;
        }
        let [short, long] = self.out.swap_remove(self.dice.below(self.out.len() as u64) as usize);
        let outcome = match self.mood {
            Mood::Well if !self.dice.one_in(30) => self.dice.pick(&[json!({ "status": 200 }), article()]),
            mood => draw(mood, &mut self.dice),
        };
        let (short, long) = (self.rigs[0].report(short, native(&outcome)), self.rigs[1].report(long, native(&outcome)));
        assert_eq!(unmarked(json!(short)), unmarked(json!(long)), "after {:.200}", outcome.to_string());
        if matches!(short.action, Action::Follow | Action::RetryNow | Action::Wait { .. }) {
            self.waiting.push([short.job, long.job]);
        }
    }

    fn step(&mut self) {
        if self.dice.one_in(if matches!(self.mood, Mood::Well) { 150 } else { 15 }) {
            self.mood = if self.dice.one_in(2) { Mood::Well } else { self.dice.pick(&MOODS) };
        }
        let by = if self.dice.one_in(100) {
            self.dice.pick(&[-700_000, -3000, 3000, 40_000, 700_000])
        } else {
            self.dice.pick(&[0, 1, 5, 20, 150])
        };
        self.rigs.iter_mut().for_each(|rig| rig.now = rig.now.saturating_add_signed(by));
        if self.dice.below(12) >= self.out.len() as u64 { self.admit() } else { self.report() }
    }
}

#[test]
fn the_short_way_decides_and_learns_as_the_long_way_does() {
    let mut policies = policies();
    policies.extend([json!({ "watchNetwork": true }), json!({ "block": false, "pace": { "learn": false } })]);
    policies.push(json!({ "retry": { "budget": false }, "pace": { "concurrency": 3 } }));
    let runs = std::env::var("FORBEAR_RUNS").map_or(20, |runs| runs.parse().unwrap());
    for (seed, policy) in (0..runs).zip(policies.iter().cycle()) {
        let rigs = [0, 1].map(|_| Rig::seeded(policy.clone(), seed));
        let mut twins = Twins { rigs, dice: Dice::new(seed), waiting: vec![], out: vec![], mood: Mood::Well };
        for step in 0..1000 {
            twins.step();
            if step % 10 == 0 {
                let [short, long] =
                    twins.rigs.each_ref().map(|rig| (rig.engine.snapshot(rig.now), rig.engine.stats(rig.now)));
                assert_eq!(short, long, "seed {seed}, step {step}");
            }
        }
    }
}
