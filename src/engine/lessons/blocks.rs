//! The answer to a block: pause the identity, unless the block is the URL's own.

use super::{Reading, refusals};
use crate::{
    engine::attempt::Attempt,
    host::{blocks::Blocks, pacer::Pacer},
    model::{
        Block, BlockKind, Event, Reason,
        job::Memo,
        location,
        time::{ms, whole},
    },
    observe::verdict::Verdict,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Finding {
    Nothing,
    /// The job is blocked while its neighbours are not.
    Stubborn,
    /// It has begun a pause of this length.
    Paused(f64),
}

pub(super) fn judge(
    attempt: &Attempt,
    reading: &Reading,
    blocks: &mut Blocks,
    pacer: &Pacer,
    memo: &mut Memo,
    patience: f64,
    events: &mut Vec<Event>,
) -> Finding {
    let Attempt { ticket, seen, policy, change, now, .. } = *attempt;
    let is_current = attempt.is_current(ticket.generations.block, blocks.gate.generation);
    let is_block = reading.verdict == Verdict::Blocked;
    let Some(blocking) = policy.block.as_ref().filter(|_| is_block || matches!(reading.verdict, Verdict::Denied(_)))
    else {
        pass(attempt, reading, is_current, blocks);
        return Finding::Nothing;
    };

    let (job, url_hash) = (&ticket.job, ticket.job.first_url_hash());
    let block = if is_block && seen.block.is_none() { quiet_block() } else { seen.flagged() };
    events.push(Event::SoftBlock { host: attempt.host(), url: job.url().to_owned(), block });
    // No pause moves us to another country, and it may be only this URL that is withheld.
    if reading.verdict == Verdict::Denied(Reason::GeoBlocked) {
        if is_current {
            blocks.gate.withdraw_probe(change);
        }
        return Finding::Nothing;
    }
    let is_doubted = refusals::is_doubted(attempt, reading.verdict);
    if is_current && (is_doubted || blocks.cause.is_some()) {
        blocks.gate.withdraw_probe(change);
    }
    if blocking.pause_ms == 0 || is_doubted {
        return if is_block { Finding::Stubborn } else { Finding::Nothing };
    }
    // A hop that has sat out a pause was sent to its block page long ago, and shows nothing of the host today.
    let is_old = |at: u64| reading.sent_at - ms(at) > ms(blocking.pause_ms) / 2.0;
    let is_stale = memo.redirected_at.is_some_and(is_old) && job.started_over().is_some();
    if is_block && (is_stale || blocks.blames(url_hash, memo, pacer)) {
        if is_current {
            blocks.gate.withdraw_probe(change);
        }
        return if is_stale { Finding::Nothing } else { Finding::Stubborn };
    }
    let is_host_wide = is_block || (is_current && (blocks.deny(url_hash) || blocks.is_blocked()));
    if is_host_wide && (is_current || !blocks.gate.is_closed()) {
        blocks.catch(memo, now, patience);
    }
    if !(is_host_wide && is_current) {
        return Finding::Nothing;
    }
    let longest = ms(blocking.max_pause_ms.min(policy.pace.max_pause_ms));
    blocks.cause = None;
    let length = blocks.gate.trip(ms(blocking.pause_ms), longest, change);
    let (host, identity) = (attempt.host(), attempt.identity());
    events.push(Event::HostPaused { host, identity, reason: Reason::Blocked, wait_ms: whole(length) });
    Finding::Paused(length)
}

/// Takes in an outcome that is no block. A redirect may yet end at a block page, so it does not break a run of
/// refusals, and within the host it leaves the probing to the next hop.
fn pass(attempt: &Attempt, reading: &Reading, is_current: bool, blocks: &mut Blocks) {
    let is_redirect = reading.verdict == Verdict::Redirect;
    let stays = || attempt.seen.location.as_deref().and_then(location::host).as_deref() == Some(attempt.job().host());
    let is_served = reading.is_served() && !(is_redirect && blocks.gate.has_episode() && stays());
    match (is_current, is_served) {
        (true, true) => {
            blocks.gate.succeed(attempt.change);
            blocks.cause = None;
        }
        (true, false) => blocks.gate.withdraw_probe(attempt.change),
        (false, true) if attempt.is_lapsed() => blocks.gate.note_slow(),
        (false, _) => {}
    }
    if is_current && is_served && !is_redirect {
        blocks.serve(attempt.job().first_url_hash());
    }
}

fn quiet_block() -> Block {
    let evidence = "a URL that was good before got the same small page".into();
    Block { kind: BlockKind::Denied, vendor: None, evidence }
}
