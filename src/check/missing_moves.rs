//! `missing-move`: the next plan destroys an object, and creates the same one at another address.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::experiments::Experiments;
use super::fault::Moves;
use super::lists::Lists;
use super::traces::addresses;
use super::{Fault, Finding, FindingRule, FindingSeverity};
use crate::addr::{InstanceAddr, InstanceId, Key, ModuleAddr};
use crate::config::ModuleId;
use crate::diag::Span;
use crate::explain::{Explainer, MissingMove};
use crate::graph::{AddressInConfig, Repeatable};
use crate::plan::{Action, Instance, Plan};
use crate::release::Rule;

pub(super) fn find(experiments: &Experiments, plan: &Plan, findings: &mut Vec<Finding>) {
    if !plan.instances.iter().any(|instance| instance.action.destroys()) {
        return;
    }
    let explainer = experiments.explainer(plan);
    let (all, lists) = (&explainer.missing_moves().all, Lists::new(experiments, plan));
    let origins = Origins::new(plan, &lists, all);
    for (span, group) in groups(plan, &lists, all) {
        let mut shifted = Vec::from_iter(group.iter().filter_map(|found| shifted_list(plan, &lists, found)));
        shifted.sort_unstable();
        shifted.dedup();
        let moves = lists
            .converted(&shifted, &|instance| origins.of(instance))
            .map(|moves| with_plain_moves(plan, moves, &group));
        findings.push(finding(plan, &explainer, span, &group, moves));
    }
}

/// One instance of a module call, by the call, the module instance that it is in, and its key.
type CallInstance<'a> = (Repeatable, &'a ModuleAddr, &'a Key);

/// Where the object that belongs to each instance is now.
struct Origins<'a> {
    lists: &'a Lists<'a>,
    objects: FxHashMap<&'a InstanceAddr, Option<&'a InstanceAddr>>,
    /// A module that shifts takes all its objects along, also those that would fit at any index.
    modules: FxHashMap<CallInstance<'a>, Option<&'a Key>>,
}

impl<'a> Origins<'a> {
    fn new(plan: &'a Plan, lists: &'a Lists<'a>, all: &[MissingMove]) -> Self {
        let mut origins = Origins { lists, objects: FxHashMap::default(), modules: FxHashMap::default() };
        for found in all {
            let [from, to] = [found.from, found.to].map(|id| plan.instance(id));
            origins.objects.entry(&from.address).or_insert(None);
            origins.objects.insert(&to.address, Some(&from.address));
            for ((_, old), (_, new)) in lists.around(from).into_iter().zip(lists.around(to)) {
                if is_shift(plan, found) && matches!(new.block, Repeatable::Call(_)) && old.key != new.key {
                    origins.modules.entry((old.block, old.holder, old.key)).or_insert(None);
                    origins.modules.insert((new.block, new.holder, new.key), Some(old.key));
                }
            }
        }
        origins
    }

    fn of(&self, instance: &Instance) -> Option<InstanceAddr> {
        if let Some(known) = self.objects.get(&instance.address) {
            return known.cloned();
        }
        let mut from = instance.address.clone();
        for (_, level) in self.lists.around(instance) {
            if let Some(&key) = self.modules.get(&(level.block, level.holder, level.key)) {
                from = from.with_key_at(level.holder.depth(), key?.clone());
            }
        }
        (instance.action != Action::Create || from != instance.address).then_some(from)
    }
}

/// Whether an address at either end stays in use, so that no `moved` block can name it.
fn is_shift(plan: &Plan, found: &MissingMove) -> bool {
    plan.instance(found.from).action != Action::Delete || plan.instance(found.to).action != Action::Create
}

/// The list in which the object has another position.
fn shifted_list(plan: &Plan, lists: &Lists, found: &MissingMove) -> Option<usize> {
    let [old, new] = [found.from, found.to].map(|id| lists.around(plan.instance(id)));
    let differing = old.iter().zip(&new).rfind(|((_, old), (_, new))| old.key != new.key);
    differing.filter(|_| is_shift(plan, found)).map(|((at, _), _)| *at)
}

/// The header of the outermost block that is new at the object's new address, or that gives it another key.
fn place(plan: &Plan, lists: &Lists, found: &MissingMove) -> Option<Span> {
    let (graph, from, to) = (&plan.graph, &plan.instance(found.from).address, plan.instance(found.to));
    if let Some(at) = shifted_list(plan, lists, found) {
        return Some(lists.all[at].expr.span);
    }
    let declaration = to.declaration.as_ref()?;
    let steps = to.address.module.steps();
    let shared =
        from.module.steps().iter().zip(&steps).take_while(|(a, b)| (&a.name, &a.key) == (&b.name, &b.key)).count();
    let block = match graph.find_module(ModuleId::ROOT, steps.iter().take(shared + 1).map(|it| &it.name)) {
        AddressInConfig::Module(child) if shared < steps.len() => Repeatable::Call(child),
        _ => Repeatable::Resource(declaration.id),
    };
    Some(graph.written(block)?.header)
}

/// The moves of one place make one finding, together with those that cannot be made without them.
fn groups<'a>(plan: &Plan, lists: &Lists, all: &'a [MissingMove]) -> Vec<(Span, Vec<&'a MissingMove>)> {
    // Each move points at an earlier one of its group, or at itself if it is the first.
    let mut earlier: Vec<usize> = Vec::new();
    let first_of = |earlier: &mut Vec<usize>, mut at: usize| {
        while earlier[at] != at {
            earlier[at] = earlier[earlier[at]];
            at = earlier[at];
        }
        at
    };
    let (mut by_place, mut by_instance) = (FxHashMap::default(), FxHashMap::<InstanceId, usize>::default());
    for (at, found) in all.iter().enumerate() {
        earlier.push(at);
        by_instance.insert(found.to, at);
        let neighbour = *by_place.entry(place(plan, lists, found)).or_insert(at);
        for other in found.needs.iter().filter_map(|id| by_instance.get(id).copied()).chain([neighbour]) {
            let (a, b) = (first_of(&mut earlier, at), first_of(&mut earlier, other));
            earlier[a.max(b)] = a.min(b);
        }
    }
    let mut members = vec![Vec::new(); all.len()];
    all.iter().enumerate().for_each(|(at, found)| members[first_of(&mut earlier, at)].push(found));
    members.into_iter().filter_map(|group| Some((place(plan, lists, group.first()?)?, group))).collect()
}

fn with_plain_moves(plan: &Plan, mut moves: Moves, group: &[&MissingMove]) -> Moves {
    let converted: FxHashSet<InstanceAddr> = moves.objects.iter().map(|(from, _)| from.clone()).collect();
    let pairs = group.iter().map(|found| [found.from, found.to].map(|id| plan.instance(id).address.clone()));
    moves.objects.extend(pairs.filter(|[from, _]| !converted.contains(from)).map(|[from, to]| (from, to)));
    if let Some(doubtful) = group.iter().find(|found| !found.is_certain) {
        let [from, to] = [doubtful.from, doubtful.to].map(|id| &plan.instance(id).address);
        moves.caveats.push(format!("Only you can tell whether {from} is the object that {to} is meant to be."));
    }
    Moves { may_use_positions: true, ..moves }
}

fn finding(plan: &Plan, explainer: &Explainer, span: Span, group: &[&MissingMove], moves: Option<Moves>) -> Finding {
    let first = group.iter().find(|found| found.is_certain).unwrap_or(&group[0]);
    let [from, to] = [first.from, first.to].map(|id| &plan.instance(id).address);
    let object = if first.is_certain { "the same object" } else { "an object just like it" };
    let others = match group.len() - 1 {
        0 => String::new(),
        1 => " So is one more.".into(),
        more => format!(" So are {more} more."),
    };
    let advice = match (plan.release.has(Rule::MovedBlocks), group.iter().any(|found| is_shift(plan, found))) {
        (true, false) => {
            "Add a `moved` block from the old address to the new one. One block can move a whole resource or module."
        }
        (false, false) => "Before you apply, run `terraform state mv` from the old address to the new one.",
        (true, true) => {
            "Use `for_each` with keys that do not depend on the order, and add a `moved` block from each old index to its key."
        }
        (false, true) => {
            "Keep the other elements in their places, or run `terraform state mv` for each object before you apply."
        }
    };
    Finding {
        rule: FindingRule::MissingMove,
        severity: if first.is_certain { FindingSeverity::Error } else { FindingSeverity::Warning },
        message: format!("{from} is destroyed, and {object} is created at {to}.{others}"),
        advice: advice.into(),
        span,
        trigger: "in the next plan".into(),
        affected: addresses(plan, &Vec::from_iter(group.iter().flat_map(|found| [found.from, found.to]))),
        chain: explainer.chain(first.to),
        faults: Vec::from_iter(moves.map(|moves| Fault::Moves(Rc::new(moves)))),
    }
}
