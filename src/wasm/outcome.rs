//! Responses and errors as they arrive from JavaScript.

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
pub(super) fn response<'a>(
    status: u16,
    headers: Option<&'a str>,
    body: Option<&'a [u8]>,
    length: f64,
    url: Option<&'a str>,
) -> Response<'a> {
    let headers = Headers(headers.unwrap_or_default().into());
    Response { status, headers, body, length: length.abs() as usize, decoded: length < 0.0, url }
}

/// Joins a response or a chain of causes with whatever else the caller said.
pub(super) fn outcome(response: Option<Response>, causes: JsValue, said: JsValue) -> Result<Outcome, JsValue> {
    const PROBLEM: &str = "the outcome is not valid";
    let mut said: Observation = if said.is_undefined() { Observation::default() } else { from_js(said, PROBLEM)? };
    let mut outcome = match (said.timeout, causes.is_undefined()) {
        (Some(timer), _) => Outcome::timeout(timer),
        (None, false) => Outcome::failure(classify::classify(&from_js::<Vec<Cause>>(causes, PROBLEM)?)),
        (None, true) => return Ok(Outcome { response, known: said }),
    };
    if let Some(phase) = said.phase {
        outcome = outcome.phase(phase);
    }
    // An error that proves the request had no effect, such as a refused HTTP/2 stream, outweighs "it was written".
    let is_proven = said.timeout.is_none() && outcome.known.sent == Some(false) && said.phase.is_some();
    let known = outcome.known;
    (said.fault, said.phase, said.sent) = (known.fault, known.phase, said.sent.filter(|_| !is_proven).or(known.sent));
    Ok(said.into())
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
