//! Values and types as HCL, for messages. Everything hidden prints as `(sensitive value)`.

use std::fmt;

use super::{Type, Value};

impl Value {
    /// One short line for use inside a sentence; long text and collections are cut.
    pub fn brief(&self) -> String {
        todo!()
    }
}

/// In full, over several lines, as `terraform console` prints it.
impl fmt::Display for Value {
    fn fmt(&self, _f: &mut fmt::Formatter<'_>) -> fmt::Result {
        todo!()
    }
}

/// As a type constraint: `list(string)`.
impl fmt::Display for Type {
    fn fmt(&self, _f: &mut fmt::Formatter<'_>) -> fmt::Result {
        todo!()
    }
}
