//! Blocks with no wording: small pages are held until a URL that was good has been asked for again.

use forbear::{Action, Decision, Event, Job, Outcome, Reason, Response};
use serde_json::json;

use crate::rig::*;

const QUIET: &str = "<title>Shop</title><p>Something is on its way.</p>";
const MISSING: &str = "<title>Shop</title><p>We could not find that product.</p>";

fn small(text: &'static str) -> Response<'static> {
    status(200).text(text)
}

fn serve_article(rig: &mut Rig, job: &Job) -> Decision {
    let body =
        format!("<title>{}</title><p>{}</p>", job.url(), "The kettle boils a litre in three minutes. ".repeat(99));
    rig.fetch(job, status(200).text(&body))
}

/// A host that has served pages 0 to 9 in full.
fn warmed() -> Rig {
    let mut rig = Rig::new(json!({ "block": { "canary": true }, "pace": { "learn": false } }));
    (0..10).for_each(|number| assert_eq!(serve_article(&mut rig, &page(number)).hold, None));
    rig
}

#[track_caller]
fn canary_of(decision: &Decision) -> Job {
    let wanted = |event: &Event| if let Event::CanaryWanted { job, .. } = event { Some(job.clone()) } else { None };
    decision.events.iter().find_map(wanted).expect("no canary was asked for")
}

fn settled(decision: &Decision, kind: &str) -> Vec<Option<u32>> {
    events(decision, kind).iter().map(|event| event["hold"].as_u64().map(|hold| hold as u32)).collect()
}

#[test]
fn a_quiet_block_is_proved_and_its_pages_are_fetched_again() {
    let mut rig = warmed();
    let (first, second) = (rig.attempt(&page(10), small(QUIET)), rig.attempt(&page(11), small(QUIET)));
    assert!(first.action == Action::Accept && first.hold.is_some());
    assert_eq!((second.hold, &second.events), (first.hold, &Vec::new()));
    let canary = canary_of(&first);
    assert_eq!((canary.url(), canary.method()), ("https://a.test/9", "GET"));

    let proof = rig.attempt(&canary, small(QUIET));
    assert_eq!((proof.reason, settled(&proof, "hold_rejected")), (Reason::Blocked, vec![first.hold]));
    assert_eq!(rig.pause(), Some((Reason::Blocked, 2 * MINUTE)));
    let again = serve_article(&mut rig, &first.job);
    assert_eq!((again.action, again.hold), (Action::Accept, None));
    assert_eq!(rig.restarted().attempt(&page(12), small(QUIET)).reason, Reason::Blocked, "it is known by sight now");
}

#[test]
fn fifty_not_found_pages_sent_as_200_cost_one_canary_and_no_pause() {
    let mut rig = warmed();
    let first = rig.attempt(&page(10), small(MISSING));
    let proof = serve_article(&mut rig, &canary_of(&first));
    assert_eq!(settled(&proof, "hold_released"), [first.hold]);
    for number in 11..60 {
        let decision = rig.attempt(&page(number), small(MISSING));
        assert_eq!((decision.action, decision.hold, decision.events), (Action::Accept, None, Vec::new()));
    }
    assert_eq!(rig.now, START);
}

#[test]
fn a_page_held_while_the_canary_is_out_gets_a_canary_of_its_own() {
    let mut rig = warmed();
    let first = rig.attempt(&page(10), small(MISSING));
    let permit = rig.send(&canary_of(&first));
    rig.now += 10;
    let second = rig.attempt(&page(11), small(QUIET));
    let proof = rig.report(permit, status(200));
    assert_eq!(settled(&proof, "hold_released"), [first.hold]);
    assert_eq!(settled(&rig.attempt(&canary_of(&proof), small(QUIET)), "hold_rejected"), [second.hold]);
}

#[test]
fn a_request_that_went_before_the_hold_proves_nothing() {
    let mut rig = warmed();
    let early = rig.send(&page(9));
    rig.now += 10;
    _ = rig.attempt(&page(10), small(QUIET));
    assert_eq!(rig.report(early, status(200)).events, []);
}

#[test]
fn a_canary_that_fails_once_is_retried_and_still_settles_the_hold() {
    let mut rig = warmed();
    let held = rig.attempt(&page(10), small(MISSING));
    let failed = rig.attempt(&canary_of(&held), status(500));
    assert_eq!(failed.events, []);
    assert_eq!(settled(&serve_article(&mut rig, &failed.job), "hold_released"), [held.hold]);
}

#[test]
fn a_canary_that_fails_for_good_rejects_the_hold_and_pauses_nothing() {
    let mut rig = warmed();
    let held = rig.attempt(&page(10), small(QUIET));
    let mut decision = rig.attempt(&canary_of(&held), status(500));
    for _ in 0..4 {
        decision = rig.retry(&decision, status(500));
    }
    assert_eq!((settled(&decision, "hold_rejected"), rig.pause()), (vec![held.hold], None));
    canary_of(&rig.attempt(&held.job, small(QUIET)));
}

#[test]
fn a_refused_canary_or_a_block_on_any_url_rejects_the_hold() {
    for (job, response) in [(page(9), status(403)), (page(20), challenge())] {
        let mut rig = warmed();
        let held = rig.attempt(&page(10), small(QUIET));
        assert_eq!(settled(&rig.attempt(&job, response), "hold_rejected"), [held.hold]);
    }
}

#[test]
fn a_quiet_block_behind_a_redirect_is_proved_by_the_canarys_redirect() {
    let mut rig = warmed();
    let hop = rig.attempt(&page(10), redirect(302, "/hello"));
    let held = rig.retry(&hop, small(QUIET));
    assert_eq!(held.job.url(), "https://a.test/10", "if it is fetched again, it starts over");
    let proof = rig.attempt(&canary_of(&held), redirect(302, "/hello"));
    assert_eq!(settled(&proof, "hold_rejected"), [held.hold]);
    assert_eq!(rig.pause(), Some((Reason::Blocked, 2 * MINUTE)));
}

#[test]
fn the_canary_is_never_a_post_and_has_the_identity_of_the_held_page() {
    let mut rig = warmed();
    _ = serve_article(&mut rig, &page(1).with_identity("one"));
    _ = serve_article(&mut rig, &post().with_identity("one"));
    let canary = canary_of(&rig.attempt(&page(2).with_identity("one"), small(QUIET)));
    assert_eq!((canary.url(), canary.identity()), ("https://a.test/1", Some("one")));
}

#[test]
fn among_small_pages_only_one_that_repeats_is_held() {
    let mut rig = Rig::new(json!({ "block": { "canary": true } }));
    for (number, text) in (0..).zip(["<p>Kettles</p>", "<p>Toasters</p>", "<p>Ovens</p>", "<p>Later</p>"]) {
        assert_eq!(rig.attempt(&page(number), small(text)).hold, None);
    }
    assert_eq!(canary_of(&rig.attempt(&page(4), small("<p>Later</p>"))).url(), "https://a.test/2");
}

#[test]
fn nothing_is_held_on_a_host_that_serves_one_shell_or_with_the_canary_off() {
    let mut rig = Rig::new(json!({ "block": { "canary": true } }));
    (0..20).for_each(|number| assert_eq!(rig.attempt(&page(number), small(QUIET)).hold, None));
    let mut rig = Rig::new(json!({}));
    _ = serve_article(&mut rig, &page(0));
    assert_eq!(rig.attempt(&page(1), small(QUIET)).hold, None);
}

#[test]
fn another_engine_does_not_inherit_holds() {
    let mut rig = warmed();
    _ = rig.attempt(&page(10), small(QUIET));
    let mut other = Rig::new(json!({ "block": { "canary": true } }));
    other.engine.merge_host(&rig.engine.export_host("a.test", rig.now).unwrap(), other.now);
    _ = serve_article(&mut other, &page(0));
    assert_eq!(canary_of(&other.attempt(&page(11), small(QUIET))).url(), "https://a.test/0");
}

#[test]
fn different_pages_are_held_under_different_numbers_and_the_canary_goes_before_any_retry() {
    let mut rig = warmed();
    let (quiet, missing) = (rig.attempt(&page(10), small(QUIET)), rig.attempt(&page(11), small(MISSING)));
    assert!(quiet.hold > Some(0) && missing.hold > Some(0) && quiet.hold != missing.hold);
    assert!(canary_of(&quiet).rank() < rig.attempt(&page(12), status(500)).job.rank());
}

#[test]
fn a_page_is_held_if_it_is_under_a_quarter_of_the_usual_size() {
    for (bytes, is_held) in [(240, true), (260, false)] {
        let mut rig = Rig::new(json!({ "block": { "canary": true } }));
        for (number, text) in (0..).zip(["<p>Kettles</p>", "<p>Toasters</p>", "<p>Ovens</p>"]) {
            _ = rig.attempt(&page(number), Outcome::from(small(text)).bytes(1000));
        }
        assert_eq!(rig.attempt(&page(3), Outcome::from(small(QUIET)).bytes(bytes)).hold.is_some(), is_held);
    }
}

#[test]
fn once_three_small_pages_have_proved_real_a_fourth_is_not_held() {
    let mut rig = warmed();
    for (number, text) in (10..).zip(["<p>Kettles</p>", "<p>Toasters</p>", "<p>Ovens</p>"]) {
        let held = rig.attempt(&page(number), small(text));
        _ = serve_article(&mut rig, &canary_of(&held));
    }
    assert_eq!(rig.attempt(&page(13), small(QUIET)).hold, None);
}

#[test]
fn only_a_whole_page_that_is_accepted_is_held() {
    let cases = [
        (page(10).with_method("HEAD"), Outcome::from(small(QUIET))),
        (page(10), status(206).text(QUIET).into()),
        (page(10), status(404).text(QUIET).into()),
        (page(10), Outcome::from(small(QUIET)).invalid("no products")),
    ];
    for (job, outcome) in cases {
        let decision = warmed().attempt(&job, outcome.clone());
        assert_eq!((decision.hold, decision.events), (None, Vec::new()), "{outcome:?}");
    }
}

#[test]
fn a_canary_that_is_redirected_proves_no_block_if_the_held_page_was_not() {
    let mut rig = warmed();
    let held = rig.attempt(&page(10), small(MISSING));
    let moved = rig.attempt(&canary_of(&held), redirect(301, "/new"));
    assert_eq!((moved.action, settled(&moved, "hold_released"), rig.pause()), (Action::Follow, vec![held.hold], None));
}

#[test]
fn the_canary_is_a_get_that_is_safe_to_repeat() {
    for job in [page(20).with_method("DELETE"), page(20).with_idempotent(false)] {
        let mut rig = warmed();
        _ = serve_article(&mut rig, &job);
        assert_eq!(canary_of(&rig.attempt(&page(10), small(QUIET))).url(), "https://a.test/9");

        let mut rig = Rig::new(json!({ "block": { "canary": true } }));
        for (job, text) in [(page(0), "<p>Kettles</p>"), (job, "<p>Done</p>"), (page(1), "<p>Later</p>")] {
            _ = rig.attempt(&job, small(text));
        }
        assert_eq!(canary_of(&rig.attempt(&page(2), small("<p>Later</p>"))).url(), "https://a.test/0");
    }
}

#[test]
fn the_evidence_tells_a_quiet_block_from_a_plain_403() {
    for (response, evidence) in [(small(QUIET), "the same small page"), (status(403), "status 403")] {
        let mut rig = warmed();
        let held = rig.attempt(&page(10), small(QUIET));
        let block = events(&rig.attempt(&canary_of(&held), response), "soft_block").remove(0);
        assert!(block["evidence"].as_str().unwrap().ends_with(evidence), "{block}");
    }
}

#[test]
fn one_huge_page_does_not_make_the_usual_ones_look_small() {
    let mut rig = Rig::new(json!({ "block": { "canary": true } }));
    let pages =
        [("<p>Kettles</p>", 1000), ("<p>Toasters</p>", 1000), ("<p>Catalogue</p>", 10_000), ("<p>Ovens</p>", 1000)];
    for (number, (text, bytes)) in (0..).zip(pages) {
        assert_eq!(rig.attempt(&page(number), Outcome::from(small(text)).bytes(bytes)).hold, None, "{text}");
    }
}

#[test]
fn held_pages_do_not_raise_the_learned_rate() {
    let mut rig = Rig::new(json!({ "block": { "canary": true } }));
    (0..10).for_each(|number| _ = serve_article(&mut rig, &page(number)));
    _ = rig.attempt(&page(10), retry_after(429, 1));
    let learned = rig.host().per_second;
    (11..60).for_each(|number| assert!(rig.fetch(&page(number), small(QUIET)).hold.is_some()));
    assert_eq!(rig.host().per_second, learned);
}
