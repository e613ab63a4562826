//! Outcomes as the npm package takes them, so that one trace drives both builds.

use forbear::{Fault, Job, Outcome, Response};
use serde_json::{Value, from_value, json};

use crate::rig::Dice;

/// What the servers mostly do for a while. Breakers, canaries and the network watch need runs of one thing.
#[derive(Clone, Copy)]
pub enum Mood {
    Well,
    Failing,
    Limiting,
    Blocking,
    Quiet,
    Unreachable,
}

pub const MOODS: [Mood; 8] =
    [Mood::Well, Mood::Well, Mood::Well, Mood::Failing, Mood::Limiting, Mood::Blocking, Mood::Quiet, Mood::Unreachable];

pub fn article() -> Value {
    json!({ "status": 200, "body": format!("<p>{}</p>", "A kettle. ".repeat(200)) })
}

fn headed(status: u16, name: &str, value: impl ToString) -> Value {
    json!({ "status": status, "headers": { name: value.to_string() } })
}

fn quota(status: u16, dice: &mut Dice) -> Value {
    let (remaining, reset) = (dice.below(4).to_string(), dice.below(20).to_string());
    json!({ "status": status, "headers": { "ratelimit-remaining": remaining, "ratelimit-reset": reset } })
}

pub fn draw(mood: Mood, dice: &mut Dice) -> Value {
    let mood = if dice.one_in(8) { dice.pick(&MOODS) } else { mood };
    let seconds = dice.pick(&[1, 1, 2, 5, 30, 400, 100_000]);
    match (mood, dice.below(10)) {
        (Mood::Well, 0) => {
            let targets = ["/next", "../é?q=a b", "//B.test:443/x", "https://c.test/", "/login", "ftp://a.test/", ""];
            headed(dice.pick(&[301, 302, 303, 307]), "location", dice.pick(&targets))
        }
        (Mood::Well, 1) => quota(200, dice),
        (Mood::Well, 2) => dice.pick(&[
            json!({ "status": 404 }),
            json!({ "status": 304 }),
            json!({ "status": 200, "invalid": "no items" }),
            json!({ "status": 200, "timings": { "connectMs": 12.5, "firstByteMs": 900.25 } }),
            json!({ "fault": "caller_error" }),
            json!({ "fault": "aborted" }),
            json!({ "fault": "proxy_failed" }),
        ]),
        (Mood::Well, _) => article(),
        (Mood::Failing, 0) => headed(503, "retry-after", seconds),
        (Mood::Failing, 1..=2) => json!({ "timeout": dice.pick(&["silence", "total"]) }),
        (Mood::Failing, 3..=4) => json!({ "fault": dice.pick(&["connection_lost", "body_cut", "tls_failed"]) }),
        (Mood::Failing, _) => json!({ "status": dice.pick(&[500, 502, 503, 503, 503, 501, 408, 100, 700]) }),
        (Mood::Limiting, 0..=1) => headed(429, "retry-after", seconds),
        (Mood::Limiting, 2) => quota(429, dice),
        (Mood::Limiting, 3..=5) => json!({ "status": 429 }),
        (Mood::Limiting, _) => json!({ "status": 200 }),
        (Mood::Blocking, 0..=2) => headed(dice.pick(&[200, 403, 503]), "cf-mitigated", "challenge"),
        (Mood::Blocking, _) => json!({ "status": 403 }),
        (Mood::Quiet, _) => json!({ "status": 200, "body": dice.pick(&["<p>Soon</p>", "<p>Soon</p>", "<p>Gone</p>"]) }),
        (Mood::Unreachable, 0..=5) => json!({ "timeout": "connect" }),
        (Mood::Unreachable, _) => json!({ "fault": dice.pick(&["connect_failed", "name_not_found", "dns_failed"]) }),
    }
}

pub fn job(dice: &mut Dice) -> Job {
    let url = format!("https://{}/{}", dice.pick(&["a.test", "a.test", "A.test.", "b.test", "c.test"]), dice.below(30));
    let job = Job::new(url).unwrap().with_method(if dice.one_in(8) { "POST" } else { "GET" });
    if dice.one_in(5) { job.with_identity("proxy") } else { job }
}

pub fn native(outcome: &Value) -> Outcome<'_> {
    if let Ok(timer) = from_value(outcome["timeout"].clone()) {
        return Outcome::timeout(timer);
    }
    let Some(status) = outcome["status"].as_u64() else {
        return from_value::<Fault>(outcome["fault"].clone()).unwrap().into();
    };
    let headers = outcome["headers"].as_object().into_iter().flatten();
    let response = Response::new(status as u16).headers(headers.map(|(name, value)| (name, value.as_str().unwrap())));
    let mut built =
        Outcome::from(if let Some(body) = outcome["body"].as_str() { response.text(body) } else { response });
    if let Some(why) = outcome["invalid"].as_str() {
        built = built.invalid(why);
    }
    if let Ok(timings) = from_value(outcome["timings"].clone()) {
        built = built.timings(timings);
    }
    built
}
