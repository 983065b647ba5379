//! The text that hcl-rs is given in place of an expression.
//!
//! hcl-rs differs from Terraform on line breaks, templates, numbers, repeated keys and depth, and its objects take
//! quadratic time. So it parses an outline: no comments or line breaks, and `""` in place of each literal, template,
//! collection, plain reference or very deep part, which waits beside the text.

use super::Expr;

#[derive(Default)]
pub(super) struct Outline {
    pub text: String,
    /// For each byte of `text`, its offset in the source.
    pub offsets: Vec<u32>,
    /// What each `""` and legacy index stands for, in order.
    pub leaves: Vec<Leaf>,
}

pub(super) struct Leaf {
    pub expr: Expr,
    /// The levels of expression below and including this one.
    pub height: usize,
}

/// A point in an outline.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub text: usize,
    pub leaves: usize,
}

impl Outline {
    pub fn mark(&self) -> Mark {
        Mark { text: self.text.len(), leaves: self.leaves.len() }
    }

    /// Appends a token that stands at `offset` in the source.
    pub fn copy(&mut self, token: &str, offset: usize) {
        self.text.push_str(token);
        self.offsets.extend(offset as u32..(offset + token.len()) as u32);
    }

    /// Appends ASCII punctuation that is not in the source as such.
    pub fn insert(&mut self, punctuation: &str, offset: usize) {
        for &byte in punctuation.as_bytes() {
            self.text.push(byte.into());
            self.offsets.push(offset as u32);
        }
    }

    /// Appends the placeholder for a leaf that covers `start..end` of the source.
    pub fn leaf(&mut self, leaf: Leaf, start: usize, end: usize) {
        self.insert("\"", start);
        self.insert("\"", end.saturating_sub(1));
        self.leaves.push(leaf);
    }

    /// What stands after `mark`, if that is one placeholder and so needs no parsing.
    pub fn take_only_leaf(&mut self, mark: Mark) -> Option<Leaf> {
        let leaf = self.leaves.pop_if(|_| &self.text[mark.text..] == "\"\"")?;
        self.truncate(mark);
        Some(leaf)
    }

    pub fn truncate(&mut self, mark: Mark) {
        self.text.truncate(mark.text);
        self.offsets.truncate(mark.text);
        self.leaves.truncate(mark.leaves);
    }
}
