use std::{
    error::Error as _,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use forbear::{JunkKind, JunkPolicy, Policy, Preset, Reason};
use forbear_reqwest::{Crawl, Error, Request, RequestOptions};
use futures_util::{StreamExt, stream};
use tokio::time::{sleep, timeout};

use crate::site::*;

#[tokio::test(start_paused = true)]
async fn a_long_wait_holds_its_own_host_and_no_other() {
    let site = Site::new(|seen| match seen.url.contains("busy") && seen.at < Duration::from_secs(240) {
        true => answer(429, &[("retry-after", "240")], ""),
        false => page(),
    });
    let all = [urls("busy.test", 20), urls("idle.test", 20)].concat();
    let mut crawl = site.crawl(&all);
    // On a task of its own, which shows that its future is `Send`.
    assert_eq!(tokio::spawn(async move { results(&mut crawl).await }).await.unwrap(), all_pages(&all));
    for seen in site.seen() {
        let is_allowed = if seen.url.contains("busy") {
            seen.at.is_zero() || seen.at.as_secs() >= 240
        } else {
            seen.at.as_secs() < 1
        };
        assert!(is_allowed, "{seen:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn links_are_added_while_it_runs_and_fetched_once() {
    let site = Site::new(|_| page());
    let mut crawl = site.crawl(["https://a.test/0"]);
    let mut pages = 0;
    while let Some(result) = crawl.next().await {
        pages += 1;
        let url = result.unwrap().url().clone();
        assert!(!crawl.add(url.join("0#top").unwrap()).unwrap());
        assert_eq!(crawl.add(url.join(&(pages % 5).to_string()).unwrap()).unwrap(), pages < 5);
    }
    assert_eq!((pages, site.seen().len()), (5, 5));
    crawl.add("https://a.test/later").unwrap();
    assert_eq!(crawl.count().await, 1);
}

#[tokio::test(start_paused = true)]
async fn nothing_is_sent_or_read_while_nobody_takes_results() {
    let (site, read) = (Site::new(|_| page()), Arc::new(AtomicUsize::new(0)));
    let mut crawl = site.crawl(None::<&str>).with_concurrency(4);
    let counter = read.clone();
    crawl.add_stream(stream::repeat_with(move || format!("https://a.test/{}", counter.fetch_add(1, Relaxed))));
    crawl.next().await.unwrap().unwrap();
    sleep(Duration::from_secs(7200)).await;
    assert_eq!((site.seen().len(), read.load(Relaxed)), (4, 1000));
    // The pages that came meanwhile have not timed out.
    for _ in 0..50 {
        assert_eq!(crawl.next().await.unwrap().unwrap().attempts(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn uploads_are_read_a_few_at_a_time() {
    let (site, read) = (Site::new(|_| page()), Arc::new(AtomicUsize::new(0)));
    let (counter, body) = (read.clone(), bytes::Bytes::from(vec![0; 1 << 20]));
    let mut crawl = site.crawl(None::<&str>).with_concurrency(1);
    crawl.add_stream(stream::repeat_with(move || {
        let mut upload = post(&format!("https://a.test/{}", counter.fetch_add(1, Relaxed)));
        *upload.body_mut() = Some(body.clone().into());
        upload
    }));
    crawl.next().await.unwrap().unwrap();
    assert_eq!(read.load(Relaxed), 33);
}

#[tokio::test(start_paused = true)]
async fn a_slow_input_is_fetched_as_it_comes_and_its_bad_items_fail() {
    let site = Site::new(|_| page());
    let mut crawl = site.crawl(None::<&str>);
    crawl.add_stream(stream::iter(["https://a.test/", "user:pass/word@nowhere", "https://b.test/"]).then(
        async |url| {
            sleep(Duration::from_secs(10)).await;
            url
        },
    ));
    let expected = [
        ("https://a.test/".into(), Ok("page".into())),
        ("https://b.test/".into(), Ok("page".into())),
        ("user:pass/word@nowhere".into(), Err(Reason::InvalidUrl)),
    ];
    assert_eq!(results(&mut crawl).await, expected);
    assert_eq!(site.seen().iter().map(|seen| seen.at.as_secs()).collect::<Vec<_>>(), [10, 30]);
}

#[tokio::test(start_paused = true)]
async fn dropping_it_cancels_what_is_out() {
    let mark = Arc::new(());
    let weak = Arc::downgrade(&mark);
    let mut crawl = Crawl::new(Policy::crawl()).unwrap().with_transport(move |_| {
        let held = weak.upgrade();
        async move {
            sleep(Duration::MAX).await;
            drop(held);
            Ok::<_, std::io::Error>(page())
        }
    });
    crawl.add_stream(stream::iter(urls("a.test", 3)));
    assert!(timeout(LATENCY, crawl.next()).await.is_err());
    assert_eq!(Arc::strong_count(&mark), 4);
    drop(crawl);
    sleep(LATENCY).await;
    assert_eq!(Arc::strong_count(&mark), 1);
}

#[tokio::test(start_paused = true)]
async fn each_request_has_one_result_whatever_its_passes() {
    let site = Site::new(|seen| match &seen.url[14..] {
        "/gone" => answer(404, &[], ""),
        "/late" if seen.repeats >= 5 => page(),
        _ => answer(500, &[], ""),
    });
    let mut crawl = site.crawl(["https://a.test/gone", "https://b.test/late", "https://c.test/dead"]);
    let gone = crawl.next().await.unwrap().unwrap_err();
    assert_eq!(gone.to_string(), "https://a.test/gone failed: not_found (status 404)");
    assert_eq!(crawl.next().await.unwrap().unwrap().attempts(), 6);
    let dead = crawl.next().await.unwrap().unwrap_err();
    assert_eq!(dead.to_string(), "https://c.test/dead failed: attempts_spent (server_error, status 500)");
    assert_eq!((dead.attempts(), dead.is_retryable(), gone.is_retryable()), (10, true, false));
    assert!(crawl.next().await.is_none());
    assert!(crawl.add(dead.url()).unwrap() && !crawl.add(gone.url()).unwrap());
    assert_eq!(crawl.with_second_pass(false).next().await.unwrap().unwrap_err().attempts(), 5);
}

#[tokio::test(start_paused = true)]
async fn without_a_second_pass_a_dead_host_fails_while_the_input_is_open() {
    let refuse = async |_| Err::<Answer, _>(std::io::Error::from(std::io::ErrorKind::ConnectionRefused));
    let mut crawl = Crawl::new(Policy::crawl()).unwrap().with_transport(refuse).with_second_pass(false);
    crawl.add_stream(stream::iter(urls("a.test", 3)).chain(stream::pending()));
    for _ in 0..3 {
        let result = timeout(Duration::from_secs(86_400), crawl.next()).await.expect("its failure was kept back");
        assert!(result.unwrap().unwrap_err().is_retryable());
    }
    assert_eq!(crawl.state().pending(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_block_page_is_never_a_page() {
    let site = Site::new(|seen| match seen.at.as_secs() {
        0..100 => answer(200, &[("content-type", "text/html"), ("cf-mitigated", "challenge")], CHALLENGE),
        _ => page(),
    });
    let all = urls("a.test", 20);
    assert_eq!(results(&mut site.crawl(&all)).await, all_pages(&all));
    assert!(site.seen().iter().all(|seen| seen.at.is_zero() || seen.at.as_secs() >= 100));
}

#[tokio::test(start_paused = true)]
async fn a_block_page_is_not_asked_of_a_cache_again() {
    let site = Site::new(|seen| match seen.headers.get("cache-control") {
        Some(value) if value == "no-cache" => page(),
        _ => answer(200, &[("content-type", "text/html"), ("cf-mitigated", "challenge")], CHALLENGE),
    });
    assert_eq!(site.crawl(["https://a.test/"]).next().await.unwrap().unwrap().attempts(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_block_without_wording_is_found_by_a_canary() {
    let product = |url: &str| format!("<title>{url}</title>{}", "<p>A sturdy thing, made to last.</p>".repeat(500));
    let site = Site::new(move |seen| {
        let is_blocked = (300..20_000).contains(&seen.at.as_millis());
        let body = if is_blocked { "<title>Shop</title><p>One moment.</p>".into() } else { product(&seen.url) };
        answer(200, &[("content-type", "text/html")], body)
    });
    let all = results(&mut site.crawl(urls("a.test", 100))).await;
    assert_eq!(all.len(), 100);
    assert!(all.iter().all(|(url, body)| *body == Ok(product(url).into())));
}

#[tokio::test(start_paused = true)]
async fn a_hop_waits_for_its_own_host_and_leaves_secrets_behind() {
    let site = Site::new(|seen| match (seen.url.as_str(), seen.repeats) {
        ("https://a.test/", _) => answer(303, &[("location", "/in"), ("set-cookie", "visit=1")], ""),
        ("https://a.test/in", _) => answer(302, &[("location", "https://b.test/done")], ""),
        (_, 0) => answer(429, &[("retry-after", "60")], ""),
        _ => page(),
    });
    let headers =
        [("x-trace", "7"), ("cookie", "own=1")].map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
    let mut crawl = site.crawl([post("https://me:p%40ss@a.test/")]).with_headers(headers.into_iter().collect());
    let page = crawl.next().await.unwrap().unwrap();
    assert_eq!((page.first_url(), page.url().as_str()), ("https://a.test/", "https://b.test/done"));

    let seen = site.seen();
    let shown = seen.iter().map(|seen| {
        let header = |name| seen.headers.get(name).map_or("-", |value| value.to_str().unwrap());
        let headers = ["authorization", "cookie", "x-trace"].map(header).join(" ");
        format!("{} {} {headers}", seen.method, seen.body.as_ref().map_or(0, Vec::len))
    });
    let expected = [
        "POST 7 Basic bWU6cEBzcw== own=1 7",
        "GET 0 Basic bWU6cEBzcw== own=1; visit=1 7",
        "GET 0 - - 7",
        "GET 0 - - 7",
    ];
    assert_eq!(shown.collect::<Vec<_>>(), expected);
    assert!(seen[3].at.as_secs() >= 60);
}

#[tokio::test(start_paused = true)]
async fn a_post_is_repeated_only_if_that_is_said_to_be_harmless() {
    let site = Site::new(|seen| if seen.repeats == 0 { answer(500, &[], "") } else { page() });
    let harmless = Request::from(post("https://b.test/")).with_options(RequestOptions::default().with_idempotent(true));
    let all = results(&mut site.crawl([post("https://a.test/").into(), harmless])).await;
    assert_eq!((&all[0].1, &all[1].1), (&Err(Reason::OutcomeUnknown), &Ok("page".into())));
    assert_eq!(site.seen().iter().filter(|seen| seen.body.as_deref() == Some(b"order=1")).count(), 3);
}

#[tokio::test(start_paused = true)]
async fn a_failure_keeps_its_source() {
    let broken = async |_| Err::<Answer, _>(std::fmt::Error);
    let mut crawl = Crawl::new(Policy::crawl()).unwrap().with_transport(broken);
    crawl.add("https://a.test/").unwrap();
    let failure = crawl.next().await.unwrap().unwrap_err();
    assert_eq!((failure.reason(), failure.attempts()), (Reason::CallerError, 1));
    assert!(failure.source().unwrap().is::<std::fmt::Error>());
}

#[tokio::test(start_paused = true)]
#[should_panic = "a bug in the transport"]
async fn a_panic_in_an_attempt_reaches_the_user() {
    Site::new(|_| panic!("a bug in the transport")).crawl(["https://a.test/"]).next().await;
}

#[test]
fn bad_input_is_refused_at_once() {
    let mut crawl = Crawl::new(Policy::crawl()).unwrap();
    let message = crawl.add("https://me:pass/word@a.test/").unwrap_err().to_string();
    assert_eq!(message, "\"a.test/\" is not an absolute http or https URL");
    assert!(matches!(crawl.add("a.test/@me/post"), Err(Error::InvalidUrl(text)) if text == "a.test/@me/post"));
    assert!(matches!(crawl.add("mailto:me@a.test"), Err(Error::InvalidUrl(_))));
    let mut upload = post("https://a.test/");
    *upload.body_mut() = Some(script([]));
    assert!(matches!(crawl.add(upload), Err(Error::StreamBody)));

    let policy = Policy::crawl().with_host("a.test", |host| host.retry.attempts = 0);
    assert!(Crawl::new(policy).unwrap_err().source().unwrap().to_string().contains("retry.attempts"));
    assert!(matches!(Crawl::new(Preset::UserUrl.into()), Err(Error::PublicOnly)));
}

#[tokio::test(start_paused = true)]
async fn junk_is_flagged_on_a_page_or_rejected_as_a_failure() {
    let site = Site::new(|_| answer(200, &[], "<h1>Page not found</h1>"));
    let page = site.crawl(["https://a.test/"]).next().await.unwrap().unwrap();
    assert_eq!(page.junk().map(|junk| junk.kind), Some(JunkKind::NotFound));

    let mut policy = Policy::crawl();
    policy.junk = Some(JunkPolicy::Reject);
    let mut crawl = site.under(Crawl::new(policy).unwrap());
    crawl.add("https://a.test/").unwrap();
    let failure = crawl.next().await.unwrap().unwrap_err();
    assert_eq!((failure.reason(), failure.junk()), (Reason::JunkPage, page.junk()));
}
