//! Random outcomes, orders, cancellations, time jumps and restarts, with the rules checked at every step.

mod damage;
mod outcomes;
mod rules;
mod world;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use self::world::World;

const STEPS: u32 = 400;

fn policies() -> Vec<Value> {
    let quick = json!({ "preset": "polite", "pace": { "perSecond": 40 }, "block": false });
    vec![
        json!({}),
        json!({ "preset": "crawler" }),
        json!({ "preset": "polite" }),
        json!({ "preset": "userUrl" }),
        json!({ "patienceMs": 900_000, "watchNetwork": true, "block": { "canary": true }, "timeouts": { "learn": true } }),
        json!({ "watchNetwork": true, "block": { "canary": true, "pauseMs": 500 }, "hosts": { "b.test": quick } }),
        json!({ "retry": { "attempts": 30, "maxMs": 0 }, "breaker": { "failures": 1, "openMs": 0 }, "pace": { "concurrency": 2 } }),
    ]
}

fn run(seed: u64, jumps_back: bool) -> World {
    let policies = policies();
    let mut world = World::new(policies[seed as usize % policies.len()].clone(), seed, jumps_back);
    (0..STEPS).for_each(|_| world.step());
    world
}

/// Set `FORBEAR_RUNS` for a longer search.
#[test]
fn the_rules_hold_and_every_job_ends() {
    let mut met = BTreeSet::new();
    let runs = std::env::var("FORBEAR_RUNS").map_or(70, |runs| runs.parse().unwrap());
    for seed in 0..runs {
        let mut world = run(seed, seed % 3 == 0);
        world.drain();
        met.append(&mut world.met);
    }
    let wanted = "accept follow retry_now wait give_up dead_letter server_wait quota_spent breaker_open probing \
        host_busy pace blocked outcome_unknown attempts_spent network_down network_up breaker_closed pace_changed \
        canary_wanted hold_released hold_rejected";
    let missed: Vec<_> = wanted.split(' ').filter(|&word| !met.contains(word)).collect();
    assert!(missed.is_empty(), "no run came to {missed:?}");
}

/// tests/js/engine/parity.test.mjs names a file in `FORBEAR_TRACES`, and replays these runs in wasm.
#[test]
fn the_same_seed_gives_the_same_trace() {
    let traces = || (200..228).map(|seed| run(seed, seed % 3 == 0).trace.clone()).collect::<Vec<_>>();
    let first = traces();
    assert!(first == traces());
    if let Some(path) = std::env::var_os("FORBEAR_TRACES") {
        std::fs::write(path, json!(first).to_string()).unwrap();
    }
}
