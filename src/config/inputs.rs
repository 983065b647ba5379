//! Values for the root module's variables, from files, the environment and the command line.

use rustc_hash::FxHashMap;

use super::content::Kind;
use super::folder::files_in;
use super::reader::Reader;
use super::{Config, Variable};
use crate::Str;
use crate::diag::{Diagnostic, FileId, Span};
use crate::eval;
use crate::hint::HintBudget;
use crate::release::{Release, Rule};
use crate::source::{SourceFile, Sources};
use crate::syntax::parse_expression;
use crate::value::{Type, Value, convert};

/// A value given from outside the configuration, to a root variable unless it says otherwise.
pub enum Assignment {
    /// `TF_VAR_name`: text, parsed as the variable's type demands. Loses to every file.
    Environment { name: String, text: String },
    /// A value that a program passes as `TF_VAR_name`, where it loses to the user's own. `text` is how it is passed.
    Exported { name: String, value: Value, text: Value, span: Span },
    /// `-var name=text`.
    Flag { name: String, text: String },
    /// `-var-file path`.
    File(String),
    /// A value from a program.
    Value { name: String, value: Value },
    /// `terraform.workspace`, for the sources of modules.
    Workspace(Str),
}

/// The values given to the root variables, not yet converted to their types, with Terraform's precedence:
/// the environment, `terraform.tfvars`, `*.auto.tfvars`, then the other assignments in order.
pub fn root_values(
    config: &Config,
    sources: &Sources,
    release: Release,
    assignments: &[Assignment],
    diagnostics: &mut Vec<Diagnostic>,
) -> FxHashMap<Str, (Value, Option<Span>)> {
    let variables = config.nodes.first().map_or(&[][..], |root| &root.module.variables);
    let declared = variables.iter().map(|variable| (&*variable.name, variable)).collect();
    let mut inputs = Inputs {
        hints: HintBudget::default(),
        reader: Reader::new(release, diagnostics),
        declared,
        given: FxHashMap::default(),
    };
    for assignment in assignments {
        if let Assignment::Exported { name, value, text, span } = assignment
            && let Some(variable) = inputs.declared.get(name.as_str())
        {
            let given = match (variable.reads_text_as_expression(), value.as_str()) {
                (_, Some(written)) if value.is_stand_in() && !value.is_shapeless() => {
                    Given::Value(variable.made_up_from(written, value, release), Some(*span))
                }
                (false, _) => Given::Value(text.clone(), Some(*span)),
                (true, Some(written)) if !value.is_stand_in() => Given::Expression(written, value, *span),
                (true, _) => Given::Value(value.clone(), Some(*span)),
            };
            inputs.assign(name, given);
        }
    }
    for assignment in assignments {
        if let Assignment::Environment { name, text } = assignment
            && inputs.declared.contains_key(name.as_str())
        {
            inputs.assign(name, Given::Text(text));
        }
    }
    let files = files_in(sources, ".");
    for is_standard in [true, false] {
        for (name, file) in &files {
            let name = name.strip_suffix(".json").unwrap_or(name);
            let is_due = if is_standard { name == "terraform.tfvars" } else { name.ends_with(".auto.tfvars") };
            if is_due {
                inputs.file(file);
            }
        }
    }
    for assignment in assignments {
        match assignment {
            Assignment::Environment { .. } | Assignment::Exported { .. } | Assignment::Workspace(_) => {}
            Assignment::Flag { name, text } => inputs.assign(name, Given::Text(text)),
            Assignment::Value { name, value } => inputs.assign(name, Given::Value(value.clone(), None)),
            Assignment::File(path) => match sources.get(path) {
                Some(file) => inputs.file(file),
                None => inputs.report("Failed to read variables file", format!("There is no file {path}.")),
            },
        }
    }
    // Text is parsed last, because text that loses to a later value is never looked at.
    variables.iter().filter_map(|variable| Some((variable.name.clone(), inputs.value_of(variable)?))).collect()
}

impl Variable {
    /// Otherwise text from the command line or the environment is a string.
    pub fn reads_text_as_expression(&self) -> bool {
        self.has_type && !matches!(self.ty, Type::String | Type::Number | Type::Bool)
    }

    /// What made-up text gives the variable. If it does not fit, the real text may, so that is no error.
    fn made_up_from(&self, text: &str, string: &Value, release: Release) -> Value {
        let value = match self.reads_text_as_expression() {
            true => parse_expression(text, FileId::NONE).ok().and_then(|expr| eval::constant(&expr, release).ok()),
            false => Some(string.clone()),
        };
        let fitting = value.filter(|value| convert(value, &self.ty).is_ok());
        fitting.unwrap_or_else(|| Value::shapeless(text)).marked(string.marks).with_origin(string.origin)
    }
}

enum Given<'a> {
    Text(&'a str),
    /// Text that is written in a file, with the string that it is.
    Expression(&'a str, &'a Value, Span),
    Value(Value, Option<Span>),
}

struct Inputs<'a> {
    hints: HintBudget,
    reader: Reader<'a>,
    declared: FxHashMap<&'a str, &'a Variable>,
    given: FxHashMap<Str, Given<'a>>,
}

const UNDECLARED: &str = "Value for undeclared variable";

impl<'a> Inputs<'a> {
    fn report(&mut self, summary: &'static str, detail: String) {
        self.reader.diagnostics.push(Diagnostic::error(summary, detail));
    }

    fn undeclared(&self, name: &str) -> String {
        format!(
            "The root module has no variable \"{name}\".{}",
            self.hints.did_you_mean(name, self.declared.keys().copied())
        )
    }

    fn assign(&mut self, name: &str, given: Given<'a>) {
        if self.declared.contains_key(name) {
            self.given.insert(name.into(), given);
        } else {
            let detail = self.undeclared(name);
            self.report(UNDECLARED, detail);
        }
    }

    fn file(&mut self, file: &SourceFile) {
        /// A file shared between configurations may set thousands.
        const MOST_WARNINGS: usize = 10;
        let Some(body) = self.reader.parsed(file) else { return };
        if let Some(block) = body.blocks.iter().find(|block| &*block.kind.text == "variable") {
            let detail = "Declare the variable in a .tf file, and only set it here: NAME = VALUE.";
            return self.reader.error("Variable declaration in .tfvars file", detail, block.header);
        }
        let mut warnings = 0;
        for argument in self.reader.free_arguments(&body, Kind::Constant) {
            if self.declared.contains_key(&*argument.name.text) {
                let value = self.reader.constant(&argument.value).unwrap_or_else(Value::failed);
                self.given.insert(argument.name.text, Given::Value(value, Some(argument.value.span)));
            } else if warnings < MOST_WARNINGS && self.reader.has(Rule::UndeclaredValuesWarn) {
                warnings += 1;
                let detail = self.undeclared(&argument.name.text);
                self.reader.warn(UNDECLARED, detail, argument.name.span);
            }
        }
    }

    fn value_of(&mut self, variable: &Variable) -> Option<(Value, Option<Span>)> {
        let (text, written) = match self.given.remove(&variable.name)? {
            Given::Value(value, span) => return Some((value, span)),
            Given::Text(text) => (text, None),
            Given::Expression(text, string, span) => (text, Some((string, span))),
        };
        if !variable.reads_text_as_expression() {
            return Some((Value::string(text), None));
        }
        let parsed = parse_expression(text, FileId::NONE).map_err(|error| vec![error]);
        let value = parsed.and_then(|expr| eval::constant(&expr, self.reader.release)).unwrap_or_else(|errors| {
            for mut error in errors {
                error.detail = format!("In the value given for var.{}: {}", variable.name, error.detail);
                error.span = Some(written.map_or(variable.header, |(_, span)| span));
                self.reader.diagnostics.push(error);
            }
            Value::failed()
        });
        Some(match written {
            Some((string, span)) => (value.marked(string.marks).with_origin(string.origin), Some(span)),
            None => (value, None),
        })
    }
}
