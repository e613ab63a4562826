//! A pump that holds whole bodies, and resumes them with no rule of its own.

use forbear::{Asked, Attempt, Fault, Outcome, Output, Reason, Response, Sequel};

use crate::rig::Rig;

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
            Output::Again { .. } => {}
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
