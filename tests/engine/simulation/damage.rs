//! Stored state with absurd numbers in it is refused, or else gives an engine that works.

use forbear::{Admission, Engine, Job};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    outcomes::{self, MOODS},
    run,
    world::step_json,
};
use crate::rig::*;

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(entries) => entries.values_mut().flat_map(numbers).collect(),
        Value::Number(_) => vec![value],
        _ => Vec::new(),
    }
}

/// Replaces about one number in `one_in`, wherever the type lets it through.
fn damaged<T: DeserializeOwned>(mut stored: Value, one_in: u64, dice: &mut Dice) -> T {
    let absurd = [json!(0), json!(-1), json!(u32::MAX), json!(1e308), json!(-1e308), json!(1e-320), json!(u64::MAX)];
    for index in 0..numbers(&mut stored).len() {
        if dice.one_in(one_in) {
            let was = std::mem::replace(numbers(&mut stored)[index], dice.pick(&absurd));
            if T::deserialize(&stored).is_err() {
                *numbers(&mut stored)[index] = was;
            }
        }
    }
    T::deserialize(&stored).unwrap()
}

#[test]
fn absurd_numbers_in_a_snapshot_or_a_job_cause_no_panic_and_lock_no_host() {
    for seed in 300..328 {
        let (world, mut dice) = (run(seed, false), Dice::new(seed));
        let (source, now) = (&world.rig.engine, world.rig.now);
        for one_in in [2, 12] {
            let snapshot = json!(source.snapshot(now));
            let engine = Engine::new(source.policy().clone()).unwrap().with_seed(seed);
            let mut rig = Rig { engine: engine.with_snapshot(damaged(snapshot, one_in, &mut dice)), now };
            rig.engine.merge_host(&damaged(json!(source.export_host("a.test", now)), one_in, &mut dice), now);
            let mut jobs: Vec<Job> = world.waiting.iter().map(|job| damaged(json!(job), one_in, &mut dice)).collect();
            for _ in 0..100 {
                let job = jobs.pop().unwrap_or_else(|| outcomes::job(&mut dice));
                match rig.admit(&job) {
                    Admission::Send { permit, .. } => {
                        rig.now += dice.below(300);
                        let outcome = outcomes::draw(dice.pick(&MOODS), &mut dice);
                        _ = rig.report(permit, outcomes::native(&outcome));
                    }
                    refusal => {
                        let wait_ms = step_json(&refusal, "")["waitMs"].as_u64().unwrap_or(MINUTE);
                        assert!(wait_ms <= 49 * HOUR, "seed {seed}: {refusal:?}");
                        rig.now += wait_ms;
                    }
                }
            }
            rig.now += 49 * HOUR;
            _ = rig.engine.snapshot(rig.now);
            assert_eq!(rig.engine.stats(rig.now).paused, [], "seed {seed}");
            _ = rig.send(&page(0));
        }
    }
}
