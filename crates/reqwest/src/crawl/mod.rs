//! Many URLs, each of which ends as a page or as a failure.

mod ledger;
mod logins;
mod page;
mod pump;
mod sender;
mod state;
mod task;

use std::{
    fmt,
    future::poll_fn,
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll},
};

use forbear::{Policy, Stats};
use futures_util::{
    Stream, StreamExt,
    stream::{BoxStream, SelectAll},
};
use reqwest::{Url, header::HeaderMap};
use tokio::{task::JoinSet, time::Sleep};

use self::{ledger::Ledger, logins::Logins, sender::Sender};
pub use self::{page::Page, state::State};
use crate::{BoxError, Error, Failure, Request, clock::Clock, error, lock};

type Scope = Box<dyn Fn(&Url) -> bool + Send>;

/// Fetches many URLs, as fast as each host allows. Every request that is added ends as one [`Page`] or one
/// [`Failure`], from [`next`](Self::next) or from the crawl as a `Stream`.
///
/// A request is begun only while you await the crawl. Dropping the crawl cancels those that are out.
pub struct Crawl {
    ledger: Arc<Mutex<Ledger>>,
    clock: Clock,
    sender: Sender,
    scope: Option<Scope>,
    logins: Logins,
    input: SelectAll<BoxStream<'static, Request>>,
    /// What is left of the queue's last `Pull`.
    wanted: u32,
    wanted_bytes: u64,
    /// Attempts and sign-ins.
    tasks: JoinSet<()>,
    timer: Option<Pin<Box<Sleep>>>,
}

impl Crawl {
    /// An empty crawl. `Policy::crawl()` has the defaults for one.
    pub fn new(policy: Policy) -> Result<Self, Error> {
        Ok(Self::on(Ledger::new(error::engine(policy)?), Clock::new()))
    }

    /// Goes on from a crawl's [`state`](Self::state), under a policy that may have changed.
    pub fn restore(policy: Policy, state: State) -> Result<Self, Error> {
        let clock = Clock::new();
        Ok(Self::on(state.open(error::engine(policy)?, clock.now()), clock))
    }

    fn on(ledger: Ledger, clock: Clock) -> Self {
        Self {
            sender: Sender::new(ledger.queue.engine().policy()),
            ledger: Arc::new(Mutex::new(ledger)),
            clock,
            scope: None,
            logins: Logins::default(),
            input: SelectAll::new(),
            wanted: 0,
            wanted_bytes: 0,
            tasks: JoinSet::new(),
            timer: None,
        }
    }

    /// Sends with your own client. Build it with `redirect::Policy::none()`, so that each hop is admitted under its
    /// own host. A client adds its default headers to every hop, so give secrets to
    /// [`with_headers`](Self::with_headers) or to each request instead.
    #[must_use]
    pub fn with_client(self, client: reqwest::Client) -> Self {
        self.with_transport(move |request| client.execute(request))
    }

    /// Sends with a function, such as a test's stand-in for a site. It may answer with an `http::Response`.
    #[must_use]
    pub fn with_transport<F, R, E>(mut self, send: impl Fn(reqwest::Request) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<R, E>> + Send + 'static,
        R: Into<reqwest::Response>,
        E: Into<BoxError>,
    {
        self.sender.transport = Arc::new(move |request| {
            let sending = send(request);
            Box::pin(async move { sending.await.map(Into::into).map_err(Into::into) })
        });
        self
    }

    /// Sets headers for every request that has none of that name. They are never stored, and a redirect to another
    /// origin leaves `Authorization`, `Cookie`, `Proxy-Authorization` and those in `guard.secret_headers` behind.
    #[must_use]
    pub fn with_headers(mut self, headers: HeaderMap) -> Self {
        self.sender.headers = headers;
        self
    }

    /// Fetches each origin's robots.txt, and obeys it for a product token such as `mybot`, or for `*`. A URL that it
    /// forbids fails as `RobotsDisallowed`. It does not set the `User-Agent`.
    #[must_use]
    pub fn with_robots(self, token: impl Into<String>) -> Self {
        lock(&self.ledger).queue.options_mut().robots = Some(token.into());
        self
    }

    /// Follows a redirect only to a URL that passes this test. Any other fails as `OutOfScope`, with nothing sent to it.
    /// A client of your own must have its redirects off.
    #[must_use]
    pub fn with_redirect_scope(mut self, test: impl Fn(&Url) -> bool + Send + 'static) -> Self {
        self.scope = Some(Box::new(test));
        self
    }

    /// Signs in to the hosts that match a pattern, such as `shop.example` or `*.shop.example`, whenever they answer with
    /// a 401 or a redirect to a sign-in page. Their requests wait meanwhile, at no cost in attempts.
    ///
    /// `sign_in` gets the host and the identity. The headers that it gives go on later requests to that host alone, and
    /// are never stored. If it keeps failing, or does not help, the requests fail as `LoginRequired`.
    pub fn with_login<F, E>(
        mut self,
        pattern: &str,
        sign_in: impl Fn(String, Option<String>) -> F + Send + Sync + 'static,
    ) -> Result<Self, Error>
    where
        F: Future<Output = Result<HeaderMap, E>> + Send + 'static,
        E: Into<BoxError>,
    {
        error::engine(Policy::default().with_host(pattern, |_| {}))?;
        lock(&self.ledger).queue.options_mut().logins.push(pattern.to_owned());
        self.logins.functions.push(Arc::new(move |host, identity| {
            let signing_in = sign_in(host, identity);
            Box::pin(async move { signing_in.await.map_err(Into::into) })
        }));
        Ok(self)
    }

    /// Sets the most requests at once, over all hosts. One counts until you have its result. The default is 32.
    ///
    /// # Panics
    ///
    /// If it is 0.
    #[must_use]
    pub fn with_concurrency(self, concurrency: u32) -> Self {
        assert!(concurrency > 0, "a crawl's concurrency must be at least 1");
        lock(&self.ledger).queue.set_concurrency(concurrency);
        self
    }

    /// Says whether dead letters get one more pass when all else has ended, as they do by default. Without it they
    /// are given as failures at once.
    #[must_use]
    pub fn with_second_pass(self, second_pass: bool) -> Self {
        lock(&self.ledger).queue.options_mut().second_pass = second_pass;
        self
    }

    /// Gives a page as soon as more than this much of its body has come, for [`Page::chunk`] to read the rest. Such a
    /// page counts as unfinished until it has been read or dropped.
    ///
    /// By default every body is read whole, up to `guard.max_body_bytes` or else 256 MiB.
    #[must_use]
    pub fn with_streaming_above(mut self, bytes: u64) -> Self {
        self.sender.streams_above = Some(bytes);
        self
    }

    /// Adds a URL or a `reqwest::Request`, at any time. Returns `false` if one with that method, URL and body has been
    /// added before, unless that ended as a [retryable](Failure::is_retryable) failure.
    pub fn add(&mut self, request: impl Into<Request>) -> Result<bool, Error> {
        lock(&self.ledger).add(request.into(), self.clock.now()).map_err(|(_, error)| error)
    }

    /// Adds what a stream gives, reading it only as far ahead as keeps the crawl busy. An item that `add` would
    /// refuse comes back as a failure.
    pub fn add_stream(&mut self, requests: impl Stream<Item: Into<Request>> + Send + 'static) {
        self.input.push(Box::pin(requests.map(|request| request.into())));
        lock(&self.ledger).queue.open_input();
    }

    /// The next result, in the order in which they are ready. `None` once all that was added has ended.
    ///
    /// Nothing is lost if the future is dropped, so it can be a branch of `select!`.
    pub async fn next(&mut self) -> Option<Result<Page, Failure>> {
        poll_fn(|cx| self.poll_result(cx)).await
    }

    /// All that is needed to [`restore`](Self::restore) it: each request whose result you have not had, which ones have
    /// been seen, and what is known of each host.
    pub fn state(&self) -> State {
        State::of(&lock(&self.ledger), self.clock.now())
    }

    /// Its totals, and the hosts that are paused.
    pub fn stats(&self) -> Stats {
        lock(&self.ledger).queue.engine().stats(self.clock.now())
    }
}

impl Stream for Crawl {
    type Item = Result<Page, Failure>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.poll_result(cx)
    }
}

impl fmt::Debug for Crawl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crawl").finish_non_exhaustive()
    }
}
