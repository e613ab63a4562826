//! A crawl as it is stored. Within a version it may only gain fields that have a default.

use base64::{Engine as _, engine::general_purpose::STANDARD};
use forbear::{Engine, Job, Policy, Progress, Reason, Snapshot};
use reqwest::{StatusCode, Url, header::HeaderName};
use serde::{Deserialize, Deserializer, Serialize, de};

use super::{
    ledger::{Ledger, Parked},
    task::{Key, Task, is_secret, key_of},
};
use crate::{BoxError, Failure, failure::Last};

const VERSION: u32 = 1;

/// A crawl's unfinished requests and what it knows of each host, from [`Crawl::state`](crate::Crawl::state). Store it
/// with serde, in a format that describes itself, such as JSON.
///
/// It holds no secret header. A request that had one goes on once it is added again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    #[serde(deserialize_with = "version")]
    version: u32,
    hosts: Snapshot,
    /// The keys of the requests that have ended.
    ended: Vec<Hex>,
    #[serde(deserialize_with = "jobs")]
    jobs: Vec<Stored>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
struct Hex(Key);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    url: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    method: Option<String>,
    /// Each character of a value stands for one byte.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    headers: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    body_base64: Option<String>,
    /// It had headers that are not stored.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    secrets: bool,
    progress: Progress,
    /// A dead letter's, which is its result if it gets no other pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    failure: Option<Letter>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Letter {
    reason: Reason,
    cause: Option<Reason>,
    status: Option<u16>,
    attempts: u32,
    not_before: Option<u64>,
}

impl State {
    /// How many requests have not ended.
    pub fn pending(&self) -> usize {
        self.jobs.len()
    }

    pub(super) fn of(ledger: &Ledger, now: u64) -> Self {
        let (engine, mut ended) = (ledger.queue.engine(), ledger.seen.clone());
        let mut queued: Vec<_> = ledger.tasks.iter().filter(|(_, task)| !task.is_told).collect();
        queued.sort_unstable_by_key(|(id, _)| **id);
        let queued = queued.into_iter().map(|(id, task)| (task, ledger.queue.progress(*id)));
        let orphans = ledger.orphans.values().map(|Parked { task, progress }| (task, Some(progress.clone())));
        let jobs = queued.chain(orphans).chain(ledger.ended.iter().map(|task| (task, None)));
        let jobs = jobs.filter_map(|(task, progress)| {
            ended.remove(&task.key);
            Stored::of(task, progress, engine.policy())
        });
        let jobs = jobs.collect();
        Self { version: VERSION, hosts: engine.snapshot(now), ended: ended.into_iter().map(Hex).collect(), jobs }
    }

    pub(super) fn open(self, engine: Engine, now: u64) -> Ledger {
        let mut ledger = Ledger::new(engine.with_snapshot(self.hosts));
        ledger.seen.extend(self.ended.into_iter().map(|Hex(key)| key));
        for stored in self.jobs {
            let task = stored.task().expect("it was checked as it was read");
            if stored.secrets {
                ledger.orphans.insert(task.key, Parked { task, progress: stored.progress });
            } else {
                ledger.push(task, stored.progress, now);
            }
        }
        ledger
    }
}

impl Stored {
    fn of(task: &Task, progress: Option<Progress>, policy: &Policy) -> Option<Self> {
        let (request, visit) = (task.request.as_deref(), task.visit.as_deref());
        let progress =
            progress.or_else(|| visit?.progress.clone()).or_else(|| Some(Job::new(&task.url).ok()?.into()))?;
        let (secrets, open): (Vec<_>, Vec<_>) =
            (request.into_iter().flat_map(|request| request.headers())).partition(|&header| is_secret(header, policy));
        let text = |bytes: &[u8]| bytes.iter().copied().map(char::from).collect();
        Some(Self {
            url: task.url.clone(),
            method: request.map(|request| request.method().to_string()),
            headers: open.into_iter().map(|(name, value)| (name.to_string(), text(value.as_bytes()))).collect(),
            body_base64: request.and_then(|request| Some(STANDARD.encode(request.body()?.as_bytes()?))),
            secrets: !secrets.is_empty() || task.lacks_secrets,
            progress,
            failure: visit.and_then(|visit| visit.failure.as_ref()).filter(|it| it.is_retryable).map(Letter::of),
        })
    }

    fn task(&self) -> Result<Task, BoxError> {
        let method = self.method.as_deref().unwrap_or("GET").parse()?;
        let mut request = reqwest::Request::new(method, Url::parse(&self.url)?);
        for (name, value) in &self.headers {
            let value = value.chars().map(u8::try_from).collect::<Result<Vec<_>, _>>()?;
            request.headers_mut().append(name.parse::<HeaderName>()?, value.try_into()?);
        }
        *request.body_mut() = self.body_base64.as_ref().map(|body| STANDARD.decode(body)).transpose()?.map(Into::into);
        let mut task = Task { lacks_secrets: self.secrets, ..Task::new(key_of(&request), request) };
        if let Some(Letter { reason, cause, status, attempts, not_before }) = self.failure {
            let last = Last { cause, status: status.map(StatusCode::from_u16).transpose()?, error: None };
            let url = self.url.clone();
            task.visit().failure =
                Some(Failure { url, reason, attempts, is_retryable: true, not_before, junk: None, last });
        }
        Ok(task)
    }
}

impl Letter {
    fn of(&Failure { reason, attempts, not_before, ref last, .. }: &Failure) -> Self {
        Self { reason, cause: last.cause, status: last.status.map(u16::from), attempts, not_before }
    }
}

impl From<Hex> for String {
    fn from(Hex(key): Hex) -> Self {
        format!("{key:032x}")
    }
}

impl TryFrom<String> for Hex {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Key::from_str_radix(&text, 16).map(Self).map_err(|_| format!("{text:?} is not a request's key"))
    }
}

fn version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(de::Error::custom(format!("this crawl's state has version {other}, and only {VERSION} is known"))),
    }
}

fn jobs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Stored>, D::Error> {
    let jobs = Vec::<Stored>::deserialize(deserializer)?;
    for job in &jobs {
        job.task().map_err(|error| de::Error::custom(format!("the request for {:?} is damaged: {error}", job.url)))?;
    }
    Ok(jobs)
}
