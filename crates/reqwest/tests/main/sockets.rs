//! reqwest's own errors and redirects, on loopback and in real time.

use std::{
    error::Error,
    sync::{Arc, Mutex},
    time::Duration,
};

use forbear::{Admission, Engine, Job, Outcome, Policy, Reason};
use forbear_reqwest::{Crawl, Middleware};
use reqwest_middleware::{ClientBuilder, ClientWithMiddleware};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpSocket, TcpStream},
    time::{sleep, timeout},
};

use crate::site::*;

type Heads = Arc<Mutex<Vec<String>>>;

/// A port that is ours, and refuses connections until it is served.
fn port() -> (TcpSocket, String) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}/", socket.local_addr().unwrap());
    (socket, url)
}

/// Gives these responses in turn, each on a connection of its own.
fn serve(socket: TcpSocket, responses: Vec<String>) -> Heads {
    let (listener, heads) = (socket.listen(16).unwrap(), Heads::default());
    let seen = heads.clone();
    tokio::spawn(async move {
        for response in responses {
            let (mut stream, _) = listener.accept().await.unwrap();
            let head = read_head(&mut stream).await;
            seen.lock().unwrap().push(head);
            stream.write_all(response.as_bytes()).await.unwrap();
            stream.shutdown().await.unwrap();
            _ = stream.read_to_end(&mut Vec::new()).await;
        }
        std::future::pending::<()>().await;
    });
    heads
}

async fn read_head(stream: &mut TcpStream) -> String {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        head.push(stream.read_u8().await.unwrap().into());
    }
    head
}

fn response(status: u16, header: &str, body: &str) -> String {
    format!("HTTP/1.1 {status} X\r\nconnection: close\r\n{header}\r\n\r\n{body}")
}

fn whole() -> String {
    response(200, "content-length: 4", "page")
}

fn client(attempts: u32) -> ClientWithMiddleware {
    let mut policy = Policy::default();
    policy.retry.attempts = attempts;
    ClientBuilder::new(plain_client().build().unwrap()).with(Middleware::new(policy).unwrap()).build()
}

#[tokio::test]
async fn the_default_client_outlasts_a_closed_connection_and_cut_bodies() {
    let (socket, url) = port();
    let cuts = [response(200, "content-length: 4", "pa"), response(200, "transfer-encoding: chunked", "2\r\npa\r\n")];
    let heads =
        serve(socket, [&[String::new()], &cuts[..], &[response(302, "location: /there", ""), whole()]].concat());
    install_tls();
    let mut crawl = Crawl::new(Policy::crawl()).unwrap();
    crawl.add(&url).unwrap();
    let page = crawl.next().await.unwrap().unwrap();
    assert_eq!((page.attempts(), page.url().path(), crawl.stats().requests), (4, "/there", 5));
    let response = page.into_response();
    assert!(response.remote_addr().is_some() && response.text().await.unwrap() == "page");
    assert!(heads.lock().unwrap()[0].contains("user-agent: forbear/"));
}

#[tokio::test]
async fn a_post_that_never_left_is_sent_again() {
    let (socket, url) = port();
    let call = tokio::spawn(client(5).post(url).body("order=1").send());
    sleep(Duration::from_millis(100)).await;
    let heads = serve(socket, vec![whole()]);
    assert_eq!(call.await.unwrap().unwrap().status(), 200);
    assert!(heads.lock().unwrap()[0].contains("content-length: 7"));
}

#[tokio::test]
async fn a_post_whose_redirect_reqwest_cannot_reach_is_not_sent_again() {
    for body in ["order=1", ""] {
        let ((socket, url), (_closed, nowhere)) = (port(), port());
        let heads = serve(socket, vec![response(303, &format!("location: {nowhere}"), ""); 2]);
        assert!(client(2).post(url).body(body).send().await.unwrap_err().is_connect());
        assert_eq!(heads.lock().unwrap().len(), 1);
    }
}

#[tokio::test]
async fn the_core_reads_the_errors_of_reqwest_and_tokio() {
    let reason = |error: &(dyn Error + 'static)| {
        let mut engine = Engine::new(Policy::default()).unwrap();
        let Admission::Send { permit, .. } = engine.admit(&Job::new("https://a.test/").unwrap(), 0) else { panic!() };
        engine.report(permit, Outcome::error(error), 0).unwrap().reason
    };
    assert_eq!(reason(&timeout(Duration::ZERO, sleep(Duration::MAX)).await.unwrap_err()), Reason::Timeout);
    for (status, expected) in [(404, Reason::NotFound), (429, Reason::RateLimited), (599, Reason::ServerError)] {
        assert_eq!(reason(&reqwest::Response::from(answer(status, &[], "")).error_for_status().unwrap_err()), expected);
    }
}
