//! A template's tokens to a tree: escapes are decoded, blanks and indentation removed, and directives paired.

use std::borrow::Cow;

use super::tokens::{Group, TokenKind, Tokens};
use super::{Expr, ExprKind, Iteration, Parsed, TemplatePart};
use crate::diag::{Diagnostic, Span};
use crate::value::Value;

pub(super) const BRACE_EXPECTED: &str = "Expected \"}\". For the text ${ or %{ itself, write $${ or %%{.";

pub(super) enum Piece<'a> {
    Text(Cow<'a, str>),
    Interpolation,
    If,
    Else,
    EndIf,
    /// With the names for the key and the value.
    For(Option<&'a str>, &'a str),
    EndFor,
}

/// The directive that opens at a token, and the token where its expression starts or, with none, the one after it.
pub(super) fn directive<'a>(tokens: &Tokens<'a>, opener: usize) -> Parsed<(Piece<'a>, usize)> {
    use TokenKind::{Comma, Keyword, Word};
    const KEYWORDS: &str = "A directive is if, else, endif, for or endfor. For the text %{ itself, write %%{.";
    let mut last = opener;
    let at = [(); 5].map(|()| {
        last = tokens.skip_blanks(last + 1);
        last
    });
    let error = |summary: Cow<'static, str>, detail, at| Err(Diagnostic::error(summary, detail).at(tokens.span(at)));
    let alone = |piece| match tokens.kind(at[1]) {
        TokenKind::Close(_) => Ok((piece, at[1] + 1)),
        _ => error(format!("Extra characters in {} marker", tokens.text(at[0])).into(), BRACE_EXPECTED, at[1]),
    };
    match (at.map(|at| tokens.kind(at)), at.map(|at| tokens.text(at))) {
        (_, ["if", ..]) => Ok((Piece::If, at[0] + 1)),
        (_, ["else", ..]) => alone(Piece::Else),
        (_, ["endif", ..]) => alone(Piece::EndIf),
        (_, ["endfor", ..]) => alone(Piece::EndFor),
        ([_, Word, Keyword, ..], ["for", value, "in", ..]) => Ok((Piece::For(None, value), at[2] + 1)),
        ([_, Word, Comma, Word, _], ["for", key, _, value, "in"]) => Ok((Piece::For(Some(key), value), at[4] + 1)),
        (_, ["for", ..]) => error("Invalid 'for' directive".into(), "Write it as %{ for NAME in COLLECTION }.", at[1]),
        ([Keyword, ..], _) => error("Invalid template control keyword".into(), KEYWORDS, at[0]),
        _ => error("Invalid template directive".into(), KEYWORDS, at[0]),
    }
}

/// The text of a token, with its escapes decoded.
pub(super) fn decoded<'a>(tokens: &Tokens<'a>, index: usize, template: Group) -> Parsed<Cow<'a, str>> {
    let (mut text, mut rest) = (String::new(), tokens.text(index));
    while let Some(plain) = memchr::memchr3(b'$', b'%', b'\\', rest.as_bytes()) {
        text.push_str(&rest[..plain]);
        rest = &rest[plain..];
        let (character, length) = match rest.as_bytes() {
            [b'$', b'$', ..] if tokens.is_hcl1 => ('$', 2),
            [b'$', b'$', b'{', ..] => ('$', 2),
            [b'%', b'%', b'{', ..] if !tokens.is_hcl1 => ('%', 2),
            [b'\\', ..] if template == Group::Quoted => escape(rest).ok_or_else(|| {
                let start = tokens.list[index].end as usize - rest.len();
                let end = start + rest.chars().take(2).map(char::len_utf8).sum::<usize>();
                let detail = "The escapes are \\n, \\r, \\t, \\\", \\uNNNN and \\UNNNNNNNN. Write a backslash as \\\\.";
                Diagnostic::error("Invalid escape sequence", detail).at(tokens.origin.span(start..end))
            })?,
            other => (char::from(other[0]), 1),
        };
        text.push(character);
        rest = &rest[length..];
    }
    Ok(if text.is_empty() { rest.into() } else { (text + rest).into() })
}

/// The character for the escape that `text` starts with, and the length of that.
fn escape(text: &str) -> Option<(char, usize)> {
    let code_point = |digits: usize| {
        let hex = text.get(2..2 + digits).filter(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
        Some((char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, 2 + digits))
    };
    match text[1..].chars().next()? {
        'n' => Some(('\n', 2)),
        'r' => Some(('\r', 2)),
        't' => Some(('\t', 2)),
        same @ ('"' | '\\') => Some((same, 2)),
        'u' => code_point(4),
        'U' => code_point(8),
        _ => None,
    }
}

fn pieces<'a>(tokens: &Tokens<'a>, opener: usize) -> Parsed<Vec<(Piece<'a>, Span)>> {
    let template = if tokens.text(opener) == "\"" { Group::Quoted } else { Group::Heredoc };
    let is_sequence = |at| matches!(tokens.kind(at), TokenKind::Open(_) | TokenKind::Close(_));
    let trims = |at| is_sequence(at) && tokens.text(at).contains('~');
    let mut pieces = Vec::new();
    for at in tokens.outermost(opener + 1..tokens.after(opener) - 1) {
        let piece = match tokens.kind(at) {
            TokenKind::Open(Group::Interpolation) => Piece::Interpolation,
            TokenKind::Open(_) => directive(tokens, at)?.0,
            // Outside quotes each line is a token, which is why a `~` never trims beyond one line.
            _ => Piece::Text(match (decoded(tokens, at, template)?, trims(at - 1), trims(at + 1)) {
                (text, false, false) => text,
                (text, true, false) => text.trim_start().to_owned().into(),
                (text, false, true) => text.trim_end().to_owned().into(),
                (text, true, true) => text.trim().to_owned().into(),
            }),
        };
        pieces.push((piece, tokens.span(at).to(tokens.span(tokens.after(at) - 1))));
    }
    if tokens.text(opener).starts_with("<<-") {
        remove_indentation(&mut pieces);
    }
    Ok(pieces)
}

/// Removes the indentation that all lines share. Blank lines neither count nor change.
fn remove_indentation(pieces: &mut [(Piece, Span)]) {
    let mut indented = Vec::new();
    let mut starts_line = true;
    for (piece, _) in pieces {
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

/// The template that opens at a token. `next` gives its expressions in turn, and is told the directives around each.
pub(super) fn read(tokens: &Tokens, opener: usize, next: &mut dyn FnMut(usize) -> Parsed<Expr>) -> Parsed<ExprKind> {
    let pieces = pieces(tokens, opener)?;
    if let [(Piece::Interpolation, _)] = pieces[..] {
        return Ok(ExprKind::Wrapped(Box::new(next(0)?)));
    }
    let mut open: Vec<(Open, Span, Vec<TemplatePart>)> = Vec::new();
    let (mut parts, mut text) = (Vec::new(), String::new());
    for (piece, at) in pieces {
        let unexpected =
            |summary| Diagnostic::error(summary, "This does not match the directive that is open here.").at(at);
        if !text.is_empty() && !matches!(piece, Piece::Text(_)) {
            parts.push(TemplatePart::Text(std::mem::take(&mut text).into()));
        }
        match piece {
            Piece::Text(more) => text.push_str(&more),
            Piece::Interpolation => parts.push(TemplatePart::Interpolation(next(open.len())?)),
            Piece::If => open.push((Open::If(next(open.len())?), at, std::mem::take(&mut parts))),
            Piece::For(key, value) => {
                let each = Iteration { key: key.map(Into::into), value: value.into(), collection: next(open.len())? };
                open.push((Open::For(each), at, std::mem::take(&mut parts)));
            }
            Piece::Else => match open.pop() {
                Some((Open::If(condition), start, outer)) => {
                    open.push((Open::Else(condition, std::mem::take(&mut parts)), start, outer));
                }
                _ => return Err(unexpected("Unexpected else directive")),
            },
            Piece::EndIf => {
                let (condition, then, otherwise, outer) = match open.pop() {
                    Some((Open::If(condition), _, outer)) => (condition, parts, Vec::new(), outer),
                    Some((Open::Else(condition, then), _, outer)) => (condition, then, parts, outer),
                    _ => return Err(unexpected("Unexpected endif directive")),
                };
                parts = outer;
                parts.push(TemplatePart::If { condition, then, otherwise });
            }
            Piece::EndFor => {
                let Some((Open::For(each), _, outer)) = open.pop() else {
                    return Err(unexpected("Unexpected endfor directive"));
                };
                let body = std::mem::replace(&mut parts, outer);
                parts.push(TemplatePart::For { each, body });
            }
        }
    }
    if let Some((directive, at, _)) = open.pop() {
        let end = if matches!(directive, Open::For(_)) { "endfor" } else { "endif" };
        let detail = format!("This directive has no %{{ {end} }}.");
        return Err(Diagnostic::error("Unexpected end of template", detail).at(at));
    }
    if parts.is_empty() {
        return Ok(ExprKind::Literal(Value::string(&text)));
    }
    parts.extend((!text.is_empty()).then(|| TemplatePart::Text(text.into())));
    Ok(ExprKind::Template(parts))
}
