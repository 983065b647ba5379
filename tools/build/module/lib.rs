//! Links the engine, which brings its own bindings, with an allocator.

extern crate knownafter;

#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code, reason = "an allocator is handed raw memory")]
mod heap;
