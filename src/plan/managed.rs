//! The action for one instance of a managed resource.

use super::ignore::without_ignored_changes;
use super::resource::Task;
use super::slots::Member;
use super::walk::{Outcome, Phase, Walk};
use super::{Action, ActionReason, Decision, Instance};
use crate::addr::{InstanceId, Key};
use crate::diag::Span;
use crate::graph::Target;
use crate::provider::PlannedChange;
use crate::release::Rule;
use crate::state::Object;
use crate::syntax::{Reference, Step, StepKind};
use crate::value::{Data, Marks, Path, PathStep, Value};

impl Walk<'_> {
    pub fn plan_managed(&mut self, task: &Task, instance: &mut Instance, object: &mut Option<Object>) -> Outcome {
        if self.options.refresh {
            *object = object
                .take()
                .and_then(|old| Some(Object { value: self.subject(task).refresh(&old.value, &self.world)?, ..old }));
        }
        if let (Phase::Refresh, Some(object)) = (self.phase, &object) {
            instance.after = object.value.clone();
            return Ok(());
        }
        instance.config = self.arguments(task)?;
        if object.is_some() {
            instance.importing = None;
            instance.previous_address = self.moves.previous_address(task.address);
        } else if let Some(id) = &instance.importing {
            let found = self.subject(task).import(id, &instance.config);
            let mut found = self.answer(task, found)?;
            if id.deep_marks().intersects(Marks::HIDDEN) {
                // Terraform takes the marks off, and then prints whatever the provider made of the id.
                let bare = found.without_marks(Marks::HIDDEN);
                found = bare.map_children(&mut |_, value| value.clone().marked(Marks::CONCEALED));
            }
            *object = Some(task.object(found));
        }
        instance.triggered_by = self.fired_trigger(task)?;
        match object {
            None => {
                instance.action = Action::Create;
                instance.reason = instance.triggered_by.map(|_| ActionReason::ReplaceByTriggers);
                instance.after = self.plan_create(task, &instance.config)?;
            }
            Some(object) => {
                instance.before = object.value.clone();
                self.plan_existing(task, instance, object.tainted)?;
            }
        }
        Ok(())
    }

    pub fn plan_create(&mut self, task: &Task, config: &Value) -> Outcome<Value> {
        let planned = self.subject(task).plan(None, config);
        Ok(self.answer(task, planned)?.after)
    }

    pub fn plan_update(&mut self, task: &Task, before: &Value, config: &Value) -> Outcome<PlannedChange> {
        let lifecycle = &task.resource.declaration.block.lifecycle;
        if lifecycle.ignore_all_changes {
            return Ok(PlannedChange { after: before.clone(), replace_paths: Vec::new(), doubts: Vec::new() });
        }
        let must_exist = self.has(Rule::IgnoredKeysMustExist);
        let applies = |path: &&Path| !must_exist || (config.at(&path.0).is_some() && before.at(&path.0).is_some());
        let ignored = lifecycle.ignore_changes.iter().map(|(path, _)| path).filter(applies);
        let config = without_ignored_changes(config, before, ignored);
        let planned = self.subject(task).plan(Some(before), &config);
        self.answer(task, planned)
    }

    fn plan_existing(&mut self, task: &Task, instance: &mut Instance, tainted: bool) -> Outcome {
        if !tainted {
            let change = self.plan_update(task, &instance.before, &instance.config)?;
            (instance.after, instance.replace_paths, instance.doubts) =
                (change.after, change.replace_paths, change.doubts);
            self.note_assumed_arguments(task, instance);
        }
        let node = task.resource.node;
        let what_if = self.options.what_if.as_ref();
        let touched = what_if.is_some_and(|what_if| what_if.touched.contains(&node));
        let replaced = what_if.is_some_and(|what_if| what_if.replaced.contains(&node));
        instance.supposed = touched || replaced;
        let reason = if tainted {
            ActionReason::ReplaceBecauseTainted
        } else if instance.triggered_by.is_some() {
            ActionReason::ReplaceByTriggers
        } else if self.options.replace.contains(task.address) || replaced {
            ActionReason::ReplaceByRequest
        } else if !instance.replace_paths.is_empty() {
            ActionReason::ReplaceBecauseCannotUpdate
        } else {
            let secret_parts = |value: &Value| value.marked_paths(Marks::SENSITIVE);
            let same =
                instance.after == instance.before && secret_parts(&instance.after) == secret_parts(&instance.before);

            instance.action = if same && !touched { Action::NoOp } else { Action::Update };
            return Ok(());
        };
        let creates_first = task.create_before_destroy && self.has(Rule::CreateFirstIsListed);
        instance.action = if creates_first { Action::CreateThenDelete } else { Action::DeleteThenCreate };
        instance.reason = self.has(Rule::ActionReasons).then_some(reason);
        instance.doubts.clear();
        // A new object takes the configured values, ignored or not.
        instance.after = self.plan_create(task, &instance.config)?;
        self.allow_destroy(instance)
    }

    pub fn allow_destroy(&mut self, instance: &Instance) -> Outcome {
        match instance.protection() {
            // The ordinary plan that a destroy plan starts with changes nothing.
            Some(problem) if !self.options.destroy && self.options.what_if.is_none() => Err(self.report(problem)),
            _ => Ok(()),
        }
    }

    /// Notes each argument that changes to a value that we made up.
    fn note_assumed_arguments(&mut self, task: &Task, instance: &Instance) {
        if !instance.config.deep_marks().intersects(Marks::STAND_IN) {
            return;
        }
        for (name, value) in instance.config.entries().unwrap_or_default() {
            if value.is_wholly_known() && instance.before.get(name) != instance.after.get(name) {
                let span = task.resource.declaration.arguments.span_of(&[PathStep::Attribute(name.clone())]);
                self.assume(
                    task.address,
                    Decision::Action,
                    span.unwrap_or(task.resource.declaration.block.header),
                    value,
                );
            }
        }
    }

    /// The first `replace_triggered_by` entry whose resource, instance or attribute changes.
    pub fn fired_trigger(&mut self, task: &Task) -> Outcome<Option<(Span, InstanceId)>> {
        for (reference, span) in &task.resource.declaration.block.lifecycle.replace_triggered_by {
            if let Some(changed) = self.changed_by(task, reference, *span)? {
                return Ok(Some((*span, changed)));
            }
        }
        Ok(None)
    }

    fn changed_by(&mut self, task: &Task, reference: &Reference, span: Span) -> Outcome<Option<InstanceId>> {
        let Ok((Target::Resource(at), used)) = self.graph.lookup(task.resource.declaration.module, reference, span)
        else {
            return Ok(None);
        };
        let mut path = Vec::new();
        for step in &reference.steps[used..] {
            path.extend(self.path_step(task, step)?);
        }
        let Some(slot) = self.resource_slot(task.place.module, self.graph.resources[at].node) else { return Ok(None) };
        let (key, path) = match path.split_first() {
            None if slot.pending.is_some() || slot.group.members.iter().any(|(_, it)| self.has_change(it)) => {
                return Ok(slot.updated);
            }
            None => (Key::None, &path[..]),
            Some((PathStep::Index(index), rest)) => (Key::Index(*index as u32), rest),
            Some((PathStep::Key(name), rest)) => (Key::Name(name.clone()), rest),
            Some((PathStep::Attribute(_), _)) => (Key::None, &path[..]),
        };
        let Some(member) = slot.group.get(&key).filter(|member| self.has_change(member)) else {
            let name = &self.graph.resources[at].declaration.block.name;
            let summary =
                format!("no change found for {name}{key} in {}", self.modules[task.place.module].address.describe());
            return Err(self.report(
                crate::diag::Diagnostic::error(
                    summary,
                    "replace_triggered_by must name a managed resource that has this instance.",
                )
                .at(span),
            ));
        };
        Ok(member.id.filter(|&id| {
            let other = self.plan.instance(id);
            (other.action == Action::Update || other.action.is_replace())
                && (path.is_empty()
                    || (is_spelled_exactly(&other.before, path) && other.before.at(path) != other.after.at(path)))
        }))
    }

    /// Even a managed instance that stays as it is has a change, which does nothing. A finished read has none.
    fn has_change(&self, member: &Member) -> bool {
        member.id.map(|id| self.plan.instance(id)).is_none_or(|it| it.timing.is_none() || it.action == Action::Read)
    }

    fn path_step(&mut self, task: &Task, step: &Step) -> Outcome<Option<PathStep>> {
        Ok(match &step.kind {
            StepKind::Attribute(name) => Some(PathStep::Attribute(name.clone())),
            StepKind::Index(index) => match self.evaluate(&task.place, index)?.as_key() {
                Some(Key::Index(index)) => Some(PathStep::Index(index as usize)),
                Some(Key::Name(name)) => Some(PathStep::Key(name)),
                _ => None,
            },
            StepKind::Splat(_) => None,
        })
    }
}

/// A trigger's path, unlike an expression, reaches an object's attribute only by a dot, and a map's only by brackets.
fn is_spelled_exactly(value: &Value, path: &[PathStep]) -> bool {
    let mut part = Some(value);
    path.iter().all(|step| {
        let data = part.map(|part| &part.data);
        part = part.and_then(|part| part.child(step));
        !matches!(
            (step, data),
            (PathStep::Attribute(_), Some(Data::Map(_))) | (PathStep::Key(_), Some(Data::Object(_)))
        )
    })
}

impl Instance {
    /// The error for destroying this instance, if its block forbids that.
    pub(super) fn protection(&self) -> Option<crate::diag::Diagnostic> {
        let block = &self.declaration.as_ref()?.block;
        (block.lifecycle.prevent_destroy && self.deposed.is_none()).then(|| {
            let detail = format!("The plan would destroy {}, but its block sets prevent_destroy.", self.address);
            let mut problem = crate::diag::Diagnostic::error("Instance cannot be destroyed", detail).at(block.header);
            problem.address = Some(self.address.to_string());
            problem
        })
    }
}
