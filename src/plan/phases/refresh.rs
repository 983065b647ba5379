//! Terraform 0.13 and earlier read data sources in a refresh: the new configuration against the old objects, before
//! anything is planned. This is that phase, and what the plan then makes of its results.

use rustc_hash::FxHashMap;

use super::{Phase, visit_all};
use crate::addr::{InstanceAddr, Mode};
use crate::config::Repetition;
use crate::graph::{NodeId, ResourceNode};
use crate::plan::data::{self, ReadDecision};
use crate::plan::diagnostics::Fallible;
use crate::plan::expand::{self, Expansion, Repeated};
use crate::plan::objects::Objects;
use crate::plan::pending::Pending;
use crate::plan::resource::{self, Task};
use crate::plan::store::{Member, ResourceSlot, Slot};
use crate::plan::walk::{Run, Walk};
use crate::plan::{Action, Hold, Instance, Plan, Route, Timing, managed};
use crate::release::Rule;
use crate::state::{Object, State};
use crate::value::Value;

struct Refresh<'a> {
    objects: Objects<'a>,
    /// With no state there is nothing to refresh, and every managed resource is unknown.
    has_state: bool,
}

pub fn run(run: &Run, state: State) -> Plan {
    let has_state = !state.objects.is_empty() || run.options.what_if.as_ref().is_some_and(|it| it.beside_a_deployment);
    run.walk(run.context(&state), |walk| {
        let mut refresh = Refresh { objects: Objects::new(run, walk, state, |_| false), has_state };
        visit_all(&mut refresh, walk, &run.selection);
        let gone = refresh.objects.take_outside_modules(walk);
        keep_managed(walk, gone);
        refresh.objects.keep_rest(walk);
    })
}

impl Phase for Refresh<'_> {
    fn resource(&mut self, walk: &mut Walk, resource: &ResourceNode) -> Fallible {
        let is_unknown = !self.has_state && resource.declaration.block.name.mode == Mode::Managed;
        if is_unknown && !walk.has(Rule::EmptyRefreshCountsInstances) {
            return Ok(());
        }
        let (expansions, expanded) = expand::resource(self, walk, resource);
        if is_unknown {
            for (module, expansion) in expansions {
                let group = expansion.group_of(|| Member { value: Value::untyped_unknown(), id: None });
                *walk.store.slot_mut(module, resource.node) =
                    Slot::Resource(Box::new(ResourceSlot { group, ..ResourceSlot::default() }));
            }
            return expanded;
        }
        resource::decide_all(walk, &mut self.objects, resource, expansions, |walk, world, task, instance, object| {
            if task.address.resource.mode == Mode::Data {
                data::plan(walk, world, task, instance, object, |walk, timing, _, held| {
                    verdict(walk, task, timing, held.is_some())
                })?;
                if instance.is_deferred() && !walk.has(Rule::SkippedReadShowsArguments) {
                    instance.after = Value::untyped_unknown();
                }
                return Ok(());
            }
            managed::refresh(walk, world, task, object);
            let Some(object) = object else { return managed::plan(walk, task, instance, &mut None) };
            instance.after = object.value.clone();
            Ok(())
        })
        .and(expanded)?;
        hide_skipped_reads(walk, resource.node);
        if walk.has(Rule::RefreshShowsDroppedInstances) {
            self.objects.unclaimed(resource.node).iter().for_each(|object| show_orphan(walk, resource.node, object));
        }
        self.orphans(walk, resource.node)
    }

    fn orphans(&mut self, walk: &mut Walk, node: NodeId) -> Fallible {
        let orphans = self.objects.take_orphans(walk, node);
        keep_managed(walk, orphans);
        Ok(())
    }

    fn expand(&mut self, walk: &mut Walk, block: &Repeated) -> Fallible<Option<Expansion>> {
        let is_count = matches!(block.repetition, Repetition::Count(_));
        let is_expanded = block.mode.is_none_or(|mode| mode == Mode::Managed && is_count);
        let is_needed =
            walk.has(Rule::UnknownCountFailsRefresh) || (is_expanded && walk.has(Rule::RefreshNeedsInstances));
        match expand::evaluate(walk, block)? {
            Err(unknown) if is_needed => expand::refuse(walk, unknown),
            expansion => Ok(expansion.ok()),
        }
    }
}

/// A data source that is no longer declared just leaves the state.
fn keep_managed(walk: &mut Walk, orphans: Vec<Object>) {
    walk.plan.prior_state.objects.extend(orphans.into_iter().filter(|it| it.address.resource.mode == Mode::Managed));
}

fn verdict(walk: &Walk, task: &Task, timing: &Timing, has_result: bool) -> ReadDecision {
    let (graph, declaration) = (walk.graph, &task.resource.declaration);
    let mut calls = graph.lineage(declaration.module).filter_map(|module| graph.call_of(module));
    let has_depends_on =
        !declaration.block.depends_on.entries.is_empty() || calls.any(|(_, call)| !call.depends_on.entries.is_empty());
    let waits = has_depends_on && (!has_result || walk.has(Rule::DependsOnAlwaysDefers));
    if timing.unknown_arguments || waits { ReadDecision::Defer } else { ReadDecision::Read }
}

/// On 0.11 a list of data instances holds only those that were read, unless none was. On 0.13 it never holds others.
fn hide_skipped_reads(walk: &mut Walk, node: NodeId) {
    let (hides_some, hides_all) = (walk.has(Rule::RefreshListsOnlyReads), walk.has(Rule::SkippedReadIsDropped));
    let timing = |member: &Member| walk.plan.instance(member.id?).timing.as_ref();
    let was_read = |member: &Member| timing(member).is_some_and(|timing| !timing.deferred);
    for module in walk.store.modules_with(node) {
        let Some(ResourceSlot { group, .. }) = walk.store.resource_mut(module, node) else { continue };
        if hides_some && group.members.iter().any(|(_, member)| was_read(member)) {
            group.members.retain(|(_, member)| was_read(member));
        } else if hides_all {
            group.members.retain(|(_, member)| timing(member).is_none_or(|timing| !timing.deferred));
            if group.members.is_empty() {
                *walk.store.slot_mut(module, node) = Slot::Empty;
            }
        }
    }
}

/// From 0.12, a refresh still sees the instances that a smaller `count` or `for_each` is about to drop.
fn show_orphan(walk: &mut Walk, node: NodeId, object: &Object) {
    let is_current = object.address.resource.mode == Mode::Managed && object.deposed.is_none();
    let Some(module) = walk.store.find_module(&object.address.module).ok().filter(|_| is_current) else { return };
    if walk.store.resource(module, node).is_none() {
        *walk.store.slot_mut(module, node) = Slot::Resource(Box::default());
    }
    if let Some(ResourceSlot { group, .. }) = walk.store.resource_mut(module, node) {
        let at = group.members.partition_point(|(key, _)| *key < object.address.key);
        group.members.insert(at, (object.address.key.clone(), Member { value: object.value.clone(), id: None }));
    }
}

/// The data instances that a refresh read, and whether each read failed.
#[derive(Default)]
pub struct Refreshed(FxHashMap<InstanceAddr, bool>);

impl Refreshed {
    /// Also gives the state for the plan to start from.
    pub fn of(refresh: Plan) -> (Refreshed, State) {
        let read = |it: Instance| Some((it.address, it.timing.filter(|timing| timing.read_during_plan)?.failed));
        let mut state = refresh.prior_state;
        // The origins are ids in the refresh's own arena.
        for object in state.objects.iter_mut().filter(|object| object.address.resource.mode == Mode::Data) {
            object.value = super::without_origins(&object.value);
        }
        (Refreshed(refresh.instances.into_iter().filter_map(read).collect()), state)
    }

    /// What the plan does with a data instance. `held` is its result in the refreshed state.
    pub fn verdict(
        &self,
        walk: &Walk,
        pending: &mut Pending,
        task: &Task,
        timing: &mut Timing,
        config: &Value,
        held: Option<&Value>,
    ) -> ReadDecision {
        let failed = self.0.get(task.address);
        (timing.read_during_plan, timing.failed) = (failed.is_some(), failed == Some(&true));
        let is_current = held.is_some_and(|held| task.subject(walk.context).was_read_with(held, config));
        if walk.has(Rule::ReadsInPlanPhase) {
            timing.holds = pending.holds(walk, task);
            return match is_current {
                _ if timing.unknown_arguments || !timing.holds.is_empty() => ReadDecision::Defer,
                true => ReadDecision::Keep,
                false => ReadDecision::ReadAgain,
            };
        }
        let only_named = walk.has(Rule::OnlyNamedInstancesDefer);
        if held.is_none() {
            timing.holds = unconditional_holds(task);
        }
        if only_named {
            timing.holds.extend(changed_named_instances(walk, task));
        }
        if held.is_none() || !timing.holds.is_empty() || (timing.unknown_arguments && !only_named) {
            return ReadDecision::Defer;
        }
        timing.stale = !is_current;
        ReadDecision::Keep
    }
}

/// Up to 0.12, `depends_on` holds a read back whether or not anything is pending.
pub fn unconditional_holds(task: &Task) -> Vec<Hold> {
    let entries = task.resource.declaration.block.depends_on.entries.iter();
    let rule = Some(Rule::DependsOnAlwaysDefers);
    entries.map(|&(_, span)| Hold { route: Route::DependsOn, span, pending: None, rule }).collect()
}

/// On 0.12, so does a change to an instance that the block names.
pub fn changed_named_instances(walk: &Walk, task: &Task) -> Vec<Hold> {
    let mentions = walk.graph.nodes[task.resource.node].mentions.iter();
    let changed = mentions.filter(|mention| walk.graph.resource_at(mention.node).is_some()).filter_map(|mention| {
        let (slot, key) = (walk.store.resource(task.bindings.module, mention.node)?, mention.instance.as_ref()?);
        let id = slot.group.get(key).map_or_else(|| slot.dropped.get(key).copied(), |member| member.id)?;
        let rule = Some(Rule::OnlyNamedInstancesDefer);
        let hold = Hold { route: Route::Reference, span: mention.span, pending: Some(id), rule };
        (walk.plan.instance(id).action != Action::NoOp).then_some(hold)
    });
    changed.collect()
}
