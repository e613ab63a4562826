//! The values of the option `junk`.

use super::{
    Value,
    setting::{Limit, Setting},
};
use crate::model::Error;

/// What is done with a page that is [`Junk`](crate::Junk).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JunkPolicy {
    /// It is delivered, and said to be junk.
    Flag,
    /// A maintenance or error page is treated as a 503, and any other fails as `junk_page`.
    Reject,
}

impl Setting for Option<JunkPolicy> {
    fn merge(&mut self, value: &Value, _: Limit) -> Result<(), Error> {
        match value {
            Value::Null => {}
            Value::Bool(false) => *self = None,
            Value::Text(text) if text == "flag" => *self = Some(JunkPolicy::Flag),
            Value::Text(text) if text == "reject" => *self = Some(JunkPolicy::Reject),
            _ => return Err(value.is_not("\"flag\", \"reject\" or false")),
        }
        Ok(())
    }

    fn write(&self) -> Value {
        self.map_or(Value::Bool(false), |own| {
            Value::Text(if own == JunkPolicy::Flag { "flag" } else { "reject" }.into())
        })
    }
}
