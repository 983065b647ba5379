//! The packs and overlays that a repository keeps in a `.knownafter` folder, beside or above the root module.

use std::rc::Rc;

use crate::diag::{Diagnostic, Span};
use crate::provider::overlay::OverlayFile;
use crate::provider::pack::Header;
use crate::source::{SourceFile, Sources};

#[derive(Default)]
pub(super) struct OwnPacks {
    /// Every file that the rest was read from, to tell whether any has changed.
    files: Vec<(crate::Str, String)>,
    pub packs: Vec<(Header, usize)>,
    pub overlays: Vec<Rc<OverlayFile>>,
    /// Each with its file's position.
    problems: Vec<(String, usize)>,
}

pub(super) fn files(sources: &Sources) -> Vec<&SourceFile> {
    let is_own = |path: &str| {
        let name = path.trim_start_matches("../").strip_prefix(".knownafter/");
        name.is_some_and(|name| name.ends_with(".pack") || name.ends_with(".overlay"))
    };
    sources.files().filter(|file| is_own(&file.path)).collect()
}

impl OwnPacks {
    pub fn read(files: &[&SourceFile]) -> OwnPacks {
        let mut own = OwnPacks::default();
        for (at, file) in files.iter().enumerate() {
            own.files.push((file.path.clone(), file.text.clone()));
            let read = match file.path.ends_with(".pack") {
                true => Header::read(&file.text).map(|header| own.packs.push((header, at))),
                false => overlay(&file.text).map(|overlay| own.overlays.push(Rc::new(overlay))),
            };
            own.problems.extend(read.err().map(|problem| (problem, at)));
        }
        own
    }

    pub fn were_read_from(&self, files: &[&SourceFile]) -> bool {
        self.files.iter().map(|(path, text)| (path, text)).eq(files.iter().map(|file| (&file.path, &file.text)))
    }

    pub fn text(&self, at: usize) -> &str {
        &self.files[at].1
    }

    /// `files` are those that it was read from.
    pub fn diagnostics(&self, files: &[&SourceFile]) -> impl Iterator<Item = Diagnostic> {
        self.problems.iter().map(|(problem, at)| {
            Diagnostic::error("Invalid provider pack", problem.clone()).at(Span {
                file: files[*at].id,
                start: 0,
                end: 0,
            })
        })
    }
}

fn overlay(text: &str) -> Result<OverlayFile, String> {
    let overlay = OverlayFile::parse(text)?;
    if let Some(pattern) = overlay.facts().find_map(|(_, fact)| fact.clause().bad_pattern()) {
        return Err(format!("\"{pattern}\" is not a regular expression."));
    }
    match overlay.unknown_rule() {
        Some(rule) => Err(format!("An overlay has no rule \"{rule}\".")),
        None => Ok(overlay),
    }
}
