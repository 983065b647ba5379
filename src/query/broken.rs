//! The nodes that a plan must go around while someone is typing.

use std::rc::Rc;

use crate::config::ModuleId;
use crate::diag::{Diagnostic, Span, has_errors};
use crate::graph::{Graph, NodeId, NodeKind, NodeSet};
use crate::source::Sources;

/// The graph with no mistakes, and with neither the broken nodes nor what depends on them in its order.
pub fn without_broken_nodes(graph: Rc<Graph>, mended: &Sources, problems: &[Diagnostic]) -> Rc<Graph> {
    let mut broken = broken_nodes(&graph, mended, problems);
    if !broken.contains(&true) {
        return graph;
    }
    let mut graph = Rc::try_unwrap(graph).unwrap_or_else(|shared| shared.without_modules(&[]));
    let Graph { order, nodes, .. } = &mut graph;
    order.retain(|&node| {
        broken[node] = broken[node] || nodes[node].dependencies.iter().any(|&dependency| broken[dependency]);
        !broken[node]
    });
    nodes.iter_mut().for_each(|node| node.problems.retain(|problem| !problem.is_error()));
    Rc::new(graph)
}

/// `graph` and `mended` lack the lines and blocks that had `problems`. What is left of such a block would give wrong
/// answers, so it counts as broken, and so does any block with a mistake.
fn broken_nodes(graph: &Graph, mended: &Sources, problems: &[Diagnostic]) -> NodeSet {
    let (mut blocks, mut folders, mut has_wrong_values) = (Vec::new(), Vec::new(), false);
    for error in problems.iter().filter(|it| it.is_error()).filter_map(|it| it.span) {
        let Some(file) = mended.file(error.file) else { continue };
        if !file.is_module_file() {
            has_wrong_values = true;
            continue;
        }
        let all = &file.parsed().body.blocks;
        match all.iter().find(|block| block.span.start <= error.start && error.start <= block.span.end) {
            Some(block) => blocks.push(block.span),
            // The objects of a block that was left out are not to be destroyed.
            None => folders.push(file.folder()),
        }
    }
    let is_broken = |node: NodeId| {
        let (module, kind) = (graph.nodes[node].module, &graph.nodes[node].kind);
        has_errors(&graph.nodes[node].problems)
            || header_of(graph, node).is_some_and(|header| blocks.iter().any(|block| block.contains(header)))
            || match kind {
                NodeKind::Orphans => folders.contains(&&*graph.module(module).folder),
                NodeKind::Variable(..) => has_wrong_values && module == ModuleId::ROOT,
                _ => false,
            }
    };
    graph.nodes.keys().map(is_broken).collect()
}

/// A local has none: it is a line of its own, and is whole or gone.
fn header_of(graph: &Graph, node: NodeId) -> Option<Span> {
    let module = graph.nodes[node].module;
    let blocks = graph.module(module);
    Some(match graph.nodes[node].kind {
        NodeKind::Expand => graph.call_of(module)?.1.header,
        NodeKind::Variable(at, _) => blocks.variables[at].header,
        NodeKind::Output(at) => blocks.outputs[at].header,
        NodeKind::Check(at) => blocks.checks[at].header,
        NodeKind::MissingCall(at) => blocks.calls[at].header,
        NodeKind::Resource(at) => graph.resources[at].declaration.block.header,
        NodeKind::Provider(at, _) => blocks.providers[at].header,
        NodeKind::Close | NodeKind::Orphans | NodeKind::Local(_) | NodeKind::Action(..) => return None,
    })
}
