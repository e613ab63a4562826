use std::time::Duration;

use forbear::{Policy, Reason};
use forbear_reqwest::{Crawl, State};
use tokio::time::{sleep, timeout};

use crate::site::*;

/// Stores a crawl, and goes on from that.
fn restarted(crawl: Crawl, site: &Site) -> Crawl {
    let text = serde_json::to_string(&crawl.state()).unwrap();
    site.under(Crawl::restore(Policy::crawl(), serde_json::from_str(&text).unwrap()).unwrap())
}

#[tokio::test(start_paused = true)]
async fn a_stop_at_any_moment_loses_no_result_and_repeats_none() {
    let all = [urls("a.test", 12), urls("dead.test", 2), urls("gone.test", 2)].concat();
    for stop_ms in [0, 20, 60, 120, 500, 3000, 20_000] {
        let site = Site::new(|seen| match &seen.url[8..9] {
            "a" if seen.repeats > 0 || seen.url.len() % 2 == 0 => page(),
            "g" => answer(404, &[], ""),
            _ => answer(500, &[], ""),
        });
        let (mut crawl, mut ended) = (site.crawl(&all), Vec::new());
        let taking = async {
            while let Some(result) = crawl.next().await {
                ended.push(result.map_or_else(|failure| failure.url().to_owned(), |page| page.first_url().to_owned()));
                sleep(Duration::from_millis(30)).await;
            }
        };
        _ = timeout(Duration::from_millis(stop_ms), taking).await;
        sleep(LATENCY * 2).await;
        assert_eq!(crawl.state().pending(), all.len() - ended.len());

        let mut crawl = restarted(crawl, &site);
        assert!(!crawl.add(&all[0]).unwrap());
        ended.extend(results(&mut crawl).await.into_iter().map(|(url, _)| url));
        ended.sort();
        assert_eq!(ended, all_pages(&all).into_iter().map(|(url, _)| url).collect::<Vec<_>>(), "{stop_ms} ms");
    }
}

#[tokio::test(start_paused = true)]
async fn a_pause_is_kept_even_if_nobody_was_reading_when_it_came() {
    let site = Site::new(|seen| if seen.at.is_zero() { answer(429, &[("retry-after", "200")], "") } else { page() });
    let mut crawl = site.crawl(["https://a.test/0"]);
    assert!(timeout(LATENCY / 2, crawl.next()).await.is_err());
    sleep(LATENCY).await;
    let mut crawl = restarted(crawl, &site);
    crawl.add("https://a.test/1").unwrap();
    assert_eq!(results(&mut crawl).await, all_pages(&urls("a.test", 2)));
    assert!(site.seen()[1].at.as_secs() >= 190);
}

#[tokio::test(start_paused = true)]
async fn a_post_that_was_out_is_not_sent_again_and_one_that_was_waiting_is() {
    let site = Site::new(|_| page());
    let mut crawl = site.crawl(urls("a.test", 2).iter().map(|url| post(url))).with_concurrency(1);
    assert!(timeout(LATENCY / 2, crawl.next()).await.is_err());
    let all = results(&mut restarted(restarted(crawl, &site), &site)).await;
    assert_eq!((&all[0].1, &all[1].1), (&Err(Reason::OutcomeUnknown), &Ok("page".into())));
    assert!(site.seen().len() == 2 && site.seen()[1].body.as_deref() == Some(b"order=1"));
}

#[tokio::test(start_paused = true)]
async fn secrets_are_not_stored_and_their_requests_wait_to_be_added_again() {
    let site = Site::new(|_| page());
    let keyed = || {
        let mut request = post("https://b.test/");
        request.headers_mut().insert("x-api-key", "hunter2".parse().unwrap());
        request
    };
    let crawl = site.crawl([forbear_reqwest::Request::from("https://me:hunter2@a.test/"), keyed().into()]);
    let text = serde_json::to_string(&crawl.state()).unwrap();
    assert!(!text.contains("hunter2") && !text.contains("Basic"));

    let mut crawl = restarted(restarted(crawl, &site), &site);
    assert!(!crawl.add(keyed()).unwrap());
    let all = results(&mut crawl).await;
    assert_eq!((&all[0].1, &all[1].1), (&Err(Reason::CallerError), &Ok("page".into())));
    assert!(site.seen().len() == 1 && site.seen()[0].headers["x-api-key"] == "hunter2");
}

#[tokio::test(start_paused = true)]
async fn a_post_with_a_secret_that_was_out_is_never_sent_again() {
    let (site, url) = (Site::new(|_| page()), "https://me:hunter2@a.test/");
    let mut crawl = site.crawl([post(url)]);
    assert!(timeout(LATENCY / 2, crawl.next()).await.is_err());
    let mut crawl = restarted(crawl, &site);
    let failure = crawl.next().await.unwrap().unwrap_err();
    assert_eq!((failure.reason(), failure.is_retryable()), (Reason::OutcomeUnknown, false));

    let mut crawl = restarted(crawl, &site);
    assert!(!crawl.add(post(url)).unwrap());
    assert_eq!((results(&mut crawl).await.len(), site.seen().len()), (0, 1));
}

#[tokio::test(start_paused = true)]
async fn a_link_does_not_stand_in_for_a_request_with_a_secret() {
    let (site, url) = (Site::new(|_| page()), "https://me:hunter2@a.test/");
    let mut crawl = restarted(site.crawl([url]), &site);
    assert!(!crawl.add("https://a.test/").unwrap() && !crawl.add(url).unwrap());
    assert_eq!(results(&mut crawl).await, all_pages(&["https://a.test/".into()]));
    assert!(site.seen()[0].headers.contains_key("authorization"));
}

const FROZEN: &str = include_str!("../../../../tests/fixtures/rust-crawl-v1.json");

#[tokio::test(start_paused = true)]
async fn the_first_version_opens() {
    let site = Site::new(|_| page());
    let mut crawl = site.under(Crawl::restore(Policy::crawl(), serde_json::from_str(FROZEN).unwrap()).unwrap());
    assert!(!crawl.add("https://done.test/").unwrap());
    let all: Vec<_> = results(&mut crawl).await.into_iter().map(|(url, result)| (url, result.err())).collect();
    let expected = [
        ("https://dead.test/", None),
        ("https://out.test/", Some(Reason::OutcomeUnknown)),
        ("https://secret.test/", Some(Reason::CallerError)),
        ("https://waiting.test/", None),
    ];
    assert_eq!(all, expected.map(|(url, reason)| (url.to_owned(), reason)));
    let waiting = site.seen().into_iter().find(|seen| seen.method == "POST").unwrap();
    assert_eq!(
        (waiting.headers["x-name"].as_bytes(), waiting.body.as_deref()),
        (&b"caf\xe9"[..], Some(&b"order=1"[..]))
    );
}

#[test]
fn damage_is_named() {
    let error = |from, to| serde_json::from_str::<State>(&FROZEN.replacen(from, to, 1)).unwrap_err().to_string();
    assert!(error("\"version\": 1", "\"version\": 2").contains("has version 2"));
    assert!(error("x-name", "x name").contains("\"https://waiting.test/\" is damaged"));
}
