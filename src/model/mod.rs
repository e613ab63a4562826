//! The words that every other part shares: job, permit, outcome, decision, event, time and error.

pub(crate) mod address;
mod block;
mod decision;
mod error;
mod event;
mod fault;
pub(crate) mod hash;
pub(crate) mod job;
mod junk;
pub(crate) mod location;
mod outcome;
mod permit;
mod response;
mod stats;
pub(crate) mod time;

pub use self::{
    address::{NotPublic, check_address},
    block::{Block, BlockKind},
    decision::{Action, Admission, Decision, Reason, Timeouts},
    error::Error,
    event::{Event, PaceReason},
    fault::{Fault, Phase},
    job::Job,
    junk::{Junk, JunkKind},
    outcome::{Observation, Outcome, Timer, Timings},
    permit::Permit,
    response::Response,
    stats::{BreakerState, HostStatus, PausedHost, Ratios, Rescued, Signal, Stats},
};
pub(crate) use self::{outcome::Quota, response::Headers};
