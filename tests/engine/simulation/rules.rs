//! What must hold whatever happens, kept track of from outside the engine.

use std::collections::{BTreeMap, BTreeSet};

use forbear::{Action, Admission, BreakerState, Decision, Event, HostStatus, Job, Policy, Reason};
use serde_json::Value;

/// The most that waiters are spread, plus the step back of the clock that the engine sits out.
const SLACK_MS: u64 = 4100;

/// One call, as the rules see it.
pub struct Call<'a> {
    pub job: &'a Job,
    pub policy: &'a Policy,
    /// The job's host, before the call and after it.
    pub status: [HostStatus; 2],
    /// The engine's clock, which may jump back, and the time that has really passed.
    pub now: u64,
    pub elapsed: u64,
}

type Lane = (String, Option<String>);

fn lane(job: &Job) -> Lane {
    (job.host().to_owned(), job.identity().map(str::to_owned))
}

#[derive(Default)]
pub struct Rules {
    /// The real time before which a server wants no request: from one identity, or from any.
    lane_floors: BTreeMap<Lane, u64>,
    host_floors: BTreeMap<String, u64>,
    last_sent: BTreeMap<String, u64>,
    pub holds: BTreeSet<(Lane, u32)>,
}

impl Rules {
    pub fn check_admission(&mut self, call: &Call, admission: &Admission) {
        let &Call { job, policy, status: [ref before, ref after], now, elapsed } = call;
        match *admission {
            Admission::Send { timeouts, .. } => {
                let floor = self.lane_floors.get(&lane(job)).max(self.host_floors.get(job.host()));
                assert!(floor.is_none_or(|&floor| elapsed >= floor), "sent earlier than the server asked");
                assert!(job.attempts() < policy.retry.attempts, "sent with no attempt left");
                assert!(before.paused.is_none(), "sent to a paused host");
                assert!(after.in_flight <= policy.pace.concurrency, "too many in flight");
                assert!(timeouts.silence_ms <= policy.timeouts.silence_ms);
                assert!(job.attempts() == 0 || timeouts.silence_ms == policy.timeouts.silence_ms);
                let last = self.last_sent.insert(job.host().to_owned(), elapsed);
                if let Some((last, rate)) = last.zip(policy.pace.per_second) {
                    assert!((elapsed - last + 1) as f64 >= 1000.0 / rate, "faster than the fixed rate");
                }
            }
            Admission::Wait { wait_ms, reason } => {
                let longest = match reason {
                    Reason::ServerWait | Reason::QuotaSpent | Reason::RateLimited => policy.retry.max_server_wait_ms,
                    Reason::BreakerOpen | Reason::Blocked => policy.patience_ms,
                    _ => policy.pace.max_pause_ms,
                };
                assert!((1..=longest + SLACK_MS).contains(&wait_ms), "waits {wait_ms} ms for {reason}");
            }
            Admission::DeadLetter { reason, not_before } => {
                assert!(reason == Reason::AttemptsSpent || not_before > Some(now), "no time to come back");
            }
            Admission::GiveUp { .. } => assert!(!job.is_idempotent()),
        }
    }

    pub fn check_decision(&mut self, call: &Call, outcome: &Value, decision: &Decision) {
        let &Call { job, policy, status: [ref before, ref after], now, elapsed } = call;
        let (status, headers) = (outcome["status"].as_u64(), &outcome["headers"]);
        let goes_again = matches!(decision.action, Action::RetryNow | Action::Wait { .. });
        let attempts = job.attempts() + u32::from(decision.action != Action::Follow);
        assert!(
            decision.job.attempts() == attempts || (may_be_free(outcome, job) && decision.job.attempts() < attempts)
        );
        assert!(!goes_again || decision.job.attempts() < policy.retry.attempts, "a retry with no attempt left");

        if let Some(asked) = headers["retry-after"].as_str().map(|seconds| seconds.parse::<u64>().unwrap() * 1000) {
            match decision.action {
                Action::Wait { wait_ms } => assert!(wait_ms >= asked && asked <= policy.retry.max_server_wait_ms),
                Action::DeadLetter { not_before } => assert!(not_before >= Some(now + asked)),
                other => assert_eq!((other, decision.reason), (Action::GiveUp, Reason::OutcomeUnknown)),
            }
            let floor = match status {
                Some(429) => self.lane_floors.entry(lane(job)).or_default(),
                _ => self.host_floors.entry(job.host().to_owned()).or_default(),
            };
            *floor = (*floor).max(elapsed + asked.min(policy.pace.max_pause_ms));
        }

        let had_no_effect = status == Some(429) || outcome["timeout"] == "connect";
        assert!(!goes_again || job.is_idempotent() || had_no_effect, "an unsafe request goes again");
        let is_ours = matches!(outcome["fault"].as_str(), Some("caller_error" | "aborted"));
        let is_block = headers["cf-mitigated"].is_string() && policy.block.is_some();
        if is_ours || status == Some(404) {
            assert_eq!(decision.action, Action::GiveUp);
        }
        if is_ours || is_block || matches!(status, Some(200..=499)) || outcome["fault"] == "proxy_failed" {
            assert!(after.failures <= before.failures, "the host is blamed");
        }
        assert!(after.failures <= before.failures + 1);
        assert!(before.breaker != BreakerState::Open || after.breaker == BreakerState::Open, "a late result closed it");
        assert!(!is_block || decision.action != Action::Accept, "a block page is accepted");

        self.holds.extend(decision.hold.map(|hold| (lane(job), hold)));
        for event in &decision.events {
            if let Event::HoldReleased { hold, .. } | Event::HoldRejected { hold, .. } = event {
                assert!(self.holds.remove(&(lane(job), *hold)), "a hold that nobody has is settled");
            }
        }
    }
}

/// Whether an outage of our own network could make this attempt, or an earlier one, free.
fn may_be_free(outcome: &Value, job: &Job) -> bool {
    outcome["status"].is_null() || serde_json::json!(job)["memo"]["cutOff"].as_u64() > Some(0)
}
