//! A ratio that jumps from its own baseline raises one alert; a steady one raises none.

use forbear::{Event, Job, Outcome, Signal, Timer};
use serde_json::{Value, json};

use crate::rig::*;

/// No pause and no breaker, so that every request goes.
fn unhindered() -> Rig {
    Rig::new(json!({ "block": { "pauseMs": 0 }, "breaker": { "failures": 1000 } }))
}

/// The alerts from `count` requests, each with the number of its request. Those that `is_hit` picks get `bad`.
fn alerts(
    rig: &mut Rig,
    jobs: &[Job],
    count: usize,
    bad: &Outcome,
    mut is_hit: impl FnMut(usize) -> bool,
) -> Vec<(usize, Value)> {
    let mut raised = Vec::new();
    for number in 0..count {
        let outcome = if is_hit(number) { bad.clone() } else { status(200).into() };
        let events = rig.attempt(&jobs[number % jobs.len()], outcome).events;
        raised.extend(
            events.iter().filter(|event| matches!(event, Event::Alert { .. })).map(|event| (number, json!(event))),
        );
    }
    raised
}

#[test]
fn a_403_rate_going_from_a_thousandth_to_a_fifth_alerts_within_100_requests_and_once() {
    let (jobs, forbidden) = ([page(0)], status(403).into());
    for seed in 0..100 {
        let (mut rig, mut dice) = (unhindered(), Dice::new(seed));
        assert_eq!(alerts(&mut rig, &jobs, 1000, &forbidden, |_| dice.one_in(1000)), []);
        let raised = alerts(&mut rig, &jobs, 600, &forbidden, |_| dice.one_in(5));
        let [(number, alert)] = &raised[..] else { panic!("seed {seed}: {raised:?}") };
        assert!(*number < 100, "seed {seed}: after {number}");
        assert_eq!((&alert["host"], &alert["signal"]), (&json!("a.test"), &json!("forbidden")));
        assert!(alert["baseline"].as_f64() < Some(0.01) && alert["ratio"].as_f64() > Some(0.08), "{alert}");
    }
}

#[test]
fn a_steady_rate_never_alerts() {
    for (one_in, seeds) in [(50, 100), (10, 20), (3, 10)] {
        for seed in 0..seeds {
            let mut dice = Dice::new(seed);
            let raised = alerts(&mut unhindered(), &[page(0)], 3000, &status(403).into(), |_| dice.one_in(one_in));
            assert_eq!(raised, [], "one in {one_in}, seed {seed}");
        }
    }
}

#[test]
fn a_second_episode_alerts_again() {
    let is_hit = |number: usize| number % 1000 >= 800 && number.is_multiple_of(5);
    let raised = alerts(&mut unhindered(), &[page(0)], 2000, &status(403).into(), is_hit);
    assert_eq!(raised.iter().map(|(number, _)| number / 100).collect::<Vec<_>>(), [8, 18]);
}

#[test]
fn a_jump_spread_over_many_hosts_alerts_overall() {
    let jobs: Vec<_> = (0..499).map(|number| get(format!("https://site{number}.test/"))).collect();
    let raised = alerts(&mut unhindered(), &jobs, 1500, &status(403).into(), |number| number > 1000 && number % 5 == 0);
    let [(..1100, alert)] = &raised[..] else { panic!("{raised:?}") };
    assert_eq!(alert["host"], Value::Null);
}

#[test]
fn each_signal_has_its_alert_and_its_ratio() {
    let invalid = Outcome::from(status(200)).invalid("no items");
    let cases = [
        (Signal::Blocked, "blocked", challenge().into()),
        (Signal::Timeout, "timeout", Outcome::timeout(Timer::Silence)),
        (Signal::InvalidContent, "invalidContent", invalid),
    ];
    for (signal, ratio, bad) in cases {
        let mut rig = unhindered();
        let raised = alerts(&mut rig, &[page(0)], 1000, &bad, |number| number > 200 && number % 4 == 0);
        assert_eq!(raised.iter().map(|(_, alert)| &alert["signal"]).collect::<Vec<_>>(), [&json!(signal)]);
        for ratios in [rig.host().ratios, rig.engine.stats(rig.now).ratios] {
            assert!((0.23..0.27).contains(&json!(ratios)[ratio].as_f64().unwrap()), "{ratios:?}");
        }
    }
}

#[test]
fn a_jump_in_retries_alerts_and_the_baseline_survives_a_restart() {
    let mut rig = unhindered();
    alerts(&mut rig, &[page(0)], 200, &status(403).into(), |_| false);
    let retry = rig.attempt(&page(1), status(500)).job;
    let raised = alerts(&mut rig.restarted(), &[page(0), retry], 30, &status(403).into(), |_| false);
    assert_eq!(raised.iter().map(|(_, alert)| &alert["signal"]).collect::<Vec<_>>(), ["retry"]);
}

#[test]
fn an_alert_gives_the_ratio_since_the_jump_and_the_one_before_it() {
    let is_hit = |number: usize| number.is_multiple_of(if number < 1000 { 50 } else { 2 });
    let raised = alerts(&mut unhindered(), &[page(0)], 1100, &status(403).into(), is_hit);
    let [(_, alert)] = &raised[..] else { panic!("{raised:?}") };
    let figure = |name: &str| alert[name].as_f64().unwrap();
    assert!((0.45..0.6).contains(&figure("ratio")) && (0.015..0.025).contains(&figure("baseline")), "{alert}");
}
