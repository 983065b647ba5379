//! The error for blocks that depend on each other, with every edge between them.

use rustc_hash::FxHashSet;

use super::{Graph, Node, NodeId, NodeKind};
use crate::config::DependsOn;
use crate::diag::{Diagnostic, Span};

/// One `depends_on` between large modules ties together everything in them.
const MOST_EDGES: usize = 100;

/// The nested blocks that providers also offer as resources of their own, so that two objects can name each other.
const INLINE_RULES: &[&str] = &["ingress", "egress", "inline_policy", "route", "security_rule"];

struct Edge {
    from: NodeId,
    to: NodeId,
    /// The reference. Without one, the edge follows from how the blocks are nested.
    written: Option<Span>,
}

pub fn cycle_summary(mut names: Vec<String>) -> String {
    const MOST_NAMED: usize = 20;
    names.dedup();
    if names.len() > MOST_NAMED {
        let more = names.drain(MOST_NAMED..).count();
        names.push(format!("and {more} more"));
    }
    format!("Cycle: {}", names.join(", "))
}

impl Graph {
    pub(super) fn cycle(&self, mut members: Vec<NodeId>) -> Diagnostic {
        members.sort();
        let mut problem = Diagnostic::error(
            cycle_summary(members.iter().map(|&node| self.describe(node)).collect()),
            "Each of these waits for another of them, so none can be worked out first.",
        );
        let mut edges = self.edges_among(&members);
        problem.span = edges.iter().find_map(|edge| edge.written);
        problem.advice = Some(self.cycle_advice(&edges));
        let total = edges.len();
        if total > MOST_EDGES {
            edges.retain(|edge| edge.written.is_some());
            edges.truncate(MOST_EDGES);
        }
        problem.causes = edges.iter().map(|edge| self.edge_in_words(edge)).collect();
        if total > edges.len() {
            problem.causes.push((format!("{} more edges are not listed.", total - edges.len()), None));
        }
        problem
    }

    /// Depth first, so that a simple loop reads from its start round to its start again.
    fn edges_among(&self, members: &[NodeId]) -> Vec<Edge> {
        let is_member = |node: &NodeId| members.binary_search(node).is_ok();
        let (mut edges, mut visited) = (Vec::new(), FxHashSet::default());
        let mut stack = Vec::from_iter(members.first().copied());
        while let Some(from) = stack.pop() {
            if !visited.insert(from) {
                continue;
            }
            let Node { mentions, dependencies, .. } = &self.nodes[from];
            let named: FxHashSet<_> = mentions.iter().map(|mention| mention.node).collect();
            let written = mentions.iter().map(|mention| (mention.node, Some(mention.span)));
            let implied = dependencies.iter().filter(|to| !named.contains(to)).map(|&to| (to, None));
            for (to, written) in written.chain(implied).filter(|(to, _)| is_member(to)) {
                edges.push(Edge { from, to, written });
                stack.push(to);
            }
        }
        edges
    }

    fn edge_in_words(&self, edge: &Edge) -> (String, Option<Span>) {
        let (from, to) = (self.describe(edge.from), self.describe(edge.to));
        let Node { module, kind, .. } = &self.nodes[edge.from];
        let call = self.call_of(*module).map(|(_, call)| call.header);
        match (edge.written, kind, &self.nodes[edge.to].kind) {
            (Some(span), ..) if self.is_depends_on(edge) => (format!("{from} has {to} in `depends_on`."), Some(span)),
            (Some(span), _, NodeKind::Close) => (format!("{from} refers to {to} as a whole."), Some(span)),
            (Some(span), ..) => (format!("{from} refers to {to}."), Some(span)),
            (None, NodeKind::Close, NodeKind::Expand) => (format!("{from} as a whole waits for its own call."), call),
            (None, NodeKind::Close, _) => (format!("{from} as a whole includes {to}."), call),
            (None, NodeKind::Resource(at), NodeKind::Provider(..)) => {
                (format!("{from} is managed through {to}."), Some(self.resources[*at].declaration.block.header))
            }
            (None, NodeKind::Orphans, _) => (format!("What is left to destroy in {from} waits for its call."), call),
            (None, ..) => (format!("{from} is inside {to}, and waits for whatever that call does."), call),
        }
    }

    fn is_depends_on(&self, edge: &Edge) -> bool {
        let Node { module, kind, .. } = &self.nodes[edge.from];
        let depends_on: Option<&DependsOn> = match *kind {
            NodeKind::Resource(at) => Some(&self.resources[at].declaration.block.depends_on),
            NodeKind::Output(at) => Some(&self.module(*module).outputs[at].depends_on),
            NodeKind::Expand => self.call_of(*module).map(|(_, call)| &call.depends_on),
            _ => None,
        };
        depends_on.and_then(|it| it.span).zip(edge.written).is_some_and(|(whole, entry)| whole.contains(entry))
    }

    fn cycle_advice(&self, edges: &[Edge]) -> String {
        let inline_rule = |edge: &Edge| {
            let (blocks, span) = (&self.resource_at(edge.from)?.declaration.block.body.blocks, edge.written?);
            let kind = blocks.iter().find(|block| block.span.contains(span))?.generated_kind();
            INLINE_RULES.contains(&&**kind).then(|| (kind, self.describe(edge.from)))
        };
        if let Some(edge) = edges.iter().find(|edge| self.is_depends_on(edge)) {
            format!(
                "Take {} out of the `depends_on` of {}, or name there only the resources that must come first.",
                self.describe(edge.to),
                self.describe(edge.from)
            )
        } else if let Some((kind, owner)) = edges.iter().find_map(inline_rule) {
            format!(
                "Move all the `{kind}` blocks of {owner} into resources of their own, which are created after both ends."
            )
        } else {
            "Remove one of these references: build the value from something that both sides know, such as a name in a \
             local, or move the argument to a resource of its own that is created after both."
                .into()
        }
    }
}
