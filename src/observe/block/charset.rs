//! Tells text from binary, and decodes it. In wasm the platform holds the tables of the multi-byte charsets.

use std::borrow::Cow;

use super::html::find;
use crate::{model::Response, platform};

/// Tried in turn on text that is not UTF-8 and names no other charset.
const GUESSES: [&str; 10] =
    [WESTERN, "windows-1251", "windows-1250", "windows-1254", "gbk", "shift_jis", "euc-kr", "big5", "euc-jp", "koi8-r"];
const WESTERN: &str = "windows-1252";
/// The upper halves of the single-byte charsets that Bun cannot decode.
#[rustfmt::skip]
const UPPER_HALVES: [(&str, &str); 4] = [
    ("windows-1250", "€ ‚ „…†‡ ‰Š‹ŚŤŽŹ ‘’“”•–— ™š›śťžź ˇ˘Ł¤Ą¦§¨©Ş«¬\u{AD}®Ż°±˛ł´µ¶·¸ąş»Ľ˝ľż\
        ŔÁÂĂÄĹĆÇČÉĘËĚÍÎĎĐŃŇÓÔŐÖ×ŘŮÚŰÜÝŢßŕáâăäĺćçčéęëěíîďđńňóôőö÷řůúűüýţ˙"),
    ("windows-1251", "ЂЃ‚ѓ„…†‡€‰Љ‹ЊЌЋЏђ‘’“”•–— ™љ›њќћџ ЎўЈ¤Ґ¦§Ё©Є«¬\u{AD}®Ї°±Ііґµ¶·ё№є»јЅѕї\
        АБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯабвгдежзийклмнопрстуфхцчшщъыьэюя"),
    ("windows-1254", "€ ‚ƒ„…†‡ˆ‰Š‹Œ    ‘’“”•–—˜™š›œ  Ÿ ¡¢£¤¥¦§¨©ª«¬\u{AD}®¯°±²³´µ¶·¸¹º»¼½¾¿\
        ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏĞÑÒÓÔÕÖ×ØÙÚÛÜİŞßàáâãäåæçèéêëìíîïğñòóôõö÷øùúûüışÿ"),
    ("koi8-r", "─│┌┐└┘├┤┬┴┼▀▄█▌▐░▒▓⌠■∙√≈≤≥ ⌡°²·÷═║╒ё╓╔╕╖╗╘╙╚╛╜╝╞╟╠╡Ё╢╣╤╥╦╧╨╩╪╫╬©\
        юабцдефгхийклмнопярстужвьызшэщчъЮАБЦДЕФГХИЙКЛМНОПЯРСТУЖВЬЫЗШЭЩЧЪ"),
];
const SNIFF_BYTES: usize = 256;
const META_BYTES: usize = 4096;

/// A body that is text, in a charset that agrees with ASCII.
pub(super) struct Text<'a> {
    pub(super) bytes: Cow<'a, [u8]>,
    content_type: &'a str,
    is_utf8: bool,
}

impl<'a> Text<'a> {
    /// `None` for a binary body.
    pub(super) fn new(response: &'a Response, body: &'a [u8]) -> Option<Self> {
        let content_type = response.headers.get("content-type").unwrap_or_default();
        let (bytes, is_utf8) = match body {
            [0xEF, 0xBB, 0xBF, rest @ ..] => (rest.into(), true),
            _ if response.decoded => (body.into(), true),
            [0xFF, 0xFE, rest @ ..] => (from_utf16(rest, u16::from_le_bytes).into(), true),
            [0xFE, 0xFF, rest @ ..] => (from_utf16(rest, u16::from_be_bytes).into(), true),
            [b'<' | b'{', 0, _, 0, ..] => (from_utf16(body, u16::from_le_bytes).into(), true),
            [0, b'<' | b'{', 0, ..] => (from_utf16(body, u16::from_be_bytes).into(), true),
            _ => (Cow::Borrowed(body), false),
        };
        // The bytes decide, not the type: a block page may be served under the type of the image it replaces.
        let has_controls = bytes.iter().take(SNIFF_BYTES).any(|&byte| byte < 9 || (14..27).contains(&byte));
        let is_binary = bytes.starts_with(b"%PDF-") || has_controls && !bytes.trim_ascii_start().starts_with(b"<");
        (!is_binary).then_some(Self { bytes, content_type, is_utf8 })
    }

    /// The first answer that `judge` gives to a plausible decoding of `part`, which was taken from this text.
    pub(super) fn decode<T>(&self, part: &[u8], mut judge: impl FnMut(&str) -> Option<T>) -> Option<T> {
        if self.is_utf8 || is_mostly_utf8(part) {
            return judge(&String::from_utf8_lossy(part));
        }
        let declared =
            label(self.content_type.as_bytes()).or_else(|| label(&self.bytes[..self.bytes.len().min(META_BYTES)]));
        match declared.filter(|label| !label.starts_with("utf")).and_then(|label| decode(&label, part)) {
            Some(text) => judge(&text),
            None => GUESSES.iter().find_map(|label| judge(&decode(label, part)?)),
        }
    }
}

/// A few stray bytes, or a character cut in half, do not make it another charset.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut good, mut bad) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        if chunk.invalid().is_empty() && bad == 0 {
            return true;
        }
        good += chunk.valid().bytes().filter(|byte| !byte.is_ascii()).count();
        bad += chunk.invalid().len();
    }
    good >= bad * 8
}

fn label(bytes: &[u8]) -> Option<String> {
    let start = ["charset=", "encoding="].iter().find_map(|key| Some(find(bytes, key)? + key.len()))?;
    let name = bytes[start..].iter().skip_while(|byte| b"\"' ".contains(byte));
    let name = name.take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte));
    Some(name.map(|byte| char::from(byte.to_ascii_lowercase())).collect())
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Vec<u8> {
    let units = bytes.as_chunks().0.iter().copied().map(unit);
    char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect::<String>().into_bytes()
}

/// Reads a C1 control as the windows-1252 character of that number, as browsers do.
pub(super) fn repair_c1(c: char) -> char {
    let index = (c as usize).checked_sub(0x80).filter(|&index| index < 32);
    index.and_then(|index| "€ ‚ƒ„…†‡ˆ‰Š‹Œ Ž  ‘’“”•–—˜™š›œ žŸ".chars().nth(index)).unwrap_or(c)
}

fn decode(label: &str, bytes: &[u8]) -> Option<String> {
    if let Some((_, upper)) = UPPER_HALVES.iter().find(|(name, _)| *name == label) {
        let table: Vec<char> = ('\0'..='\x7F').chain(upper.chars()).collect();
        return bytes.iter().map(|&byte| table.get(usize::from(byte)).copied()).collect();
    }
    // Some versions of Node decode windows-1252 as Latin-1.
    let text = if label == WESTERN {
        bytes.iter().copied().map(char::from).collect()
    } else {
        platform::decode(label, bytes)?
    };
    Some(text.chars().map(repair_c1).collect())
}

#[test]
fn the_upper_halves_agree_with_the_encoding_standard() {
    let bytes: Vec<u8> = (0x80..=0xFF).collect();
    let letters = |text: Option<String>| text.unwrap().replace(|c: char| !c.is_alphabetic(), " ");
    for (label, _) in UPPER_HALVES {
        assert_eq!(letters(decode(label, &bytes)), letters(platform::decode(label, &bytes)), "{label}");
    }
}
