//! Reads JavaScript values into serde types. `serde-wasm-bindgen` can too, but its messages bring in Rust's float
//! formatting and its readers are copied into every struct, which a browser bundle has no room for.

use std::{cell::RefCell, fmt};

use js_sys::{Array, Map, Object, Reflect, Symbol};
use serde::{
    Deserializer,
    de::{self, DeserializeSeed, Expected, IntoDeserializer, MapAccess, SeqAccess, Unexpected, Visitor},
    forward_to_deserialize_any,
};
use wasm_bindgen::prelude::*;

use crate::policy::Value;

type Names = &'static [&'static str];

thread_local! {
    /// Each struct's field names as JavaScript strings, which cost more to make than to look up.
    static KEYS: RefCell<Vec<(Names, &'static [JsValue])>> = const { RefCell::new(Vec::new()) };
}

fn keys_of(names: Names) -> &'static [JsValue] {
    KEYS.with_borrow_mut(|all| {
        all.iter().find(|(each, _)| std::ptr::eq(*each, names)).map(|&(_, keys)| keys).unwrap_or_else(|| {
            let keys: &[JsValue] = names.iter().map(|&name| name.into()).collect::<Vec<_>>().leak();
            all.push((names, keys));
            keys
        })
    })
}

/// What is wrong with a value. It is one pointer wide, which keeps every derived reader small.
#[derive(Debug)]
#[expect(clippy::box_collection, reason = "for its width")]
pub(super) struct Problem(Box<String>);

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Problem {}

impl de::Error for Problem {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Box::new(message.to_string()))
    }

    fn invalid_type(_: Unexpected, expected: &dyn Expected) -> Self {
        Self::custom(format_args!("must be {expected}"))
    }

    fn invalid_value(_: Unexpected, _: &dyn Expected) -> Self {
        Self::custom(format_args!("is out of range"))
    }
}

pub(super) struct Reader(pub(super) JsValue);

impl Reader {
    fn is_not(&self, wanted: &str) -> Problem {
        let value = &self.0;
        let found = match (value.as_bool(), value.as_f64(), value.as_string()) {
            (Some(flag), ..) => Value::Bool(flag),
            (_, Some(number), _) => Value::Number(number),
            (.., Some(text)) => Value::Text(text),
            _ if value.is_null_or_undefined() => Value::Null,
            _ if Array::is_array(value) => Value::List(Vec::new()),
            _ if value.is_object() => Value::Map(Vec::new()),
            _ => {
                let kind = value.js_typeof().as_string().unwrap_or_default();
                return de::Error::custom(format_args!("must be {wanted}, not a {kind}"));
            }
        };
        de::Error::custom(format_args!("must be {wanted}, not {found}"))
    }

    #[inline(never)]
    fn number(self) -> Result<f64, Problem> {
        self.0.as_f64().ok_or_else(|| self.is_not("a number"))
    }

    #[inline(never)]
    fn whole(self) -> Result<i64, Problem> {
        let is_safe = |number: &f64| number.fract() == 0.0 && number.abs() <= js_sys::Number::MAX_SAFE_INTEGER;
        self.0.as_f64().filter(is_safe).map(|number| number as i64).ok_or_else(|| self.is_not("a whole number"))
    }

    #[inline(never)]
    fn flag(self) -> Result<bool, Problem> {
        self.0.as_bool().ok_or_else(|| self.is_not("true or false"))
    }

    #[inline(never)]
    fn text(self) -> Result<String, Problem> {
        self.0.as_string().ok_or_else(|| self.is_not("a string"))
    }

    /// The place of its text among `names`.
    #[inline(never)]
    fn choice(self, names: Names) -> Result<u32, Problem> {
        let text = self.0.as_string();
        let place = names.iter().position(|&name| text.as_deref() == Some(name));
        place.map(|place| place as u32).ok_or_else(|| self.is_not(&["one of ", &names.join(", ")].concat()))
    }

    #[inline(never)]
    fn items(self) -> Result<Items, Problem> {
        if Array::is_array(&self.0) { Ok(Items(self.0.unchecked_into(), 0)) } else { Err(self.is_not("a list")) }
    }

    #[inline(never)]
    fn fields(self, names: Names) -> Result<Fields, Problem> {
        if !self.0.is_object() {
            return Err(self.is_not("an object"));
        }
        Ok(Fields { object: self.0, names, keys: keys_of(names), next: 0, value: JsValue::UNDEFINED })
    }

    /// The keys and values of a plain object or a `Map`, by turns.
    fn entries(self) -> Result<Items, Problem> {
        let pairs = if self.0.has_type::<Map>() {
            Array::from(&self.0)
        } else if self.0.is_object() && !Symbol::iterator().js_in(&self.0) {
            Object::entries(self.0.unchecked_ref::<Object>()).unchecked_into()
        } else {
            return Err(self.is_not("plain data"));
        };
        Ok(Items(pairs.flat(1), 0))
    }
}

macro_rules! read_as {
    ($($method:ident)+ => $read:ident, $visit:ident) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
            visitor.$visit(self.$read()?)
        }
    )+};
}

impl<'de> Deserializer<'de> for Reader {
    type Error = Problem;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        match (self.0.as_bool(), self.0.as_f64(), self.0.as_string()) {
            (Some(flag), ..) => visitor.visit_bool(flag),
            (_, Some(number), _) => visitor.visit_f64(number),
            (.., Some(text)) => visitor.visit_string(text),
            _ if self.0.is_null_or_undefined() => visitor.visit_unit(),
            _ if Array::is_array(&self.0) => visitor.visit_seq(self.items()?),
            _ => visitor.visit_map(self.entries()?),
        }
    }

    read_as!(deserialize_bool => flag, visit_bool);
    read_as!(deserialize_f32 deserialize_f64 => number, visit_f64);
    read_as!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 => whole, visit_i64);
    read_as!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 => whole, visit_i64);
    read_as!(deserialize_str deserialize_string => text, visit_string);
    read_as!(deserialize_seq => items, visit_seq);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        if self.0.is_null_or_undefined() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, names: Names, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_map(&mut self.fields(names)?)
    }

    /// Only for variants that hold nothing.
    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, names: Names, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_enum(self.choice(names)?.into_deserializer())
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any!(char bytes byte_buf unit unit_struct newtype_struct tuple_struct map identifier);
}

/// A list, and the place of its next item.
struct Items(Array, u32);

impl Items {
    #[inline(never)]
    fn next(&mut self) -> Option<Reader> {
        (self.1 < self.0.length()).then(|| {
            self.1 += 1;
            Reader(self.0.get(self.1 - 1))
        })
    }
}

impl<'de> SeqAccess<'de> for Items {
    type Error = Problem;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Problem> {
        self.next().map(|item| seed.deserialize(item)).transpose()
    }
}

impl<'de> MapAccess<'de> for Items {
    type Error = Problem;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Problem> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Problem> {
        seed.deserialize(self.next().unwrap_or(Reader(JsValue::UNDEFINED)))
    }
}

/// The fields of a struct that an object has. Each is named by its place, so no reader compares names.
struct Fields {
    object: JsValue,
    names: Names,
    keys: &'static [JsValue],
    next: usize,
    value: JsValue,
}

impl Fields {
    #[inline(never)]
    fn advance(&mut self) -> Result<Option<u32>, Problem> {
        while let Some(key) = self.keys.get(self.next) {
            self.next += 1;
            let value = Reflect::get(&self.object, key);
            self.value = value.map_err(|_| self.blame(de::Error::custom(format_args!("cannot be read"))))?;
            if !self.value.is_undefined() {
                return Ok(Some(self.next as u32 - 1));
            }
        }
        Ok(None)
    }

    /// Names the current field in a problem.
    #[inline(never)]
    fn blame(&self, problem: Problem) -> Problem {
        de::Error::custom(format_args!("{}: {problem}", self.names[self.next - 1]))
    }
}

impl<'de> MapAccess<'de> for Fields {
    type Error = Problem;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Problem> {
        self.advance()?.map(|place| seed.deserialize(place.into_deserializer())).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Problem> {
        seed.deserialize(Reader(std::mem::take(&mut self.value))).map_err(|problem| self.blame(problem))
    }
}
