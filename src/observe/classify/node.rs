//! Errors with a `code`: Node's sockets, resolver, TLS and zlib; undici, axios, got and node-fetch; Bun;
//! `nodeTransport`.

use super::table::*;
use super::{Cause, Failure, Phase};

const CODES: Table = &[
    (REFUSED, "FORBEAR_ADDRESS_REFUSED"),
    (PROXY, "FORBEAR_PROXY_FAILED | UND_ERR_PRX_* | UND_ERR_SOCKS5* | ERR_PROXY_TUNNEL"),
    (TOO_LARGE, "FORBEAR_BODY_TOO_LARGE | UND_ERR_RES_EXCEEDED_MAX_SIZE"),
    (SHORTAGE, "EMFILE | ENFILE"),
    (NO_SUCH_NAME, "ENOTFOUND | EAI_NONAME | EAI_NODATA"),
    (DNS, "EAI_* | ESERVFAIL | DNS_E*"),
    (CONNECT, "ECONNREFUSED | EADDRNOTAVAIL | ConnectionRefused | FailedToOpenSocket"),
    (UNREACHABLE, "EHOSTUNREACH | ENETUNREACH | EHOSTDOWN | ENETDOWN | ENONET"),
    (timeout(Phase::Connect), "UND_ERR_CONNECT_TIMEOUT | ERR_SOCKET_CONNECTION_TIMEOUT"),
    (timeout(Phase::Tls), "ERR_TLS_HANDSHAKE_TIMEOUT"),
    (timeout(Phase::FirstByte), "UND_ERR_HEADERS_TIMEOUT"),
    (timeout(Phase::Body), "UND_ERR_BODY_TIMEOUT"),
    (TIMEOUT, "ETIMEDOUT | ESOCKETTIMEDOUT | ERR_SOCKET_TIMEOUT | Timeout"),
    // Bun's name for a connection that closes in the handshake.
    (HANDSHAKE, "UNKNOWN_CERTIFICATE_VERIFICATION_ERROR"),
    (
        CERTIFICATE,
        "CERT_* | CRL_* | *_SELF_SIGNED_CERT | SELF_SIGNED_CERT_IN_CHAIN | UNABLE_TO_GET_ISSUER_* | UNABLE_TO_GET_CRL
        UNABLE_TO_VERIFY_LEAF_SIGNATURE | UNABLE_TO_DECRYPT_C* | UNABLE_TO_DECODE_ISSUER_* | ERROR_IN_CERT_*
        ERROR_IN_CRL_* | INVALID_CA | INVALID_PURPOSE | PATH_LENGTH_EXCEEDED | HOSTNAME_MISMATCH | ERR_TLS_CERT_*
        ERR_SSL_CERTIFICATE_VERIFY_FAILED | *_ALERT_CERTIFICATE_* | *_ALERT_BAD_CERTIFICATE | *_ALERT_UNKNOWN_CA
        *_ALERT_UNSUPPORTED_CERTIFICATE",
    ),
    (
        NOT_TLS,
        "ERR_SSL_WRONG_VERSION_NUMBER | ERR_SSL_PACKET_LENGTH_TOO_LONG | ERR_SSL_UNSUPPORTED_PROTOCOL
        ERR_SSL_UNSAFE_LEGACY_* | ERR_SSL_DH_KEY_TOO_SMALL | ERR_TLS_DH_PARAM_SIZE | *_ALERT_PROTOCOL_VERSION",
    ),
    (
        NO_TERMS,
        "ERR_SSL_WRONG_SIGNATURE_TYPE | ERR_SSL_LEGACY_SIGALG_* | *_ALERT_HANDSHAKE_FAILURE
        *_ALERT_INSUFFICIENT_SECURITY | *_ALERT_ILLEGAL_PARAMETER | *_ALERT_ACCESS_DENIED | *_UNRECOGNIZED_NAME
        *_ALERT_NO_APPLICATION_PROTOCOL | *_ALERT_INAPPROPRIATE_FALLBACK | *_UNSUPPORTED_EXTENSION
        *_ALERT_MISSING_EXTENSION | *_ALERT_DECODE_ERROR",
    ),
    (TLS, "ERR_SSL_* | EPROTO"),
    (
        CUT,
        "UND_ERR_RES_CONTENT_LENGTH_MISMATCH | ERR_HTTP_CONTENT_LENGTH_MISMATCH | ERR_READING_RESPONSE_STREAM
        Z_BUF_ERROR | ZlibError | BrotliDecompressionError | ZstdDecompressionError",
    ),
    (CORRUPT, "Z_DATA_ERROR | Z_NEED_DICT | ERR__ERROR_FORMAT_* | ERR_BROTLI_DECODER_* | ZSTD_error_*"),
    // A refused HTTP/2 stream is here too: the server has seen the request, and only claims not to have acted on it.
    (
        LOST,
        "ECONNRESET | ECONNABORTED | ENETRESET | EPIPE | ENOTCONN
        UND_ERR_SOCKET | UND_ERR_INFO | HPE_INVALID_EOF_STATE
        ERR_STREAM_PREMATURE_CLOSE | ERR_SOCKET_CLOSED* | ERR_HTTP2_STREAM_ERROR | ERR_HTTP2_STREAM_CANCEL
        ERR_HTTP2_SESSION_ERROR | ERR_HTTP2_GOAWAY_SESSION
        ERR_HTTP2_INVALID_SESSION | ERR_HTTP2_ERROR | ConnectionClosed",
    ),
    (
        NOT_HTTP,
        "FORBEAR_BAD_RESPONSE | HPE_* | UND_ERR_HEADERS_OVERFLOW | Malformed_HTTP_Response | InvalidHTTPResponse",
    ),
    (NETWORK, "ERR_NETWORK"),
    (REDIRECTS, "*_TOO_MANY_REDIRECTS | TooManyRedirects"),
    (ABORTED, "ABORT_ERR | ERR_ABORTED | ERR_CANCELED | UND_ERR_ABORT*"),
    (
        CALLER,
        "ERR_INVALID_* | ERR_UNSUPPORTED_PROTOCOL | UND_ERR_INVALID_* | UND_ERR_NOT_SUPPORTED | UND_ERR_CLOSED
        UND_ERR_DESTROYED | UND_ERR_REQ_CONTENT_LENGTH_MISMATCH | UND_MOCK_*",
    ),
];

/// Codes that stand for several things, by code and message.
const SHARED_CODES: &[(&str, Table)] = &[
    (
        "ECONNRESET",
        &[
            (HANDSHAKE, "*before secure TLS connection was established"),
            (CUT, "aborted"),
            (PROXY, "tunneling socket *"),
        ],
    ),
    ("ECONNABORTED", &[(TIMEOUT, "timeout *|Timeout *"), (ABORTED, "Request aborted")]),
    ("EPROTO", OPENSSL),
    ("ERR_BAD_RESPONSE", &[(CUT, "stream has been aborted"), (TOO_LARGE, "maxContentLength *")]),
    ("UND_ERR_ABORTED", &[(PROXY, "Proxy response *")]),
    ("UND_ERR_SOCKET", &[(NOT_HTTP, "bad response | bad upgrade")]),
];

/// The `event` of got's timeouts.
const GOT_TIMERS: Table = &[
    (timeout(Phase::Dns), "lookup"),
    (timeout(Phase::Connect), "connect"),
    (timeout(Phase::Tls), "secureConnect"),
    (timeout(Phase::FirstByte), "send | response"),
    (timeout(Phase::Body), "read"),
];

/// The `type` of node-fetch's errors.
const NODE_FETCH_TYPES: Table = &[
    (TIMEOUT, "request-timeout"),
    (timeout(Phase::Body), "body-timeout"),
    (REDIRECTS, "max-redirect"),
    (TOO_LARGE, "max-size"),
];

const SOCKET_CALLS: &str = "connect | read | write | shutdown | getaddrinfo | query*";

pub(super) fn read(cause: &Cause) -> Option<Failure> {
    let (syscall, code) = call_and_code(cause);
    // A file or a child process can time out, or break its pipe, under the same codes.
    if !syscall.is_empty() && !matches(SOCKET_CALLS, syscall) {
        return None;
    }
    if cause.name == "FetchError" && code.is_empty() {
        return find(NODE_FETCH_TYPES, &cause.r#type);
    }
    let by_message =
        SHARED_CODES.iter().find(|(shared, _)| *shared == code).and_then(|(_, table)| find(table, cause.headline()));
    let known = by_message.or_else(|| find(CODES, code));
    match (syscall, known) {
        ("connect", Some(TIMEOUT)) => Some(timeout(Phase::Connect)),
        ("connect" | "getaddrinfo", _) if matches("EMFILE | ENFILE | ENOBUFS | ENOMEM", code) => Some(SHORTAGE),
        ("connect", _) => Some(CONNECT),
        ("read" | "write" | "shutdown", Some(CONNECT | UNREACHABLE)) => Some(LOST),
        (_, Some(TIMEOUT)) if syscall.is_empty() => find(GOT_TIMERS, &cause.event).or(known),
        // OpenSSL's verdicts outnumber Node's codes for them.
        ("", None) if code == "UNSPECIFIED" && matches("*certificate* | *key too weak*", cause.headline()) => {
            Some(CERTIFICATE)
        }
        ("" | "read" | "write" | "shutdown", _) | (_, Some(NO_SUCH_NAME)) => known,
        _ => Some(DNS),
    }
}

/// Wrappers drop `syscall`, and browser drivers `code` too, but the message still begins `connect ECONNREFUSED`.
fn call_and_code(cause: &Cause) -> (&str, &str) {
    let mut words = cause.headline().split(' ');
    let (call, code) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let agrees =
        if cause.code.is_empty() { code.starts_with('E') && find(CODES, code).is_some() } else { cause.code == code };
    if cause.syscall.is_empty() && agrees && matches(SOCKET_CALLS, call) {
        (call, code)
    } else {
        (&cause.syscall, &cause.code)
    }
}
