//! `variables` and `setVariable`: what a form for a module's variables shows and does.

use schemars::JsonSchema;
use serde::Serialize;

use super::editing::Mended;
use super::{Engine, Error, Input, Outcome, VariableArgument};
use crate::addr::Quoted;
use crate::config::Variable;
use crate::diag::{Diagnostic, FileId, Span};
use crate::project::Project;
use crate::source::{Files, Location, SourceFile, Sources, clean_path};
use crate::syntax::parse_expression;
use crate::value::{Type, Value, convert, json};

const DEFAULT_FILE: &str = "terraform.tfvars";

#[derive(Serialize, JsonSchema)]
pub struct VariablesResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// By file, then by position.
    pub variables: Vec<VariableFacts>,
}

/// A variable, and for one of the root module, the value that it is given.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VariableFacts {
    pub name: String,
    /// A type constraint. It is `any` where none is declared.
    #[serde(rename = "type")]
    pub ty: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// It is sensitive or ephemeral, or its value reaches something that is. `default` and `text` are then left out.
    pub sensitive: bool,
    /// It has no default.
    pub required: bool,
    /// The source text of the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    /// The given value as `setVariable` takes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    pub source: ValueSource,
    /// Where the value is written, if it comes from a file or the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_location: Option<Location>,
    /// Of the block's header.
    pub location: Option<Location>,
}

/// Which source of a variable's value wins. `var` and `env` are variable arguments, and `variables` is that option.
#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ValueSource {
    None,
    Default,
    File,
    Var,
    Env,
    Variables,
}

#[derive(Serialize, JsonSchema)]
pub struct SetVariableResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The new text of the file that changes. Empty if there is an error.
    pub files: Files,
}

impl Engine {
    /// `folder` is that of a called module, or `.` for the root.
    pub fn variables(&mut self, input: &Input, folder: &str) -> Result<VariablesResult, Error> {
        let (given, folder) = (self.open(input)?.project, clean_path(folder));
        let Mended { project, problems } = Mended::new(&given);
        let module = project.graph.config.nodes.iter().map(|node| &node.module).find(|module| module.folder == folder);
        let module = module.ok_or_else(|| Error::Misuse(format!("No module in \"{folder}\" is called.")))?;
        let is_secret = |span: Option<Span>| span.is_some_and(|span| given.graph.secret_literals.are_in(span));
        let facts = |variable: &Variable| {
            let value = project.options.variables.get(&variable.name).filter(|_| folder == ".");
            let value_span = value.map_or(variable.default_span, |(_, span)| *span);
            let sensitive =
                variable.sensitive || variable.ephemeral || is_secret(value_span) || is_secret(variable.default_span);
            VariableFacts {
                name: variable.name.to_string(),
                ty: variable.ty.to_string(),
                description: variable.description.as_ref().map(ToString::to_string),
                sensitive,
                required: variable.default.is_none(),
                default: variable.default_span.filter(|_| !sensitive).map(|span| given.sources.text(span).into()),
                text: value
                    .filter(|_| !sensitive)
                    .map(|(value, span)| typed_text(variable, value, *span, &given.sources)),
                source: source_of(variable, value, input),
                value_location: value_span.and_then(|span| given.sources.locate(span)),
                location: given.sources.locate(variable.header),
            }
        };
        let variables = module.variables.iter().map(facts).collect();
        let result = VariablesResult { variables, outcome: Outcome::new(&given.graph, &given.sources, &problems) };
        self.require_packs().map(|()| result)
    }

    /// Without `text`, takes the value out of its file.
    pub fn set_variable(&mut self, input: &Input, name: &str, text: Option<&str>) -> Result<SetVariableResult, Error> {
        let given = self.open(input)?.project;
        let project = Mended::new(&given).project;
        let root = project.graph.config.nodes.iter().take(1);
        let variable = root.flat_map(|node| &node.module.variables).find(|variable| variable.name == name);
        let variable = variable.ok_or_else(|| Error::Misuse(format!("The root module has no variable \"{name}\".")))?;
        let (files, problems) = match assigned(&project, &given.sources, input, variable, text) {
            Ok(files) => (given.sources.with_given_paths(files), Vec::new()),
            Err(problem) => (Files::new(), vec![problem.at(variable.header)]),
        };
        let result = SetVariableResult { files, outcome: Outcome::new(&given.graph, &given.sources, &problems) };
        self.require_packs().map(|()| result)
    }
}

fn source_of(variable: &Variable, value: Option<&(Value, Option<Span>)>, input: &Input) -> ValueSource {
    let is_flag = |it: &VariableArgument| matches!(it, VariableArgument::Var { name, .. } if variable.name == *name);
    let is_option = |text: &str| json::read(text).is_ok_and(|all| all.get(&variable.name).is_some());
    match value {
        None if variable.default.is_some() => ValueSource::Default,
        None => ValueSource::None,
        Some((_, Some(_))) => ValueSource::File,
        _ if input.variables.as_deref().is_some_and(is_option) => ValueSource::Variables,
        _ if input.variable_arguments.iter().any(is_flag) => ValueSource::Var,
        _ => ValueSource::Env,
    }
}

/// The type that plain text is converted to, or `None` where text is an expression.
/// Unlike `-var`, a variable with no type keeps to the kind of value that it has.
fn plain_type(variable: &Variable, current: Option<&Value>) -> Option<Type> {
    let current = current.or(variable.default.as_ref()).filter(|value| !value.is_null());
    let ty = if variable.has_type { variable.ty.clone() } else { current.map_or(Type::String, Value::ty) };
    matches!(ty, Type::String | Type::Number | Type::Bool).then_some(ty)
}

fn typed_text(variable: &Variable, value: &Value, span: Option<Span>, sources: &Sources) -> String {
    let is_native = |span: &Span| sources.file(span.file).is_some_and(|file| !file.is_json());
    match (value.as_str().filter(|_| plain_type(variable, Some(value)).is_some()), span.filter(is_native)) {
        (Some(text), _) => text.to_string(),
        (None, Some(span)) => sources.text(span).into(),
        (None, None) => serde_json::to_string(value).unwrap_or_default().replace("${", "$${").replace("%{", "%%{"),
    }
}

/// The value that `text` gives a variable, and that value as HCL.
fn read(project: &Project, variable: &Variable, text: &str) -> Result<(Value, String), Diagnostic> {
    let invalid = |why: &str| {
        Diagnostic::error("Invalid value for variable", format!("In the value for var.{}: {why}", variable.name))
    };
    let current = project.options.variables.get(&variable.name).map(|(value, _)| value);
    let plain = plain_type(variable, current);
    let value = match &plain {
        Some(ty) => convert(&Value::string(text), ty).unwrap_or_else(|_| Value::string(text)),
        None => {
            let expr = parse_expression(text, FileId::NONE).map_err(|error| invalid(&error.detail))?;
            let value = crate::eval::constant(&expr, project.graph.release);
            value.map_err(|errors| invalid(errors.first().map_or("", |error| &error.detail)))?
        }
    };
    convert(&value, &variable.ty).map_err(|_| invalid(&format!("This is not of the type {}.", variable.ty)))?;
    let hcl = match (&plain, value.as_str()) {
        (Some(_), Some(text)) => Quoted(text).to_string(),
        (Some(_), None) => value.to_string(),
        (None, _) => text.trim().into(),
    };
    Ok((value, hcl))
}

/// `project` is `sources` without what is broken.
fn assigned(
    project: &Project,
    sources: &Sources,
    input: &Input,
    variable: &Variable,
    text: Option<&str>,
) -> Result<Files, Diagnostic> {
    let current = project.options.variables.get(&variable.name);
    if matches!(source_of(variable, current, input), ValueSource::Var | ValueSource::Variables) {
        let detail = format!("var.{} is set by -var or by the caller, which wins over every file.", variable.name);
        return Err(Diagnostic::error("Variable is set elsewhere", detail));
    }
    let span = current.and_then(|(_, span)| *span);
    let file =
        span.map_or_else(|| sources.files().find(|file| file.path == DEFAULT_FILE), |span| sources.file(span.file));
    if let Some(Err([error, ..])) = file.map(SourceFile::body) {
        return Err(error.clone());
    }
    let (path, old) = file.map_or((DEFAULT_FILE, ""), |file| (&file.path, &file.text));
    let line_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let (span, new) = match (file.zip(span), text.map(|text| read(project, variable, text)).transpose()?) {
        (Some((file, span)), Some((value, _))) if file.is_json() => {
            (span, serde_json::to_string(&value).unwrap_or_default())
        }
        (Some((_, span)), Some((_, hcl))) => (span, hcl),
        (Some((file, span)), None) => (whole_assignment(file, span), String::new()),
        (None, Some((_, hcl))) => {
            let gap = if old.is_empty() || old.ends_with('\n') { "" } else { "\n" };
            let end = old.len() as u32;
            (Span { start: end, end, ..Span::NOWHERE }, format!("{gap}{} = {hcl}\n", variable.name))
        }
        (None, None) => return Ok(Files::new()),
    };
    let new = new.replace("\r\n", "\n").replace('\n', line_end);
    Ok([(path.into(), [&old[..span.start as usize], &new, &old[span.end as usize..]].concat())].into())
}

/// The lines of the assignment with this value, or in JSON, the property with one of its commas.
fn whole_assignment(file: &SourceFile, value: Span) -> Span {
    let all = &file.parsed().body.attributes;
    let Some(at) = all.iter().position(|attribute| attribute.value.span == value) else { return value };
    let own = all[at].span;
    if !file.is_json() {
        let after = &file.text[file.line(own.end).end as usize..];
        let end = file.text.len() - after.split_once('\n').map_or("", |(_, rest)| rest).len();
        return Span { start: file.line(own.start).start, end: end as u32, ..own };
    }
    match (all.get(at + 1), at.checked_sub(1)) {
        (Some(next), _) => Span { end: next.span.start, ..own },
        (None, Some(previous)) => Span { start: all[previous].span.end, ..own },
        (None, None) => own,
    }
}
