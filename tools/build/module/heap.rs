//! The wasm module's allocator: talc, with larger steps of growth than its own.

use std::alloc::Layout;
use std::arch::wasm32::{memory_grow, memory_size};
use std::ptr::NonNull;

use talc::base::Talc;
use talc::base::binning::Binning;
use talc::cell::TalcSyncCell;
use talc::source::Source;
use talc::wasm::WasmBinning;

#[global_allocator]
static ALLOCATOR: TalcSyncCell<Growth, WasmBinning> = TalcSyncCell::new_wasm(Growth { end: None });

const PAGE_BYTES: usize = 1 << 16;
const LEAST_PAGES: usize = 64;

/// Grows the memory by a quarter or more. Each growth may start a garbage collection in the host,
/// so a page at a time would make the first large plan cost more than its size accounts for.
#[derive(Debug)]
struct Growth {
    end: Option<NonNull<u8>>,
}

// SAFETY: `acquire` allocates nothing, and hands over only pages that it has just added to the memory.
unsafe impl Source for Growth {
    fn acquire<B: Binning>(talc: &mut Talc<Self, B>, layout: Layout) -> Result<(), ()> {
        // One more page leaves room for the allocator's own records.
        let needed = (layout.size() + layout.align()).div_ceil(PAGE_BYTES) + 1;
        let grow = |pages| Some((memory_grow::<0>(pages), pages)).filter(|&(first, _)| first != usize::MAX);
        let (first, pages) =
            grow(needed.max(LEAST_PAGES).max(memory_size::<0>() / 4)).or_else(|| grow(needed)).ok_or(())?;
        let start = (first * PAGE_BYTES) as *mut u8;
        // The very last byte of a full memory has no address after it.
        let bytes = (pages * PAGE_BYTES).min(usize::MAX - start.addr());
        talc.source.end = match talc.source.end.filter(|end| end.as_ptr() == start) {
            // SAFETY: the new pages follow on from the heap that `end` closes, and nothing else uses them.
            Some(end) => Some(unsafe { talc.extend(end, start.wrapping_add(bytes)) }),
            // SAFETY: nothing else uses the new pages.
            None => Some(unsafe { talc.claim(start, bytes) }.ok_or(())?),
        };
        Ok(())
    }
}
