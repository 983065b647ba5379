//! What a module's text gives away about the workspaces that it is used in.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::source::SourceFile;
use crate::syntax::{BinaryOp, Group, Token, TokenKind};

/// How a module uses `terraform.workspace`.
#[derive(Default, Serialize, JsonSchema)]
pub struct WorkspaceUse {
    /// The strings that it is compared with.
    pub names: Vec<String>,
    /// The strings such as `-production` that a part of it is compared with.
    pub endings: Vec<String>,
    /// The references, such as `local.sizes`, that it is used as a key of.
    pub maps: Vec<String>,
}

/// Nothing, if no file mentions the workspace.
pub(super) fn workspace_use(files: &[&SourceFile]) -> Option<WorkspaceUse> {
    let is_mentioned =
        |file: &&SourceFile| ["terraform.workspace", "tofu.workspace"].iter().any(|it| file.text.contains(it));
    if !files.iter().any(is_mentioned) {
        return None;
    }
    let lines = files.iter().filter(|file| !file.is_json()).flat_map(|file| {
        let lines = file.tokens().split(|token| token.kind.is_blank());
        lines.map(|tokens| TokenLine { text: &file.text, tokens })
    });
    let lines = lines.collect_vec();
    // A local that is nothing but the workspace is another name for it.
    let aliases = lines.iter().filter(|line| line.tokens.len() == 5 && line.kind(1) == Some(TokenKind::Assign));
    let aliases = aliases.filter(|line| line.is_workspace(2, &[])).map(|line| line.word(0)).collect_vec();
    let mut found = WorkspaceUse::default();
    for line in &lines {
        let mut mentions = (0..line.tokens.len()).filter(|&at| line.is_workspace(at, &aliases)).peekable();
        if mentions.peek().is_some() {
            let compared = (0..line.tokens.len()).filter_map(|at| line.compared_string(at, at + 1));
            found.endings.extend(compared.filter(|text| text.starts_with(['-', '_'])));
        }
        for at in mentions {
            found.names.extend(line.compared_string(at + 3, at + 4));
            found.names.extend(at.checked_sub(2).and_then(|string| line.compared_string(string + 1, string)));
            found.maps.extend(line.map_before(at));
        }
    }
    Some(found)
}

struct TokenLine<'a> {
    text: &'a str,
    tokens: &'a [Token],
}

impl<'a> TokenLine<'a> {
    fn kind(&self, at: usize) -> Option<TokenKind> {
        self.tokens.get(at).map(|token| token.kind)
    }

    fn word(&self, at: usize) -> &'a str {
        self.tokens.get(at).and_then(|token| self.text.get(token.range())).unwrap_or_default()
    }

    /// Whether the three tokens from `at` name the workspace.
    fn is_workspace(&self, at: usize, aliases: &[&str]) -> bool {
        match (self.word(at), self.word(at + 1), self.word(at + 2)) {
            ("terraform" | "tofu", ".", name) => name == "workspace",
            ("local", ".", name) => aliases.contains(&name),
            _ => false,
        }
    }

    fn compared_string(&self, operator: usize, string: usize) -> Option<String> {
        let is_comparison = matches!(self.kind(operator)?, TokenKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual));
        (is_comparison && self.kind(string)? == TokenKind::String).then(|| self.word(string).trim_matches('"').into())
    }

    /// The `a.b` of `a.b[workspace]` and of `lookup(a.b, workspace)`.
    fn map_before(&self, key: usize) -> Option<String> {
        let end = key.checked_sub(1)?;
        let is_name = |at: &usize| matches!(self.kind(*at), Some(TokenKind::Word | TokenKind::Dot));
        let start = (0..end).rev().take_while(is_name).last()?;
        let is_key = match (self.kind(end)?, self.word(key + 3)) {
            (TokenKind::Open(Group::Index), "]") => true,
            (TokenKind::Comma, "," | ")") => start.checked_sub(2).is_some_and(|call| self.word(call) == "lookup"),
            _ => false,
        };
        (is_key && matches!(self.word(start), "local" | "var")).then(|| (start..end).map(|at| self.word(at)).collect())
    }
}
