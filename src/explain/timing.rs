//! In words: why a data source is read during plan, or waits for apply.

use super::causes::{Cause, Explainer, Stop};
use super::search::Source;
use super::words::verb;
use crate::addr::{InstanceId, Key};
use crate::diag::FileId;
use crate::eval::reference_text;
use crate::plan::{Action, ActionReason, Hold, Instance, Route, Timing};
use crate::release::Rule;

impl Explainer<'_> {
    /// Why a data source is read when it is, without its name.
    pub fn timing(&self, id: InstanceId) -> String {
        let instance = self.plan.instance(id);
        let cause = self.cause_at(&Stop { instance: id, attribute: None });
        let reason =
            instance.timing.as_ref().map(|timing| self.timing_clause(instance, timing, cause)).unwrap_or_default();
        let (first, rest) = reason.split_at(reason.chars().next().map_or(0, char::len_utf8));
        [&first.to_ascii_uppercase(), rest, "."].concat()
    }

    pub(super) fn read_sentence(&self, stop: &Stop, timing: &Timing, cause: Option<&Cause>) -> String {
        let instance = self.plan.instance(stop.instance);
        let address = &instance.address;
        if timing.deferred {
            return format!(
                "{address} is not read until apply, because {}.",
                self.timing_clause(instance, timing, cause)
            );
        }
        let how = match (cause, &timing.last_result) {
            _ if stop.attribute.is_none() => {
                let fails = if timing.failed { ", and fails" } else { "" };
                format!("{fails}: {}", self.timing_clause(instance, timing, cause))
            }
            (Some(Cause::Argument(difference, _)), None) => {
                format!(", and its `{}` comes from something that changes", difference.path)
            }
            (Some(Cause::Argument(difference, source)), _) => {
                format!(" with new arguments: {}", self.argument_clause(instance, difference, source.as_ref()))
            }
            (_, None) => ", and gives a value that was not in use before".into(),
            _ => ", and gives a new result".into(),
        };
        format!("{address} is read during plan{how}.")
    }

    fn timing_clause(&self, instance: &Instance, timing: &Timing, cause: Option<&Cause>) -> String {
        match cause {
            Some(Cause::Hold(hold)) => self.hold_clause(instance, hold),
            _ if !timing.deferred => self.early_clause(instance, timing, cause),
            Some(Cause::Argument(difference, Some(Source::Attribute { instance, name }))) => {
                format!(
                    "its `{}` comes from {}.{name}, which is not known yet",
                    difference.path,
                    self.address(*instance)
                )
            }
            Some(Cause::Argument(difference, source)) => {
                format!("its {}", self.argument_clause(instance, difference, source.as_ref()))
            }
            _ if instance.reason == Some(ActionReason::ReadBecauseConfigUnknown) => {
                "an argument is not known yet".into()
            }
            _ if self.plan.release.has(Rule::RefreshPhase) => {
                "this release reads in a refresh before the plan, when something that it needs did not exist yet".into()
            }
            _ => "something that it waits for has a change pending".into(),
        }
    }

    fn early_clause(&self, instance: &Instance, timing: &Timing, cause: Option<&Cause>) -> String {
        let release = self.plan.release;
        let clause = match cause {
            _ if timing.stale => {
                "the refresh reads it with its old arguments, and this release keeps that result until the next run"
            }
            _ if self.plan.destroy => "a destroy plan starts by reading what an ordinary plan would read",
            _ if instance.reason == Some(ActionReason::ReadBecauseCheckNested) => {
                "its arguments are known, and as part of a check block it is read again at apply"
            }
            _ if instance.action == Action::Read => {
                "its arguments are known only after the refresh, so this release reads it then and lists the result as <="
            }
            _ if !timing.read_during_plan && !timing.failed => {
                "without a refresh, this release keeps the result that the state holds"
            }
            Some(Cause::Argument(difference, Some(Source::Attribute { instance: from, .. })))
                if self.plan.instance(*from).timing.is_none() && self.plan.instance(*from).action != Action::NoOp =>
            {
                let from = self.plan.instance(*from);
                let rule = match release.has(Rule::DirectReferenceDefers) {
                    true => "only a direct reference makes a read wait",
                    false => "on this release a known value does not make a read wait",
                };
                return format!(
                    "its `{}` comes from {}, which {}, but {rule}",
                    difference.path,
                    from.address,
                    verb(from)
                );
            }
            _ if release.has(Rule::DependsOnAlwaysDefers) => "its arguments are known, and it has no `depends_on`",
            _ => "its arguments are known, and nothing that it waits for has a change pending",
        };
        clause.into()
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
            Some(reference_text(reference, reference.steps.len()))
        };
        from_graph().unwrap_or_else(|| self.sources.text(hold.span).trim_matches('"').into())
    }

    fn hold_clause(&self, instance: &Instance, hold: &Hold) -> String {
        let named = self.entry(instance, hold);
        let Some(pending) = hold.pending else {
            return format!("it has `depends_on = [{named}]`, which on this release defers a read in every plan");
        };
        let (other, what) = (self.address(pending), verb(self.plan.instance(pending)));
        let starts_with = |name: String| {
            named.strip_prefix(&name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', '.']))
        };
        let is_named = starts_with(other.resource.to_string());
        let is_inside = other.module.steps().iter().any(|step| starts_with(format!("module.{}", step.name)));
        let owner = match hold.route {
            Route::ModuleDependsOn => "its module is called with",
            Route::WholeModule => "it refers to the whole of a module that is called with",
            _ => "it has",
        };
        match hold.route {
            Route::Condition => format!("its condition makes it wait for everything upstream, where {other} {what}"),
            // Before 1.1 a reference also watches what is behind the resource that it names.
            Route::Reference
                if hold.rule == Some(Rule::DirectReferenceDefers)
                    && !is_named
                    && self.plan.release.has(Rule::WatchesAreTransitive) =>
            {
                format!("it refers directly to a resource that is, or depends on, {other}, which {what}")
            }
            Route::Reference if other.key == Key::None => format!("it refers directly to {other}, which {what}"),
            Route::Reference => format!("it refers directly to {}, and {other} {what}", other.resource),
            _ if is_named && other.key == Key::None => format!("{owner} `depends_on = [{named}]`, and that {what}"),
            _ if is_named => format!("{owner} `depends_on = [{named}]`, and {other} {what}"),
            _ if is_inside => format!("{owner} `depends_on = [{named}]`, and {other}, which is in that module, {what}"),
            _ => format!("{owner} `depends_on = [{named}]`, which in turn depends on {other}, and that {what}"),
        }
    }
}
