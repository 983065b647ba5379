//! The JSON syntax. A string stays plain text until its reader says that it is a template, a reference or a type.

use std::rc::Rc;

use super::ast::*;
use super::tokens::Origin;
use super::{Parsed, template_in};
use crate::diag::{Diagnostic, FileId, Span};
use crate::limits::SYNTAX_DEPTH;
use crate::value::json::{self, JsonProblem, Scanned, Wanted};
use crate::value::{Number, Type, Value};

/// A property of this name in a body is a comment.
const COMMENT: &str = "//";

pub(super) fn file(text: &str, file: FileId) -> Parsed<Body> {
    let mut reader = JsonReader { json: json::Scanner::new(text), origin: Origin::From(file, 0) };
    reader.json.at = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
    let root = match reader.value(1) {
        Ok(_) if reader.json.peek().is_some() => Err(Wanted::End.into()),
        read => read,
    };
    let root = root.map_err(|fault| reader.malformed(text, fault))?;
    if !matches!(root.kind, ExprKind::Object(_) | ExprKind::Tuple(_)) {
        return Err(Diagnostic::error("Root value must be object", "The file must hold one JSON object.").at(root.span));
    }
    body(&root)
}

struct JsonReader<'a> {
    json: json::Scanner<'a>,
    origin: Origin,
}

impl JsonReader<'_> {
    fn value(&mut self, depth: usize) -> Scanned<Expr> {
        let (first, start) = (self.json.peek(), self.json.at);
        let kind = match first {
            _ if depth > SYNTAX_DEPTH.most => return Err(JsonProblem::Past(&SYNTAX_DEPTH)),
            Some(b'[') => {
                let mut items = Vec::new();
                self.json.enter();
                while self.json.has_more(b']')? {
                    items.push(self.value(depth + 1)?);
                }
                ExprKind::Tuple(items)
            }
            Some(b'{') => {
                let mut entries = Vec::new();
                self.json.enter();
                while self.json.has_more(b'}')? {
                    self.json.before_name()?;
                    let name = self.value(depth + 1)?;
                    self.json.colon()?;
                    entries.push((name, self.value(depth + 1)?));
                }
                ExprKind::Object(entries)
            }
            Some(b'"') => ExprKind::Literal(Value::string(&self.json.string()?)),
            Some(b'-' | b'0'..=b'9') => {
                let Some(number) = Number::parse(self.json.number()?) else {
                    self.json.at = start;
                    return Err(Wanted::Number.into());
                };
                ExprKind::Literal(Value::number(number))
            }
            _ => ExprKind::Literal(self.json.keyword()?.map_or_else(|| Value::null(Type::Dynamic), Value::bool)),
        };
        Ok(Expr { kind, span: self.origin.span(start..self.json.at) })
    }

    #[cold]
    fn malformed(&self, text: &str, fault: JsonProblem) -> Diagnostic {
        let (before, after) = text.split_at_checked(self.json.at).unwrap_or((text, ""));
        let (last, next) = (before.trim_end().chars().next_back(), after.chars().next());
        let span = match next {
            Some(next) => self.origin.span(before.len()..before.len() + next.len_utf8()),
            None => self.origin.span(before.char_indices().next_back().map_or(0, |(at, _)| at)..before.len()),
        };
        let wanted = match fault {
            JsonProblem::Past(limit) => return limit.exceeded().at(span),
            JsonProblem::Expected(wanted) => wanted,
        };
        let summary = match (wanted, last, next) {
            (Wanted::Number, ..) => {
                return Diagnostic::error("Invalid JSON number", "This number is out of range.").at(span);
            }
            (Wanted::ClosingQuote | Wanted::Escape | Wanted::HexDigits, ..) => "Invalid JSON string",
            (_, Some(','), Some(']')) => "Trailing comma in array",
            (_, Some(','), Some('}')) => "Trailing comma in object",
            (Wanted::Digit, ..) => "Invalid JSON number",
            (.., Some('0'..='9')) if before.ends_with('0') => "Invalid JSON number",
            (Wanted::End, ..) => "Extraneous data after value",
            (Wanted::CommaOrBracket, _, None) | (_, Some('['), None) => "Unclosed array",
            (Wanted::Value, _, None) => "Missing value",
            (.., None) => "Unclosed object",
            (Wanted::Name, ..) => "Invalid object property name",
            (Wanted::Colon, ..) => "Missing property value colon",
            (Wanted::Value, ..) => "Invalid JSON keyword",
            // Terraform's own spelling.
            _ => "Missing attribute seperator comma",
        };
        let detail = match summary.starts_with("Trailing") {
            true => "This is not valid JSON: no comma may follow the last item.".into(),
            false => format!("This is not valid JSON: expected {}.", wanted.words()),
        };
        Diagnostic::error(summary, detail).at(span)
    }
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
    let attribute = |(name, value): (Name, &Expr)| Attribute::new(name, value.clone());
    Ok(Body { attributes: properties.map(attribute).collect(), blocks: Vec::new(), is_json: true, span: value.span })
}

impl Attribute {
    /// As [`Attribute::json_blocks`] at the top of a module's file, whether or not the release has such blocks.
    pub fn top_level_json_blocks(&self) -> Option<Vec<Block>> {
        let label_count = match &*self.name.text {
            "resource" | "data" | "ephemeral" | "action" => 2,
            "variable" | "output" | "module" | "provider" | "check" => 1,
            _ => 0,
        };
        self.json_blocks(label_count).ok()
    }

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
            (_, Some(text)) if text.contains('{') => template_in(text, Origin::inside_quotes(text, self.span))?.kind,
            (other, _) => other.clone(),
        };
        Ok(Expr { kind, span: self.span })
    }
}
