//! Who pays for a refusal, and from when: the host, or only the URL that got it.

use forbear::{Action, Fault, Outcome, Reason};
use serde_json::json;

use crate::rig::*;

const PAUSED: Option<(Reason, u64)> = Some((Reason::Blocked, 2 * MINUTE));

#[test]
fn a_job_caught_with_another_is_not_blamed_for_its_second_block() {
    let mut rig = Rig::fixed();
    let [ours, theirs] = rig.send_pages(2).try_into().unwrap();
    let job = rig.report(ours, challenge()).job;
    _ = rig.report(theirs, challenge());
    _ = rig.fetch(&page(2), status(200));
    assert!(wait_of(&rig.attempt(&job, challenge())) >= 2 * MINUTE);
    assert_eq!(rig.pause(), PAUSED);
}

#[test]
fn a_suspected_job_is_sent_well_under_the_learned_rate_so_that_speed_is_not_the_cause() {
    let mut rig = Rig::new(json!({}));
    let suspect = rig.attempt(&page(0), challenge()).job;
    _ = rig.fetch(&page(1), status(200));
    let interval = (1000.0 / rig.host().per_second.unwrap()) as u64;
    let extra = rig.waits(&suspect, Reason::Pace) - rig.waits(&page(2), Reason::Pace);
    assert_between(extra, interval, 4 * interval);
}

#[test]
fn only_a_page_breaks_a_run_of_plain_403s() {
    let between = [
        (Outcome::from(status(404)), None),
        (redirect(302, "https://b.test/").into(), PAUSED),
        (status(500).into(), PAUSED),
        (Fault::ConnectionLost.into(), PAUSED),
    ];
    for (outcome, pause) in between {
        let mut rig = Rig::fixed();
        (0..4).for_each(|number| _ = rig.attempt(&page(number), status(403)));
        _ = rig.attempt(&page(9), outcome.clone());
        _ = rig.attempt(&page(4), status(403));
        assert_eq!(rig.pause(), pause, "{outcome:?}");
    }
}

#[test]
fn one_plain_403_does_not_start_the_patience_for_a_later_block() {
    let mut rig = Rig::fixed();
    _ = rig.attempt(&page(0), status(403));
    rig.now += 4 * MINUTE;
    assert!(wait_of(&rig.attempt(&page(1), challenge())) >= 2 * MINUTE);
}

#[test]
fn a_denial_page_under_another_4xx_ends_its_url_and_five_in_a_row_pause_the_host() {
    let denial = "<title>Access Denied</title><h1>Access denied</h1><p>Your IP address has been blocked.</p>";
    let mut rig = Rig::fixed();
    for number in 0..5 {
        assert_eq!(verdict(&rig.attempt(&page(number), status(400).text(denial))), (Action::GiveUp, Reason::Blocked));
    }
    assert_eq!(rig.pause(), PAUSED);
}

#[test]
fn a_block_page_behind_redirects_pauses_the_host_unless_they_are_old() {
    for (delay, pause) in [(1000, PAUSED), (2 * MINUTE, None)] {
        let mut rig = Rig::fixed();
        let away = rig.attempt(&page(0), redirect(302, "https://b.test/check"));
        let back = rig.retry(&away, redirect(302, "https://a.test/sorry"));
        rig.now += delay;
        _ = rig.attempt(&back.job, challenge());
        assert_eq!(rig.pause(), pause, "{delay}");
    }
}
