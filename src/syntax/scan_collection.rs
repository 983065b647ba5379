//! The scanner's part for tuples, objects and `for` expressions.

use super::cursor::Parsed;
use super::scan::Scanner;
use super::{Expr, ExprKind};

impl Scanner<'_> {
    pub fn tuple(&mut self, open: usize) -> Parsed<()> {
        if self.cursor.eat_keyword("for") {
            return self.for_expression(open, "[", "]");
        }
        let (mut items, mut height) = (Vec::new(), 0);
        while !self.cursor.eat("]") {
            items.push(self.part(&mut height)?);
            if !self.cursor.eat(",") && !self.cursor.sees("]") {
                let at_end = self.cursor.peek().is_none();
                let summary =
                    if at_end { "Unterminated tuple constructor expression" } else { "Missing item separator" };
                return Err(self.stray(open, summary, "Expected a comma or the list's closing bracket."));
            }
        }
        items.shrink_to_fit();
        self.add_leaf(self.leaf(ExprKind::Tuple(items), open, height + 1), open);
        Ok(())
    }

    pub fn object(&mut self, open: usize) -> Parsed<()> {
        const UNTERMINATED: &str = "Unterminated object constructor expression";
        if self.cursor.eat_keyword("for") {
            return self.for_expression(open, "{", "}");
        }
        self.cursor.skips_newlines = false;
        let (mut entries, mut height) = (Vec::new(), 0);
        loop {
            let key = match self.cursor.peek_past_newlines() {
                Some(b'}') => break,
                None => return Err(self.stray(open, "Missing expression", "")),
                _ => as_key(self.part(&mut height)?),
            };
            if !self.cursor.sees_assignment() && !self.cursor.sees(":") {
                let summary = match self.cursor.peek() {
                    Some(b'\n' | b',') => "Missing attribute value",
                    None => UNTERMINATED,
                    _ => "Missing key/value separator",
                };
                let detail = "Expected \"=\" and a value after the key. If no key was meant, a \"}\" is missing above.";
                return Err(self.cursor.error(summary, detail));
            }
            self.cursor.at += 1;
            entries.push((key, self.part(&mut height)?));
            match self.cursor.peek() {
                Some(b',' | b'\n') => self.cursor.at += 1,
                Some(b'}') => {}
                next => {
                    let summary = if next.is_none() { UNTERMINATED } else { "Missing attribute separator" };
                    return Err(self.stray(open, summary, "Expected a comma or a line break after the value."));
                }
            }
        }
        self.cursor.at += 1;
        entries.shrink_to_fit();
        self.add_leaf(self.leaf(ExprKind::Object(entries), open, height + 1), open);
        Ok(())
    }

    fn for_expression(&mut self, open: usize, opening: &str, closing: &str) -> Parsed<()> {
        let invalid = |scanner: &mut Self, detail: &str| Err(scanner.stray(open, "Invalid 'for' expression", detail));
        self.outline.insert(opening, open);
        self.outline.insert("for ", open);
        if !self.copy_word() || (self.copy_if(",") && !self.copy_word()) {
            return Err(self.cursor.error("Invalid 'for' expression", "Expected a name for each element."));
        }
        if !self.cursor.eat_keyword("in") {
            return invalid(self, "Expected \"in\" and a collection.");
        }
        self.outline.insert(" in ", self.cursor.at);
        self.expression()?;
        if !self.copy_if(":") {
            return invalid(self, "Expected a colon after the collection.");
        }
        self.expression()?;
        if opening == "{" {
            if !self.copy_if("=>") {
                return Err(self.cursor.error("Invalid 'for' expression", "In braces, the result is KEY => VALUE."));
            }
            self.expression()?;
            self.copy_if("...");
        }
        if self.cursor.eat_keyword("if") {
            self.outline.insert(" if ", self.cursor.at);
            self.expression()?;
        }
        match self.copy_if(closing) {
            true => Ok(()),
            false if self.cursor.sees("=>") => invalid(self, "A result with keys needs braces: { for ... }."),
            false => invalid(self, "Expected \"if\" or the closing bracket."),
        }
    }
}

/// A bare word is its own text as a key, even `true` or `null`.
fn as_key(key: Expr) -> Expr {
    let word = match &key.kind {
        ExprKind::Reference(reference) if reference.steps.is_empty() => &reference.root.text,
        ExprKind::Literal(value) if value.is_null() => "null",
        ExprKind::Literal(value) if value.as_bool() == Some(true) => "true",
        ExprKind::Literal(value) if value.as_bool() == Some(false) => "false",
        _ => return key,
    };
    Expr::string(word, key.span)
}
