//! Attempts, backoff, what is retried, the retry budget, and what retrying gained.

use std::{collections::BTreeSet, io};

use forbear::{Action, Admission, Fault, Job, Observation, Outcome, Phase, Reason, Timer};
use serde_json::json;

use crate::rig::*;

#[test]
fn a_job_is_sent_five_times_with_waits_that_triple() {
    let mut rig = Rig::new(json!({ "retry": { "jitter": 0 } }));
    let mut decision = rig.attempt(&page(0), status(500));
    for (attempts, wait_ms) in [(1, 300), (2, 900), (3, 2700), (4, 8100)] {
        assert_eq!((decision.job.attempts(), decision.action), (attempts, Action::Wait { wait_ms }));
        decision = rig.retry(&decision, status(500));
    }
    assert_eq!(verdict(&decision), (dead_letter(None), Reason::AttemptsSpent));
    assert_eq!(decision.cause, Some(Reason::ServerError));
    assert_eq!(rig.admit(&decision.job), Admission::DeadLetter { reason: Reason::AttemptsSpent, not_before: None });
}

#[test]
fn the_first_retry_after_a_broken_connection_goes_at_once() {
    for outcome in [Outcome::from(Fault::ConnectionLost), Fault::BodyCut.into(), Outcome::timeout(Timer::Silence)] {
        let mut rig = Rig::new(json!({ "retry": { "jitter": 0 } }));
        let first = rig.attempt(&page(0), outcome.clone());
        assert_eq!(first.action, Action::RetryNow);
        assert_eq!(wait_of(&rig.retry(&first, outcome)), 300);
    }
    assert_between(wait_of(&Rig::fixed().attempt(&page(0), Fault::DnsFailed)), 150, 300);
}

#[test]
fn jitter_depends_on_the_seed_and_the_job_and_on_nothing_else() {
    let wait = |seed, number| wait_of(&Rig::seeded(json!({}), seed).attempt(&page(number), status(500)));
    for waits in [(0..40).map(|seed| wait(seed, 0)).collect::<BTreeSet<_>>(), (0..40).map(|n| wait(1, n)).collect()] {
        assert!(waits.len() > 25, "{waits:?}");
        waits.into_iter().for_each(|wait| assert_between(wait, 150, 300));
    }
    let mut busy = Rig::new(json!({}));
    _ = busy.attempt(&page(7), status(500));
    busy.now += 1234;
    assert_eq!(wait_of(&busy.attempt(&page(0), status(500))), wait(1, 0));
}

#[test]
fn waiting_and_cancelling_cost_no_attempt_and_hold_no_slot() {
    let mut rig = Rig::new(json!({ "pace": { "concurrency": 1 }, "retry": { "attempts": 1 } }));
    let permit = rig.send(&page(0));
    for _ in 0..10 {
        rig.waits(&page(1), Reason::HostBusy);
    }
    assert_eq!(rig.host().in_flight, 1);
    rig.engine.cancel(permit, rig.now).unwrap();
    assert_eq!((rig.host().in_flight, rig.host().failures), (0, 0));
    assert_eq!(rig.attempt(&page(0), status(200)).job.attempts(), 1);
}

#[test]
fn each_status_gets_its_action() {
    let decide = |code| Rig::new(json!({})).attempt(&page(0), status(code));
    for code in [200, 204, 206, 302, 304] {
        assert_eq!(verdict(&decide(code)), (Action::Accept, Reason::Ok), "{code}");
    }
    for code in [408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524] {
        assert_between(wait_of(&decide(code)), 150, 300);
    }
    let hopeless = [
        (Reason::ClientError, &[400, 401, 405, 413, 451][..]),
        (Reason::Forbidden, &[403]),
        (Reason::NotFound, &[404, 410]),
        (Reason::ServerError, &[501, 505, 507, 525]),
    ];
    for (reason, codes) in hopeless {
        codes.iter().for_each(|&code| assert_eq!(verdict(&decide(code)), (Action::GiveUp, reason), "{code}"));
    }
    assert_eq!(verdict(&decide(407)), (dead_letter(None), Reason::ProxyFailed));
}

#[test]
fn the_retried_statuses_can_be_replaced() {
    let decide = |code| Rig::new(json!({ "retry": { "statuses": [404, 501] } })).attempt(&page(0), status(code));
    assert!(wait_of(&decide(404)) > 0 && wait_of(&decide(501)) > 0);
    assert_eq!([408, 429, 500].map(|code| decide(code).action), [Action::GiveUp; 3]);
}

#[test]
fn a_403_or_413_is_retried_when_it_says_how_long_to_wait() {
    for code in [403, 413] {
        assert_between(wait_of(&Rig::fixed().attempt(&page(0), retry_after(code, 10))), 10_000, 11_000);
    }
}

#[test]
fn what_is_not_the_hosts_fault_is_not_held_against_it() {
    let bug = io::Error::other("index out of range");
    let cases = [
        (Outcome::error(&bug), Action::GiveUp, Reason::CallerError),
        (Fault::Aborted.into(), Action::GiveUp, Reason::Aborted),
        (Fault::BadCertificate.into(), Action::GiveUp, Reason::BadCertificate),
        (Fault::BodyTooLarge.into(), Action::GiveUp, Reason::BodyTooLarge),
        (status(404).into(), Action::GiveUp, Reason::NotFound),
        (Outcome::from(status(200)).invalid("no items"), Action::GiveUp, Reason::InvalidContent),
        (Fault::NameNotFound.into(), dead_letter(None), Reason::NameNotFound),
        (Fault::ProxyFailed.into(), Action::Wait { wait_ms: 300 }, Reason::ProxyFailed),
    ];
    for (outcome, action, reason) in cases {
        let mut rig = Rig::new(json!({ "retry": { "jitter": 0 } }));
        for number in 0..10 {
            assert_eq!(verdict(&rig.attempt(&page(number), outcome.clone())), (action, reason));
        }
        assert_eq!(rig.host().failures, 0, "{reason}");
    }
}

#[test]
fn a_post_that_may_have_taken_effect_is_not_repeated() {
    let outcomes = [
        status(500).into(),
        retry_after(503, 1).into(),
        status(408).into(),
        challenge().into(),
        Fault::ConnectionLost.into(),
        Outcome::from(Fault::NetworkError).phase(Phase::FirstByte),
        Outcome::timeout(Timer::Silence),
        Outcome::timeout(Timer::Total),
    ];
    for outcome in outcomes {
        for job in [post(), page(0).with_method("patch"), page(0).with_idempotent(false)] {
            let decision = Rig::fixed().attempt(&job, outcome.clone());
            assert_eq!(verdict(&decision), (Action::GiveUp, Reason::OutcomeUnknown), "{outcome:?}");
        }
    }
}

#[test]
fn a_post_is_repeated_if_it_never_went_out_or_got_429_or_is_marked_safe() {
    let cases = [
        (post(), Outcome::error(&io::Error::from(io::ErrorKind::ConnectionRefused))),
        (post(), Outcome::timeout(Timer::Connect)),
        (post(), Outcome::from(Fault::NetworkError).phase(Phase::Tls)),
        (post(), Outcome::from(Fault::ConnectionLost).sent(false)),
        (post(), status(429).into()),
        (post().with_idempotent(true), status(500).into()),
        (page(0).with_method("PUT"), status(500).into()),
    ];
    for (job, outcome) in cases {
        let mut rig = Rig::fixed();
        let first = rig.attempt(&job, outcome);
        let second = rig.retry(&first, status(201));
        assert_eq!((second.action, second.job.method(), second.job.attempts()), (Action::Accept, job.method(), 2));
    }
}

#[test]
fn the_caller_may_send_a_post_again_when_its_outcome_is_unknown_but_not_once_it_is_answered() {
    let mut rig = Rig::fixed();
    let unknown = rig.attempt(&post(), Fault::ConnectionLost);
    let answered = rig.attempt(&unknown.job, status(201));
    assert_eq!(rig.admit(&answered.job), Admission::GiveUp { reason: Reason::OutcomeUnknown });
}

#[test]
fn a_streamed_body_is_sent_once() {
    let job: Job = serde_json::from_value(json!({ "url": "https://a.test/", "method": "PUT", "once": true })).unwrap();
    assert_eq!(verdict(&Rig::fixed().attempt(&job, status(500))), (Action::GiveUp, Reason::ServerError));
}

/// How many retries go at one instant, after this many first tries.
fn retries_at_once(rig: &mut Rig, first_tries: u32) -> usize {
    let retry = Rig::fixed().attempt(&page(0), Fault::ConnectionLost).job;
    (0..first_tries).for_each(|number| _ = rig.attempt(&page(number), status(200)));
    let mut goes = || match rig.admit(&retry) {
        Admission::Send { permit, .. } => rig.report(permit, status(200)).action == Action::Accept,
        other => {
            assert_eq!(other, Admission::Wait { wait_ms: 100, reason: Reason::RetryBudget });
            false
        }
    };
    (0..1000).take_while(|_| goes()).count()
}

#[test]
fn the_retry_budget_is_a_floor_plus_a_share_of_first_tries() {
    let mut rig = Rig::fixed();
    assert_eq!(retries_at_once(&mut rig, 0), 20);
    assert_eq!(retries_at_once(&mut rig, 30), 15);
    rig.now += 500;
    assert_eq!(retries_at_once(&mut rig, 0), 5);
    assert_eq!(retries_at_once(&mut rig, 2000), 200);
    assert_eq!(retries_at_once(&mut Rig::new(json!({ "retry": { "budget": false } })), 0), 1000);
}

#[test]
fn stats_say_which_pages_retrying_rescued_and_at_what_cost() {
    let mut rig = Rig::new(json!({ "retry": { "jitter": 0 } }));
    for number in 0..2 {
        let first = rig.attempt(&page(number), status(500));
        let second = rig.retry(&first, status(502));
        _ = rig.retry(&second, status(200));
    }
    let cut = rig.attempt(&page(2), Fault::BodyCut);
    _ = rig.retry(&cut, status(200));
    let lost = rig.attempt(&page(3), status(500));
    _ = rig.retry(&lost, status(404));
    _ = rig.attempt(&page(4), status(200));
    let _in_flight = rig.send(&get("https://b.test/"));

    let stats = rig.engine.stats(rig.now);
    assert_eq!((stats.requests, stats.retries, stats.accepted, stats.in_flight, stats.hosts), (12, 6, 4, 1, 2));
    let rescued = json!([
        { "cause": "server_error", "pages": 2, "retries": 4, "delayMs": 2400 },
        { "cause": "body_cut", "pages": 1, "retries": 1, "delayMs": 0 },
    ]);
    assert_eq!(json!(stats.rescued), rescued);
    assert_eq!(rig.restarted().engine.stats(rig.now).rescued, stats.rescued);
}

#[test]
fn an_isolated_fault_goes_before_new_jobs_and_a_refused_job_after_them() {
    assert!(Rig::fixed().attempt(&page(0), status(500)).job.rank() < 0);
    assert!(Rig::fixed().attempt(&page(0), status(429)).job.rank() > 0);
    assert!(Rig::fixed().fail(5).job.rank() > 0);
}

#[test]
fn on_a_host_with_a_learned_rate_even_a_bare_429_sends_its_job_to_the_back() {
    let mut rig = Rig::new(json!({}));
    assert!(rig.attempt(&page(0), status(429)).job.rank() < 0, "so far it may be chance");
    assert!(rig.attempt(&page(1), retry_after(429, 1)).job.rank() > 0);
    assert!(rig.fetch(&page(2), status(429)).job.rank() > 0);
}

#[test]
fn a_post_whose_outcome_is_unknown_says_when_it_would_have_been_retried() {
    let resend = |options, outcome: Outcome| Rig::new(options).attempt(&post(), outcome).resend_after_ms;
    assert_eq!(resend(json!({}), Fault::ConnectionLost.into()), Some(0));
    assert_eq!(resend(json!({ "retry": { "jitter": 0 } }), status(500).into()), Some(300));
    assert_eq!(resend(json!({}), status(507).into()), None);
    assert_eq!(resend(json!({ "retry": { "attempts": 1 } }), status(500).into()), None);
}

#[test]
fn a_200_whose_body_was_cut_is_retried() {
    let seen: Observation = serde_json::from_value(json!({ "status": 200, "fault": "body_cut" })).unwrap();
    assert_eq!(verdict(&Rig::fixed().attempt(&page(0), seen)), (Action::RetryNow, Reason::BodyCut));
}

#[test]
fn stats_count_no_first_try_as_a_retry() {
    let mut rig = Rig::fixed();
    let failed = rig.fail(3);
    _ = rig.retry(&failed, status(200));
    let stats = rig.engine.stats(rig.now);
    assert_eq!((stats.requests, stats.retries), (4, 1));
}

#[test]
fn a_dead_letter_with_no_attempts_left_gets_new_ones_when_it_is_due() {
    let mut rig = Rig::new(json!({ "retry": { "attempts": 2 } }));
    let (mut decision, asked) = (rig.attempt(&page(0), retry_after(429, 60)), || retry_after(429, 60));
    for _ in 0..3 {
        decision = rig.retry(&decision, asked());
        let Action::DeadLetter { not_before: Some(due) } = decision.action else { panic!("{decision:?}") };
        let letter = through_json(&decision.job);
        rig.now = due - 1;
        assert!(matches!(rig.admit(&letter), Admission::DeadLetter { reason: Reason::AttemptsSpent, .. }));
        rig.now = due;
        decision = rig.fetch(&letter, asked());
        assert_eq!(decision.job.attempts(), 1);
    }
}

#[test]
fn a_dead_letter_that_is_due_waits_for_the_probe_of_another() {
    let mut rig = Rig::new(json!({ "patienceMs": 1000, "breaker": { "failures": 1, "openMs": 5000 } }));
    let decision = rig.attempt(&page(0), status(500));
    let Action::DeadLetter { not_before: Some(due) } = decision.action else { panic!("{decision:?}") };
    assert!(matches!(rig.admit(&decision.job), Admission::DeadLetter { reason: Reason::BreakerOpen, .. }));
    rig.now = due;
    let probe = rig.send(&page(1));
    rig.waits(&decision.job, Reason::Probing);
    _ = rig.report(probe, status(200));
    assert_eq!(rig.fetch(&decision.job, status(200)).action, Action::Accept);
}
