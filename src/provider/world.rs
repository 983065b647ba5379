//! The little of the outside world that is simulated: files that resources have written, and objects to look up.

use itertools::Itertools;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Str;
use crate::eval::Context;
pub(super) use crate::eval::File;
use crate::eval::Written;
use crate::funcs::files::project_path;
use crate::source::clean_path;
use crate::value::{Marks, Value};

#[derive(Default)]
pub struct World {
    files: Written,
    /// Functions still see these, so that an apply works out the values that its plan did.
    deleted: FxHashSet<String>,
    /// Whether an object with a provisioner exists, whose command may have written any file.
    pub is_provisioned: bool,
    /// By type and by each name that a data source might know them by.
    objects: FxHashMap<(Str, Str), Value>,
    /// By type and `Name` tag.
    tagged: FxHashMap<(Str, Str), Value>,
}

const IDENTIFYING: [&str; 4] = ["id", "name", "arn", "function_name"];

/// The spelling by which a file is known: relative to the root module where possible.
pub(super) fn file_key(path: &str) -> String {
    project_path(path).unwrap_or_else(|| clean_path(path))
}

/// Whether a path leads where we cannot see, so that a file missing there proves nothing.
pub(super) fn is_outside(context: &Context, path: &str) -> bool {
    project_path(path).is_none_or(|path| context.sources.is_stand_in(&path))
}

impl File {
    pub(super) fn among_sources(context: &Context, path: &str) -> Option<File> {
        context
            .sources
            .content(&project_path(path)?)
            .map(|source| File { bytes: source.bytes().into(), marks: Marks::NONE })
    }
}

impl World {
    /// A world whose files the functions of this context see too.
    pub fn of(context: &Context) -> World {
        World { files: context.written.clone(), ..World::default() }
    }

    /// Whether a resource has deleted the file, so that no command is likely to have written it.
    pub(super) fn has_deleted(&self, path: &str) -> bool {
        self.deleted.contains(&file_key(path))
    }

    pub(super) fn file(&self, context: &Context, path: &str) -> Option<File> {
        let file = self.files.borrow().get(&file_key(path)).cloned().or_else(|| File::among_sources(context, path));
        file.filter(|_| !self.has_deleted(path))
    }

    /// Every file below a folder, by its path from there, in order.
    pub(super) fn files_below(&self, context: &Context, folder: &str) -> Vec<(String, File)> {
        let prefix = crate::source::folder_prefix(&file_key(folder));
        if !is_outside(context, folder) {
            context.sources.note_missing(format!("{prefix}**"));
        }
        let written = self.files.borrow();
        let mut paths: Vec<&str> = context.sources.below(&prefix).iter().map(|source| &*source.path).collect();
        paths.extend(written.keys().map(String::as_str).filter(|path| path.starts_with(&prefix)));
        let mut files = Vec::new();
        for path in paths.into_iter().sorted().dedup() {
            if let Some(name) = path.strip_prefix(&prefix)
                && let Some(file) = self.file(context, path)
            {
                files.push((name.into(), file));
            }
        }
        files
    }

    pub(super) fn set_file(&mut self, path: &str, file: Option<File>) {
        let key = file_key(path);
        if let Some(file) = file {
            self.deleted.remove(&key);
            self.files.borrow_mut().insert(key, file);
        } else {
            self.deleted.insert(key);
        }
    }

    pub(super) fn remember(&mut self, type_name: &Str, object: &Value) {
        for name in names_of(object) {
            self.objects.insert((type_name.clone(), name.clone()), object.clone());
        }
        self.tagged.extend(name_tag(object).map(|name| ((type_name.clone(), name.clone()), object.clone())));
    }

    pub(super) fn forget(&mut self, type_name: &Str, object: &Value) {
        for name in names_of(object) {
            let key = (type_name.clone(), name.clone());
            // The object that replaces this one may already have taken its name.
            if self.objects.get(&key) == Some(object) {
                self.objects.remove(&key);
            }
        }
        if let Some(key) = name_tag(object).map(|name| (type_name.clone(), name.clone()))
            && self.tagged.get(&key) == Some(object)
        {
            self.tagged.remove(&key);
        }
    }

    /// The managed object that a data source of the same type would find with these arguments.
    pub(super) fn look_up(&self, type_name: &Str, arguments: &Value) -> Option<&Value> {
        let texts = || arguments.entries().unwrap_or_default().iter().filter(|(_, value)| value.as_str().is_some());
        let named = texts().filter_map(|(_, value)| self.objects.get(&(type_name.clone(), value.as_str()?.clone())));
        let mut named = named.chain(self.by_name_tag(type_name, arguments));
        // A name that is already a slug is its own slug, which we only made up.
        let agrees = |object: &Value, (name, value): &(Str, Value)| {
            object.given(name).is_none_or(|own| own == value) || (name == "slug" && object.get("name") == Some(value))
        };
        named.find(|object| texts().all(|text| agrees(object, text)))
    }

    /// Only if that tag is all that the tags and filters ask for, since no other filter is understood.
    fn by_name_tag(&self, type_name: &Str, arguments: &Value) -> Option<&Value> {
        let name = match (arguments.each("filter"), arguments.given("tags").map_or(0, Value::len)) {
            ([], 1) => name_tag(arguments)?,
            ([filter], 0) if filter.text("name") == Some("tag:Name") => {
                filter.each("values").iter().exactly_one().ok()?.as_str()?
            }
            _ => return None,
        };
        self.tagged.get(&(type_name.clone(), name.clone()))
    }
}

fn name_tag(object: &Value) -> Option<&Str> {
    object.get("tags")?.shared_text("Name")
}

fn names_of(object: &Value) -> impl Iterator<Item = &Str> {
    IDENTIFYING.iter().filter_map(|attribute| object.shared_text(attribute))
}
