//! `load`, `outline`, `settings` and `edits`, which serve the code that finds and reads a repository's roots.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Engine, Error, Input, LocatedDiagnostic, Outcome};
use crate::config::{self, EditedBlock, Outline, PathSettings, UninstalledModule};
use crate::source::{Files, Sources};

/// What a configuration needs, as far as shows without planning.
#[derive(Serialize, JsonSchema)]
pub struct LoadResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    pub uninstalled: Vec<UninstalledModule>,
}

/// What a `.knownafter.hcl` says of some paths, and what is wrong with it.
#[derive(Serialize, JsonSchema)]
pub struct RepositorySettings {
    #[serde(flatten)]
    pub settings: PathSettings,
    pub diagnostics: Vec<LocatedDiagnostic>,
}

/// The blocks that differ between two revisions of one folder's files.
#[derive(Serialize, JsonSchema)]
pub struct Edits {
    pub blocks: Vec<EditedBlock>,
}

impl Edits {
    pub(super) fn between(before: &Files, after: &Files) -> Edits {
        let before = Sources::default().replaced_by(before);
        Edits { blocks: config::edited_blocks(&before, &before.replaced_by(after)) }
    }
}

impl Engine {
    /// Only loads the configuration, which is enough to learn the modules and variable files that it needs.
    pub fn load(&mut self, input: &Input) -> Result<LoadResult, Error> {
        let opened = self.open(input)?;
        let graph = &opened.project.graph;
        let diagnostics = [&opened.problems[..], &graph.diagnostics].concat();
        let outcome = Outcome::new(graph, &opened.project.sources, &diagnostics);
        Ok(LoadResult { outcome, uninstalled: graph.config.uninstalled.clone() })
    }

    pub fn outline(&mut self, files: &Files) -> Outline {
        // Kept, since the same files are often loaded next.
        self.sources = self.sources.replaced_by(files).into();
        config::outline(&self.sources)
    }
}

impl RepositorySettings {
    pub(super) fn read(text: String, paths: &[String]) -> RepositorySettings {
        let sources = Sources::default().replaced_by(&[(".knownafter.hcl".into(), text)].into());
        let mut problems = Vec::new();
        let settings = config::path_settings(&sources, paths, &mut problems);
        let diagnostics = problems.iter().map(|problem| LocatedDiagnostic::new(problem, &sources)).collect();
        RepositorySettings { settings, diagnostics }
    }
}
