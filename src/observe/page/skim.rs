//! The one pass that every page gets. It is cheap, and stops as soon as the page has shown that it has content.

use super::{
    charset::{SCAN_BYTES, Text},
    html::{Element, Token, Tokens},
    lines::{HEADING, TITLE},
    reader::{MAX_TITLE_BYTES, count_letters, is_inline, push_text, start_of},
};
use crate::model::hash;

/// A page with no more visible letters than this, and no more links, is short: all of it may be a notice.
const SHORT_LETTERS: usize = 2200;
const SHORT_LINKS: usize = 80;
/// In a longer page a notice comes first, after the menus: within this many letters that are not a link's, or this
/// many after the main heading.
const OPENING_LETTERS: usize = 900;
const AFTER_HEADING_LETTERS: usize = 100;
/// Past this many links the opening is given up, and only the title can make the page a suspect.
const OPENING_LINKS: usize = 250;
/// A notice inside a site's menus, teasers and footers leaves the page fewer letters than this that are not a link's.
const FRAMED_LETTERS: usize = 16_000;
/// A sentence of a notice is neither a label nor a paragraph.
const SENTENCE_BYTES: std::ops::Range<usize> = 12..240;

#[derive(Default)]
pub(crate) struct Skim {
    /// Where the next token begins.
    at: usize,
    letters: usize,
    /// The letters that are not a link's.
    own_letters: usize,
    /// `own_letters` at the end of the first `<h1>` that has some.
    heading_at: Option<usize>,
    links: usize,
    in_link: bool,
    has_title: bool,
    /// The title, and the headings and sentences that the page opens with, in the form of [`Page::prose`](super::Page).
    pub(crate) opening: Vec<u8>,
    /// Where the last line of `opening` begins.
    line: usize,
    /// The hash of the source up to `printed`, if one is wanted.
    print: Option<u64>,
    printed: usize,
}

impl Skim {
    /// Reads a short page to its end, and a longer one to the end of its opening.
    pub(crate) fn new(text: &mut Text, wants_print: bool) -> Self {
        let mut skim = Self { print: wants_print.then_some(0), ..Self::default() };
        skim.read(text, |skim| !skim.is_short() && (skim.is_past_opening() || skim.links > OPENING_LINKS));
        skim
    }

    pub(crate) fn is_short(&self) -> bool {
        self.letters <= SHORT_LETTERS && self.links <= SHORT_LINKS
    }

    fn is_past_opening(&self) -> bool {
        self.own_letters > self.heading_at.map_or(OPENING_LETTERS, |at| OPENING_LETTERS.min(at + AFTER_HEADING_LETTERS))
    }

    /// Reads on, for a page whose opening is suspect. Returns whether there is little to it but menus.
    pub(crate) fn is_framed(&mut self, text: &mut Text) -> bool {
        self.read(text, |skim| skim.own_letters > FRAMED_LETTERS);
        self.own_letters <= FRAMED_LETTERS
    }

    /// A hash that is equal for two servings of one titled page. It leaves out where tokens and nonces are kept, as
    /// far as the page has been read; the rest of its start counts byte for byte, and what lies beyond by its length.
    pub(crate) fn print(&self, text: &Text, length: usize) -> Option<u64> {
        let rest = text.bytes.get(self.printed..self.at.max(text.start().len()))?;
        let beyond = if length > SCAN_BYTES { length as u64 } else { 0 };
        self.print.filter(|_| self.has_title).map(|print| hash::mix(print ^ beyond, checksum(rest)))
    }

    fn read(&mut self, text: &mut Text, is_enough: fn(&Self) -> bool) {
        let mut is_last = text.is_whole;
        loop {
            let mut tokens = Tokens(&text.bytes[self.at..]);
            while let Some(token) = tokens.next() {
                // It may be cut, and is read anew when there is more. Text that settles the matter need not wait.
                let settles =
                    || matches!(token, Token::Text(cut) if count_letters(cut, FRAMED_LETTERS) > FRAMED_LETTERS);
                if tokens.0.is_empty() && !is_last && !settles() {
                    break;
                }
                let end = text.bytes.len() - tokens.0.len();
                self.take(token);
                self.note_print(token, &text.bytes, end);
                self.at = end;
                if is_enough(self) {
                    return;
                }
            }
            if is_last {
                return;
            }
            is_last = !text.grow() || text.is_whole;
        }
    }

    fn take(&mut self, token: Token) {
        match token {
            Token::Text(text) => {
                let letters = count_letters(text, FRAMED_LETTERS);
                self.letters += letters;
                if self.in_link {
                    return;
                }
                if self.line < self.opening.len() || letters > 0 && !self.is_past_opening() {
                    let text = if letters > 0 { text } else { b" " };
                    push_text(&mut self.opening, start_of(text, 2 * SENTENCE_BYTES.end));
                }
                self.own_letters += letters;
            }
            Token::Title(title) if !self.has_title => {
                self.end_line();
                self.has_title = true;
                self.opening.push(TITLE as u8);
                push_text(&mut self.opening, start_of(title, MAX_TITLE_BYTES));
                self.end_line();
            }
            Token::Open(name, attributes) if &name == b"a       " => {
                self.links += 1;
                self.in_link = !attributes.0.ends_with(b"/");
            }
            Token::Close(name) if &name == b"a       " => self.in_link = false,
            Token::Open(name, _) if is_heading(&name) => {
                self.end_line();
                self.opening.push(HEADING as u8);
            }
            Token::Close(name) if is_heading(&name) => {
                if &name == b"h1      " && self.opening.len() > self.line + 2 {
                    self.heading_at.get_or_insert(self.own_letters);
                }
                self.end_line();
            }
            // A heading may hold blocks.
            Token::Open(name, _) | Token::Close(name)
                if self.opening.get(self.line).is_some_and(|&first| first > b' ') && !is_inline(&name) =>
            {
                self.end_line();
            }
            _ => {}
        }
    }

    fn end_line(&mut self) {
        let line = &self.opening[self.line..];
        if matches!(line, [..b' ', _, _, ..]) || SENTENCE_BYTES.contains(&line.len()) {
            self.opening.push(b'\n');
        } else {
            self.opening.truncate(self.line);
        }
        self.line = self.opening.len();
    }

    fn note_print(&mut self, token: Token, source: &[u8], end: usize) {
        let Some(print) = &mut self.print else { return };
        let kept = match token {
            // Data is content.
            Token::Script(attributes, code) if code.is_empty() || !attributes.mention(&["json"]) => code.len(),
            Token::Open(name, _) if matches!(&name, b"meta    " | b"link    " | b"input   ") => 0,
            _ => return,
        };
        *print = hash::mix(*print ^ kept as u64, checksum(&source[self.printed..self.at]));
        self.printed = end;
    }
}

/// Fletcher's running sums, over words of eight bytes. They take a fraction of the time of a hash that multiplies.
fn checksum(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks::<8>();
    let (mut sum, mut sums, mut at) = (0u64, bytes.len() as u64, 0);
    while at < words.len() {
        sum = sum.wrapping_add(u64::from_le_bytes(words[at]));
        sums = sums.rotate_left(1).wrapping_add(sum);
        at += 1;
    }
    hash::mix(hash::mix(sum, sums), rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))
}

fn is_heading(name: &Element) -> bool {
    matches!(name, b"h1      " | b"h2      ")
}
