//! The reader of `terraform show -json`, and explaining whatever it lets through.
#![no_main]

use knownafter_fuzz::{ask, read_input};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let input = read_input(text);
    if input.plan.is_some() {
        ask("explain", &input);
    }
});
