//! The queue, for js/driver/pump.ts. A call about a job that has ended meanwhile does nothing.

use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::{engine::Core, from_js, outcome::Told, to_js};
use crate::{
    format::progress::Stored,
    model::Job,
    queue::{JobId, JobOptions, Output, Progress, QueueOptions, follow_clock},
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Options {
    is_crawl: bool,
    concurrency: Option<f64>,
    deadline_ms: Option<f64>,
    second_pass: Option<bool>,
    canaries: Option<bool>,
    stores_input: bool,
    robots: Option<String>,
    borrows_slots: bool,
    postpones: bool,
    logins: Vec<String>,
    awaits_logins: bool,
    signs_in: bool,
    proxies: u32,
    proxy_list: u32,
}

/// An output that is for a caller, and not for one of its jobs.
#[derive(Serialize)]
struct Addressed {
    caller: u32,
    output: Output,
}

pub(super) fn id(number: f64) -> JobId {
    JobId(number as u64)
}

/// What shows that a stored job's progress is damaged, if anything does. It throws if that cannot be read at all.
#[wasm_bindgen(js_name = progressFlaw)]
pub fn progress_flaw(progress: JsValue, wait_ms: Option<f64>, now: f64) -> Result<Option<String>, JsValue> {
    let progress = Progress::try_from(from_js::<Stored>(progress, "it is not valid")?).ok();
    Ok(progress.and_then(|progress| progress.flaw(wait_ms.map(|ms| ms as u64), now as u64)).map(str::to_owned))
}

#[wasm_bindgen]
impl Core {
    /// Opens a caller, or changes its options.
    pub fn open(&mut self, caller: u32, options: JsValue) -> Result<(), JsValue> {
        let given: Options = from_js(options, "the queue's options are not valid")?;
        let usual = if given.is_crawl { QueueOptions::crawl() } else { QueueOptions::default() };
        let options = QueueOptions {
            concurrency: given.concurrency.map_or(usual.concurrency, |most| most as u32),
            deadline_ms: given.deadline_ms.filter(|ms| ms.is_finite()).map(|ms| ms.ceil() as u64),
            second_pass: given.second_pass.unwrap_or(usual.second_pass),
            canaries: given.canaries.unwrap_or(usual.canaries),
            stores_input: given.stores_input,
            robots: given.robots,
            is_crawl: given.is_crawl,
            borrows_slots: given.borrows_slots,
            postpones: given.postpones,
            logins: given.logins,
            awaits_logins: given.awaits_logins,
            signs_in: given.signs_in,
            proxies: given.proxies,
            proxy_list: given.proxy_list,
        };
        self.0.open(caller, options);
        Ok(())
    }

    pub fn close(&mut self, caller: u32, now: f64) {
        self.0.close(caller, now as u64);
    }

    /// The job's id, or nothing if its URL is not one that can be sent. The caller must be open.
    pub fn push(
        &mut self,
        caller: u32,
        progress: JsValue,
        delivers_redirect: bool,
        can_confirm: bool,
        now: f64,
        payload_bytes: Option<u32>,
    ) -> Result<Option<f64>, JsValue> {
        let progress = from_js::<Stored>(progress, "the job is not valid")?.try_into().ok();
        let options = JobOptions { delivers_redirect, can_confirm, payload_bytes: payload_bytes.unwrap_or(0) };
        Ok(progress.map(|progress| self.0.push_for(caller, progress, options, now as u64).0 as f64))
    }

    /// The next output. One for a caller comes as `{ caller, output }`.
    pub fn poll(&mut self, now: f64) -> Result<JsValue, JsValue> {
        match self.0.poll_callers(now as u64) {
            (caller @ 1.., output) => to_js(&Addressed { caller, output }),
            (_, output) => to_js(&output),
        }
    }

    /// A host whose record in the fleet's store needs a look, and whether a line waits for that.
    #[wasm_bindgen(js_name = pollShare)]
    pub fn poll_share(&mut self) -> Result<JsValue, JsValue> {
        to_js(&self.0.to_share.pop_front())
    }

    #[wasm_bindgen(js_name = handleNews)]
    pub fn handle_news(&mut self, host: &str) {
        self.0.handle_news(host);
    }

    #[wasm_bindgen(js_name = handleOffer)]
    pub fn handle_offer(&mut self, caller: u32) {
        self.0.handle_offer(caller);
    }

    #[wasm_bindgen(js_name = openInput)]
    pub fn open_input(&mut self, caller: u32) {
        self.0.open_input_for(caller);
    }

    #[wasm_bindgen(js_name = handlePulled)]
    pub fn handle_pulled(&mut self, caller: u32, has_more: bool) {
        self.0.handle_pulled_for(caller, has_more);
    }

    /// `told` and `body` are an outcome, as js/engine/convert.ts gives it.
    #[wasm_bindgen(js_name = handleOutcome)]
    pub fn handle_outcome(
        &mut self,
        job: f64,
        now: f64,
        told: JsValue,
        body: Option<Vec<u8>>,
    ) -> Result<JsValue, JsValue> {
        to_js(&self.0.handle_outcome(id(job), Told::read(told)?.outcome(body.as_deref()), now as u64).ok())
    }

    #[wasm_bindgen(js_name = handleLogin)]
    pub fn handle_login(&mut self, caller: u32, host: &str, identity: Option<String>, is_renewed: bool, now: f64) {
        self.0.handle_login_for(caller, host, identity.as_deref(), is_renewed, now as u64);
    }

    #[wasm_bindgen(js_name = handleTunnel)]
    pub fn handle_tunnel(&mut self, job: f64) {
        _ = self.0.handle_tunnel(id(job));
    }

    #[wasm_bindgen(js_name = handleDelay)]
    pub fn handle_delay(&mut self, job: f64, now: f64) -> bool {
        self.0.handle_delay(id(job), now as u64).unwrap_or(false)
    }

    #[wasm_bindgen(js_name = handleDropped)]
    pub fn handle_dropped(&mut self, job: f64, was_sent: bool, now: f64) {
        _ = self.0.handle_dropped(id(job), was_sent, now as u64);
    }

    #[wasm_bindgen(js_name = handleOutOfScope)]
    pub fn handle_out_of_scope(&mut self, job: f64, now: f64) {
        _ = self.0.handle_out_of_scope(id(job), now as u64);
    }

    #[wasm_bindgen(js_name = handleDeparture)]
    pub fn handle_departure(&mut self, job: f64, has_left: bool) {
        _ = self.0.handle_departure(id(job), has_left);
    }

    #[wasm_bindgen(js_name = handleEffect)]
    pub fn handle_effect(&mut self, job: f64, took_effect: bool, now: f64) {
        _ = self.0.handle_effect(id(job), took_effect, now as u64);
    }

    /// `handle_done`, or with a fault `handle_body_fault`. Returns the events.
    #[wasm_bindgen(js_name = handleDone)]
    pub fn handle_done(&mut self, job: f64, fault: JsValue, now: f64) -> Result<JsValue, JsValue> {
        let events = match from_js(fault, "the fault is not valid")? {
            Some(fault) => self.0.handle_body_fault(id(job), fault, now as u64),
            None => self.0.handle_done(id(job), now as u64),
        };
        to_js(&events.unwrap_or_default())
    }

    /// What `handle_done` tells the engine, for a replay. Returns the events.
    #[wasm_bindgen(js_name = reportRest)]
    pub fn report_rest(&mut self, job: JsValue, sent_at: f64, fault: JsValue, now: f64) -> Result<JsValue, JsValue> {
        let (mut job, fault) = (from_js(job, "the job is not valid")?, from_js(fault, "the fault is not valid")?);
        to_js(&self.0.engine_mut().report_rest(&mut job, sent_at as u64, fault, now as u64))
    }

    #[wasm_bindgen(js_name = cancelJob)]
    pub fn cancel_job(&mut self, job: f64, now: f64) {
        _ = self.0.cancel(id(job), now as u64);
    }

    pub fn progress(&self, job: f64) -> Result<JsValue, JsValue> {
        to_js(&self.0.progress(id(job)))
    }

    /// The URL that a job was pushed with.
    #[wasm_bindgen(js_name = firstUrl)]
    pub fn first_url(&self, job: f64) -> Option<String> {
        self.0.job(id(job)).map(|job| job.first_url().to_owned())
    }

    #[wasm_bindgen(js_name = isFull)]
    pub fn is_full(&self) -> bool {
        self.0.is_full()
    }

    /// Whether a dead letter for this URL is due soon enough to get another pass.
    #[wasm_bindgen(js_name = isDue)]
    pub fn is_due(&self, url: &str, not_before: Option<f64>, failed_at: Option<f64>, now: f64) -> bool {
        let not_before = not_before.map(|time| follow_clock(time as u64, failed_at.map(|at| at as u64), now as u64));
        Job::new(url).ok().is_none_or(|job| self.0.is_due(&job, not_before, now as u64))
    }

    #[wasm_bindgen(js_name = tryNow)]
    pub fn try_now(&mut self, host: &str, now: f64) -> Result<bool, JsValue> {
        Ok(self.0.try_now(host, now as u64)?)
    }

    #[wasm_bindgen(js_name = nextSendAt)]
    pub fn next_send_at(&self, caller: u32, now: f64) -> Option<f64> {
        self.0.next_send_at(caller, now as u64).map(|at| at as f64)
    }
}
