//! Whether a host that limits by dropping requests is given learned timers.

use super::{Policy, Value, patience::sets};

impl Policy {
    pub(crate) fn learns_drops(&self) -> bool {
        self.timeouts.learn_drops && self.pace.learn
    }

    /// A user who switches learned timers off means all of them, unless `options` name these too.
    pub(super) fn reconcile_drops(&mut self, options: &Value) {
        if let Some(timeouts) = options.get("timeouts") {
            self.timeouts.learn_drops &=
                self.timeouts.learn || !sets(timeouts, "learn") || sets(timeouts, "learnDrops");
        }
    }
}
