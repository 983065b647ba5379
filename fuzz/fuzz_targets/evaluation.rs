//! One expression, or a whole configuration through plan, apply and check.
#![no_main]

use knownafter::api::Request;
use knownafter_fuzz::{ask, deploy, read_input};

/// What an expression without files can refer to: unknown and sensitive values of several types.
const PRELUDE: &str = include_str!("../../tests/conformance/expressions/prelude.tf");

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut input = read_input(text);
    if let Some(expression) = input.files.remove("EXPRESSION") {
        input.files.entry("main.tf".into()).or_insert(PRELUDE.into());
        ask(Request::Evaluate { input, expression, module_address: None });
    } else {
        deploy(&input);
        ask(Request::Check { input, options: None });
    }
});
