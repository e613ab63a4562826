//! Three waits each have a start and a ceiling. Where the start is the higher, whichever the user left alone gives way.

use super::{Policy, Value, presets::NAMES};

/// The group and the key of each ceiling, in the order of [`Policy::ranges`].
const CEILINGS: [(&str, &str); 3] = [("retry", "maxMs"), ("breaker", "maxOpenMs"), ("block", "maxPauseMs")];

impl Policy {
    /// Each start and its ceiling. With blocks switched off, there are only two.
    fn ranges(&mut self) -> impl Iterator<Item = (&mut u64, &mut u64)> {
        let Self { retry, breaker, block, .. } = self;
        let block = block.as_mut().map(|block| (&mut block.pause_ms, &mut block.max_pause_ms));
        [(&mut retry.base_ms, &mut retry.max_ms), (&mut breaker.open_ms, &mut breaker.max_open_ms)]
            .into_iter()
            .chain(block)
    }

    /// For a policy into which `options` have just been merged: they show which ceilings the user set.
    pub(super) fn reconcile_ceilings(&mut self, options: &Value) {
        for ((start, ceiling), (group, key)) in self.ranges().zip(CEILINGS) {
            if options.get(group).and_then(|group| group.get(key)).is_some() {
                *start = (*start).min(*ceiling);
            }
            *ceiling = (*ceiling).max(*start);
        }
    }

    /// For a policy whose fields were set by hand. A value was left alone if it is still that of a policy which the
    /// user can have started from: the default, a preset or, for a host, the policy that it overrides.
    pub(super) fn with_ceilings_raised(&self) -> Self {
        let mut policy = self.clone();
        let mut origins: Vec<Self> = NAMES.iter().map(|&(_, preset)| preset.into()).chain([Self::default()]).collect();
        let mut base = [policy.without_hosts()];
        policy.raise_ceilings(&mut origins);
        policy.respect_patience();
        for (_, host) in &mut policy.hosts {
            host.respect_patience();
            host.raise_ceilings(&mut origins);
            host.raise_ceilings(&mut base);
        }
        policy
    }

    /// Raises each ceiling that is one of the origins' to a start that is not.
    fn raise_ceilings(&mut self, origins: &mut [Self]) {
        for (index, (start, ceiling)) in self.ranges().enumerate() {
            let theirs: Vec<_> = origins.iter_mut().filter_map(|origin| origin.ranges().nth(index)).collect();
            if theirs.iter().any(|each| each.1 == ceiling) && !theirs.iter().any(|each| each.0 == start) {
                *ceiling = (*ceiling).max(*start);
            }
        }
    }
}
