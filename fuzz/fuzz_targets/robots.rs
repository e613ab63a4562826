//! Any file, path and agent. No input may panic or be slow, and the way that lines end may change nothing.
#![no_main]

use forbear::Robots;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|file: &[u8]| {
    let text = String::from_utf8_lossy(file);
    let mut words = text.split([' ', '\n']).rev();
    let (path, agent) = (words.next().unwrap_or("/"), words.next().unwrap_or("*"));
    let answers = |robots: Robots| (robots.allows(path, agent), robots.crawl_delay_ms(agent), robots.sitemaps().len());
    let robots = Robots::parse(file);
    assert!(robots.allows("/robots.txt", agent));
    let first = answers(robots);
    if file.is_ascii() {
        assert_eq!(first, answers(Robots::parse(text.replace('\n', "\r\n").as_bytes())));
    }
});
