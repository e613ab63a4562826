use std::time::Duration;

use forbear::{Policy, Reason};
use forbear_reqwest::{Failure, Middleware, RequestOptions};
use reqwest_middleware::{ClientWithMiddleware, Error};
use tokio::{task::JoinSet, time::timeout};

use crate::site::{Step::*, *};

const URL: &str = "https://a.test/";

fn client(site: &Site) -> ClientWithMiddleware {
    site.client(&Middleware::new(Policy::default()).unwrap())
}

fn failure(error: Error) -> Failure {
    let Error::Middleware(error) = error else { panic!("{error} is reqwest's own") };
    error.downcast().unwrap()
}

#[tokio::test(start_paused = true)]
async fn one_refusal_holds_every_task_and_every_clone() {
    let site = Site::new(|seen| if seen.at.is_zero() { answer(429, &[("retry-after", "90")], "") } else { page() });
    let middleware = Middleware::new(Policy::default()).unwrap();
    let (clients, mut tasks) = ([site.client(&middleware), site.client(&middleware)], JoinSet::new());
    for (url, client) in urls("a.test", 100).iter().zip(clients.iter().cycle()) {
        tasks.spawn(client.get(url).send());
    }
    assert!(tasks.join_all().await.into_iter().all(|response| response.unwrap().status() == 200));
    assert!(site.seen().iter().all(|seen| seen.at.is_zero() || seen.at.as_secs() >= 90));
    assert_eq!((middleware.stats().requests, middleware.stats().in_flight), (108, 0));
}

#[tokio::test(start_paused = true)]
async fn a_cut_body_is_retried_and_the_response_keeps_its_url_and_extensions() {
    let site = Site::new(|seen| match (seen.url.as_str(), seen.repeats) {
        (URL, _) => answer(307, &[("location", "/there")], ""),
        (_, 0) => answer(200, &[], script([Data("pa".into()), Cut])),
        _ => http::Response::builder().extension(7_u8).body("page".into()).unwrap(),
    });
    let response = client(&site).get(URL).send().await.unwrap();
    assert_eq!((response.url().as_str(), response.extensions().get()), ("https://a.test/there", Some(&7_u8)));
    assert_eq!(response.content_length(), Some(4));
    assert_eq!(response.text().await.unwrap(), "page");
}

#[tokio::test(start_paused = true)]
async fn a_response_without_a_body_is_not_cut_and_its_url_is_as_given() {
    let site = Site::new(|seen| {
        let status = if seen.method == "HEAD" { 200 } else { seen.url[15..18].parse().unwrap() };
        answer(status, &[("content-length", "5000"), ("etag", "\"1\"")], "")
    });
    for (method, status) in [("HEAD", 200), ("GET", 204), ("GET", 304)] {
        let url = format!("{URL}{status}?q=a|b#part");
        let response = client(&site).request(method.parse().unwrap(), &url).send().await.unwrap();
        assert_eq!((response.status().as_u16(), response.url().as_str()), (status, url.as_str()));
    }
    assert_eq!(site.seen().len(), 3);
}

#[tokio::test(start_paused = true)]
async fn a_body_beyond_the_read_ahead_still_has_its_timers() {
    let site = Site::new(|_| answer(200, &[], script([Data(vec![0; 9 << 20]), Wait(999)])));
    let error = client(&site).get(URL).send().await.unwrap().bytes().await.unwrap_err();
    assert!(error.is_timeout());
    assert_eq!((site.elapsed().as_secs(), site.seen().len()), (30, 1));
}

#[tokio::test(start_paused = true)]
async fn an_event_stream_is_given_at_once() {
    let events = || script([Wait(20), Data("data: 1\n\n".into())]);
    let site = Site::new(move |_| answer(200, &[("content-type", "text/event-stream")], events()));
    let response = client(&site).get(URL).send().await.unwrap();
    assert_eq!(site.elapsed(), LATENCY);
    assert_eq!(response.text().await.unwrap(), "data: 1\n\n");
}

#[tokio::test(start_paused = true)]
async fn a_call_ends_with_its_last_response_and_a_stream_body_is_sent_once() {
    let site = Site::new(|_| answer(500, &[], "sorry"));
    let harmless = RequestOptions::default().with_idempotent(true);
    for (request, attempts) in [
        (client(&site).get(URL), 5),
        (client(&site).post(URL).body("x"), 1),
        (client(&site).post(URL).body("x").with_extension(harmless), 5),
        (client(&site).put(URL).body(script([Data("x".into())])), 1),
    ] {
        let before = site.seen().len();
        let response = request.send().await.unwrap();
        assert_eq!((response.status().as_u16(), site.seen().len() - before), (500, attempts));
        assert_eq!(response.text().await.unwrap(), "sorry");
    }
}

#[tokio::test(start_paused = true)]
async fn what_would_pass_for_the_page_is_an_error() {
    let site = Site::new(|seen| match seen.url.as_str() {
        URL => answer(200, &[("cf-mitigated", "challenge")], CHALLENGE),
        _ => answer(302, &[("location", &format!("/{}", seen.at.as_millis()))], ""),
    });
    let blocked = failure(client(&site).get(URL).send().await.unwrap_err());
    assert_eq!(blocked.cause().unwrap_or(blocked.reason()), Reason::Blocked);
    let endless = failure(client(&site).get("https://b.test/").send().await.unwrap_err());
    assert_eq!(endless.reason(), Reason::TooManyRedirects);
}

#[tokio::test(start_paused = true)]
async fn a_host_that_is_paused_for_too_long_fails_calls_unsent() {
    let site = Site::new(|_| answer(429, &[("retry-after", "36000")], ""));
    let client = client(&site);
    assert_eq!(client.get(URL).send().await.unwrap().status(), 429);
    let refused = failure(client.get(URL).send().await.unwrap_err());
    assert!(refused.reason() == Reason::ServerWait && refused.not_before().is_some());
    assert_eq!(site.seen().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn dropped_calls_and_unread_responses_leave_nothing_behind() {
    let site = Site::new(|seen| match seen.url.as_str() {
        URL => answer(200, &[], script([Data(vec![0; 9 << 20]), Wait(999)])),
        _ => answer(429, &[("retry-after", "60")], ""),
    });
    let middleware = Middleware::new(Policy::default()).unwrap();
    let client = site.client(&middleware);
    drop(client.get(URL).send().await.unwrap());
    for limit in [LATENCY / 2, LATENCY * 2, LATENCY] {
        assert!(timeout(limit, client.get("https://b.test/").send()).await.is_err());
    }
    tokio::time::sleep(Duration::from_secs(1)).await;
    assert_eq!(tokio::runtime::Handle::current().metrics().num_alive_tasks(), 0);
    tokio::time::sleep(Duration::from_secs(600)).await;
    assert_eq!((site.seen().len(), middleware.stats().in_flight), (3, 0));
}
