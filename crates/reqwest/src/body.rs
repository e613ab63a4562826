//! A response's body under its attempt's timers: the part that has been read ahead, and the rest as a stream.

use std::{
    future::poll_fn,
    io, mem,
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use forbear::{Expiry, Fault, Outcome, ReadAhead, Timer, Transfer};
use http_body::{Body as _, Frame, SizeHint};
use reqwest::header::HeaderMap;
use tokio::time::{Sleep, sleep_until, timeout};

use crate::{BoxError, clock::Clock};

/// Room is made for a stated length at once, which saves copying. Few pages are longer, and a server may lie.
const MOST_RESERVED_BYTES: u64 = 1 << 21;

/// Why an attempt broke off.
pub(crate) enum Break {
    Client(BoxError),
    Expired(Expiry),
    TooLarge,
    /// Its parts do not add up to the length that they state.
    WrongLength,
}

impl Break {
    pub(crate) fn outcome(&self) -> Outcome<'static> {
        match self {
            Self::Client(error) => Outcome::error(&**error),
            Self::Expired(expiry) => Outcome::timeout(expiry.timer),
            Self::TooLarge | Self::WrongLength => self.fault().into(),
        }
    }

    fn fault(&self) -> Fault {
        match self {
            Self::Client(_) | Self::WrongLength => Fault::BodyCut,
            Self::Expired(_) => Fault::Timeout,
            Self::TooLarge => Fault::BodyTooLarge,
        }
    }

    pub(crate) fn into_error(self) -> BoxError {
        match self {
            Self::Client(error) => error,
            Self::Expired(Expiry { timer, after_ms, .. }) => {
                let what = if timer == Timer::Total { "the response was not over" } else { "the server was silent" };
                let message = format!("{what} after {:?}", Duration::from_millis(after_ms));
                io::Error::new(io::ErrorKind::TimedOut, message).into()
            }
            Self::WrongLength => {
                io::Error::new(io::ErrorKind::InvalidData, "the body does not have its stated length").into()
            }
            Self::TooLarge => {
                io::Error::new(io::ErrorKind::FileTooLarge, "the body is over its limit: see guard.max_body_bytes")
                    .into()
            }
        }
    }
}

/// One attempt's `Transfer`, with the one timer that it needs.
pub(crate) struct Watchdog {
    pub(crate) transfer: Transfer,
    clock: Clock,
    timer: Pin<Box<Sleep>>,
    /// When the timer is to fire, while it is waited for.
    due_at: Option<u64>,
}

impl Watchdog {
    pub(crate) fn new(transfer: Transfer, clock: Clock) -> Self {
        Self {
            timer: Box::pin(sleep_until(clock.instant(transfer.wake_at(clock.now())))),
            transfer,
            clock,
            due_at: None,
        }
    }

    /// The time. If the timer is overdue, its task was not run, and the server is not to blame for that.
    pub(crate) fn now(&mut self) -> u64 {
        let now = self.clock.now();
        if let Some(due_at) = self.due_at.take().filter(|&at| at < now) {
            self.transfer.handle_stall(now - due_at, now);
        }
        now
    }

    pub(crate) fn poll_expiry(&mut self, cx: &mut Context<'_>) -> Poll<Expiry> {
        loop {
            let now = self.now();
            if let Some(expiry) = self.transfer.expiry(now) {
                return Poll::Ready(expiry);
            }
            let due_at = *self.due_at.insert(self.transfer.wake_at(now));
            self.timer.as_mut().reset(self.clock.instant(due_at));
            ready!(self.timer.as_mut().poll(cx));
        }
    }
}

enum Rest {
    Flowing { source: reqwest::Body, is_reading: bool },
    Broken(Break),
    Ended,
}

/// Hears that a body has ended or been dropped, or of its fault.
type OnClose = Box<dyn FnOnce(Option<Fault>) + Send + Sync>;

pub(crate) struct Body {
    /// What has been read ahead, and not yet taken.
    pub(crate) ahead: Bytes,
    pub(crate) watchdog: Watchdog,
    trailers: Option<HeaderMap>,
    /// The bytes still to come, if it is for us to count them.
    missing: Option<u64>,
    rest: Rest,
    on_close: Option<OnClose>,
}

impl Body {
    pub(crate) fn new(source: reqwest::Body, watchdog: Watchdog) -> Self {
        let rest = Rest::Flowing { source, is_reading: false };
        Self { ahead: Bytes::new(), watchdog, trailers: None, missing: None, rest, on_close: None }
    }

    pub(crate) fn is_whole(&self) -> bool {
        matches!(self.rest, Rest::Ended)
    }

    /// Puts bytes from an earlier attempt before it. With them it must come to `length`.
    pub(crate) fn go_on_from(&mut self, held: Vec<u8>, length: Option<u64>) {
        // They count towards the limit on its size, which the next chunk then meets.
        _ = self.watchdog.transfer.handle_chunk(held.len() as u64, self.watchdog.clock.now());
        self.missing = length.map(|length| length.saturating_sub(held.len() as u64));
        self.ahead = held.into();
    }

    /// Makes it empty, unread.
    pub(crate) fn skip(&mut self) {
        self.rest = Rest::Flowing { source: reqwest::Body::default(), is_reading: false };
    }

    /// Fails if the body does, unless that is to show only to somebody who reads it.
    pub(crate) async fn read_ahead(&mut self, ahead: ReadAhead) -> Result<(), Break> {
        let mut bytes = Vec::from(mem::take(&mut self.ahead));
        bytes.reserve(self.size_hint().lower().min(MOST_RESERVED_BYTES) as usize);
        let reading = async {
            while bytes.len() as u64 <= ahead.bytes
                && let Some(frame) = poll_fn(|cx| self.poll_rest(cx)).await
            {
                match frame?.into_data() {
                    Ok(data) => bytes.extend_from_slice(&data),
                    Err(frame) => self.trailers = frame.into_trailers().ok(),
                }
            }
            Ok(())
        };
        let within = ahead.within_ms.map_or(Duration::MAX, Duration::from_millis);
        let result = timeout(within, reading).await.unwrap_or(Ok(()));
        self.ahead = bytes.into();
        match result {
            Err(broken) if ahead.may_fail => self.rest = Rest::Broken(broken),
            result => result?,
        }
        Ok(())
    }

    /// Lets go of its connection, because the job goes on without it.
    #[cfg(feature = "middleware")]
    pub(crate) fn abandon(&mut self) {
        if matches!(self.rest, Rest::Flowing { .. }) {
            let why = "the rest of this body was dropped, because the request was to be sent again";
            self.rest = Rest::Broken(Break::Client(why.into()));
        }
    }

    /// Calls back once nothing more is to come from the network, which may be at once.
    pub(crate) fn when_closed(&mut self, on_close: impl FnOnce(Option<Fault>) + Send + Sync + 'static) {
        match self.rest {
            Rest::Flowing { .. } => self.on_close = Some(Box::new(on_close)),
            Rest::Broken(_) | Rest::Ended => on_close(None),
        }
    }

    fn close(&mut self, fault: Option<Fault>) {
        self.rest = Rest::Ended;
        if let Some(on_close) = self.on_close.take() {
            on_close(fault);
        }
    }

    fn poll_rest(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Break>>> {
        let next = ready!(self.poll_source(cx));
        match &next {
            Some(Ok(_)) => {}
            Some(Err(broken)) => self.close(Some(broken.fault())),
            None => self.close(None),
        }
        Poll::Ready(next)
    }

    fn poll_source(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Break>>> {
        let Rest::Flowing { source, is_reading } = &mut self.rest else {
            let Rest::Broken(broken) = mem::replace(&mut self.rest, Rest::Ended) else { return Poll::Ready(None) };
            return Poll::Ready(Some(Err(broken)));
        };
        let (now, transfer) = (self.watchdog.now(), &mut self.watchdog.transfer);
        if !mem::replace(is_reading, true)
            && let Some(expiry) = transfer.handle_read(now)
        {
            return Poll::Ready(Some(Err(Break::Expired(expiry))));
        }
        let Poll::Ready(next) = Pin::new(source).poll_frame(cx) else {
            return self.watchdog.poll_expiry(cx).map(|expiry| Some(Err(Break::Expired(expiry))));
        };
        *is_reading = false;
        if next.is_none() {
            if self.missing.is_some_and(|missing| missing > 0) {
                return Poll::Ready(Some(Err(Break::WrongLength)));
            }
            transfer.handle_end(now);
        }
        Poll::Ready(next.map(|frame| {
            let frame = frame.map_err(|error| Break::Client(error.into()))?;
            let bytes = frame.data_ref().map_or(0, Bytes::len) as u64;
            transfer.handle_chunk(bytes, now).map_err(|_| Break::TooLarge)?;
            if let Some(missing) = &mut self.missing {
                *missing = missing.checked_sub(bytes).ok_or(Break::WrongLength)?;
            }
            Ok(frame)
        }))
    }
}

impl http_body::Body for Body {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        if !self.ahead.is_empty() {
            return Poll::Ready(Some(Ok(Frame::data(mem::take(&mut self.ahead)))));
        }
        let next = ready!(self.poll_rest(cx)).map(|frame| frame.map_err(Break::into_error));
        Poll::Ready(next.or_else(|| self.trailers.take().map(|trailers| Ok(Frame::trailers(trailers)))))
    }

    fn size_hint(&self) -> SizeHint {
        let rest = match &self.rest {
            Rest::Flowing { source, .. } => source.size_hint().exact(),
            Rest::Broken(_) => None,
            Rest::Ended => Some(0),
        };
        rest.map(|rest| SizeHint::with_exact(rest.saturating_add(self.ahead.len() as u64))).unwrap_or_default()
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        self.close(None);
    }
}
