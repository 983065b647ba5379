//! `index-shift`: `count` over a list, where removing an early element would replace the objects after it. One plan
//! tries every list at once, on a state in which each object has moved along by one index.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::experiments::{Experiments, with_ids};
use super::lists::{List, Lists};
use super::traces::addresses;
use super::{Fault, Finding, FindingRule, FindingSeverity, subject};
use crate::Str;
use crate::addr::{InstanceId, Key};
use crate::config::ModuleId;
use crate::deployment::Deployment;
use crate::explain::{Cause, Difference, Explainer};
use crate::graph::{Graph, Level, NodeId, NodeKind, Repeatable, Target};
use crate::plan::{Instance, Plan};
use crate::release::Rule;
use crate::state::State;
use crate::syntax::{Expr, ExprKind, Reference, StepKind};
use crate::value::Marks;

/// The endings of types whose objects hold nothing and are made again in a moment.
const LIGHT: &[&str] = &[
    "_alarm",
    "_assignment",
    "_association",
    "_attachment",
    "_binding",
    "_file",
    "_grant",
    "_member",
    "_membership",
    "_object",
    "_permission",
    "_policy",
    "_propagation",
    "_project_service",
    "_route",
    "_rule",
    "_tag",
    "null_resource",
];

pub(super) fn find(experiments: &Experiments, deployment: &Deployment, findings: &mut Vec<Finding>) {
    let (graph, settled) = (experiments.graph(), &deployment.settled);
    if settled.counted_lists.iter().all(|list| list.value.len() < 2) {
        return;
    }
    let lists = Lists::new(experiments, settled);
    let mut picking = FxHashSet::default();
    for list in lists.all.iter().filter(|list| !is_range(graph, list.module, list.expr)) {
        let sources = sources_of(graph, list.module, list.expr);
        for &block in &list.blocks {
            picking
                .extend(picking_arguments(graph, block, list.module, &sources).into_iter().map(|name| (block, name)));
        }
    }
    if picking.is_empty() {
        return;
    }
    let plan = &experiments.plan(rotated(deployment, &lists), Default::default());
    let explainer = experiments.explainer(plan);
    let restless: FxHashSet<_> =
        deployment.never_settling().filter(|it| it.action.is_replace()).map(|it| &it.address).collect();
    // A list that is shifting now has its own finding.
    let shifting: FxHashSet<_> =
        findings.iter().filter(|it| it.rule == FindingRule::MissingMove).map(|it| it.span).collect();

    let mut replaced = vec![Vec::new(); lists.all.len()];
    for (id, instance) in with_ids(plan).filter(|(_, it)| it.action.is_replace() && !restless.contains(&it.address)) {
        for (at, level) in lists.around(instance).into_iter().filter(|(_, level)| *level.key != Key::Index(0)) {
            let is_picked = |difference: &Difference| {
                let arguments = arguments_behind(&explainer, &level, difference);
                arguments.into_iter().any(|name| picking.contains(&(level.block, name)))
            };
            let is_shift = |cause: &Cause| matches!(cause, Cause::Argument(it, _) if it.forces_replacement && !it.is_unknown() && is_picked(it));
            replaced[at].extend(explainer.causes(id).iter().any(is_shift).then_some(id));
        }
    }
    for (at, (list, replaced)) in lists.all.iter().zip(replaced).enumerate() {
        if !replaced.is_empty() && !shifting.contains(&list.expr.span) {
            let moves = lists.converted(&[at], &|instance| Some(instance.address.clone()));
            let faults = Vec::from_iter(moves.map(|moves| Fault::Moves(Rc::new(moves))));
            findings.extend(
                finding(experiments, plan, &explainer, &lists, at, replaced).map(|it| Finding { faults, ..it }),
            );
        }
    }
}

/// The state with each counted object at the next index, and the last at the first.
fn rotated(deployment: &Deployment, lists: &Lists) -> State {
    let by_address: FxHashMap<_, _> = deployment.settled.instances.iter().map(|it| (&it.address, it)).collect();
    let mut state = deployment.state.clone();
    for object in &mut state.objects {
        let Some(instance) = by_address.get(&object.address) else { continue };
        for (at, Level { holder, key, .. }) in lists.around(instance) {
            if let (Key::Index(index), Some(list)) = (key, lists.all[at].values.get(holder)) {
                object.address =
                    object.address.with_key_at(holder.depth(), Key::Index((index + 1) % list.len() as u32));
            }
        }
    }
    state
}

/// Whether the list only counts up, so that it can lose nothing but its end.
fn is_range(graph: &Graph, module: ModuleId, list: &Expr) -> bool {
    let mut current = list;
    loop {
        current = match &current.kind {
            ExprKind::Call(call) => return &*call.name.text == "range",
            ExprKind::Wrapped(inner) => inner,
            ExprKind::For(each) if each.condition.is_none() => &each.each.collection,
            _ => match graph.local_value(module, current) {
                Some(value) => value,
                None => return false,
            },
        };
    }
}

/// The nodes that an expression names, and those that its locals and the counts of its blocks name.
fn sources_of(graph: &Graph, module: ModuleId, expr: &Expr) -> FxHashSet<NodeId> {
    const MOST_FOLLOWED: usize = 64;
    let (mut sources, mut stack) = (FxHashSet::default(), vec![expr]);
    while let Some(expr) = stack.pop().filter(|_| sources.len() < MOST_FOLLOWED) {
        expr.visit_references(&mut |reference, span| {
            let (node, repetition) = match graph.lookup(module, reference, span) {
                Ok((Target::Value(node) | Target::Output { node, .. }, _)) => (node, None),
                Ok((Target::Resource(at), _)) => {
                    (graph.resources[at].node, Some(&graph.resources[at].declaration.block.repetition))
                }
                Ok((Target::Call { call, child }, _)) => {
                    (graph.modules[child].close, Some(&graph.module(module).calls[call].repetition))
                }
                _ => return,
            };
            if sources.insert(node) {
                stack.extend(repetition.and_then(|it| graph.list_count(module, it)).map(|count| count.list));
                if let NodeKind::Local(at) = graph.nodes[node].kind {
                    stack.push(&graph.module(module).locals[at].value);
                }
            }
        });
    }
    sources
}

/// The arguments of a block that take an element, by `count.index`, from something made of `sources`.
fn picking_arguments(graph: &Graph, block: Repeatable, module: ModuleId, sources: &FxHashSet<NodeId>) -> Vec<Str> {
    let mut names = Vec::new();
    let mut look_at = |name: &Str, value: &Expr| {
        value.visit(&mut |expr| {
            let is_pick = match &expr.kind {
                ExprKind::Reference(Reference { steps, .. }) | ExprKind::Access(_, steps) => {
                    steps.iter().any(|step| matches!(&step.kind, StepKind::Index(key) if key.is_count_index()))
                }
                ExprKind::Call(call) => {
                    matches!(&*call.name.text, "element" | "lookup")
                        && call.arguments.get(1).is_some_and(Expr::is_count_index)
                }
                _ => false,
            };
            if is_pick && !sources_of(graph, module, expr).is_disjoint(sources) {
                names.push(name.clone());
            }
        });
    };
    match block {
        Repeatable::Resource(at) => {
            let body = &graph.resources[at].declaration.block.body;
            body.attributes.iter().for_each(|it| look_at(&it.name.text, &it.value));
            for nested in &body.blocks {
                nested.body.visit(&mut |body| {
                    body.attributes.iter().for_each(|it| look_at(nested.generated_kind(), &it.value))
                });
            }
        }
        Repeatable::Call(child) => {
            let arguments = graph.call_of(child).into_iter().flat_map(|(_, call)| &call.arguments);
            arguments.for_each(|it| look_at(&it.name.text, &it.value));
        }
    }
    names
}

/// The arguments of the block at `level` that a changed value comes from.
fn arguments_behind(explainer: &Explainer, level: &Level, difference: &Difference) -> Vec<Str> {
    match level.block {
        Repeatable::Resource(_) => Vec::from_iter(difference.path.0.first().and_then(|step| step.name()).cloned()),
        Repeatable::Call(_) => {
            let names = explainer.names_behind(&difference.after).into_iter();
            names.filter(|it| it.module.depth() == level.holder.depth() + 1).map(|it| it.name.clone()).collect()
        }
    }
}

fn is_light(instance: &Instance) -> bool {
    LIGHT.iter().any(|ending| instance.address.resource.type_name.ends_with(ending))
}

/// Only the owner of a list that is written out can see that it is going to change, and convert it.
fn severity(graph: &Graph, list: &List, worst: &Instance) -> FindingSeverity {
    let is_written = list.values.values().all(|value| !value.deep_marks().intersects(Marks::STAND_IN));
    let is_own = !graph.config.as_module && !graph.module(list.module).downloaded;
    if is_written && is_own && !is_light(worst) { FindingSeverity::Warning } else { FindingSeverity::Note }
}

fn finding(
    experiments: &Experiments,
    plan: &Plan,
    explainer: &Explainer,
    lists: &Lists,
    at: usize,
    replaced: Vec<InstanceId>,
) -> Option<Finding> {
    let (graph, list) = (experiments.graph(), &lists.all[at]);
    let worst = *replaced.iter().min_by_key(|&&id| is_light(plan.instance(id)))?;
    let (_, level) = lists.around(plan.instance(worst)).into_iter().find(|(other, _)| *other == at)?;
    let written = graph.written(level.block)?;
    let name = list.expr.as_static_reference().map_or("the list", |_| experiments.text(list.expr.span));
    let affected = addresses(plan, &replaced);
    let is_alike = |id: &InstanceId| plan.node_of(plan.instance(*id)) == plan.node_of(plan.instance(worst));
    let named = addresses(plan, &Vec::from_iter(replaced.iter().copied().filter(is_alike)));
    let advice = match graph.release.has(Rule::MovedBlocks) {
        _ if !graph.release.has(Rule::ResourceForEach) || graph.module(list.module).downloaded => {
            "Add elements only at the end of the list, and remove them only from there."
        }
        true => {
            "Use `for_each` with a key for each element, and add a `moved` block from each index to its key. Until then, change only the end of the list."
        }
        false => {
            "Use `for_each` with a key for each element, and run `terraform state mv` from each index to its key. Until then, change only the end of the list."
        }
    };
    let mut chain = explainer.chain(worst);
    chain.truncate(1);
    chain[0].message = format!("Suppose that an element before it comes or goes. {}", chain[0].message);
    Some(Finding {
        rule: FindingRule::IndexShift,
        severity: severity(graph, list, plan.instance(worst)),
        message: format!(
            "{} is numbered by position in {name}. If an early element is removed, every later one gets another index, so {} destroyed and created again.",
            written.name,
            subject(&named, "is", "are"),
        ),
        advice: advice.into(),
        span: written.repetition.argument()?.0.span,
        trigger: format!("when {name} changes anywhere but at its end"),
        affected,
        chain,
        faults: Vec::new(),
    })
}
