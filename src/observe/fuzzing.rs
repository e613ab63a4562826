//! The way in for the targets in `fuzz/`. It exists only under `cargo fuzz`.

use crate::{
    model::{Block, Junk, Response},
    observe::{
        block::Extras,
        scan::{Wanted, scan},
        server_hint,
    },
};

/// Scans a response for a block and for junk, with `own` as both the user's markers and login paths.
pub fn inspect(response: &Response, request_url: &str, own: &[String]) -> (Option<Block>, Option<Junk>) {
    let found = scan(
        response,
        Some(request_url),
        Wanted { extras: Extras { markers: own, login_paths: own }, junk: true, hashes: true },
    );
    (found.block, found.junk)
}

/// Reads `Retry-After`, the rate-limit headers and what vendors say in their place.
pub fn read_hints(response: &Response, now: u64, reset_in_ms: bool) {
    let mut hints = server_hint::read(&response.headers, now, reset_in_ms);
    std::hint::black_box((server_hint::vendors::read(response, false, now, &mut hints), hints));
}
