//! Block pages: a refusal that arrives looking like content, and would be stored as data.

mod judge;
mod login;
pub(super) mod rules;
#[cfg(test)]
mod tests;

pub(super) use self::judge::{judge, suspects};
pub(crate) use self::login::login_redirect;
use super::page::{
    Page,
    charset::Text,
    words::{self, excerpt, fold, unescape},
};
use crate::model::{Block, BlockKind, Response};

/// The user's additions to the built-in rules.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extras<'a> {
    pub(crate) markers: &'a [String],
    pub(crate) login_paths: &'a [String],
}

/// A block that the headers or the status give away.
pub(super) fn announced(response: &Response) -> Option<Block> {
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

/// The user's markers match in the source of any page, and in the text of a short one however it is written.
pub(super) fn marked(text: &Text, page: Option<&Page>, markers: &[String]) -> Option<Block> {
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
    let in_source = find(&text.decode(text.start()), words::lower_case);
    let marker = in_source.or_else(|| find(&text.decode(&page?.prose), as_words))?;
    Some(Block { kind: BlockKind::Denied, vendor: None, evidence: ["the marker \"", &excerpt(marker), "\""].concat() })
}
