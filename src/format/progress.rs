//! How far a job in a queue has got. Like the job within it, it has no version, so it may only gain fields.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::job;
use crate::{
    model::Error,
    queue::{self, Progress},
};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Pass {
    #[default]
    First,
    Between,
    Second,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Stored {
    job: job::Stored,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    not_before: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    at: Option<u64>,
    #[serde(default)]
    may_have_effect: bool,
    #[serde(default)]
    pass: Pass,
    #[serde(default)]
    earlier_attempts: u32,
}

impl TryFrom<Stored> for Progress {
    type Error = Error;

    fn try_from(
        Stored { job, not_before, at, may_have_effect, pass, earlier_attempts }: Stored,
    ) -> Result<Self, Error> {
        let pass = match pass {
            Pass::First => queue::Pass::First,
            Pass::Between => queue::Pass::Between,
            Pass::Second => queue::Pass::Second,
        };
        Ok(Self { job: job.try_into()?, not_before, at, may_have_effect, pass, earlier_attempts })
    }
}

impl Serialize for Progress {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { ref job, not_before, at, may_have_effect, pass, earlier_attempts } = *self;
        let pass = match pass {
            queue::Pass::First => Pass::First,
            queue::Pass::Between => Pass::Between,
            queue::Pass::Second => Pass::Second,
        };
        Stored { job: job.into(), not_before, at, may_have_effect, pass, earlier_attempts }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Progress {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer)?.try_into().map_err(de::Error::custom)
    }
}
