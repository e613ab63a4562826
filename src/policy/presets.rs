//! Starting points for common jobs.

use super::{Policy, Value};
use crate::{model::Error, policy::spelling::edits};

/// A starting point for a [`Policy`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// A broad crawl with classic fixed settings: full jitter, a long breaker and no learning.
    Crawler,
    /// A light touch on somebody's small site: one attempt, two requests a second, and fail fast.
    Polite,
    /// URLs that your users type: public addresses only, short timers, and no long pause that locks others out.
    UserUrl,
}

pub(super) const NAMES: [(&str, Preset); 3] =
    [("crawler", Preset::Crawler), ("polite", Preset::Polite), ("userUrl", Preset::UserUrl)];

impl Preset {
    pub(super) fn named(value: &Value) -> Result<Self, Error> {
        const CHOICES: &str = "\"crawler\", \"polite\" or \"userUrl\"";
        let Value::Text(name) = value else { return Err(value.is_not(CHOICES)) };
        NAMES.iter().find(|(each, _)| each == name).map(|(_, preset)| *preset).ok_or_else(|| {
            let near = NAMES.iter().find(|(each, _)| edits(name, each) <= 2);
            let hint = near.map_or(String::new(), |(each, _)| format!(". Did you mean \"{each}\"?"));
            Error::policy(format!("must be {CHOICES}, not {value}{hint}"))
        })
    }

    pub(super) fn apply(self, policy: &mut Policy) {
        let Policy { retry, timeouts, breaker, pace, guard, .. } = policy;
        pace.learn = false;
        match self {
            Self::Crawler => {
                retry.statuses = vec![429, 500, 502, 503, 504];
                (retry.base_ms, retry.factor, retry.jitter, retry.immediate) = (1000, 2.0, 1.0, false);
                (timeouts.connect_ms, timeouts.total_ms) = (3050, 300_000);
                breaker.open_ms = 300_000;
            }
            Self::Polite => {
                retry.attempts = 1;
                (timeouts.connect_ms, timeouts.silence_ms, timeouts.total_ms) = (5000, 5000, 5000);
                (breaker.failures, breaker.open_ms, breaker.max_open_ms) = (3, 4000, 4000);
                (pace.concurrency, pace.per_second) = (5, Some(2.0));
                policy.patience_ms = 0;
            }
            Self::UserUrl => {
                retry.statuses = std::iter::once(429).chain(500..600).collect();
                (retry.attempts, retry.base_ms, retry.jitter, retry.max_server_wait_ms) = (2, 1000, 0.0, 5000);
                (timeouts.connect_ms, timeouts.silence_ms, timeouts.total_ms) = (3000, 5000, 30_000);
                timeouts.learn = true;
                pace.max_pause_ms = 5000;
                (guard.public_only, guard.max_body_bytes, guard.max_redirects) = (true, Some(25_000_000), 5);
                if let Some(block) = &mut policy.block {
                    block.pause_ms = 0;
                }
                policy.patience_ms = 0;
            }
        }
    }
}

impl From<Preset> for Policy {
    fn from(preset: Preset) -> Self {
        let mut policy = Self::default();
        preset.apply(&mut policy);
        policy
    }
}

impl Policy {
    /// The defaults of a crawl, which can park work and hold pages back: nobody is waiting for any one page.
    pub fn crawl() -> Self {
        let block = Some(super::BlockPolicy { canary: true, ..Default::default() });
        let mut policy = Self { watch_network: true, junk: Some(super::JunkPolicy::Flag), block, ..Self::default() };
        policy.timeouts.learn_drops = true;
        policy.make_patient();
        policy
    }
}
