//! A job's first request, and what each of its attempts makes of it.

use base64::{Engine as _, engine::general_purpose::STANDARD};
use forbear::{Attempt, Job};
use percent_encoding::percent_decode_str;
use reqwest::{
    Method, Url,
    header::{AUTHORIZATION, CACHE_CONTROL, COOKIE, HeaderMap, HeaderValue},
};

use crate::{BoxError, Error};

/// What a [`Crawl`](crate::Crawl) takes: a URL, as text or parsed, or a whole `reqwest::Request`.
#[derive(Debug)]
pub struct Request {
    /// Or the text that is no URL.
    pub(crate) http: Result<reqwest::Request, String>,
    pub(crate) options: RequestOptions,
}

/// What HTTP cannot say of a request. Give it to [`Request::with_options`], or to the middleware as an extension.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RequestOptions {
    pub(crate) idempotent: Option<bool>,
    pub(crate) identity: Option<String>,
}

impl RequestOptions {
    /// Says whether sending it twice is harmless. By default that goes by its method, so it is not for a POST.
    #[must_use]
    pub fn with_idempotent(self, idempotent: bool) -> Self {
        Self { idempotent: Some(idempotent), ..self }
    }

    /// Names the proxy or account that sends it. Blocks and rate limits are kept apart for each.
    #[must_use]
    pub fn with_identity(self, identity: impl Into<String>) -> Self {
        Self { identity: Some(identity.into()), ..self }
    }

    /// The job for a request. A password in its URL becomes a header, so that no log, state or other host gets it.
    pub(crate) fn job(&self, request: &mut reqwest::Request) -> Result<Job, Error> {
        take_credentials(request);
        let url = request.url().as_str();
        let mut job = Job::new(url).map_err(|_| Error::InvalidUrl(url.into()))?.with_method(request.method().as_str());
        if let Some(idempotent) = self.idempotent {
            job = job.with_idempotent(idempotent);
        }
        if let Some(identity) = &self.identity {
            job = job.with_identity(identity);
        }
        Ok(if has_stream_body(request) { job.with_stream_body() } else { job })
    }
}

impl Request {
    /// Sets its options.
    #[must_use]
    pub fn with_options(self, options: RequestOptions) -> Self {
        Self { options, ..self }
    }
}

impl From<reqwest::Request> for Request {
    fn from(request: reqwest::Request) -> Self {
        Self { http: Ok(request), options: RequestOptions::default() }
    }
}

impl From<Url> for Request {
    fn from(url: Url) -> Self {
        reqwest::Request::new(Method::GET, url).into()
    }
}

impl From<&Url> for Request {
    fn from(url: &Url) -> Self {
        url.clone().into()
    }
}

impl From<&str> for Request {
    fn from(text: &str) -> Self {
        Url::parse(text).map(Self::from).unwrap_or_else(|_| {
            // A slash in a password is one way to spoil a URL.
            let shown =
                text.rsplit_once('@').filter(|(before, _)| before.contains(':')).map_or(text, |(_, after)| after);
            Self { http: Err(shown.to_owned()), options: RequestOptions::default() }
        })
    }
}

impl From<String> for Request {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&String> for Request {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

pub(crate) fn has_stream_body(request: &reqwest::Request) -> bool {
    request.body().is_some_and(|body| body.as_bytes().is_none())
}

fn take_credentials(request: &mut reqwest::Request) {
    let url = request.url_mut();
    if url.username().is_empty() && url.password().is_none() {
        return;
    }
    let pair = [url.username(), url.password().unwrap_or_default()].join(":");
    _ = (url.set_username(""), url.set_password(None));
    let encoded = STANDARD.encode(percent_decode_str(&pair).collect::<Vec<_>>());
    if let Ok(mut value) = HeaderValue::try_from(format!("Basic {encoded}")) {
        value.set_sensitive(true);
        request.headers_mut().entry(AUTHORIZATION).or_insert(value);
    }
}

/// A copy of the first request. A body that is a stream moves to the copy: the queue asks for it only once.
pub(crate) fn copy(first: &mut reqwest::Request) -> reqwest::Request {
    let stream = if has_stream_body(first) { first.body_mut().take() } else { None };
    let mut copy = first.try_clone().expect("only a stream cannot be cloned");
    if stream.is_some() {
        *copy.body_mut() = stream;
    }
    copy
}

/// Takes from a copy of the first request what its redirects have left behind, and adds what the queue asks for.
pub(crate) fn for_attempt(
    mut request: reqwest::Request,
    attempt: &Attempt,
    login: HeaderMap,
) -> Result<reqwest::Request, BoxError> {
    if attempt.job.url() != request.url().as_str() {
        *request.url_mut() = Url::parse(attempt.job.url())?;
    }
    for name in &attempt.drop_headers {
        request.headers_mut().remove(name);
    }
    request.headers_mut().extend(login);
    if !attempt.has_body {
        *request.method_mut() = attempt.job.method().parse()?;
        *request.body_mut() = None;
    }
    let own = request.headers().get(COOKIE).map(|value| String::from_utf8_lossy(value.as_bytes()));
    if let Some(cookies) = attempt.cookie_header(own.as_deref()) {
        request.headers_mut().insert(COOKIE, cookies.try_into()?);
    }
    if attempt.bypass_cache {
        request.headers_mut().entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-cache"));
    }
    for (name, value) in attempt.resume.iter().flat_map(|resume| &resume.headers) {
        request.headers_mut().insert(*name, value.try_into()?);
    }
    Ok(request)
}
