//! Whether one response goes on where another stopped. Parts of two versions of a file must never be joined, so it
//! does only under one strong validator, from the very next byte (RFC 9110, 15.3.7.3).

use super::server_hint::date;
use crate::model::{Headers, Response};

/// A file that was changed in the second in which it was sent may have been changed again within that second.
const DATE_RESOLUTION_MS: u64 = 1000;

/// The bytes that a 206 holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) start: u64,
    /// Just past its last byte.
    pub(crate) end: u64,
    /// The length of the whole, if the server knows it.
    pub(crate) total: Option<u64>,
}

impl Span {
    /// `None` if `Content-Range` is absent or makes no sense.
    pub(crate) fn of(response: &Response) -> Option<Self> {
        let (unit, rest) = response.headers.get("content-range")?.split_once([' ', '='])?;
        let ((first, last), total) =
            rest.split_once('/').and_then(|(span, total)| Some((span.split_once('-')?, total)))?;
        let total = if total == "*" { None } else { Some(number(total)?) };
        let (start, end) = (number(first)?, number(last)?.checked_add(1)?);
        let is_sound = unit.eq_ignore_ascii_case("bytes") && start < end && total.is_none_or(|total| end <= total);
        is_sound.then_some(Self { start, end, total })
    }
}

fn number(text: &str) -> Option<u64> {
    text.trim_ascii().parse().ok()
}

/// Offsets count the bytes as they were sent, and clients hand over decoded ones.
pub(crate) fn is_encoded(headers: &Headers) -> bool {
    let names_one = |text: &str| !matches!(text.to_ascii_lowercase().as_str(), "" | "identity" | "chunked");
    headers.iter().any(|(name, text)| matches!(name, "content-encoding" | "transfer-encoding") && names_one(text))
}

/// The length of the whole body that a 200 or a 206 is of, as its reader will count it.
pub(crate) fn total_length(response: &Response) -> Option<u64> {
    match response.status {
        _ if is_encoded(&response.headers) => None,
        206 => Span::of(response)?.total,
        _ if response.headers.get("transfer-encoding").is_some() => None,
        _ => number(response.headers.get("content-length")?),
    }
}

/// One version of a file, known well enough to ask for the rest of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Version {
    /// The header that names it, and that header's text, which is what `If-Range` must echo.
    header: &'static str,
    pub(crate) validator: String,
    pub(crate) total: Option<u64>,
}

impl Version {
    /// `None` if the body of this response, should it be cut, can only be fetched again from its first byte.
    pub(crate) fn of(response: &Response, now: u64) -> Option<Self> {
        let headers = &response.headers;
        let is_from_start = response.status == 200 || (response.status == 206 && Span::of(response)?.start == 0);
        let refuses = headers.get("accept-ranges").is_some_and(|units| units.eq_ignore_ascii_case("none"));
        if !is_from_start || refuses || is_encoded(headers) {
            return None;
        }
        // A date may stand in only where there is no tag at all (13.1.5).
        let (header, validator) = match headers.get("etag") {
            Some(tag) => {
                ("etag", Some(tag).filter(|tag| !tag.is_empty() && !tag.starts_with("W/") && !tag.starts_with("w/"))?)
            }
            None => {
                let (modified, sent_at) = (headers.get("last-modified")?, headers.get("date")?);
                let age = date::parse(sent_at, now)?.checked_sub(date::parse(modified, now)?)?;
                ("last-modified", Some(modified).filter(|_| age >= DATE_RESOLUTION_MS)?)
            }
        };
        // Anything else could not be sent back byte for byte.
        let is_plain = validator.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        is_plain.then(|| Self { header, validator: validator.to_owned(), total: total_length(response) })
    }

    /// The span of a response that goes on from the first `held` bytes of this version, if it does.
    ///
    /// Some servers heed `Range` and not `If-Range`, so the response must itself show that it is of this version. The
    /// standard has it repeat a tag, and lets it leave a date out; the date was checked by the server alone then.
    pub(crate) fn continued_by(&self, held: u64, response: &Response) -> Option<Span> {
        let span = Span::of(response).filter(|_| response.status == 206 && !is_encoded(&response.headers))?;
        let is_same = match response.headers.get(self.header) {
            Some(validator) => validator == self.validator,
            None => self.header != "etag" && span.total.is_some() && span.total == self.total,
        };
        let fits = match (self.total, span.total) {
            (Some(known), Some(total)) => known == total,
            (Some(known), None) => span.end <= known,
            (None, total) => total.is_some(),
        };
        let stated = response.headers.get("content-length").and_then(number);
        (is_same && fits && span.start == held && stated.is_none_or(|length| length == span.end - span.start))
            .then_some(span)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: u64 = 1_800_000_000_000;
    const MODIFIED: &str = "last-modified: Mon, 01 Jan 2024 10:00:00 GMT";

    fn response(status: u16, lines: &[&str]) -> Response<'static> {
        Response::new(status).headers(lines.iter().filter_map(|line| line.split_once(": ")))
    }

    #[test]
    fn only_a_strong_validator_on_plain_bytes_names_a_version() {
        let (later, same) = ("date: Mon, 01 Jan 2024 10:00:01 GMT", "date: Mon, 01 Jan 2024 10:00:00 GMT");
        for (status, lines, validator) in [
            (200, &["etag: \"a\"", MODIFIED, later][..], Some("\"a\"")),
            (200, &["etag: \"a\"", "transfer-encoding: chunked"], Some("\"a\"")),
            (200, &[MODIFIED, later], Some(&MODIFIED[15..])),
            (206, &["etag: \"a\"", "content-range: bytes 0-9/100"], Some("\"a\"")),
            (200, &[], None),
            (200, &["etag: W/\"a\"", MODIFIED, later], None),
            (200, &[MODIFIED, same], None),
            (200, &[MODIFIED], None),
            (200, &["etag: \"a\"", "content-encoding: gzip"], None),
            (200, &["etag: \"a\"", "transfer-encoding: gzip, chunked"], None),
            (200, &["etag: \"a\"", "accept-ranges: none"], None),
            (206, &["etag: \"a\"", "content-range: bytes 5-9/100"], None),
            (404, &["etag: \"a\""], None),
        ] {
            let version = Version::of(&response(status, lines), NOW);
            assert_eq!(version.as_ref().map(|version| version.validator.as_str()), validator, "{lines:?}");
        }
    }

    #[test]
    fn only_the_next_bytes_of_the_same_version_continue_it() {
        let version = Version::of(&response(200, &["etag: \"a\"", "content-length: 100"]), NOW).unwrap();
        for (status, tag, range, more, end) in [
            (206, "\"a\"", "bytes 40-99/100", "content-length: 60", Some(100)),
            (206, "\"a\"", "bytes 40-59/100", "", Some(60)),
            (206, "\"a\"", "bytes 40-99/*", "", Some(100)),
            (200, "\"a\"", "bytes 40-99/100", "", None),
            (206, "\"b\"", "bytes 40-99/100", "", None),
            (206, "W/\"a\"", "bytes 40-99/100", "", None),
            (206, "\"a\"", "bytes 0-99/100", "", None),
            (206, "\"a\"", "bytes 41-99/100", "", None),
            (206, "\"a\"", "bytes 40-119/120", "", None),
            (206, "\"a\"", "bytes 40-119/*", "", None),
            (206, "\"a\"", "bytes 40-100/100", "", None),
            (206, "\"a\"", "bytes 40-39/100", "", None),
            (206, "\"a\"", "items 40-99/100", "", None),
            (206, "\"a\"", "bytes 40-99/100", "content-length: 100", None),
            (206, "\"a\"", "bytes 40-99/100", "content-encoding: gzip", None),
        ] {
            let next = response(status, &[more]).header("etag", tag).header("content-range", range);
            assert_eq!(version.continued_by(40, &next).map(|span| span.end), end, "{status} {tag} {range} {more}");
        }
        assert_eq!(version.continued_by(40, &response(206, &["content-range: bytes 40-99/100"])), None);
    }

    #[test]
    fn a_date_that_has_moved_is_another_version() {
        let first = response(200, &[MODIFIED, "date: Tue, 02 Jan 2024 10:00:00 GMT", "content-length: 100"]);
        let version = Version::of(&first, NOW).unwrap();
        let goes_on =
            |line| version.continued_by(40, &response(206, &[line, "content-range: bytes 40-99/100"])).is_some();
        assert_eq!([MODIFIED, "", "last-modified: Mon, 01 Jan 2024 11:00:00 GMT"].map(goes_on), [true, true, false]);
    }
}
