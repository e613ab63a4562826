//! Permits belong to one engine, and expire. Rust's types rule out using one twice.

use std::io;

use forbear::{Action, Error, Outcome, Reason, Timer};
use serde_json::json;

use crate::rig::*;

#[test]
fn a_foreign_permit_is_refused_and_changes_nothing() {
    let mut rig = Rig::fixed();
    let own = rig.send(&page(0));
    let before = rig.engine.snapshot(rig.now);
    let other_seed = Rig::seeded(json!({}), 2).send(&page(0));
    let other_job = Rig::fixed().send(&page(1));
    let never_issued = Rig::fixed().send_pages(3).remove(2);
    assert_eq!(rig.engine.report(other_seed, status(500), rig.now), Err(Error::PermitForeign));
    assert_eq!(rig.engine.report(other_job, status(500), rig.now), Err(Error::PermitForeign));
    assert_eq!(rig.engine.cancel(never_issued, rig.now), Err(Error::PermitForeign));
    assert_eq!((rig.engine.snapshot(rig.now), rig.host().in_flight), (before, 1));
    assert_eq!(rig.report(own, status(200)).action, Action::Accept);
}

#[test]
fn a_copy_of_a_used_permit_is_refused_even_when_its_slot_is_in_use_again() {
    let copy = || Rig::fixed().send(&page(0));
    let mut rig = Rig::fixed();
    _ = rig.attempt(&page(0), status(200));
    assert_eq!(rig.engine.report(copy(), status(200), rig.now), Err(Error::PermitUsed));
    _ = rig.send(&page(0));
    assert_eq!(rig.engine.cancel(copy(), rig.now), Err(Error::PermitUsed));
    assert_eq!(rig.host().in_flight, 1);
}

#[test]
fn a_permit_lasts_the_total_timer_and_a_grace() {
    let mut rig = Rig::new(json!({ "pace": { "concurrency": 1 } }));
    let lost = rig.send(&page(0));
    rig.now += 10 * MINUTE + 4999;
    rig.waits(&page(1), Reason::HostBusy);
    rig.now += 1;
    assert_eq!((rig.host().in_flight, rig.engine.stats(rig.now).in_flight), (0, 0));
    _ = rig.send(&page(1));
    rig.engine.cancel(lost, rig.now).unwrap();
    assert_eq!(rig.host().in_flight, 1, "its slot is freed once");
}

#[test]
fn an_expired_permit_gets_a_decision_and_its_wait_counts_but_moves_neither_breaker_nor_pace() {
    let mut rig = Rig::new(json!({}));
    let mut permits = rig.send_pages(8);
    rig.now += HOUR;
    let asking = permits.pop().unwrap();
    for permit in permits {
        let decision = rig.report(permit, status(500));
        assert_eq!((decision.reason, decision.job.attempts()), (Reason::ServerError, 1));
    }
    assert!(wait_of(&rig.report(asking, retry_after(429, 30))) >= 30_000);
    assert_eq!((rig.host().failures, rig.host().per_second), (0, None));
    assert_eq!(rig.pause(), Some((Reason::ServerWait, 30_000)));
}

#[test]
fn a_burst_of_refusals_is_one_lesson() {
    let mut rig = Rig::new(json!({ "pace": { "concurrency": 16 } }));
    let permits = rig.send_pages(16);
    rig.now += 100;
    let decisions: Vec<_> = permits.into_iter().map(|permit| rig.report(permit, retry_after(429, 1))).collect();
    for kind in ["pace_changed", "host_paused"] {
        assert_eq!(decisions.iter().flat_map(|decision| events(decision, kind)).count(), 1, "{kind}");
    }
}

#[test]
fn an_observation_gives_the_same_decision_as_its_outcome() {
    for response in [retry_after(429, 7), challenge(), redirect(302, "/next"), quota(200, 0, 9)] {
        let mut rig = Rig::new(json!({}));
        let permit = rig.send(&page(0));
        let logged = through_json(&rig.engine.observe(&permit, response.clone(), rig.now).unwrap());
        assert_eq!(rig.report(permit, logged), Rig::new(json!({})).attempt(&page(0), response));
    }
}

#[test]
fn a_foreign_permit_is_not_taken_for_a_used_one_nor_a_used_one_for_a_foreign_one() {
    let mut rig = Rig::fixed();
    _ = rig.attempt(&page(0), status(200));
    _ = rig.send(&page(1));
    let (foreign, used) = (Rig::seeded(json!({}), 2).send(&page(0)), Rig::fixed().send(&page(0)));
    assert_eq!(rig.engine.observe(&foreign, status(200), rig.now), Err(Error::PermitForeign));
    assert_eq!(rig.engine.observe(&used, status(200), rig.now), Err(Error::PermitUsed));
}

#[test]
fn each_permit_expires_at_its_own_time() {
    let mut rig = Rig::new(json!({ "pace": { "concurrency": 2 } }));
    _ = rig.send(&page(0));
    rig.now += 5 * MINUTE;
    _ = rig.send(&page(1));
    for number in 2..4 {
        rig.now = START + number * 5 * MINUTE + 5000;
        _ = rig.send(&page(number as u32));
        rig.waits(&page(9), Reason::HostBusy);
    }
}

#[test]
fn an_observation_of_a_failure_says_which_timer_fired_or_in_which_phase_it_came() {
    let mut rig = Rig::fixed();
    let permit = rig.send(&page(0));
    let observe = |outcome| json!(rig.engine.observe(&permit, outcome, rig.now).unwrap());
    assert_eq!(observe(Outcome::timeout(Timer::Total)), json!({ "fault": "timeout", "timeout": "total" }));
    let refused = Outcome::error(&io::Error::from(io::ErrorKind::ConnectionRefused));
    assert_eq!(observe(refused), json!({ "fault": "connect_failed", "phase": "connect", "sent": false }));
}
