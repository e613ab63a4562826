//! A body that fails while the user is reading it.

use forbear::{Asked, Engine, Fault, JobId, Output, Queue, QueueOptions, Reason, Response, Sequel};
use serde_json::json;

use crate::rig::*;

fn head(status: u16, tag: &str) -> Response<'static> {
    Response::new(status).header("ETag", tag)
}

fn whole(tag: &str) -> Response<'static> {
    head(200, tag).header("Content-Length", "100000")
}

fn rest(tag: &str) -> Response<'static> {
    head(206, tag).header("Content-Range", "bytes 40000-99999/100000")
}

/// A file that has been delivered while most of it is still to come.
fn reading(mut rig: Rig, head: &Response) -> (Rig, JobId) {
    let id = rig.push("https://a.test/file");
    rig.next_attempt();
    rig.queue.handle_head(id, head, Asked::default(), START).unwrap();
    rig.answer(id, json!({ "status": 200, "bytes": 20_000, "partial": true }));
    assert!(matches!(rig.queue.poll(START), Output::Deliver { .. }));
    (rig, id)
}

/// The same file, cut after 40,000 bytes, with the request for its rest out.
fn resuming() -> (Rig, JobId) {
    let (mut rig, id) = reading(Rig::new(|policy, _| policy.guard.max_body_bytes = Some(150_000)), &whole("\"a\""));
    assert!(rig.queue.handle_cut(id, Fault::BodyCut, 40_000, START).unwrap().unwrap().is_excused);
    let attempt = rig.next_attempt();
    assert_eq!((attempt.resume.unwrap().from, attempt.max_body_bytes), (40_000, Some(110_000)));
    (rig, id)
}

#[test]
fn the_read_goes_on_from_the_next_byte_at_no_cost() {
    let (mut rig, id) = resuming();
    let sequel = rig.queue.handle_head(id, &rest("\"a\""), Asked::default(), START);
    assert!(matches!(sequel, Ok(Sequel::Continuation { length: 100_000, .. })));
    rig.answer(id, json!({ "status": 200, "partial": true }));
    assert!(matches!(rig.queue.poll(START), Output::Deliver { attempts: 1, .. }));
}

#[test]
fn the_read_fails_where_the_file_would_start_again_and_a_crawl_then_fetches_it_afresh() {
    for answer in [whole("\"a\""), whole("\"b\""), rest("\"b\"")] {
        let (mut rig, id) = resuming();
        assert_eq!(rig.queue.handle_head(id, &answer, Asked::default(), START), Ok(Sequel::Useless));
        rig.queue.handle_outcome(id, answer, START).unwrap();
        assert!(matches!(rig.queue.poll(START), Output::BreakOff { .. }));
        rig.queue.handle_body_fault(id, Fault::BodyCut, START).unwrap();
        rig.run(|_| article());
        assert_eq!((&rig.sent[0].1.resume, &rig.delivered[..]), (&None, &[id][..]));
    }
}

#[test]
fn only_a_cut_or_a_silence_within_a_known_version_is_resumed() {
    for (head, fault, bytes) in [
        (Response::new(200), Fault::BodyCut, 40_000),
        (whole("\"a\""), Fault::BodyTooLarge, 40_000),
        (whole("\"a\""), Fault::BodyCut, 0),
        (whole("\"a\""), Fault::BodyCut, 100_000),
    ] {
        let (mut rig, id) = reading(Rig::new(|_, _| {}), &head);
        assert_eq!(rig.queue.handle_cut(id, fault, bytes, START), Ok(None), "{fault:?} after {bytes}");
    }
}

#[test]
fn a_cut_that_brought_too_little_costs_an_attempt() {
    let (mut rig, id) = reading(Rig::new(|_, _| {}), &whole("\"a\""));
    rig.now += 60_000;
    assert!(!rig.queue.handle_cut(id, Fault::Timeout, 40_000, rig.now).unwrap().unwrap().is_excused);
    assert_eq!(rig.next_attempt().job.attempts(), 1);
}

#[test]
fn the_user_may_stop_reading_while_the_rest_is_fetched() {
    let (mut rig, id) = resuming();
    rig.queue.handle_done(id, START).unwrap();
    rig.run(|_| panic!("it is asked for again"));
    assert_eq!(rig.queue.engine().stats(START).in_flight, 0);
}

#[test]
fn a_crawl_does_not_fetch_again_a_body_that_is_too_large_or_without_end() {
    const HOURS: u64 = 2 * 3_600_000;
    for (fault, after_ms, failures) in [
        (Fault::BodyTooLarge, 0, &[(Reason::BodyTooLarge, false)][..]),
        (Fault::Timeout, HOURS, &[(Reason::Timeout, true)]),
        (Fault::Timeout, 60_000, &[]),
        (Fault::BodyCut, HOURS, &[]),
    ] {
        let (mut rig, id) = reading(Rig::new(|_, options| options.second_pass = false), &Response::new(200));
        rig.now += after_ms;
        rig.queue.handle_body_fault(id, fault, rig.now).unwrap();
        rig.run(|_| article());
        assert_eq!((&rig.failures()[..], rig.delivered.len()), (failures, 1 - failures.len()), "{fault:?}");
    }
}

#[test]
fn a_call_ends_with_its_failed_body() {
    let queue = Queue::new(Engine::new(Default::default()).unwrap(), QueueOptions::default());
    let (mut rig, id) = reading(Rig { queue, ..Rig::new(|_, _| {}) }, &Response::new(200));
    rig.queue.handle_body_fault(id, Fault::BodyCut, START).unwrap();
    rig.run(|_| panic!("it is asked for again"));
}
