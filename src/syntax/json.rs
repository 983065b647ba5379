//! The JSON syntax. A string stays plain text until its reader says that it is a template, a reference or a type.

use std::rc::Rc;

use super::ast::*;
use super::cursor::{Cursor, Parsed, Place};
use super::scan::Scanner;
use crate::diag::{Diagnostic, FileId, Span};
use crate::limits::SYNTAX_DEPTH;
use crate::value::{Number, Type, Value};

/// A property of this name in a body is a comment.
const COMMENT: &str = "//";

pub(super) fn file(text: &str, file: FileId) -> Parsed<Body> {
    let mut cursor = Cursor { skips_newlines: true, ..Cursor::new(text, Place::From(file, 0)) };
    if let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(cursor.rest()) {
        return Err(malformed(&cursor, &error));
    }
    let root = value(&mut cursor, 1)?;
    if !matches!(root.kind, ExprKind::Object(_) | ExprKind::Tuple(_)) {
        return Err(Diagnostic::error("Root value must be object", "The file must hold one JSON object.").at(root.span));
    }
    body(&root)
}

#[cold]
fn malformed(cursor: &Cursor, error: &serde_json::Error) -> Diagnostic {
    let line: usize = cursor.rest().split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = (0..cursor.at + line + error.column()).rev().find(|&at| cursor.text.is_char_boundary(at)).unwrap_or(0);
    let end = at + cursor.text[at..].chars().next().map_or(0, char::len_utf8);
    let message = error.to_string();
    let cause = message.split(" at line").next().unwrap_or_default();
    let after_comma = cursor.text[..at].trim_end().ends_with(',');
    let summary = match cause {
        _ if after_comma && cursor.text[at..].starts_with(']') => "Trailing comma in array",
        _ if after_comma && cursor.text[at..].starts_with('}') => "Trailing comma in object",
        "trailing characters" => "Extraneous data after value",
        "key must be a string" => "Invalid object property name",
        "expected `:`" => "Missing property value colon",
        "expected value" | "expected ident" => "Invalid JSON keyword",
        "invalid number" => "Invalid JSON number",
        "EOF while parsing an object" => "Unclosed object",
        "EOF while parsing a list" => "Unclosed array",
        "EOF while parsing a value" => "Missing value",
        // Terraform's own spelling.
        _ if cause.starts_with("expected `,`") => "Missing attribute seperator comma",
        _ => "Invalid JSON string",
    };
    let cause = if summary.starts_with("Trailing") { "no comma may follow the last item" } else { cause };
    Diagnostic::error(summary, format!("This is not valid JSON: {cause}.")).at(cursor.place.span(at, end))
}

/// Reads a value from text that is known to be well-formed, which leaves only its places to find.
fn value(cursor: &mut Cursor, depth: usize) -> Parsed<Expr> {
    let skip_separators = |cursor: &mut Cursor| {
        cursor.at = cursor.text.len() - cursor.rest().trim_start_matches([' ', '\t', '\r', '\n', ',', ':']).len();
        cursor.byte(0)
    };
    let first = skip_separators(cursor);
    let (start, rest) = (cursor.at, cursor.rest());
    SYNTAX_DEPTH.check(depth).map_err(|error| error.at(cursor.span_from(start)))?;
    let kind = if matches!(first, Some(b'[' | b'{')) {
        cursor.at += 1;
        let mut items = Vec::new();
        while !matches!(skip_separators(cursor), None | Some(b']' | b'}')) {
            items.push(value(cursor, depth + 1)?);
        }
        cursor.at += 1;
        if first == Some(b'[') {
            ExprKind::Tuple(items)
        } else {
            let mut items = items.into_iter();
            ExprKind::Object(std::iter::from_fn(|| items.next().zip(items.next())).collect())
        }
    } else if first == Some(b'"') {
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let text = strings.next().and_then(Result::ok).ok_or_else(|| {
            Diagnostic::error("Invalid JSON string", "This string holds half of a surrogate pair.")
                .at(cursor.span_from(start))
        })?;
        cursor.at += strings.byte_offset();
        ExprKind::Literal(Value::string(&text))
    } else {
        let word = rest.split([' ', '\t', '\r', '\n', ',', ']', '}']).next().unwrap_or_default();
        cursor.at += word.len();
        ExprKind::Literal(match word {
            "true" | "false" => Value::bool(word == "true"),
            "null" => Value::null(Type::Dynamic),
            _ => Value::number(Number::parse(word).ok_or_else(|| {
                Diagnostic::error("Invalid JSON number", "This number is out of range.").at(cursor.span_from(start))
            })?),
        })
    };
    Ok(Expr { kind, span: cursor.span_from(start) })
}

fn incorrect_type(detail: &str, span: Span) -> Diagnostic {
    Diagnostic::error("Incorrect JSON value type", detail).at(span)
}

/// The properties of an object, or of each object in an array.
fn properties(value: &Expr) -> Parsed<Vec<(Name, &Expr)>> {
    let objects = match &value.kind {
        ExprKind::Tuple(items) => items,
        ExprKind::Literal(value) if value.is_null() => &[][..],
        _ => std::slice::from_ref(value),
    };
    let mut properties = Vec::new();
    for object in objects {
        let ExprKind::Object(entries) = &object.kind else {
            return Err(incorrect_type("A block is written as a JSON object, and several as an array.", object.span));
        };
        for (key, value) in entries {
            let text = key.as_string().ok_or_else(|| incorrect_type("A name cannot be a template.", key.span))?;
            properties.push((Name { text: text.clone(), span: key.span }, value));
        }
    }
    Ok(properties)
}

fn body(value: &Expr) -> Parsed<Body> {
    let properties = properties(value)?.into_iter().filter(|(name, _)| &*name.text != COMMENT);
    let attribute = |(name, value): (Name, &Expr)| Attribute {
        span: name.span.to(value.span),
        name,
        value: Rc::new(value.clone()),
    };
    Ok(Body { attributes: properties.map(attribute).collect(), blocks: Vec::new(), is_json: true, span: value.span })
}

impl Attribute {
    /// The blocks that this attribute stands for in a JSON body, once a schema says that it names blocks.
    pub fn json_blocks(&self, label_count: usize) -> Result<Vec<Block>, Diagnostic> {
        let mut labelled = vec![(Vec::new(), &*self.value)];
        for _ in 0..label_count {
            let mut deeper = Vec::new();
            for (labels, value) in labelled {
                let properties = properties(value)?;
                if properties.is_empty() {
                    let detail = "This object needs a property whose name is the block's label.";
                    return Err(Diagnostic::error("Missing block label", detail).at(value.span));
                }
                deeper.extend(properties.into_iter().map(|(label, value)| ([&labels[..], &[label]].concat(), value)));
            }
            labelled = deeper;
        }
        let mut blocks = Vec::new();
        for (labels, value) in labelled {
            let bodies = match &value.kind {
                ExprKind::Tuple(items) => items,
                ExprKind::Literal(value) if value.is_null() => &[][..],
                _ => std::slice::from_ref(value),
            };
            let header = labels.last().unwrap_or(&self.name).span;
            for value in bodies {
                let (kind, labels, body) = (self.name.clone(), labels.clone(), Rc::new(body(value)?));
                blocks.push(Block { kind, labels, body, header, span: header.to(value.span) });
            }
        }
        Ok(blocks)
    }
}

impl Expr {
    /// This JSON value with each of its strings read as a template.
    pub fn with_templates(&self) -> Result<Expr, Diagnostic> {
        let kind = match (&self.kind, self.as_string()) {
            (ExprKind::Tuple(items), _) => {
                ExprKind::Tuple(items.iter().map(Expr::with_templates).collect::<Parsed<_>>()?)
            }
            (ExprKind::Object(entries), _) => {
                let entry = |(key, value): &(Expr, Expr)| match value.with_templates() {
                    // In what turns out to be a nested block, this is a comment and may hold anything.
                    Err(_) if key.as_string().is_some_and(|key| &**key == COMMENT) => Ok((key.clone(), value.clone())),
                    value => Ok((key.with_templates()?, value?)),
                };
                ExprKind::Object(entries.iter().map(entry).collect::<Parsed<_>>()?)
            }
            (_, Some(text)) if text.contains('{') => {
                Scanner::new(text, Place::inside_quotes(text, self.span)).template_file()?.kind
            }
            (other, _) => other.clone(),
        };
        Ok(Expr { kind, span: self.span })
    }
}
