//! A queue that obeys robots.txt.

use forbear::{Fault, Outcome, Reason, Response};
use serde_json::json;

use crate::rig::{Rig, START, article, get, redirect, seen, small};

const MINUTE: u64 = 60_000;
const RULES: &str = "User-agent: *\nDisallow: /\n\nUser-agent: mybot\nDisallow: /1";

fn rig() -> Rig {
    Rig::new(|_, options| options.robots = Some("MyBot/2.0".into()))
}

fn answer(status: u16, body: &'static str) -> Outcome<'static> {
    Response::new(status).text(body).into()
}

/// Runs with `file` answering for robots.txt, by the time since the start, and every page good.
fn run(rig: &mut Rig, mut file: impl FnMut(u64) -> Outcome<'static>) {
    rig.run_with(|attempt, now| match attempt.robots_for {
        Some(_) => (json!({}), file(now - START)),
        None => (json!({}), seen(article()).into()),
    });
}

fn page_times(rig: &Rig) -> Vec<u64> {
    rig.sent.iter().filter(|(_, attempt)| attempt.robots_for.is_none()).map(|(at, _)| at - START).collect()
}

#[test]
fn the_file_comes_first_and_once_and_nothing_goes_to_a_forbidden_path() {
    let mut rig = rig();
    rig.push_pages(3);
    run(&mut rig, |_| answer(200, RULES));
    assert_eq!(rig.urls(), ["https://a.test/robots.txt", "https://a.test/0", "https://a.test/2"]);
    assert_eq!(
        rig.failed.iter().map(|it| (it.reason, it.retryable)).collect::<Vec<_>>(),
        [(Reason::RobotsDisallowed, false)]
    );
}

#[test]
fn each_hop_is_checked_by_its_own_origin_which_gets_no_secret() {
    let mut rig = rig();
    rig.push("http://a.test/0");
    rig.run_with(|attempt, _| match attempt.job.url() {
        "http://a.test/robots.txt" => (json!({}), answer(404, "")),
        "https://a.test/robots.txt" => (json!({}), seen(redirect(301, "https://cdn.test/rules")).into()),
        "https://cdn.test/rules" => (json!({}), answer(200, RULES)),
        _ => (json!({}), seen(redirect(301, "https://a.test/1")).into()),
    });
    let has_secret = |at: usize| !rig.sent[at].1.drop_headers.contains(&"authorization".into());
    assert_eq!([0, 1, 2, 3].map(has_secret), [true, true, false, false]);
    assert_eq!((rig.sent.len(), rig.failed[0].reason), (4, Reason::RobotsDisallowed));
}

#[test]
fn a_missing_file_allows_all() {
    for (status, body) in [
        (404, ""),
        (401, ""),
        (403, "<html><head><title>403 Forbidden</title></head></html>"),
        (403, "<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"),
        (200, "<!DOCTYPE html><title>Our blog</title><pre>\nUser-agent: *\nDisallow: /\n</pre>"),
        (200, "\n<HTML><pre>\nUser-agent: *\nDisallow: /\n</pre>"),
        (200, "# Access denied to bots. Too many requests will be blocked\nUser-agent: *\nDisallow: /captcha"),
    ] {
        let mut rig = rig();
        rig.push_pages(3);
        run(&mut rig, |_| answer(status, body));
        assert_eq!((rig.sent.len(), rig.delivered.len()), (4, 3), "{status} {body}");
    }
}

#[test]
fn an_error_or_a_block_page_holds_the_host_until_the_file_is_read() {
    let challenge = Response::new(200).header("cf-mitigated", "challenge").text("<title>Just a moment...</title>");
    let banned = answer(403, "<h1>Your IP has been blocked</h1>");
    for refusal in [answer(503, ""), answer(501, ""), answer(429, ""), banned, challenge.into()] {
        let mut rig = rig();
        rig.push_pages(3);
        run(&mut rig, |at| if at < 5 * MINUTE { refusal.clone() } else { answer(200, RULES) });
        assert!(page_times(&rig)[0] >= 5 * MINUTE, "{refusal:?}");
        assert_eq!((rig.delivered.len(), rig.failed.len()), (2, 1), "{refusal:?}");
    }
}

#[test]
fn a_file_that_never_comes_ends_the_run_with_dead_letters() {
    for refusal in [answer(500, ""), answer(429, ""), Fault::ConnectFailed.into()] {
        let mut rig =
            Rig::new(|policy, options| (policy.patience_ms, options.robots) = (15 * MINUTE, Some("*".into())));
        rig.push_pages(2000);
        run(&mut rig, |_| refusal.clone());
        assert!(page_times(&rig).is_empty() && rig.sent.len() < 400, "{refusal:?}: {}", rig.sent.len());
        assert!(rig.failed.len() >= 2000 && rig.failed.iter().all(|failure| failure.retryable), "{refusal:?}");
        assert!(rig.now - START < 60 * MINUTE, "{refusal:?}");
    }
}

#[test]
fn a_host_that_is_not_there_fails_as_it_would_have_without_the_file() {
    for (fault, reason) in
        [(Fault::NameNotFound, Reason::NameNotFound), (Fault::BadCertificate, Reason::BadCertificate)]
    {
        let mut rig = rig();
        rig.push_pages(3);
        run(&mut rig, |_| fault.into());
        assert!(rig.failed.len() >= 3 && rig.failed.iter().all(|failure| failure.reason == reason));
        assert!(rig.now - START < 1000);
    }
}

#[test]
fn an_outage_at_the_start_loses_no_page() {
    let mut rig = rig();
    rig.push_pages(50);
    run(&mut rig, |at| if at < 5 * MINUTE { Fault::ConnectFailed.into() } else { answer(404, "") });
    assert_eq!(rig.delivered.len(), 50);
}

#[test]
fn the_crawl_delay_is_the_least_gap_up_to_its_bound() {
    for (file, gap) in [("User-agent: *\nCrawl-delay: 2.5", 2500), ("User-agent: *\nCrawl-delay: 86400", 5 * MINUTE)] {
        let mut rig = rig();
        rig.push_pages(3);
        run(&mut rig, |_| answer(200, file));
        assert_eq!(page_times(&rig), [50, 50 + gap, 50 + 2 * gap]);
    }
}

#[test]
fn the_file_is_read_again_after_a_day_and_the_old_one_serves_if_that_fails() {
    const SLOW: &str = "User-agent: *\nCrawl-delay: 300";
    for (later, pages) in [(answer(200, "User-agent: *\nDisallow: /"), 288), (answer(500, ""), 300)] {
        let mut rig = rig();
        rig.push_pages(300);
        run(&mut rig, |at| if at == 0 { answer(200, SLOW) } else { later.clone() });
        let mut fetches = rig.sent.iter().filter(|(_, attempt)| attempt.robots_for.is_some());
        assert_eq!((fetches.nth(1).unwrap().0 - START) / MINUTE, 24 * 60);
        assert_eq!(rig.delivered.len(), pages);
    }
}

#[test]
fn a_file_whose_redirects_lead_nowhere_allows_all() {
    let mut rig = rig();
    rig.push_pages(3);
    run(&mut rig, |_| seen(redirect(302, "https://a.test/robots.txt")).into());
    assert_eq!(rig.delivered.len(), 3);
}

#[test]
fn identities_share_one_fetch_and_each_waits_for_it() {
    let mut rig = rig();
    for name in ["ann", "bob"] {
        (1..3).for_each(|page| _ = rig.queue.push(get(&format!("https://a.test/{page}")).with_identity(name), START));
    }
    run(&mut rig, |_| answer(200, RULES));
    assert_eq!(rig.urls(), ["https://a.test/robots.txt", "https://a.test/2", "https://a.test/2"]);
}

#[test]
fn a_canary_keeps_to_the_crawl_delay() {
    let mut rig = rig();
    rig.push_pages(3);
    rig.run_with(|attempt, _| match attempt.job.url() {
        "https://a.test/robots.txt" => (json!({}), answer(200, "User-agent: *\nCrawl-delay: 10")),
        "https://a.test/2" => (json!({}), seen(small(7)).into()),
        _ => (json!({}), seen(article()).into()),
    });
    assert!(rig.sent.last().unwrap().1.canary_of.is_some());
    assert_eq!(page_times(&rig), [50, 10_050, 20_050, 30_050]);
}

#[test]
fn a_fetch_that_the_pump_cannot_make_fails_the_job_that_it_was_for() {
    let mut rig = rig();
    rig.push_pages(3);
    let fetch = rig.next_attempt();
    rig.queue.cancel(fetch.id, START).unwrap();
    run(&mut rig, |_| answer(404, ""));
    assert_eq!((Some(rig.failed[0].id), rig.delivered.len()), (fetch.robots_for, 2));
}

#[test]
fn the_fetch_has_neither_the_body_nor_the_conditions_of_the_page_that_asked() {
    let mut rig = rig();
    rig.queue.push(get("https://a.test/0").with_method("POST"), START);
    let fetch = rig.next_attempt();
    assert_eq!((fetch.job.method(), fetch.has_body), ("GET", false));
    for name in ["content-length", "range", "if-none-match"] {
        assert!(fetch.drop_headers.contains(&name.into()), "{name}");
    }
}

#[test]
fn a_file_that_comes_only_after_the_patience_is_spent_is_read_in_the_second_pass() {
    let mut rig = Rig::new(|policy, options| (policy.patience_ms, options.robots) = (MINUTE, Some("mybot".into())));
    rig.push_pages(3);
    rig.run_watching(|attempt, rig| match attempt.robots_for {
        Some(_) if rig.failed.is_empty() => (json!({}), answer(500, "")),
        Some(_) => (json!({}), answer(200, RULES)),
        None => (json!({}), seen(article()).into()),
    });
    assert_eq!(rig.failures()[..3], [(Reason::RobotsUnread, true); 3]);
    assert_eq!(rig.delivered.len(), 2);
}
