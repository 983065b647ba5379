//! Small allocations, which are most of what planning does. Those of one size share a slab, so each takes a few
//! instructions, carries no header and lies beside its like. An empty slab goes back to the allocator below.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr::null_mut;

const STEP: usize = 8;
const LARGEST: usize = 256;
const SLAB_ALIGN: usize = 1 << 14;
/// A little short, so that the allocator below can lay slabs end to end with its own records between them.
const SLAB: Layout = match Layout::from_size_align(SLAB_ALIGN - 32, SLAB_ALIGN) {
    Ok(layout) => layout,
    Err(_) => unreachable!(),
};

pub struct Slabs<A> {
    below: A,
    /// For each size, the first of the slabs that have a free block.
    open: [Cell<*mut Slab>; LARGEST / STEP],
}

/// Stands at the start of its slab.
#[repr(align(8))]
struct Slab {
    free: *mut Block,
    used: usize,
    previous: *mut Slab,
    next: *mut Slab,
}

struct Block {
    next: *mut Block,
}

/// The position in `open` for an allocation that is small.
#[inline(always)]
fn class_of(layout: Layout) -> Option<usize> {
    let class = layout.size().wrapping_sub(1) / STEP;
    (class < LARGEST / STEP && layout.align() <= STEP).then_some(class)
}

impl<A: GlobalAlloc> Slabs<A> {
    pub const fn new(below: A) -> Self {
        Slabs { below, open: [const { Cell::new(null_mut()) }; LARGEST / STEP] }
    }

    /// Null if memory has run out.
    #[inline(never)]
    unsafe fn add_slab(&self, class: usize) -> *mut Slab {
        // SAFETY: the blocks lie within the new allocation, after its header.
        unsafe {
            let slab = self.below.alloc(SLAB).cast::<Slab>();
            if !slab.is_null() {
                let (size, mut free) = ((class + 1) * STEP, null_mut());
                let mut end = SLAB.size();
                while end >= size_of::<Slab>() + size {
                    end -= size;
                    let block = slab.byte_add(end).cast::<Block>();
                    block.write(Block { next: free });
                    free = block;
                }
                slab.write(Slab { free, used: 0, previous: null_mut(), next: null_mut() });
                self.link(slab, class);
            }
            slab
        }
    }

    unsafe fn link(&self, slab: *mut Slab, class: usize) {
        let next = self.open[class].replace(slab);
        // SAFETY: `slab` and every slab in a list are live.
        unsafe {
            ((*slab).previous, (*slab).next) = (null_mut(), next);
            if !next.is_null() {
                (*next).previous = slab;
            }
        }
    }

    #[inline(never)]
    unsafe fn unlink(&self, slab: *mut Slab, class: usize) {
        // SAFETY: as in `link`.
        unsafe {
            let Slab { previous, next, .. } = *slab;
            if previous.is_null() {
                self.open[class].set(next);
            } else {
                (*previous).next = next;
            }
            if !next.is_null() {
                (*next).previous = previous;
            }
        }
    }

    /// For a slab that was full or is now empty. The only open one of its size is kept even when empty.
    #[inline(never)]
    unsafe fn settle(&self, slab: *mut Slab, class: usize) {
        // SAFETY: a slab is in its list unless it was full, and nothing points into one that is unused.
        unsafe {
            if (*slab).used > 0 {
                self.link(slab, class);
            } else if !((*slab).previous.is_null() && (*slab).next.is_null()) {
                self.unlink(slab, class);
                self.below.dealloc(slab.cast(), SLAB);
            }
        }
    }
}

// SAFETY: a block is on its slab's free list or with exactly one owner, and is as large and aligned as its class says.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Slabs<A> {
    #[inline(always)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: a slab in a list has a free block.
        unsafe {
            let Some(class) = class_of(layout) else { return self.below.alloc(layout) };
            let mut slab = self.open[class].get();
            if slab.is_null() {
                slab = self.add_slab(class);
                if slab.is_null() {
                    return null_mut();
                }
            }
            let block = (*slab).free;
            (*slab).free = (*block).next;
            (*slab).used += 1;
            if (*slab).free.is_null() {
                self.unlink(slab, class);
            }
            block.cast()
        }
    }

    #[inline(always)]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the layout is the one that it was allocated with, so a small block lies in a live slab.
        unsafe {
            let Some(class) = class_of(layout) else { return self.below.dealloc(pointer, layout) };
            let slab = pointer.map_addr(|address| address & !(SLAB_ALIGN - 1)).cast::<Slab>();
            let next = std::mem::replace(&mut (*slab).free, pointer.cast());
            pointer.cast::<Block>().write(Block { next });
            (*slab).used -= 1;
            if next.is_null() || (*slab).used == 0 {
                self.settle(slab, class);
            }
        }
    }

    unsafe fn realloc(&self, pointer: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the new size makes a valid layout.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match (class_of(old), class_of(new)) {
                (None, None) => self.below.realloc(pointer, old, size),
                (from, to) if from == to => pointer,
                _ => {
                    let moved = self.alloc(new);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(pointer, size.min(old.size()));
                        self.dealloc(pointer, old);
                    }
                    moved
                }
            }
        }
    }
}

// SAFETY: without atomics, a wasm module has one thread.
#[cfg(not(target_feature = "atomics"))]
unsafe impl<A> Sync for Slabs<A> {}
