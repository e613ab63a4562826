//! Many APIs say "not now" without a 429 or a `Retry-After`. Taken at its status, such a refusal is stored as data,
//! given up for good, or asked again too soon.

mod reply;
mod table;

use self::{
    reply::Reply,
    table::{SIGNS, Sign},
};
use super::{Hints, value};
use crate::{
    model::{Headers, Quota, Response, hash},
    observe::page::json::listed,
};

/// What shows that a response is about a limit.
#[derive(Clone, Copy, Default)]
struct Limit {
    is_named: bool,
    /// The wait to keep if the response names none.
    usual_wait_ms: Option<u64>,
}

impl Limit {
    fn note(&mut self, usual_wait_ms: Option<u64>) {
        (self.is_named, self.usual_wait_ms) = (true, self.usual_wait_ms.max(usual_wait_ms));
    }

    /// Takes in what may be an error code, with or without a namespace before it.
    fn note_code(&mut self, text: &str) {
        let last = text.rsplit(['#', '.', '/']).next().unwrap_or_default();
        let code: String = last.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
        for sign in SIGNS {
            if let Sign::Code(codes, usual_wait_ms) = *sign
                && listed(codes, &code)
            {
                self.note(usual_wait_ms);
            }
        }
    }
}

/// Adds what the response says in a vendor's way to what its standard headers have said. `is_worded` tells that its
/// wording has been recognised as that of a rate limit. Returns whether it turns the request away for now.
pub(crate) fn read(response: &Response, is_worded: bool, now: u64, hints: &mut Hints) -> bool {
    let (status, is_success) = (response.status, matches!(response.status, 200..=299));
    // These are the answer about the URL or the caller, whatever else is said.
    if !is_success && matches!(status, 0..=399 | 401 | 404 | 410) {
        return false;
    }
    let reply = Reply::read(response, super::server_now(&response.headers, now));
    if let Some(rest_ms) = reply.rest_ms.filter(|_| hints.quota.is_none_or(|quota| quota.remaining > 0)) {
        hints.quota = Some(Quota { reset_ms: Some(rest_ms), ..Quota::default() });
    }

    let mut limit = if is_success && !reply.is_failure { Limit::default() } else { reply.limit };
    limit.is_named |= is_worded && (reply.is_json || !is_success);
    for sign in SIGNS {
        if let Sign::CodeHeader(name) = *sign
            && let Some(text) = response.headers.get(name)
        {
            text.split([':', ',']).for_each(|code| limit.note_code(code));
        }
    }
    // With no word of a limit, a failure that says more than that may be a record of some job's failure.
    if is_success && !limit.is_named && (!reply.is_failure || reply.has_other_fields) {
        return false;
    }

    // Only a reply that is known to be about a limit is searched all over for its wait.
    let is_about_waiting = limit.is_named || matches!(status, 429 | 503);
    let in_body = if is_about_waiting { reply.wait_ms.max(reply.loose_wait_ms) } else { reply.wait_ms };
    hints.retry_after_ms = longer(hints.retry_after_ms, in_body);
    let has_spent_quota = hints.quota.is_some_and(|quota| quota.remaining == 0 && quota.reset_ms > Some(0));
    if is_about_waiting && hints.retry_after_ms.is_none_or(|wait| wait == 0) && !has_spent_quota {
        hints.retry_after_ms = reply.prose_wait_ms.or(limit.usual_wait_ms).or(hints.retry_after_ms);
    }
    // Some APIs send `Retry-After` on every response, beside the quota that is left.
    let is_asked = in_body > Some(0) || hints.retry_after_ms > Some(0) && hints.quota.is_none_or(|q| q.remaining == 0);
    limit.is_named || (is_success && is_asked)
}

/// The longer of a header's wait and a body's, unless the body only repeats the header's in milliseconds.
fn longer(header: Option<u64>, body: Option<u64>) -> Option<u64> {
    let is_repeat = header.zip(body).is_some_and(|(header, body)| (header / 2..=header).contains(&(body / 1000)));
    if is_repeat { header } else { header.max(body) }
}

/// The name, hashed, of the quota that the headers are about.
pub(super) fn quota_name(headers: &Headers) -> Option<u32> {
    let names = |name: &str| SIGNS.iter().any(|sign| matches!(sign, Sign::QuotaName(end) if name.ends_with(end)));
    headers.iter().find(|(name, text)| !text.is_empty() && names(name)).map(|(_, text)| hash::name(text))
}

/// The room in a bucket that drains steadily. A full one has room for one request once that has drained.
pub(super) fn bucket(headers: &Headers) -> Option<Quota> {
    SIGNS.iter().find_map(|sign| {
        let Sign::Bucket(name, drain_ms) = *sign else { return None };
        let (used, size) = headers.get(name)?.split_once('/')?;
        let remaining = value::count(size)?.saturating_sub(value::count(used)?);
        let reset_ms = (remaining == 0).then_some(drain_ms);
        Some(Quota { remaining, reset_ms, limit: Some(remaining.max(1)), ..Quota::default() })
    })
}
