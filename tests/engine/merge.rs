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

#[test]
fn a_state_names_its_host_and_carries_no_request_in_flight() {
    let mut first = Rig::fixed();
    _ = first.fail(5);
    _ = first.send_when_ready(&page(0));
    let state = first.engine.export_host("https://A.test/any", first.now).unwrap();
    assert_eq!((state.host(), &state), ("a.test", &export(&first)));
    let mut second = Rig::fixed();
    second.engine.merge_host(&state, second.now);
    assert_eq!(second.host().in_flight, 0);
}

#[test]
fn all_that_one_response_changed_arrives_together() {
    let (mut first, mut second) = (Rig::new(json!({})), peer());
    _ = first.attempt(&page(0), challenge().header("RateLimit", "limit=9, remaining=0, reset=10"));
    tell(&first, &mut second);
    assert_eq!((second.pause(), second.host().quota_remaining), (Some((Reason::Blocked, 2 * MINUTE)), Some(0)));
}

/// What is left of a quota, once an engine that saw `ours` has heard from one that saw `theirs` this much later.
fn merged_quota(ours: u32, theirs: u32, later_ms: i64) -> Option<u32> {
    let (mut first, mut second) = (Rig::fixed(), Rig::fixed());
    second.now = START.saturating_add_signed(later_ms);
    _ = first.attempt(&page(0), quota(200, ours, 60));
    _ = second.attempt(&page(0), quota(200, theirs, 60));
    (first.now, second.now) = (START + 5000, START + 5000);
    tell(&second, &mut first);
    first.host().quota_remaining
}

#[test]
fn the_newer_quota_wins() {
    for (ours, theirs) in [(3, 50), (50, 3)] {
        assert_eq!([1000, -1000].map(|later_ms| merged_quota(ours, theirs, later_ms)), [Some(theirs), Some(ours)]);
    }
}

#[test]
fn of_two_quotas_that_came_together_the_lower_wins() {
    for later_ms in [-20, 0, 20] {
        assert_eq!([merged_quota(3, 4, later_ms), merged_quota(4, 3, later_ms)], [Some(3); 2], "{later_ms}");
    }
}

#[test]
fn engines_with_one_seed_that_are_refused_alike_are_each_heard() {
    let mut listener = peer();
    for identity in ["one", "two", "three"] {
        let (mut rig, job) = (Rig::fixed(), page(0).with_identity(identity));
        _ = rig.attempt(&job, retry_after(429, 60));
        tell(&rig, &mut listener);
        listener.waits(&job, Reason::ServerWait);
    }
}

#[test]
fn a_state_that_has_been_overtaken_does_not_come_back_however_many_identities_it_has() {
    let by = |number: u32| page(0).with_identity(number.to_string());
    let (mut first, mut second) = (Rig::fixed(), peer());
    (0..100).for_each(|number| _ = first.attempt(&by(number), challenge()));
    let stale = export(&first);
    second.engine.merge_host(&stale, second.now);
    (0..100).for_each(|number| _ = second.fetch(&by(number), status(200)));
    second.now += HOUR;
    second.engine.merge_host(&stale, second.now);
    assert_eq!(second.engine.stats(second.now).paused, []);
}

#[test]
fn a_raise_does_not_undo_a_lesson_that_it_had_not_heard_of() {
    for (later_ms, is_raced) in [(0, true), (MINUTE, false)] {
        let (mut refused, mut raised) = (Rig::new(json!({})), Rig::seeded(json!({}), 2));
        (0..50).for_each(|number| _ = refused.attempt(&page(number), status(200)));
        _ = refused.attempt(&page(0), retry_after(429, 1));
        tell(&refused, &mut raised);
        (0..3).for_each(|number| _ = refused.fetch(&page(number), status(200)));
        _ = refused.fetch(&page(0), retry_after(429, 1));
        raised.now = refused.now + later_ms;
        assert!((0..1000).any(|_| !events(&raised.fetch(&page(0), status(200)), "pace_changed").is_empty()));
        refused.now = raised.now;

        let (lower, higher) = (refused.host().per_second, raised.host().per_second);
        assert!(lower < higher);
        tell(&raised, &mut refused);
        assert_eq!(refused.host().per_second, if is_raced { lower } else { higher });
    }
}

#[test]
fn a_refusal_from_before_a_merged_lesson_teaches_nothing_more() {
    let (mut first, mut second) = (Rig::new(json!({})), peer());
    let early = second.send(&page(0));
    _ = first.attempt(&page(0), retry_after(429, 1));
    _ = first.fetch(&page(1), status(200));
    tell(&first, &mut second);
    _ = second.report(early, retry_after(429, 1));
    assert_eq!(second.host().per_second, first.host().per_second);
}
