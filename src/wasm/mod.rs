//! The boundary with JavaScript. It converts, and decides nothing.

mod engine;
mod fleet;
mod guard;
mod outcome;

use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;

use crate::Error;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = URL)]
    type Url;

    #[wasm_bindgen(constructor, js_class = "URL", catch)]
    fn new(url: &str, base: Option<&str>) -> Result<Url, JsValue>;

    #[wasm_bindgen(method, getter, js_class = "URL")]
    fn href(this: &Url) -> String;
}

#[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
pub(crate) fn parse_url(url: &str, base: Option<&str>) -> Option<String> {
    Url::new(url, base).ok().map(|url| url.href())
}

fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

/// Reads plain data. A failure becomes a `TypeError` that begins with `problem`.
fn from_js<T: DeserializeOwned>(value: JsValue, problem: &str) -> Result<T, JsValue> {
    serde_wasm_bindgen::from_value(value).map_err(|error| {
        let cause = error.to_string().replace("Error: ", "");
        js_sys::TypeError::new(&[problem, ": ", &cause].concat()).into()
    })
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let thrown = Self::from(js_sys::TypeError::new(&error.to_string()));
        if let Error::Policy { field, .. } = &error {
            _ = js_sys::Reflect::set(&thrown, &"field".into(), &field.into());
        }
        thrown
    }
}
