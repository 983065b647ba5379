//! Puts the nodes in dependency order, or reports the cycles. The only user of petgraph.

use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Graph, NodeId, NodeKind, NodeSet};
use crate::diag::has_errors;

fn edges<'a, I: Copy + Into<usize> + 'a>(dependencies: impl ExactSizeIterator<Item = &'a Vec<I>>) -> DiGraph<(), ()> {
    let mut edges = DiGraph::with_capacity(dependencies.len(), 2 * dependencies.len());
    for _ in 0..dependencies.len() {
        edges.add_node(());
    }
    for (node, dependencies) in dependencies.enumerate() {
        for &dependency in dependencies {
            edges.add_edge(NodeIndex::new(node), NodeIndex::new(dependency.into()), ());
        }
    }
    edges
}

fn cycles_in<I: From<usize>>(edges: &DiGraph<(), ()>) -> Vec<Vec<I>> {
    let cycles = kosaraju_scc(edges).into_iter().filter(|members| members.len() > 1);
    cycles.map(|members| members.into_iter().map(|node| node.index().into()).collect()).collect()
}

/// The groups of positions that all depend on each other.
pub fn cycles(dependencies: &[Vec<usize>]) -> Vec<Vec<usize>> {
    cycles_in(&edges(dependencies.iter()))
}

impl Graph {
    pub(super) fn sort(&mut self) {
        let edges = edges(self.nodes.iter().map(|node| &node.dependencies));
        match toposort(&edges, None) {
            Ok(_) if has_errors(&self.diagnostics) => {}
            Ok(order) => self.order = order.into_iter().rev().map(|node| node.index().into()).collect(),
            Err(_) => {
                let cycles = cycles_in::<NodeId>(&edges);
                if cycles.iter().filter(|members| self.cut_at_missing_calls(members)).count() > 0 {
                    return self.sort();
                }
                for members in cycles {
                    self.diagnostics.push(self.cycle(members));
                }
            }
        }
    }

    /// The outputs of a module that is not on disk need not depend on all of its inputs, so it proves no cycle.
    fn cut_at_missing_calls(&mut self, members: &[NodeId]) -> bool {
        let mut is_cut = false;
        let members: rustc_hash::FxHashSet<_> = members.iter().copied().collect();
        for &node in &members {
            if matches!(self.nodes[node].kind, NodeKind::MissingCall(_)) {
                self.nodes[node].dependencies.retain(|dependency| !members.contains(dependency));
                is_cut = true;
            }
        }
        is_cut
    }

    /// Adds to the marked nodes everything that they depend on.
    pub fn mark_upstream(&self, marked: &mut NodeSet) {
        for &node in self.order.iter().rev() {
            if marked[node] {
                self.nodes[node].dependencies.iter().for_each(|&dependency| marked[dependency] = true);
            }
        }
    }

    /// Adds to the marked nodes everything that depends on them.
    pub fn mark_downstream(&self, marked: &mut NodeSet) {
        for &node in &self.order {
            marked[node] |= self.nodes[node].dependencies.iter().any(|&dependency| marked[dependency]);
        }
    }
}
