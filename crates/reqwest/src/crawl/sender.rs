//! How a crawl makes its attempts.

use std::{
    mem::{replace, take},
    sync::{Arc, Mutex, OnceLock},
    time::Duration,
};

use forbear::{Attempt, Policy, Robots, Transfer};
use futures_util::future::BoxFuture;
use reqwest::{Client, header::HeaderMap, redirect};

use super::ledger::Ledger;
use crate::{
    BoxError,
    clock::Clock,
    exchange::{Setup, exchange},
    lock,
};

/// Many sites refuse a request that has no `User-Agent`, and reqwest sends none.
const USER_AGENT: &str = concat!("forbear/", env!("CARGO_PKG_VERSION"));

type Transport = dyn Fn(reqwest::Request) -> BoxFuture<'static, Result<reqwest::Response, BoxError>> + Send + Sync;

pub(super) struct Sender {
    pub(super) transport: Arc<Transport>,
    pub(super) headers: HeaderMap,
    pub(super) streams_above: Option<u64>,
}

impl Sender {
    /// Its client is built for the first request, so that a crawl with another never loads the system's certificates.
    pub(super) fn new(policy: &Policy) -> Self {
        let connect_ms = policy.variants().map(|each| each.timeouts.connect_ms).max().unwrap_or_default();
        let build = move || {
            let builder = Client::builder().user_agent(USER_AGENT).redirect(redirect::Policy::none());
            builder
                .retry(reqwest::retry::never())
                .connect_timeout(Duration::from_millis(connect_ms))
                .build()
                .map_err(Arc::new)
        };
        let client = OnceLock::new();
        let transport: Arc<Transport> = Arc::new(move |request| {
            let client = client.get_or_init(build).clone();
            Box::pin(async move { Ok(client?.execute(request).await?) })
        });
        Self { transport, headers: HeaderMap::new(), streams_above: None }
    }

    /// One attempt, with its report.
    pub(super) fn send(
        &self,
        mut first: reqwest::Request,
        attempt: Attempt,
        ledger: Arc<Mutex<Ledger>>,
        clock: Clock,
    ) -> impl Future<Output = ()> + use<> {
        let own = replace(first.headers_mut(), self.headers.clone());
        first.headers_mut().extend(own);
        let (transport, streams_above) = (self.transport.clone(), self.streams_above);
        async move {
            // Its task may have been slow to start, and its host paused meanwhile.
            if lock(&ledger).queue.handle_delay(attempt.id, clock.now()) != Ok(true) {
                return;
            }
            let transfer = Transfer::new(attempt.timeouts, attempt.max_body_bytes, clock.now());
            let transfer = match streams_above {
                _ if attempt.robots_for.is_some() => transfer.with_read_ahead(Robots::MAX_BYTES as u64),
                Some(bytes) => transfer.with_read_ahead(bytes).with_endless_streams(),
                None => transfer.with_whole_body(),
            };
            let mut download =
                lock(&ledger).visit(attempt.id).map(|visit| take(&mut visit.download)).unwrap_or_default();
            let login = lock(&ledger).credentials.headers(&attempt.job);
            let setup = Setup {
                attempt: &attempt,
                transfer,
                clock,
                login,
                download: &mut download,
                handle_head: &|head, asked| lock(&ledger).queue.handle_head(attempt.id, head, asked, clock.now()).ok(),
            };
            let tried = exchange(first, setup, &*transport).await;
            lock(&ledger).report(&attempt, tried, download, clock.now());
        }
    }
}
