//! The immediate causes of what happens to each instance. Instances are decided in dependency order,
//! so one pass in that order always finds an instance's sources already worked out.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::differences::{self, Difference, Role};
use super::moves::MissingMoves;
use super::rivals::Rivals;
use super::search::{Search, SearchGoal, Source, names_behind};
use crate::Str;
use crate::addr::InstanceId;
use crate::diag::Span;
use crate::plan::{Action, ActionReason, Hold, Instance, Plan};
use crate::source::Sources;
use crate::value::{NamedValue, Value};

#[derive(Clone)]
pub enum Cause {
    /// With no source, the argument itself was edited, or a variable or local behind it.
    Argument(Difference, Option<Source>),
    Hold(Hold),
    /// A `replace_triggered_by` entry.
    Trigger(Span, InstanceId),
}

/// An instance, and the attribute of it that matters to whatever led here.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Stop {
    pub instance: InstanceId,
    pub attribute: Option<Str>,
}

#[derive(Default)]
struct Account {
    /// The most telling first.
    causes: Vec<Cause>,
    /// How many of the first causes bring about the action. The rest only bear on single attributes.
    decisive: usize,
    /// Nothing but a deferred read is behind it.
    only_because_deferred: bool,
    /// A result that was read during plan has new arguments.
    has_new_result: bool,
    /// For a read made during plan: an argument from a resource whose change it does not wait for.
    overtaking: Option<Cause>,
}

pub struct Explainer<'a> {
    pub(super) plan: &'a Plan,
    pub(super) sources: &'a Sources,
    accounts: Vec<Account>,
    /// The instances so far that a smaller `count` or `for_each` drops.
    pub(super) dropped: Vec<InstanceId>,
    /// One for each [`SearchGoal`].
    pub(super) searches: [RefCell<Search>; 5],
    pub(super) missing_moves: OnceCell<MissingMoves>,
    pub(super) rivals: OnceCell<Rivals>,
}

impl Cause {
    /// The instance that this cause leads on to.
    pub fn upstream(&self) -> Option<InstanceId> {
        self.next().map(|stop| stop.instance)
    }

    pub(super) fn next(&self) -> Option<Stop> {
        match self {
            Cause::Argument(_, source) => source.as_ref()?.stop(),
            Cause::Hold(hold) => Some(Stop { instance: hold.pending?, attribute: None }),
            Cause::Trigger(_, instance) => Some(Stop { instance: *instance, attribute: None }),
        }
    }
}

impl Source {
    pub(super) fn stop(&self) -> Option<Stop> {
        let Source::Attribute { instance, name } = self else { return None };
        Some(Stop { instance: *instance, attribute: Some(name.clone()) })
    }
}

impl<'a> Explainer<'a> {
    pub fn new(plan: &'a Plan, sources: &'a Sources) -> Self {
        let mut explainer = Explainer {
            plan,
            sources,
            accounts: Vec::with_capacity(plan.instances.len()),
            dropped: Vec::new(),
            searches: Default::default(),
            missing_moves: OnceCell::new(),
            rivals: OnceCell::new(),
        };
        for instance in &plan.instances {
            let account = if instance.timing.is_some() {
                explainer.read_account(instance)
            } else {
                explainer.change_account(instance)
            };
            if let Some(
                ActionReason::DeleteBecauseCountIndex
                | ActionReason::DeleteBecauseEachKey
                | ActionReason::DeleteBecauseNoModule,
            ) = instance.reason
            {
                explainer.dropped.push(InstanceId(explainer.accounts.len() as u32));
            }
            explainer.accounts.push(account);
        }
        explainer
    }

    /// What brings about the instance's action, the most telling first. Empty when the action needs no cause.
    pub fn causes(&self, id: InstanceId) -> &[Cause] {
        let account = &self.accounts[id.0 as usize];
        &account.causes[..account.decisive]
    }

    /// Those, and then whatever else makes an argument unknown or different.
    pub fn all_causes(&self, id: InstanceId) -> &[Cause] {
        &self.accounts[id.0 as usize].causes
    }

    /// Whether the instance's change, or its deferral, would not be there if no read had been held back.
    pub fn only_because_deferred(&self, id: InstanceId) -> bool {
        self.accounts.get(id.0 as usize).is_some_and(|account| account.only_because_deferred)
    }

    /// The variables, locals and outputs that a value was made from, the nearest first.
    pub fn names_behind(&self, value: &Value) -> Vec<Rc<NamedValue>> {
        names_behind(&self.plan.provenance, self.plan.provenance.gather(value))
    }

    /// The cause to follow from a stop: that of its attribute if that is an argument, or else that of its action.
    pub(super) fn cause_at(&self, stop: &Stop) -> Option<&Cause> {
        let sets_attribute = |cause: &&Cause| matches!(cause, Cause::Argument(difference, _) if stop.attribute.is_some() && difference.role != Role::Unset && difference.argument() == stop.attribute.as_ref());
        let cause = self.all_causes(stop.instance).iter().find(sets_attribute).or(self.causes(stop.instance).first());
        match stop.attribute {
            None if cause.is_none_or(|cause| cause.upstream().is_none()) => self.overtaking(stop.instance).or(cause),
            _ => cause,
        }
    }

    pub(super) fn overtaking(&self, id: InstanceId) -> Option<&Cause> {
        self.accounts[id.0 as usize].overtaking.as_ref()
    }

    pub(super) fn has_new_result(&self, id: InstanceId) -> bool {
        self.accounts.get(id.0 as usize).is_some_and(|account| account.has_new_result)
    }

    fn argument_causes(&self, instance: &Instance, before: Option<&Value>) -> Vec<Cause> {
        let differences = differences::find(instance, before, &self.plan.provenance);
        let cause = |difference: Difference| match self.source_of(&difference.after) {
            None if self.holds_new_result(&difference) && !difference.undoes_drift(instance) => {
                let source = self.source(SearchGoal::Reread, difference.after.origin);
                Cause::Argument(Difference { role: Role::Reread, ..difference }, source)
            }
            source => {
                let source = source.or_else(|| self.dropped_source(&difference));
                Cause::Argument(difference, source)
            }
        };
        differences.into_iter().map(cause).collect()
    }

    fn is_only_deferred(&self, cause: &Cause) -> bool {
        let may_be_real = matches!(cause, Cause::Argument(difference, _) if !difference.is_unknown() || self.unseen(difference).is_some_and(|what| !what.is_empty()));
        !may_be_real && cause.upstream().is_some_and(|id| self.only_because_deferred(id))
    }

    /// An edit to the instance itself is enough to explain it; then come real changes elsewhere.
    fn weight(&self, cause: &Cause) -> u8 {
        match cause {
            _ if is_unset(cause) => 4,
            Cause::Argument(difference, None)
                if !difference.is_unknown() && self.unseen(difference).is_none_or(|what| what.is_empty()) =>
            {
                0
            }
            _ if self.is_only_deferred(cause) => 3,
            _ if cause.upstream().is_some() => 1,
            _ => 2,
        }
    }

    fn change_account(&self, instance: &Instance) -> Account {
        let is_in_place = instance.action == Action::Update;
        let mut causes = match instance.action {
            Action::Create => self.argument_causes(instance, None),
            action if is_in_place || action.is_replace() => self.argument_causes(instance, Some(&instance.before)),
            Action::Delete => return self.removal_account(instance),
            _ => return Account::default(),
        };
        let forces = |cause: &Cause| matches!(cause, Cause::Argument(difference, _) if difference.forces_replacement);
        causes.sort_by_cached_key(|cause| (!forces(cause), self.weight(cause)));
        // What the provider sets mostly follows from the arguments, as `tags_all` does from `tags`.
        if causes.first().is_some_and(|first| !is_unset(first)) {
            causes.retain(|cause| !is_unset(cause));
        }
        let forcing = causes.iter().filter(|cause| forces(cause)).count();
        let decisive = match (instance.triggered_by, instance.reason) {
            _ if instance.action == Action::Create => 0,
            (_, Some(ActionReason::ReplaceBecauseTainted | ActionReason::ReplaceByRequest))
            | (None, Some(ActionReason::ReplaceByTriggers)) => 0,
            (Some((span, changed)), _) => {
                causes.insert(0, Cause::Trigger(span, changed));
                1 + forcing
            }
            // A provider may blame an attribute that it derives from the one that changed.
            _ if is_in_place || forcing == 0 => causes.len(),
            _ => forcing,
        };
        let only_because_deferred = decisive > 0 && causes[..decisive].iter().all(|cause| self.is_only_deferred(cause));
        Account { causes, decisive, only_because_deferred, ..Account::default() }
    }

    /// An instance may go because its `count` or `for_each` is made from something that changes.
    fn removal_account(&self, instance: &Instance) -> Account {
        use ActionReason::*;
        let argument = match instance.reason {
            Some(DeleteBecauseCountIndex) => "count",
            Some(DeleteBecauseEachKey) => "for_each",
            Some(DeleteBecauseEnabledFalse) => "enabled",
            Some(DeleteBecauseNoModule) => "module",
            _ => return Account::default(),
        };
        let value = Value::bool(true).with_origin(instance.expansion);
        let cause = self
            .source_of(&value)
            .map(|source| Cause::Argument(Difference::of_whole(argument.into(), value, Role::Expansion), Some(source)));
        Account { decisive: usize::from(cause.is_some()), causes: Vec::from_iter(cause), ..Account::default() }
    }

    fn read_account(&self, instance: &Instance) -> Account {
        let Some(timing) = &instance.timing else { return Account::default() };
        let is_unknown = |cause: &Cause| matches!(cause, Cause::Argument(difference, _) if difference.is_unknown());
        let mut causes = self.argument_causes(instance, timing.last_result.as_ref());
        // The stored result holds the provider's defaults where the configuration has nothing.
        causes.retain(|cause| !matches!(cause, Cause::Argument(difference, _) if difference.after.is_null() || difference.role == Role::Unset));
        if timing.last_result.is_none() {
            causes.extend(self.changed_arguments(instance, timing.deferred));
        }
        if !timing.deferred {
            causes.sort_by_key(|cause| cause.upstream().is_none());
            return Account {
                has_new_result: !causes.is_empty(),
                decisive: causes.len(),
                causes,
                overtaking: self.overtaken_change(instance),
                only_because_deferred: false,
            };
        }
        let only_because_deferred = causes.iter().all(|cause| self.is_only_deferred(cause));
        causes.extend(timing.holds.iter().cloned().map(Cause::Hold));
        causes.sort_by_key(|cause| match cause {
            Cause::Argument(..) if is_unknown(cause) => (0, self.weight(cause)),
            Cause::Argument(..) => (2, 0),
            _ => (1, self.weight(cause)),
        });
        let decisive = causes.iter().filter(|cause| is_unknown(cause) || matches!(cause, Cause::Hold(_))).count();
        Account { causes, decisive, only_because_deferred, ..Account::default() }
    }

    /// With no earlier result to compare, the arguments that were made from something that changes.
    /// They must show it if the read is deferred, since most often it is another part of a map that changes.
    fn changed_arguments(&self, instance: &Instance, must_show: bool) -> Vec<Cause> {
        let nothing = Value::object(Vec::new());
        let known = differences::find(instance, Some(&nothing), &self.plan.provenance)
            .into_iter()
            .filter(|it| !it.is_unknown() && it.role != Role::Unset);
        let cause = |difference: Difference| {
            let source =
                self.source_of(&difference.after).filter(|it| !must_show || self.shows_change(&difference, it))?;
            Some(Cause::Argument(difference, Some(source)))
        };
        known.filter_map(cause).collect()
    }

    fn overtaken_change(&self, read: &Instance) -> Option<Cause> {
        let provenance = &self.plan.provenance;
        read.config.entries()?.iter().find_map(|(name, value)| {
            let origin = provenance.gather(value);
            let source = self.source(SearchGoal::Pending, origin)?;
            Some(Cause::Argument(
                Difference::of_whole(name.clone(), value.clone().with_origin(origin), Role::Overtaking),
                Some(source),
            ))
        })
    }
}

fn is_unset(cause: &Cause) -> bool {
    matches!(cause, Cause::Argument(difference, _) if difference.role == Role::Unset)
}
