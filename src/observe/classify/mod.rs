//! Names what went wrong, so that a caller's bug is never retried and a sent POST is never taken for an unsent one.

mod browser;
mod curl;
mod fetch;
mod node;
mod rust;
mod table;
#[cfg(test)]
mod tests;

use serde::Deserialize;

use crate::model::{Fault, Phase};
pub(crate) use rust::{classify_std, status_of};
use table::{CALLER, NETWORK, NOT_HTTP, PROXY_PASSWORD, TIMEOUT};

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

impl Failure {
    /// A request is unsent exactly when it is known to have failed before there was a connection to send it on.
    const fn new(fault: Fault, phase: Option<Phase>) -> Self {
        Self { fault, phase, unsent: matches!(phase, Some(Phase::Dns | Phase::Connect | Phase::Tls)) }
    }

    /// The same fault, once something else has shown its phase.
    fn during(self, phase: Phase) -> Self {
        Self::new(self.fault.during(phase), Some(phase))
    }

    /// Joins what an error shows with what its cause, or the next error of an aggregate, shows.
    fn caused_by(self, cause: Self) -> Self {
        match self.fault {
            // `AbortSignal.timeout` is a timer, not a change of mind.
            Fault::Aborted if cause.fault == Fault::Timeout => TIMEOUT,
            // These say whose fault it is, which the socket error beneath them cannot.
            Fault::Aborted | Fault::ProxyFailed | Fault::AddressRefused | Fault::BodyTooLarge | Fault::CallerError => {
                self
            }
            _ if self.phase == Some(Phase::Body) => cause.during(Phase::Body),
            _ if cause == NETWORK => self,
            // One sign that the request went out outweighs any sign that it did not.
            _ if cause.unsent && (self.fault == Fault::ConnectionLost || self.phase == Some(Phase::FirstByte)) => self,
            _ => cause,
        }
    }
}

impl Cause {
    /// The message's first line, without the `page.goto: ` that browser drivers put before it.
    fn headline(&self) -> &str {
        let line = self.message.lines().next().unwrap_or_default().trim_ascii();
        match line.split_once(": ") {
            Some((call, rest)) if call.contains('.') && !call.contains(' ') => rest,
            _ => line,
        }
    }

    fn failure(&self) -> Option<Failure> {
        curl::read(self)
            .or_else(|| node::read(self))
            .or_else(|| browser::read(self))
            .or_else(|| fetch::read(self))
            .or_else(|| rust::read(self))
    }

    fn is_blank(&self) -> bool {
        self.name == "Error" && self.message.is_empty() && self.code.is_empty()
    }

    /// It is of a class that the language throws at a programming mistake.
    fn is_bug(&self) -> bool {
        matches!(self.name.as_str(), "TypeError" | "RangeError" | "ReferenceError" | "SyntaxError")
    }
}

/// Classifies an error: outermost first, then its `cause` and `errors`, depth first.
///
/// An error that no table knows is the caller's. Wording counts only as a client's whole phrase, never as a stray word.
pub(crate) fn classify(chain: &[Cause]) -> Failure {
    let mut shown: Option<Failure> = None;
    let mut is_before_body = false;
    for cause in chain {
        shown = match (shown, cause.failure()) {
            // undici gives this for any flaw in a head that comes after its `Content-Length`.
            _ if is_before_body && cause.code == "UND_ERR_RES_CONTENT_LENGTH_MISMATCH" => Some(NOT_HTTP),
            _ if is_before_body && cause.is_blank() => Some(PROXY_PASSWORD),
            (Some(outer), Some(inner)) => Some(outer.caused_by(inner)),
            // fetch also says "fetch failed" when the caller's body stream or dispatcher throws.
            (Some(NETWORK), None) if cause.is_bug() => Some(CALLER),
            (outer, inner) => outer.or(inner),
        };
        is_before_body = cause.message == "fetch failed";
    }
    shown.unwrap_or(CALLER)
}
