//! Edits that cure a finding. One is offered only after the edited configuration has been through the whole check.

mod depends_on;
mod edit;
mod ordering;
mod references;
mod templates;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::addr::Mode;
use crate::check::{self, Fault, Finding, Hazard, Lab, Survey};
use crate::graph::Graph;
use crate::plan::Action;
use crate::project::Project;
use crate::source::Sources;
use crate::state::State;
use edit::Draft;

pub struct Fix<'a> {
    pub kind: &'static str,
    pub title: String,
    /// The new text of each edited file.
    pub files: BTreeMap<String, String>,
    /// The orderings that it gives up, a sentence each.
    pub gives_up: Vec<String>,
    /// The project with the edit made, and what a check finds there.
    pub project: Project<'a>,
    pub survey: Survey,
}

/// What the drafts are written against.
struct Workshop<'a> {
    graph: &'a Graph,
    sources: &'a Sources,
}

/// How many more drafts may be tried. Each costs a check, so a larger configuration gets fewer.
pub struct Allowance(Cell<usize>);

impl Allowance {
    /// `effort` is counted in blocks and instances checked.
    pub fn new(effort: usize, project: &Project, survey: &Survey) -> Self {
        let instances = survey.deployment.as_ref().map_or(0, |deployment| deployment.settled.instances.len());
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

/// The proven fixes for one finding of `survey`, each tried as it is asked for.
pub fn proven<'a, 's>(
    project: &'s Project<'a>,
    state: &'s State,
    survey: &'s Survey,
    finding: &'s Finding,
    allowance: &'s Allowance,
) -> impl Iterator<Item = Fix<'a>> + 's {
    let workshop = Workshop { graph: &project.graph, sources: &project.sources };
    // Writing a draft takes a pass over the configuration, so none is written that could not be tried.
    let faults = finding.faults.iter().filter(|_| !allowance.is_spent());
    let drafts: Vec<_> = faults
        .flat_map(|fault| workshop.drafts(fault, finding.hazard, survey.findings.len() > MANY_FINDINGS))
        .collect();
    let mut tried = FxHashSet::default();
    let edited = drafts.into_iter().filter_map(move |draft| Some((draft.files(&workshop)?, draft)));
    let fresh = edited.filter(move |(files, _)| tried.insert(files.clone())).take_while(|_| allowance.take());
    fresh.filter_map(move |(files, draft)| {
        let sources = project.sources.edited(files.iter().map(|(path, text)| (path.as_str(), text.as_str())));
        let edited = project.reopened(Rc::new(sources), project.graph.release);
        let after = check::survey(&edited, state);
        let holds =
            is_cured(finding, &after) && brings_nothing_new(survey, &after) && changes_no_object(survey, &edited);
        holds.then(|| {
            let gives_up = ordering::given_up(project, survey, &edited, &after);
            Fix { kind: draft.kind, title: draft.title, files, gives_up, project: edited, survey: after }
        })
    })
}

impl Workshop<'_> {
    /// The least intrusive first.
    fn drafts(&self, fault: &Fault, hazard: Hazard, broad_first: bool) -> Vec<Draft> {
        let drafts = match *fault {
            Fault::Held { read, ref hold } => vec![
                self.drop_depends_on(read, hold),
                self.drop_all_depends_on(read, hold),
                self.pass_through_local(read, hold, broad_first),
                self.pass_through_local(read, hold, !broad_first),
                self.use_the_resource_behind(read),
                self.narrow_to_resources(hold),
                self.wait_by_reference(read, hold).filter(|_| hazard == Hazard::PerpetualDiff),
            ]
            .into_iter()
            .chain(self.narrow_to_outputs(read, hold))
            .collect(),
            Fault::Early { read, object, ref attribute } => vec![
                self.use_the_resource(read, object),
                self.add_depends_on(read, object),
                attribute.as_ref().and_then(|attribute| self.wait_for_the_id(read, object, attribute)),
            ],
            Fault::Template(block) => vec![self.use_templatefile(block), self.use_template_data_source(block)],
            Fault::DottedKey(span) => vec![self.use_brackets(span)],
        };
        drafts.into_iter().flatten().collect()
    }
}

/// Spans move with an edit, so findings are matched by whom they affect.
fn sufferers(survey: &Survey) -> FxHashSet<(Hazard, &str)> {
    survey
        .findings
        .iter()
        .flat_map(|finding| finding.affected.iter().map(|address| (finding.hazard, address.as_str())))
        .collect()
}

fn is_cured(finding: &Finding, after: &Survey) -> bool {
    let still = sufferers(after);
    !finding.affected.iter().any(|address| still.contains(&(finding.hazard, address.as_str())))
}

fn brings_nothing_new(before: &Survey, after: &Survey) -> bool {
    let is_new = |problem: &crate::diag::Diagnostic| {
        !before.diagnostics.iter().any(|old| old.summary == problem.summary && old.address == problem.address)
    };
    after.deployment.is_some()
        && sufferers(after).is_subset(&sufferers(before))
        && !after.diagnostics.iter().any(is_new)
}

/// Whether the edit, made to the configuration once it is deployed, leaves every object as it is.
fn changes_no_object(before: &Survey, edited: &Project) -> bool {
    let Some(deployment) = &before.deployment else { return true };
    let restless: FxHashSet<_> = deployment.restless().map(|instance| &instance.address).collect();
    let plan = Lab::new(edited).plan(deployment.state.clone(), Default::default());
    let mut changes = plan
        .instances
        .iter()
        .filter(|instance| instance.address.resource.mode == Mode::Managed && instance.action != Action::NoOp);
    // A template resource exists only in the state.
    !plan.failed()
        && changes.all(|instance| {
            restless.contains(&instance.address) || instance.address.resource.type_name.starts_with("template_")
        })
}
