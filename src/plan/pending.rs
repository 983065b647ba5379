//! Finds a pending change among the resources that a data source watches, in constant time for each watch:
//! as the walk goes, each node takes over the earliest changes of the nodes that it depends on.

use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiVec;

use super::resource::Task;
use super::scope::assumed;
use super::store::ModuleInstanceId;
use super::walk::Walk;
use super::{Decision, Hold, Plan};
use crate::addr::InstanceId;
use crate::config::ModuleId;
use crate::graph::{Graph, NodeId, NodeKind, Watch};
use crate::release::Rule;
use crate::value::{Marks, Type, Value};

/// One hold decides; more only explain. Without an end, a long `depends_on` over many reads would cost their product.
const MOST_HOLDS: usize = 128;

#[derive(Clone, Copy)]
struct PendingChange {
    instance: InstanceId,
    module: ModuleId,
}

/// The earliest pending change, and the earliest in any other module. A data source may have to disregard the
/// changes in its own module, but never those in two.
#[derive(Clone, Copy, Default)]
struct FirstChanges([Option<PendingChange>; 2]);

impl FirstChanges {
    fn add(&mut self, new: PendingChange) {
        match self.0 {
            [Some(first), second] if first.instance <= new.instance => {
                if first.module != new.module && second.is_none_or(|second| new.instance < second.instance) {
                    self.0[1] = Some(new);
                }
            }
            [first, second] => self.0 = [Some(new), first.filter(|first| first.module != new.module).or(second)],
        }
    }

    fn iter(self) -> impl Iterator<Item = PendingChange> {
        self.0.into_iter().flatten()
    }
}

pub(super) struct Pending {
    /// For each node, its own first pending change.
    own: TiVec<NodeId, Option<InstanceId>>,
    /// For each node, the changes in it or anywhere upstream.
    upstream: TiVec<NodeId, FirstChanges>,
    /// For each node, a call of a module that is not on disk, in it or anywhere upstream.
    missing: TiVec<NodeId, Option<NodeId>>,
    /// For a watched node and a module with several instances: that module's changed resources upstream of it.
    changed_in_module: FxHashMap<(NodeId, ModuleId), Vec<NodeId>>,
}

impl Pending {
    pub fn new(graph: &Graph) -> Self {
        Pending {
            own: graph.for_each_node(None),
            upstream: graph.for_each_node(FirstChanges::default()),
            missing: graph.for_each_node(None),
            changed_in_module: FxHashMap::default(),
        }
    }

    pub fn inherit(&mut self, graph: &Graph, node: NodeId) {
        self.missing[node] = matches!(graph.nodes[node].kind, NodeKind::MissingCall(_)).then_some(node);
        for &dependency in &graph.nodes[node].dependencies {
            self.missing[node] = self.missing[node].or(self.missing[dependency]);
            self.upstream[dependency].iter().for_each(|change| self.upstream[node].add(change));
        }
    }

    /// Notes the earliest change among a node's instances, which are the plan's from position `first` on.
    pub fn add(&mut self, plan: &Plan, node: NodeId, first: usize) {
        if let Some(offset) = plan.instances[first..].iter().position(|instance| instance.is_pending(plan.release)) {
            let instance = InstanceId((first + offset) as u32);
            self.own[node] = Some(instance);
            self.upstream[node].add(PendingChange { instance, module: plan.graph.nodes[node].module });
        }
    }

    fn changed_in_module(&mut self, graph: &Graph, from: NodeId, module: ModuleId) -> &[NodeId] {
        let (own, upstream) = (&self.own, &self.upstream);
        self.changed_in_module.entry((from, module)).or_insert_with(|| {
            let (mut changed, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), vec![from]);
            while let Some(node) = stack.pop() {
                changed.extend((own[node].is_some() && graph.nodes[node].module == module).then_some(node));
                let dependencies = graph.nodes[node].dependencies.iter().copied();
                stack.extend(dependencies.filter(|&next| upstream[next].0[0].is_some() && seen.insert(next)));
            }
            changed
        })
    }

    /// The pending changes that hold back a read, one for each watch that finds any.
    pub fn holds(&mut self, walk: &Walk, task: &Task) -> Vec<Hold> {
        let graph = walk.graph;
        let hold = |watch: &Watch, pending| Hold {
            route: watch.route,
            span: watch.span,
            pending: Some(pending),
            rule: watch.rule,
        };
        graph
            .watches(task.resource)
            .filter_map(|watch| Some(hold(watch, self.pending_for(walk, task.bindings.module, watch)?)))
            .take(MOST_HOLDS)
            .collect()
    }

    /// A module that is not on disk may have changes pending, and outputs that are unknown. Either would defer a read.
    pub fn note_missing_module(&self, walk: &mut Walk, task: &Task, config: &Value) {
        let Some(any) = self.missing[task.resource.node] else { return };
        let watched = walk.graph.watches(task.resource).find_map(|watch| {
            Some((self.missing[watch.node].filter(|&call| watch.upstream || call == watch.node)?, watch.span))
        });
        let used =
            config.deep_marks().intersects(Marks::STAND_IN).then_some((any, task.resource.declaration.block.header));
        if let Some((call, span)) = watched.or(used) {
            let module =
                Value::stand_in(&Type::Dynamic).with_origin(assumed(walk.context, walk.graph.describe(call), span));
            walk.assume(task.address, Decision::Timing, span, &module);
        }
    }

    fn pending_for(&mut self, walk: &Walk, instance: ModuleInstanceId, watch: &Watch) -> Option<InstanceId> {
        let module = walk.store.modules[instance].module;
        let own = self.own[watch.node]
            .map(|instance| PendingChange { instance, module: walk.graph.nodes[watch.node].module });
        let changes = if watch.upstream { self.upstream[watch.node] } else { FirstChanges([own, None]) };
        let address = &walk.store.modules[instance].address;
        let counts = |change: &PendingChange| {
            change.module != module
                || walk.plan.instance(change.instance).address.module == *address
                || !walk.has(Rule::SiblingInstancesAreIgnored)
        };
        if let Some(change) = changes.iter().find(counts) {
            // The watched resource itself explains more than something far behind it.
            return Some(own.filter(counts).unwrap_or(change).instance);
        }
        changes.iter().next()?;
        let candidates = if watch.upstream {
            self.changed_in_module(walk.graph, watch.node, module).to_vec()
        } else {
            vec![watch.node]
        };
        candidates.into_iter().filter_map(|node| walk.store.resource(instance, node)?.pending).min()
    }
}
