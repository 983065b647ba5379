//! `perpetual-diff` and `second-apply`: plans that are not empty after an apply.

use std::collections::BTreeMap;

use super::experiments::{Experiments, with_ids};
use super::traces::{Users, addresses, attributes_behind};
use super::{FIRST_APPLY, Fault, Finding, FindingRule, FindingSeverity, listed, providers, subject, unknowns};
use crate::addr::{InstanceId, Mode};
use crate::deployment::{Deployment, is_change};
use crate::explain::{Cause, Explainer, Source};
use crate::group::grouped;
use crate::plan::{Action, Instance, Plan};
use crate::release::Rule;
use crate::value::{Marks, Trace};

pub(super) fn find(experiments: &Experiments, deployment: &Deployment, findings: &mut Vec<Finding>) {
    if let Some(second) = &deployment.second {
        perpetual(experiments, &deployment.settled, findings);
        providers::find_in_every_plan(experiments, &deployment.settled, findings);
        caught_up_late(experiments, second, findings);
    }
    if experiments.graph().release.has(Rule::DependsOnAlwaysDefers) {
        stale_after_refresh(experiments, deployment, findings);
    }
}

/// A plan's changes, by the instance at the root of each.
fn by_root(plan: &Plan, explainer: &Explainer) -> BTreeMap<InstanceId, Vec<InstanceId>> {
    let (mut roots, mut changes) = (Vec::<InstanceId>::new(), Vec::new());
    for (id, instance) in with_ids(plan) {
        let root = explainer.causes(id).first().and_then(Cause::upstream).map_or(id, |from| roots[from.0 as usize]);
        roots.push(root);
        if is_change(instance) {
            changes.push((root, id));
        }
    }
    grouped(changes)
}

fn worst(plan: &Plan, ids: &[InstanceId]) -> Option<(FindingSeverity, InstanceId)> {
    ids.iter()
        .map(|&id| (FindingSeverity::of(plan.instance(id).action), id))
        .min_by_key(|&(severity, id)| (severity, std::cmp::Reverse(id)))
}

fn perpetual(experiments: &Experiments, plan: &Plan, findings: &mut Vec<Finding>) {
    let explainer = experiments.explainer(plan);
    let mut by_line: Vec<(_, InstanceId, Vec<InstanceId>)> = Vec::new();
    for (root, changes) in by_root(plan, &explainer) {
        let (instance, cause) = (plan.instance(root), explainer.causes(root).first());
        // A difference in something that we made up shows only that we could not know it.
        let is_certain = match cause {
            Some(Cause::Hold(_)) => true,
            Some(cause) if is_impure(plan, cause) => true,
            Some(Cause::Argument(difference, _)) => {
                !difference.is_unknown()
                    && !(difference.after.deep_marks() | difference.before.deep_marks()).intersects(Marks::STAND_IN)
            }
            Some(Cause::Trigger(..)) | None => instance.action == Action::Read,
        };
        match (explainer.span_of(instance, cause).filter(|_| is_certain), by_line.last_mut()) {
            (Some(span), Some((last, _, all))) if *last == span => all.extend(changes),
            (Some(span), _) => by_line.push((span, root, changes)),
            (None, _) => {}
        }
    }
    for (span, root, changes) in by_line {
        let Some((severity, worst)) = worst(plan, &changes) else { continue };
        let is_on_purpose = changes.iter().all(|&id| runs_every_time(plan, &explainer, id));
        let severity = if is_on_purpose { FindingSeverity::Note } else { severity };
        let affected = addresses(plan, &changes);
        let why = explainer.chain(root).remove(0).message;
        findings.push(Finding {
            rule: FindingRule::PerpetualDiff,
            severity,
            message: format!("The plan never settles: {} listed in every run. {why}", subject(&affected, "is", "are")),
            advice: how_to_settle(plan, explainer.causes(root).first()).into(),
            span,
            trigger: "in every plan".into(),
            affected,
            chain: explainer.chain(worst),
            faults: unknowns::faults_behind(experiments, plan, &explainer, root),
        });
    }
}

/// Whether an argument is made from a function that gives a new value in each run. `plantimestamp()` gives a stand-in.
fn is_impure(plan: &Plan, cause: &Cause) -> bool {
    let is_plan_time =
        |source: &Trace| matches!(source, Trace::Assumed { what, .. } if what.contains("plantimestamp()"));
    match cause {
        Cause::Argument(difference, None) => plan.stand_in_sources(&difference.after).iter().any(is_plan_time),
        cause => matches!(cause, Cause::Argument(_, Some(Source::Impure { .. }))),
    }
}

/// Whether a change is only a read, or the replacement of a trigger that is made from something like `timestamp()`.
fn runs_every_time(plan: &Plan, explainer: &Explainer, id: InstanceId) -> bool {
    let instance = plan.instance(id);
    let is_impure = explainer.causes(id).first().is_some_and(|cause| is_impure(plan, cause));
    let is_trigger = matches!(&*instance.address.resource.type_name, "null_resource" | "terraform_data");
    instance.action == Action::Read || (is_impure && is_trigger && instance.action.is_replace())
}

fn how_to_settle(plan: &Plan, cause: Option<&Cause>) -> &'static str {
    match cause {
        Some(cause) if is_impure(plan, cause) => {
            "Keep the value in a resource, such as time_static, random_uuid or random_password, or add the argument to ignore_changes. In a trigger, use a hash of the files that matter."
        }
        Some(Cause::Argument(..)) => {
            "Write the value as the provider reads it back, or add the argument to ignore_changes."
        }
        _ => "Remove depends_on from the data source, and take one of its arguments from the resource's id instead.",
    }
}

/// The second plan acts on a read whose result the first apply changed.
fn caught_up_late(experiments: &Experiments, plan: &Plan, findings: &mut Vec<Finding>) {
    let explainer = experiments.explainer(plan);
    for (root, changes) in by_root(plan, &explainer) {
        let read = plan.instance(root);
        let is_real = |value: &crate::value::Value| !value.deep_marks().intersects(Marks::STAND_IN);
        let has_new_result = read
            .timing
            .as_ref()
            .is_some_and(|timing| !timing.deferred && timing.last_result.as_ref().is_some_and(is_real))
            && is_real(&read.after);
        let (Some((_, worst)), Some(declaration)) =
            (worst(plan, &changes).filter(|_| has_new_result), &read.declaration)
        else {
            continue;
        };
        let changed = addresses(plan, &changes);
        findings.push(Finding {
            rule: FindingRule::SecondApply,
            severity: FindingSeverity::Warning,
            message: format!(
                "{} is read before the apply that changes what it reads, so {} only in a second apply.",
                read.address,
                subject(&changed, "catches up", "catch up")
            ),
            advice:
                "Take the value from the resource that writes it, or add that resource to the data source's depends_on."
                    .into(),
            span: declaration.block.header,
            trigger: FIRST_APPLY.into(),
            affected: [changed, vec![read.address.text()]].concat(),
            chain: explainer.chain(worst),
            faults: Vec::new(),
        });
    }
}

/// 0.11 and 0.12 keep a result that was read with an object's old values, unless they notice the change.
fn stale_after_refresh(experiments: &Experiments, deployment: &Deployment, findings: &mut Vec<Finding>) {
    let graph = experiments.graph();
    let plan = &experiments.replacing(deployment, graph.resources.iter().map(|resource| resource.node).collect());
    let first_object = |read: &Instance| {
        let mut sources =
            attributes_behind(plan, &read.config).into_iter().map(|(source, _)| &plan.instance(source).address);
        sources.find(|source| source.resource.mode == Mode::Managed)
    };
    let mut stale = Vec::new();
    for (id, read) in with_ids(plan).filter(|(_, read)| read.timing.as_ref().is_some_and(|timing| !timing.deferred)) {
        if let Some(block) = experiments.resource_of(read)
            && first_object(read).is_some()
        {
            stale.push((block, id));
        }
    }
    if stale.is_empty() {
        return;
    }
    let (explainer, users) = (experiments.explainer(plan), Users::new(plan));
    for (block, reads) in grouped(stale) {
        let Some(&first) = reads.first() else { continue };
        let Some(object) = first_object(plan.instance(first)) else { continue };
        let victims = addresses(plan, &users.of(plan, &reads));
        let (name, addresses) = (&graph.resources[block].declaration.block.name, addresses(plan, &reads));
        let consequence = if victims.is_empty() {
            String::new()
        } else {
            format!(", so {} only in a second apply", subject(&victims, "catches up", "catch up"))
        };
        findings.push(Finding {
            rule: FindingRule::SecondApply,
            severity: if victims.is_empty() { FindingSeverity::Note } else { FindingSeverity::Warning },
            message: format!(
                "This release reads {} with the old values of {object} and keeps that result{consequence}.",
                listed(&addresses)
            ),
            advice: format!(
                "Use the attributes of {object} without a data source in between, or upgrade to 0.13 or later."
            ),
            span: graph.resources[block].declaration.block.header,
            trigger: format!("when {object} changes"),
            affected: [victims, addresses].concat(),
            chain: explainer.chain(first),
            faults: (&*name.type_name == "template_file").then_some(Fault::Template(block)).into_iter().collect(),
        });
    }
}
