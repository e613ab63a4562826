//! Outages: the breaker, its one probe, and the host's patience.

use forbear::{Action, Admission, BreakerState, Fault, Reason};
use serde_json::json;

use crate::rig::*;

/// A host whose breaker has been open, and is ready for its probe.
fn half_open() -> Rig {
    let mut rig = Rig::fixed();
    _ = rig.fail(5);
    rig.now += 1000;
    rig
}

#[test]
fn five_failing_jobs_in_a_row_open_it_for_a_second() {
    let mut rig = Rig::fixed();
    assert_eq!(rig.fail(4).events, []);
    let fifth = rig.attempt(&page(0).with_identity("any"), Fault::ConnectFailed);
    assert_eq!(json!(fifth.events), json!([{ "type": "breaker_opened", "host": "a.test", "waitMs": 1000 }]));
    assert_eq!((wait_of(&fifth), rig.host().breaker), (1000, BreakerState::Open));
    rig.now += 999;
    assert_eq!(rig.waits(&page(1).with_identity("another"), Reason::BreakerOpen), 1);
    rig.now += 1;
    assert_eq!(rig.host().breaker, BreakerState::HalfOpen);
}

#[test]
fn a_job_counts_once_and_jobs_for_one_url_count_each() {
    let mut rig = Rig::new(json!({ "retry": { "attempts": 20 } }));
    let mut decision = rig.attempt(&page(0), status(500));
    for _ in 0..10 {
        decision = rig.retry(&decision, status(500));
    }
    assert_eq!(rig.host().failures, 1);
    (0..4).for_each(|_| _ = rig.attempt(&page(0), status(500)));
    assert_eq!(rig.host().breaker, BreakerState::Open);
}

#[test]
fn any_answer_ends_the_run_and_its_jobs_count_again_in_the_next() {
    for code in [200, 403, 404] {
        let mut rig = Rig::fixed();
        let failed = rig.fail(4);
        _ = rig.attempt(&page(0), status(code));
        assert_eq!(rig.host().failures, 0);
        _ = rig.retry(&failed, status(500));
        assert_eq!(rig.host().failures, 1);
    }
}

#[test]
fn refusals_and_blocks_do_not_count() {
    for response in [status(429), challenge(), status(503).header("cf-mitigated", "challenge")] {
        let mut rig = Rig::fixed();
        rig.send_pages(8).into_iter().for_each(|permit| _ = rig.report(permit, response.clone()));
        assert_eq!((rig.host().failures, rig.host().breaker), (0, BreakerState::Closed));
    }
}

#[test]
fn one_probe_goes_and_its_success_lets_everybody_go() {
    let mut rig = half_open();
    let probe = rig.send(&page(0));
    (1..100).for_each(|number| _ = rig.waits(&page(number), Reason::Probing));
    assert_eq!(json!(rig.report(probe, status(200)).events), json!([{ "type": "breaker_closed", "host": "a.test" }]));
    rig.send_pages(8);
}

#[test]
fn each_failed_probe_doubles_the_time_up_to_five_minutes_and_a_success_resets_it() {
    let mut rig = Rig::new(json!({ "patienceMs": 24 * HOUR, "retry": { "attempts": 99, "maxMs": 0 } }));
    let mut decision = rig.fail(5);
    for seconds in [2, 4, 8, 16, 32, 64, 128, 256, 300, 300] {
        decision = rig.retry(&decision, status(500));
        assert_eq!(rig.pause(), Some((Reason::BreakerOpen, seconds * 1000)));
    }
    _ = rig.retry(&decision, status(200));
    assert_eq!(wait_of(&rig.fail(5)), 1000);
}

#[test]
fn a_probe_that_shows_nothing_makes_way_for_another() {
    let mut rig = half_open();
    let cancelled = rig.send(&page(0));
    rig.engine.cancel(cancelled, rig.now).unwrap();
    for fault in [Fault::Aborted, Fault::CallerError, Fault::ProxyFailed] {
        _ = rig.attempt(&page(1), fault);
        assert_eq!(rig.host().breaker, BreakerState::HalfOpen);
    }
    _ = rig.send(&page(2));
    rig.waits(&page(3), Reason::Probing);
}

#[test]
fn a_silent_probe_is_replaced_after_the_connect_and_silence_timers() {
    let mut rig = Rig::new(json!({ "pace": { "concurrency": 1 } }));
    _ = rig.fail(5);
    let silent = rig.send_when_ready(&page(0));
    rig.now += 39_999;
    assert_eq!(rig.waits(&page(1), Reason::Probing), 1);
    rig.now += 1;
    let second = rig.send(&page(1));
    assert_eq!(rig.host().in_flight, 1);
    assert_eq!(rig.report(silent, status(500)).events, []);
    rig.waits(&page(2), Reason::Probing);
    _ = rig.report(second, status(200));
    assert_eq!(rig.host().breaker, BreakerState::Closed);
}

#[test]
fn a_host_that_is_only_slow_gets_a_probe_that_may_finish() {
    let mut rig = half_open();
    let first = rig.send(&page(0));
    rig.now += 40_000;
    let second = rig.send(&page(1));
    assert_eq!(rig.report(first, status(200)).action, Action::Accept);
    rig.engine.cancel(second, rig.now).unwrap();
    let third = rig.send(&page(2));
    rig.now += 100_000;
    rig.waits(&page(3), Reason::Probing);
    assert_eq!(events(&rig.report(third, status(200)), "breaker_closed").len(), 1);
}

#[test]
fn a_result_from_before_the_trip_neither_closes_nor_lengthens_it() {
    let mut rig = Rig::fixed();
    let [success, failure, cancelled, asking] = rig.send_pages(4).try_into().unwrap();
    _ = rig.fail(5);
    assert_eq!(rig.report(success, status(200)).action, Action::Accept);
    assert_eq!(wait_of(&rig.report(failure, status(500))), 1000);
    assert_eq!(rig.pause(), Some((Reason::BreakerOpen, 1000)));
    _ = rig.send_when_ready(&page(9));
    rig.engine.cancel(cancelled, rig.now).unwrap();
    rig.waits(&page(10), Reason::Probing);
    _ = rig.report(asking, retry_after(503, 90));
    assert_eq!(rig.pause(), Some((Reason::ServerWait, 90_000)));
}

#[test]
fn jobs_wait_while_the_wait_ends_within_the_patience_and_then_only_probes_go() {
    let mut rig = Rig::new(json!({ "patienceMs": 7000 }));
    _ = rig.fail(5);
    _ = rig.fetch(&page(0), status(500));
    assert_eq!(wait_of(&rig.fetch(&page(1), status(500))), 4000, "it ends with the patience");
    let not_before = Some(START + 15_000);
    assert_eq!(verdict(&rig.fetch(&page(2), status(500))), (dead_letter(not_before), Reason::BreakerOpen));
    assert_eq!(rig.admit(&page(3)), Admission::DeadLetter { reason: Reason::BreakerOpen, not_before });

    rig.now = START + 15_000;
    let probe = rig.send(&page(4));
    assert!(matches!(rig.admit(&page(5)), Admission::DeadLetter { reason: Reason::BreakerOpen, .. }));
    rig.waits(&page(5).with_patient_from(rig.now), Reason::Probing);
    _ = rig.report(probe, status(200));
    assert_eq!(wait_of(&rig.fail(5)), 1000, "a success ends the episode");
}

#[test]
fn jobs_that_sat_out_the_servers_own_wait_are_not_dropped_while_the_probe_is_out() {
    let mut rig = Rig::new(json!({ "patienceMs": 20_000, "pace": { "learn": false } }));
    rig.send_pages(8).into_iter().for_each(|permit| _ = rig.report(permit, retry_after(503, 30)));
    let probe = rig.send_when_ready(&page(0));
    rig.waits(&page(1), Reason::Probing);
    assert_eq!(rig.report(probe, status(500)).reason, Reason::BreakerOpen, "the patience is over");
}

#[test]
fn an_outage_that_nobody_has_met_for_long_is_a_new_episode() {
    let mut rig = half_open();
    rig.now += HOUR;
    assert_eq!(wait_of(&rig.attempt(&page(0), status(500))), 2000);
}

#[test]
fn a_501_or_505_is_an_answer_and_any_other_5xx_a_failure() {
    for (code, failures) in [(501, 0), (505, 0), (507, 3)] {
        let mut rig = Rig::fixed();
        _ = rig.fail(2);
        _ = rig.attempt(&page(0), status(code));
        assert_eq!(rig.host().failures, failures, "{code}");
    }
}

#[test]
fn only_an_answer_to_a_replaced_probe_shows_that_a_host_is_slow() {
    let mut rig = Rig::fixed();
    let early = rig.send(&page(0));
    _ = rig.fail(5);
    _ = rig.report(early, status(200));
    let silent = rig.send_when_ready(&page(1));
    rig.now += 40_000;
    _ = rig.send(&page(2));
    _ = rig.report(silent, status(500));
    for number in [3, 4] {
        rig.now += 40_000;
        _ = rig.send(&page(number));
    }
}

#[test]
fn a_503_for_a_rate_that_has_since_been_lowered_is_no_sign_of_an_outage() {
    for (code, failures) in [(503, 0), (500, 4)] {
        let mut rig = Rig::new(json!({}));
        let in_flight = rig.send_pages(4);
        _ = rig.attempt(&page(9), retry_after(429, 1));
        in_flight.into_iter().for_each(|permit| _ = rig.report(permit, status(code)));
        assert_eq!(rig.host().failures, failures, "{code}");
    }
}

#[test]
fn a_slow_host_gets_a_probe_that_may_finish_after_a_block_too() {
    let mut rig = Rig::fixed();
    let early = rig.send(&page(0));
    _ = rig.attempt(&page(1), challenge());
    _ = rig.report(early, status(200));
    let silent = rig.send_when_ready(&page(2));
    rig.now += 40_000;
    let second = rig.send(&page(3));
    _ = rig.report(silent, status(200));
    rig.engine.cancel(second, rig.now).unwrap();
    _ = rig.send(&page(4));
    rig.now += 100_000;
    rig.waits(&page(5), Reason::Probing);
}
