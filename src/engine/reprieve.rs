//! Failures that the queue has found to say nothing against the host or the job. The job goes on at once, and the
//! attempt costs it nothing.

use super::{attempt::Attempt, decide::Ruling};
use crate::{
    model::{Action, Reason},
    observe::verdict::Verdict,
};

/// The ruling for an attempt that is excused, if this one is.
pub(super) fn grant(&Attempt { ticket, seen, policy, .. }: &Attempt) -> Option<Ruling> {
    let reason = seen.excused?;
    let mut job = if reason == Reason::LinkExpired { ticket.job.at_first_url()? } else { ticket.job.clone() };
    job.edit().rank = job.rank().min(-1);
    let cause = Some(Verdict::of(seen, policy).reason()).filter(|&cause| cause != reason);
    Some(Ruling { action: Action::RetryNow, reason, cause, resend_after_ms: None, job })
}
