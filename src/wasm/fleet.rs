//! The engine's part in a fleet, for js/redis/. An offer and an answer cross in the shapes that record.ts declares.

use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::{engine::Core, from_js, to_js};
use crate::{
    fleet::{self, LaneAnswer, LaneOffer},
    format::HostState,
    host::lease::slots::Claim,
};

/// A host's state, and the time to which it is relative.
#[derive(Serialize, Deserialize)]
struct News {
    at: f64,
    state: HostState,
}

/// A [`fleet::Offer`] with its news in the stored form.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Offer {
    revision: f64,
    keep_ms: f64,
    lease_ms: f64,
    claim: Option<Claim>,
    news: Option<News>,
    failed: u32,
    has_succeeded: bool,
    lanes: Vec<LaneOffer>,
}

/// A [`fleet::Answer`] with its news in the stored form.
#[derive(Deserialize)]
struct Answer {
    time: f64,
    revision: f64,
    failed: u32,
    lanes: Vec<LaneAnswer>,
    others: Vec<Claim>,
    news: Vec<News>,
}

#[wasm_bindgen]
impl Core {
    pub fn join(&mut self, workers: Option<u32>) {
        self.0.engine_mut().join(workers);
    }

    /// The name of the record that a host is shared under: its group's, or its own.
    #[wasm_bindgen(js_name = recordOf)]
    pub fn record_of(&self, host: String) -> String {
        self.0.engine().group_name(&host).unwrap_or(host)
    }

    #[wasm_bindgen(js_name = exchangeDue)]
    pub fn exchange_due(&self, host: &str, now: f64) -> Option<f64> {
        self.0.engine().exchange_due(host, now)
    }

    #[wasm_bindgen(js_name = needsWatching)]
    pub fn needs_watching(&self, host: &str, now: f64) -> bool {
        self.0.engine().needs_watching(host, now)
    }

    pub fn release(&mut self, host: &str) {
        self.0.engine_mut().release(host);
    }

    /// Begins an exchange. `null` if the host has no part in the fleet.
    pub fn offer(&mut self, host: &str, now: f64) -> Result<JsValue, JsValue> {
        to_js(&self.0.engine_mut().offer(host, now).map(|offer| {
            let fleet::Offer { revision, keep_ms, lease_ms, claim, state, failed, has_succeeded, lanes } = offer;
            let news = state.map(|(at, state)| News { at, state: HostState::of(host, &state) });
            Offer { revision, keep_ms, lease_ms, claim, news, failed, has_succeeded, lanes }
        }))
    }

    /// Returns whether the store has lost the record.
    pub fn hear(&mut self, host: &str, answer: JsValue, now: f64) -> Result<bool, JsValue> {
        let Answer { time, revision, failed, lanes, others, news } = from_js(answer, "the record cannot be read")?;
        let states = news.iter().map(|news| (news.at, news.state.open())).collect();
        Ok(self.0.engine_mut().hear(host, fleet::Answer { time, revision, failed, lanes, others, states }, now))
    }

    pub fn miss(&mut self, host: &str, is_cut_off: bool, now: f64) {
        self.0.engine_mut().miss(host, is_cut_off, now);
    }
}
