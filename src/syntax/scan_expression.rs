//! The scanner's part for expressions: which line breaks count, and where each bracket ends.

use super::cursor::Parsed;
use super::outline::Leaf;
use super::scan::Scanner;
use super::{Expr, ExprKind, Name, Reference, Step, StepKind};
use crate::diag::Diagnostic;
use crate::value::{Number, Type, Value};

/// Past these, a part of an expression is parsed on its own. hcl-rs allows 64 levels and 128 operators in all.
const LEVELS_IN_ONE_PARSE: usize = 8;
const OPERATORS_IN_ONE_PARSE: usize = 8;
const PRECEDENCE_LEVELS: usize = 6;

impl Scanner<'_> {
    pub fn expression(&mut self) -> Parsed<()> {
        self.descend()?;
        let start = self.outline.mark();
        self.operations()?;
        if self.copy_if("?") {
            self.expression()?;
            if !self.copy_if(":") {
                let detail = "A conditional is CONDITION ? A : B. To spread it over lines, put it in parentheses.";
                return Err(self.cursor.error("Missing false expression in conditional", detail));
            }
            self.expression()?;
        }
        self.depth -= 1;
        if self.depth >= LEVELS_IN_ONE_PARSE { self.fold(start) } else { Ok(()) }
    }

    fn operations(&mut self) -> Parsed<()> {
        // For each precedence, where the left operand of such an operator would start.
        let mut left_operands = [self.outline.mark(); PRECEDENCE_LEVELS];
        let mut count = 0;
        self.operand()?;
        while let Some((length, precedence)) = self.operator() {
            count += 1;
            if count > OPERATORS_IN_ONE_PARSE {
                self.fold(left_operands[precedence])?;
            }
            // Without the blank, a minus would join the name before it.
            self.outline.insert(" ", self.cursor.at);
            self.copy(length);
            left_operands[precedence + 1..].fill(self.outline.mark());
            self.operand()?;
        }
        Ok(())
    }

    /// The length and precedence of the binary operator that comes next.
    fn operator(&mut self) -> Option<(usize, usize)> {
        Some(match (self.cursor.peek()?, self.cursor.byte(1)) {
            (b'|', Some(b'|')) => (2, 0),
            (b'&', Some(b'&')) => (2, 1),
            (b'=' | b'!', Some(b'=')) => (2, 2),
            (b'<' | b'>', Some(b'=')) => (2, 3),
            (b'<' | b'>', _) => (1, 3),
            (b'+' | b'-', _) => (1, 4),
            (b'/', Some(b'*')) => return None,
            (b'*' | b'/' | b'%', _) => (1, 5),
            _ => return None,
        })
    }

    fn operand(&mut self) -> Parsed<()> {
        if matches!(self.cursor.peek(), Some(b'-' | b'!')) {
            self.copy(1);
            self.descend()?;
            let start = self.outline.mark();
            self.operand()?;
            self.depth -= 1;
            return if self.depth >= LEVELS_IN_ONE_PARSE { self.fold(start) } else { Ok(()) };
        }
        let start = self.cursor.at;
        if !self.legacy && self.plain_reference().is_some() {
            return Ok(());
        }
        self.cursor.at = start;
        self.term()?;
        self.steps()
    }

    /// Makes one leaf of a reference whose steps are all written as `.name` or `["key"]`. Most references are,
    /// and hcl-rs would take several times as long over them. With `None`, the cursor may have moved.
    fn plain_reference(&mut self) -> Option<()> {
        let start = self.cursor.at;
        let root = self.cursor.word_here()?;
        self.cursor.at += root.len();
        if !matches!(self.cursor.byte(0), Some(b'.' | b'[')) || matches!(root, "true" | "false" | "null") {
            return None;
        }
        let root = Name { text: super::word(root), span: self.cursor.span_from(start) };
        let mut steps = Vec::with_capacity(2);
        while let Some(opening @ (b'.' | b'[')) = self.cursor.byte(0) {
            let from = self.cursor.at;
            self.cursor.at += 1;
            let kind = if opening == b'.' {
                let name = self.cursor.word_here()?;
                self.cursor.at += name.len();
                StepKind::Attribute(super::word(name))
            } else {
                let key = self.plain_string().filter(|_| self.cursor.byte(0) == Some(b']'))?;
                self.cursor.at += 1;
                StepKind::Index(Box::new(key.expr))
            };
            steps.push(Step { kind, span: self.cursor.span_from(from) });
        }
        let (end, span) = (self.cursor.at, self.cursor.span_from(start));
        if matches!(self.cursor.peek(), Some(b'.' | b'[')) {
            return None;
        }
        let expr = Expr { kind: ExprKind::Reference(Reference { root, steps }), span };
        self.outline.leaf(Leaf { expr, height: 2 }, start, end);
        Some(())
    }

    pub fn term(&mut self) -> Parsed<()> {
        let start = self.cursor.at;
        let leaf = match self.cursor.byte(0) {
            Some(b'"') => self.quoted()?,
            Some(b'<') if self.cursor.byte(1) == Some(b'<') => self.heredoc()?,
            Some(b'0'..=b'9') => self.number("Invalid number literal")?,
            Some(b'(') => return self.bracketed(Self::parenthesized),
            Some(b'[' | b'{') if self.legacy => {
                return Err(self.not_in_legacy("Between ${ and }, call list() or map()."));
            }
            Some(b'[') => return self.bracketed(Self::tuple),
            Some(b'{') => return self.bracketed(Self::object),
            None => return Err(self.cursor.error("Missing expression", "The text ends where a value should be.")),
            _ => return self.word(),
        };
        self.add_leaf(leaf, start);
        Ok(())
    }

    /// A keyword, a lone name, or a call.
    fn word(&mut self) -> Parsed<()> {
        let Some(word) = self.cursor.word() else {
            return Err(self.cursor.error("Invalid expression", "A value should start here."));
        };
        let (start, end) = (self.cursor.at - word.len(), self.cursor.at);
        if self.cursor.sees("(") || self.cursor.sees("::") {
            self.outline.copy(word, start);
            return self.call();
        }
        let span = self.cursor.place.span(start, end);
        let kind = match word {
            "null" => ExprKind::Literal(Value::null(Type::Dynamic)),
            "true" | "false" => ExprKind::Literal(Value::bool(word == "true")),
            _ => ExprKind::Reference(Reference { root: Name { text: super::word(word), span }, steps: Vec::new() }),
        };
        self.outline.leaf(Leaf { expr: Expr { kind, span }, height: 1 }, start, end);
        Ok(())
    }

    fn number(&mut self, summary: &'static str) -> Parsed<Leaf> {
        let start = self.cursor.at;
        match Number::read(self.cursor.number()) {
            Ok(number) => Ok(self.literal(Value::number(number), start)),
            Err(cause) => Err(cause
                .or(Diagnostic::error(summary, "This is not a number. Text such as a version needs quotes."))
                .at(self.cursor.span_from(start))),
        }
    }

    fn steps(&mut self) -> Parsed<()> {
        let mut in_attribute_splat = false;
        loop {
            match self.cursor.peek() {
                Some(b'[') => {
                    in_attribute_splat = false;
                    self.bracketed(Self::index)?;
                }
                Some(b'.') if !self.cursor.sees("...") => {
                    self.copy(1);
                    match self.cursor.peek() {
                        Some(b'*') if in_attribute_splat => {
                            let detail = "One .* cannot follow another. Write [*] instead.";
                            return Err(self.cursor.error("Nested splat expression not allowed", detail));
                        }
                        Some(b'*') => {
                            in_attribute_splat = true;
                            self.copy(1);
                        }
                        Some(b'0'..=b'9') if self.legacy && self.name_after_digit() => {}
                        Some(b'0'..=b'9') => self.legacy_index()?,
                        _ if self.copy_word() => {}
                        _ => return Err(self.cursor.error("Invalid attribute name", "A name must follow the dot.")),
                    }
                }
                _ => return Ok(()),
            }
        }
    }

    fn legacy_index(&mut self) -> Parsed<()> {
        const SUMMARY: &str = "Invalid legacy index syntax";
        let start = self.cursor.at;
        let key = self.number(SUMMARY)?;
        if self.cursor.text[start..self.cursor.at].contains('.') {
            return Err(Diagnostic::error(SUMMARY, "Write two indexes in a row as [0][1].").at(key.expr.span));
        }
        self.outline.insert("0", self.cursor.at - 1);
        self.outline.leaves.push(key);
        Ok(())
    }

    /// Scans from an opening bracket to its closing one. `inside` is given the offset of the opening one.
    fn bracketed(&mut self, inside: fn(&mut Self, usize) -> Parsed<()>) -> Parsed<()> {
        let outer = std::mem::replace(&mut self.cursor.skips_newlines, true);
        self.cursor.at += 1;
        inside(self, self.cursor.at - 1)?;
        self.cursor.skips_newlines = outer;
        Ok(())
    }

    /// The error for a token that neither continues nor closes the bracket at `open`.
    #[cold]
    pub fn stray(&mut self, open: usize, summary: &'static str, detail: &str) -> Diagnostic {
        let mut error = self.cursor.error(summary, detail);
        if matches!(self.cursor.peek(), None | Some(b')' | b']' | b'}')) {
            error.detail = format!("This \"{}\" is never closed.", &self.cursor.text[open..=open]);
            error.span = Some(self.span_at(open));
        }
        error
    }

    fn parenthesized(&mut self, open: usize) -> Parsed<()> {
        self.outline.insert("(", open);
        self.expression()?;
        if self.copy_if(")") { Ok(()) } else { Err(self.stray(open, "Unbalanced parentheses", "Expected \")\" here.")) }
    }

    fn index(&mut self, open: usize) -> Parsed<()> {
        self.outline.insert("[", open);
        let mut summary = "Missing close bracket on splat index";
        if !self.copy_if("*") {
            summary = "Missing close bracket on index";
            self.expression()?;
        }
        if self.copy_if("]") { Ok(()) } else { Err(self.stray(open, summary, "Expected \"]\" after the key.")) }
    }

    /// What follows the first word of a function's name.
    fn call(&mut self) -> Parsed<()> {
        while self.copy_if("::") {
            if !self.copy_word() {
                return Err(self.cursor.error("Missing function name", "A name must follow \"::\"."));
            }
        }
        if !self.cursor.sees("(") {
            return Err(self.cursor.error("Missing open parenthesis", "Expected the call's arguments."));
        }
        self.bracketed(Self::arguments)
    }

    fn arguments(&mut self, open: usize) -> Parsed<()> {
        self.outline.insert("(", open);
        while !self.copy_if(")") {
            self.expression()?;
            if self.copy_if("...") && !self.cursor.sees(")") {
                let detail = "Only the last argument may be expanded with \"...\".";
                return Err(self.stray(open, "Missing closing parenthesis", detail));
            }
            if !self.copy_if(",") && !self.cursor.sees(")") {
                let summary = if self.cursor.peek().is_none() {
                    "Unterminated function call"
                } else {
                    "Missing argument separator"
                };
                return Err(self.stray(open, summary, "Expected a comma or the call's closing parenthesis."));
            }
        }
        Ok(())
    }
}
