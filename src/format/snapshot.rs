//! A whole engine as it is stored. Its times are relative, so the clock that reads it may differ from the one that wrote it.

use serde::{Deserialize, Serialize};

use super::{
    HostState,
    form::stored,
    host::parts::{Breaker, Watch},
    version::SnapshotVersion,
};
use crate::{
    engine::{network, totals},
    model::{self, Reason},
};

/// A whole engine's state, from [`Engine::snapshot`](crate::Engine::snapshot). Store it with serde, as JSON for one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub(super) version: SnapshotVersion,
    /// The Unix time to which its other times are relative.
    pub(super) at: u64,
    pub(super) hosts: Vec<HostState>,
    #[serde(default)]
    pub(super) totals: Totals,
    #[serde(default)]
    pub(super) watch: Watch,
    #[serde(default)]
    pub(super) network: Network,
}

stored! {
    #[derive(Default)]
    #[serde(default)]
    Totals for totals::Totals {
        requests: u64,
        retries: u64,
        accepted: u64,
        rescued: Vec<Rescued>,
    }

    Rescued for model::Rescued {
        cause: Reason,
        pages: u64,
        retries: u64,
        delay_ms: u64,
    }

    #[derive(Default)]
    #[serde(default)]
    Network for network::Network, without [failed_last] {
        gate: Breaker,
        answered: u32,
        lost: Vec<u32>,
        outage: Option<u32>,
    }
}
