//! The tie between a stored type and the working one that it stands for.

/// A stored form of `W`.
pub(super) trait Form<W> {
    fn of(working: &W) -> Self;
    fn open(&self) -> W;
}

macro_rules! stored_as_they_are {
    ($($type:ty),+) => {$(
        impl Form<$type> for $type {
            fn of(working: &$type) -> Self {
                working.clone()
            }

            fn open(&self) -> $type {
                self.clone()
            }
        }
    )+};
}
stored_as_they_are!(bool, u32, u64, f64, (f64, f64), (u32, f64, f64), String, crate::model::Reason);

impl<W, S: Form<W>> Form<Option<W>> for Option<S> {
    fn of(working: &Option<W>) -> Self {
        working.as_ref().map(S::of)
    }

    fn open(&self) -> Option<W> {
        self.as_ref().map(S::open)
    }
}

impl<W, S: Form<W>> Form<Box<W>> for Box<S> {
    fn of(working: &Box<W>) -> Self {
        Box::new(S::of(working))
    }

    fn open(&self) -> Box<W> {
        Box::new(S::open(self))
    }
}

impl<W, S: Form<W>> Form<Vec<W>> for Vec<S> {
    fn of(working: &Vec<W>) -> Self {
        working.iter().map(S::of).collect()
    }

    fn open(&self) -> Vec<W> {
        self.iter().map(S::open).collect()
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares stored types whose fields have the names of their working types' fields, with the conversions both ways.
/// After `without` come the working fields that are not stored, and open as their defaults. A working field that is in
/// neither list does not compile. After `formerly` comes a field that only an earlier version wrote, with the function
/// that carries it over. Where the two types part ways, implement [`Form`] by hand.
macro_rules! stored {
    ($(
        $(#[$meta:meta])*
        $name:ident for $working:path $(, without [$($unstored:ident),+])?
        $(, formerly [$old:ident: $old_type:ty => $migrate:path])? {
            $($(#[$field_meta:meta])* $field:ident: $type:ty,)+
        }
    )+) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        $(#[$meta])*
        pub(in crate::format) struct $name {
            $($(#[$field_meta])* $field: $type,)+
            $(#[serde(skip_serializing)] $old: Option<$old_type>,)?
        }

        impl $crate::format::form::Form<$working> for $name {
            fn of(working: &$working) -> Self {
                Self { $($field: $crate::format::form::Form::of(&working.$field),)+ $($old: None,)? }
            }

            fn open(&self) -> $working {
                type Working = $working;
                #[allow(unused_mut, reason = "only a migration changes it")]
                let mut working = Working {
                    $($field: $crate::format::form::Form::open(&self.$field),)+
                    $($($unstored: Default::default(),)+)?
                };
                $(self.$old.iter().for_each(|old| $migrate(old, &mut working));)?
                working
            }
        }
    )+};
}
pub(super) use stored;
