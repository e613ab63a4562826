//! Whether a fault is on our side, in which case it says nothing of the host.

use crate::{
    engine::{attempt::Attempt, network::Network},
    model::{Event, time::ms},
    observe::verdict::Verdict,
};

/// Returns the verdict, and whether the attempt is excused. `has_answered` says that its host ever has.
pub(super) fn judge(
    attempt: &Attempt,
    network: &mut Network,
    has_answered: bool,
    events: &mut Vec<Event>,
) -> (Verdict, bool) {
    let Attempt { ticket, seen, policy, base, change, now, .. } = *attempt;
    let (verdict, patience) = (Verdict::of(seen, policy), ms(base.patience_ms));
    if !base.watches_network() {
        return (verdict, false);
    }
    if seen.status.is_some() {
        if network.hear(change) {
            events.push(Event::NetworkUp { host: attempt.host() });
        }
        return (verdict, false);
    }
    if network.is_down(now, patience) {
        let is_probe = attempt.is_current(ticket.generations.network, network.gate.generation);
        let is_fault = matches!(verdict, Verdict::Failed(_) | Verdict::Absent(_));
        match (is_probe, is_fault) {
            (true, true) => network.reopen(ticket.job.host_hash, change),
            (true, false) => network.gate.withdraw_probe(change),
            (false, _) => {}
        }
        return (verdict, is_fault);
    }
    if !(has_answered && seen.may_be_cut_off()) {
        return (verdict, false);
    }
    let is_down = network.lose(ticket.job.host_hash, patience, change);
    if is_down {
        events.push(Event::NetworkDown { host: attempt.host() });
    }
    // A name that answered a moment ago has not ceased to exist.
    (Verdict::Failed(verdict.reason()), is_down)
}
