//! The verbs, on plain data that mirrors `pkg-js/src/types.ts`. Knows nothing of WebAssembly.

mod input;

pub use input::{Input, Part, VariableArgument};

use crate::provider::Catalog;

/// Why a call gave no result. A bad configuration is not among these: it is a result with diagnostics.
#[derive(Debug)]
pub enum Error {
    /// Add these packs with [`Engine::add_pack`] and call again.
    NeedsPacks(Vec<String>),
    /// The caller asked for something that makes no sense.
    Misuse(String),
}

/// Keeps parsed files and packs between calls. No answer depends on an earlier call.
#[derive(Default)]
pub struct Engine {
    catalog: Catalog,
}

impl Engine {
    pub fn add_pack(&mut self, text: String) -> Result<(), Error> {
        self.catalog.add_pack(text).map_err(Error::Misuse)
    }

    /// Runs the verb of that name in `pkg-js/src/types.ts`, and gives its result as JSON.
    pub fn call(&mut self, _verb: &str, _input: Input) -> Result<String, Error> {
        todo!()
    }
}
