//! One request, with its whole body, under the engine's timers.

use std::time::Duration;

use forbear::{Fault, Outcome, Phase, Response, Timeouts, Timer};
use reqwest::{Client, StatusCode, header::HeaderMap};
use tokio::time::{Instant, timeout, timeout_at};

const MAX_BODY_BYTES: usize = 64 << 20;

pub struct Page {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Page {
    pub fn outcome(&self) -> Outcome<'_> {
        Response::new(self.status.as_u16()).headers(&self.headers).body(&self.body).into()
    }
}

/// An attempt that got no page.
type Failure = Box<Outcome<'static>>;

pub async fn attempt(client: &Client, url: &str, timeouts: Timeouts) -> Result<Page, Failure> {
    let total = Duration::from_millis(timeouts.total_ms);
    timeout(total, exchange(client, url, timeouts)).await.map_err(|_| Outcome::timeout(Timer::Total))?
}

async fn exchange(client: &Client, url: &str, timeouts: Timeouts) -> Result<Page, Failure> {
    // reqwest keeps the connect timer, and does not say when it has connected.
    let first_byte = Duration::from_millis(timeouts.connect_ms + timeouts.silence_ms);
    let mut response = timeout(first_byte, client.get(url).send())
        .await
        .map_err(|_| Outcome::timeout(Timer::Silence))?
        .map_err(|error| Outcome::error(&error))?;

    let mut page = Page { status: response.status(), headers: response.headers().clone(), body: Vec::new() };
    match read_body(&mut response, &mut page.body, timeouts).await {
        Err(failure) if page.status.is_success() => Err(failure.phase(Phase::Body).into()),
        // A 429 and its Retry-After count even if the body is broken.
        _ => Ok(page),
    }
}

/// A trickle counts as silence: the timer starts again only once enough bytes have come.
async fn read_body(response: &mut reqwest::Response, body: &mut Vec<u8>, timeouts: Timeouts) -> Result<(), Failure> {
    let silence = Duration::from_millis(timeouts.silence_ms);
    let enough = (silence.as_secs_f64() * f64::from(timeouts.min_bytes_per_second)) as usize;
    let (mut deadline, mut counted) = (Instant::now() + silence, 0);
    loop {
        let chunk = timeout_at(deadline, response.chunk()).await.map_err(|_| Outcome::timeout(Timer::Silence))?;
        let Some(chunk) = chunk.map_err(|error| Outcome::error(&error))? else { return Ok(()) };
        body.extend_from_slice(&chunk);
        if body.len() > MAX_BODY_BYTES {
            return Err(Outcome::from(Fault::BodyTooLarge).into());
        }
        if body.len() - counted >= enough {
            (deadline, counted) = (Instant::now() + silence, body.len());
        }
    }
}
