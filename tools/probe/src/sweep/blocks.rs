//! Adds an element to a nested block, and finds what adding and removing one does.

use super::trial::{Change, edited};
use super::{Baseline, Scope, Sweep, complaint, replace_paths};
use crate::facts::{Outcome, Transition};
use crate::samples::Variant;
use crate::schema::{Field, Type};
use crate::value::{Path, Value};
use anyhow::Result;

impl Sweep<'_, '_> {
    /// The block's own scope, if the provider will plan it.
    pub(super) fn enter_block<'f>(
        &mut self,
        parent: &Scope,
        path: Path,
        field: &'f Field,
    ) -> Result<Option<Scope<'f>>> {
        // A path of names cannot lead into a map, so a map of objects is changed as a whole.
        if matches!(field.ty, Type::Map(_)) || self.is_spent() {
            return Ok(None);
        }
        let object = field.ty.element();
        let outer = &parent.baseline;
        let build = |variant| {
            let path = &path;
            move |sweep: &mut Self| outer.config.with(path, sweep.samples.value(path, field, variant))
        };
        self.learn_values(&path, object, build(Variant::A))?;
        let mut baseline = if build(Variant::A)(self) == outer.config {
            Ok(outer.clone())
        } else {
            self.baseline(&path, build(Variant::A))?
        };
        if baseline.is_err() {
            baseline = self.baseline(&path, build(Variant::B))?;
        }
        let baseline = match baseline {
            Ok(baseline) => baseline,
            Err(problems) if *outer.config.at(&path) == Value::Null => {
                self.record.at(&path).error = complaint(&problems);
                return Ok(None);
            }
            Err(_) => outer.clone(),
        };
        self.add_and_remove(outer, &baseline, &path, field)?;
        // An element that only says `enabled = false` often counts as no element.
        if self.record.at(&path).outcomes.is_empty()
            && let Ok(other) = self.baseline(&path, build(Variant::B))?
        {
            self.add_and_remove(outer, &other, &path, field)?;
        }
        Ok(Some(Scope { path, object, baseline }))
    }

    fn add_and_remove(&mut self, outer: &Baseline, inner: &Baseline, path: &Path, field: &Field) -> Result<()> {
        let (config, state) = (inner.config.at(path), inner.state.at(path));
        // Each side is a configuration and a state.
        let [fewer, more] = if !field.required {
            let unset = if *outer.config.at(path) == Value::Null { outer.state.at(path) } else { &Value::Null };
            [(Value::Null, unset.clone()), (config.clone(), state.clone())]
        } else if let (Value::List(configs), Value::List(states), false) = (config, state, field.max_items == 1) {
            let extra = self.samples.value(path, field, Variant::B).first().clone();
            let grown = |items: &[Value]| Value::List(items.iter().chain([&extra]).cloned().collect());
            [(config.clone(), state.clone()), (grown(configs), grown(states))]
        } else {
            // There is always exactly one, so only what is inside can replace.
            self.record.at(path).outcomes.insert(Transition::Set, Outcome::Update);
            return Ok(());
        };
        for (transition, old, new) in [(Transition::Set, fewer.1, more.0), (Transition::Unset, more.1, fewer.0)] {
            let change = Change { path: path.clone(), old, new };
            let outcome = match self.try_one(inner, &change)? {
                Some(Outcome::Replace) if self.blames_only_contents(inner, &change)? => Some(Outcome::Update),
                outcome => outcome,
            };
            self.record.at(path).outcomes.extend(outcome.map(|outcome| (transition, outcome)));
        }
        Ok(())
    }

    /// A replacement that an attribute inside causes is that attribute's fact, not the block's.
    fn blames_only_contents(&mut self, baseline: &Baseline, change: &Change) -> Result<bool> {
        let (prior, config) = edited(baseline, std::slice::from_ref(change));
        let Ok(plan) = self.plan(&prior, &config)? else { return Ok(false) };
        let is_inside = |path: &Path| path.len() > change.path.len() && path.starts_with(&change.path);
        Ok(replace_paths(&plan, &prior)
            .iter()
            .all(|path| is_inside(path) || baseline.idle_replace_paths.contains(path)))
    }
}
