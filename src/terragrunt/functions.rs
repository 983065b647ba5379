//! Terragrunt's own functions, and those of Terraform that work otherwise in its files.

use std::ops::RangeInclusive;

use super::config::Include;
use super::files::{Found, failed};
use super::merge::{Strategy, is_open};
use super::scope::FileScope;
use super::{Evaluation, UNIT_FILE, text_of};
use crate::config::Constraints;
use crate::diag::{Diagnostic, Span};
use crate::funcs;
use crate::source::{is_absolute, is_inside, join_paths, relative_path};
use crate::value::{Marks, Type, Value, convert, json};

const ACCOUNT: &str = "123456789012";
const ANY_NUMBER: RangeInclusive<usize> = 0..=usize::MAX;

/// How many arguments a function takes. Those of Terraform check their own.
pub(super) fn arity(name: &str) -> Option<RangeInclusive<usize>> {
    Some(match name {
        "get_terragrunt_dir"
        | "get_original_terragrunt_dir"
        | "get_working_dir"
        | "get_repo_root"
        | "get_path_from_repo_root"
        | "get_path_to_repo_root"
        | "get_platform"
        | "get_aws_account_id"
        | "get_aws_account_alias"
        | "get_aws_caller_identity_arn"
        | "get_aws_caller_identity_user_id"
        | "get_terraform_command"
        | "get_terraform_cli_args"
        | "get_terragrunt_source_cli_flag"
        | "get_default_retryable_errors"
        | "get_terraform_commands_that_need_vars"
        | "get_terraform_commands_that_need_input"
        | "get_terraform_commands_that_need_locking"
        | "get_terraform_commands_that_need_parallelism" => 0..=0,
        "get_parent_terragrunt_dir" | "path_relative_to_include" | "path_relative_from_include" => 0..=1,
        "find_in_parent_folders" => 0..=2,
        "read_tfvars_file" | "sops_decrypt_file" | "mark_as_read" | "abspath" => 1..=1,
        "get_env" | "read_terragrunt_config" | "mark_glob_as_read" => 1..=2,
        "constraint_check" => 2..=2,
        "run_cmd" => 1..=usize::MAX,
        "merge" | "jsondecode" => ANY_NUMBER,
        _ if reads_files(name) => ANY_NUMBER,
        _ => return None,
    })
}

fn reads_files(name: &str) -> bool {
    name == "templatefile" || (name.starts_with("file") && funcs::find(name, crate::release::Release::NEWEST).is_some())
}

pub(super) struct FunctionCall<'a, 'r> {
    pub scope: &'a FileScope<'a, 'r>,
    pub run: &'r Evaluation<'r>,
    pub name: &'a str,
    pub arguments: &'a [Value],
    pub span: Span,
}

type CallResult = Result<Value, Diagnostic>;

fn list(words: &str) -> Value {
    Value::list(Type::String, words.split_whitespace().map(Value::string).collect())
}

impl FunctionCall<'_, '_> {
    pub fn result(&self) -> CallResult {
        let (run, name, folder) = (self.run, self.name, &self.scope.config.folder);
        let (wanted, given) = (arity(name).unwrap_or(ANY_NUMBER), self.arguments.len());
        if !wanted.contains(&given) {
            let summary =
                if given < *wanted.start() { "Not enough function arguments" } else { "Too many function arguments" };
            return Err(Diagnostic::error(summary, format!("{name}() cannot take {given}.")));
        } else if !self.arguments.iter().all(Value::is_wholly_known) {
            return Ok(Value::failed());
        }
        let text = |text: &str| Ok(Value::string(text));
        let made_up = |value: Value| Ok(run.made_up(value, &format!("{name}()"), self.span));
        match name {
            "get_terragrunt_dir" => text(folder),
            // The working folder is a copy with the unit's files in it.
            "get_original_terragrunt_dir" | "get_working_dir" => text(&run.folder),
            "get_parent_terragrunt_dir" => text(self.parent_folder()?),
            "path_relative_to_include" => text(&relative_path(self.parent_folder()?, folder)),
            "path_relative_from_include" => text(&relative_path(folder, self.parent_folder()?)),
            "get_repo_root" => text(&run.top),
            "get_path_from_repo_root" => text(&relative_path(&run.top, folder)),
            "get_path_to_repo_root" => text(&relative_path(folder, &run.top)),
            "abspath" => Ok(self.derived(Value::string(&join_paths(&run.folder, text_of(&self.path()?))))),
            "find_in_parent_folders" => self.find_in_parent_folders(),
            "read_terragrunt_config" => self.read_terragrunt_config(),
            "read_tfvars_file" => self.read_tfvars_file(),
            "get_env" => self.get_env(),
            "constraint_check" => self.constraint_check(),
            "mark_as_read" => self.path(),
            "get_terragrunt_source_cli_flag" => text(""),
            "get_terraform_command" => text("plan"),
            "get_terraform_cli_args" => Ok(list("plan")),
            "get_terraform_commands_that_need_vars" => Ok(list("apply console destroy import plan push refresh")),
            "get_terraform_commands_that_need_input" => Ok(list("apply import init plan refresh")),
            "get_terraform_commands_that_need_locking" => Ok(list("apply destroy import plan refresh taint untaint")),
            "get_terraform_commands_that_need_parallelism" => Ok(list("apply plan destroy")),
            "get_default_retryable_errors" | "mark_glob_as_read" => made_up(list("")),
            "get_platform" => made_up(Value::string("linux")),
            "get_aws_account_id" => made_up(Value::string(ACCOUNT)),
            "get_aws_caller_identity_arn" => made_up(Value::string(&format!("arn:aws:iam::{ACCOUNT}:user/caller"))),
            "get_aws_account_alias" | "get_aws_caller_identity_user_id" | "run_cmd" => made_up(self.shapeless("")),
            // The encrypted text is part of the seed, so that an edit to a secret shows.
            "sops_decrypt_file" => made_up(match run.find(folder, &self.path()?, self.span) {
                Found::File(file) => self.shapeless(&file.text),
                Found::MadeUp => self.shapeless(""),
                Found::Absent(detail) => return Err(failed(detail)),
            }),
            "merge" => self.merge(),
            "jsondecode" => self.jsondecode(),
            _ => self.read_from_own_folder(),
        }
    }

    fn text(&self, at: usize) -> CallResult {
        let text = self.arguments.get(at).and_then(|it| convert(it, &Type::String).ok()).filter(|it| !it.is_null());
        let detail = || format!("Argument {} of {}() is not valid: a string is required.", at + 1, self.name);
        text.ok_or_else(|| Diagnostic::error("Invalid function argument", detail()))
    }

    fn path(&self) -> CallResult {
        self.text(0)
    }

    /// `value` with the marks and origins of the arguments.
    fn derived(&self, value: Value) -> Value {
        let marks = self.arguments.iter().fold(Marks::NONE, |all, it| all | it.deep_marks());
        value.marked(marks).with_origin(self.run.context.provenance.gather_all(self.arguments))
    }

    /// A stand-in that is the same for the same call.
    fn shapeless(&self, more: &str) -> Value {
        let arguments = json::to_string(&Value::tuple(self.arguments.to_vec()).without_secrets());
        // It must not depend on where the repository is.
        Value::shapeless(&[self.name, &arguments.replace(&self.run.top, ""), more].concat())
    }

    fn built_in(&self, arguments: &[Value]) -> CallResult {
        let context = &self.run.context;
        let function = funcs::find(self.name, context.release).ok_or_else(|| failed("There is no such function."))?;
        function.call(context, arguments, self.span).map_err(|error| error.diagnostic)
    }

    /// The folder of the included file that is meant, or with none that of the file itself.
    fn parent_folder(&self) -> Result<&str, Diagnostic> {
        let FileScope { config, file, .. } = self.scope;
        let name = self.arguments.first().and_then(Value::as_str);
        match &config.includes[..] {
            includes if includes.is_empty() || !std::ptr::eq(*file, &config.own) => Ok(&file.folder),
            [only] => Ok(&only.file.folder),
            includes => {
                let named = includes.iter().find(|it: &&Include| Some(&it.name) == name);
                let detail = || format!("With several include blocks, {}() needs the name of one.", self.name);
                named.map(|it| it.file.folder.as_str()).ok_or_else(|| failed(detail()))
            }
        }
    }

    fn find_in_parent_folders(&self) -> CallResult {
        let name = if self.arguments.is_empty() { Value::string(UNIT_FILE) } else { self.path()? };
        let folder = &self.scope.config.folder;
        match (self.run.find_above(folder, &name), self.arguments.get(1)) {
            (Ok(path), _) | (Err(Some(path)), None) => Ok(self.derived(Value::string(&path))),
            (Err(_), Some(_)) => self.text(1).map(|fallback| self.derived(fallback)),
            (Err(None), None) if name.is_stand_in() => Ok(self.derived(self.shapeless(""))),
            (Err(None), None) => Err(failed(format!("No folder above the unit holds {}.", name.brief()))),
        }
    }

    fn read_terragrunt_config(&self) -> CallResult {
        let (run, folder, path) = (self.run, &self.scope.config.folder, self.path()?);
        let mut found = run.find(folder, &path, self.span);
        if matches!(found, Found::Absent(_)) && !text_of(&path).ends_with(".hcl") {
            found = run.find(folder, &Value::string(&format!("{}/{UNIT_FILE}", text_of(&path))), self.span);
        }
        match (found, self.arguments.get(1)) {
            (Found::File(file), _) => run.read_config(file),
            (Found::Absent(_), Some(default)) => Ok(default.clone()),
            (Found::MadeUp, Some(default)) => Ok(self.unseen_file(default.clone())),
            (Found::MadeUp, None) => Ok(self.unseen_file(self.shapeless(""))),
            (Found::Absent(detail), None) => Err(failed(detail)),
        }
    }

    fn unseen_file(&self, value: Value) -> Value {
        self.run.made_up(value, &format!("the file that {}() reads", self.name), self.span)
    }

    fn read_tfvars_file(&self) -> CallResult {
        match self.run.find(&self.run.folder, &self.path()?, self.span) {
            Found::File(file) if file.is_json() => Ok(Value::string(&file.text)),
            Found::File(file) => {
                let values = self.run.variables_in(file)?;
                let text = Value::string(&json::to_string(&values));
                self.run.variables_files.borrow_mut().push((text.clone(), values));
                Ok(text)
            }
            Found::MadeUp => Ok(self.unseen_file(self.shapeless(""))),
            Found::Absent(detail) => Err(failed(detail)),
        }
    }

    /// The values of a variables file keep their places in it, which its JSON text does not have.
    fn jsondecode(&self) -> CallResult {
        let files = self.run.variables_files.borrow();
        let read =
            files.iter().find(|(text, _)| matches!(self.arguments, [only] if only == text && only.marks.is_empty()));
        read.map_or_else(|| self.built_in(self.arguments), |(_, values)| Ok(values.clone()))
    }

    fn get_env(&self) -> CallResult {
        let name = self.text(0)?;
        let name = text_of(&name);
        if let Some(text) = self.run.options.environment.get(name) {
            return Ok(Value::string(text));
        }
        let value = if self.arguments.len() > 1 { self.text(1)? } else { self.shapeless("") };
        Ok(self.run.made_up(value, &format!("the environment variable {name}"), self.span))
    }

    fn constraint_check(&self) -> CallResult {
        let (version, constraint) = (self.text(0)?, self.text(1)?);
        let number = Constraints::parse(text_of(&version)).and_then(|exact| exact.versions().next());
        match number.zip(Constraints::parse(text_of(&constraint))) {
            Some((number, constraints)) => Ok(self.derived(Value::bool(constraints.allow(number)))),
            None if version.is_stand_in() || constraint.is_stand_in() => Ok(self.derived(Value::bool(true))),
            None => Err(failed("constraint_check() needs a version and a constraint, such as 1.2.0 and >= 1.1.")),
        }
    }

    /// What is known stays known beside an object of which nothing is, such as decrypted secrets.
    fn merge(&self) -> CallResult {
        if !self.arguments.iter().any(is_open) {
            return self.built_in(self.arguments);
        }
        let merge = |all: Value, next: &Value| self.run.merge(&all, next, Strategy::Shallow);
        Ok(self.arguments.iter().fold(Value::object(Vec::new()), merge))
    }

    /// A path starts at the folder of the file that it is written in.
    fn read_from_own_folder(&self) -> CallResult {
        let (run, folder, path) = (self.run, &self.scope.file.folder, self.path()?);
        let text = text_of(&path);
        let is_elsewhere = is_absolute(text) && !is_inside(&run.top, text) && !run.options.outside_git;
        let mut arguments = self.arguments.to_vec();
        let guessed = (path.is_stand_in() && self.name != "fileset").then(|| run.find(folder, &path, self.span));
        arguments[0] = match guessed {
            Some(Found::File(file)) => Value::string(&file.path),
            _ if is_elsewhere || text.starts_with('~') || path.is_shapeless() => path.clone(),
            _ => Value::string(&run.given_path(&join_paths(folder, text))).marked(path.marks).with_origin(path.origin),
        };
        self.built_in(&arguments)
    }
}
