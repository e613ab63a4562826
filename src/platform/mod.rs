//! The one place where native and wasm differ. In wasm the runtime does these jobs: a crate for each would add over
//! 150 KB to a browser's bundle.

#[cfg_attr(all(target_arch = "wasm32", target_os = "unknown"), path = "web.rs")]
#[cfg_attr(not(all(target_arch = "wasm32", target_os = "unknown")), path = "native.rs")]
mod runtime;

pub(crate) use self::runtime::{decode, number_text, parse_url};
