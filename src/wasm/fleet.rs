//! The engine's part in a fleet, for js/redis/. All but the hosts' states crosses as numbers.

use wasm_bindgen::prelude::*;

use super::{
    engine::{Core, job},
    from_js, to_js,
};
use crate::{
    fleet::{Answer, Clearance},
    host::lease::{slots::Claim, turns::Tally},
};

#[wasm_bindgen]
impl Core {
    pub fn join(&mut self, workers: Option<u32>) {
        self.0.join(workers);
    }

    /// 0 to admit the job, -1 to make an exchange first, or the time to wait. `details` is as for `admit`.
    pub fn clear(&mut self, url: &str, details: JsValue, now: f64) -> Result<f64, JsValue> {
        Ok(match job(url, details)?.map_or(Clearance::Clear, |job| self.0.clear(&job, now)) {
            Clearance::Clear => 0.0,
            Clearance::Exchange => -1.0,
            Clearance::Wait(wait) => wait.ceil(),
        })
    }

    #[wasm_bindgen(js_name = exchangeDue)]
    pub fn exchange_due(&self, host: &str, now: f64) -> Option<f64> {
        self.0.exchange_due(host, now)
    }

    pub fn release(&mut self, host: &str) {
        self.0.release(host);
    }

    /// Adds the offer to `into`, in the order that js/redis/record.ts reads. Returns its state, if it has one.
    pub fn offer(&mut self, host: &str, now: f64, into: &js_sys::Array) -> Result<JsValue, JsValue> {
        let Some(offer) = self.0.offer(host, now) else { return Ok(JsValue::UNDEFINED) };
        let put = |numbers: &[f64]| numbers.iter().for_each(|&number| _ = into.push(&number.into()));
        let (claim, at) = (offer.claim.unwrap_or_default(), offer.state.as_ref().map_or(0.0, |state| state.0));
        put(&[offer.revision, offer.keep_ms, if offer.claim.is_some() { offer.lease_ms } else { 0.0 }, at]);
        put(&[claim.slots.into(), claim.wanted.into(), claim.since, claim.probe.into()]);
        put(&[offer.failed.0.into(), u8::from(offer.failed.1).into()]);
        for lane in &offer.lanes {
            put(&[lane.lane.into(), lane.tally.served, lane.tally.refused, lane.timeline.into(), lane.length_ms]);
        }
        offer.state.map_or(Ok(JsValue::UNDEFINED), |(_, state)| to_js(&state))
    }

    /// `head` is the time, the revision, the failures, and three numbers for each lane; `claims` has four for each.
    pub fn hear(
        &mut self,
        host: &str,
        head: &[f64],
        claims: &[f64],
        times: &[f64],
        states: &js_sys::Array,
        now: f64,
    ) -> Result<(), JsValue> {
        let &[time, revision, failed, ref lanes @ ..] = head else { return Err("the answer is too short".into()) };
        let claim = |&[slots, wanted, since, probe]: &[f64; 4]| Claim {
            slots: slots as u32,
            wanted: wanted as u32,
            since,
            probe: probe as u32,
        };
        let mut answer = Answer {
            time,
            revision,
            failed: failed as u32,
            lanes: lanes
                .as_chunks()
                .0
                .iter()
                .map(|&[served, refused, start]| (Tally { served, refused }, start))
                .collect(),
            others: claims.as_chunks().0.iter().map(claim).collect(),
            states: Vec::new(),
        };
        for (index, &at) in (0..).zip(times) {
            answer.states.push((at, from_js(states.get(index), "the host state cannot be read")?));
        }
        self.0.hear(host, answer, now);
        Ok(())
    }

    pub fn miss(&mut self, host: &str, is_cut_off: bool, now: f64) {
        self.0.miss(host, is_cut_off, now);
    }
}
