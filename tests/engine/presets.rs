//! Each preset does what its row in the docs says.

use forbear::{Action, Admission, Fault, Outcome, Policy, Preset, Reason, Timer};
use serde_json::json;

use crate::rig::*;

fn preset(name: &str) -> Rig {
    Rig::new(json!({ "preset": name }))
}

fn retried(name: &str) -> Vec<u16> {
    (400..600)
        .filter(|&code| matches!(preset(name).attempt(&page(0), status(code)).action, Action::Wait { .. }))
        .collect()
}

#[test]
fn each_has_its_timers_and_its_slots() {
    let rows = [
        (Rig::new(json!({})), [10_000, 30_000, 600_000], 8),
        (preset("crawler"), [3050, 30_000, 300_000], 8),
        (preset("polite"), [5000, 5000, 5000], 5),
        (preset("userUrl"), [3000, 5000, 30_000], 8),
    ];
    for (mut rig, timers, slots) in rows {
        for number in 0..slots {
            let (_permit, timeouts) = rig.send_timed(&page(number));
            assert_eq!([timeouts.connect_ms, timeouts.silence_ms, timeouts.total_ms], timers);
            rig.now += 500;
        }
        rig.waits(&page(99), Reason::HostBusy);
    }
}

#[test]
fn each_has_a_fixed_pace_and_one_meaning_in_both_languages() {
    for (name, variant) in [("crawler", Preset::Crawler), ("polite", Preset::Polite), ("userUrl", Preset::UserUrl)] {
        let mut rig = preset(name);
        assert_eq!(*rig.engine.policy(), Policy::from(variant));
        let before = rig.host().per_second;
        (0..10).for_each(|number| _ = rig.fetch(&page(number), retry_after(429, 1)));
        assert_eq!(rig.host().per_second, before);
    }
}

#[test]
fn crawler_backs_off_from_a_second_to_a_minute_with_full_jitter() {
    assert_eq!(retried("crawler"), [429, 500, 502, 503, 504]);
    let waits_of = |seed| {
        let mut rig = Rig::seeded(json!({ "preset": "crawler", "retry": { "attempts": 9 } }), seed);
        let first = rig.attempt(&page(0), Fault::ConnectionLost);
        let decisions = std::iter::successors(Some(first), |last| {
            (last.job.attempts() < 8).then(|| rig.retry(last, Fault::ConnectionLost))
        });
        decisions.map(|decision| wait_of(&decision)).collect::<Vec<_>>()
    };
    let runs: Vec<_> = (0..200).map(waits_of).collect();
    for (retry, cap) in [1000, 2000, 4000, 8000, 16_000, 32_000, 60_000, 60_000].into_iter().enumerate() {
        let waits = || runs.iter().map(|run| run[retry]);
        assert_between(waits().min().unwrap(), 0, cap / 10);
        assert_between(waits().max().unwrap(), cap - cap / 10, cap);
    }
}

#[test]
fn crawler_opens_its_breaker_for_five_minutes() {
    let mut rig = preset("crawler");
    _ = rig.fail(5);
    assert_eq!(rig.pause(), Some((Reason::BreakerOpen, 300_000)));
}

#[test]
fn polite_tries_once_and_twice_a_second_and_fails_fast() {
    let mut rig = preset("polite");
    assert_eq!(verdict(&rig.fail(3)), (dead_letter(Some(START + 5000)), Reason::AttemptsSpent));
    for probe_at in [START + 5000, START + 9000] {
        assert_eq!(
            rig.admit(&page(0)),
            Admission::DeadLetter { reason: Reason::BreakerOpen, not_before: Some(probe_at) }
        );
        rig.now = probe_at;
        _ = rig.attempt(&page(0), status(500));
    }
}

#[test]
fn user_url_retries_once_at_once_after_a_fault_and_a_second_after_a_status() {
    assert_eq!(retried("userUrl"), [429].into_iter().chain(500..600).filter(|&code| code != 511).collect::<Vec<_>>());
    let faults = [Outcome::timeout(Timer::Silence), Fault::ConnectFailed.into(), Fault::BodyCut.into()];
    let statuses = [429, 500, 501].map(|code| (Outcome::from(status(code)), 1000));
    for (outcome, wait_ms) in faults.map(|fault| (fault, 0)).into_iter().chain(statuses) {
        let mut rig = preset("userUrl");
        let first = rig.attempt(&page(0), outcome.clone());
        assert_eq!(wait_of(&first), wait_ms, "{outcome:?}");
        assert_eq!(rig.retry(&first, outcome).reason, Reason::AttemptsSpent);
    }
}

#[test]
fn user_url_lets_no_url_lock_a_host_for_more_than_five_seconds() {
    assert!(wait_of(&preset("userUrl").attempt(&page(0), retry_after(429, 5))) >= 5000);
    let mut rig = preset("userUrl");
    assert_eq!((rig.attempt(&page(0), challenge()).action, rig.pause()), (dead_letter(None), None));
    assert_eq!(rig.attempt(&page(0), retry_after(429, 3600)).action, dead_letter(Some(START + HOUR)));
    assert_eq!(rig.pause(), Some((Reason::ServerWait, 5000)));
    for _ in 0..12 {
        rig.now += 6000;
        _ = rig.attempt(&page(0), status(500));
    }
    assert_eq!(rig.pause(), Some((Reason::BreakerOpen, 5000)));
}

#[test]
fn user_url_guards_addresses_and_sizes_and_learns_its_timers() {
    let Policy { guard, timeouts, .. } = Preset::UserUrl.into();
    assert_eq!((guard.public_only, guard.max_body_bytes, timeouts.learn), (true, Some(25_000_000), true));
}
