//! Text to our own tree. Only this module sees hcl-rs, and it knows nothing of what blocks mean.

mod ast;

pub use ast::*;

use crate::addr::Pattern;
use crate::diag::{Diagnostic, FileId, Span};
use crate::source::SourceFile;

/// Parses a configuration or variables file, in the JSON syntax if its name ends in `.json`.
pub fn parse_file(_file: &SourceFile) -> Result<Body, Vec<Diagnostic>> {
    todo!()
}

/// Parses one expression. Its spans count from the start of `text`, in `file`.
pub fn parse_expression(_text: &str, _file: FileId) -> Result<Expr, Diagnostic> {
    todo!()
}

/// Parses the text of a template file. Its spans count from the start of `text`, in `file`.
pub fn parse_template(_text: &str, _file: FileId) -> Result<Expr, Diagnostic> {
    todo!()
}

/// Parses an address such as `module.a["x"].aws_vpc.main[0]` or `module.a`.
pub fn parse_address(_text: &str) -> Option<Pattern> {
    todo!()
}

impl Attribute {
    /// The blocks that this attribute stands for in a JSON body, once a schema says that it names blocks.
    pub fn json_blocks(&self, _label_count: usize) -> Result<Vec<Block>, Diagnostic> {
        todo!()
    }
}

impl Expr {
    /// Visits every reference that no `for` inside the expression binds, in source order, with its span.
    pub fn visit_references<'a>(&'a self, _visit: &mut dyn FnMut(&'a Reference, Span)) {
        todo!()
    }
}
