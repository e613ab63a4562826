//! The jobs that wait for their hosts. All in one line get the same answer from the engine, so only its head is asked.
//!
//! A free slot goes to the line whose host has the fewest requests in flight, so a slow or silent host cannot gather
//! all the slots. Among equals it goes to the line whose last turn is longest ago.

use std::collections::VecDeque;

use super::{
    CallerId,
    caller::Callers,
    entry::Entry,
    slab::Keyed,
    timers::{Alarm, Timers},
};
use crate::model::Reason;

/// What a line waits for. It is asked about again only when that has come, so nothing polls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Awaits {
    /// Nothing: it is being served.
    Nothing,
    /// A slot. It is among its caller's ready lines, under this load.
    Slot(u64),
    /// This time.
    Time(u64),
    /// The end of an attempt on its host.
    Report,
    /// The end of a hold, since too much is held.
    Canary,
    /// The end of a fetch of robots.txt.
    Robots,
    /// A sign-in, or word on whether one is needed.
    Login,
    /// The fleet's news of its host. That is soon stale, so the line keeps a slot meanwhile.
    News,
}

#[derive(Debug)]
pub(super) struct Line {
    #[cfg_attr(not(feature = "wasm"), expect(dead_code, reason = "only the npm package closes a caller"))]
    key: u64,
    pub(super) host_hash: u64,
    /// Its host's group, hashed, when it last had to wait.
    pub(super) group: Option<u64>,
    pub(super) caller: CallerId,
    /// The jobs of each rank, lowest first. None is empty.
    pub(super) ranks: Vec<(i32, VecDeque<u32>)>,
    turn: u64,
    pub(super) awaits: Awaits,
    /// The engine's last word on why it waits.
    pub(super) reason: Reason,
}

impl Line {
    pub(super) fn is_asleep(&self) -> bool {
        matches!(self.awaits, Awaits::Time(_) | Awaits::Report)
    }

    pub(super) fn jobs(&self) -> impl Iterator<Item = u32> {
        self.ranks.iter().flat_map(|(_, jobs)| jobs).copied()
    }

    pub(super) fn len(&self) -> usize {
        self.ranks.iter().map(|(_, jobs)| jobs.len()).sum()
    }
}

/// A host with attempts out.
#[derive(Debug, Default)]
struct Busy {
    in_flight: u32,
    /// Lines that its next report may free.
    blocked: Vec<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Lines {
    lines: Keyed<Line>,
    busy: Keyed<Busy>,
    turns: u64,
    awaiting_news: Vec<u32>,
    /// Some line waits for our own network, of which the end of any attempt is news.
    is_any_offline: bool,
}

impl std::ops::Index<u32> for Lines {
    type Output = Line;

    fn index(&self, line: u32) -> &Line {
        &self.lines.items[line]
    }
}

impl Lines {
    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, &Line)> {
        self.lines.items.iter()
    }

    pub(super) fn has_line_of(&self, entry: &Entry) -> bool {
        self.lines.find(entry.line_key()).is_some()
    }

    pub(super) fn in_flight(&self, host_hash: u64) -> u32 {
        self.busy.get(host_hash).map_or(0, |busy| busy.in_flight)
    }

    /// Puts a job behind the others of its rank.
    pub(super) fn join(&mut self, entry: &Entry, index: u32, callers: &mut Callers, timers: &mut Timers) {
        let (key, rank) = (entry.line_key(), entry.job.rank());
        let id = self.lines.find_or_insert(key, || {
            self.turns += 1;
            let turn = if entry.is_canary() { 0 } else { self.turns };
            let (host_hash, caller) = (entry.job.host_hash, entry.caller);
            Line {
                key,
                host_hash,
                group: None,
                caller,
                ranks: Vec::with_capacity(1),
                turn,
                awaits: Awaits::Nothing,
                reason: Reason::HostBusy,
            }
        });
        let ranks = &mut self.lines.items[id].ranks;
        let found = ranks.binary_search_by_key(&rank, |&(rank, _)| rank);
        match found {
            Ok(at) => ranks[at].1.push_back(index),
            Err(at) => ranks.insert(at, (rank, VecDeque::from([index]))),
        }
        if found.is_err() || callers[entry.caller].options.postpones {
            self.wake(id, callers, timers);
        }
    }

    /// Takes a job out of its line, whose next job may get another answer.
    pub(super) fn leave(&mut self, entry: &Entry, index: u32, callers: &mut Callers, timers: &mut Timers) {
        let Some(id) = self.lines.find(entry.line_key()) else { return };
        let ranks = &mut self.lines.items[id].ranks;
        if let Ok(at) = ranks.binary_search_by_key(&entry.job.rank(), |&(rank, _)| rank) {
            let jobs = &mut ranks[at].1;
            jobs.iter().position(|&each| each == index).and_then(|place| jobs.remove(place));
            if jobs.is_empty() {
                ranks.remove(at);
            }
        }
        if ranks.is_empty() {
            self.stop_waiting(id, callers, timers);
            self.lines.remove(entry.line_key());
        } else {
            self.wake(id, callers, timers);
        }
    }

    /// Sends a line to the back, for one of its jobs is about to go.
    pub(super) fn take_turn(&mut self, id: u32) {
        self.turns += 1;
        let line = &mut self.lines.items[id];
        line.turn = self.turns;
        self.busy.or_default(line.host_hash).in_flight += 1;
    }

    /// Notes the end of a job's attempt, and wakes the lines that it may have freed.
    pub(super) fn finish(&mut self, entry: &Entry, callers: &mut Callers, timers: &mut Timers) {
        let busy = self.busy.or_default(entry.job.host_hash);
        busy.in_flight = busy.in_flight.saturating_sub(1);
        let blocked = std::mem::take(&mut busy.blocked);
        if busy.in_flight == 0 {
            self.busy.remove(entry.job.host_hash);
        }
        for id in blocked {
            self.lines.items[id].awaits = Awaits::Nothing;
            self.wake(id, callers, timers);
        }
        self.wake_line_of(entry, callers, timers);
        if std::mem::take(&mut self.is_any_offline) {
            self.wake_all(|line| line.reason == Reason::NetworkDown, callers, timers);
        }
    }

    pub(super) fn wake_line_of(&mut self, entry: &Entry, callers: &mut Callers, timers: &mut Timers) {
        self.wake_by_key(entry.line_key(), callers, timers);
    }

    pub(super) fn wake_by_key(&mut self, key: u64, callers: &mut Callers, timers: &mut Timers) {
        if let Some(id) = self.lines.find(key) {
            self.wake(id, callers, timers);
        }
    }

    /// Has the line asked about again, when a slot is free.
    pub(super) fn wake(&mut self, id: u32, callers: &mut Callers, timers: &mut Timers) {
        if self[id].awaits != Awaits::News {
            self.stop_waiting(id, callers, timers);
            self.make_ready(id, self.in_flight(self[id].host_hash).into(), callers);
        }
    }

    /// Wakes each line that `is_meant`. It looks at them all.
    pub(super) fn wake_all(&mut self, is_meant: impl Fn(&Line) -> bool, callers: &mut Callers, timers: &mut Timers) {
        let meant: Vec<u32> = self.iter().filter(|(_, line)| is_meant(line)).map(|(id, _)| id).collect();
        meant.into_iter().for_each(|id| self.wake(id, callers, timers));
    }

    /// Puts the lines that wait for news of a host before all others.
    #[cfg(feature = "wasm")]
    pub(super) fn hear_news(&mut self, host_hash: u64, callers: &mut Callers, timers: &mut Timers) {
        while let Some(&id) = self.awaiting_news.iter().find(|&&id| self[id].host_hash == host_hash) {
            self.stop_waiting(id, callers, timers);
            self.make_ready(id, 0, callers);
        }
    }

    fn make_ready(&mut self, id: u32, load: u64, callers: &mut Callers) {
        let line = &mut self.lines.items[id];
        line.awaits = Awaits::Slot(load);
        callers[line.caller].ready.insert((load, line.turn, id));
    }

    /// The line to serve next, of those whose caller has a free slot.
    pub(super) fn pop_ready(&mut self, callers: &mut Callers) -> Option<u32> {
        let free = callers.0.iter().filter(|caller| caller.has_free_slot());
        let key @ (.., id) = *free.filter_map(|caller| caller.ready.first()).min()?;
        let line = &mut self.lines.items[id];
        line.awaits = Awaits::Nothing;
        callers[line.caller].ready.remove(&key);
        Some(id)
    }

    pub(super) fn set_group(&mut self, id: u32, group: Option<u64>) {
        self.lines.items[id].group = group;
    }

    /// Puts a line that is being served to sleep.
    pub(super) fn sleep(&mut self, id: u32, awaits: Awaits, reason: Reason, callers: &mut Callers) {
        let line = &mut self.lines.items[id];
        (line.awaits, line.reason) = (awaits, reason);
        self.is_any_offline |= reason == Reason::NetworkDown;
        match awaits {
            Awaits::Report => self.busy.or_default(line.host_hash).blocked.push(id),
            Awaits::News => {
                callers[line.caller].busy += 1;
                self.awaiting_news.push(id);
            }
            _ => {}
        }
    }

    fn stop_waiting(&mut self, id: u32, callers: &mut Callers, timers: &mut Timers) {
        let line = &mut self.lines.items[id];
        match std::mem::replace(&mut line.awaits, Awaits::Nothing) {
            Awaits::Nothing | Awaits::Login | Awaits::Canary | Awaits::Robots => {}
            Awaits::Slot(load) => _ = callers[line.caller].ready.remove(&(load, line.turn, id)),
            Awaits::Time(at) => timers.cancel(Some(at), Alarm::Line(id)),
            Awaits::Report => self.busy.or_default(line.host_hash).blocked.retain(|&each| each != id),
            Awaits::News => {
                callers[line.caller].busy -= 1;
                self.awaiting_news.retain(|&each| each != id);
            }
        }
    }

    #[cfg(feature = "wasm")]
    pub(super) fn remove_caller(&mut self, caller: CallerId, callers: &mut Callers, timers: &mut Timers) {
        let own: Vec<u32> = self.iter().filter(|(_, line)| line.caller == caller).map(|(id, _)| id).collect();
        for id in own {
            self.stop_waiting(id, callers, timers);
            self.lines.remove(self[id].key);
        }
    }
}
