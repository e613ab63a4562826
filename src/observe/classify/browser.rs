//! The network stacks of Chromium and Firefox, whose codes reach us through Playwright, Puppeteer and `webRequest`.

use super::table::*;
use super::{Cause, Failure, Fault, Phase};

/// What follows `net::ERR_`.
const CHROMIUM: Table = &[
    (PROXY, "PROXY_* | TUNNEL_* | SOCKS_* | PAC_* | NO_SUPPORTED_PROXIES | MANDATORY_PROXY_* | UNEXPECTED_PROXY_AUTH"),
    // A name that does not exist and a resolver that is down share `NAME_NOT_RESOLVED`.
    (DNS, "NAME_* | DNS_* | ICANN_NAME_COLLISION"),
    (CONNECT, "CONNECTION_REFUSED | CONNECTION_FAILED"),
    (UNREACHABLE, "ADDRESS_* | INTERNET_DISCONNECTED"),
    (TIMEOUT, "*TIMED_OUT"),
    // The browser's own trust settings have changed, so it has dropped its connections, open ones too.
    (LOST, "CERT_VERIFIER_CHANGED | CERT_DATABASE_CHANGED"),
    (CERTIFICATE, "CERT* | SSL_SERVER_CERT_BAD_FORMAT | SSL_PINNED_KEY_* | *_CLIENT_AUTH_* | INSECURE_RESPONSE"),
    (NOT_HTTP, "SSL_PROTOCOL_ERROR"),
    (NOT_TLS, "SSL_VERSION_OR_CIPHER_MISMATCH | SSL_OBSOLETE_* | SSL_KEY_USAGE_INCOMPATIBLE"),
    (NO_TERMS, "SSL_UNRECOGNIZED_NAME_*"),
    (Failure::new(Fault::LocalShortage, None), "INSUFFICIENT_RESOURCES | NO_BUFFER_SPACE"),
    (TLS, "SSL_*"),
    (NO_ANSWER, "EMPTY_RESPONSE | RESPONSE_HEADERS_TRUNCATED"),
    (CUT, "CONTENT_LENGTH_MISMATCH | INCOMPLETE_CHUNKED_ENCODING"),
    (CORRUPT, "CONTENT_DECODING_* | INVALID_CHUNKED_ENCODING"),
    (NOT_HTTP, "INVALID_HTTP_RESPONSE | INVALID_RESPONSE | INVALID_REDIRECT | UNSAFE_REDIRECT | RESPONSE_HEADERS_*"),
    (LOST, "CONNECTION_* | SOCKET_NOT_CONNECTED | HTTP2_* | SPDY_* | QUIC_* | NETWORK_CHANGED | NETWORK_IO_SUSPENDED"),
    (REDIRECTS, "TOO_MANY_REDIRECTS"),
    (ABORTED, "ABORTED"),
    (
        CALLER,
        "BLOCKED_BY_* | UNSAFE_PORT | *_URL_SCHEME | INVALID_* | FILE_* | *ACCESS_DENIED | HTTP_RESPONSE_CODE_FAILURE",
    ),
    (NETWORK, "*"),
];

const FIREFOX: Table = &[
    (PROXY, "NS_ERROR_PROXY_* | NS_ERROR_UNKNOWN_PROXY_HOST"),
    (DNS, "NS_ERROR_UNKNOWN_HOST"),
    (CONNECT, "NS_ERROR_CONNECTION_REFUSED"),
    (UNREACHABLE, "NS_ERROR_OFFLINE"),
    (TIMEOUT, "NS_ERROR_NET_TIMEOUT*"),
    (CERTIFICATE, "SEC_ERROR_* | MOZILLA_PKIX_ERROR_* | SSL_ERROR_BAD_CERT_*"),
    (
        NOT_TLS,
        "SSL_ERROR_RX_RECORD_TOO_LONG | SSL_ERROR_NO_CYPHER_OVERLAP | SSL_ERROR_UNSUPPORTED_VERSION
        SSL_ERROR_PROTOCOL_VERSION_ALERT",
    ),
    (TLS, "SSL_ERROR_*"),
    (CUT, "NS_ERROR_NET_PARTIAL_TRANSFER"),
    (CORRUPT, "NS_ERROR_INVALID_CONTENT_ENCODING"),
    (NOT_HTTP, "NS_ERROR_CORRUPTED_CONTENT"),
    (LOST, "NS_ERROR_NET_* | PR_CONNECT_RESET_ERROR | PR_END_OF_FILE_ERROR"),
    (REDIRECTS, "NS_ERROR_REDIRECT_LOOP"),
    (ABORTED, "NS_BINDING_ABORTED | NS_ERROR_ABORT"),
];

pub(super) fn read(cause: &Cause) -> Option<Failure> {
    // The code comes first, and a URL may follow it. WebDriver puts two words before it.
    let line = cause.headline();
    let code = line.strip_prefix("unknown error: ").unwrap_or(line).split(' ').next()?;
    match code.strip_prefix("net::ERR_") {
        Some("DNS_TIMED_OUT") => Some(timeout(Phase::Dns)),
        Some(name) => find(CHROMIUM, name),
        None => find(FIREFOX, code),
    }
}
