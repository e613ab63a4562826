//! Quotas that a host names apart.

use forbear::{Admission, Job, Reason, Response};
use serde_json::json;

use crate::rig::*;

fn at(path: &str) -> Job {
    get(format!("https://a.test{path}"))
}

fn left(name: &str, remaining: u32) -> Response<'static> {
    quota(200, remaining, 50).header("X-RateLimit-Resource", name)
}

/// A host that has answered these paths, each from a quota with so much left.
fn after(answers: &[(&str, &str, u32)]) -> Rig {
    let mut rig = Rig::new(json!({}));
    for &(path, name, remaining) in answers {
        _ = rig.attempt(&at(path), left(name, remaining));
    }
    rig
}

#[track_caller]
fn assert_holds(rig: &mut Rig, held: &[&str], free: &[&str]) {
    for path in held {
        assert_between(rig.waits(&at(path), Reason::QuotaSpent), 50_000, 52_000);
    }
    for path in free {
        let permit = rig.send(&at(path));
        rig.engine.cancel(permit, rig.now).unwrap();
    }
}

#[test]
fn a_spent_quota_holds_only_its_own_requests_until_it_returns() {
    let mut rig = after(&[("/repos/a/b", "core", 900), ("/search/issues?q=a", "search", 0)]);
    assert_holds(&mut rig, &["/search/issues?q=b", "/search/users"], &["/repos/a/c", "/users/search", "/"]);
    rig.now += 50_000;
    assert_holds(&mut rig, &[], &["/search/users"]);
}

#[test]
fn the_general_quota_holds_paths_that_have_not_been_seen() {
    let mut rig = after(&[("/v3/search/code", "search", 9), ("/v3/repos/a", "core", 0)]);
    assert_holds(&mut rig, &["/v3/repos/b", "/v3/users/c", "/v4"], &["/v3/search/topics"]);
}

#[test]
fn a_quota_named_after_its_path_holds_no_other_path_even_if_it_is_the_first_one_met() {
    assert_holds(&mut after(&[("/graphql", "graphql", 0)]), &["/graphql"], &["/repos/a"]);
}

#[test]
fn a_lone_quota_pauses_the_host() {
    let mut rig = after(&[("/1", "core", 0)]);
    assert_eq!(rig.pause(), Some((Reason::QuotaSpent, 50_000)));
    assert_holds(&mut rig, &["/2"], &[]);
}

#[test]
fn quotas_are_told_apart_past_the_segments_that_vary() {
    let mut rig = after(&[
        ("/rooms/1/pins", "f3", 4),
        ("/rooms/1/posts", "9c", 4),
        ("/rooms/2/pins", "f3", 3),
        ("/rooms/2/posts", "9c", 0),
    ]);
    assert_holds(&mut rig, &["/rooms/3/posts", "/rooms/3/members"], &["/rooms/3/pins"]);
}

#[test]
fn quotas_are_told_apart_by_method() {
    let mut rig = after(&[("/orders", "reads", 90)]);
    _ = rig.attempt(&post(), left("writes", 0));
    rig.waits(&post(), Reason::QuotaSpent);
    assert_holds(&mut rig, &[], &["/orders"]);
}

#[test]
fn a_quota_whose_requests_cannot_be_told_from_anothers_pauses_the_host() {
    let mut rig = after(&[("/a/1", "small", 5), ("/b/2", "large", 5), ("/a/1?all", "large", 0)]);
    assert_holds(&mut rig, &["/a/1?all", "/c"], &[]);
}

#[test]
fn each_quota_bounds_its_own_requests_in_flight() {
    let mut rig = after(&[("/search/a", "search", 2), ("/repos/a", "core", 900)]);
    let _out = [rig.send(&at("/search/b")), rig.send(&at("/search/c"))];
    rig.waits(&at("/search/d"), Reason::HostBusy);
    assert_holds(&mut rig, &[], &["/repos/b"]);
}

#[test]
fn a_refusal_for_one_quota_holds_only_that_but_one_with_quota_left_holds_all() {
    let refusal = |remaining| quota(429, remaining, 5).header("X-RateLimit-Bucket", "b").header("Retry-After", "50");
    let mut rig = after(&[("/repos/a", "core", 900)]);
    assert_between(wait_of(&rig.attempt(&at("/pins/1"), refusal(0))), 50_000, 52_000);
    assert!(rig.waits(&at("/pins/2"), Reason::ServerWait) >= 50_000);
    _ = rig.send(&at("/repos/b"));

    let mut rig = after(&[("/repos/a", "core", 900)]);
    _ = rig.attempt(&at("/pins/1"), refusal(3));
    assert!(rig.waits(&at("/repos/b"), Reason::ServerWait) >= 50_000);
}

#[test]
fn a_wait_for_one_quota_that_is_too_long_is_a_dead_letter() {
    let mut rig = after(&[("/repos/a", "core", 900)]);
    _ = rig.attempt(&at("/search/a"), quota(200, 0, 3600).header("X-RateLimit-Resource", "search"));
    let refusal = Admission::DeadLetter { reason: Reason::QuotaSpent, not_before: Some(START + HOUR) };
    assert_eq!(rig.admit(&at("/search/b")), refusal);
}

#[test]
fn they_survive_a_restart_and_reach_another_engine_without_their_paths() {
    let rig = after(&[("/search/s3cret", "search", 0), ("/repos/a", "core", 900)]);
    let state = through_json(&rig.engine.export_host("a.test", rig.now).unwrap());
    assert!(!json!(state).to_string().contains("s3cret"));
    let mut other = after(&[("/users/a", "core", 901)]);
    other.engine.merge_host(&state, other.now);
    for mut each in [rig.restarted(), other] {
        assert_holds(&mut each, &["/search/b"], &["/repos/b"]);
    }
}

#[test]
fn a_host_that_names_a_quota_for_each_url_costs_bounded_memory_and_loses_no_wait() {
    let mut rig = after(&[("/search/a", "search", 0)]);
    for number in 0..200 {
        _ = rig.attempt(&page(number), left(&format!("q{number}"), 5));
    }
    let state = json!(rig.engine.export_host("a.test", rig.now));
    assert_eq!(state["state"]["lane"]["quota"]["others"].as_array().unwrap().len(), 31);
    assert_holds(&mut rig, &["/search/b"], &["/7"]);
}
