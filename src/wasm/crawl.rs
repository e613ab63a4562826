//! What only `crawl` asks of the engine.

use wasm_bindgen::prelude::*;

use super::engine::Core;
use crate::model::Job;

#[wasm_bindgen]
impl Core {
    /// Whether a dead letter for this URL is due soon enough to get another pass.
    #[wasm_bindgen(js_name = waitsForDeadLetter)]
    pub fn waits_for_dead_letter(&self, url: &str, not_before: f64, now: f64) -> bool {
        let policy = Job::new(url).map_or(self.0.policy(), |job| self.0.policy_for(&job));
        policy.waits_for_dead_letter(not_before as u64, now as u64)
    }
}
