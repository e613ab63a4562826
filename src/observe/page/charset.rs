//! Tells text from binary, and decodes it by the charset that it declares.

use std::borrow::Cow;

use super::html::find;
use crate::{model::Response, platform};

/// How much of a body is at hand from the start, and is searched for the user's markers. Most pages show in less
/// that they are real.
pub(crate) const SCAN_BYTES: usize = 96 * 1024;
/// How far a page is followed while it has shown next to nothing. Inline fonts, styles and data come first, and
/// saved pages have up to 600 KB of them before a one-line message.
pub(crate) const REACH_BYTES: usize = 2 * 1024 * 1024;
/// What HTML assumes of a page that declares no charset.
const DEFAULT_CHARSET: &str = "windows-1252";
const SNIFF_BYTES: usize = 256;
const META_BYTES: usize = 4096;

/// As much of a text body as has been needed, in a charset that agrees with ASCII.
pub(crate) struct Text<'a> {
    pub(crate) bytes: Cow<'a, [u8]>,
    response: &'a Response<'a>,
    /// How many bytes of the body `bytes` stands for.
    taken: usize,
    /// Nothing of the body lies beyond `bytes`.
    pub(crate) is_whole: bool,
    is_utf8: bool,
    can_grow: bool,
}

impl<'a> Text<'a> {
    /// `None` for a body that is absent, empty or binary.
    pub(crate) fn new(response: &'a Response<'a>) -> Option<Self> {
        let body = response.body.filter(|body| !body.is_empty())?;
        let body = &body[..body.len().min(SCAN_BYTES)];
        let wide = |label| platform::decode(label, body).map(|text| text.trim_start_matches('\u{FEFF}').into());
        let wide: Option<String> = match body {
            _ if response.decoded => None,
            [0xFF, 0xFE, ..] | [b'<' | b'{', 0, _, 0, ..] => wide("utf-16le"),
            [0xFE, 0xFF, ..] | [0, b'<' | b'{', 0, ..] => wide("utf-16be"),
            _ => None,
        };
        let unmarked = body.strip_prefix("\u{FEFF}".as_bytes());
        let (is_utf8, can_grow) = (response.decoded || wide.is_some() || unmarked.is_some(), wide.is_none());
        let bytes = wide.map_or(Cow::Borrowed(unmarked.unwrap_or(body)), |text| text.into_bytes().into());
        // The bytes decide, not the type: a block page may be served under the type of the image it replaces.
        let has_controls = bytes.iter().take(SNIFF_BYTES).any(|&byte| byte < 9 || (14..27).contains(&byte));
        let is_binary = bytes.starts_with(b"%PDF-") || has_controls && !bytes.trim_ascii_start().starts_with(b"<");
        let is_whole = response.length <= body.len();
        (!is_binary).then_some(Self { bytes, response, taken: body.len(), is_whole, is_utf8, can_grow })
    }

    /// Takes in half as much again, which keeps the cost of reading a cut token anew linear. Returns whether there
    /// was more within reach.
    pub(super) fn grow(&mut self) -> bool {
        let count = (self.taken / 2).min(REACH_BYTES - self.taken);
        if self.is_whole || !self.can_grow || count == 0 {
            return false;
        }
        let part = self.response.part(self.taken, count);
        if let Cow::Borrowed(start) = self.bytes {
            // Room for all of it, so that no part is moved twice.
            self.bytes = Vec::with_capacity(self.response.length.min(REACH_BYTES)).into();
            self.bytes.to_mut().extend_from_slice(start);
        }
        self.bytes.to_mut().extend_from_slice(&part);
        self.taken += part.len();
        self.is_whole = part.len() < count;
        true
    }

    /// The first [`SCAN_BYTES`].
    pub(crate) fn start(&self) -> &[u8] {
        &self.bytes[..self.bytes.len().min(SCAN_BYTES)]
    }

    /// A part that was taken from this text. One that is valid UTF-8, as ASCII is, needs no decoding.
    pub(crate) fn decode<'p>(&self, part: &'p [u8]) -> Cow<'p, str> {
        if self.is_utf8 || str::from_utf8(part).is_ok() {
            return String::from_utf8_lossy(part);
        }
        let header = self.response.headers.get("content-type").unwrap_or_default();
        let declared = label(header.as_bytes()).or_else(|| label(&self.bytes[..self.bytes.len().min(META_BYTES)]));
        let decoded = platform::decode(declared.unwrap_or(DEFAULT_CHARSET), part);
        decoded.map_or_else(|| String::from_utf8_lossy(part), Cow::Owned)
    }
}

fn label(bytes: &[u8]) -> Option<&str> {
    let start = ["charset=", "encoding="].iter().find_map(|key| Some(find(bytes, key)? + key.len()))?;
    let mut words = bytes[start..].split(|byte| !byte.is_ascii_alphanumeric() && !b"-_".contains(byte));
    str::from_utf8(words.find(|word| !word.is_empty())?).ok()
}
