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

/// Everything in `stored` is in `kept` too, except what is `gone`. Fields may have been added.
fn assert_kept(stored: &Value, kept: &Value, gone: &[&str], path: &str) {
    match stored {
        Value::Object(entries) => {
            entries.iter().filter(|(key, _)| !gone.contains(&key.as_str())).for_each(|(key, value)| {
                assert_kept(value, &kept[key], gone, &format!("{path}.{key}"));
            })
        }
        Value::Array(items) => (0..).zip(items).for_each(|(index, item): (usize, _)| {
            assert_kept(item, &kept[index], gone, &format!("{path}.{index}"));
        }),
        Value::Number(_) => assert_eq!(stored.as_f64(), kept.as_f64(), "{path}"),
        _ => assert_eq!(stored, kept, "{path}"),
    }
}

/// A restart frees a probe. Of the first controller's pacer, only the rate means anything today.
#[test]
fn version_1_opens_whole() {
    let (stored, rig): (Value, _) = (serde_json::from_str(V1).unwrap(), opened());
    assert_kept(&stored, &json!(rig.engine.snapshot(START)), &["probeUntil", "version", "pacer"], "");
    for host in stored["hosts"].as_array().unwrap() {
        let named = host["state"]["identities"].as_array().into_iter().flatten();
        for lane in named.chain([&host["state"]]) {
            let status = rig.engine.host(host["host"].as_str().unwrap(), lane["identity"].as_str(), START).unwrap();
            assert_eq!(status.per_second, lane["lane"]["pacer"]["learned"]["rate"]["perSecond"].as_f64(), "{host}");
        }
    }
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

#[test]
fn host_state_of_version_2_opens_whole() {
    const V2: &str = include_str!("../fixtures/hosts-v2.json");
    let policy = json!({ "learnPatience": true, "retry": { "maxServerWaitMs": HOUR }, "hosts": { "*.shop.test": { "pace": { "group": "shop" } } } });
    let mut rig = Rig { engine: Rig::new(policy).engine.with_snapshot(serde_json::from_str(V2).unwrap()), now: START };
    let stored: Value = serde_json::from_str(V2).unwrap();
    assert_kept(&stored["hosts"][0], &json!(rig.engine.export_host("limited.test", START)), &[], "");
    assert_kept(&stored["hosts"][1], &json!(rig.engine.export_host("denying.test", START)), &[], "");
    rig.waits(&on("limited"), Reason::RateLimited);
    rig.waits(&on("denying"), Reason::Forbidden);
    rig.waits(&on("unseen.shop"), Reason::ServerWait);
    rig.waits(&on("unseen.siblings"), Reason::ServerWait);
}
