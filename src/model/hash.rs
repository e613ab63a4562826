//! A small hash that is the same on every platform and in every release, because jitter is made of it.

/// Combines two values; every input bit reaches every output bit.
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let x = (a.rotate_left(23) ^ b).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

pub(crate) fn text(text: &str) -> u64 {
    let (words, rest) = text.as_bytes().as_chunks::<8>();
    let state = words.iter().fold(text.len() as u64, |state, word| {
        (state ^ u64::from_le_bytes(*word)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
    });
    mix(state, rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))
}

/// Maps a hash to a number from 0 up to, but not including, 1.
pub(crate) fn unit(hash: u64) -> f64 {
    (hash >> 11) as f64 / (1u64 << 53) as f64
}

/// A short hash of a name. It is never 0.
pub(crate) fn name(name: &str) -> u32 {
    (text(name) >> 32) as u32 | 1
}
