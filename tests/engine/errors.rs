//! Errors in words: a client's chain of sources going in, and reasons coming out.

use std::{error::Error, fmt};

use forbear::{NotPublic, Outcome, Reason};

use crate::rig::*;

#[derive(Debug)]
struct Link(&'static str, Option<Box<Link>>);

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl Error for Link {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.1.as_deref()?)
    }
}

fn reason_for(outer: &'static str, source: &'static str) -> Reason {
    let error = Link(outer, Some(Box::new(Link(source, None))));
    Rig::fixed().attempt(&page(0), Outcome::error(&error)).reason
}

#[test]
fn a_vague_error_is_named_by_its_source() {
    assert_eq!(reason_for("error sending request", "received fatal alert: InternalError"), Reason::TlsFailed);
    assert_eq!(reason_for("error decoding response body", "error reading a body from connection"), Reason::BodyCut);
}

#[test]
fn an_exact_error_is_not_renamed_by_a_vague_source() {
    assert_eq!(reason_for("CONNECT proxy failed", "connection error"), Reason::ProxyFailed);
}

#[test]
fn a_reason_prints_as_its_code_and_a_refused_address_as_its_kind() {
    assert_eq!(Reason::AttemptsSpent.to_string(), "attempts_spent");
    assert_eq!(NotPublic::Private.to_string(), "a private address");
}

#[test]
fn an_error_that_stands_for_a_status_is_read_as_that_status() {
    for (message, reason) in [
        ("HTTP status client error (429 Too Many Requests) for url (https://a.test/)", Reason::RateLimited),
        ("HTTP status client error (404 Not Found) for url (https://a.test/500)", Reason::NotFound),
        ("HTTP status server error (503 Back soon)", Reason::ServerError),
        ("http status: 502", Reason::ServerError),
        ("http status: 200", Reason::CallerError),
        ("could not parse \"HTTP status client error (429)\"", Reason::CallerError),
    ] {
        assert_eq!(reason_for("fetching the list", message), reason, "{message}");
    }
}

#[test]
fn a_tokio_timeout_is_a_timeout_that_may_have_been_sent() {
    assert_eq!(reason_for("fetching the list", "deadline has elapsed"), Reason::Timeout);
    let elapsed = Link("deadline has elapsed", None);
    assert_eq!(Rig::fixed().attempt(&post(), Outcome::error(&elapsed)).reason, Reason::OutcomeUnknown);
}
