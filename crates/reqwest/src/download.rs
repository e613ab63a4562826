//! The bytes of a body that was cut while it was read ahead, for a later attempt to go on from.

use forbear::Sequel;
use http::response::Parts;
use reqwest::{
    StatusCode,
    header::{CONTENT_LENGTH, CONTENT_RANGE, HeaderMap, HeaderName, LAST_MODIFIED, TRANSFER_ENCODING},
};

use crate::body::Body;

#[derive(Default)]
pub(crate) struct Download {
    /// Those of the response that began it.
    headers: HeaderMap,
    bytes: Vec<u8>,
}

impl Download {
    /// Keeps the bytes that an attempt goes on from, and no more.
    pub(crate) fn begin(&mut self, from: u64) {
        self.bytes.truncate(from.try_into().unwrap_or(usize::MAX));
    }

    /// Makes a response one with the whole body, as the queue says. Returns whether that can be resumed if it is cut.
    pub(crate) fn join(&mut self, sequel: Sequel, head: &mut Parts, body: &mut Body) -> bool {
        if sequel == Sequel::Aside {
            return false;
        }
        let held = std::mem::take(self);
        match sequel {
            Sequel::Start { length, is_resumable, .. } => {
                body.go_on_from(Vec::new(), length);
                is_resumable
            }
            Sequel::Continuation { length, .. } => {
                let own = head.headers.iter().filter(|(name, _)| !is_of_body(name));
                let all = own.chain(held.headers.iter().filter(|(name, _)| is_of_body(name)));
                head.headers = all.map(|(name, value)| (name.clone(), value.clone())).collect();
                _ = (head.headers.remove(CONTENT_RANGE), head.headers.remove(TRANSFER_ENCODING));
                head.headers.insert(CONTENT_LENGTH, length.into());
                head.status = StatusCode::OK;
                body.go_on_from(held.bytes, Some(length));
                true
            }
            _ => {
                body.skip();
                false
            }
        }
    }

    /// Takes what a response had brought when it failed. Returns how many bytes that is.
    pub(crate) fn hold(&mut self, head: &Parts, body: &mut Body) -> u64 {
        *self = Self { headers: head.headers.clone(), bytes: std::mem::take(&mut body.ahead).into() };
        self.bytes.len() as u64
    }
}

fn is_of_body(name: &HeaderName) -> bool {
    name.as_str().starts_with("content-") || name == LAST_MODIFIED
}
