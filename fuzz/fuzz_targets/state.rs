//! The state reader, and planning on whatever it lets through.
#![no_main]

use knownafter_fuzz::{deploy, read_input};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let input = read_input(text);
    if input.state.is_some() {
        deploy(&input);
    }
});
