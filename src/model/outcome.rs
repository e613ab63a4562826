//! What came of an attempt, as the caller tells it and as the engine boils it down.

use serde::{Deserialize, Serialize};

use crate::model::{Block, Fault, Junk, Phase, Reason, Response};

/// One of an attempt's three timers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Timer {
    /// The lookup, the connection and the handshake.
    Connect,
    /// The first byte, or a gap in the body.
    Silence,
    /// The whole attempt.
    Total,
}

/// How long each part of an attempt took, in milliseconds. Give what your client measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Timings {
    /// Resolving the name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dns_ms: Option<f64>,
    /// Opening the TCP connection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connect_ms: Option<f64>,
    /// The TLS handshake.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tls_ms: Option<f64>,
    /// From sending the request until the response's headers were in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_byte_ms: Option<f64>,
    /// Reading the body.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body_ms: Option<f64>,
    /// The longest gap in the body.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub longest_silence_ms: Option<f64>,
}

/// What came of an attempt: a [`Response`], an error or a timeout.
///
/// ```
/// use forbear::{Outcome, Phase, Response, Timer};
///
/// let page = Outcome::from(Response::new(200).text("<p>Nothing here</p>")).invalid("no products");
/// let cut = Outcome::error(&std::io::Error::from(std::io::ErrorKind::ConnectionReset)).phase(Phase::Body);
/// let stalled = Outcome::timeout(Timer::Silence);
/// ```
#[derive(Clone, Debug)]
pub struct Outcome<'a> {
    pub(crate) response: Option<Response<'a>>,
    pub(crate) known: Observation,
    /// Once it is reduced: a hash by which a crawl knows the same page again.
    pub(crate) print: Option<u64>,
}

/// An outcome reduced to what decisions depend on. It holds no header and no body, so it is safe to log, and
/// reporting it again, as an [`Outcome`], gives the same decision.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Observation {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fault: Option<Fault>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) timeout: Option<Timer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) phase: Option<Phase>,
    /// `Some(false)` only if the request provably had no effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sent: Option<bool>,
    /// It turns the request away for now, in a way that its status does not show.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) throttled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) retry_after_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) quota: Option<Quota>,
    /// A redirect's target: in full, or empty if it cannot be followed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) location: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) block: Option<Block>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) junk: Option<Junk>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) likeness: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) invalid: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) bytes: Option<u64>,
    /// The body is still streaming, so it does not yet show that the host is well.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) partial: bool,
    /// Why the response, though nothing is wrong with it, is not the job's page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) shortfall: Option<Reason>,
    /// Why the job goes on at once, with nothing held against it or its host.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) excused: Option<Reason>,
    /// The sign-in page that it leads to is for a login that has run out, and is no block.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) signed_out: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) timings: Option<Timings>,
}

/// An advertised request quota; the tightest, where there are several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Quota {
    pub(crate) remaining: u32,
    /// `None` if absent, unreadable or past.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reset_ms: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) limit: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) window_ms: Option<u64>,
    /// The name that the host gives it, hashed, where it has several that it counts apart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<u32>,
}

impl<'a> From<Response<'a>> for Outcome<'a> {
    fn from(response: Response<'a>) -> Self {
        Self { response: Some(response), known: Observation::default(), print: None }
    }
}

impl From<Observation> for Outcome<'_> {
    fn from(known: Observation) -> Self {
        Self { response: None, known, print: None }
    }
}

impl From<Fault> for Outcome<'_> {
    fn from(fault: Fault) -> Self {
        Observation { fault: Some(fault), ..Observation::default() }.into()
    }
}

impl Outcome<'_> {
    /// One of the attempt's timers fired. `Connect` says that the request never went out.
    pub fn timeout(timer: Timer) -> Self {
        let sent = (timer == Timer::Connect).then_some(false);
        Observation { fault: Some(Fault::Timeout), timeout: Some(timer), sent, ..Observation::default() }.into()
    }

    /// Says in which phase it failed.
    #[must_use]
    pub fn phase(mut self, phase: Phase) -> Self {
        self.known.phase = Some(phase);
        self.known.fault = self.known.fault.map(|fault| fault.during(phase));
        match phase {
            Phase::Dns | Phase::Connect | Phase::Tls => self.known.sent = self.known.sent.or(Some(false)),
            Phase::FirstByte => {}
            Phase::Body => self.known.sent = Some(true),
        }
        self
    }

    /// Says whether the request went out. Give `false` only if it provably did not: a POST is then sent again.
    #[must_use]
    pub fn sent(mut self, sent: bool) -> Self {
        self.known.sent = Some(sent);
        self
    }

    /// Adds what the pump saw of a failure. An error that proves the request had no effect, such as a refused HTTP/2
    /// stream, outweighs its having seen the request written.
    pub(crate) fn watched(self, phase: Option<Phase>, sent: Option<bool>) -> Self {
        let Some(phase) = phase else { return if let Some(sent) = sent { self.sent(sent) } else { self } };
        let outcome = self.phase(phase);
        let is_proven = outcome.known.timeout.is_none() && outcome.known.sent == Some(false);
        match sent {
            Some(sent) if !is_proven => outcome.sent(sent),
            _ => outcome,
        }
    }

    /// Says that the caller's own check of a 2xx response failed, and why.
    #[must_use]
    pub fn invalid(mut self, why: impl Into<String>) -> Self {
        self.known.invalid = Some(why.into());
        self
    }

    /// Gives the size of the decoded body, where the response holds only its first part, or how much of it had come
    /// when it failed.
    #[must_use]
    pub fn bytes(mut self, bytes: u64) -> Self {
        self.known.bytes = Some(bytes);
        self
    }

    /// Gives the time of each phase, from which timers and concurrency are learned.
    #[must_use]
    pub fn timings(mut self, timings: Timings) -> Self {
        self.known.timings = Some(timings);
        self
    }
}
