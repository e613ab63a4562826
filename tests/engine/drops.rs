//! Timers on a host that limits by dropping requests.

use forbear::{Admission, Job, Outcome, Timer};
use serde_json::{Value, json};

use crate::rig::*;

const FULL: u64 = 30_000;

/// An engine that knows a quick host to drop requests. The state is also the frozen sample of `wasSilent`.
fn knowing(policy: Value) -> Rig {
    let Rig { engine, now } = Rig::new(policy);
    let mut snapshot = json!(engine.snapshot(now));
    snapshot["hosts"] = json!([serde_json::from_str::<Value>(include_str!("../fixtures/host-drops-v2.json")).unwrap()]);
    Rig { engine: engine.with_snapshot(serde_json::from_value(snapshot).unwrap()), now }
}

fn silence_ms(mut rig: Rig, job: &Job) -> u64 {
    rig.send_timed(job).1.silence_ms
}

fn learning() -> Rig {
    knowing(json!({ "pace": { "learn": true }, "timeouts": { "learnDrops": true } }))
}

#[test]
fn the_timers_of_a_slow_page_double_and_its_last_two_tries_get_the_configured_ones() {
    let (mut rig, mut job) = (learning(), page(0));
    for expected in [1000, 2000, 4000, FULL, FULL] {
        let (permit, timeouts) = loop {
            match rig.admit(&job) {
                Admission::Send { permit, timeouts } => break (permit, timeouts),
                Admission::Wait { wait_ms, .. } => rig.now += wait_ms,
                other => panic!("{other:?}"),
            }
        };
        rig.now += timeouts.silence_ms;
        assert_eq!(timeouts.silence_ms, expected);
        job = rig.report(permit, Outcome::timeout(Timer::Silence)).job;
    }
}

#[test]
fn they_are_kept_over_a_restart_and_need_the_option_a_learned_pace_and_a_request_that_can_be_repeated() {
    assert_eq!(silence_ms(learning().restarted(), &page(0)), 1000);
    assert_eq!(silence_ms(learning(), &post()), FULL);
    for (pace, drops) in [(true, false), (false, true)] {
        let rig = knowing(json!({ "pace": { "learn": pace }, "timeouts": { "learnDrops": drops } }));
        assert_eq!(silence_ms(rig, &page(0)), FULL);
    }
}

#[test]
fn to_switch_learned_timers_off_switches_these_off_too() {
    for (learn, expected) in [(false, FULL), (true, 1000)] {
        let hosts = json!({ "a.test": { "timeouts": { "learn": learn } } });
        let rig = knowing(json!({ "timeouts": { "learnDrops": true }, "hosts": hosts }));
        assert_eq!(silence_ms(rig, &page(0)), expected);
    }
}

#[test]
fn a_page_that_slips_in_between_the_timeouts_does_not_hide_how_long_the_host_was_shut() {
    let mut rig = Rig::new(json!({ "pace": { "learn": true, "concurrency": 8 } }));
    let serve = |rig: &mut Rig, number| {
        let permit = rig.send(&page(number));
        rig.now += 10;
        _ = rig.report(permit, status(200));
    };
    (0..40).for_each(|number| serve(&mut rig, number));
    let dropped: Vec<_> = (40..48).map(|number| rig.send(&page(number))).collect();
    rig.now += FULL;
    for (index, permit) in dropped.into_iter().enumerate() {
        _ = rig.report(permit, Outcome::timeout(Timer::Silence));
        if index == 0 {
            serve(&mut rig, 48);
        }
    }
    rig.now += 5000;
    serve(&mut rig, 49);
    // Its 41 pages took half a minute.
    let per_second = rig.host().per_second.unwrap();
    assert!((1.0..1.6).contains(&per_second), "{per_second}");
}
