//! The way in for the targets in `fuzz/`. It exists only under `cargo fuzz`.

use crate::observe::block::{self, Extras};
use crate::{
    model::{Block, Response},
    observe::server_hint,
};

/// Inspects a response, with `own` as both the user's markers and login paths.
pub fn inspect(response: &Response, request_url: &str, own: &[String]) -> Option<Block> {
    block::inspect(response, Some(request_url), Extras { markers: own, login_paths: own }).block
}

/// Reads `Retry-After`, the rate-limit headers and what vendors say in their place.
pub fn read_hints(response: &Response, now: u64, reset_in_ms: bool) {
    let mut hints = server_hint::read(&response.headers, now, reset_in_ms);
    std::hint::black_box((server_hint::vendors::read(response, false, now, &mut hints), hints));
}
