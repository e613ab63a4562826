//! What a page's scripts amount to. None is run.

use super::html::{find, find_any};

/// A script that earns a cookie is short, or has its work in a table in the middle: its ends are searched.
const EDGE_BYTES: usize = 3000;
/// A check is one or two scripts. An application's many scripts do the same things for other reasons.
const CHECK_SCRIPTS: usize = 4;

#[derive(Debug, Default)]
pub(crate) struct Scripts {
    /// Those that a browser would run.
    pub(crate) count: usize,
    /// Those of them that are loaded from a URL.
    pub(crate) external: usize,
    /// Of inline code and data together.
    pub(crate) bytes: usize,
    /// The ends of the first few.
    edges: Vec<u8>,
}

impl Scripts {
    pub(super) fn add(&mut self, code: &[u8], is_data: bool) {
        self.bytes += code.len();
        if is_data {
            return;
        }
        self.count += 1;
        self.external += usize::from(code.trim_ascii().is_empty());
        if self.count <= CHECK_SCRIPTS {
            let (start, rest) = code.split_at(code.len().min(EDGE_BYTES));
            self.edges.extend_from_slice(start);
            self.edges.extend_from_slice(&rest[rest.len().saturating_sub(EDGE_BYTES)..]);
        }
    }

    /// Whether they do little but set a cookie and ask for the page again. Going to an address that is written out,
    /// as a choice of language does, is not asking again.
    pub(crate) fn earn_a_cookie(&self) -> bool {
        if self.count > CHECK_SCRIPTS {
            return false;
        }
        let code: Vec<u8> = self.edges.iter().copied().filter(|&byte| byte > b' ').collect();
        let has = |any| find_any(&code, any).is_some();
        let is_computed = |call: &str| {
            let target = find(&code, call).and_then(|at| code.get(at + call.len()));
            target.is_some_and(|first| !b"\"'`=".contains(first))
        };
        has(&["document.cookie=", "cookies.set(", "setcookie(", "cookie\"]=", "cookie']="])
            && (has(&["location.reload", "reload\"](", "reload'](", "history.go(0"])
                || ["location.href=", "location=", "location.replace(", "location.assign("]
                    .into_iter()
                    .any(is_computed))
    }
}
