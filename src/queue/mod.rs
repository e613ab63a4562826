//! Many jobs: which goes next, and when each has ended. Whoever drives it only moves bytes and keeps time.

mod caller;
mod cookies;
mod download;
mod entry;
mod excuse;
mod holds;
mod hop;
mod inspect;
mod intake;
mod lines;
mod links;
mod logins;
mod notices;
mod options;
mod output;
mod passes;
mod places;
mod probes;
mod proxies;
mod repeats;
mod report;
mod restore;
mod robots;
mod sequel;
mod serve;
mod slab;
mod timers;
mod transfer;

use std::collections::VecDeque;

pub(crate) use self::caller::CallerId;
pub(crate) use self::entry::Pass;
#[cfg(feature = "wasm")]
pub(crate) use self::restore::follow_clock;
use self::{
    caller::{Caller, Callers},
    entry::{Entry, State},
    holds::Holds,
    lines::Lines,
    logins::Logins,
    notices::Notices,
    places::Places,
    proxies::Pool,
    repeats::Repeats,
    slab::{Keyed, Slab},
    timers::{Alarm, Timers},
};
pub use self::{
    entry::{JobId, Progress},
    inspect::Wait,
    notices::LongWait,
    options::{JobOptions, QueueOptions},
    output::{Attempt, Failure, Output, Report},
    sequel::{Asked, Cut, Resume, Sequel},
    transfer::{Expiry, ReadAhead, Transfer},
};
use crate::{
    engine::Engine,
    model::{Error, Job, Reason},
};

/// The caller that [`Queue::new`] opens. JavaScript opens one more for each driver that shares the engine.
const OWN: CallerId = 0;

/// Runs many jobs on an [`Engine`]: it has a line for each host, sits out every wait, follows redirects, sends
/// canaries and gives dead letters a second pass. Like the engine it reads no clock and does no I/O.
///
/// A *pump* drives it. After each `push` or `handle_*` call, and when its one timer fires, the pump calls
/// [`poll`](Self::poll) and does as it says, until that is to sleep. The queue knows a job by its [`JobId`]; its headers
/// and body stay with the pump until [`Output::Forget`].
///
/// ```
/// use forbear::{Engine, Job, Output, Policy, Queue, QueueOptions, Response};
///
/// let mut queue = Queue::new(Engine::new(Policy::crawl())?, QueueOptions::crawl());
/// let (mut now, mut pages) = (1_800_000_000_000, 0);
/// let mut answers = [Response::new(429).header("Retry-After", "30"), Response::new(200)].into_iter();
/// queue.push(Job::new("https://example.com/")?, now);
/// loop {
///     match queue.poll(now) {
///         Output::Send(attempt) => _ = queue.handle_outcome(attempt.id, answers.next().unwrap(), now)?,
///         Output::Deliver { id, .. } => {
///             pages += 1;
///             queue.handle_done(id, now)?;
///         }
///         Output::Fail(failure) => _ = queue.handle_done(failure.id, now)?,
///         Output::Sleep { until, .. } => now = until,
///         Output::Finished => break,
///         _ => {}
///     }
/// }
/// assert!(pages == 1 && now >= 1_800_000_030_000);
/// # Ok::<(), forbear::Error>(())
/// ```
#[derive(Debug)]
pub struct Queue {
    engine: Engine,
    entries: Slab<Entry>,
    /// How many jobs there have been, which tells a job from an earlier one in the same place.
    pushed: u32,
    /// What all its jobs count for in memory.
    bytes: u64,
    callers: Callers,
    lines: Lines,
    timers: Timers,
    holds: Holds,
    places: Places,
    logins: Logins,
    pools: Keyed<Pool>,
    repeats: Repeats,
    notices: Notices,
    outputs: VecDeque<Output>,
    /// Outputs that are for a caller, and not for one of its jobs.
    for_callers: VecDeque<(CallerId, Output)>,
    /// Hosts whose record in the fleet's store needs a look, and whether a line waits for that.
    pub(crate) to_share: VecDeque<(String, bool)>,
    /// Our own network has been found down, and no host has answered since.
    is_offline: bool,
}

impl Queue {
    /// An empty queue.
    pub fn new(engine: Engine, options: QueueOptions) -> Self {
        Self {
            engine,
            entries: Slab::default(),
            pushed: 0,
            bytes: 0,
            callers: Callers::with(Caller::new(OWN, options)),
            lines: Lines::default(),
            timers: Timers::default(),
            holds: Holds::default(),
            places: Places::default(),
            logins: Logins::default(),
            pools: Keyed::default(),
            repeats: Repeats::default(),
            notices: Notices::default(),
            outputs: VecDeque::new(),
            for_callers: VecDeque::new(),
            to_share: VecDeque::new(),
            is_offline: false,
        }
    }

    /// The engine, for its statistics and its snapshot.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// The engine, to merge what another knows of a host.
    pub fn engine_mut(&mut self) -> &mut Engine {
        &mut self.engine
    }

    /// Adds a job.
    pub fn push(&mut self, job: Job, now: u64) -> JobId {
        self.push_with(Progress::from(job), JobOptions::default(), now)
    }

    /// Adds a job with options of its own, or goes on with one as an earlier queue left it.
    pub fn push_with(&mut self, progress: impl Into<Progress>, options: JobOptions, now: u64) -> JobId {
        self.push_for(OWN, progress.into(), options, now)
    }

    pub(crate) fn push_for(&mut self, caller: CallerId, progress: Progress, options: JobOptions, now: u64) -> JobId {
        self.timers.tick(now);
        let Progress { mut job, not_before, may_have_effect, pass, earlier_attempts, .. } = progress.on_clock(now);
        if pass == Pass::Second {
            job.edit().patient_from.get_or_insert(now);
        }
        // Why it goes again is not stored, so the worst is assumed.
        let was_refused = job.attempts > 0;
        let index = self.insert(job, caller);
        self.count_bytes(index, options.payload_bytes);
        let options = JobOptions { payload_bytes: 0, ..options };
        if may_have_effect || was_refused || pass != Pass::First || options != JobOptions::default() {
            let extra = self.entries[index].edit();
            (extra.may_have_effect, extra.pass, extra.earlier_attempts) = (may_have_effect, pass, earlier_attempts);
            (extra.options, extra.was_refused) = (options, was_refused);
        }
        let id = self.id(index);
        if pass == Pass::Between && !may_have_effect {
            self.bury(index, not_before);
        } else if may_have_effect && !self.entries[index].job.is_idempotent() {
            self.give_up(index, Reason::OutcomeUnknown);
        } else {
            if !self.callers[caller].options.is_crawl {
                self.start_deadline(index);
            }
            self.enqueue(index, not_before.map_or(0, |at| at.saturating_sub(now)), Reason::ServerWait);
        }
        id
    }

    /// Sets the most jobs that are sent or handled at once. With 0, what is under way ends and nothing more begins.
    pub fn set_concurrency(&mut self, concurrency: u32) {
        self.callers[OWN].options.concurrency = concurrency;
    }

    /// Its options, to change before the first [`poll`](Self::poll).
    pub fn options_mut(&mut self) -> &mut QueueOptions {
        &mut self.callers[OWN].options
    }

    /// The next thing to do. Call it until it says [`Sleep`](Output::Sleep), [`Idle`](Output::Idle) or
    /// [`Finished`](Output::Finished).
    pub fn poll(&mut self, now: u64) -> Output {
        self.poll_callers(now).1
    }

    /// `poll`, with the caller that a `Pull`, a `LongWait` or a `Finished` is for.
    pub(crate) fn poll_callers(&mut self, now: u64) -> (CallerId, Output) {
        self.timers.tick(now);
        loop {
            if let Some(addressed) = self.for_callers.pop_front() {
                return addressed;
            }
            if let Some(output) = self.outputs.pop_front() {
                // Only now is its place free, so that a pump may keep payloads by place.
                if let Output::Forget { id } = output {
                    self.bytes -= self.entries.remove(id.index()).map_or(0, |entry| u64::from(entry.bytes));
                }
                return (OWN, output);
            }
            if let Some((caller, wait)) = self.notices.ready.pop_front() {
                return (caller, Output::LongWait(wait));
            }
            if let Some(alarm) = self.timers.pop_due() {
                self.ring(alarm, now);
            } else if let Some(line) = self.lines.pop_ready(&mut self.callers) {
                self.serve(line, now);
            } else if self.review_holds() || self.review_logins() {
                continue;
            } else if let Some((caller, (count, bytes))) = self.callers.pull(&mut self.timers) {
                return (caller, Output::Pull { count, bytes });
            } else if !self.begin_second_pass(now) {
                break;
            }
        }
        if let Some(caller) = self.callers.remove_finished(OWN) {
            return (caller, Output::Finished);
        }
        self.drop_needless_review();
        let output = match self.timers.first() {
            Some((until, alarm)) => Output::Sleep { until, reason: self.reason_of(alarm) },
            None if self.callers.are_finished() => Output::Finished,
            None => Output::Idle,
        };
        (OWN, output)
    }

    fn ring(&mut self, alarm: Alarm, now: u64) {
        match alarm {
            Alarm::Line(line) => self.lines.wake(line, &mut self.callers, &mut self.timers),
            Alarm::Delay(index) => self.join_line(index),
            Alarm::Deadline(index) => {
                self.detach(index, now);
                self.fail_at_deadline(index);
            }
            Alarm::Login(login) => self.ring_login(login),
            Alarm::Intake(caller) => self.callers[caller].review_intake(),
            Alarm::Notice(_) => self.review_waits(now),
        }
    }

    /// Ends a job, wherever it is. An attempt that is out costs nothing, and its host is not blamed.
    /// For a canary it says that the request cannot be made, which proves nothing of the pages that are held.
    /// For a robots.txt it says the same, and the job that it was for fails.
    pub fn cancel(&mut self, id: JobId, now: u64) -> Result<(), Error> {
        self.timers.tick(now);
        let index = self.find(id, |state| state != State::Ended)?;
        self.detach(index, now);
        if self.entries[index].is_canary() {
            self.drop_canary(index)
        } else if self.entries[index].extra().robots.is_some() {
            self.give_up(index, Reason::CallerError)
        } else {
            self.end(index)
        }
        Ok(())
    }

    /// Opens a caller: a share of the queue with its own concurrency, input and end. It goes when it has finished.
    #[cfg(feature = "wasm")]
    pub(crate) fn open(&mut self, caller: CallerId, options: QueueOptions) {
        self.callers.open(caller, options);
    }

    /// Ends every job of a caller, and the caller.
    #[cfg(feature = "wasm")]
    pub(crate) fn close(&mut self, caller: CallerId, now: u64) {
        self.timers.tick(now);
        self.lines.remove_caller(caller, &mut self.callers, &mut self.timers);
        self.forget_witnesses(caller);
        if let Some(own) = self.callers.get_mut(caller) {
            own.passes = Default::default();
        }
        let is_own = |entry: &Entry| entry.caller == caller && entry.state != State::Ended;
        for index in self.entries.iter().filter(|(_, entry)| is_own(entry)).map(|(at, _)| at).collect::<Vec<_>>() {
            self.detach(index, now);
            self.end(index);
        }
        self.forget_logins(caller);
        self.callers.remove(caller, &mut self.timers);
    }

    fn insert(&mut self, job: Job, caller: CallerId) -> u32 {
        self.pushed = self.pushed.wrapping_add(1);
        self.callers[caller].unfinished += 1;
        self.entries.insert(Entry::new(job, caller, self.pushed))
    }

    fn id(&self, index: u32) -> JobId {
        JobId::new(index, self.entries[index].serial)
    }

    /// Where a job is, if it is in a state that the call is meant for.
    fn find(&self, id: JobId, is_expected: impl Fn(State) -> bool) -> Result<u32, Error> {
        let index = id.index();
        let is_there = self.entries.get(index).is_some_and(|entry| is_expected(entry.state)) && self.id(index) == id;
        if is_there { Ok(index) } else { Err(Error::UnexpectedJob) }
    }

    /// Moves a job to a state, and keeps its caller's count of slots and of unfinished jobs.
    fn set_state(&mut self, index: u32, state: State) {
        let entry = &mut self.entries[index];
        let before = std::mem::replace(&mut entry.state, state);
        if let Some(caller) = self.callers.get_mut(entry.caller) {
            caller.count(before, state, entry.bytes);
        }
    }

    /// Takes a job out of whatever it stands in: a line, a delay, an attempt or a hold.
    fn detach(&mut self, index: u32, now: u64) {
        let entry = &self.entries[index];
        match entry.state {
            State::InLine => self.lines.leave(entry, index, &mut self.callers, &mut self.timers),
            State::Delayed => self.timers.cancel(entry.extra().not_before, Alarm::Delay(index)),
            State::Out => self.take_back(index, now),
            State::Held => self.drop_held(index),
            State::Parked => self.unpark(index),
            _ => {}
        }
        if self.entries[index].state != State::Dead {
            self.set_state(index, State::Loose);
        }
    }

    /// The job is over. Its payload is forgotten, unless a canary may need it.
    fn end(&mut self, index: u32) {
        self.stop_deadline(index);
        let caller = self.entries[index].caller;
        if self.entries[index].state == State::Dead {
            self.callers[caller].passes.remove(index);
        }
        self.set_state(index, State::Ended);
        let extra = self.entries[index].extra();
        match (extra.canary_of, extra.robots) {
            (Some(canary_of), _) => self.end_canary(index, canary_of),
            (_, Some(fetch)) => self.end_fetch(index, fetch),
            _ => self.forget_if_unused(index),
        }
    }

    fn forget_if_unused(&mut self, index: u32) {
        let entry = &self.entries[index];
        if entry.state == State::Ended && entry.pins == 0 {
            self.outputs.push_back(Output::Forget { id: self.id(index) });
        }
    }
}
