//! A job that one queue has stored and another goes on with.

use forbear::{JobId, JobOptions, Progress, Reason};
use serde_json::json;

use crate::rig::*;

/// A new queue whose clock reads `now`, with this one job of the old one's.
fn restored(old: &Rig, id: JobId, now: u64) -> Rig {
    let stored = serde_json::to_string(&old.queue.progress(id).unwrap()).unwrap();
    let mut rig = Rig { now, ..Rig::new(|_, _| {}) };
    rig.queue.push_with(serde_json::from_str::<Progress>(&stored).unwrap(), JobOptions::default(), now);
    rig
}

#[test]
fn a_stored_wait_is_kept_and_a_clock_that_is_set_back_does_not_lengthen_it() {
    let mut old = Rig::new(|_, _| {});
    let id = old.push("https://a.test/");
    old.next_attempt();
    old.answer(id, json!({ "status": 429, "retryAfterMs": 60_000 }));
    let waits = [START, START + 20_000, START - 86_400_000].map(|now| {
        let mut rig = restored(&old, id, now);
        rig.next_attempt();
        rig.now - now
    });
    assert!(waits[0] >= 60_000);
    assert_eq!(waits, [waits[0], waits[0] - 20_000, waits[0]]);
}

#[test]
fn a_post_that_was_out_is_not_sent_again_and_one_that_was_turned_away_is() {
    let mut old = Rig::new(|_, _| {});
    let id = old.queue.push(post("https://a.test/orders"), START);
    old.next_attempt();
    let mut rig = restored(&old, id, START);
    rig.run(|_| panic!("it is sent again"));
    assert_eq!(rig.failures(), [(Reason::OutcomeUnknown, false)]);

    old.answer(id, json!({ "status": 429 }));
    let mut rig = restored(&old, id, START);
    rig.run(|_| article());
    assert_eq!(rig.delivered.len(), 1);
}

#[test]
fn a_dead_letter_is_stored_for_its_second_pass_and_a_job_that_has_failed_for_good_is_not() {
    for (status, is_stored) in [(500, true), (404, false)] {
        let mut old = Rig::new(|policy, _| policy.retry.attempts = 1);
        let id = old.push("https://a.test/");
        old.next_attempt();
        old.answer(id, json!({ "status": status }));
        assert_eq!(old.queue.progress(id).is_some(), is_stored);
        if is_stored {
            let mut rig = restored(&old, id, START);
            rig.run(|_| article());
            assert!(rig.sent[0].1.bypass_cache && rig.delivered.len() == 1);
        }
    }
}

#[test]
fn a_job_that_was_blocked_is_not_answered_from_a_cache() {
    let mut old = Rig::new(|_, _| {});
    let id = old.push("https://a.test/");
    old.next_attempt();
    old.answer(id, json!({ "status": 403, "block": { "kind": "captcha", "vendor": null, "evidence": "" } }));
    assert!(restored(&old, id, START).next_attempt().bypass_cache);
}
