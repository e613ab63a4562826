//! A rule's path, and whether it matches. Each part between two `*` is searched for once, so no file can make it slow.

/// Stands for `*` in a pattern. Control characters are always escaped, so no path has it.
const ANY: char = '\0';

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    text: Box<str>,
    must_end: bool,
}

impl Pattern {
    pub(super) fn new(written: &[u8]) -> Self {
        let open = written.strip_suffix(b"$");
        Self { text: spell(open.unwrap_or(written), ANY).into(), must_end: open.is_some() }
    }

    /// Of the rules that match, the longest wins.
    pub(super) fn len(&self) -> usize {
        self.text.len() + usize::from(self.must_end)
    }

    /// `path` comes from [`subject`].
    pub(super) fn matches(&self, path: &str) -> bool {
        let mut parts = self.text.split(ANY);
        let Some(rest) = parts.next().and_then(|first| path.strip_prefix(first)) else { return false };
        let Some(last) = parts.next_back() else { return !self.must_end || rest.is_empty() };
        // The earliest place for each part leaves the most room for the others.
        let after = |rest: &'_ str, part: &str| rest.find(part).map(|at| at + part.len());
        let rest = parts.try_fold(rest, |rest, part| Some(&rest[after(rest, part)?..]));
        rest.is_some_and(|rest| if self.must_end { rest.ends_with(last) } else { after(rest, last).is_some() })
    }
}

/// A URL's path and query, spelt as patterns are.
pub(super) fn subject(path: &str) -> String {
    spell(path.as_bytes(), '*')
}

/// The one spelling in which paths are compared (RFC 9309, 2.2.2), with `star` for each bare `*`.
fn spell(mut rest: &[u8], star: char) -> String {
    const HEX: &[u8; 16] = b"0123456789ABCDEF";
    let digit = |byte: Option<&u8>| char::from(*byte?).to_digit(16);
    let mut text = String::with_capacity(rest.len());
    while let [first, after @ ..] = rest {
        let escape = digit(after.first()).zip(digit(after.get(1))).filter(|_| *first == b'%');
        let byte = escape.map_or(*first, |(high, low)| (high << 4 | low) as u8);
        rest = if escape.is_some() { &after[2..] } else { after };
        // A pattern can write `*` and `$` only as escapes, and URL parsers escape `'` in a query.
        let is_plain = byte.is_ascii_alphanumeric() || b"-._~*$'".contains(&byte);
        let is_delimiter = escape.is_none() && b":/?[]@!&()+,;=%".contains(&byte);
        if *first == b'*' {
            text.push(star);
        } else if is_plain || is_delimiter {
            text.push(byte.into());
        } else {
            text.extend([b'%', HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]].map(char::from));
        }
    }
    text
}
