//! A login that only a person can renew.

use forbear::{JobId, Output, Reason};
use serde_json::json;

use crate::rig::{Rig, article, seen};

/// Answers each attempt at once, until the queue has nothing more to say. Returns what else it said.
fn pump(rig: &mut Rig, is_signed_in: bool) -> Vec<Output> {
    let mut said = Vec::new();
    loop {
        match rig.queue.poll(rig.now) {
            Output::Send(attempt) => {
                let answer = if is_signed_in { article() } else { json!({ "status": 401 }) };
                rig.queue.handle_outcome(attempt.id, seen(answer), rig.now).unwrap();
                rig.sent.push((rig.now, attempt));
            }
            Output::Deliver { id, attempts, .. } => {
                assert_eq!(attempts, 1);
                rig.delivered.push(id);
                rig.queue.handle_done(id, rig.now).unwrap();
            }
            Output::Again { .. } | Output::Forget { .. } => {}
            last @ (Output::Idle | Output::Finished | Output::Sleep { .. }) => {
                said.push(last);
                return said;
            }
            other => said.push(other),
        }
    }
}

fn signed_out() -> (Rig, Vec<JobId>) {
    let mut rig = Rig::new(|_, options| options.awaits_logins = true);
    let ids = rig.push_pages(50);
    let said = pump(&mut rig, false);
    assert!(
        matches!(&said[..], [Output::Login { host, pattern: None, .. }, Output::Idle] if host == "a.test"),
        "{said:?}"
    );
    (rig, ids)
}

#[test]
fn jobs_wait_for_as_long_as_it_takes_and_then_go_on_at_no_cost() {
    let (mut rig, _) = signed_out();
    assert_eq!(rig.sent.len(), 5);
    assert_eq!(rig.queue.waits().map(|wait| wait.reason).collect::<Vec<_>>(), [Reason::LoginRequired]);
    rig.now += 7 * 24 * 3_600_000;
    assert_eq!(pump(&mut rig, false), [Output::Idle]);

    // Word of a sign-in that did not take is asked for again.
    rig.queue.handle_login("a.test", None, true, rig.now);
    assert!(matches!(pump(&mut rig, false)[..], [Output::Login { .. }, Output::Idle]));
    rig.queue.handle_login("a.test", None, true, rig.now);
    assert_eq!(pump(&mut rig, true), [Output::Finished]);
    assert_eq!(rig.delivered.len(), 50);
}

#[test]
fn word_of_another_login_frees_nothing_and_a_job_that_waits_can_be_cancelled() {
    let (mut rig, ids) = signed_out();
    rig.queue.handle_login("b.test", None, true, rig.now);
    rig.queue.handle_login("a.test", Some("ann"), true, rig.now);
    assert_eq!(pump(&mut rig, true), [Output::Idle]);
    rig.queue.cancel(ids[0], rig.now).unwrap();
    rig.queue.handle_login("a.test", None, true, rig.now);
    assert_eq!(pump(&mut rig, true), [Output::Finished]);
    assert_eq!(rig.delivered.len(), 49);
}
