//! A request that must not be repeated, and what a pump can say of whether it left.

use forbear::{Job, JobOptions, Output, Reason};
use serde_json::json;

use crate::rig::*;

const URL: &str = "https://a.test/orders";

#[test]
fn a_dropped_attempt_goes_again_unless_it_is_a_post_that_was_sent() {
    for (job, was_sent, goes_again) in [(get(URL), true, true), (post(URL), false, true), (post(URL), true, false)] {
        let mut rig = Rig::new(|_, _| {});
        let id = rig.queue.push(job, START);
        rig.next_attempt();
        rig.queue.handle_dropped(id, was_sent, START).unwrap();
        rig.run(|_| article());
        assert_eq!(rig.sent.len(), usize::from(goes_again));
        assert_eq!(rig.failures(), if goes_again { vec![] } else { vec![(Reason::OutcomeUnknown, false)] });
    }
}

#[test]
fn a_post_that_meets_its_deadline_is_a_dead_letter_only_if_it_had_not_left() {
    for (job, departures, failure) in [
        (post(URL), &[false][..], (Reason::Timeout, true)),
        (post(URL), &[false, true], (Reason::OutcomeUnknown, false)),
        (get(URL), &[false, true], (Reason::Timeout, true)),
    ] {
        let mut rig = Rig::new(|_, options| (options.deadline_ms, options.second_pass) = (Some(1000), false));
        let id = rig.queue.push(job, START);
        rig.next_attempt();
        departures.iter().for_each(|&has_left| rig.queue.handle_departure(id, has_left).unwrap());
        rig.run(|_| article());
        assert_eq!(rig.failures(), [failure], "{departures:?}");
    }
}

#[test]
fn a_body_that_can_be_read_once_is_sent_once() {
    let put = || get(URL).with_method("PUT").with_stream_body();
    let unreached = json!({ "fault": "proxy_failed", "sent": false });
    for answer in [redirect(307, "https://a.test/moved"), json!({ "status": 401 }), unreached] {
        let mut rig = Rig::new(|_, options| {
            (options.proxies, options.logins, options.second_pass) = (2, vec!["a.test".into()], false);
        });
        rig.queue.push(put(), START);
        rig.run(|_| answer.clone());
        assert_eq!((rig.sent.len(), rig.failed.len()), (1, 1), "{answer}");
    }
}

#[test]
fn a_job_that_finds_no_open_file_waits_for_another_to_end_unless_it_may_have_had_its_effect() {
    let attempts = |job: Job, was_sent: bool| {
        let mut rig = Rig::new(|policy, options| (policy.retry.attempts, options.second_pass) = (1, false));
        rig.push("https://other.test/");
        let id = rig.queue.push(job, START);
        let mut is_short = true;
        rig.run(|attempt| match attempt.id == id && std::mem::take(&mut is_short) {
            true => json!({ "fault": "local_shortage", "sent": was_sent, "latency": 1 }),
            false => json!({ "status": 200, "bytes": 50_000, "latency": 5000 }),
        });
        rig.sent.iter().filter(|(_, attempt)| attempt.id == id).map(|(at, _)| at - START).collect::<Vec<_>>()
    };
    assert_eq!(attempts(get(URL), true), [0, 5000]);
    assert_eq!(attempts(post(URL), false), [0, 5000]);
    assert_eq!(attempts(post(URL), true), [0]);
    assert_eq!(attempts(post(URL).with_stream_body(), false), [0]);
}

#[test]
fn a_post_does_not_go_back_for_a_link_that_has_expired() {
    for (job, firsts) in [(get(URL), 2), (post(URL), 1)] {
        let mut rig = Rig::new(|_, options| options.second_pass = false);
        let id = rig.queue.push(job, START);
        rig.next_attempt();
        rig.answer(id, redirect(307, "https://store.test/signed"));
        rig.now += 60_000;
        rig.run(|it| if it.job.hops() == 0 { article() } else { json!({ "status": 410 }) });
        assert_eq!(1 + rig.urls().iter().filter(|&&url| url == URL).count(), firsts);
    }
}

#[test]
fn a_post_that_is_found_to_have_had_no_effect_goes_again_after_its_wait_if_there_is_time() {
    for deadline_ms in [None, Some(1000)] {
        let mut rig = Rig::new(|_, options| options.deadline_ms = deadline_ms);
        let mut options = JobOptions::default();
        options.can_confirm = true;
        let id = rig.queue.push_with(post(URL), options, START);
        rig.next_attempt();
        rig.answer(id, json!({ "status": 500, "retryAfterMs": 5000 }));
        let output = rig.queue.poll(START);
        if deadline_ms.is_some() {
            assert!(matches!(output, Output::Fail(failure) if !failure.retryable));
            continue;
        }
        assert!(matches!(output, Output::Confirm { .. }));
        rig.queue.handle_effect(id, false, START).unwrap();
        assert!(!rig.queue.progress(id).unwrap().may_have_effect());
        rig.next_attempt();
        assert!(rig.now >= START + 5000);
    }
}

#[test]
fn a_post_gets_a_second_pass_if_it_was_turned_away_but_not_if_its_redirect_led_nowhere() {
    let failing = json!({ "status": 500 });
    for (first, posts) in [(json!({ "status": 429 }), 2), (redirect(303, "https://a.test/receipt"), 1)] {
        let mut rig = Rig::new(|policy, _| policy.retry.attempts = 1);
        rig.queue.push(post(URL), START);
        rig.run(|it| if it.job.hops() == 0 { first.clone() } else { failing.clone() });
        assert_eq!(rig.urls().iter().filter(|&&url| url == URL).count(), posts, "{first}");
    }
}
