//! Junk that shows only when many URLs of a host come to the same thing.

use forbear::{JunkPolicy, Reason, Response};
use serde_json::json;

use crate::rig::*;

const SAME: &str = "<html><head><title>Acme</title></head><body><p>Try our fine range of anvils.</p></body></html>";

/// How many of six URLs are rejected, if each gets the same page, after a redirect if there is one.
fn rejected(url: impl Fn(u32) -> String, to: Option<&str>, media: &str) -> usize {
    let mut rig = Rig::new(|policy, options| {
        (policy.junk, options.concurrency, options.canaries) = (Some(JunkPolicy::Reject), 1, false);
    });
    (0..6).for_each(|page| _ = rig.push(&url(page)));
    rig.run_with(|attempt, _| match to.filter(|_| attempt.job.hops() == 0) {
        Some(to) => (json!({}), seen(redirect(302, to)).into()),
        None if media == "text/html" => (json!({}), Response::new(200).header("Content-Type", media).text(SAME).into()),
        None => (json!({}), Response::new(200).header("Content-Type", media).into()),
    });
    assert!(rig.failed.iter().all(|failure| failure.reason == Reason::JunkPage));
    rig.failed.len()
}

fn item(page: u32) -> String {
    format!("https://a.test/item/{page}")
}

#[test]
fn the_fifth_url_with_the_same_page_is_junk_unless_they_differ_only_in_their_query() {
    assert_eq!(rejected(item, None, "text/html"), 2);
    assert_eq!(rejected(|page| format!("https://a.test/search?q={page}"), None, "text/html"), 0);
}

#[test]
fn the_third_redirect_to_the_hosts_own_home_page_or_to_one_image_is_junk() {
    for (to, media, count) in [
        ("https://www.a.test/", "text/plain", 4),
        ("https://a.test/en/index.html", "text/plain", 4),
        ("https://cdn.test/missing.png", "image/png", 4),
        ("https://b.test/", "text/plain", 0),
        ("https://a.test/?id=7", "text/plain", 0),
        ("https://a.test/news", "text/plain", 0),
    ] {
        assert_eq!(rejected(item, Some(to), media), count, "{to}");
    }
}
