//! `unknown-provider`: a provider that has to reach its API while its settings are unknown.

use rustc_hash::FxHashSet;

use super::experiments::Experiments;
use super::traces::{addresses, attributes_behind};
use super::unknowns::faults_behind;
use super::{Fault, Finding, FindingRule, FindingSeverity, lookups};
use crate::addr::InstanceId;
use crate::explain::{BlankProvider, Cause, Explainer, Source, blank_providers};
use crate::plan::{Action, Plan};

const APART: &str = "move what uses the provider to a root module of its own";

/// `trigger` says when the instance that a value comes from is unknown, if that is of interest.
pub(super) fn find_where(
    experiments: &Experiments,
    plan: &Plan,
    explainer: &Explainer,
    trigger: &dyn Fn(Option<InstanceId>) -> Option<String>,
    findings: &mut Vec<Finding>,
) {
    for blank in blank_providers(plan, true).into_iter().filter(|blank| !blank.callers.is_empty()) {
        let from = match explainer.source_of_whole(&blank.settings) {
            Some(Source::Attribute { instance, .. }) => Some(instance),
            Some(Source::Impure { .. }) => None,
            // It is unknown only because an earlier block failed to expand.
            None => continue,
        };
        let Some(trigger) = trigger(from) else { continue };
        let first = plan.instance(blank.callers[0]);
        let (advice, faults) = match from.map(|from| (from, plan.instance(from))) {
            None => ("Give the provider a value that is known during plan, such as a variable.".into(), Vec::new()),
            Some((from, read)) if read.timing.is_some() && explainer.only_because_deferred(from) && !is_new(plan, explainer, from) => (
                "Configure the provider from the resource's own attributes, which stay known while it is updated, and give any other lookup its arguments through a local.".into(),
                [held_reads(experiments, plan, explainer, &blank), faults_behind(experiments, plan, explainer, from)].concat(),
            ),
            Some((_, source)) if first.timing.is_some() => {
                (format!("Add {} to the depends_on of {}, or {APART}.", source.address, first.address.resource), Vec::new())
            }
            Some((_, source)) => (format!("Apply {} first with -target, or {APART}.", source.address), Vec::new()),
        };
        findings.push(Finding { faults, ..finding(plan, explainer, &blank, &blank.callers, trigger, advice) });
    }
}

pub(super) fn find_in_every_plan(experiments: &Experiments, settled: &Plan, findings: &mut Vec<Finding>) {
    if !settled.unknown_providers.is_empty() {
        find_where(experiments, settled, &experiments.explainer(settled), &|_| Some("in every plan".into()), findings);
    }
}

/// Whether a read waits for an object that does not exist yet.
fn is_new(plan: &Plan, explainer: &Explainer, read: InstanceId) -> bool {
    let upstream = explainer.causes(read).iter().filter_map(Cause::upstream);
    upstream.map(|id| plan.instance(id)).any(|object| object.action == Action::Create)
}

/// Any one of the reads that the settings come from is enough to leave the provider blank, so all need an edit.
fn held_reads(experiments: &Experiments, plan: &Plan, explainer: &Explainer, blank: &BlankProvider) -> Vec<Fault> {
    let mut seen = FxHashSet::default();
    let reads = attributes_behind(plan, &blank.settings).into_iter().map(|(id, _)| id).filter(|&id| seen.insert(id));
    let faults = reads.flat_map(|read| faults_behind(experiments, plan, explainer, read));
    let held =
        faults.filter_map(|fault| if let Fault::Held { read, hold } = fault { Some((read, hold)) } else { None });
    vec![Fault::ProviderReads(held.collect())]
}

/// Settings that any update to a resource leaves unknown. `first` is the plan that creates it, in which they are too.
pub(super) fn find_in_updates(experiments: &Experiments, first: &Plan, findings: &mut Vec<Finding>) {
    let explainer = std::cell::LazyCell::new(|| experiments.explainer(first));
    for blank in blank_providers(first, true) {
        let sources =
            attributes_behind(first, &blank.settings).into_iter().map(|(id, name)| (first.instance(id), name));
        let mut reset = sources.filter(|(object, name)| {
            object.timing.is_none() && lookups::changes_in_place(object) && lookups::is_reset_by_updates(object, name)
        });
        let mut objects = blank.users.clone();
        objects.retain(|&id| first.instance(id).timing.is_none());
        if let Some((object, name)) = reset.next().filter(|_| !objects.is_empty()) {
            let advice = format!("Use the value that `{name}` is made from, which stays known, or {APART}.");
            findings.push(finding(
                first,
                &explainer,
                &blank,
                &objects,
                format!("when {} is updated", object.address),
                advice,
            ));
        }
    }
}

fn finding(
    plan: &Plan,
    explainer: &Explainer,
    blank: &BlankProvider,
    callers: &[InstanceId],
    trigger: String,
    advice: String,
) -> Finding {
    Finding {
        rule: FindingRule::UnknownProvider,
        severity: FindingSeverity::Error,
        message: format!("{}. {}", blank.cause(explainer), BlankProvider::outcome(plan, callers)),
        advice,
        span: blank.block.header,
        trigger,
        affected: addresses(plan, callers),
        chain: explainer.explain_value(&blank.settings),
        faults: Vec::new(),
    }
}
