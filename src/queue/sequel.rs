//! What a pump and the queue tell each other of a body that takes more than one attempt.

use serde::Serialize;

use crate::model::Event;

/// What the user's own request asks for, which makes a 206 or a 304 its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Asked {
    pub(crate) range: bool,
    pub(crate) condition: bool,
}

impl Asked {
    /// From the names of the request's headers, without those of a [`Resume`].
    pub fn by<N: AsRef<str>>(names: impl IntoIterator<Item = N>) -> Self {
        names.into_iter().fold(Self::default(), |asked, name| {
            let is = |known: &str| name.as_ref().eq_ignore_ascii_case(known);
            Self {
                range: asked.range || is("range"),
                condition: asked.condition || is("if-none-match") || is("if-modified-since"),
            }
        })
    }
}

/// An [`Attempt`](crate::Attempt) that asks for the rest of a body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Resume {
    /// How many of the bytes that the pump holds it goes on from.
    pub from: u64,
    /// To set on the request.
    pub headers: Vec<(&'static str, String)>,
}

/// What a response is to the bytes that the pump holds: the answer to [`Queue::handle_head`](crate::Queue::handle_head).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum Sequel {
    /// It begins a body, so drop them.
    #[non_exhaustive]
    Start {
        /// If the body ends with another length than this, report [`Fault::BodyCut`](crate::Fault::BodyCut).
        #[serde(skip_serializing_if = "Option::is_none")]
        length: Option<u64>,
        /// If the body fails, keep its head and bytes, and give their number with [`Outcome::bytes`](crate::Outcome::bytes).
        is_resumable: bool,
    },
    /// Its body follows them. Report the two joined as a 200, with the first response's `Content-*` headers.
    #[non_exhaustive]
    Continuation {
        /// If the two together end with another length than this, report [`Fault::BodyCut`](crate::Fault::BodyCut).
        length: u64,
    },
    /// It has no bearing on them, as a redirect or an error page has none. Keep them.
    Aside,
    /// Drop them, and report the response without its body.
    Useless,
}

/// What a cut in a body that was already delivered came to: the answer to [`Queue::handle_cut`](crate::Queue::handle_cut).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Cut {
    /// It cost no attempt, and was not held against the host.
    pub is_excused: bool,
    /// What it did to the host.
    pub events: Vec<Event>,
}
