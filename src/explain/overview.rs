//! A whole plan explained: a chain for each effect, the effects grouped by root cause, and who disturbs whom.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::Explanation;
use super::causes::{Cause, Explainer, Stop};
use super::chain::Chains;
use crate::addr::{InstanceId, Mode};
use crate::plan::{Action, Route};
use crate::source::Location;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explained {
    pub explanations: Vec<Explanation>,
    pub root_causes: Vec<RootCause>,
    pub graph: CauseGraph,
}

#[derive(Serialize)]
pub struct RootCause {
    pub address: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    pub effects: Vec<String>,
}

#[derive(Serialize)]
pub struct CauseGraph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub address: String,
    pub kind: &'static str,
    pub symbol: &'static str,
    pub phase: &'static str,
    pub only_because_deferred: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
}

#[derive(Serialize)]
pub struct Edge {
    pub from: String,
    pub to: String,
    pub kind: &'static str,
    pub label: String,
}

impl Explainer<'_> {
    pub fn everything(&self) -> Explained {
        let mut ids = self.plan.sorted_ids();
        ids.retain(|&id| self.effect(id) != "no-change" && self.address(id).resource.mode != Mode::Ephemeral);
        let mut chains = Chains::sharing(self, ids.len());
        let mut explanations: Vec<_> =
            self.plan.unknown_expansions.iter().map(|expansion| chains.of_expansion(expansion)).collect();
        explanations.extend(ids.iter().map(|&id| chains.of_instance(id, None)));
        Explained { root_causes: self.root_causes(&ids, &mut chains), graph: self.graph(&ids), explanations }
    }

    /// The changes that bring about others, the most harmful first.
    fn root_causes(&self, ids: &[InstanceId], chains: &mut Chains) -> Vec<RootCause> {
        let mut groups: BTreeMap<InstanceId, Vec<InstanceId>> = BTreeMap::new();
        for &id in ids.iter().filter(|&&id| self.effect(id) != "plan-read") {
            let root = chains.root(Stop { instance: id, attribute: None }).instance;
            if root != id {
                groups.entry(root).or_default().push(id);
            }
        }
        let count = |effects: &[InstanceId], effect| effects.iter().filter(|&&id| self.effect(id) == effect).count();
        let harm = |effects: &[InstanceId]| {
            ["replace", "delete", "update", "deferred-read"].map(|effect| count(effects, effect))
        };
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_cached_key(|(root, effects)| (std::cmp::Reverse(harm(effects)), self.address(*root)));
        let describe = |(root, effects): (InstanceId, Vec<InstanceId>)| {
            let link = self.link(&Stop { instance: root, attribute: None });
            let counts = harm(&effects)
                .into_iter()
                .zip(["replacement", "deletion", "update", "deferred read"])
                .filter(|(count, _)| *count > 0);
            let mut counts: Vec<_> =
                counts.map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" })).collect();
            let last = counts.pop().unwrap_or_default();
            let list = if counts.is_empty() { last } else { format!("{} and {last}", counts.join(", ")) };
            let what = if self.causes(root).is_empty() || link.location.is_none() { "That" } else { "This one line" };
            let effects = effects.iter().map(|&id| self.address(id).to_string()).collect();
            RootCause {
                address: link.address,
                message: format!("{} {what} causes {list}.", link.message),
                location: link.location,
                effects,
            }
        };
        groups.into_iter().map(describe).collect()
    }

    fn graph(&self, ids: &[InstanceId]) -> CauseGraph {
        let mut shown: FxHashSet<_> =
            ids.iter().copied().filter(|&id| self.plan.instance(id).timing.is_some()).collect();
        let (mut edges, mut joined) = (Vec::new(), FxHashSet::default());
        for &id in ids {
            // That a new object uses another new object's id is no news; that it uses a deferred read is.
            let is_new = self.plan.instance(id).action == Action::Create;
            for cause in if is_new { self.all_causes(id) } else { self.causes(id) }.iter().chain(self.overtaking(id)) {
                let from = cause.upstream().filter(|&from| !is_new || self.plan.instance(from).timing.is_some());
                let Some(from) = from.filter(|&from| joined.insert((from, id))) else { continue };
                shown.extend([from, id]);
                let (kind, label) = edge_words(cause);
                edges.push(Edge {
                    from: self.address(from).to_string(),
                    to: self.address(id).to_string(),
                    kind,
                    label,
                });
            }
        }
        let node = |&id: &InstanceId| {
            let instance = self.plan.instance(id);
            let is_read = instance.timing.is_some();
            Node {
                address: instance.address.to_string(),
                kind: if is_read { "data" } else { "resource" },
                symbol: instance.action.symbol(),
                phase: if self.effect(id) == "plan-read" { "plan" } else { "apply" },
                only_because_deferred: !is_read && self.only_because_deferred(id),
                location: self.span_of(instance, None).and_then(|span| self.sources.locate(span)),
            }
        };
        CauseGraph { nodes: ids.iter().filter(|id| shown.contains(id)).map(node).collect(), edges }
    }
}

fn edge_words(cause: &Cause) -> (&'static str, String) {
    match cause {
        Cause::Argument(difference, _) => {
            let name = difference.argument().map(ToString::to_string).unwrap_or_default();
            (if difference.is_unknown() { "unknown" } else { "value" }, name)
        }
        Cause::Trigger(..) => ("trigger", "replace_triggered_by".into()),
        Cause::Hold(hold) => {
            let label = match hold.route {
                Route::Reference => "direct reference",
                Route::DependsOn => "depends_on",
                Route::ModuleDependsOn | Route::WholeModule => "module depends_on",
                Route::Condition => "condition",
            };
            ("holds-back", label.into())
        }
    }
}
