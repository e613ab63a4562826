//! One job's way through the queue: redirects, deadlines, passes, and faults after the accept.

use forbear::{Error, Job, JobOptions, Output, Progress, QueueOptions, Reason};
use serde_json::json;

use crate::rig::*;

fn has_credentials(rig: &Rig) -> Vec<bool> {
    rig.sent.iter().map(|(_, attempt)| !attempt.drop_headers.iter().any(|name| name == "authorization")).collect()
}

#[test]
fn a_job_that_starts_over_is_its_first_request_again() {
    let mut rig = Rig::new(|_, _| {});
    rig.push("http://a.test/page");
    let block = json!({ "status": 200, "block": { "kind": "captcha", "vendor": null, "evidence": "" } });
    let mut answers = [redirect(302, "https://a.test/sorry"), block, article()].into_iter();
    rig.run(|_| answers.next().unwrap());
    assert_eq!(rig.urls(), ["http://a.test/page", "https://a.test/sorry", "http://a.test/page"]);
    assert_eq!(has_credentials(&rig), [true, false, true]);
}

#[test]
fn a_hop_never_gets_back_what_was_dropped_even_on_the_first_origin_or_after_a_stop() {
    let mut rig = Rig::new(|policy, _| policy.guard.secret_headers = vec!["X-Key".into()]);
    let id = rig.push("https://a.test/");
    for to in ["https://b.test/", "https://a.test/back"] {
        while !matches!(rig.queue.poll(START), Output::Send(_)) {}
        rig.queue.handle_outcome(id, seen(redirect(302, to)), START).unwrap();
    }
    let stored = serde_json::to_string(&rig.queue.progress(id).unwrap()).unwrap();

    let mut next = Rig::new(|policy, _| policy.guard.secret_headers = vec!["X-Key".into()]);
    next.queue.push_with(serde_json::from_str::<Progress>(&stored).unwrap(), JobOptions::default(), START);
    let mut answers = [json!({ "status": 500 }), article()].into_iter();
    next.run(|_| answers.next().unwrap());
    assert_eq!(next.urls(), ["https://a.test/back"; 2]);
    assert_eq!(has_credentials(&next), [false; 2]);
    assert!(next.sent[1].1.drop_headers.contains(&"x-key".to_owned()));
}

#[test]
fn the_body_goes_on_after_a_307_and_stays_behind_after_a_303() {
    let mut rig = Rig::new(|_, _| {});
    rig.queue.push(Job::new("https://a.test/").unwrap().with_method("POST"), START);
    let mut answers = [redirect(307, "https://a.test/1"), redirect(303, "https://a.test/2"), article()].into_iter();
    rig.run(|_| answers.next().unwrap());
    let sent: Vec<_> = rig.sent.iter().map(|(_, it)| (it.has_body, it.must_record, it.drop_headers.len())).collect();
    assert_eq!(sent, [(true, true, 0), (true, true, 0), (false, false, 5)]);
}

#[test]
fn a_body_that_is_cut_after_its_accept_counts_against_the_host_like_one_cut_before() {
    let requests = |answer: serde_json::Value| {
        let mut rig = Rig::new(|_, _| {});
        rig.push_pages(40);
        rig.run(|_| answer.clone());
        assert!(rig.delivered.is_empty());
        rig.sent.len()
    };
    let late = requests(json!({ "status": 200, "bytes": 9_000_000, "partial": true, "cut": true }));
    let early = requests(json!({ "fault": "body_cut" }));
    assert!(early < 60 && late <= early + 8, "{late} against {early}");
}

#[test]
fn a_streamed_body_that_arrives_whole_closes_the_breaker() {
    let mut rig = Rig::new(|_, _| {});
    rig.push_pages(20);
    let mut answered = 0;
    rig.run(|_| {
        answered += 1;
        if answered <= 8 { json!({ "status": 500 }) } else { json!({ "status": 200, "partial": true }) }
    });
    assert_eq!(rig.delivered.len(), 20);
    assert!(rig.now - START < 5000);
}

#[test]
fn a_deadline_ends_an_attempt_that_is_out_and_no_wait_is_begun_that_would_pass_it() {
    let mut rig = Rig::new(|_, options| (options.deadline_ms, options.second_pass) = (Some(1000), false));
    rig.push("https://slow.test/");
    rig.push("https://later.test/");
    rig.run(|attempt| match attempt.job.host() {
        "slow.test" => json!({ "status": 200, "latency": 5000 }),
        _ => json!({ "status": 429, "retryAfterMs": 2000 }),
    });
    let failed: Vec<_> = rig.failed.iter().map(|it| (it.reason, it.is_overdue, it.retryable)).collect();
    assert_eq!(failed, [(Reason::RateLimited, false, true), (Reason::Timeout, true, true)]);
    assert_eq!((rig.now, rig.queue.engine().stats(rig.now).in_flight), (START + 1000, 0));
}

#[test]
fn each_wait_has_its_reason_and_a_clock_that_is_set_back_does_not_lengthen_it() {
    let mut rig = Rig::new(|policy, _| policy.pace.concurrency = 1);
    let id = rig.push_pages(3)[0];
    assert!(matches!(rig.queue.poll(START), Output::Send(_)));
    assert_eq!(rig.queue.poll(START), Output::Idle);
    rig.queue.handle_outcome(id, seen(json!({ "status": 429, "retryAfterMs": 60_000 })), START).unwrap();
    assert!(matches!(rig.queue.poll(START), Output::Again { reason: Reason::RateLimited, .. }));
    assert!(matches!(rig.queue.poll(START), Output::Sleep { reason: Reason::RateLimited | Reason::ServerWait, .. }));
    assert!(matches!(rig.queue.poll(START + 1000), Output::LongWait(told) if told.wait.jobs == 3));
    let Output::Sleep { until, .. } = rig.queue.poll(START + 1000) else { panic!("it does not sleep") };
    let wait = rig.queue.waits().next().unwrap();
    assert_eq!((wait.host.as_str(), wait.reason, wait.jobs), ("a.test", Reason::ServerWait, 2));
    assert!(until >= START + 60_000 && wait.until >= Some(until));
    assert!(
        matches!(rig.queue.poll(START + 1000 - 3_600_000), Output::Sleep { until: at, .. } if at == until - 3_600_000)
    );
}

#[test]
fn an_attempt_that_was_delayed_does_not_go_into_a_pause_and_an_unsent_post_goes_again() {
    let mut rig = Rig::new(|_, _| {});
    let first = rig.push("https://a.test/1");
    let post = rig.queue.push(Job::new("https://a.test/2").unwrap().with_method("POST"), START);
    while rig.queue.poll(START) != Output::Idle {}
    assert_eq!(rig.queue.handle_delay(post, START), Ok(true));
    rig.queue.handle_outcome(first, seen(json!({ "status": 429, "retryAfterMs": 9000 })), START).unwrap();
    assert_eq!(rig.queue.handle_delay(post, START), Ok(false));
    rig.run(|_| article());
    assert_eq!(rig.delivered.len(), 2);
    assert!(rig.sent.iter().all(|&(at, _)| at >= START + 9000));
}

#[test]
fn a_call_that_the_queue_has_not_asked_for_is_an_error_and_changes_nothing() {
    let mut rig = Rig::new(|_, _| {});
    let id = rig.push("https://a.test/");
    assert_eq!(rig.queue.handle_done(id, START), Err(Error::UnexpectedJob));
    assert_eq!(rig.queue.handle_outcome(id, seen(article()), START), Err(Error::UnexpectedJob));
    rig.queue.cancel(id, START).unwrap();
    assert!(matches!(rig.queue.poll(START), Output::Forget { .. }));
    let next = rig.push("https://a.test/next");
    assert_eq!(rig.queue.cancel(id, START), Err(Error::UnexpectedJob));
    rig.run(|_| article());
    assert_eq!(rig.delivered, [next]);
}

#[test]
fn the_input_is_read_on_past_a_slow_host_further_where_it_is_stored() {
    for (stores_input, most) in [(false, 200_000), (true, 310_000)] {
        let mut rig = Rig::new(|_, options| options.stores_input = stores_input);
        let job = Job::new("https://slow.test/").unwrap();
        let mut pulled = 0;
        rig.queue.open_input();
        loop {
            match rig.queue.poll(rig.now) {
                Output::Pull { count, .. } => {
                    let count = count.min(310_000 - pulled);
                    (0..count).for_each(|_| _ = rig.queue.push(job.clone(), rig.now));
                    pulled += count;
                    rig.queue.handle_pulled(pulled < 310_000);
                }
                Output::Sleep { until, .. } => rig.now = until,
                Output::Idle => break,
                _ => {}
            }
        }
        assert!(pulled == most && rig.now < START + 5000, "{pulled} after {} ms", rig.now - START);
    }
}

#[test]
fn jobs_whose_quota_is_spent_do_not_hold_up_those_of_another_quota_on_their_host() {
    let mut rig = Rig::new(|_, options| options.concurrency = 1);
    for path in ["repos/1", "search/1", "search/2", "search/3", "repos/2"] {
        rig.push(&format!("https://a.test/{path}"));
    }
    rig.run(|attempt| {
        let (name, remaining) = if attempt.job.url().contains("search") { (1, 0) } else { (2, 4000) };
        json!({ "status": 200, "quota": { "name": name, "remaining": remaining, "resetMs": 60_000 } })
    });
    assert_eq!((rig.urls()[2], rig.sent[2].0), ("https://a.test/repos/2", START + 100));
    assert_eq!(rig.delivered.len(), 5);
}

#[test]
fn large_jobs_are_read_ahead_by_bytes_and_one_for_each_slot_however_large() {
    for (payload_bytes, most) in [(250_000, 135), (100_000_000, 32)] {
        let mut rig = Rig::new(|_, _| {});
        let mut options = JobOptions::default();
        options.payload_bytes = payload_bytes;
        let mut pulled = 0;
        rig.queue.open_input();
        loop {
            match rig.queue.poll(START) {
                Output::Pull { count, bytes, .. } => {
                    for _ in 0..u64::from(count).min(bytes / u64::from(payload_bytes) + 1) {
                        rig.queue.push_with(Job::new("https://a.test/").unwrap(), options, START);
                        pulled += 1;
                    }
                    rig.queue.handle_pulled(true);
                }
                Output::Send(_) => {}
                _ => break,
            }
        }
        assert_eq!((pulled, rig.queue.is_full()), (most, most == 32));
    }
}

#[test]
fn nothing_is_sent_to_a_redirect_that_is_out_of_scope_or_is_to_be_delivered() {
    let mut rig = Rig::new(|_, _| {});
    let mut options = JobOptions::default();
    options.delivers_redirect = true;
    let (refused, kept) = (rig.push("https://a.test/0"), rig.queue.push_with(get("https://a.test/1"), options, START));
    rig.next_attempt();
    rig.answer(refused, redirect(302, "https://b.test/"));
    rig.queue.handle_out_of_scope(refused, START).unwrap();
    rig.run(|_| redirect(302, "https://b.test/"));
    assert_eq!(rig.urls(), ["https://a.test/1"]);
    assert_eq!((rig.failures(), rig.delivered), (vec![(Reason::OutOfScope, false)], vec![kept]));
}

#[test]
fn a_calls_deadline_runs_from_its_push_and_a_crawls_from_its_first_send() {
    for (mut options, delivered) in [(QueueOptions::default(), 1), (QueueOptions::crawl(), 2)] {
        (options.concurrency, options.deadline_ms, options.second_pass) = (1, Some(1000), false);
        let mut rig = Rig::new(|_, own| *own = options);
        rig.push_pages(2);
        rig.run(|_| json!({ "status": 200, "bytes": 50_000, "latency": 800 }));
        assert_eq!(rig.delivered.len(), delivered);
    }
}

#[test]
fn at_a_concurrency_of_zero_nothing_is_sent_or_pulled_until_it_is_raised() {
    let mut rig = Rig::new(|_, _| {});
    rig.push_pages(2);
    rig.queue.open_input();
    rig.queue.set_concurrency(0);
    assert_eq!(rig.queue.poll(START), Output::Idle);
    rig.queue.set_concurrency(1);
    assert!(matches!(rig.queue.poll(START), Output::Send(_)));
    assert!(matches!(rig.queue.poll(START), Output::Pull { .. }));
    assert_eq!(rig.queue.poll(START), Output::Idle);
}

#[test]
fn an_open_input_keeps_an_empty_queue_from_finishing() {
    let mut rig = Rig::new(|_, _| {});
    rig.queue.open_input();
    assert!(matches!(rig.queue.poll(START), Output::Pull { .. }));
    assert_eq!(rig.queue.poll(START), Output::Idle);
    rig.queue.handle_pulled(false);
    assert_eq!(rig.queue.poll(START), Output::Finished);
}

#[test]
fn a_slot_that_one_host_of_a_group_frees_goes_to_another() {
    let mut rig = Rig::new(|policy, _| (policy.pace.group, policy.pace.concurrency) = (Some("shop".into()), 1));
    for host in ["a", "b", "c"] {
        rig.push(&format!("https://{host}.test/"));
    }
    rig.run(|_| json!({ "status": 200, "bytes": 50_000, "latency": 7 }));
    assert_eq!(rig.sent.iter().map(|(at, _)| at - START).collect::<Vec<_>>(), [0, 7, 14]);
}
