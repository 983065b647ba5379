//! Reading a data source during plan, or putting the read off until apply. The phase says which.

use super::diagnostics::{Failed, Fallible};
use super::resource::Task;
use super::walk::Walk;
use super::{Action, ActionReason, Instance, Timing};
use crate::provider::{Preset, World};
use crate::release::Rule;
use crate::state::Object;
use crate::value::{Marks, Value};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ReadDecision {
    Read,
    /// Read, and list the read if its result differs from the one that the state holds.
    ReadAgain,
    Defer,
    /// Use the result that the state holds.
    Keep,
}

/// `verdict` gets the evaluated arguments and the state's result, and notes its reasons in the timing.
pub(super) fn plan(
    walk: &mut Walk,
    world: &mut World,
    task: &Task,
    instance: &mut Instance,
    object: &mut Option<Object>,
    verdict: impl FnOnce(&Walk, &mut Timing, &Value, Option<&Value>) -> ReadDecision,
) -> Fallible {
    instance.config = task.arguments(walk)?;
    if let Some(warning) = task.pin(walk).and_then(|pin| task.subject(walk.context).check_pin(pin)) {
        walk.diagnostics.report(warning.at(task.resource.declaration.block.header));
    }
    let held = object.take().map(|object| object.value);
    let unknown_arguments = !instance.config.is_wholly_known();
    let timing = instance.timing.insert(Timing { unknown_arguments, ..Timing::default() });
    match (verdict(walk, timing, &instance.config, held.as_ref()), held) {
        (ReadDecision::Keep, Some(held)) => instance.after = held,
        (ReadDecision::Defer | ReadDecision::Keep, held) => {
            (timing.deferred, timing.last_result) = (true, held);
            let reason = match unknown_arguments {
                true => ActionReason::ReadBecauseConfigUnknown,
                false => ActionReason::ReadBecauseDependencyPending,
            };
            (instance.action, instance.reason) = (Action::Read, walk.has(Rule::ReadReasons).then_some(reason));
            instance.after = task.subject(walk.context).deferred(&instance.config);
            return Ok(());
        }
        (verdict, held) => {
            let first_problem = walk.diagnostics.all.len();
            let result = read(walk, world, task, &instance.config, held.as_ref());
            let is_listed = verdict == ReadDecision::ReadAgain && result.as_ref().ok() != held.as_ref();
            timing.read_during_plan |= verdict == ReadDecision::Read || is_listed;
            (timing.failed, timing.last_result) = (result.is_err(), held);
            instance.after = result.or_else(|Failed| assume_result(walk, task, &instance.config, first_problem))?;
            if task.resource.declaration.block.check.is_some() {
                (instance.action, instance.reason) = (Action::Read, Some(ActionReason::ReadBecauseCheckNested));
            } else if is_listed {
                instance.action = Action::Read;
            }
        }
    }
    *object = Some(task.object(instance.after.clone()));
    if instance.action == Action::NoOp {
        instance.before = instance.after.clone();
    }
    Ok(())
}

pub(super) fn read(
    walk: &mut Walk,
    world: &mut World,
    task: &Task,
    config: &Value,
    stored: Option<&Value>,
) -> Fallible<Value> {
    let result = task.subject(walk.context).read(config, &Preset { pin: task.pin(walk), stored }, world);
    task.answer(walk, result)
}

/// In an experiment a failed read is only a warning, and gives stand-ins.
pub(super) fn assume_result(walk: &mut Walk, task: &Task, config: &Value, first_problem: usize) -> Fallible<Value> {
    walk.options.what_if.as_ref().ok_or(Failed)?;
    walk.diagnostics.demote_from(first_problem);
    Ok(task.subject(walk.context).deferred(config).map_children(&mut |_, value| {
        if value.is_unknown() { Value::stand_in(&value.ty()).marked(value.marks) } else { value.clone() }
    }))
}

/// A read that fails inside a `check` block is listed again, with its result unknown.
pub(super) fn give_up_checked_read(walk: &Walk, task: &Task, instance: &mut Instance) {
    (instance.action, instance.reason) = (Action::Read, Some(ActionReason::ReadBecauseCheckNested));
    if instance.after.is_null() {
        let config = &instance.config;
        instance.after =
            if config.is_null() { Value::untyped_unknown() } else { task.subject(walk.context).deferred(config) };
    }
}

/// An ephemeral resource is opened as soon as its arguments are known, and is never stored.
pub(super) fn open(walk: &mut Walk, world: &mut World, task: &Task, instance: &mut Instance) -> Fallible {
    instance.config = task.arguments(walk)?;
    let deferred = !instance.config.is_wholly_known();
    let result = match deferred {
        true => task.subject(walk.context).deferred(&instance.config),
        false => read(walk, world, task, &instance.config, None)?,
    };
    // Terraform does not mark what only the schema calls sensitive here.
    let is_marked = walk.has(Rule::EphemeralSchemaSecrets) || instance.config.deep_marks().intersects(Marks::SENSITIVE);
    let result = if is_marked { result } else { result.without_marks(Marks::SENSITIVE) };
    instance.after = result.marked(Marks::EPHEMERAL);
    instance.timing =
        Some(Timing { read_during_plan: !deferred, deferred, unknown_arguments: deferred, ..Timing::default() });
    if walk.has(Rule::EphemeralsAreListed) {
        instance.action = Action::Open;
    }
    Ok(())
}
