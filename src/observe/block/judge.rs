//! Weighs the rules that a short page matches against how much the page has to offer.

use std::sync::LazyLock;

use super::rules::{COOKIE_CHECK, HINT, LIKELY, PROOF, Place, RULES, Rule, SURE};
use super::{Block, BlockKind};
use crate::observe::page::{Page, lines::Line, matcher::Matcher, words::excerpt};

/// Hints support other evidence by this much at most.
const MAX_HINTS: i32 = 2;
/// A long page with more prose than this has content, whatever its heading.
const FRAMED_LETTERS: usize = 1300;
/// A few sentences: a page that says more has room for a loose word to mean anything.
const TERSE_LETTERS: usize = 500;
/// The title, a site's motto and one line more.
const LEADING_LINES: usize = 3;

pub(super) static WORDING: LazyLock<Matcher> = LazyLock::new(|| matcher(true));
pub(super) static MARKUP: LazyLock<Matcher> = LazyLock::new(|| matcher(false));

fn matcher(words: bool) -> Matcher {
    let own = RULES.iter().enumerate().filter(|(_, rule)| rule.place.is_wording() == words);
    Matcher::new(words, &mut own.map(|(index, rule)| (index, rule.patterns)))
}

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
        self.0.retain(|hit| !matches!(hit.rule.place, Place::Beside(any) | Place::Alone(any) if phrases >= LIKELY || any & topics == 0));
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
    matches!(rule.place, Place::Beside(_) | Place::Alone(_))
}

/// Whether a long page opens with a refusal. Where there is no heading, its first lines may state one.
pub(crate) fn suspects(lines: &[Line]) -> bool {
    states_refusal(lines, if lines.iter().any(|line| line.is_heading) { 0 } else { LEADING_LINES })
}

/// Whether the title, the first heading or a `leading` line states one, in a whole sentence or as its very name.
fn states_refusal(lines: &[Line], leading: usize) -> bool {
    let mut is_stated = false;
    for (_, line) in lines.iter().enumerate().filter(|(at, line)| line.names_page || *at < leading) {
        WORDING.search(line.words().as_bytes(), &mut |index, found| {
            let rule = &RULES[index];
            is_stated |= rule.points >= LIKELY
                && match rule.place {
                    Place::Text | Place::Subject => !line.hedges(&found),
                    Place::Title | Place::Headline => line.stands_alone(&found),
                    _ => false,
                };
        });
    }
    is_stated
}

pub(crate) fn judge(page: &Page, lines: &[Line], status: u16) -> Option<Block> {
    if page.is_framed && (page.letters > FRAMED_LETTERS || !suspects(lines)) {
        return None;
    }
    let mut hits = Hits::default();
    match_wording(page, lines, status, &mut hits);
    match_markup(page, &mut hits);

    let evidence = hits.settle_evidence();
    let (hints, doubts) = (hits.sum(|rule| rule.points == HINT), hits.sum(|rule| rule.points < 0));
    let doubts = if page.failure { 0 } else { doubts };
    if evidence < LIKELY || evidence + hints.min(MAX_HINTS) + doubts < bar(page, lines, status) {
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
fn bar(page: &Page, lines: &[Line], status: u16) -> i32 {
    let steps = |value: usize, limits: &[usize]| limits.iter().filter(|&&limit| value > limit).count() as i32;
    // A site's menus say little against a page that is headed by a refusal.
    let menus = steps(page.links, &[12, 25, 50]) + i32::from(page.navigation);
    LIKELY
        + steps(page.letters, &[80, TERSE_LETTERS, 900, 1300])
        + if menus > 1 && states_refusal(lines, 0) { 1 } else { menus }
        + i32::from(menus > 1 && page.is_framed)
        + steps(page.fields, &[0, 1])
        + 3 * i32::from(page.editorial)
        + i32::from(!page.is_whole)
        - i32::from(matches!(status, 403 | 429))
}

/// A page that both refuses and offers a captcha is a captcha, and so on down.
fn urgency(kind: BlockKind) -> Option<i32> {
    [BlockKind::Denied, BlockKind::Geo, BlockKind::RateLimit, BlockKind::Challenge, BlockKind::Captcha]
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
        // A 406 is more often a failed negotiation than a firewall.
        (Some(BlockKind::Denied), 406) if points <= SURE => None,
        (Some(BlockKind::Denied), 500..) if points <= SURE + 1 => None,
        (None, ..500) => Some(BlockKind::Denied),
        _ => kind,
    }
}

/// A form of the page's own may well ask its sender to prove being human.
fn guards_a_form(page: &Page, rule: &Rule) -> bool {
    page.fields >= 2 && rule.vendor.is_none() && matches!(rule.kind, Some(BlockKind::Captcha | BlockKind::Challenge))
}

fn match_wording(page: &Page, lines: &[Line], status: u16, hits: &mut Hits) {
    // A page of a site may be named anything and say anything. One that stands alone is a notice.
    let is_alone = page.links <= 2 && !page.navigation && !page.is_json;
    // Under any other status, a rejected request is simply a bad one.
    let is_terse = is_alone && page.fields == 0 && page.letters <= TERSE_LETTERS && matches!(status, ..300 | 403 | 429);
    for line in lines {
        WORDING.search(line.words().as_bytes(), &mut |index, found| {
            let rule = &RULES[index];
            let applies = match rule.place {
                Place::Title => line.is_title && line.stands_alone(&found),
                Place::Headline => !line.is_buried && line.stands_alone(&found),
                Place::Reply => page.is_json && line.stands_alone(&found),
                Place::Subject => line.names_page,
                Place::Alone(_) => is_terse && !line.hedges(&found),
                _ => rule.points < LIKELY || !line.hedges(&found),
            };
            let points = match rule.points {
                ..=HINT => rule.points,
                points if line.is_buried && !(is_alone && line.leads_with(&found)) => points / 2,
                // A title may be about anything when the text below it lies beyond what is read.
                points if rule.place == Place::Text && !page.is_whole && page.letters < 80 && line.is_title => {
                    points / 2
                }
                points => {
                    let is_telling = rule.place == Place::Text || rule.place == Place::Headline && is_alone;
                    points + i32::from(line.names_page && is_telling && points >= LIKELY)
                }
            };
            if applies && (line.is_title || !guards_a_form(page, rule)) {
                hits.add(rule, points, line.speaker(), &line.text);
            }
        });
    }
}

fn match_markup(page: &Page, hits: &mut Hits) {
    let (whole, empty) = (page.is_whole, page.links == 0 && page.letters < 300);
    let bare = whole && empty;
    let blank = bare && !page.titled;
    if bare && page.fields == 0 && page.scripts.earn_a_cookie() {
        let points = if blank { SURE } else { COOKIE_CHECK.points };
        hits.add(&COOKIE_CHECK, points, "all that its scripts do is", "set a cookie, and ask again");
    }
    MARKUP.search(&page.markup, &mut |index, found| {
        let rule = &RULES[index];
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
