//! Edits that cure a finding. One is offered only after the edited configuration has been through the whole check.
//!
//! `drafts` writes the edits, `search` gathers independent ones into batches, `trial` checks a batch, and `reach` says
//! which draft of a batch is to blame for what went wrong.

mod allowance;
mod depends_on;
mod diff;
mod drafts;
mod edit;
mod for_each;
mod format;
mod ignore_changes;
mod module_inputs;
mod module_outputs;
mod moves;
mod ordering;
mod provider_reads;
mod reach;
mod references;
mod search;
mod splice;
mod templates;
mod trial;

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

use crate::Str;
use crate::check::CheckReport;
use crate::graph::{Graph, Mention, NodeId, ResourceId};
use crate::plan::Declaration;
use crate::project::Project;
use crate::source::Sources;
pub use allowance::Allowance;
pub use diff::unified_diff;
pub use search::{Fix, FixSearch, NoFix};

/// What the drafts are written against.
struct FixContext<'a> {
    graph: &'a Graph,
    sources: &'a Sources,
    report: &'a CheckReport,
    /// For each node, the references to it and the nodes that hold them.
    mentions: OnceCell<TiVec<NodeId, Vec<(NodeId, &'a Mention)>>>,
    /// By module folder. Drafts may be applied together, so they share these.
    local_names: RefCell<FxHashMap<Str, references::LocalNames>>,
    lookups: OnceCell<module_inputs::FoundObjects<'a>>,
}

impl<'a> FixContext<'a> {
    fn of(project: &'a Project, report: &'a CheckReport) -> Self {
        let (mentions, local_names, lookups) = Default::default();
        FixContext { graph: &project.graph, sources: &project.sources, report, mentions, local_names, lookups }
    }

    /// By its position in `Graph::resources`.
    fn declared(&self, resource: ResourceId) -> &'a Declaration {
        &self.graph.resources[resource].declaration
    }

    /// The references to a node, each with the node that holds it.
    fn references_to(&self, node: NodeId) -> &[(NodeId, &'a Mention)] {
        let by_node = self.mentions.get_or_init(|| {
            let mut by_node = self.graph.for_each_node(Vec::new());
            for (from, user) in self.graph.nodes.iter_enumerated() {
                user.mentions.iter().for_each(|mention| by_node[mention.node].push((from, mention)));
            }
            by_node
        });
        &by_node[node]
    }
}
