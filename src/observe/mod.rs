//! An outcome becomes an observation: its fault, the wait that it asks for, the block or the junk. No history is looked at.

pub(crate) mod block;
#[cfg_attr(not(feature = "wasm"), allow(dead_code, reason = "only the npm package meets the errors of JavaScript"))]
pub(crate) mod classify;
#[cfg(fuzzing)]
pub mod fuzzing;
mod junk;
pub(crate) mod page;
pub(crate) mod range;
mod reduce;
pub(crate) mod scan;
pub(crate) mod server_hint;
pub(crate) mod verdict;
