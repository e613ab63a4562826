use super::value::MAX_DELAY_MS;
use super::*;
use crate::model::Response;

/// Wed, 21 Oct 2026 07:26:00 GMT.
const NOW: u64 = 1_792_567_560_000;
const DATE: &str = "date: Wed, 21 Oct 2026 07:26:00 GMT";

fn headers(lines: &[&str]) -> Headers<'static> {
    Response::new(429).headers(lines.iter().map(|line| line.split_once(':').unwrap())).headers
}

fn hints(lines: &[&str]) -> Hints {
    read(&headers(lines), NOW, false)
}

fn retry_after(text: &str) -> Option<u64> {
    hints(&[&format!("Retry-After: {text}")]).retry_after_ms
}

/// Remaining, seconds to the reset, limit, and the window's seconds; 0 stands for an absent one.
#[track_caller]
fn assert_quota(lines: &[&str], (remaining, reset, limit, window): (u32, u64, u32, u64)) {
    let ms = |seconds: u64| (seconds > 0).then_some(seconds * 1000);
    let quota = Quota {
        remaining,
        reset_ms: ms(reset),
        limit: (limit > 0).then_some(limit),
        window_ms: ms(window),
        name: None,
    };
    assert_eq!(hints(lines), Hints { retry_after_ms: None, quota: Some(quota) });
}

#[test]
fn every_spelling_of_ninety_seconds() {
    for text in [
        "90",
        "090",
        "+90",
        "\"90\"",
        "90.0",
        "90;reason=load",
        "90 (busy)",
        "90s",
        "90 Seconds",
        "1.5m",
        "1m30s",
        "1 min 30 sec",
        "90000ms",
        "PT1M30S",
        "5, 90, soon",
        "1792567650",
        "1792567650000",
        "Wed, 21 Oct 2026 07:27:30 GMT",
        "Wednesday, 21-Oct-26 07:27:30 GMT",
        "Wed Oct 21 07:27:30 2026",
        "Mon, 21 Oct 2026 07:27:30 GMT",
        "wed,  21 oct 2026 07:27:30 utc",
        "Wed, 21-Oct-2026 07:27:30 GMT",
        "Wed, 21-Oct-26 07:27:30",
        "21 October 2026 09:27:30 +0200",
        "Tue, 20 Oct 2026 23:27:30 PST",
        "Oct 21, 2026 7:27:30",
        "Wed Oct 21 2026 09:27:30 GMT+0200 (Central European Summer Time)",
        "2026-10-21T07:27:30Z",
        "2026-10-21T07:27:30.000000Z",
        "2026-10-21T01:57:30-05:30",
        "2026-10-21 09:27:30 +0200 CEST",
        "10, Wed, 21 Oct 2026 07:27:30 GMT",
        "Wed, 21 Oct 2026 07:27:30 GMT, 10",
        "Wed, 21 Oct 2026 07:26:10 GMT, Wed, 21 Oct 2026 07:27:30 GMT",
    ] {
        assert_eq!(retry_after(text), Some(90_000), "{text}");
    }
}

#[test]
fn fractions_round_up() {
    assert_eq!(retry_after("0"), Some(0));
    assert_eq!(retry_after(".25"), Some(250));
    assert_eq!(retry_after("1.0001"), Some(1001));
    assert_eq!(retry_after("1792567561.123"), Some(1123));
    assert_eq!(retry_after("Wed, 21 Oct 2026 07:26:60 GMT"), Some(60_000));
    assert_eq!(hints(&["retry-after-ms: 20.5"]).retry_after_ms, Some(21));
}

#[test]
fn unusable_values_are_no_hint() {
    for text in [
        "",
        "-5",
        "-1.5s",
        ".",
        "soon",
        "NaN",
        "0x10",
        "5 parsecs",
        "١٢",
        "1792567500",
        "Wed, 21 Oct 2026 07:00:00 GMT",
        "Sun, 06-Nov-94 08:49:37 GMT",
        "Sun, 29 Feb 2027 07:00:00 GMT",
        "2027-00-01T07:00:00Z",
        "2027-01-01T25:00:00Z",
        "Wed, 21 Oct 2026 09:00:00 XYZ",
    ] {
        assert_eq!(retry_after(text), None, "{text}");
    }
}

#[test]
fn huge_values_saturate() {
    let digits = "9".repeat(400);
    for text in [&digits, &format!("{digits}h"), "1000000000", "2147483647", "Fri, 31 Dec 9999 23:59:59 GMT"] {
        assert_eq!(retry_after(text), Some(MAX_DELAY_MS), "{text}");
    }
}

#[test]
fn the_longest_of_several_headers_counts() {
    assert_eq!(hints(&["retry-after: 5", "retry-after: 7", "x-ms-retry-after-ms: 6500"]).retry_after_ms, Some(7000));
}

#[test]
fn instants_are_on_the_servers_clock() {
    for now in [0, NOW - 10_800_000, NOW + 10_800_000, u64::MAX] {
        let lines = ["retry-after: 2026-10-21T07:27Z", "ratelimit-remaining: 0", "ratelimit-reset: 1792567590", DATE];
        let hints = read(&headers(&lines), now, false);
        assert_eq!((hints.retry_after_ms, hints.quota.unwrap().reset_ms), (Some(60_000), Some(30_000)));
    }
    assert_eq!(hints(&["retry-after: 1792567590", "date: today"]).retry_after_ms, Some(30_000));
}

#[test]
fn the_fallback_agrees_with_httpdate() {
    for seconds in (0..5_000_000_000).step_by(2_345_677) {
        let text = httpdate::fmt_http_date(std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds));
        assert_eq!(date::parse(&text.replace("GMT", "UTC"), NOW), Some(seconds * 1000), "{text}");
    }
}

#[test]
fn vendor_families() {
    assert_quota(
        &["X-RateLimit-Limit: 60", "X-RateLimit-Remaining: 7", "X-RateLimit-Reset: 1792567590"],
        (7, 30, 60, 0),
    );
    assert_quota(&["x-rate-limit-remaining: 598.0", "x-rate-limit-reset: 30"], (598, 30, 0, 0));
    assert_quota(&["x-ratelimit-remaining: 0", "x-ratelimit-reset: 1792567590000"], (0, 30, 0, 0));
    assert_quota(&["x-ratelimit-remaining: 0", "x-ratelimit-reset: Wed, 21 Oct 2026 07:26:30 GMT"], (0, 30, 0, 0));
    assert_quota(&["x-ratelimit-remaining: 0", "x-ratelimit-next: 2026-10-21T07:26:30.000Z"], (0, 30, 0, 0));
    assert_quota(&["x-ratelimit-remaining: 0", "x-ratelimit-reset: 1792567500"], (0, 0, 0, 0));
    assert_quota(
        &["x-ratelimit-remaining: 0", "x-ratelimit-reset-after: 2", "x-ratelimit-reset: 1792567599.5"],
        (0, 2, 0, 0),
    );
    assert_quota(
        &["x-ratelimit-remaining-minute: 3", "x-ratelimit-limit-minute: 5", "x-ratelimit-remaining-day: 90"],
        (3, 0, 5, 60),
    );
    assert_quota(&["acme-ratelimit-requests-remaining: 4", "acme-ratelimit-requests-reset: 9"], (4, 9, 0, 0));
}

#[test]
fn every_draft() {
    assert_quota(
        &["ratelimit-limit: 100, 900;w=60, 100;w=10", "ratelimit-remaining: 50", "ratelimit-reset: 5"],
        (50, 5, 100, 10),
    );
    assert_quota(&["ratelimit-policy: 100;w=10", "ratelimit-remaining: 50", "ratelimit-reset: 5"], (50, 5, 100, 10));
    assert_quota(
        &["ratelimit: limit=100, remaining=50, reset=5", "ratelimit-policy: 9;w=1, 100;w=10"],
        (50, 5, 100, 10),
    );
    assert_quota(
        &[r#"ratelimit: "a"; r=50; t=5; pk=:YQ==:"#, r#"ratelimit-policy: "b";q=9;w=1, "a";q=100;w=10"#],
        (50, 5, 100, 10),
    );
    assert_quota(&[r#"ratelimit: "a\",r=0;t=9";a=50;w=5"#], (50, 5, 0, 0));
    assert_quota(&["ratelimit: default;r=50"], (50, 0, 0, 0));
}

#[test]
fn the_tightest_quota_counts() {
    assert_quota(&[r#"ratelimit: "daily";r=900;t=8000, "burst";r=2;t=1"#], (2, 1, 0, 0));
    assert_quota(&[r#"ratelimit: "burst";r=0;t=1"#, r#"ratelimit: "daily";r=0;t=8000"#], (0, 8000, 0, 0));
    assert_quota(
        &["x-ratelimit-limit: 1, 2000", "x-ratelimit-remaining: 0, 700", "x-ratelimit-reset: 1, 90000"],
        (0, 1, 1, 0),
    );
    assert_quota(
        &["x-ratelimit-limit: 50, 0", "x-ratelimit-remaining: 49, 0", "x-ratelimit-reset: 1, 90000"],
        (49, 1, 50, 0),
    );
}

#[test]
fn other_units_are_not_request_counts() {
    let requests =
        ["x-ratelimit-remaining-requests: 59", "x-ratelimit-reset-requests: 1s", "x-ratelimit-reset-tokens: 6m0s"];
    assert_quota(&[&requests[..], &["x-ratelimit-remaining-tokens: 3"]].concat(), (59, 1, 0, 0));
    assert_quota(&[&requests[..], &["x-ratelimit-remaining-tokens: 0"]].concat(), (0, 360, 0, 0));
    let bytes = r#"ratelimit-policy: "a";q=9000;qu="content-bytes";w=10"#;
    assert_eq!(hints(&[bytes, r#"ratelimit: "a";r=5;t=3"#]), Hints::default());
    assert_quota(&[bytes, r#"ratelimit: "a";r=0;t=3"#], (0, 3, 0, 0));
    assert_eq!(
        hints(&[r#"ratelimit-policy: "a";q=4;qu="concurrent-requests""#, r#"ratelimit: "a";r=0;t=3"#]),
        Hints::default()
    );
}

#[test]
fn a_cached_quota_is_ignored() {
    assert_eq!(hints(&["age: 12", "ratelimit: remaining=0, reset=5"]), Hints::default());
    assert_quota(&["age: 0", "ratelimit: remaining=0, reset=5"], (0, 5, 0, 0));
}

#[test]
fn a_reset_with_no_count_stands_in_for_retry_after() {
    assert_eq!(hints(&["x-ratelimit-reset: 30"]), Hints { retry_after_ms: Some(30_000), quota: None });
    assert_eq!(hints(&["x-ratelimit-reset: 30", "retry-after: 2"]).retry_after_ms, Some(2000));
}

#[test]
fn a_host_may_count_its_reset_in_milliseconds() {
    for reset in ["x-rate-limit-reset: 600000", "x-rate-limit-reset: 1792568160", "x-rate-limit-reset: 10m"] {
        let hints = read(&headers(&["x-rate-limit-remaining: 0", reset, "retry-after: 2"]), NOW, true);
        assert_eq!((hints.retry_after_ms, hints.quota.unwrap().reset_ms), (Some(2000), Some(600_000)));
    }
}

#[test]
fn any_text_gives_a_bounded_answer() {
    let names = [
        "retry-after",
        "date",
        "ratelimit",
        "ratelimit-policy",
        "ratelimit-reset",
        "ratelimit-remaining",
        "ratelimit-limit",
    ];
    let pieces: Vec<_> =
        "0|1|12|2026|99999999999999999999|:|-|+|.|,|;|=| |\"|\\|é|Oct|Wed|T|Z|h|r=|t=|q=|w=|07:00".split('|').collect();
    let mut state = 1u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    for _ in 0..5000 {
        let lines = names.map(|name| (name, (0..below(9)).map(|_| pieces[below(pieces.len())]).collect::<String>()));
        let hints = read(&Response::new(429).headers(lines).headers, [0, NOW, u64::MAX][below(3)], false);
        let quota = hints.quota.unwrap_or_default();
        assert!(hints.retry_after_ms.max(quota.reset_ms).max(quota.window_ms) <= Some(MAX_DELAY_MS));
    }
}
