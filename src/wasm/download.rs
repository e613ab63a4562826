//! Bodies that take more than one attempt, for js/driver/download.ts. A job that has ended meanwhile gives nothing.

use wasm_bindgen::prelude::*;

use super::{engine::Core, from_js, queue::id, to_js};
use crate::{
    model::{Headers, Response},
    queue::Asked,
};

fn head(status: u16, headers: &str) -> Response<'_> {
    Response { headers: Headers(headers.into()), ..Response::new(status) }
}

/// `asked` is the names of the request's headers, with spaces between.
#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(js_name = handleHead)]
    pub fn handle_head(
        &mut self,
        job: f64,
        status: u16,
        headers: &str,
        asked: &str,
        now: f64,
    ) -> Result<JsValue, JsValue> {
        to_js(&self.0.handle_head(id(job), &head(status, headers), Asked::by(asked.split(' ')), now as u64).ok())
    }

    #[wasm_bindgen(js_name = handleStored)]
    pub fn handle_stored(
        &mut self,
        job: f64,
        status: u16,
        headers: &str,
        bytes: f64,
        asked: &str,
        now: f64,
    ) -> Result<JsValue, JsValue> {
        let (head, asked) = (head(status, headers), Asked::by(asked.split(' ')));
        to_js(&self.0.handle_stored(id(job), &head, bytes as u64, asked, now as u64).ok().flatten())
    }

    #[wasm_bindgen(js_name = handleCut)]
    pub fn handle_cut(&mut self, job: f64, fault: JsValue, bytes: f64, now: f64) -> Result<JsValue, JsValue> {
        let fault = from_js(fault, "the fault is not valid")?;
        to_js(&self.0.handle_cut(id(job), fault, bytes as u64, now as u64).ok().flatten())
    }
}
