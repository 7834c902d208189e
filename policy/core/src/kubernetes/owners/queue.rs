//! The order in which the collector gets to its work. The real one has twenty workers and no order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::Id;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Task {
    /// Look at an object's owners, or at what it waits for.
    Examine(Id),
    /// A second look that began before the collector heard of the first one's delete.
    LookAgain(Id),
    /// Take an owner out of its dependents' references.
    Orphan(Id),
}

/// Schedule 0 is first come, first served, which is how an idle cluster usually goes. Schedule 1
/// is the opposite. The rest are seeded shuffles.
pub(crate) struct Queue {
    schedule: u64,
    arrivals: u64,
    waiting: BinaryHeap<Reverse<(u64, Task)>>,
}

impl Queue {
    pub(crate) fn new(schedule: u64) -> Self {
        Self { schedule, arrivals: 0, waiting: BinaryHeap::new() }
    }

    pub(crate) fn push(&mut self, task: Task) {
        self.arrivals += 1;
        let rank = match self.schedule {
            0 if matches!(task, Task::LookAgain(_)) => return,
            0 => self.arrivals,
            1 => u64::MAX - self.arrivals,
            seed => xxhash_rust::xxh64::xxh64(&self.arrivals.to_le_bytes(), seed),
        };
        self.waiting.push(Reverse((rank, task)));
    }

    pub(crate) fn pop(&mut self) -> Option<Task> {
        self.waiting.pop().map(|Reverse((_, task))| task)
    }

    pub(crate) fn arrivals(&self) -> u64 {
        self.arrivals
    }
}
