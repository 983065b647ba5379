//! Expressions to values. Knows nothing of resources or modules: names are resolved by a [`Scope`].

mod approximation;
mod call;
mod conditional;
mod constraint;
mod construct;
mod context;
mod failure;
mod fallback;
mod iteration;
mod loose;
mod operators;
mod repetition;
mod splat;
mod template;
mod traversal;

pub use constraint::type_constraint;
pub use context::{Context, File, Written};
pub use failure::reference_text;
pub use loose::as_written_for_variable;
pub use template::render_template;

use crate::Str;
use crate::diag::{Diagnostic, Span};
use crate::limits::{EXPRESSION_DEPTH, VALUE_DEPTH, VALUE_SIZE};
use crate::release::{Release, Rule};
use crate::source::Sources;
use crate::syntax::{Expr, ExprKind, Reference};
use crate::value::{Data, Origin, PathStep, Unknown, Value};
use construct::only_ours_if_unknown;
use failure::PendingError;
use splat::has_splat;

pub trait Scope {
    /// The value of the longest start of `reference` that names something, and how many of its steps that took.
    fn resolve(&self, reference: &Reference, span: Span) -> Result<(Value, usize), Diagnostic>;

    /// Whether names are checked before anything is evaluated, so that `try` cannot catch a wrong one.
    fn checks_names_first(&self) -> bool {
        true
    }

    /// Whether `required_providers` declares this local name, which makes `provider::NAME::f()` callable.
    fn declares_provider(&self, _local_name: &str) -> bool {
        false
    }

    /// Whether the scope has a function of its own, which then hides a built-in one.
    fn has_function(&self, _name: &str) -> bool {
        false
    }

    fn call(&self, _name: &str, _arguments: &[Value], _span: Span) -> Result<Value, Diagnostic> {
        Ok(Value::failed())
    }

    /// Which result of a conditional to take when its condition is a stand-in, if one is likelier.
    fn preferred_result(&self, _results: &[Value; 2]) -> Option<usize> {
        None
    }
}

/// The scope of defaults, tfvars and other places where nothing may be referred to.
pub struct NoVariables;

impl Scope for NoVariables {
    fn resolve(&self, _: &Reference, span: Span) -> Result<(Value, usize), Diagnostic> {
        Err(Diagnostic::error("Variables not allowed", "Only constant values may be used here.").at(span))
    }
}

/// Cheap to make: one for each block instance is fine.
pub struct Evaluator<'a> {
    pub context: &'a Context<'a>,
    scope: &'a dyn Scope,
    /// Names bound by `for` and `dynamic`, innermost last.
    bindings: Vec<(Str, Value)>,
    /// False where Terraform says "Function calls not allowed".
    pub allows_calls: bool,
    /// Set for a real plan, in which nothing failed: what cannot be evaluated is approximated.
    pub approximates: bool,
    /// The key of the instance at hand, which guides an approximation.
    pub own_key: Option<PathStep>,
    pub diagnostics: Vec<Diagnostic>,
    /// Errors that `try`, an untaken branch or a decided `&&` may still drop.
    failures: Vec<PendingError>,
    /// Set where failures will be dropped, so that no time goes into describing them.
    quiet: bool,
    /// Set while iterating something hidden, whose elements do not carry its mark.
    hides_values: bool,
    /// Set once a bad name or a limit has ended the current expression. Nothing catches those.
    halted: bool,
    /// Set for a template file, in which a bad name is an error like any other.
    in_template: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(context: &'a Context<'a>, scope: &'a dyn Scope) -> Self {
        let (bindings, diagnostics, failures, quiet, hides_values, halted, in_template) = Default::default();
        Self {
            context,
            scope,
            bindings,
            allows_calls: true,
            approximates: false,
            own_key: None,
            diagnostics,
            failures,
            quiet,
            hides_values,
            halted,
            in_template,
        }
    }

    /// Errors go to `self.diagnostics`, and the failed part is an unknown that raises nothing further.
    pub fn evaluate(&mut self, expr: &Expr) -> Value {
        if self.approximates {
            return self.approximately(expr);
        }
        let value = self.value_of(expr);
        if self.halted || !self.failures.is_empty() { self.report_failures(expr) } else { value }
    }

    /// Runs `inner` with one more name in scope.
    pub fn with_binding<T>(&mut self, name: Str, value: Value, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.bindings.push((name, value));
        let result = inner(self);
        self.bindings.pop();
        result
    }

    fn value_of(&mut self, expr: &Expr) -> Value {
        if let ExprKind::Literal(value) = &expr.kind {
            return value.clone();
        }
        let depth = self.context.depth.get();
        if !self.spend(1, expr.span) || !self.keeps_to(&EXPRESSION_DEPTH, depth, expr.span) {
            return Value::failed();
        }
        self.context.depth.set(depth + 1);
        let value = match &expr.kind {
            ExprKind::Literal(value) => value.clone(),
            ExprKind::Reference(reference) => self.reference(reference, expr),
            ExprKind::Access(base, steps) => self.access(base, steps, expr),
            ExprKind::Tuple(items) => self.once(expr, |this| this.tuple(items, expr.span)),
            ExprKind::Object(items) => self.once(expr, |this| this.object(items, expr.span)),
            ExprKind::Template(parts) => self.once(expr, |this| this.template(parts, expr.span)),
            ExprKind::Wrapped(inner) => self.value_of(inner),
            ExprKind::Call(call) => self.once(expr, |this| this.call(call, expr)),
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand),
            ExprKind::Binary(left, operator, right) => self.binary(left, *operator, right, expr),
            ExprKind::Conditional(parts) => self.conditional(parts, expr),
            ExprKind::For(each) => self.once(expr, |this| this.for_expression(each)),
        };
        self.context.depth.set(depth);
        if matches!(value.data, Data::String(_) | Data::Number(_) | Data::Bool(_)) && !self.halted {
            return value;
        }
        // A name may stand for all the instances of a block, and the type of each unset block in them may be huge.
        let (size, depth) = if matches!(&expr.kind, ExprKind::Reference(reference) if !has_splat(&reference.steps)) {
            (value.size(), value.depth())
        } else {
            let extent = self.context.extents.of(&value);
            (extent.size, extent.depth)
        };
        if self.keeps_to(&VALUE_SIZE, size, expr.span) && self.keeps_to(&VALUE_DEPTH, depth, expr.span) {
            value
        } else {
            Value::failed()
        }
    }

    fn has(&self, rule: Rule) -> bool {
        self.context.release.has(rule)
    }

    /// An unknown with as much of its refinements as this release keeps.
    fn refined(&self, unknown: Unknown, origin: Origin) -> Value {
        Value::refined(if self.has(Rule::RefinedUnknowns) { unknown } else { Unknown::of(unknown.ty) }, origin)
    }

    /// Older releases forget that a result is sensitive when it is also unknown.
    fn with_marks_of_release(&self, result: Value) -> Value {
        if result.is_unknown() && !self.has(Rule::MarkedUnknowns) { only_ours_if_unknown(result) } else { result }
    }

    /// The origin of something computed from these values.
    fn origin_of(&self, inputs: &[&Value]) -> Origin {
        self.context.provenance.gather_all(inputs.iter().copied())
    }

    /// `value`, which also rests on `origin` unless it is unknown: then only what made it unknown counts.
    fn resting_on(&self, value: Value, origin: Origin) -> Value {
        let origin = if value.depth() > 0 { self.context.provenance.aside(origin) } else { origin };
        let joined = if value.is_unknown() { value.origin } else { self.context.provenance.join(value.origin, origin) };
        value.with_origin(joined)
    }
}

/// Evaluates an expression that may use no names and no functions.
pub fn constant(expr: &Expr, release: Release) -> Result<Value, Vec<Diagnostic>> {
    constant_with(release, |evaluator| evaluator.evaluate(expr))
}

/// Runs `evaluate` with an evaluator that knows no names and no functions.
pub fn constant_with(
    release: Release,
    evaluate: impl FnOnce(&mut Evaluator) -> Value,
) -> Result<Value, Vec<Diagnostic>> {
    let sources = Sources::default();
    let context = Context::new(release, &sources);
    let mut evaluator = Evaluator { allows_calls: false, ..Evaluator::new(&context, &NoVariables) };
    let value = evaluate(&mut evaluator);
    if evaluator.diagnostics.is_empty() { Ok(value) } else { Err(evaluator.diagnostics) }
}
