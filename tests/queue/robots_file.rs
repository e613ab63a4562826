//! The parser of robots.txt.

use forbear::Robots;
use serde_json::Value;

use crate::shared;

fn allows(rules: &str, path: &str) -> bool {
    Robots::parse(format!("User-agent: *\n{rules}").as_bytes()).allows(path, "mybot")
}

fn base64(text: &str) -> Vec<u8> {
    const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let digits: Vec<u32> = text.chars().filter_map(|c| Some(DIGITS.find(c)? as u32)).collect();
    let bytes = |four: &[u32]| {
        let word = four.iter().fold(0, |word, digit| word << 6 | digit) << (6 * (4 - four.len()));
        word.to_be_bytes()[1..four.len()].to_vec()
    };
    digits.chunks(4).flat_map(bytes).collect()
}

#[test]
fn googles_cases_pass_unless_they_are_against_the_rfc() {
    let Some(cases) = shared::read("cases/robots.jsonl") else { return };
    let mut differing = Vec::new();
    for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let robots = Robots::parse(&base64(case["robotsBase64"].as_str().unwrap()));
        for each in case["expect"].as_array().unwrap().iter().filter(|each| each["googleOnly"] != true) {
            let (url, agent) = (each["url"].as_str().unwrap(), each["agent"].as_str().unwrap());
            if each["allowed"] != robots.allows(url, agent) {
                differing.push(format!("{agent} /{}", url.splitn(4, '/').nth(3).unwrap()));
            }
        }
    }
    // Section 2.2.2: paths are compared in one encoding, and /robots.txt is always allowed.
    let against_the_rfc = [
        "FooBot /foo/bar/ツ",
        "FooBot /foo/bar/ツ",
        "FooBot /foo/bar/baz",
        "asdfbot /robots.txt",
        "BarBot /robots.txt",
        "AB /robots.txt",
        "XYZ /robots.txt",
    ];
    assert_eq!(differing, against_the_rfc);
}

#[test]
fn paths_are_compared_in_one_spelling() {
    for (rule, path, is_match) in [
        ("/%62", "/b", true),
        ("/b", "/%62", true),
        ("/a%2fb", "/a%2Fb", true),
        ("/a%2Fb", "/a/b", false),
        ("/é", "/%c3%a9", true),
        ("/a b", "/a b", true),
        ("/a%2Ab", "/a*b", true),
        ("/a%2Ab", "/axb", false),
        ("/a%24", "/a$b", true),
        ("/a$b", "/a$b", true),
        ("/*?q='", "/s?q='", true),
        ("/a$", "/a#top", true),
        ("/a*a$", "/a", false),
        ("/*b*c$", "/abcbc", true),
        ("/private", "/public/../private", true),
    ] {
        assert_eq!(!allows(&format!("Disallow: {rule}"), path), is_match, "{rule} on {path}");
    }
}

#[test]
fn a_rule_of_many_stars_ends() {
    assert!(allows(&format!("Disallow: /{}b", "*a".repeat(5000)), &format!("/{}", "a".repeat(20_000))));
}

#[test]
fn the_size_limit_never_leaves_half_a_rule() {
    let padding = |length: usize| format!("#{}\n", "x".repeat(length - "User-agent: *\n#\n".len()));
    let rules = |room: usize| padding(Robots::MAX_BYTES - room) + "Disallow: /ab\nDisallow: /c";
    assert!(!allows(&rules(13), "/ab") && allows(&rules(13), "/c"));
    assert!(allows(&rules(12), "/ab"));
}

#[test]
fn a_delay_belongs_to_the_names_before_it_and_splits_no_group() {
    let file = b"User-agent: a\nCrawl-delay: 5\nUser-agent: b\nUser-agent: c\nDisallow: /\nCrawl-delay: .25 # s\n\
        User-agent: *\nCrawl-delay: soon\nCrawl-delay: 99999999999999999999\nAllow: /\nUser-agent: d\nCrawl-delay: -1";
    let robots = Robots::parse(file);
    let delays = ["A/1.0", "b", "c", "d", "e"].map(|agent| robots.crawl_delay_ms(agent));
    assert_eq!(delays, [Some(5000), Some(250), Some(250), None, Some(u32::MAX.into())]);
    assert!(!robots.allows("/", "a"));
}

#[test]
fn a_file_as_people_save_it_is_read() {
    let text = "\u{feff}useragent *\r\nDisalow : /a\r\nSitemap: /map.xml";
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for robots in [Robots::parse(text.as_bytes()), Robots::parse(&wide)] {
        assert!(!robots.allows("/a", "mybot"));
        assert_eq!(robots.sitemaps(), ["/map.xml"]);
    }
}

#[test]
fn an_empty_rule_and_a_line_of_prose_forbid_nothing_and_the_file_itself_is_always_allowed() {
    for rules in ["Disallow:", "Disallow /a /b", "Disallow/a", "Disallow: /$"] {
        assert!(allows(rules, "/a /b"), "{rules}");
    }
    assert!(allows("Disallow: /", "/robots.txt"));
}

#[test]
fn a_product_token_may_have_hyphens_and_underscores() {
    let robots = Robots::parse(b"User-agent: my-bot\nUser-agent: my_bot\nDisallow: /");
    assert_eq!(["my-bot", "my_bot", "my"].map(|agent| robots.allows("/", agent)), [false, false, true]);
}
