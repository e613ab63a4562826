//! Responses and errors as they arrive from JavaScript.

use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::{from_js, to_js};
use crate::{
    model::{Headers, Observation, Outcome, Response},
    observe::{
        block,
        classify::{self, Cause},
        page::{charset, json},
        scan::{Wanted, scan},
    },
    policy::{Policy, Value},
};

/// How much of a body is copied in at first.
#[wasm_bindgen(js_name = scanBytes)]
pub fn scan_bytes() -> usize {
    charset::SCAN_BYTES
}

/// How much of the end of a longer body is worth adding to that.
#[wasm_bindgen(js_name = tailBytes)]
pub fn tail_bytes() -> usize {
    json::TAIL_BYTES
}

/// An outcome but for its body: a response's head or a chain of causes, and whatever else the caller said.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Told {
    status: Option<u16>,
    headers: Option<String>,
    /// That of the whole body, negative if the body came as text.
    length: f64,
    url: Option<String>,
    causes: Option<Vec<Cause>>,
    #[serde(skip)]
    said: Observation,
    #[serde(skip)]
    more: Option<js_sys::Function>,
}

impl Told {
    pub(super) fn read(told: JsValue) -> Result<Self, JsValue> {
        const PROBLEM: &str = "the outcome is not valid";
        let said = js_sys::Reflect::get(&told, &"said".into())?;
        let more = js_sys::Reflect::get(&told, &"more".into())?;
        let more = more.is_function().then(|| more.unchecked_into());
        Ok(Self { more, said: from_js::<Option<_>>(said, PROBLEM)?.unwrap_or_default(), ..from_js(told, PROBLEM)? })
    }

    fn response<'a>(&'a self, body: Option<&'a [u8]>) -> Option<Response<'a>> {
        Some(Response {
            status: self.status?,
            headers: Headers(self.headers.as_deref().unwrap_or_default().into()),
            body,
            length: self.length.abs() as usize,
            decoded: self.length < 0.0,
            url: self.url.as_deref(),
            more: self.more.as_ref(),
        })
    }

    pub(super) fn outcome<'a>(&'a self, body: Option<&'a [u8]>) -> Outcome<'a> {
        let said = self.said.clone();
        let failure = match (said.timeout, &self.causes) {
            (Some(timer), _) => Outcome::timeout(timer),
            (None, Some(causes)) => Outcome::failure(classify::classify(causes)),
            (None, None) => return Outcome { response: self.response(body), known: said, print: None },
        };
        let Observation { fault, phase, sent, .. } = failure.watched(said.phase, said.sent).known;
        Observation { fault, phase, sent, ..said }.into()
    }
}

/// The block or, `for_junk`, the junk. `told` and `body` are a response, as js/engine/convert.ts gives it.
#[wasm_bindgen]
pub fn detect(
    request_url: Option<String>,
    options: JsValue,
    for_junk: bool,
    told: JsValue,
    body: Option<Vec<u8>>,
) -> Result<JsValue, JsValue> {
    let own = if options.is_undefined() {
        None
    } else {
        Policy::default().merged(&from_js::<Value>(options, "the options are not valid")?, &[])?.block
    };
    let extras = own.as_ref().map(|own| block::Extras { markers: &own.markers, login_paths: &own.login_paths });
    let (told, wanted) =
        (Told::read(told)?, Wanted { extras: extras.unwrap_or_default(), junk: for_junk, hashes: false });
    let found = told.response(body.as_deref()).map(|response| scan(&response, request_url.as_deref(), wanted));
    let found = found.unwrap_or_default();
    if for_junk { to_js(&found.junk) } else { to_js(&found.block) }
}
