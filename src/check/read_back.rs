//! `perpetual-diff` for an argument that the cloud reads back in another form, by the overlays' `drifts`.

use super::experiments::Experiments;
use super::{Finding, FindingRule, FindingSeverity};
use crate::plan::{Instance, Plan};
use crate::provider::overlay::Fact;
use crate::value::{Marks, Path, Trace};

pub(super) fn find(experiments: &Experiments, plan: &Plan, findings: &mut Vec<Finding>) {
    for instance in plan.instances.iter().filter(|instance| instance.timing.is_none()) {
        for fact in instance.facts("drifts").filter(|fact| !instance.ignores(&fact.attribute)) {
            let place = fact.places(&instance.config).into_iter().find(|path| has_true_form(plan, instance, path));
            findings.extend(place.and_then(|path| finding(experiments, instance, fact, &path)));
        }
    }
}

/// A stand-in shows the real value's form only if an overlay gave it that form.
fn has_true_form(plan: &Plan, instance: &Instance, path: &Path) -> bool {
    let is_shaped = |source: &Trace| match source {
        Trace::Attribute { instance, name } => {
            plan.instance(*instance).schema.as_ref().is_some_and(|schema| schema.overlay.rule(name, "like").is_some())
        }
        _ => false,
    };
    let parts: Vec<_> = (1..=path.0.len()).filter_map(|depth| instance.config.at(&path.0[..depth])).collect();
    let own = parts.last().filter(|own| own.deep_marks().intersects(Marks::STAND_IN));
    let traced = own.map(|own| {
        let origin =
            parts.iter().rev().skip(1).fold(own.origin, |origin, outer| plan.provenance.within(outer.origin, origin));
        (*own).clone().with_origin(origin)
    });
    traced.is_none_or(|own| plan.stand_in_sources(&own).iter().all(is_shaped))
}

fn finding(experiments: &Experiments, instance: &Instance, fact: &Fact, path: &Path) -> Option<Finding> {
    let (declaration, clause) = (instance.declaration.as_ref()?, fact.clause());
    let span = declaration.arguments.span_of(&path.0).unwrap_or(declaration.block.header);
    let is_replaced = instance.is_replaced_for(&fact.attribute);
    let why = format!("`{}` of {} {}.", fact.attribute, instance.address, clause.words);
    Some(Finding {
        rule: FindingRule::PerpetualDiff,
        severity: if is_replaced { FindingSeverity::Error } else { FindingSeverity::Warning },
        message: format!("{why} So plans keep {} the object.", if is_replaced { "replacing" } else { "updating" }),
        advice: clause.advice.into(),
        span,
        trigger: "in every plan".into(),
        affected: vec![instance.address.text()],
        chain: vec![experiments.link(&instance.address, span, why)],
        faults: Vec::new(),
    })
}
