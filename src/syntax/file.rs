//! A file as its top-level blocks and arguments. Each is parsed on its own, so that a broken one loses only itself.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::lower::Parser;
use super::reuse::Reusable;
use super::tokens::TokenKind::*;
use super::tokens::{Group, Tokens};
use super::{Body, Parsed, mistakes};
use crate::diag::{Diagnostic, Span};
use crate::limits::BLOCK_DEPTH;

/// After so many errors the rest of a file counts as broken.
const MOST_ERRORS: usize = 200;

#[derive(Debug)]
pub struct ParsedFile {
    /// Every block and argument that is not broken.
    pub body: Rc<Body>,
    /// One for each that is.
    pub errors: Vec<Diagnostic>,
    /// The text that is left out of `body` because of them.
    pub broken: Vec<Span>,
}

impl ParsedFile {
    /// For a file that parses as a whole or not at all.
    pub(super) fn whole(body: Parsed<Body>, span: Span) -> ParsedFile {
        match body {
            Ok(body) => ParsedFile { body: Rc::new(body), errors: Vec::new(), broken: Vec::new() },
            Err(error) => ParsedFile { body: Rc::new(Body::new(span)), errors: vec![error], broken: vec![span] },
        }
    }
}

pub(super) fn check_block_depth(tokens: &Tokens) -> Parsed<()> {
    let mut depth = 0;
    for (index, token) in tokens.list.iter().enumerate() {
        match token.kind {
            Open(Group::Block) => {
                depth += 1;
                BLOCK_DEPTH.check(depth).map_err(|error| error.at(tokens.span(index)))?;
            }
            Close(Group::Block) => depth -= 1,
            _ => {}
        }
    }
    Ok(())
}

pub(super) fn parse(tokens: &Tokens, earlier: Option<Reusable>) -> ParsedFile {
    let (whole, end) = (tokens.origin.span(0..tokens.text.len()), tokens.list.len() - 1);
    let (mut parser, mut body, mut names) = (Parser::new(tokens), Body::new(whole), FxHashSet::default());
    let (mut errors, mut broken) = (Vec::new(), Vec::new());
    let mut start = tokens.skip_blanks(0);
    while start < end {
        let mut item = start..item_end(tokens, start);
        let span = tokens.origin.span(tokens.bytes(&item));
        let parsed = if is_argument(tokens, start) && !names.insert(tokens.text(start)) {
            Err(mistakes::redefined(tokens.span(start)))
        } else if let Some(block) = earlier.as_ref().and_then(|earlier| earlier.block(span)) {
            body.blocks.push(block);
            Ok(())
        } else {
            if tokens.list[item.end - 1].is_unclosed() {
                item.end = next_item(tokens, &item);
            }
            parser.item(item.clone(), &mut body)
        };
        if let Err(error) = parsed {
            item.end = if errors.len() + 1 < MOST_ERRORS { next_item(tokens, &item) } else { end };
            errors.push(error);
            broken.push(tokens.origin.span(tokens.bytes(&item)));
        }
        start = tokens.skip_blanks(item.end);
    }
    ParsedFile { body: Rc::new(body), errors, broken }
}

/// After the last token before a line break outside all brackets, or after the first bracket that is never closed.
fn item_end(tokens: &Tokens, start: usize) -> usize {
    let mut end = start;
    for index in tokens.outermost(start..tokens.list.len() - 1).take_while(|&index| tokens.kind(index) != Newline) {
        end = tokens.after(index);
        if tokens.list[index].is_unclosed() {
            break;
        }
    }
    end
}

fn is_argument(tokens: &Tokens, start: usize) -> bool {
    tokens.kind(start) == Word && tokens.kind(tokens.skip_blanks(start + 1)) == Assign
}

/// Where to go on after a broken item: at the next line that is indented no further and starts like an item.
/// After a block only a block will do, since the arguments that follow are likely to be its own.
fn next_item(tokens: &Tokens, broken: &Range<usize>) -> usize {
    let (end, indentation) = (tokens.list.len() - 1, tokens.indentation(broken.start).unwrap_or(0));
    let is_block = |start| {
        let after_labels = tokens.outermost(start..end).find(|&index| !matches!(tokens.kind(index), Word | String));
        tokens.kind(start) == Word && after_labels.is_some_and(|index| tokens.text(index) == "{")
    };
    let opens_block = !is_argument(tokens, broken.start) && tokens.text[tokens.bytes(broken)].contains('{');
    let starts_item = |&index: &usize| {
        tokens.indentation(index).is_some_and(|own| own <= indentation)
            && (is_block(index) || (is_argument(tokens, index) && !opens_block))
    };
    tokens.outermost(broken.end..end).find(starts_item).unwrap_or(end)
}
