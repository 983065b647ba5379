//! One plain sentence for each instance in a chain.

use super::Link;
use super::causes::{Cause, Explainer, Stop};
use super::differences::{Difference, Role};
use super::search::{Source, spine};
use crate::addr::{InstanceId, Mode};
use crate::config::Repetition;
use crate::diag::{FileId, Span};
use crate::plan::{Action, ActionReason, Hold, Instance, Route, Timing};
use crate::release::Rule;
use crate::value::{Marks, NamedKind};

impl Explainer<'_> {
    pub(super) fn link(&self, stop: &Stop) -> Link {
        let instance = self.plan.instance(stop.instance);
        let cause = self.cause_at(stop);
        let kind = if instance.address.resource.mode == Mode::Data { "data" } else { "resource" };
        let location = self.span_of(instance, cause).and_then(|span| self.sources.locate(span));
        Link { address: instance.address.to_string(), kind, message: self.sentence(stop, instance, cause), location }
    }

    pub(super) fn impure_link(&self, source: &Source) -> Option<Link> {
        let Source::Impure { function, span } = source else { return None };
        let message = format!("{function}() has no value until apply.");
        Some(Link { address: format!("{function}()"), kind: "function", message, location: self.sources.locate(*span) })
    }

    /// The line to look at for a cause, or the block's header.
    pub fn span_of(&self, instance: &Instance, cause: Option<&Cause>) -> Option<Span> {
        let declaration = instance.declaration.as_ref()?;
        let span = match cause {
            Some(Cause::Argument(difference, _)) if difference.role == Role::Expansion => repetition_span(instance),
            Some(Cause::Argument(difference, _)) => declaration.arguments.span_of(&difference.path.0),
            Some(Cause::Hold(hold)) => Some(hold.span),
            Some(Cause::Trigger(span, _)) => Some(*span),
            None => None,
        };
        span.or(Some(declaration.block.header))
    }

    /// Why a data source is read when it is, without its name.
    pub fn timing(&self, id: InstanceId) -> String {
        let instance = self.plan.instance(id);
        let reason = instance
            .timing
            .as_ref()
            .map(|timing| self.timing_clause(instance, timing, self.cause_at(&Stop { instance: id, attribute: None })))
            .unwrap_or_default();
        let mut letters = reason.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
    }

    fn sentence(&self, stop: &Stop, instance: &Instance, cause: Option<&Cause>) -> String {
        let address = &instance.address;
        if let Some(timing) = &instance.timing {
            return match (timing.deferred, cause) {
                (false, Some(Cause::Argument(difference, source))) if stop.attribute.is_some() => {
                    format!(
                        "{address} is read during plan with new arguments: {}.",
                        self.argument_clause(instance, difference, source.as_ref())
                    )
                }
                (false, _) if stop.attribute.is_some() && timing.last_result.is_none() => {
                    format!("{address} is read during plan, and gives a value that was not in use before.")
                }
                (false, _) if stop.attribute.is_some() => {
                    format!("{address} is read during plan, and gives a new result.")
                }
                (false, _) => {
                    format!("{address} is read during plan: {}.", self.timing_clause(instance, timing, cause))
                }
                (true, _) => format!(
                    "{address} is not read until apply, because {}.",
                    self.timing_clause(instance, timing, cause)
                ),
            };
        }
        if instance.supposed && cause.is_none() {
            return format!("Suppose that {address} changes, in any way at all.");
        }
        if let (Action::NoOp, Some(name), Some(_)) = (instance.action, &stop.attribute, &instance.last_applied) {
            return format!("`{name}` of {address} was changed outside {}.", self.plan.release.product_name());
        }
        let is_decisive =
            cause.is_none_or(|cause| self.causes(stop.instance).iter().any(|other| std::ptr::eq(other, cause)));
        let because = match cause {
            Some(Cause::Argument(difference, _)) if difference.role == Role::Expansion => self.own_reason(instance),
            Some(Cause::Argument(difference, source)) if is_decisive => {
                format!(" because {}", self.argument_clause(instance, difference, source.as_ref()))
            }
            Some(Cause::Argument(difference, source)) => {
                format!(", and {}", self.argument_clause(instance, difference, source.as_ref()))
            }
            Some(Cause::Trigger(_, changed)) => {
                format!(" because its `replace_triggered_by` names {}, which changes", self.address(*changed))
            }
            Some(Cause::Hold(_)) | None => self.own_reason(instance),
        };
        let is_named =
            |name| matches!(cause, Some(Cause::Argument(difference, _)) if difference.argument() == Some(name));
        let unknown = stop
            .attribute
            .as_ref()
            .filter(|&name| !is_named(name) && instance.after.get(name).is_some_and(|value| !value.is_wholly_known()));
        let consequence = unknown.map(|name| format!(", so its `{name}` is not known until apply")).unwrap_or_default();
        format!("{address} {}{because}{consequence}.", verb(instance))
    }

    fn own_reason(&self, instance: &Instance) -> String {
        let why = match instance.reason {
            _ if self.plan.destroy => "the plan is run with -destroy",
            _ if instance.action == Action::Create && instance.last_applied.is_some() => {
                return format!(" again, because it was deleted outside {}", self.plan.release.product_name());
            }
            _ if instance.deposed.is_some() => "it is left over from a replacement that did not finish",
            Some(ActionReason::ReplaceBecauseTainted) => "the state marks it as tainted",
            Some(ActionReason::ReplaceByRequest) => "-replace asks for it",
            Some(ActionReason::ReplaceByTriggers) if instance.action.is_replace() => {
                "something in its `replace_triggered_by` changes"
            }
            Some(ActionReason::DeleteBecauseNoModule) => "its module instance is gone",
            Some(ActionReason::DeleteBecauseWrongRepetition) => {
                "its block has changed between count, for_each and neither"
            }
            Some(ActionReason::DeleteBecauseCountIndex) => "`count` no longer reaches its index",
            Some(ActionReason::DeleteBecauseEachKey) => "`for_each` no longer has its key",
            Some(ActionReason::DeleteBecauseEnabledFalse) => "it is no longer enabled",
            Some(ActionReason::DeleteBecauseNoMoveTarget) => "it was moved to an address that nothing declares",
            _ if instance.action == Action::Forget => "a `removed` block says to leave it be",
            _ if instance.action == Action::Delete => "the configuration no longer declares it",
            _ if !instance.replace_paths.is_empty() => {
                return format!(" because its provider cannot change `{}` in place", instance.replace_paths[0]);
            }
            _ if instance.action == Action::Update && instance.after == instance.before => {
                "which of its values are sensitive has changed"
            }
            _ => {
                let differing = instance
                    .after
                    .entries()
                    .unwrap_or_default()
                    .iter()
                    .filter(|(name, after)| instance.before.get(name).is_some_and(|before| before != after));
                let name = differing
                    .min_by_key(|(_, after)| !after.is_wholly_known())
                    .filter(|_| instance.action == Action::Update);
                return name.map(|(name, _)| format!(" because its provider plans a new `{name}`")).unwrap_or_default();
            }
        };
        format!(" because {why}")
    }

    fn argument_clause(&self, instance: &Instance, difference: &Difference, source: Option<&Source>) -> String {
        let Difference { path, before, after, .. } = difference;
        let change = match source {
            Some(Source::Impure { function, span }) => {
                let own = instance.declaration.as_ref().map(|declaration| declaration.block.span);
                let at = self.place(*span).filter(|_| own.is_none_or(|own| !own.contains(*span))).unwrap_or_default();
                return format!("`{path}` is made from {function}(){at}, which has no value until apply");
            }
            None if instance.last_applied.as_ref().is_some_and(|applied| applied.at(&path.0) == Some(after)) => {
                let product = self.plan.release.product_name();
                return format!("`{path}` was changed outside {product}, and goes back to {}", after.brief());
            }
            _ if difference.is_unknown() => return format!("`{path}` is not known until apply"),
            _ if after.marks.intersects(Marks::HIDDEN) => "changes".into(),
            _ if before.is_null() => format!("is set to {}", after.brief()),
            _ if after.is_null() => "is removed".into(),
            _ if before.brief() == after.brief() => "changes".into(),
            _ => format!("changes from {} to {}", before.brief(), after.brief()),
        };
        let assumed = if after.deep_marks().intersects(Marks::STAND_IN) { ", going by a stand-in" } else { "" };
        if difference.role == Role::Unset {
            return format!("`{path}`, which the configuration leaves to the provider, {change}{assumed}");
        }
        let set_by = if source.is_none() { self.set_by(difference) } else { None };
        format!("`{path}` {change}{assumed}{}", set_by.unwrap_or_default())
    }

    /// Where an edited value is written, if that is not in the argument itself.
    fn set_by(&self, difference: &Difference) -> Option<String> {
        let mut route = Vec::new();
        spine(&self.plan.provenance, difference.after.origin, 64, &mut route);
        let name = route.last()?;
        let kind = match name.kind {
            NamedKind::Variable => "var",
            NamedKind::Local => "local",
            NamedKind::Output => "output",
        };
        Some(format!(" (from {kind}.{}{})", name.name, self.place(name.span).unwrap_or_default()))
    }

    /// Such as ` at main.tf:3`.
    fn place(&self, span: Span) -> Option<String> {
        self.sources.locate(span).map(|at| format!(" at {}:{}", at.file, at.start.line))
    }

    fn timing_clause(&self, instance: &Instance, timing: &Timing, cause: Option<&Cause>) -> String {
        let release = self.plan.release;
        match cause {
            Some(Cause::Hold(hold)) => self.hold_clause(instance, hold),
            Some(Cause::Argument(difference, Some(Source::Attribute { instance, name }))) if timing.deferred => {
                format!("its `{}` comes from {}.{name}, which is not known yet", difference.path, self.address(*instance))
            }
            Some(Cause::Argument(difference, source)) if timing.deferred => format!("its {}", self.argument_clause(instance, difference, source.as_ref())),
            _ if instance.reason == Some(ActionReason::ReadBecauseConfigUnknown) => "an argument is not known yet".into(),
            _ if timing.deferred && !release.has(Rule::RefreshPhase) => "something that it waits for has a change pending".into(),
            _ if timing.deferred && self.plan.is_real => "it could not be read any sooner".into(),
            _ if timing.deferred => "the refresh that comes before the plan on this release did not read it".into(),
            _ if timing.stale => "it was read before the plan with its old arguments, and this release keeps that result until the next run".into(),
            _ if self.plan.destroy => "a destroy plan starts by reading what an ordinary plan would read".into(),
            _ if instance.reason == Some(ActionReason::ReadBecauseCheckNested) => "its arguments are known, and as part of a check block it is read again at apply".into(),
            _ if instance.action == Action::Read => "its arguments are known only after the refresh, so this release reads it then and lists the result as <=".into(),
            _ if !timing.read_during_plan => "without a refresh, this release keeps the result that the state holds".into(),
            Some(Cause::Argument(difference, Some(Source::Attribute { instance: from, .. }))) if self.plan.instance(*from).timing.is_none() => {
                let why = if release.has(Rule::DirectReferenceDefers) { "a value that arrives through a local, a variable or an output" } else { "on this release a known value" };
                format!("its arguments are known, and although `{}` comes from {}, which has a change pending, {why} does not make it wait", difference.path, self.address(*from))
            }
            _ if release.has(Rule::DependsOnAlwaysDefers) => "its arguments are known, and it has no `depends_on`".into(),
            _ => "its arguments are known, and nothing that it waits for has a change pending".into(),
        }
    }

    /// The `depends_on` entry of a hold. Without the files it is spelled from what it names.
    fn entry(&self, instance: &Instance, hold: &Hold) -> String {
        let graph = &self.plan.graph;
        let from_graph = || {
            let declaration = instance.declaration.as_ref().filter(|_| hold.span.file == FileId::NONE)?;
            let calls = graph.lineage(declaration.module).filter_map(|module| Some(graph.call_of(module)?.1));
            let lists = calls.chain(&graph.module(declaration.module).calls).map(|call| &call.depends_on);
            let mut entries =
                std::iter::once(&declaration.block.depends_on).chain(lists).flat_map(|list| &list.entries);
            let (reference, _) = entries.find(|(_, span)| *span == hold.span)?;
            Some(crate::eval::reference_text(reference, reference.steps.len()))
        };
        from_graph().unwrap_or_else(|| self.sources.text(hold.span).trim_matches('"').into())
    }

    fn hold_clause(&self, instance: &Instance, hold: &Hold) -> String {
        let named = self.entry(instance, hold);
        let Some(pending) = hold.pending else {
            return format!("it has `depends_on = [{named}]`, which on this release defers a read in every plan");
        };
        let (other, what) = (self.address(pending), verb(self.plan.instance(pending)));
        let resource = other.resource.to_string();
        let is_named = named.strip_prefix(&resource).is_some_and(|rest| rest.is_empty() || rest.starts_with('['));
        let owner = match hold.route {
            Route::ModuleDependsOn => "its module is called with",
            Route::WholeModule => "it refers to the whole of a module that is called with",
            _ => "it has",
        };
        match hold.route {
            Route::Reference => format!("it refers directly to {}, and {other} {what}", other.resource),
            Route::Condition => format!("its condition makes it wait for everything upstream, where {other} {what}"),
            _ if is_named => format!("{owner} `depends_on = [{named}]`, and {other} {what}"),
            _ => format!("{owner} `depends_on = [{named}]`, which takes in {other}, and that {what}"),
        }
    }
}

fn repetition_span(instance: &Instance) -> Option<Span> {
    match &instance.declaration.as_ref()?.block.repetition {
        Repetition::Count(expr) | Repetition::ForEach(expr) | Repetition::Enabled(expr) => Some(expr.span),
        Repetition::Single => None,
    }
}

fn verb(instance: &Instance) -> &'static str {
    match instance.action {
        Action::Create => "will be created",
        Action::Update if !instance.doubts.is_empty() => "will be updated or replaced",
        Action::Update => "will be updated",
        Action::DeleteThenCreate | Action::CreateThenDelete => "will be replaced",
        Action::Delete => "will be destroyed",
        Action::Forget => "will be forgotten",
        Action::Read => "waits for apply",
        Action::NoOp if instance.importing.is_some() => "will be imported as it is",
        Action::NoOp if instance.previous_address.is_some() => "has only moved",
        Action::NoOp | Action::Open => "does not change",
    }
}
