//! The timers of one attempt, and how much of its body is read.

use forbear::{Admission, Engine, Fault, Job, Phase, Policy, Response, Timer, Transfer};
use serde_json::json;

use crate::rig::{Rig, START, post};

/// On the default timers: 10 s to connect, 30 s of silence, 64 bytes a second and 10 minutes in all.
fn transfer(max_body_bytes: Option<u64>) -> Transfer {
    let job = Job::new("https://a.test/").unwrap();
    let Admission::Send { timeouts, .. } = Engine::new(Policy::default()).unwrap().admit(&job, 0) else { panic!() };
    Transfer::new(timeouts, max_body_bytes, 0)
}

/// When a body that gets `bytes` every 10 s is ended, and by which timer.
fn end_of_drip(mut transfer: Transfer, content_type: &str, bytes: u64) -> Option<(u64, Timer)> {
    transfer.handle_head(200, content_type, 0);
    (0..2_000_000).step_by(10_000).find_map(|now| {
        let expiry = transfer.handle_read(now).or_else(|| transfer.expiry(now + 9999));
        transfer.handle_chunk(bytes, now + 10_000).unwrap();
        expiry.map(|expiry| (now, expiry.timer))
    })
}

#[test]
fn a_trickle_is_silence_a_flow_is_not_and_only_an_event_stream_may_be_endless() {
    assert_eq!(end_of_drip(transfer(None), "text/html", 639), Some((30_000, Timer::Silence)));
    assert_eq!(end_of_drip(transfer(None), "text/html", 640).map(|(at, _)| at > 60_000), Some(true));
    assert_eq!(end_of_drip(transfer(None), "text/event-stream", 1), Some((30_000, Timer::Silence)));
    assert_eq!(end_of_drip(transfer(None).with_endless_streams(), " Text/Event-Stream; a=b", 1), None);
}

#[test]
fn the_connect_timer_runs_alone_only_where_phases_are_told() {
    let timer = |transfer: &Transfer, now| transfer.expiry(now).map(|expiry| expiry.timer);
    assert_eq!([39_999, 40_000].map(|now| timer(&transfer(None), now)), [None, Some(Timer::Silence)]);
    let mut told = transfer(None).with_phases();
    assert_eq!((told.wake_at(0), timer(&told, 10_000)), (2500, Some(Timer::Connect)));
    told.handle_phase(Phase::FirstByte, 9000);
    assert_eq!([38_999, 39_000].map(|now| timer(&told, now)), [None, Some(Timer::Silence)]);
}

#[test]
fn an_error_page_is_read_briefly_and_no_body_passes_its_limit() {
    let mut limited = transfer(Some(100));
    let ahead = limited.handle_head(503, "", 0).unwrap();
    assert!(ahead.may_fail && ahead.within_ms == Some(500));
    assert_eq!([100, 1].map(|bytes| limited.handle_chunk(bytes, 0)), [Ok(()), Err(Fault::BodyTooLarge)]);
}

/// When a silent attempt is ended, by a pump whose timer for `at` fires at `fires(at)`.
fn end_of_silence(mut transfer: Transfer, fires: impl Fn(u64) -> u64) -> u64 {
    let mut now = 0;
    while transfer.expiry(now).is_none() {
        let at = transfer.wake_at(now);
        now = fires(at);
        if now > at {
            transfer.handle_stall(now - at, now);
        }
    }
    now
}

#[test]
fn a_stall_costs_an_attempt_a_quarter_of_its_timer_at_most_and_leaves_time_to_read() {
    let connecting = || transfer(None).with_phases();
    assert_eq!(end_of_silence(connecting(), |at| at), 10_000);
    for (from, length) in [(1, 9990), (1, 3_600_000), (5001, 60_000), (9999, 60_000)] {
        let end =
            end_of_silence(connecting(), |at| if (from..from + length).contains(&at) { from + length } else { at });
        assert!(end - length >= 7500 && end - length <= 12_500, "{from} {length}: {end}");
        assert!(end >= from + length + 2500, "{from} {length}: {end}");
    }
    assert!(end_of_silence(connecting(), |at| at + 5000) <= 40_000, "a pump that is always late still times out");
}

#[test]
fn a_body_is_a_bomb_when_it_is_both_huge_and_far_expanded_unless_a_limit_is_set() {
    const GIB: u64 = 1 << 30;
    let passes = |most, packed: Option<u64>, bytes| {
        let mut transfer = transfer(most);
        packed.inspect(|&packed| transfer.handle_packed(packed));
        transfer.handle_chunk(bytes, 0).is_ok()
    };
    assert!(passes(None, Some(1000), GIB) && !passes(None, Some(1000), GIB + 1));
    assert!(passes(None, Some(GIB / 64), 200 * GIB / 64) && !passes(None, Some(GIB / 64), 200 * GIB / 64 + 1));
    assert!(passes(None, None, 100 * GIB) && passes(Some(100 * GIB), Some(1000), 100 * GIB));
}

#[test]
fn a_body_earns_time_by_its_bytes_unless_the_total_is_firm() {
    let total_ms = |stretch: bool, is_length_stated: bool| {
        let mut policy = Policy::default();
        policy.timeouts.stretch = stretch;
        let job = Job::new("https://a.test/").unwrap();
        let Admission::Send { timeouts, .. } = Engine::new(policy).unwrap().admit(&job, 0) else { panic!() };
        let mut transfer = Transfer::new(timeouts, None, 0);
        transfer.handle_head(200, "", 0);
        if is_length_stated {
            transfer.handle_stated_length();
        }
        transfer.handle_chunk(32 * 1024, 0).unwrap();
        assert!(transfer.handle_read(599_000).is_none());
        let expiry = transfer.expiry(610_000).unwrap();
        assert_eq!(expiry.timer, Timer::Total);
        expiry.after_ms
    };
    assert_eq!([total_ms(true, true), total_ms(true, false), total_ms(false, true)], [608_000, 601_000, 600_000]);
}

#[test]
fn a_post_that_breaks_goes_again_only_if_it_was_still_connecting() {
    for (phase, has_left) in [(Phase::Tls, false), (Phase::FirstByte, true)] {
        let mut rig = Rig::new(|_, _| {});
        let id = rig.queue.push(post("https://a.test/orders"), START);
        let mut transfer = Transfer::new(rig.next_attempt().timeouts, None, START).with_phases();
        transfer.handle_phase(phase, START);
        assert_eq!((transfer.may_have_left(), transfer.stop_grace_ms() > 0), (has_left, has_left));
        rig.queue.handle_outcome(id, transfer.describe(Fault::ConnectionLost, START), START).unwrap();
        rig.run(|_| json!({ "status": 201 }));
        assert_eq!(rig.sent.is_empty(), has_left);
    }
}

#[test]
fn a_response_is_partial_until_its_body_has_ended() {
    for has_ended in [false, true] {
        let mut rig = Rig::new(|_, _| {});
        let id = rig.push("https://a.test/");
        let mut transfer = Transfer::new(rig.next_attempt().timeouts, None, START);
        transfer.handle_head(200, "", START);
        if has_ended {
            transfer.handle_end(START);
        }
        let report = rig.queue.handle_outcome(id, transfer.describe(Response::new(200), START), START).unwrap();
        assert_eq!(json!(report.observation)["partial"] == true, !has_ended);
    }
}
