//! Any `name:value` lines, through every parser of headers. No input may panic.
#![no_main]

use forbear::Response;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|lines: &[u8]| {
    let text = String::from_utf8_lossy(lines);
    let headers = text.lines().filter_map(|line| line.split_once(':'));
    let response = Response::new(429).headers(headers).body(b"<title>\xC4\xEE\xF1\xF2\xF3\xEF</title>");
    for now in [0, 1_800_000_000_000, u64::MAX] {
        forbear::fuzzing::read_hints(&response, now, lines.len() % 2 == 0);
    }
    // The same bytes as a body, which may name a limit or a wait under any status.
    for status in [200, 400, 429] {
        forbear::fuzzing::read_hints(&Response::new(status).body(lines), 1_800_000_000_000, false);
    }
    forbear::detect_block(&response, None);
});
