//! JSON text to values in one pass, with numbers kept exact and repeated names shared.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::Str;
use crate::limits::{Limit, NUMBER_DIGITS, VALUE_DEPTH, VALUE_SIZE};
use crate::value::{Data, Entry, Number, NumberError, Type, Value, normalized};

pub struct JsonError {
    /// The cause and the place. It quotes none of the text, which may be a secret.
    pub message: String,
    /// Set when the text may be valid, but is past this limit of ours.
    pub limit: Option<&'static Limit>,
}

pub fn read(text: &str) -> Result<Value, JsonError> {
    read_with(text, None)
}

/// `spelled`, if given, makes the value of each number from its text, for showing JSON as it was written.
pub fn read_with(text: &str, spelled: Option<fn(&str) -> Value>) -> Result<Value, JsonError> {
    read_all(text, spelled, false)
}

/// Also refuses an object that gives one name values of two types.
pub fn read_strictly(text: &str) -> Result<Value, JsonError> {
    read_all(text, None, true)
}

fn read_all(text: &str, spelled: Option<fn(&str) -> Value>, is_strict: bool) -> Result<Value, JsonError> {
    let (shared, items, entries) = Default::default();
    let mut reader = Reader { text, spelled, at: 0, count: 0, is_strict, shared, items, entries };
    let value = reader.value(0).and_then(|value| match reader.peek() {
        None => Ok(value),
        Some(_) => Err(Fault::Expected("the end of the text")),
    });
    value.map_err(|fault| reader.describe(fault))
}

enum Fault {
    Expected(&'static str),
    Past(&'static Limit),
}

struct Reader<'a> {
    text: &'a str,
    spelled: Option<fn(&str) -> Value>,
    at: usize,
    /// How many values have been read.
    count: usize,
    is_strict: bool,
    /// Short strings seen so far: large documents repeat the same few names and values.
    shared: FxHashMap<&'a str, Str>,
    /// The elements of all open collections, so that each gets storage of exactly its size.
    items: Vec<Value>,
    entries: Vec<Entry>,
}

const MOST_SHARED: usize = 4096;
/// A shorter text repeats too little to pay for the table.
const WORTH_SHARING: usize = 2048;
const LONGEST_SHARED: usize = 48;

impl<'a> Reader<'a> {
    fn describe(&self, fault: Fault) -> JsonError {
        let before = &self.text.as_bytes()[..self.at.min(self.text.len())];
        let lines = before.split(|&byte| byte == b'\n');
        let column = lines.clone().next_back().unwrap_or_default().iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        let place = format!("at line {}, column {}", lines.count(), column + 1);
        let (message, limit) = match fault {
            Fault::Past(limit) => (format!("more than {} {} {place}", limit.most, limit.what), Some(limit)),
            Fault::Expected(what) if self.byte().is_none() => (format!("the text ends {place}, before {what}"), None),
            Fault::Expected(what) => (format!("expected {what} {place}"), None),
        };
        JsonError { message, limit }
    }

    #[inline(always)]
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// The next byte after any white space.
    fn peek(&mut self) -> Option<u8> {
        while matches!(self.byte(), Some(b' ' | b'\n' | b'\r' | b'\t')) {
            self.at += 1;
        }
        self.byte()
    }

    fn take(&mut self, word: &[u8]) -> bool {
        let found = self.rest().starts_with(word);
        self.at += if found { word.len() } else { 0 };
        found
    }

    fn punctuation(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn value(&mut self, depth: usize) -> Result<Value, Fault> {
        self.count += 1;
        match self.peek() {
            _ if self.count > VALUE_SIZE.most => Err(Fault::Past(&VALUE_SIZE)),
            Some(b'{' | b'[') if depth >= VALUE_DEPTH.most => Err(Fault::Past(&VALUE_DEPTH)),
            Some(b'{') => self.object(depth + 1),
            Some(b'[') => self.array(depth + 1),
            Some(b'"') => Ok(Data::String(self.string()?).into()),
            Some(b'-' | b'0'..=b'9') => self.number(),
            _ if self.take(b"null") => Ok(Value::null(Type::Dynamic)),
            _ if self.take(b"true") => Ok(Value::bool(true)),
            _ if self.take(b"false") => Ok(Value::bool(false)),
            _ => Err(Fault::Expected("a value")),
        }
    }

    fn array(&mut self, depth: usize) -> Result<Value, Fault> {
        self.at += 1;
        let first = self.items.len();
        while !self.punctuation(b']') {
            if self.items.len() > first && !self.punctuation(b',') {
                return Err(Fault::Expected("a comma or a closing bracket"));
            }
            let item = self.value(depth)?;
            self.items.push(item);
        }
        Ok(Value::tuple(self.items.split_off(first)))
    }

    fn object(&mut self, depth: usize) -> Result<Value, Fault> {
        self.at += 1;
        let first = self.entries.len();
        while !self.punctuation(b'}') {
            if self.entries.len() > first && !self.punctuation(b',') {
                return Err(Fault::Expected("a comma or a closing brace"));
            }
            if self.peek() != Some(b'"') {
                return Err(Fault::Expected("a name in double quotes"));
            }
            let name = self.string()?;
            if !self.punctuation(b':') {
                return Err(Fault::Expected("a colon"));
            }
            let value = self.value(depth)?;
            self.entries.push((name, value));
        }
        let given = if self.is_strict { self.entries[first..].to_vec() } else { Vec::new() };
        let object = Value::object(self.entries.split_off(first));
        let conflicts = |(name, value): &Entry| object.get(name).is_some_and(|kept| kept.ty() != value.ty());
        if given.len() > object.len() && given.iter().any(conflicts) {
            self.at -= 1;
            return Err(Fault::Expected("each repeated name to have values of one type, in the object that ends"));
        }
        Ok(object)
    }

    fn digits(&mut self) -> Result<(), Fault> {
        let count = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count == 0 { Err(Fault::Expected("a digit")) } else { Ok(()) }
    }

    fn number(&mut self) -> Result<Value, Fault> {
        let start = self.at;
        self.take(b"-");
        if !self.take(b"0") {
            self.digits()?;
        }
        if self.take(b".") {
            self.digits()?;
        }
        if self.take(b"e") || self.take(b"E") {
            let _ = self.take(b"+") || self.take(b"-");
            self.digits()?;
        }
        if let Some(spelled) = self.spelled {
            return Ok(spelled(&self.text[start..self.at]));
        }
        Number::read(&self.text[start..self.at]).map(Value::number).map_err(|error| {
            self.at = start;
            if error == NumberError::TooLarge { Fault::Past(&NUMBER_DIGITS) } else { Fault::Expected("a number") }
        })
    }

    fn string(&mut self) -> Result<Str, Fault> {
        self.at += 1;
        let mut text = Cow::Borrowed(self.plain_text());
        while self.byte() != Some(b'"') {
            if !self.take(b"\\") {
                return Err(Fault::Expected("a closing quote"));
            }
            text.to_mut().push(self.escape()?);
            text.to_mut().push_str(self.plain_text());
        }
        self.at += 1;
        let short = match text {
            Cow::Borrowed(short) if short.len() <= LONGEST_SHARED && self.text.len() >= WORTH_SHARING => short,
            long => return Ok(normalized(&long)),
        };
        if self.shared.len() >= MOST_SHARED {
            self.shared.clear();
        }
        Ok(self.shared.entry(short).or_insert_with(|| normalized(short)).clone())
    }

    fn plain_text(&mut self) -> &'a str {
        let (start, bytes) = (self.at, self.text.as_bytes());
        let mut end = start;
        while end < bytes.len() && !matches!(bytes[end], b'"' | b'\\' | 0..0x20) {
            end += 1;
        }
        self.at = end;
        &self.text[start..self.at]
    }

    fn escape(&mut self) -> Result<char, Fault> {
        if self.take(b"u") {
            let first = self.code_unit()?;
            let after_first = self.at;
            let second = if (0xd800..0xdc00).contains(&first) && self.take(b"\\u") { self.code_unit()? } else { 0 };
            let decoded = char::decode_utf16([first, second]).next().and_then(Result::ok);
            if decoded.is_none() {
                self.at = after_first;
            }
            return Ok(decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
        }
        let known = b"\"\\/bfnrt".iter().position(|&letter| Some(letter) == self.byte());
        let known = known.ok_or(Fault::Expected("an escape sequence"))?;
        self.at += 1;
        Ok(b"\"\\/\x08\x0c\n\r\t"[known].into())
    }

    fn code_unit(&mut self) -> Result<u16, Fault> {
        let digits = self.text.get(self.at..self.at + 4).filter(|digits| !digits.starts_with('+'));
        let unit = digits.and_then(|digits| u16::from_str_radix(digits, 16).ok());
        let unit = unit.ok_or(Fault::Expected("four hexadecimal digits"))?;
        self.at += 4;
        Ok(unit)
    }
}
