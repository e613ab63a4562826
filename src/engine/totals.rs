//! The counts behind [`Stats`](crate::Stats).

use crate::model::{Action, Decision, Rescued, time::ms};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Totals {
    pub(crate) requests: u64,
    pub(crate) retries: u64,
    pub(crate) accepted: u64,
    pub(crate) rescued: Vec<Rescued>,
}

impl Totals {
    pub(crate) fn count(&mut self, decision: &Decision, now: f64) {
        if decision.action != Action::Accept {
            return;
        }
        self.accepted = self.accepted.saturating_add(1);
        let memo = decision.job.memo();
        let Some(cause) = memo.cause.filter(|_| decision.hold.is_none()) else { return };
        let index = self.rescued.iter().position(|each| each.cause == cause).unwrap_or_else(|| {
            self.rescued.push(Rescued { cause, pages: 0, retries: 0, delay_ms: 0 });
            self.rescued.len() - 1
        });
        let rescued = &mut self.rescued[index];
        rescued.pages = rescued.pages.saturating_add(1);
        rescued.retries = rescued.retries.saturating_add(u64::from(decision.job.attempts.saturating_sub(1)));
        rescued.delay_ms = rescued.delay_ms.saturating_add(memo.failed_at.map_or(0, |at| (now - ms(at)) as u64));
    }
}
