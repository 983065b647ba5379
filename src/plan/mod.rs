//! Decides what happens to each instance, and records why as it decides. This file runs the [`phases`] in order.

mod action;
mod apply_failures;
mod conditions;
mod data;
mod diagnostics;
mod expand;
mod facts;
mod ignore;
mod imports;
mod invocations;
mod managed;
mod missing_modules;
mod model;
mod move_check;
mod moves;
mod named;
mod objects;
mod orphans;
mod pending;
mod phases;
mod probe;
mod provider_instances;
mod reconcile;
mod resource;
mod scope;
mod sensitive_source;
mod stand_ins;
mod steps;
mod store;
mod unseen;
mod walk;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use action::{Action, ActionReason, Effect, PlanSymbol};
pub use apply_failures::{ApplyFailure, FailureKind, is_in_name};
pub use facts::traces_behind;
pub use missing_modules::without_earlier_version;
pub use model::*;
pub use phases::apply::{Applied, apply};
pub use phases::replay::replay;
pub use probe::{Probe, ProbeScope, Probed};
pub use unseen::{Unseen, UnseenCause};

use crate::Str;
use crate::addr::InstanceAddr;
use crate::check::{FindingRule, RuleLevel};
use crate::config::{ModuleId, Overrides};
use crate::diag::{Code, Diagnostic, Span, has_errors};
use crate::graph::{Graph, NodeId};
use crate::release::Rule;
use crate::source::Sources;
use crate::state::State;
use crate::targets::Targets;
use crate::value::{Provenance, Value};
use phases::{destroy, planning, validate};
use walk::Run;

#[derive(Clone)]
pub struct Options {
    /// The values given to root variables, with where each is written.
    pub variables: Rc<FxHashMap<Str, (Value, Option<Span>)>>,
    /// What the origins in `variables` refer to. The provenance of each walk starts as a copy of it.
    pub provenance: Rc<Provenance>,
    /// A required variable with no value is a stand-in rather than an error.
    pub assume_missing_variables: bool,
    /// See `Input::unknown_defaults`.
    pub ignores_defaults: bool,
    /// By address: the attributes that reading or creating an instance gives.
    pub pins: Rc<FxHashMap<Str, Value>>,
    /// The test and mock files to take `overrides` from. `None` for all of them.
    pub pin_files: Option<Rc<[String]>>,
    pub overrides: Rc<Overrides>,
    /// `None` makes it a stand-in.
    pub workspace: Option<Str>,
    /// See `Config::as_module`.
    pub as_module: bool,
    /// Only `check` looks at these.
    pub rule_levels: BTreeMap<FindingRule, RuleLevel>,
    pub targets: Targets,
    pub replace: FxHashSet<InstanceAddr>,
    pub destroy: bool,
    pub refresh: bool,
    pub probe: Option<Probe>,
    pub what_if: Option<WhatIf>,
}

/// Makes the plan an experiment. It then goes on past a failed read or an unknown `count`, which it records,
/// and its apply also does what the plan could not foresee.
#[derive(Clone, Default)]
pub struct WhatIf {
    /// The state counts as holding something even if it is empty, which matters up to 0.13.
    pub beside_a_deployment: bool,
    /// These resources' nodes have an update pending that changes no value.
    pub touched: Rc<FxHashSet<NodeId>>,
    /// What an `import` block names is created instead, as it once was.
    pub skips_imports: bool,
    /// These are replaced.
    pub replaced: Rc<FxHashSet<NodeId>>,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            variables: Rc::default(),
            provenance: Rc::default(),
            assume_missing_variables: false,
            ignores_defaults: false,
            pins: Rc::default(),
            pin_files: None,
            overrides: Rc::default(),
            workspace: Some("default".into()),
            as_module: false,
            rule_levels: BTreeMap::new(),
            targets: Targets::default(),
            replace: FxHashSet::default(),
            destroy: false,
            refresh: true,
            probe: None,
            what_if: None,
        }
    }
}

pub fn plan(graph: &Rc<Graph>, sources: &Sources, options: &Options, state: State) -> Plan {
    let run = Run::new(graph, sources, options);
    let mut plan = match early_errors(&run) {
        Some(diagnostics) => Plan::refused(graph, diagnostics),
        None => validated(&run, moved_and_planned(&run, state)),
    };
    if !options.targets.is_empty() || options.destroy {
        named::list_unused_variables(&run, &mut plan);
    }
    plan.diagnostics.splice(0..0, graph.diagnostics.iter().cloned());
    (plan.destroy, plan.targets) = (options.destroy, options.targets.clone());
    if plan.failed() {
        plan.unseen.clear();
    } else {
        plan.unseen.extend(missing_modules::compare(&plan));
    }
    plan
}

/// The errors that stop Terraform before it starts to plan.
fn early_errors(run: &Run) -> Option<Vec<Diagnostic>> {
    if has_errors(&run.graph.diagnostics) {
        return Some(Vec::new());
    }
    let variables = run.graph.module(ModuleId::ROOT).variables.iter();
    let unset: Vec<_> = variables.filter_map(|variable| named::require_value(variable, run.options).err()).collect();
    if !unset.is_empty() {
        return Some(unset);
    }
    let has_mistakes = run.graph.nodes.iter().any(|node| has_errors(&node.problems));
    // A probe is still answered where the mistake does not reach.
    (has_mistakes && run.options.probe.is_none()).then(|| validate::run(run, &[]))
}

fn moved_and_planned(run: &Run, mut state: State) -> Plan {
    let mut diagnostics = Vec::new();
    for object in &mut state.objects {
        object.value = crate::provider::conceal(object.schema.as_deref(), &object.value);
    }
    let moves = moves::apply(run, &mut state, &mut diagnostics);
    let mut plan = match run.options.destroy {
        _ if has_errors(&diagnostics) => Plan::empty(run.graph),
        true => destroy::run(run, state, &moves),
        false => planning::run(run, state, &moves),
    };
    plan.diagnostics.splice(0..0, diagnostics);
    plan.targets = run.options.targets.clone();
    if run.graph.release.has(Rule::ApplyOrderIsChecked) && !run.options.destroy && !plan.failed() {
        plan.diagnostics.extend(steps::cycle(&plan));
    }
    plan
}

/// Terraform validates first, with every variable and resource unknown. Doing it last gives the same errors,
/// and spares evaluating again the resource blocks that a successful plan has been through.
fn validated(run: &Run, mut plan: Plan) -> Plan {
    // An error that was put down to a stand-in may be one for any value.
    let is_due =
        run.options.what_if.is_none() || plan.diagnostics.iter().any(|it| it.code == Some(Code::RestsOnStandIn));
    if is_due && !crate::limits::any_exceeded(&plan.diagnostics) {
        let planned = if plan.failed() || run.options.destroy { &[] } else { &plan.instances[..] };
        let diagnostics = validate::run(run, planned);
        if has_errors(&diagnostics) {
            plan.diagnostics = diagnostics;
        }
    }
    plan
}
