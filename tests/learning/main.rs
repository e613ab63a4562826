//! The rate and concurrency controllers, on hundreds of seeded hosts in virtual time.
//! `cargo test --test learning -- --nocapture` prints the figures in docs/learning.md.

mod world;

use forbear::{Event, PaceReason, Policy};
use world::{Limit, Random, Run, Says, Site, crawl};

const HOSTS: u64 = 24;
const HEALTHY: Site = Site {
    limit: Limit::None,
    per_second: 1e9,
    change: None,
    says: Says::Bare429,
    noise: 0.0,
    latency_ms: 200.0,
    spread: 0.2,
    capacity: 1e9,
    pages: 600,
};

fn learning(site: Site, seed: u64) -> Run {
    crawl(Policy::default(), site, seed, None)
}

/// A host that allows from 0.2 to 500 requests a second, with pages for 20 seconds or 8 windows, and 300 at least.
fn limited(random: &mut Random, says: Says, limit: fn(f64, &mut Random) -> Limit) -> Site {
    let per_second = random.pick(&[0.2, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0, 30.0, 60.0, 150.0, 350.0]);
    let per_second = per_second * (1.0 + random.unit() * 0.43);
    let latency_ms = random.pick(&[3.0_f64, 20.0, 150.0, 400.0]).min(8000.0 / per_second);
    let limit = limit(per_second, random);
    let (seconds, at_once) = match limit {
        Limit::Bucket { burst } => (20.0, burst),
        Limit::Fixed { seconds } | Limit::Sliding { seconds } => ((seconds * 8.0).max(20.0), 0.0),
        Limit::None => (20.0, 0.0),
    };
    Site { limit, per_second, says, latency_ms, pages: (at_once + (per_second * seconds).max(300.0)) as u32, ..HEALTHY }
}

fn window(per_second: f64, random: &mut Random) -> f64 {
    (random.pick(&[1.0, 3.0]) * per_second).ceil() / per_second
}

/// Crawls a family of hosts for each way of refusing. Every page must arrive; the mean time over the ideal and the
/// mean share of requests refused must stay under the bounds.
fn check(family: &str, most_time: [f64; 4], most_refused: f64, site: impl Fn(&mut Random, Says) -> Site) {
    let mut row = format!("| {family} |");
    let mut faults = Vec::new();
    for (says, most_time) in
        [Says::Bare429, Says::Bare503, Says::RetryAfter, Says::BlockPage].into_iter().zip(most_time)
    {
        let (mut random, mut time, mut refused) = (Random(7), 0.0, 0.0);
        for seed in 0..HOSTS {
            let site = site(&mut random, says);
            let run = learning(site, seed);
            assert_eq!(run.pages, site.pages, "{site:?}");
            time += run.seconds / site.ideal_seconds() / HOSTS as f64;
            refused += f64::from(run.refused) / f64::from(site.pages) / HOSTS as f64;
        }
        row += &format!(" {time:.2}, {:.0}% |", refused * 100.0);
        faults.extend((time > most_time || refused > most_refused).then_some(says));
    }
    println!("{row}");
    assert!(faults.is_empty(), "over the bounds with {faults:?}: {row}");
}

#[test]
fn finds_the_rate_of_a_bucket_with_next_to_no_burst() {
    let limit = |_, random: &mut Random| Limit::Bucket { burst: random.pick(&[1.0, 2.0, 4.0]) };
    check("Bucket, burst of 1 to 4", [1.25, 1.3, 1.4, 1.8], 0.15, |random, says| limited(random, says, limit));
}

#[test]
fn finds_the_rate_of_a_bucket_with_a_second_of_burst() {
    let limit = |rate: f64, random: &mut Random| Limit::Bucket { burst: (rate * random.pick(&[0.5, 1.0, 2.0])).ceil() };
    check("Bucket, burst of 0.5 to 2 s", [1.15, 1.15, 1.25, 1.55], 0.15, |random, says| limited(random, says, limit));
}

#[test]
fn finds_the_rate_of_a_bucket_with_a_deep_burst() {
    let limit = |rate: f64, random: &mut Random| Limit::Bucket { burst: (rate * random.pick(&[5.0, 10.0])).ceil() };
    check("Bucket, burst of 5 to 10 s", [1.1, 1.1, 1.15, 1.25], 0.15, |random, says| limited(random, says, limit));
}

#[test]
fn finds_the_rate_of_a_fixed_window() {
    let limit = |rate, random: &mut Random| Limit::Fixed { seconds: window(rate, random) };
    check("Fixed window", [1.55, 1.5, 1.5, 1.8], 0.2, |random, says| limited(random, says, limit));
}

#[test]
fn finds_the_rate_of_a_sliding_window() {
    let limit = |rate, random: &mut Random| Limit::Sliding { seconds: window(rate, random) };
    check("Sliding window", [1.9, 1.6, 1.75, 2.1], 0.2, |random, says| limited(random, says, limit));
}

fn changing(random: &mut Random, says: Says, factor: f64) -> Site {
    let site = limited(random, says, |rate, _| Limit::Bucket { burst: rate.ceil() });
    let seconds = f64::from(site.pages) / site.per_second;
    let pages = (f64::from(site.pages) * (0.5 + 0.5 * factor)) as u32;
    Site { change: Some((seconds / 2.0, factor)), pages, latency_ms: site.latency_ms / 2.0, ..site }
}

#[test]
fn follows_a_limit_that_falls() {
    check("Limit falls to a quarter", [1.25, 1.25, 1.4, 2.1], 0.22, |random, says| changing(random, says, 0.25));
}

#[test]
fn follows_a_limit_that_rises() {
    check("Limit triples", [1.25, 1.3, 1.5, 1.9], 0.1, |random, says| changing(random, says, 3.0));
}

#[test]
fn random_refusals_do_not_slow_a_host() {
    let mut fixed = Policy::default();
    fixed.pace.learn = false;
    for (says, noise) in [(Says::Bare503, 0.05), (Says::Bare503, 0.2), (Says::Bare429, 0.05), (Says::Bare429, 0.2)] {
        let site = Site { noise, says, pages: 2000, ..HEALTHY };
        // With no learning, a 503 does not touch the other requests, so this is the time that the retries need.
        let unslowed = |seed| crawl(fixed.clone(), Site { says: Says::Bare503, ..site }, seed, None).seconds;
        let ratio = (0..8).map(|seed| learning(site, seed).seconds / unslowed(seed)).sum::<f64>() / 8.0;
        println!("{says:?} at random for {noise} of requests: {ratio:.2} times as long as with no learning");
        assert!(ratio < 1.2, "{says:?} {noise}: {ratio}");
    }
}

fn paces(run: &Run) -> impl Iterator<Item = (PaceReason, Option<f64>, u32)> {
    run.events.iter().filter_map(|(_, event)| match event {
        Event::PaceChanged { reason, per_second, concurrency, .. } => Some((*reason, *per_second, *concurrency)),
        _ => None,
    })
}

#[test]
fn a_healthy_host_is_never_paced() {
    assert_eq!(paces(&learning(HEALTHY, 1)).count(), 0);
}

#[test]
fn concurrency_settles_near_the_capacity_and_is_tried_higher() {
    for capacity in [1.0, 2.0, 4.0, 8.0] {
        let site = Site { capacity, ..HEALTHY };
        let run = learning(site, 1);
        assert!(run.seconds < 1.45 * site.ideal_seconds(), "capacity {capacity}: {} s", run.seconds);
        let lowest = paces(&run).map(|(.., concurrency)| f64::from(concurrency)).fold(f64::MAX, f64::min);
        assert!(lowest <= capacity * 1.5 + 1.0, "capacity {capacity}: {lowest}");
        assert!(paces(&run).any(|(reason, ..)| reason == PaceReason::Raised));
    }
}

#[test]
fn latency_that_only_varies_does_not_lower_concurrency_for_long() {
    let site = Site { spread: 0.95, pages: 2000, ..HEALTHY };
    for seed in 0..10 {
        assert!(learning(site, seed).seconds < 1.15 * site.ideal_seconds());
    }
}

#[test]
fn the_learned_rate_survives_a_snapshot() {
    let site = Site { limit: Limit::Bucket { burst: 5.0 }, per_second: 10.0, latency_ms: 20.0, pages: 300, ..HEALTHY };
    let (unbroken, restarted) = (learning(site, 1), crawl(Policy::default(), site, 1, Some(150)));
    assert!(restarted.refused <= unbroken.refused + 1, "{} against {}", restarted.refused, unbroken.refused);
    let (_, per_second, _) = paces(&restarted).last().unwrap();
    assert!((8.0..13.0).contains(&per_second.unwrap()), "{per_second:?}");
}
