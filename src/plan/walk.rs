//! What every phase has as it goes through the graph: a store of values, diagnostics, and the plan so far.

use std::rc::Rc;

use super::diagnostics::{Diagnostics, Failed, Fallible};
use super::scope::{Bindings, ModuleScope};
use super::store::Store;
use super::{Assumption, Decision, Options, Plan, UnknownExpansion};
use crate::diag::{Code, Span, has_errors};
use crate::eval::{Context, Evaluator, Written};
use crate::graph::{Graph, NodeId, Selection};
use crate::limits::any_exceeded;
use crate::release::Rule;
use crate::source::Sources;
use crate::state::State;
use crate::syntax::Expr;
use crate::value::{Marks, Value};

/// What stays the same across the phases of one plan.
pub(super) struct Run<'a> {
    pub graph: &'a Rc<Graph>,
    pub sources: &'a Sources,
    pub options: &'a Options,
    pub selection: Selection,
    /// The files that the prior state's objects wrote. Validation has no state, but finds them on the disk.
    pub written: Written,
}

pub(super) struct Walk<'a> {
    pub graph: &'a Graph,
    pub options: &'a Options,
    pub context: &'a Context<'a>,
    pub store: Store<'a>,
    pub diagnostics: Diagnostics,
    /// Its `prior_state` collects the objects as this walk leaves them.
    pub plan: Plan,
    /// The node being visited.
    pub node: NodeId,
    /// An expression that cannot be evaluated gives an approximation, and no error.
    pub approximates: bool,
}

impl<'a> Run<'a> {
    pub fn new(graph: &'a Rc<Graph>, sources: &'a Sources, options: &'a Options) -> Self {
        Run { graph, sources, options, selection: graph.select(&options.targets), written: Written::default() }
    }

    pub fn context(&self, state: &State) -> Context<'a> {
        let mut context = Context::new(self.graph.release, self.sources);
        context.provenance = (*self.options.provenance).clone();
        (context.serial, context.simulated) = (state.serial, state.simulated);
        context
    }

    /// Gives the plan that `drive` makes of a new walk, unless it exceeds a limit.
    pub fn walk(&self, context: Context, drive: impl FnOnce(&mut Walk)) -> Plan {
        let mut walk = Walk {
            graph: self.graph,
            options: self.options,
            context: &context,
            store: Store::new(self.graph, self.options.workspace.clone()),
            diagnostics: Diagnostics::default(),
            plan: Plan::empty(self.graph),
            node: NodeId::default(),
            approximates: false,
        };
        drive(&mut walk);
        let (mut plan, mut diagnostics) = (walk.plan, walk.diagnostics.finish());
        if let Err(refusal) = context.budget.spend(0) {
            diagnostics.extend((!any_exceeded(&diagnostics)).then_some(refusal));
            return Plan::refused(self.graph, diagnostics);
        }
        plan.variables.sort_by(|a, b| a.0.cmp(&b.0));
        Plan { diagnostics, provenance: context.provenance, ..plan }
    }
}

impl Walk<'_> {
    pub fn has(&self, rule: Rule) -> bool {
        self.graph.release.has(rule)
    }

    pub fn is_over_limit(&self) -> bool {
        self.context.budget.is_exhausted()
    }

    /// Works on every item, going on past errors so that all are reported, but not past a limit.
    pub fn for_each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut work: impl FnMut(&mut Self, T) -> Fallible,
    ) -> Fallible {
        let mut result = Ok(());
        for item in items {
            result = work(self, item).and(result);
            if result.is_err() && self.is_over_limit() {
                break;
            }
        }
        result
    }

    /// Works on an instance that `is_assumed` to exist because of a stand-in. It may well not, so its errors are only
    /// warnings, and then give `None`.
    pub fn tentatively<T>(
        &mut self,
        is_assumed: bool,
        work: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<Option<T>> {
        let (first, unknown_expansions) = (self.diagnostics.all.len(), self.plan.unknown_expansions.len());
        let result = work(self);
        let is_excused = is_assumed && self.plan.unknown_expansions.len() == unknown_expansions;
        if result.is_ok() || !is_excused || any_exceeded(&self.diagnostics.all[first..]) {
            return result.map(Some);
        }
        self.diagnostics.demote_from(first);
        for problem in &mut self.diagnostics.all[first..] {
            problem.code = Some(Code::RestsOnStandIn);
            problem.detail +=
                " This is in an instance that exists only if a stand-in is right, so the plan goes on without it.";
        }
        Ok(None)
    }

    pub fn scope<'s>(&'s self, bindings: Bindings<'s>) -> ModuleScope<'s> {
        let Walk { graph, context, store, plan, .. } = self;
        ModuleScope { graph, context, store, instances: &plan.instances, bindings }
    }

    pub fn evaluate(&mut self, bindings: Bindings, expr: &Expr) -> Fallible<Value> {
        self.evaluate_with(bindings, |evaluator| evaluator.evaluate(expr))
    }

    pub fn evaluate_with(&mut self, bindings: Bindings, work: impl FnOnce(&mut Evaluator) -> Value) -> Fallible<Value> {
        let (graph, context) = (self.graph, self.context);
        context.budget.begin();
        let scope = self.scope(bindings);
        let mut evaluator = Evaluator::new(context, &scope);
        if self.approximates {
            (evaluator.approximates, evaluator.own_key) = (true, bindings.each.key());
            return Ok(work(&mut evaluator));
        }
        let value = work(&mut evaluator);
        let mut problems = evaluator.diagnostics;
        for (span, condition) in context.assumed_branches.take() {
            self.assume(&self.current_address(|| graph.describe(self.node)), Decision::Timing, span, &condition);
        }
        if problems.is_empty() {
            return Ok(value);
        }
        for (span, value) in context.dotted_keys.take() {
            if self.options.what_if.is_some() {
                problems.retain(|problem| problem.span.is_none_or(|at| !span.contains(at)));
            }
            let address = self.current_address(|| self.store.modules[bindings.module].address.to_string());
            self.plan.unknown_expansions.push(UnknownExpansion { address, argument: "map key", span, value });
        }
        let result = if has_errors(&problems) { Err(Failed) } else { Ok(value) };
        // Terraform checks the references to blocks first, and stops if one is wrong.
        if problems.iter().any(|problem| problem.code == Some(Code::UndeclaredBlock)) {
            problems.retain(|problem| problem.code != Some(Code::UndeclaredValue));
        }
        // A reference that the graph found to be wrong fails again when it is followed. Once is enough.
        let reported = || graph.nodes[self.node].problems.iter().filter(|it| it.is_error()).filter_map(|it| it.span);
        problems.retain(|problem| !problem.span.is_some_and(|span| reported().any(|bad| bad.contains(span))));
        self.diagnostics.report_all(problems).and(result)
    }

    /// The address of the resource instance being worked on, if there is one.
    pub fn current_address(&self, otherwise: impl FnOnce() -> String) -> String {
        self.diagnostics.instance.as_ref().map_or_else(otherwise, ToString::to_string)
    }

    /// Notes that a decision rests on `value`, if that is a stand-in.
    pub fn assume(&mut self, address: &impl ToString, decision: Decision, span: Span, value: &Value) {
        if value.deep_marks().intersects(Marks::STAND_IN) {
            let (address, value) = (address.to_string(), value.clone());
            self.plan.assumptions.push(Assumption { address, decision, span, value });
        }
    }
}
