//! Text to our own tree. Only this module sees hcl-rs, and it knows nothing of what blocks mean.
//!
//! `scan` reads the text and writes an `outline` of each expression, hcl-rs parses that, and `lower` makes our tree of it.

mod address;
mod ast;
mod cursor;
mod json;
mod lower;
mod outline;
mod references;
mod scan;
mod scan_body;
mod scan_collection;
mod scan_expression;
mod scan_legacy;
mod scan_template;
mod template;
mod words;

pub use address::OpenAddress;
pub use ast::*;
pub use cursor::is_identifier;
pub use words::word;

use cursor::Place;
use scan::Scanner;

use crate::addr::Pattern;
use crate::diag::{Diagnostic, FileId};
use crate::limits::FILE_BYTES;
use crate::source::SourceFile;

/// Parses a configuration or variables file, in the JSON syntax if its name ends in `.json`.
pub fn parse_file(file: &SourceFile) -> Result<Body, Vec<Diagnostic>> {
    parse_body(file, false).map_err(|error| vec![error])
}

/// As [`parse_file`], but in the syntax of Terraform 0.11.
pub fn parse_legacy_file(file: &SourceFile) -> Result<Body, Diagnostic> {
    parse_body(file, true)
}

fn parse_body(file: &SourceFile, legacy: bool) -> Result<Body, Diagnostic> {
    if file.is_binary() {
        let problem =
            Diagnostic::error("Invalid character encoding", "This file is not UTF-8. Save it again as UTF-8.");
        return Err(problem.at(Place::From(file.id, 0).span(0, 0)));
    }
    let scanner = scanner(&file.text, file.id)?;
    if file.path.ends_with(".json") { json::file(&file.text, file.id) } else { scanner.file(legacy) }
}

/// Parses one expression. Its spans count from the start of `text`, in `file`.
pub fn parse_expression(text: &str, file: FileId) -> Result<Expr, Diagnostic> {
    scanner(text, file)?.lone_expression()
}

/// Parses the text of a template file. Its spans count from the start of `text`, in `file`.
pub fn parse_template(text: &str, file: FileId) -> Result<Expr, Diagnostic> {
    scanner(text, file)?.template_file()
}

/// Parses an address such as `module.a["x"].aws_vpc.main[0]` or `module.a`.
pub fn parse_address(text: &str) -> Option<Pattern> {
    parse_expression(text, FileId::NONE).ok()?.as_static_reference()?.address().ok()
}

fn scanner(text: &str, file: FileId) -> Result<Scanner<'_>, Diagnostic> {
    let place = Place::From(file, 0);
    FILE_BYTES.check(text.len()).map_err(|error| error.at(place.span(0, 0)))?;
    Ok(Scanner::new(text, place))
}
