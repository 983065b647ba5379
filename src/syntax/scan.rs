//! The pass over native-syntax text. It reads the layout and the literals itself, writes an outline of each remaining
//! expression for hcl-rs to parse, and reports a mistake where it is made, under Terraform's summary.

use super::cursor::{Cursor, Parsed, Place};
use super::lower;
use super::outline::{Leaf, Mark, Outline};
use super::{Expr, ExprKind};
use crate::diag::Span;
use crate::limits::SYNTAX_DEPTH;
use crate::value::Value;

pub(super) struct Scanner<'a> {
    pub cursor: Cursor<'a>,
    pub outline: Outline,
    /// How many expressions and template directives enclose the cursor.
    pub depth: usize,
    /// The syntax of Terraform 0.11, which `scan_legacy` describes.
    pub legacy: bool,
    /// The first opening brace that was closed by a brace indented less than its own line.
    pub likely_unclosed: Option<usize>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, place: Place) -> Self {
        let cursor = Cursor::new(text, place);
        Scanner { cursor, outline: Outline::default(), depth: 0, legacy: false, likely_unclosed: None }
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
        self.leaf(ExprKind::Literal(value), start, 1)
    }

    /// The leaf that runs from `start` to the cursor.
    pub fn leaf(&self, kind: ExprKind, start: usize, height: usize) -> Leaf {
        Leaf { expr: Expr { kind, span: self.cursor.span_from(start) }, height }
    }

    /// Puts a leaf that runs from `start` to the cursor in the outline.
    pub fn add_leaf(&mut self, leaf: Leaf, start: usize) {
        self.outline.leaf(leaf, start, self.cursor.at);
    }

    /// Takes an expression that is parsed on its own, and raises `height` to its height.
    pub fn part(&mut self, height: &mut usize) -> Parsed<Expr> {
        let leaf = self.parsed_expression()?;
        *height = leaf.height.max(*height);
        Ok(leaf.expr)
    }

    pub fn span_at(&self, offset: usize) -> Span {
        self.cursor.place.span(offset, offset + 1)
    }
}
