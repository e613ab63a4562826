//! The engine, for js/engine.ts. Objects cost thousands of nanoseconds to cross, so a send and a plain accept cross
//! as numbers, and only the rarer answers go through serde.

use std::cell::Cell;

use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::{from_js, outcome, to_js};
use crate::{
    Action, Admission, Engine, Job, Permit, Reason,
    job::Stored,
    location,
    policy::{Policy, Rules, Value},
};

thread_local! {
    /// The last send: its permit, where the host stands in the URL, and its timers.
    static SENT: Cell<[f64; 9]> = const { Cell::new([0.0; 9]) };
}

#[wasm_bindgen(js_name = sentAddress)]
pub fn sent_address() -> *const f64 {
    SENT.with(|sent| sent.as_ptr().cast_const().cast())
}

#[wasm_bindgen(js_name = hostOf)]
pub fn host_of(url: &str) -> Option<String> {
    location::plain_host(url).map(|range| url[range].to_owned()).or_else(|| location::host(url))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Refusal<'a> {
    action: &'static str,
    host: &'a str,
    reason: Reason,
    #[serde(skip_serializing_if = "Option::is_none")]
    wait_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_before: Option<u64>,
}

/// `None` if its URL is not one that can be sent.
pub(super) fn job(url: &str, details: JsValue) -> Result<Option<Job>, JsValue> {
    let job = if details.is_undefined() {
        Job::new(url)
    } else {
        from_js::<Stored>(details, "the job is not valid")?.try_into()
    };
    Ok(job.ok())
}

#[wasm_bindgen]
pub struct Core(pub(super) Engine);

#[wasm_bindgen]
impl Core {
    /// `others` are the option names that the caller has taken out of `options`.
    #[wasm_bindgen(constructor)]
    pub fn new(
        options: JsValue,
        others: &str,
        crawling: bool,
        seed: Option<f64>,
        snapshot: JsValue,
    ) -> Result<Core, JsValue> {
        let defaults = if crawling { Policy::for_crawl() } else { Policy::default() };
        let others: Vec<&str> = others.split_ascii_whitespace().collect();
        let policy = defaults.merged(&from_js::<Value>(options, "the policy is not valid")?, &others)?;
        let mut engine = Engine::with_rules(Rules::new(policy)?);
        if let Some(seed) = seed {
            engine = engine.with_seed(seed as u64);
        }
        if !snapshot.is_undefined() {
            engine = engine.with_snapshot(from_js(snapshot, "the snapshot cannot be read")?);
        }
        Ok(Self(engine))
    }

    /// For a send it fills `SENT` and returns nothing, or the host if that is not spelt so in the URL.
    /// `details` is the whole job, unless it is a plain GET on its first try.
    pub fn admit(&mut self, url: &str, details: JsValue, now: f64) -> Result<JsValue, JsValue> {
        let job = job(url, details)?;
        let refuse =
            |action, host, reason, wait_ms, not_before| to_js(&Refusal { action, host, reason, wait_ms, not_before });
        let Some(job) = &job else { return refuse("give_up", "", Reason::InvalidUrl, None, None) };
        match self.0.admit(job, now as u64) {
            Admission::Send { permit, timeouts } => {
                let range = job.host_range();
                let (start, end) = range.as_ref().map_or((0, 0), |range| (range.start, range.end));
                SENT.set([
                    permit.slot.into(),
                    permit.serial as f64,
                    permit.seal.into(),
                    start.into(),
                    end.into(),
                    timeouts.connect_ms as f64,
                    timeouts.silence_ms as f64,
                    timeouts.total_ms as f64,
                    timeouts.min_bytes_per_second.into(),
                ]);
                Ok(if range.is_some() { JsValue::UNDEFINED } else { job.host().into() })
            }
            Admission::Wait { wait_ms, reason } => refuse("wait", job.host(), reason, Some(wait_ms), None),
            Admission::DeadLetter { reason, not_before } => refuse("dead_letter", job.host(), reason, None, not_before),
            Admission::GiveUp { reason } => refuse("give_up", job.host(), reason, None, None),
        }
    }

    /// Returns nothing for a plain GET that was accepted at its first try with no events. With `observed` it always
    /// returns the decision and the observation, as a pair.
    #[expect(clippy::too_many_arguments, reason = "an object would cost more than the decision")]
    pub fn report(
        &mut self,
        slot: u32,
        serial: f64,
        seal: u32,
        now: f64,
        status: Option<u16>,
        headers: Option<String>,
        body: Option<Vec<u8>>,
        length: f64,
        url: Option<String>,
        causes: JsValue,
        said: JsValue,
        observed: bool,
    ) -> Result<JsValue, JsValue> {
        let permit = Permit { slot, serial: serial as u64, seal };
        let response =
            status.map(|status| outcome::response(status, headers.as_deref(), body.as_deref(), length, url.as_deref()));
        let seen = self.0.observe(&permit, outcome::outcome(response, causes, said)?, now as u64)?;
        let decision = self.0.settle(&permit, &seen, now as u64)?;
        if observed {
            return to_js(&(decision, seen));
        }
        let is_usual = decision.action == Action::Accept && decision.events.is_empty();
        if is_usual && decision.job.is_plain() && decision.job.attempts() == 1 {
            Ok(JsValue::UNDEFINED)
        } else {
            to_js(&decision)
        }
    }

    pub fn cancel(&mut self, slot: u32, serial: f64, seal: u32, now: f64) -> Result<(), JsValue> {
        Ok(self.0.cancel(Permit { slot, serial: serial as u64, seal }, now as u64)?)
    }

    pub fn host(&self, url: &str, identity: Option<String>, now: f64) -> Result<JsValue, JsValue> {
        to_js(&self.0.host(url, identity.as_deref(), now as u64)?)
    }

    pub fn stats(&self, now: f64) -> Result<JsValue, JsValue> {
        to_js(&self.0.stats(now as u64))
    }

    pub fn snapshot(&self, now: f64) -> Result<JsValue, JsValue> {
        to_js(&self.0.snapshot(now as u64))
    }

    #[wasm_bindgen(js_name = exportHost)]
    pub fn export_host(&self, host: &str, now: f64) -> Result<JsValue, JsValue> {
        to_js(&self.0.export_host(host, now as u64))
    }

    /// With `restoring`, the engine that saved the state is gone, so its probe is too.
    #[wasm_bindgen(js_name = mergeHost)]
    pub fn merge_host(&mut self, state: JsValue, now: f64, restoring: bool) -> Result<(), JsValue> {
        let state = from_js(state, "the host state cannot be read")?;
        if restoring {
            self.0.restore_host(&state, now as u64)
        } else {
            self.0.merge_host(&state, now as u64)
        }
        Ok(())
    }

    /// The whole policy, or the one in force for a URL.
    pub fn policy(&self, url: Option<String>) -> Result<JsValue, JsValue> {
        to_js(url.map(Job::new).transpose()?.map_or(self.0.policy(), |job| self.0.policy_for(&job)))
    }

    pub fn seed(&mut self) -> f64 {
        self.0.seed() as f64
    }
}
