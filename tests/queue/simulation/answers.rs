//! What the simulated hosts say, as observations.

use serde_json::{Value, json};

use crate::{
    dice::Dice,
    rig::{article, redirect, small},
};

pub const HOSTS: [&str; 4] = ["a.test", "b.test", "c.test", "d.test"];

#[derive(Clone, Copy)]
pub enum Mood {
    Well,
    Flaky,
    Limiting,
    Down,
    Blocking,
    QuietlyBlocking,
    Offline,
}

pub const MOODS: [Mood; 7] =
    [Mood::Well, Mood::Flaky, Mood::Limiting, Mood::Down, Mood::Blocking, Mood::QuietlyBlocking, Mood::Offline];

pub fn draw(mood: Mood, dice: &mut Dice) -> Value {
    let elsewhere = format!("https://{}/moved", dice.pick(&HOSTS));
    let choices = match mood {
        Mood::Well if !dice.one_in(6) => vec![article()],
        Mood::Well => vec![
            small(1 + dice.below(5) as u32),
            json!({ "status": 404 }),
            json!({ "status": 200, "bytes": 9_000_000, "partial": true }),
            redirect(dice.pick(&[302, 303, 307]), &elsewhere),
        ],
        Mood::Flaky => vec![
            article(),
            json!({ "status": 500 }),
            json!({ "status": 403 }),
            json!({ "fault": "connection_lost" }),
            json!({ "status": 200, "bytes": 9_000_000, "partial": true }),
        ],
        Mood::Limiting => vec![
            article(),
            json!({ "status": 429 }),
            json!({ "status": 429, "retryAfterMs": dice.pick(&[1000, 20_000, 400_000]) }),
        ],
        Mood::Down => vec![json!({ "status": 503 }), json!({ "status": 503, "retryAfterMs": 5000 })],
        Mood::Blocking => {
            vec![json!({ "status": 403, "block": { "kind": "captcha", "vendor": null, "evidence": "" } })]
        }
        Mood::QuietlyBlocking => vec![small(99)],
        Mood::Offline => vec![json!({ "fault": "connect_failed", "phase": "connect", "sent": false })],
    };
    dice.pick(&choices)
}

/// Whether a POST that got this answer may have done something.
pub fn may_have_had_effect(answer: &Value) -> bool {
    answer["sent"] != false && answer["status"] != 429 && answer["status"] != 307
}
