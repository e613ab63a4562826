//! Advertised quotas as they are stored.

use serde::{Deserialize, Serialize};

use super::parts::{Change, Pause};
use crate::{
    format::form::{Form, stored},
    host::quota,
};

/// The quota last heard of, in the fields of a [`Count`], and then any others. Most hosts have only the one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::format) struct Allowance {
    remaining: u32,
    limit: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reset_at: Option<f64>,
    change: Change,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    route: Vec<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pause: Option<Box<Pause>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    others: Vec<Count>,
}

stored! {
    Count for quota::Count {
        remaining: u32,
        limit: u32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reset_at: Option<f64>,
        change: Change,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        name: Option<u32>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        route: Vec<u32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pause: Option<Box<Pause>>,
    }
}

impl Form<quota::Allowance> for Allowance {
    fn of(working: &quota::Allowance) -> Self {
        let mut others: Vec<Count> = Form::of(&working.counts);
        let Count { remaining, limit, reset_at, change, name, route, pause } =
            others.pop().unwrap_or_else(|| Form::of(&quota::Count::default()));
        Self { remaining, limit, reset_at, change, name, route, pause, others }
    }

    fn open(&self) -> quota::Allowance {
        let Self { remaining, limit, reset_at, change, name, route, pause, mut others } = self.clone();
        others.push(Count { remaining, limit, reset_at, change, name, route, pause });
        quota::Allowance { counts: others.open() }
    }
}
