//! Puts the nodes in dependency order, or reports the cycles. The only user of petgraph.

use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Graph, NodeId, NodeKind};
use crate::diag::{Diagnostic, has_errors};

impl Graph {
    pub(super) fn sort(&mut self) {
        let mut edges = DiGraph::<(), ()>::with_capacity(self.nodes.len(), 2 * self.nodes.len());
        for _ in &self.nodes {
            edges.add_node(());
        }
        for (node, dependencies) in self.nodes.iter().map(|node| &node.dependencies).enumerate() {
            for &dependency in dependencies {
                edges.add_edge(NodeIndex::new(node), NodeIndex::new(dependency), ());
            }
        }
        match toposort(&edges, None) {
            Ok(_) if has_errors(&self.diagnostics) => {}
            Ok(order) => self.order = order.into_iter().rev().map(NodeIndex::index).collect(),
            Err(_) => {
                let cycles = kosaraju_scc(&edges).into_iter().filter(|members| members.len() > 1);
                let cycles: Vec<Vec<_>> = cycles.map(|all| all.into_iter().map(NodeIndex::index).collect()).collect();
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

    fn cycle(&self, mut members: Vec<NodeId>) -> Diagnostic {
        const MOST_NAMED: usize = 20;
        members.sort_unstable();
        let mut names: Vec<_> = members.iter().take(MOST_NAMED).map(|&node| self.describe(node)).collect();
        names.dedup();
        if members.len() > MOST_NAMED {
            names.push(format!("and {} more", members.len() - MOST_NAMED));
        }
        let mut problem = Diagnostic::error(
            format!("Cycle: {}", names.join(", ")),
            "Each of these waits for another of them, so none can be worked out first.",
        );
        let mut mentions = members.iter().flat_map(|&node| &self.nodes[node].mentions);
        problem.span =
            mentions.find(|mention| members.binary_search(&mention.node).is_ok()).map(|mention| mention.span);
        problem
    }

    /// Adds to the marked nodes everything that they depend on.
    pub fn mark_upstream(&self, marked: &mut [bool]) {
        for &node in self.order.iter().rev() {
            if marked[node] {
                self.nodes[node].dependencies.iter().for_each(|&dependency| marked[dependency] = true);
            }
        }
    }

    /// Adds to the marked nodes everything that depends on them.
    pub fn mark_downstream(&self, marked: &mut [bool]) {
        for &node in &self.order {
            marked[node] |= self.nodes[node].dependencies.iter().any(|&dependency| marked[dependency]);
        }
    }
}
