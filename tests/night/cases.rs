//! Sites that each show one rule of the model.

use forbear::Policy;
use serde_json::json;

use crate::{
    crawl::{Night, crawl, crawl_from},
    random::{HOUR, MINUTE, limit},
    site::{Ban, Meter, Outage, Says, Site},
};

const WINDOW: Meter = Meter::Fixed { is_aligned: false };
const REFUSALS: [Says; 7] =
    [Says::Status(429), Says::Status(403), Says::Status(503), Says::Wait, Says::Reset, Says::Silence, Says::BlockPage];

fn site(urls: u32) -> Site {
    Site { urls, latency_ms: 200.0, ..Site::default() }
}

fn down(after_pages: u32, length_ms: f64, says: Says) -> Site {
    Site { outages: vec![Outage { after_pages, length_ms, says }], ..site(2000) }
}

/// Every page must arrive, politely, within this multiple of the ideal time and with this share refused at most.
#[track_caller]
fn check(site: &Site, ratio: f64, refused: f64) -> Night {
    let night = crawl(site, Policy::crawl(), 1);
    let is_within = night.ratio() <= ratio && f64::from(night.refused) <= refused * f64::from(site.urls);
    assert!(night.lost + night.rude == 0 && is_within, "{night} on {site:?}");
    night
}

#[test]
fn every_kind_of_refusal_teaches_the_rate() {
    for says in REFUSALS {
        check(&Site { limits: vec![limit(Meter::Sliding, 40.0, 5.0 * MINUTE, says)], ..site(2000) }, 1.4, 0.06);
    }
}

#[test]
fn a_limiter_that_drops_requests_is_found_sooner_with_learned_timers() {
    let mut configured = Policy::crawl();
    configured.timeouts.learn_drops = false;
    for meter in [Meter::Sliding, WINDOW, Meter::Bucket { burst: 10.0 }] {
        let site = Site { limits: vec![limit(meter, 40.0, 10_000.0, Says::Silence)], latency_ms: 50.0, ..site(440) };
        assert!(check(&site, 2.1, 0.07).ms < 0.8 * crawl(&site, configured.clone(), 1).ms, "{meter:?}");
    }
}

#[test]
fn a_large_quota_is_spent_at_full_speed_and_waited_for() {
    for (says, per_ms) in [(Says::Status(429), 24.0 * HOUR), (Says::Wait, 24.0 * HOUR), (Says::Status(403), HOUR)] {
        check(&Site { limits: vec![limit(WINDOW, 1000.0, per_ms, says)], ..site(2900) }, 1.25, 0.05);
    }
}

#[test]
fn the_last_few_urls_do_not_spend_their_attempts_on_probes() {
    for says in REFUSALS {
        let night = crawl(&Site { limits: vec![limit(WINDOW, 100.0, HOUR, says)], ..site(102) }, Policy::crawl(), 1);
        assert_eq!(night.lost, 0, "{says:?}");
    }
}

#[test]
fn random_faults_do_not_wipe_out_the_rate_that_lasted_between_bans() {
    let ban = Ban { strikes: (1, HOUR), lengths_ms: vec![15.0 * MINUTE], says: Says::Status(429), restarts: false };
    let limits = vec![limit(WINDOW, 20.0, MINUTE, Says::Status(429))];
    check(&Site { limits, ban: Some(ban), noise: Some((0.02, Says::Reset)), ..site(4000) }, 1.9, 0.03);
}

#[test]
fn bans_that_grow_and_look_like_outages_teach_the_rate_before_one_is_for_ever() {
    for says in [Says::NoConnection, Says::Silence, Says::Status(503)] {
        let lengths_ms = vec![5.0 * MINUTE, 30.0 * MINUTE, 3.0 * HOUR, 9999.0 * HOUR];
        let ban = Ban { strikes: (10, 10.0 * MINUTE), lengths_ms, says, restarts: false };
        let limits = vec![limit(WINDOW, 50.0, 3.0 * MINUTE, Says::Status(503))];
        assert_eq!(check(&Site { limits, ban: Some(ban), ..site(2000) }, 2.0, 0.05).bans, 2);
    }
}

#[test]
fn a_host_that_falls_over_again_after_an_outage_is_not_taken_to_ban() {
    let mut site = down(1000, 2.0 * MINUTE, Says::Status(503));
    site.outages.push(Outage { after_pages: 1020, length_ms: HOUR, says: Says::Status(503) });
    check(&site, 1.25, 0.05);
}

#[test]
fn urls_that_always_fail_cost_no_other_page_and_do_not_keep_the_run_going() {
    let scattered = (0..10).map(|each| 40 * each + 7..40 * each + 8).collect();
    for forbidden in [scattered, vec![0..30, 200..201], vec![100..101, 200..250], vec![100..101, 492..500]] {
        for says in [Says::Status(500), Says::Status(502), Says::Status(429), Says::Reset, Says::Silence] {
            let site = Site { forbidden: Vec::clone(&forbidden), broken: Some(says), ..site(500) };
            let night = crawl(&site, Policy::crawl(), 1);
            // Each of a silent URL's ten attempts takes 40 s.
            let longest_ms = if says == Says::Silence { 1.5 * HOUR } else { 10.0 * MINUTE };
            assert!(night.lost == 0 && night.ms < longest_ms, "{night} on {site:?}");
        }
    }
}

#[test]
fn a_cache_that_serves_old_pages_does_not_hide_an_outage() {
    for says in [Says::Status(503), Says::Status(429), Says::Reset] {
        check(&Site { is_cached: true, ..down(1000, HOUR, says) }, 1.5, 0.05);
    }
}

#[test]
fn the_very_last_url_outlasts_an_outage_of_hours() {
    for says in [Says::Status(500), Says::Status(503), Says::Reset] {
        check(&down(1999, 3.0 * HOUR, says), 1.4, 0.05);
    }
}

#[test]
fn a_fast_limit_with_no_burst_is_found_within_seconds() {
    let limits = vec![limit(Meter::Bucket { burst: 1.0 }, 50.0, 1000.0, Says::Status(503))];
    check(&Site { limits, latency_ms: 2.0, ..site(500) }, 1.8, 0.05);
}

#[test]
fn a_ban_that_each_request_restarts_is_sat_out_and_seldom_earned_again() {
    let ban = Ban { strikes: (1, HOUR), lengths_ms: vec![5.0 * MINUTE], says: Says::Status(403), restarts: true };
    let limits = vec![limit(WINDOW, 20.0, MINUTE, Says::Status(403))];
    assert!(check(&Site { limits, ban: Some(ban), ..site(4000) }, 1.8, 0.03).bans <= 6);
}

#[test]
fn subdomains_behind_one_limiter_come_to_be_paced_together() {
    for says in [Says::Status(429), Says::Status(403), Says::Status(503), Says::Wait, Says::BlockPage] {
        for (subdomains, meter) in [(3, Meter::Sliding), (20, WINDOW), (100, Meter::Bucket { burst: 40.0 })] {
            // A known weakness, listed in docs/learning.md: many hosts that each doubt their own 403s.
            let refused = if subdomains == 100 && matches!(says, Says::Status(403)) { 0.5 } else { 0.12 };
            check(&Site { subdomains, limits: vec![limit(meter, 40.0, MINUTE, says)], ..site(1500) }, 1.6, refused);
        }
    }
}

#[test]
fn a_stray_or_an_outage_leaves_no_rate() {
    for (length_ms, says) in [(0.0, Says::Wait), (0.0, Says::Status(503)), (2.9 * HOUR, Says::Status(503))] {
        assert_eq!(check(&down(50, length_ms, says), 1.1, 0.05).requests.last().unwrap().2, None, "{says:?}");
    }
}

#[test]
fn runs_of_forbidden_urls_cost_no_page_and_little_time() {
    for run in [0..300, 500..800, 1990..2000] {
        check(&Site { forbidden: vec![run], ..site(2000) }, 1.6, 0.01);
    }
}

#[test]
fn patience_follows_what_the_host_has_shown() {
    for says in [Says::Status(403), Says::Status(502), Says::NoConnection, Says::Silence, Says::BlockPage] {
        let hours = |after_pages| crawl(&down(after_pages, f64::MAX, says), Policy::crawl(), 1).ms / HOUR;
        assert!(hours(0) < 5.0 / 60.0 && (3.0..6.0).contains(&hours(100)), "{says:?}: {} and {}", hours(0), hours(100));
    }
    let limited = crawl(&down(100, f64::MAX, Says::Status(429)), Policy::crawl(), 1).ms / HOUR;
    assert!((24.0..27.0).contains(&limited), "{limited}");
    let few = crawl(&Site { urls: 2, ..down(0, f64::MAX, Says::Silence) }, Policy::crawl(), 1);
    assert!(few.ms < 5.0 * MINUTE, "{few}");
}

#[test]
fn a_patience_or_a_longest_wait_that_is_set_holds() {
    let set = |change: fn(&mut Policy)| {
        let mut policy = Policy::crawl();
        change(&mut policy);
        policy
    };
    for says in [Says::Status(429), Says::Status(503), Says::Wait] {
        let night = crawl(&down(100, 2.0 * HOUR, says), set(|policy| policy.patience_ms = 600_000), 1);
        assert!(night.lost > 0 && night.ms < 25.0 * MINUTE, "{says:?}: {night}");
    }
    // Five minutes is also the default outside a crawl.
    let night = crawl(&down(100, 2.0 * HOUR, Says::Status(503)), set(|policy| policy.patience_ms = 300_000), 1);
    assert!(night.lost > 0 && night.ms < 15.0 * MINUTE, "{night}");
    let night = crawl(&down(100, 2.0 * HOUR, Says::Wait), set(|policy| policy.retry.max_server_wait_ms = 60_000), 1);
    assert!(night.lost > 0 && night.ms < MINUTE, "{night}");
}

#[test]
fn a_rate_that_collapsed_under_version_1_recovers() {
    let pacer = json!({ "learned": { "rate": { "perSecond": 0.01, "horizon": 5000 } } });
    let host = json!({ "version": 1, "host": "h0.site.test", "state": { "lane": { "pacer": pacer } } });
    let night = crawl_from(&site(2000), Policy::crawl(), 1, Some(&serde_json::from_value(host).unwrap()));
    assert!(night.ms > 50_000.0 + MINUTE && night.ms < 10.0 * MINUTE, "{night}");
}
