//! A Terragrunt unit: rendered, deployed, and given its own outputs as those of a dependency.
#![no_main]

use knownafter::api::Request;
use knownafter::terragrunt::UnitOptions;
use knownafter_fuzz::{ENGINE, ask, deploy, read_input};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut input = read_input(text);
    let mut options = UnitOptions { folder: "/top/app".into(), top: "/top".into(), ..UnitOptions::default() };
    input.terragrunt = Some(options.clone());
    ask(Request::RenderUnit { input: input.clone() });
    if let Ok(own) = ENGINE.with_borrow_mut(|engine| engine.unit_outputs(&input, true)) {
        options.outputs.insert("../vpc".into(), own.outputs);
    }
    input.terragrunt = Some(options);
    deploy(&input);
});
