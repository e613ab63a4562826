//! The timers of one attempt, for js/driver/watchdog.ts, which frees each as its attempt ends.

use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::{from_js, to_js};
use crate::{
    model::{Fault, Observation, Outcome, Timeouts},
    queue,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Setup {
    connect_ms: u64,
    silence_ms: u64,
    total_ms: u64,
    min_bytes_per_second: u32,
    #[serde(default)]
    is_firm: bool,
    max_body_bytes: Option<u64>,
    read_ahead_bytes: Option<f64>,
    tells_phases: bool,
    may_be_endless: bool,
}

#[wasm_bindgen]
pub struct Transfer(queue::Transfer);

#[wasm_bindgen]
impl Transfer {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: JsValue, now: f64) -> Result<Transfer, JsValue> {
        let setup: Setup = from_js(setup, "the attempt is not valid")?;
        let Setup { connect_ms, silence_ms, total_ms, min_bytes_per_second, is_firm, .. } = setup;
        let timeouts = Timeouts { connect_ms, silence_ms, total_ms, min_bytes_per_second, is_firm };
        let mut transfer = queue::Transfer::new(timeouts, setup.max_body_bytes, now as u64);
        if let Some(bytes) = setup.read_ahead_bytes {
            transfer = transfer.with_read_ahead(bytes.min(js_sys::Number::MAX_SAFE_INTEGER) as u64);
        }
        if setup.tells_phases {
            transfer = transfer.with_phases();
        }
        Ok(Self(if setup.may_be_endless { transfer.with_endless_streams() } else { transfer }))
    }

    #[wasm_bindgen(js_name = handlePhase)]
    pub fn handle_phase(&mut self, phase: JsValue, now: f64) -> Result<(), JsValue> {
        self.0.handle_phase(from_js(phase, "the phase is not valid")?, now as u64);
        Ok(())
    }

    #[wasm_bindgen(js_name = handleHead)]
    pub fn handle_head(
        &mut self,
        status: u16,
        content_type: &str,
        has_length: bool,
        now: f64,
    ) -> Result<JsValue, JsValue> {
        if has_length {
            self.0.handle_stated_length();
        }
        to_js(&self.0.handle_head(status, content_type, now as u64))
    }

    #[wasm_bindgen(js_name = handleRead)]
    pub fn handle_read(&mut self, now: f64) -> Result<JsValue, JsValue> {
        to_js(&self.0.handle_read(now as u64))
    }

    /// Returns whether the body is still within its limit.
    #[wasm_bindgen(js_name = handleChunk)]
    pub fn handle_chunk(&mut self, bytes: f64, packed_so_far: Option<f64>, now: f64) -> bool {
        if let Some(packed) = packed_so_far {
            self.0.handle_packed(packed as u64);
        }
        self.0.handle_chunk(bytes as u64, now as u64).is_ok()
    }

    #[wasm_bindgen(js_name = handleEnd)]
    pub fn handle_end(&mut self, now: f64) {
        self.0.handle_end(now as u64);
    }

    #[wasm_bindgen(js_name = handleStall)]
    pub fn handle_stall(&mut self, late_ms: f64, now: f64) {
        self.0.handle_stall(late_ms as u64, now as u64);
    }

    #[wasm_bindgen(js_name = mayHaveLeft)]
    pub fn may_have_left(&self) -> bool {
        self.0.may_have_left()
    }

    #[wasm_bindgen(js_name = stopGraceMs)]
    pub fn stop_grace_ms(&self) -> f64 {
        self.0.stop_grace_ms() as f64
    }

    #[wasm_bindgen(js_name = wakeAt)]
    pub fn wake_at(&self, now: f64) -> f64 {
        self.0.wake_at(now as u64) as f64
    }

    pub fn expiry(&self, now: f64) -> Result<JsValue, JsValue> {
        to_js(&self.0.expiry(now as u64))
    }

    /// What it adds to the outcome of an attempt that has failed, or has not.
    pub fn describe(&mut self, has_failed: bool, now: f64) -> Result<JsValue, JsValue> {
        let outcome: Outcome = if has_failed { Fault::NetworkError.into() } else { Observation::default().into() };
        to_js(&Observation { fault: None, ..self.0.describe(outcome, now as u64).known })
    }
}
