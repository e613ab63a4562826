//! Fetches the URLs on its command line, and prints one line for each: `ok` or `failed`.

use std::{error::Error, process::ExitCode};

use forbear::Policy;
use forbear_reqwest::Crawl;

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds far sooner than aws-lc")]
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<ExitCode, Box<dyn Error>> {
    _ = rustls::crypto::ring::default_provider().install_default();

    // Shorter than the defaults, because somebody is watching.
    let mut policy = Policy::crawl();
    (policy.timeouts.connect_ms, policy.timeouts.silence_ms, policy.patience_ms) = (3_000, 5_000, 30_000);
    let mut crawl = Crawl::new(policy)?;

    let mut all_ok = true;
    for url in std::env::args().skip(1) {
        if crawl.add(&url).is_err() {
            println!("failed {url} invalid_url");
            all_ok = false;
        }
    }

    let mut interrupted = std::pin::pin!(tokio::signal::ctrl_c());
    while let Some(result) = tokio::select! { biased; _ = &mut interrupted => None, result = crawl.next() => result } {
        all_ok &= result.is_ok();
        match result {
            Ok(page) => println!("ok {} {} {} bytes", page.first_url(), page.status().as_u16(), page.body().len()),
            Err(failure) => println!("failed {} {}", failure.url(), failure.reason()),
        }
    }

    let (stats, pending) = (crawl.stats(), crawl.state().pending());
    eprintln!("{} requests, {} retries, {pending} left", stats.requests, stats.retries);
    Ok(if all_ok && pending == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
