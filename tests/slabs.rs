//! The wasm module's allocator for small blocks, run natively on top of the system's.

#[path = "../src/wasm/slabs.rs"]
mod slabs;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

struct Counted<'a>(&'a Cell<usize>);

// SAFETY: it only counts what it passes on.
unsafe impl GlobalAlloc for Counted<'_> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.set(self.0.get() + layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        self.0.set(self.0.get() - layout.size());
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn blocks_keep_their_bytes_and_empty_slabs_go_back() {
    let (held, mut seed) = (Cell::new(0), 1_u64);
    let slabs = slabs::Slabs::new(Counted(&held));
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    let holds =
        |block: *mut u8, size, byte| unsafe { std::slice::from_raw_parts(block, size) }.iter().all(|&b| b == byte);
    let mut live: Vec<(*mut u8, Layout, u8)> = Vec::new();
    // Mostly allocating at first, and only freeing in the end.
    for step in 0..300_000 {
        let size = 1 + below(300);
        let (block, layout) = if live.is_empty() || below(200_000) > step {
            let layout = Layout::from_size_align(size, 1 << below(5)).unwrap();
            (unsafe { slabs.alloc(layout) }, layout)
        } else {
            let (block, old, byte) = live.swap_remove(below(live.len()));
            assert!(holds(block, old.size(), byte));
            if step % 8 != 0 {
                unsafe { slabs.dealloc(block, old) };
                continue;
            }
            let moved = unsafe { slabs.realloc(block, old, size) };
            assert!(holds(moved, size.min(old.size()), byte));
            (moved, Layout::from_size_align(size, old.align()).unwrap())
        };
        assert_eq!(block.addr() % layout.align(), 0);
        unsafe { block.write_bytes(step as u8, size) };
        live.push((block, layout, step as u8));
    }
    for (block, layout, _) in live {
        unsafe { slabs.dealloc(block, layout) };
    }
    assert!(held.get() <= 32 << 14, "one slab of each size at most is kept, not {} bytes", held.get());
}
