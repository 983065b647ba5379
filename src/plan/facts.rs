//! What the rules that rest on overlays ask of a finished plan.

use super::{Instance, Plan};
use crate::provider::overlay::Fact;
use crate::provider::schema::Replacement;
use crate::value::{Marks, Provenance, Trace, Value};

const MOST_VISITED: usize = 200;

impl Instance {
    /// Its type's facts of one rule.
    pub fn facts(&self, rule: &'static str) -> impl Iterator<Item = &Fact> {
        self.schema.iter().flat_map(move |schema| schema.overlay.facts(rule))
    }

    pub fn has_trait(&self, rule: &'static str) -> bool {
        self.facts(rule).next().is_some()
    }

    /// The object as it is now or, if it is new, as it will be.
    pub fn object(&self) -> &Value {
        if self.before.is_null() { &self.after } else { &self.before }
    }

    /// Whether `ignore_changes` names the attribute at a dotted path, a block around it, or a part of it.
    pub fn ignores(&self, attribute: &str) -> bool {
        self.declaration.as_ref().map(|it| &it.block.lifecycle).is_some_and(|lifecycle| {
            let mut ignored = lifecycle.ignore_changes.iter().map(|(path, _)| path.0.iter().filter_map(|it| it.name()));
            lifecycle.ignore_all_changes || ignored.any(|names| names.zip(attribute.split('.')).all(|(a, b)| a == b))
        })
    }

    /// Whether a change to the attribute at a dotted path replaces the object.
    pub fn is_replaced_for(&self, attribute: &str) -> bool {
        let member = self.schema.as_ref().and_then(|schema| schema.block.member_at(attribute));
        member.is_some_and(|member| member.replacement() == Replacement::Always)
    }
}

/// Everything that a value was made from or passed through, as far as a short search goes.
pub fn traces_behind(provenance: &Provenance, value: &Value) -> Vec<Trace> {
    let (mut origins, mut found) = (vec![provenance.gather(value)], Vec::new());
    while let Some(origin) = origins.pop().filter(|_| found.len() < MOST_VISITED) {
        let trace = provenance.get(origin);
        match trace {
            Some(Trace::Both(a, b) | Trace::Within { container: a, element: b }) => origins.extend([a, b]),
            Some(Trace::Named { from, .. }) => origins.push(from),
            _ => {}
        }
        found.extend(trace);
    }
    found
}

impl Plan {
    /// Where the stand-ins in a value were made up. An attribute that only repeats an argument is passed through.
    pub fn stand_in_sources(&self, value: &Value) -> Vec<Trace> {
        let mut found = Vec::new();
        self.provenance.visit_sources(vec![self.provenance.gather(value)], MOST_VISITED, |source| {
            if let Trace::Attribute { instance, name } = &source {
                let instance = self.instance(*instance);
                let attribute = instance.object().get(name);
                if attribute.is_some_and(|it| !it.deep_marks().intersects(Marks::STAND_IN)) {
                    return None;
                }
                if let Some(argument) = instance.config.children().find(|argument| Some(*argument) == attribute) {
                    return Some(self.provenance.gather(argument));
                }
            }
            found.push(source);
            None
        });
        found
    }
}
