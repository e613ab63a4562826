//! Each hop is a job on its own host, and costs no attempt.

use forbear::{Action, Reason};
use serde_json::json;

use crate::rig::*;

#[test]
fn a_hop_keeps_the_first_url_and_the_identity_and_costs_no_attempt() {
    let mut rig = Rig::fixed();
    let first = rig.attempt(&page(0).with_identity("one"), redirect(301, "/moved"));
    let second = rig.retry(&first, redirect(302, "//user:secret@b.test/here"));
    let job = &second.job;
    assert_eq!(
        (second.action, job.url(), job.first_url()),
        (Action::Follow, "https://b.test/here", "https://a.test/0")
    );
    assert_eq!((job.hops(), job.attempts(), job.identity()), (2, 0, Some("one")));

    _ = rig.retry(&second, retry_after(429, 60));
    assert_eq!(rig.engine.stats(rig.now).paused.iter().map(|each| &each.host).collect::<Vec<_>>(), ["b.test"]);
}

#[test]
fn the_method_changes_as_it_does_in_fetch() {
    let method = |method, code| {
        let decision = Rig::fixed().attempt(&page(0).with_method(method), redirect(code, "/next"));
        decision.job.method().to_owned()
    };
    assert_eq!([301, 302, 303, 307, 308].map(|code| method("POST", code)), ["GET", "GET", "GET", "POST", "POST"]);
    assert_eq!([301, 303].map(|code| method("PUT", code)), ["PUT", "GET"]);
    assert_eq!(method("HEAD", 303), "HEAD");
}

#[test]
fn after_a_303_the_get_is_retried_and_never_the_post() {
    let mut rig = Rig::fixed();
    let hop = rig.attempt(&post().with_idempotent(false), redirect(303, "/receipt"));
    let failed = rig.retry(&hop, status(500));
    assert!(wait_of(&failed) > 0);
    assert_eq!((failed.job.method(), failed.job.url()), ("GET", "https://a.test/receipt"));
}

#[test]
fn a_loop_ends_after_twenty_hops_or_five_for_a_users_url() {
    for (options, most) in [(json!({}), 20), (json!({ "preset": "userUrl" }), 5)] {
        let mut rig = Rig::new(options);
        let mut decision = rig.attempt(&page(0), redirect(302, "/0"));
        for _ in 0..most {
            decision = rig.retry(&decision, redirect(302, "/0"));
        }
        assert_eq!(verdict(&decision), (Action::GiveUp, Reason::TooManyRedirects));
    }
}

#[test]
fn a_redirect_out_of_http_is_not_followed() {
    for (options, reason) in
        [(json!({}), Reason::BadRedirect), (json!({ "preset": "userUrl" }), Reason::AddressRefused)]
    {
        let decision = Rig::new(options).attempt(&page(0), redirect(302, "ftp://a.test/file"));
        assert_eq!((verdict(&decision), decision.job.attempts()), ((Action::GiveUp, reason), 1));
    }
}

#[test]
fn a_job_that_failed_on_one_host_counts_on_the_next_too() {
    let mut rig = Rig::fixed();
    let failed = rig.attempt(&page(0), status(500));
    let hop = rig.retry(&failed, redirect(302, "https://b.test/"));
    assert_eq!(rig.retry(&hop, status(500)).job.attempts(), 2);
    assert_eq!(rig.engine.host("b.test", None, rig.now).unwrap().failures, 1);
}

#[test]
fn a_hop_goes_before_new_jobs() {
    assert!(Rig::fixed().attempt(&page(0), redirect(302, "/next")).job.rank() < page(1).rank());
}

#[test]
fn a_page_that_arrives_from_another_host_after_a_retry_counts_as_rescued() {
    let mut rig = Rig::new(json!({ "retry": { "jitter": 0 } }));
    let failed = rig.attempt(&page(0), status(500));
    let hop = rig.retry(&failed, redirect(302, "https://b.test/"));
    _ = rig.retry(&hop, status(200));
    let rescued = json!([{ "cause": "server_error", "pages": 1, "retries": 1, "delayMs": 300 }]);
    assert_eq!(json!(rig.engine.stats(rig.now).rescued), rescued);
}

#[test]
fn a_job_that_starts_over_keeps_its_method_and_its_identity() {
    let mut rig = Rig::fixed();
    let hop = rig.attempt(&page(0).with_method("HEAD").with_identity("one"), redirect(302, "/sorry"));
    let job = rig.retry(&hop, challenge()).job;
    assert_eq!((job.url(), job.method(), job.identity()), ("https://a.test/0", "HEAD", Some("one")));
}

#[test]
fn a_post_that_became_a_get_does_not_start_over_even_by_way_of_another_host() {
    let mut rig = Rig::fixed();
    let away = rig.attempt(&post(), redirect(303, "https://b.test/pay"));
    let back = rig.retry(&away, redirect(302, "https://a.test/receipt"));
    assert_eq!(rig.retry(&back, challenge()).job.url(), "https://a.test/receipt");
}
