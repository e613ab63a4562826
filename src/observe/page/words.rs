//! Brings text to one spelling, so that entities, case, accents, spacing and punctuation cannot hide a phrase.

use std::borrow::Cow;

/// The plain letter for each of U+00C0 to U+017F.
const UNACCENTED: &[u8; 192] = b"aaaaaaaceeeeiiiidnooooo ouuuuytsaaaaaaaceeeeiiiidnooooo ouuuuyty\
    aaaaaaccccccccddddeeeeeeeeeegggggggghhhhiiiiiiiiiiiijjkkkllllllllllnnnnnnnnnoooooooorrrrrrssssssss\
    ttttttuuuuuuuuuuuuwwyyyzzzzzzs";
const ACCENT_NAMES: &str = "acute grave uml circ tilde cedil ring slash caron ogon dot strok breve nodot";
const ENTITIES: &str = "&amp <lt >gt \"quot 'apos ’rsquo ‘lsquo “ldquo ”rdquo „bdquo «laquo »raquo …hellip –ndash —mdash \
    ·middot •bull ©copy ßszlig \u{AD}shy \u{200C}zwnj \u{200D}zwj .period ,comma :colon !excl ?quest";

/// Replaces character references. A named accented letter becomes the plain one, and an unknown name a space.
pub(crate) fn unescape(text: &str) -> String {
    if memchr::memchr(b'&', text.as_bytes()).is_none() {
        return text.into();
    }
    let mut parts = text.split('&');
    let mut out = String::from(parts.next().unwrap_or_default());
    for part in parts {
        let length = part.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'#').count();
        let (name, rest) = part.split_at(length);
        match rest.strip_prefix(';').or((name == "nbsp" || name.starts_with('#')).then_some(rest)) {
            Some(rest) if !name.is_empty() => {
                out.push(entity(name).filter(|&c| c >= ' ').unwrap_or(' '));
                out.push_str(rest);
            }
            _ => out.extend(["&", part]),
        }
    }
    out
}

fn entity(name: &str) -> Option<char> {
    if let Some(number) = name.strip_prefix('#') {
        let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |digits| (digits, 16));
        return char::from_u32(u32::from_str_radix(digits, radix).ok()?);
    }
    if ACCENT_NAMES.split(' ').any(|accent| name.get(1..) == Some(accent)) {
        return name.chars().next();
    }
    ENTITIES.split(' ').map(str::chars).find_map(|mut entry| entry.next().filter(|_| entry.as_str() == name))
}

/// Appends the words of `text` in lower case, each followed by a space. The end of a sentence, or of a part of a
/// title, is the word `.`. In scripts that are written without spaces, each character is a word.
pub(crate) fn fold(text: &str, out: &mut String) {
    let mut chars = text.chars().peekable();
    let mut after_space = true;
    while let Some(c) = chars.next() {
        match c {
            'a'..='z' | 'A'..='Z' | '0'..='9' => out.push(c.to_ascii_lowercase()),
            ' ' => end_word(out),
            '.' | '!' | '?' | ':' if chars.peek().is_none_or(|next| next.is_whitespace()) => end_sentence(out),
            '-' if after_space => end_sentence(out),
            '/' if after_space && chars.peek() == Some(&' ') => end_sentence(out),
            '|' | '·' | '›' | '•' | '–' | '—' | '…' | '。' | '！' | '？' | '：' | '｜' => end_sentence(out),
            '\''
            | '’'
            // `&#146;`, which browsers read as the apostrophe of windows-1252.
            | '\u{92}'
            | '`'
            | '´'
            | '\u{AD}'
            | '\u{300}'..='\u{36F}'
            | '\u{200B}'..='\u{200F}'
            | '\u{2060}'
            | '\u{FEFF}' => {}
            '\0'..='\u{BF}' | '×' | '÷' | '\u{2000}'..='\u{303F}' => end_word(out),
            'ß' => out.push_str("ss"),
            'ё' | 'Ё' => out.push('е'),
            '\u{C0}'..='\u{17F}' => out.push(UNACCENTED[c as usize - 0xC0].into()),
            'Ａ'..='Ｚ' | 'ａ'..='ｚ' | '０'..='９' => {
                out.push(((c as u32 - 0xFEE0) as u8).to_ascii_lowercase().into())
            }
            '\u{E00}'..='\u{E7F}' | '\u{3040}'..='\u{D7FF}' => {
                end_word(out);
                out.extend([c, ' ']);
            }
            '\u{FE00}'.. => end_word(out),
            _ => out.push(lower(c)),
        }
        after_space = c == ' ';
    }
    end_word(out);
}

fn end_word(out: &mut String) {
    if out.as_bytes().last().is_some_and(|&last| last != b' ') {
        out.push(' ');
    }
}

fn end_sentence(out: &mut String) {
    end_word(out);
    out.push_str(". ");
}

/// Leaves out what a line only quotes: an article about block pages cites their words, a block page says them.
pub(crate) fn without_quotations(line: &str) -> Cow<'_, str> {
    // Each mark that opens one is or ends with one of these bytes.
    if !line.bytes().any(|byte| matches!(byte, b'"' | b'\'' | 0x8C | 0x8E | 0x98 | 0x9C | 0x9E | 0xAB)) {
        return line.into();
    }
    let (mut out, mut rest) = (String::new(), line);
    let mut unclosed = Vec::new();
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        let closers: &[char] = match c {
            '"' | '“' | '„' => &['"', '”', '“'],
            '\'' | '‘' if out.is_empty() || out.ends_with(' ') => &['\'', '’'],
            '«' => &['»'],
            '「' | '『' => &['」', '』'],
            _ => &[],
        };
        if closers.is_empty() || unclosed.contains(&c) {
            out.push(c);
            continue;
        }
        let is_apostrophe = |after: &str| closers[0] == '\'' && after.starts_with(|c: char| c.is_ascii_alphabetic());
        let mut ends = rest.match_indices(closers).map(|(at, closer)| &rest[at + closer.len()..]);
        match ends.find(|after| !is_apostrophe(after)) {
            // A line that is all in quotation marks, such as a JSON string, says it.
            Some("") if out.is_empty() => {}
            Some(after) => {
                out.push_str(" _ ");
                rest = after;
            }
            None => unclosed.push(c),
        }
    }
    out.into()
}

/// Puts the word "ip" before each IPv4 address, which a page may show without saying what it is.
pub(crate) fn name_addresses(line: &str) -> Cow<'_, str> {
    if line.bytes().filter(|&byte| byte == b'.').count() < 3 {
        return line.into();
    }
    let mut out = String::with_capacity(line.len());
    for word in line.split(' ') {
        let address = word.trim_end_matches(['.', ',']).as_bytes();
        let dots = address.iter().filter(|&&byte| byte == b'.').count();
        let is_address = dots == 3 && address.iter().all(|&byte| byte == b'.' || byte.is_ascii_digit());
        out.extend([if is_address { "ip " } else { "" }, word, " "]);
    }
    out.into()
}

/// Text from a server, made short and safe to print.
pub(crate) fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 120;
    let is_layout =
        |c: char| c.is_control() || matches!(c, '\u{A0}' | '\u{2028}'..='\u{202F}' | '\u{2066}'..='\u{2069}');
    let mut chars = text.trim().chars().map(|c| if is_layout(c) { ' ' } else { c });
    let mut out: String = chars.by_ref().take(MAX_CHARS).collect();
    out.extend(chars.next().map(|_| '…'));
    out
}

pub(crate) fn lower_case(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.chars().map(lower).collect() }
}

/// Lower case for Latin, Greek and Cyrillic letters. The standard library's table would add 5 KB to the wasm.
fn lower(c: char) -> char {
    let code = match (c, c as u32) {
        ('İ' | 'ı', _) => return 'i',
        ('ς', _) => return 'σ',
        ('A'..='Z' | 'À'..='Ö' | 'Ø'..='Þ' | 'Α'..='Ϋ' | 'А'..='Я', code) => code + 0x20,
        ('Ѐ'..='Џ', code) => code + 0x50,
        ('Ā'..='ķ' | 'Ŋ'..='ŷ' | 'Ơ'..='ơ' | 'Ș'..='ț' | 'Ґ'..='ҿ' | 'Ạ'..='ỹ', code) => code | 1,
        ('Ĺ'..='ň' | 'Ź'..='ž' | 'Ư', code) => code + code % 2,
        _ => return c,
    };
    char::from_u32(code).unwrap_or(c)
}
