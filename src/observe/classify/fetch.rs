//! Errors with no code, known by their class or their exact wording: each runtime's fetch, and libraries' own.

use super::table::*;
use super::{Cause, Failure};

/// fetch throws a `TypeError` for a network fault and for a bad argument alike. Only the wording differs.
const TYPE_ERRORS: Table = &[
    // Node; Chromium; Firefox; Safari; polyfills and React Native.
    (
        NETWORK,
        "fetch failed
        Failed to fetch | Failed to fetch (*
        NetworkError when attempting to fetch resource.*
        Load failed | Load failed (*
        Network request failed",
    ),
    (
        CUT,
        "terminated | network error | Error in body stream | Error in input stream
        Content-Length header of network response *",
    ),
    (CUT, "unexpected end of file"),
    (
        CORRUPT,
        "* decompression error | Decoding failed. | invalid gzip header
        corrupt deflate stream | corrupt gzip stream *",
    ),
    (TIMEOUT, "Network request timed out"),
    (REDIRECTS, "Fetch failed: Maximum number of redirects * | Too many redirects*"),
];

/// Wording that counts on an error of any class.
const MESSAGES: Table = &[
    // The causes of undici's "fetch failed".
    (
        CALLER,
        "bad port | unknown scheme | unexpected redirect | integrity mismatch | URL scheme must be a HTTP(S) scheme",
    ),
    (REDIRECTS, "redirect count exceeded"),
    // Node's, where a wrapper has dropped the code.
    (LOST, "socket hang up | other side closed"),
    (HANDSHAKE, "Client network socket disconnected before secure TLS connection was established"),
    (
        CERTIFICATE,
        "certificate has expired | self-signed certificate*
        self signed certificate* | unable to verify the first certificate*
        unable to get local issuer certificate* | Hostname/IP does not match certificate's altnames*",
    ),
    // workerd.
    (LOST, "Network connection lost."),
    // WebKit, on macOS.
    (LOST, "The network connection was lost."),
    (UNREACHABLE, "The Internet connection appears to be offline."),
    (CONNECT, "Could not connect to the server."),
    (DNS, "A server with the specified hostname could not be found."),
    (TIMEOUT, "The request timed out."),
    (CERTIFICATE, "The certificate for this server is invalid.*"),
    // WebKit has GIO's words on Linux, and curl's on Windows.
    (CONNECT, "Could not connect: * | Could not connect to server | Couldn't connect to server"),
    (DNS, "Error resolving “* | Could not resolve hostname | Couldn't resolve host name"),
    // Proxy agents.
    (
        PROXY,
        "Proxy connection ended before receiving CONNECT response
        Proxy connection timed out | Socks5 proxy rejected connection*
        Socks4 Proxy rejected connection* | Socks5 Authentication failed | tunneling socket could not be established*",
    ),
];

const CLASSES: Table =
    &[(TIMEOUT, "TimeoutError"), (ABORTED, "AbortError | CanceledError | CancelError"), (NETWORK, "NetworkError")];

/// A browser driver that waits in vain for an element throws a `TimeoutError` too, with the network well.
const ELEMENT_WAITS: &str = "locator.* | elementHandle.* | page.click* | page.fill* | page.waitForSelector*
    page.waitForFunction* | Waiting for selector * | Waiting failed*";

pub(super) fn read(cause: &Cause) -> Option<Failure> {
    let line = cause.headline();
    let is = |class: &str| cause.name == class || cause.constructor == class;
    if is("HTTPParserError") {
        return Some(if line.contains("Invalid EOF state") { LOST } else { NOT_HTTP });
    }
    // GIO names the host in the middle.
    if line.starts_with("Could not connect to ") && matches("*: Connection refused | *: No route to host", line) {
        return Some(CONNECT);
    }
    if is("TimeoutError") && matches(ELEMENT_WAITS, &cause.message) {
        return Some(CALLER);
    }
    find(CLASSES, &cause.name)
        .or_else(|| find(TYPE_ERRORS, line).filter(|_| is("TypeError")))
        .or_else(|| find(MESSAGES, line))
}
