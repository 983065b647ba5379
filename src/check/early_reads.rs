//! `early-read`: a lookup that runs during plan although what it looks for is still to be created or changed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::experiments::{Experiments, with_ids};
use super::lookups::{self, Name};
use super::traces::{Users, addresses, attributes_behind};
use super::{ADDED_OBJECT, Fault, Finding, FindingRule, FindingSeverity, subject};
use crate::Str;
use crate::addr::{InstanceId, Mode};
use crate::deployment::Deployment;
use crate::diag::Span;
use crate::explain::Link;
use crate::graph::NodeId;
use crate::group::grouped;
use crate::plan::{Action, Instance, Plan, WhatIf};

/// How a read is tied to an object with a pending change.
struct ReadOfPending {
    object: InstanceId,
    /// The object's attribute that the read takes or repeats. `None` when the block only mentions the object.
    attribute: Option<Str>,
}

pub(super) fn find(experiments: &Experiments, plan: &Plan, when: &str, findings: &mut Vec<Finding>) {
    let is_early = |instance: &Instance| {
        instance.address.resource.mode == Mode::Data
            && instance.timing.as_ref().is_some_and(|timing| timing.read_during_plan)
    };
    let reads: Vec<_> = with_ids(plan).filter(|(_, instance)| is_early(instance)).collect();
    if reads.is_empty() {
        return;
    }
    let pending = PendingObjects::new(experiments, plan, is_pending);
    let mut tied = Vec::new();
    for (id, read) in reads {
        // Old releases may read again at apply. That mends an old result, but not a read that found nothing.
        let is_mended =
            |tie: &ReadOfPending| read.action == Action::Read && plan.instance(tie.object).action != Action::Create;
        if let Some(block) = experiments.resource_of(read)
            && pending.tie(read).is_some_and(|tie| !is_mended(&tie))
        {
            tied.push((block, id));
        }
    }
    if tied.is_empty() {
        return;
    }
    let (explainer, users) = (experiments.explainer(plan), Users::new(plan));
    for (block, reads) in grouped(tied) {
        let Some(&first) = reads.first() else { continue };
        let read = plan.instance(first);
        let Some(tie) = pending.tie(read) else { continue };
        let object = plan.instance(tie.object);
        let fails = read.read_fails();
        let (event, outcome) = match object.action {
            _ if fails => ("is created", "The read fails, and the plan with it."),
            Action::Read => ("is read", "depends_on waits only for changes to managed resources."),
            Action::Create => {
                ("is created", "It may fail or find nothing, and after a later change it finds the old object.")
            }
            _ => ("is changed", "It finds the old object."),
        };
        let mut affected = addresses(plan, &reads);
        let message = format!(
            "{} during plan, before {} {event}. {outcome}",
            subject(&affected, "is read", "are read"),
            object.address
        );
        affected.extend(addresses(plan, &users.of(plan, &reads)));
        let mut chain: Vec<Link> = explainer.chain(first);
        if chain.last().is_none_or(|last| last.address != object.address.text()) {
            chain.truncate(1);
            let tie_to = tie.attribute.as_ref().map_or("refers to".into(), |name| format!("looks for the `{name}` of"));
            chain[0].message =
                format!("{} is read during plan, although it {tie_to} {}.", read.address, object.address);
            chain.extend(explainer.chain(tie.object));
        }
        findings.push(Finding {
            rule: FindingRule::EarlyRead,
            severity: if fails || object.action == Action::Create {
                FindingSeverity::Error
            } else {
                FindingSeverity::Warning
            },
            message,
            advice: match object.action {
                Action::Read => "Take one of this block's arguments from the other data source's result.".into(),
                _ => format!(
                    "Use the attributes of {} itself instead of looking it up, or make the lookup wait for its id.",
                    object.address
                ),
            },
            span: experiments.graph().resources[block].declaration.block.header,
            trigger: when.into(),
            affected,
            chain,
            faults: experiments
                .resource_of(object)
                .map(|object| Fault::Early { read: block, object, attribute: tie.attribute })
                .into_iter()
                .collect(),
        });
    }
}

/// A lookup may wait on the first apply only because something else that it uses is new too. So this takes the objects
/// that such lookups look for out of the deployment, as if they were being added to it.
pub(super) fn find_hidden(experiments: &Experiments, deployment: &Deployment, findings: &mut Vec<Finding>) {
    let waited = deployment.first.instances.iter().filter(|instance| instance.is_deferred());
    let waited: FxHashSet<_> = waited.filter(|read| read.is_lookup()).map(|read| &read.address).collect();
    if waited.is_empty() {
        return;
    }
    let settled = &deployment.settled;
    let objects = PendingObjects::new(experiments, settled, |instance| instance.timing.is_none());
    let reads = settled.instances.iter().filter(|read| waited.contains(&read.address));
    let ties = reads.filter_map(|read| objects.same_name(read).or_else(|| objects.taken_attribute(read)));
    let sought: FxHashSet<_> = ties.map(|tie| &settled.instance(tie.object).address).collect();
    if !sought.is_empty() {
        let mut state = deployment.state.clone();
        state.objects.retain(|object| !sought.contains(&object.address) && !waited.contains(&object.address));
        let what_if = WhatIf { beside_a_deployment: true, ..WhatIf::default() };
        find(experiments, &experiments.plan(state, what_if), ADDED_OBJECT, findings);
    }
}

struct PendingObjects<'a> {
    experiments: &'a Experiments<'a>,
    plan: &'a Plan,
    is_pending: fn(&Instance) -> bool,
    by_name: FxHashMap<Name<'a>, (InstanceId, Str)>,
    /// The first instance with a change, or a deferred read, of each block.
    by_node: FxHashMap<NodeId, InstanceId>,
}

impl<'a> PendingObjects<'a> {
    fn new(experiments: &'a Experiments<'a>, plan: &'a Plan, is_pending: fn(&Instance) -> bool) -> Self {
        let (mut by_name, mut by_node) = (FxHashMap::default(), FxHashMap::default());
        for (id, instance) in with_ids(plan).filter(|(_, instance)| is_pending(instance)) {
            if let Some(node) = experiments.node_of(instance) {
                by_node.entry(node).or_insert(id);
            }
            if instance.timing.is_none() {
                for (name, argument) in lookups::names(instance) {
                    by_name.insert(name, (id, argument));
                }
            }
        }
        PendingObjects { experiments, plan, is_pending, by_name, by_node }
    }

    fn tie(&self, read: &Instance) -> Option<ReadOfPending> {
        if !read.is_lookup() {
            return self.ignored_depends_on(read);
        }
        self.same_name(read)
            .or_else(|| self.taken_attribute(read))
            .or_else(|| self.ignored_depends_on(read))
            .or_else(|| self.mentioned(read))
    }

    fn same_name(&self, read: &Instance) -> Option<ReadOfPending> {
        let mut named = lookups::names(read).into_iter().filter_map(|(name, _)| self.by_name.get(&name));
        let (object, attribute) = named.find(|(object, _)| lookups::agree(read, self.plan.instance(*object)))?;
        Some(ReadOfPending { object: *object, attribute: Some(attribute.clone()) })
    }

    fn taken_attribute(&self, read: &Instance) -> Option<ReadOfPending> {
        let is_sought = |(id, attribute): &(InstanceId, Str)| {
            let object = self.plan.instance(*id);
            // A name made by the random provider and its like is not an object to look for.
            let is_object =
                object.timing.is_none() && !matches!(&*object.provider.source.name, "random" | "time" | "tls");
            let is_configured = object.config.get(attribute).is_some_and(|value| !value.is_null());
            is_object
                && (self.is_pending)(object)
                && (is_configured || is_pending(object))
                && lookups::looks_for(read, object, attribute)
        };
        attributes_behind(self.plan, &read.config)
            .into_iter()
            .find(is_sought)
            .map(|(object, attribute)| ReadOfPending { object, attribute: Some(attribute) })
    }

    /// The block asks to wait for something, and the release does not make it.
    fn ignored_depends_on(&self, read: &Instance) -> Option<ReadOfPending> {
        let declaration = read.declaration.as_ref()?;
        let entries = &declaration.block.depends_on.entries;
        self.first_pending(read, &|span| entries.iter().any(|(_, entry)| *entry == span), &|_| true)
    }

    /// On old releases a reference such as `a.b.count` gives no reason to wait.
    fn mentioned(&self, read: &Instance) -> Option<ReadOfPending> {
        self.first_pending(read, &|_| true, &|object| {
            object.timing.is_none() && lookups::looks_for(read, object, "name")
        })
    }

    fn first_pending(
        &self,
        read: &Instance,
        is_wanted: &dyn Fn(Span) -> bool,
        fits: &dyn Fn(&Instance) -> bool,
    ) -> Option<ReadOfPending> {
        let mentions = self.experiments.graph().nodes[self.experiments.node_of(read)?]
            .mentions
            .iter()
            .filter(|mention| is_wanted(mention.span));
        let mut objects = mentions.filter_map(|mention| self.by_node.get(&mention.node).copied());
        let is_beside = |object: &Instance| object.address.module == read.address.module;
        objects
            .find(|&id| is_beside(self.plan.instance(id)) && fits(self.plan.instance(id)))
            .map(|object| ReadOfPending { object, attribute: None })
    }
}

fn is_pending(instance: &Instance) -> bool {
    match &instance.timing {
        Some(timing) => timing.deferred,
        None => matches!(instance.action, Action::Create | Action::Update) || instance.action.is_replace(),
    }
}
