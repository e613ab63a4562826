//! A login that the pump can renew, and one that nobody can.

use forbear::{Attempt, Reason};
use serde_json::{Value, json};

use crate::rig::*;

fn rig() -> Rig {
    Rig::new(|policy, options| {
        (policy.retry.attempts, options.logins, options.second_pass) = (1, vec!["a.test".into()], false);
    })
}

/// Runs against a site that refuses whatever `is_refused` says, which is told how many sign-ins there have been.
fn run(rig: &mut Rig, refusal: &Value, mut is_refused: impl FnMut(&Attempt, usize) -> bool) {
    rig.run_watching(|attempt, rig| {
        (json!({}), seen(if is_refused(attempt, rig.sign_ins.len()) { refusal.clone() } else { article() }).into())
    });
}

fn refusals() -> [Value; 2] {
    let block = json!({ "kind": "login", "vendor": null, "evidence": "" });
    [json!({ "status": 401 }), json!({ "status": 302, "location": "https://a.test/login", "block": block })]
}

#[test]
fn each_time_that_a_login_runs_out_costs_one_sign_in_and_no_page() {
    for refusal in refusals() {
        let mut rig = rig();
        rig.push_pages(100);
        let mut served = 0;
        run(&mut rig, &refusal, |_, sign_ins| {
            let is_spent = served >= 20 * sign_ins;
            served += usize::from(!is_spent);
            is_spent
        });
        assert_eq!((rig.delivered.len(), rig.sign_ins.len()), (100, 5), "{refusal}");
        assert!(rig.now - START < 2000, "{refusal}");
    }
}

#[test]
fn a_sign_in_that_fails_or_does_not_help_is_tried_twice_and_one_that_hangs_once() {
    for (signs_in, times) in [(Some(false), 2), (Some(true), 2), (None, 1)] {
        let mut rig = Rig { signs_in, ..rig() };
        rig.push_pages(200);
        run(&mut rig, &refusals()[0], |_, _| true);
        assert_eq!(rig.sign_ins.len(), times, "{signs_in:?}");
        assert_eq!(rig.failures(), [(Reason::LoginRequired, true); 200]);
        assert!(rig.sent.len() < 50, "{signs_in:?}: {}", rig.sent.len());
    }
}

#[test]
fn the_second_pass_gets_one_more_sign_in() {
    let mut rig = rig();
    rig.queue.options_mut().second_pass = true;
    rig.push_pages(30);
    run(&mut rig, &refusals()[0], |_, sign_ins| sign_ins < 3);
    assert_eq!((rig.delivered.len(), rig.sign_ins.len()), (30, 3));
}

#[test]
fn a_url_that_is_refused_while_others_are_served_fails_alone() {
    for (logins, failure) in
        [(vec!["a.test".into()], (Reason::LoginRequired, true)), (vec![], (Reason::ClientError, false))]
    {
        let mut rig = rig();
        rig.queue.options_mut().logins = logins;
        rig.push_pages(40);
        run(&mut rig, &refusals()[0], |attempt, _| attempt.job.url() == "https://a.test/3");
        assert_eq!((rig.delivered.len(), rig.failures()), (39, vec![failure]));
        assert!(rig.sign_ins.len() <= 1 && rig.now - START < 2000);
    }
}

#[test]
fn a_post_goes_again_after_a_401_but_not_after_a_redirect_to_the_sign_in_page() {
    for (refusal, times) in refusals().iter().zip([2, 1]) {
        let mut rig = rig();
        rig.queue.push(post("https://a.test/orders"), START);
        run(&mut rig, refusal, |_, sign_ins| sign_ins == 0);
        assert_eq!((rig.sent.len(), rig.delivered.len(), rig.sign_ins.len()), (times, times - 1, 1), "{refusal}");
    }
}

#[test]
fn with_no_way_to_sign_in_only_probes_and_the_last_in_line_are_sent() {
    for refusal in refusals() {
        let mut rig = Rig::new(|_, options| (options.concurrency, options.second_pass) = (1, false));
        rig.push_pages(200);
        run(&mut rig, &refusal, |_, _| true);
        assert_eq!(rig.failures(), [(Reason::LoginRequired, true); 200]);
        assert!(rig.sent.len() < 20 && rig.now - START < 2000, "{refusal}: {}", rig.sent.len());
        assert_eq!(rig.urls().last(), Some(&"https://a.test/199"));
    }
}

#[test]
fn once_a_probe_is_served_the_open_pages_that_were_passed_over_get_their_turn() {
    let mut rig = Rig::new(|_, options| options.concurrency = 1);
    (0..30).for_each(|page| _ = rig.push(&format!("https://a.test/closed/{page}")));
    rig.push_pages(40);
    run(&mut rig, &refusals()[0], |attempt, _| attempt.job.url().contains("closed"));
    assert_eq!(rig.delivered.len(), 40);
}
