//! What `tracing` hears: each attempt at `DEBUG`, a host's pace and recovery at `INFO`, and its trouble at `WARN`.

use std::time::Duration;

use forbear::{Decision, Event, Job};
use tracing::{debug, info, warn};

const TARGET: &str = "forbear";

pub(crate) fn attempt(job: &Job, status: Option<u16>, decision: &Decision) {
    let Decision { action, reason, .. } = decision;
    debug!(target: TARGET, method = job.method(), url = job.url(), status, ?action, %reason, "attempt");
    events(&decision.events);
}

pub(crate) fn events(events: &[Event]) {
    let ms = |ms: &u64| Duration::from_millis(*ms);
    for event in events {
        match event {
            Event::HostPaused { host, identity, reason, wait_ms, .. } => {
                warn!(target: TARGET, host, identity, %reason, wait = ?ms(wait_ms), "host_paused");
            }
            Event::BreakerOpened { host, wait_ms, .. } => {
                warn!(target: TARGET, host, wait = ?ms(wait_ms), "breaker_opened");
            }
            Event::BreakerClosed { host, .. } => info!(target: TARGET, host, "breaker_closed"),
            Event::SoftBlock { host, url, block, .. } => {
                warn!(target: TARGET, host, url, kind = ?block.kind, evidence = ?block.evidence, "soft_block");
            }
            Event::PaceChanged { host, identity, per_second, concurrency, reason, .. } => {
                info!(target: TARGET, host, identity, per_second, concurrency, ?reason, "pace_changed");
            }
            Event::Alert { host, signal, ratio, baseline, .. } => {
                warn!(target: TARGET, host, ?signal, ratio, baseline, "alert");
            }
            Event::NetworkDown { host, .. } => warn!(target: TARGET, host, "network_down"),
            Event::NetworkUp { host, .. } => info!(target: TARGET, host, "network_up"),
            event => debug!(target: TARGET, ?event),
        }
    }
}
