//! Entries of [`Files`](super::Files) that tell of a path without holding its content.

use super::{SourceFile, Sources, clean_path};

/// A file that exists, and whose content is supplied only if it is asked for.
const UNREAD: &str = "\0unread";
/// A module's folder that is a link. The folder that it leads to follows.
pub(super) const LINK: &str = "\0link:";
/// A file or a folder that is absent here, and that a pipeline would build or download before it plans.
const STAND_IN: &str = "\0stand-in";

impl SourceFile {
    pub fn is_unread(&self) -> bool {
        self.text == UNREAD
    }

    /// Whether it is a file that a listing of its folder would show.
    pub fn is_listed(&self) -> bool {
        !self.text.starts_with(LINK) && self.text != STAND_IN
    }

    /// Whether `text` is the file's content.
    pub fn has_content(&self) -> bool {
        self.is_listed() && !self.is_unread()
    }
}

impl Sources {
    /// As [`Sources::get`], where the content is needed. An unread file is asked for.
    pub fn content(&self, path: &str) -> Option<&SourceFile> {
        let file = self.get(path)?;
        if file.is_unread() {
            self.note_missing(file.path.to_string());
        }
        file.has_content().then_some(file)
    }

    /// Whether something that we cannot see would be at a path, or at a folder above it.
    pub fn is_stand_in(&self, path: &str) -> bool {
        let mut upwards = std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0));
        upwards.any(|path| self.find(path).is_some_and(|file| file.text == STAND_IN))
    }

    /// Where a module's folder really is.
    pub fn without_links(&self, folder: String) -> String {
        let folder = self.without_detour(folder);
        let link = self.find(&folder).and_then(|file| file.text.strip_prefix(LINK));
        link.map_or(folder, clean_path)
    }
}
