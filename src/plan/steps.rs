//! The order of an apply, instance by instance. It is finer than the graph of blocks, and also follows what the state
//! says that each old object depended on. It decides what a targeted apply leaves undone, and it may have a cycle
//! where the configuration has none. Many-to-many waits pass through a junction, which keeps it linear in size.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Action, Instance, Plan};
use crate::addr::{Key, Mode, ModuleAddr};
use crate::diag::{Diagnostic, Span};
use crate::graph::{NodeId, NodeKind};
use crate::release::Rule;
use crate::state::Object;

/// The first steps are the graph's nodes, where that of a resource stands for all its instances being done.
/// Then come each node's start, each instance's creation and destruction, and the junctions.
type ApplyStep = usize;

pub(super) struct Steps<'a> {
    plan: &'a Plan,
    /// For each instance, its object in the prior state.
    stored: Vec<Option<&'a Object>>,
    waits_for: Vec<Vec<ApplyStep>>,
}

/// The instances of one block that take part, and those whose stored dependencies name it.
#[derive(Default)]
struct Neighbours {
    upstream: Vec<usize>,
    downstream: Vec<usize>,
}

fn is_destroyed(instance: &Instance) -> bool {
    instance.action.destroys()
}

/// A read or an update counts as a creation here.
fn is_created(instance: &Instance) -> bool {
    instance.action.is_replace() || matches!(instance.action, Action::Create | Action::Update | Action::Read)
}

impl<'a> Steps<'a> {
    /// With only the waits that the configuration gives.
    pub fn new(plan: &'a Plan) -> Self {
        let graph = &*plan.graph;
        let objects: FxHashMap<_, _> =
            plan.prior_state.objects.iter().map(|object| ((&object.address, &object.deposed), object)).collect();
        let stored = plan.instances.iter().map(|each| objects.get(&(&each.address, &each.deposed)).copied()).collect();
        let mut steps =
            Steps { plan, stored, waits_for: vec![Vec::new(); 2 * (graph.nodes.len() + plan.instances.len())] };

        let mut by_key: FxHashMap<(NodeId, &Key), ApplyStep> = FxHashMap::default();
        for (at, instance) in plan.instances.iter().enumerate() {
            let lifecycle = instance.declaration.as_ref().map(|declaration| &declaration.block.lifecycle);
            let is_checked = instance.action == Action::NoOp
                && lifecycle.is_some_and(|it| !it.preconditions.is_empty() || !it.postconditions.is_empty());
            let Some(node) = plan.node_of(instance).filter(|_| is_created(instance) || is_checked) else { continue };
            let (creation, start) = (steps.creation(at), steps.start(node));
            let of_key = *by_key.entry((node, &instance.address.key)).or_insert_with(|| steps.junction());
            steps.waits_for[creation].push(start);
            steps.waits_for[of_key].push(creation);
            steps.waits_for[ApplyStep::from(node)].push(creation);
        }
        for (at, node) in graph.nodes.iter_enumerated() {
            // A literal key narrows a reference to that instance, but only if the instance has something to do.
            let mentioned = node.mentions.iter().map(|mention| {
                mention
                    .instance
                    .as_ref()
                    .and_then(|key| by_key.get(&(mention.node, key)))
                    .copied()
                    .unwrap_or(mention.node.into())
            });
            let named: FxHashSet<_> = node.mentions.iter().map(|mention| mention.node).collect();
            let is_skipped = |dependency: NodeId| {
                let is_value = matches!(graph.nodes[dependency].kind, NodeKind::Variable(..) | NodeKind::Local(_));
                is_value && matches!(node.kind, NodeKind::Close) && plan.release.has(Rule::ApplySkipsUnusedBlocks)
            };
            let others = node.dependencies.iter().copied().filter(|&each| !named.contains(&each) && !is_skipped(each));
            let start = steps.start(at);
            steps.waits_for[start] = mentioned.chain(others.map(ApplyStep::from)).collect();
            steps.waits_for[ApplyStep::from(at)].push(start);
        }
        steps
    }

    fn start(&self, node: NodeId) -> ApplyStep {
        self.plan.graph.nodes.len() + ApplyStep::from(node)
    }

    pub fn creation(&self, instance: usize) -> ApplyStep {
        2 * (self.plan.graph.nodes.len() + instance)
    }

    pub fn destruction(&self, instance: usize) -> ApplyStep {
        self.creation(instance) + 1
    }

    fn junction(&mut self) -> ApplyStep {
        self.waits_for.push(Vec::new());
        self.waits_for.len() - 1
    }

    /// Makes each of `later` wait for all of `earlier`.
    fn order(&mut self, earlier: Vec<ApplyStep>, later: &[ApplyStep]) {
        if !earlier.is_empty() && !later.is_empty() {
            let junction = self.junction();
            self.waits_for[junction] = earlier;
            later.iter().for_each(|&step| self.waits_for[step].push(junction));
        }
    }

    pub fn stored(&self, instance: usize) -> Option<&'a Object> {
        self.stored[instance]
    }

    fn is_destroyed_last(&self, at: usize) -> bool {
        let instance = &self.plan.instances[at];
        match instance.action {
            Action::Delete => self.stored[at].is_some_and(|old| {
                old.deposed.is_some() || (old.create_before_destroy && !self.plan.release.has(Rule::RemovalsGoFirst))
            }),
            action => action == Action::CreateThenDelete,
        }
    }

    /// Orders the destructions among `destroyed` before the creations among `created`, or after them if they go last.
    fn interleave(&mut self, destroyed: &[usize], created: &[usize]) {
        let instances = &self.plan.instances;
        let creations: Vec<_> =
            created.iter().filter(|&&at| is_created(&instances[at])).map(|&at| self.creation(at)).collect();
        let [first, last] = [false, true].map(|last| {
            let going =
                destroyed.iter().filter(|&&at| is_destroyed(&instances[at]) && self.is_destroyed_last(at) == last);
            going.map(|&at| self.destruction(at)).collect::<Vec<_>>()
        });
        self.order(first, &creations);
        self.order(creations, &last);
    }

    /// Adds the waits that the old objects give.
    pub fn with_destructions(mut self) -> Self {
        let instances = &self.plan.instances;
        let active = || instances.iter().enumerate().filter(|(_, each)| is_created(each) || is_destroyed(each));
        let blocks: Vec<_> = active().map(|(_, instance)| instance.address.without_keys()).collect();
        // Within one module block, only objects in the same instance of it are linked.
        let mut links: FxHashMap<(&str, Option<&ModuleAddr>), Neighbours> = FxHashMap::default();
        for ((at, instance), block) in active().zip(&blocks) {
            for within in [None, Some(&instance.address.module)] {
                links.entry((block, within)).or_default().upstream.push(at);
            }
        }
        for ((at, instance), block) in active().zip(&blocks) {
            self.interleave(&[at], &[at]);
            if instance.action == Action::Delete
                && self.plan.release.has(Rule::RemovalsGoFirst)
                && let Some(node) = self.plan.node_of(instance)
            {
                let destruction = self.destruction(at);
                self.waits_for[ApplyStep::from(node)].push(destruction);
            }
            let old = self.stored[at].filter(|_| instance.address.resource.mode == Mode::Managed);
            for dependency in old.iter().flat_map(|old| old.dependencies.iter()).filter(|each| ***each != **block) {
                let within = (module_part(dependency) == module_part(block)).then_some(&instance.address.module);
                links.entry((dependency, within)).and_modify(|link| link.downstream.push(at));
            }
        }
        for Neighbours { upstream, downstream } in links.values().filter(|link| !link.downstream.is_empty()) {
            let [up, down] = [upstream, downstream].map(|side| {
                side.iter()
                    .filter(|&&at| is_destroyed(&instances[at]))
                    .map(|&at| self.destruction(at))
                    .collect::<Vec<_>>()
            });
            self.order(down, &up);
            self.interleave(upstream, downstream);
            self.interleave(downstream, upstream);
        }
        self
    }

    /// The instance that a step creates or destroys, and the step's name in a cycle.
    fn instance_at(&self, step: ApplyStep) -> Option<(&'a Instance, String)> {
        let offset = step.checked_sub(self.creation(0))?;
        let instance = self.plan.instances.get(offset / 2)?;
        Some((instance, format!("{}{}", instance.address, if offset % 2 == 0 { "" } else { " (destroy)" })))
    }

    /// Which of a cycle's instances waits for which, in words, passing over the steps between them.
    fn edges_among(&self, members: &[ApplyStep]) -> Vec<(String, Option<Span>)> {
        const MOST_EDGES: usize = 100;
        let (inside, mut edges) = (FxHashSet::from_iter(members), Vec::new());
        for (step, (instance, name)) in members.iter().filter_map(|&step| Some((step, self.instance_at(step)?))) {
            let header = instance.declaration.as_ref().map(|declaration| declaration.block.header);
            let (mut stack, mut seen) = (self.waits_for[step].clone(), FxHashSet::default());
            while let Some(next) = stack.pop() {
                match self.instance_at(next) {
                    _ if edges.len() == MOST_EDGES => return edges,
                    _ if !inside.contains(&next) || !seen.insert(next) => {}
                    Some((_, other)) => edges.push((format!("{name} waits for {other}."), header)),
                    None => stack.extend(&self.waits_for[next]),
                }
            }
        }
        edges
    }

    fn needed_by(&self, mut stack: Vec<ApplyStep>) -> Vec<bool> {
        let mut needed = vec![false; self.waits_for.len()];
        while let Some(step) = stack.pop() {
            if !std::mem::replace(&mut needed[step], true) {
                stack.extend(&self.waits_for[step]);
            }
        }
        needed
    }

    /// For each step, whether a block that sets `create_before_destroy` waits for it.
    pub fn created_first(&self) -> Vec<bool> {
        let resources = self.plan.graph.resources.iter();
        let setting = resources.filter(|each| each.declaration.block.lifecycle.create_before_destroy == Some(true));
        self.needed_by(setting.map(|resource| resource.node.into()).collect())
    }

    /// For each step, whether an apply of this targeted plan takes it.
    pub fn targeted(&self) -> Vec<bool> {
        let plan = self.plan;
        let mut roots = Vec::new();
        for (at, instance) in plan.instances.iter().enumerate() {
            if plan.targets.hold(&instance.address) {
                roots.extend([self.creation(at), self.destruction(at)]);
            }
        }
        if !plan.release.has(Rule::ApplySkipsUnusedBlocks) {
            let named = plan.graph.select(&plan.targets).named;
            roots.extend(named.keys().filter(|&node| named[node]).map(|node| self.start(node)));
        }
        self.needed_by(roots)
    }
}

/// The modules at the start of a block's address.
fn module_part(block: &str) -> &str {
    let mut rest = block;
    while let Some((_, after)) = rest.strip_prefix("module.").and_then(|rest| rest.split_once('.')) {
        rest = after;
    }
    &block[..block.len() - rest.len()]
}

/// The error for a plan that could not be applied in any order.
pub(super) fn cycle(plan: &Plan) -> Option<Diagnostic> {
    // That takes one object which goes before the creations around it, and one which goes after them.
    let goes_last = plan.instances.iter().any(|each| each.action == Action::CreateThenDelete)
        || plan.prior_state.objects.iter().any(|old| old.create_before_destroy || old.deposed.is_some());
    if !goes_last || !plan.instances.iter().any(|each| matches!(each.action, Action::Delete | Action::DeleteThenCreate))
    {
        return None;
    }
    let mut steps = Steps::new(plan).with_destructions();
    if !plan.targets.is_empty() {
        let taken = steps.targeted();
        steps.waits_for.iter_mut().zip(taken).filter(|(_, taken)| !taken).for_each(|(waits, _)| waits.clear());
    }
    let members = crate::graph::cycles(&steps.waits_for).into_iter().min()?;
    let involved = members.iter().filter_map(|&step| steps.instance_at(step));
    let names = involved.clone().map(|(_, name)| name);
    let mut problem = Diagnostic::error(
        crate::graph::cycle_summary(names.collect()),
        "One of these objects is to be destroyed only after new ones are created (create_before_destroy), but it \
         depended on another that must be destroyed before them. Apply the changes in two steps, or set \
         create_before_destroy on the other too and apply that first.",
    );
    problem.span =
        involved.filter_map(|(instance, _)| instance.declaration.as_ref()).map(|each| each.block.header).next();
    problem.causes = steps.edges_among(&members);
    Some(problem)
}
