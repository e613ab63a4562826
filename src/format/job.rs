//! A job between attempts, as it is stored and as it crosses to JavaScript. It has no version, so it may only gain fields.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::form::{Form, is_default, stored};
use crate::model::{
    Error, Job, Reason,
    job::{self, Details, PLAIN},
};

/// A job as plain data.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Stored {
    url: String,
    method: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    identity: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    idempotent: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    once: Option<bool>,
    attempts: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hops: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    left_origin: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rank: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patient_from: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    memo: Option<Memo>,
}

stored! {
    #[derive(Default)]
    #[serde(default)]
    Memo for job::Memo {
        cause: Option<Reason>,
        failed_at: Option<u64>,
        streak: Option<u32>,
        blocked_in: Option<u32>,
        blocks: u32,
        cut_off_in: Option<u32>,
        cut_off: u32,
        answered: bool,
        became_get: bool,
        redirected_at: Option<u64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        denied_at: Option<u64>,
        #[serde(skip_serializing_if = "is_default")]
        denials: u32,
    }
}

impl From<&Job> for Stored {
    fn from(job: &Job) -> Self {
        let details = job.details().clone();
        Self {
            url: job.url().to_owned(),
            method: Some(details.method.into_owned()),
            identity: details.identity,
            idempotent: details.idempotent,
            once: details.once.then_some(true),
            attempts: Some(job.attempts),
            hops: Some(details.hops).filter(|&hops| hops > 0),
            first_url: details.first_url,
            left_origin: details.left_origin.then_some(true),
            rank: Some(details.rank).filter(|&rank| rank != 0),
            patient_from: details.patient_from,
            memo: (details.memo != job::Memo::BLANK).then(|| Form::of(&details.memo)),
        }
    }
}

impl TryFrom<Stored> for Job {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        let details = Details {
            method: stored.method.map_or(PLAIN.method.clone(), |method| method.to_ascii_uppercase().into()),
            identity: stored.identity,
            idempotent: stored.idempotent,
            once: stored.once.unwrap_or(false),
            hops: stored.hops.unwrap_or(0),
            first_url: stored.first_url,
            left_origin: stored.left_origin.unwrap_or(false),
            rank: stored.rank.unwrap_or(0),
            patient_from: stored.patient_from,
            memo: stored.memo.unwrap_or_default().open(),
        };
        Self::resumed(&stored.url, stored.attempts.unwrap_or(0), details)
    }
}

impl Serialize for Job {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Job {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer)?.try_into().map_err(de::Error::custom)
    }
}
