//! What callers pass in, and how it becomes a project and a state.

use std::collections::BTreeMap;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Engine, Error};
use crate::addr::{Mode, ModuleAddr};
use crate::check::{FindingRule, RuleLevel};
use crate::config::{self, Assignment};
use crate::diag::Diagnostic;
use crate::plan::{Options, Plan};
use crate::project::Project;
use crate::release::Release;
use crate::source::Files;
use crate::state::State;
use crate::syntax::parse_address;
use crate::terragrunt::{Unit, UnitOptions};
use crate::value::{Entry, Value, json};

/// A configuration, its state, and what would be given on Terraform's command line.
#[derive(Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    pub files: Files,
    /// The text of a `terraform.tfstate` in format 4, real or simulated.
    pub state: Option<String>,
    /// `"0.12.31"`, `"1.5"`, `"opentofu-1.11.5"`, or `"auto"` for the newest that `required_version` allows,
    /// of OpenTofu if the files are its own. `"latest-allowed"`, `"min-required"` and a constraint such as `"~> 1.5"`
    /// choose among Terraform's releases, or after `opentofu-` among OpenTofu's.
    /// Default: the newest Terraform.
    pub version: Option<String>,
    /// Values for root variables. They win over every other source.
    // This and `data_results` are JSON objects as text, which keeps numbers exact.
    #[schemars(with = "Option<BTreeMap<String, Value>>", extend("sentAsText" = true))]
    pub variables: Option<String>,
    /// Later ones win.
    #[serde(default)]
    pub variable_arguments: Vec<VariableArgument>,
    /// What a required variable with no value is. With `"stand-in"`, so is one whose default fails its validation.
    /// Default: `"error"`.
    #[serde(default)]
    pub missing_variables: MissingVariables,
    /// Instance address to the attributes that reading it gives. A pin never changes when it is read.
    #[schemars(with = "Option<BTreeMap<String, serde_json::Map<String, serde_json::Value>>>")]
    #[schemars(extend("sentAsText" = true))]
    pub data_results: Option<String>,
    /// The test and mock files among `files` to take pins from; later ones win. Default: all of them.
    pub pin_files: Option<Vec<String>>,
    /// The output of `terraform providers schema -json`, for providers that have no pack.
    pub provider_schemas: Option<String>,
    /// Default: `"default"`.
    pub workspace: Option<String>,
    /// `terraform.workspace` is a stand-in, for a configuration whose workspaces are not known.
    #[serde(default)]
    pub unknown_workspace: bool,
    /// A root variable with no value is a stand-in even if it has a default, for a module whose callers are not known.
    #[serde(default)]
    pub unknown_defaults: bool,
    #[serde(default)]
    pub targets: Vec<String>,
    #[serde(default)]
    pub replace: Vec<String>,
    #[serde(default)]
    pub destroy: bool,
    /// Default: `true`.
    pub refresh: Option<bool>,
    /// The files are a module that others call: it may use provider aliases that a caller would pass, and have
    /// outputs that only a called module may have.
    #[serde(default)]
    pub as_module: bool,
    /// For `check` and `fix`: the severity that each rule's findings get, or `"off"`.
    #[serde(default)]
    pub rule_levels: BTreeMap<FindingRule, RuleLevel>,
    /// The files are a Terragrunt unit, with a `terragrunt.hcl` in place of a root module.
    pub terragrunt: Option<UnitOptions>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MissingVariables {
    #[default]
    Error,
    StandIn,
}

/// One value for root variables, as Terraform's command line gives them.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum VariableArgument {
    /// `-var name=text`
    Var { name: String, text: String },
    /// `-var-file path`; the file must be among `files`.
    VarFile { path: String },
    /// `TF_VAR_name=text`, which loses to every other source.
    Env { name: String, text: String },
}

/// An input made ready to plan.
pub(super) struct Opened<'a> {
    pub project: Project<'a>,
    pub state: State,
    /// What is wrong with the state, the release or the flags. With any, nothing may be planned.
    pub problems: Vec<Diagnostic>,
    pub unit: Option<Unit>,
}

impl Opened<'_> {
    pub fn plan(&mut self) -> Plan {
        if !self.problems.is_empty() {
            return Plan::refused(&self.project.graph, self.problems.clone());
        }
        let mut plan = self.project.plan(std::mem::take(&mut self.state));
        plan.assumptions.extend(self.unit.iter_mut().flat_map(|unit| unit.assumptions.drain(..)));
        plan
    }
}

impl Engine {
    pub(super) fn open(&mut self, input: &Input) -> Result<Opened<'_>, Error> {
        let unit = self.read_unit(input, false);
        self.open_with(input, unit)
    }

    /// As `open`, for a verb that shows one plan rather than a deployment.
    pub(super) fn open_to_plan(&mut self, input: &Input) -> Result<Opened<'_>, Error> {
        let unit = self.read_unit(input, true);
        self.open_with(input, unit)
    }

    fn open_with(&mut self, input: &Input, mut unit: Option<Unit>) -> Result<Opened<'_>, Error> {
        let sources = unit.as_ref().map_or(&self.sources, |unit| &unit.sources).clone();
        let mut problems =
            unit.iter().flat_map(|unit| &unit.diagnostics).filter(|it| it.is_error()).cloned().collect::<Vec<_>>();
        let wanted = unit.as_ref().and_then(|unit| unit.version.as_deref());
        problems.extend(self.catalog.set_user_schemas(input.provider_schemas.as_deref()).err());
        let release = match wanted.filter(|_| input.version.as_deref() == Some("auto")).or(input.version.as_deref()) {
            None => Release::NEWEST,
            Some(version) => config::choose_release(version, &sources)
                .map_err(|problem| problems.push(problem))
                .unwrap_or(Release::NEWEST),
        };
        let (mut options, mut assignments) = (input.options(&mut problems)?, input.assignments(&mut problems)?);
        if let Some(unit) = &mut unit {
            unit.add_to(&mut options, &mut assignments);
        }
        let mut project = Project::open(sources, release, &self.catalog, assignments.into(), options);
        self.require_packs()?;
        let text = input.state.as_deref().filter(|text| !text.is_empty());
        let state = text
            .and_then(|text| State::read(text, &project.graph.catalog).map_err(|problem| problems.push(problem)).ok());
        self.require_packs()?;
        let mut state = state.unwrap_or_default();
        if let Some(unit) = &unit {
            unit.qualify(&mut project, &mut state);
        }
        Ok(Opened { project: project.fitted_to(&state), state, problems, unit })
    }
}

impl Input {
    fn options(&self, problems: &mut Vec<Diagnostic>) -> Result<Options, Error> {
        let defaults = Options::default();
        let mut options = Options {
            assume_missing_variables: self.missing_variables == MissingVariables::StandIn,
            pins: Rc::new(json_entries("dataResults", self.data_results.as_deref(), problems)?.into_iter().collect()),
            workspace: self
                .workspace
                .as_deref()
                .map(Into::into)
                .or(defaults.workspace.clone())
                .filter(|_| !self.unknown_workspace),
            ignores_defaults: self.unknown_defaults,
            as_module: self.as_module,
            rule_levels: self.rule_levels.clone(),
            pin_files: self.pin_files.as_deref().map(Into::into),
            destroy: self.destroy,
            refresh: self.refresh.unwrap_or(defaults.refresh),
            ..defaults
        };
        for text in &self.targets {
            match parse_address(text) {
                Some(target) => options.targets.add(target),
                None => problems.push(Diagnostic::error(
                    format!("Invalid target \"{text}\""),
                    "Give a resource or a module, such as aws_vpc.main or module.app[\"a\"].",
                )),
            }
        }
        for text in &self.replace {
            match parse_address(text).and_then(|address| address.instance_below(&ModuleAddr::default())) {
                Some(address) if address.resource.mode == Mode::Managed => drop(options.replace.insert(address)),
                _ => problems.push(Diagnostic::error(
                    format!("Invalid force-replace address \"{text}\""),
                    "Give one instance of a managed resource, such as aws_instance.web[0].",
                )),
            }
        }
        if self.destroy && !self.replace.is_empty() {
            problems.push(Diagnostic::error("Unsupported plan mode", "A plan that destroys cannot also replace."));
        }
        Ok(options)
    }

    fn assignments(&self, problems: &mut Vec<Diagnostic>) -> Result<Vec<Assignment>, Error> {
        let values = json_entries("variables", self.variables.as_deref(), problems)?;
        let arguments = self.variable_arguments.iter().cloned().map(|argument| match argument {
            VariableArgument::Var { name, text } => Assignment::Flag { name, text },
            VariableArgument::VarFile { path } => Assignment::File(path),
            VariableArgument::Env { name, text } => Assignment::Environment { name, text },
        });
        let values = values.into_iter().map(|(name, value)| Assignment::Value { name: name.to_string(), value });
        let workspace = self.workspace.as_deref().map(|name| Assignment::Workspace(name.into()));
        Ok(arguments.chain(values).chain(workspace).collect())
    }
}

fn json_entries(option: &str, text: Option<&str>, problems: &mut Vec<Diagnostic>) -> Result<Vec<Entry>, Error> {
    let Some(text) = text else { return Ok(Vec::new()) };
    let value = match json::read(text) {
        Ok(value) => value,
        Err(json::JsonError { fault: json::JsonProblem::Past(limit), .. }) => {
            problems.push(limit.exceeded());
            return Ok(Vec::new());
        }
        Err(error) => return Err(Error::Misuse(format!("{option}: {error}"))),
    };
    value.entries().map(<[Entry]>::to_vec).ok_or_else(|| Error::Misuse(format!("{option} must be an object.")))
}
