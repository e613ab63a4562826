//! A stand-in for the web, which answers from a function and notes what it is asked.

use std::{
    collections::VecDeque,
    convert::Infallible,
    io,
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use forbear::{Policy, Reason};
use forbear_reqwest::{Crawl, Middleware};
use http_body::Frame;
use reqwest::{Body, Client, Request, header::HeaderMap};
use reqwest_middleware::{ClientBuilder, ClientWithMiddleware, Next};
use tokio::time::{Instant, Sleep, sleep};

pub const LATENCY: Duration = Duration::from_millis(50);
pub const CHALLENGE: &str = "<title>Just a moment...</title><p>Checking your browser before accessing this site.</p>";

pub type Answer = http::Response<Body>;

#[derive(Clone, Debug)]
pub struct Seen {
    pub at: Duration,
    pub method: String,
    pub url: String,
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
    /// The earlier requests for its URL.
    pub repeats: usize,
}

#[derive(Clone)]
pub struct Site {
    start: Instant,
    seen: Arc<Mutex<Vec<Seen>>>,
    answer: Arc<dyn Fn(&Seen) -> Answer + Send + Sync>,
}

impl Site {
    pub fn new(answer: impl Fn(&Seen) -> Answer + Send + Sync + 'static) -> Self {
        Self { start: Instant::now(), seen: Arc::default(), answer: Arc::new(answer) }
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    pub async fn serve(self, request: Request) -> Result<Answer, Infallible> {
        let url = request.url().to_string();
        let seen = Seen {
            at: self.elapsed(),
            method: request.method().to_string(),
            repeats: self.seen.lock().unwrap().iter().filter(|each| each.url == url).count(),
            url,
            headers: request.headers().clone(),
            body: request.body().and_then(Body::as_bytes).map(<[u8]>::to_vec),
        };
        self.seen.lock().unwrap().push(seen.clone());
        sleep(LATENCY).await;
        Ok((self.answer)(&seen))
    }

    pub fn under(&self, crawl: Crawl) -> Crawl {
        let site = self.clone();
        crawl.with_transport(move |request| site.clone().serve(request))
    }

    pub fn crawl(&self, urls: impl IntoIterator<Item: Into<forbear_reqwest::Request>>) -> Crawl {
        let mut crawl = self.under(Crawl::new(Policy::crawl()).unwrap());
        for url in urls {
            assert!(crawl.add(url).unwrap());
        }
        crawl
    }

    pub fn client(&self, middleware: &Middleware) -> ClientWithMiddleware {
        ClientBuilder::new(plain_client().build().unwrap()).with(middleware.clone()).with(self.clone()).build()
    }
}

#[async_trait::async_trait]
impl reqwest_middleware::Middleware for Site {
    async fn handle(
        &self,
        request: Request,
        _: &mut http::Extensions,
        _: Next<'_>,
    ) -> reqwest_middleware::Result<reqwest::Response> {
        Ok(self.clone().serve(request).await.unwrap().into())
    }
}

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds far sooner than aws-lc")]
pub fn install_tls() {
    _ = rustls::crypto::ring::default_provider().install_default();
}

pub fn plain_client() -> reqwest::ClientBuilder {
    install_tls();
    Client::builder().no_proxy().tls_certs_only([])
}

pub fn urls(host: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("https://{host}/{number}")).collect()
}

pub fn post(url: &str) -> Request {
    let mut request = Request::new(reqwest::Method::POST, url.parse().unwrap());
    *request.body_mut() = Some("order=1".into());
    request
}

pub fn answer(status: u16, headers: &[(&str, &str)], body: impl Into<Body>) -> Answer {
    let head = headers.iter().fold(http::Response::builder(), |head, (name, value)| head.header(*name, *value));
    head.status(status).body(body.into()).unwrap()
}

pub fn page() -> Answer {
    answer(200, &[], "page")
}

/// Each result by its first URL, in the order of those.
pub async fn results(crawl: &mut Crawl) -> Vec<(String, Result<Bytes, Reason>)> {
    let mut all = Vec::new();
    while let Some(result) = crawl.next().await {
        all.push(match result {
            Ok(page) => (page.first_url().to_owned(), Ok(page.body().clone())),
            Err(failure) => (failure.url().to_owned(), Err(failure.reason())),
        });
    }
    all.sort();
    all
}

pub fn all_pages(urls: &[String]) -> Vec<(String, Result<Bytes, Reason>)> {
    let mut all: Vec<_> = urls.iter().map(|url| (url.clone(), Ok("page".into()))).collect();
    all.sort();
    all
}

#[derive(Clone)]
pub enum Step {
    Data(Vec<u8>),
    Wait(u64),
    Cut,
}

struct Script(VecDeque<Step>, Option<Pin<Box<Sleep>>>);

/// A body that takes these steps. A wait is in seconds.
pub fn script(steps: impl IntoIterator<Item = Step>) -> Body {
    Body::wrap(Script(steps.into_iter().collect(), None))
}

impl http_body::Body for Script {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        loop {
            if let Some(wait) = &mut self.1 {
                ready!(wait.as_mut().poll(cx));
            }
            match self.0.pop_front() {
                Some(Step::Wait(seconds)) => self.1 = Some(Box::pin(sleep(Duration::from_secs(seconds)))),
                Some(Step::Data(data)) => return Poll::Ready(Some(Ok(Frame::data(data.into())))),
                Some(Step::Cut) => return Poll::Ready(Some(Err(io::ErrorKind::ConnectionReset.into()))),
                None => return Poll::Ready(None),
            }
        }
    }
}
