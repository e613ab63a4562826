//! An HTTP response, as far as the engine needs to see it.

use std::borrow::Cow;

/// A response to report to the engine, or to check for a block page or junk.
///
/// ```
/// use forbear::Response;
///
/// let response = Response::new(429).header("Retry-After", "2").body(b"Slow down");
/// ```
#[derive(Clone, Debug)]
pub struct Response<'a> {
    pub(crate) status: u16,
    pub(crate) headers: Headers<'a>,
    /// The body, or its first bytes. `None` if the caller did not supply it.
    pub(crate) body: Option<&'a [u8]>,
    /// The length of the whole body, which may be more than `body` holds.
    pub(crate) length: usize,
    /// The body was given as text, so it is UTF-8 whatever charset it declares.
    pub(crate) decoded: bool,
    pub(crate) url: Option<&'a str>,
    /// Where `body` is only the start and the end: JavaScript's function that gives the next so many bytes.
    #[cfg(feature = "wasm")]
    pub(crate) more: Option<&'a js_sys::Function>,
}

impl<'a> Response<'a> {
    /// A response with this status, no headers and no body.
    pub fn new(status: u16) -> Self {
        Self {
            status,
            headers: Headers::default(),
            body: None,
            length: 0,
            decoded: false,
            url: None,
            #[cfg(feature = "wasm")]
            more: None,
        }
    }

    /// Adds a header. The name may be in any letter case, and may repeat.
    #[must_use]
    pub fn header(mut self, name: impl AsRef<str>, value: impl AsRef<[u8]>) -> Self {
        // Bytes that are not UTF-8 are escaped, so that a `Location` in Latin-1 is asked for as it was written.
        let mut text = String::new();
        for chunk in value.as_ref().utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
        }
        self.headers.push(name.as_ref(), &text);
        self
    }

    /// Adds several headers, such as an `http::HeaderMap` by reference.
    #[must_use]
    pub fn headers<N: AsRef<str>, V: AsRef<[u8]>>(self, headers: impl IntoIterator<Item = (N, V)>) -> Self {
        headers.into_iter().fold(self, |response, (name, value)| response.header(name, value))
    }

    /// Sets the body, decompressed but still in the server's charset.
    #[must_use]
    pub fn body(self, body: &'a [u8]) -> Self {
        Self { body: Some(body), length: body.len(), decoded: false, ..self }
    }

    /// Sets the body from text that is already decoded.
    #[must_use]
    pub fn text(self, body: &'a str) -> Self {
        Self { decoded: true, ..self.body(body.as_bytes()) }
    }

    /// Sets the final URL, for a client that follows redirects by itself.
    #[must_use]
    pub fn url(self, url: &'a str) -> Self {
        Self { url: Some(url), ..self }
    }

    /// Up to `count` bytes of the body from `from`, which is where the last part ended. Fewer come only at its end.
    pub(crate) fn part(&self, from: usize, count: usize) -> Cow<'a, [u8]> {
        #[cfg(feature = "wasm")]
        if let Some(more) = self.more {
            let part = more.call1(&wasm_bindgen::JsValue::UNDEFINED, &(count as u32).into());
            return part.map(|part| js_sys::Uint8Array::from(part).to_vec()).unwrap_or_default().into();
        }
        let rest = self.body.and_then(|body| body.get(from..)).unwrap_or_default();
        rest[..rest.len().min(count)].into()
    }
}

/// Headers as one text of `name:value` lines with lower-case names, which crosses into wasm in one copy.
#[derive(Clone, Debug, Default)]
pub(crate) struct Headers<'a>(pub(crate) Cow<'a, str>);

impl Headers<'_> {
    fn push(&mut self, name: &str, value: &str) {
        let lines = self.0.to_mut();
        lines.extend(name.chars().filter(|c| !matches!(c, ':' | '\n')).map(|c| c.to_ascii_lowercase()));
        lines.push(':');
        lines.extend(value.chars().map(|c| if c == '\n' { ' ' } else { c }));
        lines.push('\n');
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each header's lower-case name and trimmed value.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.split('\n').filter_map(|line| line.split_once(':')).map(|(name, value)| (name, value.trim_ascii()))
    }

    /// The first value under this lower-case name.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(each, _)| *each == name).map(|(_, value)| value)
    }
}
