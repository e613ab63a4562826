//! Holds a page that is out of character, and settles the pages that were held on suspicion.

use super::Reading;
use crate::{
    engine::attempt::Attempt,
    host::canary::{Canary, Hold},
    model::{Event, Job, Reason},
    observe::verdict::Verdict,
};

/// A canary goes before all other jobs.
const RANK: i32 = -2;

pub(super) fn consult(
    attempt: &Attempt,
    verdict: Verdict,
    canary: &mut Option<Box<Canary>>,
    events: &mut Vec<Event>,
) -> Reading {
    let (job, seen, sent_at) = (attempt.job(), attempt.seen, attempt.ticket.sent_at);
    let mut reading = Reading { verdict, hold: None, sent_at };
    if !attempt.policy.block.as_ref().is_some_and(|block| block.canary) {
        return reading;
    }
    let canary = canary.get_or_insert_default();
    let is_page = matches!(verdict, Verdict::Good | Verdict::Final(Reason::InvalidContent | Reason::JunkPage))
        && matches!(seen.status, Some(200..=203))
        && job.method() != "HEAD";
    let is_answer = canary.is_answer(job, sent_at);
    if is_page && is_answer {
        canary.convict(seen.likeness);
    }
    let is_sent_there = is_answer && verdict == Verdict::Redirect && canary.convict_redirect();
    if is_sent_there || (is_page && canary.knows_as_block(seen.likeness)) {
        reading.verdict = Verdict::Blocked;
    }

    if reading.verdict == Verdict::Blocked || (is_answer && matches!(verdict, Verdict::Denied(_))) {
        let holds = canary.reject();
        reading.sent_at = holds.first().map_or(sent_at, |hold| hold.sent_at);
        events.extend(holds.iter().map(|hold| rejected(attempt, hold)));
    } else if is_answer && verdict.is_served() {
        let released = |hold: &Hold| Event::HoldReleased { host: attempt.host(), hold: Hold::number(hold.likeness) };
        events.extend(canary.release(sent_at).iter().map(released));
    } else if let Some(bytes) = seen.bytes.filter(|_| is_page && verdict != Verdict::Final(Reason::InvalidContent)) {
        reading.hold = canary.screen(job, bytes as f64, seen.likeness, [sent_at, attempt.now]).map(Hold::number);
        // Junk may be a block that no rule knows. It is rejected only once the canary has shown that it is not.
        if reading.hold.is_some() {
            reading.verdict = Verdict::Good;
        }
    }

    events.extend(canary.ask().and_then(|url| wanted(attempt, &url)));
    reading
}

/// The event that asks for a URL again.
pub(super) fn wanted(attempt: &Attempt, url: &str) -> Option<Event> {
    let mut job = Job::new(url).ok()?;
    let details = job.edit();
    (details.identity, details.rank) = (attempt.identity(), RANK);
    Some(Event::CanaryWanted { host: attempt.host(), url: job.url().to_owned(), job })
}

pub(in crate::engine) fn is_canary(job: &Job) -> bool {
    job.rank() == RANK
}

/// The job has ended unserved. If it was the canary it has proved nothing, and its holds must not wait for ever.
pub(in crate::engine) fn abandon(attempt: &Attempt, canary: Option<&mut Canary>, events: &mut Vec<Event>) {
    if let Some(canary) = canary.filter(|canary| canary.is_answer(attempt.job(), attempt.ticket.sent_at)) {
        events.extend(canary.reject().iter().map(|hold| rejected(attempt, hold)));
    }
}

fn rejected(attempt: &Attempt, hold: &Hold) -> Event {
    Event::HoldRejected { host: attempt.host(), hold: Hold::number(hold.likeness) }
}
