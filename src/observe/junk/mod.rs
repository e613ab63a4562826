//! Junk: a page that comes as a success, and is not the one that was wanted.
//!
//! Structure comes first. A page with next to nothing to read is a [script shell](shell). Any other must
//! [say](notice) what is wrong, and the more else it has to read, the more plainly and prominently it must say so.

mod notice;
mod rules;
mod shell;
#[cfg(test)]
mod tests;

pub(super) use self::notice::suspects;
use super::page::{Page, lines::Line};
use crate::model::{Junk, Response};

/// Plain text that is longer than a server's message of a line or two is a file.
const MESSAGE_BYTES: usize = 300;

/// Whether the body is a page or a bare message, and not data or a file.
pub(super) fn may_be_in(response: &Response, text: &[u8]) -> bool {
    let has = |bytes: &[u8], word: &[u8]| bytes.windows(word.len()).any(|each| each.eq_ignore_ascii_case(word));
    let start = text[..text.len().min(1024)].trim_ascii_start();
    let is_attached = response.headers.get("content-disposition").is_some_and(|how| has(how.as_bytes(), b"attachment"));
    let is_page = match response.headers.get("content-type").map(str::as_bytes) {
        Some(media) if has(media, b"html") => true,
        Some(media) if !has(media, b"text/plain") => false,
        _ if start.starts_with(b"<?xml") => has(start, b"html"),
        _ => text.len() <= MESSAGE_BYTES || start.starts_with(b"<") || has(start, b"<html") || has(start, b"<br"),
    };
    is_page && !is_attached && response.status != 206
}

/// For a page that is no block.
pub(super) fn judge(page: &Page, lines: &[Line], status: u16) -> Option<Junk> {
    let shell = shell::judge(page, lines);
    // An application carries its messages of failure with it, so in a shell only what names the page counts.
    notice::judge(page, lines, status, shell.is_some()).or(shell)
}
