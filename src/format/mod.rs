//! The stored forms. Each is a type of its own, so that the structs that work on them are free to change.

pub(crate) mod snapshot;

pub use self::snapshot::{HostState, Snapshot};
