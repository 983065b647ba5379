//! The planned value of an object that is created or changed.

use super::{Planner, legacy};
use crate::provider::member::{Member, is_empty_collection, is_zero};
use crate::provider::schema::{Attribute, Block, Nesting, Source};
use crate::provider::stand_in::StandInMaker;
use crate::value::{Data, Origin, Type, Value};

/// What surrounds a block, which the legacy SDK lets show in what it plans for unset attributes.
#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings {
    pub in_update: bool,
    pub in_set: bool,
}

impl Planner<'_> {
    /// `prior` is `None` for a new object and for a new block of an old one.
    pub(super) fn propose(&self, block: &Block, prior: Option<&Value>, config: &Value, place: Surroundings) -> Value {
        if config.entries().is_none() {
            return config.clone();
        }
        let entries = block.members().enumerate().map(|(at, member)| {
            let unset;
            let configured = match member.of(config, at) {
                Some(configured) => configured,
                None => {
                    unset = member.unset();
                    &unset
                }
            };
            let value = match prior.and_then(|prior| member.of(prior, at)) {
                Some(old) => self.updated(member, old, configured, config, place),
                None => self.created(member, configured, config, place),
            };
            (member.name().clone(), value)
        });
        Value::object(entries.collect())
    }

    fn created(&self, member: Member, configured: &Value, siblings: &Value, place: Surroundings) -> Value {
        let is_left_unset = self.is_legacy && place.in_update && !place.in_set && member.ty().element().is_none();
        let unknown = || if is_left_unset { member.unset() } else { Value::unknown(member.ty(), Origin::NONE) };
        match (member.attribute(), member.nested()) {
            (Some(attribute), _) if attribute.write_only => member.unset(),
            (Some(attribute), _) if !self.is_given(attribute, configured) => {
                self.initial(attribute, siblings).unwrap_or_else(unknown)
            }
            (Some(attribute), _) if attribute.facts.dropped.contains(configured) => match attribute.computed {
                true => unknown(),
                false => legacy::planned(&member.unset(), place.in_set),
            },
            (None, _) if member.is_computed() && member.is_unset(configured) => unknown(),
            (_, Some((nesting, block))) => self.propose_all(nesting, block, None, configured, place),
            (Some(attribute), _) if self.is_legacy && is_zero(configured) && configured.depth() > 0 => {
                match configured.data {
                    _ if matches!(attribute.ty.element(), Some(Type::Object(_))) => configured.clone(),
                    _ if attribute.computed => unknown(),
                    Data::List(_) => configured.clone(),
                    _ if place.in_set && configured.items().is_some() => configured.clone(),
                    _ => member.unset(),
                }
            }
            (Some(attribute), _) => self.rewritten(attribute, configured, place),
            (None, None) => configured.clone(),
        }
    }

    /// The value of an unset attribute of something new, or `None` if it is unknown.
    fn initial(&self, attribute: &Attribute, siblings: &Value) -> Option<Value> {
        let source = match &attribute.facts.source {
            None => return attribute.when_unset.clone(),
            Some(Source::Provider(setting)) => self.provider_setting(setting),
            Some(Source::Sibling(name)) => siblings.get(name),
            Some(Source::Derived) => None,
        };
        let made_up = || StandInMaker::for_arguments(self.subject, siblings).value(&attribute.name, &attribute.ty);
        Some(source.cloned().unwrap_or_else(made_up))
    }

    fn updated(&self, member: Member, old: &Value, configured: &Value, siblings: &Value, place: Surroundings) -> Value {
        let is_unset = member.is_unset(configured);
        if is_unset && member.facts().volatile {
            return Value::unknown(member.ty(), Origin::NONE);
        }
        let is_unchanged = self.is_unchanged(member, old, configured);
        match (member.attribute(), member.nested()) {
            (Some(attribute), _) if attribute.write_only => member.unset(),
            // Inside an unchanged block the framework may still make results unknown.
            (_, Some((nesting, block))) if !(is_unchanged && (is_unset || self.is_legacy)) => {
                self.propose_all(nesting, block, Some(old), configured, place)
            }
            (Some(attribute), _) if !is_unchanged => match self.wanted(attribute, configured) {
                Some(new) if new.is_null() && self.is_legacy && old.depth() > 0 => {
                    crate::provider::member::empty(&attribute.ty)
                }
                Some(new) if self.is_legacy && matches!(new.data, Data::Set(_)) => {
                    legacy::planned_set(old, self.without_aliases(attribute, new).as_ref().unwrap_or(new))
                }
                Some(new) => self.rewritten(attribute, new, place),
                None => self.created(member, configured, siblings, place),
            },
            // A zero where there was null is no change by itself, but it comes along with one.
            (Some(attribute), _) if old.is_null() && !is_empty_collection(configured) && !attribute.computed => {
                self.wanted(attribute, configured).unwrap_or(old).clone()
            }
            _ => old.clone(),
        }
    }

    fn rewritten(&self, attribute: &Attribute, value: &Value, place: Surroundings) -> Value {
        match value.as_str().and_then(|text| self.stored(attribute, text)) {
            Some(text) => Value { data: Value::string(&text).data, ..value.clone() },
            None if self.is_legacy => {
                let written_out = self.without_aliases(attribute, value);
                legacy::planned(written_out.as_ref().unwrap_or(value), place.in_set && !value.is_null())
            }
            None => value.clone(),
        }
    }

    fn propose_all(
        &self,
        nesting: Nesting,
        block: &Block,
        old: Option<&Value>,
        configured: &Value,
        place: Surroundings,
    ) -> Value {
        let inside = Surroundings { in_set: place.in_set || nesting == Nesting::Set, ..place };
        let known = |old: &&Value| old.entries().is_some();
        match (nesting, old) {
            (Nesting::Single | Nesting::Group, _) => self.propose(block, old.filter(known), configured, place),
            _ if configured.is_empty() => configured.clone(),
            (Nesting::Set, Some(old)) => {
                let has_default = |name: &str| {
                    let default = block.attribute(name).and_then(|attribute| attribute.when_unset.as_ref());
                    default.is_none_or(|default| !default.is_null() && default.as_str().is_none())
                };
                let mut matches = self.matches(block, old, configured).into_iter();
                configured.map_children(
                    &mut |_, new| match matches.next().flatten().and_then(|at| old.items()?.get(at)) {
                        Some(old) if self.is_legacy => {
                            legacy::retained(&self.propose(block, Some(old), new, inside), new, &has_default)
                        }
                        old => self.propose(block, old, new, inside),
                    },
                )
            }
            _ => configured.map_children(&mut |step, new| {
                self.propose(block, old.and_then(|old| old.child(&step)).filter(known), new, inside)
            }),
        }
    }
}
