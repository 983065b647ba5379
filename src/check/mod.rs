//! Finds hazards by trying what is likely to happen to a configuration. The number of plans that it makes is fixed,
//! whatever the configuration's size: each experiment changes every resource of a kind at once.

mod early_reads;
mod experiments;
mod held_reads;
mod lookups;
mod settling;
mod silence;
mod traces;
mod unknowns;

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use crate::Str;
use crate::diag::{Diagnostic, Span};
use crate::explain::Link;
use crate::gather::Gather;
use crate::plan::{Action, Hold, Plan};
use crate::project::Project;
use crate::sort::Order;
use crate::state::State;
pub use experiments::Lab;
pub use lookups::is_lookup;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hazard {
    UnknownExpansion,
    EarlyRead,
    PerpetualDiff,
    NeedlessChange,
    UnknownProvider,
    SecondApply,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    /// Something is replaced, or fails.
    Error,
    /// Something is updated, or stale.
    Warning,
    /// Only noise in the plan.
    Note,
}

impl Harm {
    pub fn name(self) -> &'static str {
        match self {
            Harm::Error => "error",
            Harm::Warning => "warning",
            Harm::Note => "note",
        }
    }
}

#[derive(Clone)]
pub struct Finding {
    pub hazard: Hazard,
    pub harm: Harm,
    pub message: String,
    pub span: Span,
    pub trigger: String,
    pub affected: Vec<String>,
    pub chain: Vec<Link>,
    /// What an edit could do something about.
    pub faults: Vec<Fault>,
}

/// Resources are positions in `Graph::resources`.
#[derive(Clone)]
pub enum Fault {
    /// A line holds back a data block.
    Held { read: usize, hold: Hold },
    /// A data block looks for an object without waiting for it. It finds it by the object's `attribute`.
    Early { read: usize, object: usize, attribute: Option<Str> },
    /// A `template_file` block, which a function could stand in for.
    Template(usize),
    /// 0.11's `map.key`.
    DottedKey(Span),
}

pub struct Survey {
    /// The most harmful first.
    pub findings: Vec<Finding>,
    /// The problems of the configuration that no finding accounts for.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if the configuration cannot be deployed at all.
    pub deployment: Option<experiments::Deployment>,
}

/// `state` is the real one, if there is any.
pub fn survey(project: &Project, state: &State) -> Survey {
    let lab = Lab::new(project);
    let first = lab.plan(State::default(), Default::default());
    let mut diagnostics = first.diagnostics.clone();
    let mut findings = Vec::new();
    if crate::limits::any_exceeded(&diagnostics) {
        return Survey { findings, diagnostics, deployment: None };
    }
    let mut look_at = |plan: &Plan, when: &str| {
        unknowns::find(&lab, plan, when, &mut findings);
        early_reads::find(&lab, plan, when, &mut findings);
    };
    if !state.objects.is_empty() {
        look_at(&lab.plan(state.clone(), Default::default()), "in the next plan");
    }
    look_at(&first, "on the first apply");
    if let Some(added) = lab.added_to_a_deployment() {
        look_at(&added, "when this is added to a deployment that exists");
    }
    let deployment = lab.deploy(first, &mut diagnostics);
    if let Some(deployment) = &deployment {
        early_reads::find_hidden(&lab, deployment, &mut findings);
        settling::find(&lab, deployment, &mut findings);
        held_reads::find(&lab, deployment, &mut findings);
    }

    let mut seen = FxHashSet::default();
    findings.retain(|finding| seen.insert((finding.hazard, finding.span)));
    let explained: FxHashSet<&str> = findings.iter().flat_map(|finding| &finding.affected).map(String::as_str).gather();
    diagnostics.retain(|problem| {
        problem.is_error() || problem.address.as_ref().is_none_or(|address| !explained.contains(address.as_str()))
    });
    findings.retain(|finding| !silence::is_silenced(finding, project));
    findings.order_by_key(|finding| {
        let place = project.sources.file(finding.span.file).map(|file| (file.path.as_str(), finding.span.start));
        (finding.harm, finding.hazard, Reverse(finding.affected.len()), place)
    });
    Survey { findings, diagnostics, deployment }
}

impl Hazard {
    pub fn name(self) -> &'static str {
        match self {
            Hazard::UnknownExpansion => "unknown-expansion",
            Hazard::EarlyRead => "early-read",
            Hazard::PerpetualDiff => "perpetual-diff",
            Hazard::NeedlessChange => "needless-change",
            Hazard::UnknownProvider => "unknown-provider",
            Hazard::SecondApply => "second-apply",
        }
    }
}

impl Harm {
    fn of(action: Action) -> Harm {
        match action {
            Action::DeleteThenCreate | Action::CreateThenDelete | Action::Delete | Action::Create => Harm::Error,
            Action::Update | Action::Forget => Harm::Warning,
            Action::NoOp | Action::Read | Action::Open => Harm::Note,
        }
    }
}

/// `a`, `a and b`, or `a, b and 3 more`.
fn listed(items: &[String]) -> String {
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
