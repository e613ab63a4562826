//! Which host a URL belongs to, so that two spellings of one server cannot each spend its patience.

use std::ops::Range;

/// The bytes of a plain name. A table takes no branches, which matters for a loop that every URL goes through.
static IS_IN_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = matches!(byte as u8, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-');
        byte += 1;
    }
    table
};

/// Where the host's name stands in `url`, if it is already in its one right spelling. Most URLs end here.
pub(crate) fn plain_host(url: &str) -> Option<Range<usize>> {
    let (start, rest) = match url.as_bytes() {
        [b'h', b't', b't', b'p', b's', b':', b'/', b'/', rest @ ..] => (8, rest),
        [b'h', b't', b't', b'p', b':', b'/', b'/', rest @ ..] => (7, rest),
        _ => return None,
    };
    let mut name_end = 0;
    while rest.get(name_end).is_some_and(|&byte| IS_IN_NAME[usize::from(byte)]) {
        name_end += 1;
    }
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

pub(crate) fn split_port(host: &str) -> (&str, Option<&str>) {
    match host.rsplit_once(':') {
        Some((name, port)) if !port.ends_with(']') => (name, Some(port)),
        _ => (host, None),
    }
}

/// `url` in full and in standard form, if that is an `http` or `https` URL.
pub(crate) fn resolve(url: &str, base: Option<&str>) -> Option<String> {
    parse(url, base).filter(|url| url.starts_with("https://") || url.starts_with("http://"))
}

/// Takes the user name and password out of a URL that is in standard form.
pub(crate) fn without_credentials(mut url: String) -> String {
    let start = url.find("//").map_or(0, |at| at + 2);
    if let Some(at) = url[start..].split('/').next().and_then(|authority| authority.rfind('@')) {
        url.drain(start..=start + at);
    }
    url
}

#[cfg(not(all(target_arch = "wasm32", target_os = "unknown")))]
fn parse(url: &str, base: Option<&str>) -> Option<String> {
    let base = base.map(url::Url::parse).transpose().ok()?;
    url::Url::options().base_url(base.as_ref()).parse(url).ok().map(String::from)
}

#[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
use crate::wasm::parse_url as parse;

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
