//! Keeps a few freed blocks of each small size. A review frees what the one before it did, so it seldom reaches the heap.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr::{copy_nonoverlapping, null_mut};

pub(crate) const STEP: usize = size_of::<Freed>();
pub(crate) const SIZES: usize = 128;
/// Blocks of one size. The heap cannot merge what is kept from it.
pub(crate) const MAX_KEPT: usize = 16;

/// Written into a block while it is kept.
struct Freed {
    next: *mut Freed,
    /// How many blocks follow it.
    following: usize,
}

// The heap comes last, for the sake of `Starter`'s layout.
#[repr(C)]
pub(crate) struct Recycling<Heap> {
    /// For blocks of one step, of two steps and so on.
    kept: [Cell<*mut Freed>; SIZES],
    heap: Heap,
}

// SAFETY: without atomics, a module has one thread.
#[cfg(all(target_arch = "wasm32", not(target_feature = "atomics")))]
unsafe impl<Heap> Sync for Recycling<Heap> {}

impl<Heap> Recycling<Heap> {
    pub(crate) const fn new(heap: Heap) -> Self {
        Self { heap, kept: [const { Cell::new(null_mut()) }; SIZES] }
    }

    /// The list for such blocks, if they are kept, and what to ask of the heap for one.
    #[inline(always)]
    fn class_of(&self, layout: Layout) -> (Option<&Cell<*mut Freed>>, Layout) {
        let index = layout.size().wrapping_sub(1) / STEP;
        match self.kept.get(index) {
            // SAFETY: the step is a power of two, and the size is small.
            Some(list) if layout.align() <= STEP => {
                (Some(list), unsafe { Layout::from_size_align_unchecked((index + 1) * STEP, STEP) })
            }
            _ => (None, layout),
        }
    }
}

// Out of line, so that the usual path has no loop, and with that no check of the time limit inside it.
#[inline(never)]
unsafe fn take_from(heap: &impl GlobalAlloc, layout: Layout) -> *mut u8 {
    // SAFETY: as for `GlobalAlloc::alloc`.
    unsafe { heap.alloc(layout) }
}

#[inline(never)]
unsafe fn give_to(heap: &impl GlobalAlloc, block: *mut u8, layout: Layout) {
    // SAFETY: as for `GlobalAlloc::dealloc`.
    unsafe { heap.dealloc(block, layout) }
}

// SAFETY: the heap always sees a block with the layout of `class_of`. A kept block is large and aligned enough for
// a `Freed` and for any layout of its class, and nobody else holds it.
unsafe impl<Heap: GlobalAlloc> GlobalAlloc for Recycling<Heap> {
    #[inline(always)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe {
            match self.class_of(layout) {
                (Some(list), _) if !list.get().is_null() => list.replace((*list.get()).next).cast(),
                (_, rounded) => take_from(&self.heap, rounded),
            }
        }
    }

    #[inline(always)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let (list, rounded) = self.class_of(layout);
        unsafe {
            let following = list.and_then(|list| list.get().as_ref()).map_or(0, |first| first.following + 1);
            match list {
                Some(list) if following < MAX_KEPT => {
                    block.cast::<Freed>().write(Freed { next: list.replace(block.cast()), following })
                }
                _ => give_to(&self.heap, block, rounded),
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe {
            let resized = Layout::from_size_align_unchecked(size, layout.align());
            match (self.class_of(layout), self.class_of(resized)) {
                ((None, _), (None, _)) => self.heap.realloc(block, layout, size),
                ((_, before), (_, after)) if before == after => block,
                _ => {
                    let moved = self.alloc(resized);
                    if !moved.is_null() {
                        copy_nonoverlapping(block, moved, size.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}
