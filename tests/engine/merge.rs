//! Engines that tell each other about a host.

use forbear::{BreakerState, HostState, Reason};
use serde_json::json;

use crate::rig::*;

fn export(rig: &Rig) -> HostState {
    through_json(&rig.engine.export_host("https://a.test/any", rig.now).unwrap())
}

fn tell(from: &Rig, to: &mut Rig) {
    to.engine.merge_host(&export(from), to.now);
}

/// An engine that knows the host, on a clock that is hours off.
fn peer() -> Rig {
    let mut rig = Rig::seeded(json!({}), 2);
    rig.now -= 5 * HOUR;
    _ = rig.attempt(&page(0), status(200));
    rig
}

#[test]
fn a_pause_and_a_rate_reach_an_engine_whose_clock_differs() {
    let mut first = Rig::new(json!({}));
    _ = first.attempt(&page(0), retry_after(429, 60));
    _ = first.attempt(&page(0).with_identity("one"), challenge());
    first.now += 10_000;
    for mut second in [peer(), Rig::new(json!({}))] {
        tell(&first, &mut second);
        assert_eq!(second.pause(), Some((Reason::ServerWait, 50_000)));
        assert_eq!(second.waits(&page(0).with_identity("one"), Reason::Blocked), 110_000);
        assert!(second.host().per_second.is_some() && second.host().per_second == first.host().per_second);
    }
}

#[test]
fn merging_the_same_state_again_changes_nothing_however_much_later() {
    let mut first = Rig::new(json!({}));
    _ = first.attempt(&page(0).with_identity("one"), quota(429, 0, 60));
    _ = first.attempt(&page(0).with_identity("two"), retry_after(429, 60));
    _ = first.attempt(&page(0).with_identity("three"), challenge());
    _ = first.fail(5);
    let state = export(&first);
    for mut second in [peer(), Rig::new(json!({}))] {
        second.engine.merge_host(&state, second.now);
        for later in [0, 500, HOUR] {
            second.now += later;
            let before = export(&second);
            second.engine.merge_host(&state, second.now);
            assert_eq!(export(&second), before);
        }
    }
}

#[test]
fn news_that_comes_back_changes_nothing_and_the_probe_still_counts() {
    let (mut first, mut second) = (Rig::fixed(), peer());
    _ = first.fail(5);
    let probe = first.send_when_ready(&page(0));
    tell(&first, &mut second);
    second.waits(&page(1), Reason::Probing);
    first.now += 300;
    let before = export(&first);
    tell(&second, &mut first);
    assert_eq!((export(&first), first.host().in_flight), (before, 1));

    _ = first.report(probe, status(200));
    second.now += 300;
    tell(&second, &mut first);
    tell(&first, &mut second);
    assert_eq!([first.host().breaker, second.host().breaker], [BreakerState::Closed; 2]);
}

#[test]
fn the_longer_pause_wins_even_between_engines_with_one_seed() {
    let (mut short, mut long) = (Rig::fixed(), Rig::fixed());
    _ = short.attempt(&page(0), retry_after(429, 10));
    _ = long.attempt(&page(0), retry_after(429, 60));
    tell(&short, &mut long);
    tell(&long, &mut short);
    assert_eq!([short.pause(), long.pause()], [Some((Reason::ServerWait, MINUTE)); 2]);
}

#[test]
fn an_engine_with_no_news_does_not_close_a_breaker() {
    let mut first = Rig::fixed();
    _ = first.fail(5);
    tell(&peer(), &mut first);
    assert_eq!(first.pause(), Some((Reason::BreakerOpen, 1000)));
}

#[test]
fn a_result_from_before_a_merged_trip_is_late() {
    let (mut first, mut second) = (Rig::fixed(), peer());
    let early = second.send(&page(0));
    _ = first.fail(5);
    tell(&first, &mut second);
    _ = second.report(early, status(200));
    assert_eq!(second.host().breaker, BreakerState::Open);
}

#[test]
fn another_engines_probe_is_replaced_when_it_stays_silent() {
    let (mut first, mut second) = (Rig::fixed(), peer());
    _ = first.fail(5);
    _ = first.send_when_ready(&page(0));
    tell(&first, &mut second);
    let since = second.now;
    _ = second.send_when_ready(&page(1));
    assert_eq!(second.now - since, 40_000);
}
