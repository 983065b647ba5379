//! The reader of `.knownafter.hcl`, and its patterns against a few paths.
#![no_main]

use knownafter::api::Request;
use knownafter_fuzz::ask;

const PATHS: [&str; 6] = [".", "stacks/app", "stacks/net/fixtures", "envs/old.tfvars", "templates", "größe/a b"];

libfuzzer_sys::fuzz_target!(|text: &str| {
    ask(Request::Settings { text: text.into(), paths: PATHS.map(String::from).into() });
});
