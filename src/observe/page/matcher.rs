//! Finds every rule's patterns in one pass over a text, through an index on their first three bytes.

use std::ops::Range;

use super::words::fold;

/// How far apart, in characters, the parts of a phrase may stand.
const GAP: usize = 40;
const BUCKETS: usize = 16384;

/// One wording of a part of a pattern.
struct Alternative {
    text: Range<usize>,
    /// The first bytes of `text`, as [`head`] gives them.
    head: u64,
}

/// One way for a pattern to begin.
struct Start {
    first: Alternative,
    /// The `parts` that must follow.
    rest: Range<usize>,
    rule: usize,
    /// The next start in the same bucket.
    next: u16,
}

#[derive(Default)]
pub(crate) struct Matcher {
    /// Whether it matches folded words within a sentence, or bytes anywhere.
    words: bool,
    patterns: String,
    starts: Vec<Start>,
    parts: Vec<Vec<Alternative>>,
    /// Counted from 1; 0 is none.
    buckets: Vec<u16>,
}

impl Matcher {
    /// Each rule is its index in its table, and its patterns.
    pub(crate) fn new(words: bool, rules: &mut dyn Iterator<Item = (usize, &'static [&'static str])>) -> Self {
        let mut matcher = Self { words, buckets: vec![0; BUCKETS], ..Self::default() };
        for (index, patterns) in rules {
            patterns.iter().for_each(|pattern| matcher.add(index, pattern));
        }
        matcher
    }

    fn add(&mut self, rule: usize, pattern: &str) {
        let mut parts = pattern.split('~');
        let first = parts.next().unwrap_or_default();
        let from = self.parts.len();
        for part in parts {
            let mut alternatives = Vec::new();
            part.split('|').for_each(|alternative| alternatives.push(self.store(alternative)));
            self.parts.push(alternatives);
        }
        for alternative in first.split('|') {
            let first = self.store(alternative);
            let bucket = &mut self.buckets[bucket(first.head as u32)];
            self.starts.push(Start { first, rest: from..self.parts.len(), rule, next: *bucket });
            *bucket = self.starts.len() as u16;
        }
    }

    fn store(&mut self, alternative: &str) -> Alternative {
        let (from, alternative) = (self.patterns.len(), alternative.trim_ascii());
        if self.words {
            let mut words = String::with_capacity(2 * alternative.len());
            fold(alternative, &mut words);
            self.patterns.push_str(if alternative.ends_with('*') { words.trim_ascii_end() } else { &words });
        } else {
            self.patterns.push_str(alternative);
        }
        Alternative { text: from..self.patterns.len(), head: head(&self.patterns.as_bytes()[from..]) }
    }

    /// Calls `found` with the rule's index and the place of every match.
    pub(crate) fn search(&self, text: &[u8], found: &mut dyn FnMut(usize, Range<usize>)) {
        let (buckets, last) = (&self.buckets[..BUCKETS], text.len().saturating_sub(2));
        let mut at = 0;
        while at < last {
            let link = buckets[bucket(u32::from_le_bytes([text[at], text[at + 1], text[at + 2], 0]))];
            if link != 0 {
                self.try_bucket(link, text, at, found);
            }
            while self.words && at < last && text[at] != b' ' {
                at += 1;
            }
            at += 1;
        }
    }

    #[inline(never)]
    fn try_bucket(&self, mut link: u16, text: &[u8], at: usize, found: &mut dyn FnMut(usize, Range<usize>)) {
        let seen = head(&text[at..]);
        while let Some(start) = self.starts.get(usize::from(link).wrapping_sub(1)) {
            if let Some(from) = self.end_of(&start.first, text, at, seen) {
                let mut parts = self.parts[start.rest.clone()].iter();
                if let Some(end) = parts.try_fold(from, |from, part| self.follow(text, from, part)) {
                    found(start.rule, at..end);
                }
            }
            link = start.next;
        }
    }

    /// Where an alternative ends, if it stands at `at`. `seen` is the head of the text from there.
    #[inline(always)]
    fn end_of(&self, alternative: &Alternative, text: &[u8], at: usize, seen: u64) -> Option<usize> {
        let length = alternative.text.end - alternative.text.start;
        let agreeing = (seen ^ alternative.head).trailing_zeros() as usize / 8;
        (agreeing >= length.min(8) && text[at..].starts_with(&self.patterns.as_bytes()[alternative.text.clone()]))
            .then_some(at + length)
    }

    fn may_start(&self, text: &[u8], at: usize) -> bool {
        !self.words || at == 0 || text[at - 1] == b' '
    }

    /// The end of the nearest of a part's alternatives.
    fn follow(&self, text: &[u8], from: usize, part: &[Alternative]) -> Option<usize> {
        let places = (from..text.len()).filter(|&at| text[at] & 0xC0 != 0x80);
        let places =
            places.take(if self.words { GAP } else { 8 * GAP }).take_while(|&at| !self.words || text[at] != b'.');
        places.filter(|&at| self.may_start(text, at)).find_map(|at| {
            let seen = head(&text[at..]);
            part.iter().filter(|each| !each.text.is_empty()).find_map(|each| self.end_of(each, text, at, seen))
        })
    }
}

/// Up to eight bytes as one number, the first lowest.
fn head(bytes: &[u8]) -> u64 {
    let short = || bytes.iter().rfold(0, |head, &byte| head << 8 | u64::from(byte));
    bytes.first_chunk().map_or_else(short, |&chunk| u64::from_le_bytes(chunk))
}

/// By the three lowest bytes. Every pattern begins with three or more, which a test checks.
fn bucket(key: u32) -> usize {
    ((key & 0xFF_FFFF).wrapping_mul(0x9E37_79B1) >> (32 - BUCKETS.ilog2())) as usize
}
