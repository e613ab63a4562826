//! The client that the nginx tests and the gauntlet run. It reads one job as JSON from its standard input, and writes a
//! line of JSON for each URL: `[url, body]`, or `[url, null, error]`.

use std::{error::Error, time::Duration};

use forbear::Policy;
use forbear_reqwest::{Crawl, Middleware};
use futures_util::{StreamExt, stream};
use reqwest::{Certificate, Client, Request, Url};
use reqwest_middleware::ClientBuilder;
use reqwest_retry::{RetryTransientMiddleware, policies::ExponentialBackoff};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Crawl,
    Middleware,
    /// The peer, with the backoff that the gauntlet's others have.
    ReqwestRetry,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Work {
    kind: Kind,
    urls: Vec<String>,
    method: Option<String>,
    policy: Option<Policy>,
    concurrency: Option<u32>,
    second_pass: Option<bool>,
    /// The one certificate to trust, as PEM.
    certificate: Option<String>,
}

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds far sooner than aws-lc")]
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    _ = rustls::crypto::ring::default_provider().install_default();
    let Work { kind, urls, method, policy, concurrency, second_pass, certificate } =
        serde_json::from_reader(std::io::stdin().lock())?;
    let method: reqwest::Method = method.as_deref().unwrap_or("GET").parse()?;
    let certificate = certificate.map(|pem| Certificate::from_pem(pem.as_bytes())).transpose()?;
    let client = Client::builder().no_proxy().tls_certs_only(certificate.clone());

    if kind == Kind::Crawl {
        let mut crawl = Crawl::new(policy.unwrap_or_else(Policy::crawl))?.with_second_pass(second_pass.unwrap_or(true));
        if let Some(concurrency) = concurrency {
            crawl = crawl.with_concurrency(concurrency);
        }
        if certificate.is_some() {
            crawl = crawl.with_client(client.build()?);
        }
        for url in urls {
            crawl.add(Request::new(method.clone(), Url::parse(&url)?))?;
        }
        while let Some(result) = crawl.next().await {
            match result {
                Ok(page) => println!("{}", json!([page.first_url(), String::from_utf8_lossy(page.body())])),
                Err(failure) => println!("{}", json!([failure.url(), null, failure.reason()])),
            }
        }
        return Ok(());
    }

    let policy = policy.unwrap_or_default();
    let client = if kind == Kind::Middleware {
        ClientBuilder::new(client.build()?).with(Middleware::new(policy)?).build()
    } else {
        let [silence, total] = [policy.timeouts.silence_ms, policy.timeouts.total_ms].map(Duration::from_millis);
        let backoff = ExponentialBackoff::builder()
            .retry_bounds(Duration::from_millis(500), Duration::from_secs(4))
            .jitter(reqwest_retry::Jitter::Bounded)
            .build_with_max_retries(policy.retry.attempts - 1);
        let client = client.read_timeout(silence).timeout(total).build()?;
        ClientBuilder::new(client).with(RetryTransientMiddleware::new_with_policy(backoff)).build()
    };
    let get = async |url: &str| -> Result<String, Box<dyn Error>> {
        Ok(client.request(method.clone(), url).send().await?.error_for_status()?.text().await?)
    };
    let print = async |url: &String| match get(url).await {
        Ok(body) => println!("{}", json!([url, body])),
        Err(error) => println!("{}", json!([url, null, error.to_string()])),
    };
    stream::iter(&urls)
        .map(|url| print(url))
        .buffer_unordered(concurrency.map_or(urls.len(), |most| most as usize))
        .count()
        .await;
    Ok(())
}
