//! The engine, for js/engine.ts.

use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::{from_js, outcome, to_js};
use crate::{
    engine::Engine,
    format::job::Stored,
    model::{Admission, Job, Permit, Reason, Timeouts, location},
    policy::{Policy, Rules, Value},
};

#[wasm_bindgen(js_name = hostOf)]
pub fn host_of(url: &str) -> Option<String> {
    location::plain_host(url).map(|range| url[range].to_owned()).or_else(|| location::host(url))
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
        Ok(Self(engine))
    }

    /// `details` is the whole job. Without it, the job is a first GET of `url`.
    pub fn admit(&mut self, url: &str, details: JsValue, now: f64) -> Result<JsValue, JsValue> {
        to_js(&match &job(url, details)? {
            Some(job) => Step::of(self.0.admit(job, now as u64), job.host()),
            None => Step::of(Admission::GiveUp { reason: Reason::InvalidUrl }, ""),
        })
    }

    /// Returns the decision, or with `observed` the decision and the observation.
    #[expect(clippy::too_many_arguments, reason = "bytes cross in one piece only as an argument")]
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
        let mut outcome = outcome::outcome(response, causes, said)?;
        let decision = self.0.settle(&permit, &mut outcome, now as u64)?;
        if observed { to_js(&(decision, outcome.known)) } else { to_js(&decision) }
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
