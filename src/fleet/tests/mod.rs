mod faults;
mod store;
mod world;

use self::world::{Reply, Run, Setup, run};

fn status(code: u16) -> Reply {
    (code, vec![])
}

/// Fleets of each size, with queues and with one job at a time, near to their store and far from it.
fn fleets(base: Setup) -> impl Iterator<Item = Setup> {
    let shapes = [(1, 64, 1), (4, 64, 3), (4, 1, 1), (16, 64, 1), (16, 1, 3), (16, 64, 10)];
    (1..).zip(shapes).map(move |(seed, (workers, in_hand, trip))| Setup {
        workers,
        in_hand,
        trip,
        seed,
        ..base.clone()
    })
}

fn bucket(per_second: f64, burst: f64, refusal: Reply) -> impl FnMut(u64) -> Reply {
    let (mut tokens, mut last) = (burst, 0);
    move |time| {
        tokens = burst.min(tokens + (time - std::mem::replace(&mut last, time)) as f64 * per_second / 1000.0);
        if tokens < 1.0 {
            return refusal.clone();
        }
        tokens -= 1.0;
        status(200)
    }
}

fn describe(setup: &Setup, run: &Run) -> String {
    let Setup { workers, in_hand, trip, .. } = setup;
    let (pages, ms, requests, exchanges) = (run.pages, run.ms, run.requests.len(), run.exchanges);
    format!("{workers}×{in_hand}, trip {trip}: {pages} pages in {ms} ms, {requests} requests, {exchanges} exchanges")
}

#[test]
fn a_rate_limit_is_learned_by_a_fleet_of_any_size() {
    let timed = (429, vec![("retry-after", "1".to_owned())]);
    for (per_second, burst, refusal) in [(40.0, 10.0, status(429)), (20.0, 3.0, status(429)), (30.0, 30.0, timed)] {
        for setup in fleets(Setup { pages: per_second as usize * 25, ..Setup::default() }) {
            let run = run(&setup, bucket(per_second, burst, refusal.clone()));
            let (pages, told) = (setup.pages as f64, describe(&setup, &run));
            assert_eq!(run.pages, setup.pages, "{told}");
            assert!(run.requests.len() as f64 <= 1.15 * pages, "{told}");
            assert!(run.ms as f64 <= 1.5 * 1000.0 * (pages - burst) / per_second, "{told}");
        }
    }
}

#[test]
fn slots_are_never_exceeded_and_seldom_idle() {
    for concurrency in [1, 3, 8] {
        let mut base = Setup { pages: 60 * concurrency, latency: 100, ..Setup::default() };
        base.policy.pace.concurrency = concurrency as u32;
        for setup in fleets(base) {
            let run = run(&setup, |_| status(200));
            let (usable, told) = (concurrency.min(setup.workers * setup.in_hand), describe(&setup, &run));
            assert_eq!((run.pages, run.most_in_flight), (setup.pages, usable), "{told}");
            assert!(run.ms as usize <= setup.pages * 135 / usable, "{told}");
        }
    }
}

#[test]
fn a_rate_that_is_set_spaces_the_whole_fleet_evenly() {
    let mut base = Setup { pages: 200, ..Setup::default() };
    base.policy.pace.per_second = Some(20.0);
    for setup in fleets(base) {
        let run = run(&setup, |_| status(200));
        let closest = run.requests.windows(2).map(|pair| pair[1].0 - pair[0].0).min().unwrap();
        let told = describe(&setup, &run);
        assert!(closest + 3 * setup.trip + 2 >= 50, "{closest} ms apart, {told}");
        assert!(run.ms <= 11_500, "{told}");
    }
}

#[test]
fn a_quota_is_spent_but_not_overdrawn() {
    for limit in [10, 100] {
        for setup in fleets(Setup { pages: 5 * limit, latency: 5, ..Setup::default() }) {
            let (mut left, mut reset_at) = (0, 0);
            let run = run(&setup, |time| {
                if time >= reset_at {
                    (left, reset_at) = (limit, time + 3000);
                }
                let code = if left == 0 { 429 } else { 200 };
                left = left.saturating_sub(1);
                let reset = (reset_at - time).div_ceil(1000) as usize;
                let headers = [("ratelimit-limit", limit), ("ratelimit-remaining", left), ("ratelimit-reset", reset)];
                (code, headers.map(|(name, value)| (name, value.to_string())).into())
            });
            let told = describe(&setup, &run);
            assert_eq!((run.pages, run.requests.len()), (setup.pages, setup.pages), "{told}");
            assert!(run.ms < 5 * 4000, "{told}");
        }
    }
}

#[test]
fn an_outage_has_one_probe_at_a_time() {
    for setup in fleets(Setup { pages: 200, ..Setup::default() }).filter(|setup| setup.workers * setup.in_hand >= 5) {
        let run = run(&setup, |time| status(if (300..20_000).contains(&time) { 500 } else { 200 }));
        let failed: Vec<u64> =
            run.requests.iter().filter(|request| request.1 == 500).map(|request| request.0).collect();
        let (opening, probes) = failed.split_at(failed.partition_point(|&time| time < 1200));
        let told = format!("{failed:?}, {}", describe(&setup, &run));
        assert_eq!(run.pages, setup.pages, "{told}");
        assert!(opening.len() <= 24, "{told}");
        assert_eq!(probes.len(), 4, "{told}");
    }
}
