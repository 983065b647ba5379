//! Costly expressions whose inputs have not changed, such as `keys(local.big)` in each of many instances,
//! are worked out once. Without this, their cost would grow with the square of the configuration.

use super::Evaluator;
use crate::diag::Span;
use crate::syntax::Expr;
use crate::value::Value;

/// An expression that took fewer steps than this is cheaper to evaluate again than to remember.
const COSTLY: usize = 128;

/// Where the expression is in memory and in the source, and whether this is an apply.
/// The span tells apart trees that had the same address at different times.
pub(super) type Place = (usize, Span, bool);

pub(super) struct Remembered {
    /// What each reference in the expression named.
    inputs: Vec<Value>,
    result: Value,
}

impl Evaluator<'_> {
    /// The result of `compute`, or what it gave last time if `expr` is costly and names the same values as then.
    pub(super) fn once(&mut self, expr: &Expr, compute: impl FnOnce(&mut Self) -> Value) -> Value {
        let place = (std::ptr::from_ref(expr).addr(), expr.span, self.context.applying);
        if let Some(result) = self.recall(expr, place) {
            return result;
        }
        let before = (self.context.budget.spent(), self.failures.len(), self.context.draws.get());
        let result = compute(self);
        let repeatable = (self.failures.len(), self.context.draws.get()) == (before.1, before.2) && !self.halted;
        if repeatable && self.context.budget.spent() - before.0 >= COSTLY {
            self.remember(expr, place, &result);
        }
        result
    }

    #[inline(never)]
    fn recall(&self, expr: &Expr, place: Place) -> Option<Value> {
        let last = self.context.remembered.borrow().get(&place)?.clone();
        let inputs = self.inputs(expr)?;
        let same = |(a, b): (&Value, &Value)| a.is_copy_of(b) && self.context.provenance.is_same(a.origin, b.origin);
        (inputs.len() == last.inputs.len() && inputs.iter().zip(&last.inputs).all(same)).then(|| last.result.clone())
    }

    #[inline(never)]
    fn remember(&self, expr: &Expr, place: Place, result: &Value) {
        // The tree of a template lives only as long as one call, and another may then take both its address and span.
        if let Some(inputs) = self.inputs(expr).filter(|_| !self.in_template) {
            self.context.remembered.borrow_mut().insert(place, Remembered { inputs, result: result.clone() }.into());
        }
    }

    fn inputs(&self, expr: &Expr) -> Option<Vec<Value>> {
        let mut inputs = Vec::new();
        expr.visit_references(&mut |reference, span| inputs.push(self.look_up(reference, span).ok()));
        inputs.into_iter().map(|input| Some(input?.0)).collect()
    }
}
