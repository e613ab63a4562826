//! Block pages: a refusal that arrives looking like content, and would be stored as data.

mod charset;
mod html;
pub(super) mod json;
mod judge;
mod likeness;
mod login;
mod matcher;
mod page;
pub(super) mod rules;
#[cfg(test)]
mod tests;
mod words;

use self::charset::Text;
pub(crate) use self::login::login_redirect;
use self::page::Page;
use self::words::{excerpt, fold, unescape};
use crate::model::{Block, BlockKind, Response};

/// No more of the start of a body than this is ever read. Google Scholar puts 73 KB of styles and scripts before its captcha.
pub(crate) const SCAN_BYTES: usize = 96 * 1024;
/// Of a long JSON body the end is read too, for the few fields that may follow the data.
pub(crate) const TAIL_BYTES: usize = 512;

/// The user's additions to the built-in rules.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extras<'a> {
    pub(crate) markers: &'a [String],
    pub(crate) login_paths: &'a [String],
}

/// What one pass over a response found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inspection {
    pub(crate) block: Option<Block>,
    /// Set for a text body with little visible text: a hash that is equal for two servings of the same page, even
    /// where their tokens, ids, numbers or an echoed URL differ. `None` for pages with real content, and binaries.
    pub(crate) likeness: Option<u32>,
}

pub(crate) fn inspect(response: &Response, request_url: Option<&str>, extras: Extras) -> Inspection {
    if let Some(block) = announced(response) {
        return Inspection { block: Some(block), likeness: None };
    }
    let mut inspection = response.body.and_then(|body| inspect_body(response, body, extras)).unwrap_or_default();
    if inspection.block.is_none() {
        inspection.block = request_url.zip(response.url).and_then(|(from, to)| login_redirect(from, to, extras));
    }
    inspection
}

/// A block that the headers or the status give away.
fn announced(response: &Response) -> Option<Block> {
    let block = |kind, vendor: Option<&str>, evidence: &[&str]| Block {
        kind,
        vendor: vendor.map(String::from),
        evidence: evidence.concat(),
    };
    let by_rule = |(name, value): (&str, &str)| {
        let rule = rules::HEADERS.iter().find(|rule| rule.0 == name && rule.1.eq_ignore_ascii_case(value))?;
        Some(block(rule.2, Some(rule.3), &["the header \"", name, ": ", value, "\""]))
    };
    let by_header = if response.headers.is_empty() { None } else { response.headers.iter().find_map(by_rule) };
    by_header.or_else(|| {
        let (_, vendor) = rules::STATUSES.iter().find(|(status, _)| *status == response.status)?;
        Some(block(BlockKind::Denied, *vendor, &["the status ", &response.status.to_string()]))
    })
}

/// `None` if there is no text to read.
#[inline(never)]
fn inspect_body(response: &Response, body: &[u8], extras: Extras) -> Option<Inspection> {
    let body = Some(&body[..body.len().min(SCAN_BYTES)]).filter(|body| !body.is_empty())?;
    let whole = response.length <= body.len();
    let text = Text::new(response, body)?;

    let (page, likeness) = if json::is_json(&text.bytes) {
        (json::complaint(&text.bytes, response.status), likeness::of_json(&text.bytes))
    } else {
        let page = Page::read(&text.bytes);
        let likeness = page.as_ref().filter(|_| whole).and_then(likeness::of_page);
        match page {
            // A browser shows a JSON reply inside a page of its own.
            Some(page) if json::is_json(&page.prose) => (json::complaint(&page.prose, response.status), likeness),
            page => (page, likeness),
        }
    };
    let page = page.as_ref();
    let known =
        page.and_then(|page| text.decode(&page.prose, |prose| judge::judge(page, prose, response.status, whole)));
    let block = match known {
        Some(Block { kind: BlockKind::Challenge | BlockKind::Captcha, .. }) => known,
        _ => marked(&text, page, extras.markers).or(known),
    };
    Some(Inspection { block, likeness })
}

/// The user's markers match in the source of any page, and in the text of a short one however it is written.
fn marked(text: &Text, page: Option<&Page>, markers: &[String]) -> Option<Block> {
    if markers.is_empty() {
        return None;
    }
    let find = |haystack: &str, normalise: fn(&str) -> String| {
        let haystack = normalise(haystack);
        markers.iter().find(|marker| {
            let marker = normalise(marker);
            !marker.trim_matches([' ', '.']).is_empty() && haystack.contains(&marker)
        })
    };
    let as_words = |text: &str| {
        let mut words = String::from(" ");
        fold(&unescape(text), &mut words);
        words
    };
    let in_source = text.decode(&text.bytes, |source| find(source, words::lower_case));
    let marker = in_source.or_else(|| text.decode(&page?.prose, |prose| find(prose, as_words)))?;
    Some(Block { kind: BlockKind::Denied, vendor: None, evidence: ["the marker \"", &excerpt(marker), "\""].concat() })
}

/// Says whether a response is a block page. `request_url` is the URL first asked for, before any redirect.
pub fn detect_block(response: &Response, request_url: Option<&str>) -> Option<Block> {
    inspect(response, request_url, Extras::default()).block
}
