//! Has hcl-rs parse masked text, and lowers its tree to ours. What was masked is read from the tokens.

use std::ops::Range;
use std::rc::Rc;

use hcl::edit::expr::{self as parsed, Expression, TraversalOperator};
use hcl::edit::structure::{self, BlockLabel, Structure};
use hcl::edit::{Decorated, parser};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::ast::*;
use super::tokens::{Group, TokenKind, Tokens};
use super::{Parsed, deep, mask, mistakes, template};
use crate::diag::{Diagnostic, Span};
use crate::limits::SYNTAX_DEPTH;
use crate::value::{Number, Type, Value};

pub(super) struct Parser<'a> {
    pub tokens: &'a Tokens<'a>,
    /// A copy of the whole text, which is masked piece by piece.
    masked: Vec<u8>,
    /// The group that the piece is in.
    outer: Group,
    /// Where in the text the input of hcl-rs starts. It is -1 when that has a bracket in front of the first byte.
    base: isize,
    /// The expressions that were parsed on their own, with their heights, by their offsets.
    set_aside: FxHashMap<usize, (Expr, usize)>,
    depth: usize,
    /// The greatest depth so far.
    height: usize,
}

impl<'a> Parser<'a> {
    pub fn new(tokens: &'a Tokens<'a>) -> Self {
        let (masked, set_aside) = ([tokens.text.as_bytes(), b"\n"].concat(), FxHashMap::default());
        Parser { tokens, masked, outer: Group::Block, base: 0, set_aside, depth: 0, height: 0 }
    }

    /// Adds the top-level argument or block in a range of tokens to `body`.
    pub fn item(&mut self, range: Range<usize>, body: &mut Body) -> Parsed<()> {
        let parsed = self.parse(range, Group::Block, |parser, bytes| {
            parser.base = bytes.start as isize;
            // At the very end of its input, hcl-rs would blame the start of the item.
            parser.masked[bytes.end] = b'\n';
            parser::parse_body(parser.masked(bytes.start..bytes.end + 1))
        })?;
        parsed.iter().try_for_each(|structure| self.structure(structure, body))
    }

    pub fn expression(&mut self, range: Range<usize>) -> Parsed<Expr> {
        let parsed = self.parse(range, Group::Parentheses, |parser, bytes| parser.bracketed(bytes, ['(', ')']))?;
        self.inside_parentheses(&parsed)
    }

    pub fn template_file(&mut self) -> Parsed<Expr> {
        let all = 0..self.tokens.list.len() - 1;
        let parsed = self.parse(all, Group::Parentheses, |parser, bytes| parser.bracketed(bytes, ['[', ']']))?;
        let span = self.tokens.origin.span(0..self.tokens.text.len());
        Ok(Expr { kind: self.template(0, parsed.as_array().into_iter().flatten())?, span })
    }

    fn parse<T>(
        &mut self,
        range: Range<usize>,
        outer: Group,
        parse: fn(&mut Self, Range<usize>) -> Result<T, parser::Error>,
    ) -> Parsed<T> {
        mistakes::unclosed(self.tokens, range.clone()).map_or(Ok(()), Err)?;
        mask::mask(self.tokens, range.clone(), outer, &mut self.masked)?;
        (self.outer, self.depth) = (outer, 0);
        let bytes = self.tokens.bytes(&range);
        match parse(self, bytes.clone()) {
            // hcl-rs has only words for its limits: "at most 64 nested levels" and the like.
            Err(error) if error.message().contains("at most") => {
                deep::set_aside_parts(self, range, outer)?;
                parse(self, bytes)
            }
            parsed => parsed,
        }
        .map_err(|error| self.error(&error))
    }

    fn masked(&self, bytes: Range<usize>) -> &str {
        str::from_utf8(&self.masked[bytes]).unwrap_or_default()
    }

    fn bracketed(&mut self, bytes: Range<usize>, [open, close]: [char; 2]) -> Result<Expression, parser::Error> {
        self.base = bytes.start as isize - 1;
        parser::parse_expr(&format!("{open}{}{close}", self.masked(bytes)))
    }

    fn inside_parentheses(&mut self, parsed: &Expression) -> Parsed<Expr> {
        self.expr(parsed.as_parenthesis().map_or(parsed, parsed::Parenthesis::inner))
    }

    /// An expression that is masked already, and within the limits of hcl-rs.
    pub fn masked_expression(&mut self, range: Range<usize>) -> Parsed<Expr> {
        let parsed = self.bracketed(self.tokens.bytes(&range), ['(', ')']).map_err(|error| self.error(&error))?;
        self.inside_parentheses(&parsed)
    }

    /// Makes an expression with `parse`, and masks its tokens as a number that stands for it.
    pub fn set_aside(&mut self, range: Range<usize>, parse: fn(&mut Self, Range<usize>) -> Parsed<Expr>) -> Parsed<()> {
        self.height = 0;
        let (bytes, expr) = (self.tokens.bytes(&range), parse(self, range)?);
        self.masked[bytes.clone()].fill(b' ');
        self.masked[bytes.start] = b'0';
        self.set_aside.insert(bytes.start, (expr, self.height));
        Ok(())
    }

    /// Does something `levels` deeper in an expression.
    pub fn deeper<T>(&mut self, levels: usize, span: Span, work: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += levels;
        self.height = self.height.max(self.depth);
        SYNTAX_DEPTH.check(self.depth).map_err(|error| error.at(span))?;
        let done = work(self);
        self.depth -= levels;
        done
    }

    #[cold]
    fn error(&self, error: &parser::Error) -> Diagnostic {
        let offset = error.location().offset().saturating_add_signed(self.base);
        let index = self.tokens.at(offset);
        let is_in_string =
            self.tokens.kind(index) == TokenKind::String && self.tokens.list[index].start < offset as u32;
        if error.message().contains("redefined attribute") {
            mistakes::redefined(self.tokens.span(index))
        } else if is_in_string && let Err(escape) = template::decoded(self.tokens, index, Group::Quoted) {
            escape
        } else {
            mistakes::unexpected(self.tokens, index, self.outer)
        }
    }

    fn bytes(&self, node: &impl hcl::edit::Span) -> Range<usize> {
        let range = node.span().unwrap_or_default();
        range.start.saturating_add_signed(self.base)..range.end.saturating_add_signed(self.base)
    }

    fn span(&self, node: &impl hcl::edit::Span) -> Span {
        self.tokens.origin.span(self.bytes(node))
    }

    fn name(&self, name: &Decorated<hcl::edit::Ident>) -> Name {
        Name { text: super::word(name), span: self.span(name) }
    }

    fn structure(&mut self, structure: &Structure, into: &mut Body) -> Parsed<()> {
        match structure {
            Structure::Attribute(attribute) => {
                into.attributes.push(Attribute::new(self.name(&attribute.key), self.expr(&attribute.value)?));
            }
            Structure::Block(block) => into.blocks.push(self.block(block)?),
        }
        Ok(())
    }

    fn block(&mut self, block: &structure::Block) -> Parsed<Block> {
        let label = |label: &BlockLabel| {
            let text = Value::string(label.as_str()).as_str().cloned().unwrap_or_default();
            Name { text, span: self.span(label) }
        };
        let (kind, labels) = (self.name(&block.ident), block.labels.iter().map(label).collect());
        let header_end = block.labels.last().map_or_else(|| self.bytes(&block.ident), |last| self.bytes(last)).end;
        let brace = header_end + self.masked[header_end..].iter().take_while(|&&byte| byte != b'{').count();
        let mut body = Body::new(self.tokens.origin.span(brace..self.bytes(block).end));
        body.attributes.reserve_exact(block.body.attributes().count());
        block.body.iter().try_for_each(|structure| self.structure(structure, &mut body))?;
        Ok(Block::new(kind, labels, Rc::new(body)))
    }

    fn boxed(&mut self, expr: &Expression) -> Parsed<Box<Expr>> {
        self.expr(expr).map(Box::new)
    }

    fn all<'e>(&mut self, exprs: impl Iterator<Item = &'e Expression>) -> Parsed<Vec<Expr>> {
        let mut lowered = Vec::with_capacity(exprs.size_hint().0);
        for expr in exprs {
            lowered.push(self.expr(expr)?);
        }
        Ok(lowered)
    }

    fn expr(&mut self, expr: &Expression) -> Parsed<Expr> {
        let bytes = self.bytes(expr);
        let (start, span) = (bytes.start, self.tokens.origin.span(bytes));
        if !self.set_aside.is_empty()
            && let Some((expr, height)) = self.set_aside.remove(&start)
        {
            return self.deeper(height, span, |_| Ok(expr));
        }
        self.deeper(1, span, |parser| parser.by_kind(expr, start, span))
    }

    fn by_kind(&mut self, expr: &Expression, start: usize, span: Span) -> Parsed<Expr> {
        let kind = match expr {
            Expression::Null(_) => ExprKind::Literal(Value::null(Type::Dynamic)),
            Expression::Bool(value) => ExprKind::Literal(Value::bool(**value)),
            Expression::Number(_) => return literal(self.tokens, self.tokens.at(start), "Invalid number literal"),
            Expression::Variable(name) => ExprKind::Reference(Reference { root: self.name(name), steps: Vec::new() }),
            Expression::Array(items) => match self.tokens.text.as_bytes().get(start) {
                Some(b'[') => ExprKind::Tuple(self.all(items.iter())?),
                Some(b'{') => {
                    let entries = self.all(items.iter())?.into_iter().tuples();
                    ExprKind::Object(entries.map(|(key, value)| (as_key(key), value)).collect())
                }
                _ => self.template(self.tokens.at(start), items.iter())?,
            },
            Expression::Parenthesis(inner) => ExprKind::Wrapped(self.boxed(inner.inner())?),
            Expression::Conditional(it) => {
                return Ok(Expr::conditional(
                    self.expr(&it.cond_expr)?,
                    self.expr(&it.true_expr)?,
                    self.expr(&it.false_expr)?,
                ));
            }
            Expression::UnaryOp(it) => {
                let is_not = *it.operator.value() == parsed::UnaryOperator::Not;
                return Ok(Expr::unary(
                    if is_not { UnaryOp::Not } else { UnaryOp::Negate },
                    span,
                    self.expr(&it.expr)?,
                ));
            }
            Expression::BinaryOp(it) => match self.tokens.kind(self.tokens.at(self.bytes(&it.operator).start)) {
                TokenKind::Binary(op) => {
                    return Ok(Expr::binary(self.expr(&it.lhs_expr)?, op, self.expr(&it.rhs_expr)?));
                }
                _ => return Err(mistakes::unexpected(self.tokens, self.tokens.at(start), self.outer)),
            },
            Expression::FuncCall(call) => self.call(call, span)?,
            Expression::Traversal(traversal) => return self.traversal(traversal),
            Expression::ForExpr(it) => self.for_expression(it)?,
            // These are masked wherever they may stand.
            Expression::String(_)
            | Expression::Object(_)
            | Expression::StringTemplate(_)
            | Expression::HeredocTemplate(_) => {
                return Err(mistakes::unexpected(self.tokens, self.tokens.at(start), self.outer));
            }
        };
        Ok(Expr { kind, span })
    }

    fn template<'e>(&mut self, opener: usize, mut exprs: impl Iterator<Item = &'e Expression>) -> Parsed<ExprKind> {
        let (tokens, outer) = (self.tokens, self.outer);
        template::read(tokens, opener, &mut |directives| {
            let expr = exprs.next().ok_or_else(|| mistakes::unexpected(tokens, opener, outer))?;
            self.deeper(directives, tokens.span(opener), |parser| parser.expr(expr))
        })
    }

    fn call(&mut self, call: &parsed::FuncCall, span: Span) -> Parsed<ExprKind> {
        let mut name = self.name(&call.name.name);
        if !call.name.namespace.is_empty() {
            let namespace = call.name.namespace.iter().map(|part| part.as_str()).join("::");
            name = Name { text: format!("{namespace}::{}", name.text).into(), span: span.to(name.span) };
        }
        let arguments = self.all(call.args.iter())?;
        Ok(ExprKind::Call(Box::new(Call { name, arguments, expand_last: call.args.expand_final() })))
    }

    fn traversal(&mut self, traversal: &parsed::Traversal) -> Parsed<Expr> {
        let (base, steps) = (self.expr(&traversal.expr)?, self.steps(&traversal.operators)?);
        let span = steps.last().map_or(base.span, |last| base.span.to(last.span));
        let kind = match base.kind {
            ExprKind::Reference(Reference { root, .. }) => ExprKind::Reference(Reference { root, steps }),
            _ => ExprKind::Access(Box::new(base), steps),
        };
        Ok(Expr { kind, span })
    }

    fn steps(&mut self, mut operators: &[Decorated<TraversalOperator>]) -> Parsed<Vec<Step>> {
        let mut steps = Vec::with_capacity(operators.len().min(8));
        while let Some((operator, rest)) = operators.split_first() {
            let (end, mut span) = (self.bytes(operator).end, self.span(operator));
            operators = rest;
            let kind = match operator.value() {
                TraversalOperator::GetAttr(name) => {
                    StepKind::Attribute(super::word(&self.tokens.text[end - name.len()..end]))
                }
                TraversalOperator::Index(key) => StepKind::Index(self.boxed(key)?),
                TraversalOperator::LegacyIndex(_) => {
                    let key = legacy_index(self.tokens, self.tokens.at(end - 1))?;
                    span = span.to(key.span);
                    StepKind::Index(Box::new(key))
                }
                splat => {
                    // `[*]` applies every later step to each element; `.*` only those written with a dot.
                    let is_full = matches!(splat, TraversalOperator::FullSplat(_));
                    let applies = |step: &&Decorated<TraversalOperator>| {
                        is_full
                            || matches!(step.value(), TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_))
                    };
                    let each;
                    (each, operators) = rest.split_at(rest.iter().take_while(applies).count());
                    if let Some(next) =
                        operators.first().filter(|it| matches!(it.value(), TraversalOperator::AttrSplat(_)))
                    {
                        let detail = "One .* cannot follow another. Write [*] instead.";
                        return Err(
                            Diagnostic::error("Nested splat expression not allowed", detail).at(self.span(next))
                        );
                    }
                    let each = self.deeper(1, span, |parser| parser.steps(each))?;
                    span = each.last().map_or(span, |last| span.to(last.span));
                    StepKind::Splat(each)
                }
            };
            steps.push(Step { kind, span });
        }
        Ok(steps)
    }

    fn for_expression(&mut self, it: &parsed::ForExpr) -> Parsed<ExprKind> {
        let each = Iteration {
            key: it.intro.key_var.as_ref().map(|name| name.as_str().into()),
            value: it.intro.value_var.as_str().into(),
            collection: self.expr(&it.intro.collection_expr)?,
        };
        let key = it.key_expr.as_ref().map(|key| self.expr(key)).transpose()?;
        let value = self.expr(&it.value_expr)?;
        let condition = it.cond.as_ref().map(|condition| self.expr(&condition.expr)).transpose()?;
        Ok(ExprKind::For(Box::new(ForExpr { each, key, value, grouped: it.grouping, condition })))
    }
}

/// The number or string at a token, or after it if that is a minus, which hcl-rs takes as part of a number.
fn literal(tokens: &Tokens, index: usize, summary: &'static str) -> Parsed<Expr> {
    let (text, span) = (tokens.text(index), tokens.span(index));
    if text == "-" {
        return Ok(Expr::unary(UnaryOp::Negate, span, literal(tokens, tokens.skip_blanks(index + 1), summary)?));
    }
    if tokens.kind(index) == TokenKind::String {
        let quoted = template::decoded(tokens, index, Group::Quoted)?;
        return Ok(Expr::string(&quoted[1..quoted.len() - 1], span));
    }
    let invalid = || Diagnostic::error(summary, "This is not a number. Text such as a version needs quotes.");
    let number = match text.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).map(Number::from).map_err(|_| invalid()),
        None => Number::read(text).map_err(|cause| cause.or(invalid())),
    };
    Ok(Expr { kind: ExprKind::Literal(Value::number(number.map_err(|error| error.at(span))?)), span })
}

fn legacy_index(tokens: &Tokens, index: usize) -> Parsed<Expr> {
    const SUMMARY: &str = "Invalid legacy index syntax";
    let key = literal(tokens, index, SUMMARY)?;
    if tokens.text(index).contains('.') {
        return Err(Diagnostic::error(SUMMARY, "Write two indexes in a row as [0][1].").at(key.span));
    }
    Ok(key)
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
