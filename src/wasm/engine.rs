//! The engine, for js/engine.ts.

use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::{from_js, outcome::Told, to_js};
use crate::{
    engine::Engine,
    format::job::Stored,
    model::{Admission, Job, Permit, Reason, Timeouts, location},
    policy::{Policy, Rules, Value},
    queue::{Queue, QueueOptions},
};

#[wasm_bindgen(js_name = hostOf)]
pub fn host_of(url: &str) -> Option<String> {
    location::plain_host(url).map(|range| url[range].to_owned()).or_else(|| location::host(url))
}

#[wasm_bindgen(js_name = isSecretName)]
pub fn is_secret_name(name: &str) -> bool {
    crate::policy::secrets::is_secret_name(name)
}

#[wasm_bindgen(js_name = isIdempotent)]
pub fn is_idempotent(job: JsValue) -> Result<bool, JsValue> {
    Ok(Job::try_from(from_js::<Stored>(job, "the job is not valid")?).is_ok_and(|job| job.is_idempotent()))
}

/// An [`Admission`], with the host that it is for.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Step<'a> {
    action: &'static str,
    host: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    permit: Option<Ticket>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeouts: Option<Timeouts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wait_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_before: Option<u64>,
}

/// What a [`Permit`] is inside.
#[derive(Serialize)]
struct Ticket {
    slot: u32,
    serial: u64,
    seal: u32,
}

impl<'a> Step<'a> {
    fn of(admission: Admission, host: &'a str) -> Self {
        let step = |action, reason| Self { action, host, reason, ..Self::default() };
        match admission {
            Admission::Send { permit: Permit { slot, serial, seal }, timeouts } => {
                Self { permit: Some(Ticket { slot, serial, seal }), timeouts: Some(timeouts), ..step("send", None) }
            }
            Admission::Wait { wait_ms, reason } => Self { wait_ms: Some(wait_ms), ..step("wait", Some(reason)) },
            Admission::DeadLetter { reason, not_before } => Self { not_before, ..step("dead_letter", Some(reason)) },
            Admission::GiveUp { reason } => step("give_up", Some(reason)),
        }
    }
}

/// An engine, inside the queue that all of its drivers share.
#[wasm_bindgen]
pub struct Core(pub(super) Queue);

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
        let defaults = if crawling { Policy::crawl() } else { Policy::default() };
        let others: Vec<&str> = others.split_ascii_whitespace().collect();
        let policy = defaults.merged(&from_js::<Value>(options, "the policy is not valid")?, &others)?;
        let mut engine = Engine::with_rules(Rules::new(policy)?);
        if let Some(seed) = seed {
            engine = engine.with_seed(seed as u64);
        }
        if !snapshot.is_undefined() {
            engine = engine.with_snapshot(from_js(snapshot, "the snapshot cannot be read")?);
        }
        Ok(Self(Queue::new(engine, QueueOptions::default())))
    }

    pub fn admit(&mut self, job: JsValue, now: f64) -> Result<JsValue, JsValue> {
        to_js(&match &from_js::<Stored>(job, "the job is not valid")?.try_into() {
            Ok(job) => Step::of(self.0.engine_mut().admit(job, now as u64), job.host()),
            Err(_) => Step::of(Admission::GiveUp { reason: Reason::InvalidUrl }, ""),
        })
    }

    /// `told` and `body` are an outcome, as js/engine/convert.ts gives it.
    pub fn report(
        &mut self,
        slot: u32,
        serial: f64,
        seal: u32,
        now: f64,
        told: JsValue,
        body: Option<Vec<u8>>,
    ) -> Result<JsValue, JsValue> {
        let (permit, told) = (Permit { slot, serial: serial as u64, seal }, Told::read(told)?);
        to_js(&self.0.engine_mut().report(permit, told.outcome(body.as_deref()), now as u64)?)
    }

    pub fn cancel(&mut self, slot: u32, serial: f64, seal: u32, now: f64) -> Result<(), JsValue> {
        Ok(self.0.engine_mut().cancel(Permit { slot, serial: serial as u64, seal }, now as u64)?)
    }

    pub fn host(&self, url: &str, identity: Option<String>, now: f64) -> Result<JsValue, JsValue> {
        to_js(&self.0.engine().host(url, identity.as_deref(), now as u64)?)
    }

    pub fn stats(&self, now: f64) -> Result<JsValue, JsValue> {
        to_js(&self.0.engine().stats(now as u64))
    }

    pub fn snapshot(&self, now: f64) -> Result<JsValue, JsValue> {
        to_js(&self.0.engine().snapshot(now as u64))
    }

    #[wasm_bindgen(js_name = exportHost)]
    pub fn export_host(&self, host: &str, now: f64) -> Result<JsValue, JsValue> {
        to_js(&self.0.engine().export_host(host, now as u64))
    }

    /// With `restoring`, the engine that saved the state is gone, so its probe is too.
    #[wasm_bindgen(js_name = mergeHost)]
    pub fn merge_host(&mut self, state: JsValue, now: f64, restoring: bool) -> Result<(), JsValue> {
        let state = from_js(state, "the host state cannot be read")?;
        if restoring {
            self.0.engine_mut().restore_host(&state, now as u64)
        } else {
            self.0.engine_mut().merge_host(&state, now as u64)
        }
        Ok(())
    }

    /// The whole policy, or the one in force for a URL.
    pub fn policy(&self, url: Option<String>) -> Result<JsValue, JsValue> {
        to_js(url.map(Job::new).transpose()?.map_or(self.0.engine().policy(), |job| self.0.engine().policy_for(&job)))
    }

    pub fn seed(&mut self) -> f64 {
        self.0.engine_mut().seed() as f64
    }
}
