//! Pages that are empty until their scripts run.
//!
//! Few letters and a script are not enough, since a short real page has a script for its visitor counts. The less there
//! is to see, the less other sign is needed that more was to come.

use super::notice::shell_notices;
use crate::{
    model::{Junk, JunkKind},
    observe::page::{Page, lines::Line},
};

/// A stray character, or less than a word.
const NOTHING: usize = 3;
/// A name, a skip link and a button.
const LABELS: usize = 45;
/// Those, and a menu or a line about cookies.
const FRAME: usize = 250;
/// A notice about scripts, with its advice and a footer.
const NOTICE: usize = 700;
/// More than this in `<noscript>` is the content, for those who run no scripts.
const FALLBACK: usize = 900;
/// A logo and a spinner. With more, the pictures are the page.
const IMAGES: usize = 2;
/// A header and a footer. With more, the menu is the page.
const FEW_LINKS: usize = 20;
/// So many scripts, or so much inline code and data, make an application.
const MANY_SCRIPTS: usize = 5;
const MANY_BYTES: usize = 30_000;

pub(super) fn judge(page: &Page, lines: &[Line]) -> Option<Junk> {
    let Page { scripts, sight, .. } = page;
    if !page.is_whole || page.is_framed || scripts.count == 0 || sight.letters > NOTICE || sight.fallback > FALLBACK {
        return None;
    }
    let is_application = scripts.external >= MANY_SCRIPTS || scripts.bytes >= MANY_BYTES;
    let is_unadorned = sight.images <= IMAGES && page.fields == 0;
    let [asks_for_scripts, is_loading] = shell_notices(lines);
    // What it says in its own voice, apart from such notices.
    let prose = sight.prose.saturating_sub(asks_for_scripts.or(is_loading).unwrap_or(0).saturating_sub(sight.fallback));
    let awaits_content = sight.has_empty_root || asks_for_scripts.is_some() || is_loading.is_some();

    let is_shell = if sight.letters <= NOTHING {
        awaits_content && sight.images <= 2 * IMAGES
            || sight.images + sight.embeds + page.fields == 0
            || is_unadorned && scripts.external + usize::from(is_application) > sight.images + sight.embeds
    } else if sight.letters <= LABELS {
        is_unadorned && (awaits_content || is_application && (!sight.has_heading || prose <= NOTHING))
    } else if sight.letters <= FRAME && prose <= LABELS {
        let is_all_code = scripts.bytes >= 4 * MANY_BYTES && sight.embeds == 0;
        let is_framework = !sight.has_heading && (sight.has_empty_root || is_all_code);
        is_unadorned && page.links <= FEW_LINKS && (is_framework || asks_for_scripts.or(is_loading).is_some())
    } else {
        // The page says that it needs scripts, and has nothing that looks like content beside that.
        let is_sparse = sight.letters <= FRAME && page.links <= 3 && !sight.has_heading || prose <= LABELS;
        is_unadorned && is_sparse && asks_for_scripts.is_some() && (is_application || sight.fallback == 0)
    };
    is_shell.then(|| {
        let count = |number: usize, noun: &str| {
            [number.to_string().as_str(), noun, if number == 1 { "" } else { "s" }].concat()
        };
        let sign = match () {
            () if asks_for_scripts.is_some() => ", and asks for JavaScript",
            () if is_loading.is_some() => ", and says that it is loading",
            () if sight.has_empty_root => ", and its application's root element is empty",
            () => "",
        };
        let (letters, scripts) = (count(sight.letters, " letter"), count(scripts.count, " script"));
        Junk {
            kind: JunkKind::ScriptShell,
            evidence: ["the page has ", &letters, " to read and ", &scripts, sign].concat(),
        }
    })
}
