//! Rewrites what hcl-rs gets wrong, at the same length, so that its spans are those of the real text.
//!
//! | hcl-rs | So this | Becomes |
//! | --- | --- | --- |
//! | refuses some line breaks in brackets | `(!⏎x)`, and any comment | `(! x)` |
//! | rounds numbers, and reads strings slowly | `1e400`, or a string that is no label | `0` |
//! | refuses repeated keys, and is quadratic in keys | `{a = 1⏎b = 2}` | `[a , 1,b , 2]` |
//! | differs on escapes, indentation and heredoc ends | `"a${x}%{if y}b%{endif}"` | `[   x,     y,         ]` |
//!
//! It also refuses the few mistakes that hcl-rs would accept, such as a value that goes on after a line break.

use std::ops::Range;

use super::tokens::TokenKind::*;
use super::tokens::{Group, Tokens};
use super::{Parsed, mistakes, template};

/// How far the masking of one group has come.
struct OpenGroup {
    group: Group,
    /// In a block or an object, whether the current entry is past its name.
    in_value: bool,
    /// The conditionals that still lack their colon.
    questions: usize,
}

/// Masks some tokens, whose groups are all closed, in a copy of their text. `outer` is the group around them.
pub(super) fn mask(tokens: &Tokens, range: Range<usize>, outer: Group, text: &mut [u8]) -> Parsed<()> {
    let new_level = |group| OpenGroup { group, in_value: false, questions: 0 };
    let (mut level, mut around) = (new_level(outer), Vec::new());
    let (mut next, mut previous) = (range.start, Open(outer));
    while next < range.end {
        let (index, token) = (next, tokens.list[next]);
        next += 1;
        let (after_value, starts_line) = (previous.ends_value(), matches!(previous, Newline | Open(_)));
        let is_between_entries = level.group == Group::Object && (starts_line || matches!(previous, Comma));
        let mut replace = |with: u8| {
            text[token.range()].fill(b' ');
            text[token.range()].first_mut().into_iter().for_each(|first| *first = with);
        };
        if token.kind.is_blank() && (token.kind == Comment || is_between_entries || !level.group.has_lines()) {
            replace(b' ');
            continue;
        }
        let is_allowed = match (token.kind, level.group) {
            (Invalid, _) => false,
            (kind, _) if matches!(previous, Dot) => matches!(kind, Word | Number | Splat),
            (Word | Newline | Close(Group::Block), Group::Block) if starts_line => true,
            (_, Group::Block) if starts_line => false,
            (Newline | Comma | Close(Group::Object), Group::Object) if after_value => {
                std::mem::take(&mut level.in_value)
            }
            (Close(Group::Object), _) => is_between_entries,
            (Assign | Colon, Group::Object) if level.questions == 0 => {
                replace(b',');
                after_value && !std::mem::replace(&mut level.in_value, true)
            }
            (Comma, Group::Block | Group::Interpolation | Group::Directive) => false,
            (Newline | Comma | Close(Group::Interpolation | Group::Directive), _) => after_value,
            (Keyword, _) if previous == Open(Group::For) && tokens.kind(tokens.skip_blanks(next)) != Word => {
                return Err(mistakes::unexpected(tokens, next, outer));
            }
            (Word | Number | String, Group::For | Group::Object) | (Unary(_) | Open(Group::Parentheses), _) => {
                !after_value
            }
            (Open(Group::Tuple | Group::Object), _) => !tokens.is_hcl1,
            _ => true,
        };
        if !is_allowed {
            return Err(mistakes::unexpected(tokens, index, outer));
        }
        match token.kind {
            Number => replace(b'0'),
            String if level.group != Group::Block || level.in_value => replace(b'0'),
            Assign | Newline if level.group == Group::Block => level.in_value = token.kind == Assign,
            // HCL 1 lets a name start with a digit.
            Word if tokens.is_hcl1 && tokens.text.as_bytes()[token.start as usize].is_ascii_digit() => {
                text[token.start as usize] = b'_'
            }
            Question => level.questions += 1,
            Colon => level.questions = level.questions.saturating_sub(1),
            Newline if level.group == Group::Object => replace(b','),
            Open(Group::Object | Group::Quoted | Group::Heredoc) => replace(b'['),
            Close(Group::Object | Group::Quoted | Group::Heredoc) => {
                replace(b' ');
                text[token.range()].last_mut().into_iter().for_each(|last| *last = b']');
            }
            Text | Open(Group::Interpolation) => replace(b' '),
            Close(Group::Interpolation | Group::Directive) => replace(b','),
            Open(Group::Directive) => {
                next = template::directive(tokens, index)?.1;
                text[tokens.bytes(&(index..next))].fill(b' ');
                if Some(next - 1) == token.closer() {
                    continue;
                }
            }
            _ => {}
        }
        match token.kind {
            Open(group) => around.push(std::mem::replace(&mut level, new_level(group))),
            Close(_) => level = around.pop().unwrap_or(new_level(outer)),
            _ => {}
        }
        previous = token.kind;
    }
    if previous.ends_value() { Ok(()) } else { Err(mistakes::unexpected(tokens, range.end, outer)) }
}
