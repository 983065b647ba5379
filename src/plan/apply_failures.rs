//! Why the apply of a plan that succeeded can fail: a known value changes, or a new object needs the old one's name.

use super::walk::Walk;
use super::{Action, Instance, traces_behind};
use crate::Str;
use crate::addr::InstanceAddr;
use crate::diag::{Diagnostic, Span};
use crate::provider::member::is_empty_collection;
use crate::provider::overlay::Fact;
use crate::release::Rule;
use crate::value::{Data, Marks, PathStep, Trace, Value};

pub struct ApplyFailure {
    pub address: InstanceAddr,
    pub attribute: Str,
    pub kind: FailureKind,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    /// An expression gives another value than it did during plan.
    ArgumentChanged,
    /// The same, on a release that notices it in the function itself.
    ResultChanged,
    /// The provider planned without settings that it now has.
    ProviderChanged,
    NameTaken,
}

/// Compares an instance's plan with its `config` and its `after` as they are worked out again during apply.
/// `blank_provider` is the header of its provider block, if that was partly unknown during plan.
pub(super) fn find(
    walk: &Walk,
    planned: &Instance,
    config: &Value,
    after: &Value,
    blank_provider: Option<Span>,
) -> Option<ApplyFailure> {
    let differs = |old: &Value, new: &Value, name: &str| old.get(name).zip(new.get(name)).is_some_and(contradicts);
    let names = || after.entries().unwrap_or_default().iter().map(|(name, _)| name);
    let changed = |name: &&Str| differs(&planned.after, after, name);
    let argument = || names().filter(|name| differs(&planned.config, config, name)).find(changed);
    let setting = || blank_provider.and_then(|_| names().find(changed));
    let (attribute, kind) = (argument().map(|name| (name, change_in(walk, planned, config, name))))
        .or_else(|| Some((setting()?, FailureKind::ProviderChanged)))
        .or_else(|| Some((&taken_name(planned, after)?.attribute, FailureKind::NameTaken)))?;
    let declaration = planned.declaration.as_ref()?;
    let span = match kind {
        FailureKind::ProviderChanged => blank_provider,
        _ => declaration.arguments.span_of(&[PathStep::Attribute(attribute.clone())]),
    };
    let span = span.unwrap_or(declaration.block.header);
    Some(ApplyFailure { address: planned.address.clone(), attribute: attribute.clone(), kind, span })
}

/// A call that failed during plan, inside `try` or `can`, left no result to compare with.
fn change_in(walk: &Walk, planned: &Instance, config: &Value, argument: &Str) -> FailureKind {
    let own =
        planned.declaration.as_ref().and_then(|it| it.arguments.span_of(&[PathStep::Attribute(argument.clone())]));
    let behind = traces_behind(&walk.context.provenance, &config.or_null(argument)).into_iter();
    let named = behind.filter_map(|trace| if let Trace::Named { name, .. } = trace { Some(name.span) } else { None });
    let mut texts = named.chain(own).map(|span| walk.context.sources.text(span));
    let is_tried = texts.any(|text| text.contains("try(") || text.contains("can("));
    if walk.has(Rule::FileResultsAreChecked) && !is_tried {
        FailureKind::ResultChanged
    } else {
        FailureKind::ArgumentChanged
    }
}

/// Whether a value surely differs from a known part of what was planned.
fn contradicts((planned, new): (&Value, &Value)) -> bool {
    if planned.is_unknown() || new.is_unknown() || planned.is_stand_in() || planned == new {
        return false;
    }
    let is_blank = |value: &Value| {
        value.is_null()
            || is_empty_collection(value)
            || value.as_str().is_some_and(|text| matches!(text.trim(), "" | "{}" | "[]"))
    };
    match &planned.data {
        // What we made up may be what was planned, unless it is random or nothing was planned.
        _ if new.is_stand_in() && !new.marks.intersects(Marks::RANDOM) => is_blank(planned) && !is_blank(new),
        Data::Set(_) => {
            [planned, new].iter().all(|set| set.is_wholly_known() && !set.deep_marks().intersects(Marks::STAND_IN))
        }
        _ if planned.depth() == 0 || planned.len() != new.len() => true,
        _ => planned.steps().any(|(step, old)| new.child(&step).is_none_or(|new| contradicts((old, new)))),
    }
}

fn taken_name<'a>(planned: &'a Instance, after: &Value) -> Option<&'a Fact> {
    let fact = planned.unique_name().filter(|_| planned.action == Action::CreateThenDelete)?;
    let mut arguments = planned.config.entries()?.iter().filter(|(_, value)| !value.is_null()).map(|(name, _)| name);
    let moves = |name: &Str| is_in_name(fact, name) && planned.before.get(name) != after.get(name);
    (!arguments.any(moves)).then_some(fact)
}

/// Whether an argument is the unique name, or says where that must be unique. A `*` stands for any start.
pub fn is_in_name(fact: &Fact, argument: &str) -> bool {
    let fits = |scope: &str| scope.strip_prefix('*').map_or(scope == argument, |end| argument.ends_with(end));
    *fact.attribute == *argument || fact.clause().words.split(',').any(fits)
}

impl Instance {
    /// The fact about the name that it is given, if no two objects can have that name.
    pub fn unique_name(&self) -> Option<&Fact> {
        let fact = self.facts("unique").find(|fact| self.config.given(&fact.attribute).is_some())?;
        (fact.clause().words != "never" && self.config.text(&fact.attribute) != Some("")).then_some(fact)
    }
}

impl ApplyFailure {
    pub fn summary(&self) -> &'static str {
        match self.kind {
            FailureKind::ArgumentChanged | FailureKind::ProviderChanged => "Provider produced inconsistent final plan",
            FailureKind::ResultChanged => "Error in function call",
            FailureKind::NameTaken => "Object already exists",
        }
    }

    pub fn detail(&self) -> String {
        let ApplyFailure { address, attribute, .. } = self;
        match self.kind {
            FailureKind::ArgumentChanged | FailureKind::ResultChanged => format!(
                "`{attribute}` of {address} was known during plan, and has another value during apply, because a function reads a file that the apply writes."
            ),
            FailureKind::ProviderChanged => format!(
                "The provider planned `{attribute}` of {address} without the settings that were unknown, and gives it another value once it has them."
            ),
            FailureKind::NameTaken => format!(
                "{address} is created before the old object is destroyed, and the old one still has that `{attribute}`."
            ),
        }
    }

    pub(super) fn diagnostic(&self) -> Diagnostic {
        Diagnostic::error(self.summary(), self.detail()).at(self.span)
    }
}
