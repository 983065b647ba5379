//! Which instances' attributes a value was made from, whether or not they change.

use itertools::Itertools;

use rustc_hash::{FxHashMap, FxHashSet};

use super::experiments::with_ids;
use crate::Str;
use crate::addr::{InstanceId, Mode};
use crate::diag::Span;
use crate::plan::{Instance, Plan};
use crate::value::{PathStep, Trace, Value};

/// A value that thousands of others went into is looked at only this far, which keeps a check linear.
const MOST_VISITED: usize = 400;

pub(super) fn attributes_behind(plan: &Plan, value: &Value) -> Vec<(InstanceId, Str)> {
    let provenance = &plan.provenance;
    let origins = value.children().map(|part| provenance.gather(part)).chain([value.origin]).collect();
    let mut found = Vec::new();
    provenance.visit_sources(origins, MOST_VISITED, |source| {
        if let Trace::Attribute { instance, name } = source {
            found.push((instance, name));
        }
        None
    });
    found
}

/// For each data instance, the instances whose arguments use it.
pub(super) struct Users(FxHashMap<InstanceId, Vec<InstanceId>>);

impl Users {
    pub fn new(plan: &Plan) -> Self {
        let mut users: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (user, instance) in with_ids(plan) {
            let used = attributes_behind(plan, &instance.config).into_iter().map(|(used, _)| used);
            used.filter(|&used| plan.instance(used).timing.is_some())
                .for_each(|used| users.entry(used).or_default().push(user));
        }
        Users(users)
    }

    /// The managed instances that use these reads, directly or through other reads.
    pub fn of(&self, plan: &Plan, reads: &[InstanceId]) -> Vec<InstanceId> {
        let (mut stack, mut seen, mut managed) = (reads.to_vec(), FxHashSet::default(), Vec::new());
        while let Some(read) = stack.pop().filter(|_| seen.len() < MOST_VISITED + reads.len()) {
            for &user in self.0.get(&read).into_iter().flatten().filter(|&&user| seen.insert(user)) {
                if plan.instance(user).address.resource.mode == Mode::Managed {
                    managed.push(user)
                } else {
                    stack.push(user)
                }
            }
        }
        managed
    }
}

pub(super) fn addresses(plan: &Plan, ids: &[InstanceId]) -> Vec<String> {
    ids.iter().map(|&id| &plan.instance(id).address).sorted().dedup().map(|address| address.text()).collect()
}

/// Where the argument at a dotted path is written, or else the block's header.
pub(super) fn argument_span(instance: &Instance, attribute: Option<&str>) -> Span {
    let path: Vec<_> = attribute.unwrap_or_default().split('.').map(|name| PathStep::Attribute(name.into())).collect();
    instance.declaration.as_ref().map_or(Span::NOWHERE, |it| it.arguments.span_of(&path).unwrap_or(it.block.header))
}
