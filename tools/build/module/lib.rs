//! Links the engine, which brings its own bindings.

extern crate knownafter;
