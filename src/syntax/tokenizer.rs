//! Native-syntax text to tokens, with brackets and quotes paired. It never fails: what is wrong is left unclosed or
//! marked invalid, and the rest of the text is read as if nothing had happened.

use super::tokens::{Group, Origin, Token, TokenKind, Tokens};
use super::{BinaryOp, UnaryOp};

/// What a whole text is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Body,
    Hcl1Body,
    Expression,
    Template,
}

pub(super) fn tokenize(text: &str, form: Form, origin: Origin) -> Tokens<'_> {
    let at = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
    let list = Vec::with_capacity(text.len() / 6 + 1);
    let mut tokenizer = Tokenizer { text, form, at, list, open: Vec::new(), previous: TokenKind::Newline };
    if form == Form::Template {
        tokenizer.push(TokenKind::Open(Group::Heredoc), 0);
    }
    tokenizer.read_to_end();
    if form == Form::Template && tokenizer.open.len() == 1 {
        tokenizer.push(TokenKind::Close(Group::Heredoc), 0);
    } else if form != Form::Template && tokenizer.leave_unclosed_heredoc() {
        tokenizer.read_to_end();
    }
    tokenizer.push(TokenKind::End, 0);
    Tokens { text, list: tokenizer.list, origin, is_hcl1: form == Form::Hcl1Body }
}

struct Tokenizer<'a> {
    text: &'a str,
    form: Form,
    at: usize,
    list: Vec<Token>,
    /// The groups around the cursor, each with the index of the token that opens it.
    open: Vec<(Group, usize)>,
    /// The last token that was not a blank.
    previous: TokenKind,
}

impl<'a> Tokenizer<'a> {
    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[inline(always)]
    fn group(&self) -> Group {
        let outermost = if self.form == Form::Expression { Group::Parentheses } else { Group::Block };
        self.open.last().map_or(outermost, |&(group, _)| group)
    }

    /// The text of the token that opens the innermost group.
    fn opening(&self) -> &'a str {
        self.open.last().map_or("", |&(_, index)| &self.text[self.list[index].range()])
    }

    fn push(&mut self, kind: TokenKind, length: usize) {
        let index = self.list.len();
        self.list.push(Token { kind, start: self.at as u32, end: (self.at + length) as u32, closer: 0 });
        self.at += length;
        match kind {
            TokenKind::Comment => return,
            TokenKind::Newline if !self.group().has_lines() => return,
            // A line break right after the brace does not count, since `for` may follow.
            TokenKind::Newline if self.previous == TokenKind::Open(Group::Object) => return,
            TokenKind::Open(group) => self.open.push((group, index)),
            TokenKind::Close(_) => {
                if let Some((_, opener)) = self.open.pop() {
                    self.list[opener].closer = index as u32;
                }
            }
            _ => {}
        }
        self.previous = kind;
    }

    fn read_to_end(&mut self) {
        while self.at < self.text.len() {
            let group = self.group();
            if group.is_template() {
                self.template_token(group);
                continue;
            }
            self.at += leading(self.rest(), |byte| byte == b' ' || byte == b'\t');
            if self.at < self.text.len() {
                let (kind, length) = self.code_token(group);
                self.push(kind, length);
            }
        }
    }

    fn code_token(&mut self, group: Group) -> (TokenKind, usize) {
        use BinaryOp::*;
        use TokenKind::*;
        let (rest, after_value) = (self.rest(), self.previous.ends_value());
        match rest {
            [b'\n', ..] => (Newline, 1),
            [b'\r', b'\n', ..] => (Newline, 2),
            [b'#', ..] | [b'/', b'/', ..] => (Comment, first_line(&self.text[self.at..]).len()),
            [b'/', b'*', ..] => {
                self.text[self.at + 2..].find("*/").map_or((Invalid, rest.len()), |at| (Comment, at + 4))
            }
            [b'"', inside @ ..] => match self.text_length(inside, Group::Quoted) {
                length if inside.get(length) == Some(&b'"') && self.form != Form::Hcl1Body => (String, length + 2),
                _ => (Open(Group::Quoted), 1),
            },
            [b'<', b'<', ..] => self.heredoc_opening().map_or((Invalid, 2), |length| (Open(Group::Heredoc), length)),
            [b'0'..=b'9', ..] => self.number(),
            [b'(', ..] => (Open(if self.previous == Word { Group::Arguments } else { Group::Parentheses }), 1),
            [b'[', ..] => (Open(if after_value { Group::Index } else { Group::Tuple }), 1),
            [b'{', ..] => (Open(if after_value { Group::Block } else { Group::Object }), 1),
            [b')', ..] => (if self.opening() == "(" { Close(group) } else { Invalid }, 1),
            [b']', ..] => (if self.opening() == "[" { Close(group) } else { Invalid }, 1),
            [b'~', b'}', ..] if matches!(group, Group::Interpolation | Group::Directive) => (Close(group), 2),
            [b'}', ..] => {
                while matches!(self.opening(), "(" | "[") {
                    self.open.pop();
                }
                (self.open.last().map_or(Invalid, |&(group, _)| Close(group)), 1)
            }
            [b'=', b'=', ..] => (Binary(Equal), 2),
            [b'=', b'>', ..] => (Arrow, 2),
            [b'=', ..] => (Assign, 1),
            [b'.', b'.', b'.', ..] => (Ellipsis, 3),
            [b'.', ..] => (Dot, 1),
            [b',', ..] => (Comma, 1),
            [b':', b':', ..] => (DoubleColon, 2),
            [b':', ..] => (Colon, 1),
            [b'?', ..] => (Question, 1),
            [b'!', b'=', ..] => (Binary(NotEqual), 2),
            [b'!', ..] => (Unary(UnaryOp::Not), 1),
            [b'-', ..] => (if after_value { Binary(Subtract) } else { Unary(UnaryOp::Negate) }, 1),
            [b'*', ..] => (if matches!(self.previous, Dot | Open(Group::Index)) { Splat } else { Binary(Multiply) }, 1),
            [b'+', ..] => (Binary(Add), 1),
            [b'/', ..] => (Binary(Divide), 1),
            [b'%', ..] => (Binary(Modulo), 1),
            [b'<', b'=', ..] => (Binary(LessOrEqual), 2),
            [b'<', ..] => (Binary(Less), 1),
            [b'>', b'=', ..] => (Binary(GreaterOrEqual), 2),
            [b'>', ..] => (Binary(Greater), 1),
            [b'&', b'&', ..] => (Binary(And), 2),
            [b'|', b'|', ..] => (Binary(Or), 2),
            _ => match identifier(&self.text[self.at..]) {
                "" => (Invalid, self.text[self.at..].chars().next().map_or(1, char::len_utf8)),
                word => (if self.is_keyword(word) { Keyword } else { Word }, word.len()),
            },
        }
    }

    /// A `for` that comes first in a tuple or an object also makes that a `for` expression.
    fn is_keyword(&mut self, word: &str) -> bool {
        match (self.previous, self.open.last_mut()) {
            (TokenKind::Open(Group::Directive), _) => true,
            (TokenKind::Open(Group::Tuple | Group::Object), Some((group, opener)))
                if word == "for" && self.form != Form::Hcl1Body =>
            {
                (*group, self.list[*opener].kind) = (Group::For, TokenKind::Open(Group::For));
                true
            }
            (previous, Some((Group::For | Group::Directive, _))) => {
                matches!(word, "in" | "if") && (previous.ends_value() || previous == TokenKind::Ellipsis)
            }
            _ => false,
        }
    }

    /// Digits, points and exponents, which may well not make a number: `1.2.3` is one token.
    fn number(&self) -> (TokenKind, usize) {
        let rest = self.rest();
        if self.form == Form::Hcl1Body {
            let word = &rest[..leading(rest, is_word_byte)];
            if self.previous == TokenKind::Dot && !word.iter().all(|&byte| byte.is_ascii_digit() || byte == b'-') {
                return (TokenKind::Word, word.len());
            } else if word.starts_with(b"0x") {
                return (TokenKind::Number, word.len());
            }
        }
        let (mut length, mut end) = (0, 0);
        loop {
            length += match rest[length..] {
                [b'0'..=b'9' | b'.', ..] => 1,
                [b'e' | b'E', b'0'..=b'9', ..] => 2,
                [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 3,
                _ => return (TokenKind::Number, end),
            };
            if rest[length - 1] != b'.' {
                end = length;
            }
        }
    }

    /// The length of `<<NAME` or `<<-NAME` with its line break.
    fn heredoc_opening(&self) -> Option<usize> {
        let named = &self.text[self.at + 2..];
        let named = named.strip_prefix('-').unwrap_or(named);
        let after = named.strip_prefix(Some(identifier(named)).filter(|name| !name.is_empty())?)?;
        Some(self.rest().len() - after.strip_prefix('\n').or(after.strip_prefix("\r\n"))?.len())
    }

    fn template_token(&mut self, group: Group) {
        let rest = self.rest();
        if let Some(length) = self.closing_length(group) {
            return self.push(TokenKind::Close(group), length);
        }
        match (self.text_length(rest, group), rest) {
            (0, [sign @ (b'$' | b'%'), b'{', after @ ..]) => {
                let sequence = if *sign == b'$' { Group::Interpolation } else { Group::Directive };
                self.push(TokenKind::Open(sequence), 2 + usize::from(after.starts_with(b"~")));
            }
            (0, _) => self.leave_unclosed_quote(),
            (length, _) => self.push(TokenKind::Text, length),
        }
    }

    fn closing_length(&self, template: Group) -> Option<usize> {
        if template == Group::Quoted {
            return self.rest().starts_with(b"\"").then_some(1);
        }
        let delimiter = self.opening().trim_start_matches(['<', '-']).trim_end();
        if delimiter.is_empty() || !self.text[..self.at].ends_with('\n') {
            return None;
        }
        let line = self.text[self.at..].split_once('\n')?.0.trim_end();
        (line.trim_start() == delimiter && !line.contains('\r')).then_some(line.len())
    }

    /// Up to the next sequence, the closing quote, or the end of the line.
    fn text_length(&self, text: &[u8], template: Group) -> usize {
        let (is_quoted, is_hcl1, mut length) = (template == Group::Quoted, self.form == Form::Hcl1Body, 0);
        loop {
            length += leading(&text[length..], |byte| !matches!(byte, b'$' | b'%' | b'"' | b'\\' | b'\n' | b'\r'));
            length += match text[length..] {
                [b'$', b'$', ..] if is_hcl1 => 2,
                [b'%', ..] if is_hcl1 => 1,
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
                [b'\\', b'"' | b'\\', ..] if is_quoted => 2,
                [b'"' | b'\n' | b'\r', ..] if is_quoted => return length,
                [] | [b'$' | b'%', b'{', ..] => return length,
                [b'\n', ..] => return length + 1,
                _ => 1,
            };
        }
    }

    /// At the end of a line inside quotes, gives up the first quote that opened on that line, and all inside it.
    fn leave_unclosed_quote(&mut self) {
        let line_start = self.text[..self.at].rfind(['\n', '\r']).map_or(0, |at| at as u32 + 1);
        let on_line = self.open.partition_point(|&(_, opener)| self.list[opener].start < line_start);
        let quote = self.open[on_line..].iter().position(|&(group, _)| group == Group::Quoted);
        self.open.truncate(quote.map_or(self.open.len() - 1, |quote| on_line + quote));
    }

    /// Goes back to the likely end of the block around a heredoc that has run to the end of the text.
    fn leave_unclosed_heredoc(&mut self) -> bool {
        let Some(depth) = self.open.iter().position(|&(group, _)| group == Group::Heredoc) else { return false };
        let opener = self.open[depth].1;
        self.open.truncate(depth);
        self.list.truncate(opener + 1);
        self.at = self.list[opener].end as usize;
        self.push(TokenKind::Text, self.text[self.at - 1..].find("\n}").unwrap_or(self.rest().len()));
        true
    }
}

/// How many bytes at the start are `wanted`.
#[inline(always)]
fn leading(bytes: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    let mut count = 0;
    while count < bytes.len() && wanted(bytes[count]) {
        count += 1;
    }
    count
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

#[inline(always)]
fn is_word_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-')
}

/// The identifier that `text` starts with, which may be empty.
fn identifier(text: &str) -> &str {
    let ascii = leading(text.as_bytes(), is_word_byte);
    match (text.as_bytes().first(), text.as_bytes().get(ascii)) {
        (Some(b'0'..=b'9' | b'-'), _) => return "",
        (_, None | Some(..0x80)) => return &text[..ascii],
        _ if ascii == 0 && !text.starts_with(unicode_ident::is_xid_start) => return "",
        _ => {}
    }
    let more = text[ascii..].find(|next| next != '-' && !unicode_ident::is_xid_continue(next));
    &text[..more.map_or(text.len(), |more| ascii + more)]
}

/// Whether `text` may be written without quotes as the name of an argument.
pub fn is_identifier(text: &str) -> bool {
    !text.is_empty() && identifier(text) == text
}
