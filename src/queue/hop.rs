//! What redirects leave of a job's first request. It follows from the job alone, so a retry of a hop never gets back
//! what was dropped, and a job that starts over gets it all.

use super::robots::Fetch;
use crate::{model::Job, policy::Policy};

/// What belongs to the first origin.
const ORIGIN_HEADERS: [&str; 4] = ["authorization", "cookie", "proxy-authorization", "host"];
/// What describes the body.
const CONTENT_HEADERS: [&str; 5] =
    ["content-type", "content-length", "content-encoding", "content-language", "content-location"];
/// What asks for one page in particular.
const PAGE_HEADERS: [&str; 7] =
    ["accept", "range", "if-range", "if-match", "if-none-match", "if-modified-since", "if-unmodified-since"];

/// `fetch` is set if the job is for a robots.txt, and so has another's headers.
pub(super) fn dropped_headers(job: &Job, fetch: Option<Fetch>, policy: &Policy) -> Vec<String> {
    let mut names = Vec::new();
    if job.has_left_origin() || fetch.is_some_and(|fetch| fetch.is_away) {
        names.extend(ORIGIN_HEADERS.map(str::to_owned));
        // A chain may pass through any host, so a name that is secret on one is secret on all.
        for each in policy.variants() {
            names.extend(each.guard.secret_headers.iter().map(|name| name.to_ascii_lowercase()));
        }
    }
    if job.has_become_get() || fetch.is_some() {
        names.extend(CONTENT_HEADERS.map(str::to_owned));
    }
    if fetch.is_some() {
        names.extend(PAGE_HEADERS.map(str::to_owned));
    }
    names
}
