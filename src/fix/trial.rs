//! One check of a configuration with some edits made, and how it differs from the check without them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ordering;
use super::reach::NodeIndex;
use crate::addr::{InstanceAddr, Mode, block_address};
use crate::check::{self, CheckReport, Experiments, Finding, FindingRule, FindingSeverity};
use crate::explain::Explainer;
use crate::plan::{Action, Instance, Plan};
use crate::project::Project;
use crate::source::Files;
use crate::state::State;

/// The gravest finding of each rule that each block suffers from. Spans move with an edit, and keys may change.
type Suffering = FxHashMap<(FindingRule, String), FindingSeverity>;

pub(super) struct Baseline<'a, 's> {
    pub project: &'s Project<'a>,
    state: &'s State,
    pub report: &'s CheckReport,
    suffering: Suffering,
}

pub(super) struct Trial<'a> {
    pub project: Project<'a>,
    pub report: CheckReport,
    suffering: Suffering,
    /// The address of each thing that is worse off, where that is known.
    pub harms: Vec<Option<String>>,
    /// The orderings that are lost: the address of what no longer waits, and a sentence.
    pub given_up: Vec<(String, String)>,
}

impl<'a, 's> Baseline<'a, 's> {
    pub fn new(project: &'s Project<'a>, state: &'s State, report: &'s CheckReport) -> Self {
        Baseline { project, state, report, suffering: suffering(report) }
    }

    /// `moves_state` is for edits that make sense only to the real state, where the objects have older addresses.
    pub fn trial(&self, files: &Files, moves_state: bool) -> Trial<'a> {
        let project = self.project.reopened(Rc::new(self.project.sources.edited(files)), self.project.graph.release);
        let report = check::check(&project, self.state);
        let (suffering, mut harms) = (suffering(&report), self.new_problems(&project, &report));
        let mut given_up = Vec::new();
        if report.deployment.is_some() {
            let is_worse = |key, severity| self.suffering.get(key).is_none_or(|before| severity < before);
            harms.extend(suffering.iter().filter(|(key, it)| is_worse(*key, *it)).map(|(key, _)| Some(key.1.clone())));
            harms.extend(if moves_state { self.newly_destroyed(&project) } else { self.changed_objects(&project) });
            given_up = ordering::given_up(self.project, self.report, &project, &report);
        } else if harms.is_empty() {
            harms.push(None);
        }
        Trial { project, report, suffering, harms, given_up }
    }

    /// A block that was in a note anyway may stay in one when a graver finding is cured.
    pub fn is_cured(&self, finding: &Finding, trial: &Trial) -> bool {
        let mut left = finding.affected.iter().filter_map(|it| trial.suffering.get(&(finding.rule, block_address(it))));
        left.all(|&left| left == FindingSeverity::Note && finding.severity != FindingSeverity::Note)
    }

    fn new_problems(&self, edited: &Project, after: &CheckReport) -> Vec<Option<String>> {
        let key = |it: &crate::diag::Diagnostic| (it.summary.to_string(), it.address.as_deref().map(block_address));
        let known: FxHashSet<_> = self.report.diagnostics.iter().map(key).collect();
        let index = std::cell::LazyCell::new(|| NodeIndex::new(&edited.graph));
        let new = after.diagnostics.iter().filter(|it| !known.contains(&key(it)));
        new.map(|it| it.address.clone().or_else(|| Some(edited.graph.describe(index.at(it.span?).next()?)))).collect()
    }

    /// What the edit changes when it is made to the deployed configuration.
    fn changed_objects(&self, edited: &Project) -> Vec<Option<String>> {
        let Some(deployment) = &self.report.deployment else { return Vec::new() };
        let never_settling = deployment.never_settling().map(|instance| &instance.address).collect();
        // A template resource exists only in the state.
        let is_change =
            |it: &Instance| it.action != Action::NoOp && !it.address.resource.type_name.starts_with("template_");
        let after = plan(edited, &deployment.state);
        let restless = FxHashSet::from_iter(changed_outputs(&deployment.settled));
        let outputs = changed_outputs(&after).filter(|name| !restless.contains(name));
        changes(&after, &is_change, &never_settling).into_iter().chain(outputs.map(Some)).collect()
    }

    fn newly_destroyed(&self, edited: &Project) -> Vec<Option<String>> {
        let is_destroyed = |it: &Instance| it.action == Action::Delete || it.action.is_replace();
        let before = plan(self.project, self.state);
        let anyway = before.instances.iter().filter(|it| is_destroyed(it)).map(|it| &it.address).collect();
        // An object that is moved only to be replaced there has not been saved.
        let (after, explainer) = (plan(edited, self.state), Explainer::new(&before, &self.project.sources));
        let to_save =
            FxHashSet::from_iter(explainer.missing_moves().all.iter().map(|it| &before.instance(it.from).address));
        let is_lost =
            |it: &Instance| is_destroyed(it) && it.previous_address.as_ref().is_some_and(|old| to_save.contains(old));
        [changes(&after, &is_destroyed, &anyway), changes(&after, &is_lost, &FxHashSet::default())].concat()
    }
}

fn plan(project: &Project, state: &State) -> Plan {
    Experiments::new(project).plan(state.clone(), Default::default())
}

/// The managed objects whose change counts and is not `expected`. A plan that fails is a harm at no known place.
fn changes(
    plan: &Plan,
    counts: &dyn Fn(&Instance) -> bool,
    expected: &FxHashSet<&InstanceAddr>,
) -> Vec<Option<String>> {
    let is_expected = |it: &Instance| expected.contains(it.previous_address.as_ref().unwrap_or(&it.address));
    let managed = plan.instances.iter().filter(|it| it.address.resource.mode == Mode::Managed);
    let changed = managed.filter(|it| counts(it) && !is_expected(it));
    changed.map(|it| Some(it.address.text())).chain(plan.failed().then_some(None)).collect()
}

fn changed_outputs(plan: &Plan) -> impl Iterator<Item = String> {
    plan.outputs.iter().filter(|output| output.action != Action::NoOp).map(|output| format!("output.{}", output.name))
}

fn suffering(report: &CheckReport) -> Suffering {
    let mut gravest = Suffering::default();
    // The gravest findings come first.
    for finding in &report.findings {
        for address in &finding.affected {
            gravest.entry((finding.rule, block_address(address))).or_insert(finding.severity);
        }
    }
    gravest
}
