//! A pump that holds whole bodies, and resumes them with no rule of its own.

use forbear::{Asked, Attempt, Fault, Outcome, Output, Reason, Response, Sequel};

use crate::rig::{Rig, START, get, post};

const FILE_BYTES: u64 = 100_000;

/// Runs one job. `answer` gives each attempt's head, and how many bytes come after it.
fn fetch(mut answer: impl FnMut(&Attempt) -> (Response<'static>, u64)) -> Result<(u64, u32), Reason> {
    let Rig { mut queue, mut now, .. } = {
        let mut rig = Rig::new(|policy, options| (policy.retry.attempts, options.second_pass) = (3, false));
        rig.push("https://a.test/file");
        rig
    };
    let mut held = 0;
    loop {
        match queue.poll(now) {
            Output::Send(attempt) => {
                let (head, bytes) = answer(&attempt);
                let before = attempt.resume.as_ref().map_or(0, |resume| resume.from);
                let outcome = match queue.handle_head(attempt.id, &head, Asked::default(), now).unwrap() {
                    sequel @ (Sequel::Start { .. } | Sequel::Continuation { .. }) => {
                        held = bytes + if matches!(sequel, Sequel::Start { .. }) { 0 } else { before };
                        if held < FILE_BYTES {
                            Outcome::from(Fault::BodyCut).bytes(held)
                        } else {
                            Response::new(200).into()
                        }
                    }
                    _ => head.into(),
                };
                _ = queue.handle_outcome(attempt.id, outcome, now).unwrap();
            }
            Output::Deliver { attempts, .. } => return Ok((held, attempts)),
            Output::Fail(failure) => return Err(failure.reason),
            Output::Sleep { until, .. } => now = until,
            Output::Again { .. } | Output::LongWait(_) => {}
            other => panic!("{other:?}"),
        }
    }
}

/// The answer of a server that heeds ranges, on a line that breaks after `most` bytes.
fn honest(attempt: &Attempt, most: u64) -> (Response<'static>, u64) {
    let head = |status| Response::new(status).header("ETag", "\"a\"");
    let Some(resume) = &attempt.resume else {
        return (head(200).header("Content-Length", FILE_BYTES.to_string()), most);
    };
    assert_eq!(resume.headers[..2], [("range", format!("bytes={}-", resume.from)), ("if-range", "\"a\"".into())]);
    let range = format!("bytes {}-{}/{FILE_BYTES}", resume.from, FILE_BYTES - 1);
    (head(206).header("Content-Range", range), most.min(FILE_BYTES - resume.from))
}

#[test]
fn cuts_cost_nothing_while_each_brings_enough() {
    assert_eq!(fetch(|attempt| honest(attempt, 3000)), Ok((FILE_BYTES, 1)));
    assert_eq!(fetch(|attempt| honest(attempt, 500)), Err(Reason::AttemptsSpent));
}

#[test]
fn a_link_may_expire_between_any_two_parts() {
    let mut is_fresh = false;
    let ending =
        fetch(|attempt| match (attempt.job.hops(), std::mem::replace(&mut is_fresh, attempt.job.hops() == 0)) {
            (0, _) => (Response::new(302).header("Location", "https://store.test/signed"), 0),
            (_, true) => honest(attempt, 30_000),
            (_, false) => (Response::new(400), 0),
        });
    assert_eq!(ending, Ok((FILE_BYTES, 1)));
}

#[test]
fn a_hops_cookies_take_the_place_of_the_requests_own() {
    let mut headers = Vec::new();
    _ = fetch(|attempt| {
        headers.push(attempt.cookie_header(Some("a=old; own=1")));
        let again = Response::new(302).header("Location", "/file").header("Set-Cookie", "a=new");
        (if attempt.job.hops() == 0 { again } else { Response::new(200) }, FILE_BYTES)
    });
    assert_eq!(headers, [None, Some("own=1; a=new".into())]);
}

#[test]
fn a_resume_that_is_refused_or_is_of_another_version_starts_again_with_a_plain_request() {
    let other = Response::new(206).header("ETag", "\"b\"").header("Content-Range", "bytes 60000-99999/100000");
    for (answer, next_from) in [(other, None), (Response::new(416), None), (Response::new(503), Some(60_000))] {
        let mut asked_from = Vec::new();
        let ending = fetch(|attempt| {
            asked_from.push(attempt.resume.as_ref().map(|resume| resume.from));
            match asked_from.len() {
                1 => honest(attempt, 60_000),
                2 => (answer.clone(), 0),
                _ => honest(attempt, FILE_BYTES),
            }
        });
        assert_eq!(asked_from, [None, Some(60_000), next_from]);
        assert_eq!(ending.map(|(bytes, _)| bytes), Ok(FILE_BYTES));
    }
}

#[test]
fn a_server_that_ignores_ranges_is_asked_for_one_only_and_its_cuts_cost_attempts() {
    let mut resumes = Vec::new();
    let ending = fetch(|attempt| {
        resumes.push(attempt.resume.is_some());
        assert!(resumes.len() < 10, "it never ends");
        (Response::new(200).header("ETag", "\"a\""), 60_000)
    });
    assert_eq!((ending, &resumes[..]), (Err(Reason::AttemptsSpent), &[false, true, false, false][..]));
}

#[test]
fn a_crawl_takes_a_part_or_a_304_only_where_its_request_asked_for_one() {
    let part = |range| Response::new(206).header("Content-Range", range);
    for (head, names, failure) in [
        (part("bytes 0-99/100"), &[][..], None),
        (part("bytes 0-49/100"), &["Accept"], Some(Reason::PartialContent)),
        (part("bytes 50-99/100"), &[], Some(Reason::PartialContent)),
        (part("bytes 50-99/100"), &["Range", "Accept"], None),
        (Response::new(304), &["Accept"], Some(Reason::BadResponse)),
        (Response::new(304), &["If-None-Match", "Accept"], None),
        (Response::new(304), &["If-Modified-Since"], None),
        (Response::new(300), &[], Some(Reason::BadRedirect)),
    ] {
        let mut rig = Rig::new(|_, _| {});
        let id = rig.push("https://a.test/file");
        rig.next_attempt();
        rig.queue.handle_head(id, &head, Asked::by(names), START).unwrap();
        let report = rig.queue.handle_outcome(id, head, START).unwrap();
        assert_eq!(report.decision.reason, failure.unwrap_or(Reason::Ok), "{names:?}");
    }
}

#[test]
fn only_a_get_with_no_range_of_its_own_is_resumed_from_a_cut_or_from_a_store() {
    const URL: &str = "https://a.test/file";
    let head = Response::new(200).header("ETag", "\"a\"");
    for (job, names, resumes) in [
        (get(URL), &[][..], true),
        (get(URL), &["range"], false),
        (get(URL).with_idempotent(false), &[], false),
        (post(URL).with_idempotent(true), &[], false),
    ] {
        let mut rig = Rig::new(|_, _| {});
        let id = rig.queue.push(job, START);
        rig.next_attempt();
        let resume = rig.queue.handle_stored(id, &head, 5000, Asked::by(names), START).unwrap();
        assert_eq!(resume.map(|resume| resume.from), resumes.then_some(5000));
        rig.queue.handle_stored(id, &head, 0, Asked::by(names), START).unwrap();
        let sequel = rig.queue.handle_head(id, &head, Asked::by(names), START);
        assert!(matches!(sequel, Ok(Sequel::Start { is_resumable, .. }) if is_resumable == resumes));
    }
}

#[test]
fn the_first_cut_after_a_file_has_changed_costs_an_attempt() {
    let mut sent = 0;
    let ending = fetch(|attempt| {
        sent += 1;
        match sent {
            1 => (Response::new(200).header("ETag", "\"old\""), 10_000),
            2 => (Response::new(200).header("ETag", "\"a\""), 60_000),
            _ => honest(attempt, FILE_BYTES),
        }
    });
    assert_eq!(ending, Ok((FILE_BYTES, 2)));
}

#[test]
fn a_job_that_starts_over_leaves_the_cookies_of_its_last_chain_behind() {
    let moved = || Response::new(302).header("Location", "/next");
    let challenge = Response::new(403).header("cf-mitigated", "challenge");
    let mut answers = [moved().header("Set-Cookie", "a=1"), challenge, moved(), Response::new(200)].into_iter();
    let mut cookies = Vec::new();
    _ = fetch(|attempt| {
        cookies.push(attempt.cookies.join("; "));
        (answers.next().unwrap(), FILE_BYTES)
    });
    assert_eq!(cookies, ["", "a=1", "", ""]);
}
