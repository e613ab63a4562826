//! Learned timers: a little above the slowest healthy request, and never at the cost of a slow page.

use forbear::{Job, Outcome, Timer, Timings};
use serde_json::json;

use crate::rig::*;

const FULL: [u64; 2] = [10_000, 30_000];

fn learning() -> Rig {
    Rig::new(json!({ "timeouts": { "learn": true } }))
}

fn serve(rig: &mut Rig, count: u32, connect_ms: f64, first_byte_ms: f64) {
    let mut timings = Timings::default();
    (timings.connect_ms, timings.first_byte_ms) = (Some(connect_ms), Some(first_byte_ms));
    (0..count).for_each(|number| _ = rig.attempt(&page(number), Outcome::from(status(200)).timings(timings)));
}

/// The connect and silence timers that a job would get.
fn timers(rig: &mut Rig, job: &Job) -> [u64; 2] {
    let (permit, timeouts) = rig.send_timed(job);
    rig.engine.cancel(permit, rig.now).unwrap();
    assert_eq!(timeouts.total_ms, 600_000);
    [timeouts.connect_ms, timeouts.silence_ms]
}

#[test]
fn after_ten_healthy_requests_they_are_half_again_the_slowest() {
    let mut rig = learning();
    serve(&mut rig, 9, 100.0, 200.0);
    assert_eq!(timers(&mut rig, &page(0)), FULL);
    serve(&mut rig, 1, 800.0, 2000.0);
    assert_eq!(timers(&mut rig, &page(0)), [1200, 3000]);
    assert_eq!(rig.host().timeouts.silence_ms, 3000);
    assert_eq!(timers(&mut rig.restarted(), &page(0)), [1200, 3000]);
    assert_eq!(timers(&mut rig, &get("https://b.test/")), FULL);
}

#[test]
fn they_stay_between_a_floor_and_the_configured_value_and_forget_slowly() {
    let mut rig = learning();
    serve(&mut rig, 10, 1.0, 1.0);
    assert_eq!(timers(&mut rig, &page(0)), [1000, 1000]);
    serve(&mut rig, 1, 9000.0, 28_000.0);
    assert_eq!(timers(&mut rig, &page(0)), FULL);
    serve(&mut rig, 700, 1.0, 1.0);
    assert_between(timers(&mut rig, &page(0))[1], 20_000, 22_000);
}

#[test]
fn with_no_timings_they_follow_the_whole_request() {
    let mut rig = learning();
    for number in 0..10 {
        let permit = rig.send(&page(number));
        rig.now += 2000;
        _ = rig.report(permit, status(200));
    }
    assert_eq!(timers(&mut rig, &page(0)), [3000, 3000]);
}

#[test]
fn a_retry_after_a_learned_timer_gets_the_full_value_and_the_host_is_not_blamed() {
    let mut rig = learning();
    serve(&mut rig, 10, 1.0, 1.0);
    let cut_short = rig.attempt(&page(0), Outcome::timeout(Timer::Silence));
    assert_eq!((timers(&mut rig, &cut_short.job), rig.host().failures), (FULL, 0));
    _ = rig.retry(&cut_short, Outcome::timeout(Timer::Silence));
    assert_eq!(rig.host().failures, 1);
}

#[test]
fn a_request_that_has_no_second_chance_gets_the_full_value_and_so_does_a_probe() {
    let streamed = serde_json::from_value(json!({ "url": "https://a.test/", "method": "PUT", "once": true })).unwrap();
    let one_attempt = Rig::new(json!({ "timeouts": { "learn": true }, "retry": { "attempts": 1 } }));
    for (mut rig, job) in
        [(learning(), post()), (learning(), streamed), (one_attempt, page(0)), (Rig::fixed(), page(0))]
    {
        serve(&mut rig, 10, 1.0, 1.0);
        assert_eq!(timers(&mut rig, &job), FULL);
    }
    let mut rig = learning();
    serve(&mut rig, 10, 1.0, 1.0);
    rig.now += wait_of(&rig.fail(5));
    assert_eq!(timers(&mut rig, &page(0)), FULL);
}

#[test]
fn a_request_that_failed_teaches_them_nothing() {
    let mut rig = learning();
    serve(&mut rig, 10, 1.0, 1.0);
    let permit = rig.send(&page(0));
    rig.now += 20_000;
    _ = rig.report(permit, status(504));
    assert_eq!(timers(&mut rig, &page(0)), [1000, 1000]);
}

#[test]
fn the_connect_timer_covers_lookup_connection_and_handshake_and_a_reused_connection_leaves_it_alone() {
    let mut rig = learning();
    let mut timings = Timings::default();
    timings.first_byte_ms = Some(5000.0);
    let reused = Outcome::from(status(200)).timings(timings);
    (timings.dns_ms, timings.connect_ms, timings.tls_ms) = (Some(500.0), Some(700.0), Some(800.0));
    _ = rig.attempt(&page(0), Outcome::from(status(200)).timings(timings));
    (1..10).for_each(|number| _ = rig.attempt(&page(number), reused.clone()));
    assert_eq!(timers(&mut rig, &page(0)), [3000, 7500]);
    serve(&mut rig, 700, 1.0, 1.0);
    assert_between(timers(&mut rig, &page(0))[0], 1400, 1600);
}
