use super::BlockKind::{Captcha, Challenge, Denied, Geo, Login, RateLimit};
use super::*;
use crate::observe::page::charset::{REACH_BYTES, SCAN_BYTES};
use crate::observe::scan::{Scan, Wanted, detect_block, scan};

fn inspect(response: &Response, request_url: Option<&str>, extras: Extras) -> Scan {
    scan(response, request_url, Wanted { extras, junk: false, hashes: true })
}

fn page(title: &str, body: &str) -> String {
    format!("<!doctype html><html><head><title>{title}</title></head><body>{body}</body></html>")
}

fn kind(status: u16, body: &str) -> Option<BlockKind> {
    detect_block(&Response::new(status).text(body), None).map(|block| block.kind)
}

fn likeness(body: &str) -> Option<u32> {
    inspect(&Response::new(200).text(body), None, Extras::default()).likeness
}

fn article() -> String {
    "<p>The harbour wall was rebuilt in stone after the winter storms took the old timber one.</p>".repeat(40)
}

/// Each case is `title|body`. Reports every case that differs, not only the first.
#[track_caller]
fn expect(status: u16, expected: Option<BlockKind>, cases: &[&str]) {
    let body = |case: &str| case.split_once('|').map_or(case.to_owned(), |(title, body)| page(title, body));
    let found = cases.iter().map(|case| (case, detect_block(&Response::new(status).text(&body(case)), None)));
    let wrong: Vec<_> = found.filter(|(_, block)| block.as_ref().map(|block| block.kind) != expected).collect();
    assert!(wrong.is_empty(), "expected {expected:?} at status {status}: {wrong:#?}");
}

#[test]
fn headers_and_statuses_need_no_body() {
    for (status, name, value, kind, vendor) in [
        (403, "CF-Mitigated", "challenge", Challenge, "cloudflare"),
        (202, "x-amzn-waf-action", "challenge", Challenge, "aws_waf"),
        (405, "x-amzn-waf-action", "captcha", Captcha, "aws_waf"),
        (429, "x-vercel-mitigated", "challenge", Challenge, "vercel"),
        (999, "server", "any", Denied, "linkedin"),
    ] {
        let block = detect_block(&Response::new(status).header(name, value), None).unwrap();
        assert_eq!((block.kind, block.vendor.as_deref()), (kind, Some(vendor)));
    }
    assert_eq!(detect_block(&Response::new(403).header("server", "cloudflare"), None), None);
}

#[test]
fn vendors_are_named() {
    for (body, vendor) in [
        ("<title>Egy pillanat…</title><script>window._cf_chl_opt={}</script>", "cloudflare"),
        ("error code: 1015", "cloudflare"),
        ("<title>DDoS-Guard</title><h1>Checking your browser before accessing</h1>", "ddos_guard"),
        ("<title>Vercel Security Checkpoint</title>", "vercel"),
        ("<script>window.KPSDK={}</script>", "kasada"),
        ("<meta name=robots content=noindex><script src='/_Incapsula_Resource?SWJIYLWA=1'></script>", "imperva"),
        ("<h1 data-translate=\"block_headline\">Pääsy estetty</h1>", "cloudflare"),
        (r#"{"cpr_chlge":"true","t":"7"}"#, "akamai"),
        ("<p>Powered and protected by</p><img src=logo.svg>", "akamai"),
        ("<script>var z=\"\";var b=\"00\"</script>", "imperva"),
        ("<title></title><script>window['istlWasHere']=1</script>", "f5"),
        ("<html data-assets-prefix='/suspicious-traffic-frontend/'><title>Loja</title>", "mercado_libre"),
        ("<title>书</title><input type=hidden name=\"cha\"><input type=hidden name=\"sol\">", "douban"),
        ("<title>Jobs</title><script>protectionSubmitCaptcha(\"geetest\", answer)</script>", "imperva"),
        ("<title>Tudós</title><form id=\"gs_captcha_f\"></form>", "google"),
        ("<title>Search</title><script>report('/log?cad=sg_trbl')</script>", "google"),
        ("<script src='/init?href=%2Fa%2F_____tmd_____%2Fpunish'></script>", "alibaba"),
        ("<title>Error</title><p>Access control configuration prevents this.</p>", "squid"),
        (r#"{"incidentId":"a1","challengeURL":"/c"}"#, "ozon"),
        (r#"{"url":"https://geo.captcha-delivery.com/captcha/?cid=1"}"#, "datadome"),
        (r#"{"appId":"PX1","uuid":"2","blockScript":"/x.js"}"#, "perimeterx"),
    ] {
        let block = detect_block(&Response::new(200).text(body), None);
        assert_eq!(block.and_then(|block| block.vendor).as_deref(), Some(vendor), "{body}");
    }
}

#[test]
fn own_wording_is_read_in_many_languages() {
    expect(
        200,
        Some(Captcha),
        &[
            "Shop|<p>Please&nbsp;VERIFY  that\n you&#39;re <b>hu</b>man.</p>",
            "Shop|Bitte best&auml;tigen Sie, dass Sie kein Roboter sind.",
            "Shop|Veuillez confirmer que vous n’êtes pas un robot.",
            "Shop|Confirma que no eres un robot.",
            "Shop|Potwierdź, że nie jesteś robotem.",
            "Shop|LÜTFEN ROBOT OLMADIĞINIZI DOĞRULAYIN",
            "Shop|Подтвердите, что вы не робот",
            "Shop|请完成安全验证",
            "Shop|ロボットではないことを確認してください",
            "Shop|로봇이 아님을 확인해 주세요",
        ],
    );
    expect(
        200,
        Some(Denied),
        &[
            "403 Forbidden|<h1>403 Forbidden</h1><hr>nginx",
            "Loja|Seu endereço IP foi bloqueado.",
            "Negozio|<h1>Accesso negato</h1>",
            "Winkel|Uw IP-adres is geblokkeerd.",
            "Sorry|There has been a lot of automated browsing from your network, so we stopped serving it.",
        ],
    );
}

#[test]
fn a_check_without_words_counts_only_on_a_blank_page() {
    let (script, widget) = ("<script>$_ts={}</script>", "<div class=\"g-recaptcha\" data-sitekey=k></div>");
    expect(200, Some(Challenge), &[script]);
    expect(200, Some(Captcha), &[widget]);
    expect(
        200,
        None,
        &[&format!("Town hall|{script}"), &format!("Poll|{widget}"), &format!("<input type=email>{widget}")],
    );
}

fn styles(bytes: usize) -> String {
    format!("<style>{}</style>", "p{} ".repeat(bytes / 4))
}

#[test]
fn a_block_is_found_behind_long_styles() {
    let test = "<h1>Prove that you are not a robot</h1>";
    for bytes in [90_000, SCAN_BYTES - 90, SCAN_BYTES, 600_000] {
        expect(200, Some(Captcha), &[&format!("Library|{}{test}", styles(bytes))]);
    }
    expect(200, None, &[&format!("Library|{}{test}", styles(REACH_BYTES))]);
}

#[test]
fn a_block_is_found_among_menus_if_it_heads_the_page() {
    let menus = format!("<nav>{}</nav>", "<a href=/shelf>Another shelf</a>".repeat(150));
    let refusal = "<h1>Your access has been blocked</h1><p>Write to the administrator, and give your IP.</p>";
    expect(200, Some(Denied), &[&format!("Library|{menus}{refusal}")]);
    let unheaded = "<div>We have detected unusual activity from your network. Confirm that you are not a robot.</div>";
    expect(200, Some(Captcha), &[&format!("Library|{menus}{unheaded}")]);
    expect(
        200,
        None,
        &[
            &format!("Library|{menus}{refusal}{}", article()),
            &format!("Library|{menus}{unheaded}{}", article()),
            &format!("Forum|{menus}<div>My script keeps getting too many requests from the server. Any ideas?</div>"),
            &format!("Library|{menus}<h1>Opening hours</h1><p>Your access has been blocked.</p>"),
            &format!("Forbidden|{menus}<h1>Forbidden</h1><p>A film of 1984.</p>"),
        ],
    );
}

#[test]
fn a_refusal_by_location_is_named() {
    expect(
        200,
        Some(Geo),
        &[
            "Shop|This website is not available in your region.",
            "Radio|Wavelength isn't available in this country yet.",
            "News|<h1>We are sorry</h1>You appear to be visiting from outside the United States.",
            "Library|Visits from your country are refused. The reading room in town is open to everyone, on weekdays from nine to five.",
            "TV|<h1>Channel Nine is only available in Australia</h1>",
            "Laden|Dieses Angebot ist in Ihrem Land leider nicht verfügbar.",
            "Tienda|Este sitio no está disponible en tu país.",
            "Кино|Сервис недоступен в вашей стране.",
            "番組|お住まいの地域からはご利用いただけません。",
            "Shop|Sorry, we do not take traffic from outside North America.",
            "error code: 1009",
        ],
    );
    expect(
        200,
        None,
        &[
            "Shop|Delivery is not available in your area.",
            "App|<h1>Pay friends</h1>It is only available in Canada.",
            "Help|If it is not available in your country, call us.",
        ],
    );
}

#[test]
fn a_script_that_earns_a_cookie_and_asks_again_is_a_challenge() {
    let script = |code: &str| format!("<script>{code}</script>");
    let long = format!("{}Cookies.set(name, sum); document.location.reload()", "sum += 7;".repeat(900));
    let check = script("function again() { location.href = here() } document.cookie = key; again()");
    expect(200, Some(Challenge), &[&check, &format!("Loading…|{}", script(&long))]);
    let application = "<script src=/part.js></script>".repeat(6);
    expect(200, None, &[&script("document.cookie = 'lang=en'; location.href = '/en'"), &(application + &check)]);
}

#[test]
fn a_server_or_a_firewall_may_word_its_own_refusal() {
    expect(
        200,
        Some(Denied),
        &[
            "You are not authorized to view this folder.",
            "Not Acceptable|<h1>Not Acceptable</h1>",
            "Firewall notice|<p>If you think that this is a mistake, call us.</p>",
            "Your request was flagged, and goes no further.",
            r#"{"result":"deny","error":true}"#,
        ],
    );
    expect(400, None, &["Your request was rejected, since it has no date."]);
    expect(406, None, &["Not Acceptable|<h1>Not Acceptable</h1>"]);
    expect(200, None, &["Block|", "Firewall sales|<p>We fit and service them.</p>"]);
}

#[test]
fn a_known_opening_is_enough_when_the_words_lie_out_of_reach() {
    let (opening, rest) = ("<body class=theme-beta>", styles(REACH_BYTES));
    expect(200, Some(Denied), &[&format!("{opening}{rest}")]);
    expect(200, None, &[&format!("Forum|{opening}{rest}"), &format!("{opening}<a href=/>Home</a>{rest}")]);

    let detour = "<noscript><meta content='0;url=/retry/enablejs'></noscript>";
    let gate = format!("<script>window.google.c = window.google.c</script>{detour}{rest}");
    assert_eq!(kind(200, &page("Search", &gate)), Some(Challenge));
    expect(200, None, &[&format!("Oak - Search|{detour}{rest}")]);
}

#[test]
fn a_captcha_that_guards_no_form_is_the_page() {
    let answer = "<img src=/picture><input name=captcha_code><input type=submit>";
    expect(200, Some(Captcha), &[&format!("Market|{answer}"), "Gate|<input name=word placeholder=Captcha>"]);
    expect(
        200,
        None,
        &[
            &format!("Court|<select name=year></select>{answer}"),
            &format!("Register of firms|<input name=search>{answer}"),
            &format!("Poll|<input type=radio>{answer}"),
            &format!("Parcels|{answer}<input name=number>"),
            &format!("App|<div hidden>{answer}</div>"),
            "App|<div id=root></div><textarea name=g-recaptcha-response></textarea>",
        ],
    );
}

#[test]
fn a_refusal_may_name_a_policy_or_a_client() {
    expect(
        200,
        Some(Denied),
        &[
            "Shop|This call was rejected because of a security setting.",
            "Shop|Your user agent is not allowed here.",
            "Laden|Dieser IP-Bereich ist gesperrt.",
        ],
    );
    expect(200, Some(RateLimit), &["Forum|We cannot answer requests this quickly."]);
    expect(
        200,
        None,
        &[
            "Player|The pop-up has been blocked. Allow it and try again.",
            "Unblocked games|Play from your computer at school.",
            "Shop|This colour is not available in your region.",
            "Frequently asked questions|<h2>Too many requests</h2><p>Each key may make ten calls a second.</p>",
        ],
    );
}

#[test]
fn one_word_is_enough_beside_its_topic() {
    expect(200, Some(Challenge), &["Winkel|We controleren of je geen robot bent."]);
    expect(
        200,
        Some(Denied),
        &[
            "Library|Our firewall looked at this visit and refused it.",
            "Library|Crawlers are not welcome in the catalogue.",
            "Library|203.0.113.7 is banned until noon.",
            "Bücherei|Der Aufruf wurde aus Sicherheitsgründen abgelehnt.",
            "Biblioteca|Visita rechazada.<p>IP: 203.0.113.7",
            "Библиотека|Для этого IP каталог заблокирован.",
            "图书馆|此IP已封禁",
            "Thư viện|IP này bị chặn.",
        ],
    );
    expect(200, Some(Challenge), &["Library|A short verification keeps the scrapers out."]);
    expect(200, Some(RateLimit), &["Library|Pages are being opened too quickly at 203.0.113.7."]);
    expect(
        200,
        None,
        &[
            "Plumber|Blocked sink? We come within the hour.",
            "Your address|It is 203.0.113.7, and no VPN is in use.",
            "Bank|For your security, verify the code that we sent.",
            "Staff|Sharing is forbidden, and your IP is logged.<input name=u><input type=password>",
            "Gateway|203.0.113.7 answered: connection refused.",
            "Error 1003|Direct IP access not allowed.",
            r#"{"status":"ok","message":"203.0.113.7 is now banned"}"#,
            &format!(
                "Minutes|<p>The new firewall was rejected.</p>{}",
                "<p>The roof fund has grown again.</p>".repeat(30)
            ),
        ],
    );
}

#[test]
fn a_holding_title_needs_a_script_or_a_widget() {
    let (cookie, work) =
        ("<script>document.cookie=k();location.reload()</script>", "<script>crypto.subtle.digest(a,b)</script>");
    expect(200, Some(Challenge), &[&format!("Please wait|{cookie}"), &format!("One moment|{work}")]);
    expect(200, Some(Captcha), &["Verify|<div class=\"cf-turnstile\"></div>"]);
    expect(
        200,
        None,
        &[
            "Please wait|The map is loading.",
            &format!("Town hall|{cookie}"),
            &format!("Please wait|<a href=/>Home</a>{work}"),
        ],
    );
}

#[test]
fn a_title_may_be_a_status_or_in_two_languages() {
    expect(200, Some(Denied), &["Error 403|Tänne ei pääse.", "Pääsy estetty / Access denied|"]);
    expect(200, None, &["Room 403|It looks onto the garden."]);
}

#[test]
fn ordinary_pages_are_left_alone() {
    expect(
        200,
        None,
        &[
            "Contact|<form><input type=email><textarea></textarea>Please verify you are human<div class=\"g-recaptcha\"></div>",
            "Members|<form><input name=u><input type=password>Complete the captcha<div class=\"cf-turnstile\"></div></form>",
            "What is a CAPTCHA?|<p>A CAPTCHA asks you to prove you are human. Many sites use one against bots.</p>",
            "Notes|<p>Today my script got \"Sorry, you have been blocked\" and then 'Too many requests'.</p>",
            "Notes|<p>Look for <code>window._cf_chl_opt</code> in the source.</p>",
            "App|<noscript>You need to enable JavaScript to run this app.</noscript><script src='/_Incapsula_Resource?a'></script>",
            "App|<div id=root>Loading, please wait…</div><div style='display:none'>Access denied</div><div id=px-captcha></div>",
            "App|<script type=application/json>{\"post\":\"_cf_chl_opt\"}</script>",
            "Forbidden Planet|<h1>Forbidden Planet</h1><p>A film of 1956.</p>",
            "Port news|<p>Deliveries are late because of unusual traffic, and one road is blocked.</p>",
            "404 Not Found|<h1>Not found</h1><p>If you believe this is an error, contact the administrator.</p>",
            "Maintenance|<p>Access is restricted while we upgrade. Please try again in a few minutes.</p>",
            "Shop|<p>Hang on, we are getting things ready for you.</p>",
            "Help|<p>If your IP address has been blocked, write to us.</p>",
            "Forum|<p>I was scraping a site and now it says you have been blocked.</p>",
            "Parcels|<input name=number>Enter the characters you see<img src=/captcha.png><input name=captcha>",
            "Alert|<p>We detected unusual activity on your account. Please change your password.</p>",
            &format!("Too many requests spoil the broth|<style>{}</style>{}", "p{}".repeat(SCAN_BYTES), article()),
            &format!("Access denied|<h1>Verify you are human</h1>{}", article()),
        ],
    );
}

#[test]
fn json_is_a_block_only_as_an_error_envelope() {
    expect(200, Some(RateLimit), &[r#"{"errors":[{"extensions":{"code":"RATE_LIMITED"}}],"data":null}"#]);
    expect(
        403,
        Some(RateLimit),
        &[r#"{"message":"API rate limit exceeded for 203.0.113.7.","documentation_url":"/d"}"#],
    );
    expect(200, Some(Denied), &[r#"{"error":"AccessDenied"}"#, r#"{"code":1,"msg":"\u62d2\u7edd\u8bbf\u95ee"}"#]);
    expect(403, Some(RateLimit), &[r#"{"why":"Rate limit reached for your account"}"#, r#"{"error":"rate_limit"}"#]);
    expect(200, None, &[r#"{"name":"Forbidden","year":1984}"#, r#"{"task":"Paint the hall","status":"blocked"}"#]);
    expect(200, Some(Captcha), &[r#"{"captchaRequired":true}"#]);
    expect(
        200,
        None,
        &[
            r#"{"id":7,"title":"Access denied"}"#,
            r#"{"title":"Too many requests","year":2020}"#,
            r#"[{"message":"Rate limit exceeded"}]"#,
            r#"{"data":{"name":"Oak"},"errors":[{"message":"Forbidden"}]}"#,
            r#"{"captchaRequired":false,"ok":true}"#,
        ],
    );
}

#[test]
fn an_error_status_explains_an_ordinary_error_page() {
    expect(
        429,
        Some(RateLimit),
        &[
            "Just a moment|Too many requests.",
            "Access denied|Your IP has been blocked for a minute.",
            "Sorry|We have detected unusual traffic from your network.",
        ],
    );
    expect(
        503,
        None,
        &["503|Service Unavailable", "Just a moment|We see unusual traffic, and will be back soon.", "Forbidden|"],
    );
    for status in [401, 404, 410] {
        expect(status, None, &[r#"{"error":"Access denied"}"#]);
    }
    for status in [403, 429, 503] {
        expect(status, Some(Challenge), &["Just a moment...|Enable JavaScript and cookies to continue"]);
    }
}

#[test]
fn a_declared_charset_is_decoded() {
    for (label, text) in [
        ("windows-1250", "Odmowa dostępu"),
        ("windows-1251", "Доступ запрещён"),
        ("windows-1252", "Accès refusé"),
        ("windows-1254", "Erişim engellendi"),
        ("koi8-r", "Доступ запрещен"),
        ("gbk", "访问被拒绝"),
        ("big5", "拒絕存取"),
        ("shift_jis", "アクセスが拒否されました"),
        ("euc-jp", "アクセスが拒否されました"),
        ("euc-kr", "접근이 차단되었습니다"),
    ] {
        let meta = format!("<meta charset=\"{label}\">");
        for (meta, media) in [(meta.as_str(), "text/html".to_owned()), ("", format!("text/html; charset={label}"))] {
            let html = format!("{meta}<h1>{text}</h1>");
            let body = encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(&html).0;
            let block = detect_block(&Response::new(200).header("content-type", media).body(&body), None).expect(&html);
            assert!(block.evidence.contains(text), "{block:?}");
        }
    }
    let utf16: Vec<u8> = "\u{FEFF}<h1>Access denied</h1>".encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert!(detect_block(&Response::new(200).body(&utf16), None).is_some());
}

#[test]
fn a_redirect_to_a_login_page_is_a_block() {
    let login_paths = ["/members/door".to_owned()];
    let extras = Extras { login_paths: &login_paths, ..Extras::default() };
    for to in ["https://a.test/login?next=/x", "/users/sign_in", "//b.test/Login.aspx", "/members/door/2"] {
        assert_eq!(login_redirect("https://a.test/x", to, extras).map(|block| block.kind), Some(Login), "{to}");
        assert_eq!(login_redirect("https://a.test/signin", to, extras), None, "{to}");
    }
    for to in ["/blog/login-tips", "/docs/login", "/x?from=/login", "/img/login.png", "/members/doors", "https://login"]
    {
        assert_eq!(login_redirect("https://a.test/y", to, extras), None, "{to}");
    }
    let response = Response::new(200).url("https://a.test/login");
    assert!(detect_block(&response, Some("https://a.test/x")).is_some());
    assert_eq!(detect_block(&response, None), None);
}

#[test]
fn markers_match_in_the_source_and_in_short_text() {
    let markers = ["Gate/V2.js".to_owned(), "HANG ON, we".to_owned(), "ЖДИТЕ".to_owned(), String::new()];
    let extras = Extras { markers: &markers, ..Extras::default() };
    let kind = |body: &str| inspect(&Response::new(200).text(body), None, extras).block.map(|block| block.kind);
    assert_eq!(kind(&format!("<script src=/gate/v2.js></script>{}", article())), Some(Denied));
    assert_eq!(kind("<p>Hang&nbsp;on,\n <b>we</b> are busy</p>"), Some(Denied));
    assert_eq!(kind("<p>Ждите</p>"), Some(Denied));
    assert_eq!(kind("<p>Welcome</p>"), None);
}

#[test]
fn likeness_ignores_what_changes_between_servings() {
    let served =
        |id, date, url| likeness(&page("Wait", &format!("<script nonce={id}></script>At {date}, {url} got {id}")));
    assert!(served("8f3a", "Mon, 1 Jun 10:02", "/a").is_some());
    assert_eq!(served("8f3a", "Mon, 1 Jun 10:02", "/a"), served("77c1d", "Tue, 2 Jun 11:40", "https://a.test/b"));
    assert_eq!(likeness(r#"{"wait":true,"request_id":"a1"}"#), likeness(r#"{"wait":true,"request_id":"b2"}"#));
    assert_ne!(likeness(r#"{"id":1}"#), likeness(r#"{"id":2}"#));
    assert_ne!(likeness("<p>Oak table</p>"), likeness("<p>Wool rug</p>"));
    assert_ne!(likeness("<p>&#1076;&#1072;</p>"), likeness("<p>&#1085;&#1077;</p>"));
    assert_eq!(likeness(&article()), None);
}

#[test]
fn hostile_and_binary_bodies_are_no_blocks() {
    for unit in
        ["<", "<a ", "<!--", "<script>", "<p a='", "&", "&#", "\"", "«", "{\"a\":", "<div hidden>", "your ip is "]
    {
        assert_eq!(kind(200, &unit.repeat(1_000_000 / unit.len())), None, "{unit}");
    }
    assert_eq!(kind(200, &(" ".repeat(50 << 20) + "Access denied")), None);
    for body in [&b"\x89PNG\r\n\x1A\n\0<h1>Access denied</h1>"[..], &[0xFF; 999], b"\xFF\xFE\0\xD8\0"] {
        assert_eq!(detect_block(&Response::new(200).body(body), None), None);
    }
}

#[test]
fn evidence_quotes_the_page_and_is_safe_to_print() {
    let block = detect_block(&Response::new(200).text("<p>Your IP was blocked&#x202E;\u{9B}.</p>"), None).unwrap();
    assert_eq!(block.evidence, "the text says \"Your IP was blocked  .\"");
}

#[test]
fn every_pattern_can_match() {
    for (index, rule) in rules::RULES.iter().enumerate() {
        let matcher = if rule.place.is_wording() { &judge::WORDING } else { &judge::MARKUP };
        for pattern in rule.patterns {
            let mut parts = pattern.split('~');
            let starts = parts.next().unwrap();
            let rest: String = parts.map(|part| part.split('|').next().unwrap()).collect();
            for start in starts.split('|') {
                let (sample, mut words, mut found) = (format!("{start} {rest}"), String::new(), false);
                fold(&sample, &mut words);
                let text = if rule.place.is_wording() { words } else { sample };
                matcher.search(text.as_bytes(), &mut |each, _| found |= each == index);
                assert!(found, "{start} in {pattern}");
            }
        }
    }
}

#[test]
fn lower_case_agrees_with_the_standard_library() {
    let text = "ÀÖØÞ×ß ĀāĘĶĹŁńŇŊŚşŹżŽ ȘȚƠƯẠỸ ΑΩ ЁЇАЯҐ 拒";
    assert_eq!(words::lower_case(text), text.to_lowercase());
}
