//! What an outcome means, for its job and for its host, before any history is looked at.

use crate::{
    model::{Block, BlockKind, Fault, Junk, Observation, Phase, Reason, Timer, hash, time::ms},
    policy::{JunkPolicy, Policy, RetryPolicy},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verdict {
    /// A response to use.
    Good,
    Redirect,
    /// The host is well, and the answer is no.
    Final(Reason),
    /// A plain 403 or a redirect to a sign-in page: it ends the URL, and several in a row are a block.
    /// A refusal by location ends the URL too, but is no reason to wait.
    Denied(Reason),
    Blocked,
    /// A rate limit.
    Throttled,
    /// The host failed.
    Failed(Reason),
    /// A failure that may pass, and is not held against the host.
    Mishap(Reason),
    /// It may work later, but not by retrying now.
    Absent(Reason),
    /// Asking again will not help, and it shows nothing of the host.
    Hopeless(Reason),
}

impl Verdict {
    pub(crate) fn of(seen: &Observation, policy: &Policy) -> Self {
        match seen.status {
            Some(status) if seen.fault.is_none() => match (Self::of_status(status, seen, policy), seen.shortfall) {
                (Self::Good, Some(reason)) => Self::Final(reason),
                (verdict, _) => verdict,
            },
            _ => Self::of_fault(seen.fault.unwrap_or(Fault::CallerError)),
        }
    }

    fn of_fault(fault: Fault) -> Self {
        let reason = fault.into();
        match fault {
            Fault::NameNotFound => Self::Absent(reason),
            Fault::ProxyFailed | Fault::LocalShortage => Self::Mishap(reason),
            Fault::DnsFailed
            | Fault::ConnectFailed
            | Fault::TlsFailed
            | Fault::ConnectionLost
            | Fault::BodyCut
            | Fault::Timeout
            | Fault::NetworkError => Self::Failed(reason),
            Fault::BadCertificate
            | Fault::TlsRefused
            | Fault::BadResponse
            | Fault::TooManyRedirects
            | Fault::AddressRefused
            | Fault::BodyTooLarge
            | Fault::Aborted
            | Fault::CallerError => Self::Hopeless(reason),
        }
    }

    fn of_status(status: u16, seen: &Observation, policy: &Policy) -> Self {
        let block = seen.block.as_ref().filter(|_| policy.block.is_some()).map(|block| block.kind);
        let has_wait = seen.server_wait().is_some();
        let (is_put_off, has_quota_left) = (seen.is_put_off(), seen.quota.is_some_and(|quota| quota.remaining > 0));
        let is_listed = policy.retry.statuses.contains(&status);
        match (status, block) {
            (_, Some(BlockKind::Challenge | BlockKind::Captcha)) => Self::Blocked,
            (200..=499 | 999, Some(BlockKind::Geo)) => Self::Denied(Reason::GeoBlocked),
            (_, Some(BlockKind::Login)) if seen.signed_out => Self::Final(Reason::LoginRequired),
            (_, Some(BlockKind::Login)) => Self::Denied(Reason::LoginRequired),
            (200..=299 | 999, Some(_)) => Self::Blocked,
            // Shopify's 430 is a block like any other, unless it says when it ends. 420 is an early form of 429.
            (430, Some(_)) if is_listed && !has_wait => Self::Blocked,
            (420 | 430, _) if is_listed => Self::Throttled,
            (200..=499, _) if seen.throttled => Self::Throttled,
            (429, _) | (400..=499, Some(BlockKind::RateLimit)) => Self::Throttled,
            (403, _) if has_wait => Self::Throttled,
            (413, _) if has_wait => Self::Mishap(Reason::ClientError),
            (200..=299, _) if seen.is_outage_page(policy) => Self::Failed(Reason::ServerError),
            (200..=299, _) if seen.rejected_junk(policy).is_some() => Self::Final(Reason::JunkPage),
            (200..=299, _) if seen.invalid.is_some() => Self::Final(Reason::InvalidContent),
            (200..=299, _) => Self::Good,
            (300..=499, _) if is_listed => Self::Mishap(Reason::ClientError),
            (301..=303 | 307 | 308, _) if seen.location.is_some() => Self::Redirect,
            (300..=399, _) => Self::Good,
            (403, _) if policy.block.is_none() => Self::Final(Reason::Forbidden),
            (403, _) => Self::Denied(Reason::Forbidden),
            (404 | 410, _) => Self::Final(Reason::NotFound),
            (407, _) | (511, _) => Self::Absent(Reason::ProxyFailed),
            // These blame the request. An API that sends `Retry-After` on every response sends it on them too.
            (400..=417 | 421..=428 | 431 | 451, _) if is_put_off && !has_quota_left => {
                Self::Mishap(Reason::ClientError)
            }
            (418..=420 | 430 | 432..=450 | 452..=499, _) if is_put_off => Self::Throttled,
            (400..=499, Some(_)) => Self::Denied(Reason::Blocked),
            (400..=499, _) => Self::Final(Reason::ClientError),
            (501 | 505, _) if is_put_off || is_listed => Self::Mishap(Reason::ServerError),
            (501 | 505, _) => Self::Final(Reason::ServerError),
            _ => Self::Failed(Reason::ServerError),
        }
    }

    pub(crate) fn reason(self) -> Reason {
        match self {
            Self::Good => Reason::Ok,
            Self::Redirect => Reason::Redirect,
            Self::Blocked => Reason::Blocked,
            Self::Throttled => Reason::RateLimited,
            Self::Final(reason)
            | Self::Denied(reason)
            | Self::Failed(reason)
            | Self::Mishap(reason)
            | Self::Absent(reason)
            | Self::Hopeless(reason) => reason,
        }
    }

    /// The host served the request, whatever the answer.
    pub(crate) fn is_served(self) -> bool {
        matches!(self, Self::Good | Self::Redirect | Self::Final(_))
    }

    /// The response's own wait applies. On a 200 or a 404, `Retry-After` means nothing.
    pub(crate) fn heeds_retry_after(self) -> bool {
        matches!(self, Self::Redirect | Self::Blocked | Self::Throttled | Self::Failed(_) | Self::Mishap(_))
    }
}

impl Observation {
    /// Tells apart outcomes that would change a host in different ways.
    pub(crate) fn digest(&self) -> u64 {
        let kind = u64::from(self.status.unwrap_or_default()) << 1 | u64::from(self.block.is_some());
        let remaining = self.quota.map_or(0, |quota| u64::from(quota.remaining));
        hash::mix(kind << 32 | remaining, self.server_wait().map_or(0, f64::to_bits))
    }

    fn rejected_junk(&self, policy: &Policy) -> Option<&Junk> {
        self.junk.as_ref().filter(|_| policy.junk == Some(JunkPolicy::Reject))
    }

    /// It is a maintenance or error page, which is to be treated as a 503.
    fn is_outage_page(&self, policy: &Policy) -> bool {
        self.rejected_junk(policy).is_some_and(Junk::may_pass)
    }

    pub(crate) fn first_byte_ms(&self) -> Option<f64> {
        self.timings.as_ref()?.first_byte_ms
    }

    /// The time until a quota that is used up returns.
    pub(crate) fn quota_wait(&self) -> Option<f64> {
        self.quota.filter(|quota| quota.remaining == 0)?.reset_ms.filter(|&wait| wait > 0).map(ms)
    }

    /// How long the server asked us to stay away. `Retry-After` wins over a quota.
    pub(crate) fn server_wait(&self) -> Option<f64> {
        self.retry_after_ms.filter(|&wait| wait > 0).map(ms).or_else(|| self.quota_wait())
    }

    /// The server has said when to ask again. A quota that happens to run out says no such thing of this request.
    fn is_put_off(&self) -> bool {
        self.retry_after_ms > Some(0)
    }

    /// Whether `retry.statuses` lets a refusal with this status be tried again. It decides for 429 and for 5xx, but one
    /// that says when to ask again is refused only if it has been taken off the list.
    pub(crate) fn is_retried(&self, policy: &Policy) -> bool {
        let (status, statuses) =
            (if self.is_outage_page(policy) { Some(503) } else { self.status }, &policy.retry.statuses);
        let Some(status) = status.filter(|&status| status == 429 || status >= 500) else { return true };
        statuses.contains(&status) || (self.is_put_off() && !RetryPolicy::default().statuses.contains(&status))
    }

    /// Sending it again cannot repeat a side effect.
    pub(crate) fn had_no_effect(&self) -> bool {
        self.status.map_or(self.sent == Some(false), |status| status == 429)
    }

    /// The connection broke or stalled, which a second try often gets round at once.
    pub(crate) fn is_broken_connection(&self) -> bool {
        !matches!(
            self.fault,
            None | Some(Fault::NameNotFound | Fault::DnsFailed | Fault::ProxyFailed | Fault::LocalShortage)
        )
    }

    /// It may never have reached the host, as happens when our own network is down.
    pub(crate) fn may_be_cut_off(&self) -> bool {
        match self.fault {
            Some(Fault::NameNotFound | Fault::DnsFailed | Fault::ConnectFailed | Fault::NetworkError) => true,
            Some(Fault::Timeout) => {
                self.timeout == Some(Timer::Connect)
                    || !matches!(self.phase, Some(Phase::Body)) && self.sent != Some(true)
            }
            _ => false,
        }
    }

    /// The block to report: the one recognised, or else what a plain 403 amounts to.
    pub(crate) fn flagged(&self) -> Block {
        self.block.clone().unwrap_or_else(|| Block {
            kind: BlockKind::Denied,
            vendor: None,
            evidence: "status 403".into(),
        })
    }
}
