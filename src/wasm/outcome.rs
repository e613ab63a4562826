//! Responses and errors as they arrive from JavaScript.

use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::{from_js, to_js};
use crate::{
    model::{Headers, Observation, Outcome, Response},
    observe::{
        block,
        classify::{self, Cause},
    },
    policy::{Policy, Value},
};

/// How much of a body is worth copying in.
#[wasm_bindgen(js_name = scanBytes)]
pub fn scan_bytes() -> usize {
    block::SCAN_BYTES
}

/// How much of the end of a longer body is worth adding to that.
#[wasm_bindgen(js_name = tailBytes)]
pub fn tail_bytes() -> usize {
    block::TAIL_BYTES
}

/// `length` is that of the whole body, negative if the body came as text.
fn response<'a>(
    status: u16,
    headers: Option<&'a str>,
    body: Option<&'a [u8]>,
    length: f64,
    url: Option<&'a str>,
) -> Response<'a> {
    let headers = Headers(headers.unwrap_or_default().into());
    Response { status, headers, body, length: length.abs() as usize, decoded: length < 0.0, url }
}

/// An outcome but for its body: a response's head or a chain of causes, and whatever else the caller said.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Told {
    status: Option<u16>,
    headers: Option<String>,
    length: f64,
    url: Option<String>,
    causes: Option<Vec<Cause>>,
    #[serde(skip)]
    said: Observation,
}

impl Told {
    pub(super) fn read(told: JsValue) -> Result<Self, JsValue> {
        const PROBLEM: &str = "the outcome is not valid";
        let said = js_sys::Reflect::get(&told, &"said".into())?;
        Ok(Self { said: from_js::<Option<_>>(said, PROBLEM)?.unwrap_or_default(), ..from_js(told, PROBLEM)? })
    }

    pub(super) fn outcome<'a>(&'a self, body: Option<&'a [u8]>) -> Outcome<'a> {
        let said = self.said.clone();
        let failure = match (said.timeout, &self.causes) {
            (Some(timer), _) => Outcome::timeout(timer),
            (None, Some(causes)) => Outcome::failure(classify::classify(causes)),
            (None, None) => {
                let (headers, url) = (self.headers.as_deref(), self.url.as_deref());
                let response = self.status.map(|status| response(status, headers, body, self.length, url));
                return Outcome { response, known: said };
            }
        };
        let Observation { fault, phase, sent, .. } = failure.watched(said.phase, said.sent).known;
        Observation { fault, phase, sent, ..said }.into()
    }
}

#[wasm_bindgen(js_name = detectBlock)]
pub fn detect_block(
    status: u16,
    headers: Option<String>,
    body: Option<Vec<u8>>,
    length: f64,
    url: Option<String>,
    request_url: Option<String>,
    options: JsValue,
) -> Result<JsValue, JsValue> {
    let response = response(status, headers.as_deref(), body.as_deref(), length, url.as_deref());
    let own = if options.is_undefined() {
        None
    } else {
        Policy::default().merged(&from_js::<Value>(options, "the options are not valid")?, &[])?.block
    };
    let extras = own.as_ref().map(|own| block::Extras { markers: &own.markers, login_paths: &own.login_paths });
    to_js(&block::inspect(&response, request_url.as_deref(), extras.unwrap_or_default()).block)
}
