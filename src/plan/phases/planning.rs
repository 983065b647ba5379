//! The plan itself.

use super::refresh::{self, Refreshed};
use super::{Phase, visit, visit_all, without_origins};
use crate::addr::{Key, Mode};
use crate::config::ModuleId;
use crate::diag::has_errors;
use crate::graph::{NodeId, ResourceNode};
use crate::plan::data::{self, ReadDecision};
use crate::plan::diagnostics::Fallible;
use crate::plan::imports::Imports;
use crate::plan::invocations::Invocations;
use crate::plan::moves::{self, Moves};
use crate::plan::objects::Objects;
use crate::plan::pending::Pending;
use crate::plan::store::{Member, ResourceSlot};
use crate::plan::walk::{Run, Walk};
use crate::plan::{Action, OutputChange, Plan, expand, managed, missing_modules, named, orphans, resource, unseen};
use crate::release::Rule;
use crate::state::State;
use crate::value::{Marks, Type, Value};

struct Planning<'a> {
    objects: Objects<'a>,
    moves: &'a Moves,
    pending: Pending,
    invocations: Invocations,
    /// `None` on the releases that have no refresh phase.
    refreshed: Option<Refreshed>,
}

/// Refreshes first, on the releases that do.
pub fn run(run: &Run, state: State, moves: &Moves) -> Plan {
    let (refreshed, state) = match run.graph.release.has(Rule::RefreshPhase) {
        true if run.options.refresh => match refresh::run(run, state) {
            refresh if refresh.failed() => return refresh,
            refresh => {
                let (refreshed, state) = Refreshed::of(refresh);
                (Some(refreshed), state)
            }
        },
        has_phase => (has_phase.then(Refreshed::default), state),
    };
    run.walk(run.context(&state), |walk| {
        let objects = Objects::new(run, walk, state, |_| false);
        let (pending, invocations) = (Pending::new(walk.graph), Invocations::default());
        let mut planning = Planning { objects, moves, pending, invocations, refreshed };
        walk.plan.planned_nodes = visit_all(&mut planning, walk, &run.selection);
        walk.plan.module_instance_counts = walk.store.instances_of.iter().map(Vec::len).collect();
        if walk.is_over_limit() {
            return;
        }
        let gone = planning.objects.take_outside_modules(walk);
        // Nothing is left that the errors could stop.
        let _ = orphans::plan(walk, gone, None, moves);
        planning.objects.keep_rest(walk);
        let _ = planning.invocations.add_to_plan(walk);
        plan_outputs(walk);
        missing_modules::finish_record(walk);
        if let Some(probe) = &run.options.probe {
            walk.plan.probed = probe.answer(walk);
        }
        if !has_errors(&walk.diagnostics.all) {
            moves::check_sources_are_gone(walk);
        }
    })
}

impl Phase for Planning<'_> {
    fn resource(&mut self, walk: &mut Walk, resource: &ResourceNode) -> Fallible {
        let mut imports = if walk.options.destroy { Imports::default() } else { Imports::evaluate(walk, resource)? };
        let (expansions, expanded) = expand::resource(self, walk, resource);
        let Planning { objects, moves, pending, invocations, refreshed } = self;
        resource::decide_all(walk, objects, resource, expansions, |walk, world, task, instance, object| {
            if task.address.resource.mode == Mode::Managed {
                if walk.options.refresh {
                    managed::refresh(walk, world, task, object);
                }
                instance.importing = imports.take(task.address).filter(|_| object.is_none());
                instance.previous_address = object.as_ref().and_then(|_| moves.previous_address(task.address));
                managed::plan(walk, task, instance, object)?;
                unseen::compare(walk, task, instance);
                return invocations.note_triggers(walk, task, instance);
            }
            data::plan(walk, world, task, instance, object, |walk, timing, config, held| match refreshed {
                Some(refreshed) => refreshed.verdict(walk, pending, task, timing, config, held),
                None => {
                    timing.holds = pending.holds(walk, task);
                    if timing.unknown_arguments || !timing.holds.is_empty() {
                        ReadDecision::Defer
                    } else {
                        ReadDecision::Read
                    }
                }
            })?;
            if !instance.is_deferred() {
                pending.note_missing_module(walk, task, &instance.config);
                unseen::compare(walk, task, instance);
            }
            Ok(())
        })
        .and(expanded)?;
        let imported = imports.check_all_taken(walk, resource.node);
        if walk.has(Rule::UntargetedInstancesAreMissing) {
            for module in walk.store.modules_with(resource.node) {
                walk.store.resource_mut(module, resource.node).into_iter().for_each(drop_untargeted);
            }
        }
        self.orphans(walk, resource.node).and(imported)
    }

    fn orphans(&mut self, walk: &mut Walk, node: NodeId) -> Fallible {
        let objects = self.objects.take_orphans(walk, node);
        orphans::plan(walk, objects, Some(node), self.moves)
    }

    fn visit(&mut self, walk: &mut Walk, node: NodeId) -> Fallible {
        let first = walk.plan.instances.len();
        self.pending.inherit(walk.graph, node);
        let result = visit(self, walk, node);
        self.pending.add(&walk.plan, node, first);
        result
    }
}

/// A new instance that `-target` leaves out is missing from its map, or from the end of its list.
fn drop_untargeted(slot: &mut ResourceSlot) {
    let members = &mut slot.group.members;
    let is_missing = |member: &Member| member.id.is_none() && member.value.is_unknown();
    members.retain(|(key, member)| !(matches!(key, Key::Name(_)) && is_missing(member)));
    while members.pop_if(|(key, member)| matches!(key, Key::Index(_)) && is_missing(member)).is_some() {}
}

fn plan_outputs(walk: &mut Walk) {
    let mut changes = Vec::new();
    let stored = &mut walk.plan.prior_state.outputs;
    for (output, after) in named::root_outputs(walk.graph, &walk.store) {
        let before = stored.get(&output.name);
        let action = match before {
            None if after.is_null() => Action::NoOp,
            None => Action::Create,
            Some(old) if old == after && old.marks.intersects(Marks::SENSITIVE) == output.sensitive => Action::NoOp,
            Some(_) => Action::Update,
        };
        let before = before.cloned().unwrap_or(Value::null(Type::Dynamic));
        changes.push(OutputChange { name: output.name.clone(), action, before, after: after.clone() });
    }
    if walk.options.targets.is_empty() {
        let gone = stored.iter().filter(|(name, _)| !walk.graph.modules[ModuleId::ROOT].outputs.contains_key(*name));
        changes.extend(gone.map(|(name, before)| OutputChange::removal(name, before)));
    }
    // The plan's prior state already holds each output whose new value is known.
    for output in changes.iter().filter(|output| output.after.is_wholly_known()) {
        match output.after.is_null() {
            true => stored.remove(&output.name),
            false => stored.insert(output.name.clone(), without_origins(&output.after)),
        };
    }
    changes.sort_by(|a, b| a.name.cmp(&b.name));
    walk.plan.outputs = changes;
}
