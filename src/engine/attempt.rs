//! The facts of one attempt that has ended. Lessons and the ruling read them, and cannot change them.

use super::permits::Ticket;
use crate::{
    host::change::Change,
    model::{Job, Observation},
    policy::Policy,
};

#[derive(Clone, Copy)]
pub(super) struct Attempt<'a> {
    /// What the engine knew when it let the attempt go.
    pub(super) ticket: &'a Ticket,
    pub(super) seen: &'a Observation,
    /// The policy in force for its host.
    pub(super) policy: &'a Policy,
    /// The policy without any host's overrides.
    pub(super) base: &'a Policy,
    /// The mark for whatever it changes.
    pub(super) change: Change,
    pub(super) seed: u64,
    pub(super) now: f64,
}

impl Attempt<'_> {
    /// The job as it was sent.
    pub(super) fn job(&self) -> &Job {
        &self.ticket.job
    }

    /// Its host's name, for an event.
    pub(super) fn host(&self) -> String {
        self.job().host().to_owned()
    }

    /// Its identity, for an event.
    pub(super) fn identity(&self) -> Option<String> {
        self.job().identity().map(str::to_owned)
    }

    /// Its permit expired before the report came.
    pub(super) fn is_lapsed(&self) -> bool {
        self.ticket.host.is_none()
    }

    /// Whether the permit is still good, and a part of the host has not changed since it was issued.
    pub(super) fn is_current(&self, issued: u32, current: u32) -> bool {
        !self.is_lapsed() && issued == current
    }
}
