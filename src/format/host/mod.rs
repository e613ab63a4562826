//! One host as it is stored: in a snapshot, a run folder, the extension's store and Redis. Its times are relative.

mod pacer;
pub(super) mod parts;
mod quota;

use serde::{Deserialize, Deserializer, Serialize, de};

use self::{
    pacer::Pacer,
    parts::{Blocks, Breaker, Budget, Canary, Concurrency, Denials, Pause, Timers, Watch},
    quota::Allowance,
};
use super::{
    form::{Form, is_default, stored},
    version::HostVersion,
};
use crate::{host, model::location};

/// One host's state, from [`Engine::export_host`](crate::Engine::export_host), for another engine to merge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostState {
    version: HostVersion,
    #[serde(deserialize_with = "host_name")]
    host: String,
    state: Host,
}

impl HostState {
    /// The host that it describes.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The stored form of a host whose times are relative.
    pub(crate) fn of(name: &str, host: &host::Host) -> Self {
        Self { version: HostVersion::CURRENT, host: name.to_owned(), state: Form::of(host) }
    }

    /// The host that it holds, whatever its version. Its times are still relative.
    pub(crate) fn open(&self) -> host::Host {
        let mut host = self.state.open();
        // Version 1 did not note whether a host had delivered, but only a page gave it a latency.
        host.delivered |= self.version.0 == 1 && host.concurrency.calm_ms > 0.0;
        host
    }
}

fn host_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    location::named_host(&String::deserialize(deserializer)?)
        .ok_or_else(|| de::Error::custom("`host` is not a host name"))
}

stored! {
    #[derive(Default)]
    #[serde(default)]
    Host for host::Host, without [in_flight, set_back_from, seen, lease] {
        touched: f64,
        answered: bool,
        delivered: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        next_at: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pause: Option<Box<Pause>>,
        #[serde(skip_serializing_if = "is_default")]
        breaker: Breaker,
        budget: Budget,
        concurrency: Concurrency,
        #[serde(skip_serializing_if = "is_default")]
        timers: Timers,
        watch: Watch,
        lane: Lane,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        identities: Vec<Named>,
        #[serde(skip_serializing_if = "Option::is_none")]
        group: Option<String>,
        #[serde(skip_serializing_if = "is_default")]
        strangers: u32,
    }

    Named for host::Named {
        identity: String,
        lane: Lane,
    }

    #[derive(Default)]
    #[serde(default)]
    Lane for host::Lane, without [in_flight] {
        #[serde(skip_serializing_if = "Option::is_none")]
        pause: Option<Box<Pause>>,
        #[serde(skip_serializing_if = "is_default")]
        blocks: Blocks,
        #[serde(skip_serializing_if = "Option::is_none")]
        quota: Option<Box<Allowance>>,
        pacer: Pacer,
        #[serde(skip_serializing_if = "is_default")]
        denials: Denials,
        #[serde(skip_serializing_if = "Option::is_none")]
        canary: Option<Box<Canary>>,
    }
}
