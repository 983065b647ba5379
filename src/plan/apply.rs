//! The simulated apply: the plan's actions, carried out in order with the values that have become known.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::moves::Moves;
use super::resource::Task;
use super::walk::{Outcome, Phase, Run, Walk};
use super::{Action, Instance, Options, Plan, Timing};
use crate::Str;
use crate::addr::{InstanceAddr, Key, Mode};
use crate::diag::Diagnostic;
use crate::graph::{Graph, NodeId};
use crate::provider::Preset;
use crate::source::Sources;
use crate::state::{Object, State};
use crate::value::Value;

pub struct Applied {
    /// With errors among `diagnostics`, it holds what was done up to them.
    pub state: State,
    pub diagnostics: Vec<Diagnostic>,
}

/// `plan` must have succeeded, on these sources and options.
pub fn apply(plan: &Plan, sources: &Sources, options: &Options) -> Applied {
    let mut state = plan.prior_state.clone();
    state.simulated = true;
    state.serial += 1;
    if plan.destroy {
        let mut doomed = super::destroy::doomed(&state.objects, &plan.targets).into_iter();
        state.objects.retain(|_| doomed.next() == Some(false));
        plan.outputs.iter().for_each(|output| drop(state.outputs.remove(&output.name)));
        return Applied { state, diagnostics: Vec::new() };
    }
    let mut planned: FxHashMap<_, _> = plan
        .instances
        .iter()
        .filter(|instance| instance.deposed.is_none())
        .map(|instance| (&instance.address, instance))
        .collect();
    if !plan.targets.is_empty() {
        leave_out_unneeded(plan, &mut planned);
    }
    let run = Run { graph: &plan.graph, sources, options };
    let (done, _) = run.walk(Phase::Apply { planned: &planned }, state, &Moves::default());
    Applied { state: done.prior_state, diagnostics: done.diagnostics }
}

/// A targeted plan lists every instance of what a target depends on, but its apply changes only those that are
/// named, if every reference names one by a literal key.
fn leave_out_unneeded(plan: &Plan, planned: &mut FxHashMap<&InstanceAddr, &Instance>) {
    let graph = &plan.graph;
    let selection = graph.select(&plan.targets);
    let mut named: FxHashMap<NodeId, Option<Vec<&Key>>> = FxHashMap::default();
    let mut in_whole_module = vec![false; graph.nodes.len()];
    for node in graph.nodes.iter().enumerate().filter(|(at, _)| selection.kept[*at]).map(|(_, node)| node) {
        if matches!(node.kind, crate::graph::NodeKind::Close) {
            node.dependencies.iter().for_each(|&inside| in_whole_module[inside] = true);
        }
        for mention in &node.mentions {
            let keys = named.entry(mention.node).or_insert(Some(Vec::new()));
            *keys = keys.take().zip(mention.instance.as_ref()).map(|(keys, key)| [keys, vec![key]].concat());
        }
    }
    planned.retain(|address, instance| {
        let resource = instance
            .declaration
            .as_ref()
            .and_then(|declaration| graph.find_resource(declaration.module, &address.resource));
        let node = resource
            .map(|at| graph.resources[at].node)
            .filter(|&node| !selection.named[node] && !in_whole_module[node]);
        node.and_then(|node| named.get(&node)?.as_ref()).is_none_or(|keys| keys.contains(&&address.key))
    });
}

impl Walk<'_> {
    pub fn apply_instance(
        &mut self,
        task: &Task,
        instance: &mut Instance,
        planned: Option<&Instance>,
        object: &mut Option<Object>,
    ) -> Outcome {
        let unforeseen;
        let planned = match (planned, &object) {
            (Some(planned), _) => planned,
            (None, None) if self.options.what_if.is_some() => {
                let timing = Some(Timing { deferred: true, ..Timing::default() });
                unforeseen = Instance {
                    action: Action::Create,
                    timing,
                    ..Instance::new(task.address.clone(), None, instance.provider.clone())
                };
                &unforeseen
            }
            (None, object) => {
                instance.after = object.as_ref().map_or_else(Value::failed, |object| object.value.clone());
                return Ok(());
            }
        };
        let is_deferred = planned.timing.as_ref().is_some_and(|timing| timing.deferred || timing.failed);
        instance.after = match (task.address.resource.mode, planned.action) {
            (Mode::Managed, Action::NoOp) => planned.after.clone(),
            (Mode::Managed, action) => {
                let config = self.arguments(task)?;
                let after = match action {
                    Action::Update => self.plan_update(task, &planned.before, &config)?.after,
                    _ => self.plan_create(task, &config)?,
                };
                let preset = Preset { pin: self.pin(task.address), stored: None };
                let applied = self.subject(task).apply(&after, &preset, &mut self.world);
                self.answer(task, applied)?
            }
            _ if is_deferred => {
                let config = self.arguments(task)?;
                // Something that `-target` left out never became known.
                if !config.is_wholly_known() {
                    instance.after = Value::failed();
                    return Ok(());
                }
                let first_problem = self.plan.diagnostics.len();
                let result =
                    self.read(task, &config, planned.timing.as_ref().and_then(|timing| timing.last_result.as_ref()));
                result.or_else(|_| self.imagine_result(task, &config, first_problem))?
            }
            _ => planned.after.clone(),
        };
        *object = Some(task.object(instance.after.clone()));
        Ok(())
    }

    /// The nearest resources upstream of a node. Terraform stores all of them, which is quadratic in a long chain;
    /// the rest follow from these.
    pub fn dependencies(&mut self, node: NodeId) -> Rc<[Str]> {
        if !self.context.applying {
            return Rc::default();
        }
        if self.nearest_resources.is_empty() {
            self.nearest_resources = nearest_resources(self.graph);
        }
        self.nearest_resources[node].clone()
    }
}

fn nearest_resources(graph: &Graph) -> Vec<Rc<[Str]>> {
    /// Past this, a list keeps only its start, so that a value made of thousands of resources stays cheap to pass on.
    const MOST: usize = 256;
    let mut nearest: Vec<Rc<[Str]>> = vec![Rc::default(); graph.nodes.len()];
    let mut offered = nearest.clone();
    for &node in &graph.order {
        let lists: Vec<_> = graph.nodes[node]
            .dependencies
            .iter()
            .map(|&dependency| &offered[dependency])
            .filter(|list| !list.is_empty())
            .collect();
        nearest[node] = match lists[..] {
            [] => nearest[node].clone(),
            [only] => only.clone(),
            _ => {
                let mut all: Vec<Str> = lists.iter().flat_map(|list| list.iter().cloned()).collect();
                all.sort_unstable();
                all.dedup();
                all.into_iter().take(MOST).collect()
            }
        };
        offered[node] = if graph.resource_at(node).is_some() {
            Rc::new([graph.describe(node).into()])
        } else {
            nearest[node].clone()
        };
    }
    nearest
}
