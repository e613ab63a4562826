//! JSON replies. Only an error envelope can be a refusal: data may hold any words at all.

use super::reader::{Page, count_letters, push_text};

/// A longer reply is data.
pub(crate) const MAX_BYTES: usize = 4096;
/// Of a long reply the end is read too, for the few fields that may follow the data.
pub(crate) const TAIL_BYTES: usize = 512;
const MAX_DEPTH: usize = 16;

// JSON keys, in lower case and without separators. Docs of public APIs, RFC 9457 and GraphQL.

/// They hold a failure.
pub(crate) const ERROR_KEYS: &str =
    "error errors err errmsg errormsg errormessage errorcode errortype errordescription fault";
/// They hold what a reply says about itself.
pub(crate) const ENVELOPE_KEYS: &str = "message messages msg detail details reason code status statuscode statusmessage \
    statustext type title description text info note meta extensions faultstring name result response";
/// They hold, or identify, what was asked for.
pub(crate) const PAYLOAD_KEYS: &str = "data items results records id uuid author user level";
/// They describe the request, and differ each time.
pub(crate) const METADATA_KEYS: &str = "requestid reqid traceid correlationid rayid ray incidentid eventid reference ref \
    nonce token timestamp ts time servertime now url uri path instance ip clientip documentationurl retryafter";

pub(crate) fn is_json(text: &[u8]) -> bool {
    let Some((&open, rest)) = text.trim_ascii_start().split_first() else { return false };
    matches!(
        (open, rest.trim_ascii_start().first()),
        (b'{', Some(b'"' | b'}')) | (b'[', Some(b'"' | b'{' | b'[' | b']' | b'0'..=b'9'))
    )
}

/// A value that is neither an object nor an array.
pub(crate) struct Leaf<'a> {
    /// The keys that lead to it, outermost first, in lower case and without separators.
    pub(crate) path: &'a [String],
    /// The nearest key, as written.
    pub(super) key: &'a [u8],
    /// Without its quotation marks, but still escaped.
    pub(crate) value: &'a [u8],
}

impl Leaf<'_> {
    pub(crate) fn is_empty(&self) -> bool {
        matches!(self.value, b"" | b"null" | b"false" | b"0")
    }

    /// Whether it says that the request has failed.
    pub(crate) fn reports_failure(&self) -> bool {
        match self.path.first().map_or("", String::as_str) {
            "success" | "ok" => self.value == b"false",
            "status" | "statuscode" | "code" => matches!(self.value, b"error" | b"fail" | b"failed" | b"403" | b"429"),
            outer => !self.is_empty() && listed(ERROR_KEYS, outer),
        }
    }
}

/// Visits the leaves of a short reply, and says whether it was short.
pub(super) fn walk(json: &[u8], visit: &mut dyn FnMut(Leaf)) -> bool {
    json.len() <= MAX_BYTES && walk_all(json, visit)
}

/// Visits the leaves, and says whether it came to the end without going too deep. It does not check the syntax.
pub(crate) fn walk_all(mut json: &[u8], visit: &mut dyn FnMut(Leaf)) -> bool {
    // One entry for each open object.
    let (mut path, mut key): (Vec<String>, &[u8]) = (Vec::new(), b"");
    while let Some((&first, rest)) = json.split_first() {
        let (value, rest) = match first {
            b'"' => split_string(rest),
            b'-' | b'0'..=b'9' | b'a'..=b'z' => {
                json.split_at(json.iter().take_while(|byte| !b",]} \r\n".contains(byte)).count())
            }
            _ => {
                match first {
                    b'{' if path.len() == MAX_DEPTH => return false,
                    b'{' => path.push(String::new()),
                    b'}' => _ = path.pop(),
                    _ => {}
                }
                json = rest;
                continue;
            }
        };
        json = rest.trim_ascii_start();
        match path.last_mut().filter(|_| json.starts_with(b":")) {
            Some(name) => {
                key = value;
                name.clear();
                name.extend(
                    key.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(|&byte| char::from(byte | 0x20)),
                );
            }
            None => visit(Leaf { path: &path, key, value }),
        }
    }
    true
}

fn split_string(json: &[u8]) -> (&[u8], &[u8]) {
    let mut at = 0;
    while let Some(&byte) = json.get(at) {
        if byte == b'"' {
            return (&json[..at], &json[at + 1..]);
        }
        at += 1 + usize::from(byte == b'\\');
    }
    (json, b"")
}

pub(crate) fn listed(list: &str, key: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|each| each == key.as_bytes())
}

/// What an error envelope says, as a page of one line for each message. `None` for data.
pub(crate) fn complaint(json: &[u8], status: u16) -> Option<Page> {
    let mut page = Page { titled: true, is_json: true, is_whole: true, ..Page::default() };
    let (mut failed, mut has_payload, mut strangers) = (status >= 400, false, 0);
    let short = walk(json, &mut |leaf| {
        let Leaf { path, key, value } = leaf;
        let (Some(outer), Some(inner)) = (path.first(), path.last()) else { return };
        let empty = leaf.is_empty();
        if path.len() == 1 {
            // Vendors' replies are known by their own keys, and by where they send the visitor.
            page.markup.extend([&b"\""[..], key, b"\":\"", if inner == "url" { value } else { b"" }, b"\n"].concat());
        }
        failed |= leaf.reports_failure();
        if status >= 400 && value.contains(&b' ')
            || path.iter().all(|key| listed(ENVELOPE_KEYS, key) || listed(ERROR_KEYS, key))
        {
            push_message(&mut page, value);
        } else if value == b"true" && path.len() == 1 {
            push_message(&mut page, key);
        } else if !empty && !listed(METADATA_KEYS, inner) && !listed(ERROR_KEYS, outer) {
            has_payload |= listed(PAYLOAD_KEYS, outer);
            strangers += 1;
        }
        // Records have these keys too, and they are messages only in a failure.
        strangers += 2 * usize::from(listed("title description text name type result", outer));
        strangers += usize::from(outer == "status" && !value.first().is_some_and(u8::is_ascii_digit));
    });
    let is_list = json.trim_ascii_start().starts_with(b"[");
    if status < 400 && (has_payload || is_list || !failed && strangers > 1) {
        page.prose.clear();
    }
    // An envelope that reports a failure has no content, however wordy it is.
    page.letters = if failed { 0 } else { count_letters(&page.prose, MAX_BYTES) };
    page.failure = failed;
    short.then_some(page)
}

/// Adds a line, with `RateLimited` as two words and escapes as character references.
fn push_message(page: &mut Page, value: &[u8]) {
    let mut rest = value;
    while let Some((&byte, after)) = rest.split_first() {
        rest = match (byte, after) {
            (b'\\', [b'u', a, b, c, d, after @ ..]) => {
                push_text(&mut page.prose, &[b'&', b'#', b'x', *a, *b, *c, *d, b';']);
                after
            }
            (b'\\', [escaped, after @ ..]) => {
                push_text(&mut page.prose, &[if escaped.is_ascii_alphabetic() { b' ' } else { *escaped }]);
                after
            }
            (b'a'..=b'z', [b'A'..=b'Z', b'a'..=b'z', ..]) => {
                page.prose.extend([byte, b' ']);
                after
            }
            _ => {
                push_text(&mut page.prose, &[byte]);
                after
            }
        };
    }
    page.prose.push(b'\n');
}
