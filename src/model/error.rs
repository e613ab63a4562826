//! Mistakes in how the engine is used. None of them changes its state, or counts against a host.

use std::fmt;

/// Why the engine refused an input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A policy option is unknown, or has a value that it cannot take.
    #[non_exhaustive]
    Policy {
        /// The option's path, such as `retry.attempts`.
        field: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The text is not an absolute `http` or `https` URL.
    InvalidUrl,
    /// The permit was reported or cancelled before.
    PermitUsed,
    /// The permit comes from another engine.
    PermitForeign,
    /// The queue has no such job, or has not asked for this of it.
    UnexpectedJob,
}

impl Error {
    pub(crate) fn policy(problem: impl Into<String>) -> Self {
        Self::Policy { field: String::new(), problem: problem.into() }
    }

    /// Places a policy error under `key`.
    pub(crate) fn under(mut self, key: &str) -> Self {
        if let Self::Policy { field, .. } = &mut self {
            *field = if field.is_empty() { key.to_owned() } else { [key, ".", field].concat() };
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Policy { field, problem } if field.is_empty() => write!(f, "the policy {problem}"),
            Self::Policy { field, problem } => write!(f, "policy option {field} {problem}"),
            Self::InvalidUrl => f.write_str("not an absolute http or https URL"),
            Self::PermitUsed => f.write_str("this permit was already used: report or cancel each permit once"),
            Self::PermitForeign => f.write_str("this permit is foreign: it was issued by another engine"),
            Self::UnexpectedJob => f.write_str("this job has ended, or the queue has not asked for this of it"),
        }
    }
}

impl std::error::Error for Error {}
