//! The orderings that an edit gives up: what used to wait for a resource, and no longer does.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiVec;

use crate::addr::Mode;
use crate::check::CheckReport;
use crate::graph::{Graph, NodeId};
use crate::plan::Instance;
use crate::project::Project;
use crate::value::Marks;

const MOST_NAMED: usize = 5;

/// Each as the address of what no longer waits, and a sentence.
pub(super) fn given_up(
    before: &Project,
    report: &CheckReport,
    after: &Project,
    new_report: &CheckReport,
) -> Vec<(String, String)> {
    [lost_orderings(&before.graph, &after.graph), earlier_lookups(&after.graph, report, new_report)].concat()
}

pub(super) fn shortened(mut sentences: Vec<String>) -> Vec<String> {
    if sentences.len() > MOST_NAMED {
        let more = sentences.split_off(MOST_NAMED - 1).len();
        sentences.push(format!("It gives up {more} more like these."));
    }
    sentences
}

/// A resource block that is there both before and after the edit.
struct Kept {
    name: String,
    old: NodeId,
    new: NodeId,
}

/// One sentence for each resource that no longer waits for some other.
fn lost_orderings(before: &Graph, after: &Graph) -> Vec<(String, String)> {
    let now: FxHashMap<String, NodeId> = real_resources(after).into_iter().collect();
    let kept: Vec<_> = real_resources(before)
        .into_iter()
        .filter_map(|(name, old)| Some(Kept { new: *now.get(&name)?, name, old }))
        .collect();
    let mut lost: Vec<Option<&Kept>> = vec![None; kept.len()];
    // Only what lies behind a resource whose nearest resources differ can have been lost.
    let old_ways = ways_to_nearest(before, kept.iter().map(|it| it.old));
    let new_ways = ways_to_nearest(after, kept.iter().map(|it| it.new));
    let mut is_suspect = before.for_each_node(false);
    for changed in kept.iter().filter(|it| old_ways[it.old] != new_ways[it.new]) {
        before.nodes[changed.old].dependencies.iter().for_each(|&dependency| is_suspect[dependency] = true);
    }
    before.mark_upstream(&mut is_suspect);
    let suspects: Vec<_> = kept.iter().filter(|it| is_suspect[it.old]).collect();
    // Each pass follows as many resources as an integer has bits.
    for chunk in suspects.chunks(u128::BITS as usize) {
        let old = upstream_bits(before, chunk.iter().map(|it| it.old));
        let new = upstream_bits(after, chunk.iter().map(|it| it.new));
        for (later, lost) in kept.iter().zip(&mut lost) {
            *lost = lost.or(chunk.get((old[later.old] & !new[later.new]).trailing_zeros() as usize).copied());
        }
    }
    let sentence = |(later, earlier): (&Kept, Option<&Kept>)| {
        Some((later.name.clone(), format!("{} no longer waits for {}.", later.name, earlier?.name)))
    };
    kept.iter().zip(lost).filter_map(sentence).collect()
}

/// The name and node of each managed block, but not of a template, which exists only in the state.
fn real_resources(graph: &Graph) -> Vec<(String, NodeId)> {
    let is_template =
        |node| graph.resource_at(node).is_none_or(|it| it.declaration.block.name.type_name.starts_with("template_"));
    let nodes = graph.nodes.keys().filter(|&node| graph.is_managed(node) && !is_template(node));
    nodes.map(|node| (graph.describe(node), node)).collect()
}

/// For each node, a digest of the ways from it to the nearest of `resources`, which are told apart by their order.
fn ways_to_nearest(graph: &Graph, resources: impl Iterator<Item = NodeId>) -> TiVec<NodeId, u64> {
    let digest = |number: u64| BuildHasherDefault::<DefaultHasher>::new().hash_one(number);
    let (mut ways, mut offered) = (graph.for_each_node(0u64), graph.for_each_node(None));
    (1..).zip(resources).for_each(|(number, node)| offered[node] = Some(digest(number)));
    for &node in &graph.order {
        let dependencies = graph.nodes[node].dependencies.iter();
        ways[node] = dependencies.filter_map(|&dependency| offered[dependency]).fold(0, u64::wrapping_add);
        offered[node] = offered[node].or((ways[node] != 0).then(|| digest(ways[node])));
    }
    ways
}

/// For each node, a bit for each of `sources` that it is or depends on.
fn upstream_bits(graph: &Graph, sources: impl Iterator<Item = NodeId>) -> TiVec<NodeId, u128> {
    let mut bits = graph.for_each_node(0);
    sources.enumerate().for_each(|(bit, node)| bits[node] = 1 << bit);
    for &node in &graph.order {
        bits[node] = graph.nodes[node].dependencies.iter().fold(bits[node], |all, &dependency| all | bits[dependency]);
    }
    bits
}

/// Only the user knows whether a lookup that now runs sooner has what it needs by then.
fn earlier_lookups(graph: &Graph, before: &CheckReport, after: &CheckReport) -> Vec<(String, String)> {
    // What writes a file is known, unless a provisioner might.
    let files_are_known =
        graph.resources.iter().all(|resource| resource.declaration.block.provisioner_expressions.is_empty());
    let is_in_doubt = |read: &Instance| {
        let is_found_file = read.address.resource.type_name.starts_with("local_")
            && read.after.is_wholly_known()
            && !read.after.deep_marks().intersects(Marks::STAND_IN);
        read.is_lookup() && !(is_found_file && files_are_known)
    };
    let lookups = |report: &CheckReport, deferred: bool| -> Vec<String> {
        let instances = report.deployment.as_ref().map_or(&[][..], |deployment| &deployment.first.instances);
        let reads = instances.iter().filter(|it| it.address.resource.mode == Mode::Data && it.timing.is_some());
        reads
            .filter(|read| read.is_deferred() == deferred && is_in_doubt(read))
            .map(|read| read.address.text())
            .collect()
    };
    let waited: FxHashSet<_> = lookups(before, true).into_iter().collect();
    let sooner = lookups(after, false).into_iter().filter(|address| waited.contains(address));
    sooner
        .map(|address| {
            (address.clone(), format!("{address} is read during the first plan, before anything is created."))
        })
        .collect()
}
