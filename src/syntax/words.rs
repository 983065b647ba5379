//! One copy of each common word. A large configuration is mostly the same few names, and a copy for each use
//! would fill the processor's caches.

use std::cell::RefCell;
use std::hash::BuildHasher;

use crate::Str;

const REMEMBERED: usize = 1024;
const LONGEST: usize = 64;

thread_local!(static RECENT: RefCell<Vec<Str>> = RefCell::new(vec![Str::default(); REMEMBERED]));

/// As `text.into()`, but shared with a recent use if there was one.
pub fn word(text: &str) -> Str {
    if text.len() > LONGEST {
        return text.into();
    }
    RECENT.with_borrow_mut(|recent| {
        let known = &mut recent[rustc_hash::FxBuildHasher.hash_one(text) as usize % REMEMBERED];
        if *known != text {
            *known = text.into();
        }
        known.clone()
    })
}
