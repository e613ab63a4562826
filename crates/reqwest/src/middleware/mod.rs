//! Calls that somebody awaits, on a reqwest-middleware client.

mod pump;

use std::fmt;

use forbear::{Output, Policy, Reason, Report, Stats, Transfer};
use futures_util::TryFutureExt;
use reqwest::header::HeaderMap;
use reqwest_middleware::{Error as CallError, Next};

use self::pump::Pump;
use crate::{
    BoxError, Error, Failure, RequestOptions,
    download::Download,
    error,
    exchange::{Exchange, Setup, exchange},
    failure::Last,
    request,
};

/// Retries, paces and backs off for a reqwest-middleware client. Its clones share one view of each host.
///
/// A call ends as it would in reqwest, with the response or the error of its last attempt. Where there is neither, as
/// with a block page, a timer that ran out or a host that is paused for too long, the error holds a [`Failure`].
///
/// ```no_run
/// # async fn run() -> Result<(), Box<dyn std::error::Error>> {
/// let client = reqwest_middleware::ClientBuilder::new(reqwest::Client::new())
///     .with(forbear_reqwest::Middleware::new(forbear::Policy::default())?)
///     .build();
/// let page = client.get("https://example.com/").send().await?.error_for_status()?.text().await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Middleware {
    pump: Pump,
}

impl Middleware {
    /// A middleware that knows nothing of any host.
    pub fn new(policy: Policy) -> Result<Self, Error> {
        Ok(Self { pump: Pump::new(error::engine(policy)?) })
    }

    /// Its totals, and the hosts that are paused.
    pub fn stats(&self) -> Stats {
        self.pump.stats()
    }
}

impl fmt::Debug for Middleware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Middleware").finish_non_exhaustive()
    }
}

#[async_trait::async_trait]
impl reqwest_middleware::Middleware for Middleware {
    async fn handle(
        &self,
        mut first: reqwest::Request,
        extensions: &mut http::Extensions,
        next: Next<'_>,
    ) -> Result<reqwest::Response, CallError> {
        let Ok(job) = extensions.get().unwrap_or(&RequestOptions::default()).job(&mut first) else {
            return next.run(first, extensions).await;
        };
        let clock = self.pump.clock;
        let (call, mut outputs) = self.pump.push(job);
        let mut last: Option<(Exchange, Option<Report>)> = None;
        let mut download = Download::default();
        loop {
            match (outputs.recv().await.expect("a call's sender stays as long as the call"), &mut last) {
                (Output::Send(attempt), _) if call.may_still_go() => {
                    let transfer = Transfer::new(attempt.timeouts, attempt.max_body_bytes, clock.now());
                    let (next, extensions) = (next.clone(), &mut *extensions);
                    let send = move |request| next.run(request, extensions).map_err(BoxError::from);
                    let setup = Setup {
                        attempt: &attempt,
                        transfer: transfer.with_endless_streams(),
                        clock,
                        login: HeaderMap::new(),
                        download: &mut download,
                        handle_head: &|head, asked| call.handle_head(head, asked),
                    };
                    let mut tried = exchange(request::copy(&mut first), setup, send).await;
                    let report = call.report(&attempt, &mut tried);
                    last = Some((tried, report));
                }
                (Output::Again { .. }, Some((Ok(reply), _))) => reply.body.abandon(),
                (Output::Deliver { .. }, _) => {
                    let Some((Ok(mut reply), _)) = last else { unreachable!("only a response is delivered") };
                    reply.body.when_closed(move |fault| call.finish(fault));
                    return Ok(reply.into_response());
                }
                (Output::Fail(failure), _) => return conclude(first.url().as_str(), &failure, last),
                _ => {}
            }
        }
    }
}

/// What a call that has got no page ends with.
fn conclude(
    url: &str,
    failure: &forbear::Failure,
    last: Option<(Exchange, Option<Report>)>,
) -> Result<reqwest::Response, CallError> {
    let last = match last {
        None => Last::default(),
        Some((Ok(reply), report)) => {
            let status = reply.head.status;
            let last = Last::new(report.as_ref(), Some(status), None);
            // These would pass `error_for_status`, and be taken for the page.
            let is_detour =
                status.is_redirection() && matches!(last.cause, Some(Reason::Redirect | Reason::LoginRequired));
            if !status.is_success() && !is_detour {
                return Ok(reply.into_response());
            }
            last
        }
        Some((Err(mishap), report)) => match mishap.error.downcast::<CallError>() {
            Ok(error) => return Err(*error),
            Err(error) => match error.downcast::<reqwest::Error>() {
                Ok(error) => return Err(CallError::Reqwest(*error)),
                Err(error) => Last::new(report.as_ref(), None, Some(error)),
            },
        },
    };
    Err(CallError::middleware(Failure::new(url, failure, last)))
}
