//! The stored forms. Each is a type of its own, so that the structs that work on them are free to change.
//!
//! A stored field is never renamed or given another meaning, and a new one has a default. For any other change to a
//! host's state:
//!
//! 1. Raise [`version::HostVersion`]. Every earlier version is still read.
//! 2. Keep what still matters of the old part, in a field that only the old version fills: `formerly` in `stored!`. One
//!    type then reads every version, in whatever order its fields come.
//! 3. Turn the old part into the new one there, or in [`HostState::open`], by which all stored state enters an engine.
//! 4. Freeze a sample of the new version in tests/fixtures.

mod engine;
mod form;
mod host;
pub(crate) mod job;
pub(crate) mod progress;
mod snapshot;
mod version;

pub use self::{host::HostState, snapshot::Snapshot};
