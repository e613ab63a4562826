//! Fetches the URLs on its command line, and prints one line for each: `ok`, `failed` or `cancelled`.

use std::{collections::BTreeSet, error::Error, process::ExitCode, sync::Arc};

use forbear::Policy;
use rust_scraper::Scraper;
use tokio::task::JoinSet;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut pending: BTreeSet<String> = std::env::args().skip(1).collect();
    if pending.is_empty() {
        eprintln!("usage: rust-scraper URL...");
        return Ok(ExitCode::from(2));
    }

    // Shorter than the defaults, because somebody is watching.
    let mut policy = Policy::default();
    policy.timeouts.connect_ms = 3_000;
    policy.timeouts.silence_ms = 5_000;
    policy.patience_ms = 30_000;
    let scraper = Arc::new(Scraper::new(policy)?);

    let mut tasks = JoinSet::new();
    for url in pending.clone() {
        let scraper = Arc::clone(&scraper);
        tasks.spawn(async move { (scraper.get(&url).await, url) });
    }

    let mut all_ok = true;
    let mut interrupted = std::pin::pin!(tokio::signal::ctrl_c());
    while let Some(task) = tokio::select! { task = tasks.join_next() => task, _ = &mut interrupted => None } {
        let (result, url) = task?;
        match &result {
            Ok(page) => println!("ok {url} {} {} bytes", page.status.as_u16(), page.body.len()),
            Err(reason) => println!("failed {url} {reason}"),
        }
        all_ok &= result.is_ok();
        pending.remove(&url);
    }

    // Dropping a request is all that it takes to cancel it.
    tasks.shutdown().await;
    for url in &pending {
        println!("cancelled {url}");
    }
    let stats = scraper.stats();
    eprintln!("{} requests, {} retries, {} in flight", stats.requests, stats.retries, stats.in_flight);
    Ok(if all_ok && pending.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
