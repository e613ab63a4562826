//! What `tracing` hears: each attempt at `DEBUG`, a host's pace and recovery at `INFO`, and its trouble at `WARN`.

use std::time::Duration;

use forbear::{Decision, Event, Job, LongWait, Wait};
use tracing::{debug, info, warn};

use crate::BoxError;

const TARGET: &str = "forbear";

pub(crate) fn attempt(job: &Job, status: Option<u16>, decision: &Decision) {
    let Decision { action, reason, .. } = decision;
    debug!(target: TARGET, method = job.method(), url = job.url(), status, ?action, %reason, "attempt");
    events(&decision.events);
}

pub(crate) fn long_wait(LongWait { wait, may_be_more, ends_at, .. }: &LongWait, now: u64) {
    let Wait { host, identity, reason, until, jobs, .. } = wait;
    let [wait, ends_in] = [until.unwrap_or(now), *ends_at].map(|at| Duration::from_millis(at.saturating_sub(now)));
    warn!(target: TARGET, host, identity, %reason, ?wait, jobs, may_be_more, ?ends_in, "long_wait");
}

pub(crate) fn sign_in(host: &str, identity: Option<&str>, error: Option<&BoxError>) {
    match error {
        Some(error) => warn!(target: TARGET, host, identity, error = ?error.to_string(), "login_failed"),
        None => info!(target: TARGET, host, identity, "login_renewed"),
    }
}

pub(crate) fn login_lost(host: &str, identity: Option<&str>) {
    warn!(target: TARGET, host, identity, "login_lost");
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
            Event::CrawlDelay { host, delay_ms, asked_ms, .. } => {
                info!(target: TARGET, host, delay = ?ms(delay_ms), asked = ?ms(asked_ms), "crawl_delay");
            }
            Event::NetworkDown { host, .. } => warn!(target: TARGET, host, "network_down"),
            Event::NetworkUp { host, .. } => info!(target: TARGET, host, "network_up"),
            event => debug!(target: TARGET, ?event),
        }
    }
}
