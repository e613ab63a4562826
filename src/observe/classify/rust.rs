//! Rust's clients (hyper, reqwest and ureq, on rustls or native-tls), and Deno, whose fetch passes on hyper's wording.
//!
//! Their error types are not ours to name, so they are known by the phrases that their messages open with.

use std::error::Error;
use std::io::{self, ErrorKind};

use super::table::*;
use super::{Cause, Failure, Phase};

/// A chain of sources is cut here, in case it is a loop.
const MAX_DEPTH: usize = 16;

/// A message's first clause shows that a client wrote it. The meaning holds unless [`DETAILS`] has a better one.
const OPENINGS: Table = &[
    (NETWORK, "error sending request* | client error (* | error trying to connect | connection error | http2 error"),
    (CUT, "error reading a body from connection | response body closed before all bytes were read"),
    (
        LOST,
        "connection closed before message completed | error writing a body to connection
        peer closed connection without sending tls close_notify",
    ),
    (DNS, "dns error | dns failed | failed to lookup address information | host not found"),
    (CONNECT, "tcp connect error"),
    (CERTIFICATE, "invalid peer certificate"),
    (NOT_HTTP, "invalid http version parsed | message head is too large | bad status | response header is too big"),
    (TLS, "rustls | native-tls | received fatal alert | received corrupt message* | tls handshake eof"),
    (REDIRECTS, "too many redirects"),
    // tokio's `Elapsed`.
    (TIMEOUT, "deadline has elapsed"),
    (PROXY, "connect proxy failed"),
    (TOO_LARGE, "the response body is larger than request limit"),
    // These wrap the caller's own failures too, such as bad JSON or a missing file.
    (
        CALLER,
        "error decoding response body* | request or response body error*
        error following redirect* | io | protocol | network error",
    ),
];

/// ureq's errors, whose first clause says too little.
const UREQ: Table = &[
    (timeout(Phase::Dns), "timeout: resolve"),
    (timeout(Phase::Connect), "timeout: connect"),
    (
        timeout(Phase::FirstByte),
        "timeout: send request | timeout: send body | timeout: receive response | timeout: await 100",
    ),
    (timeout(Phase::Body), "timeout: receive body"),
    (TIMEOUT, "timeout: global | timeout: per call | timeout: per read | timeout: per write"),
    (CUT, "gzip decompression failed: * | brotli decompression failed: *"),
    (NOT_HTTP, "redirect failed"),
    (CONNECT, "connection failed | connection failed: connect error*"),
    (HANDSHAKE, "connection failed: tls connection init failed* | connection failed: native_tls connect failed*"),
];

/// Every phrase has a space in it, so none can match within a URL or a host's name.
const DETAILS: Table = &[
    (CALLER, "*error from user's * | *user body write aborted* | *invalid url* | *url scheme is not allowed*"),
    (
        PROXY,
        "*tunnel error* | *unsuccessful tunnel* | *proxy authentication required* | *socks connect error* | *socks error*",
    ),
    (SHORTAGE, "*too many open files*"),
    (
        NO_SUCH_NAME,
        "*name or service not known* | *no address associated with* | *no such host is known* | *name does not resolve*",
    ),
    (DNS, "*dns error* | *failed to lookup address*"),
    (
        CERTIFICATE,
        "*invalid peer certificate* | *certificate verify failed*
        *certificate was not trusted* | *certificate is not trusted*
        *certificate has expired* | *certificate is not within its validity* | *root certificate which is not trusted*
        *certificate's cn name does not match* | *target principal name is incorrect*",
    ),
    (NOT_TLS, "*corrupt message of type invalidcontenttype* | *peer is incompatible* | *alert: protocolversion*"),
    (
        NO_TERMS,
        "*alert: handshakefailure* | *alert: insufficientsecurity*
        *alert: illegalparameter* | *alert: accessdenied* | *alert: unrecognisedname* | *alert: noapplicationprotocol*",
    ),
    (HANDSHAKE, "*tls handshake eof*"),
    (TIMEOUT, "*timed out* | *deadline has elapsed*"),
    (CONNECT, "*connection refused* | *address not available*"),
    (
        UNREACHABLE,
        "*no route to host* | *host unreachable* | *network unreachable* | *is unreachable* | *network down*",
    ),
    (REDIRECTS, "*too many redirects*"),
    (CORRUPT, "*decompression error* | *corrupt deflate stream* | *invalid gzip header* | *corrupt gzip stream*"),
    (NOT_HTTP, "*invalid http * | *message head is too large* | *invalid content-length* | *http parse fail*"),
    (
        LOST,
        "*connection reset* | *connection aborted* | *connection closed*
        *broken pipe* | *not connected* | *end of file*
        *peer disconnected* | *error received: *",
    ),
];

/// Wrappers that show where the fault beneath them happened.
const PHASES: Table<Phase> = &[
    (Phase::Body, "*error reading a body* | *error decoding response body*"),
    (Phase::Connect, "*client error (connect)* | *error trying to connect* | *tcp connect error*"),
];

/// Reads an error that Deno threw.
pub(super) fn read(cause: &Cause) -> Option<Failure> {
    let text = words(cause.headline());
    let is_deno = matches(
        "error sending request * | error reading a body from connection* | request or response body error*",
        &text,
    );
    Some(judge(find(OPENINGS, first_clause(&text)).filter(|_| is_deno)?, &text))
}

/// How reqwest's `error_for_status` and ureq begin an error that stands for a response.
const STATUS_OPENINGS: [&str; 3] = ["HTTP status client error (", "HTTP status server error (", "http status: "];

/// The status of the response that an error stands for, if it stands for one.
pub(crate) fn status_of(error: &(dyn Error + 'static)) -> Option<u16> {
    chain(error).find_map(|link| {
        let message = link.to_string();
        let rest = STATUS_OPENINGS.iter().find_map(|opening| message.strip_prefix(opening))?;
        rest.split([' ', ')']).next()?.parse().ok().filter(|status| (400..600).contains(status))
    })
}

fn chain<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&link| source(link)).take(MAX_DEPTH)
}

/// Classifies a Rust error by its chain of sources.
pub(crate) fn classify_std(error: &(dyn Error + 'static)) -> Failure {
    let mut opening = None;
    let mut text = String::new();
    for link in chain(error) {
        let kind = link.downcast_ref::<io::Error>().map(io::Error::kind).filter(|&kind| is_network(kind));
        let message = words(&link.to_string());
        let shown = find(UREQ, &message).or_else(|| find(OPENINGS, first_clause(&message))).or(kind.map(|_| NETWORK));
        opening = opening.filter(|&outer| outer != CALLER && outer != NETWORK).or(shown).or(opening);
        // What comes before a client's own error is the caller's context, in the caller's words.
        if opening.is_some() {
            text.extend([&message, ": "]);
            // The system's message may be in any language; a kind's never is.
            text.extend(
                kind.map(|kind| if kind == ErrorKind::WouldBlock { "timed out: ".into() } else { format!("{kind}: ") }),
            );
        }
    }
    opening.map_or(CALLER, |opening| judge(opening, &text))
}

/// An `io::Error` skips the error that it wraps when asked for its source.
fn source<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
        Some(inner) => Some(inner),
        None => error.source(),
    }
}

/// `WouldBlock` is how a blocking socket reports its read timeout on Unix.
fn is_network(kind: ErrorKind) -> bool {
    use ErrorKind::*;
    matches!(
        kind,
        ConnectionRefused
            | ConnectionReset
            | ConnectionAborted
            | NotConnected
            | HostUnreachable
            | NetworkUnreachable
            | NetworkDown
            | AddrNotAvailable
            | BrokenPipe
            | TimedOut
            | WouldBlock
            | UnexpectedEof
    )
}

fn judge(opening: Failure, text: &str) -> Failure {
    let failure = find(DETAILS, text).or_else(|| find(OPENSSL, text)).unwrap_or(opening);
    match find(PHASES, text).or(opening.phase) {
        Some(phase) if failure != CALLER && (failure.phase.is_none() || phase == Phase::Body) => failure.during(phase),
        _ => failure,
    }
}

/// A message in lower case, without its URLs.
fn words(message: &str) -> String {
    let kept: Vec<_> = message.split(' ').filter(|word| !word.contains("://")).collect();
    kept.join(" ").to_ascii_lowercase()
}

fn first_clause(text: &str) -> &str {
    text.split(':').next().unwrap_or_default()
}
