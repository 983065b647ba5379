//! Decides what happens to each instance, and records why as it decides.

mod model;

pub use model::*;
