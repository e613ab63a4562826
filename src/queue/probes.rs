//! Requests whose answer must be the server's own, and a user's word that a paused host is worth trying now.

use super::{Queue, entry::Pass, timers::Alarm};
use crate::model::{Error, hash, location};

/// A job that was refused waits for its host's pause and then a little, so that another is the probe.
const STAND_BACK_MS: u64 = 30_000;

impl Queue {
    /// A stored answer would prove a blocked host healthy, or bring back the very page that was turned down.
    pub(super) fn must_bypass_cache(&self, index: u32, now: u64) -> bool {
        let entry = &self.entries[index];
        let was_refused = entry.extra().was_refused || entry.extra().pass != Pass::First;
        entry.is_canary() || was_refused || self.engine.is_probe(&entry.job, now)
    }

    /// Lets a probe go to a host, given as a URL or by name, without waiting for the end of its pause. If the probe is
    /// refused, the next pause is longer, as it would have been.
    ///
    /// Returns `false`, and changes nothing, inside a wait that the server asked for.
    pub fn try_now(&mut self, host: &str, now: u64) -> Result<bool, Error> {
        let name = location::named_host(host).ok_or(Error::InvalidUrl)?;
        self.timers.tick(now);
        let Some(until) = self.engine.bring_probes_forward(&name, now) else { return Ok(false) };
        let sits_it_out = |(at, alarm)| match alarm {
            Alarm::Delay(index) if until > now && at <= until + STAND_BACK_MS => Some(index),
            _ => None,
        };
        let delayed: Vec<u32> = self.timers.iter().filter_map(sits_it_out).collect();
        for index in delayed {
            if self.entries[index].job.host() == name {
                self.detach(index, now);
                self.go_again(index, 0, self.entries[index].extra().waits_for);
            }
        }
        let host_hash = hash::text(&name);
        self.lines.wake_all(|line| line.host_hash == host_hash, &mut self.callers, &mut self.timers);
        Ok(true)
    }
}
