//! `-destroy`: read what the release would read first, then delete everything, or a target and what depends on it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{planning, refresh};
use crate::addr::Mode;
use crate::graph::AddressInConfig;
use crate::plan::moves::Moves;
use crate::plan::walk::Run;
use crate::plan::{Instance, OutputChange, Plan, Timing, orphans};
use crate::release::Rule;
use crate::state::{Object, State};
use crate::targets::Targets;

pub fn run(run: &Run, state: State, moves: &Moves) -> Plan {
    let (graph, options, release) = (run.graph, run.options, run.graph.release);
    let is_empty = state.objects.is_empty() && state.outputs.is_empty();
    let plans_first = release.has(Rule::DestroyPlansFirst) && options.refresh;
    let first = match options.refresh {
        true if release.has(Rule::RefreshPhase) => refresh::run(run, state),
        true if plans_first && !(is_empty && release.has(Rule::DestroySkipsEmptyState)) => {
            planning::run(run, state, moves)
        }
        _ => Plan { prior_state: state, ..Plan::empty(graph) },
    };
    if first.failed() {
        return with_advice_on_reads(first);
    }
    let protected: FxHashSet<_> =
        first.instances.iter().filter(|it| it.is_protected).map(|it| it.address.clone()).collect();
    let mut plan = Plan {
        prior_state: first.prior_state,
        variables: first.variables,
        diagnostics: first.diagnostics,
        ..Plan::empty(graph)
    };
    for read in first
        .instances
        .into_iter()
        .filter(|instance| instance.timing.as_ref().is_some_and(|timing| timing.read_during_plan))
    {
        let timing = Some(Timing { read_during_plan: true, ..Timing::default() });
        plan.instances.push(Instance {
            declaration: read.declaration,
            timing,
            ..Instance::new(read.address, read.schema, read.provider)
        });
    }
    let goes = destroyed_by(&plan.prior_state.objects, &options.targets);
    for (object, _) in plan
        .prior_state
        .objects
        .iter()
        .zip(goes)
        .filter(|(object, goes)| *goes && object.address.resource.mode == Mode::Managed)
    {
        let mut instance = orphans::deletion(object, moves);
        // The ordinary plan has already made the moves.
        instance.previous_address.take_if(|_| plans_first);
        instance.declaration = match graph.locate(&object.address.module) {
            AddressInConfig::Module(module) => {
                graph.find_resource(module, &object.address.resource).map(|at| graph.resources[at].declaration.clone())
            }
            _ => None,
        };
        orphans::forget_if_asked(graph, object, &mut instance);
        instance.is_protected = protected.contains(&object.address);
        plan.diagnostics.extend(instance.protection());
        plan.instances.push(instance);
    }
    let outputs = plan.prior_state.sorted_outputs().into_iter().filter(|_| options.targets.is_empty());
    plan.outputs = outputs.map(|(name, before)| OutputChange::removal(name, before)).collect();
    plan
}

/// People do not expect a destroy to need what its lookups once found.
fn with_advice_on_reads(mut plan: Plan) -> Plan {
    let failed: FxHashSet<_> = plan.instances.iter().filter(|it| it.read_fails()).map(|it| it.address.text()).collect();
    for problem in plan.diagnostics.iter_mut().filter(|it| it.address.as_ref().is_some_and(|it| failed.contains(it))) {
        problem.causes.push(("A destroy reads every data source again before it destroys anything.".into(), None));
        problem.advice = Some(
            "If what it looks for is gone for good, destroy with -refresh=false, which uses the result in the state."
                .into(),
        );
    }
    plan
}

/// For each object, whether a target holds it or it depends on one that goes.
pub(super) fn destroyed_by(objects: &[Object], targets: &Targets) -> Vec<bool> {
    let mut goes: Vec<_> = objects.iter().map(|object| targets.include(&object.address)).collect();
    if targets.is_empty() {
        return goes;
    }
    let mut dependents: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (at, object) in objects.iter().enumerate() {
        object.dependencies.iter().for_each(|dependency| dependents.entry(dependency).or_default().push(at));
    }
    let mut stack: Vec<_> = (0..objects.len()).filter(|&at| goes[at]).collect();
    while let Some(at) = stack.pop() {
        for dependent in dependents.remove(objects[at].address.without_keys().as_str()).unwrap_or_default() {
            stack.extend((!std::mem::replace(&mut goes[dependent], true)).then_some(dependent));
        }
    }
    goes
}
