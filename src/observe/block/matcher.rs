//! Finds every rule's patterns in one pass over a text, through an index on their first three bytes.

use std::ops::Range;
use std::sync::LazyLock;

use super::rules::{RULES, Rule};
use super::words::fold;

/// How far apart, in characters, the parts of a phrase may stand.
const GAP: usize = 40;
const BUCKETS: usize = 4096;

pub(super) static WORDING: LazyLock<Matcher> = LazyLock::new(|| Matcher::new(true));
pub(super) static MARKUP: LazyLock<Matcher> = LazyLock::new(|| Matcher::new(false));

/// One way for a pattern to begin.
struct Start {
    text: Range<usize>,
    /// The parts that must follow: each begins with `~`, and each of its alternatives ends with `|`.
    rest: Range<usize>,
    rule: usize,
    /// The next start in the same bucket.
    next: u16,
}

pub(super) struct Matcher {
    /// Whether it matches folded words within a sentence, or bytes anywhere.
    words: bool,
    patterns: String,
    starts: Vec<Start>,
    /// Counted from 1; 0 is none.
    buckets: Vec<u16>,
}

impl Matcher {
    fn new(words: bool) -> Self {
        let mut matcher = Self { words, patterns: String::new(), starts: Vec::new(), buckets: vec![0; BUCKETS] };
        for (index, rule) in RULES.iter().enumerate().filter(|(_, rule)| rule.place.is_wording() == words) {
            rule.patterns.iter().for_each(|pattern| matcher.add(index, pattern));
        }
        matcher
    }

    fn add(&mut self, rule: usize, pattern: &str) {
        let mut parts = pattern.split('~');
        let first = parts.next().unwrap_or_default();
        let from = self.patterns.len();
        for part in parts {
            self.patterns.push('~');
            for alternative in part.split('|') {
                self.store(alternative);
                self.patterns.push('|');
            }
        }
        let rest = from..self.patterns.len();
        for alternative in first.split('|') {
            let text = self.store(alternative);
            let bucket = &mut self.buckets[bucket(&self.patterns.as_bytes()[text.clone()])];
            self.starts.push(Start { text, rest: rest.clone(), rule, next: *bucket });
            *bucket = self.starts.len() as u16;
        }
    }

    fn store(&mut self, alternative: &str) -> Range<usize> {
        let (from, alternative) = (self.patterns.len(), alternative.trim_ascii());
        if self.words {
            let mut words = String::with_capacity(2 * alternative.len());
            fold(alternative, &mut words);
            self.patterns.push_str(if alternative.ends_with('*') { words.trim_ascii_end() } else { &words });
        } else {
            self.patterns.push_str(alternative);
        }
        from..self.patterns.len()
    }

    /// Calls `found` with the rule and the place of every match.
    pub(super) fn search(&self, text: &[u8], found: &mut dyn FnMut(&'static Rule, Range<usize>)) {
        let patterns = self.patterns.as_bytes();
        for (at, window) in text.windows(3).enumerate() {
            let mut link = self.buckets[bucket(window)];
            if link == 0 || !self.may_start(text, at) {
                continue;
            }
            while let Some(start) = self.starts.get(usize::from(link).wrapping_sub(1)) {
                if text[at..].starts_with(&patterns[start.text.clone()]) {
                    let mut parts = patterns[start.rest.clone()].split(|&byte| byte == b'~').skip(1);
                    if let Some(end) = parts.try_fold(at + start.text.len(), |from, part| self.follow(text, from, part))
                    {
                        found(&RULES[start.rule], at..end);
                    }
                }
                link = start.next;
            }
        }
    }

    fn may_start(&self, text: &[u8], at: usize) -> bool {
        !self.words || at == 0 || text[at - 1] == b' '
    }

    /// The end of the nearest of a part's alternatives.
    fn follow(&self, text: &[u8], from: usize, part: &[u8]) -> Option<usize> {
        let places = (from..text.len()).filter(|&at| text[at] & 0xC0 != 0x80);
        let places =
            places.take(if self.words { GAP } else { 8 * GAP }).take_while(|&at| !self.words || text[at] != b'.');
        places.filter(|&at| self.may_start(text, at)).find_map(|at| {
            let mut alternatives = part.split(|&byte| byte == b'|');
            alternatives.find(|each| !each.is_empty() && text[at..].starts_with(each)).map(|each| at + each.len())
        })
    }
}

/// Every pattern begins with three bytes or more, which a test checks.
fn bucket(bytes: &[u8]) -> usize {
    let key = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]);
    (key.wrapping_mul(0x9E37_79B1) >> (32 - BUCKETS.ilog2())) as usize
}
