//! Types that no schema describes, planned from their configuration alone.
//!
//! Their objects are open: an attribute that they lack reads as unknown until the object exists, then as a stand-in.

use super::fields::{Fields, is_zero};
use super::stand_in::Inventor;
use super::{Doubt, PlannedChange, Preset, Subject, marks};
use crate::gather::Gather;
use crate::value::{Entry, Lacking, Marks, Origin, Path, PathStep, Type, Value};

pub(super) fn plan(subject: &Subject, prior: Option<&Value>, config: &Value) -> PlannedChange {
    let arguments = || entries(config).iter().filter(|(_, value)| !value.is_null()).cloned();
    let Some(prior) = prior else {
        let id = ("id".into(), Value::unknown(Type::String, Origin::NONE));
        return open(std::iter::once(id).chain(arguments()).gather(), Lacking::Unknown).into();
    };
    let changed: Vec<_> = arguments().filter(|(name, new)| !satisfies(prior.get(name), new)).gather();
    // In a real state an argument that is no longer set looks just like a result. In ours, results are stand-ins.
    let is_simulated = prior.get("id").is_some_and(Value::is_stand_in);
    let is_removed =
        |(name, old): &&Entry| is_simulated && !old.is_stand_in() && !is_zero(old) && config.given(name).is_none();
    let removed = entries(prior).iter().filter(is_removed).map(|(name, old)| (name.clone(), Value::null(old.ty())));
    let changed: Vec<_> = changed.into_iter().chain(removed).gather();
    let doubt = |(name, _): &Entry| Doubt {
        path: Path(vec![PathStep::Attribute(name.clone())]),
        why: format!("{name} changes, and nothing is known of how the provider changes a {}.", subject.type_name()),
    };
    let doubts = changed.iter().map(doubt).gather();
    let after = Value::object(entries(prior).iter().cloned().chain(changed).gather());
    PlannedChange { after: opened(&marks::with_marks_of(&after, config)), replace_paths: Vec::new(), doubts }
}

pub(super) fn apply(subject: &Subject, planned: &Value, preset: &Preset) -> Value {
    let pinned = preset.pin.map(entries).unwrap_or_default().iter();
    let known = entries(planned).iter().filter(|(_, value)| !value.is_unknown());
    let all = Value::object(entries(planned).iter().chain(pinned).chain(known).cloned().gather());
    opened(&Inventor::for_new_object(subject, planned).known("", &all))
}

pub(super) fn read(subject: &Subject, config: &Value, preset: &Preset) -> Value {
    let arguments = || entries(config).iter().filter(|(_, value)| !value.is_null());
    let stored = preset.stored.filter(|stored| has_arguments(stored, config));
    let id = ("id".into(), Inventor::for_arguments(subject, config).value("id", &Type::String));
    let known = [stored, preset.pin].into_iter().flatten().flat_map(entries).chain(arguments()).cloned();
    open(std::iter::once(id).chain(known).gather(), Lacking::StandIn)
}

pub(super) fn has_arguments(stored: &Value, config: &Value) -> bool {
    satisfies_block(stored, config)
}

/// An instance's object, made open: it may have attributes that no schema at hand lists.
pub fn opened(object: &Value) -> Value {
    let Some(entries) = object.entries() else { return object.clone() };
    let lacking = if object.get("id").is_some_and(Value::is_unknown) { Lacking::Unknown } else { Lacking::StandIn };
    open(entries.into(), lacking).marked(object.marks.only(Marks::HIDDEN))
}

/// What may be a nested block has results of its own, so it is open too.
fn open(mut entries: Vec<Entry>, lacking: Lacking) -> Value {
    for (_, value) in entries.iter_mut().filter(|(_, value)| value.items().is_some() && value.depth() > 1) {
        *value = value.map_children(&mut |_, block| block.clone().opened(lacking));
    }
    Value::object(entries).opened(lacking)
}

fn entries(object: &Value) -> &[Entry] {
    object.entries().unwrap_or_default()
}

/// Whether a stored value may be what a provider made of a configured one. Types and the order of sets are lost.
fn satisfies(old: Option<&Value>, new: &Value) -> bool {
    let Some(old) = old.filter(|old| !old.is_null()) else { return is_zero(new) };
    match (old.items(), new.items()) {
        _ if !new.is_wholly_known() => false,
        (Some(olds), Some(news)) => {
            olds.len() == news.len()
                && super::planning::pair_up(olds, news, &satisfies_block).iter().all(Option::is_some)
        }
        (None, Some([block])) => old.entries().is_some() && satisfies_block(old, block),
        _ if new.entries().is_some() => {
            entries(old).iter().all(|(key, old)| new.get(key).is_some() || is_zero(old)) && satisfies_block(old, new)
        }
        _ => old == new || crate::value::convert(new, &old.ty()).is_ok_and(|converted| converted == *old),
    }
}

fn satisfies_block(old: &Value, new: &Value) -> bool {
    match new.entries() {
        Some(entries) => entries.iter().all(|(name, new)| new.is_null() || satisfies(old.get(name), new)),
        None => satisfies(Some(old), new),
    }
}
