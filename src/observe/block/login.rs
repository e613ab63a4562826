//! A redirect to a sign-in page: the site has stopped showing its content to this visitor.

use super::rules::{LOGIN_PARENTS, LOGIN_SEGMENTS};
use super::{Block, BlockKind, Extras};
use crate::observe::page::{json::listed, words::excerpt};

/// The block, if a request for `from`, which is not a login page, is sent to `to`, which is one.
pub(crate) fn login_redirect(from: &str, to: &str, extras: Extras) -> Option<Block> {
    if from == to || !is_login(path(to), extras) || is_login(path(from), extras) {
        return None;
    }
    let evidence = ["redirected to the login page \"", &excerpt(path(to)), "\""].concat();
    Some(Block { kind: BlockKind::Login, vendor: None, evidence })
}

/// The path of an absolute or relative URL.
fn path(url: &str) -> &str {
    let url = url.split(['?', '#', ';']).next().unwrap_or_default();
    let mut parts = url.splitn(3, '/');
    match (parts.next(), parts.next(), parts.next()) {
        (Some(scheme), Some(""), Some(rest)) if scheme.is_empty() || scheme.ends_with(':') => {
            rest.find('/').map_or("/", |at| &rest[at..])
        }
        _ => url,
    }
}

fn is_login(path: &str, extras: Extras) -> bool {
    extras.login_paths.iter().any(|own| is_under(path, self::path(own))) || has_login_segment(path)
}

/// Whether `path` is `prefix` or lies below it, in any letter case.
fn is_under(path: &str, prefix: &str) -> bool {
    let (path, prefix) = (path.trim_matches('/'), prefix.trim_matches('/'));
    path.split_at_checked(prefix.len())
        .is_some_and(|(start, rest)| start.eq_ignore_ascii_case(prefix) && (rest.is_empty() || rest.starts_with('/')))
}

/// `/users/sign_in` and `/login.php` have one. `/blog/login-tips` and `/docs/login` do not.
fn has_login_segment(path: &str) -> bool {
    let mut name = String::new();
    for segment in path.split('/') {
        let (stem, extension) = segment.split_once('.').unwrap_or((segment, ""));
        name.clear();
        name.extend(stem.chars().filter(|c| !matches!(c, '-' | '_')).map(|c| c.to_ascii_lowercase()));
        if listed(LOGIN_PARENTS, &name) {
            return false;
        }
        if listed(LOGIN_SEGMENTS, &name) && listed(" php html htm asp aspx jsp do action cgi srf xhtml", extension) {
            return true;
        }
    }
    false
}
