//! Hosts that share one rate, concurrency, quota and pause.

use forbear::{Admission, Fault, Job, Reason};
use serde_json::{Value, json};

use crate::rig::*;

fn shop(mut pace: Value) -> Rig {
    pace["group"] = json!("The shop");
    Rig::new(json!({ "hosts": { "*.shop.test": { "pace": pace } } }))
}

fn on(name: impl std::fmt::Display) -> Job {
    get(format!("https://{name}.shop.test/"))
}

#[test]
fn a_pause_and_a_learned_rate_hold_for_the_whole_group_and_no_other_host() {
    let mut rig = shop(json!({}));
    _ = rig.attempt(&on("a"), retry_after(429, 60));
    for mut rig in [rig.restarted(), rig] {
        let status = |name: &str| rig.engine.host(on(name).url(), None, rig.now).unwrap();
        assert!(status("unseen").per_second.is_some() && status("unseen").per_second == status("a").per_second);
        assert!(rig.waits(&on("b"), Reason::ServerWait) >= MINUTE);
        let paused: Vec<_> = rig.engine.stats(rig.now).paused.into_iter().map(|paused| paused.host).collect();
        assert_eq!(paused, ["a.shop.test", "b.shop.test"]);
        _ = rig.send(&on("b").with_identity("another account"));
        _ = rig.send(&page(0));
    }
}

#[test]
fn slots_a_fixed_rate_and_a_quota_are_shared() {
    let mut rig = shop(json!({ "concurrency": 2 }));
    let (first, _second) = (rig.send(&on("a")), rig.send(&on("b")));
    rig.waits(&on("c"), Reason::HostBusy);
    assert_eq!((rig.engine.stats(rig.now).in_flight, rig.engine.stats(rig.now).hosts), (2, 3));
    rig.engine.cancel(first, rig.now).unwrap();
    _ = rig.send(&on("c"));
    rig.now += HOUR;
    [on("d"), on("e")].iter().for_each(|job| _ = rig.send(job));

    let mut rig = shop(json!({ "perSecond": 2 }));
    _ = rig.attempt(&on("a"), status(200));
    assert_eq!(rig.waits(&on("b"), Reason::Pace), 500);

    let mut rig = shop(json!({}));
    _ = rig.attempt(&on("a"), quota(200, 1, 60));
    _ = rig.send(&on("b"));
    rig.waits(&on("c"), Reason::HostBusy);
}

#[test]
fn an_outage_stays_its_own_hosts() {
    let mut rig = shop(json!({}));
    for round in 0..6 {
        (0..if round == 0 { 5 } else { 1 }).for_each(|_| _ = rig.fetch(&on("dead"), Fault::ConnectFailed));
        rig.waits(&on("dead"), Reason::BreakerOpen);
        (0..20).for_each(|_| _ = rig.attempt(&on("well"), status(200)));
    }
    assert_eq!(rig.engine.host("well.shop.test", None, rig.now).unwrap().per_second, None);
}

#[test]
fn what_a_group_knows_reaches_another_engine_with_any_of_its_hosts() {
    let (mut first, mut second) = (shop(json!({})), shop(json!({})));
    _ = first.attempt(&on("a"), challenge());
    second.engine.merge_host(&through_json(&first.engine.export_host("a.shop.test", START).unwrap()), START);
    second.waits(&on("b"), Reason::Blocked);
}

/// Whether a sibling that has not been asked is held back, after this happened to the first eight.
fn holds_a_ninth(mut answer: impl FnMut(&mut Rig, Job)) -> bool {
    let mut rig = Rig::new(json!({ "block": { "canary": true } }));
    (0..8).for_each(|number| answer(&mut rig, on(number)));
    let [held, after_restart] =
        [rig.restarted(), rig].map(|mut rig| !matches!(rig.admit(&on(9)), Admission::Send { .. }));
    assert_eq!(held, after_restart);
    held
}

#[test]
fn siblings_that_are_refused_together_become_a_group_and_unrelated_tenants_do_not() {
    let refuse = |rig: &mut Rig, job: Job| {
        if let Admission::Send { permit, .. } = rig.admit(&job) {
            _ = rig.report(permit, retry_after(429, 600));
        }
    };
    assert!(holds_a_ninth(refuse));
    assert!(!holds_a_ninth(|rig, job| {
        refuse(rig, job);
        rig.now += 5000;
    }));
    assert!(!holds_a_ninth(|rig, job| {
        refuse(rig, job);
        _ = rig.attempt(&on("well"), status(200));
    }));
    assert!(!holds_a_ninth(|rig, job| _ = rig.attempt(&job, Fault::ConnectFailed)));
}

#[test]
fn a_siblings_longer_pause_holds_once_it_has_joined_a_group() {
    let mut rig = Rig::new(json!({ "block": { "canary": true } }));
    for number in 0..8 {
        if let Admission::Send { permit, .. } = rig.admit(&on(number)) {
            _ = rig.report(permit, retry_after(429, if number == 0 { 280 } else { 10 }));
        }
    }
    rig.now += 2 * MINUTE;
    assert!(rig.waits(&on(0), Reason::ServerWait) >= 160_000);
}
