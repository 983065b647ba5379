//! Steps through JSON text and checks it. What is built from the text is up to the caller.

use std::borrow::Cow;

use crate::limits::Limit;

/// What the text had to hold next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Value,
    Name,
    Colon,
    CommaOrBrace,
    CommaOrBracket,
    Digit,
    Number,
    ClosingQuote,
    Escape,
    HexDigits,
    End,
    NamesOfOneType,
}

#[derive(Clone, Copy)]
pub enum JsonProblem {
    Expected(Wanted),
    Past(&'static Limit),
}

pub type Scanned<T> = Result<T, JsonProblem>;

/// It quotes none of the text, which may be a secret.
pub struct JsonError {
    pub fault: JsonProblem,
    /// Such as `line 3, column 14`.
    pub place: String,
    /// The text ends there.
    pub is_cut_off: bool,
}

pub struct Scanner<'a> {
    text: &'a str,
    pub at: usize,
    /// Nothing has been read since a bracket or a brace opened, so no comma is due.
    is_at_start: bool,
}

impl Wanted {
    pub fn words(self) -> &'static str {
        match self {
            Wanted::Value => "a value",
            Wanted::Name => "a name in double quotes",
            Wanted::Colon => "a colon",
            Wanted::CommaOrBrace => "a comma or a closing brace",
            Wanted::CommaOrBracket => "a comma or a closing bracket",
            Wanted::Digit => "a digit",
            Wanted::Number => "a number",
            Wanted::ClosingQuote => "a closing quote",
            Wanted::Escape => "an escape sequence",
            Wanted::HexDigits => "four hexadecimal digits",
            Wanted::End => "the end of the text",
            Wanted::NamesOfOneType => "each repeated name to have values of one type, in the object that ends",
        }
    }
}

impl From<Wanted> for JsonProblem {
    fn from(wanted: Wanted) -> JsonProblem {
        JsonProblem::Expected(wanted)
    }
}

impl JsonError {
    /// Set when the text may be valid, but is past this limit of ours.
    pub fn limit(&self) -> Option<&'static Limit> {
        if let JsonProblem::Past(limit) = self.fault { Some(limit) } else { None }
    }
}

/// The cause and the place.
impl std::fmt::Display for JsonError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let place = &self.place;
        match self.fault {
            JsonProblem::Past(limit) => write!(f, "more than {} {} at {place}", limit.most, limit.what),
            JsonProblem::Expected(what) if self.is_cut_off => {
                write!(f, "the text ends at {place}, before {}", what.words())
            }
            JsonProblem::Expected(what) => write!(f, "expected {} at {place}", what.words()),
        }
    }
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Scanner { text, at: 0, is_at_start: false }
    }

    /// The outcome of reading the one value that the text should hold.
    pub fn finish(&mut self, read: Scanned<()>) -> Result<(), JsonError> {
        let fault = match read {
            Ok(()) if self.peek().is_none() => return Ok(()),
            Ok(()) => Wanted::End.into(),
            Err(fault) => fault,
        };
        let before = self.text.get(..self.at).unwrap_or_default();
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        let place = format!("line {}, column {column}", before.matches('\n').count() + 1);
        Err(JsonError { fault, place, is_cut_off: self.byte().is_none() })
    }

    #[inline(always)]
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    /// The next byte after any white space.
    pub fn peek(&mut self) -> Option<u8> {
        let (bytes, mut at) = (self.text.as_bytes(), self.at);
        while at < bytes.len() && matches!(bytes[at], b' ' | b'\n' | b'\r' | b'\t') {
            at += 1;
        }
        self.at = at;
        self.byte()
    }

    #[inline(always)]
    fn take(&mut self, byte: u8) -> bool {
        let found = self.byte() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Steps over the bracket or brace that [`Scanner::peek`] has found.
    pub fn enter(&mut self) {
        self.at += 1;
        self.is_at_start = true;
    }

    /// Steps to the next element of the list or object that ends with `closer`, or else out of it.
    pub fn has_more(&mut self, closer: u8) -> Scanned<bool> {
        let is_first = std::mem::take(&mut self.is_at_start);
        self.peek();
        if self.take(closer) {
            Ok(false)
        } else if is_first || self.take(b',') {
            Ok(true)
        } else {
            Err(if closer == b']' { Wanted::CommaOrBracket } else { Wanted::CommaOrBrace }.into())
        }
    }

    /// Steps to a member's name.
    pub fn before_name(&mut self) -> Scanned<()> {
        if self.peek() == Some(b'"') { Ok(()) } else { Err(Wanted::Name.into()) }
    }

    pub fn colon(&mut self) -> Scanned<()> {
        self.peek();
        if self.take(b':') { Ok(()) } else { Err(Wanted::Colon.into()) }
    }

    /// A member's name, up to its value.
    pub fn name(&mut self) -> Scanned<Cow<'a, str>> {
        self.before_name()?;
        let name = self.string()?;
        self.colon()?;
        Ok(name)
    }

    /// `true`, `false`, or `None` for `null`.
    pub fn keyword(&mut self) -> Scanned<Option<bool>> {
        let (length, meaning) = match self.rest() {
            [b'n', b'u', b'l', b'l', ..] => (4, None),
            [b't', b'r', b'u', b'e', ..] => (4, Some(true)),
            [b'f', b'a', b'l', b's', b'e', ..] => (5, Some(false)),
            _ => return Err(Wanted::Value.into()),
        };
        self.at += length;
        Ok(meaning)
    }

    fn digits(&mut self) -> Scanned<()> {
        let count = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count == 0 { Err(Wanted::Digit.into()) } else { Ok(()) }
    }

    /// A number as it is written.
    pub fn number(&mut self) -> Scanned<&'a str> {
        let start = self.at;
        self.take(b'-');
        if !self.take(b'0') {
            self.digits()?;
        }
        if self.take(b'.') {
            self.digits()?;
        }
        if self.take(b'e') || self.take(b'E') {
            let _ = self.take(b'+') || self.take(b'-');
            self.digits()?;
        }
        Ok(self.since(start))
    }

    /// The string whose quote [`Scanner::peek`] has found.
    pub fn string(&mut self) -> Scanned<Cow<'a, str>> {
        self.at += 1;
        let mut text = Cow::Borrowed(self.plain_text());
        while !self.take(b'"') {
            let (escaped, text) = (self.escape()?, text.to_mut());
            text.push(escaped);
            text.push_str(self.plain_text());
        }
        Ok(text)
    }

    /// Up to the next quote, backslash or control character.
    fn plain_text(&mut self) -> &'a str {
        let start = self.at;
        self.at += self.rest().iter().take_while(|byte| !matches!(byte, ..b' ' | b'"' | b'\\')).count();
        self.since(start)
    }

    fn escape(&mut self) -> Scanned<char> {
        if !self.take(b'\\') {
            return Err(Wanted::ClosingQuote.into());
        }
        if self.take(b'u') {
            let first = self.code_unit()?;
            let after_first = self.at;
            let is_paired = (0xd800..0xdc00).contains(&first) && self.take(b'\\') && self.take(b'u');
            let second = if is_paired { self.code_unit()? } else { 0 };
            let decoded = char::decode_utf16([first, second]).next().and_then(Result::ok);
            if decoded.is_none() {
                self.at = after_first;
            }
            return Ok(decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
        }
        let escaped = match self.byte() {
            Some(itself @ (b'"' | b'\\' | b'/')) => itself,
            Some(b'b') => 0x08,
            Some(b'f') => 0x0c,
            Some(b'n') => b'\n',
            Some(b'r') => b'\r',
            Some(b't') => b'\t',
            _ => return Err(Wanted::Escape.into()),
        };
        self.at += 1;
        Ok(escaped.into())
    }

    fn code_unit(&mut self) -> Scanned<u16> {
        let digits = self.text.get(self.at..self.at + 4).filter(|digits| !digits.starts_with('+'));
        let unit = digits.and_then(|digits| u16::from_str_radix(digits, 16).ok()).ok_or(Wanted::HexDigits)?;
        self.at += 4;
        Ok(unit)
    }
}
