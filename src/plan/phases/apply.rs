//! The simulated apply: the plan's actions, carried out in order with the values that have become known.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiVec;

use super::{Phase, visit_all};
use crate::Str;
use crate::addr::{InstanceAddr, Mode};
use crate::config::ModuleId;
use crate::diag::{Diagnostic, Span};
use crate::graph::{Graph, NodeId, ResourceNode};
use crate::plan::diagnostics::Fallible;
use crate::plan::objects::Objects;
use crate::plan::resource::{self, Task};
use crate::plan::steps::Steps;
use crate::plan::walk::{Run, Walk};
use crate::plan::{
    Action, ApplyFailure, Instance, Options, Plan, apply_failures, data, expand, managed, missing_modules, named,
};
use crate::provider::{Preset, World};
use crate::source::Sources;
use crate::state::{Object, ProviderAddr, State};
use crate::value::Value;

pub struct Applied {
    /// With errors among `diagnostics`, it holds what was done up to them.
    pub state: State,
    pub diagnostics: Vec<Diagnostic>,
    /// What an experiment went on past, and would have stopped any other apply.
    pub failures: Vec<ApplyFailure>,
}

struct Apply<'a> {
    objects: Objects<'a>,
    planned: &'a FxHashMap<&'a InstanceAddr, &'a Instance>,
    /// For each node, what a state lists as its dependencies.
    dependencies: TiVec<NodeId, Rc<[Str]>>,
    /// The header of each provider block that was partly unknown during plan.
    blank_providers: FxHashMap<&'a ProviderAddr, Span>,
    failures: &'a mut Vec<ApplyFailure>,
}

/// `plan` must have succeeded, on these sources and options.
pub fn apply(plan: &Plan, sources: &Sources, options: &Options) -> Applied {
    let mut state = plan.prior_state.clone();
    state.simulated = true;
    state.serial += 1;
    if !state.has_record {
        state.recorded = Default::default();
    }
    state.has_record |= plan.targets.is_empty() || state.objects.is_empty();
    state.recorded.missing_modules.retain(|module, _| !missing_modules::is_targeted(&plan.targets, module));
    if plan.destroy {
        let mut goes = super::destroy::destroyed_by(&state.objects, &plan.targets).into_iter();
        state.objects.retain(|_| goes.next() == Some(false));
        plan.outputs.iter().for_each(|output| drop(state.outputs.remove(&output.name)));
        return Applied { state, diagnostics: Vec::new(), failures: Vec::new() };
    }
    let mut planned: FxHashMap<_, _> = plan
        .instances
        .iter()
        .filter(|instance| instance.deposed.is_none())
        .map(|instance| (&instance.address, instance))
        .collect();
    let left = if plan.targets.is_empty() { Vec::new() } else { leave_undone(plan, &mut planned, &mut state) };
    let run = Run::new(&plan.graph, sources, options);
    let mut context = run.context(&state);
    context.applying = true;
    let mut failures = Vec::new();
    let mut done = run.walk(context, |walk| {
        let objects = Objects::new(&run, walk, state, |object| {
            planned.get(&object.address).is_some_and(|it| it.action.destroys())
        });
        let blank_providers = plan.unknown_providers.iter().map(|it| (&*it.provider, it.header)).collect();
        let dependencies = nearest_resources(walk.graph);
        let mut apply = Apply { objects, planned: &planned, dependencies, blank_providers, failures: &mut failures };
        visit_all(&mut apply, walk, &run.selection);
        apply.objects.take_outside_modules(walk);
        apply.objects.keep_rest(walk);
        store_outputs(walk);
        store_record(walk);
    });
    narrow_create_before_destroy(plan, &mut done.prior_state);
    done.prior_state.objects.extend(left);
    // A walk that is cut short keeps no objects.
    let state =
        if crate::limits::any_exceeded(&done.diagnostics) { plan.prior_state.clone() } else { done.prior_state };
    Applied { state, diagnostics: done.diagnostics, failures }
}

/// A targeted plan lists every change to what a target depends on, but its apply takes only the steps that a target
/// waits for. Gives the old objects that are therefore never destroyed.
fn leave_undone(plan: &Plan, planned: &mut FxHashMap<&InstanceAddr, &Instance>, state: &mut State) -> Vec<Object> {
    let steps = Steps::new(plan).with_destructions();
    let taken = steps.targeted();
    let (mut left, mut taken_out) = (Vec::new(), FxHashSet::default());
    for (at, instance) in plan.instances.iter().enumerate().filter(|(_, instance)| instance.action != Action::NoOp) {
        let (created, destroyed) = (taken[steps.creation(at)], taken[steps.destruction(at)]);
        let old = steps.stored(at).cloned();
        match instance.action {
            Action::Delete if !destroyed => {
                taken_out.insert((&instance.address, &instance.deposed));
                left.extend(old);
            }
            Action::CreateThenDelete if created && !destroyed => {
                let deposed = Some(format!("{:08x}", state.serial).into());
                left.extend(old.map(|old| Object { deposed, ..old }));
            }
            Action::DeleteThenCreate if destroyed && !created => {
                taken_out.insert((&instance.address, &instance.deposed));
            }
            Action::Delete | Action::Forget => continue,
            _ => {}
        }
        if !created && instance.deposed.is_none() {
            planned.remove(&instance.address);
        }
    }
    state.objects.retain(|object| !taken_out.contains(&(&object.address, &object.deposed)));
    left
}

/// A plan spreads `create_before_destroy` to whole blocks, but an apply stores it only in the instances waited for.
fn narrow_create_before_destroy(plan: &Plan, state: &mut State) {
    if !state.objects.iter().any(|object| object.create_before_destroy) {
        return;
    }
    let steps = Steps::new(plan);
    let reached = steps.created_first();
    let changed = plan.instances.iter().enumerate().filter(|(_, instance)| instance.action != Action::NoOp);
    let missed = changed.filter(|(at, instance)| instance.deposed.is_none() && !reached[steps.creation(*at)]);
    let missed: FxHashSet<_> = missed.map(|(_, instance)| &instance.address).collect();
    state.objects.iter_mut().for_each(|object| object.create_before_destroy &= !missed.contains(&object.address));
}

impl Phase for Apply<'_> {
    fn resource(&mut self, walk: &mut Walk, resource: &ResourceNode) -> Fallible {
        let (expansions, expanded) = expand::resource(self, walk, resource);
        resource::decide_all(walk, &mut self.objects, resource, expansions, |walk, world, task, instance, object| {
            let planned = self.planned.get(task.address).copied();
            // An experiment also makes the instances that its plan could not foresee.
            let is_due = planned.is_some() || (object.is_none() && walk.options.what_if.is_some());
            let mut compare = |walk: &mut Walk, config: &Value, after: &Value| {
                let blank_provider = self.blank_providers.get(&*resource.declaration.provider).copied();
                match planned.and_then(|it| apply_failures::find(walk, it, config, after, blank_provider)) {
                    Some(failure) if walk.options.what_if.is_none() => {
                        object.take_if(|_| planned.is_some_and(|it| it.action == Action::DeleteThenCreate));
                        return Err(walk.diagnostics.report(failure.diagnostic()));
                    }
                    failure => self.failures.extend(failure),
                }
                Ok(())
            };
            if let Some(after) = if is_due { carry_out(walk, world, task, planned, &mut compare)? } else { None } {
                *object = Some(Object { dependencies: self.dependencies[resource.node].clone(), ..task.object(after) });
            }
            instance.after = object.as_ref().map_or_else(Value::failed, |object| object.value.clone());
            Ok(())
        })
        .and(expanded)?;
        self.orphans(walk, resource.node)
    }

    fn orphans(&mut self, walk: &mut Walk, node: NodeId) -> Fallible {
        self.objects.take_orphans(walk, node);
        Ok(())
    }

    fn visit(&mut self, walk: &mut Walk, node: NodeId) -> Fallible {
        walk.context.draw_for(walk.graph.describe(node));
        super::visit(self, walk, node)
    }
}

/// The instance's new value. `None` for a read that needs something that `-target` left out.
/// `compare` is given the arguments and the planned value as they are now, before anything is done.
fn carry_out(
    walk: &mut Walk,
    world: &mut World,
    task: &Task,
    planned: Option<&Instance>,
    compare: &mut dyn FnMut(&mut Walk, &Value, &Value) -> Fallible,
) -> Fallible<Option<Value>> {
    let is_managed = task.address.resource.mode == Mode::Managed;
    let is_done =
        |it: &&Instance| if is_managed { it.action == Action::NoOp } else { !it.is_deferred() && !it.read_fails() };
    if let Some(done) = planned.filter(is_done) {
        return Ok(Some(done.after.clone()));
    }
    let config = task.arguments(walk)?;
    if is_managed {
        let after = match planned.filter(|planned| planned.action == Action::Update) {
            Some(update) => managed::plan_update(walk, task, &update.before, &config)?.after,
            None => managed::plan_create(walk, task, &config)?,
        };
        compare(walk, &config, &after)?;
        let applied = task.subject(walk.context).apply(&after, &Preset { pin: task.pin(walk), stored: None }, world);
        world.is_provisioned |= !task.resource.declaration.block.provisioner_expressions.is_empty();
        return task.answer(walk, applied).map(Some);
    }
    if !config.is_wholly_known() {
        return Ok(None);
    }
    let first_problem = walk.diagnostics.all.len();
    let result =
        data::read(walk, world, task, &config, planned.and_then(|it| it.timing.as_ref()?.last_result.as_ref()));
    result.or_else(|_| data::assume_result(walk, task, &config, first_problem)).map(Some)
}

fn store_record(walk: &mut Walk) {
    missing_modules::finish_record(walk);
    let (stored, new) = (&mut walk.plan.prior_state.recorded, std::mem::take(&mut walk.plan.recorded));
    if walk.options.targets.is_empty() { *stored = new } else { stored.extend(new) }
}

fn store_outputs(walk: &mut Walk) {
    let stored = &mut walk.plan.prior_state.outputs;
    for (output, value) in named::root_outputs(walk.graph, &walk.store) {
        match value.is_null() || !value.is_wholly_known() {
            true => stored.remove(&output.name),
            false => stored.insert(output.name.clone(), value.clone()),
        };
    }
    if walk.options.targets.is_empty() {
        stored.retain(|name, _| walk.graph.modules[ModuleId::ROOT].outputs.contains_key(name));
    }
}

/// The resources upstream of each node. Terraform stores all of them, which is quadratic in a long chain, so past a
/// few dozen only the nearest are listed.
fn nearest_resources(graph: &Graph) -> TiVec<NodeId, Rc<[Str]>> {
    /// Past this, a list keeps only its start, so that a value made of thousands of resources stays cheap to pass on.
    const MOST: usize = 256;
    const MOST_PASSED_ON: usize = 24;
    let mut nearest = graph.for_each_node(Rc::<[Str]>::default());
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
            [only] if only.is_sorted() => only.clone(),
            _ => {
                let mut all: Vec<Str> = lists.iter().flat_map(|list| list.iter().cloned()).collect();
                all.sort();
                all.dedup();
                all.into_iter().take(MOST).collect()
            }
        };
        offered[node] = if graph.resource_at(node).is_some() {
            let further = if nearest[node].len() < MOST_PASSED_ON { &nearest[node][..] } else { &[] };
            further.iter().cloned().chain([graph.describe(node).into()]).collect()
        } else {
            nearest[node].clone()
        };
    }
    nearest
}
