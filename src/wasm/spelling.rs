//! Edit distance, for the command line's hints.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn edits(word: &str, known: &str) -> usize {
    crate::policy::spelling::edits(word, known)
}
