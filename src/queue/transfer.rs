//! One attempt on the wire: when it has taken too long, when its body is only a trickle or is too large, and how much
//! of that to read before the outcome is reported.

use serde::Serialize;

use crate::{
    model::{Fault, Outcome, Phase, Timeouts, Timer, Timings, time::ms},
    policy::DEFAULT_TOTAL_MS,
};

/// An error page is read only to see whether it is a block, and must not delay its host's pause for long.
const ERROR_PAGE: ReadAhead = ReadAhead { bytes: 1 << 20, within_ms: Some(500), may_fail: true };

/// On the default total timer, a body earns another second for each this many bytes, so one that keeps moving is not
/// cut off. A body of a stated length will end, and may be as slow as a bad modem.
const STATED_BYTES_PER_SECOND: u64 = 4 << 10;
/// One of no stated length may be a radio station, so it must be faster than those, and earns only so much.
const UNSTATED_BYTES_PER_SECOND: u64 = 32 << 10;
const MOST_UNSTATED_MS: u64 = 2 * 3_600_000;

/// A timer is looked at this many times while it runs. A stall shows only as a look that comes late, so it costs an
/// attempt at most one part in this many of its time.
const LOOKS: u64 = 4;

/// With no `guard.maxBodyBytes`, a body this large is a bomb if it has expanded more than this many times. Text expands
/// 5 to 20 times, and gzip at its limit 1,000 times.
const BOMB_BYTES: u64 = 1 << 30;
const BOMB_EXPANSION: u64 = 200;

/// At a stop, how long a request that cannot be repeated has to finish. Docker kills a process after 10 s.
const STOP_GRACE_MS: u64 = 5000;

/// How much of a body to read before the outcome is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReadAhead {
    /// Read until the body ends, or more than this has come.
    pub bytes: u64,
    /// Stop reading after this long.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within_ms: Option<u64>,
    /// Report the response even if its body fails: its status is the news.
    pub may_fail: bool,
}

/// A timer that has run out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Expiry {
    /// Which.
    pub timer: Timer,
    /// Its length.
    pub after_ms: u64,
}

/// The timers of one [`Attempt`](crate::Attempt), from the lookup to the end of the body. While the pump waits for the
/// network it keeps one timer, for [`wake_at`](Self::wake_at), and asks [`expiry`](Self::expiry) when that fires.
/// Its times need not be Unix times: take them from a monotonic clock.
///
/// ```
/// use forbear::{Admission, Engine, Job, Policy, Timer, Transfer};
///
/// let job = Job::new("https://example.com/")?;
/// let Admission::Send { timeouts, .. } = Engine::new(Policy::default())?.admit(&job, 0) else { unreachable!() };
/// let mut transfer = Transfer::new(timeouts, None, 0);
/// transfer.handle_head(200, "text/html", 100);
/// // A byte every 20 s is within the silence timer each time, and is still no sign of life.
/// transfer.handle_read(100);
/// transfer.handle_chunk(1, 20_100).unwrap();
/// transfer.handle_read(20_100);
/// assert_eq!(transfer.expiry(30_100).map(|expiry| expiry.timer), Some(Timer::Silence));
/// # Ok::<(), forbear::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Transfer {
    timeouts: Timeouts,
    read_ahead_bytes: u64,
    max_body_bytes: Option<u64>,
    allows_endless: bool,
    sent_at: u64,
    /// `None` until the head is in, for a client that does not tell its phases.
    phase: Option<Phase>,
    phase_at: u64,
    /// The request has provably not gone out yet.
    is_connecting: bool,
    /// The length of the connect or silence timer, and when it runs out.
    quiet_ms: u64,
    quiet_at: u64,
    read_at: u64,
    /// After a stall, no timer runs out before this, so that what has arrived can be read.
    last_look_at: Option<u64>,
    /// The time spent waiting, and the bytes that came, since the body last showed life.
    waited_ms: u64,
    credit: u64,
    bytes: u64,
    /// How many of them there were on the wire, if that is known.
    packed_bytes: Option<u64>,
    is_endless: bool,
    is_length_stated: bool,
    /// It is a page whose end is still to come.
    is_partial: bool,
    timings: Timings,
}

impl Transfer {
    /// Most pages fit, and so are retried if they are cut; 32 of them at once are still 256 MiB at most.
    const READ_AHEAD_BYTES: u64 = 8 << 20;
    /// Far above any page, and an endless body reaches it long before it has filled the memory.
    const MOST_WHOLE_BYTES: u64 = 256 << 20;

    /// For a client that does not say when it has connected: the connect and silence timers add up until the head.
    pub fn new(timeouts: Timeouts, max_body_bytes: Option<u64>, now: u64) -> Self {
        let quiet_ms = timeouts.connect_ms.saturating_add(timeouts.silence_ms);
        Self {
            timeouts,
            read_ahead_bytes: Self::READ_AHEAD_BYTES,
            max_body_bytes,
            allows_endless: false,
            sent_at: now,
            phase: None,
            phase_at: now,
            is_connecting: false,
            quiet_ms,
            quiet_at: now.saturating_add(quiet_ms),
            read_at: now,
            last_look_at: None,
            waited_ms: 0,
            credit: 0,
            bytes: 0,
            packed_bytes: None,
            is_endless: false,
            is_length_stated: false,
            is_partial: false,
            timings: Timings::default(),
        }
    }

    /// For a client that calls [`handle_phase`](Self::handle_phase), with `FirstByte` just before it writes the request.
    #[must_use]
    pub fn with_phases(self) -> Self {
        let quiet_ms = self.timeouts.connect_ms;
        Self { is_connecting: true, quiet_ms, quiet_at: self.sent_at.saturating_add(quiet_ms), ..self }
    }

    /// Sets how much of a page is read before it is reported. The default is 8 MiB.
    #[must_use]
    pub fn with_read_ahead(self, bytes: u64) -> Self {
        Self { read_ahead_bytes: bytes, ..self }
    }

    /// For a pump that holds each page whole: all of it is read before it is reported, and where the policy sets no limit
    /// to that, 256 MiB is the limit.
    #[must_use]
    pub fn with_whole_body(self) -> Self {
        let max_body_bytes = self.max_body_bytes.or(Some(Self::MOST_WHOLE_BYTES));
        Self { read_ahead_bytes: u64::MAX, max_body_bytes, ..self }
    }

    /// For a response whose reader can stop: an event stream is then reported at once, and may go on for ever.
    #[must_use]
    pub fn with_endless_streams(self) -> Self {
        Self { allows_endless: true, ..self }
    }

    /// Says that a phase begins.
    pub fn handle_phase(&mut self, phase: Phase, now: u64) {
        if self.phase == Some(phase) {
            return;
        }
        self.lap(now);
        if phase == Phase::Body {
            self.timings.first_byte_ms.get_or_insert(ms(now.saturating_sub(self.phase_at)));
        }
        (self.phase, self.phase_at) = (Some(phase), now);
        if matches!(phase, Phase::FirstByte | Phase::Body) {
            (self.is_connecting, self.quiet_ms) = (false, self.timeouts.silence_ms);
            self.quiet_at = now.saturating_add(self.quiet_ms);
        }
    }

    /// Says that the response's head is in. Returns how much of its body to read, if any, before reporting it.
    pub fn handle_head(&mut self, status: u16, content_type: &str, now: u64) -> Option<ReadAhead> {
        const EVENTS: &str = "text/event-stream";
        self.handle_phase(Phase::Body, now);
        if !matches!(status, 200..=299) {
            return Some(ERROR_PAGE);
        }
        let is_events = content_type.trim_start().get(..EVENTS.len()).is_some_and(|it| it.eq_ignore_ascii_case(EVENTS));
        self.is_endless = is_events && self.allows_endless;
        self.is_partial = !self.is_endless;
        self.is_partial.then_some(ReadAhead { bytes: self.read_ahead_bytes, within_ms: None, may_fail: false })
    }

    /// Says that the head has stated the body's length, which lets a slow download go on for longer.
    pub fn handle_stated_length(&mut self) {
        self.is_length_stated = true;
    }

    /// Says that the wait for a chunk of the body begins. Only such time is silence, so a slow reader is not taken for a
    /// silent server. Returns the total timer, if that ran out while nobody was reading.
    pub fn handle_read(&mut self, now: u64) -> Option<Expiry> {
        self.read_at = now;
        self.quiet_at = now.saturating_add(self.quiet_ms.saturating_sub(self.waited_ms));
        (now >= self.after_last_look(self.total_at()))
            .then_some(Expiry { timer: Timer::Total, after_ms: self.total_ms() })
    }

    /// Says that the pump's timer is overdue by `late_ms`, as when the process was busy or suspended. Call it before
    /// anything else at `now`. That time is not the server's, and counts in no timer and no timing.
    pub fn handle_stall(&mut self, late_ms: u64, now: u64) {
        for instant in [&mut self.sent_at, &mut self.phase_at, &mut self.quiet_at, &mut self.read_at] {
            *instant = instant.saturating_add(late_ms);
        }
        // It is given once, or a process that is always late would never time out.
        if self.expiry(now).is_some() {
            self.last_look_at.get_or_insert(now.saturating_add(late_ms.min(self.look_ms())));
        }
    }

    /// Says how many bytes of a compressed body have come, before decoding. Without it, a bomb is not known as one.
    pub fn handle_packed(&mut self, bytes_so_far: u64) {
        self.packed_bytes = Some(bytes_so_far);
    }

    /// Says that a chunk of this many decoded bytes has come. It fails if the body is now too large.
    pub fn handle_chunk(&mut self, bytes: u64, now: u64) -> Result<(), Fault> {
        self.lap(now);
        self.waited_ms = self.waited_ms.saturating_add(now.saturating_sub(self.read_at));
        (self.credit, self.bytes) = (self.credit.saturating_add(bytes), self.bytes.saturating_add(bytes));
        self.timings.longest_silence_ms = Some(self.timings.longest_silence_ms.unwrap_or(0.0).max(ms(self.waited_ms)));
        let Timeouts { min_bytes_per_second, silence_ms, .. } = self.timeouts;
        if self.is_endless || self.credit.saturating_mul(1000) >= silence_ms.saturating_mul(min_bytes_per_second.into())
        {
            (self.waited_ms, self.credit) = (0, 0);
        }
        let unless_bomb = self.packed_bytes.map(|packed| packed.saturating_mul(BOMB_EXPANSION).max(BOMB_BYTES));
        let most = self.max_body_bytes.or(unless_bomb);
        if most.is_some_and(|most| self.bytes > most) { Err(Fault::BodyTooLarge) } else { Ok(()) }
    }

    /// Says that the body has ended.
    pub fn handle_end(&mut self, now: u64) {
        _ = self.handle_chunk(0, now);
        self.is_partial = false;
    }

    /// Whether any of the request may have gone out.
    pub fn may_have_left(&self) -> bool {
        !self.is_connecting
    }

    /// How long a request that cannot be repeated may go on when its crawl is stopped. One that has not left has no time.
    pub fn stop_grace_ms(&self) -> u64 {
        if self.may_have_left() { STOP_GRACE_MS } else { 0 }
    }

    fn look_ms(&self) -> u64 {
        (self.quiet_ms.min(self.timeouts.silence_ms).min(self.timeouts.total_ms) / LOOKS).max(1)
    }

    fn after_last_look(&self, at: u64) -> u64 {
        at.max(self.last_look_at.unwrap_or(0))
    }

    fn total_at(&self) -> u64 {
        if self.is_endless { u64::MAX } else { self.sent_at.saturating_add(self.total_ms()) }
    }

    fn total_ms(&self) -> u64 {
        let earned_ms = match self.is_length_stated {
            _ if !Self::gives_way(self.timeouts) => 0,
            true => self.bytes / STATED_BYTES_PER_SECOND * 1000,
            false => (self.bytes / UNSTATED_BYTES_PER_SECOND * 1000).min(MOST_UNSTATED_MS),
        };
        self.timeouts.total_ms.saturating_add(earned_ms)
    }

    /// The default total timer is there to end what would never end. One that was set is the user's own limit.
    pub(super) fn gives_way(timeouts: Timeouts) -> bool {
        timeouts.total_ms == DEFAULT_TOTAL_MS && !timeouts.is_firm
    }

    /// Whether a body has had all the time that one of no known length can earn. It is then not tried again at once.
    pub(super) fn has_run_too_long(length: Option<u64>, sent_at: u64, now: u64) -> bool {
        length.is_none() && now.saturating_sub(sent_at) >= MOST_UNSTATED_MS
    }

    /// When to ask for the [`expiry`](Self::expiry). It is mostly early: a timer that comes late is the only sign of a
    /// [stall](Self::handle_stall), and one timer serves a healthy attempt from start to end.
    pub fn wake_at(&self, now: u64) -> u64 {
        self.after_last_look(self.quiet_at.min(self.total_at())).min(now.saturating_add(self.look_ms()))
    }

    /// The timer that has run out, if one has.
    pub fn expiry(&self, now: u64) -> Option<Expiry> {
        let quiet = if self.is_connecting { Timer::Connect } else { Timer::Silence };
        let (at, timer, after_ms) = if self.total_at() <= self.quiet_at {
            (self.total_at(), Timer::Total, self.total_ms())
        } else {
            (self.quiet_at, quiet, self.quiet_ms)
        };
        (now >= self.after_last_look(at)).then_some(Expiry { timer, after_ms })
    }

    /// Adds what it has seen to the attempt's outcome: the timings, and for a failure its phase and whether the request
    /// had gone out.
    pub fn describe<'a>(&mut self, outcome: impl Into<Outcome<'a>>, now: u64) -> Outcome<'a> {
        let mut outcome = outcome.into();
        if outcome.known.fault.is_none() {
            outcome.known.partial = self.is_partial;
        } else if let Some(phase) = self.phase {
            self.lap(now);
            outcome = outcome.watched(Some(phase), Some(!self.is_connecting));
        }
        outcome.timings(self.timings)
    }

    /// Records the time of the phase so far.
    fn lap(&mut self, now: u64) {
        let timings = &mut self.timings;
        let slot = match self.phase {
            None => return,
            Some(Phase::Dns) => &mut timings.dns_ms,
            Some(Phase::Connect) => &mut timings.connect_ms,
            Some(Phase::Tls) => &mut timings.tls_ms,
            Some(Phase::FirstByte) => &mut timings.first_byte_ms,
            Some(Phase::Body) => &mut timings.body_ms,
        };
        *slot = Some(ms(now.saturating_sub(self.phase_at)));
    }
}
