use std::time::Duration;

use forbear::{Policy, Reason};
use forbear_reqwest::{BoxError, Crawl, Page};
use tokio::time::sleep;

use crate::site::{Step::*, *};

const URL: &str = "https://a.test/";

fn bytes(count: usize) -> Step {
    Data(vec![b'x'; count])
}

async fn length(mut page: Page) -> Result<usize, BoxError> {
    let mut length = 0;
    while let Some(chunk) = page.chunk().await? {
        length += chunk.len();
        // Longer than the silence timer, which is not the server's doing.
        sleep(Duration::from_secs(40)).await;
    }
    Ok(length)
}

#[tokio::test(start_paused = true)]
async fn the_timers_run_to_the_end_of_the_body() {
    let every = |seconds, count| std::iter::repeat_n([Wait(seconds), bytes(count)], 1000).flatten().collect::<Vec<_>>();
    for (steps, seconds) in
        [(vec![bytes(9), Cut], 0), (vec![bytes(9000), Wait(999)], 30), (every(7, 1), 30), (every(7, 3000), 100)]
    {
        let site =
            Site::new(move |seen| if seen.repeats == 0 { answer(200, &[], script(steps.clone())) } else { page() });
        let mut policy = Policy::crawl();
        policy.timeouts.total_ms = 100_000;
        let mut crawl = site.under(Crawl::new(policy).unwrap());
        crawl.add(URL).unwrap();
        assert_eq!(results(&mut crawl).await, all_pages(&[URL.into()]));
        assert_eq!(site.seen()[1].at.as_secs(), seconds);
    }
}

#[tokio::test(start_paused = true)]
async fn a_stall_of_our_own_is_not_the_servers() {
    let site = Site::new(|_| answer(200, &[], script([Wait(1), bytes(5000), Wait(1), bytes(5000)])));
    let mut crawl = site.crawl([URL]);
    assert!(tokio::time::timeout(LATENCY * 2, crawl.next()).await.is_err());
    tokio::time::advance(Duration::from_secs(601)).await;
    assert_eq!(crawl.next().await.unwrap().unwrap().attempts(), 1);
}

#[tokio::test(start_paused = true)]
async fn an_error_page_that_never_ends_does_not_delay_its_retry() {
    let site = Site::new(|seen| if seen.repeats == 0 { answer(500, &[], script([Wait(999)])) } else { page() });
    site.crawl([URL]).next().await.unwrap().unwrap();
    assert!(site.elapsed() < Duration::from_secs(1));
}

#[tokio::test(start_paused = true)]
async fn a_large_body_is_whole_unless_it_is_over_the_limit() {
    let site = Site::new(|_| answer(200, &[], script(vec![bytes(1 << 20); 10])));
    let page = site.crawl([URL]).next().await.unwrap().unwrap();
    assert!(page.is_whole() && page.body().len() == 10 << 20);

    let mut policy = Policy::crawl();
    policy.guard.max_body_bytes = Some(3 << 20);
    let mut crawl = site.under(Crawl::new(policy.clone()).unwrap());
    crawl.add(URL).unwrap();
    assert_eq!(results(&mut crawl).await, [(URL.into(), Err(Reason::BodyTooLarge))]);

    let mut crawl = site.under(Crawl::new(policy).unwrap()).with_streaming_above(100);
    crawl.add(URL).unwrap();
    assert!(length(crawl.next().await.unwrap().unwrap()).await.unwrap_err().to_string().contains("max_body_bytes"));
    assert_eq!(results(&mut crawl).await, [(URL.into(), Err(Reason::BodyTooLarge))]);
}

#[tokio::test(start_paused = true)]
async fn a_streamed_page_that_is_cut_comes_again() {
    let site = Site::new(|seen| {
        answer(200, &[], script([bytes(5000), Wait(1), bytes(5000), if seen.repeats == 0 { Cut } else { bytes(5000) }]))
    });
    let mut crawl = site.crawl([URL]).with_streaming_above(100);
    let page = crawl.next().await.unwrap().unwrap();
    assert_eq!((page.is_whole(), page.body().len(), crawl.state().pending()), (false, 5000, 1));
    // It is read on another task, while the crawl is awaited.
    let first = tokio::spawn(length(page));
    let page = crawl.next().await.unwrap().unwrap();
    assert!(first.await.unwrap().is_err());
    assert_eq!(length(page).await.unwrap(), 15_000);
    assert!(crawl.next().await.is_none());
}

#[tokio::test(start_paused = true)]
async fn a_cut_download_goes_on_from_where_it_was_cut() {
    const LENGTH: usize = 20_000;
    let file: Vec<u8> = (0..LENGTH).map(|at| (at % 251) as u8).collect();
    let served = file.clone();
    let site = Site::new(move |seen| {
        let from = seen
            .headers
            .get("range")
            .map_or(0, |range| range.to_str().unwrap()[6..].trim_end_matches('-').parse().unwrap());
        let part = Data(served[from..from + 2000].to_vec());
        let body = script(if from + 2000 < LENGTH { vec![part, Cut] } else { vec![part] });
        let (length, range) = ((LENGTH - from).to_string(), format!("bytes {from}-{}/{LENGTH}", LENGTH - 1));
        let headers =
            [("etag", "\"1\""), ("accept-ranges", "bytes"), ("content-length", &length), ("content-range", &range)];
        if from == 0 { answer(200, &headers[..3], body) } else { answer(206, &headers, body) }
    });
    let page = site.crawl([URL]).next().await.unwrap().unwrap();
    assert!(page.body() == &file);
    assert_eq!((page.status().as_u16(), site.seen().len()), (200, 10));
    assert!(page.headers()["content-length"] == "20000" && !page.headers().contains_key("content-range"));

    let client = site.client(&forbear_reqwest::Middleware::new(Policy::default()).unwrap());
    assert!(client.get(URL).send().await.unwrap().bytes().await.unwrap() == file);
}
