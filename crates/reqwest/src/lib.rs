//! A crawler and a middleware for [reqwest] that retry, pace themselves and back off, host by host.
//!
//! [`Crawl`] takes many URLs, and gives a page or a failure for each. With the feature `middleware`, `Middleware` does
//! the same for the single calls of a reqwest-middleware client. Both only move bytes and keep time: every decision is
//! that of a [`forbear::Queue`], under a [`forbear::Policy`].
//!
//! ```no_run
//! # async fn run() -> Result<(), forbear_reqwest::Error> {
//! let mut crawl = forbear_reqwest::Crawl::new(forbear::Policy::crawl())?;
//! crawl.add("https://example.com/")?;
//! while let Some(result) = crawl.next().await {
//!     match result {
//!         Ok(page) => println!("{} {}", page.url(), page.body().len()),
//!         Err(failure) => println!("{} {}", failure.url(), failure.reason()),
//!     }
//! }
//! # Ok(()) }
//! ```
//!
//! They need a tokio runtime with its timers on, and tell `tracing` what they do. TLS, HTTP/2 and decompression are
//! those of the features that your own `Cargo.toml` gives reqwest. The repository's `docs/rust.md` is the manual.

mod body;
mod clock;
mod crawl;
mod download;
mod error;
mod exchange;
mod failure;
mod log;
#[cfg(feature = "middleware")]
mod middleware;
mod receipt;
mod request;

pub use crawl::{Crawl, Page, State};
pub use error::Error;
pub use failure::Failure;
#[cfg(feature = "middleware")]
pub use middleware::Middleware;
pub use request::{Request, RequestOptions};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// The error of any client.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// These locks are also taken in `Drop`, where a second panic would abort the process.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(all(doctest, feature = "middleware"))]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
