//! A forgiving HTML tokenizer over bytes in any ASCII-compatible charset. It only moves forward, so its cost is linear.

use memchr::memchr;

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
        any.iter().any(|needle| find(self.0, needle).is_some())
    }
}

/// Where a lower-case ASCII string first occurs, in any letter case.
pub(super) fn find(bytes: &[u8], needle: &str) -> Option<usize> {
    let first = needle.as_bytes()[0] | 0x20;
    let mut at = 0;
    while at + needle.len() <= bytes.len() {
        if bytes[at] | 0x20 == first && starts_with(&bytes[at..], needle.as_bytes()) {
            return Some(at);
        }
        at += 1;
    }
    None
}

fn starts_with(bytes: &[u8], prefix: &[u8]) -> bool {
    bytes.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

pub(super) struct Tokens<'a>(pub(super) &'a [u8]);

impl<'a> Tokens<'a> {
    /// Takes `count` bytes, and drops the `skip` bytes that follow them.
    fn take_bytes(&mut self, count: usize, skip: usize) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(count.min(self.0.len()));
        self.0 = rest.get(skip..).unwrap_or_default();
        taken
    }

    fn skip_past(&mut self, end: &[u8]) {
        let found = memchr::memchr_iter(b'>', self.0).find(|&at| self.0[..=at].ends_with(end));
        self.take_bytes(found.unwrap_or(usize::MAX), 1);
    }

    fn name(&mut self) -> Element {
        let (mut name, mut length) = ([b' '; 8], 0);
        while let [byte, rest @ ..] = self.0
            && !matches!(byte, 0..=b' ' | b'>' | b'/')
        {
            if length < name.len() {
                name[length] = byte.to_ascii_lowercase();
            }
            (self.0, length) = (rest, length + 1);
        }
        name
    }

    fn attributes(&mut self) -> Attributes<'a> {
        let (bytes, mut at, mut last) = (self.0, 0, 0);
        // Names are short, so only a quoted value is worth a vector search.
        while at < bytes.len() && bytes[at] != b'>' {
            let byte = bytes[at];
            at += 1;
            if last == b'=' && matches!(byte, b'"' | b'\'') {
                at += memchr(byte, &bytes[at..]).map_or(bytes.len() - at, |length| length + 1);
            }
            if byte > b' ' {
                last = byte;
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
                [_, rest @ ..] => {
                    let length = memchr(b'<', rest).unwrap_or(rest.len()) + 1;
                    return Some(Token::Text(self.take_bytes(length, 0)));
                }
            }
        }
    }
}
