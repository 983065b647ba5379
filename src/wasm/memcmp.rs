//! Comparing memory, which every look-up by name does. The standard `memcmp` goes a byte at a time.

/// Takes the place of the standard one.
///
/// # Safety
/// Both ranges must be valid for `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn memcmp(a: *const u8, b: *const u8, length: usize) -> i32 {
    let mut at = 0;
    // SAFETY: every read ends at or before `length`.
    unsafe {
        while length - at >= 4 && a.add(at).cast::<u32>().read_unaligned() == b.add(at).cast::<u32>().read_unaligned() {
            at += 4;
        }
        while at < length {
            if *a.add(at) != *b.add(at) {
                return i32::from(*a.add(at)) - i32::from(*b.add(at));
            }
            at += 1;
        }
    }
    0
}
