//! One plain sentence for each instance in a chain.

use std::rc::Rc;

use super::causes::{Cause, Explainer, Stop};
use super::change;
use super::differences::{Difference, Role};
use super::search::{Source, spine};
use super::{Link, LinkKind, NamedSource};
use crate::config::Repetition;
use crate::diag::Span;
use crate::plan::{Action, ActionReason, Instance};
use crate::value::{Marks, NamedValue, Origin, Value};

impl Explainer<'_> {
    pub(super) fn link(&self, stop: &Stop) -> Link {
        let instance = self.plan.instance(stop.instance);
        let cause = self.cause_at(stop);
        let kind = instance.address.resource.mode.into();
        let location = self.span_of(instance, cause).and_then(|span| self.sources.locate(span));
        let made_from = match cause {
            Some(Cause::Argument(difference, None)) if !difference.is_unknown() => {
                self.named_sources(&difference.after)
            }
            _ => None,
        };
        Link {
            address: instance.address.text(),
            kind,
            message: self.sentence(stop, instance, cause),
            location,
            made_from,
        }
    }

    pub fn named_sources(&self, value: &Value) -> Option<Vec<NamedSource>> {
        let names = self.names_behind(value);
        let located = |name: &Rc<NamedValue>| {
            Some(NamedSource { address: name.to_string(), location: self.sources.locate(name.span)? })
        };
        Some(names.iter().rev().filter_map(located).collect::<Vec<_>>()).filter(|sources| !sources.is_empty())
    }

    pub(super) fn impure_link(&self, source: &Source) -> Option<Link> {
        let Source::Impure { function, span } = source else { return None };
        let message = format!("{function}() has no value until apply.");
        Some(Link {
            address: format!("{function}()"),
            kind: LinkKind::Function,
            message,
            location: self.sources.locate(*span),
            made_from: None,
        })
    }

    /// The line to look at for a cause, or the block's header.
    pub fn span_of(&self, instance: &Instance, cause: Option<&Cause>) -> Option<Span> {
        let declaration = instance.declaration.as_ref()?;
        let span = match cause {
            Some(Cause::Argument(difference, _)) if difference.role == Role::Expansion => repetition_span(instance),
            Some(Cause::Argument(difference, _)) => declaration.arguments.span_of(&difference.path.0),
            Some(Cause::Hold(hold)) => Some(hold.span),
            Some(Cause::Trigger(span, _)) => Some(*span),
            None => repetition_span(instance).filter(|_| is_outcounted(instance)),
        };
        span.or(Some(declaration.block.header))
    }

    fn sentence(&self, stop: &Stop, instance: &Instance, cause: Option<&Cause>) -> String {
        let address = &instance.address;
        if let Some(timing) = &instance.timing {
            return self.read_sentence(stop, timing, cause);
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
                let changed = self.plan.instance(*changed);
                format!(" because its `replace_triggered_by` names {}, which {}", changed.address, verb(changed))
            }
            None if is_outcounted(instance) => {
                self.own_reason(instance) + &self.uses(instance.expansion).unwrap_or_default()
            }
            Some(Cause::Hold(_)) | None => self.own_reason(instance),
        };
        let is_named =
            |name| matches!(cause, Some(Cause::Argument(difference, _)) if difference.argument() == Some(name));
        let unknown = stop
            .attribute
            .as_ref()
            .filter(|&name| !is_named(name) && instance.after.get(name).is_some_and(|value| !value.is_wholly_known()));
        let consequence = match unknown {
            Some(name) if because.is_empty() => format!(", so its `{name}` is not known until apply"),
            Some(name) => format!("; that leaves its `{name}` unknown"),
            None => String::new(),
        };
        let moved = self.move_sentence(stop.instance).unwrap_or_default();
        format!("{address} {}{because}{consequence}.{moved}", verb(instance))
    }

    fn own_reason(&self, instance: &Instance) -> String {
        let why = match instance.reason {
            _ if self.plan.destroy => "the plan is run with -destroy",
            _ if instance.action == Action::Create && instance.last_applied.is_some() => {
                return format!(" again, because it was deleted outside {}", self.plan.release.product_name());
            }
            _ if instance.deposed.is_some() => "it is left over from a replacement that did not finish",
            Some(ActionReason::ReplaceBecauseTainted) => "the state marks it as tainted",
            Some(ActionReason::ReplaceByRequest) => "the plan is run with -replace",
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
            Some(ActionReason::ForgotBecauseDestroyInConfig) => "it is dropped, and its block says `destroy = false`",
            Some(ActionReason::ForgotBecauseDestroyInState) => "its block, which said `destroy = false`, is gone",
            _ if instance.action == Action::Forget && instance.declaration.is_some() => {
                "its block says `destroy = false`"
            }
            _ if instance.action == Action::Forget => "a `removed` block says not to destroy it",
            _ if instance.action == Action::Delete => "the configuration no longer declares it",
            _ if !instance.replace_paths.is_empty() => {
                // A longer path may hold a key of something sensitive.
                let name = instance.replace_paths.iter().find_map(|path| path.0.first()?.name());
                return name
                    .map(|name| format!(" because its provider cannot change `{name}` in place"))
                    .unwrap_or_default();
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

    pub(super) fn argument_clause(
        &self,
        instance: &Instance,
        difference: &Difference,
        source: Option<&Source>,
    ) -> String {
        let Difference { path, before, after, .. } = difference;
        match source {
            Some(Source::Impure { function, span }) => {
                let own = instance.declaration.as_ref().map(|declaration| declaration.block.span);
                let at = self.place(*span).filter(|_| own.is_none_or(|own| !own.contains(*span))).unwrap_or_default();
                format!("`{path}` is made from {function}(){at}, which has no value until apply")
            }
            _ if difference.is_unknown() => format!("`{path}` is not known until apply"),
            None if difference.undoes_drift(instance) => {
                let product = self.plan.release.product_name();
                format!("`{path}` was changed outside {product}, and goes back to {}", after.brief())
            }
            _ => {
                let is_unset = difference.role == Role::Unset;
                let unset = if is_unset { ", which the configuration leaves to the provider," } else { "" };
                let assumed = if after.deep_marks().intersects(Marks::STAND_IN) { ", going by a stand-in" } else { "" };
                let uses = self.uses(after.origin).filter(|_| source.is_none()).unwrap_or_default();
                format!("`{path}`{unset} {}{assumed}{uses}", change::describe(before, after))
            }
        }
    }

    /// The variable or local at the far end of an edited value, where the edit itself may well be.
    fn uses(&self, origin: Origin) -> Option<String> {
        let mut route = Vec::new();
        spine(&self.plan.provenance, origin, 64, &mut route);
        let name = route.last()?;
        let place = self.place(name.span).unwrap_or_default();
        Some(format!(" (it uses {name}{place})"))
    }

    /// Such as ` at main.tf:3`.
    fn place(&self, span: Span) -> Option<String> {
        self.sources.locate(span).map(|at| format!(" at {}:{}", at.file, at.start.line))
    }
}

fn is_outcounted(instance: &Instance) -> bool {
    matches!(instance.reason, Some(ActionReason::DeleteBecauseCountIndex | ActionReason::DeleteBecauseEachKey))
}

fn repetition_span(instance: &Instance) -> Option<Span> {
    match &instance.declaration.as_ref()?.block.repetition {
        Repetition::Count(expr) | Repetition::ForEach(expr) | Repetition::Enabled(expr) => Some(expr.span),
        Repetition::Single => None,
    }
}

pub(super) fn verb(instance: &Instance) -> &'static str {
    match instance.action {
        Action::Create => "will be created",
        Action::Update if !instance.doubts.is_empty() => "will be updated or replaced",
        Action::Update => "will be updated",
        Action::DeleteThenCreate | Action::CreateThenDelete => "will be replaced",
        Action::ForgetThenCreate | Action::CreateThenForget => "will be replaced, and the old object kept",
        Action::Delete => "will be destroyed",
        Action::Forget => "will be forgotten",
        Action::Read => "is not read until apply",
        Action::NoOp if instance.importing.is_some() => "will be imported as it is",
        Action::NoOp if instance.previous_address.is_some() => "has only moved",
        Action::NoOp | Action::Open => "does not change",
    }
}
