//! Random sites, from a seed. They keep to the terms in docs/learning.md, so a patient client can get every page.

use crate::site::{Ban, Limit, Meter, Outage, Says, Site};

const SECOND: f64 = 1000.0;
pub const MINUTE: f64 = 60.0 * SECOND;
pub const HOUR: f64 = 60.0 * MINUTE;

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let x = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((x ^ (x >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }

    fn chance(&mut self, share: f64) -> bool {
        self.unit() < share
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[(self.unit() * choices.len() as f64) as usize]
    }

    /// A whole number from `low` to `high`, with each order of magnitude as likely as the next.
    fn spread(&mut self, low: f64, high: f64) -> f64 {
        let (mut low, mut high) = (low, high);
        for _ in 0..16 {
            let middle = (low * high).sqrt();
            *(if self.chance(0.5) { &mut low } else { &mut high }) = middle;
        }
        low.round()
    }

    fn refusal(&mut self) -> Says {
        let [forbidden, limited, unavailable] = [403, 429, 503].map(Says::Status);
        let faults = [Says::Reset, Says::NoConnection, Says::Silence, Says::BlockPage];
        let choices =
            [[limited, limited, Says::Wait, Says::Wait], [forbidden, forbidden, unavailable, unavailable], faults];
        self.pick(&choices.concat())
    }
}

/// The kinds of site, by which the figures are given.
pub const KINDS: [&str; 7] =
    ["Token bucket", "Short window", "Long window", "Advertised quota", "Ban", "Limit that changes", "No limit"];

pub fn limit(meter: Meter, requests: f64, per_ms: f64, says: Says) -> Limit {
    Limit { meter, requests, per_ms, says, counts_refused: false, is_advertised: false, pages: 0..u32::MAX }
}

/// From 3 requests a minute to 20 a second, with a burst of 1 to 200.
fn bucket(random: &mut Random) -> Limit {
    limit(Meter::Bucket { burst: random.spread(1.0, 200.0) }, random.spread(3.0, 1200.0), MINUTE, random.refusal())
}

/// From 5 to 300 requests in 2 seconds to 10 minutes. A quarter count the refused requests too.
fn short_window(random: &mut Random) -> Limit {
    let meter = random.pick(&[
        Meter::Fixed { is_aligned: false },
        Meter::Fixed { is_aligned: true },
        Meter::Sliding,
        Meter::Faded,
    ]);
    let (requests, counts_refused) = (random.spread(5.0, 300.0), random.chance(0.25));
    let per_ms = random.spread((requests / 20.0).max(2.0), (requests * 20.0).min(600.0)) * SECOND;
    Limit { counts_refused, ..limit(meter, requests, per_ms, random.refusal()) }
}

/// From 100 to 1,500 requests in 15 minutes to 3 hours, or to a day for a site that says 429.
fn long_window(random: &mut Random) -> Limit {
    let meter = random.pick(&[Meter::Fixed { is_aligned: false }, Meter::Fixed { is_aligned: true }, Meter::Sliding]);
    let says = random.refusal();
    let minutes = if matches!(says, Says::Wait | Says::Status(429)) { 1440.0 } else { 180.0 };
    limit(meter, random.spread(100.0, 1500.0), random.spread(15.0, minutes) * MINUTE, says)
}

/// For 1 to 30 windows, up to two hours. A quarter restart with each request, and last five minutes at most.
fn ban(random: &mut Random, limit: &Limit) -> Ban {
    let restarts = random.chance(0.25);
    let length_ms = (limit.per_ms * random.spread(1.0, 30.0)).min(if restarts { 5.0 * MINUTE } else { 2.0 * HOUR });
    let strikes = (random.pick(&[1, 1, 5, 10]), 10.0 * MINUTE);
    Ban { strikes, lengths_ms: vec![length_ms], says: random.refusal(), restarts }
}

/// A site and its kind. Beside its limit it may have an outage, strays, a run of forbidden URLs or random faults.
pub fn site(seed: u64) -> (&'static str, Site) {
    let random = &mut Random(seed);
    let kind = random.pick(&[0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 4, 5, 6]);
    let urls = random.spread(3000.0, 6000.0) as u32;
    let mut site = Site { urls, latency_ms: random.spread(30.0, 1000.0), ..Site::default() };
    let some_page = |random: &mut Random| (random.unit() * f64::from(urls)) as u32;
    let either = |random: &mut Random| if random.chance(0.5) { bucket(random) } else { short_window(random) };
    match kind {
        0 => site.limits.push(bucket(random)),
        1 => site.limits.push(short_window(random)),
        2 => site.limits.push(long_window(random)),
        3 => {
            let window = if random.chance(0.5) { short_window(random) } else { long_window(random) };
            let (meter, says) = (Meter::Fixed { is_aligned: random.chance(0.5) }, Says::Wait);
            site.limits.push(Limit { meter, says, is_advertised: true, ..window });
        }
        4 => {
            let limit = either(random);
            site.ban = Some(ban(random, &limit));
            site.limits.push(limit);
        }
        5 => {
            let (first, at) = (either(random), some_page(random));
            let per_ms = first.per_ms * random.pick(&[0.1, 0.3, 3.0, 10.0]);
            site.limits = vec![Limit { pages: 0..at, ..first.clone() }, Limit { pages: at..u32::MAX, per_ms, ..first }];
        }
        _ => {}
    }
    let odds = if site.limits.is_empty() { 0.5 } else { 0.1 };
    if random.chance(odds) {
        let says =
            random.pick(&[Says::Status(503), Says::Status(502), Says::Status(500), Says::NoConnection, Says::Silence]);
        site.outages.push(Outage {
            after_pages: 1 + some_page(random),
            length_ms: random.spread(10.0, 10_000.0) * SECOND,
            says,
        });
    }
    while random.chance(odds) {
        site.outages.push(Outage { after_pages: 1 + some_page(random), length_ms: 0.0, says: random.refusal() });
    }
    if random.chance(odds) {
        let from = 1 + some_page(random);
        site.forbidden.push(from..from + random.spread(1.0, 200.0) as u32);
    }
    if random.chance(odds / 2.0) {
        let says = random.pick(&[Says::Status(503), Says::Status(502), Says::Status(500), Says::Reset]);
        site.noise = Some((random.spread(1.0, 10.0) / 100.0, says));
    }
    (KINDS[kind], site)
}
