//! What is known about a value that is not known until apply.

use super::{Number, Type};
use crate::Str;

#[derive(Clone, Debug)]
pub struct Unknown {
    pub ty: Type,
    pub not_null: bool,
    /// What a string starts with.
    pub prefix: Option<Str>,
    /// The bounds of a collection's length, inclusive.
    pub length: (usize, usize),
    /// The bounds of a number, inclusive.
    pub range: (Option<Number>, Option<Number>),
}

impl Unknown {
    pub fn of(ty: Type) -> Unknown {
        Unknown { ty, not_null: false, prefix: None, length: (0, usize::MAX), range: (None, None) }
    }

    pub fn not_null(ty: Type) -> Unknown {
        Unknown { not_null: true, ..Unknown::of(ty) }
    }
}
