//! How long one job waits between its own attempts, spread so that jobs that failed together do not return together.

use crate::{model::time::ms, policy::RetryPolicy};

/// The wait before retry number `retry`, counted from 0. `chance` is from 0 to 1, and can only shorten it.
pub(crate) fn delay(policy: &RetryPolicy, retry: u32, chance: f64) -> f64 {
    let cap = ms(policy.max_ms);
    let (mut delay, mut factor, mut exponent) = (ms(policy.base_ms), policy.factor, retry);
    while exponent > 0 && delay < cap {
        if exponent & 1 == 1 {
            delay *= factor;
        }
        factor = (factor * factor).min(cap);
        exponent >>= 1;
    }
    delay.min(cap) * (1.0 - policy.jitter * chance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grows_by_the_factor_up_to_the_cap() {
        let policy = RetryPolicy { base_ms: 100, factor: 2.0, max_ms: 5000, jitter: 0.5, ..RetryPolicy::default() };
        let delays = [0, 1, 2, 3, 5, 6, 50, 5000, u32::MAX].map(|retry| delay(&policy, retry, 0.0));
        assert_eq!(delays, [100.0, 200.0, 400.0, 800.0, 3200.0, 5000.0, 5000.0, 5000.0, 5000.0]);
        assert_eq!(delay(&policy, 2, 0.5), 300.0);
        assert_eq!(delay(&RetryPolicy { base_ms: 0, ..policy }, u32::MAX, 0.0), 0.0);
    }
}
