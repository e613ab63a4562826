//! Memory stays bounded however many hosts and identities there are, and nothing that holds a request is forgotten.

use forbear::{Action, Admission, Reason, Response};
use serde_json::json;

use crate::rig::*;

#[test]
fn hosts_at_rest_are_forgotten_oldest_first_and_troubled_ones_kept() {
    let mut rig =
        Rig::new(json!({ "pace": { "concurrency": 1 }, "hosts": { "slow.test": { "pace": { "perSecond": 0.001 } } } }));
    let on = |name: &str| get(format!("https://{name}.test/"));
    _ = rig.attempt(&on("healthy"), status(200));
    _ = rig.attempt(&on("slow"), status(200));
    _ = rig.attempt(&on("troubled"), status(500));
    _ = rig.attempt(&on("paused"), retry_after(429, 290));
    _ = rig.attempt(&on("blocked").with_identity("one"), challenge());
    let in_flight = rig.send(&on("busy"));
    for number in 0..110_000 {
        rig.now += 1;
        _ = rig.attempt(&on(&format!("n{number}")), status(200));
    }

    assert_eq!(rig.engine.stats(rig.now).hosts, 50_000);
    let host = |name: &str| rig.engine.host(on(name).url(), None, rig.now).unwrap();
    assert_eq!(["healthy", "n0", "n100000"].map(|name| host(name).requests), [0, 0, 1]);
    assert_eq!(host("troubled").failures, 1);
    rig.waits(&on("slow"), Reason::Pace);
    rig.waits(&on("paused"), Reason::ServerWait);
    rig.waits(&on("blocked").with_identity("one"), Reason::Blocked);
    rig.waits(&on("busy"), Reason::HostBusy);
    assert_eq!(rig.report(in_flight, status(200)).action, Action::Accept);
}

/// Gives each of these hosts one attempt each, a millisecond apart.
fn visit(rig: &mut Rig, numbers: std::ops::Range<u32>, answer: impl Fn() -> Response<'static>) {
    for number in numbers {
        rig.now += 1;
        _ = rig.attempt(&get(format!("https://n{number}.test/")), answer());
    }
}

fn is_known(rig: &Rig, number: u32) -> bool {
    rig.engine.export_host(&format!("n{number}.test"), rig.now).is_some()
}

#[test]
fn troubled_hosts_go_only_when_few_others_are_left_and_one_in_use_stays() {
    let mut rig = Rig::fixed();
    visit(&mut rig, 0..30_000, || status(500));
    visit(&mut rig, 30_000..50_001, || status(200));
    visit(&mut rig, 30_000..30_001, || status(200));
    visit(&mut rig, 50_001..64_000, || status(200));
    assert_eq!([0, 29_999, 30_000, 30_001].map(|number| is_known(&rig, number)), [true, true, true, false]);

    visit(&mut rig, 64_000..110_000, || status(500));
    assert_eq!([0, 109_000].map(|number| is_known(&rig, number)), [false, true]);
    assert_eq!(rig.engine.stats(rig.now).hosts, 50_000);
}

#[test]
fn paused_hosts_take_the_table_past_its_bound_and_make_room_once_they_are_free() {
    let mut rig = Rig::fixed();
    visit(&mut rig, 0..55_000, || retry_after(429, 200));
    assert_eq!(rig.engine.stats(rig.now).hosts, 55_000);
    rig.now += HOUR;
    visit(&mut rig, 55_000..90_000, || status(200));
    assert_eq!((rig.engine.stats(rig.now).hosts, is_known(&rig, 0)), (62_500, false));
}

#[test]
fn a_host_with_an_open_breaker_outlasts_any_number_of_troubled_ones() {
    let mut rig = Rig::new(json!({ "breaker": { "openMs": 200_000 } }));
    _ = rig.fail(5);
    visit(&mut rig, 0..70_000, || status(500));
    assert!(!is_known(&rig, 0));
    rig.waits(&page(0), Reason::BreakerOpen);
}

#[test]
fn a_learned_rate_outlasts_healthy_hosts() {
    let mut rig = Rig::new(json!({}));
    (0..5).for_each(|number| _ = rig.fetch(&page(number), status(200)));
    _ = rig.fetch(&page(5), retry_after(429, 1));
    let learned = rig.host().per_second;
    rig.now += HOUR;
    visit(&mut rig, 0..70_000, || status(200));
    assert_eq!((learned.is_some(), rig.host().per_second), (true, learned));
}

#[test]
fn identities_at_rest_are_forgotten() {
    let mut rig = Rig::fixed();
    _ = rig.attempt(&page(0).with_identity("blocked"), challenge());
    (0..10_000).for_each(|number| _ = rig.attempt(&page(0).with_identity(format!("{number:05}")), status(200)));
    let state = json!(rig.engine.export_host("a.test", rig.now));
    assert_between(state["state"]["identities"].as_array().unwrap().len() as u64, 1, 4096);
    rig.waits(&page(0).with_identity("blocked"), Reason::Blocked);
}

#[test]
fn looking_at_a_host_does_not_add_it() {
    let rig = Rig::fixed();
    assert_eq!((rig.host().requests, rig.engine.export_host("a.test", rig.now)), (0, None));
    assert_eq!(rig.engine.stats(rig.now).hosts, 0);
}

#[test]
fn a_pause_and_a_block_outlast_any_number_of_troubled_identities() {
    let mut rig = Rig::fixed();
    let named = |name: &str| page(0).with_identity(name);
    _ = rig.attempt(&named("blocked"), challenge());
    _ = rig.attempt(&named("paused"), retry_after(429, 200));
    _ = rig.attempt(&named("spent"), quota(200, 0, 200));
    (0..4200).for_each(|number| _ = rig.attempt(&named(&format!("z{number:05}")), status(403)));
    let state = json!(rig.engine.export_host("a.test", rig.now));
    assert_between(state["state"]["identities"].as_array().unwrap().len() as u64, 3, 4096);
    for name in ["blocked", "paused", "spent"] {
        assert!(matches!(rig.admit(&named(name)), Admission::Wait { .. }), "{name}");
    }
}
