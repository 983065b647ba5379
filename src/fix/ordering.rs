//! The orderings that an edit gives up: what used to wait for a resource, and no longer does.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::addr::Mode;
use crate::check::{Survey, is_lookup};
use crate::gather::Gather;
use crate::graph::{Graph, NodeId};
use crate::plan::Instance;
use crate::project::Project;
use crate::sort::Order;
use crate::value::Marks;

const MOST_NAMED: usize = 5;

pub(super) fn given_up(before: &Project, survey: &Survey, after: &Project, new_survey: &Survey) -> Vec<String> {
    let lost = lost_pairs(&before.graph, &after.graph)
        .into_iter()
        .map(|(later, earlier)| format!("{later} no longer waits for {earlier}."));
    let mut sentences: Vec<_> = lost.chain(earlier_lookups(&after.graph, survey, new_survey)).gather();
    if sentences.len() > MOST_NAMED {
        let more = sentences.split_off(MOST_NAMED - 1).len();
        sentences.push(format!("It gives up {more} more like these."));
    }
    sentences
}

/// One pair for each resource that loses any.
fn lost_pairs(before: &Graph, after: &Graph) -> Vec<(String, String)> {
    let managed = |graph: &Graph| -> FxHashMap<String, NodeId> {
        let is_real = |node: &NodeId| {
            graph.is_managed(*node)
                && graph
                    .resource_at(*node)
                    .is_some_and(|resource| !resource.declaration.block.name.type_name.starts_with("template_"))
        };
        (0..graph.nodes.len()).filter(is_real).map(|node| (graph.describe(node), node)).gather()
    };
    let now = managed(after);
    let mut kept: Vec<_> =
        managed(before).into_iter().filter_map(|(name, old)| Some((old, *now.get(&name)?, name))).gather();
    kept.order();
    let mut lost: Vec<Option<&String>> = vec![None; kept.len()];
    // Only what lies behind a resource whose nearest resources differ can have been lost.
    let old_ways = ways_to_nearest(before, &mut kept.iter().map(|(old, ..)| *old));
    let new_ways = ways_to_nearest(after, &mut kept.iter().map(|(_, new, _)| *new));
    let mut is_suspect = vec![false; before.nodes.len()];
    kept.iter().for_each(|&(old, new, _)| is_suspect[old] = old_ways[old] != new_ways[new]);
    before.mark_upstream(&mut is_suspect);
    let suspects: Vec<_> = kept.iter().filter(|(old, ..)| is_suspect[*old]).gather();
    // Each pass follows as many resources as an integer has bits.
    for chunk in suspects.chunks(u128::BITS as usize) {
        let (old, new) = (
            upstream_bits(before, chunk.iter().map(|(old, ..)| *old)),
            upstream_bits(after, chunk.iter().map(|(_, new, _)| *new)),
        );
        for ((old_node, new_node, _), lost) in kept.iter().zip(&mut lost) {
            let bit = (old[*old_node] & !new[*new_node]).trailing_zeros();
            *lost = lost.or(chunk.get(bit as usize).map(|(.., name)| name));
        }
    }
    kept.iter().zip(lost).filter_map(|((.., later), earlier)| Some((later.clone(), earlier?.clone()))).gather()
}

/// For each node, a digest of the ways from it to the nearest of `resources`, which are told apart by their order.
fn ways_to_nearest(graph: &Graph, resources: &mut dyn Iterator<Item = NodeId>) -> Vec<u64> {
    let digest = |number: u64| BuildHasherDefault::<DefaultHasher>::new().hash_one(number);
    let (mut ways, mut offered) = (vec![0u64; graph.nodes.len()], vec![None; graph.nodes.len()]);
    (1..).zip(resources).for_each(|(number, node)| offered[node] = Some(digest(number)));
    for &node in &graph.order {
        let dependencies = graph.nodes[node].dependencies.iter();
        ways[node] = dependencies.filter_map(|&dependency| offered[dependency]).fold(0, u64::wrapping_add);
        offered[node] = offered[node].or((ways[node] != 0).then(|| digest(ways[node])));
    }
    ways
}

/// For each node, a bit for each of `sources` that it is or depends on.
fn upstream_bits(graph: &Graph, sources: impl Iterator<Item = NodeId>) -> Vec<u128> {
    let mut bits = vec![0; graph.nodes.len()];
    sources.enumerate().for_each(|(bit, node)| bits[node] = 1 << bit);
    for &node in &graph.order {
        bits[node] = graph.nodes[node].dependencies.iter().fold(bits[node], |all, &dependency| all | bits[dependency]);
    }
    bits
}

/// Only the user knows whether a lookup that now runs sooner has what it needs by then.
fn earlier_lookups(graph: &Graph, before: &Survey, after: &Survey) -> Vec<String> {
    // What writes a file is known, unless a provisioner might.
    let files_are_known =
        graph.resources.iter().all(|resource| resource.declaration.block.provisioner_expressions.is_empty());
    let is_in_doubt = |read: &Instance| {
        let is_found_file = read.address.resource.type_name.starts_with("local_")
            && read.after.is_wholly_known()
            && !read.after.deep_marks().intersects(Marks::STAND_IN);
        is_lookup(&read.address.resource.type_name) && !(is_found_file && files_are_known)
    };
    let lookups = |survey: &Survey, deferred: bool| -> Vec<String> {
        let instances = survey.deployment.iter().flat_map(|deployment| &deployment.first.instances);
        let reads = instances.filter(|instance| instance.address.resource.mode == Mode::Data && is_in_doubt(instance));
        reads
            .filter(|read| read.timing.as_ref().is_some_and(|timing| timing.deferred == deferred))
            .map(|read| read.address.to_string())
            .gather()
    };
    let waited: FxHashSet<_> = lookups(before, true).into_iter().gather();
    let sooner = lookups(after, false).into_iter().filter(|address| waited.contains(address));
    sooner.map(|address| format!("{address} is read during the first plan, before anything is created.")).gather()
}
