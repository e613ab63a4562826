//! The rules of the learned rate and concurrency, one at a time. tests/learning measures how well they do together.

use std::collections::VecDeque;

use forbear::{Decision, Event, Outcome, PaceReason, Response, Timings};
use serde_json::json;

use crate::rig::*;

fn learning() -> Rig {
    Rig::new(json!({ "breaker": { "failures": 1000 } }))
}

/// A host that served ten pages and then asked for a wait.
fn paced() -> Rig {
    let mut rig = learning();
    answer(&mut rig, 10, status(200));
    answer(&mut rig, 1, retry_after(429, 1));
    rig
}

fn moves(decision: Decision) -> impl Iterator<Item = PaceReason> {
    decision.events.into_iter().filter_map(|event| match event {
        Event::PaceChanged { reason, .. } => Some(reason),
        _ => None,
    })
}

/// Sends requests one after another, each as soon as it may go. Returns how the pace moved.
fn answer(rig: &mut Rig, count: u32, response: Response) -> Vec<PaceReason> {
    (0..count).flat_map(|number| moves(rig.fetch(&page(number), response.clone()))).collect()
}

#[track_caller]
fn rate(rig: &Rig) -> f64 {
    rig.host().per_second.expect("no rate was learned")
}

#[test]
fn a_block_or_a_refusal_with_a_wait_is_a_lesson_at_once_unless_a_quota_explains_it() {
    for response in [challenge(), retry_after(429, 1), retry_after(503, 1)] {
        assert_eq!(answer(&mut learning(), 1, response), [PaceReason::Refused]);
    }
    for response in [status(429), status(503), retry_after(500, 1), quota(429, 0, 1)] {
        assert_eq!(answer(&mut learning(), 1, response), []);
    }
}

#[test]
fn bare_429s_are_a_lesson_in_a_dense_run_or_a_steady_stream_and_not_when_rare() {
    for (one_in, is_lesson) in [(1, true), (10, true), (30, false)] {
        let mut rig = learning();
        let is_learned = (0..40).any(|_| {
            answer(&mut rig, one_in - 1, status(200));
            answer(&mut rig, 1, status(429));
            rig.host().per_second.is_some()
        });
        assert_eq!(is_learned, is_lesson, "one in {one_in}");
    }
}

#[test]
fn a_run_of_503s_is_an_outage_first_and_a_limit_only_if_it_comes_straight_back() {
    for (pages_between, is_limit) in [(2, true), (200, false)] {
        let mut rig = Rig::new(json!({}));
        answer(&mut rig, 7, status(503));
        for _ in 0..pages_between {
            answer(&mut rig, 1, status(200));
            rig.now += 100;
        }
        assert_eq!(rig.host().per_second, None);
        answer(&mut rig, 3, status(503));
        assert_eq!(rig.host().per_second.is_some(), is_limit, "{pages_between}");
    }
}

#[test]
fn the_first_guess_leaves_out_what_went_before_a_long_rest() {
    let mut rested = learning();
    answer(&mut rested, 500, status(200));
    rested.now += MINUTE;
    answer(&mut rested, 10, status(200));
    answer(&mut rested, 1, retry_after(429, 1));
    assert_eq!(rate(&rested), rate(&paced()));
}

#[test]
fn the_first_guess_follows_the_last_few_minutes_of_a_long_run() {
    let mut rig = learning();
    for (pages, gap_ms) in [(3600, 1000), (6000, 100)] {
        for _ in 0..pages {
            answer(&mut rig, 1, status(200));
            rig.now += gap_ms;
        }
    }
    answer(&mut rig, 1, retry_after(429, 1));
    assert!((8.0..10.0).contains(&rate(&rig)), "{}", rate(&rig));
}

#[test]
fn only_successes_at_the_full_rate_raise_it() {
    let mut rig = paced();
    let learned = rate(&rig);
    answer(&mut rig, 50, status(500));
    for _ in 0..50 {
        rig.now += 1000;
        answer(&mut rig, 1, status(200));
    }
    assert_eq!(rate(&rig), learned);
    assert!(answer(&mut rig, 50, status(200)).contains(&PaceReason::Raised));
    assert!(rate(&rig) > learned);
}

#[test]
fn a_shut_window_is_tried_at_growing_gaps_of_a_minute_at_most() {
    let mut rig = paced();
    let mut gaps = Vec::new();
    for _ in 0..20 {
        let before = rig.now;
        assert_eq!(answer(&mut rig, 1, status(429)), []);
        gaps.push(rig.now - before);
    }
    assert!(gaps[1..].is_sorted() && gaps[1] < 1000 && gaps[19] == MINUTE, "{gaps:?}");
}

#[test]
fn a_url_that_stays_blocked_does_not_lift_a_rate_that_other_refusals_proved() {
    let mut rig = Rig::new(json!({}));
    let blocked = rig.attempt(&page(99), challenge());
    answer(&mut rig, 1, status(200));
    _ = rig.retry(&blocked, challenge());
    for _ in 0..2 {
        answer(&mut rig, 10, status(200));
        answer(&mut rig, 1, retry_after(429, 1));
    }
    let proven = rate(&rig);
    _ = rig.fetch(&page(99), challenge());
    assert_eq!(rate(&rig), proven);
}

/// Keeps the host's slots full and answers with this time to the first byte, until the pace moves or 40 have come.
fn run_full(rig: &mut Rig, first_byte_ms: f64) -> Vec<PaceReason> {
    let mut timings = Timings::default();
    timings.first_byte_ms = Some(first_byte_ms);
    let mut moved = Vec::new();
    let mut flying = VecDeque::new();
    for number in 0..40 {
        while rig.host().in_flight < rig.host().concurrency {
            flying.push_back(rig.send(&page(number)));
        }
        moved.extend(moves(rig.report(flying.pop_front().unwrap(), Outcome::from(status(200)).timings(timings))));
        if !moved.is_empty() {
            break;
        }
    }
    flying.into_iter().for_each(|permit| rig.engine.cancel(permit, rig.now).unwrap());
    moved
}

/// A host with 16 slots, whose calm latency is known.
fn calm(first_byte_ms: f64) -> Rig {
    let mut rig = Rig::new(json!({ "pace": { "concurrency": 16 } }));
    assert_eq!(run_full(&mut rig, first_byte_ms), []);
    rig
}

#[test]
fn a_response_is_slow_only_if_it_is_30_percent_and_50_ms_over_the_calm_latency() {
    for (calm_ms, now_ms, is_slow) in
        [(1000.0, 1290.0, false), (1000.0, 1400.0, true), (20.0, 69.0, false), (20.0, 80.0, true)]
    {
        assert_eq!(run_full(&mut calm(calm_ms), now_ms) == [PaceReason::Latency], is_slow, "{calm_ms} to {now_ms}");
    }
}

#[test]
fn concurrency_is_cut_in_proportion_to_the_latency_and_by_half_at_most() {
    let cut = |first_byte_ms| {
        let mut rig = calm(200.0);
        run_full(&mut rig, first_byte_ms);
        rig.host().concurrency
    };
    let [slight, great, huge] = [280.0, 380.0, 20_000.0].map(cut);
    assert!(16 > slight && slight > great && great > huge && huge >= 4, "{slight} {great} {huge}");
}

#[test]
fn a_cut_that_does_not_bring_latency_down_is_undone() {
    let mut rig = calm(200.0);
    assert_eq!(
        [(); 3].map(|()| run_full(&mut rig, 600.0)),
        [vec![PaceReason::Latency], vec![PaceReason::NoCure], vec![]]
    );
    assert_eq!(rig.host().concurrency, 16);
}

#[test]
fn a_cut_that_helps_is_tried_one_higher_and_in_the_end_lifted() {
    let mut rig = calm(200.0);
    run_full(&mut rig, 600.0);
    let mut limits = vec![rig.host().concurrency];
    while run_full(&mut rig, 200.0) == [PaceReason::Raised] {
        limits.push(rig.host().concurrency);
        assert!(limits.len() < 16, "{limits:?}");
    }
    assert!(limits[1] == limits[0] + 1 && limits.is_sorted() && limits.ends_with(&[16]), "{limits:?}");
}

#[test]
fn a_cut_reaches_another_engine() {
    let (mut first, mut second) = (calm(200.0), calm(200.0));
    run_full(&mut first, 600.0);
    second.engine.merge_host(&first.engine.export_host("a.test", START).unwrap(), START);
    assert!(second.host().concurrency < 16 && second.host().concurrency == first.host().concurrency);
}

#[test]
fn quick_errors_do_not_make_the_usual_pages_seem_slow() {
    let mut rig = calm(200.0);
    answer(&mut rig, 50, status(404));
    assert_eq!(run_full(&mut rig, 200.0), []);
}
