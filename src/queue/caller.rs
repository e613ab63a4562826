//! Those who share one queue. Each has its own slots, input and dead letters, and its own end.

use super::{QueueOptions, entry::State, excuse::Room, intake::Intake, passes::Passes, robots::Sites, slab::Ordered};

pub(crate) type CallerId = u32;

#[derive(Debug)]
pub(super) struct Caller {
    pub(super) id: CallerId,
    pub(super) options: QueueOptions,
    /// Slots in use.
    pub(super) busy: u32,
    /// With borrowed slots: one has been offered, and not yet taken.
    pub(super) has_offer: bool,
    pub(super) unfinished: u32,
    pub(super) unfinished_bytes: u64,
    /// Lines to ask the engine about, by their host's requests in flight and then by their last turn.
    pub(super) ready: Ordered,
    pub(super) intake: Option<Intake>,
    pub(super) passes: Passes,
    pub(super) room: Room,
    pub(super) sites: Sites,
}

impl Caller {
    pub(super) fn new(id: CallerId, options: QueueOptions) -> Self {
        let (ready, passes) = (Ordered::new(), Passes::default());
        Self {
            id,
            options,
            busy: 0,
            has_offer: false,
            unfinished: 0,
            unfinished_bytes: 0,
            ready,
            intake: None,
            passes,
            room: Room::default(),
            sites: Sites::default(),
        }
    }

    pub(super) fn has_free_slot(&self) -> bool {
        if self.options.borrows_slots {
            self.has_offer
        } else {
            self.busy < self.options.concurrency && self.room.is_left()
        }
    }

    /// Counts a job's move from one state to another.
    pub(super) fn count(&mut self, from: State, to: State, bytes: u32) {
        let weight = |state: State| if state.is_unfinished() { u64::from(bytes) } else { 0 };
        self.unfinished_bytes = self.unfinished_bytes + weight(to) - weight(from);
        self.busy = self.busy + u32::from(to.takes_slot()) - u32::from(from.takes_slot());
        self.unfinished = self.unfinished + u32::from(to.is_unfinished()) - u32::from(from.is_unfinished());
        self.room.out = self.room.out + u32::from(to == State::Out) - u32::from(from == State::Out);
        self.has_offer &= to != State::Out;
        if let Some(intake) = &mut self.intake {
            intake.ended += u32::from(from.is_unfinished() && !to.is_unfinished());
        }
    }

    /// Only dead letters can be left.
    pub(super) fn has_run_dry(&self) -> bool {
        self.unfinished == 0 && self.intake.is_none()
    }

    fn is_finished(&self) -> bool {
        self.has_run_dry() && self.passes.is_empty()
    }
}

/// Only those that have work, so there are few.
#[derive(Debug)]
pub(super) struct Callers(pub(super) Vec<Caller>);

impl Callers {
    pub(super) fn with(caller: Caller) -> Self {
        Self(vec![caller])
    }

    pub(super) fn get(&self, id: CallerId) -> Option<&Caller> {
        self.0.iter().find(|caller| caller.id == id)
    }

    pub(super) fn get_mut(&mut self, id: CallerId) -> Option<&mut Caller> {
        self.0.iter_mut().find(|caller| caller.id == id)
    }

    #[cfg(feature = "wasm")]
    pub(super) fn open(&mut self, id: CallerId, options: QueueOptions) {
        match self.get_mut(id) {
            Some(caller) => caller.options = options,
            None => self.0.push(Caller::new(id, options)),
        }
    }

    #[cfg(feature = "wasm")]
    pub(super) fn remove(&mut self, id: CallerId, timers: &mut super::timers::Timers) {
        if let Some(caller) = self.get_mut(id) {
            caller.close_input(timers);
        }
        self.0.retain(|caller| caller.id != id);
    }

    /// Removes one that has finished, other than `kept`.
    pub(super) fn remove_finished(&mut self, kept: CallerId) -> Option<CallerId> {
        let index = self.0.iter().position(|caller| caller.id != kept && caller.is_finished())?;
        Some(self.0.remove(index).id)
    }

    pub(super) fn are_finished(&self) -> bool {
        self.0.iter().all(Caller::is_finished)
    }
}

impl std::ops::Index<CallerId> for Callers {
    type Output = Caller;

    fn index(&self, id: CallerId) -> &Caller {
        self.get(id).expect("a caller stays while it has work")
    }
}

impl std::ops::IndexMut<CallerId> for Callers {
    fn index_mut(&mut self, id: CallerId) -> &mut Caller {
        self.get_mut(id).expect("a caller stays while it has work")
    }
}
