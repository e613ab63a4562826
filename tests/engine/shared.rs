//! The corpora beside the checkout, for the crate's unit tests and these.

use std::io::Write;

/// The text of a file in ../shared. If it is absent the test is to be skipped, and this says so; with
/// `FORBEAR_TEST_ALL`, as in CI, the test fails instead.
pub(crate) fn read(file: &str) -> Option<String> {
    let path = format!("../shared/{file}");
    let text = std::fs::read_to_string(&path).ok();
    if text.is_none() {
        assert!(std::env::var_os("FORBEAR_TEST_ALL").is_none(), "{path} is missing");
        // The harness hides what a passing test prints with `eprintln!`, but not what it writes to the stream itself.
        let thread = std::thread::current();
        _ = writeln!(std::io::stderr(), "\nSKIPPED {}: {path} is missing", thread.name().unwrap_or("a test"));
    }
    text
}
