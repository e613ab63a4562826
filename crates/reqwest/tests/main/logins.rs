use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::Relaxed},
};

use forbear::Reason;
use reqwest::header::{AUTHORIZATION, HeaderMap};

use crate::site::*;

#[tokio::test(start_paused = true)]
async fn one_sign_in_serves_all_of_its_hosts_jobs_and_no_other_host() {
    let site = Site::new(|seen| match seen.url.as_str() {
        "https://b.test/" => page(),
        _ if !seen.headers.contains_key(AUTHORIZATION) => answer(401, &[], ""),
        "https://a.test/0" => answer(302, &[("location", "https://b.test/")], ""),
        _ => page(),
    });
    let (all, calls) = (urls("a.test", 30), Arc::new(AtomicU32::new(0)));
    let counter = calls.clone();
    let sign_in = move |host: String, _| {
        counter.fetch_add(1, Relaxed);
        async move { host.parse().map(|token| HeaderMap::from_iter([(AUTHORIZATION, token)])) }
    };
    assert_eq!(results(&mut site.crawl(&all).with_login("a.test", sign_in).unwrap()).await, all_pages(&all));
    assert_eq!(calls.load(Relaxed), 1);
    assert!(site.seen().iter().all(|seen| seen.url.contains("a.test") || !seen.headers.contains_key(AUTHORIZATION)));
}

#[tokio::test(start_paused = true)]
async fn a_sign_in_that_fails_or_hangs_does_not_hold_up_the_end() {
    for hangs in [false, true] {
        let sign_in =
            move |_, _| async move { if hangs { std::future::pending().await } else { Err("wrong password") } };
        let site = Site::new(|_| answer(401, &[], ""));
        assert!(site.crawl(None::<&str>).with_login("https://a.test/", sign_in).is_err());
        let all = results(&mut site.crawl(urls("a.test", 30)).with_login("a.test", sign_in).unwrap()).await;
        assert!(all.len() == 30 && all.iter().all(|(_, result)| *result == Err(Reason::LoginRequired)), "{all:?}");
    }
}
