//! `# knownafter:ignore RULE`, at the end of a finding's line or in the comments just above it.

use super::{Finding, FindingRule};
use crate::project::Project;
use crate::source::SourceFile;
use crate::syntax::{Token, TokenKind};

const DIRECTIVE: &str = "knownafter:ignore";

pub(super) fn is_silenced(finding: &Finding, project: &Project) -> bool {
    let Some(file) = project.sources.file(finding.span.file) else { return false };
    let line = file.line(finding.span.start);
    let on_line = file.tokens_around(line.start).1.iter().take_while(|token| token.start < line.end);
    let comments = on_line.chain(file.comments_above(line.start)).filter(|token| token.kind == TokenKind::Comment);
    let lines = comments.flat_map(|comment| file.text[comment.range()].trim_end_matches("*/").lines());
    let mut named = lines.filter_map(|line| line.split_once(DIRECTIVE));
    named.any(|(_, rules)| rules.split([' ', ',', '\t']).any(|rule| rule == finding.rule.to_string()))
}

/// The file's text with a comment that silences a finding at an offset.
pub fn silenced(file: &SourceFile, offset: u32, rule: FindingRule) -> Option<String> {
    if file.is_json() || file.is_binary() {
        return None;
    }
    let line = file.line(offset);
    let starts_line = |token: &Token| token.kind == TokenKind::Newline && token.end == line.start;
    let is_first = file.position(offset).line == 1;
    let (at, comment) = if is_first || file.tokens_around(line.start).0.last().is_some_and(starts_line) {
        let text = &file.text[line.start as usize..line.end as usize];
        let indent = &text[..text.len() - text.trim_start().len()];
        let line_break = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
        (line.start, format!("{indent}# {DIRECTIVE} {rule}{line_break}"))
    } else {
        // In a heredoc, a line above would become part of the string.
        file.tokens_around(offset).1.first().filter(|it| it.start == offset && it.kind != TokenKind::Text)?;
        (offset, format!("/* {DIRECTIVE} {rule} */ "))
    };
    let (before, after) = file.text.split_at(at as usize);
    Some([before, &comment, after].concat())
}
