//! `symbols`, `complete` and `valueAt`: what an editor asks while the text may be broken.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::Serialize;

use super::evaluate::Evaluated;
use super::input::Opened;
use super::{Engine, Error, Input, Outcome};
use crate::diag::{Diagnostic, has_errors};
use crate::explain::Explainer;
use crate::plan::{Probe, ProbeScope};
use crate::project::Project;
use crate::query::{self, ArgumentFacts, Completion, Symbol};
use crate::release::Release;
use crate::source::{Files, Location, Position, SourceFile, Sources};
use crate::state::State;

/// Leaving a block out may break the calls that pass it a value, and so on up the tree.
const MOST_ROUNDS_OF_MENDING: usize = 4;

#[derive(Serialize, JsonSchema)]
pub struct SymbolsResult {
    /// In source order.
    pub symbols: Vec<Symbol>,
}

#[derive(Serialize, JsonSchema)]
pub struct CompleteResult {
    /// An item replaces the text from here to the position that was asked about.
    pub from: Position,
    /// Not yet narrowed to those that match that text.
    pub items: Vec<Completion>,
}

/// The value of the expression at a position.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ValueAtResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The source text of the expression, or of the name that stands for it. Absent if there is none at the position.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expression: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// It uses the element of a `for` or a `dynamic` block around it, so each value is a list with one for each element.
    pub in_loop: bool,
    /// The first 100 in which it has a value.
    pub instances: Vec<InstanceValue>,
    /// How many instances there are in all.
    pub instance_count: usize,
    /// Present if the position is in an argument of a resource, or on the header of a nested block.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument: Option<ArgumentFacts>,
}

#[derive(Serialize, JsonSchema)]
pub struct InstanceValue {
    /// The instance of the block if the expression uses `each` or `count`, and otherwise of the module. `""` is the root.
    pub instance: String,
    #[serde(flatten)]
    pub evaluated: Evaluated,
}

/// A project without its broken blocks.
pub(super) struct Mended<'a> {
    pub project: Project<'a>,
    /// What is wrong with the project as it was given.
    pub problems: Vec<Diagnostic>,
}

impl<'a> Mended<'a> {
    pub fn new(given: &Project<'a>) -> Mended<'a> {
        let problems = given.loading_problems();
        let (mut project, release) = (given.clone(), given.graph.release);
        let mut edits = query::without_syntax_errors(&given.sources, release);
        for _ in 0..MOST_ROUNDS_OF_MENDING {
            if !edits.is_empty() {
                project = project.reopened(Rc::new(project.sources.edited(&edits)), release);
            }
            edits = query::without_blocks_at(&project.sources, &project.loading_problems());
        }
        Mended { project, problems }
    }
}

impl Opened<'_> {
    /// Leaves out the broken blocks, and gives what was wrong.
    pub(super) fn mend(&mut self, input: &Input) -> Vec<Diagnostic> {
        let Mended { project, problems } = Mended::new(&self.project);
        if has_errors(&problems) {
            // A configuration that does not load may not have told which packs the state is to be read with.
            let state = input.state.as_deref().and_then(|text| State::read(text, &project.graph.catalog).ok());
            self.state = state.unwrap_or_default();
            self.project = project.fitted_to(&self.state);
        }
        problems
    }
}

pub(super) fn named_file<'a>(sources: &'a Sources, path: &str) -> Result<&'a SourceFile, Error> {
    sources
        .get(&sources.placed(path))
        .ok_or_else(|| Error::Misuse(format!("There is no file \"{path}\" among the files.")))
}

pub(super) fn offset_in(file: &SourceFile, position: Position) -> Result<u32, Error> {
    file.offset(position).ok_or_else(|| Error::Misuse(format!("{} has no line {}.", file.path, position.line)))
}

impl Engine {
    pub fn symbols(&mut self, files: &Files, path: &str) -> Result<SymbolsResult, Error> {
        self.sources = Rc::new(self.sources.replaced_by(files));
        let file = named_file(&self.sources, path)?;
        let mended = self.sources.edited(&query::without_syntax_errors(&self.sources, Release::NEWEST));
        Ok(SymbolsResult { symbols: query::symbols(file, named_file(&mended, path)?) })
    }

    pub fn complete(&mut self, input: &Input, path: &str, position: Position) -> Result<CompleteResult, Error> {
        let given = self.open(input)?.project;
        let file = named_file(&given.sources, path)?;
        // Blocks that parse all stay, since one that is being written seldom loads.
        let mended = given.sources.edited(&query::without_syntax_errors(&given.sources, given.graph.release));
        let Project { sources: mended, graph, .. } = given.reopened(Rc::new(mended), given.graph.release);
        let result = match query::complete(file, offset_in(file, position)?, &mended, &graph) {
            Some((from, items)) => CompleteResult { from: file.position(from), items },
            None => CompleteResult { from: position, items: Vec::new() },
        };
        self.require_packs().map(|()| result)
    }

    pub fn value_at(&mut self, input: &Input, path: &str, position: Position) -> Result<ValueAtResult, Error> {
        let mut opened = self.open(input)?;
        let (sources, graph) = (opened.project.sources.clone(), opened.project.graph.clone());
        let file = named_file(&sources, path)?;
        let (mut problems, offset) = (opened.mend(input), offset_in(file, position)?);
        let subject = query::subject_at(named_file(&opened.project.sources, path)?, offset);
        let argument = query::argument_at(file, offset, &opened.project.graph);
        let (mut instances, mut instance_count) = (Vec::new(), 0);
        if let Some(subject) = &subject {
            let scope = ProbeScope::EveryInstance { folder: file.folder().into(), block: subject.block.clone() };
            opened.project.options.probe = Some(Probe { expression: Rc::new(subject.expression.clone()), scope });
            opened.project.options.destroy = false;
            // The line that was left out may be the one that gives a value, or makes it sensitive.
            let is_mended = has_errors(&problems);
            if is_mended {
                opened.project.graph =
                    query::without_broken_nodes(opened.project.graph, &opened.project.sources, &problems);
            }
            let plan = opened.plan();
            let (explainer, secrets) = (Explainer::new(&plan, &sources), graph.secret_literals.texts(&sources));
            let values = plan.probed.values.iter().filter(|(_, value)| !(is_mended && value.has_failed_part()));
            instances.extend(values.map(|(instance, value)| InstanceValue {
                instance: instance.clone(),
                evaluated: Evaluated::new(Some(&secrets.concealed(value)), &plan, &explainer),
            }));
            instance_count = plan.probed.instance_count;
            // Once blocks are left out, other errors are mostly about their absence.
            if !is_mended {
                problems = plan.diagnostics.clone();
            }
        }
        let result = ValueAtResult {
            outcome: Outcome::new(&graph, &sources, &problems),
            expression: subject.as_ref().map(|subject| sources.text(subject.span).into()),
            location: subject.as_ref().map(|subject| file.locate(subject.span)),
            in_loop: subject.is_some_and(|subject| subject.is_in_loop),
            instances,
            instance_count,
            argument,
        };
        self.require_packs().map(|()| result)
    }
}
