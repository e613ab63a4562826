//! A forgiving HTML tokenizer over bytes in any ASCII-compatible charset. It only moves forward, so its cost is linear.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Text(&'a [u8]),
    Open(Element, Attributes<'a>),
    Close(Element),
    Title(&'a [u8]),
    Script(Attributes<'a>, &'a [u8]),
}

/// A tag's name, in lower case, cut or padded with spaces to eight bytes so that it compares as one number.
pub(super) type Element = [u8; 8];

/// Everything between a tag's name and its `>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Attributes<'a>(pub(super) &'a [u8]);

impl Attributes<'_> {
    /// Whether any of these lower-case strings occurs, in a name or a value.
    pub(super) fn mention(self, any: &[&str]) -> bool {
        find_any(self.0, any).is_some()
    }
}

/// Where a lower-case ASCII string first occurs, in any letter case.
pub(super) fn find(bytes: &[u8], needle: &str) -> Option<usize> {
    find_any(bytes, &[needle])
}

/// Each needle has two bytes or more. Those two are sieved first, by their low five bits, which have no letter case.
pub(super) fn find_any(bytes: &[u8], needles: &[&str]) -> Option<usize> {
    let bit = |byte: u8| 1u32 << (byte & 31);
    let (mut firsts, mut seconds) = (0, 0);
    for needle in needles {
        firsts |= bit(needle.as_bytes()[0]);
        seconds |= bit(needle.as_bytes()[1]);
    }
    let mut at = 0;
    while at + 1 < bytes.len() {
        if firsts & bit(bytes[at]) != 0
            && seconds & bit(bytes[at + 1]) != 0
            && needles.iter().any(|needle| starts_with(&bytes[at..], needle.as_bytes()))
        {
            return Some(at);
        }
        at += 1;
    }
    None
}

/// `prefix` is in lower case.
fn starts_with(bytes: &[u8], prefix: &[u8]) -> bool {
    let mut at = 0;
    while at < prefix.len() && at < bytes.len() && bytes[at].to_ascii_lowercase() == prefix[at] {
        at += 1;
    }
    at == prefix.len()
}

/// Most names, values and runs of text end within this many bytes, where a vector search costs more to start than it saves.
const NEAR_BYTES: usize = 64;

/// Where the first of either byte is from `at` on, or else the length. It looks at eight bytes in a step.
#[inline(always)]
fn next_of(bytes: &[u8], mut at: usize, [one, other]: [u8; 2]) -> usize {
    const ONES: u64 = u64::MAX / 0xFF;
    let near = bytes.len().min(at + NEAR_BYTES);
    while at + 8 <= near {
        let Some(&chunk) = bytes[at..].first_chunk() else { break };
        let word = u64::from_le_bytes(chunk);
        let (first, second) = (word ^ (ONES * u64::from(one)), word ^ (ONES * u64::from(other)));
        // Only a byte that is zero, or comes after one, gains its top bit by the subtraction.
        let found = (first.wrapping_sub(ONES) & !first | second.wrapping_sub(ONES) & !second) & (ONES << 7);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    memchr::memchr2(one, other, &bytes[at..]).map_or(bytes.len(), |length| at + length)
}

pub(super) struct Tokens<'a>(pub(super) &'a [u8]);

impl<'a> Tokens<'a> {
    /// Takes `count` bytes, and drops the `skip` bytes that follow them.
    #[inline(always)]
    fn take_bytes(&mut self, count: usize, skip: usize) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(count.min(self.0.len()));
        self.0 = rest.get(skip..).unwrap_or_default();
        taken
    }

    fn skip_past(&mut self, end: &[u8]) {
        let found = memchr::memchr_iter(b'>', self.0).find(|&at| self.0[..=at].ends_with(end));
        self.take_bytes(found.unwrap_or(usize::MAX), 1);
    }

    #[inline(always)]
    fn name(&mut self) -> Element {
        let (bytes, mut name, mut length) = (self.0, [b' '; 8], 0);
        while length < bytes.len() && bytes[length] > b' ' && bytes[length] != b'>' && bytes[length] != b'/' {
            if length < name.len() {
                // Digits and the hyphen have the bit of lower case already.
                name[length] = bytes[length] | 0x20;
            }
            length += 1;
        }
        self.0 = &bytes[length..];
        name
    }

    fn attributes(&mut self) -> Attributes<'a> {
        let (bytes, mut at) = (self.0, 0);
        while at < bytes.len() && bytes[at] != b'>' {
            at = next_of(bytes, at, *b"=>");
            if bytes.get(at) != Some(&b'=') {
                break;
            }
            at += 1;
            while at < bytes.len() && bytes[at] <= b' ' {
                at += 1;
            }
            if let Some(&quote @ (b'"' | b'\'')) = bytes.get(at) {
                at = next_of(bytes, at + 1, [quote; 2]) + 1;
            }
        }
        Attributes(self.take_bytes(at, 1))
    }

    /// The content of an element that holds no markup: up to its closing tag, or else all that is left.
    fn raw_content(&mut self, name: &Element) -> &'a [u8] {
        let closes = |rest: &[u8]| rest.first() == Some(&b'/') && starts_with(&rest[1..], name.trim_ascii_end());
        let end = memchr::memchr_iter(b'<', self.0).find(|&at| closes(&self.0[at + 1..]));
        self.take_bytes(end.unwrap_or(usize::MAX), 0)
    }

    #[inline(always)]
    fn open(&mut self) -> Token<'a> {
        let (name, attributes) = (self.name(), self.attributes());
        match &name {
            b"script  " => return Token::Script(attributes, self.raw_content(&name)),
            _ if attributes.0.ends_with(b"/") => {}
            b"title   " => return Token::Title(self.raw_content(&name)),
            b"style   " | b"svg     " | b"template" | b"textarea" => _ = self.raw_content(&name),
            _ => {}
        }
        Token::Open(name, attributes)
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            match self.0 {
                [] => return None,
                [b'<', letter, ..] if letter.is_ascii_alphabetic() => {
                    self.take_bytes(0, 1);
                    return Some(self.open());
                }
                [b'<', b'/', ..] => {
                    self.take_bytes(0, 2);
                    let name = self.name();
                    self.attributes();
                    return Some(Token::Close(name));
                }
                [b'<', b'!', b'-', b'-', ..] => self.skip_past(b"-->"),
                [b'<', b'!', b'[', b'C', ..] => {
                    self.take_bytes(0, "<![CDATA[".len());
                    let start = self.0;
                    self.skip_past(b"]]>");
                    let content = &start[..start.len() - self.0.len()];
                    return Some(Token::Text(content.strip_suffix(b"]]>").unwrap_or(content)));
                }
                [b'<', b'!' | b'?', ..] => self.skip_past(b">"),
                text => return Some(Token::Text(self.take_bytes(next_of(text, 1, *b"<<"), 0))),
            }
        }
    }
}
