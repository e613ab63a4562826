//! One queue for many tasks. Whoever tells it something also polls it, and posts each output to the call that it is for.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use forbear::{
    Asked, Attempt, Engine, Fault, Job, JobId, Output, Queue, QueueOptions, Report, Response, Sequel, Stats,
};
use tokio::{
    runtime::Handle,
    sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    task::JoinHandle,
    time::sleep_until,
};

use crate::{
    clock::Clock,
    exchange::{self, Exchange},
    lock, log,
};

#[derive(Clone)]
pub(super) struct Pump {
    pub(super) clock: Clock,
    shared: Arc<Mutex<Shared>>,
}

struct Shared {
    queue: Queue,
    calls: HashMap<JobId, UnboundedSender<Output>>,
    /// A task of its own, so that no call depends on another one being polled. There is none while nothing waits.
    timer: Option<(u64, JoinHandle<()>)>,
}

impl Pump {
    pub(super) fn new(engine: Engine) -> Self {
        let shared = Shared { queue: Queue::new(engine, QueueOptions::default()), calls: HashMap::new(), timer: None };
        Self { clock: Clock::new(), shared: Arc::new(Mutex::new(shared)) }
    }

    pub(super) fn stats(&self) -> Stats {
        lock(&self.shared).queue.engine().stats(self.clock.now())
    }

    pub(super) fn push(&self, job: Job) -> (Call, UnboundedReceiver<Output>) {
        let ((sender, outputs), runtime) = (unbounded_channel(), Handle::current());
        let id = self.turn(&runtime, |shared, now| {
            let id = shared.queue.push(job, now);
            shared.calls.insert(id, sender);
            id
        });
        (Call { pump: self.clone(), runtime, id }, outputs)
    }

    /// Makes a change, and does all that the queue then says.
    fn turn<T>(&self, runtime: &Handle, change: impl FnOnce(&mut Shared, u64) -> T) -> T {
        let shared = &mut *lock(&self.shared);
        let now = self.clock.now();
        let result = change(shared, now);
        self.run(shared, runtime, now);
        result
    }

    fn run(&self, shared: &mut Shared, runtime: &Handle, now: u64) {
        let wake_at = loop {
            let output = shared.queue.poll(now);
            let id = match &output {
                Output::Sleep { until, .. } => break Some(*until),
                Output::Idle | Output::Finished => break None,
                Output::Send(Attempt { id, .. }) | Output::Fail(forbear::Failure { id, .. }) => id,
                Output::Deliver { id, .. } | Output::Again { id, .. } => id,
                _ => continue,
            };
            if let Some(call) = shared.calls.get(id) {
                _ = call.send(output);
            }
        };
        if let Some((_, task)) = shared.timer.take_if(|(at, task)| Some(*at) != wake_at || task.is_finished()) {
            task.abort();
        }
        if let Some(at) = wake_at.filter(|_| shared.timer.is_none()) {
            let pump = self.clone();
            let ring = async move {
                sleep_until(pump.clock.instant(at)).await;
                pump.turn(&Handle::current(), |shared, _| shared.timer = None);
            };
            shared.timer = Some((at, runtime.spawn(ring)));
        }
    }
}

/// A job in the queue. Dropping it ends the job, wherever that is, at no cost to its host.
pub(super) struct Call {
    pump: Pump,
    /// Kept, because a response may be dropped outside any runtime.
    runtime: Handle,
    id: JobId,
}

impl Call {
    fn turn<T>(&self, change: impl FnOnce(&mut Queue, u64) -> T) -> T {
        self.pump.turn(&self.runtime, |shared, now| change(&mut shared.queue, now))
    }

    /// Its task may have been slow to wake, and its host paused meanwhile.
    pub(super) fn may_still_go(&self) -> bool {
        self.turn(|queue, now| queue.handle_delay(self.id, now)) == Ok(true)
    }

    pub(super) fn handle_head(&self, head: &Response, asked: Asked) -> Option<Sequel> {
        self.turn(|queue, now| queue.handle_head(self.id, head, asked, now)).ok()
    }

    pub(super) fn report(&self, attempt: &Attempt, tried: &mut Exchange) -> Option<Report> {
        self.turn(|queue, now| exchange::report(queue, attempt, tried, now))
    }

    /// Its body has ended, or has failed.
    pub(super) fn finish(self, fault: Option<Fault>) {
        let events = self.turn(|queue, now| match fault {
            Some(fault) => queue.handle_body_fault(self.id, fault, now),
            None => queue.handle_done(self.id, now),
        });
        log::events(&events.unwrap_or_default());
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.pump.turn(&self.runtime, |shared, now| {
            shared.calls.remove(&self.id);
            _ = shared.queue.cancel(self.id, now);
        });
    }
}
