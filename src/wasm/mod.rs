//! The boundary with JavaScript. It converts, and decides nothing.

mod download;
mod engine;
mod fleet;
mod guard;
mod outcome;
mod queue;
mod read;
mod robots;
mod spelling;
mod transfer;

use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;

use crate::model::Error;

fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

/// Reads plain data. A failure becomes a `TypeError` that begins with `problem`.
fn from_js<T: DeserializeOwned>(value: JsValue, problem: &str) -> Result<T, JsValue> {
    T::deserialize(read::Reader(value)).map_err(|cause| type_error(problem, &cause))
}

fn type_error(problem: &str, cause: &read::Problem) -> JsValue {
    js_sys::TypeError::new(&format!("{problem}: {cause}")).into()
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
