//! Finds a configuration that the provider will plan, and a state that it leaves alone.

use super::{Baseline, Sweep, complaint, probed, replace_paths, unknown_fields};
use crate::plugin::Problem;
use crate::samples::{Variant, is_conflict};
use crate::schema::{Field, Type};
use crate::value::{Path, Value, child};
use anyhow::Result;

const LEARNING_ROUNDS: usize = 6;
const MOST_FIELDS_TRIED_ALONE: usize = 25;

/// What a made-up apply gives to unknown strings and numbers.
#[derive(Clone, Copy, PartialEq)]
enum Filler {
    Sample,
    Zero,
}

pub(super) type Fields<'a> = [(Path, &'a Field)];

impl Sweep<'_, '_> {
    pub(super) fn first_baseline(&mut self) -> Result<Option<Baseline>> {
        let object = &self.schema.ty;
        self.learn_values(&[], object, |sweep| sweep.samples.smallest(&[], object, Variant::A))?;
        let optional: Vec<_> = probed(&[], object).filter(|(_, field)| field.optional).collect();
        let (blocks, attributes): (Vec<_>, Vec<_>) = optional.iter().cloned().partition(|(_, field)| field.is_nested);
        let mut attempts: Vec<(&Fields, Variant)> = vec![(&[], Variant::A), (&[], Variant::B)];
        attempts.extend(optional.chunks(1).take(MOST_FIELDS_TRIED_ALONE).map(|alone| (alone, Variant::B)));
        attempts.extend([&blocks, &attributes, &optional].map(|extra| (extra.as_slice(), Variant::A)));
        let mut first_complaint = None;
        for (extra, variant) in attempts {
            let build = |sweep: &mut Self| {
                let smallest = sweep.samples.smallest(&[], object, variant);
                sweep.with_samples(&smallest, extra, variant)
            };
            match self.baseline(&[], build)? {
                Ok(baseline) if extra.len() > 1 => return self.pared(baseline, extra).map(Some),
                Ok(baseline) => return Ok(Some(baseline)),
                Err(problems) => first_complaint = first_complaint.or(complaint(&problems)),
            }
        }
        self.record.failure = Some(first_complaint.unwrap_or_default());
        Ok(None)
    }

    /// Drops every field that the provider can do without, since each one may colour the facts of the others.
    fn pared(&mut self, mut baseline: Baseline, extra: &Fields) -> Result<Baseline> {
        for (path, _) in extra {
            if let Ok(smaller) = self.create_and_settle(&baseline.config.with(path, Value::Null))? {
                baseline = smaller;
            }
        }
        Ok(baseline)
    }

    pub(super) fn with_samples(&mut self, value: &Value, fields: &Fields, variant: Variant) -> Value {
        let mut value = value.clone();
        for (path, field) in fields {
            value.set(path, self.samples.value(path, field, variant));
        }
        value
    }

    /// Validates a block with every attribute set, for what the errors say about their values.
    pub(super) fn learn_values(
        &mut self,
        path: &[String],
        object: &Type,
        build: impl Fn(&mut Self) -> Value,
    ) -> Result<()> {
        let teachable = |field: &Field| !field.is_nested && !matches!(field.ty, Type::Bool);
        let attributes: Vec<_> = probed(path, object).filter(|(_, field)| teachable(field)).collect();
        if attributes.is_empty() && !path.is_empty() {
            return Ok(());
        }
        let mut ask = |fields: &Fields| {
            let config = build(self);
            let config = self.with_samples(&config, fields, Variant::A);
            let problems = self.validate(&config)?;
            anyhow::Ok((self.samples.learn(&problems, path), problems))
        };
        let (learned, problems) = ask(&attributes)?;
        if !path.is_empty() {
            return Ok(());
        }
        if learned {
            ask(&attributes)?;
        }
        // A conflict hides whatever else is wrong with an attribute.
        for alone in attributes.chunks(1) {
            let concerns = |problem: &Problem| alone.iter().any(|(path, _)| *path == problem.path);
            if problems.iter().any(|problem| concerns(problem) && is_conflict(&problem.message)) {
                ask(alone)?;
            }
        }
        Ok(())
    }

    /// Creates and settles the configuration that `build` gives, again for as long as errors improve the samples.
    pub(super) fn baseline(
        &mut self,
        block: &[String],
        build: impl Fn(&mut Self) -> Value,
    ) -> Result<Result<Baseline, Vec<Problem>>> {
        let mut rounds = 0;
        loop {
            let config = build(self);
            let result = self.create_and_settle(&config)?;
            rounds += 1;
            match result {
                Err(problems) if rounds < LEARNING_ROUNDS && self.samples.learn(&problems, block) => {}
                result => return Ok(result),
            }
        }
    }

    fn create_and_settle(&mut self, config: &Value) -> Result<Result<Baseline, Vec<Problem>>> {
        let created = match self.plan(&Value::Null, config)? {
            Ok(plan) => plan.planned,
            Err(problems) => return Ok(Err(problems)),
        };
        let result = self.settle(config, &created, &created, Filler::Sample)?;
        // A made-up value can upset the provider's plan code, or the hash of the set element that it is in.
        let flaws = |result: &Result<Baseline, _>| {
            result.as_ref().map_or(usize::MAX, |baseline| baseline.idle_replace_paths.len())
        };
        if flaws(&result) == 0 || !self.record.legacy {
            return Ok(result);
        }
        let zeroed = self.settle(config, &created, &created, Filler::Zero)?;
        Ok(if flaws(&zeroed) < flaws(&result) { zeroed } else { result })
    }

    /// The baseline with some values changed in both its configuration and its state.
    pub(super) fn varied(&mut self, baseline: &Baseline, values: &[(Path, Value)]) -> Result<Option<Baseline>> {
        let (mut config, mut state) = (baseline.config.clone(), baseline.state.clone());
        for (path, value) in values {
            config.set(path, value.clone());
            state.set(path, value.clone());
        }
        let settled = self.settle(&config, &baseline.created, &state, Filler::Sample)?;
        Ok(settled.ok().map(|settled| Baseline { is_varied: true, ..settled }))
    }

    /// Applies `planned` and plans with no edit; if that changes something, does so once more.
    fn settle(
        &mut self,
        config: &Value,
        created: &Value,
        planned: &Value,
        filler: Filler,
    ) -> Result<Result<Baseline, Vec<Problem>>> {
        let mut state = self.applied(&[], planned, &self.schema.ty, filler);
        let mut plan = self.plan(&state, config)?;
        if let Some(unsettled) = plan.as_ref().ok().filter(|plan| !plan.planned.same(&state)) {
            state = self.applied(&[], &unsettled.planned, &self.schema.ty, filler);
            plan = self.plan(&state, config)?;
        }
        Ok(plan.map(|plan| Baseline {
            config: config.clone(),
            created: created.clone(),
            idle_replace_paths: replace_paths(&plan, &state),
            idle_unknowns: unknown_fields(&plan.planned),
            is_varied: false,
            state,
        }))
    }

    /// The planned value with its unknowns filled in.
    fn applied(&mut self, path: &[String], planned: &Value, ty: &Type, filler: Filler) -> Value {
        let Value::Map(entries) = planned else {
            let Value::List(items) = planned else { return planned.clone() };
            return Value::List(items.iter().map(|item| self.applied(path, item, ty.element(), filler)).collect());
        };
        let entries = entries.iter().map(|(name, value)| {
            let path = child(path, name);
            let value = match (value, ty.field(name)) {
                (Value::Unknown, Some(field)) => self.filled(&path, field, filler),
                (_, Some(field)) => self.applied(&path, value, &field.ty, filler),
                (_, None) => value.clone(),
            };
            (name.clone(), value)
        });
        Value::Map(entries.collect())
    }

    fn filled(&mut self, path: &[String], field: &Field, filler: Filler) -> Value {
        let zero = filler == Filler::Zero && path != ["id"];
        match field.ty {
            Type::List(_) | Type::Set(_) => Value::List(Vec::new()),
            Type::Map(_) | Type::Object(_) => Value::empty_object(),
            Type::String if zero => Value::String(String::new()),
            Type::Number if zero => Value::Number(0.0),
            _ => self.samples.value(path, field, Variant::A),
        }
    }
}
