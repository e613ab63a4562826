//! What a visitor would see of a page, and its shape. A page with plenty to read is real, and is dropped early.

use super::html::{Attributes, Element, Token, Tokens};

/// A page with more visible letters than this, or more links, has content of its own.
const MAX_LETTERS: usize = 2200;
const MAX_LINKS: usize = 80;
const MAX_TITLE_BYTES: usize = 400;
/// Challenge markup stands near the start of a tag or script, and block pages have few of either.
const MAX_TAG_BYTES: usize = 300;
const MAX_SCRIPT_BYTES: usize = 1500;
const MAX_MARKUP_BYTES: usize = 12 * 1024;

/// The first byte of a line of [`Page::prose`] that is the title, or a heading.
pub(super) const TITLE: char = '\u{1}';
pub(super) const HEADING: char = '\u{2}';

#[derive(Debug, Default)]
pub(super) struct Page {
    /// What the page says in its own voice, a block of text to a line, still in the body's charset.
    pub(super) prose: Vec<u8>,
    /// The rest of its text: links, controls, menus, quotations, code and hidden parts.
    pub(super) aside: Vec<u8>,
    /// The starts of its scripts, and of the tags that can carry a challenge.
    pub(super) markup: Vec<u8>,
    /// Letters of prose, the title apart.
    pub(super) letters: usize,
    pub(super) links: usize,
    /// Things to type in, other than a search box or a captcha's answer. A password, address or message counts twice.
    pub(super) fields: usize,
    /// It asks for the answer to a captcha, and for nothing else.
    pub(super) quiz: bool,
    /// It has the markup of an article or a post.
    pub(super) editorial: bool,
    /// It has a menu or an `<article>`, as few block pages do.
    pub(super) navigation: bool,
    pub(super) titled: bool,
    /// It is a JSON reply that reports a failure, so it is no article, whatever its words.
    pub(super) failure: bool,
}

impl Page {
    /// `None` if the page has too much content to be a block.
    pub(super) fn read(html: &[u8]) -> Option<Self> {
        let (mut letters, mut links) = (0, 0);
        let mut tokens = Vec::with_capacity(256);
        for token in Tokens(html) {
            match token {
                Token::Text(text) => letters += count_letters(text, MAX_LETTERS),
                Token::Open(name, _) if &name == b"a       " => links += 1,
                _ => {}
            }
            if letters > MAX_LETTERS || links > MAX_LINKS {
                return None;
            }
            tokens.push(token);
        }
        let mut reader = Reader { page: Page { links, ..Page::default() }, ..Reader::default() };
        tokens.into_iter().for_each(|token| reader.take(token));
        // A captcha that comes with another field guards a form.
        reader.page.fields += usize::from(reader.answer && reader.page.fields > 0);
        reader.page.quiz &= reader.page.fields == 0 && !reader.query;
        Some(reader.page)
    }
}

/// Counts until past `limit`. An entity is one letter, and a Chinese, Japanese or Korean character two.
pub(super) fn count_letters(text: &[u8], limit: usize) -> usize {
    let (mut letters, mut at) = (0, 0);
    while at < text.len() && letters <= limit {
        match text[at] {
            0..=b' ' | 0x80..=0xBF => {}
            0xE3..=0xED => letters += 2,
            b'&' => {
                letters += 1;
                at += text[at..].iter().take(9).position(|&byte| byte == b';').unwrap_or(0);
            }
            _ => letters += 1,
        }
        at += 1;
    }
    letters
}

#[derive(Default)]
struct Reader {
    page: Page,
    /// The element that began the current aside, and how many of its name are open.
    aside: Option<(Element, usize)>,
    /// There is a field for the answer to a captcha.
    answer: bool,
    /// There is a search box, a list or a choice, which a captcha may be guarding.
    query: bool,
}

impl Reader {
    fn take(&mut self, token: Token) {
        match token {
            Token::Text(text) if self.aside.is_some() => push_text(&mut self.page.aside, text),
            Token::Text(text) => {
                self.page.letters += count_letters(text, MAX_LETTERS);
                push_text(&mut self.page.prose, text);
            }
            Token::Title(text) => self.title(&text[..text.len().min(MAX_TITLE_BYTES)]),
            Token::Script(attributes, code) => {
                self.keep_markup(attributes.0, MAX_TAG_BYTES);
                // Embedded data may quote anything.
                if !attributes.mention(&["json", "template"]) {
                    self.keep_markup(code.trim_ascii_start(), MAX_SCRIPT_BYTES);
                }
            }
            Token::Open(name, attributes) => self.open(name, attributes),
            Token::Close(name) => {
                if let Some((_, depth)) = self.aside.as_mut().filter(|(open, _)| *open == name) {
                    *depth -= 1;
                    push_text(&mut self.page.aside, b" ");
                }
                self.aside.take_if(|(_, depth)| *depth == 0);
                self.part(&name);
            }
        }
    }

    fn title(&mut self, text: &[u8]) {
        let page = &mut self.page;
        if page.titled {
            // The items of a feed have titles too.
            page.editorial |= page.letters > 0;
            push_text(&mut page.aside, text);
        } else if !text.trim_ascii().is_empty() {
            page.titled = true;
            page.prose.extend([b'\n', TITLE as u8]);
            push_text(&mut page.prose, text);
            page.prose.push(b'\n');
        }
    }

    fn open(&mut self, name: Element, attributes: Attributes) {
        let attributes = Attributes(&attributes.0[..attributes.0.len().min(MAX_TAG_BYTES)]);
        self.part(&name);
        match &name {
            b"h1      " | b"h2      " if self.aside.is_none() => self.page.prose.push(HEADING as u8),
            b"time    " | b"item    " | b"entry   " => self.page.editorial = true,
            b"nav     " | b"article " => self.page.navigation = true,
            b"meta    " => self.page.editorial |= attributes.mention(&["\"article", "\"product"]),
            b"input   " | b"textarea" => self.field(&name, attributes),
            b"select  " => self.query = true,
            _ => {}
        }
        if !matches!(&name, b"a       " | b"link    " | b"li      " | b"span    " | b"option  ") {
            self.keep_markup(attributes.0, MAX_TAG_BYTES);
        }
        match &mut self.aside {
            Some((open, depth)) => *depth += usize::from(*open == name),
            None if begins_aside(&name, attributes) => self.aside = Some((name, 1)),
            None => {}
        }
    }

    fn field(&mut self, name: &Element, attributes: Attributes) {
        if attributes.mention(&["hidden", "submit", "button"]) {
            return;
        }
        if attributes.mention(&["search", "checkbox", "radio", "\"q\""]) {
            self.query = true;
        } else if attributes.mention(&["captcha"]) {
            self.answer = true;
            // A widget leaves a textarea on every page that loads it.
            self.page.quiz |= name == b"input   " && self.aside.is_none();
        } else {
            self.page.fields += 1 + usize::from(name == b"textarea" || attributes.mention(&["password", "mail"]));
        }
    }

    /// Separates the text on either side of a tag, as a browser would.
    fn part(&mut self, name: &Element) {
        let prose = &mut self.page.prose;
        match name {
            b"b       " | b"i       " | b"u       " | b"em      " | b"strong  " | b"span    " | b"font    "
            | b"wbr     " | b"mark    " | b"abbr    " => {}
            b"a       " | b"br      " | b"img     " | b"code    " | b"small   " => push_text(prose, b" "),
            _ if prose.last().is_some_and(|&last| last == b'\n' || last == HEADING as u8) => {}
            _ => prose.push(b'\n'),
        }
    }

    fn keep_markup(&mut self, bytes: &[u8], limit: usize) {
        let markup = &mut self.page.markup;
        if !bytes.is_empty() && markup.len() < MAX_MARKUP_BYTES {
            markup.extend_from_slice(&bytes[..bytes.len().min(limit)]);
            markup.push(b'\n');
        }
    }
}

fn begins_aside(name: &Element, attributes: Attributes) -> bool {
    match name {
        b"a       " => attributes.mention(&["href"]) && !attributes.0.ends_with(b"/"),
        b"nav     " | b"select  " | b"button  " | b"code    " | b"q       " | b"blockquo" | b"dialog  " => true,
        b"div     " | b"span    " | b"section " => attributes.mention(&["display:none", "display: none", " hidden"]),
        _ => false,
    }
}

/// Appends text with each run of white space and control bytes as one space.
pub(super) fn push_text(out: &mut Vec<u8>, text: &[u8]) {
    for &byte in text {
        if byte > b' ' {
            out.push(byte);
        } else if out.last().is_some_and(|&last| last > b' ') {
            out.push(b' ');
        }
    }
}
