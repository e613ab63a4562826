//! Boils a response or an error down to an [`Observation`].

use super::{
    block,
    classify::{self, Failure},
    scan::{Wanted, scan},
    server_hint::{self, Hints, vendors},
};
use crate::{
    model::{BlockKind, Job, Observation, Outcome, Response, location},
    policy::Policy,
};

impl Outcome<'_> {
    /// A client's error, as it is. The engine classifies it by its chain of sources. One that stands for a status, as
    /// that of reqwest's `error_for_status` does, counts as that status, but has lost the response's `Retry-After`.
    pub fn error(error: &(dyn std::error::Error + 'static)) -> Self {
        match classify::status_of(error) {
            Some(status) => Response::new(status).into(),
            None => Self::failure(classify::classify_std(error)),
        }
    }

    pub(crate) fn failure(Failure { fault, phase, unsent }: Failure) -> Self {
        Observation { fault: Some(fault), phase, sent: unsent.then_some(false), ..Observation::default() }.into()
    }

    /// Adds what the response shows to `known`.
    pub(crate) fn reduce(&mut self, job: &Job, policy: &Policy, now: u64) {
        if let Some(response) = &self.response {
            self.print = self.known.read(response, job, policy, now);
        }
    }
}

impl Observation {
    /// Returns the page's print.
    fn read(&mut self, response: &Response, job: &Job, policy: &Policy, now: u64) -> Option<u64> {
        self.status = Some(response.status);
        if matches!(response.status, 301..=303 | 307 | 308) {
            let base = response.url.unwrap_or(job.url());
            let resolved = |to: &str| {
                location::resolve(location::first_of(to), Some(base))
                    .map(location::without_credentials)
                    .unwrap_or_default()
            };
            self.location = self.location.take().or_else(|| response.headers.get("location").map(resolved));
        }
        if response.body.is_some() {
            self.bytes = self.bytes.or(Some(response.length as u64));
        }
        let print = self.read_page(response, job, policy);
        self.read_limits(response, policy, now);
        print
    }

    fn read_page(&mut self, response: &Response, job: &Job, policy: &Policy) -> Option<u64> {
        // Any other status says by itself that this is not the page.
        let junk = policy.junk.is_some() && matches!(response.status, 200 | 203);
        let own =
            policy.block.as_ref().map(|own| block::Extras { markers: &own.markers, login_paths: &own.login_paths });
        let extras = own.or(junk.then(block::Extras::default))?;
        let hashes = junk || policy.block.as_ref().is_some_and(|block| block.canary);
        let seen = scan(response, Some(job.first_url()), Wanted { extras, junk, hashes });
        self.junk = seen.junk.or(self.junk.take());
        if let Some(blocking) = &policy.block {
            let login = || block::login_redirect(job.first_url(), self.location.as_deref()?, extras);
            self.block = seen.block.or_else(login).or(self.block.take());
            if blocking.canary {
                self.likeness = seen.likeness.or(self.likeness);
            }
        }
        seen.print
    }

    fn read_limits(&mut self, response: &Response, policy: &Policy, now: u64) {
        let mut hints = if response.headers.is_empty() {
            Hints { retry_after_ms: self.retry_after_ms, quota: self.quota }
        } else {
            server_hint::read(&response.headers, now, policy.pace.reset_in_ms)
        };
        let is_worded = self.block.as_ref().is_some_and(|block| block.kind == BlockKind::RateLimit);
        let is_refusal = vendors::read(response, is_worded, now, &mut hints);
        (self.retry_after_ms, self.quota) = (hints.retry_after_ms, hints.quota);
        self.throttled |= is_refusal && response.status != 429 && response.status < 500;
        if self.throttled && is_worded && response.status < 300 {
            self.block = None;
        }
    }
}
