//! When our own network is down, all work is held and no URL pays for it.

use forbear::{Action, Admission, Decision, Fault, Job, Outcome, Phase, Reason, Timer};
use serde_json::json;

use crate::rig::*;

fn site(number: u32) -> Job {
    get(format!("https://site{number}.test/"))
}

fn answered(hosts: u32) -> Rig {
    let mut rig = Rig::new(json!({ "watchNetwork": true }));
    (0..hosts).for_each(|number| _ = rig.attempt(&site(number), status(200)));
    rig
}

fn lose(rig: &mut Rig, hosts: u32) -> Vec<Decision> {
    (0..hosts).map(|number| rig.attempt(&site(number), Fault::ConnectFailed)).collect()
}

fn is_down(rig: &Rig) -> bool {
    rig.engine.stats(rig.now).network_down
}

fn down() -> Rig {
    let mut rig = answered(3);
    lose(&mut rig, 3);
    rig
}

#[test]
fn it_takes_nearly_every_host_that_answered_and_three_at_least_and_ten_at_most() {
    for (hosts, needed) in [(3, 3), (5, 4), (9, 7), (500, 10)] {
        let mut rig = answered(hosts);
        lose(&mut rig, needed - 1);
        assert!(!is_down(&rig), "{hosts}");
        let last = rig.attempt(&site(needed - 1), Outcome::timeout(Timer::Connect));
        assert_eq!(
            (events(&last, "network_down").len(), last.reason, last.job.attempts()),
            (1, Reason::NetworkDown, 0)
        );
        assert_eq!(rig.waits(&page(0), Reason::NetworkDown), 1000);
    }
}

#[test]
fn dead_hosts_and_failing_servers_are_not_our_network() {
    let mut rig = answered(3);
    (10..30).for_each(|number| _ = rig.attempt(&site(number), Fault::ConnectFailed));
    for outcome in [Outcome::from(status(500)), Fault::BodyCut.into(), Outcome::timeout(Timer::Silence).sent(true)] {
        (0..3).for_each(|number| _ = rig.attempt(&site(number), outcome.clone()));
    }
    lose(&mut rig, 2);
    _ = rig.attempt(&site(0), status(200));
    _ = rig.attempt(&site(2), Fault::ConnectFailed);
    assert!(!is_down(&rig));
}

#[test]
fn it_is_off_by_default_and_with_no_patience() {
    for options in [json!({}), json!({ "watchNetwork": true, "patienceMs": 0 })] {
        let mut rig = Rig::new(options);
        (0..3).for_each(|number| _ = rig.attempt(&site(number), status(200)));
        let lost = lose(&mut rig, 3);
        let decision = rig.retry(&lost[0], status(200));
        assert_eq!((decision.job.attempts(), decision.events), (2, Vec::new()));
    }
}

#[test]
fn one_probe_goes_at_a_time_and_failures_cost_nothing_and_blame_no_host() {
    let mut rig = down();
    for (number, seconds) in (10..).zip([2, 4, 8, 15, 15]) {
        let probe = rig.send_when_ready(&site(number));
        rig.waits(&site(0), Reason::NetworkDown);
        let decision = rig.report(probe, Fault::NameNotFound);
        assert_eq!((decision.reason, decision.job.attempts()), (Reason::NetworkDown, 0));
        assert_eq!(rig.engine.host(site(number).url(), None, rig.now).unwrap().failures, 0);
        assert_eq!(rig.waits(&site(0), Reason::NetworkDown), seconds * 1000);
        assert!(wait_of(&decision) > seconds * 1000, "another host probes next, since this one may be dead");
    }
    assert_eq!(events(&rig.fetch(&site(0), status(404)), "network_up").len(), 1);
    rig.send_pages(8);
}

#[test]
fn a_probe_that_shows_nothing_makes_way_for_another() {
    let mut rig = down();
    let probe = rig.send_when_ready(&site(0));
    rig.engine.cancel(probe, rig.now).unwrap();
    _ = rig.attempt(&site(0), Fault::Aborted);
    _ = rig.send(&site(1));
}

#[test]
fn attempts_lost_before_the_outage_was_noticed_are_given_back() {
    let mut rig = answered(3);
    let own_fault = rig.attempt(&site(0), status(500));
    let once = rig.retry(&own_fault, Fault::ConnectFailed);
    let twice = rig.retry(&once, Fault::NameNotFound);
    assert_eq!(twice.job.attempts(), 3);
    lose(&mut rig, 3);
    assert_eq!(rig.retry(&twice, status(200)).job.attempts(), 2);
}

#[test]
fn nothing_is_given_back_when_it_was_no_outage() {
    let mut rig = answered(3);
    let lost = lose(&mut rig, 2);
    _ = rig.attempt(&site(2), status(200));
    lose(&mut rig, 3);
    assert_eq!(rig.retry(&lost[0], status(200)).job.attempts(), 2);
}

#[test]
fn a_post_that_may_have_gone_out_is_still_not_repeated() {
    let mut rig = down();
    assert_eq!(verdict(&rig.fetch(&post(), Fault::NetworkError)), (Action::GiveUp, Reason::OutcomeUnknown));
}

#[test]
fn past_the_patience_each_host_is_judged_by_itself_so_the_run_ends() {
    let mut rig = down();
    let mut decision = rig.fetch(&site(0), Fault::ConnectFailed);
    while matches!(decision.action, Action::Wait { .. } | Action::RetryNow) {
        decision = rig.retry(&decision, Fault::ConnectFailed);
        assert!(rig.now < START + 6 * MINUTE);
    }
    assert!(decision.reason == Reason::AttemptsSpent && rig.now > START + 5 * MINUTE);
}

#[test]
fn the_hold_survives_a_restart_and_follows_a_clock_that_is_set_back() {
    let mut rig = down().restarted();
    rig.now -= HOUR;
    rig.now += rig.waits(&page(0), Reason::NetworkDown);
    assert!(matches!(rig.admit(&page(0)), Admission::Send { .. }));
}

#[test]
fn an_engine_that_does_not_watch_the_network_does_not_inherit_the_hold() {
    let engine = Rig::fixed().engine.with_snapshot(down().engine.snapshot(START));
    Rig { engine, now: START }.send_pages(8);
}

#[test]
fn a_timeout_may_be_our_network_unless_the_host_was_reached() {
    let stalled = || Outcome::timeout(Timer::Silence);
    for (outcome, expected) in [(stalled(), true), (stalled().sent(true), false), (stalled().phase(Phase::Body), false)]
    {
        let mut rig = answered(3);
        (0..3).for_each(|number| _ = rig.attempt(&site(number), outcome.clone()));
        assert_eq!(is_down(&rig), expected, "{outcome:?}");
    }
}

#[test]
fn the_hold_counts_down_and_ends_last_for_the_host_that_failed_last() {
    let mut rig = down();
    let (other, last) = (site(0), site(2));
    let extra = rig.waits(&last, Reason::NetworkDown) - rig.waits(&other, Reason::NetworkDown);
    assert!(extra > 0);
    rig.now += 400;
    assert_eq!(rig.waits(&other, Reason::NetworkDown), 600);
    rig.now += 600;
    assert_eq!(rig.waits(&last, Reason::NetworkDown), extra);
    rig.now += extra;
    _ = rig.send(&last);
}

#[test]
fn a_hosts_probe_that_our_own_outage_cut_off_makes_way_for_another() {
    for (response, jobs) in [(status(500), 5), (challenge(), 1)] {
        let mut rig = answered(3);
        (0..jobs).for_each(|_| _ = rig.attempt(&site(0), response.clone()));
        let probe = rig.send_when_ready(&site(0));
        [1, 2].into_iter().for_each(|number| _ = rig.attempt(&site(number), Fault::ConnectFailed));
        assert_eq!(rig.report(probe, Fault::ConnectFailed).reason, Reason::NetworkDown);
        _ = rig.fetch(&site(1), status(200));
        _ = rig.send(&site(0));
    }
}

#[test]
fn a_snapshot_taken_during_a_probe_is_the_same_in_memory_as_stored() {
    let mut rig = down();
    _ = rig.send_when_ready(&site(0));
    let snapshot = rig.engine.snapshot(rig.now);
    assert_eq!(through_json(&snapshot), snapshot);
}
