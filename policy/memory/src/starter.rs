//! Hands out an instance's first blocks one after the other, from memory that it starts with.
//!
//! Kubewarden gives each request a fresh instance. Most then never grow their memory, nor set up the heap.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;
use std::ptr::copy_nonoverlapping;

const ROOM: usize = 128 << 10;

// In this order, the first blocks share a page with the allocator's own state.
#[repr(C)]
pub(crate) struct Starter<Heap> {
    heap: Heap,
    used: Cell<usize>,
    /// What is freed in it is not used again.
    room: UnsafeCell<MaybeUninit<[u8; ROOM]>>,
}

impl<Heap> Starter<Heap> {
    pub(crate) const fn new(heap: Heap) -> Self {
        Self { heap, used: Cell::new(0), room: UnsafeCell::new(MaybeUninit::uninit()) }
    }

    fn room(&self) -> *mut u8 {
        self.room.get().cast()
    }

    fn holds(&self, block: *mut u8) -> bool {
        block.addr().wrapping_sub(self.room().addr()) < ROOM
    }
}

// SAFETY: the blocks of the room lie within it and apart, since `used` only grows. The heap sees only its own blocks.
unsafe impl<Heap: GlobalAlloc> GlobalAlloc for Starter<Heap> {
    #[inline(always)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let used = self.used.get();
        let start = used + ((self.room().addr() + used).wrapping_neg() & (layout.align() - 1));
        unsafe {
            if start < ROOM && layout.size() <= ROOM - start {
                self.used.set(start + layout.size());
                self.room().add(start)
            } else {
                self.heap.alloc(layout)
            }
        }
    }

    #[inline(always)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if !self.holds(block) {
            unsafe { self.heap.dealloc(block, layout) }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe {
            if !self.holds(block) {
                return self.heap.realloc(block, layout, size);
            }
            if size <= layout.size() {
                return block;
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                copy_nonoverlapping(block, moved, layout.size());
            }
            moved
        }
    }
}
