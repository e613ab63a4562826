//! Decides what a scraper does after each request.

mod block;
mod classify;
#[cfg(fuzzing)]
pub mod fuzzing;
mod guard;
mod response;
mod server_hint;

pub use block::{Block, BlockKind, detect_block};
pub use classify::{Fault, Phase};
pub use guard::{NotPublic, check_address};
pub use response::Response;
