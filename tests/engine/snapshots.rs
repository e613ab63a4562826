//! State that outlives its engine.

use forbear::{BreakerState, Engine, Error, Policy, Reason, Snapshot};
use serde_json::{Value, json};

use crate::rig::*;

fn open(stored: Value) -> Result<Rig, String> {
    let snapshot: Snapshot = serde_json::from_value(stored).map_err(|error| error.to_string())?;
    Ok(Rig { engine: Engine::new(Policy::default()).unwrap().with_seed(1).with_snapshot(snapshot), now: START })
}

#[test]
fn a_pause_holds_and_runs_on_while_the_process_is_gone() {
    let mut rig = Rig::new(json!({}));
    _ = rig.attempt(&page(0), retry_after(429, 60));
    rig.now += 10_000;
    let mut next = rig.restarted();
    assert_eq!(next.engine.snapshot(rig.now), rig.engine.snapshot(rig.now));
    next.now += 20_000;
    assert_eq!(next.pause(), Some((Reason::ServerWait, 30_000)));
    assert_eq!(next.host().per_second, rig.host().per_second);
}

#[test]
fn a_restart_frees_slots_and_probes() {
    let mut rig = Rig::fixed();
    _ = rig.send_pages(2);
    _ = rig.attempt(&page(0), challenge());
    (0..5).for_each(|number| _ = rig.attempt(&page(number).with_identity("one"), status(500)));
    let probe = rig.send_when_ready(&page(0));

    let mut next = rig.restarted();
    assert_eq!((next.host().in_flight, next.host().breaker), (0, BreakerState::HalfOpen));
    _ = next.send(&page(1));
    next.waits(&page(2), Reason::Probing);
    assert_eq!(next.engine.report(probe, status(200), next.now), Err(Error::PermitForeign));
}

#[test]
fn a_stored_job_goes_on_where_it_was() {
    let mut rig = Rig::fixed();
    let hop = rig.attempt(&post().with_identity("one").with_patient_from(START), redirect(307, "/next"));
    let job = rig.retry(&hop, status(429)).job;
    assert_eq!(through_json(&job), job);
}

#[test]
fn a_snapshot_holds_no_path_or_query() {
    let mut rig = Rig::new(json!({ "block": { "canary": true } }));
    for response in [status(200).text("<p>Kettles</p>"), status(403), challenge()] {
        _ = rig.attempt(&get("https://a.test/secret?token=secret"), response);
    }
    assert!(!json!(rig.engine.snapshot(rig.now)).to_string().contains("secret"));
}

#[test]
fn a_newer_or_damaged_snapshot_is_refused_with_the_cause() {
    let host = |name: Value| json!({ "version": 1, "at": 0, "hosts": [{ "version": 1, "host": name, "state": {} }] });
    let cases = [
        (json!({ "version": 2 }), "format version 2, from a newer forbear"),
        (json!({ "version": 0 }), "format version 0, which no forbear writes"),
        (json!({ "version": "1" }), "is not a whole number"),
        (json!({}), "its version is missing"),
        (json!({ "version": 1, "at": 0 }), "missing field `hosts`"),
        (host(json!("")), "`host` is not a host name"),
    ];
    for (stored, cause) in cases {
        let message = open(stored).err().unwrap();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_absurd_time_cannot_lock_a_host_for_more_than_a_day() {
    let mut rig = Rig::fixed();
    _ = rig.attempt(&page(0), retry_after(429, 60));
    let mut stored = json!(rig.engine.snapshot(rig.now));
    stored["hosts"][0]["state"]["lane"]["pause"]["until"] = json!(1e300);
    assert_eq!(open(stored).unwrap().pause(), Some((Reason::ServerWait, 24 * HOUR)));
}

#[test]
fn a_pause_has_the_same_time_left_whenever_the_snapshot_is_taken() {
    let mut rig = Rig::fixed();
    _ = rig.attempt(&page(0), retry_after(429, 60));
    for elapsed in [0, 1, 1000, 59_999] {
        rig.now = START + elapsed;
        assert_eq!(rig.restarted().pause(), Some((Reason::ServerWait, MINUTE - elapsed)));
    }
}

#[test]
fn an_engine_keeps_its_seed_when_it_starts_from_a_snapshot() {
    let waits = |mut rig: Rig| [0, 1, 2].map(|number| wait_of(&rig.attempt(&page(number), status(500))));
    assert_eq!(waits(Rig::fixed().restarted()), waits(Rig::fixed()));
}

#[test]
fn identities_may_be_stored_in_any_order() {
    let jobs = ["a", "b", "c", "d"].map(|identity| page(0).with_identity(identity));
    let mut rig = Rig::fixed();
    jobs.iter().for_each(|job| _ = rig.attempt(job, retry_after(429, 60)));
    let mut stored = json!(rig.engine.snapshot(rig.now));
    stored["hosts"][0]["state"]["identities"].as_array_mut().unwrap().reverse();
    assert_eq!(open(stored).unwrap().engine.snapshot(START), rig.engine.snapshot(START));
}
