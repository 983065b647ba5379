//! Edits that cure a finding. One is offered only after the edited configuration has been through the whole check.

mod depends_on;
mod diff;
mod drafts;
mod edit;
mod ordering;
mod references;
mod templates;

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::addr::Mode;
use crate::check::{self, CheckReport, Experiments, Finding, FindingRule};
use crate::graph::{Graph, ResourceId};
use crate::plan::{Action, Declaration};
use crate::project::Project;
use crate::source::{Files, Sources};
use crate::state::State;
pub use diff::unified_diff;
use edit::Draft;

pub struct Fix<'a> {
    pub kind: &'static str,
    pub title: String,
    /// The new text of each edited file.
    pub files: Files,
    /// The orderings that it gives up, a sentence each.
    pub gives_up: Vec<String>,
    /// The project with the edit made, and what a check finds there.
    pub project: Project<'a>,
    pub report: CheckReport,
}

/// What the drafts are written against.
struct FixContext<'a> {
    graph: &'a Graph,
    sources: &'a Sources,
}

/// How many more drafts may be tried. Each costs a check, so a larger configuration gets fewer.
pub struct Allowance(Cell<usize>);

impl Allowance {
    /// `effort` is counted in blocks and instances checked.
    pub fn new(effort: usize, project: &Project, report: &CheckReport) -> Self {
        let instances = report.deployment.as_ref().map_or(0, |deployment| deployment.settled.instances.len());
        Allowance(Cell::new(effort / (project.graph.nodes.len() + instances).max(1)))
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }

    fn take(&self) -> bool {
        self.0.replace(self.0.get().saturating_sub(1)) > 0
    }
}

/// With more findings than this, an edit that cures several at once is tried before one that cures only its own.
const MANY_FINDINGS: usize = 8;

/// The proven fixes for one finding of `report`, each tried as it is asked for.
pub struct ProvenFixes<'a, 's> {
    project: &'s Project<'a>,
    state: &'s State,
    report: &'s CheckReport,
    finding: &'s Finding,
    allowance: &'s Allowance,
    drafts: std::vec::IntoIter<Draft>,
    tried: Vec<Files>,
}

impl<'a, 's> ProvenFixes<'a, 's> {
    pub fn new(
        project: &'s Project<'a>,
        state: &'s State,
        report: &'s CheckReport,
        finding: &'s Finding,
        allowance: &'s Allowance,
    ) -> Self {
        let mut drafts = Vec::new();
        // Writing a draft takes a pass over the configuration, so none is written that could not be tried.
        for fault in finding.faults.iter().filter(|_| !allowance.is_spent()) {
            FixContext::of(project).drafts(fault, finding.rule, report.findings.len() > MANY_FINDINGS, &mut drafts);
        }
        ProvenFixes { project, state, report, finding, allowance, drafts: drafts.into_iter(), tried: Vec::new() }
    }
}

impl<'a> Iterator for ProvenFixes<'a, '_> {
    type Item = Fix<'a>;

    fn next(&mut self) -> Option<Fix<'a>> {
        let ProvenFixes { project, report, .. } = *self;
        for draft in &mut self.drafts {
            let Some(files) = draft.files(&FixContext::of(project)).filter(|files| !self.tried.contains(files)) else {
                continue;
            };
            if !self.allowance.take() {
                break;
            }
            self.tried.push(files.clone());
            let edited = project.reopened(Rc::new(project.sources.edited(&files)), project.graph.release);
            let after = check::check(&edited, self.state);
            if is_cured(self.finding, &after)
                && brings_nothing_new(report, &after)
                && changes_no_object(report, &edited)
            {
                let gives_up = ordering::given_up(project, report, &edited, &after);
                return Some(Fix {
                    kind: draft.kind,
                    title: draft.title,
                    files,
                    gives_up,
                    project: edited,
                    report: after,
                });
            }
        }
        None
    }
}

impl<'a> FixContext<'a> {
    fn of(project: &'a Project) -> Self {
        FixContext { graph: &project.graph, sources: &project.sources }
    }

    /// By its position in `Graph::resources`.
    fn declared(&self, resource: ResourceId) -> &'a Declaration {
        &self.graph.resources[resource].declaration
    }
}

/// Spans move with an edit, so findings are matched by whom they affect.
fn affected_by_rule(report: &CheckReport) -> FxHashSet<(FindingRule, &str)> {
    report
        .findings
        .iter()
        .flat_map(|finding| finding.affected.iter().map(|address| (finding.rule, address.as_str())))
        .collect()
}

fn is_cured(finding: &Finding, after: &CheckReport) -> bool {
    let still = affected_by_rule(after);
    !finding.affected.iter().any(|address| still.contains(&(finding.rule, address.as_str())))
}

fn brings_nothing_new(before: &CheckReport, after: &CheckReport) -> bool {
    let known: FxHashSet<_> = before.diagnostics.iter().map(|old| (&*old.summary, old.address.as_deref())).collect();
    after.deployment.is_some()
        && affected_by_rule(after).is_subset(&affected_by_rule(before))
        && after.diagnostics.iter().all(|new| known.contains(&(&*new.summary, new.address.as_deref())))
}

/// Whether the edit, made to the configuration once it is deployed, leaves every object as it is.
fn changes_no_object(before: &CheckReport, edited: &Project) -> bool {
    let Some(deployment) = &before.deployment else { return true };
    let never_settling: FxHashSet<_> = deployment.never_settling().map(|instance| &instance.address).collect();
    let plan = Experiments::new(edited).plan(deployment.state.clone(), Default::default());
    let mut changes = plan
        .instances
        .iter()
        .filter(|instance| instance.address.resource.mode == Mode::Managed && instance.action != Action::NoOp);
    // A template resource exists only in the state.
    !plan.failed()
        && changes.all(|instance| {
            never_settling.contains(&instance.address) || instance.address.resource.type_name.starts_with("template_")
        })
}
