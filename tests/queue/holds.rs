//! Pages that are held on suspicion, and the canaries that settle them.

use forbear::{Attempt, JobId};
use serde_json::json;

use crate::rig::*;

fn number(attempt: &Attempt) -> usize {
    attempt.job.url().rsplit('/').next().unwrap().parse().unwrap()
}

fn serial() -> Rig {
    Rig::new(|_, options| options.concurrency = 1)
}

#[test]
fn a_canary_repeats_the_request_of_its_own_url_less_what_redirects_dropped() {
    let mut rig = serial();
    let good = rig.push("https://a.test/0");
    rig.run(|it| if it.job.hops() == 0 { redirect(302, "https://b.test/0") } else { article() });
    rig.push("https://b.test/1");
    rig.run(|it| if number(it) == 1 { small(7) } else { article() });
    let (_, canary) = rig.sent.last().unwrap();
    assert_eq!((canary.canary_of, canary.job.url()), (Some(good), "https://b.test/0"));
    assert!(canary.drop_headers.contains(&"authorization".to_owned()));
    assert_eq!(rig.delivered.len(), 2);
}

#[test]
fn a_canary_whose_link_worked_once_proves_nothing_and_no_page_is_lost() {
    for small_page in [5, 9] {
        let mut rig = serial();
        rig.push_pages(10);
        let mut used = [false; 10];
        rig.run(|it| match std::mem::replace(&mut used[number(it)], true) {
            true => json!({ "status": 403 }),
            false if number(it) == small_page => small(7),
            false => article(),
        });
        assert_eq!((rig.delivered.len(), rig.failed.len(), rig.sent.len()), (10, 0, 11));
    }
}

#[test]
fn a_page_that_no_canary_could_prove_is_fetched_again_if_the_host_then_blocks() {
    let mut rig = serial();
    let held = rig.push_pages(5)[2];
    let block = json!({ "status": 403, "block": { "kind": "captcha", "vendor": null, "evidence": "" } });
    let mut answers = [article(), article(), small(7), json!({ "status": 403 }), block].into_iter();
    rig.run(|_| answers.next().unwrap_or_else(article));
    assert_eq!(rig.sent.iter().filter(|(_, attempt)| attempt.id == held).count(), 2);
    assert_eq!(rig.delivered.len(), 5);
}

#[test]
fn held_pages_are_bounded_by_bytes_and_their_host_waits_meanwhile() {
    const MB: u64 = 1 << 20;
    let mut rig = Rig::new(|_, _| {});
    rig.push_pages(500);
    rig.run(|it| match it.canary_of {
        Some(_) => json!({ "status": 200, "bytes": 5 * MB, "latency": 20_000 }),
        None if number(it) < 8 => json!({ "status": 200, "bytes": 5 * MB }),
        None => json!({ "status": 200, "bytes": MB, "likeness": 7 }),
    });
    let while_held = rig.sent.iter().filter(|(at, it)| *at < START + 20_000 && number(it) >= 8).count();
    assert!((64..=72).contains(&while_held), "{while_held}");
    assert_eq!(rig.delivered.len(), 500);
}

/// A page that is held, and its canary, which is out.
fn holding(rig: &mut Rig) -> (JobId, Attempt) {
    rig.push_pages(2);
    rig.run(|_| article());
    let held = rig.push("https://a.test/2");
    rig.next_attempt();
    rig.answer(held, small(7));
    let canary = rig.next_attempt();
    assert!(canary.canary_of.is_some());
    (held, canary)
}

#[test]
fn a_held_page_outlasts_its_deadline_and_is_stored_as_not_yet_tried() {
    let mut rig = Rig::new(|_, options| (options.deadline_ms, options.second_pass) = (Some(1000), false));
    let (held, canary) = holding(&mut rig);
    assert_eq!(rig.queue.progress(held).unwrap().job().attempts(), 0);
    rig.now += 5000;
    _ = rig.queue.poll(rig.now);
    rig.answer(canary.id, article());
    rig.run(|_| panic!("nothing more is to be sent"));
    assert_eq!((rig.delivered.last(), rig.failed.len()), (Some(&held), 0));
}

#[test]
fn a_held_page_that_is_cancelled_is_not_delivered() {
    let mut rig = serial();
    let (held, canary) = holding(&mut rig);
    rig.queue.cancel(held, rig.now).unwrap();
    rig.answer(canary.id, article());
    rig.run(|_| panic!("nothing more is to be sent"));
    assert!(!rig.delivered.contains(&held));
}

#[test]
fn a_canary_that_the_pump_cannot_make_loses_no_page() {
    let mut rig = serial();
    let (held, canary) = holding(&mut rig);
    rig.queue.cancel(canary.id, rig.now).unwrap();
    rig.run(|_| panic!("nothing more is to be sent"));
    assert_eq!(rig.delivered.last(), Some(&held));
}
