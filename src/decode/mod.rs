//! A block's body against its schema: checked once, then evaluated for each instance, `dynamic` blocks included.

use std::rc::Rc;

use crate::diag::{Diagnostic, Span};
use crate::eval::Evaluator;
use crate::provider::schema::Block;
use crate::release::Release;
use crate::syntax::{Body, Reference};
use crate::value::{PathStep, Value};

/// A body matched to its schema.
pub struct Arguments {}

pub struct Strictness {
    pub release: Release,
    /// The pack's provider version, when the configuration asks for another: what the pack lacks is then only a warning.
    pub other_pack_version: Option<String>,
}

impl Arguments {
    /// Reports unsupported and missing arguments and blocks. Without a schema, the body is taken as it is written.
    pub fn prepare(
        _body: &Body,
        _header: Span,
        _schema: Option<&Rc<Block>>,
        _strictness: &Strictness,
        _diagnostics: &mut Vec<Diagnostic>,
    ) -> Arguments {
        todo!()
    }

    /// Visits every reference that neither a `for` nor a `dynamic` block binds.
    pub fn visit_references<'a>(&'a self, _visit: &mut dyn FnMut(&'a Reference, Span)) {
        todo!()
    }

    /// An object with every attribute and block of the schema, null or empty where unset.
    pub fn evaluate(&self, _evaluator: &mut Evaluator) -> Value {
        todo!()
    }

    /// The deepest argument or block on `path` that the body writes out.
    pub fn span_of(&self, _path: &[PathStep]) -> Option<Span> {
        todo!()
    }
}
