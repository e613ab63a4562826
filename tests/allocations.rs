//! A request to a known, healthy host allocates nothing. It is a program of its own because it replaces the allocator.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use forbear::{Action, Admission, Engine, Job, Policy, Response};

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: both calls go to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_known_host_costs_no_allocation() {
    let jobs: Vec<Job> = (0..100).map(|i| Job::new(format!("https://shop{i}.test/")).unwrap()).collect();
    let mut engine = Engine::new(Policy::default()).unwrap().with_seed(1);
    let mut turns = jobs.iter().cycle().zip((1_800_000_000_000..).step_by(10));
    let mut allocations_in = |requests: usize| {
        let before = ALLOCATIONS.get();
        for (job, now) in turns.by_ref().take(requests) {
            let Admission::Send { permit, .. } = engine.admit(job, now) else { panic!("not admitted") };
            assert_eq!(engine.report(permit, Response::new(200), now + 5).unwrap().action, Action::Accept);
        }
        ALLOCATIONS.get() - before
    };

    assert!(allocations_in(jobs.len()) >= 100, "each new host allocates, so the count works");
    assert_eq!(allocations_in(50_000), 0);
}
