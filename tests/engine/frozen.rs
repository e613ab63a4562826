//! Every release must open the snapshots of the releases before it. The fixture is never written again.

use forbear::{BreakerState, Reason};
use serde_json::{Value, json};

use crate::rig::*;

const V1: &str = include_str!("../fixtures/snapshot-v1.json");

fn opened() -> Rig {
    let fresh = Rig::new(json!({ "watchNetwork": true, "patienceMs": 900_000, "timeouts": { "learn": true } }));
    Rig { engine: fresh.engine.with_snapshot(serde_json::from_str(V1).unwrap()), now: START }
}

fn on(name: &str) -> forbear::Job {
    get(format!("https://{name}.test/"))
}

/// Everything in `stored` is in `kept` too, except a probe, which a restart frees. Fields may have been added.
fn assert_kept(stored: &Value, kept: &Value, path: &str) {
    match stored {
        Value::Object(entries) => entries.iter().filter(|(key, _)| *key != "probeUntil").for_each(|(key, value)| {
            assert_kept(value, &kept[key], &format!("{path}.{key}"));
        }),
        Value::Array(items) => (0..).zip(items).for_each(|(index, item): (usize, _)| {
            assert_kept(item, &kept[index], &format!("{path}.{index}"));
        }),
        Value::Number(_) => assert_eq!(stored.as_f64(), kept.as_f64(), "{path}"),
        _ => assert_eq!(stored, kept, "{path}"),
    }
}

#[test]
fn version_1_opens_whole() {
    assert_kept(&serde_json::from_str(V1).unwrap(), &json!(opened().engine.snapshot(START)), "");
}

#[test]
fn its_pauses_and_breakers_hold() {
    let mut rig = opened();
    assert_eq!(events(&rig.attempt(&on("new"), status(200)), "network_up").len(), 1);
    let held = [
        (on("limited"), Reason::ServerWait, 50_000),
        (on("resting").with_identity("any"), Reason::ServerWait, 190_000),
        (on("blocked"), Reason::Blocked, 110_000),
        (on("blocked").with_identity("proxy"), Reason::Blocked, 110_000),
        (on("quota").with_identity("account"), Reason::QuotaSpent, 80_000),
        (on("down"), Reason::BreakerOpen, 50_000),
        (on("spaced"), Reason::Pace, 90_000),
    ];
    for (job, reason, wait_ms) in held {
        assert_between(rig.waits(&job, reason), wait_ms, wait_ms + 2000);
    }
    assert_eq!(rig.engine.host("probed.test", None, START).unwrap().breaker, BreakerState::HalfOpen);
    _ = rig.send(&on("probed"));
    rig.waits(&on("probed"), Reason::Probing);
}

#[test]
fn what_it_had_learned_holds() {
    let mut rig = opened();
    let host = |name: &str| rig.engine.host(on(name).url(), None, START).unwrap();
    assert_eq!(
        (host("limited").per_second, host("limited").timeouts.connect_ms),
        (Some(1.719_743_791_813_569_6), 1200)
    );
    assert_eq!((host("slow").concurrency, host("quota").quota_remaining), (3, Some(2)));
    rig.now += MINUTE;
    _ = rig.attempt(&on("new"), status(200));
    _ = rig.send(&on("limited"));
    assert_eq!(rig.waits(&on("limited"), Reason::Pace), 582);
}
