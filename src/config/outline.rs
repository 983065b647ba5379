//! What a folder's files declare, as far as they can be read. It serves to find a repository's roots before any is planned.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::content::{Content, Kind, Schema, block, constant, open};
use super::reader::Reader;
use super::tree::is_local;
use super::workspaces::{WorkspaceUse, workspace_use};
use crate::release::Release;
use crate::source::{SourceFile, Sources, clean_path};
use crate::syntax::{Block, Body};

/// What the files of one folder declare.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outline {
    pub variables: Vec<String>,
    /// Those with no default.
    pub required_variables: Vec<String>,
    /// It has a resource, a data source, a module call or an output.
    pub has_objects: bool,
    pub calls_modules: bool,
    /// Some block does not parse, so what it declares is missing here.
    pub has_syntax_errors: bool,
    /// The folders that it calls, by their paths from it.
    pub local_modules: Vec<String>,
    /// It expects provider configurations that only a caller can pass.
    pub needs_providers: bool,
    /// Its files or its lock file are OpenTofu's.
    pub is_open_tofu: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backend: Option<Backend>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace_use: Option<WorkspaceUse>,
    /// The variables that its variables files set. Absent if one cannot be parsed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assigned: Option<Vec<String>>,
}

/// Where a root module keeps its state.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Backend {
    /// The label of the `backend` block, or `cloud`.
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace_dir: Option<String>,
    /// The one workspace that a `cloud` block names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
}

const FILE: Schema = open(&[
    block("terraform", 0),
    block("provider", 1),
    block("variable", 1),
    block("output", 1),
    block("module", 1),
    block("resource", 2),
    block("data", 2),
]);
const TERRAFORM: Schema = open(&[block("backend", 1), block("cloud", 0), block("required_providers", 0)]);
/// The arguments that matter here, of whichever block has them.
const ARGUMENTS: Schema = open(&[
    constant("source"),
    constant("alias"),
    constant("default"),
    constant("path"),
    constant("workspace_dir"),
    constant("name"),
    block("workspaces", 0),
]);

/// Problems are left for planning to report.
pub fn outline(sources: &Sources) -> Outline {
    let mut ignored = Vec::new();
    let mut reader = Reader::new(Release::NEWEST_OPENTOFU, &mut ignored);
    let mut files = reader.module_files(sources, ".");
    files.sort_by_key(|it| it.is_override);
    let mut outline = Outline {
        is_open_tofu: is_open_tofu(sources),
        workspace_use: workspace_use(&files.iter().map(|it| it.file).collect_vec()),
        assigned: reader.assigned(sources),
        ..Outline::default()
    };
    let (mut expected, mut configured) = (Vec::new(), Vec::new());
    let bodies = files.iter().map(|it| {
        body_of(it.file).unwrap_or_else(|| {
            outline.has_syntax_errors = true;
            it.file.parsed().body.clone()
        })
    });
    let bodies = bodies.collect_vec();
    for block in bodies.iter().flat_map(|body| reader.body_content(body, body.span, &FILE).blocks).collect_vec() {
        let label = block.labels.first().map(|label| label.text.to_string()).unwrap_or_default();
        match &*block.kind.text {
            "terraform" => expected.extend(reader.outline_settings(&block, &mut outline)),
            "provider" => configured.extend(reader.argument_text(&block, "alias").map(|alias| (label, alias))),
            "variable" => {
                let is_required = reader.content(&block, &ARGUMENTS).value("default").is_none();
                outline.required_variables.extend(is_required.then(|| label.clone()));
                outline.variables.push(label);
            }
            "module" => {
                let source = reader.argument_text(&block, "source").filter(|source| is_local(source));
                outline.local_modules.extend(source.map(|source| clean_path(&source.replace('\\', "/"))));
                (outline.calls_modules, outline.has_objects) = (true, true);
            }
            _ => outline.has_objects = true,
        }
    }
    outline.needs_providers = expected.iter().any(|alias| !configured.contains(alias));
    outline
}

/// Whether the root module has something that only OpenTofu reads or writes.
pub(super) fn is_open_tofu(sources: &Sources) -> bool {
    let is_encrypted = |file: &SourceFile| {
        let settings = file.parsed().body.blocks.iter().filter(|block| block.kind.text == "terraform");
        settings.flat_map(|block| &block.body.blocks).any(|block| block.kind.text == "encryption")
    };
    let mut own = sources.files().filter(|file| !file.path.contains('/') && file.has_content());
    own.any(|file| match file.path.trim_end_matches(".json").rsplit_once('.') {
        Some((".terraform.lock", "hcl")) => file.text.contains("provider \"registry.opentofu.org/"),
        Some((stem, "tofu")) => !stem.starts_with('.'),
        Some((_, "tf")) => is_encrypted(file),
        _ => false,
    })
}

/// In today's syntax, or else in that of 0.11.
fn body_of(file: &SourceFile) -> Option<std::rc::Rc<Body>> {
    file.body().ok().cloned().or_else(|| crate::syntax::parse_legacy_file(file).ok().map(Into::into))
}

impl Reader<'_> {
    fn assigned(&mut self, sources: &Sources) -> Option<Vec<String>> {
        let mut names = Vec::new();
        for file in sources.files().filter(|file| file.path.trim_end_matches(".json").ends_with(".tfvars")) {
            let arguments = self.free_arguments(&*body_of(file)?, Kind::Constant);
            names.extend(arguments.iter().map(|argument| argument.name.text.to_string()));
        }
        Some(names)
    }

    fn argument_text(&mut self, block: &Block, name: &str) -> Option<String> {
        let content = self.content(block, &ARGUMENTS);
        self.text(&content, name).map(|text| text.to_string())
    }

    /// Gives each provider's name and alias that `configuration_aliases` lists.
    fn outline_settings(&mut self, block: &Block, outline: &mut Outline) -> Vec<(String, String)> {
        let content: Content = self.content(block, &TERRAFORM);
        for backend in content.blocks("backend").chain(content.blocks("cloud")) {
            let workspaces = self.content(backend, &ARGUMENTS).blocks.pop().filter(|_| backend.labels.is_empty());
            outline.backend = Some(Backend {
                kind: backend.labels.first().unwrap_or(&backend.kind).text.to_string(),
                path: self.argument_text(backend, "path"),
                workspace_dir: self.argument_text(backend, "workspace_dir"),
                workspace: workspaces.and_then(|block| self.argument_text(&block, "name")),
            });
        }
        let providers = content.blocks("required_providers").flat_map(|block| self.required_providers(block));
        let aliases = providers.flat_map(|it| it.aliases.into_iter().map(move |alias| (it.local_name.clone(), alias)));
        aliases.map(|(name, alias)| (name.to_string(), alias.to_string())).collect()
    }
}
