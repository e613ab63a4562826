//! The engine, for js/engine.ts. Objects cost thousands of nanoseconds to cross, so a send and a plain accept cross
//! as numbers, and only the rarer answers go through serde.

use std::{
    cell::{Cell, RefCell},
    ops::Range,
};

use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::{from_js, outcome, to_js};
use crate::{
    engine::Engine,
    model::{
        Action, Admission, Decision, Error, Job, Observation, Outcome, Permit, Reason, Response, Timeouts, Timings,
        job::Stored, location, time::ms,
    },
    policy::{Policy, Rules, Value},
};

thread_local! {
    /// The last send: its permit, where the host stands in the URL, and its timers.
    static SENT: Cell<[f64; 9]> = const { Cell::new([0.0; 9]) };
    /// Where JavaScript writes a URL for `admit_plain`.
    static URL: RefCell<[u8; 1024]> = const { RefCell::new([0; 1024]) };
}

#[wasm_bindgen(js_name = urlAddress)]
pub fn url_address() -> *const u8 {
    URL.with(|url| url.as_ptr().cast_const().cast())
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

#[inline(always)]
fn note_send(job: &Job, permit: &Permit, timeouts: &Timeouts) {
    let Range { start, end } = job.host_range().unwrap_or_default();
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
}

/// A plain GET was accepted at its first try with no events, so JavaScript can write the decision itself.
fn is_usual(decision: &Decision) -> bool {
    let Decision { action, events, job, .. } = decision;
    matches!(action, Action::Accept) && events.is_empty() && job.is_plain() && job.attempts() == 1
}

/// The engine, and the answer that `report_status` has left for `take_decision`.
#[wasm_bindgen]
pub struct Core(pub(super) Engine, Option<Result<Decision, Error>>);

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
        Ok(Self(engine, None))
    }

    /// `admit` for a plain GET of the first `length` bytes in `URL`. Returns whether it is a send that `SENT` tells
    /// in full. If not, nothing has changed, and `admit` has the answer.
    #[wasm_bindgen(js_name = admitPlain)]
    pub fn admit_plain(&mut self, length: usize, now: f64) -> bool {
        let job = URL.with_borrow(|url| Job::spelt_plainly(str::from_utf8(url.get(..length)?).ok()?));
        let Some(job) = &job else { return false };
        let Admission::Send { permit, timeouts } = &self.0.admit(job, now as u64) else { return false };
        note_send(job, permit, timeouts);
        true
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
                note_send(job, &permit, &timeouts);
                Ok(if job.host_range().is_some() { JsValue::UNDEFINED } else { job.host().into() })
            }
            Admission::Wait { wait_ms, reason } => refuse("wait", job.host(), reason, Some(wait_ms), None),
            Admission::DeadLetter { reason, not_before } => refuse("dead_letter", job.host(), reason, None, not_before),
            Admission::GiveUp { reason } => refuse("give_up", job.host(), reason, None, None),
        }
    }

    /// `report` for a status alone. Returns whether the decision is the usual one; if not, call `take_decision`.
    #[wasm_bindgen(js_name = reportStatus)]
    pub fn report_status(&mut self, slot: u32, serial: f64, seal: u32, now: f64, status: u16) -> bool {
        let permit = Permit { slot, serial: serial as u64, seal };
        if status == 200 && self.0.accept_routinely(&permit, None, ms(now as u64)).is_some() {
            return true;
        }
        let mut outcome = Response::new(status).into();
        let answer = self.0.settle(&permit, &mut outcome, now as u64);
        if answer.as_ref().is_ok_and(is_usual) {
            return true;
        }
        self.1 = Some(answer);
        false
    }

    #[wasm_bindgen(js_name = takeDecision)]
    pub fn take_decision(&mut self) -> Result<JsValue, JsValue> {
        to_js(&self.1.take().transpose()?)
    }

    /// `report`, `observed`, for what a driver says of most attempts: a response and its timings. Returns nothing if
    /// the decision is the usual one and the observation holds only the status, the length and those timings.
    #[wasm_bindgen(js_name = reportPage)]
    #[expect(clippy::too_many_arguments, reason = "an object would cost more than the decision")]
    pub fn report_page(
        &mut self,
        slot: u32,
        serial: f64,
        seal: u32,
        now: f64,
        status: u16,
        headers: &str,
        body: &[u8],
        length: f64,
        dns_ms: Option<f64>,
        connect_ms: Option<f64>,
        tls_ms: Option<f64>,
        first_byte_ms: Option<f64>,
        body_ms: Option<f64>,
        longest_silence_ms: Option<f64>,
    ) -> Result<JsValue, JsValue> {
        let timings = Timings { dns_ms, connect_ms, tls_ms, first_byte_ms, body_ms, longest_silence_ms };
        let mut outcome =
            Outcome::from(outcome::response(status, Some(headers), Some(body), length, None)).timings(timings);
        let decision = self.0.settle(&Permit { slot, serial: serial as u64, seal }, &mut outcome, now as u64)?;
        let is_bare = matches!(
            outcome.known,
            Observation { retry_after_ms: None, quota: None, location: None, block: None, likeness: None, .. }
        );
        if is_bare && is_usual(&decision) { Ok(JsValue::UNDEFINED) } else { to_js(&(decision, outcome.known)) }
    }

    /// Returns nothing for the usual decision. With `observed` it always returns the decision and the observation.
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
        let mut outcome = outcome::outcome(response, causes, said)?;
        let decision = self.0.settle(&permit, &mut outcome, now as u64)?;
        if observed {
            return to_js(&(decision, outcome.known));
        }
        if is_usual(&decision) { Ok(JsValue::UNDEFINED) } else { to_js(&decision) }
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
