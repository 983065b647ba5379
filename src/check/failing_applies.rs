//! `apply-fails`: a plan that succeeds, and whose apply cannot.

use super::experiments::Experiments;
use super::traces::argument_span;
use super::{FIRST_APPLY, Finding, FindingRule, FindingSeverity};
use crate::deployment::Deployment;
use crate::plan::{ApplyFailure, FailureKind, Instance, Plan, is_in_name, traces_behind};
use crate::provider::member::Member;
use crate::provider::schema::Replacement;
use crate::value::{Marks, Trace};

pub(super) fn find(experiments: &Experiments, deployment: &Deployment, findings: &mut Vec<Finding>) {
    report(experiments, &deployment.later_failures, "in every apply", findings);
    report(experiments, &deployment.first_failures, FIRST_APPLY, findings);
    // The setting spreads to everything upstream, but what is used directly is most often replaced along with the user.
    let (graph, plan) = (experiments.graph(), &deployment.settled);
    let mut created_first = graph.for_each_node(false);
    for resource in
        graph.resources.iter().filter(|it| it.declaration.block.lifecycle.create_before_destroy == Some(true))
    {
        created_first[resource.node] = true;
        graph.nodes[resource.node].mentions.iter().for_each(|mention| created_first[mention.node] = true);
    }
    let at_risk = plan
        .instances
        .iter()
        .filter(|it| it.timing.is_none() && plan.node_of(it).is_some_and(|node| created_first[node]));
    findings.extend(at_risk.filter_map(|instance| fixed_name(experiments, plan, instance)));
}

pub(super) fn find_in_next(experiments: &Experiments, next: &Plan, findings: &mut Vec<Finding>) {
    report(experiments, &experiments.failures_in_applying(next), "in the next apply", findings);
}

fn report(experiments: &Experiments, failures: &[ApplyFailure], when: &str, findings: &mut Vec<Finding>) {
    for failure in failures {
        let advice = match failure.kind {
            FailureKind::ArgumentChanged | FailureKind::ResultChanged => {
                "File functions run during plan, whatever depends_on says. Use the attributes of what writes the file, or a local_file data source."
            }
            FailureKind::ProviderChanged => {
                "Give the provider block only values that are known during plan, such as a variable. Put the others in each resource's own arguments."
            }
            FailureKind::NameTaken => "Change the name in the same edit, or remove create_before_destroy.",
        };
        findings.push(Finding {
            rule: FindingRule::ApplyFails,
            severity: FindingSeverity::Error,
            message: format!("The apply fails with \"{}\". {}", failure.summary(), failure.detail()),
            advice: advice.into(),
            span: failure.span,
            trigger: when.into(),
            affected: vec![failure.address.text()],
            chain: vec![experiments.link(&failure.address, failure.span, failure.detail())],
            faults: Vec::new(),
        });
    }
}

/// An object that is created before it is destroyed, and whose name would stay the same.
fn fixed_name(experiments: &Experiments, plan: &Plan, instance: &Instance) -> Option<Finding> {
    let (fact, block) = (instance.unique_name()?, &instance.schema.as_ref()?.block);
    let (name, address) = (&fact.attribute, &instance.address);
    let sources = traces_behind(&plan.provenance, instance.config.get(name)?);
    if sources.iter().any(|source| is_renewed(plan, source)) {
        return None;
    }
    let forcing = block.members().filter(|it| it.replacement() == Replacement::Always && !is_in_name(fact, it.name()));
    let forcing: Vec<_> = forcing.filter(|member| !member.name().ends_with("_prefix")).collect();
    let is_in_play = |member: &&Member| {
        let argument = instance.config.get(member.name()).filter(|value| !member.is_unset(value));
        // What the name is made from cannot change without it.
        let is_apart =
            |value| !traces_behind(&plan.provenance, value).iter().any(|own| sources.iter().any(|it| is_same(it, own)));
        argument.is_some_and(is_apart) && !instance.ignores(member.name())
    };
    let in_play: Vec<_> = forcing.iter().filter(is_in_play).map(|member| format!("`{}`", member.name())).collect();
    let is_own = instance.declaration.as_ref()?.block.lifecycle.create_before_destroy == Some(true);
    if in_play.is_empty() && (forcing.is_empty() || !is_own) {
        return None;
    }
    let how =
        if is_own { "sets create_before_destroy" } else { "takes create_before_destroy from a resource that uses it" };
    let why = format!("{address} {how}, and its `{name}` is fixed and must be unique.");
    let prefix = format!("{name}_prefix");
    let cure = match block.attribute(&prefix) {
        Some(_) => format!("Use `{prefix}` instead of `{name}`"),
        None => format!("End `{name}` with a random_id whose keepers are the arguments that force replacement"),
    };
    let span = argument_span(instance, Some(name));
    Some(Finding {
        rule: FindingRule::ApplyFails,
        severity: if is_own && !in_play.is_empty() { FindingSeverity::Warning } else { FindingSeverity::Note },
        message: format!(
            "{why} The plan to replace it succeeds, and the apply fails because the old object still has the name."
        ),
        advice: format!("{cure}{}.", if is_own { ", or remove create_before_destroy" } else { "" }),
        span,
        trigger: match in_play.is_empty() {
            true => format!("when {address} is replaced"),
            false => format!(
                "when {address} is replaced, as for a change to {}",
                in_play[..in_play.len().min(3)].join(" or ")
            ),
        },
        affected: vec![address.text()],
        chain: vec![experiments.link(address, span, why)],
        faults: Vec::new(),
    })
}

fn is_same(a: &Trace, b: &Trace) -> bool {
    match (a, b) {
        (Trace::Named { name, .. }, Trace::Named { name: other, .. }) => name.span == other.span,
        (Trace::Attribute { instance, .. }, Trace::Attribute { instance: other, .. }) => instance == other,
        _ => false,
    }
}

/// Whether a part of a name is there to give each new object another name: the time, a random value with keepers, or
/// what the cloud called another object.
fn is_renewed(plan: &Plan, source: &Trace) -> bool {
    match source {
        Trace::Attribute { instance, name } => {
            let instance = plan.instance(*instance);
            let is_random = instance.after.get(name).is_some_and(|value| value.marks.intersects(Marks::RANDOM));
            let has_keepers =
                ["keepers", "triggers", "triggers_replace"].iter().any(|it| instance.config.given(it).is_some());
            instance.timing.is_none() && instance.config.given(name).is_none() && (has_keepers || !is_random)
        }
        source => matches!(source, Trace::Impure { .. }),
    }
}
