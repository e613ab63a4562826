//! One attempt on any client, and its report to the queue.

use std::future::poll_fn;

use forbear::{Asked, Attempt, Outcome, Queue, Report, Sequel, Transfer};
use http::response::Parts;
use reqwest::{
    ResponseBuilderExt, Url,
    header::{CONTENT_LENGTH, CONTENT_TYPE, HeaderMap},
};

use crate::{
    BoxError,
    body::{Body, Break, Watchdog},
    clock::Clock,
    download::Download,
    log,
    receipt::Receipt,
    request,
};

/// A response, read as far as the queue needs it.
pub(crate) struct Reply {
    pub(crate) url: Url,
    pub(crate) head: Parts,
    pub(crate) body: Body,
}

impl Reply {
    pub(crate) fn into_response(self) -> reqwest::Response {
        let Self { url, mut head, body } = self;
        head.extensions.extend(url_extension(url));
        http::Response::from_parts(head, reqwest::Body::wrap(body)).into()
    }
}

/// What a `reqwest::Response` that is made from parts takes its URL from.
fn url_extension(url: Url) -> http::Extensions {
    http::Response::builder().url(url).extensions_mut().map(std::mem::take).unwrap_or_default()
}

/// An attempt that got no response.
pub(crate) struct Mishap {
    outcome: Box<Outcome<'static>>,
    pub(crate) error: BoxError,
}

pub(crate) type Exchange = Result<Reply, Mishap>;

/// What an attempt needs of its pump.
pub(crate) struct Setup<'a> {
    pub(crate) attempt: &'a Attempt,
    pub(crate) transfer: Transfer,
    pub(crate) clock: Clock,
    /// The headers of its own host's login, whichever hop it is.
    pub(crate) login: HeaderMap,
    pub(crate) download: &'a mut Download,
    /// The queue's `handle_head`.
    pub(crate) handle_head: &'a (dyn Fn(&forbear::Response, Asked) -> Option<Sequel> + Sync),
}

/// Makes an attempt from a copy of its job's first request.
pub(crate) async fn exchange<F: Future<Output = Result<reqwest::Response, BoxError>>>(
    first: reqwest::Request,
    Setup { attempt, transfer, clock, login, download, handle_head }: Setup<'_>,
    send: impl FnOnce(reqwest::Request) -> F,
) -> Exchange {
    let (mut watchdog, mut receipt) = (Watchdog::new(transfer, clock), Receipt::default());
    let asked = Asked::by(first.headers().keys());
    download.begin(attempt.resume.as_ref().map_or(0, |resume| resume.from));
    let sending = async {
        let mut request = request::for_attempt(first, attempt, login)?;
        if attempt.must_record {
            receipt = Receipt::on(&mut request);
        }
        let url = request.url().clone();
        let response = receipt.watch(send(request)).await?;
        // reqwest makes up a URL for a response that was built without one, as a test's is.
        let is_made_up = response.url().host_str() == Some("no.url.provided.local");
        Ok((if is_made_up { url } else { response.url().clone() }, response))
    };
    let answer = tokio::select! {
        biased;
        answer = sending => answer.map_err(Break::Client),
        expiry = poll_fn(|cx| watchdog.poll_expiry(cx)) => Err(Break::Expired(expiry)),
    };
    let now = watchdog.now();
    let mishap = |broken: Break, transfer: &mut Transfer, held: Option<u64>| {
        let outcome = if receipt.is_sent { broken.outcome().sent(true) } else { broken.outcome() };
        let outcome = held.into_iter().fold(outcome, Outcome::bytes);
        Mishap { outcome: Box::new(transfer.describe(outcome, clock.now())), error: broken.into_error() }
    };
    let (url, response) = answer.map_err(|broken| mishap(broken, &mut watchdog.transfer, None))?;

    let (mut head, source) = http::Response::from(response).into_parts();
    let mut body = Body::new(source, watchdog);
    let sequel = handle_head(&forbear::Response::new(head.status.as_u16()).headers(&head.headers), asked);
    let is_resumable = sequel.is_some_and(|sequel| download.join(sequel, &mut head, &mut body));
    if head.headers.contains_key(CONTENT_LENGTH) {
        body.watchdog.transfer.handle_stated_length();
    }
    let content_type = head.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if let Some(ahead) = body.watchdog.transfer.handle_head(head.status.as_u16(), content_type, now)
        && let Err(broken) = body.read_ahead(ahead).await
    {
        let held = is_resumable.then(|| download.hold(&head, &mut body));
        return Err(mishap(broken, &mut body.watchdog.transfer, held));
    }
    Ok(Reply { url, head, body })
}

/// Tells the queue what came of an attempt. `None` if it has stopped waiting for that.
pub(crate) fn report(queue: &mut Queue, attempt: &Attempt, exchange: &mut Exchange, now: u64) -> Option<Report> {
    let (outcome, status) = match exchange {
        Ok(Reply { url, head, body }) => {
            let status = head.status.as_u16();
            let response = forbear::Response::new(status).headers(&head.headers).body(&body.ahead).url(url.as_str());
            (body.watchdog.transfer.describe(response, now), Some(status))
        }
        Err(mishap) => ((*mishap.outcome).clone(), None),
    };
    let report = queue.handle_outcome(attempt.id, outcome, now).ok()?;
    log::attempt(&attempt.job, status, &report.decision);
    Some(report)
}
