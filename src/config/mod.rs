//! Files to a tree of modules whose blocks are checked and sorted by kind. Evaluates nothing but constants,
//! and knows nothing of provider schemas or of what references point at.

mod actions;
mod call;
mod constraints;
mod content;
mod early;
mod edits;
mod folder;
mod inputs;
mod lifecycle;
mod lock_file;
mod manifest;
mod model;
mod module;
mod named_values;
mod outline;
mod overrides;
mod providers;
mod provisioner;
mod reader;
mod refactoring;
mod repository;
mod resource;
mod settings;
mod tree;
mod versions;
mod vocabulary;
mod workspaces;

pub use constraints::Constraints;
pub use edits::{EditedBlock, edited_blocks};
pub use inputs::{Assignment, root_values};
pub use model::*;
pub use outline::{Backend, Outline, outline};
pub use overrides::Overrides;
pub use repository::{PathSettings, path_settings};
pub(crate) use settings::BACKENDS;
pub use versions::{allowed_releases, choose_release};
pub use vocabulary::names_in;

use rustc_hash::FxHashSet;

use reader::Reader;
use tree::Tree;

use crate::diag::Diagnostic;
use crate::release::Release;
use crate::source::Sources;

/// Loads the root module in `.` and everything that it calls. With errors, the result must not be planned.
/// `assignments` matter only to a module whose `source` is not a constant.
pub fn load(
    sources: &Sources,
    release: Release,
    assignments: &[Assignment],
    as_module: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Config {
    let mut found = Vec::new();
    let mut reader = Reader::new(release, &mut found);
    let mut config = Config { as_module, ..Tree::load(&mut reader, sources, assignments) };
    if !reader.has_errors() {
        reader.check_tree(&config);
    }
    let excluding = config.release_errors(release);
    // A module written for another release may use anything, so its other errors would only mislead.
    if !excluding.is_empty() {
        found = excluding;
    }
    config.locked_versions = lock_file::read(sources, release, &mut found);
    // A module that is called twice has its mistakes found twice.
    let mut seen = FxHashSet::default();
    diagnostics.extend(found.into_iter().filter(|it| seen.insert((it.span, it.summary.clone(), it.detail.clone()))));
    config
}
