//! Calls the user's sign-in when the queue says so, and keeps the headers that it gives.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use forbear::Job;
use futures_util::future::BoxFuture;
use reqwest::header::HeaderMap;
use tokio::task::{AbortHandle, JoinSet};

use super::ledger::Ledger;
use crate::{BoxError, clock::Clock, lock, log};

type SignIn = dyn Fn(String, Option<String>) -> BoxFuture<'static, Result<HeaderMap, BoxError>> + Send + Sync;

/// A host, and an identity on it.
pub(super) type Account = (String, Option<String>);

#[derive(Default)]
pub(super) struct Logins {
    /// In the order of the queue's patterns.
    pub(super) functions: Vec<Arc<SignIn>>,
    running: HashMap<Account, AbortHandle>,
}

/// What the sign-ins have given.
#[derive(Default)]
pub(super) struct Credentials(HashMap<Account, Credential>);

struct Credential {
    headers: HeaderMap,
    /// They were made for `https`, and are not sent in the clear.
    is_secure: bool,
}

impl Credentials {
    pub(super) fn headers(&self, job: &Job) -> HeaderMap {
        let found = self.0.get(&(job.host().to_owned(), job.identity().map(str::to_owned)));
        let found = found.filter(|credential| !credential.is_secure || job.url().starts_with("https:"));
        found.map(|credential| credential.headers.clone()).unwrap_or_default()
    }
}

/// A sign-in that the queue has asked for.
pub(super) struct Wanted {
    pub(super) account: Account,
    pub(super) url: String,
    pub(super) pattern: u32,
}

impl Logins {
    pub(super) fn begin(&mut self, wanted: Wanted, tasks: &mut JoinSet<()>, ledger: Arc<Mutex<Ledger>>, clock: Clock) {
        let Wanted { account, url, pattern } = wanted;
        self.stop(&account);
        let (sign_in, (host, identity)) = (self.functions[pattern as usize].clone(), account.clone());
        let task = tasks.spawn(async move {
            let result = sign_in(host.clone(), identity.clone()).await;
            log::sign_in(&host, identity.as_deref(), result.as_ref().err());
            let mut ledger = lock(&ledger);
            ledger.queue.handle_login(&host, identity.as_deref(), result.is_ok(), clock.now());
            if let Ok(headers) = result {
                ledger
                    .credentials
                    .0
                    .insert((host, identity), Credential { headers, is_secure: url.starts_with("https:") });
            }
        });
        self.running.insert(account, task);
    }

    /// Drops an account's sign-in, if one is under way.
    pub(super) fn stop(&mut self, account: &Account) {
        if let Some(task) = self.running.remove(account) {
            task.abort();
        }
    }
}
