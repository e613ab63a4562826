//! What a queue needs to know of a lane's canary, to keep the requests that may be repeated as one.

use std::sync::Arc;

use super::Engine;
use crate::{host::canary::Canary, model::Job};

impl Engine {
    fn canary_of(&mut self, job: &Job) -> Option<&mut Canary> {
        let id = self.hosts.find(job.host(), job.host_hash)?;
        self.hosts[id].host.lane_mut(job.identity()).canary.as_deref_mut()
    }

    /// The URLs that may yet be asked for as the canary of this job's lane.
    pub(crate) fn canary_urls(&mut self, job: &Job) -> [Option<Arc<str>>; 3] {
        self.canary_of(job).map(|canary| canary.urls()).unwrap_or_default()
    }

    /// The canary that was asked for cannot be sent. Nothing more is held until another URL has been good.
    pub(crate) fn forget_canary(&mut self, wanted: &Job) {
        if let Some(canary) = self.canary_of(wanted) {
            canary.disown();
        }
    }
}
