//! The readers of the index of packs and of an overlay.
#![no_main]

use knownafter::api::Engine;
use knownafter::provider::catalog::index::parse_index;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for listed in parse_index(text) {
        assert!(listed.versions().all(|(version, _)| listed.pack_file(version).ends_with(".pack")));
    }
    let _ = Engine::default().add_pack(text.into());
});
