//! `renderUnit` and `unitOutputs`, and how a Terragrunt unit becomes a project.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Engine, Error, Input, LocatedDiagnostic};
use crate::config::{self, Assignment, Backend, Outline};
use crate::deployment::Deployment;
use crate::diag::has_errors;
use crate::plan::Options;
use crate::project::Project;
use crate::source::{Files, Location};
use crate::state::State;
use crate::terragrunt::{Outputs, RemoteSource, Unit};
use crate::value::Value;

/// What a unit's Terragrunt files come to. Paths start at the unit's folder.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UnitResult {
    pub diagnostics: Vec<LocatedDiagnostic>,
    pub missing_files: Vec<String>,
    /// As `terragrunt render` gives them, with `null` for what is sensitive.
    pub inputs: Value,
    /// The folder of its module. Absent if the module is not at hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote_source: Option<RemoteSource>,
    pub includes: Vec<String>,
    /// The folders of the units that its `dependency` blocks name.
    pub dependencies: Vec<String>,
    /// Those whose outputs it uses.
    pub used_dependencies: Vec<String>,
    /// `terragrunt run --all plan` leaves it out.
    pub excluded: bool,
    /// The configuration files of the root module that Terraform is run on, generated or not.
    pub files: Files,
    /// For each of those that is generated, the place that does it.
    pub generated: Vec<(String, Location)>,
    /// The name, the value as JSON and the place of what no plan shows: `remote_state`, `iam_role` and each of `env_vars`.
    pub settings: Vec<(String, String, Location)>,
    pub outline: Outline,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UnitOutputsResult {
    pub missing_files: Vec<String>,
    /// For `UnitOptions.outputs` of the units that depend on this one.
    pub outputs: String,
    /// The simulated state, if one was made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
}

impl Engine {
    /// Takes the input's files, and evaluates them if they are a unit's. `is_plan` is false for a verb that deploys.
    pub(super) fn read_unit(&mut self, input: &Input, is_plan: bool) -> Option<Unit> {
        self.sources = Rc::new(self.sources.replaced_by(&input.files));
        let has_no_state = is_plan && input.state.as_deref().is_none_or(str::is_empty);
        let unit = Unit::evaluate(&self.sources, input.terragrunt.as_ref()?, has_no_state, &self.working_folder);
        self.working_folder = unit.sources.clone();
        Some(unit)
    }

    pub fn render_unit(&mut self, input: &Input) -> Result<UnitResult, Error> {
        let unit = self.read_unit(input, true).ok_or_else(|| Error::Misuse("input.terragrunt is missing.".into()))?;
        let sources = &unit.sources;
        let mut outline = config::outline(sources);
        if let Some((kind, path)) = &unit.backend {
            let path = path.as_ref().map(ToString::to_string);
            outline.backend = Some(Backend { kind: kind.to_string(), path, workspace_dir: None, workspace: None });
        }
        let (mut files, mut generated) = (Files::new(), Vec::new());
        for file in sources.files().filter(|file| file.folder() == "." && file.is_module_file() && file.has_content()) {
            files.insert(file.path.to_string(), file.text.clone());
            generated.extend(file.is_generated().then(|| (file.path.to_string(), file.locate(file.span()))));
        }
        Ok(UnitResult {
            diagnostics: unit.diagnostics.iter().map(|it| LocatedDiagnostic::new(it, sources)).collect(),
            missing_files: sources.missing(),
            inputs: unit.inputs.map_or(Value::object(Vec::new()), |inputs| inputs.without_secrets()),
            module: unit.module,
            remote_source: unit.remote_source,
            includes: unit.includes,
            dependencies: unit.dependencies,
            used_dependencies: unit.used_dependencies,
            excluded: unit.is_excluded,
            files,
            generated,
            settings: unit
                .settings
                .into_iter()
                .filter_map(|(name, text, at)| Some((name, text, sources.locate(at)?)))
                .collect(),
            outline,
        })
    }

    /// The outputs in the input's state, or with none those of a simulated deployment. With `as_change`, the files are
    /// applied to the state, and the outputs that they alter are explained.
    pub fn unit_outputs(&mut self, input: &Input, as_change: bool) -> Result<UnitOutputsResult, Error> {
        self.last_plan = None;
        let opened = self.open(input)?;
        let (project, unit) = (&opened.project, opened.unit.unwrap_or_default());
        let (outputs, state) = if input.state.is_some() && !as_change && unit.module.is_some() {
            (Outputs::in_state(&opened.state, true), None)
        } else if !opened.problems.is_empty() {
            (Outputs::failed(&opened.problems), None)
        } else if unit.module.is_none() {
            (Outputs::default(), None)
        } else {
            match Deployment::of(project, opened.state.clone()) {
                Ok(deployment) => (
                    Outputs::after(project, &deployment, as_change.then_some(&opened.state), &unit.upstream),
                    Some(deployment.state.write(project.graph.release)),
                ),
                Err(errors) => (Outputs::failed(&errors), None),
            }
        };
        Ok(UnitOutputsResult { missing_files: project.sources.missing(), outputs: outputs.text(), state })
    }
}

impl Unit {
    pub(super) fn add_to(&mut self, options: &mut Options, assignments: &mut Vec<Assignment>) {
        options.assume_missing_variables |= self.has_unseen_inputs;
        // A file that cannot be generated most often holds provider blocks, which a module does without.
        options.as_module |= !self.unseen_files.is_empty();
        options.workspace = self.workspace.clone().or(options.workspace.take());
        options.provenance = Rc::new(std::mem::take(&mut self.provenance));
        if self.module.is_none() {
            assignments.clear();
        }
        assignments.splice(0..0, self.assignments.drain(..));
    }

    pub(super) fn qualify(&self, project: &mut Project, state: &mut State) {
        let graph = project.graph.clone();
        let has_mistakes = has_errors(&graph.diagnostics) || graph.nodes.iter().any(|it| has_errors(&it.problems));
        let warnings = self.diagnostics.iter().chain(self.unseen_files.iter().filter(|_| has_mistakes));
        warnings.filter(|it| !it.is_error()).for_each(|warning| project.warn(warning.clone()));
        // With no module to compare them with, the objects would all seem to be destroyed.
        if self.module.is_none() {
            state.objects.clear();
            state.outputs.clear();
        }
    }
}
