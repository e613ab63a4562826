//! What is kept beside each job in the queue.

use forbear::{Policy, Progress};
use reqwest::{
    Method, Url, Version,
    header::{HeaderName, HeaderValue},
};

use crate::{Failure, download::Download, exchange::Reply, failure::Last, request};

/// Requests with one key are fetched once.
pub(super) type Key = u128;

/// A hash of the method, the URL and the body. It is stored, so it is FNV-1a, and can never change.
pub(super) fn key_of(request: &reqwest::Request) -> Key {
    const BASIS: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
    const PRIME: u128 = 1 << 88 | 0x13b;
    let body = request.body().and_then(reqwest::Body::as_bytes).unwrap_or_default();
    let parts = [request.method().as_str().as_bytes(), b" ", request.url().as_str().as_bytes(), b" ", body];
    parts.into_iter().flatten().fold(BASIS, |hash, &byte| (hash ^ u128::from(byte)).wrapping_mul(PRIME))
}

/// Whether a header is left out of a stored crawl.
pub(super) fn is_secret((name, value): (&HeaderName, &HeaderValue), policy: &Policy) -> bool {
    value.is_sensitive() || policy.is_secret_header(name.as_str())
}

/// A frontier has millions, so a plain GET that waits in line has no more than its URL.
pub(super) struct Task {
    pub(super) key: Key,
    pub(super) url: String,
    pub(super) request: Option<Box<reqwest::Request>>,
    pub(super) visit: Option<Box<Visit>>,
    /// The user has its page or its failure. A canary may still need its request.
    pub(super) is_told: bool,
    /// It was restored without its secret headers.
    pub(super) lacks_secrets: bool,
}

#[derive(Default)]
pub(super) struct Visit {
    /// The response that was accepted, until it is delivered.
    pub(super) reply: Option<Box<Reply>>,
    pub(super) last: Last,
    pub(super) download: Download,
    /// Until the user has it, or another pass takes its place.
    pub(super) failure: Option<Failure>,
    /// How far it had got when it was last sent or restored. It stands in for a failure that nobody has seen yet.
    pub(super) progress: Option<Progress>,
}

impl Task {
    pub(super) fn new(key: Key, request: reqwest::Request) -> Self {
        let is_plain = request.method() == Method::GET
            && request.headers().is_empty()
            && request.body().is_none()
            && request.timeout().is_none()
            && request.version() == Version::default();
        let url = request.url().to_string();
        Self {
            key,
            url,
            request: (!is_plain).then(|| Box::new(request)),
            visit: None,
            is_told: false,
            lacks_secrets: false,
        }
    }

    /// The size of its headers and its body.
    pub(super) fn payload_bytes(request: &reqwest::Request) -> u32 {
        let headers = request.headers().iter().map(|(name, value)| name.as_str().len() + value.len());
        let body = request.body().and_then(reqwest::Body::as_bytes).map_or(0, <[u8]>::len);
        (headers.sum::<usize>() + body).try_into().unwrap_or(u32::MAX)
    }

    pub(super) fn visit(&mut self) -> &mut Visit {
        self.visit.get_or_insert_default()
    }

    /// A copy of its first request.
    pub(super) fn first(&mut self) -> reqwest::Request {
        match &mut self.request {
            Some(request) => request::copy(request),
            None => reqwest::Request::new(Method::GET, Url::parse(&self.url).expect("it was a Url before")),
        }
    }
}
