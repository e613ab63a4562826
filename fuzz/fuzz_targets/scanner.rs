//! Any body, URL and user's marker, for blocks and junk. No input may panic, or give evidence that is unsafe to print.
#![no_main]

use forbear::Response;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|body: &[u8]| {
    let text = String::from_utf8_lossy(body);
    let mut lines = text.lines().rev();
    let (from, to, own) = (lines.next().unwrap_or("/"), lines.next().unwrap_or("/"), lines.next().unwrap_or("x"));
    let response = Response::new([200, 403, 429, 503][body.len() % 4]).body(body).url(to);
    let (block, junk) = forbear::fuzzing::inspect(&response, from, &[own.to_owned()]);
    assert!(block.is_none() || junk.is_none(), "junk is never a block");
    if let Some(evidence) = block.map(|block| block.evidence).or(junk.map(|junk| junk.evidence)) {
        assert!(!evidence.is_empty() && evidence.chars().count() < 300);
        assert!(!evidence.contains(char::is_control));
    }
});
