//! Finds hazards by trying what is likely to happen to a configuration. The number of plans that it makes is fixed,
//! whatever the configuration's size: each experiment changes every resource of a kind at once.

mod early_reads;
mod experiments;
mod failing_applies;
mod fault;
mod held_reads;
mod index_shift;
mod lists;
mod lookups;
mod merge;
mod missing_moves;
mod moving_lookups;
mod owners;
mod providers;
mod read_back;
mod settling;
mod silence;
mod traces;
mod unknowns;

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use crate::diag::{Diagnostic, Span};
use crate::explain::Link;
use crate::plan::{Action, Plan};
use crate::project::Project;
use crate::state::State;
pub use experiments::Experiments;
pub use fault::{Conversion, Fault, Moves};
pub use silence::silenced;

/// The trigger of what happens when nothing exists yet.
const FIRST_APPLY: &str = "on the first apply";
/// The triggers of what happens when only a part is new.
const ADDED_BLOCK: &str = "when this is added to a deployment that exists";
const ADDED_OBJECT: &str = "when the object is added, or created again, while the rest exists";

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum FindingRule {
    UnknownExpansion,
    ApplyFails,
    MissingMove,
    EarlyRead,
    CompetingOwners,
    PerpetualDiff,
    NeedlessChange,
    MovingLookup,
    IndexShift,
    UnknownProvider,
    SecondApply,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FindingSeverity {
    /// Something is replaced, or fails.
    Error,
    /// Something is updated, or stale.
    Warning,
    /// Only noise in the plan.
    Note,
}

/// The severity that a rule's findings get in place of their own.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RuleLevel {
    Error,
    Warning,
    Note,
    Off,
}

#[derive(Clone)]
pub struct Finding {
    pub rule: FindingRule,
    pub severity: FindingSeverity,
    pub message: String,
    /// What to do, in a sentence or two, whether or not there is a fix.
    pub advice: String,
    pub span: Span,
    pub trigger: String,
    pub affected: Vec<String>,
    pub chain: Vec<Link>,
    /// What an edit could do something about.
    pub faults: Vec<Fault>,
}

pub struct CheckReport {
    /// The most harmful first.
    pub findings: Vec<Finding>,
    /// The problems of the configuration that no finding accounts for.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if the configuration cannot be deployed at all.
    pub deployment: Option<crate::deployment::Deployment>,
}

/// `state` is the real one, if there is any.
pub fn check(project: &Project, state: &State) -> CheckReport {
    let experiments = Experiments::new(project);
    let first = experiments.plan(State::default(), Default::default());
    let mut diagnostics = first.diagnostics.clone();
    let mut findings = Vec::new();
    if crate::limits::any_exceeded(&diagnostics) {
        return CheckReport { findings, diagnostics, deployment: None };
    }
    let mut look_at = |plan: &Plan, when: &str| {
        unknowns::find(&experiments, plan, when, &mut findings);
        early_reads::find(&experiments, plan, when, &mut findings);
    };
    let next = (!state.objects.is_empty()).then(|| experiments.plan(state.clone(), Default::default()));
    if let Some(next) = &next {
        look_at(next, "in the next plan");
    }
    look_at(&first, FIRST_APPLY);
    if let Some(added) = experiments.added_to_a_deployment() {
        look_at(&added, ADDED_BLOCK);
    }
    if let Some(next) = next {
        missing_moves::find(&experiments, &next, &mut findings);
        failing_applies::find_in_next(&experiments, &next, &mut findings);
    }
    providers::find_in_updates(&experiments, &first, &mut findings);
    let deployment = experiments.deploy(first, &mut diagnostics);
    if let Some(deployment) = &deployment {
        early_reads::find_hidden(&experiments, deployment, &mut findings);
        settling::find(&experiments, deployment, &mut findings);
        held_reads::find(&experiments, deployment, &mut findings);
        owners::find(&experiments, &deployment.settled, &mut findings);
        read_back::find(&experiments, &deployment.settled, &mut findings);
        moving_lookups::find(&experiments, deployment, &mut findings);
        failing_applies::find(&experiments, deployment, &mut findings);
        index_shift::find(&experiments, deployment, &mut findings);
    }

    let explained: FxHashSet<&str> =
        findings.iter().flat_map(|finding| &finding.affected).map(String::as_str).collect();
    diagnostics.retain(|problem| {
        problem.is_error() || problem.address.as_ref().is_none_or(|address| !explained.contains(address.as_str()))
    });
    findings.retain(|finding| !silence::is_silenced(finding, project));
    merge::lower_first_failures(&mut findings, state);
    let mut findings = merge::merged(findings, &project.sources);
    findings.retain_mut(|finding| {
        finding.severity = match project.options.rule_levels.get(&finding.rule) {
            None => finding.severity,
            Some(RuleLevel::Error) => FindingSeverity::Error,
            Some(RuleLevel::Warning) => FindingSeverity::Warning,
            Some(RuleLevel::Note) => FindingSeverity::Note,
            Some(RuleLevel::Off) => return false,
        };
        true
    });
    findings.sort_by_cached_key(|finding| {
        let place = project.sources.file(finding.span.file).map(|file| (file.path.as_str(), finding.span.start));
        (finding.severity, finding.rule, Reverse(finding.affected.len()), place)
    });
    CheckReport { findings, diagnostics, deployment }
}

/// The name that results and comments use.
impl std::fmt::Display for FindingRule {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        serde::Serialize::serialize(self, f)
    }
}

impl FindingSeverity {
    fn of(action: Action) -> FindingSeverity {
        match action {
            Action::DeleteThenCreate | Action::CreateThenDelete | Action::Delete | Action::Create => {
                FindingSeverity::Error
            }
            Action::ForgetThenCreate | Action::CreateThenForget => FindingSeverity::Error,
            Action::Update | Action::Forget => FindingSeverity::Warning,
            Action::NoOp | Action::Read | Action::Open => FindingSeverity::Note,
        }
    }
}

/// `a`, `a and b`, or `a, b and 3 more`.
pub(crate) fn listed(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [first, second] => format!("{first} and {second}"),
        [first, second, third] => format!("{first}, {second} and {third}"),
        [first, second, rest @ ..] => format!("{first}, {second} and {} more", rest.len()),
    }
}

/// The items and then a verb that agrees with them.
fn subject(items: &[String], one: &str, many: &str) -> String {
    format!("{} {}", listed(items), if items.len() == 1 { one } else { many })
}
