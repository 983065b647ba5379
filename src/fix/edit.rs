//! Edits at spans of the source, and ways to write the common ones.

use super::FixContext;
use super::splice::in_order;
use crate::config::ModuleId;
use crate::diag::Span;
use crate::syntax::{Group, Token, TokenKind};

/// Text to put in a span's place. Its line ends are `\n`, and become the file's own.
pub(super) type Edit = (Span, String);

/// A fix that has not been tried yet.
pub(super) struct Draft {
    pub kind: &'static str,
    pub title: String,
    pub edits: Vec<Edit>,
    pub new_files: Vec<(String, String)>,
    /// Drafts that are applied together define each of these once, in one block for each file.
    pub new_locals: Vec<NewLocal>,
    /// What a simulation cannot vouch for, a sentence each. Such a fix is applied only on request.
    pub caveats: Vec<String>,
}

#[derive(Clone)]
pub(super) struct NewLocal {
    pub name: String,
    pub value: String,
    /// The block that uses it.
    pub user: Span,
}

impl Draft {
    pub fn new(kind: &'static str, title: String, edits: Vec<Edit>) -> Option<Draft> {
        Some(Draft { kind, title, edits, new_files: Vec::new(), new_locals: Vec::new(), caveats: Vec::new() })
    }

    /// Several drafts as one. `None` unless there are several.
    pub fn joint(drafts: &[&Draft]) -> Option<Draft> {
        let [first, _, more @ ..] = drafts else { return None };
        let lines = if more.is_empty() { "line".into() } else { format!("{} lines", more.len() + 1) };
        let title = format!("{}, and edit the other {lines} with the same effect", first.title);
        let mut joint = Draft::new(first.kind, title, Vec::new())?;
        for draft in drafts {
            joint.edits.extend_from_slice(&draft.edits);
            joint.new_files.extend_from_slice(&draft.new_files);
            joint.new_locals.extend_from_slice(&draft.new_locals);
            joint.caveats.extend_from_slice(&draft.caveats);
        }
        Some(joint)
    }

    pub fn overlaps_itself(&self) -> bool {
        let edits = in_order(self.edits.iter().collect());
        edits.windows(2).any(|pair| pair[0].0.file == pair[1].0.file && pair[0].0.end > pair[1].0.start)
    }
}

pub(super) fn start_of(span: Span) -> Span {
    Span { end: span.start, ..span }
}

pub(super) fn end_of(span: Span) -> Span {
    Span { start: span.end, ..span }
}

impl FixContext<'_> {
    /// The text of a span's file before it and after it.
    fn around(&self, span: Span) -> (&str, &str) {
        let text = self.sources.file(span.file).map_or("", |file| &file.text);
        (text.get(..span.start as usize).unwrap_or_default(), text.get(span.end as usize..).unwrap_or_default())
    }

    /// Removes a span, with its whole lines if nothing else is on them, and then a blank line that would be left over.
    pub fn removal(&self, span: Span) -> Edit {
        let (before, after) = self.around(span);
        let (head, tail) = (before.trim_end_matches([' ', '\t']), after.trim_start_matches([' ', '\t', '\r']));
        if !(head.is_empty() || head.ends_with(['\n', '\u{feff}'])) || !(tail.is_empty() || tail.starts_with('\n')) {
            return (
                Span { end: span.end + (after.len() - after.trim_start_matches([' ', '\t']).len()) as u32, ..span },
                String::new(),
            );
        }
        let mut tail = tail.strip_prefix('\n').unwrap_or(tail);
        let (blank_above, next_line) =
            (head.strip_suffix("\n\n").or(head.strip_suffix("\n\r\n")), tail.lines().next().unwrap_or_default().trim());
        let start = blank_above
            .filter(|_| next_line.is_empty() || next_line == "}")
            .map_or(head.len(), |above| above.len() + 1);
        if head.is_empty() && next_line.is_empty() {
            tail = tail.split_once('\n').map_or(tail, |(_, rest)| rest);
        }
        (Span { start: start as u32, end: span.end + (after.len() - tail.len()) as u32, ..span }, String::new())
    }

    /// The tokens of a span's file before it, and from its start on.
    fn tokens_around(&self, span: Span) -> (&[Token], &[Token]) {
        self.sources.file(span.file).map(|file| file.tokens_around(span.start)).unwrap_or_default()
    }

    /// Removes one item of a list, with its comma. A comment between the two stays.
    pub fn item_removal(&self, item: Span) -> Vec<Edit> {
        let is_code = |token: &&Token| !token.kind.is_blank();
        let next = self.tokens_around(end_of(item)).1.iter().find(is_code);
        let previous = self.tokens_around(item).0.iter().rfind(is_code);
        let Some(comma) = next.into_iter().chain(previous).find(|token| token.kind == TokenKind::Comma) else {
            return vec![self.removal(item)];
        };
        let comma = Span { start: comma.start, end: comma.end, ..item };
        let (first, second) = if comma.start < item.start { (comma, item) } else { (item, comma) };
        if self.sources.text(Span { start: first.end, end: second.start, ..item }).trim().is_empty() {
            return vec![self.removal(first.to(second))];
        }
        vec![self.removal(first), self.removal(second)]
    }

    /// Adds a line after `gap` at the end of a block or an object, opening it up if it is written on one line.
    pub fn last_line_in(&self, braces: Span, gap: &str, line: &str) -> Vec<Edit> {
        let line_start = self.around(braces).0.rsplit('\n').next().unwrap_or_default();
        let indent: String = line_start.chars().take_while(|c| matches!(c, ' ' | '\t')).collect();
        let tokens = self.tokens_around(braces).1;
        let tokens = &tokens[..tokens.partition_point(|token| token.start < braces.end)];
        let between = |first: &Token, second: &Token| Span { start: first.end, end: second.start, ..braces };
        let opening =
            tokens.iter().position(|token| matches!(token.kind, TokenKind::Open(Group::Block | Group::Object)));
        let [open, inside @ .., close] = &tokens[opening.unwrap_or(0)..] else { return Vec::new() };
        let last = inside.iter().rfind(|token| token.kind != TokenKind::Newline).unwrap_or(open);
        let closing = (between(last, close), format!("\n{gap}{indent}  {line}\n{indent}"));
        match inside.first().filter(|_| inside.iter().all(|token| token.kind != TokenKind::Newline)) {
            Some(first) => vec![(between(open, first), format!("\n{indent}  ")), closing],
            None => vec![closing],
        }
    }

    /// Adds a top-level block above another and above the comments that introduce that one.
    pub fn block_above(&self, block: Span, text: &str) -> Edit {
        let first_comment = self.sources.file(block.file).and_then(|file| file.comments_above(block.start).first());
        (start_of(Span { start: first_comment.map_or(block.start, |it| it.start), ..block }), format!("{text}\n\n"))
    }

    /// `wanted`, or that with a number, so that no local or variable of the module has it.
    pub fn free_name(&self, module: ModuleId, wanted: &str) -> String {
        let blocks = self.graph.module(module);
        let is_taken = |name: &str| {
            blocks.locals.iter().any(|local| &*local.name.text == name)
                || blocks.variables.iter().any(|variable| &*variable.name == name)
        };
        let mut candidates = std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{wanted}_{number}")));
        candidates.find(|name| !is_taken(name)).unwrap_or_default()
    }
}
