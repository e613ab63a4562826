//! Real spellings of `Retry-After` and the rate-limit headers, from the data beside the checkout.

use forbear::{Action, Reason};
use serde_json::{Value, json};

use crate::rig::*;

const CASES: &str = "../shared/cases/server-hints.jsonl";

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
    let Ok(lines) = std::fs::read_to_string(CASES) else {
        assert!(std::env::var_os("FORBEAR_TEST_ALL").is_none(), "{CASES} is missing");
        return eprintln!("skipped: {CASES} is missing");
    };
    assert!(lines.lines().count() > 0);
    lines.lines().for_each(|line| check(&serde_json::from_str(line).unwrap()));
}
