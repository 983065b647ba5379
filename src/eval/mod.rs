//! Expressions to values. Knows nothing of resources or modules: names are resolved by a [`Scope`].

use std::cell::Cell;

use crate::Str;
use crate::diag::{Diagnostic, Span};
use crate::limits::Budget;
use crate::release::Release;
use crate::source::Sources;
use crate::syntax::{Expr, Reference};
use crate::value::{Provenance, Value};

/// What every expression of one run shares.
pub struct Context<'a> {
    pub release: Release,
    pub sources: &'a Sources,
    pub provenance: Provenance,
    pub budget: Budget,
    /// During a simulated apply, `timestamp()` and its like give stand-ins instead of unknowns.
    pub applying: bool,
    /// The serial of the prior state. It drives the simulated clock and seeds whatever is random, so each apply differs.
    pub serial: u64,
    draws: Cell<u64>,
}

impl<'a> Context<'a> {
    /// What `path.cwd` is, and what `abspath` resolves against. Paths below it are the user's files.
    pub const WORKING_DIRECTORY: &'static str = "/project";

    pub fn new(release: Release, sources: &'a Sources) -> Self {
        let (provenance, budget) = Default::default();
        Self { release, sources, provenance, budget, applying: false, serial: 0, draws: Cell::new(0) }
    }

    /// The simulated time in Unix seconds: an hour passes with each apply.
    pub fn now(&self) -> i64 {
        const START_OF_2026: i64 = 1_767_225_600;
        START_OF_2026 + 3600 * (self.serial % 1_000_000) as i64
    }

    /// A number that no other call in this run or an earlier apply returned.
    pub fn next_seed(&self) -> u64 {
        (self.serial << 32) | self.draws.replace(self.draws.get() + 1)
    }
}

pub trait Scope {
    /// The value of the longest start of `reference` that names something, and how many of its steps that took.
    fn resolve(&self, reference: &Reference, span: Span) -> Result<(Value, usize), Diagnostic>;

    /// Whether `required_providers` declares this local name, which makes `provider::NAME::f()` callable.
    fn declares_provider(&self, _local_name: &str) -> bool {
        false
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
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Evaluator<'a> {
    pub fn new(context: &'a Context<'a>, scope: &'a dyn Scope) -> Self {
        Self { context, scope, bindings: Vec::new(), allows_calls: true, diagnostics: Vec::new() }
    }

    /// Errors go to `self.diagnostics`, and the failed part is an unknown that raises nothing further.
    pub fn evaluate(&mut self, _expr: &Expr) -> Value {
        let _ = self.scope;
        todo!()
    }

    /// Runs `inner` with one more name in scope.
    pub fn with_binding<T>(&mut self, name: Str, value: Value, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.bindings.push((name, value));
        let result = inner(self);
        self.bindings.pop();
        result
    }
}

/// Evaluates an expression that may use no names and no functions.
pub fn constant(expr: &Expr, release: Release) -> Result<Value, Vec<Diagnostic>> {
    let sources = Sources::default();
    let context = Context::new(release, &sources);
    let mut evaluator = Evaluator { allows_calls: false, ..Evaluator::new(&context, &NoVariables) };
    let value = evaluator.evaluate(expr);
    if evaluator.diagnostics.is_empty() { Ok(value) } else { Err(evaluator.diagnostics) }
}

/// Renders template text with `variables` as its only names, for `templatefile` and the template provider.
pub fn render_template(_context: &Context, _template: &Expr, _variables: &Value) -> Result<Value, Vec<Diagnostic>> {
    todo!()
}
