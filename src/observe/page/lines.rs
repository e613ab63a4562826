//! A page's prose as lines that are ready for matching, each with its place on the page.

use std::{cell::OnceCell, ops::Range};

use super::{
    json::listed,
    reader::count_letters,
    words::{fold, name_addresses, unescape, without_quotations},
};

/// The first byte of a line of prose that is the title, or a heading.
pub(super) const TITLE: char = '\u{1}';
pub(super) const HEADING: char = '\u{2}';

/// A notice comes to the point. Words are buried after this many letters, or in a paragraph this long.
const LATE_LETTERS: usize = 400;
const LONG_LINE_LETTERS: usize = 300;
/// A line no longer than this is a label, which nobody reads on the way to the point.
const LABEL_LETTERS: usize = 16;

/// Words that may share a sentence with a headline.
const FILLER: &str = "error http ip sorry oops whoops status fehler erreur erro errore ошибка";
/// After one of these, folded, a sentence is about a notice and is not one.
const HEDGES: &str = "if when whenever asked asks says said saying shows showing displays warns means \
    indicates tells told called message wenn verlangen lorsque quand cuando quando wanneer jesli если когда";

pub(crate) struct Line {
    /// As a visitor reads it.
    pub(crate) text: String,
    words: OnceCell<String>,
    pub(crate) letters: usize,
    pub(crate) is_title: bool,
    pub(crate) is_heading: bool,
    /// It is the title or the first heading.
    pub(crate) names_page: bool,
    pub(crate) is_buried: bool,
    is_late: bool,
}

pub(crate) fn split(prose: &str) -> Vec<Line> {
    let (mut lines, mut letters_before, mut headings) = (Vec::new(), 0, 0);
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', prose.as_bytes()).chain([prose.len()]) {
        let line = &prose[std::mem::replace(&mut start, end + 1)..end];
        if line.len() <= 1 {
            continue;
        }
        let (is_title, is_heading) = (line.starts_with(TITLE), line.starts_with(HEADING));
        let text = unescape(line.trim_start_matches([TITLE, HEADING]));
        let letters = count_letters(text.as_bytes(), usize::MAX);
        let is_late = letters_before > LATE_LETTERS;
        let is_buried = is_late || letters > LONG_LINE_LETTERS;
        headings += usize::from(is_heading);
        letters_before += if is_title || letters <= LABEL_LETTERS { 0 } else { letters };
        let names_page = is_title || is_heading && headings == 1;
        let words = OnceCell::new();
        lines.push(Line { text, words, letters, is_title, is_heading, names_page, is_buried, is_late });
    }
    lines
}

impl Line {
    /// Its text folded, and without what it only quotes. Of an ordinary page, few lines are asked for this.
    pub(crate) fn words(&self) -> &str {
        self.words.get_or_init(|| {
            let mut words = String::with_capacity(self.text.len() + 8);
            // The words of a bare URL, such as a sitemap lists, are another page's.
            if !self.text.trim_ascii().split(' ').all(|word| word.starts_with("http") && word.contains('/')) {
                fold(&name_addresses(&without_quotations(&self.text)), &mut words);
            }
            words
        })
    }

    /// How evidence that quotes it begins.
    pub(crate) fn speaker(&self) -> &'static str {
        if self.is_title { "the title says" } else { "the text says" }
    }

    /// Whether the words at `found` come at once, even if a long paragraph follows them.
    pub(crate) fn leads_with(&self, found: &Range<usize>) -> bool {
        !self.is_late && found.start < LONG_LINE_LETTERS / 3
    }

    /// Whether its sentence makes the words at `found` a condition or a report: "if you are blocked", "it says that".
    pub(crate) fn hedges(&self, found: &Range<usize>) -> bool {
        self.words()[..found.start].rsplit(' ').take_while(|&word| word != ".").any(|word| listed(HEDGES, word))
    }

    /// Whether these words are a whole sentence, or a whole part of a title, apart from error codes and filler.
    pub(crate) fn stands_alone(&self, found: &Range<usize>) -> bool {
        let before = self.words()[..found.start].rsplit(' ').take_while(|&word| word != ".");
        let after = self.words()[found.end..].split(' ').take_while(|&word| word != ".");
        let is_code = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit()) && (word.len() < 4 || word < "19");
        before.chain(after).all(|word| is_code(word) || listed(FILLER, word))
    }
}
