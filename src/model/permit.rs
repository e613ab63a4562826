//! The token for one attempt in flight.

/// Stands for one attempt. Hand it back through [`Engine::report`](crate::Engine::report) or
/// [`Engine::cancel`](crate::Engine::cancel); if it is dropped, its slot comes free only when it expires.
#[derive(Debug, PartialEq, Eq)]
#[must_use]
pub struct Permit {
    pub(crate) slot: u32,
    pub(crate) serial: u64,
    pub(crate) seal: u32,
}
