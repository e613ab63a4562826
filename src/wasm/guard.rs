//! The address guard, for `nodeTransport`.

use wasm_bindgen::prelude::*;

use crate::model::check_address;

/// What an address is, if it may not be dialled. `allow` holds the ranges with spaces between them.
#[wasm_bindgen(js_name = addressRefusal)]
pub fn address_refusal(address: &str, allow: &str) -> Option<String> {
    let allow: Vec<_> = allow.split(' ').collect();
    let refusal = match address.parse() {
        Ok(address) => check_address(address, &allow).err()?.as_str(),
        Err(_) => "an address that cannot be checked",
    };
    Some(refusal.into())
}
