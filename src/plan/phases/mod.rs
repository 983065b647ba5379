//! One driver for each way of going through the graph. A driver holds what only its phase needs, and builds on the
//! functions of the parent module, none of which knows what phase it serves.

pub(super) mod apply;
pub(super) mod destroy;
pub(super) mod planning;
mod refresh;
pub(super) mod replay;
pub(super) mod validate;

use super::diagnostics::Fallible;
use super::expand::{self, Expansion, Repeated};
use super::store::{ModuleInstance, ModuleInstanceId};
use super::walk::Walk;
use super::{conditions, missing_modules, named};
use crate::config::{Check, Output};
use crate::graph::{NodeId, NodeKind, NodeSet, ResourceNode, Selection};
use crate::value::{Origin, Type, Value};

/// What a phase does with each kind of node. The defaults are what most phases do.
pub(super) trait Phase: Sized {
    /// Whether a module that a test file overrides is left out.
    const SKIPS_OVERRIDDEN_MODULES: bool = true;

    fn resource(&mut self, walk: &mut Walk, resource: &ResourceNode) -> Fallible;

    /// The objects whose block is gone from the module.
    fn orphans(&mut self, _walk: &mut Walk, _node: NodeId) -> Fallible {
        Ok(())
    }

    /// `None` when the instances are unknown and the phase goes on without them.
    fn expand(&mut self, walk: &mut Walk, block: &Repeated) -> Fallible<Option<Expansion>> {
        expand::evaluate(walk, block)?.map(Some).or_else(|unknown| expand::refuse(walk, unknown))
    }

    fn variable(&mut self, walk: &mut Walk, input: &named::VariableInstance) -> Fallible<Value> {
        let (value, span) = input.evaluate(walk)?;
        input.accept(walk, value, span)
    }

    fn output(&mut self, walk: &mut Walk, module: ModuleInstanceId, output: &Output) -> Fallible<Value> {
        named::output(walk, module, output)
    }

    fn check(&mut self, walk: &mut Walk, module: ModuleInstanceId, check: &Check) {
        conditions::check_block(walk, module, check);
    }

    /// For a phase that has something to do before or after each node.
    fn visit(&mut self, walk: &mut Walk, node: NodeId) -> Fallible {
        visit(self, walk, node)
    }
}

/// Visits the selected nodes in order, except those that depend on one that failed. Gives those that succeeded.
fn visit_all(phase: &mut impl Phase, walk: &mut Walk, selection: &Selection) -> NodeSet {
    let graph = walk.graph;
    let (mut failed, mut succeeded) = (graph.for_each_node(false), graph.for_each_node(false));
    for &node in graph.order.iter().filter(|&&node| selection.kept[node]) {
        failed[node] = graph.nodes[node].dependencies.iter().any(|&dependency| failed[dependency])
            || phase.visit(walk, node).is_err();
        succeeded[node] = !failed[node];
        if failed[node] && walk.is_over_limit() {
            break;
        }
    }
    succeeded
}

fn visit(phase: &mut impl Phase, walk: &mut Walk, node: NodeId) -> Fallible {
    let graph = walk.graph;
    let blocks = graph.module(graph.nodes[node].module);
    walk.node = node;
    let linked = walk.diagnostics.report_all(graph.nodes[node].problems.clone());
    // Terraform goes on to evaluate a resource whose only mistakes are against the schema.
    if linked.is_err() && graph.resource_at(node).is_none() {
        return linked;
    }
    linked.and(match &graph.nodes[node].kind {
        NodeKind::Close | NodeKind::Action(..) | NodeKind::Provider(_, None) => Ok(()),
        NodeKind::Expand => expand::module(phase, walk, graph.nodes[node].module),
        NodeKind::Orphans => phase.orphans(walk, node),
        NodeKind::Resource(resource) => phase.resource(walk, &graph.resources[*resource]),
        NodeKind::Variable(at, argument) => {
            let call = graph.call_of(graph.nodes[node].module);
            let (variable, argument) =
                (&blocks.variables[*at], call.zip(*argument).map(|(it, at)| &it.1.arguments[at]));
            fill(walk, node, |walk, module| {
                phase.variable(walk, &named::VariableInstance { module, variable, argument })
            })
        }
        NodeKind::Local(at) => fill(walk, node, |walk, module| named::local(walk, module, &blocks.locals[*at])),
        NodeKind::Output(at) => fill(walk, node, |walk, module| phase.output(walk, module, &blocks.outputs[*at])),
        NodeKind::Check(at) => walk.for_each(walk.store.modules_with(node), |walk, module| {
            phase.check(walk, module, &blocks.checks[*at]);
            Ok(())
        }),
        NodeKind::MissingCall(at) => {
            fill(walk, node, |walk, module| missing_modules::call(phase, walk, module, &blocks.calls[*at]))
        }
        NodeKind::Provider(at, Some(arguments)) => {
            fill(walk, node, |walk, module| named::provider(walk, module, &blocks.providers[*at], arguments))
        }
    })
}

/// Gives the node a value in each instance of its module.
fn fill(
    walk: &mut Walk,
    node: NodeId,
    mut value_in: impl FnMut(&mut Walk, ModuleInstanceId) -> Fallible<Value>,
) -> Fallible {
    walk.for_each(walk.store.modules_with(node), |walk, module| {
        let ModuleInstance { expansion, is_assumed, .. } = walk.store.modules[module];
        let value = walk.tentatively(is_assumed, |walk| value_in(walk, module))?;
        walk.store.set(module, node, value.unwrap_or_else(|| Value::stand_in(&Type::Dynamic).with_origin(expansion)));
        Ok(())
    })
}

fn without_origins(value: &Value) -> Value {
    value.map_children(&mut |_, child| without_origins(child)).with_origin(Origin::NONE)
}
