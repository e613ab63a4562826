//! A body that takes more than one attempt. The pump holds the bytes that have come, and the queue says whether the
//! next response goes on from them, and what a cut costs.

use super::{
    Asked, Cut, JobId, Output, Queue, Resume, Sequel, Transfer,
    entry::{Entry, State},
    links::Link,
};
use crate::{
    engine::configured_timeouts,
    model::{Error, Fault, Observation, Reason, Response, Timeouts},
    observe::range::{self, Span, Version},
};

/// A cut is excused if the attempt brought this much for each second that it took, and this much at least. A server
/// that gives a few bytes a request then still uses up a job's attempts.
const LEAST_GAIN_BYTES: u64 = 1024;
/// What servers answer to a `Range` or an `If-Range` that they will not have.
const RANGE_REFUSALS: [u16; 5] = [400, 406, 412, 416, 501];

#[derive(Debug, Default)]
pub(super) struct Download {
    version: Option<Version>,
    held: u64,
    /// What the attempt that is out was answered with.
    sequel: Option<Sequel>,
    asked: Asked,
    /// It is a 206 that holds the whole body, or begins one that can be completed.
    is_adequate: bool,
    /// When the first of the attempts that count as one was sent.
    began_at: Option<u64>,
    /// Bytes that were held have been of no use, so the next ones are no progress until a server goes on from them.
    has_restarted: bool,
    /// The server has sent the same version whole when asked for its rest.
    ignores_ranges: bool,
    /// The user is reading the body, so only its rest is of any use.
    is_streaming: bool,
}

impl Download {
    fn forget(&mut self) {
        self.has_restarted |= self.held > 0;
        (self.version, self.held) = (None, 0);
    }

    fn resume(&self) -> Option<Resume> {
        let version = self.version.as_ref().filter(|_| self.held > 0)?;
        let range = format!("bytes={}-", self.held);
        let headers =
            vec![("range", range), ("if-range", version.validator.clone()), ("accept-encoding", "identity".into())];
        Some(Resume { from: self.held, headers })
    }

    fn hold(&mut self, bytes: u64) {
        // There is no range for nothing, so the last byte is asked for again.
        self.held = bytes.min(self.total().map_or(u64::MAX, |total| total.saturating_sub(1)));
    }

    fn total(&self) -> Option<u64> {
        self.version.as_ref()?.total
    }

    fn judge(&mut self, response: &Response, may_resume: bool, is_crawl: bool, now: u64) -> Sequel {
        let status = response.status;
        if let Some(version) = self.version.as_mut().filter(|_| self.held > 0) {
            if let Some(span) = version.continued_by(self.held, response) {
                version.total = version.total.or(span.total);
                return Sequel::Continuation { length: version.total.unwrap_or(span.end) };
            }
            if status == 206 || RANGE_REFUSALS.contains(&status) {
                return Sequel::Useless;
            }
        }
        if !matches!(status, 200 | 206) {
            return Sequel::Aside;
        }
        let version = Version::of(response, now).filter(|_| may_resume && !self.asked.range);
        self.ignores_ranges |= self.held > 0 && version == self.version;
        self.forget();
        if self.is_streaming {
            return Sequel::Useless;
        }
        // A call gets a 206 as fetch would give it. A crawl asks for what is missing.
        let length = range::total_length(response).filter(|_| status == 206 && is_crawl);
        self.version = version.filter(|_| !self.ignores_ranges && (status == 200 || length.is_some()));
        let is_whole = Span::of(response).is_some_and(|span| span.start == 0 && Some(span.end) == span.total);
        self.is_adequate = is_whole || self.version.is_some();
        Sequel::Start { length: length.filter(|_| self.version.is_some()), is_resumable: self.version.is_some() }
    }

    /// Takes the bytes that a failed attempt has left, and says whether they excuse it.
    fn gain(&mut self, bytes: u64, sent_at: u64, timeouts: Timeouts, now: u64) -> bool {
        let is_progress = match self.sequel {
            Some(Sequel::Continuation { .. }) => true,
            Some(Sequel::Start { is_resumable: true, .. }) => !self.has_restarted,
            _ => return false,
        };
        // More than the whole is no part of it.
        if self.total().is_some_and(|total| bytes > total) {
            self.forget();
            return false;
        }
        let before = self.held;
        self.hold(bytes);
        let needed = LEAST_GAIN_BYTES.saturating_mul((now.saturating_sub(sent_at) / 1000).max(1));
        let is_excused =
            is_progress && self.held.saturating_sub(before) >= needed && !self.is_overdue(sent_at, timeouts, now);
        self.began_at = is_excused.then_some(self.began_at.unwrap_or(sent_at));
        is_excused
    }

    /// Attempts that cost nothing count as one, so a total timer that the user has set covers them all.
    fn is_overdue(&self, sent_at: u64, timeouts: Timeouts, now: u64) -> bool {
        !Transfer::gives_way(timeouts) && now.saturating_sub(self.began_at.unwrap_or(sent_at)) >= timeouts.total_ms
    }
}

impl Entry {
    fn download(&mut self) -> &mut Download {
        self.edit().download.get_or_insert_default()
    }

    /// Its body is being read by the user, and the rest is being fetched.
    pub(super) fn is_streaming(&self) -> bool {
        self.extra().download.as_ref().is_some_and(|download| download.is_streaming)
    }

    fn may_resume(&self) -> bool {
        self.job.method() == "GET" && self.is_repeatable() && !self.is_errand()
    }

    /// What the attempt that is about to go resumes, and how many bytes of its body the user has had already.
    pub(super) fn begin_attempt(&mut self) -> (Option<Resume>, u64) {
        let Some(download) = &mut self.edit().download else { return (None, 0) };
        (download.sequel, download.asked, download.is_adequate) = (None, Asked::default(), false);
        (download.resume(), if download.is_streaming { download.held } else { 0 })
    }

    /// Why a response that the engine would accept is not what the job is for, if it is not.
    pub(super) fn shortfall(&self, seen: &Observation, is_crawl: bool) -> Option<Reason> {
        let blank = Download::default();
        let download = self.extra().download.as_deref().unwrap_or(&blank);
        match (seen.status?, download.sequel) {
            (_, Some(Sequel::Continuation { .. })) => None,
            (200..=399, sequel) if download.is_streaming || sequel == Some(Sequel::Useless) => {
                Some(Reason::PartialContent)
            }
            _ if !is_crawl => None,
            (206, _) if !download.asked.range && !download.is_adequate => Some(Reason::PartialContent),
            (304, _) if !download.asked.condition => Some(Reason::BadResponse),
            (300..=303 | 305..=399, _) if !self.extra().options.delivers_redirect => Some(Reason::BadRedirect),
            _ => None,
        }
    }

    /// Notes what an attempt has left of its body. Gives the reason to go on at no cost, if there is one.
    pub(super) fn note_bytes(&mut self, seen: &Observation, timeouts: Timeouts, now: u64) -> Option<Reason> {
        let extra = self.edit();
        let download = extra.download.as_mut()?;
        match (download.sequel?, seen.fault) {
            (Sequel::Aside, _) => None,
            (Sequel::Useless, _) => {
                download.forget();
                (!download.is_streaming).then_some(Reason::PartialContent)
            }
            (_, Some(fault @ (Fault::BodyCut | Fault::Timeout))) if !download.is_streaming => {
                let is_excused = download.gain(seen.bytes.unwrap_or(0), extra.sent_at, timeouts, now);
                is_excused.then(|| self.renew_link(fault))
            }
            // The bytes have become a response, and are the pump's to keep only if it streams them.
            _ if !download.is_streaming => {
                download.held = 0;
                None
            }
            _ => None,
        }
    }

    /// A long download may outlive several links.
    fn renew_link(&mut self, fault: Fault) -> Reason {
        self.edit().link = Link::Used;
        fault.into()
    }
}

impl Queue {
    /// Says what head an [`Attempt`](crate::Attempt) was answered with. Call it before the body is read if the attempt
    /// is a [`Resume`] or the status is 206 or 304, and otherwise at any time before the outcome, or never: a body is
    /// then not resumed.
    pub fn handle_head(&mut self, id: JobId, head: &Response, asked: Asked, now: u64) -> Result<Sequel, Error> {
        let index = self.find(id, |state| state == State::Out)?;
        let entry = &mut self.entries[index];
        let (may_resume, is_crawl) = (entry.may_resume(), self.callers[entry.caller].options.is_crawl);
        let download = entry.download();
        download.asked = asked;
        let sequel = download.judge(head, may_resume, is_crawl, now);
        Ok(*download.sequel.insert(sequel))
    }

    /// For an attempt that is about to go and is no [`Resume`]: says that the pump has the first `bytes` of a response
    /// with this head, stored by an earlier run. Makes the attempt a resume, if they can be gone on from.
    pub fn handle_stored(
        &mut self,
        id: JobId,
        head: &Response,
        bytes: u64,
        asked: Asked,
        now: u64,
    ) -> Result<Option<Resume>, Error> {
        let index = self.find(id, |state| state == State::Out)?;
        let entry = &mut self.entries[index];
        let may_resume = entry.may_resume() && !asked.range;
        let download = entry.download();
        download.version = Version::of(head, now).filter(|_| may_resume && !download.ignores_ranges);
        download.hold(if download.version.is_some() { bytes } else { 0 });
        Ok(download.resume())
    }

    /// Says that a body failed after it was delivered, when the user had had `bytes` of it. If that gives a [`Cut`], keep
    /// the user waiting: the job is sent again for the rest, and ends in another [`Output::Deliver`], whose body goes on
    /// from there, or in [`Output::BreakOff`]. If not, call [`handle_body_fault`](Self::handle_body_fault).
    pub fn handle_cut(&mut self, id: JobId, fault: Fault, bytes: u64, now: u64) -> Result<Option<Cut>, Error> {
        self.timers.tick(now);
        let index = self.find(id, |state| state == State::Delivering)?;
        let entry = &mut self.entries[index];
        let (timeouts, sent_at) = (configured_timeouts(self.engine.policy_for(&entry.job)), entry.extra().sent_at);
        let download = entry.download();
        let has_rest = download.version.is_some() && bytes > 0 && download.total().is_none_or(|total| bytes < total);
        let is_late =
            download.is_overdue(sent_at, timeouts, now) || Transfer::has_run_too_long(download.total(), sent_at, now);
        if !has_rest || is_late || !matches!(fault, Fault::BodyCut | Fault::Timeout) {
            return Ok(None);
        }
        let is_excused = download.gain(bytes, sent_at, timeouts, now);
        download.is_streaming = true;
        // Somebody is waiting for it.
        entry.job.edit().rank = -1;
        if is_excused {
            entry.renew_link(fault);
            entry.job.attempts = entry.job.attempts.saturating_sub(1);
        }
        let events = self.report_rest(index, Some(fault).filter(|_| !is_excused), now);
        self.go_again(index, 0, fault.into());
        Ok(Some(Cut { is_excused, events }))
    }

    /// A job is about to fail, and its pump to drop what it holds. If the user is reading its body, that fails instead.
    pub(super) fn breaks_off(&mut self, index: u32) -> bool {
        let is_streaming = self.entries[index].is_streaming();
        self.forget_bytes(index);
        if is_streaming {
            self.entries[index].edit().is_partial = false;
            self.set_state(index, State::Delivering);
            self.outputs.push_back(Output::BreakOff { id: self.id(index) });
        }
        is_streaming
    }

    pub(super) fn forget_bytes(&mut self, index: u32) {
        if self.entries[index].extra().download.is_some() {
            let download = self.entries[index].download();
            download.forget();
            (download.is_streaming, download.began_at) = (false, None);
        }
    }
}
