//! How each type of option is read, written and checked.

use super::{BlockPolicy, Value};
use crate::{
    model::{Error, time::FOREVER_MS},
    policy::spelling::nearest,
};

/// The values that an option may take, beyond what its type says.
#[derive(Clone, Copy)]
pub(super) enum Limit {
    Any,
    AtLeast(f64),
    Positive,
    Between(f64, f64),
    AddressRange,
    NotBlank,
}

impl Limit {
    fn number(self, value: &Value) -> Result<f64, Error> {
        let number = if let Value::Number(number) = value { *number } else { f64::NAN };
        match self {
            Self::Between(low, high) if (low..=high).contains(&number) => Ok(number),
            Self::Between(low, high) => {
                Err(value.is_not(&format!("a number from {} to {}", Value::Number(low), Value::Number(high))))
            }
            Self::AtLeast(low) if number >= low => Ok(number),
            Self::AtLeast(low) => Err(value.is_not(&format!("a number, {} or more", Value::Number(low)))),
            Self::Positive if number > 0.0 => Ok(number),
            Self::Positive => Err(value.is_not("a number above 0")),
            _ => Self::AtLeast(0.0).number(value),
        }
    }

    fn whole(self, value: &Value) -> Result<f64, Error> {
        let number = self.number(value)?;
        if number.floor() == number { Ok(number) } else { Err(value.is_not("a whole number")) }
    }
}

pub(super) trait Setting {
    fn merge(&mut self, value: &Value, limit: Limit) -> Result<(), Error>;
    fn write(&self) -> Value;
}

/// A struct of options.
pub(super) trait Group {
    const KEYS: &[&str];
    /// `None` if there is no such option.
    fn merge_key(&mut self, key: &str, value: &Value) -> Option<Result<(), Error>>;
    fn entries(&self) -> Vec<(String, Value)>;
}

impl<G: Group> Setting for G {
    fn merge(&mut self, value: &Value, _: Limit) -> Result<(), Error> {
        merge_group(self, value, &[])
    }

    fn write(&self) -> Value {
        Value::Map(self.entries())
    }
}

pub(super) fn merge_group<G: Group>(group: &mut G, value: &Value, others: &[&str]) -> Result<(), Error> {
    for (key, value) in value.entries()?.iter().filter(|(key, _)| !others.contains(&key.as_str())) {
        let merged = group.merge_key(key, value);
        let merged = merged.unwrap_or_else(|| Err(unknown(key, &[G::KEYS, others].concat(), &group.entries())));
        merged.map_err(|error| error.under(&key.replace(char::is_control, " ")))?;
    }
    Ok(())
}

/// A key may be misspelt, or be right and one level too high, like `attempts` outside `retry`.
fn unknown(key: &str, known: &[&str], groups: &[(String, Value)]) -> Error {
    let meant = match groups.iter().find(|(_, group)| group.get(key).is_some()) {
        Some((name, _)) => Some([name, ".", key].concat()),
        None => nearest(key, known).map(str::to_owned),
    };
    Error::policy(match meant {
        Some(meant) => format!("is unknown. Did you mean \"{meant}\"?"),
        None => format!("is unknown. The options there are {}", known.join(", ")),
    })
}

/// Implements [`Setting`] for a single value. Null, which is also how `undefined` arrives, leaves it as it is.
macro_rules! scalar {
    ($type:ty, |$value:ident, $limit:pat_param| $read:expr, |$own:ident| $write:expr) => {
        impl Setting for $type {
            fn merge(&mut self, $value: &Value, $limit: Limit) -> Result<(), Error> {
                if *$value != Value::Null {
                    *self = $read;
                }
                Ok(())
            }

            fn write(&self) -> Value {
                let $own = self;
                $write
            }
        }
    };
}

scalar!(f64, |value, limit| limit.number(value)?.min(FOREVER_MS as f64), |own| Value::Number(*own));
scalar!(u64, |value, limit| (limit.number(value)?.ceil() as u64).min(FOREVER_MS), |own| Value::Number(*own as f64));
scalar!(u32, |value, limit| limit.whole(value)? as u32, |own| Value::Number(f64::from(*own)));
scalar!(u16, |value, limit| limit.whole(value)? as u16, |own| Value::Number(f64::from(*own)));
scalar!(
    bool,
    |value, _| if let Value::Bool(value) = value { *value } else { return Err(value.is_not("true or false")) },
    |own| Value::Bool(*own)
);
scalar!(
    String,
    |value, limit| match (value, limit) {
        (Value::Text(text), Limit::AddressRange) if crate::model::address::is_range(text) => text.clone(),
        (_, Limit::AddressRange) => return Err(value.is_not("an address range such as \"10.1.0.0/16\"")),
        (Value::Text(text), _) if !text.trim().is_empty() => text.clone(),
        _ => return Err(value.is_not("a string that is not blank")),
    },
    |own| Value::Text(own.clone())
);

impl<T: Setting + Default> Setting for Vec<T> {
    fn merge(&mut self, value: &Value, limit: Limit) -> Result<(), Error> {
        let items = match value {
            Value::Null => return Ok(()),
            Value::List(items) => items,
            _ => return Err(value.is_not("a list")),
        };
        self.clear();
        for (index, item) in items.iter().enumerate() {
            let mut each = T::default();
            let read = if *item == Value::Null { Err(item.is_not("a value")) } else { each.merge(item, limit) };
            read.map_err(|error| error.under(&index.to_string()))?;
            self.push(each);
        }
        Ok(())
    }

    fn write(&self) -> Value {
        Value::List(self.iter().map(Setting::write).collect())
    }
}

/// What can be switched off with `false`.
pub(super) trait Optional: Setting + Default {
    /// Whether `true` switches it on with its defaults.
    const HAS_DEFAULTS: bool = false;
}
impl Optional for f64 {}
impl Optional for u64 {}
impl Optional for String {}
impl Optional for BlockPolicy {
    const HAS_DEFAULTS: bool = true;
}

impl<T: Optional> Setting for Option<T> {
    fn merge(&mut self, value: &Value, limit: Limit) -> Result<(), Error> {
        match value {
            Value::Null => {}
            Value::Bool(false) => *self = None,
            Value::Number(f64::INFINITY) if !T::HAS_DEFAULTS => *self = None,
            Value::Bool(true) if T::HAS_DEFAULTS => _ = self.get_or_insert_default(),
            _ => self.get_or_insert_default().merge(value, limit)?,
        }
        Ok(())
    }

    fn write(&self) -> Value {
        self.as_ref().map_or(Value::Bool(false), Setting::write)
    }
}

/// Declares a struct of options. The one declaration gives the Rust type, its defaults, its reader and its checks,
/// and (through `reference.rs`) the TypeScript types and the table in the docs.
macro_rules! options {
    ($(
        #[doc = $about:literal]
        $name:ident {
            $($(#[doc = $doc:literal])+ $key:literal $field:ident: $type:ty = $default:expr, $limit:expr;)+
            $(+ $extra:ident: $extra_type:ty;)?
        }
    )+) => {
        $(
            #[doc = $about]
            #[derive(Clone, Debug, PartialEq)]
            #[non_exhaustive]
            pub struct $name {
                $($(#[doc = $doc])+ #[doc = concat!("\nDefault: `", stringify!($default), "`.")] pub $field: $type,)+
                $(pub(crate) $extra: $extra_type,)?
            }

            impl Default for $name {
                fn default() -> Self {
                    Self { $($field: $default,)+ $($extra: Default::default(),)? }
                }
            }

            impl Group for $name {
                const KEYS: &[&str] = &[$($key),+];

                fn merge_key(&mut self, key: &str, value: &Value) -> Option<Result<(), Error>> {
                    match key {
                        $($key => Some(self.$field.merge(value, $limit)),)+
                        _ => None,
                    }
                }

                fn entries(&self) -> Vec<(String, Value)> {
                    vec![$(($key.to_owned(), self.$field.write())),+]
                }
            }
        )+

        /// Each struct's name and description, and each option's key, Rust type and description.
        #[cfg(test)]
        pub(super) const DECLARED: &[(&str, &str, &[[&str; 3]])] =
            &[$((stringify!($name), $about, &[$([$key, stringify!($type), concat!($($doc),+)]),+])),+];
    };
}
pub(super) use options;
