//! A template's flat run of text and sequences, to a tree: heredoc indentation is removed and directives are paired.

use std::borrow::Cow;

use super::cursor::Parsed;
use super::outline::Leaf;
use super::{Expr, ExprKind, Iteration, TemplatePart};
use crate::diag::{Diagnostic, Span};
use crate::limits::SYNTAX_DEPTH;
use crate::value::Value;

pub(super) enum Piece<'a> {
    Text(Cow<'a, str>),
    Interpolation(Expr),
    If(Expr, Span),
    Else(Span),
    EndIf(Span),
    For(Iteration, Span),
    EndFor(Span),
}

/// Removes the indentation that all lines share. Blank lines neither count nor change.
pub(super) fn remove_indentation(pieces: &mut [Piece]) {
    let mut indented = Vec::new();
    let mut starts_line = true;
    for piece in pieces {
        let Piece::Text(text) = piece else {
            if starts_line {
                return;
            }
            continue;
        };
        let ends_line = text.ends_with('\n');
        if starts_line && !(ends_line && text.trim_start().is_empty()) {
            indented.push(text);
        }
        starts_line = ends_line;
    }
    let shared = indented.iter().map(|text| text.chars().take_while(|c| c.is_whitespace()).count()).min().unwrap_or(0);
    for text in indented {
        let length: usize = text.chars().take(shared).map(char::len_utf8).sum();
        text.to_mut().drain(..length);
    }
}

/// A directive whose end is still to come.
enum Open {
    If(Expr),
    /// With the parts before the `else`.
    Else(Expr, Vec<TemplatePart>),
    For(Iteration),
}

/// `height` is that of the tallest expression among the pieces.
pub(super) fn assemble(mut pieces: Vec<Piece>, height: usize, span: Span) -> Parsed<Leaf> {
    if let [Piece::Interpolation(_)] = pieces[..]
        && let Some(Piece::Interpolation(only)) = pieces.pop()
    {
        return Ok(Leaf { expr: Expr { kind: ExprKind::Wrapped(Box::new(only)), span }, height: height + 1 });
    }
    let is_plain = pieces.iter().all(|piece| matches!(piece, Piece::Text(_)));
    let mut open: Vec<(Open, Span, Vec<TemplatePart>)> = Vec::new();
    let (mut parts, mut text, mut deepest) = (Vec::new(), String::new(), 0);
    for piece in pieces {
        if !text.is_empty() && !matches!(piece, Piece::Text(_)) {
            parts.push(TemplatePart::Text(std::mem::take(&mut text).into()));
        }
        match piece {
            Piece::Text(more) => text.push_str(&more),
            Piece::Interpolation(expr) => parts.push(TemplatePart::Interpolation(expr)),
            Piece::If(condition, at) => open.push((Open::If(condition), at, std::mem::take(&mut parts))),
            Piece::For(each, at) => open.push((Open::For(each), at, std::mem::take(&mut parts))),
            Piece::Else(at) => match open.pop() {
                Some((Open::If(condition), start, outer)) => {
                    open.push((Open::Else(condition, std::mem::take(&mut parts)), start, outer));
                }
                _ => return Err(unexpected("Unexpected else directive", at)),
            },
            Piece::EndIf(at) => {
                let (condition, then, otherwise, outer) = match open.pop() {
                    Some((Open::If(condition), _, outer)) => (condition, parts, Vec::new(), outer),
                    Some((Open::Else(condition, then), _, outer)) => (condition, then, parts, outer),
                    _ => return Err(unexpected("Unexpected endif directive", at)),
                };
                parts = outer;
                parts.push(TemplatePart::If { condition, then, otherwise });
            }
            Piece::EndFor(at) => {
                let Some((Open::For(each), _, outer)) = open.pop() else {
                    return Err(unexpected("Unexpected endfor directive", at));
                };
                let body = std::mem::replace(&mut parts, outer);
                parts.push(TemplatePart::For { each, body });
            }
        }
        deepest = open.len().max(deepest);
        SYNTAX_DEPTH.check(height + deepest).map_err(|error| error.at(span))?;
    }
    if let Some((directive, at, _)) = open.pop() {
        let end = if matches!(directive, Open::For(_)) { "endfor" } else { "endif" };
        return Err(
            Diagnostic::error("Unexpected end of template", format!("This directive has no %{{ {end} }}.")).at(at)
        );
    }
    let kind = if is_plain {
        ExprKind::Literal(Value::string(&text))
    } else {
        parts.extend((!text.is_empty()).then(|| TemplatePart::Text(text.into())));
        ExprKind::Template(parts)
    };
    Ok(Leaf { expr: Expr { kind, span }, height: height + deepest + 1 })
}

fn unexpected(summary: &'static str, span: Span) -> Diagnostic {
    Diagnostic::error(summary, "This does not match the directive that is open here.").at(span)
}
