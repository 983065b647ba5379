//! The pass over a file before hcl-rs parses it. It writes the outline, and reports a mistake where it is made,
//! under Terraform's summary. This file has the scanner and its part for arguments and blocks.

use super::cursor::{Cursor, Parsed, Place};
use super::lower;
use super::outline::{Leaf, Mark, Outline};
use super::{Body, Expr, ExprKind};
use crate::diag::{Diagnostic, Span};
use crate::limits::{BLOCK_DEPTH, SYNTAX_DEPTH};
use crate::value::Value;

pub(super) struct Scanner<'a> {
    pub cursor: Cursor<'a>,
    pub outline: Outline,
    /// How many expressions and template directives enclose the cursor.
    pub depth: usize,
    /// The syntax of Terraform 0.11, which `scan_legacy` describes.
    pub legacy: bool,
    /// The first opening brace that was closed by a brace indented less than its own line.
    likely_unclosed: Option<usize>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, place: Place) -> Self {
        let cursor = Cursor::new(text, place);
        Scanner { cursor, outline: Outline::default(), depth: 0, legacy: false, likely_unclosed: None }
    }

    pub fn file(mut self, legacy: bool) -> Parsed<Body> {
        self.legacy = legacy;
        while self.cursor.peek_past_newlines().is_some() {
            self.item(0)?;
        }
        lower::body(&mut self.outline, &self.cursor)
    }

    pub fn lone_expression(mut self) -> Parsed<Expr> {
        self.cursor.skips_newlines = true;
        let leaf = self.parsed_expression()?;
        if self.cursor.peek().is_some() {
            return Err(self.cursor.error("Extra characters after expression", "The expression ends before this."));
        }
        Ok(leaf.expr)
    }

    /// Scans an expression and has it parsed on its own, leaving the outline as it was.
    pub fn parsed_expression(&mut self) -> Parsed<Leaf> {
        let mark = self.outline.mark();
        self.expression()?;
        lower::expression(&mut self.outline, mark, &self.cursor)
    }

    /// Has the expression after `mark` parsed on its own, which keeps the rest within the depth that hcl-rs allows.
    pub fn fold(&mut self, mark: Mark) -> Parsed<()> {
        let offset = |found: Option<&u32>| found.map_or(0, |&offset| offset as usize);
        let (start, last) = (offset(self.outline.offsets.get(mark.text)), offset(self.outline.offsets.last()));
        let leaf = lower::expression(&mut self.outline, mark, &self.cursor)?;
        self.outline.leaf(leaf, start, last + 1);
        Ok(())
    }

    pub fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        SYNTAX_DEPTH.check(self.depth).map_err(|error| error.at(self.cursor.span_from(self.cursor.at)))
    }

    /// Moves the next `length` bytes to the outline.
    pub fn copy(&mut self, length: usize) {
        self.outline.copy(&self.cursor.rest()[..length], self.cursor.at);
        self.cursor.at += length;
    }

    pub fn copy_if(&mut self, symbol: &str) -> bool {
        let found = self.cursor.sees(symbol);
        if found {
            self.copy(symbol.len());
        }
        found
    }

    pub fn copy_word(&mut self) -> bool {
        let word = self.cursor.word();
        word.inspect(|word| self.outline.copy(word, self.cursor.at - word.len())).is_some()
    }

    pub fn literal(&mut self, value: Value, start: usize) -> Leaf {
        Leaf { expr: Expr { kind: ExprKind::Literal(value), span: self.cursor.span_from(start) }, height: 1 }
    }

    pub fn span_at(&self, offset: usize) -> Span {
        self.cursor.place.span(offset, offset + 1)
    }

    /// One argument or block, and the end of its line.
    fn item(&mut self, level: usize) -> Parsed<()> {
        let start = self.cursor.at;
        self.item_name()?;
        let is_argument = self.cursor.sees_assignment();
        if is_argument {
            self.copy(1);
            if self.legacy { self.legacy_value() } else { self.expression() }?;
        } else {
            self.block(start, level)?;
        }
        self.outline.insert("\n", self.cursor.at);
        match self.cursor.peek() {
            None | Some(b'\n') => Ok(()),
            next if self.legacy => {
                self.cursor.at += usize::from(next == Some(b','));
                Ok(())
            }
            _ if !is_argument => Err(self
                .cursor
                .error("Missing newline after block definition", "Nothing may follow a block's closing brace.")),
            Some(b',') => Err(self
                .cursor
                .error("Unexpected comma after argument", "Line breaks, not commas, separate a block's arguments.")),
            _ => Err(self.cursor.error("Missing newline after argument", "The argument's value ends before this.")),
        }
    }

    fn item_name(&mut self) -> Parsed<()> {
        let start = self.cursor.at;
        if self.copy_word() {
            return Ok(());
        }
        match self.cursor.peek() {
            Some(b'"') if self.legacy => {
                let name = self.label()?;
                self.outline.insert(&format!("_{start}"), start);
                self.outline.leaves.push(name);
                Ok(())
            }
            Some(b'"') => Err(self.cursor.error("Invalid argument name", "Write the name without quotes.")),
            next => Err(self.cursor.error(
                "Argument or block definition required",
                match next {
                    Some(b'}') => "This brace closes nothing.",
                    Some(b'?' | b':' | b'+' | b'-' | b'*' | b'.' | b'&' | b'|') => {
                        "The line break ended the argument above. To continue its value here, put it in parentheses."
                    }
                    _ => "Each line of a block starts with the name of an argument or of a nested block.",
                },
            )),
        }
    }

    fn label(&mut self) -> Parsed<Leaf> {
        let label = self.quoted()?;
        if matches!(label.expr.kind, ExprKind::Literal(_)) {
            return Ok(label);
        }
        let detail = "A label is plain text: it cannot hold ${...} or %{...}.";
        Err(Diagnostic::error("Invalid string literal", detail).at(label.expr.span))
    }

    fn block(&mut self, start: usize, level: usize) -> Parsed<()> {
        let name_end = self.cursor.at;
        self.labels(start)?;
        let brace = self.cursor.at;
        BLOCK_DEPTH.check(level + 1).map_err(|error| error.at(self.cursor.place.span(start, name_end)))?;
        self.copy(1);
        self.outline.insert("\n", brace);
        if !self.legacy && !matches!(self.cursor.peek(), None | Some(b'\n' | b'}')) {
            return self.single_line_body(brace);
        }
        loop {
            match self.cursor.peek_past_newlines() {
                Some(b'}') => break,
                Some(_) => self.item(level + 1)?,
                None => return Err(self.unclosed_block(self.likely_unclosed.filter(|&at| at > brace).unwrap_or(brace))),
            }
        }
        if let (Some(opening), Some(closing)) = (self.indentation(start), self.indentation(self.cursor.at))
            && closing < opening
        {
            self.likely_unclosed.get_or_insert(brace);
        }
        self.copy(1);
        Ok(())
    }

    /// Up to the opening brace.
    fn labels(&mut self, start: usize) -> Parsed<()> {
        let name = self.cursor.span_from(start);
        let mut count = 0;
        loop {
            let next = if self.legacy { self.cursor.peek_past_newlines() } else { self.cursor.peek() };
            let at = self.cursor.at;
            self.outline.insert(" ", at);
            match next {
                Some(b'{') => return Ok(()),
                Some(b'"') => {
                    let label = self.label()?;
                    self.outline.leaf(label, at, self.cursor.at);
                }
                _ if self.copy_word() => {}
                _ if count == 0 => {
                    let detail = "Follow the name with \"=\" and a value, or with \"{\" to open a block.";
                    let mut error = self.cursor.error("Argument or block definition required", detail);
                    error.span = error.span.filter(|span| span.start < span.end).or(Some(name));
                    return Err(error);
                }
                _ => {
                    let detail = "A block's labels are followed by \"{\" on the same line. An argument has no labels.";
                    return Err(self.cursor.error("Invalid block definition", detail));
                }
            }
            count += 1;
        }
    }

    fn single_line_body(&mut self, brace: usize) -> Parsed<()> {
        const DETAIL: &str = "A block on one line holds exactly one argument and closes on that line. \
            For anything more, start a new line after the opening brace.";
        if !self.copy_word() {
            return Err(self.cursor.error("Argument or block definition required", DETAIL));
        }
        match self.cursor.peek() {
            _ if self.cursor.sees_assignment() => self.copy(1),
            next if matches!(next, Some(b'{' | b'"')) || self.cursor.word_here().is_some() => {
                return Err(self.cursor.error("Argument definition required", DETAIL));
            }
            _ => return Err(self.cursor.error("Argument or block definition required", DETAIL)),
        }
        self.expression()?;
        self.outline.insert("\n", self.cursor.at);
        match self.cursor.peek() {
            Some(b'}') => self.copy(1),
            None => return Err(self.unclosed_block(brace)),
            _ => return Err(self.cursor.error("Invalid single-argument block definition", DETAIL)),
        }
        Ok(())
    }

    fn unclosed_block(&self, brace: usize) -> Diagnostic {
        Diagnostic::error("Unclosed configuration block", "This brace is never closed.").at(self.span_at(brace))
    }

    /// How far the token at `offset` is indented, if it is the first on its line.
    fn indentation(&self, offset: usize) -> Option<usize> {
        let before = self.cursor.text[..offset].trim_end_matches([' ', '\t']);
        (before.is_empty() || before.ends_with('\n')).then_some(offset - before.len())
    }
}
