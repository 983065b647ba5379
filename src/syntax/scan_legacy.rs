//! The scanner's part for Terraform 0.11. Its layout is looser: names may be quoted, and commas are optional between
//! items. Its values are narrower: expressions stand only inside `${...}`, and templates have no directives.

use super::cursor::Parsed;
use super::scan::Scanner;
use crate::diag::Diagnostic;
use crate::value::Value;

impl Scanner<'_> {
    /// A value outside any string.
    pub fn legacy_value(&mut self) -> Parsed<()> {
        self.descend()?;
        let start = self.outline.mark();
        match (self.cursor.peek_past_newlines(), self.cursor.word_here()) {
            (Some(b'['), _) => self.legacy_items(b']')?,
            (Some(b'{'), _) => self.legacy_items(b'}')?,
            (Some(b'0'), _) if self.cursor.sees("0x") => self.hexadecimal()?,
            (Some(b'"' | b'<' | b'-' | b'0'..=b'9'), _) | (_, Some("true" | "false")) => {
                self.copy_if("-");
                self.term()?;
            }
            _ => return Err(self.not_in_legacy("Put a reference or a call inside a string: \"${...}\".")),
        }
        self.depth -= 1;
        self.fold(start)
    }

    fn hexadecimal(&mut self) -> Parsed<()> {
        let (start, rest) = (self.cursor.at, &self.cursor.rest()[2..]);
        let digits = rest.bytes().take_while(u8::is_ascii_hexdigit).count();
        let number = i64::from_str_radix(&rest[..digits], 16)
            .map_err(|_| self.not_in_legacy("Follow 0x with at most 63 bits of hexadecimal digits."))?;
        self.cursor.at += 2 + digits;
        let leaf = self.literal(Value::number(number), start);
        self.outline.leaf(leaf, start, self.cursor.at);
        Ok(())
    }

    /// A list, or a map as the outline has it: a list of keys and values.
    fn legacy_items(&mut self, closing: u8) -> Parsed<()> {
        self.outline.insert("[", self.cursor.at);
        self.cursor.at += 1;
        while self.cursor.peek_past_newlines() != Some(closing) {
            if closing == b'}' {
                if !self.copy_word() {
                    self.legacy_value()?;
                }
                if !self.cursor.eat("=") && !self.cursor.sees("{") {
                    return Err(self.not_in_legacy("Follow a key with \"=\" and a value."));
                }
                self.outline.insert(",", self.cursor.at);
            }
            self.legacy_value()?;
            self.outline.insert(",", self.cursor.at);
            self.cursor.peek_past_newlines();
            self.cursor.eat(",");
        }
        self.outline.insert("]", self.cursor.at);
        self.cursor.at += 1;
        Ok(())
    }

    /// Copies a name such as the `1a` of `aws_subnet.1a`, if that comes next and is not an index.
    pub fn name_after_digit(&mut self) -> bool {
        let rest = self.cursor.rest().bytes();
        let length = rest.clone().take_while(|&b| b.is_ascii_alphanumeric() || b == b'_' || b == b'-').count();
        let is_name = !rest.take(length).all(|b| b.is_ascii_digit() || b == b'-');
        if is_name {
            self.outline.insert("_", self.cursor.at);
            self.cursor.at += 1;
            self.copy(length - 1);
        }
        is_name
    }

    pub fn not_in_legacy(&mut self, advice: &str) -> Diagnostic {
        self.cursor.error("Invalid syntax", &format!("Terraform 0.11 cannot read this. {advice}"))
    }
}
