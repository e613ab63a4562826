//! Every rule of the detector, as data. The comment above a rule says what it rests on:
//!
//! - *docs*: the vendor's documentation or published source.
//! - *corpus*: saved pages in the corpus that `npm run score` reads.
//! - *specimens*: refusals outside the corpus, such as those that github.com/mstfnsr/web_refusal_regex took from Common Crawl.
//! - *dumps*: saved pages outside the corpus, from scrapers' fixtures and debug files on GitHub and from Formasaurus's data.
//! - *reports*: pages as users, scraping tools and firewall fingerprint lists describe them; no specimen is in the corpus.
//! - *usage*: how such a thing is commonly worded. Translations are model-written.
//!
//! A rule counts once, whichever of its patterns match. In a pattern, `|` parts alternatives, and `~` lets a few
//! words of the same sentence come between two parts. Wording matches whole words, or their start if it ends in `*`,
//! whatever their case, accents and punctuation. Markup matches byte for byte.

use super::BlockKind::{self, Captcha, Challenge, Denied, Geo, RateLimit};
use Place::{Alone, Bare, Beside, Blank, Headline, Markup, Quiz, Reply, Stub, Subject, Text, Title};

/// Only a block page has it.
pub(super) const PROOF: i32 = 30;
/// A vendor's own sentence.
const QUOTE: i32 = 6;
/// Enough on a page of a few sentences.
pub(super) const SURE: i32 = 4;
/// Enough on a page that says next to nothing else.
pub(super) const LIKELY: i32 = 3;
/// Never enough alone.
const WEAK: i32 = 2;
/// Supports other evidence, and is none itself.
pub(super) const HINT: i32 = 1;

/// What a page is about, as a set of bits.
pub(super) type Topics = u8;
/// The visitor's address, or the site's defences.
const DEFENCE: Topics = 1;
/// Robots, or a test for them.
const ROBOTS: Topics = 2;
/// Where the visitor is.
const PLACE: Topics = 4;
/// What the visitor has sent, or asked for.
const VISIT: Topics = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// Anywhere in the title or the prose.
    Text,
    /// A whole sentence near the top, or a whole part of the title.
    Headline,
    /// A whole part of the title.
    Title,
    /// A whole message of a JSON reply.
    Reply,
    /// Anywhere in the title or the first heading.
    Subject,
    /// Anywhere in the title or the prose of a page that is about one of these topics, when no phrase says as much.
    Beside(Topics),
    /// The same, and only on a page that stands alone: one with no menu, no form and hardly a link.
    Alone(Topics),
    /// In a tag or a script.
    Markup,
    /// In the markup of a page with no links and hardly any text.
    Bare,
    /// In the markup of a bare page that has no title.
    Blank,
    /// In the markup of a body with no title, links or text to speak of, and hardly any other markup, however long.
    Stub,
    /// In the markup of a page whose only thing to fill in or choose is the answer to a captcha.
    Quiz,
}

impl Place {
    pub(super) fn is_wording(self) -> bool {
        matches!(self, Text | Headline | Title | Reply | Subject | Beside(_) | Alone(_))
    }
}

#[derive(Debug)]
pub(super) struct Rule {
    pub(super) place: Place,
    pub(super) points: i32,
    pub(super) kind: Option<BlockKind>,
    pub(super) vendor: Option<&'static str>,
    pub(super) topics: Topics,
    pub(super) patterns: &'static [&'static str],
}

type Patterns = &'static [&'static str];

const fn sign(place: Place, points: i32, patterns: Patterns) -> Rule {
    Rule { place, points, kind: None, vendor: None, topics: 0, patterns }
}

const fn rule(kind: BlockKind, place: Place, points: i32, patterns: Patterns) -> Rule {
    Rule { kind: Some(kind), ..sign(place, points, patterns) }
}

const fn by(vendor: &'static str, kind: BlockKind, place: Place, points: i32, patterns: Patterns) -> Rule {
    Rule { vendor: Some(vendor), ..rule(kind, place, points, patterns) }
}

const fn names(vendor: &'static str, patterns: Patterns) -> Rule {
    Rule { vendor: Some(vendor), ..sign(Text, HINT, patterns) }
}

const fn about(topics: Topics, rule: Rule) -> Rule {
    Rule { topics, ..rule }
}

/// Name, value, kind and vendor.
pub(super) const HEADERS: &[(&str, &str, BlockKind, &str)] = &[
    // Docs. AWS sends its challenge as a 202 and its captcha as a 405.
    ("cf-mitigated", "challenge", Challenge, "cloudflare"),
    ("x-amzn-waf-action", "challenge", Challenge, "aws_waf"),
    ("x-amzn-waf-action", "captcha", Captcha, "aws_waf"),
    // Reports. Vercel's challenge comes as a 429 or a 403, SiteGround's as a 202.
    ("x-vercel-mitigated", "challenge", Challenge, "vercel"),
    ("x-vercel-mitigated", "deny", Denied, "vercel"),
    ("sg-captcha", "challenge", Challenge, "siteground"),
];

/// Reports: statuses that no standard defines, and that these sites refuse robots with.
pub(super) const STATUSES: &[(u16, Option<&str>)] = &[(999, Some("linkedin")), (430, Some("shopify"))];

/// Corpus and usage: something is to be had only in certain places.
#[rustfmt::skip]
const ONLY_IN: Patterns = &[
    "only available|available only|only accessible|accessible only|only be accessed|only be viewed|only be watched|only does business|only operates|only operate|only open to|access is limited to|access is restricted to ~ united states|the us|the u.s|the usa|the uk|united kingdom|canada|australia|north america|residents of|ip addresses|certain countries|select countries|selected countries|following countries|certain regions",
    "not located ~ united states|the us|the u.s|country|region", "доступ только из|доступен только на территории|доступен только в|仅限中国大陆|仅限大陆|僅限台灣|국내에서만|한국에서만",
    "日本|国内 ~ のみご利用|のみ利用|のみアクセス|のみ視聴|のみご覧", "nur in|nur aus|nur innerhalb ~ deutschland*|österreich*|der schweiz ~ verfügbar|abrufbar|erreichbar",
    "disponible|accessible|disponível|disponibile ~ uniquement en france|qu'en france|solo en españa|apenas no brasil|somente no brasil|solo in italia",
];

/// Corpus: a bare page whose scripts earn a cookie and ask again. With no title either, that is sure.
pub(super) static COOKIE_CHECK: Rule = rule(Challenge, Bare, WEAK, &[]);

#[rustfmt::skip]
pub(super) static RULES: &[Rule] = &[
    // ── Vendors. Their sensors and widgets stand on ordinary pages too, so those are not listed. ──

    // Corpus: the challenge's options, which every translation carries, and its older forms.
    by("cloudflare", Challenge, Markup, PROOF, &["_cf_chl_opt|jschl_vc|jschl-answer|cf-browser-verification|cf-im-under-attack",
        "/orchestrate/chl_page|/orchestrate/managed/|/orchestrate/jsch/|challenge-error-text|cf-challenge-running"]),
    by("cloudflare", Captcha, Markup, PROOF, &["cf_captcha_kind|cdn-cgi/l/chk_captcha|cf-captcha-container|/orchestrate/captcha/|cf.challenge.js"]),
    // Corpus: the mark on the heading of a refusal, in any translation.
    by("cloudflare", Denied, Markup, PROOF, &["data-translate=\"block_headline"]),
    // Docs: these 1xxx codes are refusals, and 1015 is the rate limit. The others are faults.
    by("cloudflare", Denied, Text, QUOTE, &["attention required. . cloudflare|used cloudflare to restrict access|using a security service to protect itself"]),
    by("cloudflare", Denied, Headline, QUOTE, &["error 1005|error 1006|error 1007|error 1008|error 1010|error 1012|error 1020",
        "code: 1005|code: 1006|code: 1007|code: 1008|code: 1010|code: 1012|code: 1020|code 1020"]),
    by("cloudflare", Geo, Headline, QUOTE, &["error 1009|code: 1009|code 1009"]),
    by("cloudflare", RateLimit, Headline, QUOTE, &["error 1015|code: 1015|code 1015"]),
    // Corpus for the denial; dumps and reports for Bot Manager's interstitials.
    by("akamai", Denied, Text, QUOTE, &["errors.edgesuite.net/18|reference #18|reference number: 18|reference id: 18"]),
    by("akamai", Challenge, Markup, PROOF, &["sec-if-cpt-container|sec-cpt-if|triggerInterstitialChallenge|/_sec/verify?provider|\"cpr_chlge\":\"|\"sec-cp-challenge\":\""]),
    by("akamai", Challenge, Markup, SURE, &["bm-verify="]),
    by("akamai", Challenge, Headline, LIKELY, &["powered and protected by|powered and protected by akamai"]),
    // Corpus for the incident frame. Reports for the rest: the sensor is a challenge when it is all there is.
    by("imperva", Denied, Markup, PROOF, &["_Incapsula_Resource?CWUDNSAI|_Incapsula_Resource?SWUDNSAI"]),
    by("imperva", Denied, Text, QUOTE, &["incapsula incident id|sitelock incident id|information. the incident id is|request was blocked by the security rules"]),
    by("imperva", Challenge, Stub, PROOF, &["/_Incapsula_Resource"]),
    by("imperva", Challenge, Blank, PROOF, &["var z=\"\";var b=\""]),
    by("imperva", Challenge, Markup, PROOF, &["distil_r_captcha|distil_r_blocked|distilIdentificationBlock|distilCaptchaForm|reeseSkipExpirationCheck"]),
    by("imperva", Challenge, Title, WEAK, &["pardon our interruption"]),
    by("imperva", Challenge, Text, QUOTE, &["something about your browser made us think"]),
    // Dumps: the captcha that a site sets in its own layout.
    by("imperva", Captcha, Markup, PROOF, &["protectionSubmitCaptcha(\""]),
    // Corpus for the page, docs for the JSON reply. Applications keep an empty px-captcha box for later.
    by("perimeterx", Captcha, Markup, PROOF, &["/captcha.js?a=|\"blockScript\":\"|captcha.px-cdn.net/PX|captcha.perimeterx.net/PX"]),
    by("perimeterx", Captcha, Markup, WEAK, &["px-captcha"]),
    // Corpus for the captcha; reports for the device check and the JSON reply.
    by("datadome", Captcha, Markup, PROOF, &["captcha-delivery.com/c.js|captcha-delivery.com/captcha|captcha-delivery.com\\/captcha"]),
    by("datadome", Challenge, Markup, PROOF, &["captcha-delivery.com/i.js|captcha-delivery.com/interstitial|captcha-delivery.com\\/interstitial"]),
    by("datadome", Captcha, Text, SURE, &["please enable js and disable any ad blocker"]),
    // Corpus: the interstitial's parameters. Reports: CloudFront's refusals, as against its errors.
    by("aws_waf", Challenge, Markup, PROOF, &["window.gokuProps"]),
    by("aws_waf", Captcha, Markup, PROOF, &["CaptchaScript.renderCaptcha"]),
    by("cloudfront", Geo, Text, QUOTE, &["distribution is configured to block access"]),
    // Corpus for F5 and Kasada, whose scripts are also put into ordinary pages; reports for Shape and Reblaze.
    by("f5", Denied, Text, QUOTE, &["the requested url was rejected"]),
    by("f5", Challenge, Blank, PROOF, &["bobcmn|/TSPD/"]),
    by("f5", Challenge, Markup, SURE, &["istlWasHere"]),
    by("kasada", Challenge, Blank, PROOF, &["KPSDK|/ips.js?"]),
    by("reblaze", Challenge, Blank, PROOF, &["window.rbzns|winsocks()"]),
    // Corpus for the challenges and Wordfence; reports for Sucuri's denial.
    by("sucuri", Challenge, Markup, PROOF, &["sucuri_cloudproxy_js"]),
    by("sucuri", Denied, Text, QUOTE, &["access denied - sucuri|sucuri website firewall - access denied|access denied - godaddy"]),
    by("anubis", Challenge, Markup, PROOF, &["anubis_challenge|cmd/anubis/static/js/main"]),
    by("anubis", Denied, Markup, PROOF, &["anubis/static/img/reject"]),
    by("go_away", Challenge, Markup, PROOF, &["/go-away/cmd/go-away/challenge"]),
    by("project_shield", Challenge, Markup, PROOF, &["ddos-shield.appspot.com/aes.js"]),
    by("wordfence", Denied, Text, QUOTE, &["your access to this site has been limited|your access to this service has been limited"]),
    // Reports.
    by("ddos_guard", Challenge, Markup, PROOF, &["ddos-guard/js-challenge|ddg-captcha-page|ddg-l10n-title"]),
    by("ddos_guard", Challenge, Title, SURE, &["ddos-guard"]),
    by("vercel", Challenge, Text, QUOTE, &["vercel security checkpoint"]),
    by("radware", Captcha, Text, QUOTE, &["radware bot manager|radware captcha page|shieldsquare captcha|shieldsquare block|made us think that you are a bot"]),
    by("radware", Captcha, Markup, SURE, &["captcha.perfdrive.com"]),
    by("siteground", Challenge, Markup, PROOF, &["/.well-known/sgcaptcha|/.well-known/captcha/"]),
    by("fastly", Challenge, Title, QUOTE, &["client challenge"]),
    by("azure", Challenge, Markup, PROOF, &["/.azwaf/|afd_azwaf_tok="]),
    by("modsecurity", Denied, Text, QUOTE, &["generated by mod_security|blocked by mod_security|blocked by modsecurity|modsecurity action"]),
    by("imunify360", Challenge, Markup, PROOF, &["wsidchk"]),
    by("imunify360", Denied, Text, QUOTE, &["denied by imunify360"]),
    by("litespeed", Captcha, Markup, PROOF, &["lsrecaptcha-form|/.lsrecap/"]),
    by("bunny", Challenge, Markup, PROOF, &["/.bunny-shield/assets/shield-challenge"]),
    by("stackpath", Challenge, Markup, PROOF, &["sbbloadmid|/sbbi/?sbbpg=cprcs"]),
    by("qrator", Challenge, Blank, PROOF, &["/__qrator/"]),
    by("servicepipe", Challenge, Blank, PROOF, &["servicepipe.ru/"]),
    by("safeline", Challenge, Markup, PROOF, &["/.safeline/challenge|SafeLineChallenge"]),
    by("alibaba", Captcha, Markup, PROOF, &["_____tmd_____/punish|sufei-punish|aliyun_waf_aa"]),
    by("alibaba", Challenge, Blank, PROOF, &["acw_sc__v2|var arg1="]),
    by("jiasule", Challenge, Blank, PROOF, &["__jsl_clearance|document.cookie=('_')"]),
    // Corpus for Amazon, Google, Yandex, Baidu, Sogou, DuckDuckGo, Sina and Reddit's challenge; reports for the others.
    by("amazon", Captcha, Markup, PROOF, &["/errors/validateCaptcha|/errors_page/validateCaptcha"]),
    by("google", Denied, Text, QUOTE, &["our systems have detected unusual traffic|computer or network may be sending automated queries"]),
    by("google", Captcha, Markup, PROOF, &["id=\"captcha-form\" action=\"index\"|action=\"CaptchaRedirect\"|/sorry/image?|action=\"/das_captcha"]),
    by("yandex", Captcha, Markup, PROOF, &["action=\"/checkcaptcha|action=\"/showcaptcha"]),
    by("baidu", Captcha, Title, QUOTE, &["百度安全验证"]),
    by("sogou", Captcha, Markup, SURE, &["seccodeForm|seccodeImage"]),
    by("duckduckgo", Captcha, Markup, PROOF, &["anomaly-modal__"]),
    by("reddit", Challenge, Markup, PROOF, &["name=\"jsc_token\""]),
    by("sina", Challenge, Title, QUOTE, &["sina visitor system"]),
    by("reddit", Denied, Text, QUOTE, &["blocked by network security|whoa there, pardner"]),
    by("linkedin", Denied, Blank, PROOF, &["/authwall?trk="]),
    by("linkedin", Captcha, Markup, SURE, &["captcha-internal|/checkpoint/challenge/verify"]),
    by("mercado_libre", Denied, Markup, PROOF, &["/suspicious-traffic-frontend/"]),
    by("douban", Challenge, Bare, PROOF, &["name=\"cha\" ~ name=\"sol\""]),
    by("ozon", Challenge, Markup, PROOF, &["\"incidentId\":\" ~ \"challengeURL\":\""]),
    // Dumps: Scholar's form, and the script that stands in for Search's results, in any language.
    by("google", Captcha, Markup, PROOF, &["id=\"gs_captcha_f\""]),
    by("google", Challenge, Markup, PROOF, &["cad=sg_trbl", "window.google.c = window.google.c ~ /retry/enablejs"]),
    // Dumps: once rendered, the slider's page loads these first, and has its form after 200 KB of scripts and images.
    by("alibaba", Captcha, Markup, PROOF, &["_____tmd_____%2Fpunish|initialize.jsonp?a=X82Y"]),
    // Reports: the refusal opens with this class, and has its words after 190 KB of styles.
    by("reddit", Denied, Stub, PROOF, &["class=theme-beta|class=\"theme-beta\""]),
    // Docs: the proxy's template, which sets "Access Denied" as a quotation.
    by("squid", Denied, Text, QUOTE, &["access control configuration prevents"]),
    // Corpus and reports: the signature at the foot of a page, which its error pages carry too.
    names("cloudflare", &["cloudflare|ray id"]),
    names("akamai", &["akamai|edgesuite"]),
    names("cloudfront", &["generated by cloudfront"]),
    names("imperva", &["imperva|incapsula"]),
    names("perimeterx", &["perimeterx"]),
    names("sucuri", &["sucuri"]),
    names("ddos_guard", &["ddos-guard"]),
    names("wordfence", &["wordfence"]),
    names("azure", &["azure application gateway"]),
    names("fortinet", &["fortiguard|fortiweb"]),

    // ── Markup of no one vendor. ──

    // Corpus: a script that earns a cookie and asks again, with nothing else to show.
    rule(Challenge, Markup, SURE, &["slowAES.decrypt("]),
    // Corpus and reports: what such scripts and their boxes are named.
    rule(Challenge, Markup, LIKELY, &["js_challenge|js-challenge|jschallenge|pow-challenge|pow_challenge|POW_CHALLENGE|_wafchallengeid|TEOCaptchaWidget|bot-challenge|browser-challenge"]),
    // Specimens and usage: a page with little else does a proof of work or tests the browser.
    rule(Challenge, Bare, WEAK, &["crypto.subtle.digest|navigator.webdriver|/challenge.js"]),
    // Reports: the wordless checks of ByteDance, Tencent, River Security, Yunsuo, Zhihu, Variti and nginx's testcookie.
    rule(Challenge, Blank, PROOF, &["__ac_nonce|EO_Bot_Ssid|/WafCaptcha|$_ts=|security_verify_data|zh-zse-ck|ipp_key|ckattempt="]),
    // Docs: where the common widgets are drawn. Usage: a form that exists for the test alone.
    about(ROBOTS, rule(Captcha, Markup, WEAK, &["class=\"g-recaptcha\"|class='g-recaptcha'|h-captcha\"|cf-turnstile\"|turnstile-widget|geetest_|smart-captcha|frc-captcha",
        "class=\"captcha|id=\"captcha|name=\"captcha|/captcha.php|/captcha.jpg|/captcha.png|altcha-widget"])),
    rule(Challenge, Markup, WEAK, &["challenge-form|challenge-container|captcha-form|captcha-page|captcha_form|captchaForm|action=\"/captcha|action=\"/challenge"]),
    // Dumps: a picture and a box for what it shows, with no form to guard.
    rule(Captcha, Quiz, LIKELY, &["captcha|Captcha|CAPTCHA"]),
    // Usage: a widget with no page around it.
    sign(Blank, WEAK, &["data-sitekey"]),
    sign(Markup, HINT, &["noindex|NOINDEX|http-equiv=\"refresh"]),

    // ── Wording. Corpus for most of the English, and for some Russian and Chinese; specimens, reports and usage for the rest. ──

    // The visitor must show that they are a person.
    rule(Captcha, Text, SURE, &[
        "verify|confirm*|prove|show|let us know|make sure|ensure|check that|validate|determine ~ you are|you're|that you ~ human|not a robot|not a bot|not robot|real person|a person|real user|real visitor",
        "are you a robot|are you human|are you a human|are you a bot|are you not a robot|are you a real person|robot or human|human or robot|bot or not|prove your humanity|whether you are a human|your human side|a human or a bot|a human and not a|made by a human|are you for real|whether you are human|if you are human or",
        "bestätig*|beweis*|zeigen sie|sicherstellen|sicherzustellen ~ kein roboter|kein bot|ein mensch", "als roboter|als bot ~ identifiziert|erkannt|eingestuft", "sind sie ein mensch|sind sie ein roboter|bist du ein mensch|bist du ein roboter",
        "confirm*|vérifi*|prouv*|assurer ~ pas un robot|êtes humain|êtes un humain|un être humain|bien un humain", "êtes-vous un robot|êtes-vous humain|êtes-vous un humain",
        "verifi*|confirm*|demuestr*|comprueb*|comprob*|asegurar* ~ eres humano|es humano|un humano|ser humano|no eres un robot|no es un robot|una persona", "¿eres humano|que eras un bot|eres un bot|eres un robot|es usted un robot",
        "confirm*|verifi*|prov*|comprov* ~ é humano|não é um robô|não é robô", "você é um robô|você é humano",
        "conferm*|verific*|dimostr* ~ essere umano|sei umano|sei un umano|non sei un robot|non essere un robot", "sei un robot|sei umano",
        "bevestig*|verifi*|bewijs|controleer ~ echte mensen|geen robot|een mens|mens bent|geen bot", "ben je een robot|bent u een robot|ben je een mens|bent u een mens",
        "potwierd*|udowodn*|zweryfik* ~ jesteś człowiekiem|nie jesteś robotem|nie jesteś botem", "czy jesteś robotem|czy jesteś człowiekiem",
        "robot olmadığ*|insan olduğunu*|bot olmadığ*|robot musunuz|insan mısınız",
        "вы не робот|вы человек|вы не бот|вы робот|вы, а не робот|ви не робот|ви людина",
        "验证|确认|证明|驗證|確認|證明 ~ 是真人|不是机器人|是人类|不是機器人|是人類|非机器人|正常用户",
        "ロボットではないこと|ロボットでないこと|人間であることを|あなたは人間ですか|로봇이 아님을|로봇이 아닌지|사람인지 확인|사람임을|로봇이 아니라는",
        "nejste robot|inte är en robot|ikke er en robot|nu ești robot|nu sunteți robot|nie ste robot|bukan robot|không phải là robot|không phải là người máy|لست روبوت*|أنك إنسان|δεν είστε ρομπότ",
    ]),
    // The visitor is handed a puzzle.
    rule(Captcha, Text, LIKELY, &[
        "complete|solve|pass|solving|completing|fill in|fill out ~ captcha|recaptcha|hcaptcha|security check|security verification|human verification|challenge below|following challenge|puzzle below|security challenge|verification below|the verification to",
        "enter|type|retype ~ characters|letters|code|text ~ you see|in the image|in this image|in the picture|from the image",
        "verify yourself to continue|verify to continue|tick the box to continue|check the box to continue|click the box below|check the box below|click and hold the button|press & hold|press and hold|slide to verify|slide to complete|captcha required|captcha is required|captcha needed|requires captcha|need captcha|challenge required|challenge verification required|captcha verification required",
        "drag|slide|move ~ slider|puzzle ~ verif*|complete|puzzle",
        "lösen sie|löse|résoudre|résolvez|complét*|resuelv*|complet*|resolv*|risolv*|los de|rozwiąż* ~ captcha|sicherheitsabfrage|sicherheitsüberprüfung|desafio abaixo",
        "geben sie die ~ zeichen", "saisissez les caractères|introduce los caracteres|digite os caracteres|inserisci i caratteri|captcha'yı",
        "введите ~ с картинки|капчу|символы", "пройдите ~ проверку|капчу",
        "完成|进行|進行|协助 ~ 安全验证|人机验证|下方验证|安全驗證|人機驗證|验证后|验证。", "拖动|拖動|按住 ~ 滑块|滑塊", "滑动验证|验证一下|输入图中|画像に表示されている文字|画像認証|자동입력 방지|보안 확인을 완료",
    ]),
    // The visitor is being tested.
    rule(Challenge, Text, SURE, &[
        "checking|verifying|validating|we verify|we check|need to check|need to verify ~ your browser|user browser|your connection to|security of your connection|site connection|connection is secure|you are human|you're human|you are a human|not a bot|not a robot",
        "making sure ~ not a bot|not a robot|human", "review the security of your connection|performing security verification|your request is being verified|your browser is being|verifies you are not a bot",
        "ihr browser wird überprüft|ihr browser wird geprüft|überprüfung ihres browsers|überprüfen ihren browser|prüfen ihren browser|sicherheit ihrer verbindung überprüfen|ob sie ein mensch",
        "vérification de votre navigateur|vérifions votre navigateur|vérifie votre navigateur|vérifier la sécurité de votre connexion",
        "comprobando|verificando|revisando ~ navegador", "revisar la seguridad de tu conexión|revisar a segurança da sua conexão",
        "verifica|controllo|verificando|controllando ~ del browser|tuo browser", "browser wordt gecontroleerd|controleren je browser|controleren uw browser",
        "sprawdzanie|sprawdzamy|weryfikacja ~ przeglądar*", "tarayıcınız* ~ kontrol ed*|doğrulan*",
        "проверка|проверяем|перевірка ~ браузер*", "正在检查|正在验证|正在檢查|正在驗證|正在检测 ~ 浏览器|瀏覽器|连接|連線", "ブラウザを確認して|ブラウザーを確認して|接続のセキュリティを確認|브라우저를 확인하는|브라우저 확인 중|브라우저를 확인하고",
    ]),
    // A page named after the test.
    rule(Challenge, Headline, LIKELY, &[
        "human verification|bot verification|robot check|bot check|browser check|browser verification|bot protection|anti-bot check|robot challenge screen|verifying your request|please wait while we verify your request|please wait for verification|security testing in progress|ddos protection|bot detection",
        "checking device|checking browser|checking connection|device check|device verification|verifying browser|verifying connection|browser integrity check|javascript challenge|challenge validation|antibot challenge page|visitor anti-robot validation|humans only|antibot|anti-bot",
        "人机验证|人机认证|人機驗證|访问验证|проверка на робота",
    ]),
    rule(Captcha, Title, LIKELY, &["captcha|captcha check|captcha challenge|captcha verification|captcha page|i am not a robot|i'm not a robot|ich bin kein roboter|je ne suis pas un robot|no soy un robot|капча|验证码|请输入验证码"]),
    rule(Challenge, Text, WEAK, &["enable javascript and cookies to continue|ddos protection by|allow up to 5 seconds|this process is automatic|this is an automatic process|proof of work"]),
    sign(Text, WEAK, &["turn javascript on|cookies and reload|javascript and cookies|cookies and javascript"]),
    rule(Challenge, Title, SURE, &["please wait 5 seconds"]),
    sign(Subject, WEAK, &["captcha|hcaptcha|recaptcha|verifying"]),
    // Such names also head a second step of signing in, a checkout or a page that is loading.
    rule(Challenge, Headline, WEAK, &[
        "security check|security verification|security checkpoint|security challenge|verification required|site verification|verification|one more step|one last step|attention required|additional verification required|security measure",
        "sicherheitsüberprüfung|sicherheitscheck|sicherheitsabfrage|vérification de sécurité|test de sécurité|contrôle de sécurité|verificación de seguridad|verificação de segurança|controllo di sicurezza|verifica di sicurezza",
        "beveiligingscontrole|kontrola bezpieczeństwa|güvenlik kontrolü|güvenlik doğrulaması|проверка безопасности|安全验证|安全驗證|安全检查|安全限制|验证中心|セキュリティチェック|セキュリティ確認|보안 확인|보안 검사",
    ]),
    rule(Challenge, Title, WEAK, &[
        "just a moment|one moment|one moment, please|please wait|hold on|loading|redirecting|загрузка|challenge|verify|please verify|nur einen moment|einen moment|un instant|un momento|um momento|ci siamo quasi|even geduld|cierpliwości|bir dakika lütfen|один момент|请稍候|請稍候|しばらくお待ちください|잠시만 기다리십시오",
    ]),
    // The visitor is taken for a robot.
    rule(Denied, Text, SURE, &[
        "we have|we've|our system*|our site|our security ~ detected|noticed|seen|received|observed|identified ~ unusual|suspicious|automated|abnormal|irregular|malicious|bot ~ traffic|activity|requests|behavio*|access|queries",
        "we detected|we noticed|we received|we observed ~ unusual|suspicious|automated|abnormal|irregular|malicious|bot ~ traffic|activity|requests|behavio*|access|queries",
        "unusual|suspicious|automated|abnormal|malicious|bot ~ traffic|activity|requests|behavio*|access ~ from your|from this|detected",
        "your|you|this request|requests ~ flagged as|identified as|appears to be|appear to be|look like|looks like|looks similar|appears similar|seems to be|resembles|classified as|detected as|blocked as|rated as|flagged by ~ bot|robot|automated|suspicious|spam|scraper|crawler|malicious|security",
        "think|thinks|believe|suspect ~ you ~ a bot|a robot|automation tools", "access from your|traffic from your|requests from your|visitors from your ~ not allowed|not permitted", "sending automated|bot detected|bad bot|no bots allowed|undeclared automated tool|abuse detection mechanism|to discuss automated access",
        "automated access|automated tool*|automated requests|automated traffic|bots|scraping|crawling|scrapers|crawlers ~ not allowed|not permitted|is prohibited|are blocked|is blocked|has been blocked",
        "ungewöhnliche*|verdächtige*|automatisierte* ~ datenverkehr|aktivität*|anfragen|zugriff* ~ festgestellt|erkannt|von ihre*|aus ihre*",
        "détecté ~ trafic|activité*|comportement ~ inhabituel*|suspect*|exceptionnel|anormal*", "trafic inhabituel|activité inhabituelle|activité suspecte ~ détecté*|provenant|depuis votre",
        "detect* ~ tráfico|actividad|tráfego|atividade* ~ inusual|sospechos*|incomum|suspeit*|anómal*", "rilevato ~ traffico|attività ~ insolit*|sospett*|anomal*",
        "ongebruikelijk*|verdacht* ~ verkeer|activiteit* ~ gedetecteerd|vastgesteld|van uw|van je", "wykry* ~ nietypow*|podejrzan* ~ ruch*|aktywnoś*",
        "olağan dışı|olağandışı|şüpheli|sıra dışı ~ erişim|trafik|etkinlik|aktivite ~ tespit|algıla*", "подозрительн* ~ активност*|трафик*|запрос*", "похожи на автоматические",
        "检测到|檢測到|偵測到|您的|你的 ~ 异常流量|異常流量|异常访问|访问异常|异常请求|存在异常|异常行为|可疑请求", "当前环境异常|识别为网络爬虫|ip存在风险|风控校验|通常と異なるトラフィック|異常なトラフィック|不審なアクセス|不正なアクセス|비정상적인 트래픽|비정상적인 접근|비정상적인 요청|비정상적인 검색",
    ]),
    // The visitor is refused.
    rule(Denied, Text, SURE, &[
        "you have been|you've been|you were|you are|you're ~ blocked|banned|blacklisted|denied access",
        "your ip|your access|your request|your connection|your network|your address|your browser|this request|the request|this ip|access to this|access from your|requests from your ~ been|is|was|are|were ~ blocked|banned|blacklist*|denied|blocklist*|forbidden",
        "your access|your ip|your browsing|access from your|access to this site|access to the site|access to this website ~ been|is|was ~ limited|restricted|suspended|disabled|flagged|paused|not allowed|not authorized",
        "banned|blocked|blacklisted ~ your ip|your access|your request", "blocked|denied|rejected|forbidden ~ by|for|due to|because of|in accordance ~ security|malicious|company policy|naxsi|spamfirewall|firewall|waf|administrative rules|network policy|abuse",
        "your user agent ~ not allowed|blocked|banned", "please set a user-agent|restricted due to a security rule|not allowed to proceed|problem providing the content you requested",
        "unavailable for legal reasons|access cannot be granted",
        "resource|page|site|website|content ~ not available to you|not accessible to you", "your ip|your network|your address|your client|your browser|your connection ~ not allowed|not permitted|not authorized|on a blacklist|on our blacklist|listed in|bad reputation|poor reputation",
        "you|your request|your visit|this request|the request|action you ~ triggered|tripped|violat* ~ security|firewall|filter|rule*|protection", "request|access|connection|visit ~ blocked|denied|rejected|stopped|refused ~ security reasons|security polic*|our firewall|the firewall|security system",
        "vpn*|proxy|proxies|tor|data center|datacenter|hosting provider*|anonymi* ~ not allowed|not permitted|are blocked|is blocked|are banned",
        "ihre ip|ip-bereich|ihr zugriff|ihre anfrage|deine ip|dein zugriff|der zugriff|sie wurden|du wurdest ~ gesperrt|blockiert|verweigert",
        "votre adresse ip|votre ip|votre accès|votre requête|votre demande|vous avez été|l'accès à ~ bloqué*|banni*|interdit*",
        "tu ip|su ip|dirección ip|tu acceso|su acceso|su solicitud|tu solicitud|el acceso a|has sido|seu ip|endereço ip|seu acesso|sua solicitação|sua requisição|você foi|o acesso a ~ bloquead*|denegad*|negado|banid*",
        "indirizzo ip|tuo ip|tuo accesso|tua richiesta|sei stato|l'accesso a ~ bloccat*|negato", "uw ip|je ip|uw toegang|je toegang|uw verzoek|je bent|u bent|de toegang tot ~ geblokkeerd|geweigerd",
        "twój adres ip|twoje ip|twój dostęp|twoje żądanie|zostałeś|dostęp do ~ zablokowan*|zabronion*", "ip adresiniz*|erişiminiz*|isteğiniz* ~ engellen*|reddedil*|yasaklan*",
        "ваш ip|ваш запрос|ваш доступ|вы были|доступ к сайту|доступ к ресурсу|доступ с вашего|доступ к сервису|доступ пользовател* ~ заблокирован*|запрещен|ограничен",
        "您的ip|你的ip|您的访问|您的请求|您的訪問|您的請求|当前访问|您已被|当前请求 ~ 封禁|拦截|阻断|屏蔽|限制|拒绝|封鎖|攔截|阻止|禁止", "请求被拦截|访问被拦截",
        "アクセス|リクエスト|ipアドレス ~ ブロックされ|拒否されました|制限されて|遮断され|制限させて|制限しています", "접근이|접속이|요청이|ip가|액세스가|주소가 ~ 차단|거부되|제한되",
    ]),
    rule(Denied, Headline, LIKELY, &[
        "access denied|access is denied|forbidden|access forbidden|access blocked|request blocked|request rejected|request denied|ip blocked|ip banned|ip address blocked|blocked|denied|banned|blacklisted|forbidden access|block page|security incident detected|web page blocked|web site blocked|error 999|page blocked|site blocked|visitor blocked|not acceptable|request forbidden|access not allowed|access prohibited|unauthorized access|client blocked|connection blocked|security violation|vpn detected|proxy detected|access restricted|connection denied|access temporarily restricted|access temporarily blocked|access limited|ip restricted",
        "zugriff verweigert|zugang verweigert|zugriff verboten|zugriff gesperrt|zugriff blockiert|zugriff eingeschränkt|accès refusé|accès interdit|accès bloqué|acceso denegado|acceso prohibido|acceso bloqueado|acesso negado|acesso bloqueado|acesso proibido",
        "accesso negato|accesso vietato|accesso bloccato|toegang geweigerd|geen toegang|toegang verboden|toegang niet toegestaan|zabroniony dostęp|toegang geblokkeerd|odmowa dostępu|dostęp zabroniony|brak dostępu|dostęp zablokowany|erişim engellendi|erişim reddedildi",
        "доступ запрещен|доступ ограничен|доступ заблокирован|доступ заборонено|访问被拒绝|拒绝访问|禁止访问|访问受限|访问异常|存取被拒|拒絕存取|拒絕訪問|禁止訪問|网站防火墙|アクセス拒否|アクセスが拒否されました|アクセス禁止|접근 거부|액세스 거부|접근 차단|접근 제한",
        "přístup odepřen|åtkomst nekad|adgang nægtet|acces interzis|akses ditolak|truy cập bị từ chối|تم رفض الوصول",
    ]),
    // The stock 403 page of a web server.
    rule(Denied, Headline, WEAK, &["403|403 forbidden|403: forbidden"]),
    rule(Denied, Title, WEAK, &["403"]),
    rule(Denied, Headline, LIKELY, &["error 403|403 error|http 403"]),
    rule(Denied, Title, WEAK, &["406"]),
    // Corpus and usage: a page that is named after the site's defences, and a reply that gives only their verdict.
    about(DEFENCE, rule(Denied, Subject, WEAK, &["firewall|waf|security policy|security alert|mod_security|modsecurity|access control"])),
    rule(Denied, Reply, LIKELY, &["block|deny|reject|ban"]),
    rule(Denied, Text, LIKELY, &[
        "don't have permission to view|don't have permission to access|do not have permission to access|not have permission to view|not authorized to access|not authorized to view|not authorised to access|not allowed to access|not allowed to view|not permitted to access|not have permission to get url|you are unable to access",
        "keine berechtigung|keine zugriffsrechte|n'avez pas la permission|n'avez pas le droit|n'êtes pas autorisé|no tienes permiso|no tiene permiso|não tem permissão|non hai il permesso|non disponi dei permessi|geen toestemming|niet de toestemming ~ zugreifen|zuzugreifen|zugriff|d'accéder|acceder|acessar|aceder|accedere|toegang",
        "nie masz prawa dostępu|nie masz dostępu|erişim izniniz yok|нет прав доступа|нет прав для доступа|没有权限访问|无权访问|無權訪問|アクセスする権限がありません|アクセス権限がありません|접근 권한이 없|접근할 수 있는 권한이 없",
    ]),
    rule(Denied, Text, WEAK, &[
        "do not have access to|don't have access to|keine berechtigung|no tienes permiso|no tiene permiso|não tem permissão",
    ]),
    // The visitor is in the wrong place: something is withheld, and a place is the reason.
    rule(Geo, Text, SURE, &[
        "not available|unavailable|isn't available|aren't available|not yet available|not currently available|no longer available|not accessible|isn't accessible|inaccessible|not viewable|not supported|not offered|not permitted|not allowed|blocked|restricted|been limited|denied|disabled|prohibited|cannot be accessed|can't be accessed|cannot access|can't access|do not operate|does not operate|don't operate|unable to offer|unable to provide|cannot offer|cannot provide|do not accept|don't accept|do not serve|don't serve|do not offer|does not offer|not provide ~ your country|your region|your location|your area|your territory|your jurisdiction|your current location|your current country|your current region|your geograph*|your part of the world|this country|this region|where you are|european countries|european union|european economic|the eu|the eea|in europe|from outside",
        "your country|your region|your location|your territory|your jurisdiction|the country or region|country you are|certain countries ~ blocked|banned|restricted|refused|denied|not supported|not allowed|not permitted|blacklist*", "banned|blocked|blocks|block ~ the country|your country|based on your location|geolocation",
        "you are|you're|you appear|you seem|you may be ~ visiting|accessing|access this|located|connecting|browsing|coming ~ outside|from a country|from a region|from a location|from the eu|from europe|in a country|in a region|in the eu|in the european",
        "visitors|users|readers|customers|access|traffic|connections ~ from outside|outside of|outside the|from the eu|in the eu|the european|in europe ~ blocked|not allowed|not permitted|denied|restricted|cannot|can't|unable",
        "in ihrem land|in deinem land|in ihrer region|in deiner region|aus ihrem land|ihrem standort ~ nicht verfügbar|nicht erreichbar|gesperrt|nicht möglich|nicht zugänglich", "pas disponible|indisponible|pas accessible|inaccessible|bloqué* ~ votre pays|votre région|votre zone|votre localisation",
        "no está disponible|no disponible|não está disponível|não disponível|indisponível|bloquead*|restringid* ~ tu país|su país|tu región|su región|tu ubicación|su ubicación|seu país|sua região|sua localização", "non è disponibile|non disponibile|non è accessibile ~ tuo paese|tua regione|tua area|vostro paese",
        "niet beschikbaar|niet toegankelijk ~ uw land|jouw land|je land|uw regio|jouw regio|je regio", "niedostępn*|nie jest dostępn* ~ twoim kraju|twoim regionie|twojej lokalizacji", "ülkenizde*|bölgenizde* ~ kullanılam*|erişilem*|mevcut değil|hizmet vere*",
        "недоступ*|не доступ*|ограничен*|запрещен*|заблокирован* ~ вашей стран*|вашем регионе|вашего региона", "вашей стране|вашем регионе ~ недоступ*|не доступ*",
        "所在的地区|所在地区|所在的国家|所在国家|所在的地區|所在地區|所在区域|当前地区 ~ 无法|不可用|不支持|不提供|暂未|無法|限制", "お住まいの地域|お住まいの国|お客様の地域|国外から|海外から|国外で|海外で|以外の国|以外の地域 ~ 利用いただけ|利用になれ|利用できません|アクセスできません|制限|ご覧いただけ", "국가에서는|지역에서는|해외에서는 ~ 수 없|제한|지원되지",
    ]),
    // An application's page says as much in passing.
    rule(Geo, Subject, LIKELY, ONLY_IN),
    about(PLACE, rule(Geo, Text, WEAK, ONLY_IN)),
    rule(Geo, Headline, LIKELY, &["country blocked|blocked country|region blocked|geo blocked|geoblocked|geo block|geoblock|geo restricted|geo restriction|geographic restriction|region restricted|restricted region|region not supported|country not supported|unsupported country|unsupported region|region unavailable|location not supported"]),
    // A site's own page words it freely, but has two or more of these: a cause, a culprit, an effect, an appeal.
    rule(Denied, Text, WEAK, &[
        "unusual|suspicious|automated|abnormal|malicious|bot-like|robotic|non-human|excessive ~ traffic|activit*|request*|behavio*|quer*|access|tool*|software|browsing|scraping",
        "large|high|unusual ~ number of requests|volume of requests|amount of requests", "unauthorized activity|unauthorized request|robot policy|anti-bot|antibot|bot protection|web application firewall|against bots|from bots|keep bots|security rule*|attempted attack|were suspicious|potential threat",
        "ungewöhnliche*|verdächtige*|automatisierte*|auffällige* ~ datenverkehr|aktivität*|anfrage*|zugriff*|verhalten",
        "trafic|activité*|requête*|comportement ~ inhabituel*|suspect*|automatis*|anormal*", "tráfico|actividad|solicitudes|tráfego|atividade*|comportam*|traffico|attività|richieste ~ inusual*|sospech*|automatiz*|incomum|suspeit*|insolit*|sospett*|anomal*",
        "gran número de solicitudes|grand nombre de requêtes|grande volume de solicitações|geautomatiseerd*|ongebruikelijk verkeer|verdachte activiteit*|nietypowy ruch|podejrzaną aktywność|şüpheli etkinlik|olağan dışı trafik",
        "автоматические запросы|автоматических запросов|от ботов|异常访问|异常流量|恶意访问|恶意请求|安全威胁|不正アクセス|自動化されたアクセス|大量のアクセス|비정상적인|자동화된",
    ]),
    about(DEFENCE, sign(Text, WEAK, &[
        "from your|with your|on your|due to your|based on your ~ network|ip|computer|connection|location|country|region", "whitelist your|using a vpn|disable your vpn|turn off your vpn|vpn or proxy|proxy or vpn",
        "ihrem netzwerk|ihrer ip|deinem netzwerk|deiner ip|votre réseau|votre adresse ip|de tu red|de su red|sua rede|seu ip|tua rete|uw netwerk|je netwerk|twojej sieci|twojego adresu ip|ağınızdan",
        "вашего ip|вашей сети|вашего адреса|отключите vpn|выключите vpn|您的网络|您的ip|お使いのネットワーク|お客様のipアドレス|사용 중인 네트워크|귀하의 ip",
    ])),
    sign(Text, WEAK, &[
        "access denied|access blocked|access restricted|request blocked|request rejected|request denied|access has been restricted|request has been blocked|temporarily blocked|temporarily banned|we've blocked|we have blocked|we had to block|has been blocked|unblock|be unblocked|regain access|restore access",
        "vorübergehend gesperrt|temporairement bloqué*|bloqueado temporalmente|temporariamente bloqueado|temporaneamente bloccato|tijdelijk geblokkeerd|tymczasowo zablokowan*|geçici olarak engellen*|временно заблокирован*|временно ограничен*|đã bị chặn|已被拦截|一時的に制限|일시적으로 제한",
    ]),
    rule(Denied, Text, WEAK, &["believe|think|feel ~ this|you ~ in error|by mistake|a mistake|some mistake|an error|mistakenly", "blocked in error|if you are a human|if you're a human|if you are not a bot|if you're not a robot"]),
    // The visitor asks too often.
    rule(RateLimit, Text, SURE, &[
        "too many requests|being rate limited|been rate limited|are rate limited|requests too quickly|requests too fast|requests this quickly|doing that too much|few minutes before you try again|api call frequency|too many page requests|browsing too fast|request was throttled|too many downloads|sending too many|making too many|going too fast|too many visits|too many hits|too many connections from|too many page views|too many searches|too many queries|too many attempts|too many accesses|excessive requests|excessive number of requests",
        "rate limit|ratelimit|rate threshold|request limit|rate limits|requests limit ~ exceeded|reached|hit", "exceeded|reached|hit|triggered ~ rate limit*|request limit|number of requests|requests per|calls per",
        "you have|you've|your ip ~ exceeded ~ limit|quota", "you have|you've|you are|you're|your ip ~ making|made|sent|sending|requesting|loading|viewing ~ a lot of requests|too many|too quickly|too fast|too often|too rapidly", "limited|limiting|throttl* ~ your request*|your ip|your connection", "ungewöhnlich viele anfragen|zu viele anfragen|zu viele zugriffe|trop de requêtes|trop de demandes|demasiadas solicitudes|demasiadas peticiones|muitas solicitações|muitas requisições|demasiados pedidos|troppe richieste",
        "te veel verzoeken|te veel aanvragen|zbyt wiele żądań|zbyt wiele zapytań|za dużo zapytań|çok fazla istek|слишком много запросов|слишком много обращений|превышен лимит запросов|забагато запитів|příliš mnoho požadavků|terlalu banyak permintaan",
        "访问|请求|操作|訪問|請求 ~ 过于频繁|太频繁|過於頻繁|频率过|次数过多", "请求过多|請求過多|リクエストが多すぎ|リクエスト数が上限|短時間に大量の|短時間に多数の|요청이 너무 많|너무 많은 요청|과도한 접속",
    ]),
    rule(RateLimit, Headline, LIKELY, &["rate limit|rate limited|ratelimited|rate exceeded|throttled|quota exceeded"]),
    rule(RateLimit, Title, WEAK, &["429|slow down"]),

    // ── Single words. Specimens and usage: however a site puts it, its notice has one, and names the reason. ──

    rule(Denied, Beside(DEFENCE | ROBOTS), LIKELY, &[
        "blocked|banned|blacklist*|blocklist*|denied|rejected|refused|forbidden|intercepted|not allowed|not permitted|not welcome|not have access|not have permission|activated for your",
        "gesperrt|blockiert|geblockt|verweigert|abgelehnt|bloque|bloquee|banni*|refusé*|rejeté*|bloquead*|denegad*|rechazad*|negado|rejeitad*|bloccat*|negato|rifiutat*",
        "geblokkeerd|geweigerd|zablokowan*|odrzucon*|engellen*|reddedil*|blockerad|blokeret|zablokov*|blocat*|estetty|letiltva|diblokir|bị chặn|заблок*|запрещен*|ограничен|ограничили|отклонен*",
        "封禁|封鎖|拦截|攔截|屏蔽|禁止访问|拒绝|ブロックされ|拒否され|遮断|차단|허용되지 않|حظر|محظور|مسدود|נחסמ*|ถูกบล็อก",
    ]),
    rule(Challenge, Beside(ROBOTS), LIKELY, &["verif*|checking|prove|proof of work|überprüf*|comprob*|controler*|weryfik*|doğrula*|провер*|перевір*|验证|驗證"]),
    rule(RateLimit, Beside(DEFENCE | ROBOTS), LIKELY, &["too fast|too quickly|too often|too frequent*|slow down|limit exceeded|слишком част*|频繁"]),

    // A notice that stands alone may put it more loosely still.
    rule(Geo, Alone(PLACE), LIKELY, &["sorry|unfortunately|cannot|can't|unable|don't|do not|does not|not available|unavailable|not allowed|restricted|prohibited|blocked|denied"]),
    rule(Denied, Alone(DEFENCE | ROBOTS | VISIT), LIKELY, &[
        "blocked|denied|rejected|refused|not allowed|not accepted|not acceptable|not authorized|flagged|deny list|denylist|off limits|prohibited|go away",
    ]),
    rule(Denied, Alone(VISIT), LIKELY, &["suspicious|malicious|an attack|hacking|abuse|abusive|violat*"]),
    rule(RateLimit, Alone(DEFENCE | ROBOTS | VISIT), LIKELY, &["limit exceeded|limit reached|the maximum|the limit|faster than|too many|too fast|too quickly|too often|slow down|seconds between"]),

    // ── Hints. Corpus and usage: what block pages tend to mention. ──

    about(PLACE, sign(Text, HINT, &[
        "your country|your region|your location|your territory|your jurisdiction|restricted jurisdiction|restricted country|restricted region|from outside|outside the u*|outside of the u*|from within the|visitors in the|european visitors|european users|eu visitors|eu users|gdpr",
    ])),
    about(VISIT, sign(Text, HINT, &["your request*|this request|requests|your connection|your visit|your client|your system|page views|searches|download limit|opening pages|directory listing"])),
    about(DEFENCE, sign(Text, HINT, &["ip|vpn|user agent|support id|block id|incident id"])),
    sign(Text, HINT, &["unable to process|cannot process|can't process|could not be processed|apologize for the inconvenience|we're sorry|we are sorry|thank you for your interest"]),
    sign(Text, HINT, &["reference|incident|request id|event id|error id|trace id|referenz*|инцидент"]),
    about(ROBOTS, sign(Text, HINT, &["bot|bots|robot*|a human|captcha|scraper*|scraping|crawler*|бот|ботов|робот*|机器人|爬虫|ロボット|로봇"])),
    sign(Text, HINT, &["automat*|proxy|验证码|unusual traffic"]),
    about(DEFENCE, sign(Text, HINT, &["security|firewall|spamfirewall|waf|ddos|suspicious|malicious|abuse|unauthorised|sicherheit*|sécurité|seguridad|segurança|sicurezza|beveilig*|bezpieczeństw*|güvenlik|безопасност*|安全|セキュリティ|防火墙|보안"])),
    sign(Text, HINT, &["site owner|administra*|webmaster|in error|a mistake|an error|beheerder|yönetici*|администра*|管理员|管理者|관리자"]),
    sign(Text, HINT, &["to continue|to proceed|before accessing|try again|please wait|few seconds|enable cookies|fortzufahren|pour continuer|para continuar|per continuare|чтобы продолжить|подождите|继续访问|稍后|続行|계속하려면"]),

    // ── Doubts. Usage: a page about blocks, a missing page and an outage use some of the same words. ──

    sign(Subject, -6, &[
        "how to|how do|how does|how we|how i|what is|what are|what does|why do|why does|why is|why sites|why websites|explained|guide|tutorial|fix|fixing|bypass*|troubleshoot*|history of|tips|faq|frequently asked|glossary|documentation|docs|demo|blog|review|wikipedia|handling|understanding|rate limits|api reference|help center|help centre|pricing",
        "was ist|was sind|qu'est-ce|qué es|qué son|o que é|cos'è|wat is|co to jest|czym jest|nedir|что такое|什么是|什麼是|とは|이란|anleitung|cómo|comment résoudre|как исправить|как обойти|如何|対処法|해결 방법",
    ]),
    sign(Text, -3, &["posted by|posted on|written by|published|min read|comments|replies|this article|this post|this guide|add to cart|add to basket|in stock|isbn|directed by|stands for|status code indicates"]),
    sign(Text, -2, &["websites|sites use|sites show|many sites|some sites|captchas|for example|error means|status means|code means|message means|asks you to|ask you to|asks users|ask visitors|asks visitors|such as when"]),
    sign(Text, -2, &["high demand|heavy load|overloaded|back soon|back shortly|scheduled maintenance|internal server error|something went wrong|session expired|connection refused|permission denied|denied for user|method not allowed"]),
    // One thing on a page may be withheld by place, or until its visitor signs in.
    sign(Text, -3, &["this colour|this color|this product|this item|this offer|this size|this feature|shipping|delivery|select your country|choose your country|select your region|choose your region"]),
    sign(Text, -2, &["please log in|please login|please sign in|logged in|signed in"]),
    sign(Text, -4, &["your account|your password|your card|your payment"]),
    sign(Headline, -2, &["success|ok"]),
    // Docs: Cloudflare's faults 1003 and 1014 are worded like refusals.
    sign(Text, -4, &["direct ip access|cname cross-user"]),
    sign(Subject, -3, &["404|not found|maintenance|wartung*|mantenimiento|manutenção|manutenzione|onderhoud|维护|メンテナンス|점검|contact|kontakt|newsletter|subscribe|log in|login|sign in|sign up|register"]),
];

// Segments of a path, in lower case and without separators. Usage: the defaults of web frameworks and of large sites.

pub(super) const LOGIN_SEGMENTS: &str = "login signin logon signon wplogin userlogin servicelogin authwall \
    anmelden einloggen connexion iniciarsesion entrar accedi inloggen logowanie zaloguj giris";
/// Below these, `login` is a topic.
pub(super) const LOGIN_PARENTS: &str =
    "blog docs doc help wiki tag tags topics articles posts news questions guides search";
