//! Why a request got no whole response, and in which part of it.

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
    /// The server has turned down our TLS offer, for want of a cipher or a name in common, and will again.
    TlsRefused,
    /// This process or machine has run out of open files or buffers.
    LocalShortage,
}

impl Fault {
    /// A vague fault's exact name, once its phase is known.
    pub(crate) fn during(self, phase: Phase) -> Self {
        match (self, phase) {
            (Self::ConnectionLost | Self::NetworkError, Phase::Dns) => Self::DnsFailed,
            (Self::ConnectionLost | Self::NetworkError, Phase::Connect) => Self::ConnectFailed,
            (Self::ConnectionLost | Self::NetworkError, Phase::Tls) => Self::TlsFailed,
            (Self::ConnectionLost | Self::NetworkError | Self::ConnectFailed, Phase::Body) => Self::BodyCut,
            (fault, _) => fault,
        }
    }
}
