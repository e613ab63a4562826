//! State that outlives a process. Its times are relative, so the clock that reads it may differ from the one that wrote it.

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{
    engine::{network::Network, totals::Totals},
    host::{Host, watch::Watch},
    model::location,
};

/// The format's version. Reading it refuses any other, before the rest can be misread.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Version(u32);

pub(crate) const VERSION: Version = Version(1);

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let known = VERSION.0;
        match u32::deserialize(deserializer)
            .map_err(|_| de::Error::custom("its version is missing, or is not a whole number"))?
        {
            found if found == known => Ok(VERSION),
            found if found > known => Err(de::Error::custom(format_args!(
                "it has format version {found}, from a newer forbear; this one reads version {known}"
            ))),
            found => Err(de::Error::custom(format_args!("it has format version {found}, which no forbear writes"))),
        }
    }
}

/// A whole engine's state, from [`Engine::snapshot`](crate::Engine::snapshot). Store it with serde, as JSON for one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub(crate) version: Version,
    /// The Unix time to which its other times are relative.
    pub(crate) at: u64,
    pub(crate) hosts: Vec<HostState>,
    #[serde(default)]
    pub(crate) totals: Totals,
    #[serde(default)]
    pub(crate) watch: Watch,
    #[serde(default)]
    pub(crate) network: Network,
}

/// One host's state, from [`Engine::export_host`](crate::Engine::export_host), for another engine to merge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostState {
    pub(crate) version: Version,
    #[serde(deserialize_with = "host_name")]
    pub(crate) host: String,
    pub(crate) state: Host,
}

impl HostState {
    /// The host that it describes.
    pub fn host(&self) -> &str {
        &self.host
    }
}

fn host_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    location::named_host(&String::deserialize(deserializer)?)
        .ok_or_else(|| de::Error::custom("`host` is not a host name"))
}
