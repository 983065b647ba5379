//! Text to our own tree. Only this module sees hcl-rs, and it knows nothing of what blocks mean.
//!
//! The `tokenizer` pairs brackets and quotes, `file` finds the top-level blocks, `mask` rewrites what hcl-rs gets
//! wrong, and `lower` has hcl-rs parse each block and makes our tree of the result.

mod address;
mod ast;
mod children;
mod deep;
mod file;
mod hcl1;
mod json;
mod lower;
mod mask;
mod mistakes;
mod references;
mod reuse;
mod template;
mod tokenizer;
mod tokens;
mod words;

pub use address::OpenAddress;
pub use ast::*;
pub use children::nested_parts;
pub use file::ParsedFile;
pub use tokenizer::is_identifier;
pub use tokens::{Group, Token, TokenKind};
pub use words::word;

use lower::Parser;
use reuse::Reusable;
use tokenizer::{Form, tokenize};
use tokens::{Origin, Tokens};

use crate::addr::Pattern;
use crate::diag::{Diagnostic, FileId};
use crate::limits::FILE_BYTES;
use crate::source::SourceFile;

type Parsed<T> = Result<T, Diagnostic>;

/// Parses a configuration or variables file, in the JSON syntax if its name ends in `.json`.
/// The blocks that are the same in an `earlier` text of the file are taken from there.
pub fn parse_file(file: &SourceFile, earlier: Option<&SourceFile>) -> ParsedFile {
    let whole = file.span();
    if file.is_json() {
        return ParsedFile::whole(readable(file).and_then(|text| json::file(text, file.id)), whole);
    }
    let reusable = earlier.map(|earlier| Reusable::new(&earlier.text, &earlier.parsed().body, &file.text));
    body_tokens(file, Form::Body)
        .map_or_else(|error| ParsedFile::whole(Err(error), whole), |tokens| file::parse(&tokens, reusable))
}

/// Parses a file of Terraform 0.11, up to its first error.
pub fn parse_legacy_file(file: &SourceFile) -> Result<Body, Diagnostic> {
    if file.is_json() { json::file(readable(file)?, file.id) } else { hcl1::file(&body_tokens(file, Form::Hcl1Body)?) }
}

/// The tokens of a file, however broken it is. The last is [`TokenKind::End`].
pub fn file_tokens(file: &SourceFile) -> Vec<Token> {
    tokenize(within_limit(&file.text, file.id).unwrap_or_default(), Form::Body, Origin::From(file.id, 0)).list
}

/// As [`file_tokens`], for whole blocks of a file.
pub fn tokens_of(text: &str) -> Vec<Token> {
    tokenize(text, Form::Body, Origin::From(FileId::NONE, 0)).list
}

/// As [`file_tokens`], for a template file.
pub fn template_tokens(file: &SourceFile) -> Vec<Token> {
    tokenize(readable(file).unwrap_or_default(), Form::Template, Origin::From(file.id, 0)).list
}

/// Parses one expression. Its spans count from the start of `text`, in `file`.
pub fn parse_expression(text: &str, file: FileId) -> Result<Expr, Diagnostic> {
    expression_in(within_limit(text, file)?, Origin::From(file, 0))
}

/// Parses the text of a template file. Its spans count from the start of `text`, in `file`.
pub fn parse_template(text: &str, file: FileId) -> Result<Expr, Diagnostic> {
    template_in(within_limit(text, file)?, Origin::From(file, 0))
}

/// Parses an address such as `module.a["x"].aws_vpc.main[0]` or `module.a`.
pub fn parse_address(text: &str) -> Option<Pattern> {
    parse_expression(text, FileId::NONE).ok()?.as_static_reference()?.address().ok()
}

fn expression_in(text: &str, origin: Origin) -> Parsed<Expr> {
    let tokens = tokenize(text, Form::Expression, origin);
    Parser::new(&tokens).expression(0..tokens.list.len() - 1)
}

fn template_in(text: &str, origin: Origin) -> Parsed<Expr> {
    Parser::new(&tokenize(text, Form::Template, origin)).template_file()
}

fn body_tokens(file: &SourceFile, form: Form) -> Parsed<Tokens<'_>> {
    let tokens = tokenize(readable(file)?, form, Origin::From(file.id, 0));
    file::check_block_depth(&tokens).map(|()| tokens)
}

/// As in Terraform, bytes that are not UTF-8 are accepted in a comment, and anywhere in the JSON syntax.
fn readable(file: &SourceFile) -> Parsed<&str> {
    let text = within_limit(&file.text, file.id)?;
    if !file.is_binary() {
        return Ok(text);
    }
    let origin = Origin::From(file.id, 0);
    let tokens = tokenize(text, Form::Body, origin).list;
    let is_in_comment = |at: usize| {
        let token = tokens.get(tokens.partition_point(|token| token.end as usize <= at));
        token.is_some_and(|token| token.kind == TokenKind::Comment)
    };
    let mut bad = text.match_indices(['\0', char::REPLACEMENT_CHARACTER]);
    match bad.find(|&(at, byte)| byte == "\0" || !(file.is_json() || is_in_comment(at))) {
        None => Ok(text),
        Some((at, _)) => {
            let detail = format!("{} is not UTF-8. Save it again as UTF-8.", file.path);
            Err(Diagnostic::error("Invalid character encoding", detail).at(origin.span(at..at)))
        }
    }
}

fn within_limit(text: &str, file: FileId) -> Parsed<&str> {
    FILE_BYTES.check(text.len()).map(|()| text).map_err(|error| error.at(Origin::From(file, 0).span(0..0)))
}
