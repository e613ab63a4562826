//! A file's bytes as fields and values. Slips that leave no doubt of what the site wants are read as it meant them.

use std::borrow::Cow;

use super::Robots;
use crate::platform;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    Agent,
    Allow,
    Disallow,
    Delay,
    Sitemap,
}

const NAMES: [(&str, Field); 11] = [
    ("user-agent", Field::Agent),
    ("user agent", Field::Agent),
    ("useragent", Field::Agent),
    ("allow", Field::Allow),
    ("disallow", Field::Disallow),
    ("disalow", Field::Disallow),
    ("dissallow", Field::Disallow),
    ("dissalow", Field::Disallow),
    ("crawl-delay", Field::Delay),
    ("sitemap", Field::Sitemap),
    ("site-map", Field::Sitemap),
];

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The whole lines within the size limit, with no byte order mark. Half a rule would match more than the whole.
pub(super) fn content(mut file: &[u8]) -> Cow<'_, [u8]> {
    if file.len() > Robots::MAX_BYTES {
        file = &file[..file[..=Robots::MAX_BYTES].iter().rposition(is_line_end).unwrap_or(0)];
    }
    let decoded = |label, rest| Cow::Owned(platform::decode(label, rest).unwrap_or_default().into_bytes());
    match file {
        [0xff, 0xfe, rest @ ..] => decoded("utf-16le", rest),
        [0xfe, 0xff, rest @ ..] => decoded("utf-16be", rest),
        [0xef, 0xbb, 0xbf, rest @ ..] | [0xef, 0xbb, rest @ ..] | [0xef, rest @ ..] | rest => Cow::Borrowed(rest),
    }
}

pub(super) fn read(content: &[u8]) -> impl Iterator<Item = (Field, &[u8])> {
    content.split(is_line_end).filter_map(|line| {
        let line = line.split(|&byte| byte == b'#').next()?.trim_ascii();
        NAMES.iter().find_map(|&(name, field)| {
            let (_, rest) =
                line.split_at_checked(name.len()).filter(|(it, _)| it.eq_ignore_ascii_case(name.as_bytes()))?;
            match rest.trim_ascii() {
                [b':', value @ ..] => Some((field, value.trim_ascii())),
                // With no colon, more than one word is prose.
                word if word.len() < rest.len() && !word.iter().any(u8::is_ascii_whitespace) => Some((field, word)),
                _ => None,
            }
        })
    })
}

/// Reads a number of seconds, such as `10`, `0.5` or `0,5`, and ignores what follows it.
pub(super) fn milliseconds(value: &[u8]) -> Option<u64> {
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (whole, rest) = value.split_at(digits(value));
    let fraction = if let [b'.' | b',', rest @ ..] = rest { &rest[..digits(rest)] } else { &[] };
    let thousandths = whole.iter().chain(fraction.iter().chain(b"000").take(3));
    // Over a month, and small enough for any arithmetic.
    let ms = thousandths.fold(0u32, |sum, digit| sum.saturating_mul(10).saturating_add(u32::from(digit - b'0')));
    (whole.len() + fraction.len() > 0).then_some(ms.into())
}
