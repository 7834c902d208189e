//! The ties and the timing of one play. The seed 0 takes the first of each tie and delays nothing.

use fastrand::Rng;

use crate::collections::Order;

/// Something that can take longer than the rest.
#[derive(Clone, Copy)]
pub(super) enum Delay {
    Eviction,
    Controller,
    Start,
    Termination,
}

pub(super) struct Chance {
    rng: Option<Rng>,
    /// For each `Delay`, in how many rounds out of ten it is put off.
    slowness: [u32; 4],
    /// Whether a deleted pod is gone before its replacement is scheduled.
    pub(super) terminates_at_once: bool,
}

impl Chance {
    pub(super) fn new(seed: u64) -> Self {
        let mut chance =
            Self { rng: (seed > 0).then(|| Rng::with_seed(seed)), slowness: [0; 4], terminates_at_once: false };
        chance.slowness = [[0, 0, 3], [0, 0, 3], [0, 3, 6], [0, 3, 6]].map(|choices| choices[chance.below(3)]);
        chance.terminates_at_once = chance.below(4) == 3;
        chance
    }

    /// Drawn as 32 bits, so that every target draws the same.
    pub(super) fn below(&mut self, bound: usize) -> usize {
        self.rng.as_mut().map_or(0, |rng| rng.u32(..bound.max(1) as u32) as usize)
    }

    pub(super) fn shuffle<T: Copy>(&mut self, items: &mut [T]) {
        if let Some(rng) = self.rng.as_mut().filter(|_| items.len() > 1) {
            let mut drawn: Vec<_> = items.iter().map(|&item| (rng.u32(..), item)).collect();
            drawn.order_by_key(|&(lot, _)| lot);
            items.iter_mut().zip(drawn).for_each(|(place, (_, item))| *place = item);
        }
    }

    pub(super) fn puts_off(&mut self, delay: Delay) -> bool {
        (self.below(10) as u32) < self.slowness[delay as usize]
    }

    pub(super) fn is_random(&self) -> bool {
        self.rng.is_some()
    }
}
