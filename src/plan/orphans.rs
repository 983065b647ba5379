//! Objects that the configuration no longer describes: they are deleted, or forgotten if a `removed` block says so.

use super::diagnostics::Fallible;
use super::moves::Moves;
use super::walk::Walk;
use super::{Action, ActionReason, Decision, Instance, managed, provider_instances};
use crate::addr::{InstanceAddr, Key, Mode, ModuleAddr};
use crate::config::Repetition;
use crate::graph::{Graph, NodeId};
use crate::release::Rule;
use crate::state::Object;

/// Plans the removal of a node's objects, or of some that belong to no node. A data source just leaves the state.
pub(super) fn plan(walk: &mut Walk, objects: Vec<Object>, node: Option<NodeId>, moves: &Moves) -> Fallible {
    let declaration = node.and_then(|node| walk.graph.resource_at(node)).map(|resource| &resource.declaration);
    let managed = objects.into_iter().filter(|object| object.address.resource.mode == Mode::Managed);
    walk.for_each(managed, |walk, object| {
        let mut instance = Instance { declaration: declaration.cloned(), ..deletion(&object, moves) };
        let reason = match declaration {
            Some(_) if walk.store.find_module(&object.address.module).is_err() => ActionReason::DeleteBecauseNoModule,
            Some(declaration) => why_dropped(&object.address.key, &declaration.block.repetition),
            None if instance.previous_address.is_some() => ActionReason::DeleteBecauseNoMoveTarget,
            None => ActionReason::DeleteBecauseNoResourceConfig,
        };
        instance.reason = (object.deposed.is_none() && walk.has(Rule::DeleteReasons)).then_some(reason);
        forget_if_asked(walk.graph, &object, &mut instance);
        let resource = node.and_then(|node| walk.graph.resource_at(node));
        let has_provider = resource.map_or(Ok(()), |resource| provider_instances::require(walk, resource, &object));
        walk.plan.prior_state.objects.push(object);
        has_provider?;
        if let (Some(declaration), Ok(module)) = (declaration, walk.store.find_module(&instance.address.module)) {
            instance.is_protected = managed::is_protected(walk, module, declaration)?;
        }
        let Some(node) = node.filter(|_| declaration.is_some()) else {
            let provider = walk.graph.require_provider(&instance.address, &instance.provider);
            walk.plan.instances.push(instance);
            return provider.map_err(|problem| walk.diagnostics.report(problem));
        };
        let is_certain = instance.protection().is_none() || !has_assumed_keys(walk, &instance);
        let allowed = if is_certain { managed::allow_destroy(walk, &instance) } else { Ok(()) };
        record(walk, instance, node);
        allowed
    })
}

/// Whether a `count` or `for_each` above an instance rests on a stand-in, so that it may not be dropped at all.
fn has_assumed_keys(walk: &Walk, instance: &Instance) -> bool {
    let address = instance.address.to_string();
    let mut expansions = walk.plan.assumptions.iter().filter(|it| matches!(it.decision, Decision::Instances));
    expansions.any(|it| address.strip_prefix(&it.address).is_some_and(|rest| rest.starts_with('[')))
}

/// Adds a removal to the plan, with the `count` or `for_each` behind it.
pub(super) fn record(walk: &mut Walk, mut instance: Instance, node: NodeId) {
    let id = walk.plan.next_id();
    instance.expansion = match walk.store.find_module(&instance.address.module) {
        Ok(module) => match walk.store.resource_mut(module, node) {
            Some(slot) => {
                if instance.deposed.is_none() {
                    slot.pending.get_or_insert(id);
                    slot.dropped.insert(instance.address.key.clone(), id);
                }
                slot.group.origin
            }
            None => walk.store.modules[module].expansion,
        },
        Err(origin) => origin,
    };
    walk.plan.instances.push(instance);
}

pub(super) fn deletion(object: &Object, moves: &Moves) -> Instance {
    Instance {
        action: Action::Delete,
        before: object.value.clone(),
        deposed: object.deposed.clone(),
        previous_address: moves.previous_address(&object.address),
        ..Instance::new(object.address.clone(), object.schema.clone(), object.provider.clone())
    }
}

fn why_dropped(key: &Key, repetition: &Repetition) -> ActionReason {
    match (key, repetition) {
        (Key::Index(_), Repetition::Count(_)) => ActionReason::DeleteBecauseCountIndex,
        (Key::Name(_), Repetition::ForEach(_)) => ActionReason::DeleteBecauseEachKey,
        (Key::None, Repetition::Enabled(_)) => ActionReason::DeleteBecauseEnabledFalse,
        _ => ActionReason::DeleteBecauseWrongRepetition,
    }
}

/// `destroy = false` keeps an object from being destroyed: in its block, in a `removed` block, or as a state remembers it.
pub(super) fn forget_if_asked(graph: &Graph, object: &Object, deletion: &mut Instance) {
    let steps = deletion.address.module.steps().into_iter();
    let module = steps.fold(ModuleAddr::default(), |outer, step| outer.child(step.name.clone(), Key::None));
    let block = InstanceAddr { module, resource: deletion.address.resource.clone(), key: Key::None };
    let is_stored = graph.release.has(Rule::DestroyIsStored);
    let reason = match &deletion.declaration {
        Some(declaration) if declaration.block.lifecycle.skip_destroy => {
            Some(ActionReason::ForgotBecauseDestroyInConfig)
        }
        None if graph.forgotten.hold(&block) => None,
        None if is_stored && object.skip_destroy && !graph.removed.hold(&block) => {
            Some(ActionReason::ForgotBecauseDestroyInState)
        }
        _ => return,
    };
    deletion.action = Action::Forget;
    deletion.reason = reason.filter(|_| is_stored).or(deletion.reason);
}
