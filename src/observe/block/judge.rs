//! Weighs the rules that a short page matches against how much the page has to offer.

use std::ops::Range;

use super::json::listed;
use super::matcher::{MARKUP, WORDING};
use super::page::{HEADING, Page, TITLE, count_letters};
use super::rules::{FILLER, HEDGES, HINT, LIKELY, PROOF, Place, Rule, SURE};
use super::words::{excerpt, fold, name_addresses, unescape, without_quotations};
use super::{Block, BlockKind};

/// Hints support other evidence by this much at most.
const MAX_HINTS: i32 = 2;
/// A block page comes to the point. Words count half after this many letters, or in a paragraph this long.
const LATE_LETTERS: usize = 400;
const LONG_LINE_LETTERS: usize = 300;

/// A rule's best match.
struct Hit {
    rule: &'static Rule,
    points: i32,
    place: &'static str,
    seen: String,
}

#[derive(Default)]
struct Hits(Vec<Hit>);

impl Hits {
    fn add(&mut self, rule: &'static Rule, points: i32, place: &'static str, seen: &str) {
        let hit = || Hit { rule, points, place, seen: excerpt(seen) };
        match self.0.iter_mut().find(|hit| std::ptr::eq(hit.rule, rule)) {
            Some(known) if known.points < points => *known = hit(),
            Some(_) => {}
            None => self.0.push(hit()),
        }
    }

    fn sum(&self, keep: fn(&Rule) -> bool) -> i32 {
        self.0.iter().filter(|hit| keep(hit.rule)).map(|hit| hit.points).sum()
    }

    /// The points of evidence. A single word is dropped if the page lacks its topic, or if phrases say as much.
    fn settle_evidence(&mut self) -> i32 {
        let phrases = self.sum(|rule| rule.points > HINT && !is_single_word(rule));
        let topics = self.0.iter().fold(0, |topics, hit| topics | hit.rule.topics);
        self.0.retain(|hit| !matches!(hit.rule.place, Place::Beside(any) if phrases >= LIKELY || any & topics == 0));
        let word = self.best(&|hit| is_single_word(hit.rule).then_some(hit.points));
        // The word may be a part of the phrase.
        word.map_or(phrases, |word| word.points + phrases / 2)
    }

    /// The first of those that rank highest.
    fn best(&self, rank: &dyn Fn(&Hit) -> Option<i32>) -> Option<&Hit> {
        self.0.iter().rev().filter(|hit| rank(hit).is_some()).max_by_key(|hit| rank(hit))
    }
}

fn is_single_word(rule: &Rule) -> bool {
    matches!(rule.place, Place::Beside(_))
}

/// `prose` is the page's, decoded. `whole` says that no part of the body went unread.
pub(super) fn judge(page: &Page, prose: &str, status: u16, whole: bool) -> Option<Block> {
    let mut hits = Hits::default();
    match_wording(page, prose, whole, &mut hits);
    match_markup(page, whole, &mut hits);

    let evidence = hits.settle_evidence();
    let (hints, doubts) = (hits.sum(|rule| rule.points == HINT), hits.sum(|rule| rule.points < 0));
    let doubts = if page.failure { 0 } else { doubts };
    if evidence < LIKELY || evidence + hints.min(MAX_HINTS) + doubts < bar(page, status, whole) {
        return None;
    }

    let strongest = hits.best(&|hit| Some(hit.points))?;
    // A weak sign does not name the kind against a firm one, except that a widget makes a captcha of any refusal.
    let floor = [PROOF, LIKELY].into_iter().find(|&floor| strongest.points >= floor).unwrap_or(0);
    let counts = |hit: &Hit| hit.points >= floor || floor < PROOF && hit.rule.kind == Some(BlockKind::Captcha);
    // A busy server's own page may be headed "Just a moment".
    let is_greeting = |hit: &Hit| hit.points < LIKELY && matches!(hit.rule.place, Place::Title | Place::Headline);
    let busy = status == 429 || status >= 500;
    let telling = hits.best(&|hit| urgency(hit.rule.kind?).filter(|_| counts(hit) && !(busy && is_greeting(hit))));
    let kind = fit_status(telling.and_then(|hit| hit.rule.kind), strongest.points, status)?;
    let vendor = hits.best(&|hit| hit.rule.vendor.map(|_| hit.points)).and_then(|hit| hit.rule.vendor);
    let second = hits.best(&|hit| (hit.points > 0 && hit.seen != strongest.seen).then_some(hit.points));
    let mut evidence = String::new();
    for hit in [Some(strongest), second].into_iter().flatten() {
        evidence.extend([if evidence.is_empty() { "" } else { "; " }, hit.place, " \"", &hit.seen, "\""]);
    }
    Some(Block { kind, vendor: vendor.map(String::from), evidence })
}

/// The points that this page needs to be a block.
fn bar(page: &Page, status: u16, whole: bool) -> i32 {
    let steps = |value: usize, limits: &[usize]| limits.iter().filter(|&&limit| value > limit).count() as i32;
    LIKELY
        + steps(page.letters, &[80, 500, 900, 1300])
        + steps(page.links, &[12, 25, 50])
        + steps(page.fields, &[0, 1])
        + i32::from(page.navigation)
        + 3 * i32::from(page.editorial)
        + i32::from(!whole)
        - i32::from(matches!(status, 403 | 429))
}

/// A page that both refuses and offers a captcha is a captcha, and so on down.
fn urgency(kind: BlockKind) -> Option<i32> {
    [BlockKind::Denied, BlockKind::RateLimit, BlockKind::Challenge, BlockKind::Captcha]
        .into_iter()
        .zip(0..)
        .find_map(|(each, rank)| (each == kind).then_some(rank))
}

/// An error status explains a refusal by itself, so only a test for the visitor overrides it.
fn fit_status(kind: Option<BlockKind>, points: i32, status: u16) -> Option<BlockKind> {
    match (kind, status) {
        (_, 401 | 404 | 410) if points < SURE => None,
        (Some(BlockKind::Challenge | BlockKind::Captcha), _) => kind,
        (_, 401 | 404 | 410) => None,
        (_, 429) => Some(BlockKind::RateLimit),
        (Some(BlockKind::Denied), 500..) if points <= SURE + 1 => None,
        (None, ..500) => Some(BlockKind::Denied),
        _ => kind,
    }
}

/// A form of the page's own may well ask its sender to prove being human.
fn guards_a_form(page: &Page, rule: &Rule) -> bool {
    page.fields >= 2 && rule.vendor.is_none() && matches!(rule.kind, Some(BlockKind::Captcha | BlockKind::Challenge))
}

fn match_wording(page: &Page, prose: &str, whole: bool, hits: &mut Hits) {
    let (mut words, mut letters_before, mut headings) = (String::new(), 0, 0);
    for line in prose.split('\n').filter(|line| line.len() > 1) {
        let (title, heading) = (line.starts_with(TITLE), line.starts_with(HEADING));
        let line = unescape(line.trim_start_matches([TITLE, HEADING]));
        let letters = count_letters(line.as_bytes(), usize::MAX);
        let buried = letters_before > LATE_LETTERS || letters > LONG_LINE_LETTERS;
        headings += usize::from(heading);
        let names_page = title || heading && headings == 1;
        words.clear();
        fold(&name_addresses(&without_quotations(&line)), &mut words);
        WORDING.search(words.as_bytes(), &mut |rule, found| {
            let applies = match rule.place {
                Place::Title => title && stands_alone(&words, found),
                Place::Headline => !buried && stands_alone(&words, found),
                Place::Subject => names_page,
                _ => rule.points < LIKELY || !is_hedged(&words[..found.start]),
            };
            let points = match rule.points {
                ..=HINT => rule.points,
                points if buried => points / 2,
                // A title may be about anything when the text below it lies beyond what is read.
                points if rule.place == Place::Text && !whole && page.letters < 80 && title => points / 2,
                points => points + i32::from(names_page && rule.place == Place::Text && points >= LIKELY),
            };
            if applies && (title || !guards_a_form(page, rule)) {
                hits.add(rule, points, if title { "the title says" } else { "the text says" }, &line);
            }
        });
        letters_before += if title { 0 } else { letters };
    }
}

/// Whether the sentence so far makes what follows a condition or a report: "if you are blocked", "it says that".
fn is_hedged(before: &str) -> bool {
    before.rsplit(' ').take_while(|&word| word != ".").any(|word| listed(HEDGES, word))
}

/// Whether these words are a whole sentence, or a whole part of a title, apart from error codes and filler.
fn stands_alone(words: &str, found: Range<usize>) -> bool {
    let before = words[..found.start].rsplit(' ').take_while(|&word| word != ".");
    let after = words[found.end..].split(' ').take_while(|&word| word != ".");
    let is_code = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit()) && (word.len() < 4 || word < "19");
    before.chain(after).all(|word| is_code(word) || listed(FILLER, word))
}

fn match_markup(page: &Page, whole: bool, hits: &mut Hits) {
    let empty = page.links == 0 && page.letters < 300;
    let bare = whole && empty;
    let blank = bare && !page.titled;
    MARKUP.search(&page.markup, &mut |rule, found| {
        let applies = match rule.place {
            Place::Bare => bare && page.fields == 0,
            Place::Blank => blank,
            Place::Stub => empty && !page.titled && page.markup.len() < 600,
            Place::Quiz => whole && page.quiz,
            _ => !guards_a_form(page, rule),
        };
        if applies {
            hits.add(rule, rule.points, "the markup has", &String::from_utf8_lossy(&page.markup[found]));
        }
    });
}
