use forbear::Reason;

use crate::site::*;

#[tokio::test(start_paused = true)]
async fn robots_txt_is_obeyed_for_each_url_and_each_hop() {
    let rules = format!("{}\nUser-agent: mybot\nDisallow: /cart\nCrawl-delay: 10\n", "#".repeat(5000));
    let site = Site::new(move |seen| match &seen.url[14..] {
        "/robots.txt" if seen.repeats == 0 => answer(503, &[], ""),
        "/robots.txt" => answer(200, &[], script(rules.as_bytes().chunks(1000).map(|part| Step::Data(part.into())))),
        "/moved" => answer(302, &[("location", "/cart/2")], ""),
        _ => page(),
    });
    let gets = ["https://a.test/cart/1", "https://a.test/moved"].map(forbear_reqwest::Request::from);
    let requests = [post("https://a.test/a").into()].into_iter().chain(gets);
    let mut crawl = site.crawl(requests).with_robots("mybot").with_streaming_above(10);
    let all: Vec<_> = results(&mut crawl).await.into_iter().map(|(_, result)| result).collect();
    assert_eq!(all, [Ok("page".into()), Err(Reason::RobotsDisallowed), Err(Reason::RobotsDisallowed)]);

    let seen = site.seen();
    let asked: Vec<_> = seen.iter().map(|seen| (seen.method.as_str(), &seen.url[14..], seen.body.is_some())).collect();
    let file = ("GET", "/robots.txt", false);
    assert_eq!(asked, [file, file, ("POST", "/a", true), ("GET", "/moved", false)]);
    assert_eq!((seen[3].at - seen[2].at).as_secs(), 10);
}

#[tokio::test(start_paused = true)]
async fn a_redirect_out_of_scope_is_not_followed() {
    let site = Site::new(|seen| match seen.url.as_str() {
        "https://a.test/0" => answer(302, &[("location", "https://b.test/")], ""),
        "https://a.test/1" => answer(302, &[("location", "/there")], ""),
        _ => page(),
    });
    let all =
        results(&mut site.crawl(urls("a.test", 2)).with_redirect_scope(|url| url.domain() == Some("a.test"))).await;
    assert_eq!((&all[0].1, &all[1].1, site.seen().len()), (&Err(Reason::OutOfScope), &Ok("page".into()), 3));
}
