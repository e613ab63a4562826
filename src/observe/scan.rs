//! One look at a response, for a block and for junk.
//!
//! Every page is skimmed. Only one that is short, or that opens like a notice and has little but menus around that, is
//! read closely and judged.

use super::{
    block::{self, Extras},
    junk,
    page::{Page, Skim, charset::Text, json, likeness, lines},
};
use crate::model::{Block, BlockKind, Junk, Response};

/// What is asked of a scan, beyond the built-in rules for blocks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wanted<'a> {
    pub(crate) extras: Extras<'a>,
    pub(crate) junk: bool,
    /// The hashes by which it is compared with other pages.
    pub(crate) hashes: bool,
}

/// What a scan found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scan {
    pub(crate) block: Option<Block>,
    /// Never set beside a block.
    pub(crate) junk: Option<Junk>,
    /// Set for a text body with little visible text: a hash that is equal for two servings of the same page, even
    /// where their tokens, ids, numbers or an echoed URL differ. `None` for pages with real content, and binaries.
    pub(crate) likeness: Option<u32>,
    /// A stricter hash, of a titled page of any length. It is taken only along with junk.
    pub(crate) print: Option<u64>,
}

pub(crate) fn scan(response: &Response, request_url: Option<&str>, wanted: Wanted) -> Scan {
    if let Some(block) = block::announced(response) {
        return Scan { block: Some(block), ..Scan::default() };
    }
    let mut scan = scan_body(response, wanted).unwrap_or_default();
    let login = || block::login_redirect(request_url?, response.url?, wanted.extras);
    scan.block = scan.block.or_else(login);
    scan.junk.take_if(|_| scan.block.is_some());
    scan
}

/// `None` if there is no text to read.
#[inline(never)]
fn scan_body(response: &Response, wanted: Wanted) -> Option<Scan> {
    let (mut text, mut scan, status) = (Text::new(response)?, Scan::default(), response.status);
    let wants_junk = wanted.junk && junk::may_be_in(response, &text.bytes);
    let page = if json::is_json(&text.bytes) {
        scan.likeness = wanted.hashes.then(|| likeness::of_json(&text.bytes)).flatten();
        json::complaint(&text.bytes, status)
    } else {
        let mut skim = Skim::new(&mut text, wants_junk && wanted.hashes);
        scan.print = skim.print(&text, response.length);
        let page = read_suspect(&mut skim, &mut text, wants_junk);
        scan.likeness =
            page.as_ref().filter(|page| wanted.hashes && page.is_whole && !page.is_framed).and_then(likeness::of_page);
        match page {
            // A browser shows a JSON reply inside a page of its own.
            Some(page) if json::is_json(&page.prose) => json::complaint(&page.prose, status),
            page => page,
        }
    };

    let lines = page.as_ref().map(|page| lines::split(&text.decode(&page.prose))).unwrap_or_default();
    let known = page.as_ref().and_then(|page| block::judge(page, &lines, status));
    scan.block = match known {
        Some(Block { kind: BlockKind::Challenge | BlockKind::Captcha, .. }) => known,
        _ => block::marked(&text, page.as_ref(), wanted.extras.markers).or(known),
    };
    let page = page.filter(|page| wants_junk && scan.block.is_none() && !page.is_json);
    scan.junk = page.and_then(|page| junk::judge(&page, &lines, status));
    Some(scan)
}

/// `None` for a page that has shown content of its own.
fn read_suspect(skim: &mut Skim, text: &mut Text, wants_junk: bool) -> Option<Page> {
    let is_framed = !skim.is_short();
    if is_framed {
        let opening = lines::split(&text.decode(&skim.opening));
        let is_suspect = block::suspects(&opening) || wants_junk && junk::suspects(&opening);
        if !(is_suspect && skim.is_framed(text)) {
            return None;
        }
    }
    Some(Page::read(text, is_framed))
}

/// Says whether a response is a block page. `request_url` is the URL first asked for, before any redirect.
pub fn detect_block(response: &Response, request_url: Option<&str>) -> Option<Block> {
    scan(response, request_url, Wanted::default()).block
}

/// Says whether a response is junk: no block, and yet not the page that was wanted.
///
/// ```
/// use forbear::{JunkKind, Response, detect_junk};
///
/// let junk = detect_junk(&Response::new(200).text("<h1>Page not found</h1>")).unwrap();
/// assert_eq!(junk.kind, JunkKind::NotFound);
/// ```
pub fn detect_junk(response: &Response) -> Option<Junk> {
    scan(response, None, Wanted { junk: true, ..Wanted::default() }).junk
}
