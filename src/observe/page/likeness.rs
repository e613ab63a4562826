//! A hash of what a small page says, blind to what changes each time it is served.

use super::Page;
use super::json::{self, Leaf, METADATA_KEYS, listed};

/// A page with more text than this has content.
const MAX_LETTERS: usize = 1300;
#[rustfmt::skip]
const CALENDAR: &[&str] = &[
    "mon", "tue", "wed", "thu", "fri", "sat", "sun",
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday",
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec", "am", "pm",
];

/// FNV-1a.
struct Hash(u32);

impl Hash {
    const EMPTY: Self = Self(0x811C_9DC5);

    fn add(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    }

    /// Adds all that is not ASCII, and the ASCII words that are not volatile.
    fn add_text(&mut self, text: &[u8], is_volatile: fn(&[u8]) -> bool) {
        let class = |byte: &u8| (byte.is_ascii(), byte.is_ascii_graphic());
        for run in text.chunk_by(|a, b| class(a) == class(b)) {
            if !run[0].is_ascii() || run[0].is_ascii_graphic() && !is_volatile(run) {
                self.add(run);
            }
        }
    }
}

pub(crate) fn of_page(page: &Page) -> Option<u32> {
    if page.letters > MAX_LETTERS {
        return None;
    }
    let mut hash = Hash::EMPTY;
    for text in [&page.prose, &page.aside] {
        hash.add_text(text, |word| is_token(word) || has_number(word) || is_date(word));
    }
    Some(hash.0)
}

/// In JSON, numbers and ids are the data, except under a key that describes the request.
pub(crate) fn of_json(body: &[u8]) -> Option<u32> {
    let mut hash = Hash::EMPTY;
    let short = json::walk(body, &mut |Leaf { path, key, value }| {
        hash.add(key);
        let name = path.last().map_or("", String::as_str);
        if value.contains(&b' ') && matches!(name, "message" | "error" | "detail") {
            hash.add_text(value, |word| is_token(word) || has_number(word));
        } else if !listed(METADATA_KEYS, name) {
            hash.add(value);
        }
        hash.add(b",");
    });
    short.then_some(hash.0)
}

/// An address, or a run of letters that no language has.
fn is_token(word: &[u8]) -> bool {
    let flips = word.windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()).count();
    word.contains(&b'/') || word.len() > 24 || flips > 1 || word.len() > 5 && word.iter().all(u8::is_ascii_hexdigit)
}

/// A character reference is a letter, though it is spelt with digits.
fn has_number(word: &[u8]) -> bool {
    let mut in_reference = false;
    word.iter().any(|&byte| {
        in_reference = byte == b'#' && word.contains(&b'&') || in_reference && byte != b';';
        byte.is_ascii_digit() && !in_reference
    })
}

fn is_date(word: &[u8]) -> bool {
    let word = word.strip_suffix(b",").unwrap_or(word);
    word.first().is_some_and(u8::is_ascii_uppercase)
        && CALENDAR.iter().any(|name| word.eq_ignore_ascii_case(name.as_bytes()))
}
