//! The plans and applies that a check tries.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Str;
use crate::addr::InstanceId;
use crate::deployment::Deployment;
use crate::diag::{Diagnostic, Span};
use crate::explain::{Explainer, Link, LinkKind};
use crate::graph::{Graph, NodeId, ResourceId};
use crate::plan::{ApplyFailure, Instance, Plan, WhatIf};
use crate::project::Project;
use crate::release::Rule;
use crate::state::{Secrets, State};
use crate::value::Value;

pub struct Experiments<'a> {
    project: &'a Project<'a>,
}

impl<'a> Experiments<'a> {
    pub fn new(project: &'a Project<'a>) -> Self {
        Experiments { project }
    }

    pub fn graph(&self) -> &'a Graph {
        &self.project.graph
    }

    pub(super) fn explainer<'p>(&self, plan: &'p Plan) -> Explainer<'p>
    where
        'a: 'p,
    {
        Explainer::new(plan, &self.project.sources)
    }

    pub(super) fn text(&self, span: Span) -> &'a str {
        self.project.sources.text(span)
    }

    /// A link that no plan gives, about a managed instance.
    pub(super) fn link(&self, address: &impl ToString, span: Span, message: String) -> Link {
        let location = self.project.sources.locate(span);
        Link { address: address.to_string(), kind: LinkKind::Resource, message, location, made_from: None }
    }

    pub(super) fn secret_texts(&self) -> Secrets {
        self.graph().secret_literals.texts(&self.project.sources)
    }

    pub fn plan(&self, state: State, what_if: WhatIf) -> Plan {
        self.project.trying(what_if).plan(state)
    }

    /// Only the old releases plan new blocks differently beside existing ones.
    pub(super) fn added_to_a_deployment(&self) -> Option<Plan> {
        let what_if = WhatIf { beside_a_deployment: true, ..WhatIf::default() };
        self.graph().release.has(Rule::RefreshPhase).then(|| self.plan(State::default(), what_if))
    }

    pub(super) fn touching(&self, deployment: &Deployment, nodes: &Rc<FxHashSet<NodeId>>) -> Plan {
        self.plan(deployment.state.clone(), WhatIf { touched: nodes.clone(), ..WhatIf::default() })
    }

    pub(super) fn replacing(&self, deployment: &Deployment, nodes: FxHashSet<NodeId>) -> Plan {
        self.plan(deployment.state.clone(), WhatIf { replaced: Rc::new(nodes), ..WhatIf::default() })
    }

    /// The plan in which these reads, by address, give other values for some attributes.
    pub(super) fn finding(&self, deployment: &Deployment, results: &FxHashMap<Str, Value>) -> Plan {
        let mut project = self.project.trying(WhatIf::default());
        let pins = Rc::make_mut(&mut project.options.pins);
        for (address, result) in results {
            let pinned = pins.get(address).and_then(Value::entries).unwrap_or_default().iter();
            let kept = pinned.filter(|(name, _)| result.get(name).is_none());
            let entries = kept.chain(result.entries().unwrap_or_default()).cloned().collect();
            pins.insert(address.clone(), Value::object(entries));
        }
        project.plan(deployment.state.clone())
    }

    pub(super) fn failures_in_applying(&self, plan: &Plan) -> Vec<ApplyFailure> {
        if plan.failed() { Vec::new() } else { self.project.trying(WhatIf::default()).apply(plan).failures }
    }

    pub(super) fn deploy(&self, first: Plan, diagnostics: &mut Vec<Diagnostic>) -> Option<Deployment> {
        if first.failed() {
            return None;
        }
        Deployment::grow(&self.project.trying(WhatIf::default()), first)
            .map_err(|errors| diagnostics.extend(errors))
            .ok()
    }

    pub(super) fn resource_of(&self, instance: &Instance) -> Option<ResourceId> {
        Some(instance.declaration.as_ref()?.id)
    }

    pub(super) fn node_of(&self, instance: &Instance) -> Option<NodeId> {
        Some(self.graph().resources[self.resource_of(instance)?].node)
    }
}

pub(super) fn with_ids(plan: &Plan) -> impl Iterator<Item = (InstanceId, &Instance)> {
    (0..).map(InstanceId).zip(&plan.instances)
}
