//! The driver: it asks the engine before each request, and tells it what came of that.

mod attempt;

use std::{
    error::Error,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use forbear::{Action, Admission, Decision, Engine, Event, Job, Outcome, Permit, Policy, Reason, Stats, Timeouts};
use reqwest::{Client, redirect};
use tokio::{sync::Notify, time::sleep};

pub use crate::attempt::Page;
use crate::attempt::attempt;

pub struct Scraper {
    /// Never locked across an `await`.
    engine: Mutex<Engine>,
    /// Rung whenever a permit comes back, which may free a slot or end a probe.
    returned: Notify,
    client: Client,
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as u64)
}

impl Scraper {
    pub fn new(policy: Policy) -> Result<Self, Box<dyn Error>> {
        #[cfg(feature = "https")]
        #[allow(deprecated, reason = "ring builds quickly; for post-quantum TLS use the rustls feature of reqwest")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // The engine follows redirects, so that each hop is admitted under its own host.
        let client = Client::builder()
            .user_agent(concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .connect_timeout(Duration::from_millis(policy.timeouts.connect_ms))
            .build()?;
        Ok(Self { engine: Mutex::new(Engine::new(policy)?), returned: Notify::new(), client })
    }

    /// Gets a page, however many attempts that takes. The future may be dropped at any point.
    pub async fn get(&self, url: &str) -> Result<Page, Reason> {
        let mut job = Job::new(url).map_err(|_| Reason::InvalidUrl)?;
        loop {
            let (slot, timeouts) = self.admit(&job).await?;
            let result = attempt(&self.client, job.url(), timeouts).await;
            let decision = slot.report(result.as_ref().map_or_else(|failure| *failure.clone(), Page::outcome));
            decision.events.iter().for_each(log);
            match decision.action {
                Action::Accept => return result.map_err(|_| decision.reason),
                Action::GiveUp | Action::DeadLetter { .. } => return Err(decision.reason),
                Action::Wait { wait_ms } => sleep(Duration::from_millis(wait_ms)).await,
                Action::Follow | Action::RetryNow => {}
            }
            job = decision.job;
        }
    }

    pub fn stats(&self) -> Stats {
        self.engine().stats(now())
    }

    /// Waits until the job may go. Waiting reserves nothing, so there is nothing to undo.
    async fn admit(&self, job: &Job) -> Result<(Slot<'_>, Timeouts), Reason> {
        loop {
            // Taken before asking, so that a permit which comes back in between is not missed.
            let returned = self.returned.notified();
            let admission = self.engine().admit(job, now());
            match admission {
                Admission::Send { permit, timeouts } => {
                    return Ok((Slot { scraper: self, permit: Some(permit) }, timeouts));
                }
                Admission::Wait { wait_ms, reason } => tokio::select! {
                    () = sleep(Duration::from_millis(wait_ms)) => {}
                    () = returned, if reason.awaits_report() => {}
                },
                Admission::GiveUp { reason } | Admission::DeadLetter { reason, .. } => return Err(reason),
            }
        }
    }

    fn engine(&self) -> MutexGuard<'_, Engine> {
        self.engine.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A permit that is cancelled if it is dropped unreported, so that an abandoned request frees its host's slot.
struct Slot<'a> {
    scraper: &'a Scraper,
    permit: Option<Permit>,
}

impl Slot<'_> {
    fn report(mut self, outcome: Outcome) -> Decision {
        let permit = self.permit.take().expect("only `report` and `drop` take the permit");
        self.scraper.engine().report(permit, outcome, now()).expect("the permit is this engine's, and unused")
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        if let Some(permit) = self.permit.take() {
            let _ = self.scraper.engine().cancel(permit, now());
        }
        self.scraper.returned.notify_waiters();
    }
}

fn log(event: &Event) {
    match event {
        Event::HostPaused { host, reason, wait_ms, .. } => eprintln!("{host} is paused for {wait_ms} ms ({reason})"),
        Event::BreakerOpened { host, wait_ms, .. } => eprintln!("{host} is down; next probe in {wait_ms} ms"),
        Event::SoftBlock { url, block, .. } => eprintln!("{url} is blocked: {}", block.evidence),
        _ => {}
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
