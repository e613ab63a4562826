//! The options, checked once, so that a typo is an error at the start and not a silent default at hour three.

mod ceilings;
mod drops;
mod hosts;
mod junk;
mod options;
mod patience;
mod presets;
#[cfg(test)]
mod reference;
pub(crate) mod secrets;
mod setting;
pub(crate) mod spelling;
mod value;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use self::setting::{Group, Setting};
pub(crate) use self::{hosts::Rules, options::DEFAULT_TOTAL_MS, value::Value};
pub use self::{
    junk::JunkPolicy,
    options::{BlockPolicy, BreakerPolicy, GuardPolicy, PacePolicy, Policy, RetryPolicy, TimeoutPolicy},
    presets::Preset,
};
use crate::model::Error;

impl Policy {
    /// Gives the hosts that match `pattern` a copy of the policy as it stands, changed by `change`.
    ///
    /// A pattern is `api.example.com` (on any port), `api.example.com:8080` or `*.example.org` (its subdomains).
    /// The most specific one that matches is used.
    ///
    /// ```
    /// let policy = forbear::Policy::default().with_host("*.example.org", |host| host.pace.per_second = Some(2.0));
    /// ```
    #[must_use]
    pub fn with_host(mut self, pattern: impl Into<String>, change: impl FnOnce(&mut Policy)) -> Self {
        let mut host = self.without_hosts();
        change(&mut host);
        self.hosts.push((pattern.into(), host));
        self
    }

    /// Every policy that may apply to a host: this one, and each of [`with_host`](Self::with_host).
    pub fn variants(&self) -> impl Iterator<Item = &Policy> {
        std::iter::once(self).chain(self.hosts.iter().map(|(_, own)| own))
    }

    /// With no patience, there is no holding the work while the network is down.
    pub(crate) fn watches_network(&self) -> bool {
        self.watch_network && self.patience_ms > 0
    }

    fn without_hosts(&mut self) -> Self {
        let hosts = std::mem::take(&mut self.hosts);
        let bare = self.clone();
        self.hosts = hosts;
        bare
    }

    /// Merges options, as JavaScript or a policy file gives them, over this policy. `others` are keys that the
    /// caller reads itself: they are passed over, and offered when a key is misspelt.
    pub(crate) fn merged(mut self, options: &Value, others: &[&str]) -> Result<Self, Error> {
        self.merge_level(options, &[others, &["preset", "hosts"]].concat())?;
        let top = options;
        if let Some(hosts) = top.get("hosts") {
            for (pattern, options) in hosts.entries().map_err(|error| error.under("hosts"))? {
                let mut host = self.without_hosts();
                host.merge_level(options, &["preset"]).map_err(|error| error.under(pattern).under("hosts"))?;
                host.reconcile_server_wait(&[top, options]);
                self.hosts.push((pattern.clone(), host));
            }
        }
        self.reconcile_server_wait(&[top]);
        Ok(self)
    }

    fn merge_level(&mut self, options: &Value, others: &[&str]) -> Result<(), Error> {
        if let Some(name) = options.get("preset") {
            Preset::named(name).map_err(|error| error.under("preset"))?.apply(self);
        }
        // Before the merge, so that a `stretch` beside it has the last word.
        let total = options.get("timeouts").and_then(|timeouts| timeouts.get("totalMs"));
        self.timeouts.stretch &= total.is_none_or(|total| *total == Value::Null);
        setting::merge_group(self, options, others)?;
        self.reconcile_ceilings(options);
        self.reconcile_patience(options);
        self.reconcile_drops(options);
        Ok(())
    }

    /// Every option with its value, in the form that `merged` reads.
    pub(crate) fn to_value(&self) -> Value {
        let mut entries = self.entries();
        if !self.hosts.is_empty() {
            let hosts = self.hosts.iter().map(|(pattern, policy)| (pattern.clone(), policy.write()));
            entries.push(("hosts".to_owned(), Value::Map(hosts.collect())));
        }
        Value::Map(entries)
    }
}

/// Reads the options as the npm package takes them: camelCase keys, merged over `preset`.
impl<'de> Deserialize<'de> for Policy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::default().merged(&Value::deserialize(deserializer)?, &[]).map_err(de::Error::custom)
    }
}

impl Serialize for Policy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(serializer)
    }
}
