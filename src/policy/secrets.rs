//! The headers that must never reach a store.

use super::Policy;

/// A name with one of these in it is taken for a secret's. That is wider than what a redirect drops, since a file
/// outlives the run and gets shared.
const SECRET_WORDS: [&str; 10] =
    ["cookie", "auth", "token", "secret", "passw", "session", "credential", "apikey", "accesskey", "subscriptionkey"];

impl Policy {
    /// Whether a request header must be left out of anything that is stored: `Authorization`, `Cookie`, one whose name
    /// suggests a secret, and those in `guard.secret_headers` of any host.
    ///
    /// ```
    /// let policy = forbear::Policy::default();
    /// assert!(policy.is_secret_header("X-API-Key") && !policy.is_secret_header("Idempotency-Key"));
    /// ```
    pub fn is_secret_header(&self, name: &str) -> bool {
        let bare = name.to_ascii_lowercase().replace(['-', '_'], "");
        SECRET_WORDS.iter().any(|word| bare.contains(word))
            || self.variants().flat_map(|each| &each.guard.secret_headers).any(|each| each.eq_ignore_ascii_case(name))
    }
}
