//! Spellings of `Retry-After` and the rate-limit headers. The real ones are from the data beside the checkout.

use forbear::{Action, Reason};
use serde_json::{Value, json};

use crate::rig::*;

fn check(case: &Value) {
    let mut rig = Rig::new(json!({}));
    rig.now = case["now"].as_u64().unwrap();
    let headers = case["headers"].as_object().unwrap().iter().map(|(name, value)| (name, value.as_str().unwrap()));
    let response = status(case["status"].as_u64().unwrap() as u16).headers(headers);
    let decision = rig.attempt(&page(0), response.text(case["body"].as_str().unwrap_or_default()));
    let (start, ms) = (rig.now, case["ms"].as_u64().unwrap_or_default());
    let mut others_wait = || {
        _ = rig.send_when_ready(&page(1));
        rig.now - start
    };
    let holds = match (case["expect"].as_str().unwrap(), decision.action) {
        ("wait", Action::Wait { wait_ms }) => (ms..=ms + ms / 4 + 2000).contains(&wait_ms) && others_wait() >= ms,
        ("defer", Action::DeadLetter { not_before }) => not_before >= Some(start + ms),
        ("backoff", Action::Wait { wait_ms }) => wait_ms <= 10_000,
        ("retry", Action::RetryNow | Action::Wait { .. }) => true,
        ("later", Action::Wait { .. } | Action::DeadLetter { .. }) => decision.reason == Reason::RateLimited,
        ("accept_and_pause", Action::Accept) => others_wait() >= ms,
        ("accept", Action::Accept) | ("give_up", Action::GiveUp) => others_wait() <= 2000,
        _ => false,
    };
    assert!(holds, "{case} got {decision:?}");
}

#[test]
fn every_recorded_hint_gets_its_decision() {
    let Some(lines) = crate::shared::read("cases/server-hints.jsonl") else { return };
    assert!(lines.lines().count() > 0);
    lines.lines().for_each(|line| check(&serde_json::from_str(line).unwrap()));
}

/// How long a 503 with these headers pauses its host. `START` is 08:00 UTC on 15 January 2027.
fn pause_for(headers: &[(&str, &str)]) -> Option<u64> {
    let mut rig = Rig::new(json!({ "pace": { "maxPauseMs": 100 * HOUR } }));
    _ = rig.attempt(&page(0), status(503).headers(headers.iter().copied()));
    rig.pause().map(|(_, wait_ms)| wait_ms)
}

#[test]
fn a_date_may_lead_with_its_year_or_give_its_offset_in_hours() {
    for date in ["2027 Jan 15 08:01:00", "2027-01-15T10:01:00+02", "2027-01-15 03:01:00 -5"] {
        assert_eq!(pause_for(&[("Retry-After", date)]), Some(MINUTE), "{date}");
    }
}

#[test]
fn a_date_in_figures_alone_needs_its_full_year_and_a_time() {
    for date in ["27-01-16 08:00:00", "2027-01-16"] {
        assert_eq!(pause_for(&[("Retry-After", date)]), None, "{date}");
    }
}

#[test]
fn a_wait_may_be_in_days_and_a_reset_in_milliseconds() {
    assert_eq!(pause_for(&[("Retry-After", "2 days")]), Some(48 * HOUR));
    assert_eq!(pause_for(&[("X-RateLimit-Remaining", "0"), ("X-RateLimit-Reset-Ms", "1500")]), Some(1500));
}

#[test]
fn a_limit_of_zero_with_no_other_window_is_a_spent_quota() {
    let mut rig = Rig::fixed();
    _ = rig.attempt(&page(0), quota(200, 0, 60).header("RateLimit-Limit", "0"));
    assert_eq!(rig.pause(), Some((Reason::QuotaSpent, MINUTE)));
}
