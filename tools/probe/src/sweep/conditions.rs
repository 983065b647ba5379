//! Looks for top-level replacements that depend on a boolean, on a sibling, or on which enum members are involved.

use super::baseline::Fields;
use super::trial::Change;
use super::{Baseline, Scope, Sweep};
use crate::facts::{Outcome, Transition, Verdict};
use crate::samples::Variant;
use crate::schema::Type;
use crate::value::{Path, Value};
use anyhow::Result;

/// Every ordered pair of members may be tried, so large enums are left out.
const MOST_MEMBERS: usize = 8;
const MOST_SURROUNDINGS: usize = 60;

impl Sweep<'_, '_> {
    pub(super) fn find_conditions(&mut self, scope: &Scope) -> Result<()> {
        let attributes = scope.attributes();
        self.find_switches(&scope.baseline, &attributes)?;
        self.find_replacing_pairs(&scope.baseline, &attributes)?;
        self.retry_undecided(&scope.baseline, &attributes)
    }

    /// Finds booleans like `user_data_replace_on_change`.
    fn find_switches(&mut self, baseline: &Baseline, attributes: &Fields) -> Result<()> {
        let (switches, others): (Vec<_>, Vec<_>) =
            attributes.iter().cloned().partition(|(_, field)| matches!(field.ty, Type::Bool));
        let switches: Vec<_> = switches.into_iter().map(|(path, _)| (path, Value::Bool(true))).collect();
        let updating = self.with_verdict(&others, Verdict::Never);
        if switches.is_empty() || updating.is_empty() {
            return Ok(());
        }
        let Some(all_on) = self.varied(baseline, &switches)? else { return Ok(()) };
        let changes = self.changes(&all_on, &updating, Transition::Forward);
        for (change, outcome) in changes.iter().zip(self.try_together(&all_on, &changes)?) {
            if outcome != Some(Outcome::Replace) {
                continue;
            }
            for switch in &switches {
                let Some(one_on) = self.varied(baseline, std::slice::from_ref(switch))? else { continue };
                if self.try_one(&one_on, change)? == Some(Outcome::Replace) {
                    self.record.at(&change.path).replaces_if = Some(switch.0.join("."));
                    break;
                }
            }
        }
        Ok(())
    }

    /// Walks every enum's members up and down together, then tries all pairs of those that behaved unevenly.
    fn find_replacing_pairs(&mut self, baseline: &Baseline, attributes: &Fields) -> Result<()> {
        let strings = attributes.iter().filter(|(_, field)| matches!(field.ty, Type::String));
        let mut enums: Vec<_> = strings.map(|(path, _)| (path, self.samples.members(path))).collect();
        enums.retain(|(_, members)| (3..=MOST_MEMBERS).contains(&members.len()));
        let mut seen: Vec<(Path, Outcome)> = Vec::new();
        for index in 1..MOST_MEMBERS {
            for (from, to) in [(index - 1, index), (index, index - 1)] {
                let step = |(path, members): &(&Path, Vec<Value>)| {
                    Some(Change {
                        path: (*path).clone(),
                        old: members.get(from)?.clone(),
                        new: members.get(to)?.clone(),
                    })
                };
                let changes: Vec<_> = enums.iter().filter_map(step).collect();
                let outcomes = self.try_together(baseline, &changes)?;
                seen.extend(
                    changes.into_iter().zip(outcomes).filter_map(|(change, outcome)| Some((change.path, outcome?))),
                );
            }
        }
        for (path, members) in &enums {
            let saw = |outcome| seen.contains(&((*path).clone(), outcome));
            if saw(Outcome::Replace) && saw(Outcome::Update) {
                self.try_all_pairs(baseline, path, members)?;
            }
        }
        Ok(())
    }

    fn try_all_pairs(&mut self, baseline: &Baseline, path: &Path, members: &[Value]) -> Result<()> {
        let (mut replacing, mut any_update, mut any_refused) = (Vec::new(), false, false);
        for (old, new) in members.iter().flat_map(|old| members.iter().map(move |new| (old, new))) {
            let (Value::String(from), Value::String(to), false) = (old, new, old == new) else { continue };
            match self.try_one(baseline, &Change { path: path.clone(), old: old.clone(), new: new.clone() })? {
                Some(Outcome::Replace) => replacing.push([from.clone(), to.clone()]),
                Some(Outcome::Update) => any_update = true,
                None => any_refused = true,
            }
        }
        if any_update && !replacing.is_empty() {
            self.record.at(path).replacing_pairs = Some(if any_refused { Vec::new() } else { replacing });
        }
        Ok(())
    }

    /// The values that may switch something else on: `true`, and each member of an enum.
    pub(super) fn selectors(&self, attributes: &Fields) -> Vec<(Path, Value)> {
        let mut selectors = Vec::new();
        for (path, field) in attributes {
            let values = match field.ty {
                Type::Bool => vec![Value::Bool(true)],
                Type::String => self.samples.members(path),
                _ => Vec::new(),
            };
            selectors.extend(values.into_iter().take(MOST_MEMBERS).map(|value| (path.clone(), value)));
        }
        selectors
    }

    /// A provider may refuse or ignore an attribute until a sibling has some value, so this tries other surroundings.
    fn retry_undecided(&mut self, baseline: &Baseline, attributes: &Fields) -> Result<()> {
        let mut surroundings = Vec::new();
        for variant in [Variant::B, Variant::A] {
            surroundings.push(
                attributes
                    .iter()
                    .map(|(path, field)| (path.clone(), self.samples.value(path, field, variant)))
                    .collect(),
            );
        }
        surroundings.extend(self.selectors(attributes).into_iter().map(|selector| vec![selector]));
        for values in surroundings.iter().take(MOST_SURROUNDINGS) {
            let undecided = self.with_verdict(attributes, Verdict::Undecided);
            if undecided.is_empty() {
                break;
            }
            if let Some(varied) = self.varied(baseline, values)? {
                self.run(&varied, &undecided, Transition::Forward)?;
            }
        }
        Ok(())
    }
}
