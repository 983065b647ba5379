//! The built-in functions. `try` and `can` take unevaluated expressions, so they live in `eval`.

use crate::diag::{Diagnostic, Span};
use crate::eval::Context;
use crate::release::Release;
use crate::value::Value;

pub struct Function {
    pub name: &'static str,
}

/// A failed call. The evaluator points at the argument if one is named, otherwise at the call.
pub struct CallError {
    pub diagnostic: Diagnostic,
    pub argument: Option<usize>,
}

/// Finds a function of this release by its full name, such as `upper`, `core::upper` or `provider::terraform::encode_expr`.
pub fn find(_name: &str, _release: Release) -> Option<&'static Function> {
    todo!()
}

/// The names of this release's functions.
pub fn names(_release: Release) -> Vec<&'static str> {
    todo!()
}

impl Function {
    /// The one path of every call: arity, conversion, nulls, unknowns, marks, stand-ins, provenance and limits.
    pub fn call(&self, _context: &Context, _arguments: Vec<Value>, _span: Span) -> Result<Value, CallError> {
        todo!()
    }
}
