//! Random outcomes, orders, stops and restores, with the queue's promises checked at every step.

mod answers;
mod signed_in;
mod world;

use std::collections::BTreeSet;

use serde_json::json;

use self::world::World;

/// Set `FORBEAR_RUNS` for a longer search.
#[test]
fn each_job_ends_once_no_wait_is_broken_no_post_is_repeated_and_no_work_is_left_waiting() {
    let mut met = BTreeSet::new();
    for seed in 0..std::env::var("FORBEAR_RUNS").map_or(150, |runs| runs.parse().unwrap()) {
        met.append(&mut World::run(seed).met);
    }
    let wanted = "send deliver fail again reopen confirm forget long_wait sleep idle finished canary restore cut overdue \
        outcome_unknown hold_released hold_rejected network_down breaker_closed";
    let missed: Vec<_> = wanted.split_whitespace().filter(|&word| !met.contains(word)).collect();
    assert!(missed.is_empty(), "no run came to {missed:?}");
}

/// tests/js/engine/queue-parity.test.mjs names a file in `FORBEAR_TRACES`, and replays these runs in wasm.
#[test]
fn the_same_input_gives_the_same_output() {
    let traces = || (1000..1016).map(|seed| World::run(seed).trace).collect::<Vec<_>>();
    let first = traces();
    assert!(first == traces());
    if let Some(path) = std::env::var_os("FORBEAR_TRACES") {
        std::fs::write(path, json!(first).to_string()).unwrap();
    }
}
