//! Which blocks an edit can bear on: those that it is written in, and all that depend on them.

use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiVec;

use super::trial::Trial;
use crate::addr::block_address;
use crate::diag::Span;
use crate::graph::{Graph, NodeId, NodeKind, NodeSet};

/// The nodes of a graph by address and by place.
pub(super) struct NodeIndex {
    by_address: FxHashMap<String, NodeId>,
    /// By file and start. The blocks of a module that is called twice have two nodes each.
    by_place: Vec<(Span, NodeId)>,
}

impl NodeIndex {
    pub fn new(graph: &Graph) -> Self {
        let (mut by_address, mut by_place) = (FxHashMap::default(), Vec::new());
        for node in graph.nodes.keys() {
            by_address.entry(graph.describe(node)).or_insert(node);
            by_place.extend(place_of(graph, node).map(|span| (span, node)));
        }
        by_place.sort_unstable_by_key(|(span, _)| (span.file.0, span.start));
        NodeIndex { by_address, by_place }
    }

    pub fn named(&self, address: &str) -> Option<NodeId> {
        self.by_address.get(&block_address(address)).copied()
    }

    /// The nodes of the block that a span is in, or that it removes.
    pub fn at(&self, span: Span) -> impl Iterator<Item = NodeId> {
        let end = self.by_place.partition_point(|(it, _)| (it.file.0, it.start) < (span.file.0, span.end));
        let before = self.by_place[..end].iter().rev();
        before.take_while(move |(it, _)| it.file == span.file && span.start <= it.end).map(|&(_, node)| node)
    }
}

fn place_of(graph: &Graph, node: NodeId) -> Option<Span> {
    let (module, kind) = (graph.nodes[node].module, &graph.nodes[node].kind);
    let blocks = graph.module(module);
    Some(match *kind {
        NodeKind::Expand => graph.call_of(module)?.1.span,
        NodeKind::MissingCall(at) => blocks.calls[at].span,
        NodeKind::Local(at) => blocks.locals[at].span,
        NodeKind::Output(at) => blocks.outputs[at].value.span,
        NodeKind::Provider(at, _) => blocks.providers[at].body.span,
        NodeKind::Resource(at) => graph.resources[at].declaration.block.span,
        _ => return None,
    })
}

/// The drafts of a batch that bear on a node.
#[derive(Clone, Copy, PartialEq)]
enum Reached {
    ByNone,
    By(usize),
    BySeveral,
}

impl Reached {
    fn and(self, other: Reached) -> Reached {
        match (self, other) {
            (Reached::ByNone, only) | (only, Reached::ByNone) => only,
            _ if self == other => self,
            _ => Reached::BySeveral,
        }
    }
}

fn reach(graph: &Graph, starts: &[&[NodeId]]) -> TiVec<NodeId, Reached> {
    let mut reached = graph.for_each_node(Reached::ByNone);
    for (draft, nodes) in starts.iter().enumerate() {
        nodes.iter().for_each(|&node| reached[node] = reached[node].and(Reached::By(draft)));
    }
    for &node in &graph.order {
        reached[node] = graph.nodes[node].dependencies.iter().fold(reached[node], |all, &on| all.and(reached[on]));
    }
    reached
}

pub(super) enum Judgement {
    /// With the orderings that it gives up.
    Harmless(Vec<String>),
    Harmful,
    /// It, or another draft of the batch, did harm or gave up an ordering.
    Suspect,
}

struct Suspicion {
    is_on_all: bool,
    nodes: NodeSet,
}

impl Suspicion {
    fn is_on(&self, nodes: &[NodeId]) -> bool {
        self.is_on_all || nodes.iter().any(|&node| self.nodes[node])
    }
}

/// Each draft's part in the result of a trial. `starts` has, for each, the nodes where its effect begins.
pub(super) fn verdicts(graph: &Graph, index: &NodeIndex, starts: &[&[NodeId]], trial: &Trial) -> Vec<Judgement> {
    let reached = reach(graph, starts);
    // Gives the one draft that is behind an address, or else puts the nodes of all that may be under suspicion.
    let blame = |address: Option<&str>, suspicion: &mut Suspicion| {
        let node = address.and_then(|address| index.named(address));
        match node.map(|node| (node, reached[node])) {
            _ if starts.len() == 1 => return Some(0),
            Some((_, Reached::By(draft))) => return Some(draft),
            Some((node, Reached::BySeveral)) => suspicion.nodes[node] = true,
            _ => suspicion.is_on_all = true,
        }
        None
    };
    // An edit that stops the deployment hides what the others do.
    let mut of_harm = Suspicion { is_on_all: trial.report.deployment.is_none(), nodes: graph.for_each_node(false) };
    let mut of_loss = Suspicion { is_on_all: false, nodes: graph.for_each_node(false) };
    let harmful: FxHashSet<_> = trial.harms.iter().filter_map(|it| blame(it.as_deref(), &mut of_harm)).collect();
    let mut losses = vec![Vec::new(); starts.len()];
    for (address, sentence) in &trial.given_up {
        if let Some(draft) = blame(Some(address), &mut of_loss) {
            losses[draft].push(sentence.clone());
        }
    }
    graph.mark_upstream(&mut of_harm.nodes);
    graph.mark_upstream(&mut of_loss.nodes);
    let verdict = |(draft, lost): (usize, Vec<String>)| {
        if harmful.contains(&draft) {
            Judgement::Harmful
        } else if of_harm.is_on(starts[draft]) || (lost.is_empty() && of_loss.is_on(starts[draft])) {
            Judgement::Suspect
        } else {
            Judgement::Harmless(lost)
        }
    };
    losses.into_iter().enumerate().map(verdict).collect()
}
