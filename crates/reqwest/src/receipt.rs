//! Finds out that a request has gone out, where reqwest's error says that it has not.
//!
//! A client that follows redirects gives the same "connection refused" for a POST that never left as for the GET after
//! its 303. But it keeps a body for as long as it may have to send it, so one that it lets go of midway has been sent.

use std::{future::poll_fn, pin::pin, sync::Arc};

use bytes::Bytes;

struct Marked {
    bytes: Vec<u8>,
    _mark: Arc<()>,
}

impl AsRef<[u8]> for Marked {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

#[derive(Default)]
pub(crate) struct Receipt {
    mark: Option<Arc<()>>,
    pub(crate) is_sent: bool,
}

impl Receipt {
    /// Marks the request's body, which stays plain bytes to whoever looks at it.
    pub(crate) fn on(request: &mut reqwest::Request) -> Self {
        let Some(bytes) = request.body().map_or(Some(&[][..]), reqwest::Body::as_bytes) else { return Self::default() };
        let mark = Arc::new(());
        *request.body_mut() = Some(Bytes::from_owner(Marked { bytes: bytes.to_vec(), _mark: mark.clone() }).into());
        Self { mark: Some(mark), is_sent: false }
    }

    /// Awaits the client's answer.
    pub(crate) async fn watch<T>(&mut self, sending: impl Future<Output = T>) -> T {
        let mut sending = pin!(sending);
        poll_fn(|cx| {
            let poll = sending.as_mut().poll(cx);
            self.is_sent |= poll.is_pending() && self.mark.as_ref().is_some_and(|mark| Arc::strong_count(mark) == 1);
            poll
        })
        .await
    }
}
