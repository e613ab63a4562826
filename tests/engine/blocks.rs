//! What a block page costs: a pause for the host, or only its own URL.

use forbear::{Action, Admission, Decision, Outcome, Reason};
use serde_json::json;

use crate::rig::*;

const DENIAL: &str = "<title>Access Denied</title><h1>Access denied</h1><p>Your IP address has been blocked.</p>";

#[test]
fn a_challenge_or_a_denial_sent_as_200_pauses_the_host_for_two_minutes() {
    for response in [challenge(), status(429).header("cf-mitigated", "challenge"), status(200).text(DENIAL)] {
        let mut rig = Rig::new(json!({}));
        let decision = rig.attempt(&page(0), response);
        assert_eq!(decision.reason, Reason::Blocked);
        assert_between(wait_of(&decision), 120_001, 121_000);
        assert_eq!(events(&decision, "soft_block")[0]["url"], "https://a.test/0");
        assert_eq!(events(&decision, "host_paused")[0]["waitMs"], 120_000);
        assert_eq!(rig.waits(&page(1), Reason::Blocked), 120_000);
        _ = rig.send(&page(1).with_identity("another proxy"));
    }
}

#[test]
fn a_block_is_judged_before_the_callers_own_check() {
    let outcome = Outcome::from(status(200).text(DENIAL)).invalid("no products");
    assert_eq!(Rig::fixed().attempt(&page(0), outcome).reason, Reason::Blocked);
}

#[test]
fn blocked_probes_double_the_pause_up_to_half_an_hour() {
    let mut rig = Rig::new(json!({ "patienceMs": 24 * HOUR, "pace": { "learn": false } }));
    rig.send_pages(8).into_iter().for_each(|permit| _ = rig.report(permit, challenge()));
    for minutes in [2, 4, 8, 16, 30, 30] {
        assert_eq!(rig.pause(), Some((Reason::Blocked, minutes * MINUTE)));
        let probe = rig.send_when_ready(&page(minutes as u32));
        rig.waits(&page(99), Reason::Probing);
        _ = rig.report(probe, challenge());
    }
    _ = rig.fetch(&page(0), status(200));
    rig.send_pages(8);
}

#[test]
fn a_block_that_outlasts_the_patience_ends_in_dead_letters() {
    let mut rig = Rig::fixed();
    let first = rig.attempt(&page(0), challenge());
    let second = rig.retry(&first, challenge());
    let not_before = Some(rig.now + 4 * MINUTE);
    assert_eq!(verdict(&second), (dead_letter(not_before), Reason::Blocked));
    assert_eq!(rig.admit(&page(1)), Admission::DeadLetter { reason: Reason::Blocked, not_before });
    rig.now += 4 * MINUTE;
    _ = rig.send(&page(1));
    assert!(matches!(rig.admit(&page(2)), Admission::DeadLetter { reason: Reason::Blocked, .. }));
}

#[test]
fn a_plain_403_or_a_sign_in_redirect_ends_its_url_and_five_in_a_row_pause_the_host() {
    for (response, reason) in [(status(403), Reason::Forbidden), (redirect(302, "/login"), Reason::LoginRequired)] {
        let mut rig = Rig::fixed();
        for number in [0, 0, 0, 0, 0, 0, 1, 2, 3] {
            let decision = rig.attempt(&page(number), response.clone());
            assert_eq!((verdict(&decision), events(&decision, "soft_block").len()), ((Action::GiveUp, reason), 1));
        }
        _ = rig.attempt(&page(9), status(200));
        (0..5).for_each(|number| _ = rig.attempt(&page(number), response.clone()));
        assert_eq!(rig.pause(), Some((Reason::Blocked, 2 * MINUTE)));
        _ = rig.fetch(&page(5), response);
        assert_eq!(rig.pause(), Some((Reason::Blocked, 4 * MINUTE)));
    }
}

/// Page 0 is blocked, a neighbour succeeds, and page 0 is blocked again.
fn stays_blocked(rig: &mut Rig) -> Decision {
    let first = rig.attempt(&page(0), challenge());
    _ = rig.fetch(&page(1), status(200));
    rig.retry(&first, challenge())
}

#[test]
fn a_url_that_stays_blocked_while_its_neighbours_succeed_is_dead_lettered() {
    let mut rig = Rig::new(json!({}));
    assert_eq!(verdict(&stays_blocked(&mut rig)), (dead_letter(None), Reason::Blocked));
    assert_eq!((rig.pause(), rig.host().per_second), (None, None));
}

#[test]
fn asking_for_that_url_again_pauses_nothing_until_it_has_been_served() {
    let mut rig = Rig::fixed();
    _ = stays_blocked(&mut rig);
    let mut rig = rig.restarted();
    assert_eq!(verdict(&rig.attempt(&page(0), challenge())), (dead_letter(None), Reason::Blocked));

    _ = rig.attempt(&page(2), challenge());
    _ = rig.fetch(&page(0), challenge());
    assert_eq!(rig.pause(), None, "as a probe it shows nothing");
    _ = rig.attempt(&page(0), status(200));
    _ = rig.attempt(&page(0), challenge());
    assert_eq!(rig.pause(), Some((Reason::Blocked, 2 * MINUTE)));
}

#[test]
fn a_job_caught_with_others_is_blamed_only_at_its_third_block() {
    let mut rig = Rig::fixed();
    let mut job = page(0);
    for _ in 0..2 {
        let (ours, theirs) = (rig.send(&job), rig.send(&page(1)));
        job = rig.report(ours, challenge()).job;
        _ = rig.report(theirs, challenge());
        assert_eq!(rig.pause(), Some((Reason::Blocked, 2 * MINUTE)));
        _ = rig.fetch(&page(2), status(200));
    }
    assert_eq!((rig.attempt(&job, challenge()).action, rig.pause()), (dead_letter(None), None));
}

#[test]
fn a_job_that_was_redirected_to_a_block_page_starts_over_and_its_redirect_is_no_success() {
    let mut rig = Rig::new(json!({ "patienceMs": HOUR, "pace": { "learn": false } }));
    let mut job = page(0);
    for minutes in [2, 4, 8] {
        let hop = rig.fetch(&job, redirect(302, "/sorry"));
        job = rig.attempt(&hop.job, challenge()).job;
        assert_eq!((job.url(), job.hops()), ("https://a.test/0", 0));
        assert_eq!(rig.pause(), Some((Reason::Blocked, minutes * MINUTE)));
    }
    assert_eq!(rig.fetch(&job, status(200)).job.attempts(), 4);
}

#[test]
fn a_hop_that_sat_out_the_pause_does_not_renew_it() {
    let mut rig = Rig::fixed();
    let hop = rig.attempt(&page(0), redirect(302, "/sorry"));
    _ = rig.attempt(&page(1), challenge());
    let again = rig.fetch(&hop.job, challenge());
    assert_eq!((again.job.url(), rig.pause()), ("https://a.test/0", None));
    assert_eq!(rig.retry(&again, status(200)).action, Action::Accept);
}

#[test]
fn a_post_never_starts_over() {
    let mut rig = Rig::fixed();
    let hop = rig.attempt(&post().with_idempotent(true), redirect(303, "/receipt"));
    let job = rig.attempt(&hop.job, challenge()).job;
    assert_eq!((job.method(), job.url()), ("GET", "https://a.test/receipt"));
}

#[test]
fn a_probe_that_is_sent_on_to_another_host_ends_the_block() {
    let mut rig = Rig::fixed();
    _ = rig.attempt(&page(0), challenge());
    _ = rig.fetch(&page(1), redirect(301, "https://b.test/"));
    rig.send_pages(8);
}

#[test]
fn detection_can_be_extended_or_switched_off_for_a_host() {
    let hosts = json!({ "a.test": { "block": false } });
    let mut rig =
        Rig::new(json!({ "block": { "markers": ["Hold Your Horses"], "loginPaths": ["/door"] }, "hosts": hosts }));
    assert_eq!(rig.attempt(&page(0), status(200).text(DENIAL)).action, Action::Accept);
    (0..9).for_each(|number| assert_eq!(rig.attempt(&page(number), challenge()).events, []));
    assert_eq!(rig.attempt(&get("https://b.test/"), redirect(302, "/door")).reason, Reason::LoginRequired);
    assert_eq!(rig.attempt(&get("https://b.test/"), status(200).text("hold your horses")).reason, Reason::Blocked);
}
