//! An advertised quota as it is stored.

use super::parts::Change;
use crate::{format::form::stored, host::quota};

stored! {
    Allowance for quota::Allowance {
        remaining: u32,
        limit: u32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reset_at: Option<f64>,
        change: Change,
    }
}
