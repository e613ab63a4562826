//! Mistakes in what a crawl or a middleware is given.

use std::fmt;

use forbear::{Engine, Policy};

/// Why a policy or a request was not taken.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The policy has an option with a value that it cannot take.
    Policy(forbear::Error),
    /// The policy has `guard.public_only`, and nothing here sees the addresses that reqwest dials.
    PublicOnly,
    /// The text is not an absolute `http` or `https` URL. It is given without any password.
    InvalidUrl(String),
    /// The request's body is a stream, which a crawl could neither repeat nor store.
    StreamBody,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Policy(_) => f.write_str("the policy is not valid"),
            Self::PublicOnly => f.write_str(
                "guard.public_only cannot be enforced on reqwest: switch it off, and vet addresses in your client",
            ),
            Self::InvalidUrl(url) => write!(f, "{url:?} is not an absolute http or https URL"),
            Self::StreamBody => f.write_str("a crawl cannot repeat a body that is a stream: give it as bytes"),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        if let Self::Policy(error) = self { Some(error) } else { None }
    }
}

/// An engine, if all of its policy can be kept to.
pub(crate) fn engine(policy: Policy) -> Result<Engine, Error> {
    if policy.variants().any(|each| each.guard.public_only) {
        return Err(Error::PublicOnly);
    }
    Engine::new(policy).map_err(Error::Policy)
}
