//! What junk pages say, as data. Patterns are written as [those for blocks](crate::observe::block::rules) are, and the
//! comment above a rule says in the same terms what it rests on. Translations are model-written.

use Place::{Headline, Markup, Name, Subject, Text, Title};

use crate::model::JunkKind::{self, Error, Maintenance, NotFound, Placeholder};

/// A stock page's own words, which count wherever they stand.
pub(super) const STOCK: i32 = 8;
/// Enough on a page of a few sentences, and as a heading among a site's menus.
pub(super) const SURE: i32 = 4;
/// Enough on a page that says next to nothing else.
pub(super) const LIKELY: i32 = 3;
/// Enough only as the name of such a page.
const WEAK: i32 = 2;
/// Supports other evidence, and is none itself.
pub(super) const HINT: i32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// Anywhere in the title or the prose.
    Text,
    /// A whole sentence, or a whole part of the title.
    Headline,
    /// A whole part of the title or of a heading, or a whole line.
    Name,
    /// A whole part of the title.
    Title,
    /// Anywhere in the title or the first heading, or on a page of a sentence or two.
    Subject,
    /// In a tag or a script.
    Markup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Says {
    Junk(JunkKind),
    /// What a notice of any kind tends to add.
    Sorry,
    /// The page is real, and only shares some words with junk.
    Doubt,
    NeedsScripts,
    Loading,
}

#[derive(Debug)]
pub(super) struct Rule {
    pub(super) says: Says,
    pub(super) place: Place,
    pub(super) points: i32,
    pub(super) patterns: &'static [&'static str],
}

const fn sign(says: Says, place: Place, points: i32, patterns: &'static [&'static str]) -> Rule {
    Rule { says, place, points, patterns }
}

const fn rule(kind: JunkKind, place: Place, points: i32, patterns: &'static [&'static str]) -> Rule {
    sign(Says::Junk(kind), place, points, patterns)
}

#[rustfmt::skip]
pub(super) static RULES: &[Rule] = &[
    // ── Not found. Corpus for English, Japanese, Spanish and Russian; usage for the rest. ──

    // A sentence about what was asked for.
    rule(NotFound, Text, SURE, &[
        "page|url|file|document|resource|article|post|story|video|content|product|item|listing|job|topic|thread|link|blog|profile|user|address ~ you requested|you have requested|you've requested|looking for|were looking|trying to|tried to|you followed|you entered|you want*|you seek|you asked|you clicked ~ not be found|not found|can't be found|cannot be found|couldn't be found|wasn't found|not exist*|doesn't exist|no longer|removed|deleted|moved|not available|isn't available|unavailable|isn't here|not here|not be located|not be retrieved|cannot be located|expired|doesn't seem|missing|gone|broken",
        "this page|that page|the page|requested page|requested url|requested file|requested resource|requested document|requested content|requested article|this url|this article|this post|this story|this content|this video|this blog|the blog|this profile|this user|this listing|this job|this posting|this product|this item|this thread|this topic|requested topic|requested thread|this document|this file|this link|this tweet ~ not be found|not found|can't be found|cannot be found|couldn't be found|wasn't found|not exist*|doesn't exist|no longer exist*|no longer available|no longer here|been removed|been deleted|was removed|was deleted|isn't available|is not available|is unavailable|doesn't seem to exist|has expired|is missing|gone missing|is gone",
        "can't|cannot|couldn't|could not|can not|unable to|not able to|didn't|did not|weren't able ~ find|locate ~ the page|that page|this page|a page|the requested|the article|that article|the file|the url|that url|the post|the story|the content you|what you're looking|what you were looking|what you are looking|anything at this",
        "page not found|file not found|404 not found|page cannot be found|page can't be found|page does not exist|page doesn't exist|no such page|nothing was found at this|nothing found for|there's nothing here|there isn't anything here|page that doesn't exist|page that does not exist|page that no longer|page you requested was not",
        "seite|datei|artikel|beitrag|inhalt|dokument|url ~ nicht gefunden|existiert nicht|existiert leider nicht|nicht mehr verfügbar|gibt es nicht|gibt es leider nicht|nicht finden|nicht mehr vorhanden|nicht existiert|wurde entfernt|wurde gelöscht",
        "page|fichier|article|contenu|document|url|ressource ~ introuvable|non trouvé*|n'existe pas|n'existe plus|pas été trouvé*|n'est plus disponible|pas pu être trouvé*|été supprimé*", "trouver|trouvons|trouvé ~ la page|cette page",
        "página|archivo|arquivo|artículo|artigo|contenido|conteúdo|noticia|url ~ no encontrad*|no existe|no se encuentra|no se encontró|no se ha encontrado|no fue encontrad*|ya no está|no ha sido encontrad*|não encontrad*|não existe|não foi encontrad*|não pode ser encontrad*|não está mais|inexistente",
        "no se|no hemos|no pudimos|no podemos|no encontr*|não conseguimos|não encontr*|não foi possível ~ la página|esta página|a página|essa página",
        "pagina|url|file|articolo|contenuto ~ non trovat*|non esiste|non è stata trovata|non è più disponibile|niet gevonden|bestaat niet|niet vinden|niet worden gevonden|niet meer beschikbaar|nu a fost găsită|nu există",
        "nie znaleziono|nie ma takiej|nie można znaleźć|nie odnaleziono ~ strony", "strona|strony ~ nie istnieje|nie została znaleziona|nie została odnaleziona|nie znaleziono",
        "sayfa* ~ bulunamad*|bulunamıyor|mevcut değil|ulaşılamıyor|bulamadık|kaldırıl*",
        "страниц*|ресурс|файл|документ|статья|материал|сторінк* ~ не найден*|не существует|удален*|не знайден*|не існує", "нет такой страницы",
        "页面|网页|頁面|網頁|文章|内容|內容|文件|视频|帖子 ~ 不存在|未找到|找不到|没有找到|没找到|被删除|已删除|被刪除|不见了|走丢|無法找到|无法找到", "找不到|未找到|无法找到|没有找到 ~ 页面|网页|頁面|網頁",
        "ページ|ファイル|記事|url|コンテンツ ~ 見つかりません|みつかりません|存在しません|存在しない|ありませんでした|見つけることができ|削除され|掲載期間",
        "페이지*|url|게시물*|게시글*|기사* ~ 찾을 수 없|존재하지 않|삭제되", "존재하지 않는 ~ 페이지*|게시*",
        "halaman ~ tidak ditemukan|tidak dapat ditemukan|tidak ada", "không tìm thấy trang|trang không tồn tại|ไม่พบหน้า|stránka nenalezena|stránka nebyla nalezena|stránka neexistuje|oldal nem található|sivua ei löy*|σελίδα δεν βρέθηκε|הדף לא נמצא|העמוד לא נמצא|الصفحة غير موجودة|صفحه پیدا نشد|صفحه یافت نشد|पृष्ठ नहीं मिला|पेज नहीं मिला",
        "sidan|siden ~ inte hittas|hittades inte|finns inte|ikke fundet|ikke funnet|findes ikke|finnes ikke",
    ]),
    // A name for the page.
    rule(NotFound, Headline, SURE, &[
        "not found|page not found|404 page|404 error page|error 404|404 error|404error|error404|http 404|410 gone|page unavailable|page not available|page is not available|page missing|missing page|page removed|content unavailable|video unavailable|fehler 404|erreur 404|erro 404|errore 404|ошибка 404|404错误|404エラー",
        "article|post|story|product|item|blog|user|profile|content|video|document|resource|object|listing|job|event|category|topic|thread|url|link|image|photo ~ not found|no longer available|does not exist",
        "nicht gefunden|introuvable|no encontrado|no encontrada|não encontrado|não encontrada|non trovato|niet gevonden|nie znaleziono|bulunamadı|не найдено|未找到|見つかりません|tidak ditemukan",
    ]),
    rule(NotFound, Name, LIKELY, &["404|nothing here|no longer available|invalid link|broken link|link expired|no input file specified|nosuchkey"]),
    // However the page words it, its name says that something is absent, and its text that this is an address.
    rule(NotFound, Subject, WEAK, &[
        "not found|cannot get|not be found|couldn't find|could not find|can't find|cannot find|been removed|been deleted|no longer available|no longer exist*|not exist|doesn't exist|nicht gefunden|nicht mehr verfügbar|existiert nicht|non trouvé*|introuvable|n'existe|no encontrad*|no existe|não encontrad*|não existe|non trovat*|non esiste|più disponibile",
        "niet gevonden|bestaat niet|langer beschikbaar|nie znaleziono|nie istnieje|bulunamad*|mevcut değil|не найден*|не существует|не знайден*|找不到|未找到|不存在|見つかりません|みつかりません|찾을 수 없",
    ]),
    // What such a page goes on to say.
    rule(NotFound, Text, WEAK, &[
        "may have|might have|may be|might be|has either|was either|has been|it was|have been|could have ~ moved|removed|deleted|renamed|mistyped|outdated|out of date|broken", "check|typed|typo|mistyped|misspel* ~ url|address|spelling",
        "broken link|incorrect link|outdated link|bad link|dead link|old link|no longer exist*|wrong turn|you're lost|you are lost|you look lost|seem to be lost|404 error|error 404",
        "verschoben|tippfehler|déplacée|mal saisi*|sido movid*|sido eliminad*|sido removid*|foi removid*|stata spostata|stata rimossa|verplaatst|перемещен*|неправильно набран*|была удалена|已被删除|输入的网址|输入有误|주소가 잘못",
    ]),
    rule(NotFound, Text, HINT, &["url|requested|looking for|link|lien|enlace|ссылк*|链接|連結|网址|リンク|링크|주소*"]),
    rule(NotFound, Text, HINT, &["server*|serveur|servidor|serwer*|sunucu*|сервер*|服务器|伺服器|サーバ|서버*"]),
    rule(NotFound, Text, HINT, &["home page|homepage|go back|go home|return to|search|sitemap|site map|startseite|page d'accueil|página de inicio|página principal|página inicial|главную|首页|首頁|トップページ"]),

    // ── Maintenance. Corpus, and the templates of WordPress, Drupal, Joomla, Magento and others; usage for the rest. ──

    rule(Maintenance, Text, SURE, &[
        "down for|closed for|offline for|unavailable for|unavailable due to|offline due to|down due to|undergoing|is under|are under|currently under|site under|system under|currently in|site is in|we're performing|we are performing|currently performing|doing some|making some|make some|carrying out|are conducting|we're running ~ maintenance|maintainance|maintenence|upgrade*|an update|updates|improvements",
        "maintenance in progress|maintenance is in progress|maintenance is underway|maintenance mode|maintenance break",
        "site|website|store|shop|service|system|server|servers|forum|app ~ being updated|being upgraded|temporarily offline|temporarily closed|currently offline|taken offline|being serviced", "we're|we are ~ updating|upgrading|improving|improvements to|changes to|updates to ~ site|website|our store|the store|system*|server*|platform",
        "wartungsmodus", "wegen|aufgrund|führen|derzeit|zurzeit|momentan|gerade|aktuell|finden ~ wartung*|gewartet", "seite|website|webseite|shop ~ wird gerade|wird derzeit|wird zurzeit ~ aktualisiert|überarbeitet",
        "site|service|actuellement|sommes|boutique|serveur ~ en maintenance|cours de maintenance|pour maintenance|cause de maintenance", "opération de maintenance|maintenance en cours|effectuons une maintenance",
        "sitio|web|página|estamos|sistema|servicio|tienda|site|loja|portal ~ en mantenimiento|de mantenimiento|por mantenimiento|em manutenção|para manutenção|por manutenção|uma manutenção", "modo mantenimiento|modo de manutenção",
        "sito|siamo|servizio|sistema ~ in manutenzione|per manutenzione|di manutenzione", "manutenzione in corso",
        "website|site|webshop|momenteel|wegens|vanwege|bezig ~ onderhoud*", "przerwa techniczna|trwają prace", "bakım çalışması|bakımdayız|bakım modu*|site bakımda|sitemiz bakım*",
        "технические работы|технических работ|техническом обслуживании|на техническое обслуживание|профилактические работы|технічні роботи|режиме обслуживания",
        "网站|系统|網站|系統|服务器|正在|站点 ~ 维护中|維護中|升级中|升級中|升级维护|进行维护|進行維護|正在维护|停机维护", "メンテナンス中|メンテナンスを行って|メンテナンスを実施して|メンテナンスのため|점검중|점검으로|sedang dalam pemeliharaan|sedang dalam perbaikan|đang bảo trì|đang được bảo trì|ปิดปรับปรุง|تحت الصيانة|probíhá údržba|underhåll pågår",
    ]),
    rule(Maintenance, Headline, LIKELY, &[
        "under maintenance|site maintenance|scheduled maintenance|planned maintenance|system maintenance|server maintenance|maintenance page|site offline|site is offline|website offline|planned upgrade|scheduled downtime|we'll be back|we'll be right back|be right back",
        "wartungsarbeiten|en maintenance|en mantenimiento|em manutenção|in manutenzione|in onderhoud|prace techniczne|维护中|維護中|系统维护|网站维护|系統維護|系统升级|서비스 점검|시스템 점검|점검 안내",
    ]),
    // Also the name of a trade.
    rule(Maintenance, Name, WEAK, &["maintenance|website maintenance|wartung|mantenimiento|manutenção|manutenzione|onderhoud|bakım|техническое обслуживание|メンテナンス"]),
    rule(Maintenance, Text, WEAK, &["scheduled|planned|routine|essential|temporary|some ~ maintenance|downtime"]),
    rule(Maintenance, Text, WEAK, &[
        "be back|back online|back up|be available|be up|up and running|will return|resume ~ soon|shortly|in a|within|as soon|momentarily|later", "be right back|back soon|back shortly",
        "wieder ~ erreichbar|verfügbar|für sie da|online", "gleich zurück|bald zurück|de retour|revenons|volveremos|volvemos|de vuelta|voltaremos|voltamos|torneremo|snel terug|zo terug|скоро вернемся|恢复访问|再開",
    ]),

    // ── Errors. Corpus, and the stock pages of servers, proxies and frameworks; usage for the rest. ──

    rule(Error, Text, STOCK, &[
        "server error in ~ application", "error establishing a database connection|critical error on this website|critical error on your website|whitelabel error page|the server encountered an internal error or|website encountered an unexpected error|there has been an error processing your request",
        "fatal error: uncaught|parse error: syntax error|fatal error: call to|fatal error: allowed memory|fatal error: maximum execution|fatal error: require*|fatal error: class|fatal error: cannot|you have debug = true|microsoft ole db provider for|error occurred while processing request|requested url could not be retrieved",
    ]),
    rule(Error, Headline, SURE, &[
        "internal server error|internal error|server error|bad gateway|gateway timeout|gateway time-out|service unavailable|service temporarily unavailable|bad request|request timeout|request time-out|method not allowed|not implemented|proxy error|application error|runtime error|database error|database connection error|fatal error|system error|configuration error|parser error|compilation error|unexpected error|unknown error|critical error",
        "request-uri too long|request-uri too large|request entity too large|misdirected request|invalid url|invalid request|invalid hostname|bandwidth limit exceeded|resource limit is reached|backend fetch failed|guru meditation|guru mediation|no healthy upstream|web server is down|connection timed out|origin is unreachable|origin dns error|dns resolution error|ssl handshake failed|invalid ssl certificate|a timeout occurred|wordpress error|request could not be satisfied|connection failed",
        "fehlerhafte anfrage|ungültige anfrage|requête incorrecte|solicitud incorrecta|nieprawidłowe żądanie|неверный запрос|请求错误|잘못된 요청|interner serverfehler|serverfehler|datenbankfehler|erreur interne du serveur|erreur serveur|erreur interne|service indisponible|error interno del servidor|error del servidor|servicio no disponible|erro interno do servidor|erro no servidor|serviço indisponível|errore interno del server|interne serverfout|błąd serwera|sunucu hatası|внутренняя ошибка сервера|ошибка сервера|服务器错误|服务器内部错误|系统错误|系统发生错误|伺服器錯誤|サーバーエラー|システムエラー|서버 오류",
    ]),
    rule(Error, Text, SURE, &[
        "an error|unexpected error|internal error|server error|application error|an exception|unhandled exception|technical error|unknown error|a problem|following error*|database error|side exception ~ occurred|occured|encountered|were found", "encountered|experienced|ran into|there was|there has been|that's ~ an error|internal error|unexpected error|a problem|temporary error|technical problem",
        "something went wrong|something has gone wrong|something's gone wrong|something is technically wrong|looks like something went|something broke", "experiencing|having ~ technical difficult*|technical issue*|technical problem*",
        "unable to|could not|couldn't|can't|cannot|failed to|error ~ connect*|select|establish ~ database|mysql|db|server|backend|origin|upstream", "page|site|website ~ cannot be displayed|can't be displayed|could not be loaded|cannot be loaded|failed to load|isn't working", "database|mysql|sql|db ~ connection failed|query failed|query error|syntax|has gone away",
        "server|service|site|website|application|board|forum ~ temporarily unavailable|currently unavailable|temporarily unable|unable to handle|unable to complete your|too busy|overloaded|not responding|didn't respond|over capacity|is unavailable|temporarily down|failed to start",
        "sqlstate|too many connections|access denied for user|upstream connect error|traceback most recent call|stack trace|uncaught exception|no server is available|fastly error|could not understand|invalid response from|wp-config.php", "warning|notice ~ php on line|mysql*|require*|include*",
        "fehler ~ aufgetreten", "etwas ist schief*|ist etwas schief*|vorübergehend nicht erreichbar|vorübergehend nicht verfügbar|aufbau einer datenbankverbindung|erreur est survenue|erreur s'est produite|temporairement indisponible|momentanément indisponible|connexion à la base de données",
        "producido un error|ocurrido un error|ocurrió un error|algo salió mal|algo ha ido mal|ocorreu um erro|algo deu errado|temporariamente indisponível|verificato un errore|qualcosa è andato storto|fout opgetreden|iets misgegaan|ging iets mis|wystąpił błąd|coś poszło nie tak|hata oluştu|terjadi kesalahan|đã xảy ra lỗi|حدث خطأ",
        "произошла ошибка|что-то пошло не так|временно недоступен|ошибка установки соединения|сталася помилка|发生错误|發生錯誤|出错了|服务器繁忙|系统繁忙|数据库连接|エラーが発生しました|障害が発生|ページが表示できません|ページを表示できません|データベース接続|に失敗しました|오류가 발생*",
    ]),
    rule(Error, Name, LIKELY, &["error|error page|site error|page error|error 500|500 error|temporarily unavailable|fehler|erreur|erro|errore|fout|błąd|hata|ошибка|错误|錯誤|エラー|오류"]),
    rule(Error, Name, WEAK, &["oops|whoops|unavailable|exception"]),
    // However the page words it, its name says that something has failed, and its text that this is a server.
    rule(Error, Subject, WEAK, &[
        "error|exception|http status|could not connect|unable to connect|failed to|gateway|fehler*|erreur|erro|errore|fout|błąd|hata*|ошибка|错误|錯誤|エラー|오류",
        "service|servicio|serviço|servizio|dienst|serwis|сервис|服务|服務|서비스 ~ unavailable|nicht|inaccessible|no disponible|indispon*|non disponibile|niet beschikbaar|niedostępn*|недоступен|不可用|중지",
    ]),
    rule(Error, Text, HINT, &["server*|serveur|servidor|serwer*|sunucu*|сервер*|服务器|伺服器|サーバ|서버*|proxy|database"]),
    rule(Error, Text, HINT, &["request|anfrage|requête|solicitud|petición|pedido|richiesta|verzoek|żądani*|запрос*|请求|請求|リクエスト|요청*"]),
    rule(Error, Text, HINT, &["administrator|webmaster|error code|request id|ray id|nginx|apache|varnish|cloudflare|refresh*|reload*|problem persists|been notified|on line|logs|log"]),

    // ── Placeholders. Corpus, and the stock pages of servers, hosts and registrars; usage for the rest. ──

    // A server that has been given no site.
    rule(Placeholder, Text, STOCK, &[
        "web server is successfully installed|web server software is running but no content|default welcome page used to test|used to test the proper operation of|you've successfully installed tomcat|owner of this web site has not put up|caddy web server is ready|have not uploaded the site content|future home of something quite cool|default page: it works",
    ]),
    rule(Placeholder, Headline, SURE, &[
        "welcome to nginx|welcome to openresty|welcome to tengine|welcome to centos|welcome to xampp|it works|caddy works|iis windows server|iis windows|iis7|iis8|microsoft internet information services|default web site page|default website page|default page|default web page|default site|domain default page|web server's default page|default parallels plesk*|placeholder page|apache is functioning normally|站点创建成功|没有找到站点",
        "account suspended|website suspended|site suspended|domain suspended|website expired|domain expired|account expired|site not found|website not found|domain not found|site not configured|domain not configured|unknown domain|unknown site|no such app|website disabled|site disabled|store unavailable|site is not available|parked domain|domain parked|domain for sale|domain parking|intentionally blank|example domain",
    ]),
    rule(Placeholder, Text, SURE, &[
        // For sale, parked or lapsed.
        "domain|this website|this site|this web page ~ for sale|available for purchase|is parked|been parked|parked free|has expired|is expired|pending renewal|been registered|was registered|is registered at|is registered with|recently registered|just registered|is reserved|been reserved|been seized", "buy this domain|purchase this domain|get this domain|inquire about this domain|own this domain|parked free|parked by|parked at|parked domain name|site name reserved|com is for sale|net is for sale|org is for sale|may be for sale",
        // Suspended or closed.
        "this account|this site|this website|this web site|this domain|this blog|this store|this shop|hosting account|this service|this app|web app ~ been suspended|is suspended|been disabled|been deactivated|has expired|is stopped|no longer active|been archived or", "this store|this shop ~ unavailable", "contact your hosting provider",
        // Not set up.
        "domain|this site|this website|this address|hostname|host name ~ not configured|not been configured|isn't connected|not connected to|not associated with|not linked to|not yet been set up|not been published|isn't published|not set up|not pointed",
        "no website|no site|no web site ~ configured|at this address|here", "not yet uploaded|not been uploaded|hasn't uploaded|deleted this site|deleted this blog|when we launch|until we launch", "couldn't find the domain|there isn't a github pages site|nothing here, yet|site you were looking for|site you are looking for|is the default page|is the default index|upload your website|upload your web site|replace this file|replace this page", "future home of|web app is running and waiting|test page for the|server test page|mindblown: a blog about|this is your first post",
        // Not built.
        "site|website|page|web site|store|shop|blog|homepage ~ under construction|coming soon|launching soon|under development|being built|opening soon|will be available soon|in the works|on its way|launch soon|under reconstruction", "we're|we are ~ launching soon|coming soon|under construction|opening soon|building our new|working on our new|working on something",
        "domain|domaine|dominio|domein*|domena|alan adı|домен* ~ zum verkauf|zu verkaufen|kaufen|geparkt|registriert|reserviert|à vendre|en vente|été enregistré|été réservé|en venta|a la venta|à venda|in vendita|te koop|geregistreerd|gereserveerd|na sprzedaż|satılık|продается|припаркован|истек|зарегистрирован|не прилинкован",
        "hier entsteht|hier entstehen|noch keine inhalte", "seite|website|webseite|site|sitio|sito|página|pagina|web|strona|сайт ~ im aufbau|en construction|en cours de construction|en construcción|em construção|in costruzione|in aanbouw|in opbouw|w budowie|в разработке|на реконструкции|yapım aşamasında",
        "cuenta|conta|compte|sitio|сайт*|аккаунт|хостинг* ~ sido suspendid*|foi suspens*|été suspendu|приостановлен*|отключен",
        "域名 ~ 出售|转让|已过期|已到期|未绑定|没有绑定", "网站建设中|网站正在建设|網站建置中|網站建設中|站点已暂停|站点已停止|网站暂时无法访问", "ドメイン ~ 取得されて|販売|有効期限|設定されていません", "無効なurlです|ただいま準備中|只今準備中|サーバーの初期ページ|준비중입니다|준비 중입니다|호스팅 기간",
    ]),
    rule(Placeholder, Headline, LIKELY, &[
        "coming soon|coming soon page|under construction|launching soon|opening soon|re-opening soon|reopening soon|im aufbau|demnächst verfügbar|en construction|bientôt disponible|en construcción|próximamente|em construção|em breve|in costruzione|prossimamente|binnenkort online|yapım aşamasında|çok yakında|скоро открытие|建设中|敬请期待|準備中|工事中",
    ]),
    rule(Placeholder, Subject, WEAK, &["coming soon|under construction|parked|suspended|default page|plesk"]),
    rule(Placeholder, Text, WEAK, &["stay tuned|notify me|get notified|be notified|be the first to know|we're launching|check back soon|using password|related searches|sponsored listings|make an offer|domain owner|owner of this|if this is your|site owner|control panel|dns"]),
    // Corpus and reports: the key that parking services show to ad blockers, and where their pages come from.
    rule(Placeholder, Markup, STOCK, &[
        "data-adblockkey|window.park|sedoparking.com|parkingcrew.net|bodis.com/|parking-lander|href=\"/lander|adsense/domains/caf.js|parklogic.com|cgi-sys/defaultwebpage|cgi-sys/suspendedpage",
    ]),

    // ── What goes with a notice of any kind. ──

    sign(Says::Sorry, Text, HINT, &[
        "sorry|apolog*|oops|whoops|unfortunately|inconvenience|your patience|leider|entschuldig*|désolé*|lo sentimos|disculp*|desculp*|spiacenti|helaas|przepraszamy|üzgünüz|извините|сожалению|抱歉|对不起|申し訳|죄송",
    ]),
    sign(Says::Sorry, Text, HINT, &["try again|check back|come back|temporar*|später|réessayer|más tarde|mais tarde|più tardi|позже|稍后|しばらく|잠시 후"]),
    sign(Says::Sorry, Markup, HINT, &["noindex|NOINDEX"]),

    // ── Doubts. Usage: writing about errors, a search that found nothing, and a form's own messages. ──

    sign(Says::Doubt, Subject, -8, &[
        "how to|how do|how can|how i|how we|what is|what are|what does|why do|why does|why is|explained|guide|tutorial|fix|fixes|fixed|fixing|solved|solution*|troubleshoot*|history of|tips|faq|glossary|examples|best|ways to|template*|wikipedia|handling|understanding|customi*|creating|designing|stack overflow|mdn|issue|bug|release notes|changelog",
        "was ist|was bedeutet|beheben|qu'est-ce|qué es|qué significa|o que é|cos'è|wat is|co to jest|nedir|что такое|что значит|什么是|とは|이란|anleitung|cómo|comment|come risolvere|как исправить|如何|怎么|解决|対処法|解決|해결",
    ]),
    sign(Says::Doubt, Subject, -8, &["search results|results for|you searched|search for|no results|suchergebnis*|résultats de|resultados de|resultados para|risultati|zoekresultaten|wyniki wyszukiwania|arama sonuç*|результаты поиска|搜索结果|検索結果|검색결과"]),
    sign(Says::Doubt, Title, -5, &["search|suche|recherche|buscar|búsqueda|busca|поиск|cart|shopping cart|basket"]),
    sign(Says::Doubt, Text, -7, &["no results|0 results|matched your|match your|matching your|your search for|your search did|your search returned|your query|different keywords|keine treffer|keine ergebnisse|aucun résultat|sin resultados|nenhum resultado|nessun risultato|по вашему запросу"]),
    sign(Says::Doubt, Text, -3, &["posted by|written by|min read|in this article|in this post|this guide|this tutorial|isbn|directed by|status code indicates|error means|status means|code means|message means|for example|stands for|occurs when|happens when|add to cart|add to basket|not available in"]),
    sign(Says::Doubt, Text, -5, &["submitting the form|submitting this form|sending your message|your submission|your message could|your message has|hard-refreshing"]),

    // ── Script shells. Corpus and usage. ──

    sign(Says::NeedsScripts, Text, 0, &[
        "enable|turn on|activate|requires|require|need|needs|without|allow|activer|activez|aktivieren|activa*|habilit*|ative|abilita*|attiva*|włącz*|включите|启用|开启|啟用 ~ javascript|js",
        "javascript ~ required|disabled|enabled|not available|turned off|needed|aktivier*|deaktiviert|désactivé|requis|desactivado|desativado|disabilitato|inschakelen|отключен|有効|無効|활성화",
        "your browser|your current browser|this browser ~ isn't compatible|not compatible|not supported|isn't supported|no longer supported|outdated|out of date", "download|upgrade|update|use|switch to ~ supported browser*|modern browser*|your browser",
    ]),
    sign(Says::Loading, Headline, 0, &[
        "loading|now loading|loading page|page loading|loading app|loading application|loading content|loading, please wait|please wait|initializing|connecting|one moment|wird geladen|lädt|laden|chargement|chargement en cours|cargando|carregando|caricamento|ładowanie|yükleniyor|загрузка|加载中|正在加载|載入中|読み込み中|로딩 중|로딩중",
    ]),
];
