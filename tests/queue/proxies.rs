//! A list of proxies, of which some are dead.

use forbear::Reason;
use serde_json::{Value, json};

use crate::rig::*;

/// One job at a time, with one attempt each, so that any failure which is not excused loses its page.
fn rig(proxies: u32) -> Rig {
    Rig::new(|policy, options| {
        (options.proxies, options.concurrency) = (proxies, 1);
        (policy.retry.attempts, options.second_pass) = (1, false);
    })
}

fn push_plain_pages(rig: &mut Rig, count: usize) {
    (0..count).for_each(|page| _ = rig.push(&format!("http://a.test/{page}")));
}

fn unreached() -> Value {
    json!({ "fault": "proxy_failed", "sent": false })
}

fn taken(rig: &Rig) -> Vec<u32> {
    rig.sent.iter().map(|(_, attempt)| attempt.proxy.unwrap()).collect()
}

#[test]
fn a_dead_proxy_costs_no_page_and_is_rested() {
    let status = |status: u16| json!({ "status": status });
    for failure in [unreached(), status(407), status(502), status(503), json!({ "fault": "connection_lost" })] {
        let mut rig = rig(2);
        push_plain_pages(&mut rig, 10);
        rig.run(|it| if it.proxy == Some(0) { failure.clone() } else { article() });
        assert_eq!((rig.delivered.len(), rig.sent.len()), (10, 11), "{failure}");
    }
}

#[test]
fn a_proxy_is_probed_at_doubling_gaps_and_takes_its_share_once_it_is_back() {
    let mut rig = rig(2);
    rig.push_pages(200);
    rig.run_with(|it, now| {
        (json!({}), seen(if it.proxy == Some(0) && now < START + 5000 { unreached() } else { article() }).into())
    });
    let seconds = rig.sent.iter().filter(|(_, it)| it.proxy == Some(0)).map(|(at, _)| (at - START) / 1000);
    assert_eq!(seconds.take(4).collect::<Vec<_>>(), [0, 1, 3, 7]);
    assert_eq!(taken(&rig).iter().rev().take(20).sum::<u32>(), 10);
}

#[test]
fn a_proxy_that_has_worked_is_rested_at_its_third_doubtful_failure() {
    let mut rig = rig(2);
    rig.push_pages(12);
    let mut answered = 0;
    rig.run(|it| {
        answered += 1;
        if answered > 2 && it.proxy == Some(0) { json!({ "fault": "connection_lost" }) } else { article() }
    });
    assert_eq!((rig.delivered.len(), rig.sent.len()), (12, 15));
}

#[test]
fn a_hosts_own_refusal_is_not_taken_to_another_proxy() {
    for (url, answer) in [
        ("https://a.test/", json!({ "status": 502 })),
        ("http://a.test/", json!({ "status": 503, "retryAfterMs": 5000 })),
        ("http://a.test/", json!({ "status": 429 })),
    ] {
        let mut rig = rig(2);
        rig.push(url);
        rig.run(|_| answer.clone());
        assert_eq!(rig.sent.len(), 1, "{answer}");
    }
}

#[test]
fn a_silent_host_is_asked_through_each_proxy_once_and_through_four_at_most() {
    for (proxies, asked) in [(2, &[0, 1][..]), (10, &[0, 1, 2, 3])] {
        let mut rig = rig(proxies);
        rig.push_pages(1);
        rig.run(|_| json!({ "fault": "connection_lost" }));
        assert_eq!(taken(&rig), asked);
    }
}

#[test]
fn a_list_that_has_never_worked_is_given_up_at_once_and_one_that_has_is_waited_for() {
    for has_worked in [false, true] {
        let mut rig = rig(2);
        rig.push_pages(usize::from(has_worked));
        rig.run(|_| article());
        rig.push_pages(5);
        rig.run_with(|_, now| (json!({}), seen(if now < START + 120_000 { unreached() } else { article() }).into()));
        assert_eq!(rig.failures(), vec![(Reason::ProxyFailed, true); if has_worked { 0 } else { 5 }]);
    }
}

#[test]
fn an_identity_keeps_its_proxy_while_that_is_well_and_so_does_a_chain_of_redirects() {
    let mut rig = rig(3);
    rig.push("https://a.test/");
    rig.run(|it| if it.job.hops() < 2 { redirect(302, &format!("{}x", it.job.url())) } else { article() });
    assert_eq!(taken(&rig), [0, 0, 0]);

    rig.sent.clear();
    (0..4).for_each(|page| _ = rig.queue.push(get(&format!("https://a.test/{page}")).with_identity("ann"), rig.now));
    let mut answers = [article(), article(), unreached()].into_iter();
    rig.run(|_| answers.next().unwrap_or_else(article));
    assert_eq!(taken(&rig), [1, 1, 1, 2, 2]);
}

#[test]
fn a_post_that_never_reached_its_proxy_goes_through_another() {
    let mut rig = rig(2);
    rig.queue.push(post("https://a.test/orders"), START);
    rig.run(|it| if it.proxy == Some(0) { unreached() } else { article() });
    assert_eq!((taken(&rig), rig.delivered.len()), (vec![0, 1], 1));
}
