//! Refusals that never say 429, waits that are not in `Retry-After`, and data that only looks like either.

use forbear::{Action, Decision, Reason, Response};
use serde_json::{Value, json};

use crate::rig::*;

/// The decision for a first GET, and the pause that it leaves.
fn meet(head: Response, body: &str) -> (Decision, Option<u64>) {
    let mut rig = Rig::new(json!({}));
    let decision = rig.attempt(&page(0), head.text(body));
    (decision, rig.pause().map(|(_, wait_ms)| wait_ms))
}

#[track_caller]
fn assert_refused(head: Response, body: Value, pause_ms: Option<u64>) {
    for text in [body.to_string(), format!("\u{feff}{body:#}\n")] {
        let (decision, pause) = meet(head.clone(), &text);
        assert_eq!((decision.reason, pause), (Reason::RateLimited, pause_ms), "{body}");
        assert!(wait_of(&decision) >= pause_ms.unwrap_or(1), "{body}");
        assert!(events(&decision, "soft_block").is_empty(), "{body}");
    }
}

#[test]
fn an_error_that_names_a_limit_is_a_429_under_any_status() {
    for code in [200, 400, 403] {
        for body in [
            json!({ "data": { "shop": null }, "errors": [{ "message": "No.", "extensions": { "code": "THROTTLED" } }] }),
            json!({ "errors": [{ "type": "RATE_LIMIT", "message": "Come back later." }] }),
            json!({ "ok": false, "error": "ratelimited" }),
            json!({ "ok": false, "error_code": 429 }),
            json!({ "jsonrpc": "2.0", "id": 7, "error": { "code": 429, "message": "Busy" } }),
            json!({ "status": "OVER_QUERY_LIMIT", "results": [], "error_message": "See your plan." }),
            json!({ "error": "You are sending too many requests." }),
        ] {
            assert_refused(status(code), body, None);
        }
    }
    assert_refused(status(400), json!({ "__type": "com.example.v1#ThrottlingException" }), None);
}

#[test]
fn a_header_may_hold_the_code_whatever_the_body_is() {
    let (decision, pause) = meet(status(200).header("MediaWiki-API-Error", "maxlag"), "<api><error/></api>");
    assert_eq!((decision.reason, pause), (Reason::RateLimited, Some(5000)));
    let (decision, _) = meet(status(400).header("x-amzn-ErrorType", "ThrottlingException:urn:x"), "");
    assert_eq!(decision.reason, Reason::RateLimited);
    assert_eq!(meet(status(200).header("MediaWiki-API-Error", "missingtitle"), "<api/>").0.action, Action::Accept);
}

#[test]
fn a_wait_in_the_body_is_obeyed() {
    let retry_info = |delay| json!({ "error": { "details": [{ "@type": "x/RetryInfo", "retryDelay": delay }] } });
    for (body, wait_ms) in [
        (json!({ "retry_after": 12.25, "global": false }), 12_250),
        (json!({ "parameters": { "retry_after": 17 } }), 17_000),
        (json!({ "errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 2500 }), 2500),
        (json!({ "data": { "retryAfter": "9" } }), 9000),
        (json!({ "error": { "retryAfter": "2027-01-15T08:01:00Z" } }), MINUTE),
        (retry_info(json!("31s")), 32_000),
        (json!([retry_info(json!({ "seconds": 8 }))]), 9000),
        (json!({ "detail": "Expected available in 83.0 seconds." }), 83_000),
        (json!({ "message": "Please try again in 2 minutes and 5 seconds, or upgrade." }), 125_000),
    ] {
        assert_refused(status(429), body, Some(wait_ms));
    }
    let throttled =
        json!({ "error_name": "throttle_violation", "error_message": "more requests available in 90 seconds" });
    assert_refused(status(400), throttled, Some(90_000));
    assert_refused(status(200), json!({ "success": false, "error": "busy", "retry_in": 6 }), Some(6000));
    assert_refused(retry_after(200, 8), json!({ "error": { "code": "readonly" } }), Some(8000));
    assert_eq!(meet(status(503), r#"{"retry_after":20}"#).1, Some(20_000));
}

#[test]
fn of_a_header_and_a_field_the_longer_counts_unless_it_is_the_same_wait_in_milliseconds() {
    for (header, field, wait_ms) in [(3, 40, 40_000), (40, 3, 40_000), (7, 6457, 7000)] {
        assert_refused(retry_after(429, header), json!({ "retry_after": field }), Some(wait_ms));
    }
}

#[test]
fn a_query_waits_for_the_points_that_it_lacks() {
    let bucket = json!({ "maximumAvailable": 2000.0, "currentlyAvailable": 52, "restoreRate": 100.0 });
    let cost = json!({ "cost": { "requestedQueryCost": 752, "throttleStatus": bucket } });
    assert_refused(status(200), json!({ "errors": [{ "message": "Throttled" }], "extensions": cost }), Some(7000));
    let (decision, pause) = meet(status(200), &json!({ "data": { "n": 1 }, "extensions": cost }).to_string());
    assert_eq!((decision.action, pause), (Action::Accept, None));
}

#[test]
fn a_customary_wait_gives_way_to_one_that_is_named() {
    let secondary = || json!({ "message": "You have run into a secondary rate limit." });
    assert_refused(status(403), secondary(), Some(MINUTE));
    assert_refused(status(429), secondary(), Some(MINUTE));
    assert_refused(retry_after(403, 10), secondary(), Some(10_000));
    assert_refused(quota(403, 0, 20), secondary(), Some(20_000));
}

#[test]
fn an_unsafe_request_is_not_repeated_but_its_wait_holds() {
    let mut rig = Rig::new(json!({}));
    let decision = rig.attempt(&post(), status(200).text(r#"{"error":{"code":"maxlag"}}"#));
    assert_eq!(verdict(&decision), (Action::GiveUp, Reason::OutcomeUnknown));
    assert_eq!(rig.pause(), Some((Reason::ServerWait, 5000)));
}

#[test]
fn a_rest_beside_the_data_holds_what_follows_however_long_the_data_is() {
    for count in [1, 100, 20_000] {
        let items = json!(vec![json!({ "id": 1, "tags": ["a"], "backoff": 99 }); count]);
        for body in [
            format!(r#"{{"items":{items},"has_more":false,"backoff":12}}"#),
            format!(r#"{{"backoff":12,"items":{items}}}"#),
        ] {
            let (decision, pause) = meet(status(200), &body);
            assert_eq!((decision.action, pause), (Action::Accept, Some(12_000)), "{count}");
        }
        let nested = format!(r#"{{"items":{items},"last":{{"tags":[],"backoff":12}}}}"#);
        assert_eq!(meet(status(200), &nested).1, None, "{count}");
    }
}

#[test]
fn data_that_speaks_of_limits_is_left_alone() {
    for body in [
        json!({ "name": "nightly", "attempts": 3, "backoff": 30 }),
        json!({ "state": "pending", "retry_after": 30 }),
        json!({ "id": 4, "error": "throttled", "retry_after": 30 }),
        json!({ "job": { "name": "export" }, "status": "failed", "retry_after": 30 }),
        json!({ "results": [{ "error": { "code": "RATE_LIMITED", "retry_after": 30 } }] }),
        json!([{ "error": { "code": "maxlag", "retry_after": 30 } }]),
        json!({ "data": { "a": 1 }, "errors": [{ "extensions": { "code": "THROTTLED" } }] }),
        json!({ "errors": [], "resources": { "core": { "remaining": 0, "retryAfter": 30 } } }),
        json!({ "errors": [{ "message": "Unknown field", "path": ["throttled"] }] }),
    ] {
        let (decision, pause) = meet(status(200), &body.to_string());
        assert_eq!((decision.action, pause), (Action::Accept, None), "{body}");
    }
    for (code, body) in [
        (422, json!({ "error": "Bad state", "input": { "state": "THROTTLED", "retry_after": 30 } })),
        (400, json!({ "message": "A timeout must wait 30 seconds or less." })),
        (404, json!({ "error": "not_found", "retry_after": 30 })),
    ] {
        let (decision, pause) = meet(status(code), &body.to_string());
        assert_eq!((decision.action, pause), (Action::GiveUp, None), "{body}");
    }
}

#[test]
fn any_refusal_that_says_when_to_come_back_is_retried_then() {
    for code in [400, 401, 402, 409, 418, 420, 423, 430, 451, 498, 501, 507, 509, 529, 530] {
        let (decision, pause) = meet(retry_after(code, 45), "");
        assert_eq!(pause, Some(45_000), "{code}");
        assert_between(wait_of(&decision), 45_000, 47_000);
    }
}

#[test]
fn a_header_that_comes_with_every_response_puts_nothing_off() {
    let routine = |code| quota(code, 19, 60).header("Retry-After", "60");
    for head in [routine(400), routine(422), quota(400, 0, 0), retry_after(410, 60)] {
        let (decision, pause) = meet(head, "");
        assert_eq!((decision.action, pause), (Action::GiveUp, None));
    }
    assert_eq!(meet(routine(200), r#"{"errors":[{"message":"No such field"}]}"#).0.action, Action::Accept);
    // A bad request that happens to use the last of a quota is still a bad request.
    assert_eq!(meet(quota(400, 0, 60), "").0.action, Action::GiveUp);
}

#[test]
fn a_status_that_was_taken_off_the_list_stays_off_it() {
    let mut rig = Rig::new(json!({ "retry": { "statuses": [429] } }));
    assert_eq!(rig.attempt(&page(0), retry_after(503, 5)).action, Action::GiveUp);
}

#[test]
fn vendors_own_statuses_are_retried() {
    for (code, reason) in [(420, Reason::RateLimited), (430, Reason::Blocked), (529, Reason::ServerError)] {
        let (decision, _) = meet(status(code), "");
        assert!(wait_of(&decision) > 0 && decision.reason == reason, "{code}");
    }
    assert_eq!(Rig::new(json!({ "block": false })).attempt(&page(0), status(430)).reason, Reason::RateLimited);
}

#[test]
fn a_bucket_is_given_as_used_and_size() {
    let mut rig = Rig::fixed();
    let bucket = |fill| status(200).header("X-Shopify-Shop-Api-Call-Limit", fill);
    _ = rig.attempt(&page(0), bucket("77/80"));
    assert_eq!((rig.host().quota_remaining, rig.pause()), (Some(3), None));
    _ = rig.attempt(&page(1), bucket("80/80"));
    assert_eq!(rig.pause(), Some((Reason::QuotaSpent, 500)));
}

#[test]
fn a_refusal_is_logged_so_that_it_can_be_replayed() {
    let (mut live, mut replay) = (Rig::new(json!({})), Rig::new(json!({})));
    let refusal = status(200).text(r#"{"ok":false,"error":"ratelimited","retry_after":3}"#);
    let permit = live.send(&page(0));
    let logged = through_json(&live.engine.observe(&permit, refusal.clone(), START).unwrap());
    assert_eq!(replay.attempt(&page(0), logged), live.report(permit, refusal));
}

#[test]
fn no_damaged_reply_gives_a_wait_without_bound() {
    let pieces = [
        "{",
        "}",
        "[",
        "]",
        ":",
        ",",
        "\"",
        "\\",
        "é",
        "\"error\":",
        "\"retry_after\":",
        "\"backoff\":",
        "\"items\":",
        "\"seconds\":",
        "\"restoreRate\":",
        "\"requestedQueryCost\":",
        "\"currentlyAvailable\":",
        "\"wait 9d\"",
        "99999999999999999999999",
        "0",
        "-1",
        "1e9",
    ];
    let mut dice = Dice::new(1);
    for _ in 0..2000 {
        let body: String =
            ["{\"a\":1,"].into_iter().chain((0..dice.pick(&[8, 30, 900])).map(|_| dice.pick(&pieces))).collect();
        let (_, pause) = meet(status(dice.pick(&[200, 400, 429])), &body);
        assert!(pause <= Some(24 * HOUR), "{body}");
    }
}
