//! The headers that must never reach a store.

use super::Policy;

/// A name with one of these in it is taken for a secret's. That is wider than what a redirect drops, since a file
/// outlives the run and gets shared.
const SECRET_WORDS: &str =
    "auth token secret passw session credential apikey api-key accesskey access-key subscriptionkey subscription-key";

/// Whether a request's or a response's header is a secret by its name alone. A challenge, such as `WWW-Authenticate`, is not.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let spell = |byte: u8| if byte == b'_' { '-' } else { char::from(byte.to_ascii_lowercase()) };
    let name: String = name.bytes().map(spell).collect();
    let name = name.strip_suffix("authenticate").unwrap_or(&name);
    let has = |word: &str| name.as_bytes().windows(word.len()).any(|part| part == word.as_bytes());
    matches!(name, "cookie" | "set-cookie") || SECRET_WORDS.split(' ').any(has)
}

impl Policy {
    /// Whether a request header must be left out of anything that is stored: `Authorization`, `Cookie`, one whose name
    /// suggests a secret, and those in `guard.secret_headers` of any host.
    ///
    /// ```
    /// let policy = forbear::Policy::default();
    /// assert!(policy.is_secret_header("X-API-Key") && !policy.is_secret_header("Idempotency-Key"));
    /// ```
    pub fn is_secret_header(&self, name: &str) -> bool {
        is_secret_name(name)
            || self.variants().flat_map(|each| &each.guard.secret_headers).any(|each| each.eq_ignore_ascii_case(name))
    }
}
