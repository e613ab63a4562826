//! A response that has been accepted.

use std::{fmt, future::poll_fn, pin::Pin};

use bytes::Bytes;
use forbear::Junk;
use http_body::Body as _;
use reqwest::{StatusCode, Url, header::HeaderMap};

use crate::{BoxError, exchange::Reply};

/// A response that a [`Crawl`](crate::Crawl) has accepted.
pub struct Page {
    reply: Box<Reply>,
    body: Bytes,
    is_whole: bool,
    first_url: String,
    attempts: u32,
    junk: Option<Junk>,
}

impl Page {
    pub(super) fn new(reply: Box<Reply>, first_url: String, attempts: u32, junk: Option<Junk>) -> Self {
        Self { body: reply.body.ahead.clone(), is_whole: reply.body.is_whole(), reply, first_url, attempts, junk }
    }

    /// The final URL, after any redirects. Join a relative link to it.
    pub fn url(&self) -> &Url {
        &self.reply.url
    }

    /// The URL that was asked for.
    pub fn first_url(&self) -> &str {
        &self.first_url
    }

    /// The status.
    pub fn status(&self) -> StatusCode {
        self.reply.head.status
    }

    /// The headers.
    pub fn headers(&self) -> &HeaderMap {
        &self.reply.head.headers
    }

    /// The attempts that it took, over all passes.
    pub fn attempts(&self) -> u32 {
        self.attempts
    }

    /// Set if this is not the page that was wanted, such as an empty script shell or "not found" sent as a 200. With
    /// [`JunkPolicy::Reject`](forbear::JunkPolicy::Reject) such a page is a failure instead.
    pub fn junk(&self) -> Option<&Junk> {
        self.junk.as_ref()
    }

    /// The body, or its first part if it is not [whole](Self::is_whole).
    pub fn body(&self) -> &Bytes {
        &self.body
    }

    /// Whether [`body`](Self::body) is all of it, as it is unless you ask for
    /// [streaming](crate::Crawl::with_streaming_above).
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// The next piece of the body, from its start. After an error, drop what you have: the page comes again, or its
    /// failure does.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>, BoxError> {
        while let Some(frame) = poll_fn(|cx| Pin::new(&mut self.reply.body).poll_frame(cx)).await {
            if let Ok(data) = frame?.into_data() {
                return Ok(Some(data));
            }
        }
        Ok(None)
    }

    /// The page as reqwest would have given it, for `text()`, `json()` and the like.
    pub fn into_response(self) -> reqwest::Response {
        self.reply.into_response()
    }
}

impl fmt::Debug for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Page")
            .field("url", &self.url().as_str())
            .field("status", &self.status())
            .finish_non_exhaustive()
    }
}
