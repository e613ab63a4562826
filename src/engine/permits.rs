//! Attempts in flight. A permit works once, and one that is never reported gives its slot back.

use std::collections::VecDeque;

use crate::{
    engine::network::Network,
    host::{Lane, table::HostId},
    model::{Error, Job, Permit, hash, time::instants},
};

/// Permits that expired unreported and can still get a decision. Older ones are forgotten, so memory is bounded.
const MOST_LAPSED: usize = 65_536;

/// What the engine knew when it let an attempt go.
#[derive(Debug)]
pub(crate) struct Ticket {
    pub(crate) job: Job,
    pub(crate) serial: u64,
    /// `None` once it has expired: it holds no slot then, and its host may have been forgotten.
    pub(crate) host: Option<HostId>,
    pub(crate) sent_at: f64,
    pub(crate) expires_at: f64,
    pub(crate) generations: Generations,
    /// The host's requests in flight, this one included.
    pub(crate) load: u32,
    /// It went as soon as the learned rate allowed, so its result says something about that rate.
    pub(crate) is_paced: bool,
    /// It ran under learned timers, shorter than the configured ones.
    pub(crate) hurried: bool,
}
instants!(Ticket: sent_at, expires_at);

/// Each part of a host counts its own changes. A result from before a change is late, and does not move that part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Generations {
    pub(crate) breaker: u32,
    pub(crate) block: u32,
    pub(crate) pace: u32,
    pub(crate) network: u32,
}

impl Generations {
    pub(crate) fn of(breaker: u32, lane: &Lane, network: &Network) -> Self {
        Self {
            breaker,
            block: lane.blocks.gate.generation,
            pace: lane.pacer.generation,
            network: network.gate.generation,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Permits {
    slots: Vec<Option<Ticket>>,
    free: Vec<u32>,
    issued: u64,
    lapsed: VecDeque<(u32, u64)>,
    next_expiry: Option<f64>,
}

/// Ties a permit to its engine (the high half) and to its job (the low half). It fits a JavaScript small integer.
fn seal(seed: u64, job_hash: u64) -> u32 {
    ((hash::mix(seed, 0) >> 48) << 14 | job_hash >> 50) as u32
}

impl Permits {
    /// The slot and the serial number that the next permit will have.
    pub(crate) fn upcoming(&self) -> (u32, u64) {
        (self.free.last().copied().unwrap_or(self.slots.len() as u32), self.issued + 1)
    }

    pub(crate) fn issue(&mut self, ticket: Ticket, seed: u64) -> Permit {
        let (slot, serial) = self.upcoming();
        let permit = Permit { slot, serial, seal: seal(seed, ticket.job.url_hash) };
        self.issued = serial;
        self.expect_expiry(ticket.expires_at);
        if self.free.pop().is_none() {
            self.slots.push(None);
        }
        self.slots[slot as usize] = Some(ticket);
        permit
    }

    pub(crate) fn get(&self, permit: &Permit, seed: u64) -> Result<&Ticket, Error> {
        let is_ours = || (1..=self.issued).contains(&permit.serial) && permit.seal >> 14 == seal(seed, 0) >> 14;
        match self.slots.get(permit.slot as usize) {
            Some(Some(ticket)) if ticket.serial == permit.serial => {
                if permit.seal == seal(seed, ticket.job.url_hash) {
                    Ok(ticket)
                } else {
                    Err(Error::PermitForeign)
                }
            }
            Some(_) if is_ours() => Err(Error::PermitUsed),
            _ => Err(Error::PermitForeign),
        }
    }

    /// Ends a permit, and gives back its ticket.
    pub(crate) fn remove(&mut self, slot: u32) -> Option<Ticket> {
        let ticket = self.slots[slot as usize].take()?;
        self.free.push(slot);
        Some(ticket)
    }

    fn expect_expiry(&mut self, at: f64) {
        self.next_expiry = Some(self.next_expiry.map_or(at, |next| next.min(at)));
    }

    pub(crate) fn has_expired(&self, now: f64) -> bool {
        self.next_expiry.is_some_and(|at| at <= now)
    }

    /// The host of each permit that is due to expire.
    pub(crate) fn overdue(&self, now: f64) -> impl Iterator<Item = HostId> {
        let slots = if self.has_expired(now) { &self.slots[..] } else { &[] };
        slots.iter().flatten().filter(move |ticket| ticket.expires_at <= now).filter_map(|ticket| ticket.host)
    }

    /// Expires the permits that are due. `release` frees each one's slot on its host.
    pub(crate) fn expire(&mut self, now: f64, mut release: impl FnMut(HostId, &Job)) {
        self.next_expiry = None;
        for slot in 0..self.slots.len() as u32 {
            match &self.slots[slot as usize] {
                Some(ticket) if ticket.host.is_none() => {}
                Some(ticket) if ticket.expires_at > now => self.expect_expiry(ticket.expires_at),
                Some(ticket) => self.lapse(slot, ticket.serial, &mut release),
                None => {}
            }
        }
    }

    /// Expires one permit, if it is still out.
    pub(crate) fn lapse(&mut self, slot: u32, serial: u64, mut release: impl FnMut(HostId, &Job)) {
        let Some(ticket) = self.ticket_mut(slot, serial) else { return };
        let Some(host) = ticket.host.take() else { return };
        release(host, &ticket.job);
        self.lapsed.push_back((slot, serial));
        if self.lapsed.len() > MOST_LAPSED
            && let Some((slot, serial)) = self.lapsed.pop_front()
            && self.ticket_mut(slot, serial).is_some()
        {
            self.remove(slot);
        }
    }

    pub(crate) fn ticket_mut(&mut self, slot: u32, serial: u64) -> Option<&mut Ticket> {
        self.slots.get_mut(slot as usize)?.as_mut().filter(|ticket| ticket.serial == serial)
    }

    /// Whether this permit still holds a slot.
    pub(crate) fn is_out(&self, slot: u32, serial: u64) -> bool {
        matches!(self.slots.get(slot as usize), Some(Some(ticket)) if ticket.serial == serial && ticket.host.is_some())
    }

    /// Moves one host's permits along with a clock that was set back.
    pub(crate) fn shift_host(&mut self, host: HostId, by: f64) {
        for ticket in self.slots.iter_mut().flatten().filter(|ticket| ticket.host == Some(host)) {
            crate::model::time::Shift::shift(ticket, by);
            self.next_expiry = Some(self.next_expiry.map_or(ticket.expires_at, |next| next.min(ticket.expires_at)));
        }
    }
}
