//! A client of the benchmark of pages: `pages crawl|reqwest LIST`. It reads each URL of the list as text, and prints
//! how many it has read.

use std::{env, error::Error, fs};

use forbear::Policy;
use forbear_reqwest::Crawl;
use futures_util::{StreamExt, stream};

const AT_ONCE: u32 = 8;

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds far sooner than aws-lc")]
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    _ = rustls::crypto::ring::default_provider().install_default();
    let [_, name, list] = <[String; 3]>::try_from(Vec::from_iter(env::args())).or(Err("give a client and a list"))?;
    let urls = fs::read_to_string(list)?;
    let mut count = 0;
    if name == "crawl" {
        let mut crawl = Crawl::new(Policy::crawl())?.with_concurrency(AT_ONCE);
        for url in urls.lines() {
            crawl.add(url)?;
        }
        while let Some(result) = crawl.next().await {
            count += usize::from(!result?.into_response().text().await?.is_empty());
        }
    } else {
        let client = reqwest::Client::new();
        let get = async |url| client.get(url).send().await?.error_for_status()?.text().await;
        let mut texts = stream::iter(urls.lines()).map(get).buffer_unordered(AT_ONCE as usize);
        while let Some(text) = texts.next().await {
            count += usize::from(!text?.is_empty());
        }
    }
    println!("{count}");
    Ok(())
}
