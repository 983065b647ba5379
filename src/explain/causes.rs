//! The immediate causes of what happens to each instance. Instances are decided in dependency order,
//! so one pass in that order always finds an instance's sources already worked out.

use std::cell::RefCell;

use super::differences::{self, Difference};
use super::search::{Rank, Search, Source};
use crate::Str;
use crate::addr::InstanceId;
use crate::diag::Span;
use crate::plan::{Action, ActionReason, Hold, Instance, Plan};
use crate::source::Sources;
use crate::value::Value;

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
}

pub struct Explainer<'a> {
    pub(super) plan: &'a Plan,
    pub(super) sources: &'a Sources,
    accounts: Vec<Account>,
    pub(super) unknowns: RefCell<Search>,
    pub(super) changes: RefCell<Search>,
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
            unknowns: RefCell::default(),
            changes: RefCell::default(),
        };
        for instance in &plan.instances {
            let account = if instance.timing.is_some() {
                explainer.read_account(instance)
            } else {
                explainer.change_account(instance)
            };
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

    /// The cause to follow from a stop: that of its attribute if that is an argument, or else that of its action.
    pub(super) fn cause_at(&self, stop: &Stop) -> Option<&Cause> {
        let sets_attribute = |cause: &&Cause| matches!(cause, Cause::Argument(difference, _) if stop.attribute.is_some() && difference.path.0.first().and_then(|step| step.name()) == stop.attribute.as_ref());
        self.all_causes(stop.instance).iter().find(sets_attribute).or(self.causes(stop.instance).first())
    }

    /// What makes a value unknown or, if it is known, the changed attribute that it was made from.
    pub fn source_of(&self, value: &Value) -> Option<Source> {
        let provenance = &self.plan.provenance;
        if value.is_wholly_known() {
            self.changes.borrow_mut().source(provenance, value.origin, &|source| self.rank_as_change(source))
        } else {
            self.unknowns.borrow_mut().source(provenance, value.origin, &|source| self.rank_as_unknown(source))
        }
    }

    /// A real change outranks one that a deferred read brings about, since it would be there anyway.
    fn rank_as_unknown(&self, source: &Source) -> Rank {
        let Source::Attribute { instance, name } = source else { return 2 };
        let after = &self.plan.instance(*instance).after;
        match after
            .get(name)
            .map_or(!after.is_wholly_known() || self.plan.instance(*instance).action != Action::NoOp, |value| {
                !value.is_wholly_known()
            }) {
            false => 0,
            true if self.only_because_deferred(*instance) => 1,
            true => 3,
        }
    }

    fn rank_as_change(&self, source: &Source) -> Rank {
        let Source::Attribute { instance: id, name } = source else { return 0 };
        let instance = self.plan.instance(*id);
        let differs = |before: &Value| before.get(name) != instance.after.get(name);
        match &instance.timing {
            Some(timing) => Rank::from(
                timing
                    .last_result
                    .as_ref()
                    .map_or(self.accounts.get(id.0 as usize).is_some_and(|account| account.has_new_result), differs),
            ),
            None => 2 * Rank::from(instance.action != Action::NoOp && differs(&instance.before)),
        }
    }

    fn argument_causes(&self, instance: &Instance, before: Option<&Value>) -> Vec<Cause> {
        let differences = differences::find(instance, before, &self.plan.provenance);
        differences
            .into_iter()
            .map(|difference| (self.source_of(&difference.after), difference))
            .map(|(source, difference)| Cause::Argument(difference, source))
            .collect()
    }

    fn is_only_deferred(&self, cause: &Cause) -> bool {
        let is_known = matches!(cause, Cause::Argument(difference, _) if !difference.is_unknown());
        !is_known && cause.upstream().is_some_and(|id| self.only_because_deferred(id))
    }

    /// An edit to the instance itself is enough to explain it; then come real changes elsewhere.
    fn weight(&self, cause: &Cause) -> u8 {
        match cause {
            Cause::Argument(difference, None) if !difference.is_unknown() => 0,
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
            _ => return Account::default(),
        };
        let forces = |cause: &Cause| matches!(cause, Cause::Argument(difference, _) if difference.forces_replacement);
        causes.sort_by_key(|cause| (!forces(cause), self.weight(cause)));
        let forcing = causes.iter().filter(|cause| forces(cause)).count();
        let decisive = match (instance.triggered_by, instance.reason) {
            _ if instance.action == Action::Create => 0,
            (_, Some(ActionReason::ReplaceBecauseTainted | ActionReason::ReplaceByRequest)) => 0,
            (Some((span, changed)), _) => {
                causes.insert(0, Cause::Trigger(span, changed));
                1 + forcing
            }
            // A provider may blame an attribute that it derives from the one that changed.
            _ if is_in_place || forcing == 0 => causes.len(),
            _ => forcing,
        };
        let only_because_deferred = decisive > 0 && causes[..decisive].iter().all(|cause| self.is_only_deferred(cause));
        Account { causes, decisive, only_because_deferred, has_new_result: false }
    }

    fn read_account(&self, instance: &Instance) -> Account {
        let Some(timing) = &instance.timing else { return Account::default() };
        let is_unknown = |cause: &Cause| matches!(cause, Cause::Argument(difference, _) if difference.is_unknown());
        let mut causes = self.argument_causes(instance, timing.last_result.as_ref());
        // The stored result holds the provider's defaults where the configuration has nothing.
        causes.retain(|cause| !matches!(cause, Cause::Argument(difference, _) if difference.after.is_null()));
        if timing.last_result.is_none() && !timing.deferred {
            causes.extend(self.changed_arguments(instance));
        }
        if !timing.deferred {
            causes.sort_by_key(|cause| cause.upstream().is_none());
            return Account {
                has_new_result: !causes.is_empty(),
                decisive: causes.len(),
                causes,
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
        Account { causes, decisive, only_because_deferred, has_new_result: false }
    }

    /// With no earlier result to compare, the arguments that were made from something that changes.
    fn changed_arguments(&self, instance: &Instance) -> Vec<Cause> {
        let nothing = Value::object(Vec::new());
        let mut causes = self.argument_causes(instance, Some(&nothing));
        causes.retain(|cause| cause.upstream().is_some());
        causes
    }
}
