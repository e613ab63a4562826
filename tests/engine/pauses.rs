//! The server's own waits and quotas, the fixed pace, and whom each of them holds.

use std::collections::BTreeSet;

use forbear::{Action, Admission, Reason};
use serde_json::json;

use crate::rig::*;

#[test]
fn a_wait_pauses_the_whole_host_to_the_millisecond_and_no_other() {
    let mut rig = Rig::fixed();
    let decision = rig.attempt(&page(0), retry_after(429, 10));
    assert_between(wait_of(&decision), 10_000, 11_000);
    let paused = json!({ "type": "host_paused", "host": "a.test", "reason": "server_wait", "waitMs": 10_000 });
    assert_eq!(events(&decision, "host_paused"), [paused]);
    _ = rig.send(&get("https://b.test/"));
    _ = rig.send(&get("https://a.test:8443/"));
    rig.now += 9999;
    rig.waits(&get("http://A.test.:80/other"), Reason::ServerWait);
    rig.now += 1;
    _ = rig.send(&page(1));
}

#[test]
fn a_later_wait_lengthens_a_pause_and_never_shortens_it() {
    let mut rig = Rig::fixed();
    let mut permits = rig.send_pages(5).into_iter();
    let mut report = |rig: &mut Rig, response| rig.report(permits.next().unwrap(), response);
    _ = report(&mut rig, retry_after(429, 60));
    rig.now += 500;
    let shorter = report(&mut rig, retry_after(429, 1));
    assert!(wait_of(&shorter) >= 59_500 && shorter.events.is_empty());
    _ = report(&mut rig, status(200));
    assert_eq!(rig.pause(), Some((Reason::ServerWait, 59_500)));
    assert_eq!(report(&mut rig, retry_after(429, 60)).events, [], "a moment more is no news");
    assert_eq!(events(&report(&mut rig, retry_after(429, 90)), "host_paused").len(), 1);
    assert_eq!(rig.pause(), Some((Reason::ServerWait, 90_000)));
}

#[test]
fn past_the_cap_a_job_is_dead_lettered_and_never_sent_early() {
    assert!(wait_of(&Rig::fixed().attempt(&page(0), retry_after(429, 300))) >= 300_000);
    let mut rig = Rig::fixed();
    let not_before = Some(START + 301_000);
    assert_eq!(verdict(&rig.attempt(&page(0), retry_after(429, 301))), (dead_letter(not_before), Reason::ServerWait));
    assert_eq!(rig.admit(&page(1)), Admission::DeadLetter { reason: Reason::ServerWait, not_before });
    rig.now += 1000;
    assert!(rig.waits(&page(1), Reason::ServerWait) >= 300_000);
}

#[test]
fn a_host_is_paused_for_a_day_at_most() {
    let mut rig = Rig::fixed();
    assert_eq!(rig.attempt(&page(0), retry_after(429, 200_000)).action, dead_letter(Some(START + 200_000_000)));
    assert_eq!(rig.pause(), Some((Reason::ServerWait, 24 * HOUR)));
}

#[test]
fn a_wait_within_the_cap_is_sat_out_with_no_patience_at_all() {
    let mut rig = Rig::new(json!({ "patienceMs": 0 }));
    assert!(wait_of(&rig.attempt(&page(0), retry_after(503, 200))) >= 200_000);
    assert!(rig.waits(&page(1), Reason::ServerWait) >= 200_000);
}

#[test]
fn a_job_that_spends_its_last_attempt_on_a_wait_says_when_to_come_back() {
    let decision = Rig::new(json!({ "retry": { "attempts": 1 } })).attempt(&page(0), retry_after(429, 5));
    assert_eq!(verdict(&decision), (dead_letter(Some(START + 5000)), Reason::AttemptsSpent));
}

#[test]
fn waiters_leave_a_pause_spread_out() {
    let mut rig = Rig::fixed();
    _ = rig.attempt(&page(0), retry_after(429, 8));
    let waits: BTreeSet<_> = (0..50).map(|number| rig.waits(&page(number), Reason::ServerWait)).collect();
    assert!(waits.len() > 40);
    waits.into_iter().for_each(|wait| assert_between(wait, 8000, 8800));

    rig.now += 8000;
    _ = rig.attempt(&page(1), status(200));
    assert_eq!(rig.waits(&page(2), Reason::Pace), 100, "even those who ignore their own wait");
    rig.now += 800;
    rig.send_pages(8);
}

#[test]
fn with_no_learning_a_bare_429_holds_the_host_for_as_long_as_its_job() {
    for seed in 0..10 {
        let mut rig = Rig::seeded(json!({ "preset": "crawler" }), seed);
        let wait = wait_of(&rig.attempt(&page(0), status(429)));
        assert_eq!(rig.pause(), Some((Reason::RateLimited, wait)));
    }
}

#[test]
fn a_rate_limit_holds_one_identity_and_an_outage_holds_all() {
    let mut rig = Rig::fixed();
    let by = |identity: &str| page(0).with_identity(identity);
    let decision = rig.attempt(&by("one"), retry_after(429, 60));
    assert_eq!(events(&decision, "host_paused")[0]["identity"], "one");
    rig.waits(&by("one"), Reason::ServerWait);
    _ = rig.attempt(&page(1), status(200));
    let paused = json!([{ "host": "a.test", "identity": "one", "reason": "server_wait", "waitMs": 60_000 }]);
    assert_eq!(json!(rig.engine.stats(rig.now).paused), paused);

    _ = rig.attempt(&by("two"), retry_after(503, 30));
    for job in [page(1), by("two"), by("three")] {
        assert_between(rig.waits(&job, Reason::ServerWait), 30_000, 32_000);
    }
    assert_eq!(rig.engine.host("a.test", Some("one"), rig.now).unwrap().wait_ms, 60_000);
    assert_eq!(rig.engine.stats(rig.now).paused.len(), 2);
}

#[test]
fn identities_share_a_hosts_slots() {
    let mut rig = Rig::fixed();
    (0..8).for_each(|number| _ = rig.send(&page(0).with_identity(number.to_string())));
    rig.waits(&page(0).with_identity("another"), Reason::HostBusy);
}

#[test]
fn a_fixed_rate_spaces_sends_evenly_and_saves_up_no_burst() {
    let mut rig = Rig::new(json!({ "pace": { "perSecond": 3 } }));
    (0..=30).for_each(|number| _ = rig.fetch(&page(number), status(200)));
    assert_between(rig.now - START, 10_000, 10_001);
    rig.now += HOUR;
    _ = rig.send(&page(0));
    assert_eq!(rig.waits(&page(1), Reason::Pace), 334);
}

#[test]
fn no_more_requests_are_in_flight_than_the_quota_has_left() {
    let mut rig = Rig::new(json!({}));
    _ = rig.attempt(&page(0), quota(200, 3, 60));
    assert_eq!(rig.host().quota_remaining, Some(3));
    rig.send_pages(3);
    rig.waits(&page(9), Reason::HostBusy);
    _ = rig.send(&page(9).with_identity("another account"));
}

#[test]
fn a_spent_quota_pauses_the_host_until_its_reset_and_is_then_whole() {
    let mut rig = Rig::new(json!({}));
    assert_eq!(rig.attempt(&page(0), quota(200, 0, 40).header("RateLimit-Limit", "5")).action, Action::Accept);
    assert_eq!(rig.pause(), Some((Reason::QuotaSpent, 40_000)));
    rig.now += 40_000;
    assert_eq!((rig.pause(), rig.host().quota_remaining), (None, Some(5)));
}

#[test]
fn a_response_that_was_overtaken_does_not_raise_the_quota() {
    let mut rig = Rig::new(json!({}));
    let (early, late) = (rig.send(&page(0)), rig.send(&page(1)));
    rig.now += 10;
    _ = rig.report(late, quota(200, 2, 60));
    _ = rig.report(early, quota(200, 3, 60));
    assert_eq!(rig.host().quota_remaining, Some(2));
    _ = rig.attempt(&page(2), status(200));
    assert_eq!(rig.host().quota_remaining, Some(1), "a response with no headers may have used some");
    _ = rig.attempt(&page(3), quota(200, 50, 60));
    assert_eq!(rig.host().quota_remaining, Some(50));
    rig.now += MINUTE;
    _ = rig.attempt(&page(4), status(200));
    assert_eq!(rig.host().quota_remaining, None);
}

#[test]
fn an_advertised_quota_is_used_in_full_and_never_overdrawn() {
    const LIMIT: u32 = 20;
    let mut rig = Rig::new(json!({}));
    let (mut used, mut flying) = ([0; 5], Vec::new());
    while rig.now < START + 50_000 {
        let (window, left) = ((rig.now - START) / 10_000, 10_000 - (rig.now - START) % 10_000);
        while let Admission::Send { permit, .. } = rig.admit(&page(0)) {
            used[window as usize] += 1;
            flying.push((permit, quota(200, LIMIT.saturating_sub(used[window as usize]), left.div_ceil(1000))));
        }
        rig.now += 50;
        if let Some((permit, response)) = flying.pop() {
            _ = rig.report(permit, response);
        }
    }
    assert_eq!(used, [LIMIT; 5]);
}

#[test]
fn a_job_sits_out_its_whole_wait_even_if_the_hosts_pause_is_capped() {
    let mut rig = Rig::new(json!({ "pace": { "maxPauseMs": 1000, "learn": false } }));
    assert_between(wait_of(&rig.attempt(&page(0), retry_after(429, 10))), 10_000, 11_000);
    assert_eq!(rig.pause(), Some((Reason::ServerWait, 1000)));
}

#[test]
fn a_dead_letter_comes_back_after_the_hosts_pause_if_that_outlasts_its_own_wait() {
    let mut rig = Rig::new(json!({ "retry": { "attempts": 1 } }));
    let [long, short] = rig.send_pages(2).try_into().unwrap();
    _ = rig.report(long, retry_after(429, 60));
    assert_eq!(rig.report(short, retry_after(429, 5)).action, dead_letter(Some(START + MINUTE)));
}

#[test]
fn a_wait_of_zero_is_no_wait_so_the_job_backs_off_as_usual() {
    for response in [retry_after(503, 0), quota(503, 0, 0)] {
        assert_between(wait_of(&Rig::fixed().attempt(&page(0), response)), 150, 300);
    }
    for response in [retry_after(403, 0), quota(403, 0, 0)] {
        assert_eq!(verdict(&Rig::fixed().attempt(&page(0), response)), (Action::GiveUp, Reason::Forbidden));
    }
    let mut rig = Rig::fixed();
    _ = rig.attempt(&page(0), quota(429, 0, 0));
    assert_eq!(rig.host().paused, Some(Reason::RateLimited));
}

#[test]
fn a_host_that_has_been_paused_has_no_more_slots_than_before() {
    let mut rig = Rig::fixed();
    _ = rig.attempt(&page(0), retry_after(429, 1));
    rig.now += MINUTE;
    rig.send_pages(8);
    rig.waits(&page(8), Reason::HostBusy);
}

#[test]
fn a_wait_for_a_report_is_a_hint_that_grows_while_the_host_is_quiet() {
    let (mut busy, mut probing) = (Rig::fixed(), Rig::fixed());
    busy.send_pages(8);
    _ = probing.fail(5);
    _ = probing.send_when_ready(&page(0));
    for (mut rig, reason) in [(busy, Reason::HostBusy), (probing, Reason::Probing)] {
        assert!(reason.awaits_report());
        for (quiet_ms, least, most) in [(0, 1, 100), (1000, 200, 1000), (20_000, 2000, 5000)] {
            rig.now += quiet_ms;
            assert_between(rig.waits(&page(9), reason), least, most);
        }
    }
    assert!(![Reason::ServerWait, Reason::BreakerOpen, Reason::Pace].into_iter().any(Reason::awaits_report));
}
