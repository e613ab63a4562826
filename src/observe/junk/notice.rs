//! Weighs what a page says is wrong against how much else it has to read.

use std::{ops::Range, sync::LazyLock};

use super::rules::{HINT, LIKELY, Place, RULES, Rule, STOCK, SURE, Says};
use crate::{
    model::{Junk, JunkKind},
    observe::page::{Page, lines::Line, matcher::Matcher, words::excerpt},
};

/// Hints support other evidence by this much at most.
const MAX_HINTS: i32 = 2;
/// A sentence or two.
const TERSE_LETTERS: usize = 150;
/// A line of this many letters is a paragraph: a notice has one or two, and an article is made of them.
const PARAGRAPH_LETTERS: usize = 130;
/// A parking service's marks stand at the top of a page that has little else.
const MARKUP_BYTES: usize = 3000;
const MARKUP_LETTERS: usize = 1000;
/// On a tie the earlier wins: a site that is gone may say "not found", and any of the others may say "error".
const KINDS: [JunkKind; 4] = [JunkKind::Placeholder, JunkKind::Maintenance, JunkKind::NotFound, JunkKind::Error];

pub(super) static WORDING: LazyLock<Matcher> = LazyLock::new(|| matcher(true));
pub(super) static MARKUP: LazyLock<Matcher> = LazyLock::new(|| matcher(false));

fn matcher(words: bool) -> Matcher {
    let own = RULES.iter().enumerate().filter(|(_, rule)| (rule.place != Place::Markup) == words);
    Matcher::new(words, &mut own.map(|(index, rule)| (index, rule.patterns)))
}

/// Calls `found` for each rule that the line meets, with the rule's index. All of a terse page is as good as its name.
fn search(line: &Line, is_terse: bool, found: &mut dyn FnMut(usize, &'static Rule)) {
    let is_all = |at: &Range<usize>| {
        !line.is_buried && line.words().len() <= at.len() + ". ".len() && line.words().as_bytes()[at.start] > b'9'
    };
    WORDING.search(line.words().as_bytes(), &mut |index, at| {
        let rule = &RULES[index];
        let applies = match rule.place {
            Place::Headline => line.stands_alone(&at),
            // A page may be named after its own path.
            Place::Name if line.text.starts_with('/') => false,
            Place::Name => (line.is_title || line.is_heading || is_all(&at)) && line.stands_alone(&at),
            Place::Title => line.is_title && line.stands_alone(&at),
            Place::Subject => line.names_page || is_terse && rule.points > 0 && !line.hedges(&at),
            _ => rule.points < LIKELY || rule.points == STOCK || !line.hedges(&at),
        };
        if applies {
            found(index, rule);
        }
    });
}

/// Whether a long page opens in a way that makes the rest worth reading.
pub(crate) fn suspects(opening: &[Line]) -> bool {
    let mut is_suspect = false;
    for line in opening {
        let least = if line.is_title || line.is_heading { LIKELY } else { SURE };
        search(line, false, &mut |_, rule| is_suspect |= matches!(rule.says, Says::Junk(_)) && rule.points >= least);
    }
    is_suspect
}

/// The letters of the lines that ask for scripts, and of those that say that the page is loading, if any does.
pub(super) fn shell_notices(lines: &[Line]) -> [Option<usize>; 2] {
    let mut letters = [None; 2];
    for line in lines.iter().filter(|line| !line.is_title) {
        let mut said = None;
        search(line, false, &mut |_, rule| {
            said = said.or([Says::NeedsScripts, Says::Loading].iter().position(|&says| says == rule.says))
        });
        if let Some(which) = said {
            *letters[which].get_or_insert(0) += line.letters;
        }
    }
    letters
}

/// What stands for one kind.
#[derive(Default)]
struct Case {
    /// The points of the firmest rule that the title meets, and of that which a heading does.
    title: i32,
    heading: i32,
    /// The title or the first heading says it, or a stock phrase does.
    is_named: bool,
    /// A whole part of the title is a firm name for it.
    is_titled: bool,
    /// A sentence says it and apologises, as no article does.
    is_regretted: bool,
    /// The rank of the most telling match, and the evidence that quotes it.
    best: Option<(i32, String)>,
}

impl Case {
    fn note(&mut self, rank: i32, speaker: &str, seen: &str) {
        if self.best.as_ref().is_none_or(|(best, _)| rank > *best) {
            self.best = Some((rank, [speaker, " \"", &excerpt(seen), "\""].concat()));
        }
    }

    fn note_line(&mut self, line: &Line, rule: &Rule, points: i32) {
        let is_prominent = line.names_page || line.is_heading && !line.is_buried;
        self.note(2 * points + 3 * i32::from(is_prominent), line.speaker(), &line.text);
        self.is_named |= line.names_page || points == STOCK;
        // One word of a name has its points for standing there already.
        if is_prominent && rule.place != Place::Subject {
            let place = if line.is_title { &mut self.title } else { &mut self.heading };
            *place = points.max(*place);
        }
    }

    /// A page that is named for it gains by how firm the name is, and again if title and heading agree.
    fn prominence(&self) -> i32 {
        (self.title.max(self.heading).min(SURE) - 1).max(0) + (self.title.min(self.heading).min(SURE) - 2).max(0)
    }
}

/// With `by_name`, only the title, the first heading and the markup count.
pub(super) fn judge(page: &Page, lines: &[Line], status: u16, by_name: bool) -> Option<Junk> {
    // A rule counts once, at its best.
    let (mut points, mut cases) = (vec![0; RULES.len()], <[Case; 4]>::default());
    let slot = |rule: &Rule| KINDS.iter().position(|&kind| rule.says == Says::Junk(kind));
    for line in lines.iter().filter(|line| !by_name || line.is_title || line.names_page && page.sight.has_heading) {
        let mut met: Vec<(usize, &Rule)> = Vec::new();
        search(line, page.letters <= TERSE_LETTERS, &mut |index, rule| met.push((index, rule)));
        for &(index, rule) in &met {
            if let Some(slot) = slot(rule) {
                cases[slot].is_titled |= line.is_title && rule.place == Place::Headline && rule.points >= SURE;
                cases[slot].is_regretted |=
                    rule.points >= SURE && !line.is_buried && met.iter().any(|(_, rule)| rule.says == Says::Sorry);
            }
            // A name may meet several rules by the same few words, and says it only once.
            let is_outdone = |&(other, firmer): &(usize, &Rule)| {
                firmer.says == rule.says && (firmer.points, index) > (rule.points, other)
            };
            if rule.points > HINT && (line.is_title || line.is_heading) && met.iter().any(is_outdone) {
                continue;
            }
            let is_faint = line.is_buried && !line.is_heading && (HINT + 1..STOCK).contains(&rule.points);
            let earned = if is_faint { rule.points / 2 } else { rule.points };
            if earned.abs() > i32::abs(points[index]) {
                points[index] = earned;
            }
            if let Some(slot) = slot(rule).filter(|_| rule.points > HINT) {
                cases[slot].note_line(line, rule, earned);
            }
        }
    }
    if page.sight.letters <= MARKUP_LETTERS {
        let markup = &page.markup[..page.markup.len().min(MARKUP_BYTES)];
        MARKUP.search(markup, &mut |index, at| {
            let rule = &RULES[index];
            points[index] = rule.points;
            if let Some(slot) = slot(rule).filter(|_| rule.points > HINT) {
                cases[slot].note(rule.points, "the markup has", &String::from_utf8_lossy(&markup[at]));
            }
        });
    }

    let sum = |keep: &dyn Fn(&Rule) -> bool| -> i32 {
        RULES.iter().zip(&points).filter(|(rule, _)| keep(rule)).map(|(_, points)| points).sum()
    };
    let (apologies, doubts) = (sum(&|rule| rule.says == Says::Sorry), sum(&|rule| rule.says == Says::Doubt));
    let mut found: Option<(i32, Junk)> = None;
    for (kind, case) in KINDS.into_iter().zip(cases) {
        // Among a working site's menus, word of maintenance or of an error is a banner over a real page.
        if page.is_framed && kind != JunkKind::NotFound && !case.is_named {
            continue;
        }
        let prominence = case.prominence();
        let Some((_, evidence)) = case.best else { continue };
        let firm = sum(&|rule| rule.says == Says::Junk(kind) && rule.points > HINT);
        let hints = sum(&|rule| rule.says == Says::Junk(kind) && rule.points == HINT) + apologies;
        // Beside such a title, doubtful words are as likely the site's name or its search box.
        let doubts = if case.is_titled { doubts / 2 } else { doubts };
        let score = firm + prominence + hints.min(MAX_HINTS) + doubts + i32::from(agrees(kind, status));
        // "Error" and "unavailable" are said on pages of every kind, so any other that holds is the better name.
        let rank = if kind == JunkKind::Error { score / 2 } else { score };
        // What follows a notice as plain as that is the site's other pages, on offer.
        let content = if case.is_titled && case.is_regretted { &[] } else { lines };
        if score >= bar(page, content, kind) && found.as_ref().is_none_or(|(best, _)| rank > *best) {
            found = Some((rank, Junk { kind, evidence }));
        }
    }
    found.map(|(_, junk)| junk)
}

fn agrees(kind: JunkKind, status: u16) -> bool {
    matches!((kind, status), (JunkKind::NotFound, 404 | 410) | (JunkKind::Maintenance, 503) | (JunkKind::Error, 500..))
}

/// The points that this page needs to be junk of this kind.
fn bar(page: &Page, lines: &[Line], kind: JunkKind) -> i32 {
    let steps = |value: usize, limits: &[usize]| limits.iter().filter(|&&limit| value > limit).count() as i32;
    let paragraphs = lines.iter().map(|line| line.letters).filter(|&letters| letters >= PARAGRAPH_LETTERS).sum();
    // A site that works sets "not found" in its full layout, and an error at times. One that is down or unbuilt has none.
    let menus: &[usize] = match kind {
        JunkKind::NotFound => &[12],
        JunkKind::Error => &[12, 50],
        _ => &[12, 20, 35, 60],
    };
    LIKELY
        + steps(page.letters, &[TERSE_LETTERS, 600, 1500, 3000])
        + steps(paragraphs, &[500, 900, 1200, 1500, 1800, 2400, 3000, 3600])
        + steps(page.links, menus)
        + i32::from(page.editorial)
        + 2 * i32::from(page.sight.has_listing)
}
