//! The scanner's part for arguments and blocks.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::cursor::Parsed;
use super::scan::Scanner;
use super::{Attribute, Block, Body, Name};
use crate::Str;
use crate::diag::{Diagnostic, Span};
use crate::limits::BLOCK_DEPTH;

/// What has been read of one body.
#[derive(Default)]
struct Items {
    attributes: Vec<Attribute>,
    blocks: Vec<Block>,
    /// The names of the arguments, once there are too many to search one by one.
    many: FxHashSet<Str>,
}

impl Items {
    fn is_set(&mut self, name: &Str) -> bool {
        const FEW: usize = 32;
        if self.attributes.len() < FEW {
            return self.attributes.iter().any(|attribute| attribute.name.text == *name);
        }
        if self.many.is_empty() {
            self.many.extend(self.attributes.iter().map(|attribute| attribute.name.text.clone()));
        }
        !self.many.insert(name.clone())
    }

    fn into_body(mut self, span: Span) -> Body {
        self.attributes.shrink_to_fit();
        Body { attributes: self.attributes, blocks: self.blocks, is_json: false, span }
    }
}

impl Scanner<'_> {
    pub fn file(mut self, legacy: bool) -> Parsed<Body> {
        self.legacy = legacy;
        let mut items = Items::default();
        while self.cursor.peek_past_newlines().is_some() {
            self.item(&mut items, 0)?;
        }
        Ok(items.into_body(self.cursor.span_from(0)))
    }

    /// One argument or block, and the end of its line.
    fn item(&mut self, items: &mut Items, level: usize) -> Parsed<()> {
        let (start, is_quoted) = (self.cursor.at, self.cursor.byte(0) == Some(b'"'));
        let name = self.item_name()?;
        let is_argument = self.cursor.sees_assignment();
        if !is_argument {
            items.blocks.push(self.block(name, start, level)?);
        } else if items.is_set(&name.text) && !is_quoted {
            let detail = "This block already sets this argument above.";
            return Err(Diagnostic::error("Attribute redefined", detail).at(name.span));
        } else {
            items.attributes.push(self.argument(name)?);
        }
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

    /// From the `=` on.
    fn argument(&mut self, name: Name) -> Parsed<Attribute> {
        self.cursor.at += 1;
        let value = if self.legacy { self.legacy_value() } else { self.parsed_expression() }?.expr;
        Ok(Attribute { span: name.span.to(value.span), name, value: Rc::new(value) })
    }

    fn item_name(&mut self) -> Parsed<Name> {
        if let Some(name) = self.cursor.name() {
            return Ok(name);
        }
        match self.cursor.peek() {
            Some(b'"') if self.legacy => self.label(),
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

    fn label(&mut self) -> Parsed<Name> {
        let label = self.quoted()?.expr;
        let Some(text) = label.as_string() else {
            let detail = "A label is plain text: it cannot hold ${...} or %{...}.";
            return Err(Diagnostic::error("Invalid string literal", detail).at(label.span));
        };
        Ok(Name { text: text.clone(), span: label.span })
    }

    fn block(&mut self, kind: Name, start: usize, level: usize) -> Parsed<Block> {
        let labels = self.labels(&kind)?;
        BLOCK_DEPTH.check(level + 1).map_err(|error| error.at(kind.span))?;
        let (brace, mut items) = (self.cursor.at, Items::default());
        self.cursor.at += 1;
        if !self.legacy && !matches!(self.cursor.peek(), None | Some(b'\n' | b'}')) {
            items.attributes = vec![self.only_argument(brace)?];
        } else {
            self.lines(&mut items, [start, brace], level + 1)?;
        }
        self.cursor.at += 1;
        let body = Rc::new(items.into_body(self.cursor.span_from(brace)));
        let header = kind.span.to(labels.last().unwrap_or(&kind).span);
        Ok(Block { kind, labels, body, header, span: self.cursor.span_from(start) })
    }

    /// Up to the opening brace.
    fn labels(&mut self, kind: &Name) -> Parsed<Vec<Name>> {
        let mut labels = Vec::with_capacity(2);
        loop {
            let next = if self.legacy { self.cursor.peek_past_newlines() } else { self.cursor.peek() };
            let label = match next {
                Some(b'{') => return Ok(labels),
                Some(b'"') => Some(self.label()?),
                _ => self.cursor.name(),
            };
            match label {
                Some(label) => labels.push(label),
                None if labels.is_empty() => {
                    let detail = "Follow the name with \"=\" and a value, or with \"{\" to open a block.";
                    let mut error = self.cursor.error("Argument or block definition required", detail);
                    error.span = error.span.filter(|span| span.start < span.end).or(Some(kind.span));
                    return Err(error);
                }
                None => {
                    let detail = "A block's labels are followed by \"{\" on the same line. An argument has no labels.";
                    return Err(self.cursor.error("Invalid block definition", detail));
                }
            }
        }
    }

    /// Up to the closing brace of the block that begins at `start` and opens at `brace`.
    fn lines(&mut self, items: &mut Items, [start, brace]: [usize; 2], level: usize) -> Parsed<()> {
        loop {
            match self.cursor.peek_past_newlines() {
                Some(b'}') => break,
                Some(_) => self.item(items, level)?,
                None => return Err(self.unclosed_block(self.likely_unclosed.filter(|&at| at > brace).unwrap_or(brace))),
            }
        }
        if let (Some(opening), Some(closing)) = (self.indentation(start), self.indentation(self.cursor.at))
            && closing < opening
        {
            self.likely_unclosed.get_or_insert(brace);
        }
        Ok(())
    }

    /// Up to the closing brace of a block on one line.
    fn only_argument(&mut self, brace: usize) -> Parsed<Attribute> {
        const DETAIL: &str = "A block on one line holds exactly one argument and closes on that line. \
            For anything more, start a new line after the opening brace.";
        let argument = match (self.cursor.name(), self.cursor.peek()) {
            (Some(name), _) if self.cursor.sees_assignment() => self.argument(name)?,
            (Some(_), next) if matches!(next, Some(b'{' | b'"')) || self.cursor.word_here().is_some() => {
                return Err(self.cursor.error("Argument definition required", DETAIL));
            }
            _ => return Err(self.cursor.error("Argument or block definition required", DETAIL)),
        };
        match self.cursor.peek() {
            Some(b'}') => Ok(argument),
            None => Err(self.unclosed_block(brace)),
            _ => Err(self.cursor.error("Invalid single-argument block definition", DETAIL)),
        }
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
