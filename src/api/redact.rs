//! `redact`: the steps of a history with made-up values in place of their secrets, fit to be shared.

use std::collections::BTreeMap;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{Engine, Error, Input, LocatedDiagnostic, VariableArgument};
use crate::addr::Quoted;
use crate::diag::Diagnostic;
use crate::provider::Catalog;
use crate::secrets::{Declarations, MadeUp, PINS_FILE, SecretLiterals};
use crate::source::{Files, Location, Sources};

/// Values that are in no file are put in files of these names, so that all are treated alike.
const VARIABLES_FILE: &str = "<variables>.tfvars.json";

fn argument_file(position: usize) -> String {
    format!("<argument {position}>.tfvars")
}

#[derive(Serialize, JsonSchema)]
pub struct RedactResult {
    /// One for each step that was given. Empty if there are diagnostics.
    pub steps: Vec<RedactedStep>,
    pub replaced: Vec<Replaced>,
    /// Why the secrets cannot all be found, such as a syntax error. With any, share nothing.
    pub diagnostics: Vec<StepDiagnostic>,
}

/// The parts of a step's input that may hold secrets.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RedactedStep {
    pub files: Files,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<BTreeMap<String, serde_json::Value>>")]
    pub variables: Option<Box<RawValue>>,
    pub variable_arguments: Vec<VariableArgument>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<BTreeMap<String, serde_json::Map<String, serde_json::Value>>>")]
    pub data_results: Option<Box<RawValue>>,
}

/// One literal that was replaced: in a file, in a pin, or in the value given to a variable.
#[derive(Serialize, JsonSchema)]
pub struct Replaced {
    /// Counted from 0.
    pub step: usize,
    /// In the text as it was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// The address of the pin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pin: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variable: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct StepDiagnostic {
    /// Counted from 0.
    pub step: usize,
    #[serde(flatten)]
    pub diagnostic: LocatedDiagnostic,
}

struct OpenedStep {
    sources: Sources,
    declarations: Declarations,
    catalog: Rc<Catalog>,
}

impl Engine {
    pub fn redact(&mut self, inputs: &[Input]) -> Result<RedactResult, Error> {
        let steps = inputs.iter().map(|input| self.step(input)).collect::<Result<Vec<_>, _>>()?;
        let sinks: Vec<_> =
            steps.iter().map(|step| step.declarations.sinks_for_sharing(&step.sources, &step.catalog)).collect();
        self.require_packs()?;
        let mut result = RedactResult { steps: Vec::new(), replaced: Vec::new(), diagnostics: Vec::new() };
        for (step, OpenedStep { sources, declarations, .. }) in steps.iter().enumerate() {
            let located = |problem: Diagnostic| LocatedDiagnostic::new(&problem, sources);
            let problems = declarations.syntax_errors(sources).into_iter().map(located);
            result.diagnostics.extend(problems.map(|diagnostic| StepDiagnostic { step, diagnostic }));
        }
        if !result.diagnostics.is_empty() {
            return Ok(result);
        }
        // What is secret in one step is in all, though it may be marked only in the last.
        let traced = steps.iter().zip(&sinks).map(|(step, own)| step.declarations.trace(&step.sources, own.clone()));
        let shared: Vec<_> = traced.flat_map(|(_, passed)| passed).collect();
        let mut made_up = MadeUp::default();
        for (position, ((step, own), input)) in steps.iter().zip(sinks).zip(inputs).enumerate() {
            let (secrets, _) = step.declarations.trace(&step.sources, [own, shared.clone()].concat());
            result.add(position, input, &step.sources, &secrets, &mut made_up);
        }
        if !result.diagnostics.is_empty() {
            (result.steps, result.replaced) = Default::default();
        }
        Ok(result)
    }

    fn step(&mut self, input: &Input) -> Result<OpenedStep, Error> {
        let project = self.open(input)?.project;
        let texts = [(PINS_FILE, &input.data_results), (VARIABLES_FILE, &input.variables)];
        let mut more: Files = texts.into_iter().filter_map(|(path, text)| Some((path.into(), text.clone()?))).collect();
        let root = project.graph.config.nodes.iter().take(1).flat_map(|node| &node.module.variables);
        for (position, argument) in input.variable_arguments.iter().enumerate() {
            let (VariableArgument::Var { name, text } | VariableArgument::Env { name, text }) = argument else {
                continue;
            };
            let is_expression =
                root.clone().any(|variable| variable.name == *name && variable.reads_text_as_expression());
            let value = if is_expression { format!("(\n{text}\n)") } else { Quoted(text).to_string() };
            let name = if crate::syntax::is_identifier(name) { name } else { "_" };
            more.insert(argument_file(position), format!("{name} = {value}\n"));
        }
        let (graph, sources) = (&project.graph, project.sources.edited(&more));
        let declarations = Declarations::everywhere(&graph.config, &sources, graph.release, project.assignments());
        Ok(OpenedStep { sources, declarations, catalog: graph.catalog.clone() })
    }
}

impl RedactResult {
    fn add(&mut self, step: usize, input: &Input, sources: &Sources, secrets: &SecretLiterals, made_up: &mut MadeUp) {
        let (mut edited, spans) = made_up.replace(&secrets.reaching, sources);
        for (span, file) in spans.into_iter().filter_map(|span| Some((span, sources.file(span.file)?))) {
            if file.is_generated() {
                let detail =
                    format!("{} holds a secret, and the text that generates it cannot be rewritten.", file.path);
                let problem = Diagnostic::error("Secret in a generated file", detail).at(span);
                self.diagnostics.push(StepDiagnostic { step, diagnostic: LocatedDiagnostic::new(&problem, sources) });
            }
            let name = || {
                let attributes = &file.parsed().body.attributes;
                attributes.iter().find(|it| it.span.contains(span)).map(|it| it.name.text.to_string())
            };
            let (location, pin, variable) = match &*file.path {
                PINS_FILE => (None, name(), None),
                path if path.starts_with('<') && !input.files.contains_key(path) => (None, None, name()),
                _ => (Some(file.locate(span)), None, None),
            };
            self.replaced.push(Replaced { step, location, pin, variable });
        }
        let mut json =
            |path: &str, given: &Option<String>| RawValue::from_string(edited.remove(path).or(given.clone())?).ok();
        let (data_results, variables) = (json(PINS_FILE, &input.data_results), json(VARIABLES_FILE, &input.variables));
        let mut variable_arguments = input.variable_arguments.clone();
        for (position, argument) in variable_arguments.iter_mut().enumerate() {
            if let VariableArgument::Var { text, .. } | VariableArgument::Env { text, .. } = argument
                && let Some(assignment) = edited.remove(&argument_file(position))
            {
                *text = argument_text(&assignment);
            }
        }
        let edited = sources.with_given_paths(edited);
        let new_text = |(path, text): (&String, &String)| {
            (path.clone(), edited.get(&crate::source::clean_path(path)).unwrap_or(text).clone())
        };
        let files = input.files.iter().map(new_text).collect();
        self.steps.push(RedactedStep { files, variables, variable_arguments, data_results });
    }
}

/// The text of a variable argument, back from the assignment that stood for it.
fn argument_text(assignment: &str) -> String {
    let value = assignment.split_once(" = ").map_or("", |(_, value)| value.trim_end());
    let expression = value.strip_prefix("(\n").and_then(|value| value.strip_suffix("\n)")).map(String::from);
    let plain =
        || Some(crate::syntax::parse_expression(value, crate::diag::FileId::NONE).ok()?.as_string()?.to_string());
    expression.or_else(plain).unwrap_or_default()
}
