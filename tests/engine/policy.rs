//! Reading a policy: errors that name the option, merging, and overrides for hosts.

use forbear::{Engine, Error, Job, Policy, Preset, Reason};
use serde_json::{Value, json};

use crate::rig::*;

fn read(options: Value) -> Result<Policy, String> {
    let policy = serde_json::from_value(options).map_err(|error| error.to_string())?;
    Ok(Engine::new(policy).map_err(|error| error.to_string())?.policy().clone())
}

#[test]
fn an_unknown_key_is_named_with_the_nearest_right_one() {
    let cases = [
        (json!({ "retries": {} }), "retries", "retry"),
        (json!({ "concurrency": 2 }), "concurrency", "pace.concurrency"),
        (json!({ "hosts": { "a.test": { "perSecond": 2 } } }), "hosts.a.test.perSecond", "pace.perSecond"),
        (json!({ "retry": { "atempts": 3 } }), "retry.atempts", "attempts"),
        (json!({ "timeouts": { "connect": 3 } }), "timeouts.connect", "connectMs"),
        (json!({ "hosts": { "a.test": { "pace": { "persecond": 1 } } } }), "hosts.a.test.pace.persecond", "perSecond"),
    ];
    for (options, path, nearest) in cases {
        assert_eq!(read(options), Err(format!("policy option {path} is unknown. Did you mean \"{nearest}\"?")));
    }
}

#[test]
fn a_bad_value_is_named_with_what_is_wanted() {
    let cases = [
        (json!({ "retry": { "attempts": 0 } }), "retry.attempts must be a number, 1 or more, not 0"),
        (json!({ "retry": { "attempts": 2.5 } }), "retry.attempts must be a whole number, not 2.5"),
        (json!({ "retry": { "jitter": 2 } }), "retry.jitter must be a number from 0 to 1, not 2"),
        (json!({ "retry": { "statuses": [500, 200] } }), "retry.statuses.1 must be a number from 300 to 999, not 200"),
        (json!({ "retry": 3 }), "retry must be an object, not 3"),
        (json!({ "patienceMs": -1 }), "patienceMs must be a number, 0 or more, not -1"),
        (
            json!({ "timeouts": { "totalMs": "5s" } }),
            "timeouts.totalMs must be a number above 0, not the string \"5s\"",
        ),
        (json!({ "pace": { "perSecond": 0 } }), "pace.perSecond must be a number above 0, not 0"),
        (json!({ "pace": { "learn": 1 } }), "pace.learn must be true or false, not 1"),
        (json!({ "block": { "markers": [" "] } }), "block.markers.0 must be a string that is not blank"),
        (json!({ "guard": { "allow": ["10.0.0.0/99"] } }), "guard.allow.0 must be an address range"),
        (json!({ "preset": "politte" }), "Did you mean \"polite\"?"),
        (json!({ "hosts": { "https://a.test/": {} } }), "hosts.https://a.test/ must be a host"),
        (json!([]), "the policy must be an object, not a list"),
    ];
    for (options, wanted) in cases {
        let message = read(options).unwrap_err();
        assert!(message.contains(wanted), "{message}");
    }
}

#[test]
fn fields_set_in_rust_are_checked_too() {
    let policy = Policy::default().with_host("a.test", |host| host.retry.factor = f64::NAN);
    assert!(matches!(Engine::new(policy), Err(Error::Policy { field, .. }) if field == "hosts.a.test.retry.factor"));
}

#[test]
fn options_merge_over_the_preset_key_by_key_and_read_back_as_written() {
    let hosts = json!({ "*.b.test": { "block": false, "pace": { "perSecond": false } } });
    let policy = read(json!({ "pace": { "concurrency": 2 }, "preset": "polite", "hosts": hosts })).unwrap();
    assert_eq!((policy.pace.concurrency, policy.pace.per_second, policy.retry.attempts), (2, Some(2.0), 1));
    assert_eq!(through_json(&policy), policy);
}

#[test]
fn of_a_start_and_its_ceiling_the_one_left_alone_gives_way() {
    let breaker =
        |options| read(json!({ "breaker": options })).map(|each| [each.breaker.open_ms, each.breaker.max_open_ms]);
    assert_eq!(breaker(json!({ "maxOpenMs": 200 })), Ok([200, 200]));
    assert_eq!(breaker(json!({ "openMs": HOUR })), Ok([HOUR, HOUR]));
    let policy = read(json!({ "retry": { "maxMs": 10 }, "block": { "maxPauseMs": 20 } })).unwrap();
    assert_eq!((policy.retry.base_ms, policy.block.unwrap().pause_ms), (10, 20));
}

/// The start and the ceiling of the retry, the breaker and the block, as they are in force for a.test.
fn ranges(mut policy: Policy, change: impl FnOnce(&mut Policy)) -> [[u64; 2]; 3] {
    change(&mut policy);
    let Policy { retry, breaker, block, .. } = Engine::new(policy).unwrap().policy_for(&page(0)).clone();
    let block = block.unwrap();
    [[retry.base_ms, retry.max_ms], [breaker.open_ms, breaker.max_open_ms], [block.pause_ms, block.max_pause_ms]]
}

#[test]
fn a_start_set_in_rust_raises_a_ceiling_that_was_left_alone() {
    let slow = |policy: &mut Policy| {
        (policy.retry.base_ms, policy.breaker.open_ms, policy.block.as_mut().unwrap().pause_ms) = (HOUR, HOUR, HOUR);
    };
    for origin in [Policy::default(), Policy::crawl(), Preset::Polite.into()] {
        assert_eq!(ranges(origin, slow), [[HOUR; 2]; 3]);
    }
    let mut capped = Policy::default();
    capped.retry.max_ms = 5000;
    assert_eq!(ranges(capped.with_host("a.test", slow), |_| {}), [[HOUR; 2]; 3]);
}

#[test]
fn a_ceiling_set_in_rust_holds() {
    assert_eq!(ranges(Policy::default(), |policy| policy.retry.max_ms = 10)[0], [10, 10]);
    assert_eq!(ranges(Policy::default(), |it| (it.retry.base_ms, it.retry.max_ms) = (HOUR, 5000))[0], [5000, 5000]);
    assert_eq!(ranges(Preset::Crawler.into(), |policy| policy.breaker.max_open_ms = 4000)[1], [4000, 4000]);
}

#[test]
fn the_most_specific_override_wins_and_inherits_the_rest() {
    let slots = |count: u32| json!({ "pace": { "concurrency": count } });
    let hosts = json!({
        "*.a.test": slots(1), "*.x.a.test": slots(2), "x.a.test": slots(3), "x.a.test:8080": slots(4),
        "Bücher.test.": slots(5), "b.test:443": slots(6),
    });
    let rig = Rig::new(json!({ "retry": { "attempts": 2 }, "hosts": hosts }));
    let cases = [
        ("y.a.test", 1),
        ("y.x.a.test", 2),
        ("x.a.test:9", 3),
        ("x.a.test:8080", 4),
        ("xn--bcher-kva.test", 5),
        ("b.test", 6),
        ("b.test:9", 8),
        ("a.test", 8),
        ("nota.test", 8),
    ];
    for (host, concurrency) in cases {
        let policy = rig.engine.policy_for(&get(format!("https://{host}/")));
        assert_eq!((policy.pace.concurrency, policy.retry.attempts), (concurrency, 2), "{host}");
    }
}

#[test]
fn an_override_drives_its_hosts_decisions() {
    let mut rig = Rig::new(json!({ "hosts": { "a.test": { "preset": "polite" } } }));
    assert_eq!(rig.attempt(&page(0), status(500)).reason, Reason::AttemptsSpent);
    assert_eq!(rig.waits(&page(1), Reason::Pace), 500);
    assert_eq!(rig.attempt(&get("https://b.test/"), status(500)).reason, Reason::ServerError);
}

#[test]
fn extreme_values_give_waits_that_json_can_hold() {
    let mut rig = Rig::new(json!({ "pace": { "perSecond": 1e-320 }, "timeouts": { "totalMs": 1e300 } }));
    _ = rig.send(&page(0));
    assert_between(rig.waits(&page(1), Reason::Pace), 24 * HOUR, 1 << 53);
}

#[test]
fn a_job_needs_an_http_url() {
    for url in ["", "a.test/page", "ftp://a.test/", "https://", "https://a b/"] {
        assert_eq!(Job::new(url), Err(Error::InvalidUrl), "{url}");
    }
}
