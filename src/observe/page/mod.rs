//! A body as a visitor would read it. Block and junk detection both judge what is gathered here.

pub(crate) mod charset;
mod html;
pub(crate) mod json;
pub(super) mod likeness;
pub(super) mod lines;
pub(super) mod matcher;
mod reader;
mod scripts;
mod skim;
pub(crate) mod words;

pub(super) use self::{reader::Page, scripts::Scripts, skim::Skim};
