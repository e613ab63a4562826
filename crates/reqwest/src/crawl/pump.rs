//! Does as the queue says, for as long as the user awaits a result.

use std::{
    panic::resume_unwind,
    sync::Arc,
    task::{Context, Poll},
};

use forbear::{Job, Output, Reason};
use futures_util::StreamExt;
use reqwest::Url;
use tokio::time::sleep_until;

use super::{
    Crawl, Page,
    ledger::{Ledger, Ready},
    logins::Wanted,
    task::Task,
};
use crate::{Error, Failure, lock, log};

/// Jobs can end with no I/O at all, as on a dead host. After this many steps, other tasks get a turn.
const STEPS_IN_A_ROW: u32 = 4096;

impl Crawl {
    pub(super) fn poll_result(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Page, Failure>>> {
        lock(&self.ledger).waker = Some(cx.waker().clone());
        let is_finished = self.pump(cx);
        match self.take_result() {
            None if !is_finished => Poll::Pending,
            result => Poll::Ready(result),
        }
    }

    /// Returns whether the queue has finished. If not, something will wake `cx`.
    fn pump(&mut self, cx: &mut Context<'_>) -> bool {
        let shared = self.ledger.clone();
        for _ in 0..STEPS_IN_A_ROW {
            if self.pull(cx) {
                continue;
            }
            let ledger = &mut *lock(&shared);
            let now = self.clock.now();
            let wake_at = match ledger.queue.poll(now) {
                Output::Sleep { until, .. } => Some(self.clock.instant(until)),
                Output::Idle => None,
                Output::Finished => {
                    if ledger.ended.is_empty() {
                        ledger.finish();
                    }
                    return true;
                }
                output => {
                    self.obey(output, ledger, now);
                    continue;
                }
            };
            if let Poll::Ready(Some(ended)) = self.tasks.poll_join_next(cx) {
                if let Some(panic) = ended.err().and_then(|error| error.try_into_panic().ok()) {
                    resume_unwind(panic);
                }
                continue;
            }
            let Some(at) = wake_at else { return false };
            let timer = self.timer.get_or_insert_with(|| Box::pin(sleep_until(at)));
            timer.as_mut().reset(at);
            if timer.as_mut().poll(cx).is_pending() {
                return false;
            }
        }
        cx.waker().wake_by_ref();
        false
    }

    fn obey(&mut self, output: Output, ledger: &mut Ledger, now: u64) {
        match output {
            Output::Send(attempt) => match ledger.first(&attempt) {
                Some(first) => {
                    self.tasks.spawn(self.sender.send(first, attempt, self.ledger.clone(), self.clock));
                }
                None => _ = ledger.queue.cancel(attempt.id, now),
            },
            Output::Deliver { id, attempts, junk, .. } => ledger.ready.push_back(Ready::Page { id, attempts, junk }),
            Output::Fail(failure) => ledger.fail(&failure, now),
            Output::Again { id, reason: Reason::Redirect, progress, .. } if self.is_out_of_scope(progress.job()) => {
                _ = ledger.queue.handle_out_of_scope(id, now);
            }
            Output::Again { id, .. } | Output::Reopen { id, .. } => ledger.go_on(id),
            Output::Forget { id, .. } => ledger.forget(id),
            Output::Pull { count, bytes, .. } => (self.wanted, self.wanted_bytes) = (count, bytes),
            Output::LongWait(long) => log::long_wait(&long, now),
            Output::Login { host, identity, url, pattern: Some(pattern), .. } => {
                let wanted = Wanted { account: (host, identity), url, pattern };
                self.logins.begin(wanted, &mut self.tasks, self.ledger.clone(), self.clock);
            }
            Output::LoginLost { host, identity, .. } => {
                log::login_lost(&host, identity.as_deref());
                self.logins.stop(&(host, identity));
            }
            _ => {}
        }
    }

    fn is_out_of_scope(&self, hop: &Job) -> bool {
        self.scope.as_ref().is_some_and(|test| !Url::parse(hop.url()).is_ok_and(|url| test(&url)))
    }

    /// Takes an item from the input, if the queue has asked for one. Returns whether anything came of that.
    fn pull(&mut self, cx: &mut Context<'_>) -> bool {
        if self.wanted == 0 {
            return false;
        }
        let Poll::Ready(item) = self.input.poll_next_unpin(cx) else { return false };
        let bytes = item.as_ref().and_then(|request| request.http.as_ref().ok()).map_or(0, Task::payload_bytes);
        let bytes_left = self.wanted_bytes.checked_sub(bytes.into());
        let (mut ledger, has_more) = (lock(&self.ledger), item.is_some());
        if let Some(Err((url, error))) = item.map(|request| ledger.add(request, self.clock.now())) {
            let reason = if matches!(error, Error::InvalidUrl(_)) { Reason::InvalidUrl } else { Reason::CallerError };
            ledger.rejected.push_back(Failure::unsent(&url, reason, error));
        }
        (self.wanted, self.wanted_bytes) =
            bytes_left.filter(|_| has_more).map_or((0, 0), |left| (self.wanted - 1, left));
        if self.wanted == 0 {
            ledger.queue.handle_pulled(has_more);
        }
        true
    }

    fn take_result(&mut self) -> Option<Result<Page, Failure>> {
        let mut guard = lock(&self.ledger);
        let ledger = &mut *guard;
        let Some(ready) = ledger.ready.pop_front() else {
            let ended = ledger.ended.pop_front().map(|mut task| Ledger::tell_failure(&mut ledger.seen, &mut task));
            return ended.or_else(|| ledger.rejected.pop_front()).map(Err);
        };
        let (Ready::Page { id, .. } | Ready::Failed(id)) = ready;
        let task = ledger.tasks.get_mut(&id).expect("a job is not forgotten before its result has been handled");
        let Ready::Page { attempts, junk, .. } = ready else {
            _ = ledger.queue.handle_done(id, self.clock.now());
            return Some(Err(Ledger::tell_failure(&mut ledger.seen, task)));
        };
        let (mut reply, url) = (task.visit().reply.take().expect("only a response is delivered"), task.url.clone());
        drop(guard);

        let (ledger, clock) = (Arc::downgrade(&self.ledger), self.clock);
        reply.body.when_closed(move |fault| {
            let Some(ledger) = ledger.upgrade() else { return };
            let mut ledger = lock(&ledger);
            ledger.close(id, fault, clock.now());
            if let Some(waker) = ledger.waker.take() {
                waker.wake();
            }
        });
        Some(Ok(Page::new(reply, url, attempts, junk)))
    }
}
