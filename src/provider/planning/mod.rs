//! Plans any type from the facts in its pack, as its provider's SDK would.

mod compare;
mod legacy;
mod propose;
mod replace;
mod spelling;

pub(super) use compare::pair_up;
pub(super) use legacy::is_equivalent;

use propose::Surroundings;

use super::overlay::Overlay;
use super::schema::ResourceType;
use super::{PlannedChange, Subject, marks};
use crate::Str;
use crate::value::{Origin, Value};

pub(super) struct Planner<'a> {
    pub subject: &'a Subject<'a>,
    pub schema: &'a ResourceType,
    is_legacy: bool,
}

impl<'a> Planner<'a> {
    pub fn new(subject: &'a Subject<'a>, schema: &'a ResourceType) -> Self {
        Planner { subject, schema, is_legacy: schema.has_legacy_rules() }
    }

    pub fn plan(&self, prior: Option<&Value>, config: &Value) -> PlannedChange {
        let block = &self.schema.block;
        let mut change = match prior {
            None => self.propose(block, None, config, Surroundings::default()).into(),
            Some(prior) if self.is_settled(block, prior, config) => prior.clone().into(),
            Some(prior) => {
                let verdict = replace::judge(self, prior, config);
                let after = self.reset(
                    self.propose(block, Some(prior), config, Surroundings { in_update: true, in_set: false }),
                    &verdict.resets,
                    config,
                );
                PlannedChange { after, replace_paths: verdict.replace_paths, doubts: verdict.doubts }
            }
        };
        change.after = marks::as_configured(block, &change.after, config);
        change
    }

    /// Makes unknown the results that an update is known to change.
    fn reset(&self, after: Value, names: &[Str], config: &Value) -> Value {
        let mut unknowns = Vec::new();
        for name in names {
            let in_turn = self.overlay().rule(name, "resets").unwrap_or_default();
            for name in std::iter::once(name.as_str()).chain(in_turn.split(',')) {
                let switch = self.overlay().rule(name, "reset-if");
                if let Some(member) = self.schema.block.member(name)
                    && config.get(name).is_none_or(|value| member.is_unset(value))
                    && switch.is_none_or(|switch| config.given(switch).is_some_and(|on| on.as_bool() != Some(false)))
                {
                    unknowns.push((name, Value::unknown(member.ty(), Origin::NONE)));
                }
            }
        }
        after.with_all(&unknowns)
    }

    fn overlay(&self) -> &'a Overlay {
        &self.schema.overlay
    }
}
