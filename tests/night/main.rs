//! Whole crawls of random sites, on the defaults, over hours or days of virtual time.
//!
//! `FORBEAR_SITES=2000..2500 cargo test --release --test night random -- --nocapture` prints the figures in
//! docs/learning.md.

mod cases;
mod crawl;
mod random;
mod site;

use forbear::Policy;

use self::{
    crawl::{Night, crawl},
    random::KINDS,
    site::Site,
};

/// The seeds of the sites to crawl.
fn seeds() -> std::ops::Range<u64> {
    let range = std::env::var("FORBEAR_SITES").unwrap_or_else(|_| "0..40".into());
    let (from, to) = range.split_once("..").expect("FORBEAR_SITES is a range, such as 0..500");
    from.parse().unwrap()..to.parse().unwrap()
}

/// The highest rate in the last tenth of a night, as a share of the limit then in force, for a site with one that a rate can follow.
fn last_rate(site: &Site, night: &Night) -> Option<f64> {
    let limit = site.limits.last().filter(|limit| !limit.is_advertised && limit.pages.start < site.urls / 2)?;
    let full_speed = 8000.0 / site.latency_ms;
    let rates = night.requests[night.requests.len() * 9 / 10..].iter().map(|request| request.2.unwrap_or(full_speed));
    Some(rates.fold(0.0, f64::max) / full_speed.min(limit.requests * 1000.0 / limit.per_ms))
}

fn row(kind: &str, nights: &[&(&str, Site, Night)]) -> String {
    let mut ratios: Vec<f64> = nights.iter().map(|(.., night)| night.ratio().max(1.0)).collect();
    ratios.sort_by(f64::total_cmp);
    let at = |share: f64| ratios[((ratios.len() - 1) as f64 * share).round() as usize];
    let sum = |count: fn(&Site, &Night) -> u32| nights.iter().map(|(_, site, night)| count(site, night)).sum::<u32>();
    let (lost, rude) = (sum(|_, night| night.lost), sum(|_, night| night.rude));
    let refused = 100.0 * f64::from(sum(|_, night| night.refused)) / f64::from(sum(|site, _| site.urls));
    let (count, median, tail, worst) = (nights.len(), at(0.5), at(0.9), at(1.0));
    format!("| {kind} | {count} | {lost} | {rude} | {refused:.1}% | {median:.2} | {tail:.2} | {worst:.2} |")
}

#[test]
fn on_random_sites_no_page_is_lost_no_request_is_rude_and_no_rate_is_left_far_under_the_limit() {
    let night = |seed| {
        let (kind, site) = random::site(seed);
        let night = crawl(&site, Policy::crawl(), seed);
        (kind, site, night)
    };
    let nights: Vec<_> = seeds().map(night).collect();
    println!("| Site | Sites | Pages lost | Rude | Refused | × ideal: median | 9 in 10 | Worst |");
    for kind in KINDS.into_iter().chain(["All"]) {
        let own: Vec<_> = nights.iter().filter(|night| night.0 == kind || kind == "All").collect();
        if !own.is_empty() {
            println!("{}", row(kind, &own));
        }
    }
    let is_faulty = |(_, site, night): &(&str, Site, Night)| {
        night.lost + night.rude > 0 || last_rate(site, night).is_some_and(|share| share < 0.25)
    };
    let faults: Vec<_> = (seeds().zip(&nights).filter(|(_, night)| is_faulty(night)))
        .map(|(seed, (_, site, night))| format!("{seed}: {night}, rate {:?}, {site:?}", last_rate(site, night)))
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
