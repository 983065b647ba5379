//! The tokens of a native-syntax text, and ways to look around in them.

use std::ops::Range;

use super::{BinaryOp, Name, UnaryOp};
use crate::diag::{FileId, Span};

/// What stands between a pair of brackets or quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Block,
    Object,
    Tuple,
    /// A `for` expression, in square brackets or in braces.
    For,
    Index,
    Parentheses,
    Arguments,
    /// A quoted string that holds a sequence.
    Quoted,
    /// Also a whole template file, whose opening and closing tokens are empty.
    Heredoc,
    /// The sequence `${...}`.
    Interpolation,
    /// The sequence `%{...}`.
    Directive,
}

impl Group {
    #[inline(always)]
    pub fn is_template(self) -> bool {
        matches!(self, Group::Quoted | Group::Heredoc)
    }

    /// In every other group a line break is a blank.
    #[inline(always)]
    pub fn has_lines(self) -> bool {
        matches!(self, Group::Block | Group::Object)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    /// `for`, `in` or `if` in a `for` expression, or the same in a directive, where the first word is one too.
    Keyword,
    Number,
    /// A quoted string with no sequence in it.
    String,
    /// Part of a template. In a heredoc it is at most one line.
    Text,
    Comment,
    Newline,
    Open(Group),
    Close(Group),
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// The `*` of `[*]` or `.*`.
    Splat,
    Dot,
    Ellipsis,
    Comma,
    Colon,
    DoubleColon,
    Question,
    Assign,
    Arrow,
    /// A character that has no place in the language, a bracket that closes nothing, or a comment with no end.
    Invalid,
    /// The last token of every text.
    End,
}

impl TokenKind {
    #[inline(always)]
    pub fn ends_value(self) -> bool {
        use TokenKind::*;
        matches!(self, Word | Number | String | Splat | Close(_))
    }

    #[inline(always)]
    pub fn is_blank(self) -> bool {
        matches!(self, TokenKind::Comment | TokenKind::Newline)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
    /// For a token that opens a group, the index of the one that closes it. Otherwise, or if none does, zero.
    pub(super) closer: u32,
}

impl Token {
    #[inline(always)]
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn closer(&self) -> Option<usize> {
        (self.closer != 0).then_some(self.closer as usize)
    }

    pub fn is_unclosed(&self) -> bool {
        matches!(self.kind, TokenKind::Open(_)) && self.closer == 0
    }
}

/// Where a text stands in its file.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// Byte for byte, from this offset.
    From(FileId, u32),
    /// Somewhere in this span: the text was decoded from a string with escapes.
    Within(Span),
}

impl Origin {
    /// The origin of `text`, which is the value of the quoted string at `span`.
    pub fn inside_quotes(text: &str, span: Span) -> Origin {
        if (span.end - span.start) as usize == text.len() + 2 {
            Origin::From(span.file, span.start + 1)
        } else {
            Origin::Within(span)
        }
    }

    pub fn span(self, range: Range<usize>) -> Span {
        match self {
            Origin::From(file, at) => Span { file, start: at + range.start as u32, end: at + range.end as u32 },
            Origin::Within(span) => span,
        }
    }
}

/// A text with its tokens.
pub(super) struct Tokens<'a> {
    pub text: &'a str,
    pub list: Vec<Token>,
    pub origin: Origin,
    /// Whether the text is in HCL 1, the syntax of Terraform 0.11.
    pub is_hcl1: bool,
}

impl<'a> Tokens<'a> {
    #[inline(always)]
    pub fn kind(&self, index: usize) -> TokenKind {
        self.list.get(index).map_or(TokenKind::End, |token| token.kind)
    }

    pub fn text(&self, index: usize) -> &'a str {
        &self.text[self.list[index].range()]
    }

    pub fn span(&self, index: usize) -> Span {
        self.origin.span(self.list[index].range())
    }

    pub fn name(&self, index: usize) -> Name {
        Name { text: super::word(self.text(index)), span: self.span(index) }
    }

    /// The bytes from the first of some tokens to the last.
    pub fn bytes(&self, tokens: &Range<usize>) -> Range<usize> {
        let start = self.list[tokens.start].start as usize;
        start..self.list[tokens.clone()].last().map_or(start, |last| last.end as usize)
    }

    /// The token at a byte offset, or else the next one.
    pub fn at(&self, offset: usize) -> usize {
        self.list.partition_point(|token| token.end as usize <= offset).min(self.list.len() - 1)
    }

    /// The first token from `index` on that is no comment or line break.
    pub fn skip_blanks(&self, index: usize) -> usize {
        (index..self.list.len()).find(|&index| !self.kind(index).is_blank()).unwrap_or(self.list.len() - 1)
    }

    /// The token after this one, or after the whole group that this one opens.
    pub fn after(&self, index: usize) -> usize {
        self.list[index].closer().unwrap_or(index) + 1
    }

    /// The tokens of a range without comments, and with each closed group as only the token that opens it.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&index| (index + 1 < self.list.len()).then(|| self.after(index)))
            .take_while(move |&index| index < range.end)
            .filter(|&index| self.kind(index) != TokenKind::Comment)
    }

    /// How far a token is indented, if it is the first on its line.
    pub fn indentation(&self, index: usize) -> Option<usize> {
        let start = self.list[index].start as usize;
        let before = self.text[..start].trim_end_matches([' ', '\t']);
        (matches!(before, "" | "\u{feff}") || before.ends_with('\n')).then_some(start - before.len())
    }
}
