//! curl's exit codes, which are also libcurl's error codes.

use super::table::*;
use super::{Cause, Failure, Phase};

const EXIT_CODES: Table = &[
    (PROXY, "5 | 97"),
    // A name that does not exist and a resolver that is down share 6.
    (DNS, "6"),
    (CONNECT, "7 | 96"),
    (NOT_HTTP, "8 | 100"),
    (LOST, "16 | 55 | 56 | 92 | 95"),
    (CUT, "18"),
    (TIMEOUT, "28"),
    (HANDSHAKE, "35"),
    (ABORTED, "42"),
    (REDIRECTS, "47"),
    (CERTIFICATE, "51 | 60 | 83 | 90 | 91"),
    (NO_ANSWER, "52"),
    (CORRUPT, "61"),
    (TOO_LARGE, "63"),
];

/// Where the wording says more than the code.
const WORDING: &[(&str, Table)] = &[
    ("1", &[(NOT_HTTP, "Received HTTP/0.9 * | Unsupported HTTP* | Unsupported response code *")]),
    ("7", &[(PROXY, "* over proxy * | Failed to connect to proxy *")]),
    (
        "28",
        &[
            (PROXY, "Proxy CONNECT aborted *"),
            (timeout(Phase::Dns), "Resolving timed out *"),
            (
                timeout(Phase::Connect),
                "Failed to connect * | Connection timed out after * | Connection timeout after *",
            ),
            (timeout(Phase::Tls), "SSL connection timeout"),
        ],
    ),
    ("35", OPENSSL),
    (
        "56",
        &[
            (PROXY, "CONNECT tunnel failed* | * from proxy after CONNECT | Proxy CONNECT aborted*"),
            (NOT_HTTP, "Too large response headers*"),
        ],
    ),
];

pub(super) fn read(cause: &Cause) -> Option<Failure> {
    // curl's own line may follow a progress meter, or the command that Node's `execFile` quotes.
    let printed =
        cause.message.split(['\n', '\r']).rev().find_map(|line| line.strip_prefix("curl: (")?.split_once(") "));
    let (code, words) = printed.or_else(|| is_curl(cause).then(|| (cause.code.as_str(), cause.headline())))?;
    let worded = WORDING.iter().find(|(each, _)| *each == code).and_then(|(_, table)| find(table, words));
    Some(worded.or_else(|| find(EXIT_CODES, code)).unwrap_or(CALLER))
}

/// Other errors have numbers for codes too, such as a `DOMException` or a database's.
fn is_curl(cause: &Cause) -> bool {
    cause.code.parse::<u8>().is_ok()
        && (cause.name.is_empty()
            || matches("Curl*", &cause.constructor)
            || matches("Command failed: curl *", &cause.message))
}
