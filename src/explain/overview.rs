//! A whole plan explained: a chain for each effect, the effects grouped by root cause, and who disturbs whom.

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::causes::{Cause, Explainer, Stop};
use super::chain::Chains;
use super::{Explanation, Hint, Link};
use crate::Str;
use crate::addr::{InstanceId, Mode};
use crate::plan::{Action, Effect, PlanSymbol, Route};
use crate::source::Location;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Explained {
    pub explanations: Vec<Explanation>,
    /// The most harmful first.
    pub root_causes: Vec<RootCause>,
    pub graph: CauseGraph,
    /// The instances that stay as they are although their block says something else, as with `ignore_changes`.
    pub ineffective_edits: Vec<Explanation>,
    /// One for each resource block, data block and module call.
    pub hints: Vec<Hint>,
}

/// The effects of one root cause.
#[derive(Serialize, JsonSchema)]
pub struct RootCause {
    pub address: String,
    /// Such as "This one line causes 12 replacements."
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    pub effects: Vec<String>,
}

/// Who holds back or disturbs whom. Only instances on a path that matters are in it.
#[derive(Serialize, JsonSchema)]
pub struct CauseGraph {
    pub nodes: Vec<CauseNode>,
    pub edges: Vec<CauseEdge>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CauseNode {
    pub address: String,
    pub kind: NodeKind,
    pub symbol: PlanSymbol,
    /// When a data source is read, or a resource changes.
    pub phase: Phase,
    pub only_because_deferred: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
}

#[derive(Serialize, JsonSchema)]
pub struct CauseEdge {
    pub from: String,
    pub to: String,
    pub kind: EdgeKind,
    /// A few words, such as `depends_on` or the argument's name.
    pub label: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum NodeKind {
    Resource,
    Data,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Phase {
    Plan,
    Apply,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum EdgeKind {
    /// A pending change defers a read.
    HoldsBack,
    /// An argument is unknown.
    Unknown,
    /// An argument has a new value.
    Value,
    /// `replace_triggered_by` names what changes.
    Trigger,
}

/// The effects that count against a root cause, the worst first, each with its noun.
const HARMS: [(Effect, &str); 5] = [
    (Effect::UnknownExpansion, "error"),
    (Effect::Replace, "replacement"),
    (Effect::Delete, "deletion"),
    (Effect::Update, "update"),
    (Effect::DeferredRead, "deferred read"),
];

#[derive(Default)]
struct Tally {
    /// One for each of [`HARMS`].
    counts: [usize; HARMS.len()],
    effects: Vec<String>,
    attribute: Option<Str>,
}

impl Explainer<'_> {
    fn affected(&self, mut ids: Vec<InstanceId>) -> Vec<InstanceId> {
        ids.retain(|&id| self.effect(id) != Effect::NoChange && self.address(id).resource.mode != Mode::Ephemeral);
        ids
    }

    pub fn only_root_causes(&self) -> Vec<RootCause> {
        let ids = self.affected(self.plan.sorted_ids().to_vec());
        self.root_causes(&ids, &mut Chains::sharing(self, ids.len()))
    }

    pub fn everything(&self) -> Explained {
        let all = self.plan.sorted_ids().to_vec();
        let ids = self.affected(all.clone());
        let mut chains = Chains::sharing(self, ids.len());
        let mut explanations: Vec<_> =
            self.plan.unknown_expansions.iter().map(|expansion| chains.of_expansion(expansion)).collect();
        explanations.extend(ids.iter().map(|&id| chains.of_instance(id, None)));
        Explained {
            root_causes: self.root_causes(&ids, &mut chains),
            graph: self.graph(&ids, &all),
            hints: self.hints(),
            ineffective_edits: self.ineffective_edits(),
            explanations,
        }
    }

    /// The changes that bring about others, the most harmful first.
    fn root_causes(&self, ids: &[InstanceId], chains: &mut Chains) -> Vec<RootCause> {
        let (mut groups, mut positions) = (Vec::<(InstanceId, Tally)>::new(), FxHashMap::default());
        let mut add = |root: Stop, harm: usize, address: String| {
            let at = *positions.entry(root.instance).or_insert(groups.len());
            if at == groups.len() {
                groups.push((root.instance, Tally::default()));
            }
            let group = &mut groups[at].1;
            group.counts[harm] += 1;
            group.effects.push(address);
            group.attribute = group.attribute.take().or(root.attribute);
        };
        for expansion in &self.plan.unknown_expansions {
            if let Some(stop) = self.source_of_whole(&expansion.value).and_then(|source| source.stop()) {
                add(chains.root(stop), 0, expansion.address.clone());
            }
        }
        for &id in ids {
            let Some(harm) = HARMS.iter().position(|(effect, _)| *effect == self.effect(id)) else { continue };
            let root = chains.root(Stop { instance: id, attribute: None });
            if root.instance != id {
                add(root, harm, self.address(id).text());
            }
        }

        groups.sort_by_cached_key(|(root, group)| (std::cmp::Reverse(group.counts), self.address(*root), *root));
        groups.into_iter().map(|(root, group)| self.root_cause(root, group)).collect()
    }

    fn root_cause(&self, root: InstanceId, Tally { counts, effects, attribute }: Tally) -> RootCause {
        // What does not change by itself matters only through the attribute that others use.
        let has_own_story = !matches!(self.effect(root), Effect::PlanRead | Effect::NoChange);
        let stop = Stop { instance: root, attribute: attribute.filter(|_| !has_own_story) };
        let Link { address, message, location, .. } = self.link(&stop);
        let message = self.rival_link(&stop).iter().fold(message, |own, rival| format!("{own} {}", rival.message));
        let mut counted = Vec::new();
        for (&count, (_, noun)) in counts.iter().zip(&HARMS).filter(|(count, _)| **count > 0) {
            counted.push(format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
        }
        let last = counted.pop().unwrap_or_default();
        let list = if counted.is_empty() { last } else { format!("{} and {last}", counted.join(", ")) };
        let is_one_line = self.causes(root).len() == 1 && location.is_some() && self.dead_end(&stop).is_none();
        let what = if is_one_line { "This one line" } else { "That" };
        RootCause { address, message: format!("{message} {what} causes {list}."), location, effects }
    }

    fn graph(&self, ids: &[InstanceId], all: &[InstanceId]) -> CauseGraph {
        let mut shown: FxHashSet<_> =
            ids.iter().copied().filter(|&id| self.plan.instance(id).timing.is_some()).collect();
        let (mut edges, mut joined) = (Vec::new(), FxHashSet::default());
        for &id in ids {
            // That a new object uses another new object's id is no news; that it uses a deferred read is.
            let is_new = self.plan.instance(id).action == Action::Create;
            for cause in if is_new { self.all_causes(id) } else { self.causes(id) }.iter().chain(self.overtaking(id)) {
                let from = cause.upstream().filter(|&from| !is_new || self.plan.instance(from).timing.is_some());
                let Some(from) = from.filter(|&from| joined.insert((from, id))) else { continue };
                shown.insert(from);
                shown.insert(id);
                let (kind, label) = edge_words(cause);
                edges.push(CauseEdge { from: self.address(from).text(), to: self.address(id).text(), kind, label });
            }
        }
        let node = |&id: &InstanceId| {
            let instance = self.plan.instance(id);
            let is_read = instance.timing.is_some();
            CauseNode {
                address: instance.address.text(),
                kind: if is_read { NodeKind::Data } else { NodeKind::Resource },
                symbol: PlanSymbol(instance.action.symbol()),
                phase: if self.effect(id) == Effect::PlanRead { Phase::Plan } else { Phase::Apply },
                only_because_deferred: !is_read && self.only_because_deferred(id),
                location: instance.declaration.as_ref().and_then(|it| self.sources.locate(it.block.header)),
            }
        };
        CauseGraph { nodes: all.iter().filter(|id| shown.contains(id)).map(node).collect(), edges }
    }
}

fn edge_words(cause: &Cause) -> (EdgeKind, String) {
    match cause {
        Cause::Argument(difference, _) => {
            let name = difference.argument().map(ToString::to_string).unwrap_or_default();
            (if difference.is_unknown() { EdgeKind::Unknown } else { EdgeKind::Value }, name)
        }
        Cause::Trigger(..) => (EdgeKind::Trigger, "replace_triggered_by".into()),
        Cause::Hold(hold) => {
            let label = match hold.route {
                Route::Reference => "direct reference",
                Route::DependsOn => "depends_on",
                Route::ModuleDependsOn | Route::WholeModule => "module depends_on",
                Route::Condition => "condition",
            };
            (EdgeKind::HoldsBack, label.into())
        }
    }
}
