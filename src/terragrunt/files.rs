//! Finding and reading the files that a Terragrunt file names.

use super::config::Config;
use super::schema::exposed_file;
use super::{Evaluation, UNIT_FILE};
use crate::diag::{Diagnostic, Span};
use crate::eval::constant;
use crate::limits::CONFIG_READS;
use crate::source::{SourceFile, is_inside, join_paths, relative_path};
use crate::value::{Value, placeholders_in};

pub(super) enum Found<'a> {
    File(&'a SourceFile),
    /// Only a real run could tell which file it is, or would have the file.
    MadeUp,
    /// With a sentence that says so.
    Absent(String),
}

pub(super) fn failed(detail: impl Into<String>) -> Diagnostic {
    Diagnostic::error("Error in function call", detail)
}

impl<'a> Evaluation<'a> {
    /// The paths that `path` may stand for. A made-up part of it is most often the name of an environment, and so
    /// that of a folder above the unit.
    fn spellings(&self, path: &Value) -> Vec<String> {
        let text = path.as_str().map_or("", |text| text);
        let parts = placeholders_in(text);
        if !path.is_stand_in() || parts.is_empty() {
            return vec![text.into()];
        } else if path.is_shapeless() {
            return Vec::new();
        }
        let with = |name: &str| {
            let mut spelled = text.to_string();
            parts.iter().rev().for_each(|part| spelled.replace_range(part.clone(), name));
            spelled
        };
        relative_path(&self.top, &self.folder).rsplit('/').filter(|name| *name != ".").map(with).collect()
    }

    /// The file at a path that starts in `folder`.
    pub(super) fn find(&self, folder: &str, path: &Value, span: Span) -> Found<'a> {
        let sources = self.context.sources;
        let paths: Vec<_> = self.spellings(path).iter().map(|it| self.given_path(&join_paths(folder, it))).collect();
        match paths.iter().find_map(|path| sources.content(path)) {
            Some(file) => {
                if path.is_stand_in() {
                    self.assume(&file.path, span, path);
                }
                Found::File(file)
            }
            None if path.is_stand_in() || paths.iter().any(|path| sources.is_stand_in(path)) => Found::MadeUp,
            None => Found::Absent(format!("There is no file {}.", paths.concat())),
        }
    }

    /// The nearest file or folder of a name above `folder`. `Err` has one that a pipeline may supply, if any.
    pub(super) fn find_above(&self, folder: &str, name: &Value) -> Result<String, Option<String>> {
        let sources = self.context.sources;
        let parents = std::iter::successors(Some(folder.to_string()), |at| {
            let parent = join_paths(at, "..");
            (parent.len() < at.len() && parent != ".").then_some(parent)
        });
        let names = self.spellings(name);
        let mut supplied = None;
        for parent in parents.skip(1).take_while(|at| self.options.outside_git || is_inside(&self.top, at)) {
            for name in &names {
                let absolute = join_paths(&parent, &format!("./{name}"));
                let path = self.given_path(&absolute);
                // Nothing in `.git` may be read.
                let is_there = match name.rsplit('/').next() {
                    Some(".git") => parent == self.top,
                    _ if sources.get(&path).is_some_and(SourceFile::is_listed) => true,
                    Some(last) if !last.contains('.') && is_inside(&self.top, &absolute) => self.is_folder(&absolute),
                    _ => false,
                };
                if is_there {
                    return Ok(absolute);
                }
                supplied = supplied.or(sources.is_stand_in(&path).then_some(absolute));
            }
        }
        Err(supplied)
    }

    fn is_folder(&self, absolute: &str) -> bool {
        let (sources, path) = (self.context.sources, self.given_path(absolute));
        let is_known = is_inside(absolute, &self.folder) || sources.below(&path).iter().any(|it| it.is_listed());
        if !is_known {
            sources.note_missing(format!("{path}/**"));
        }
        is_known
    }

    /// The values that a variables file sets.
    pub(super) fn variables_in(&self, file: &SourceFile) -> Result<Value, Diagnostic> {
        let first = |errors: &[Diagnostic]| errors.first().cloned().unwrap_or_else(|| failed("It cannot be read."));
        let mut entries = Vec::new();
        for argument in &file.body().map_err(first)?.attributes {
            let value = constant(&argument.value, self.context.release).map_err(|errors| first(&errors))?;
            entries.push((argument.name.text.clone(), self.named(value, &argument.name.text, argument.span)));
        }
        Ok(Value::object(entries))
    }

    /// A whole Terragrunt file as a value. Its first error is the call's, so that `try` can catch it.
    pub(super) fn read_config(&'a self, file: &SourceFile) -> Result<Value, Diagnostic> {
        let path = file.path.to_string();
        match self.read.borrow().get(&path) {
            Some(Some(known)) => return known.clone(),
            None if path != UNIT_FILE => {}
            _ => return Err(failed(format!("{path} is needed to read itself."))),
        }
        CONFIG_READS.check(self.read.borrow().values().filter(|it| it.is_none()).count() + 1)?;
        self.read.borrow_mut().insert(path.clone(), None);
        let before = self.unit.borrow().diagnostics.len();
        let config = Config::load(self, file, join_paths(&self.folder, file.folder()));
        let value = exposed_file(&|name| match name {
            "dependency" => config.exposed_section(&config.own, name),
            _ => config.merged(name),
        });
        let mut unit = self.unit.borrow_mut();
        let error = unit.diagnostics[before..].iter().find(|it| it.is_error()).cloned();
        if error.is_some() {
            unit.diagnostics.truncate(before);
        }
        let result = error.map_or(Ok(value), Err);
        self.read.borrow_mut().insert(path, Some(result.clone()));
        result
    }
}
