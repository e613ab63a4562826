//! The timers of one attempt, and how much of its body is read.

use forbear::{Admission, Engine, Fault, Job, Phase, Policy, Timer, Transfer};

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
