//! Quotas and waits are the server's own word, so they count however late they come.

use super::Reading;
use crate::{
    engine::{Engine, attempt::Attempt, backoff},
    host::{
        pause::{self, Pause},
        quota::{self, Allowance},
    },
    model::{
        Event, Reason,
        time::{ms, whole},
    },
    observe::verdict::Verdict,
};

pub(super) fn count_quota(attempt: &Attempt, reading: &Reading, allowance: &mut Option<Box<Allowance>>) {
    match attempt.seen.quota {
        Some(quota) => quota::update(allowance, quota, attempt.job(), reading.sent_at, attempt.change),
        None => quota::spend(allowance, attempt.job(), attempt.now),
    }
}

/// A time for which a response holds other requests back.
pub(super) struct Wait {
    length: f64,
    reason: Reason,
    /// A failing server asked for it, so it holds for every identity.
    pub(super) is_for_everyone: bool,
}

pub(super) fn wait(attempt: &Attempt, verdict: Verdict) -> Option<Wait> {
    let (seen, policy, job) = (attempt.seen, attempt.policy, attempt.job());
    let asked = seen.server_wait().filter(|_| verdict.heeds_retry_after());
    // Where no rate is learned, a bare 429 holds the whole host for as long as its own job waits.
    let is_bare = verdict == Verdict::Throttled && !policy.pace.learn;
    let chance = || Engine::chance(attempt.seed, job, job.attempts.saturating_add(1));
    let bare = is_bare.then(|| backoff::delay(&policy.retry, job.attempts, chance()));
    let (length, reason) = match (asked, seen.quota_wait(), bare) {
        (Some(wait), ..) => (wait, Reason::ServerWait),
        (_, Some(wait), _) => (wait, Reason::QuotaSpent),
        (.., Some(wait)) => (wait.min(ms(policy.retry.max_server_wait_ms)), Reason::RateLimited),
        _ => return None,
    };
    let is_for_everyone = matches!(verdict, Verdict::Failed(_));
    Some(Wait { length: length.min(ms(policy.pace.max_pause_ms)), reason, is_for_everyone })
}

impl Wait {
    pub(super) fn heed(self, attempt: &Attempt, pause: &mut Option<Box<Pause>>, events: &mut Vec<Event>) {
        let Self { length, reason, is_for_everyone } = self;
        if pause::extend(pause, length, reason, attempt.change) {
            let identity = attempt.identity().filter(|_| !is_for_everyone);
            events.push(Event::HostPaused { host: attempt.host(), identity, reason, wait_ms: whole(length) });
        }
    }
}
