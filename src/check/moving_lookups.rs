//! `moving-lookup`: a lookup of the newest of something, whose next result replaces an object.

use rustc_hash::{FxHashMap, FxHashSet};

use super::experiments::{Experiments, with_ids};
use super::traces::addresses;
use super::{Fault, Finding, FindingRule, FindingSeverity, listed};
use crate::Str;
use crate::addr::InstanceId;
use crate::deployment::Deployment;
use crate::explain::{Cause, Explainer};
use crate::group::grouped;
use crate::plan::{Instance, Plan};
use crate::value::{Marks, Value};

pub(super) fn find(experiments: &Experiments, deployment: &Deployment, findings: &mut Vec<Finding>) {
    let reads = deployment.settled.instances.iter().filter(|read| read.timing.is_some() && !read.is_deferred());
    let results: FxHashMap<Str, Value> =
        reads.filter_map(|read| Some((read.address.text().into(), next_result(read)?))).collect();
    if results.is_empty() {
        return;
    }
    let plan = &experiments.finding(deployment, &results);
    let explainer = experiments.explainer(plan);
    let never_settling: FxHashSet<_> = deployment.never_settling().map(|instance| &instance.address).collect();

    // For each instance: the lookup that changes it, and the first object that is replaced on the way from there.
    let mut trails: Vec<Option<(InstanceId, Option<InstanceId>)>> = Vec::new();
    let mut replaced = Vec::new();
    for (id, instance) in with_ids(plan) {
        let is_replaced = instance.action.is_replace() && !never_settling.contains(&instance.address);
        let trail = match explainer.causes(id).first() {
            _ if instance.timing.is_some() && results.contains_key(&*instance.address.text()) => Some((id, None)),
            // `replace_triggered_by` asks for the replacement.
            Some(cause @ Cause::Argument(..)) => cause.upstream().and_then(|from| trails[from.0 as usize]),
            _ => None,
        };
        let trail = trail.map(|(read, first)| (read, first.or(is_replaced.then_some(id))));
        replaced.extend(trail.and_then(|(_, first)| first).filter(|_| is_replaced).map(|first| (first, id)));
        trails.push(trail);
    }
    for (first, all) in grouped(replaced) {
        findings.extend(trails[first.0 as usize].and_then(|(read, _)| finding(plan, &explainer, read, first, &all)));
    }
}

/// The attributes that a lookup gives once something newer is published, if it is one that moves.
fn next_result(read: &Instance) -> Option<Value> {
    let moving = read.facts("moves").filter(|fact| fact.clause().holds(&read.config, &fact.attribute));
    let newer = moving.filter(|fact| read.config.given(&fact.attribute).is_none());
    let entries: Vec<_> =
        newer.filter_map(|fact| Some((fact.attribute.clone(), another(read.after.given(&fact.attribute)?)))).collect();
    let is_pinned = || read.facts("pins").any(|fact| !fact.places(&read.config).is_empty());
    (!entries.is_empty() && !is_pinned()).then(|| Value::object(entries))
}

/// A value of the same form that is sure to differ.
fn another(value: &Value) -> Value {
    let other = match (value.as_str(), value.as_number().and_then(|number| number.to_i64())) {
        (Some(text), _) => {
            let mut start = text.chars();
            let last = if start.next_back() == Some('1') { '2' } else { '1' };
            Value::string(&format!("{}{last}", start.as_str()))
        }
        (_, Some(number)) => Value::number(number.saturating_add(1)),
        _ => value.map_children(&mut |_, part| another(part)),
    };
    other.marked(value.marks | Marks::STAND_IN | Marks::RANDOM)
}

fn finding(
    plan: &Plan,
    explainer: &Explainer,
    read: InstanceId,
    first: InstanceId,
    all: &[InstanceId],
) -> Option<Finding> {
    let (instance, lookup) = (plan.instance(first), &plan.instance(read).address);
    let mut paths = Vec::new();
    for cause in explainer.causes(first) {
        if let Cause::Argument(difference, _) = cause {
            paths.push(difference.path.clone());
        }
    }
    let (path, affected) = (paths.first()?.clone(), addresses(plan, all));
    let is_harmless = all.iter().all(|&id| plan.instance(id).has_trait("disposable"));
    let mut chain = explainer.chain(first);
    chain.truncate(chain.iter().position(|link| link.address == lookup.text()).unwrap_or(chain.len() - 1) + 1);
    chain.first_mut()?.message = format!("{} is replaced when `{path}` changes.", instance.address);
    chain.last_mut()?.message = format!("{lookup} gives whatever is newest when the plan is made.");
    Some(Finding {
        rule: FindingRule::MovingLookup,
        severity: if is_harmless { FindingSeverity::Note } else { FindingSeverity::Error },
        message: format!(
            "`{path}` comes from {lookup}, which finds whatever is newest. Once there is a newer one, the next plan replaces {}, with no edit.",
            listed(&affected)
        ),
        advice: format!(
            "Add `{path}` to ignore_changes, and replace the object with -replace when you choose. Or make the lookup name one exact version."
        ),
        span: explainer.span_of(instance, explainer.causes(first).first())?,
        trigger: format!("when {lookup} finds something newer"),
        affected,
        chain,
        faults: vec![Fault::Moving { resource: instance.declaration.as_ref()?.id, paths }],
    })
}
