//! Finds every rule's patterns in one pass over a text, through an index on their first three bytes.

use std::ops::Range;

use super::words::fold;

/// How far apart, in characters, the parts of a phrase may stand.
const GAP: usize = 40;
const BUCKETS: usize = 16384;

/// One way for a pattern to begin.
struct Start {
    text: Range<usize>,
    /// The parts that must follow: each begins with `~`, and each of its alternatives ends with `|`.
    rest: Range<usize>,
    rule: usize,
    /// The first bytes of `text`, as [`head`] gives them.
    head: u64,
    /// The next start in the same bucket.
    next: u16,
}

pub(crate) struct Matcher {
    /// Whether it matches folded words within a sentence, or bytes anywhere.
    words: bool,
    patterns: String,
    starts: Vec<Start>,
    /// Counted from 1; 0 is none.
    buckets: Vec<u16>,
}

impl Matcher {
    /// Each rule is its index in its table, and its patterns.
    pub(crate) fn new(words: bool, rules: &mut dyn Iterator<Item = (usize, &'static [&'static str])>) -> Self {
        let mut matcher = Self { words, patterns: String::new(), starts: Vec::new(), buckets: vec![0; BUCKETS] };
        for (index, patterns) in rules {
            patterns.iter().for_each(|pattern| matcher.add(index, pattern));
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
            let head = head(&self.patterns.as_bytes()[text.clone()]);
            let bucket = &mut self.buckets[bucket(head as u32)];
            self.starts.push(Start { text, rest: rest.clone(), rule, head, next: *bucket });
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
        let (patterns, seen) = (self.patterns.as_bytes(), head(&text[at..]));
        while let Some(start) = self.starts.get(usize::from(link).wrapping_sub(1)) {
            let agreeing = (seen ^ start.head).trailing_zeros() as usize / 8;
            if agreeing >= (start.text.end - start.text.start).min(8)
                && text[at..].starts_with(&patterns[start.text.clone()])
            {
                let mut parts = patterns[start.rest.clone()].split(|&byte| byte == b'~').skip(1);
                if let Some(end) = parts.try_fold(at + start.text.len(), |from, part| self.follow(text, from, part)) {
                    found(start.rule, at..end);
                }
            }
            link = start.next;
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

/// Up to eight bytes as one number, the first lowest.
fn head(bytes: &[u8]) -> u64 {
    let short = || bytes.iter().rfold(0, |head, &byte| head << 8 | u64::from(byte));
    bytes.first_chunk().map_or_else(short, |&chunk| u64::from_le_bytes(chunk))
}

/// By the three lowest bytes. Every pattern begins with three or more, which a test checks.
fn bucket(key: u32) -> usize {
    ((key & 0xFF_FFFF).wrapping_mul(0x9E37_79B1) >> (32 - BUCKETS.ilog2())) as usize
}
