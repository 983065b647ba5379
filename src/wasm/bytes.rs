//! Copying and comparing memory. Nearly every copy is of a few bytes, for which the `memory.copy` instruction
//! costs a call out of the module, and the standard `memcmp` goes a byte at a time.

use std::arch::wasm32::v128;
use std::mem::MaybeUninit;

/// As `memmove`. The build puts a call to this in place of every other `memory.copy`.
/// It must use no stack: a caller that was compiled to call nothing keeps its own frame below the stack pointer.
///
/// # Safety
/// Both ranges must be valid for `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn copy_memory(to: *mut u8, from: *const u8, length: usize) {
    // SAFETY: each arm is given a length between one and two times the size of its type.
    unsafe {
        if length > 16 {
            match length {
                ..=32 => copy_ends::<v128>(to, from, length),
                33..=64 => copy_pairs_at_ends(to, from, length),
                _ => std::ptr::copy(from, to, length),
            }
        } else if length >= 8 {
            copy_ends::<u64>(to, from, length);
        } else if length >= 4 {
            copy_ends::<u32>(to, from, length);
        } else if length >= 2 {
            copy_ends::<u16>(to, from, length);
        } else if length == 1 {
            *to = *from;
        }
    }
}

/// Copies the first and the last `T`, which may overlap. Both are read before either is written.
#[inline(always)]
unsafe fn copy_ends<T: Copy>(to: *mut u8, from: *const u8, length: usize) {
    let last = length - size_of::<T>();
    // SAFETY: the caller gives ranges of at least one `T`.
    unsafe {
        let head = load::<T>(from);
        let tail = load::<T>(from.add(last));
        store(to, head);
        store(to.add(last), tail);
    }
}

#[inline(always)]
unsafe fn copy_pairs_at_ends(to: *mut u8, from: *const u8, length: usize) {
    // SAFETY: the caller gives ranges of at least two vectors.
    unsafe {
        let second = load::<v128>(from.add(16));
        let third = load::<v128>(from.add(length - 32));
        copy_ends::<v128>(to, from, length);
        store(to.add(16), second);
        store(to.add(length - 32), third);
    }
}

/// As many bytes as a `T`, at any address. They may be padding.
#[repr(C, packed)]
struct Bytes<T>(MaybeUninit<T>);

#[inline(always)]
unsafe fn load<T: Copy>(from: *const u8) -> MaybeUninit<T> {
    // SAFETY: the caller gives a range of one `T`.
    unsafe { (*from.cast::<Bytes<T>>()).0 }
}

#[inline(always)]
unsafe fn store<T: Copy>(to: *mut u8, bytes: MaybeUninit<T>) {
    // SAFETY: as in `load`.
    unsafe { (*to.cast::<Bytes<T>>()).0 = bytes }
}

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
