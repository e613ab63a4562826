//! Decides what a scraper does after each request: use the page, retry, wait, follow a redirect or stop.
//!
//! One 429 concerns every request to its host, a block page should pause that host, and an outage should park its
//! work. So one [`Engine`] sees every outcome, and everyone asks it before sending. It reads no clock and does no
//! I/O, so it suits any client and any runtime, and a test of it need not sleep.
//!
//! A [`Queue`] runs many jobs on an engine, and leaves its driver only to move bytes and keep one timer. To drive the
//! engine yourself, for each attempt:
//!
//! 1. [`Engine::admit`] a [`Job`]. The [`Admission`] is a [`Permit`], a wait or a refusal.
//! 2. Send the request with your own client, under the [`Timeouts`] that came with the permit.
//! 3. [`Engine::report`] the [`Outcome`]. The [`Decision`] has the [`Action`] to take, its [`Reason`], the job for
//!    the next try, and any [`Event`] on the host.
//!
//! ```
//! use forbear::{Action, Admission, Engine, Job, Policy, Reason, Response};
//!
//! let mut engine = Engine::new(Policy::default())?;
//! let mut now = 1_800_000_000_000; // Unix time in milliseconds
//!
//! let job = Job::new("https://example.com/a")?;
//! let Admission::Send { permit, .. } = engine.admit(&job, now) else { unreachable!() };
//! let decision = engine.report(permit, Response::new(429).header("Retry-After", "30"), now)?;
//! let Action::Wait { wait_ms } = decision.action else { unreachable!() };
//! assert!(wait_ms >= 30_000);
//!
//! // The wait holds for every URL on the host.
//! let other = engine.admit(&Job::new("https://example.com/b")?, now);
//! assert!(matches!(other, Admission::Wait { reason: Reason::ServerWait, .. }));
//!
//! now += wait_ms;
//! let Admission::Send { permit, .. } = engine.admit(&decision.job, now) else { unreachable!() };
//! assert_eq!(engine.report(permit, Response::new(200).text("<h1>A</h1>"), now)?.action, Action::Accept);
//! # Ok::<(), forbear::Error>(())
//! ```
//!
//! [`Policy`] holds the options, [`Engine::snapshot`] saves what has been learned of each host, and [`detect_block`]
//! and [`detect_junk`] check a response without an engine. The repository's `docs/engine.md` has a whole driver loop, and
//! `docs/decisions.md` the decision for each outcome.

mod engine;
#[cfg_attr(not(feature = "wasm"), allow(dead_code, reason = "only the npm package has a store to share through"))]
mod fleet;
mod format;
mod host;
mod model;
mod observe;
mod platform;
mod policy;
mod queue;
mod robots;
#[cfg(feature = "wasm")]
mod wasm;

pub use engine::Engine;
pub use format::{HostState, Snapshot};
pub use model::{
    Action, Admission, Block, BlockKind, BreakerState, Decision, Error, Event, Fault, HostStatus, Job, Junk, JunkKind,
    NotPublic, Observation, Outcome, PaceReason, PausedHost, Permit, Phase, Ratios, Reason, Rescued, Response, Signal,
    Stats, Timeouts, Timer, Timings, check_address,
};
#[cfg(fuzzing)]
pub use observe::fuzzing;
pub use observe::scan::{detect_block, detect_junk};
pub use policy::{
    BlockPolicy, BreakerPolicy, GuardPolicy, JunkPolicy, PacePolicy, Policy, Preset, RetryPolicy, TimeoutPolicy,
};
pub use queue::{
    Asked, Attempt, Cut, Expiry, Failure, JobId, JobOptions, LongWait, Output, Progress, Queue, QueueOptions,
    ReadAhead, Report, Resume, Sequel, Transfer, Wait,
};
pub use robots::Robots;

#[cfg(doctest)]
#[doc = include_str!("../docs/engine.md")]
struct EngineGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/testing.md")]
struct TestingGuide;
