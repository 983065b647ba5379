//! The scanner's part for quoted strings, heredocs and template files: their text, decoded, and the sequences in it.

use std::borrow::Cow;

use super::cursor::Parsed;
use super::outline::Leaf;
use super::scan::Scanner;
use super::template::{self, Piece};
use super::{Expr, Iteration};
use crate::diag::Diagnostic;

#[derive(Clone, Copy, PartialEq)]
enum Form<'a> {
    Quoted,
    /// With its delimiter.
    Heredoc(&'a str),
    File,
}

impl<'a> Scanner<'a> {
    pub fn quoted(&mut self) -> Parsed<Leaf> {
        let start = self.cursor.at;
        if let Some(leaf) = self.plain_string() {
            return Ok(leaf);
        }
        self.cursor.at = start + 1;
        let (pieces, height) = self.pieces(Form::Quoted, start)?;
        template::assemble(pieces, height, self.cursor.span_from(start))
    }

    /// A quoted string with no escapes or sequences. With `None`, the cursor may have moved.
    pub fn plain_string(&mut self) -> Option<Leaf> {
        let start = self.cursor.at;
        self.cursor.byte(0).filter(|&byte| byte == b'"')?;
        self.cursor.at += 1;
        let plain = self.plain_text(Form::Quoted);
        self.cursor.byte(0).filter(|&byte| byte == b'"')?;
        self.cursor.at += 1;
        Some(Leaf { expr: Expr::string(plain, self.cursor.span_from(start)), height: 1 })
    }

    pub fn heredoc(&mut self) -> Parsed<Leaf> {
        let start = self.cursor.at;
        let indented = self.cursor.byte(2) == Some(b'-');
        self.cursor.at += 2 + usize::from(indented);
        let delimiter = self.cursor.word_here().unwrap_or_default();
        let after = &self.cursor.rest()[delimiter.len()..];
        let Some(text) = after.strip_prefix('\n').or(after.strip_prefix("\r\n")).filter(|_| !delimiter.is_empty())
        else {
            let detail = "A heredoc starts with <<NAME or <<-NAME, and nothing may follow on that line.";
            return Err(Diagnostic::error("Invalid expression", detail).at(self.cursor.span_from(start)));
        };
        self.cursor.at = self.cursor.text.len() - text.len();
        let (mut pieces, height) = self.pieces(Form::Heredoc(delimiter), start)?;
        if indented {
            template::remove_indentation(&mut pieces);
        }
        template::assemble(pieces, height, self.cursor.span_from(start))
    }

    pub fn template_file(mut self) -> Parsed<Expr> {
        let (pieces, height) = self.pieces(Form::File, 0)?;
        Ok(template::assemble(pieces, height, self.cursor.span_from(0))?.expr)
    }

    /// Everything up to the end of the template, and the height of the tallest expression in it.
    fn pieces(&mut self, form: Form, open: usize) -> Parsed<(Vec<Piece<'a>>, usize)> {
        let (mut pieces, mut height) = (Vec::new(), 0);
        let (mut starts_line, mut trims_next) = (true, false);
        while !self.ends(form, starts_line, open)? {
            if self.cursor.rest().starts_with("${") || (self.cursor.rest().starts_with("%{") && !self.legacy) {
                if let (Some(b'~'), Some(Piece::Text(before))) = (self.cursor.byte(2), pieces.last_mut()) {
                    *before = before.trim_end().to_owned().into();
                }
                let piece;
                (piece, trims_next) = self.sequence(&mut height)?;
                pieces.push(piece);
                starts_line = false;
            } else {
                // Outside quotes each line is a piece, which is why a `~` never trims beyond one line.
                let text = self.text(form)?;
                starts_line = text.ends_with('\n');
                pieces.push(Piece::Text(if trims_next { text.trim_start().to_owned().into() } else { text }));
                trims_next = false;
            }
        }
        Ok((pieces, height))
    }

    /// Moves past the end of the template, if that comes next.
    fn ends(&mut self, form: Form, starts_line: bool, open: usize) -> Parsed<bool> {
        let rest = self.cursor.rest();
        let unterminated = |summary, detail: String, length| {
            Err(Diagnostic::error(summary, detail).at(self.cursor.place.span(open, open + length)))
        };
        let length = match form {
            Form::File => return Ok(rest.is_empty()),
            Form::Quoted if rest.starts_with('"') => 1,
            Form::Quoted if rest.is_empty() || rest.starts_with(['\n', '\r']) => {
                let detail = "This quote is not closed on its line. Text of several lines needs \\n or a heredoc.";
                return unterminated("Unterminated template string", detail.into(), 1);
            }
            Form::Heredoc(delimiter) if rest.is_empty() => {
                let detail = format!("This heredoc needs a line with only {delimiter} on it, and a line break after.");
                return unterminated("Unterminated template string", detail, 2);
            }
            Form::Heredoc(delimiter) if starts_line => match rest.split_once('\n') {
                Some((line, _)) if line.trim() == delimiter && !line.trim_end().contains('\r') => line.trim_end().len(),
                _ => return Ok(false),
            },
            _ => return Ok(false),
        };
        self.cursor.at += length;
        Ok(true)
    }

    /// Up to the next byte that may have a meaning.
    fn plain_text(&mut self, form: Form) -> &'a str {
        let (rest, quoted) = (self.cursor.rest(), form == Form::Quoted);
        let special = |b: u8| matches!(b, b'$' | b'%' | b'\n') || (quoted && matches!(b, b'"' | b'\\' | b'\r'));
        let length = rest.bytes().position(special).unwrap_or(rest.len());
        self.cursor.at += length;
        &rest[..length]
    }

    /// Up to the next sequence, the closing quote, or the start of the next line.
    fn text(&mut self, form: Form) -> Parsed<Cow<'a, str>> {
        let mut text = Cow::Borrowed(self.plain_text(form));
        loop {
            let (decoded, length) = match self.cursor.rest().as_bytes() {
                [b'$', b'$', ..] if self.legacy => ("$", 2),
                [b'%', ..] if self.legacy => ("%", 1),
                [b'$', b'$', b'{', ..] => ("${", 3),
                [b'%', b'%', b'{', ..] => ("%{", 3),
                [b'$' | b'%', b'{', ..] => return Ok(text),
                [b'$', ..] => ("$", 1),
                [b'%', ..] => ("%", 1),
                [b'\\', ..] => {
                    text.to_mut().push(self.escape()?);
                    ("", 0)
                }
                [b'\n', ..] if form != Form::Quoted => {
                    self.cursor.at += 1;
                    text.to_mut().push('\n');
                    return Ok(text);
                }
                _ => return Ok(text),
            };
            self.cursor.at += length;
            text.to_mut().extend([decoded, self.plain_text(form)]);
        }
    }

    fn escape(&mut self) -> Parsed<char> {
        let (start, rest) = (self.cursor.at, self.cursor.rest());
        let code_point = |digits: usize| {
            let hex = rest.get(2..2 + digits).filter(|hex| hex.bytes().all(|b| b.is_ascii_hexdigit()))?;
            Some((char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, 2 + digits))
        };
        let letter = rest[1..].chars().next();
        let decoded = match letter {
            Some('n') => Some(('\n', 2)),
            Some('r') => Some(('\r', 2)),
            Some('t') => Some(('\t', 2)),
            Some(c @ ('"' | '\\')) => Some((c, 2)),
            Some('u') => code_point(4),
            Some('U') => code_point(8),
            _ => None,
        };
        let Some((character, length)) = decoded else {
            let detail = "The escapes are \\n, \\r, \\t, \\\", \\uNNNN and \\UNNNNNNNN. Write a backslash as \\\\.";
            let span = self.cursor.place.span(start, start + 1 + letter.map_or(0, char::len_utf8));
            return Err(Diagnostic::error("Invalid escape sequence", detail).at(span));
        };
        self.cursor.at += length;
        Ok(character)
    }

    /// `${...}` or `%{...}`, and whether it ends in `~}`.
    fn sequence(&mut self, height: &mut usize) -> Parsed<(Piece<'a>, bool)> {
        let open = self.cursor.at;
        let is_directive = self.cursor.byte(0) == Some(b'%');
        self.cursor.at += if self.cursor.byte(2) == Some(b'~') { 3 } else { 2 };
        let outer = std::mem::replace(&mut self.cursor.skips_newlines, true);
        let (piece, summary) = if is_directive {
            self.directive(open, height)?
        } else {
            (Piece::Interpolation(self.part(height)?), "Extra characters after interpolation expression")
        };
        let trims = self.cursor.eat("~}");
        if !trims && !self.cursor.eat("}") {
            return Err(match self.cursor.peek() {
                None | Some(b'"') if !is_directive => {
                    Diagnostic::error("Unclosed template interpolation sequence", "This \"${\" is never closed.")
                        .at(self.cursor.place.span(open, open + 2))
                }
                _ => self.cursor.error(summary, "Expected \"}\". For the text ${ or %{ itself, write $${ or %%{."),
            });
        }
        self.cursor.skips_newlines = outer;
        Ok((piece, trims))
    }

    /// A directive, and the summary for anything that follows it within the braces.
    fn directive(&mut self, open: usize, height: &mut usize) -> Parsed<(Piece<'a>, &'static str)> {
        const KEYWORDS: &str = "A directive is if, else, endif, for or endfor. For the text %{ itself, write %%{.";
        let Some(keyword) = self.cursor.name() else {
            return Err(self.cursor.error("Invalid template directive", KEYWORDS));
        };
        let span = self.cursor.span_from(open);
        Ok(match &*keyword.text {
            "if" => (Piece::If(self.part(height)?, span), "Extra characters in if marker"),
            "else" => (Piece::Else(span), "Extra characters in else marker"),
            "endif" => (Piece::EndIf(span), "Extra characters in endif marker"),
            "for" => (Piece::For(self.iteration(height)?, span), "Extra characters in for marker"),
            "endfor" => (Piece::EndFor(span), "Extra characters in endfor marker"),
            _ => return Err(Diagnostic::error("Invalid template control keyword", KEYWORDS).at(keyword.span)),
        })
    }

    fn iteration(&mut self, height: &mut usize) -> Parsed<Iteration> {
        let first = self.cursor.word();
        let names = if self.cursor.eat(",") { first.map(Some).zip(self.cursor.word()) } else { Some(None).zip(first) };
        match names {
            Some((key, value)) if self.cursor.eat_keyword("in") => {
                Ok(Iteration { key: key.map(Into::into), value: value.into(), collection: self.part(height)? })
            }
            _ => Err(self.cursor.error("Invalid 'for' directive", "Write it as %{ for NAME in COLLECTION }.")),
        }
    }
}
