use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::RefCell;
use std::collections::HashMap;

use crate::recycling::{MAX_KEPT, Recycling, SIZES, STEP};
use crate::starter::Starter;

/// Fails if a block comes back with another layout than it left with.
#[derive(Default)]
struct Strict(RefCell<HashMap<*mut u8, Layout>>);

unsafe impl GlobalAlloc for &Strict {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let block = unsafe { System.alloc(layout) };
        self.0.borrow_mut().insert(block, layout);
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        assert_eq!(self.0.borrow_mut().remove(&block), Some(layout));
        unsafe { System.dealloc(block, layout) }
    }
}

/// Allocates, resizes and frees at random, and checks that each block keeps its contents. It frees all in the end.
fn exercise(allocator: &impl GlobalAlloc, check: impl Fn(*mut u8, usize)) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut held: Vec<(*mut u8, Layout, u8)> = Vec::new();
    let holds =
        |block, size, mark| unsafe { std::slice::from_raw_parts::<u8>(block, size) }.iter().all(|&byte| byte == mark);
    for _ in 0..30_000 {
        let largest = [40, 2 * STEP * SIZES][random.usize(..2)];
        let (size, mark) = (random.usize(1..largest), random.u8(..));
        let (block, layout) = if held.len() < random.usize(1..600) {
            let layout = Layout::from_size_align(size, 1 << random.u8(..7)).unwrap();
            (unsafe { allocator.alloc(layout) }, layout)
        } else {
            let (block, layout, old_mark) = held.swap_remove(random.usize(..held.len()));
            assert!(holds(block, layout.size(), old_mark));
            if random.bool() {
                unsafe { allocator.dealloc(block, layout) };
                continue;
            }
            let moved = unsafe { allocator.realloc(block, layout, size) };
            assert!(holds(moved, size.min(layout.size()), old_mark));
            (moved, Layout::from_size_align(size, layout.align()).unwrap())
        };
        assert!(block.addr().is_multiple_of(layout.align()));
        check(block, size);
        unsafe { block.write_bytes(mark, size) };
        held.push((block, layout, mark));
    }
    held.into_iter().for_each(|(block, layout, _)| unsafe { allocator.dealloc(block, layout) });
}

#[test]
fn few_blocks_are_kept_for_recycling() {
    let heap = Strict::default();
    exercise(&Recycling::new(&heap), |block, size| assert!(heap.0.borrow()[&block].size() >= size));
    assert_eq!(heap.0.borrow().values().filter(|layout| layout.size() == STEP).count(), MAX_KEPT);
}

#[test]
fn the_first_blocks_come_from_the_starter_and_later_ones_from_the_heap() {
    let heap = Strict::default();
    let (starter, is_from_heap) = (Starter::new(&heap), RefCell::new(Vec::new()));
    let own = (&raw const starter).addr()..(&raw const starter).addr() + size_of_val(&starter);
    exercise(&starter, |block, size| {
        let has_it = heap.0.borrow().contains_key(&block);
        assert!(has_it || (own.contains(&block.addr()) && block.addr() + size <= own.end));
        is_from_heap.borrow_mut().push(has_it);
    });
    let is_from_heap = is_from_heap.take();
    assert!(!is_from_heap[..50].contains(&true) && is_from_heap.contains(&true));
    assert!(heap.0.borrow().is_empty());
}
