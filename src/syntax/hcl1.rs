//! The layout of HCL 1, the syntax of Terraform 0.11, which hcl-rs does not know. Names may be quoted, and line breaks
//! and commas are optional. Expressions stand only inside `${...}`; hcl-rs parses those.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::lower::Parser;
use super::tokens::TokenKind::*;
use super::tokens::{Group, TokenKind, Tokens};
use super::{Attribute, Block, Body, Expr, ExprKind, Name, Parsed, UnaryOp, mistakes};
use crate::diag::Diagnostic;

pub(super) fn file(tokens: &Tokens) -> Parsed<Body> {
    mistakes::unclosed(tokens, 0..tokens.list.len() - 1).map_or(Ok(()), Err)?;
    Hcl1Reader { tokens, parser: Parser::new(tokens), at: 0, depth: 0 }.body(0)
}

struct Hcl1Reader<'a> {
    tokens: &'a Tokens<'a>,
    parser: Parser<'a>,
    at: usize,
    depth: usize,
}

impl Hcl1Reader<'_> {
    fn peek(&mut self) -> TokenKind {
        self.at = self.tokens.skip_blanks(self.at);
        self.tokens.kind(self.at)
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.peek() == kind;
        self.at += usize::from(found);
        found
    }

    fn sees_brace(&mut self) -> bool {
        matches!(self.peek(), Open(Group::Block | Group::Object))
    }

    fn error(&self, advice: &str) -> Diagnostic {
        Diagnostic::error("Invalid syntax", format!("Terraform 0.11 cannot read this. {advice}"))
            .at(self.tokens.span(self.at))
    }

    /// Up to and with the closing brace, or the end of the file.
    fn body(&mut self, opener: usize) -> Parsed<Body> {
        let (mut body, mut names) = (Body::new(self.tokens.span(opener)), FxHashSet::default());
        while !matches!(self.peek(), Close(_) | End) {
            let (is_bare, name) = (self.peek() == Word, self.name()?);
            if !self.eat(Assign) {
                body.blocks.push(self.block(name)?);
            } else if names.insert(name.text.clone()) || !is_bare {
                body.attributes.push(Attribute::new(name, self.value()?));
            } else {
                return Err(mistakes::redefined(name.span));
            }
            self.eat(Comma);
        }
        body.span = body.span.to(self.tokens.span(self.at));
        self.at += 1;
        Ok(body)
    }

    fn block(&mut self, kind: Name) -> Parsed<Block> {
        let mut labels = Vec::new();
        while !self.sees_brace() {
            labels.push(self.name()?);
        }
        self.at += 1;
        Ok(Block::new(kind, labels, Rc::new(self.nested(Self::body)?)))
    }

    /// Reads what follows the bracket before the cursor.
    fn nested<T>(&mut self, read: fn(&mut Self, usize) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        crate::limits::SYNTAX_DEPTH.check(self.depth).map_err(|error| error.at(self.tokens.span(self.at)))?;
        let read = read(self, self.at - 1);
        self.depth -= 1;
        read
    }

    fn name(&mut self) -> Parsed<Name> {
        if self.eat(Word) {
            return Ok(self.tokens.name(self.at - 1));
        }
        let error = self.error("Expected a name, and then \"=\" and a value, or labels and \"{\".");
        let quoted = if self.peek() == Open(Group::Quoted) { self.value()? } else { return Err(error) };
        quoted.as_string().map(|text| Name { text: text.clone(), span: quoted.span }).ok_or(error)
    }

    fn value(&mut self) -> Parsed<Expr> {
        let (kind, start) = (self.peek(), self.at);
        match (kind, self.tokens.text(start)) {
            (_, "[" | "{") => {
                self.at += 1;
                return self.nested(Self::collection);
            }
            (Unary(UnaryOp::Negate), _) if self.tokens.kind(start + 1) == Number => self.at += 2,
            (Open(Group::Quoted | Group::Heredoc) | Number, _) | (_, "true" | "false") => {
                self.at = self.tokens.after(start)
            }
            _ => return Err(self.error("Put a reference or a call inside a string: \"${...}\".")),
        }
        self.parser.expression(start..self.at)
    }

    fn collection(&mut self, opener: usize) -> Parsed<Expr> {
        let (is_map, mut keys, mut values) = (self.tokens.text(opener) == "{", Vec::new(), Vec::new());
        while !matches!(self.peek(), Close(_)) {
            if is_map {
                let bare = (self.peek() == Word).then(|| self.name()).transpose()?;
                keys.push(bare.map_or_else(|| self.value(), |name| Ok(Expr::string(&name.text, name.span)))?);
                if !self.eat(Assign) && !self.sees_brace() {
                    return Err(self.error("Follow a key with \"=\" and a value."));
                }
            }
            values.push(self.value()?);
            self.eat(Comma);
        }
        let span = self.tokens.span(opener).to(self.tokens.span(self.at));
        self.at += 1;
        let kind =
            if is_map { ExprKind::Object(keys.into_iter().zip(values).collect()) } else { ExprKind::Tuple(values) };
        Ok(Expr { kind, span })
    }
}
