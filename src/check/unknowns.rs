//! `unknown-expansion`: a `count` or `for_each` that cannot take an unknown value, and gets one.

use super::experiments::Experiments;
use super::{Fault, Finding, FindingRule, FindingSeverity, providers};
use crate::addr::InstanceId;
use crate::explain::{Cause, Explainer, Source};
use crate::plan::{Plan, UnknownExpansion};
use crate::value::Value;

pub(super) fn find(experiments: &Experiments, plan: &Plan, when: &str, findings: &mut Vec<Finding>) {
    if !plan.unknown_expansions.is_empty() || !plan.unknown_providers.is_empty() {
        find_where(experiments, plan, &experiments.explainer(plan), &|_| Some(when.to_owned()), findings);
    }
}

/// `trigger` says when the instance that a value comes from is unknown, if that is of interest.
pub(super) fn find_where(
    experiments: &Experiments,
    plan: &Plan,
    explainer: &Explainer,
    trigger: &dyn Fn(Option<InstanceId>) -> Option<String>,
    findings: &mut Vec<Finding>,
) {
    // What is unknown only because an earlier block failed to expand has no source.
    let source = |value: &Value| match explainer.source_of_whole(value)? {
        Source::Attribute { instance, .. } => Some(Some(instance)),
        Source::Impure { .. } => Some(None),
    };
    for expansion in &plan.unknown_expansions {
        let Some((from, trigger)) = source(&expansion.value).and_then(|from| Some((from, trigger(from)?))) else {
            continue;
        };
        match findings
            .iter_mut()
            .rev()
            .take(1)
            .find(|last| (last.rule, last.span) == (FindingRule::UnknownExpansion, expansion.span))
        {
            Some(same_line) if same_line.trigger == trigger => same_line.affected.push(expansion.address.clone()),
            Some(_) => {}
            None => findings.push(failed_expansion(experiments, plan, explainer, expansion, from, trigger)),
        }
    }
    providers::find_where(experiments, plan, explainer, trigger, findings);
}

fn failed_expansion(
    experiments: &Experiments,
    plan: &Plan,
    explainer: &Explainer,
    expansion: &UnknownExpansion,
    from: Option<InstanceId>,
    trigger: String,
) -> Finding {
    let UnknownExpansion { address, argument, span, .. } = expansion;
    let origin = from.map_or("a function".into(), |from| plan.instance(from).address.text());
    let mut faults = Vec::new();
    let message = if *argument == "map key" {
        faults.push(Fault::DottedKey(*span));
        format!(
            "The plan fails: {origin} is not known until apply, and Terraform 0.11 cannot take a key from an unknown map with a dot."
        )
    } else {
        format!(
            "The plan fails with \"Invalid {argument} argument\": the {argument} of {address} comes from {origin}, which is not known until apply."
        )
    };
    faults.extend(from.into_iter().flat_map(|from| faults_behind(experiments, plan, explainer, from)));
    let chain = explainer.explain_expansion(expansion).chain;
    let affected = Some(address.clone()).filter(|address| !address.is_empty()).unwrap_or(origin);
    Finding {
        rule: FindingRule::UnknownExpansion,
        severity: FindingSeverity::Error,
        message,
        advice: expansion.advice().into(),
        span: *span,
        trigger,
        affected: vec![affected],
        chain,
        faults,
    }
}

/// The lines that hold reads back, and the templates, on the way from an instance to its root cause.
pub(super) fn faults_behind(
    experiments: &Experiments,
    plan: &Plan,
    explainer: &Explainer,
    from: InstanceId,
) -> Vec<Fault> {
    const FARTHEST: usize = 8;
    let trail = std::iter::successors(Some(from), |&id| explainer.causes(id).first()?.upstream());
    let mut faults = Vec::new();
    for id in trail.take(FARTHEST) {
        let Some(block) = experiments.resource_of(plan.instance(id)) else { continue };
        let holds = explainer
            .causes(id)
            .iter()
            .filter_map(|cause| if let Cause::Hold(hold) = cause { Some(hold.clone()) } else { None });
        faults.extend(holds.map(|hold| Fault::Held { read: block, hold }));
        faults.extend(
            (&*plan.instance(id).address.resource.type_name == "template_file").then_some(Fault::Template(block)),
        );
    }
    faults
}
