//! The names that a Terragrunt file may refer to.

use super::config::{Config, File};
use super::schema::{self, exposed_file};
use super::source::{is_local_path, is_remote};
use super::{files::Found, functions};
use crate::diag::{Diagnostic, Span};
use crate::eval::Scope;
use crate::hint::did_you_mean;
use crate::syntax::Reference;
use crate::value::Value;

const VALUES_FILE: &str = "terragrunt.values.hcl";

/// Terragrunt evaluates a file in this order, and each stage sees only those before it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Include,
    Locals,
    Rest,
}

pub(super) struct FileScope<'a, 'r> {
    pub config: &'a Config<'r>,
    pub file: &'a File,
    pub stage: Stage,
}

/// The name in a step such as `.a` or `["a"]`.
pub(super) fn step_name(reference: &Reference, at: usize) -> Option<&str> {
    let step = reference.steps.get(at)?;
    step.attribute().or_else(|| step.literal_key()?.as_str()).map(|name| name.as_str())
}

impl FileScope<'_, '_> {
    fn local(&self, name: Option<&str>) -> Result<(Value, usize), Diagnostic> {
        let Some(name) = name else {
            return Ok((self.config.section(self.file, "locals").unwrap_or_else(Value::failed), 0));
        };
        let locals = self.config.locals(self.file).borrow();
        match locals.get(name) {
            Some(value) => Ok((value.clone(), 1)),
            None if Config::declares_local(self.file, name) => {
                Err(Diagnostic::error("Cycle in locals", format!("local.{name} is needed to work out itself.")))
            }
            None => {
                let hint = did_you_mean(name, locals.keys().map(|name| name.as_str()));
                let detail = format!("This file has no local \"{name}\".{hint}");
                Err(Diagnostic::error("Reference to undeclared local value", detail))
            }
        }
    }

    /// Only the section that is named is evaluated, since another may need what is being worked out.
    fn include(&self, reference: &Reference) -> Result<(Value, usize), Diagnostic> {
        let config = self.config;
        let exposed = || config.includes.iter().filter(|include| include.is_exposed);
        let whole = |file| exposed_file(&|name| config.exposed_section(file, name));
        let first = step_name(reference, 0);
        let Some(include) = exposed().find(|include| include.name.is_empty() || Some(&*include.name) == first) else {
            if first.is_none() {
                return Ok((Value::object(exposed().map(|it| (it.name.clone(), whole(&it.file))).collect()), 0));
            } else if config.own.blocks("include").count() > config.includes.len() {
                return Ok((Value::failed(), 0));
            }
            let detail = "No include block of this name has expose = true.";
            return Err(Diagnostic::error("Include not exposed", detail));
        };
        let taken = usize::from(!include.name.is_empty());
        Ok(match step_name(reference, taken) {
            Some(name) => match schema::exposed(name, config.exposed_section(&include.file, name)) {
                Some(section) => (section, taken + 1),
                None => (Value::object(Vec::new()), taken),
            },
            None => (whole(&include.file), taken),
        })
    }

    /// A stack writes this file beside each unit that it generates.
    fn values(&self, span: Span) -> Result<Value, Diagnostic> {
        let run = self.config.run;
        match run.find(&self.config.folder, &Value::string(VALUES_FILE), span) {
            Found::File(file) => run.variables_in(file),
            _ => Ok(run.made_up(Value::shapeless("values"), "the values that a stack gives", span)),
        }
    }
}

impl Scope for FileScope<'_, '_> {
    fn resolve(&self, reference: &Reference, span: Span) -> Result<(Value, usize), Diagnostic> {
        let (config, name) = (self.config, step_name(reference, 0));
        let nothing = || Value::object(Vec::new());
        match (&*reference.root.text, self.stage) {
            ("values", _) => Ok((self.values(span)?, 0)),
            (root @ ("local" | "include" | "feature" | "dependency"), Stage::Include) => {
                let detail = format!("An include block is evaluated first, so it cannot use \"{root}\".");
                Err(Diagnostic::error("Unknown variable", detail))
            }
            ("local", _) => self.local(name),
            ("include", _) => self.include(reference),
            ("feature", _) => Ok((config.merged("feature").unwrap_or_else(nothing), 0)),
            ("dependency", Stage::Locals) => {
                Err(Diagnostic::error("Unknown variable", "Locals are evaluated before any dependency block."))
            }
            ("dependency", _) => Ok(match name.and_then(|name| config.dependency(self.file, name)) {
                Some(dependency) => (dependency, 1),
                None => (config.exposed_section(&config.own, "dependency").unwrap_or_else(nothing), 0),
            }),
            (root, _) => {
                let detail = format!(
                    "A Terragrunt file may refer to local, include, dependency, feature and values, but not to \"{root}\"."
                );
                Err(Diagnostic::error("Unknown variable", detail))
            }
        }
    }

    fn checks_names_first(&self) -> bool {
        self.stage == Stage::Locals
    }

    fn has_function(&self, name: &str) -> bool {
        functions::arity(name).is_some()
    }

    fn call(&self, name: &str, arguments: &[Value], span: Span) -> Result<Value, Diagnostic> {
        functions::FunctionCall { scope: self, run: self.config.run, name, arguments, span }.result()
    }

    /// A local module is the one that a change to this repository edits.
    fn preferred_result(&self, results: &[Value; 2]) -> Option<usize> {
        let [a, b] = [results[0].as_str()?, results[1].as_str()?];
        [(a, b), (b, a)].iter().position(|(local, remote)| is_local_path(local) && is_remote(remote))
    }
}
