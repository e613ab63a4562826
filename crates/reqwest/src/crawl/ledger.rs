//! The queue, and the requests and results that go with its ids. The crawl shares it with its attempts, so that an
//! outcome counts at once, even while nobody reads.

use std::{
    collections::{HashMap, HashSet, VecDeque, hash_map::Entry},
    task::Waker,
};

use forbear::{Action, Attempt, Engine, Fault, Job, JobId, JobOptions, Junk, Progress, Queue, QueueOptions, Reason};

use super::logins::Credentials;
use super::task::{Key, Task, Visit, is_secret, key_of};
use crate::{
    Error, Failure, Request,
    download::Download,
    exchange::{self, Exchange},
    failure::Last,
    log, request,
};

/// What waits for the user.
pub(super) enum Ready {
    Page {
        id: JobId,
        attempts: u32,
        junk: Option<Junk>,
    },
    /// A failure that is final. The job keeps its slot until the user has it.
    Failed(JobId),
}

/// A job that is not in the queue, with what it needs to go on.
pub(super) struct Parked {
    pub(super) task: Task,
    pub(super) progress: Progress,
}

pub(super) struct Ledger {
    pub(super) queue: Queue,
    pub(super) tasks: HashMap<JobId, Task>,
    pub(super) seen: HashSet<Key>,
    /// Restored jobs whose secret headers were not stored, until they are added again.
    pub(super) orphans: HashMap<Key, Parked>,
    pub(super) ready: VecDeque<Ready>,
    /// Jobs that have left the queue with a failure that the user has yet to get.
    pub(super) ended: VecDeque<Task>,
    /// Items of an input that are no request.
    pub(super) rejected: VecDeque<Failure>,
    pub(super) credentials: Credentials,
    /// That of the task that awaits the crawl.
    pub(super) waker: Option<Waker>,
}

impl Ledger {
    pub(super) fn new(engine: Engine) -> Self {
        let queue = Queue::new(engine, QueueOptions::crawl());
        let (tasks, seen, orphans, ready, ended, rejected, credentials) = Default::default();
        Self { queue, tasks, seen, orphans, ready, ended, rejected, credentials, waker: None }
    }

    /// Says whether it was new. The error comes with the URL.
    pub(super) fn add(&mut self, Request { http, options }: Request, now: u64) -> Result<bool, (String, Error)> {
        let mut request = http.map_err(|text| (text.clone(), Error::InvalidUrl(text)))?;
        request.url_mut().set_fragment(None);
        let job = options.job(&mut request).map_err(|error| (request.url().to_string(), error))?;
        if request::has_stream_body(&request) {
            return Err((request.url().to_string(), Error::StreamBody));
        }
        let key = key_of(&request);
        if let Entry::Occupied(orphan) = self.orphans.entry(key) {
            // A link to the same URL has its key too, and would get what a stranger gets.
            if request.headers().iter().any(|header| is_secret(header, self.queue.engine().policy())) {
                let Parked { task, progress } = orphan.remove();
                self.push(Task { visit: task.visit, ..Task::new(key, request) }, progress, now);
            }
            return Ok(false);
        }
        if self.seen.contains(&key) {
            return Ok(false);
        }
        self.push(Task::new(key, request), job.into(), now);
        Ok(true)
    }

    pub(super) fn push(&mut self, mut task: Task, progress: Progress, now: u64) {
        self.seen.insert(task.key);
        if !Job::new(&task.url).is_ok_and(|plain| progress == plain.into()) {
            task.visit().progress = Some(progress.clone());
        }
        let mut options = JobOptions::default();
        options.payload_bytes = task.request.as_deref().map_or(0, Task::payload_bytes);
        self.tasks.insert(self.queue.push_with(progress, options, now), task);
    }

    /// `None` for a canary or a robots.txt.
    pub(super) fn visit(&mut self, id: JobId) -> Option<&mut Visit> {
        self.tasks.get_mut(&id).map(Task::visit)
    }

    /// A copy of the first request of an attempt's job, or of the job that a canary or a robots.txt borrows it from.
    pub(super) fn first(&mut self, attempt: &Attempt) -> Option<reqwest::Request> {
        let lender = attempt.canary_of.or(attempt.robots_for);
        let task = self.tasks.get_mut(&lender.unwrap_or(attempt.id))?;
        if lender.is_none() {
            task.visit().progress = self.queue.progress(attempt.id);
        }
        Some(task.first())
    }

    pub(super) fn report(&mut self, attempt: &Attempt, mut tried: Exchange, download: Download, now: u64) {
        let report = exchange::report(&mut self.queue, attempt, &mut tried, now);
        let Some(visit) = self.visit(attempt.id) else { return };
        visit.download = download;
        let is_accepted = report.as_ref().is_some_and(|report| report.decision.action == Action::Accept);
        (visit.last, visit.reply) = match tried {
            Ok(reply) if is_accepted => (Last::default(), Some(Box::new(reply))),
            Ok(reply) => (Last::new(report.as_ref(), Some(reply.head.status), None), None),
            Err(mishap) => (Last::new(report.as_ref(), None, Some(mishap.error)), None),
        };
    }

    /// The job goes on, without the page or the failure that it had.
    pub(super) fn go_on(&mut self, id: JobId) {
        if let Some(visit) = self.visit(id) {
            visit.reply = None;
            if let Some(failure) = visit.failure.take() {
                visit.last = failure.last;
            }
        }
    }

    /// A dead letter's failure is kept back until the queue lets go of the job, so that each request has one result.
    pub(super) fn fail(&mut self, failure: &forbear::Failure, now: u64) {
        let Some(task) = self.tasks.get_mut(&failure.id) else { return };
        let last = std::mem::take(&mut task.visit().last);
        task.visit().download = Download::default();
        task.visit().failure = Some(Failure::new(&task.url, failure, last));
        if !failure.retryable {
            self.ready.push_back(Ready::Failed(failure.id));
        } else if self.queue.options_mut().second_pass {
            _ = self.queue.handle_done(failure.id, now);
        } else {
            // The queue would keep one that reached nobody until the input ends, in case our own network was down.
            _ = self.queue.cancel(failure.id, now);
        }
    }

    pub(super) fn forget(&mut self, id: JobId) {
        self.ended.extend(self.tasks.remove(&id).filter(|task| !task.is_told));
    }

    /// The queue has finished, so nothing more will come of what is left.
    pub(super) fn finish(&mut self) {
        self.ended.extend(self.tasks.extract_if(|_, task| !task.is_told).map(|(_, task)| task));
        for (key, Parked { mut task, progress }) in self.orphans.drain() {
            task.visit().failure = Some(if progress.may_have_effect() {
                self.seen.insert(key);
                let why = "it had been sent when its crawl was stored";
                Failure {
                    attempts: progress.job().attempts(),
                    ..Failure::unsent(&task.url, Reason::OutcomeUnknown, why)
                }
            } else {
                let why = "its secret headers were not stored: add the request again after Crawl::restore";
                Failure { is_retryable: true, ..Failure::unsent(&task.url, Reason::CallerError, why) }
            });
            task.visit().progress = Some(progress);
            self.ended.push_back(task);
        }
    }

    /// Takes a failure for the user. A dead letter may then be added again.
    pub(super) fn tell_failure(seen: &mut HashSet<Key>, task: &mut Task) -> Failure {
        task.is_told = true;
        // It has none if it was stored before its failure had been polled, and has since been found not to be due.
        let failure = task.visit.take().and_then(|visit| visit.failure).unwrap_or_else(|| Failure {
            is_retryable: true,
            ..Failure::unsent(&task.url, Reason::ServerWait, "it was a dead letter when its crawl was stored")
        });
        if failure.is_retryable {
            seen.remove(&task.key);
        }
        failure
    }

    /// The body of a page that the user has is over.
    pub(super) fn close(&mut self, id: JobId, fault: Option<Fault>, now: u64) {
        let Some(task) = self.tasks.get_mut(&id) else { return };
        let events = if let Some(fault) = fault {
            task.visit().last.cause = Some(fault.into());
            self.queue.handle_body_fault(id, fault, now)
        } else {
            (task.is_told, task.visit) = (true, None);
            self.queue.handle_done(id, now)
        };
        log::events(&events.unwrap_or_default());
    }
}
