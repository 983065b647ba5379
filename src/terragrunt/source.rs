//! `terraform.source`: the folder that holds the unit's module.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Evaluation, text_of};
use crate::addr::Quoted;
use crate::config::Assignment;
use crate::source::{Generated, SourceFile, folder_prefix, is_absolute, join_paths};
use crate::value::{Entry, Marks, Value, placeholders_in};

/// The source of a unit, as a module call would give it.
#[derive(Serialize, JsonSchema)]
pub struct RemoteSource {
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
}

pub(super) fn is_remote(source: &str) -> bool {
    let host = source.split('/').next().unwrap_or_default();
    let is_host = host.contains('.') && !host.starts_with('.') && source.len() > host.len();
    !source.starts_with("file://") && !is_absolute(source) && (host.contains(':') || is_host)
}

pub(super) fn is_local_path(source: &str) -> bool {
    source.starts_with('.') || is_absolute(source)
}

impl Evaluation<'_> {
    /// By its path from the unit. Nothing, if the module is not at hand.
    pub(super) fn module_folder(&self, source: Option<&Value>) -> Option<String> {
        self.list_folder(".");
        let Some(source) = source.filter(|it| !it.is_null()) else { return Some(".".into()) };
        let Some(text) = source.as_str() else {
            self.fail(source, "Invalid source", "The source must be a string.");
            return Some(".".into());
        };
        if source.is_stand_in() {
            self.assume("terraform.source", self.span_of(source), source);
            if !placeholders_in(text).is_empty() {
                return None;
            }
        }
        let sources = self.context.sources;
        let folder = if is_remote(text) {
            self.unit.borrow_mut().remote_source = Some(self.remote_source(text));
            self.options.download.clone()?
        } else {
            let path = text.trim_start_matches("file://").split('?').next().unwrap_or_default();
            sources.without_links(self.given_path(&join_paths(&self.folder, path)))
        };
        if sources.is_stand_in(&folder) {
            return None;
        } else if !self.list_folder(&folder) {
            self.fail(source, "Unreadable source", format!("There are no files in {folder}."));
        }
        Some(folder)
    }

    /// Asks for the files that Terraform reads by their names. Tells whether the folder has any file.
    fn list_folder(&self, folder: &str) -> bool {
        let (sources, prefix) = (self.context.sources, folder_prefix(folder));
        sources.note_missing(format!("{prefix}*"));
        sources.note_missing(if prefix.is_empty() { "./".into() } else { prefix.clone() });
        let is_variables = |file: &SourceFile| {
            let name = file.path[prefix.len()..].trim_end_matches(".json");
            name == "terraform.tfvars" || name.ends_with(".auto.tfvars") || name == ".terraform.lock.hcl"
        };
        let files = sources.below(folder);
        for file in files.iter().filter(|file| file.folder() == folder && is_variables(file)) {
            sources.content(&file.path);
        }
        !files.is_empty()
    }

    fn remote_source(&self, text: &str) -> RemoteSource {
        if let Some(address) = text.strip_prefix("tfr://") {
            let (path, query) = address.split_once('?').unwrap_or((address, ""));
            let version = query.split('&').find_map(|it| it.strip_prefix("version=")).map(String::from);
            return RemoteSource { source: path.trim_start_matches('/').into(), version };
        }
        let source = match text.strip_prefix("git::").filter(|path| path.starts_with('.')) {
            Some(path) => {
                let (repository, rest) = path.split_at(path.find("//").or(path.find('?')).unwrap_or(path.len()));
                format!("git::{}{rest}", join_paths(&self.folder, repository))
            }
            None => text.into(),
        };
        RemoteSource { source, version: None }
    }

    /// A root that only calls a module which is not at hand. The planner then lists edits to what it is given as unseen.
    pub(super) fn call_in_place_of(
        &self,
        source: &Value,
        inputs: Option<&Value>,
        generated: Vec<Generated>,
    ) -> Vec<Generated> {
        let sources = self.context.sources;
        let Some(location) = sources.locate(self.span_of(source)) else { return Vec::new() };
        // The unit's own files would refer to what the module declares.
        let is_read = |file: &&SourceFile| file.is_module_file() || file.path.contains(".tfvars");
        let own: Vec<_> = sources.files().filter(|file| file.folder() == ".").filter(is_read).collect();

        let mut unit = self.unit.borrow_mut();
        let mut given: Vec<Entry> = own.iter().map(|file| (file.path.clone(), Value::string(&file.text))).collect();
        given.extend(
            generated.iter().filter_map(|file| Some((file.path.as_str().into(), Value::string(file.text.as_ref()?)))),
        );
        given.extend(unit.assignments.drain(..).filter_map(|assignment| match assignment {
            Assignment::File(path) => Some((path.as_str().into(), Value::string(&sources.content(&path)?.text))),
            Assignment::Flag { name, text } => Some((name.into(), Value::string(&text))),
            _ => None,
        }));
        let inputs = super::variables::as_exported(&inputs.cloned().unwrap_or_else(|| Value::object(Vec::new())));
        for (name, value) in [("inputs", inputs), ("files", Value::object(given).marked(Marks::CONCEALED))] {
            unit.assignments.push(Assignment::Value { name: name.into(), value });
        }

        let address = text_of(source);
        let getter = if is_remote(address) { "" } else { "file::" };
        let address = Quoted(&format!("{getter}{address}")).to_string();
        let text = format!(
            "variable \"inputs\" {{}}\nvariable \"files\" {{}}\n\
             module \"source\" {{\n  source = {address}\n  inputs = var.inputs\n  files = var.files\n}}\n"
        );
        let files = own.iter().map(|file| (file.path.to_string(), None)).chain([("source.tf".into(), Some(text))]);
        files.map(|(path, text)| Generated { path, text, location: location.clone() }).collect()
    }
}
