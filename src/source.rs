//! The user's files: their text, their parsed form (made once per text), and lines and columns for spans.

mod layout;
mod placeholder;

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use line_index::{LineCol, LineIndex, WideEncoding};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use layout::{Generated, Layout, is_absolute, is_inside, join_paths, relative_path};

use layout::Original;

use crate::Str;
use crate::diag::{Diagnostic, FileId, Span};
use crate::syntax::{self, Body, Expr, ParsedFile, Token, TokenKind};

/// Texts by their paths.
pub type Files = BTreeMap<String, String>;

pub struct SourceFile {
    pub id: FileId,
    /// Relative to the root module, with `/` separators; may start with `../`.
    pub path: Str,
    pub text: String,
    /// What was given for an HCL file that is not UTF-8. Its `text` then has U+FFFD for each bad byte.
    encoded: Option<String>,
    /// Set if the caller knows the file by something other than `path`.
    original: Option<Original>,
    /// The same file before its last edit, until this text is parsed.
    earlier: Cell<Option<Rc<SourceFile>>>,
    parsed: OnceCell<ParsedFile>,
    template: OnceCell<Result<Expr, Diagnostic>>,
    tokens: OnceCell<Vec<Token>>,
    lines: OnceCell<LineIndex>,
}

/// A 1-based line, and a 1-based column counted in UTF-16 units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// `end` is just past the last character.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Location {
    #[schemars(with = "String")]
    pub file: Str,
    pub start: Position,
    pub end: Position,
}

/// What the text of a file that is not UTF-8 starts with. Its bytes follow, in Base64.
const BINARY_PREFIX: &str = "\0base64:";

fn decode(given: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(given.strip_prefix(BINARY_PREFIX)?).ok()
}

impl SourceFile {
    fn new(
        id: FileId,
        path: &str,
        text: &str,
        earlier: Option<Rc<SourceFile>>,
        original: Option<Original>,
    ) -> Rc<SourceFile> {
        let (parsed, template, tokens, lines) = Default::default();
        let is_hcl =
            [".tf", ".tofu", ".tfvars", ".hcl"].iter().any(|end| path.trim_end_matches(".json").ends_with(end));
        let (text, encoded) = match is_hcl.then(|| decode(text)).flatten() {
            Some(bytes) => (String::from_utf8_lossy(&bytes).into_owned(), Some(text.into())),
            None => (text.into(), None),
        };
        let (path, earlier) = (path.into(), Cell::new(earlier));
        Rc::new(SourceFile { id, path, text, encoded, original, earlier, parsed, template, tokens, lines })
    }

    /// Its value in [`Files`].
    fn as_given(&self) -> &str {
        self.encoded.as_ref().unwrap_or(&self.text)
    }

    /// Whether the file is not UTF-8, so that only [`SourceFile::bytes`] gives its content.
    pub fn is_binary(&self) -> bool {
        self.as_given().starts_with(BINARY_PREFIX)
    }

    pub fn bytes(&self) -> Cow<'_, [u8]> {
        decode(self.as_given()).map_or(Cow::Borrowed(self.text.as_bytes()), Cow::Owned)
    }

    pub fn is_json(&self) -> bool {
        self.path.ends_with(".json")
    }

    /// Whether its name is that of a configuration file, in either syntax.
    pub fn is_module_file(&self) -> bool {
        [".tf", ".tofu"].iter().any(|ending| self.path.trim_end_matches(".json").ends_with(ending))
    }

    /// `.` for the root module's.
    pub fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or(".", |(folder, _)| folder)
    }

    pub fn locate(&self, span: Span) -> Location {
        let file = match &self.original {
            Some(Original::Generator(location)) => return location.clone(),
            Some(Original::File(path)) => path,
            None => &self.path,
        };
        Location { file: file.clone(), start: self.position(span.start), end: self.position(span.end) }
    }

    pub fn span(&self) -> Span {
        Span { file: self.id, start: 0, end: self.text.len() as u32 }
    }

    /// As much of the file as is valid HCL, in the JSON syntax if its name ends in `.json`.
    pub fn parsed(&self) -> &ParsedFile {
        self.parsed.get_or_init(|| syntax::parse_file(self, self.earlier.take().as_deref()))
    }

    /// The file as HCL, if all of it is valid.
    pub fn body(&self) -> Result<&Rc<Body>, &[Diagnostic]> {
        let ParsedFile { body, errors, .. } = self.parsed();
        if errors.is_empty() { Ok(body) } else { Err(errors) }
    }

    /// The file as a template.
    pub fn template(&self) -> Result<&Expr, &Diagnostic> {
        self.template.get_or_init(|| syntax::parse_template(&self.text, self.id)).as_ref()
    }

    pub fn has_failed_as_template(&self) -> bool {
        self.template.get().is_some_and(Result::is_err)
    }

    pub fn tokens(&self) -> &[Token] {
        self.tokens.get_or_init(|| syntax::file_tokens(self))
    }

    /// The tokens that end at or before an offset, and the rest.
    pub fn tokens_around(&self, offset: u32) -> (&[Token], &[Token]) {
        let tokens = self.tokens();
        tokens.split_at(tokens.partition_point(|token| token.end <= offset && token.kind != TokenKind::End))
    }

    /// The line that an offset is in, without its line break.
    pub fn line(&self, offset: u32) -> Span {
        let start = self.offset(Position { column: 1, ..self.position(offset) }).unwrap_or(0);
        let length = self.text[start as usize..].lines().next().map_or(0, str::len);
        Span { file: self.id, start, end: start + length as u32 }
    }

    /// The comments on lines of their own just above the line of an offset, with the line break after each.
    pub fn comments_above(&self, offset: u32) -> &[Token] {
        let before = self.tokens_around(self.line(offset).start).0;
        let mut rest = before;
        while let [above @ .., comment, line_break] = rest
            && (comment.kind, line_break.kind) == (TokenKind::Comment, TokenKind::Newline)
            && above.last().is_none_or(|token| token.kind == TokenKind::Newline)
        {
            rest = above;
        }
        &before[rest.len()..]
    }

    /// The lines of the text, and the length of the byte order mark before the first, which has no column.
    fn lines(&self) -> (&LineIndex, u32) {
        let text = self.text.strip_prefix('\u{feff}').unwrap_or(&self.text);
        (self.lines.get_or_init(|| LineIndex::new(text)), (self.text.len() - text.len()) as u32)
    }

    pub fn position(&self, offset: u32) -> Position {
        let (lines, mark) = self.lines();
        let narrow = lines.try_line_col(offset.saturating_sub(mark).into());
        let wide = narrow.and_then(|narrow| lines.to_wide(WideEncoding::Utf16, narrow));
        wide.map_or(Position { line: 1, column: 1 }, |wide| Position { line: wide.line + 1, column: wide.col + 1 })
    }

    /// The byte offset of a position. A column past the end of its line means that end.
    pub fn offset(&self, position: Position) -> Option<u32> {
        let (lines, mark) = self.lines();
        let start = lines.offset(LineCol { line: position.line.checked_sub(1)?, col: 0 })?;
        let start = u32::from(start) + mark;
        let line = self.text.get(start as usize..)?.lines().next().unwrap_or_default();
        let mut units = 0;
        let before = line.chars().take_while(|character| {
            units += character.len_utf16();
            units < position.column as usize
        });
        Some(start + before.map(char::len_utf8).sum::<usize>() as u32)
    }
}

#[derive(Default)]
pub struct Sources {
    /// Sorted.
    by_path: Vec<Rc<SourceFile>>,
    by_id: Vec<Option<Rc<SourceFile>>>,
    /// As the caller spells them.
    missing: RefCell<BTreeSet<String>>,
    layout: Option<Rc<Layout>>,
}

impl Sources {
    /// A new set of files. Each that was here before keeps its id, and what is unchanged is not parsed again.
    pub fn replaced_by(&self, files: &Files) -> Sources {
        self.with(BTreeMap::new(), files)
    }

    /// These files with some of them added or rewritten.
    pub fn edited(&self, edits: &Files) -> Sources {
        let all = self.with(self.files().map(|file| (file.path.to_string(), file.as_given())).collect(), edits);
        Sources { layout: self.layout.clone(), ..all }
    }

    fn with<'a>(&self, mut files: BTreeMap<String, &'a str>, more: &'a Files) -> Sources {
        files.extend(more.iter().map(|(path, text)| (clean_path(path), text.as_str())));
        let mut next = Sources { by_id: vec![None; self.by_id.len().max(files.len())], ..Sources::default() };
        let mut added = Vec::new();
        for (path, &text) in &files {
            match self.find(path) {
                Some(file) if file.as_given() == text => next.insert(file.clone()),
                Some(file) => {
                    let earlier = file.parsed.get().map(|_| file.clone());
                    next.insert(SourceFile::new(file.id, path, text, earlier, file.original.clone()));
                }
                None => added.push((path, text)),
            }
        }
        let mut free = 0;
        for (path, text) in added {
            while next.file(FileId(free)).is_some() {
                free += 1;
            }
            next.insert(SourceFile::new(FileId(free), path, text, None, None));
        }
        next.sort();
        next
    }

    fn sort(&mut self) {
        self.by_path.sort_by(|a, b| a.path.cmp(&b.path));
    }

    fn insert(&mut self, file: Rc<SourceFile>) {
        self.by_id[file.id.0 as usize] = Some(file.clone());
        self.by_path.push(file);
    }

    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.by_path.iter().map(Rc::as_ref)
    }

    /// The files from a path on.
    fn starting_at(&self, path: &str) -> &[Rc<SourceFile>] {
        self.by_path.get(self.by_path.partition_point(|file| *file.path < *path)..).unwrap_or_default()
    }

    fn find(&self, path: &str) -> Option<&Rc<SourceFile>> {
        self.starting_at(path).first().filter(|file| file.path == path)
    }

    /// Looks a file up by any spelling of its path, and notes a miss so that a caller with a disk can supply it.
    pub fn get(&self, path: &str) -> Option<&SourceFile> {
        let path = clean_path(path);
        let found = self.find(&path);
        if found.is_none() {
            self.note_missing(path);
        }
        found.map(Rc::as_ref)
    }

    /// Every file below a folder at any depth, in path order. The root module's folder is `.`.
    pub fn below(&self, folder: &str) -> Vec<&SourceFile> {
        let (prefix, mut files) = (folder_prefix(folder), Vec::new());
        for file in self.starting_at(&prefix) {
            match file.path.strip_prefix(&prefix) {
                None => break,
                Some(rest) if rest.starts_with("../") => {}
                Some(_) => files.push(&**file),
            }
        }
        files
    }

    /// Notes something that was wanted: `a/b.tpl` is a file, `a/` a module's folder, and `a/**` all files below one.
    pub fn note_missing(&self, path: String) {
        match &self.layout {
            Some(layout) => self.missing.borrow_mut().extend(layout.candidates(&path)),
            None => drop(self.missing.borrow_mut().insert(path)),
        }
    }

    pub fn keep_missing_of(&self, other: &Sources) {
        self.missing.borrow_mut().extend(other.missing());
    }

    pub fn missing(&self) -> Vec<String> {
        self.missing.borrow().iter().cloned().collect()
    }

    pub fn file(&self, id: FileId) -> Option<&SourceFile> {
        self.by_id.get(id.0 as usize)?.as_deref()
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span.file).and_then(|file| file.text.get(span.start as usize..span.end as usize)).unwrap_or_default()
    }

    pub fn locate(&self, span: Span) -> Option<Location> {
        self.file(span.file).map(|file| file.locate(span))
    }
}

/// The shortest spelling of a path: no `.`, no doubled `/`, and `..` only at the start. An empty path is `.`.
pub fn clean_path(path: &str) -> String {
    let absolute = path.starts_with('/');
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            ".." if absolute => {}
            _ => parts.push(part),
        }
    }
    match (absolute, parts.join("/")) {
        (true, joined) => format!("/{joined}"),
        (false, joined) if joined.is_empty() => ".".into(),
        (false, joined) => joined,
    }
}

/// What the paths of the files in a folder start with.
pub fn folder_prefix(folder: &str) -> String {
    match clean_path(folder) {
        root if root == "." => String::new(),
        folder => format!("{}/", folder.trim_end_matches('/')),
    }
}
