//! Which host a URL belongs to, so that two spellings of one server cannot each spend its patience.

use std::ops::Range;

use crate::platform;

/// How many bytes at the start are `a` to `z`, digits, dots and hyphens. Every URL comes here, so it takes eight at once.
fn name_length(text: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    // The top bit of each ASCII byte that is at least `low`. Another byte may spoil only the answers after its own.
    let from = |word: u64, low: u8| word.wrapping_add(ONES * u64::from(0x80 - low));
    let run = |word: u64| {
        let within = |low: u8, high: u8| from(word, low) & !from(word, high + 1);
        let named = (within(b'a', b'z') | within(b'0', b'9') | within(b'-', b'.')) & !word;
        (!named & ONES << 7).trailing_zeros() as usize / 8
    };
    let (words, rest) = text.as_chunks::<8>();
    let mut length = 0;
    for word in words {
        match run(u64::from_le_bytes(*word)) {
            8 => length += 8,
            part => return length + part,
        }
    }
    length + run(rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)))
}

/// Where the host's name stands in `url`, if it is already in its one right spelling. Most URLs end here.
pub(crate) fn plain_host(url: &str) -> Option<Range<usize>> {
    let (start, rest) = match url.as_bytes() {
        [b'h', b't', b't', b'p', b's', b':', b'/', b'/', rest @ ..] => (8, rest),
        [b'h', b't', b't', b'p', b':', b'/', b'/', rest @ ..] => (7, rest),
        _ => return None,
    };
    let name_end = name_length(rest);
    let last_label = rest[..name_end].iter().rposition(|&byte| byte == b'.').map_or(0, |dot| dot + 1);
    let mut end = name_end;
    if rest.get(end) == Some(&b':') {
        end += 1 + rest[end + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let port = &url[start + name_end + 1..start + end];
        if port.starts_with('0') || matches!(port.parse::<u16>(), Err(_) | Ok(80 | 443)) {
            return None;
        }
    }
    // A last label that begins with a digit may be an IPv4 address, which has many spellings.
    let is_plain = rest.get(last_label)?.is_ascii_lowercase() || is_dotted_quad(&url[start..start + name_end]);
    (is_plain && matches!(rest.get(end), None | Some(b'/' | b'?' | b'#'))).then_some(start..start + end)
}

fn is_dotted_quad(name: &str) -> bool {
    name.parse::<std::net::Ipv4Addr>().is_ok()
}

/// The host of an `http` or `https` URL: lower case, punycode, no final dot, and no port if it is 80 or 443.
pub(crate) fn host(url: &str) -> Option<String> {
    let url = resolve(url, None)?;
    let authority = url.split('/').nth(2)?;
    let host = authority.rsplit('@').next()?;
    let (name, port) = split_port(host);
    let name = name.strip_suffix('.').unwrap_or(name);
    (!name.is_empty()).then(|| match port {
        None | Some("80" | "443") => name.to_owned(),
        Some(port) => [name, ":", port].concat(),
    })
}

/// The host that a URL, or a bare host such as `example.com:8080`, names.
pub(crate) fn named_host(text: &str) -> Option<String> {
    if text.contains("://") { host(text) } else { host(&["http://", text].concat()) }
}

/// The scheme, name and port of a URL.
pub(crate) fn origin(url: &str) -> Option<String> {
    let mut url = without_credentials(resolve(url, None)?);
    url.truncate(url.match_indices('/').nth(2)?.0);
    Some(url)
}

pub(crate) fn split_port(host: &str) -> (&str, Option<&str>) {
    match host.rsplit_once(':') {
        Some((name, port)) if !port.ends_with(']') => (name, Some(port)),
        _ => (host, None),
    }
}

/// `url` in full and in standard form, if that is an `http` or `https` URL.
pub(crate) fn resolve(url: &str, base: Option<&str>) -> Option<String> {
    platform::parse_url(url, base).filter(|url| url.starts_with("https://") || url.starts_with("http://"))
}

/// The first of the `Location` headers that a client has joined with `, `. A URL may hold a comma, and a sloppy one a
/// space, so what follows must be the same again or begin like a URL.
pub(crate) fn first_of(joined: &str) -> &str {
    let mut splits = joined.match_indices(", ").map(|(at, _)| (&joined[..at], &joined[at + 2..]));
    let is_another = |first: &str, rest: &str| {
        rest.strip_prefix(first).is_some_and(|after| after.is_empty() || after.starts_with(", "))
            || ["/", "http://", "https://"].iter().any(|start| rest.starts_with(start))
    };
    splits.find(|(first, rest)| is_another(first, rest)).map_or(joined, |(first, _)| first)
}

/// Takes the user name and password out of a URL that is in standard form.
pub(crate) fn without_credentials(mut url: String) -> String {
    let start = url.find("//").map_or(0, |at| at + 2);
    if let Some(at) = url[start..].split('/').next().and_then(|authority| authority.rfind('@')) {
        url.drain(start..=start + at);
    }
    url
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_server_has_one_name() {
        for url in ["https://Example.COM./a", "https://example.com:443", "HTTP://u:p@example.com:80/?a@b"] {
            assert_eq!(host(url).as_deref(), Some("example.com"), "{url}");
        }
        assert_eq!(host("https://bücher.example/").as_deref(), Some("xn--bcher-kva.example"));
        assert_eq!(host("http://0x7f.1:8080/").as_deref(), Some("127.0.0.1:8080"));
        assert_eq!(host("http://[0::1]/").as_deref(), Some("[::1]"));
        assert_eq!(host("ftp://example.com/"), None);
    }

    #[test]
    fn of_joined_locations_the_first_counts() {
        for (joined, first) in [
            ("/a, /a, /a", "/a"),
            ("a.html, a.html", "a.html"),
            ("https://a.test/, http://b.test/", "https://a.test/"),
            ("/Smith, John, /Smith, John", "/Smith, John"),
            ("/Smith, John", "/Smith, John"),
            ("/at/1.5,/2", "/at/1.5,/2"),
        ] {
            assert_eq!(first_of(joined), first);
        }
    }

    #[test]
    fn a_name_ends_at_the_first_other_byte_wherever_it_stands() {
        for (byte, at) in (0..=255).flat_map(|byte| (0..20).map(move |at| (byte, at))) {
            let mut text = *b"az09.-name-of.a.host";
            text[at] = byte;
            let belongs = matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-');
            assert_eq!(name_length(&text), if belongs { 20 } else { at }, "{byte} at {at}");
        }
    }

    #[test]
    fn the_short_cut_agrees_with_the_full_parser() {
        let names = ["a.test", "a.test.", "A.test", "1.2.3.4", "1.2.3", "01.2.3.4", "a.0x1", "a..b", "", "u@a", "-"];
        let mut taken = 0;
        for name in names {
            for port in ["", ":", ":80", ":443", ":8080", ":080", ":99999", ":8a", ":1@b"] {
                for rest in ["", "/", "?q", "#f", "\\x", "/a:b@c"] {
                    let url = format!("https://{name}{port}{rest}");
                    if let Some(range) = plain_host(&url) {
                        assert_eq!(host(&url).as_deref(), Some(&url[range]), "{url}");
                        taken += 1;
                    }
                }
            }
        }
        assert_eq!(taken, 30);
    }
}
