//! What a visitor would see of a page, and its shape: the close reading that a suspect page gets.

use super::{
    Scripts,
    charset::Text,
    html::{Attributes, Element, Token, Tokens},
    lines::{HEADING, TITLE},
};

pub(super) const MAX_TITLE_BYTES: usize = 400;
/// Some sites mark every page as an article. One with no more prose than this is none.
const ARTICLE_LETTERS: usize = 400;
/// Challenge markup stands near the start of a tag or script, and block pages have few of either.
const MAX_TAG_BYTES: usize = 300;
const MAX_SCRIPT_BYTES: usize = 1500;
const MAX_MARKUP_BYTES: usize = 12 * 1024;

#[derive(Debug, Default)]
pub(crate) struct Page {
    /// What the page says in its own voice, a block of text to a line, still in the body's charset.
    pub(crate) prose: Vec<u8>,
    /// The rest of its text: links, controls, menus, quotations, code and hidden parts.
    pub(crate) aside: Vec<u8>,
    /// The starts of its scripts, and of the tags that can carry a challenge.
    pub(crate) markup: Vec<u8>,
    /// Letters of prose, the title apart.
    pub(crate) letters: usize,
    pub(crate) links: usize,
    /// Things to type in, other than a search box or a captcha's answer. A password, address or message counts twice.
    pub(crate) fields: usize,
    /// It asks for the answer to a captcha, and for nothing else.
    pub(crate) quiz: bool,
    /// It has the markup of an article or a post.
    pub(crate) editorial: bool,
    /// It has a menu or an `<article>`, as few block pages do.
    pub(crate) navigation: bool,
    pub(crate) titled: bool,
    /// It is a JSON reply that reports a failure, so it is no article, whatever its words.
    pub(crate) failure: bool,
    /// It stands for a JSON reply.
    pub(crate) is_json: bool,
    /// No part of the body went unread.
    pub(crate) is_whole: bool,
    /// It is long, by its site's menus. Its footers and sidebars are then no part of its prose.
    pub(crate) is_framed: bool,
    pub(crate) sight: Sight,
    pub(crate) scripts: Scripts,
}

/// What there is to see for a visitor who runs scripts, before they have run.
#[derive(Debug, Default)]
pub(crate) struct Sight {
    /// All letters outside `<noscript>`, those of links and hidden parts included.
    pub(crate) letters: usize,
    /// Those of them that are prose.
    pub(crate) prose: usize,
    /// The letters inside `<noscript>`.
    pub(crate) fallback: usize,
    pub(crate) images: usize,
    /// Frames, players and drawings.
    pub(crate) embeds: usize,
    pub(crate) has_heading: bool,
    /// It shows code, as writing about errors does.
    pub(crate) has_listing: bool,
    /// The element that a script framework draws in is there, and empty or an unfilled template.
    pub(crate) has_empty_root: bool,
}

impl Page {
    pub(crate) fn read(text: &Text, is_framed: bool) -> Self {
        let page = Self { is_framed, is_whole: text.is_whole, ..Self::default() };
        let mut reader = Reader { page, ..Reader::default() };
        Tokens(&text.bytes).for_each(|token| reader.take(token));
        reader.page.editorial |= reader.claims_article && reader.page.letters > ARTICLE_LETTERS;
        // A captcha that comes with another field guards a form.
        reader.page.fields += usize::from(reader.answer && reader.page.fields > 0);
        reader.page.quiz &= reader.page.fields == 0 && !reader.query;
        reader.page
    }
}

/// Up to `most` bytes, cut between two characters.
pub(super) fn start_of(text: &[u8], most: usize) -> &[u8] {
    let is_end = |&at: &usize| text.get(at).is_none_or(|byte| byte & 0xC0 != 0x80);
    &text[..(0..=text.len().min(most)).rfind(is_end).unwrap_or(0)]
}

/// Whether the text on either side of this tag runs on, with at most a space between.
pub(super) fn is_inline(name: &Element) -> bool {
    is_seamless(name) || matches!(name, b"a       " | b"br      " | b"img     " | b"code    " | b"small   ")
}

fn is_seamless(name: &Element) -> bool {
    matches!(name, b"b       " | b"i       " | b"u       " | b"em      " | b"strong  " | b"span    " | b"font    ")
        || matches!(name, b"wbr     " | b"mark    " | b"abbr    ")
}

/// Counts until past `limit`. An entity is one letter, and a Chinese, Japanese or Korean character two.
pub(super) fn count_letters(text: &[u8], limit: usize) -> usize {
    let (mut letters, mut at) = (0, 0);
    while at < text.len() && letters <= limit {
        if text[at] < 0x80 && text[at] != b'&' {
            letters += usize::from(text[at] > b' ');
            at += 1;
            continue;
        }
        match text[at] {
            0x80..=0xBF => {}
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
struct Reader<'a> {
    page: Page,
    /// The element that began the current aside, and how many of its name are open.
    aside: Option<(Element, usize)>,
    /// There is a field for the answer to a captcha.
    answer: bool,
    /// There is a search box, a list or a choice, which a captcha may be guarding.
    query: bool,
    in_noscript: bool,
    claims_article: bool,
    /// The element that has just been opened, while it is empty.
    empty: Option<(Element, Attributes<'a>)>,
}

impl<'a> Reader<'a> {
    fn take(&mut self, token: Token<'a>) {
        let empty = self.empty.take();
        match token {
            Token::Text(text) if text.trim_ascii().is_empty() => {
                self.empty = empty;
                self.text(text);
            }
            Token::Text(text) => self.text(text),
            Token::Title(text) => self.title(start_of(text, MAX_TITLE_BYTES)),
            Token::Script(attributes, code) => {
                self.keep_markup(attributes.0, MAX_TAG_BYTES);
                // Embedded data may quote anything.
                let is_data = !code.is_empty() && attributes.mention(&["json", "template"]);
                self.page.scripts.add(code, is_data);
                if !is_data {
                    self.keep_markup(code.trim_ascii_start(), MAX_SCRIPT_BYTES);
                }
            }
            Token::Open(name, attributes) => self.open(name, attributes),
            Token::Close(name) => {
                self.page.sight.has_empty_root |=
                    empty.is_some_and(|(open, attributes)| open == name && is_root(&name, attributes));
                self.in_noscript &= !matches!(&name, b"noscript" | b"noframes");
                if let Some((_, depth)) = self.aside.as_mut().filter(|(open, _)| *open == name) {
                    *depth -= 1;
                    push_text(&mut self.page.aside, b" ");
                }
                self.aside.take_if(|(_, depth)| *depth == 0);
                self.part(&name);
            }
        }
    }

    fn text(&mut self, text: &[u8]) {
        let (page, letters) = (&mut self.page, count_letters(text, usize::MAX));
        let prose = if self.aside.is_none() { letters } else { 0 };
        page.letters += prose;
        if self.in_noscript {
            page.sight.fallback += letters;
        } else {
            let (slots, blanks) = unseen(text);
            page.sight.has_empty_root |= slots > 0;
            page.sight.letters += letters.saturating_sub(slots + blanks);
            page.sight.prose += prose.saturating_sub(slots + blanks);
            page.sight.has_heading |= prose > 0 && page.prose.last() == Some(&(HEADING as u8));
        }
        let text = if letters == 0 && !text.is_empty() && text.is_ascii() { b" " } else { text };
        push_text(if self.aside.is_some() { &mut page.aside } else { &mut page.prose }, text);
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

    fn open(&mut self, name: Element, attributes: Attributes<'a>) {
        let attributes = Attributes(&attributes.0[..attributes.0.len().min(MAX_TAG_BYTES)]);
        self.part(&name);
        match &name {
            b"h1      " | b"h2      " if self.aside.is_none() => self.page.prose.push(HEADING as u8),
            b"time    " | b"item    " | b"entry   " => self.page.editorial = true,
            b"nav     " | b"article " => self.page.navigation = true,
            b"meta    " => {
                self.page.editorial |= attributes.mention(&["\"product"]);
                self.claims_article |= attributes.mention(&["\"article"]);
            }
            b"input   " | b"textarea" if self.page.is_framed && self.aside.is_some() => {}
            b"input   " | b"textarea" => self.field(&name, attributes),
            b"select  " => self.query = true,
            b"a       " => self.page.links += 1,
            b"noscript" | b"noframes" => self.in_noscript = true,
            _ if self.in_noscript => {}
            b"img     " => self.page.sight.images += usize::from(!is_beacon(attributes)),
            b"iframe  " | b"frame   " | b"video   " | b"audio   " | b"object  " | b"embed   " | b"canvas  " => {
                self.page.sight.embeds += 1;
            }
            b"code    " => self.page.sight.has_listing = true,
            _ => self.empty = Some((name, attributes)),
        }
        if !matches!(&name, b"a       " | b"link    " | b"li      " | b"span    " | b"option  ") {
            self.keep_markup(attributes.0, MAX_TAG_BYTES);
        }
        match &mut self.aside {
            Some((open, depth)) => *depth += usize::from(*open == name),
            None if begins_aside(&name, attributes) || self.page.is_framed && is_margin(&name) => {
                self.aside = Some((name, 1))
            }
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
            _ if is_seamless(name) => {}
            _ if is_inline(name) => push_text(prose, b" "),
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

/// The letters of a template's `{{slots}}`, and the spaces of no width, neither of which is there to be read.
fn unseen(text: &[u8]) -> (usize, usize) {
    let (mut slots, mut blanks, mut opened) = (0, 0, None);
    for at in memchr::memchr3_iter(b'{', b'}', 0xE2, text) {
        match text[at..] {
            [b'{', b'{', ..] => opened = opened.or(Some(at)),
            [b'}', b'}', ..] => slots += opened.take().map_or(0, |from| count_letters(&text[from..at + 2], usize::MAX)),
            [0xE2, 0x80, 0x8B..=0x8F, ..] => blanks += 1,
            _ => {}
        }
    }
    (slots, blanks)
}

/// By the names that React, Vue, Angular, Next, Nuxt, Gatsby and their like give it.
fn is_root(name: &Element, attributes: Attributes) -> bool {
    const IDS: &[&str] = &["root\"", "id=root", "\"app\"", "'app'", "id=app", "-app\"", "\"__", "ng-view", "ui-view"];
    name.starts_with(b"app-") || matches!(name, b"div     " | b"main    ") && attributes.mention(IDS)
}

fn is_margin(name: &Element) -> bool {
    matches!(name, b"footer  " | b"aside   " | b"noscript" | b"label   ")
}

/// A picture of no size counts visitors.
fn is_beacon(attributes: Attributes) -> bool {
    attributes.mention(&["height=\"0\"", "height=\"1\"", "display:none"])
}

fn is_hidden(attributes: Attributes) -> bool {
    attributes.mention(&[" hidden"])
        || attributes.0.contains(&b':') && attributes.mention(&["display:none", "display: none"])
}

fn begins_aside(name: &Element, attributes: Attributes) -> bool {
    match name {
        b"a       " => attributes.mention(&["href"]) && !attributes.0.ends_with(b"/"),
        b"nav     " | b"select  " | b"button  " | b"code    " | b"q       " | b"blockquo" | b"dialog  " => true,
        b"div     " | b"span    " | b"section " => is_hidden(attributes),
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
