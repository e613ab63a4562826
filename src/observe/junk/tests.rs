use super::{notice, rules};
use crate::{
    model::{
        JunkKind::{self, Error, Maintenance, NotFound, Placeholder, ScriptShell},
        Response,
    },
    observe::{
        page::words::fold,
        scan::{Wanted, detect_junk, scan},
    },
};

/// A case is `title|body`, or a whole body.
fn page(case: &str) -> String {
    let whole = |(title, body)| format!("<!doctype html><html><head><title>{title}</title></head><body>{body}</body>");
    case.split_once('|').map_or(case.to_owned(), whole)
}

/// Reports every case that differs, not only the first.
#[track_caller]
fn expect(expected: Option<JunkKind>, cases: &[&str]) {
    let found = cases.iter().map(|case| (case, detect_junk(&Response::new(200).text(&page(case)))));
    let wrong = found.filter(|(_, junk)| junk.as_ref().map(|junk| junk.kind) != expected);
    let wrong: Vec<_> = wrong.map(|(case, junk)| (case.chars().take(150).collect::<String>(), junk)).collect();
    assert!(wrong.is_empty(), "expected {expected:?}: {wrong:#?}");
}

fn article() -> String {
    let sentence = "The harbour wall was rebuilt in stone after the winter storms took the old timber one. ";
    format!("<p>{}</p>", sentence.repeat(4)).repeat(12)
}

/// Inside a large shop's menus and footer.
fn framed(title: &str, content: &str) -> String {
    let menu = "<li><a href=/shelf>Garden furniture</a></li>".repeat(200);
    let small_print = "<p>All prices include tax. We are open on weekdays from nine to five.</p>".repeat(30);
    format!("{title}|<ul>{menu}</ul><main>{content}</main><footer>{small_print}</footer>")
}

#[test]
fn a_missing_page_is_found_in_many_languages() {
    expect(
        Some(NotFound),
        &[
            "Not Found",
            "Shop|<h1>404</h1>",
            "Shop|<p>Sorry, we couldn&rsquo;t find what you were looking for.</p>",
            "Shop|<h1>Product not found</h1>",
            "Laden|Die angeforderte Seite wurde leider nicht gefunden.",
            "Boutique|Cette page n’existe plus.",
            "Tienda|La página que buscas no existe.",
            "Loja|Página não encontrada",
            "Sklep|Strona nie istnieje.",
            "Магазин|Страница не найдена",
            "商店|您访问的页面不存在",
            "店|お探しのページは見つかりませんでした。",
            "가게|페이지를 찾을 수 없습니다.",
        ],
    );
}

#[test]
fn a_missing_page_is_found_inside_full_menus() {
    expect(
        Some(NotFound),
        &[
            &framed("Page not found - Shop", ""),
            &framed("Shop", "<h1>Oops! That page can’t be found.</h1>"),
            &framed("Shop", "<div>Sorry, the page you requested does not exist.</div>"),
            &framed("Not found - News", &format!("<p>Sorry, that page does not exist.</p>{}", article())),
        ],
    );
    expect(None, &[&framed("Oak table - Shop", "<h1>Oak table</h1><p>It seats six.</p>")]);
}

#[test]
fn outages_and_unbuilt_sites_are_told_apart() {
    expect(
        Some(Maintenance),
        &[
            "Shop|<h1>We’ll be back soon!</h1><p>We are performing some maintenance.</p>",
            "503 Service Unavailable|<h1>Down for maintenance</h1>",
            "Laden|Wegen Wartungsarbeiten sind wir bald wieder für Sie da.",
            "Магазин|На сайте ведутся технические работы.",
            "商店|系统维护中",
        ],
    );
    expect(
        Some(Error),
        &[
            "502 Bad Gateway|<h1>502 Bad Gateway</h1><hr>nginx",
            "Database Error|<h1>Error establishing a database connection</h1>",
            "<br><b>Fatal error</b>: Uncaught TypeError in /srv/shop.php on line 7",
            "no healthy upstream",
            "Boutique|Une erreur est survenue.",
        ],
    );
    expect(
        Some(Placeholder),
        &[
            "Welcome to nginx!|<h1>Welcome to nginx!</h1>",
            "oak.example|<h1>This domain is for sale</h1>",
            "Account Suspended|<p>Contact your hosting provider.</p>",
            "Oak|<h1>Coming soon</h1><p>Stay tuned.</p><input type=email>",
            "Eiche|Hier entsteht eine neue Internetpräsenz.",
            "<html data-adblockkey=k><script src=/p.js></script>",
        ],
    );
}

#[test]
fn a_shell_has_next_to_nothing_to_read() {
    let data = format!("<script>start({})</script>", "[1,2],".repeat(60_000));
    expect(
        Some(ScriptShell),
        &[
            "App|<div id=root></div><script src=/app.js></script>",
            "App|<noscript>You need to enable JavaScript to run this app.</noscript><script src=/app.js></script>",
            "App|<h1>{{ product.name }}</h1><p>{{ product.description or 'There is no description of this yet' }}</p><script src=/app.js></script>",
            "App|<h1>Loading…</h1><script src=/app.js></script>",
            "App|<a href=#main>Skip to content</a><app-root> </app-root><script src=/app.js></script>",
            &format!("Videos|{data}<a href=/about>About</a><a href=/terms>Terms</a>"),
            &format!(
                "App|<noscript>Please enable JavaScript.</noscript><p>Something went wrong. Reload, and we will have another go.</p>{data}"
            ),
        ],
    );
    let counter = "<script src=/count.js></script>";
    expect(
        None,
        &[
            &format!("Oak|<h1>Oak table</h1><p>It seats six.</p>{counter}"),
            &format!("Today's strip|<img src=/strip.png>{counter}"),
            &format!("Members|<input name=user><input type=password>{counter}"),
            &format!("App|{data}<div id=root>{}</div>", article()),
            &format!("Forum|<div id=app></div><noscript>{}</noscript>{counter}", &article()[..1500]),
            "Empty|",
        ],
    );
}

#[test]
fn real_pages_may_share_its_words() {
    let banner = "<h2>Scheduled maintenance</h2><p>We are undergoing maintenance on Sunday.</p>";
    expect(
        None,
        &[
            &format!("404 Not Found - Web reference|<h1>404 Not Found</h1>{}", article()),
            "How to fix 502 Bad Gateway|<p>Restart the server.</p>",
            "Notes|<p>Today my script got \"Page not found\" from every shop.</p>",
            "Search results for oak|<h1>Nothing found</h1><p>Sorry, we could not find what you were looking for.</p>",
            "Shop|<h1>Not found</h1><p>No products matched your search.</p>",
            "Kettle|<p>This item is not available in blue.</p>",
            "Room 404|It looks onto the garden.",
            "Item 404|<h1>Item 404</h1><a href=/>Home page</a>",
            "/404|<p>All about /404.</p>",
            "Page 500|<h1>500</h1>",
            "Garden maintenance|<h1>Garden maintenance</h1><p>We mow, weed and prune.</p>",
            "Contact|<p>Write to us.</p><div>Oops! Something went wrong while submitting the form.</div>",
            &framed("Cinema", "<h1>Coming soon</h1><p>Three new films open on Friday.</p>"),
            &framed("Bank", &format!("<h1>Your bank</h1>{banner}")),
        ],
    );
}

#[test]
fn data_files_and_blocks_are_no_junk() {
    let log = "Internal Server Error\n".repeat(40);
    expect(None, &[r#"{"error":"Not found"}"#, "<?xml version=\"1.0\"?><title>Not found</title>", &log]);
    expect(None, &["<script>window._cf_chl_opt={}</script>", "Error|Your IP has been blocked."]);
    for (name, value) in [("content-type", "text/csv"), ("content-disposition", "attachment")] {
        assert_eq!(detect_junk(&Response::new(200).header(name, value).text("Not found")), None);
    }
}

#[test]
fn evidence_can_be_checked() {
    let evidence = |case| detect_junk(&Response::new(200).text(&page(case))).unwrap().evidence;
    assert_eq!(evidence("Page not found\u{1B}|Sorry."), "the title says \"Page not found\"");
    assert_eq!(
        evidence("App|<div id=root></div><script src=/app.js></script>"),
        "the page has 0 letters to read and 1 script, and its application's root element is empty"
    );
}

#[test]
fn a_print_ignores_tokens_and_nothing_else() {
    let print = |token: &str, content: &str| {
        let body = page(&format!("Shop|<meta name=csrf content={token}><script>t='{token}'</script>{content}"));
        scan(&Response::new(200).text(&body), None, Wanted { junk: true, hashes: true, ..Wanted::default() })
            .print
            .unwrap()
    };
    assert_eq!(print("a1", &article()), print("b2", &article()));
    assert_ne!(print("a1", &(article() + "Item 1")), print("a1", &(article() + "Item 2")));
    assert_ne!(print("a1", "<img src=1.png>"), print("a1", "<img src=2.png>"));
}

#[test]
fn every_pattern_can_match() {
    for (index, rule) in rules::RULES.iter().enumerate() {
        let is_markup = rule.place == rules::Place::Markup;
        for pattern in rule.patterns {
            let mut parts = pattern.split('~');
            let starts = parts.next().unwrap();
            let rest: String = parts.map(|part| part.split('|').next().unwrap()).collect();
            for start in starts.split('|') {
                let (sample, mut words, mut found) = (format!("{start} {rest}"), String::new(), false);
                fold(&sample, &mut words);
                let (matcher, text) = if is_markup { (&notice::MARKUP, sample) } else { (&notice::WORDING, words) };
                matcher.search(text.as_bytes(), &mut |each, _| found |= each == index);
                assert!(found, "{start} in {pattern}");
            }
        }
    }
}
