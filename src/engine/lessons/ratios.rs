//! Feeds the watches that raise an alert when a ratio jumps.

use crate::{
    engine::attempt::Attempt,
    host::watch::{Jump, Watch},
    model::{Event, Fault, Reason},
    observe::verdict::Verdict,
};

pub(super) fn watch(
    attempt: &Attempt,
    verdict: Verdict,
    own: &mut Watch,
    overall: &mut Watch,
    events: &mut Vec<Event>,
) {
    let (seen, job) = (attempt.seen, attempt.job());
    let hits = [
        seen.status == Some(403) && verdict != Verdict::Blocked,
        matches!(verdict, Verdict::Blocked | Verdict::Denied(Reason::Blocked | Reason::LoginRequired)),
        seen.fault == Some(Fault::Timeout),
        verdict == Verdict::Final(Reason::InvalidContent),
        // A 403 that is asked about again has been counted as a 403.
        job.attempts > 0 && job.memo().denied_at.is_none(),
    ];
    for (watch, source, host) in [(own, 0, Some(job.host())), (overall, job.host_hash as u32 | 1, None)] {
        watch.observe(hits, source, |Jump { signal, ratio, baseline }| {
            events.push(Event::Alert { host: host.map(str::to_owned), signal, ratio, baseline });
        });
    }
}
