//! Clocks that jump: no negative wait, no pause that never ends, and none cut short.

use forbear::{Action, BreakerState, Reason};
use serde_json::json;

use crate::rig::*;

#[test]
fn a_clock_set_back_does_not_lengthen_a_pause() {
    for back in [10_000, HOUR, START] {
        for (response, reason, length) in
            [(retry_after(429, 60), Reason::ServerWait, MINUTE), (challenge(), Reason::Blocked, 2 * MINUTE)]
        {
            let mut rig = Rig::fixed();
            _ = rig.attempt(&page(0), response);
            rig.now -= back;
            assert_eq!((rig.pause(), rig.restarted().pause()), (Some((reason, length)), Some((reason, length))));
            assert_between(rig.waits(&page(1), reason), length, length + 2000);
            rig.now += length - 1;
            rig.waits(&page(1), reason);
            rig.now += 1;
            _ = rig.send(&page(1));
        }
    }
}

#[test]
fn a_clock_set_back_does_not_show_a_breaker_as_open_again() {
    let mut rig = Rig::fixed();
    _ = rig.fail(5);
    _ = rig.send_when_ready(&page(0));
    rig.now -= HOUR;
    assert_eq!(rig.host().breaker, BreakerState::HalfOpen);
}

#[test]
fn one_call_with_an_early_time_does_not_cut_a_pause_short() {
    for back in [1500, HOUR] {
        let mut rig = Rig::fixed();
        _ = rig.attempt(&page(0), retry_after(429, 60));
        rig.now = START - back;
        rig.waits(&page(1), Reason::ServerWait);
        rig.now = START + 59_999;
        rig.waits(&page(1), Reason::ServerWait);
        rig.now += 1;
        _ = rig.send(&page(1));
    }
}

#[test]
fn a_lost_permit_still_expires_after_the_clock_is_set_back() {
    let mut rig = Rig::new(json!({ "pace": { "concurrency": 1 } }));
    _ = rig.send(&page(0));
    rig.now -= 24 * HOUR;
    let since = rig.now;
    _ = rig.send_when_ready(&page(1));
    assert_between(rig.now - since, 10 * MINUTE, 11 * MINUTE);
}

#[test]
fn a_report_from_before_its_send_gets_its_usual_decision() {
    let mut rig = Rig::new(json!({}));
    let [good, refused] = rig.send_pages(2).try_into().unwrap();
    rig.now -= HOUR;
    assert_eq!(rig.report(good, status(200)).action, Action::Accept);
    assert_between(wait_of(&rig.report(refused, retry_after(429, 5))), 5000, 5500);
}

#[test]
fn after_a_long_sleep_pauses_are_over_and_slots_are_free() {
    for wake in [START + 48 * HOUR, u64::MAX] {
        let mut rig = Rig::fixed();
        let refused = rig.send_pages(8).remove(0);
        _ = rig.report(refused, retry_after(429, 3600));
        rig.now = wake;
        rig.send_pages(8);
    }
}

#[test]
fn a_clock_that_leaps_back_to_about_where_it_was_does_not_cut_a_pause_short() {
    let mut rig = Rig::fixed();
    _ = rig.attempt(&page(0), retry_after(429, 60));
    rig.now = START - HOUR;
    rig.waits(&page(1), Reason::ServerWait);
    rig.now = START - 500;
    assert!(rig.waits(&page(1), Reason::ServerWait) >= MINUTE);
}
