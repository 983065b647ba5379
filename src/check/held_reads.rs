//! `needless-change`: what is disturbed when a read is held back, or a template is made again, although no value changes.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::experiments::{Experiments, with_ids};
use super::traces::{addresses, attributes_behind};
use super::{Fault, Finding, FindingRule, FindingSeverity, listed, lookups, subject, unknowns};
use crate::Str;
use crate::addr::{InstanceAddr, InstanceId, Mode};
use crate::deployment::Deployment;
use crate::diag::Span;
use crate::explain::{Cause, Explainer};
use crate::graph::NodeId;
use crate::plan::{Action, Hold, Instance, Plan, Route};
use crate::release::Rule;

/// An instance that many lines disturb is put down to the first few.
const MOST_LINES: usize = 16;

pub(super) fn find(experiments: &Experiments, deployment: &Deployment, findings: &mut Vec<Finding>) {
    let graph = experiments.graph();
    let never_settling: FxHashSet<_> =
        deployment.never_settling().filter_map(|instance| experiments.node_of(instance)).collect();
    let mut watched = graph.for_each_node(graph.release.has(Rule::OnlyNamedInstancesDefer));
    let mut far = graph.for_each_node(false);
    for read in graph.resources.iter().filter(|resource| resource.declaration.block.name.mode == Mode::Data) {
        for watch in graph.watches(read) {
            let marked = if watch.upstream { &mut far } else { &mut watched };
            marked[watch.node] = true;
        }
    }
    graph.mark_upstream(&mut far);

    let [mut updatable, mut replace_only, mut templates] = [(); 3].map(|()| FxHashSet::default());
    for instance in deployment.settled.instances.iter().filter(|instance| instance.timing.is_none()) {
        let Some(node) = experiments.node_of(instance).filter(|node| !never_settling.contains(node)) else { continue };
        if instance.address.resource.type_name.starts_with("template_") && instance.after.get("rendered").is_some() {
            templates.insert(node);
        } else if watched[node] || far[node] {
            (if lookups::changes_in_place(instance) { &mut updatable } else { &mut replace_only }).insert(node);
        }
    }
    // Apart, so that a harmless update is what a finding names wherever there can be one.
    for nodes in [updatable, replace_only].into_iter().filter(|nodes| !nodes.is_empty()).map(Rc::new) {
        Spread::new(experiments, deployment, &experiments.touching(deployment, &nodes), &nodes).report(findings);
    }
    // What never settles holds the same reads back, and in every plan.
    let restless = FxHashSet::from_iter(
        never_settling.into_iter().filter(|&node| graph.is_managed(node) && (watched[node] || far[node])),
    );
    if !restless.is_empty() {
        Spread::new(experiments, deployment, &deployment.settled, &restless).report(findings);
    }
    if !templates.is_empty() {
        Spread::new(experiments, deployment, &experiments.replacing(deployment, templates.clone()), &templates)
            .report(findings);
    }
}

/// A line at fault, and all that follows from it.
struct LineAtFault {
    span: Span,
    /// `None` for a template resource.
    route: Option<Route>,
    changed: InstanceId,
    reads: Vec<InstanceId>,
    victims: Vec<InstanceId>,
    faults: Vec<Fault>,
}

struct Spread<'a> {
    experiments: &'a Experiments<'a>,
    plan: &'a Plan,
    explainer: Explainer<'a>,
    /// Whether `plan` is the one that comes on every run, with no edit.
    is_perpetual: bool,
    first: &'a Plan,
    in_first: FxHashMap<&'a InstanceAddr, &'a Instance>,
    lines: Vec<LineAtFault>,
    by_span: FxHashMap<Span, usize>,
    /// For each instance, the lines that disturb it.
    reached_by: Vec<Vec<usize>>,
}

impl<'a> Spread<'a> {
    fn new(
        experiments: &'a Experiments<'a>,
        deployment: &'a Deployment,
        plan: &'a Plan,
        changed: &FxHashSet<NodeId>,
    ) -> Self {
        let first = &deployment.first;
        let in_first = first.instances.iter().map(|instance| (&instance.address, instance)).collect();
        let (lines, by_span, reached_by) = Default::default();
        let mut spread = Spread {
            experiments,
            plan,
            explainer: experiments.explainer(plan),
            is_perpetual: std::ptr::eq(plan, &deployment.settled),
            first,
            in_first,
            lines,
            by_span,
            reached_by,
        };
        let never_settling: FxHashSet<_> = deployment.never_settling().map(|instance| &instance.address).collect();
        for (id, instance) in with_ids(plan) {
            let mut reached_by = Vec::new();
            if instance.action != Action::NoOp
                && instance.action != Action::Create
                && (spread.is_perpetual || !never_settling.contains(&instance.address))
            {
                reached_by = spread.own_lines(id, changed);
                let inherited = spread.inherited_lines(id);
                inherited
                    .iter()
                    .filter(|_| instance.timing.is_none())
                    .for_each(|&line| spread.lines[line].victims.push(id));
                reached_by.extend(inherited);
                reached_by.truncate(MOST_LINES);
            }
            reached_by.iter().filter(|_| instance.timing.is_some()).for_each(|&line| spread.lines[line].reads.push(id));
            spread.reached_by.push(reached_by);
        }
        spread
    }

    fn inherited_lines(&self, id: InstanceId) -> Vec<usize> {
        let mut sources = Vec::new();
        for cause in self.explainer.causes(id) {
            match cause {
                Cause::Argument(difference, _) if !difference.is_unknown() => {}
                // A cause names one source, but a text may be made from many, and each keeps it unknown.
                Cause::Argument(difference, _) => {
                    sources.extend(cause.upstream());
                    let is_unknown = |(from, name): &(InstanceId, Str)| {
                        self.plan.instance(*from).after.get(name).is_some_and(|value| !value.is_wholly_known())
                    };
                    let behind = attributes_behind(self.plan, &difference.after);
                    sources.extend(behind.into_iter().filter(is_unknown).map(|(from, _)| from));
                }
                _ => sources.extend(cause.upstream()),
            }
        }
        let mut lines = Vec::new();
        for &line in sources.iter().filter_map(|from| self.reached_by.get(from.0 as usize)).flatten() {
            if lines.len() < MOST_LINES && !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines
    }

    fn own_lines(&mut self, id: InstanceId, changed: &FxHashSet<NodeId>) -> Vec<usize> {
        let (experiments, instance) = (self.experiments, self.plan.instance(id));
        let is_changed = |instance| experiments.node_of(instance).is_some_and(|node| changed.contains(&node));
        let Some(block) = experiments.resource_of(instance) else { return Vec::new() };
        let Some(timing) = instance.timing.as_ref().filter(|timing| timing.deferred) else {
            let is_template = is_changed(instance)
                && !self.is_perpetual
                && instance.action.is_replace()
                && instance.address.resource.type_name.starts_with("template_");
            let header = experiments.graph().resources[block].declaration.block.header;
            return is_template.then(|| self.line(header, None, id, Fault::Template(block))).into_iter().collect();
        };
        let mut lines = Vec::new();
        for hold in &timing.holds {
            let Hold { span, route, pending: Some(pending), .. } = *hold else { continue };
            // A reference to what never settles is a plain use of it, and `perpetual-diff` names the cause.
            let is_trap = !self.is_perpetual || !matches!(route, Route::Reference | Route::Condition);
            if is_trap
                && is_changed(self.plan.instance(pending))
                && !self.has_good_reason(instance, self.plan.instance(pending))
            {
                lines.push(self.line(span, Some(route), pending, Fault::Held { read: block, hold: hold.clone() }));
            }
        }
        lines
    }

    fn line(&mut self, span: Span, route: Option<Route>, changed: InstanceId, fault: Fault) -> usize {
        *self.by_span.entry(span).or_insert_with(|| {
            self.lines.push(LineAtFault {
                span,
                route,
                changed,
                reads: Vec::new(),
                victims: Vec::new(),
                faults: vec![fault],
            });
            self.lines.len() - 1
        })
    }

    /// Whether a real change to the object would leave the read with something to wait for anyway.
    /// The first plan shows which of the read's arguments come from what the object does not know in advance.
    fn has_good_reason(&self, read: &Instance, object: &Instance) -> bool {
        const MOST_VISITED: usize = 64;
        if lookups::packs_the_work_of(read, object)
            || (!self.is_perpetual && self.in_first.get(&object.address).is_some_and(|new| lookups::is_gate(new)))
        {
            return true;
        }
        let in_place = lookups::changes_in_place(object);
        let (mut stack, mut seen): (Vec<&Instance>, _) =
            (self.in_first.get(&read.address).copied().into_iter().collect(), FxHashSet::default());
        while let Some(user) = stack.pop().filter(|_| seen.len() < MOST_VISITED) {
            for (id, attribute) in attributes_behind(self.first, &user.config) {
                let source = self.first.instance(id);
                if source.after.get(&attribute).is_some_and(|value| value.is_wholly_known()) {
                    continue;
                }
                let is_object =
                    source.declaration.as_ref().map(Rc::as_ptr) == object.declaration.as_ref().map(Rc::as_ptr);
                if is_object && (!in_place || lookups::is_reset_by_updates(object, &attribute)) {
                    return true;
                }
                stack.extend(((source.timing.is_some() || !in_place) && seen.insert(id)).then_some(source));
            }
        }
        false
    }

    fn trigger(&self, line: &LineAtFault) -> String {
        let changed = self.plan.instance(line.changed);
        if self.is_perpetual {
            return format!("in every plan, since {} never settles", changed.address);
        }
        let upstream = line.route.is_some_and(|route| route != Route::Reference)
            && !self.experiments.text(line.span).contains(&changed.address.resource.to_string());
        format!(
            "when {}{} changes",
            changed.address,
            if upstream { ", or anything else that it waits for," } else { "" }
        )
    }

    fn report(self, findings: &mut Vec<Finding>) {
        let trigger =
            |from: Option<InstanceId>| Some(self.trigger(&self.lines[*self.reached_by[from?.0 as usize].first()?]));
        unknowns::find_where(self.experiments, self.plan, &self.explainer, &trigger, findings);
        findings.extend(self.lines.iter().filter(|line| !line.victims.is_empty()).map(|line| self.finding(line)));
    }

    /// A policy that turns out the same is not sent again, so its update only makes the plan look bigger.
    fn changes_only_policies(&self, id: InstanceId) -> bool {
        let instance = self.plan.instance(id);
        self.explainer.causes(id).iter().all(|cause| match cause {
            Cause::Argument(difference, _) if difference.is_unknown() => {
                let source = cause.upstream().map(|from| self.plan.instance(from));
                source.is_some_and(lookups::is_policy_document) || lookups::holds_policy(instance, &difference.path)
            }
            _ => true,
        })
    }

    /// A secret is seldom edited but for its value, and an update for that is a true one.
    fn only_reads_a_secret_back(&self, line: &LineAtFault) -> bool {
        let mut all = line.reads.iter().chain([&line.changed]);
        !self.is_perpetual && all.all(|&id| self.plan.instance(id).has_trait("keeps-secret"))
    }

    fn finding(&self, line: &LineAtFault) -> Finding {
        let plan = self.plan;
        let (replaced, updated): (Vec<InstanceId>, Vec<InstanceId>) =
            line.victims.iter().partition(|&&id| plan.instance(id).action.is_replace());
        let harmed = updated.iter().find(|&&id| !self.changes_only_policies(id));
        let is_noise = replaced.is_empty() && (harmed.is_none() || self.only_reads_a_secret_back(line));
        let worst = *replaced.first().or(harmed).or(updated.first()).unwrap_or(&line.changed);
        let (reads, replaced, updated) =
            (addresses(plan, &line.reads), addresses(plan, &replaced), addresses(plan, &updated));
        let mut harms = Vec::new();
        if !replaced.is_empty() {
            harms.push(subject(&replaced, "is replaced", "are replaced"));
        }
        if !updated.is_empty() {
            harms.push(subject(&updated, "is updated", "are updated"));
        }
        let (changed, named) =
            (&plan.instance(line.changed).address, self.experiments.text(line.span).trim_matches('"'));
        let cause = match line.route {
            None => format!("{changed} is a resource, so after any edit its text is unknown until apply"),
            Some(Route::Reference) => {
                format!("The direct reference to {} defers {} whenever that changes", changed.resource, listed(&reads))
            }
            Some(Route::Condition) => {
                format!("This condition defers {} whenever anything upstream changes", listed(&reads))
            }
            Some(_) => format!("`depends_on = [{named}]` defers {} whenever that has a change pending", listed(&reads)),
        };
        let mut faults = line.faults.clone();
        let templates = line
            .reads
            .iter()
            .map(|&id| plan.instance(id))
            .filter(|read| &*read.address.resource.type_name == "template_file");
        faults.extend(templates.take(1).filter_map(|read| self.experiments.resource_of(read)).map(Fault::Template));
        Finding {
            rule: FindingRule::NeedlessChange,
            severity: if is_noise { FindingSeverity::Note } else { FindingSeverity::of(plan.instance(worst).action) },
            message: format!("{cause}. Then {}, even if no value changes.", harms.join(", and ")),
            advice: advice(line.route).into(),
            span: line.span,
            trigger: self.trigger(line),
            affected: [replaced, updated, reads].concat(),
            chain: self.explainer.chain(worst),
            faults,
        }
    }
}

/// How to stop a read from being held back by this route. `None` stands for a template resource.
pub(super) fn advice(route: Option<Route>) -> &'static str {
    match route {
        None => "Use templatefile(), or the template_file data source, whose text is known during plan.",
        Some(Route::Reference) => {
            "Pass the attribute through a local. The read then waits only when the value itself is unknown."
        }
        Some(Route::Condition) => "Move the condition to a resource that uses the result, or to a check block.",
        Some(Route::DependsOn) => {
            "Remove the entry, and take an argument of the data source from what it has to wait for."
        }
        Some(Route::ModuleDependsOn | Route::WholeModule) => {
            "Remove the entry, and pass the module an attribute of what it has to wait for. Then only what uses that value waits."
        }
    }
}
