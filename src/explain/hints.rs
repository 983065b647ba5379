//! A plan summed up for each block, as an editor shows it beside the block's header.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Explainer, LinkKind};
use crate::addr::{InstanceId, Mode, ModuleAddr};
use crate::config::ModuleId;
use crate::diag::Span;
use crate::graph::{Graph, NodeId};
use crate::plan::{Action, Plan, PlanSymbol};
use crate::source::Location;
use crate::syntax::parse_address;

const MOST_SEVERE_FIRST: [Action; 9] = [
    Action::DeleteThenCreate,
    Action::CreateThenDelete,
    Action::ForgetThenCreate,
    Action::CreateThenForget,
    Action::Delete,
    Action::Forget,
    Action::Update,
    Action::Create,
    Action::Read,
];

/// What a plan does to a resource block, a data block or a module call, in all instances of its module together.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hint {
    /// `resource`, `data` or `module`.
    pub kind: LinkKind,
    /// Its address within its module.
    pub name: String,
    /// Of its header.
    pub location: Location,
    /// Unless an error in it, or in something that it needs, kept the plan from it. The rest is then incomplete.
    pub planned: bool,
    /// Absent if it is not known, or if the block has one instance and no `count` or `for_each`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance_count: Option<usize>,
    /// The most severe first. A module call has those of everything inside it.
    pub actions: Vec<ActionCount>,
    /// The address of an instance with the first of them, or else of a data block's first instance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance: Option<String>,
    /// Of a data block: why that instance is read when it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(flatten)]
    pub facts: HintFacts,
}

#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HintFacts {
    /// Of any instance of a data block.
    pub read_during_plan: bool,
    pub read_during_apply: bool,
    /// The provider may replace an instance that is listed as an update.
    pub may_be_replaced: bool,
    /// A decision about it, or about something inside it, rests on a stand-in.
    pub assumed: bool,
    /// The plan lists something of it as `unseen`.
    pub unseen: bool,
    /// It calls a module that is not installed.
    pub not_installed: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct ActionCount {
    pub symbol: PlanSymbol,
    pub count: usize,
}

struct HintedBlock {
    kind: LinkKind,
    name: String,
    header: Span,
    has_keys: bool,
    planned: bool,
    instance_count: usize,
    /// One for each of [`MOST_SEVERE_FIRST`].
    counts: [usize; MOST_SEVERE_FIRST.len()],
    /// The first instance of the most severe action so far, after that action's rank.
    foremost: Option<(usize, InstanceId)>,
    facts: HintFacts,
}

/// The calls of one folder share its blocks.
#[derive(Default)]
struct Blocks {
    all: Vec<HintedBlock>,
    by_header: FxHashMap<Span, usize>,
}

impl Explainer<'_> {
    pub fn hints(&self) -> Vec<Hint> {
        let (plan, graph) = (self.plan, &*self.plan.graph);
        let mut blocks = Blocks::declared_in(plan);
        for &id in plan.sorted_ids() {
            blocks.count(plan, id);
        }
        for assumption in &plan.assumptions {
            blocks.around_address(graph, &assumption.address, &mut |block| block.facts.assumed = true);
        }
        for unseen in &plan.unseen {
            blocks.around_address(graph, &unseen.address, &mut |block| block.facts.unseen = true);
        }
        blocks.all.into_iter().filter_map(|block| self.hint(block)).collect()
    }

    fn hint(&self, block: HintedBlock) -> Option<Hint> {
        let HintedBlock { kind, name, planned, instance_count, facts, .. } = block;
        let counts = MOST_SEVERE_FIRST.iter().zip(block.counts).filter(|(_, count)| *count > 0);
        let foremost = block.foremost.map(|(_, id)| id);
        let is_counted = planned && !facts.not_installed && !(kind == LinkKind::Module && self.plan.is_real);
        Some(Hint {
            kind,
            name,
            location: self.sources.locate(block.header)?,
            planned,
            instance_count: (is_counted && (block.has_keys || instance_count != 1)).then_some(instance_count),
            actions: counts.map(|(action, count)| ActionCount { symbol: PlanSymbol(action.symbol()), count }).collect(),
            instance: foremost.map(|id| self.plan.instance(id).address.text()),
            reason: foremost.filter(|_| kind == LinkKind::Data).map(|id| self.timing(id)),
            facts,
        })
    }
}

impl Blocks {
    fn declared_in(plan: &Plan) -> Blocks {
        let (graph, mut blocks) = (&*plan.graph, Blocks::default());
        let is_planned = |node: NodeId| plan.is_real || plan.planned_nodes.get(node) == Some(&true);
        for resource in graph.resources.iter().filter(|it| it.declaration.block.name.mode != Mode::Ephemeral) {
            let it = &resource.declaration.block;
            let block = blocks.declare(it.name.mode.into(), &it.name, it.header, it.repetition.has_keys());
            block.planned &= is_planned(resource.node);
        }
        for (module, names) in graph.modules.iter_enumerated() {
            for (call, child) in graph.module(module).calls.iter().zip(&graph.config.nodes[module].children) {
                let name = format_args!("module.{}", call.name);
                let block = blocks.declare(LinkKind::Module, &name, call.header, call.repetition.has_keys());
                block.planned &= is_planned(child.map_or(names.expand, |child| graph.modules[child].close));
                block.facts.not_installed |= child.is_none();
                block.instance_count += child.and_then(|child| plan.module_instance_counts.get(child)).unwrap_or(&0);
            }
        }
        blocks
    }

    fn declare(
        &mut self,
        kind: LinkKind,
        name: &dyn std::fmt::Display,
        header: Span,
        has_keys: bool,
    ) -> &mut HintedBlock {
        let at = *self.by_header.entry(header).or_insert(self.all.len());
        if at == self.all.len() {
            let (name, (instance_count, counts, foremost, facts)) = (name.to_string(), Default::default());
            self.all.push(HintedBlock {
                kind,
                name,
                header,
                has_keys,
                planned: true,
                instance_count,
                counts,
                foremost,
                facts,
            });
        }
        &mut self.all[at]
    }

    fn at(&mut self, header: Span) -> Option<&mut HintedBlock> {
        self.all.get_mut(*self.by_header.get(&header)?)
    }

    fn count(&mut self, plan: &Plan, id: InstanceId) {
        let instance = plan.instance(id);
        let rank = MOST_SEVERE_FIRST.iter().position(|action| *action == instance.action);
        let mut add_action = |block: &mut HintedBlock| {
            let Some(rank) = rank else { return };
            block.counts[rank] += 1;
            block.facts.may_be_replaced |= !instance.doubts.is_empty();
            if block.foremost.is_none_or(|(other, _)| rank < other) {
                block.foremost = Some((rank, id));
            }
        };
        self.calls_to(&plan.graph, &instance.address.module, &mut add_action);
        let Some(block) = instance.declaration.as_ref().and_then(|it| self.at(it.block.header)) else { return };
        add_action(block);
        block.instance_count += usize::from(!instance.goes_away());
        if let Some(timing) = &instance.timing {
            block.foremost.get_or_insert((MOST_SEVERE_FIRST.len(), id));
            block.facts.read_during_plan |= timing.read_during_plan;
            block.facts.read_during_apply |= instance.is_read_during_apply();
        }
    }

    /// Visits the calls that lead to a module instance, and gives its module if that is in the configuration.
    fn calls_to(
        &mut self,
        graph: &Graph,
        address: &ModuleAddr,
        visit: &mut dyn FnMut(&mut HintedBlock),
    ) -> Option<ModuleId> {
        address.steps().into_iter().try_fold(ModuleId::ROOT, |module, step| {
            let call = graph.modules.get(module)?.call(&step.name)?;
            self.at(graph.module(module).calls[call].header).map(&mut *visit);
            graph.config.nodes[module].children[call]
        })
    }

    /// Visits the block of a resource or a module call, and the calls that lead to it.
    fn around_address(&mut self, graph: &Graph, address: &str, visit: &mut dyn FnMut(&mut HintedBlock)) -> Option<()> {
        let address = parse_address(address)?;
        let module = self.calls_to(graph, &address.module_below(&ModuleAddr::default()), visit)?;
        let (name, _) = address.resource?;
        let resource = graph.modules.get(module).and_then(|_| graph.find_resource(module, &name))?;
        self.at(graph.resources[resource].declaration.block.header).map(visit)
    }
}
