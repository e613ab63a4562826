//! Which requests must get past a cache, and trying a paused host now.

use forbear::{Attempt, Output};
use serde_json::{Value, json};

use crate::rig::*;

fn block() -> Value {
    json!({ "status": 200, "block": { "kind": "denied", "evidence": "test" } })
}

fn next_send(rig: &mut Rig) -> Option<Attempt> {
    loop {
        match rig.queue.poll(rig.now) {
            Output::Send(attempt) => return Some(attempt),
            Output::Sleep { .. } | Output::Idle | Output::Finished => return None,
            _ => {}
        }
    }
}

fn after(answer: Value) -> Rig {
    let mut rig = Rig::new(|_, options| options.concurrency = 1);
    rig.push_pages(1);
    let attempt = next_send(&mut rig).unwrap();
    rig.queue.handle_outcome(attempt.id, seen(answer), rig.now).unwrap();
    assert_eq!(next_send(&mut rig), None);
    rig
}

#[test]
fn only_canaries_probes_and_pages_that_were_refused_bypass_a_cache() {
    let bypasses = |answers: Vec<Value>| {
        let mut rig = Rig::new(|policy, options| (policy.breaker.failures, options.concurrency) = (2, 1));
        rig.push_pages(3);
        let mut answers = answers.into_iter();
        rig.run(|_| answers.next().unwrap_or_else(article));
        let sent = rig.sent.iter().filter(|(_, attempt)| attempt.bypass_cache);
        sent.map(|(_, it)| (it.canary_of.is_some(), it.job.url().rsplit('/').next().unwrap().to_owned()))
            .collect::<Vec<_>>()
    };
    assert_eq!(bypasses(vec![json!({ "status": 500 })]), []);
    assert_eq!(bypasses(vec![article(), small(7)]), [(true, "0".into())]);
    assert_eq!(bypasses(vec![json!({ "status": 500 }); 2]).len(), 1);
    assert_eq!(bypasses(vec![block()]), [(false, "1".into()), (false, "0".into())]);
}

#[test]
fn a_blocked_host_is_tried_now_and_paused_again_if_it_still_refuses() {
    let mut rig = after(block());
    assert_eq!(rig.queue.try_now("other.test", rig.now), Ok(true));
    assert_eq!(next_send(&mut rig), None);
    assert_eq!(rig.queue.try_now("https://A.test/", rig.now), Ok(true));
    let probe = next_send(&mut rig).unwrap();
    assert!(probe.bypass_cache);
    rig.queue.handle_outcome(probe.id, seen(block()), rig.now).unwrap();
    assert_eq!(next_send(&mut rig), None);
}

#[test]
fn the_pace_that_a_block_has_taught_does_not_delay_a_try() {
    let mut rig = Rig::new(|_, options| options.concurrency = 8);
    rig.push_pages(8);
    for answer in vec![article(); 5].into_iter().chain([block()]) {
        let attempt = next_send(&mut rig).unwrap();
        rig.queue.handle_outcome(attempt.id, seen(answer), rig.now).unwrap();
    }
    assert_eq!(next_send(&mut rig), None);
    assert_eq!(rig.queue.try_now("a.test", rig.now), Ok(true));
    assert!(next_send(&mut rig).is_some());
}

#[test]
fn a_wait_that_the_server_asked_for_is_never_cut_short() {
    for mut answer in [json!({ "status": 429 }), json!({ "status": 503 }), block()] {
        answer["retryAfterMs"] = json!(60_000);
        let mut rig = after(answer);
        rig.now += 59_000;
        assert_eq!(rig.queue.try_now("a.test", rig.now), Ok(false));
        assert_eq!(next_send(&mut rig), None);
    }
}
