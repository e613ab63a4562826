//! Names what went wrong, so that a caller's bug is never retried and a sent POST is never taken for an unsent one.

use serde::{Deserialize, Serialize};

/// The part of a request in which it failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Phase {
    /// Resolving the name.
    Dns,
    /// Opening the TCP connection.
    Connect,
    /// The TLS handshake.
    Tls,
    /// From sending the request until the response's headers are in.
    FirstByte,
    /// Reading the body.
    Body,
}

/// Why a request got no whole response.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    /// The name does not exist.
    NameNotFound,
    /// The lookup failed in a way that may pass.
    DnsFailed,
    /// The connection was refused, or there is no route.
    ConnectFailed,
    /// The handshake broke off.
    TlsFailed,
    /// The certificate is expired, untrusted or for another name.
    BadCertificate,
    /// The connection closed before a response.
    ConnectionLost,
    /// The body stopped short.
    BodyCut,
    /// The peer does not speak the protocol: not TLS, not HTTP, oversized headers, a corrupt encoding.
    BadResponse,
    /// A timer fired.
    Timeout,
    /// A network fault of which the client says no more.
    NetworkError,
    /// The proxy failed, not the host.
    ProxyFailed,
    /// The client gave up following redirects.
    TooManyRedirects,
    /// The guard refused the address or the scheme.
    AddressRefused,
    /// The body is over `guard.maxBodyBytes`.
    BodyTooLarge,
    /// The caller cancelled the request.
    Aborted,
    /// Not a network fault: a bad argument, or a bug in the caller.
    CallerError,
}

/// One error in a chain of causes. A field that the error lacks is empty.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Cause {
    pub(crate) name: String,
    /// The class's name, where the runtime has one.
    pub(crate) constructor: String,
    /// A number (curl's exit code, a DOMException's code) arrives as its digits.
    pub(crate) code: String,
    pub(crate) message: String,
    pub(crate) syscall: String,
    pub(crate) r#type: String,
    pub(crate) event: String,
    pub(crate) reason: String,
}

/// What an error shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Failure {
    pub(crate) fault: Fault,
    pub(crate) phase: Option<Phase>,
    /// The error proves that the server did not process the request.
    pub(crate) unsent: bool,
}

/// Classifies an error: outermost first, then its `cause` and `errors`, depth first.
pub(crate) fn classify(_chain: &[Cause]) -> Failure {
    Failure { fault: Fault::CallerError, phase: None, unsent: false }
}

/// Classifies a Rust error by its chain of sources.
pub(crate) fn classify_std(_error: &(dyn std::error::Error + 'static)) -> Failure {
    classify(&[])
}
