//! The references in an expression, and what can be read from an expression without evaluating it.

use super::ast::*;
use super::expression_in;
use super::tokens::Origin;
use crate::Str;
use crate::diag::{Diagnostic, Span};
use crate::value::{Data, Value};

impl Expr {
    pub fn string(text: &str, span: Span) -> Expr {
        let value = if text.is_ascii() { Data::String(super::word(text)).into() } else { Value::string(text) };
        Expr { kind: ExprKind::Literal(value), span }
    }

    pub fn as_literal(&self) -> Option<&Value> {
        if let ExprKind::Literal(value) = &self.kind { Some(value) } else { None }
    }

    /// The text of a string with nothing interpolated.
    pub fn as_string(&self) -> Option<&Str> {
        self.as_literal()?.as_str()
    }

    /// A name with no steps after it.
    pub fn as_keyword(&self) -> Option<&Str> {
        self.as_static_reference().filter(|reference| reference.steps.is_empty()).map(|reference| &reference.root.text)
    }

    pub fn is_count_index(&self) -> bool {
        matches!(&self.kind, ExprKind::Reference(it) if it.root.text == "count" && it.steps.len() == 1)
    }

    pub fn as_static_reference(&self) -> Option<&Reference> {
        let ExprKind::Reference(reference) = &self.kind else { return None };
        reference.is_static().then_some(reference)
    }

    /// The expression as a reference, in a place where even `null` is a name, as it is for that provider.
    pub fn to_reference(&self) -> Option<Reference> {
        match &self.kind {
            ExprKind::Reference(reference) => Some(reference.clone()),
            ExprKind::Access(base, steps) => Some(Reference { steps: steps.clone(), ..base.to_reference()? }),
            ExprKind::Literal(value) if value.is_null() => {
                Some(Reference { root: Name { text: "null".into(), span: self.span }, steps: Vec::new() })
            }
            _ => None,
        }
    }

    /// The expression that a plain string spells, as in `"aws.west"` or `"list(string)"`.
    pub fn unquoted(&self) -> Option<Result<Expr, Diagnostic>> {
        self.as_string().map(|text| expression_in(text, Origin::inside_quotes(text, self.span)))
    }

    /// Visits every reference that no `for` inside the expression binds, in source order, with its span.
    pub fn visit_references<'a>(&'a self, visit: &mut dyn FnMut(&'a Reference, Span)) {
        ReferenceSearch { bound: Vec::new(), visit }.expr(self);
    }
}

struct ReferenceSearch<'a, 'v> {
    bound: Vec<&'a str>,
    visit: &'v mut dyn FnMut(&'a Reference, Span),
}

impl<'a> ReferenceSearch<'a, '_> {
    fn expr(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Literal(_) => {}
            ExprKind::Reference(reference) => {
                if !self.bound.contains(&&*reference.root.text) {
                    (self.visit)(reference, expr.span);
                }
                self.steps(&reference.steps);
            }
            ExprKind::Access(base, steps) => {
                self.expr(base);
                self.steps(steps);
            }
            ExprKind::Tuple(items) => self.all(items),
            ExprKind::Object(entries) => {
                for (key, value) in entries {
                    self.expr(key);
                    self.expr(value);
                }
            }
            ExprKind::Template(parts) => self.parts(parts),
            ExprKind::Wrapped(inner) | ExprKind::Unary(_, inner) => self.expr(inner),
            // The keywords in the type given to `convert` are not names.
            ExprKind::Call(call) => match (&*call.name.text, &call.arguments[..]) {
                ("convert" | "core::convert", [value, constraint]) => {
                    self.expr(value);
                    let outer = self.bound.len();
                    self.bound.extend(["any", "bool", "number", "string"]);
                    self.expr(constraint);
                    self.bound.truncate(outer);
                }
                (_, arguments) => self.all(arguments),
            },
            ExprKind::Binary(left, _, right) => {
                self.expr(left);
                self.expr(right);
            }
            ExprKind::Conditional(operands) => self.all(&operands[..]),
            ExprKind::For(it) => {
                let outer = self.bind(&it.each);
                it.key.iter().chain([&it.value]).chain(&it.condition).for_each(|expr| self.expr(expr));
                self.bound.truncate(outer);
            }
        }
    }

    fn all(&mut self, exprs: &'a [Expr]) {
        exprs.iter().for_each(|expr| self.expr(expr));
    }

    /// Returns how many names were bound before.
    fn bind(&mut self, each: &'a Iteration) -> usize {
        self.expr(&each.collection);
        let outer = self.bound.len();
        self.bound.extend(each.key.iter().chain([&each.value]).map(|name| &**name));
        outer
    }

    fn steps(&mut self, steps: &'a [Step]) {
        for step in steps {
            match &step.kind {
                StepKind::Attribute(_) => {}
                StepKind::Index(key) => self.expr(key),
                StepKind::Splat(each) => self.steps(each),
            }
        }
    }

    fn parts(&mut self, parts: &'a [TemplatePart]) {
        for part in parts {
            match part {
                TemplatePart::Text(_) => {}
                TemplatePart::Interpolation(expr) => self.expr(expr),
                TemplatePart::If { condition, then, otherwise } => {
                    self.expr(condition);
                    self.parts(then);
                    self.parts(otherwise);
                }
                TemplatePart::For { each, body } => {
                    let outer = self.bind(each);
                    self.parts(body);
                    self.bound.truncate(outer);
                }
            }
        }
    }
}
