//! Decides what a scraper does after each request.

mod backoff;
mod block;
mod classify;
mod decision;
mod engine;
mod error;
mod event;
#[cfg_attr(not(feature = "wasm"), allow(dead_code, reason = "only the npm package has a store to share through"))]
mod fleet;
#[cfg(fuzzing)]
pub mod fuzzing;
mod guard;
mod hash;
mod host;
mod job;
mod location;
mod network;
mod outcome;
mod permit;
mod policy;
mod response;
mod server_hint;
mod snapshot;
mod stats;
mod time;
mod verdict;
#[cfg(feature = "wasm")]
mod wasm;

pub use block::{Block, BlockKind, detect_block};
pub use classify::{Fault, Phase};
pub use decision::{Action, Admission, Decision, Reason, Timeouts};
pub use engine::Engine;
pub use error::Error;
pub use event::{Event, PaceReason};
pub use guard::{NotPublic, check_address};
pub use host::watch::{Ratios, Signal};
pub use job::Job;
pub use outcome::{Observation, Outcome, Timer, Timings};
pub use permit::Permit;
pub use policy::{BlockPolicy, BreakerPolicy, GuardPolicy, PacePolicy, Policy, Preset, RetryPolicy, TimeoutPolicy};
pub use response::Response;
pub use snapshot::{HostState, Snapshot};
pub use stats::{BreakerState, HostStatus, PausedHost, Rescued, Stats};
