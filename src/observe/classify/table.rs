//! What a row of a client's table can mean, and how a row is matched.

use super::{Failure, Fault, Phase};

pub(super) const NO_SUCH_NAME: Failure = Failure::new(Fault::NameNotFound, Some(Phase::Dns));
pub(super) const DNS: Failure = Failure::new(Fault::DnsFailed, Some(Phase::Dns));
pub(super) const CONNECT: Failure = Failure::new(Fault::ConnectFailed, Some(Phase::Connect));
/// No route, which an open connection can also meet.
pub(super) const UNREACHABLE: Failure = Failure::new(Fault::ConnectFailed, None);
pub(super) const HANDSHAKE: Failure = Failure::new(Fault::TlsFailed, Some(Phase::Tls));
/// A TLS error that can also come after the handshake.
pub(super) const TLS: Failure = Failure::new(Fault::TlsFailed, None);
/// It speaks no TLS, or none of our time.
pub(super) const NOT_TLS: Failure = Failure::new(Fault::BadResponse, Some(Phase::Tls));
/// It has turned our offer down.
pub(super) const NO_TERMS: Failure = Failure::new(Fault::TlsRefused, Some(Phase::Tls));
pub(super) const CERTIFICATE: Failure = Failure::new(Fault::BadCertificate, Some(Phase::Tls));
/// Closed or reset at some point: most clients word it alike before and after sending.
pub(super) const LOST: Failure = Failure::new(Fault::ConnectionLost, None);
pub(super) const NO_ANSWER: Failure = Failure::new(Fault::ConnectionLost, Some(Phase::FirstByte));
pub(super) const CUT: Failure = Failure::new(Fault::BodyCut, Some(Phase::Body));
pub(super) const NOT_HTTP: Failure = Failure::new(Fault::BadResponse, None);
pub(super) const CORRUPT: Failure = Failure::new(Fault::BadResponse, Some(Phase::Body));
pub(super) const TIMEOUT: Failure = Failure::new(Fault::Timeout, None);
pub(super) const NETWORK: Failure = Failure::new(Fault::NetworkError, None);
/// The proxy was not reached, or opened no tunnel.
pub(super) const PROXY: Failure = Failure::new(Fault::ProxyFailed, Some(Phase::Connect));
/// A 407 on Node's fetch. Its error has no words, so it does not prove that nothing was sent.
pub(super) const PROXY_PASSWORD: Failure = Failure::new(Fault::ProxyFailed, None);
/// No socket could be opened.
pub(super) const SHORTAGE: Failure = Failure::new(Fault::LocalShortage, Some(Phase::Connect));
pub(super) const REDIRECTS: Failure = Failure::new(Fault::TooManyRedirects, None);
pub(super) const REFUSED: Failure = Failure::new(Fault::AddressRefused, Some(Phase::Connect));
pub(super) const TOO_LARGE: Failure = Failure::new(Fault::BodyTooLarge, Some(Phase::Body));
pub(super) const ABORTED: Failure = Failure::new(Fault::Aborted, None);
pub(super) const CALLER: Failure = Failure::new(Fault::CallerError, None);

pub(super) const fn timeout(phase: Phase) -> Failure {
    Failure::new(Fault::Timeout, Some(phase))
}

/// OpenSSL's words for a handshake that will fail again, as Node, curl and native-tls pass them on.
pub(super) const OPENSSL: Table = &[
    (
        NOT_TLS,
        "*wrong version number* | *packet length too long* | *unsupported protocol* | *legacy renegotiation*
        *dh key too small* | *alert protocol version*",
    ),
    (
        NO_TERMS,
        "*wrong signature type* | *alert handshake failure* | *alert insufficient security* | *alert illegal parameter*
        *alert access denied* | *unrecognized name* | *no application protocol*",
    ),
];

/// Rows of a meaning and its patterns, which `|` or a line's end separates. The first row that matches counts.
///
/// A pattern matches the whole text; a `*` at its start or end stands for anything.
pub(super) type Table<T = Failure> = &'static [(T, &'static str)];

pub(super) fn find<T: Copy>(table: Table<T>, text: &str) -> Option<T> {
    table.iter().find(|(_, patterns)| matches(patterns, text)).map(|(meaning, _)| *meaning)
}

pub(super) fn matches(patterns: &str, text: &str) -> bool {
    !text.is_empty()
        && patterns.split(['|', '\n']).map(str::trim_ascii).any(|pattern| {
            let core = pattern.trim_matches('*');
            match (pattern.starts_with('*'), pattern.ends_with('*')) {
                (true, true) => text.contains(core),
                (true, false) => text.ends_with(core),
                (false, true) => text.starts_with(core),
                (false, false) => text == core,
            }
        })
}
