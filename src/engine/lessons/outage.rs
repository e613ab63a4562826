//! Counts a host's failures towards its breaker.

use crate::{
    engine::attempt::Attempt,
    host::{breaker::Breaker, change::Change},
    model::{
        Event, Fault,
        job::Memo,
        time::{ms, whole},
    },
    observe::verdict::Verdict,
    policy::Policy,
};

/// `is_late_for_pace` says that the rate has been lowered since the attempt went.
pub(super) fn judge(
    attempt: &Attempt,
    verdict: Verdict,
    is_late_for_pace: bool,
    breaker: &mut Breaker,
    memo: &mut Memo,
    patience: f64,
    events: &mut Vec<Event>,
) {
    let Attempt { ticket, seen, change, .. } = *attempt;
    let has_answered = verdict.is_served() || matches!(verdict, Verdict::Denied(_));
    if !attempt.is_current(ticket.generations.breaker, breaker.generation) {
        if has_answered && attempt.is_lapsed() {
            breaker.note_slow();
        }
        return;
    }
    breaker.cuts_late &= verdict != Verdict::Good || seen.partial;
    if verdict == Verdict::Good && breaker.cuts_late {
        return;
    }
    if has_answered {
        if breaker.succeed(change) {
            events.push(Event::BreakerClosed { host: attempt.host() });
        }
        return;
    }
    // A 503 for a rate that has since been lowered, or a timer that we shortened, is no sign of an outage.
    let is_ours = (seen.status == Some(503) && is_late_for_pace && breaker.is_closed())
        || (ticket.hurried && seen.fault == Some(Fault::Timeout));
    if matches!(verdict, Verdict::Failed(_)) && !is_ours {
        count_failure(attempt.host(), attempt.policy, patience, change, breaker, memo, events);
    } else {
        breaker.withdraw_probe(change);
    }
}

pub(in crate::engine) fn count_failure(
    host: String,
    policy: &Policy,
    patience: f64,
    change: Change,
    breaker: &mut Breaker,
    memo: &mut Memo,
    events: &mut Vec<Event>,
) {
    let counted_in = memo.streak.replace(breaker.streak);
    breaker.fail(counted_in != Some(breaker.streak), change.at, patience);
    if !breaker.is_closed() || breaker.failures() >= policy.breaker.failures {
        let longest = ms(policy.breaker.max_open_ms.min(policy.pace.max_pause_ms));
        let length = breaker.trip(ms(policy.breaker.open_ms), longest, change);
        events.push(Event::BreakerOpened { host, wait_ms: whole(length) });
    }
}
